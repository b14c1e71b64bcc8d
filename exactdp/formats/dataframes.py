"""A data frame as cells of text, and the way back to the names that it had."""

from collections.abc import Iterable
from typing import Any

from exactdp.errors import InvalidArgument, quoted
from exactdp.formats.cells import cell_text
from exactdp.formats.sheets import Cells, Page
from exactdp.model.tables import is_hashable


def frame_columns(frame: Any) -> list[tuple[Any, list[Any]]]:
    """Each heading and its values, the index first. Floats keep their own precision, and a missing value is None."""
    if not hasattr(frame, "columns"):
        raise InvalidArgument(f"{quoted(frame)} is not a data frame.", "Give one, such as pandas.DataFrame(records).")
    if not hasattr(frame, "index"):
        return [(name, [x if x == x else None for x in frame[name].to_numpy()]) for name in frame.columns]
    levels = [(name, frame.index.get_level_values(k)) for k, name in enumerate(frame.index.names)]
    if frame.index.name is None and frame.index.tolist() == list(range(len(frame))):
        levels = []  # it only counts the rows
    parts = [(None if name in frame.columns else name, level) for name, level in levels] + list(frame.items())
    return [(name, [None if gap else x for x, gap in zip(_values(part), part.isna())]) for name, part in parts]


def _values(column: Any) -> Any:
    array = column.to_numpy()
    return array if array.dtype.kind == "f" and array.itemsize != 8 else column.tolist()


def column_cells(columns: list[tuple[Any, list[Any]]]) -> Cells:
    """A frame's columns as a page."""
    texts = [list(map(cell_text, [name, *values])) for name, values in columns]
    return [Page(list(map(list, zip(*texts))), "row", 0)]


def values_by_text(values: Iterable[Any]) -> dict[Any, Any]:
    """The first value behind each cell's text. So if 1 is a state, then "1" among words is the same one."""
    distinct = reversed(dict.fromkeys(filter(is_hashable, values)))
    # A column of integers turns into floats as soon as one is missing.
    return {cell_text(x).strip(): int(x) if isinstance(x, float) and x.is_integer() else x for x in distinct}
