"""The table of trusted files in docs/proofs.md. ``python -m proofs.trusted`` brings its lengths up to date."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs" / "proofs.md"

_ROW = re.compile(r"^\| ([^|]+) \| [\d,]+ \| ((?:`[\w/.]+` \d+(?:, )?)+) \|$", re.MULTILINE)


def _path(name: str) -> Path:
    """A bare name is in trusted/."""
    folder = "." if name.startswith("proofs/") else "exactdp" if "/" in name else "exactdp/trusted"
    return ROOT / folder / name


def _names(row: re.Match[str]) -> list[str]:
    return re.findall(r"`(.+?)`", row[2])


def listed(page: str) -> dict[str, list[Path]]:
    """The files in each row of the table."""
    return {row[1]: list(map(_path, _names(row))) for row in _ROW.finditer(page)}


def measured(page: str) -> str:
    """The page, with each file's length as it is now."""

    def rewritten(row: re.Match[str]) -> str:
        lengths = {name: len(_path(name).read_text(encoding="utf-8").splitlines()) for name in _names(row)}
        return f"| {row[1]} | {sum(lengths.values()):,} | {', '.join(f'`{x}` {n}' for x, n in lengths.items())} |"

    return _ROW.sub(rewritten, page)


if __name__ == "__main__":
    PAGE.write_text(measured(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
