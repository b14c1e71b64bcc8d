"""Find the pinned Lean, or install it from conda-forge into the user's cache."""

import asyncio
import os
import shutil
import subprocess
import sys
from pathlib import Path

from proofs.translate import PROOFS

VERSION = (PROOFS / "lean-toolchain").read_text(encoding="utf-8").strip().rpartition(":v")[2]


def cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "exactdp" / f"lean-{VERSION}"


def find_lake() -> Path | None:
    """The first ``lake``, on the PATH or in the cache, that runs the pinned Lean."""
    for lake in filter(None, [shutil.which("lake"), shutil.which("lake", path=cache() / "bin")]):
        answer = subprocess.run([lake, "--version"], cwd=PROOFS, capture_output=True, text=True)
        if f"Lean version {VERSION}" in answer.stdout:
            return Path(lake)
    return None


def get_lake() -> Path:
    """``find_lake``, after installing Lean if it is missing."""
    if lake := find_lake():
        return lake
    print(f"Installing Lean {VERSION} into {cache()} (0.8 GB to download, 3.7 GB on disk)", flush=True)
    # The installer can crash as it exits, so it gets its own process and is judged by what it leaves.
    subprocess.run([sys.executable, "-m", "proofs.toolchain"], cwd=PROOFS.parent)
    return find_lake() or sys.exit(f"Lean {VERSION} could not be installed. Put its `lake` on the PATH, and try again.")


def run_lake(lake: Path, *arguments: str, project: Path = PROOFS) -> subprocess.CompletedProcess[str]:
    """Run ``lake`` in a project, with all its output in ``stdout``."""
    return subprocess.run(
        [lake, *arguments], cwd=project, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
    )


async def install() -> None:
    import rattler

    records = await rattler.solve(
        ["conda-forge"], [f"lean4=={VERSION}"], virtual_packages=rattler.VirtualPackage.detect()
    )
    await rattler.install(records, cache(), cache_dir=cache().with_name("packages"), show_progress=sys.stderr.isatty())


if __name__ == "__main__":
    asyncio.run(install())
