"""``make proofs``: translate the kernel, build every proof with warnings as errors, and audit the headline theorems."""

import re
import sys
from pathlib import Path

from proofs.toolchain import get_lake, run_lake
from proofs.translate import KERNEL, PROOFS, Refused, translate

BUILT = ("Py", "Kernel", "Spec", "Lemmas", "Theorems")  # the roots in lakefile.toml


class Unproved(Exception):
    """The proofs don't stand."""


def lean_modules(project: Path) -> dict[str, Path]:
    """Each Lean source file, by its module name."""
    files = {".".join(path.relative_to(project).with_suffix("").parts): path for path in project.rglob("*.lean")}
    return {name: files[name] for name in sorted(files) if not name.startswith(".") and name != "Audit"}


def imports(path: Path) -> list[str]:
    return re.findall(r"^import (\S+)", path.read_text(encoding="utf-8"), re.MULTILINE)


def check_layout(project: Path) -> None:
    """Every file is built, and the specification imports no proof."""
    for name, path in lean_modules(project).items():
        if name.split(".")[0] not in BUILT:
            raise Unproved(f"{path} would never be built. Move it into Spec, Lemmas or Theorems.")
        if name.startswith("Spec.") and any(other.startswith(("Lemmas.", "Theorems.")) for other in imports(path)):
            raise Unproved(f"{path} imports a proof. The specification has to be readable without one.")


def prove(lake: Path, kernel: Path = KERNEL, project: Path = PROOFS) -> list[str]:
    """Check the proofs against this kernel, and return the names of the headline theorems."""
    translate(kernel, project)
    check_layout(project)
    headlines = [name for name in lean_modules(project) if name.startswith("Theorems.")]
    for command in (["build", "--wfail"], ["env", "lean", "--run", "Audit.lean", *headlines]):
        result = run_lake(lake, *command, project=project)
        if result.returncode != 0:
            raise Unproved(result.stdout)
    return re.findall(r"^proved (\S+)", result.stdout, re.MULTILINE)


if __name__ == "__main__":
    try:
        print(f"{len(prove(get_lake()))} theorems hold of the kernel, on Lean's standard axioms alone.")
    except (Refused, Unproved) as error:
        sys.exit(str(error))
