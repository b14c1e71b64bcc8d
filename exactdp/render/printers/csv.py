"""CSV, with every number whole."""

from collections.abc import Iterator
from itertools import islice

from exactdp.document.blocks import Between, Cell, Digits, Figure, Formula, Remark, Rounded, Table
from exactdp.document.figures import to_places
from exactdp.formats.sheets import csv_text
from exactdp.numbers import to_decimal, to_text

_DECIMAL_DIGITS = 15  # as many as a spreadsheet keeps
_ROWS_AT_ONCE = 500


def _cell(cell: Cell, decimals: int | None) -> str:
    if cell is None or isinstance(cell, str):
        return cell or ""
    if isinstance(cell, Rounded):
        return to_decimal(cell.number, _DECIMAL_DIGITS) if decimals is None else to_places(cell.number, decimals)
    if isinstance(cell, Digits | Remark):
        return cell.text
    if isinstance(cell, Formula):
        return Formula(cell.expression).text  # with the names that a program would expect
    if isinstance(cell, Between):
        return to_text(cell.exactly())
    return to_text(cell.number if isinstance(cell, Figure) else cell)


def document(table: Table, decimals: int | None = None) -> Iterator[str]:
    """The header, and then the rows. ``decimals`` rounds only the decimals that stand beside exact numbers."""
    yield csv_text([table.header])
    rows = ([_cell(cell, decimals) for cell in row] for row in table.rows)
    while batch := list(islice(rows, _ROWS_AT_ONCE)):
        yield csv_text(batch)
