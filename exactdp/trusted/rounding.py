"""A stored model or policy as the kernel's bounds take it: integers, each with its distance from the exact number."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from gmpy2 import mpq

from exactdp.errors import Rejected
from exactdp.kernel.arrays import Matrix
from exactdp.kernel.brackets import Draws
from exactdp.kernel.rounded import Bounds, Chances
from exactdp.trusted import changes
from exactdp.trusted.flat import Flat, Stored, packed
from exactdp.trusted.floats import Array, integers, read_only, row_sums


def between(numbers: Sequence[Any], places: Array, shift: int) -> Bounds:
    """The floor and the ceiling of 2^shift times the number at each place. Each number is rounded once."""
    used = np.bincount(places, minlength=len(numbers)) > 0
    ratios = (numbers[k].as_integer_ratio() for k in np.flatnonzero(used).tolist())
    divided = [divmod(top << shift, bottom) for top, bottom in ratios]
    low, high = integers([floor for floor, _ in divided]), integers([floor + (rest != 0) for floor, rest in divided])
    among_used = (used.cumsum() - 1)[places]
    return Bounds(low[among_used], high[among_used])


class ExactRows:
    """Rows, from their exact numbers."""

    def __init__(self, flat: Flat, numbers: Sequence[Fraction]) -> None:
        self._flat, self._numbers = flat, numbers
        self.starts, self.target = np.asarray(flat.first_outcome), np.asarray(flat.target)

    def chances(self, bits: int) -> Chances:
        """The probabilities times 2^bits. Each row must be a distribution, as far as that many bits show."""
        low, high = between(self._numbers, np.asarray(self._flat.probability), bits)
        matrix, distance = Matrix(self.starts, self.target, low, bits), row_sums(high - low, self.starts)
        fits = (matrix.largest * matrix.longest + matrix.unit).bit_length() < 64
        missing = matrix.unit - row_sums(low if fits else low.astype(object), self.starts)
        if low.min(initial=0) < 0 or not ((missing >= 0) & (missing <= distance)).all():
            raise Rejected("some probabilities are no distribution.")
        return Chances(matrix, distance.astype(np.int64))

    @cached_property
    def expected(self) -> tuple[tuple[Any, ...], Array]:
        """Some exact numbers, and for each row the place among them of its expected reward."""
        reward, starts = np.asarray(self._flat.reward), self.starts[:-1]
        places = np.minimum.reduceat(reward, starts).astype(np.int64)  # right where all outcomes earn the same
        mixed = np.flatnonzero(places != np.maximum.reduceat(reward, starts))
        places[mixed] = len(self._numbers) + np.arange(len(mixed))
        rationals = list(map(mpq, self._numbers)) if len(mixed) else []
        means = [sum([p * r for p, _, r in self._flat.action(row, rationals)]) for row in mixed.tolist()]
        return (*self._numbers, *means), read_only(places)

    def rewards(self, shift: int) -> Bounds:
        """The expected rewards times 2^shift."""
        return between(*self.expected, shift)


def held_rows(model: Stored, held: Array) -> ExactRows:
    """The rows that are flagged. Of a model that keeps its floats, only theirs are read."""
    if model.nearby is not None and "flat" not in vars(model):
        flat = model.read_rows(np.flatnonzero(held))
        return ExactRows(flat, flat.formulas)
    flat, lengths = model.flat, np.diff(model.flat.first_outcome)
    outcomes, first_outcome = held.repeat(lengths), packed(np.append(0, lengths[held].cumsum()))
    target, probability, reward = (
        packed(np.asarray(x)[outcomes]) for x in (flat.target, flat.probability, flat.reward)
    )
    return ExactRows(Flat((), first_outcome, target, probability, reward, ()), model.fixed_numbers)


def odds_of(model: Stored, policy: changes.Chances) -> Stored:
    """A policy, stored as a model: a state's one row leads to the numbers of its actions. A sole action goes unsaid."""
    counts = [end - start for start, end in pairwise(model.first_row)]
    drawn = [policy.get(s, {0: 1} if count == 1 else {}) for s, count in enumerate(counts)]
    return Stored.of([[[(p, a, 0) for a, p in own.items()]] if own else [] for own in drawn])


def drawn_rows(first_row: Array, odds: Stored) -> tuple[Array, Array]:
    """Where each state's draws start, and the row that each draw takes."""
    starts = odds.all_rows.starts[np.take(odds.first_row, np.arange(len(first_row)), mode="clip")]
    counts, lengths, actions = np.diff(first_row), np.diff(starts), odds.all_rows.target
    is_complete = ((lengths > 0) == (counts > 0)).all() and lengths.sum() == len(actions)
    if not is_complete or not ((actions >= 0) & (actions < counts.repeat(lengths))).all():
        raise Rejected("the certificate's policy belongs to another model.")
    return starts, first_row[:-1].repeat(lengths) + actions


def draws(first_row: Array, odds: Stored, chances: Chances) -> Draws:
    """A policy, from the rounded rows of its ``odds``."""
    starts, rows = drawn_rows(first_row, odds)
    distance = np.zeros(len(starts) - 1, np.int64)
    distance[np.diff(starts) > 0] = chances.distance
    matrix = Matrix(starts, np.arange(len(rows)), chances.matrix.weights, chances.matrix.bits)
    return Draws(rows, Chances(matrix, distance))
