"""Models from data frames, by way of the reader of records."""

from collections.abc import Hashable, Iterable, Mapping
from itertools import chain
from pathlib import Path
from typing import Any, Protocol

from exactdp.formats.cells import cell_text
from exactdp.formats.dataframes import column_cells, frame_columns, values_by_text
from exactdp.formats.headings import roles
from exactdp.formats.records import read_records
from exactdp.formats.source import Source, checked_columns, checked_parameters
from exactdp.memory import gc_paused
from exactdp.model import MDP


class Frame(Protocol):
    """A pandas ``DataFrame``, or anything else whose columns have ``to_numpy``."""

    @property
    def columns(self) -> Iterable[Hashable]: ...


def _originals(columns: list[tuple[Any, list[Any]]], source: Source, *wanted: str) -> dict[str, Any]:
    """The value behind each text in the columns of these roles. A matrix has its states in its index and headings."""
    found = roles([cell_text(name) for name, _ in columns], source.columns)
    chosen = [values for role in wanted for (_, values), own in zip(columns, found) if own == role]
    if "state" in wanted and "next_state" not in found:
        chosen += [columns[0][1], [name for name, _ in columns]]
    return values_by_text(chain.from_iterable(chosen))


def from_frame(
    frame: Frame,
    discount: object = None,
    minimize: bool | None = None,
    *,
    columns: Mapping[str, Hashable] | None = None,
    parameters: Mapping[Any, Any] | None = None,
    normalize: bool = False,
) -> MDP:
    """A model from a data frame, in any layout that a CSV file may have. Names keep their types.

    >>> from pandas import DataFrame
    >>> moves = DataFrame({"src": [0, 0], "act": "go", "dst": [0, 1], "prob": [0.6, 0.4], "pay": [5, 0]})
    >>> from_frame(moves, columns={"reward": "pay"}).outcomes(0, "go")
    ((Fraction(3, 5), 0, Fraction(5, 1)), (Fraction(2, 5), 1, Fraction(0, 1)))
    """
    source = Source(Path(), b"", discount, minimize, None, checked_parameters(parameters), checked_columns(columns))
    with gc_paused():
        given = frame_columns(frame)
        contents = read_records(column_cells(given), source)
        draft = contents.draft
        state, action = (_originals(given, source, *wanted) for wanted in (("state", "next_state"), ("action",)))
        initial = draft.initial
        draft = draft._replace(
            states=[state.get(text, text) for text in draft.states],
            actions=[tuple(action.get(text, text) for text in own) for own in draft.actions],
            initial={state[text]: p for text, p in initial.items()} if initial else None,
        )
        labels = {label: [state[text] for text in texts] for label, texts in (contents.labels or {}).items()}
        return contents._replace(draft=draft, labels=labels).model(source, normalize)
