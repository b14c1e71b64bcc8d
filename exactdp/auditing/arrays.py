"""A float solver's arrays, kept whole so that the kernel can judge them all at once."""

from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactdp.auditing.figures import Figure, read_figure
from exactdp.auditing.precision import Rule
from exactdp.model.draft import PAYOFF
from exactdp.model.names import Names
from exactdp.trusted.margins import BoundedTruth

Indices = NDArray[np.intp]


class FloatFigures(Mapping[Any, Figure]):
    """Values by state, or Q-values by (state, action). ``places`` says where each stands in the kernel's vector."""

    def __init__(self, floats: NDArray[Any], places: Indices, states: Indices, actions: Indices | None = None) -> None:
        self.floats, self.places, self.states, self.actions = floats, places, states, actions

    def keys_at(self, positions: Indices | slice) -> list[Any]:
        """The keys of some of the floats."""
        states = self.states[positions].tolist()
        return states if self.actions is None else list(zip(states, self.actions[positions].tolist()))

    @cached_property
    def _positions(self) -> dict[Any, int]:
        return {key: k for k, key in enumerate(self.keys_at(slice(None)))}

    def __getitem__(self, key: Any) -> Figure:
        return read_figure(self.floats[self._positions[key]])

    def __iter__(self) -> Iterator[Any]:
        return iter(self._positions)

    def __len__(self) -> int:
        return len(self.floats)

    def by_number(self, size: int) -> NDArray[np.float64]:
        """Values as the kernel's vector, with 0 for what is missing or not finite."""
        return np.nan_to_num(np.append(self.floats, np.zeros(size - len(self))), posinf=0, neginf=0)

    def largest(self, settled: Collection[int]) -> Figure:
        """The largest finite size, outside the ``settled`` states."""
        telling = np.isfinite(self.floats) & ~np.isin(self.states, list(settled))
        return read_figure(np.abs(self.floats[telling]).max(initial=0))

    def sifted(self, truth: BoundedTruth, rule: Rule) -> tuple[list[Any], list[Any]]:
        """The keys of those that are wrong, and of those that must be judged one by one."""
        usable = abs(self.floats) < np.finfo(self.floats.dtype).max
        gaps = truth.of_floats(self.floats[usable], self.places[usable], by_row=self.actions is not None)
        right, wrong = np.zeros(len(self), bool), np.zeros(len(self), bool)
        right[usable] = gaps.within(*rule.allowances)
        if not right.all():
            wrong[usable] = gaps.beyond(*rule.allowances) & (rule.at_zero is None or gaps.beyond(rule.at_zero))
        return self.keys_at(np.flatnonzero(wrong)), self.keys_at(np.flatnonzero(~right & ~wrong))


def by_state(names: Names, array: NDArray[Any]) -> FloatFigures | None:
    """Values, if there is one for each state."""
    states = np.arange(len(names.mdp.states))
    fits = array.size in (len(states), names.mdp.numbered.size)
    return FloatFigures(array.flatten()[: len(states)], states, states) if fits else None


def by_action(names: Names, array: NDArray[Any]) -> FloatFigures | None:
    """Q-values, if there is a row for each state and a column for each action, or one for each pair in order."""
    numbered = names.mdp.numbered
    first_row, column = np.asarray(numbered.first_row), {name: k for k, name in enumerate(names.columns)} | {PAYOFF: -1}
    columns = np.array([column[name] for own in numbered.action_names for name in own], int)
    rows = np.flatnonzero(columns >= 0)
    states = np.repeat(np.arange(numbered.size), np.diff(first_row))[rows]
    if array.shape in ((len(names.mdp.states), len(names.columns)), (numbered.size, len(names.columns))):
        return FloatFigures(array[states, columns[rows]], rows, states, rows - first_row[states])
    return FloatFigures(array.copy(), rows, states, rows - first_row[states]) if array.shape == rows.shape else None
