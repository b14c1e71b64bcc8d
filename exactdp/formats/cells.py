"""One cell of a table: its text, the number that it shows, and how to write it so that a spreadsheet won't run it."""

import re
from collections.abc import Collection

from exactdp.errors import InvalidModel, quoted
from exactdp.formats.contents import FloatCell
from exactdp.numbers.reading import is_float

_FORMULA = re.compile(r"'*\s*[-=+@]|'*[\t\r]")
_SIGNED_NUMBER = re.compile(r"[-+](?:inf|[0-9]+/[0-9]+|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)|-")
_DATE = re.compile(r"[0-9]{1,4}([-/])[0-9]{1,2}\1[0-9]{1,4}(?:[ T][0-9:]+)?|[0-9]+-[A-Z][a-z]{2}(?:-[0-9]+)?")
_CURRENCY = re.compile(r"(?<![\w.,])[$€£¥]\s?|\s?[$€£¥]$")
_BRACKETED = re.compile(r"\(\s*([0-9.,]+%?)\s*\)")
_UNUSUAL = re.compile(r"[^-0-9.e\n]|\.[0-9]*\.|-(?<=[0-9]-)")  # in a list of plain decimals
_GROUPED = re.compile(r"[-+−]?[1-9][0-9]{0,2}(?P<mark>[.,' ’\xa0\u202f])[0-9]{3}(?:(?P=mark)[0-9]{3})*(?P<rest>.*)")


def cell_text(value: object) -> str:
    """A stored value as a cell.

    >>> [cell_text(value) for value in [3.0, 0.25, True, None, "a"]]
    ['3', '0.25', 'true', '', 'a']
    """
    if is_float(value):
        return FloatCell(value)
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def escape_cell(text: str) -> str:
    """Put an apostrophe before what a spreadsheet would run as a formula. ``plain_cell`` takes it off again.

    >>> [escape_cell(text) for text in ["=1+1", "-x", "-3/4", "-inf", "a=b"]]
    ["'=1+1", "'-x", '-3/4', '-inf', 'a=b']
    """
    return "'" + text if _FORMULA.match(text) and not _SIGNED_NUMBER.fullmatch(text) else text


def plain_cell(text: str) -> str:
    """A cell without surrounding spaces, or the apostrophe of ``escape_cell``."""
    text = text.strip()
    return text[1:] if text.startswith("'") and _FORMULA.match(text, 1) else text


def plain_numbers(cells: Collection[str], delimiter: str) -> dict[str, str | None]:
    """Each cell without currency, decimal commas and separators, or None if it is in doubt. They settle each other."""
    marked = [cell for cell in cells if not isinstance(cell, FloatCell)]
    if delimiter != ";" and not _UNUSUAL.search("\n".join(marked)):
        return dict(zip(marked, marked))
    bare = {cell: _CURRENCY.sub("", cell, 1) or cell for cell in marked}
    marks = set(map(_decimal_mark, bare.values())) - {""}
    return {cell: _plain_number(text, marks, delimiter) for cell, text in bare.items()}


def doubt(cell: str) -> InvalidModel:
    """Why ``plain_numbers`` gave None for a cell."""
    if _DATE.fullmatch(cell := _CURRENCY.sub("", cell, 1)):
        return InvalidModel(
            f"{quoted(cell)} is a date, perhaps one that a spreadsheet made of a fraction.",
            "Type it again, in a cell formatted as text.",
        )
    if bracketed := _BRACKETED.fullmatch(cell):
        return InvalidModel(
            f"{quoted(cell)} is ambiguous, because in accounts brackets mean a loss.",
            f"Write -{bracketed[1]} or {bracketed[1]}.",
        )
    whole, decimal = re.sub("[.,]", "", cell), re.sub("[.,]([0-9]{3})", r".\g<1>0", cell)
    return InvalidModel(
        f"{quoted(cell)} is ambiguous, because its separator may mark thousands or decimals.",
        f"Write {whole} or {decimal}.",
    )


def _decimal_mark(cell: str) -> str:
    """The decimal mark that this number shows beyond doubt, if any."""
    if "." not in cell and "," not in cell:
        return ""
    grouped = _GROUPED.fullmatch(cell)
    rest = grouped["rest"] if grouped and not grouped["rest"][:1].isdigit() else cell
    return "," if "," in rest else "." if "." in rest else ""


def _plain_number(cell: str, marks: set[str], delimiter: str) -> str | None:
    """None for what would be misread as arithmetic, and where the file's own marks don't settle what 1,250 means."""
    if _DATE.fullmatch(cell) or _BRACKETED.fullmatch(cell):
        return None
    grouped = _GROUPED.fullmatch(cell)
    if grouped and re.fullmatch(r"([.,][0-9]+)?\s*%?", grouped["rest"]) and grouped["rest"][:1] != grouped["mark"]:
        mark = grouped["mark"]
        if mark not in ".," or cell.count(mark) > 1 or _decimal_mark(cell) or (mark == "," and marks == {"."}):
            cell = cell.replace(mark, "")
        elif marks != {mark} and (marks or mark == "," or delimiter == ";"):
            return None
    return cell.replace(",", ".") if cell.count(",") == 1 and "." not in cell else cell
