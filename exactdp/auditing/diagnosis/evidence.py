"""An answer's figures as evidence: does a calculation reproduce them, and could that be luck?"""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from exactdp.auditing.diagnosis.iteration import Floats, Indices, Mask
from exactdp.auditing.figures import is_finite
from exactdp.auditing.parts import JudgedFigures
from exactdp.numbers.reading import float_bits
from exactdp.trusted.verdicts import Truth, shown

NOISE = 1e-11  # how far two runs of one calculation in floats may differ, relative to its largest figure
LUCK = 0.001  # a fit counts if random figures would give it less often than this
_MOST_WEIGHED = 40  # more figures than this would only make a fit surer
_DENOMINATORS, _POWERS_OF_TEN = np.arange(1, 101), 10.0 ** np.arange(1, 13)


def _columns(part: JudgedFigures, correct: Truth) -> Any:
    """A row for each figure that was read, with the columns that ``Evidence`` names."""
    if isinstance(part.figures, dict):
        return np.array(list(_rows(part)), float).reshape(-1, 8)
    from exactdp.auditing.arrays import FloatFigures  # it loads SciPy

    array = part.figures
    assert isinstance(array, FloatFigures)
    if (bracket := correct.bracket) and (bounds := bracket.values if part.part == "value" else bracket.q):
        exact = ((bounds.low + bounds.high)[array.places] / (2 * bracket.scale)).astype(float)
    else:
        exact = np.array([float(shown(part.correct(key))) for key in array])
    size = np.where(np.isfinite(exact), np.abs(exact), 0)
    limits = part.standard.rule(array.largest(())).allowances
    allowed = np.min([a.rounding / a.d + np.maximum(a.absolute / a.d, a.relative / a.d * size) for a in limits], axis=0)
    actions, wrong = -1 if array.actions is None else array.actions, [key in part.faults for key in array]
    columns = array.states, actions, array.floats, exact, allowed, wrong, 0, float_bits(array.floats[0])
    return np.column_stack(np.broadcast_arrays(*columns))


def _rows(part: JudgedFigures) -> Iterator[tuple[Any, ...]]:
    for key, x in part.figures.items():
        if not x.fault:
            exact, place = shown(part.correct(key)), key if isinstance(key, tuple) else (key, -1)
            allowed = part.standard.rule(x).allowed(exact) if is_finite(x.number) else 0
            yield *place, x.number, exact, allowed, key in part.faults, x.unit, x.bits


class Evidence:
    """Values and Q-values, each beside the exact one. Those that are rightly infinite are left out."""

    def __init__(self, parts: Sequence[JudgedFigures], correct: Truth, goal: frozenset[int]) -> None:
        table = np.vstack([_columns(part, correct) for part in parts])
        state, action, _, exact, _, wrong, _, _ = table.T
        is_convention = (action >= 0) & np.isin(state, list(goal)) if goal else False  # a goal's Q-values
        table = table[(wrong > 0) | (np.isfinite(exact) > is_convention)]
        state, action, self.figures, self.exact, allowed, wrong, self.unit, self._bits = table.T.copy()
        self.state: Indices = state.astype(int)
        self.action: Indices = action.astype(int)  # -1 for a value
        self.wrong: Mask = wrong > 0
        self.size = float(np.abs(self.figures).max())
        self.errors: Floats = self.figures - np.where(np.isfinite(self.exact), self.exact, 0)
        self._noise = NOISE * (self.size or float(np.abs(self.errors).max()) or 1)
        self.slack: Floats = np.maximum(np.maximum(allowed, self.unit / 2), self._rounding_of_floats()) + self._noise

    def _rounding_of_floats(self) -> Floats | float:
        """Floats that all have few decimals may have been rounded for printing."""
        if not (is_float := self._bits > 0).any():
            return 0
        x = self.figures[is_float]
        spacing = np.abs(x) * 0.5 ** self._bits[is_float]
        places = (k for k in _POWERS_OF_TEN if (np.abs(np.round(x * k) / k - x) <= spacing).all())
        return is_float / (2 * next(places, np.inf))  # type: ignore[no-any-return]

    def fits(self, calculated: Floats) -> Any:
        """Does a calculation reproduce every figure? Given a row for each of several, it answers for each."""
        return (np.abs(calculated - self.figures) <= self.slack).all(axis=-1)

    def is_exactly(self, calculated: Floats) -> bool:
        """Does it reproduce them to a tiny share of their error, however few digits they show?"""
        return bool(np.abs(calculated - self.figures).max() + self._noise < LUCK / 10 * np.abs(self.errors).max())

    def distinct(self, among: Mask | bool = True, *, errors_too: bool = True) -> Indices:
        """Only wrong figures tell mistakes apart, and a repeated figure or error tells no more than the first."""
        chosen = np.flatnonzero(self.wrong & among)
        chosen = chosen[:: 1 + len(chosen) // _MOST_WEIGHED]
        for x in [self.figures, self.errors][: 1 + errors_too]:
            chosen = chosen[np.argsort(x[chosen])]
            apart = self._noise if x is self.figures else 2 * self.slack[chosen]
            chosen = chosen[np.diff(x[chosen], prepend=-np.inf) > apart]
        return chosen

    def grain(self, chosen: Indices) -> Floats:
        """The gap between numbers as round as each figure: 1 for 3.00, 0.1 for 1.7, and 1/9 for 0.333."""
        x, unit = self.figures[chosen, None], self.unit[chosen, None]
        noise = np.abs(x) * 0.5 ** np.where(self._bits[chosen, None] > 0, self._bits[chosen, None] - 2, 50)
        as_fraction = np.abs(np.round(x * _DENOMINATORS) / _DENOMINATORS - x) <= np.maximum(unit / 2, noise)
        as_decimal = np.abs(np.round(x * _POWERS_OF_TEN) / _POWERS_OF_TEN - x) <= noise
        gaps = np.hstack([as_fraction * 1.0 / _DENOMINATORS**2, as_decimal / _POWERS_OF_TEN, unit, noise])
        return gaps.max(axis=1)  # type: ignore[no-any-return]

    @cached_property
    def _telling(self) -> Indices:
        return self.distinct()

    def log_luck(self, calculated: Floats, chosen: Indices | None = None) -> float:
        """The logarithm of the chance that random figures would fit this well.

        Each fits about as often as its precision is to its error, or to its own size, since small figures crowd.
        """
        chosen = self._telling if chosen is None else chosen
        grain, misfit = self.grain(chosen), (np.abs(calculated - self.figures) / self.slack).max()
        precision = np.maximum(self.slack[chosen] * np.where(self._bits[chosen] > 0, misfit, 1), grain / 2)
        spread = np.minimum(np.abs(self.errors[chosen]), np.abs(self.figures[chosen]) + grain)
        return float(np.log(np.minimum((precision + self._noise) / (spread + self._noise), 1)).sum())


def is_unlikely(log_luck: float, guesses: float = 1) -> bool:
    """Is a fit more than luck, given that it is the best of so many guesses?"""
    return log_luck + math.log(guesses) <= math.log(LUCK)
