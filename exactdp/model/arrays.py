"""A model whose numbers came as NumPy arrays. It keeps them, and reads them exactly only on demand."""

from collections.abc import Callable
from typing import Any

import numpy as np

from exactdp.errors import InvalidModel
from exactdp.model.draft import Draft, pool
from exactdp.trusted.flat import Column, Flat, packed
from exactdp.trusted.floats import Array, Nearby, read_only, screened


def pooled(draft: Draft) -> Draft:
    """The same draft, with each distinct number listed once, in the type that it came in."""
    if draft.values is None:
        return draft
    numbers, columns = list(draft.numbers), []
    for values in draft.values:
        distinct, places = _distinct(values)
        columns.append(places + len(numbers))
        numbers += distinct
    probability, reward = columns
    if len(reward) < len(probability):
        reward = reward.repeat(np.diff(draft.first_outcome))
    return draft._replace(probability=probability, reward=reward, numbers=numbers, values=None)


def listed(values: Array) -> list[Any]:
    """The entries as Python's numbers, but floats of another precision stay NumPy's."""
    return list(values) if values.dtype.kind == "f" and values.itemsize != 8 else list(values.tolist())


def _distinct(values: Array) -> tuple[list[Any], Any]:
    if values.dtype != object:
        distinct, places = np.unique(values, return_inverse=True)
        return listed(distinct), places
    try:
        numbers, (column,) = pool(values.tolist())
    except TypeError:
        raise InvalidModel("an array's rows differ in length.", "Give a rectangular array of numbers.") from None
    return numbers, np.array(column, np.int32)


def private(draft: Draft) -> Draft:
    """The draft, with copies of its arrays that nobody can change."""
    assert draft.values is not None
    probability, reward = map(read_only, draft.values)
    return draft._replace(
        first_outcome=packed(draft.first_outcome), target=packed(draft.target), values=(probability, reward)
    )


def ranges(starts: Array, ends: Array) -> Array:
    """The numbers from each start up to its end, one range after another."""
    sizes = ends - starts
    found: Array = (ends - sizes.cumsum()).repeat(sizes)
    found += np.arange(len(found), dtype=found.dtype)
    return found


def draft_of_rows(draft: Draft, first_row: Column, rows: Array) -> Draft:
    """A draft of these rows alone. Each is a state of its own, under the names that it has in the whole."""
    assert draft.values is not None
    (probability, reward), first = draft.values, np.asarray(draft.first_outcome)
    outcomes = ranges(first[rows], first[rows + 1])
    owners = (np.searchsorted(first_row, rows, "right") - 1).tolist()
    actions = [(draft.actions[s][row - first_row[s]],) for s, row in zip(owners, rows.tolist())]
    first_outcome: Any = np.append(0, (first[rows + 1] - first[rows]).cumsum())
    target: Any = np.asarray(draft.target)[outcomes]
    values = probability[outcomes], reward[rows if len(reward) < len(probability) else outcomes]
    return Draft([draft.states[s] for s in owners], actions, first_outcome, target, (), (), (), values=values)


def has_plain_numbers(draft: Draft) -> bool:
    """Does the draft hold only doubles, float32s and integers, and any outcome at all?"""
    if draft.values is None:
        return False
    plain = all(x.dtype.kind in "biu" or x.dtype in (np.float64, np.float32) for x in draft.values)
    return plain and len(draft.target) > 0 and not draft.numbers


def nearby(kept: Draft, read_rows: Callable[[Array], Flat]) -> Nearby | None:
    """A draft of plain numbers, validated, unless it is better read exactly."""
    assert kept.values is not None
    return screened(np.asarray(kept.first_outcome), np.asarray(kept.target), *kept.values, read_rows)
