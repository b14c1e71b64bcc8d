"""Answers in two dimensions: laid out as a grid world's map, or with a row or a column for each step."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from gmpy2 import mpq

from exactdp.auditing.figures import read_figure
from exactdp.auditing.questions import Question
from exactdp.errors import InvalidArgument
from exactdp.model import MDP
from exactdp.model.names import Names, is_listing, items_of
from exactdp.model.policies import Plan

_RULE = re.compile(r"[-+=|:\s─-╿]*")
_GAPS = (r"\s*[|│;\t]\s*", r"\s+", r"\s*,\s*", r"(?<=.)(?=.)")


def _maps(mdp: MDP) -> Iterator[tuple[int, int, list[int]]]:
    """The map's height and width, and each state's place in it, row by row: with any outer walls, and without."""
    rows, columns = zip(*[mdp.cells[state] for state in mdp.states])
    for margin in {0, min(*rows, *columns)}:
        top, left = min(rows) - margin, min(columns) - margin
        height, width = max(rows) + 1 + margin - top, max(columns) + 1 + margin - left
        yield height, width, [(r - top) * width + c - left for r, c in zip(rows, columns)]


def _is_row(given: Any) -> bool:
    return is_listing(given) and items_of(given) is None and hasattr(given, "__getitem__")


def _is_void(cell: Any) -> bool:
    return cell is None or (not is_listing(cell) and not abs(read_figure(cell).number) > 0)


def from_map(mdp: MDP, given: Any, are_values: bool) -> Any:
    """Entries for every cell of a grid world, as those of its states. Anything else stays as it is."""
    if not (len(mdp.cells) == len(mdp.states) and _is_row(given)):
        return given
    for height, width, places in _maps(mdp):
        if len(given) == height and all(_is_row(row) and len(row) == width for row in given):
            return [given[k // width][k % width] for k in places]
        if len(given) == height * width > len(places):
            # With one wall, the arrays of to_arrays are as long. Their extra state comes last, and is worth 0.
            wall = min(set(range(len(given))).difference(places))
            if len(given) != mdp.numbered.size or (are_values and _is_void(given[wall]) and not _is_void(given[-1])):
                return [given[k] for k in places]
    return given


def drawn_map(names: Names, text: str) -> list[str] | None:
    """Each state's cell, if the text is a drawing of the grid world."""
    mdp = names.mdp
    if len(mdp.cells) != len(mdp.states):
        return None
    lines = [re.sub(r"[\[\]']", "", x).strip(" |│") for x in text.splitlines() if not _RULE.fullmatch(x)]
    for gap in _GAPS if len(lines) > 1 else ():
        rows = [re.split(gap, line) for line in lines]
        if len(rows[0]) > 1 and (cells := from_map(mdp, rows, False)) is not rows and not is_listing(cells[0]):
            return None if any(cell in names for cell in cells if not cell.isdecimal()) else cells
    return None


def are_final(question: Question, values: Mapping[int, Any]) -> bool:
    """Are these roughly the values with no step to go? That tells which way an answer's steps run."""
    criterion, acting = question.criterion, question.mdp.numbered.acting.values()
    last: Sequence[Any] = criterion.terminal_values or [s in criterion.goal for s in range(len(question.mdp.states))]
    return all(100 * abs(values[s] - mpq(last[s])) <= abs(last[s]) for s in acting if s in values)


def by_step(question: Question, parts: dict[str, Any]) -> dict[str, Any]:
    """Read the arrays of backward induction, whose steps stand in the order of play along either axis."""
    mdp, steps, values, policy = question.mdp, question.steps, parts["values"], parts["policy"]
    if not steps or question.sweeps or parts["stages"] is not None:
        return parts

    def turns(array: Any, count: int) -> list[bool]:
        """Whether to transpose the array, for each way in which it has so many steps."""
        shape = array.shape if hasattr(array, "dtype") and items_of(array) is None else ()
        sizes = (len(mdp.states), mdp.numbered.size)
        return [turn for turn in (True, False) if any(shape == (count, n)[:: 1 - 2 * turn] for n in sizes)]

    lasts = {turn: (values.T if turn else values)[-1].tolist() for turn in turns(values, steps + 1)}
    if ways := [turn for turn, last in lasts.items() if are_final(question, dict(enumerate(last)))][:1]:
        rows = values.T if ways[0] else values
        parts = parts | {"values": None, "stages": {steps - k: {"values": row} for k, row in enumerate(rows)}}
    if not (fits := turns(policy, steps)) or policy.dtype.kind not in "iuf" or (policy % 1 != 0).any():
        return parts
    if not ways and True in fits and steps == len(Names(mdp).columns) and (policy.sum(axis=1) == 1).all():
        return parts  # the chance of each action
    if len(fits := ways if len(fits) > 1 and ways else fits) > 1 and (policy != policy.T).any():
        fix = "Give Plan(policy) if it has a row for each step, or Plan(policy.T) if it has a column for each."
        raise InvalidArgument("there are as many steps as states.", fix, place="policy")
    return parts | {"policy": Plan(policy.T if fits[0] else policy)}
