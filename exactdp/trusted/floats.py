"""A model that keeps its floats: that it is valid, and how far its exact reading can be from them."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from exactdp.kernel.arrays import Matrix
from exactdp.kernel.rounded import Bounds, Chances
from exactdp.trusted.flat import Flat, as_bytes

Array = NDArray[Any]

# What the readers promise, in units of a float's precision: reading moves it by at most so many, relative to its size,
# and mending moves a row that is all but right by at most twice its gap from 1, or by so many.
READING_UNITS = {52: 8.5, 23: 4.5}
MENDING_UNITS = 16

_EPSILON = 2.0**-52
_TINY = 2.0**-140  # more than reading moves a subnormal double or float32, or a product loses by underflow
_LARGEST = 1e300  # of a reward whose bounds can't overflow
_INT64_BITS = 62


def read_only(x: Array) -> Array:
    """The same entries, in an array that can't be written to, nor made writable."""
    return np.frombuffer(as_bytes(x), x.dtype)


def row_sums(x: Array, starts: Array) -> Array:
    """The sum of each row. No row of a model is empty."""
    return np.add.reduceat(x, starts[:-1])


def integers(exact: Sequence[Any]) -> Array:
    """Integers as the kernel takes them: of 64 bits if all fit."""
    fits = max(map(abs, exact), default=0).bit_length() <= _INT64_BITS
    return np.array(list(map(int, exact)), np.int64 if fits else object)


def floors(x: Array, shift: int) -> Array:
    """⌊2^shift · x⌋, for a shift of at least 0."""
    large = np.abs(x) >= max(math.ldexp(1, _INT64_BITS - shift), math.ulp(0))
    if not large.any():
        return np.floor(np.ldexp(x, shift)).astype(np.int64)
    found = floors(np.where(large, 0, x), shift).astype(object)
    found[large] = [(top << shift) // bottom for top, bottom in map(float.as_integer_ratio, x[large].tolist())]
    return found


class Nearby(NamedTuple):
    """Rows in doubles, and how far the exact ones can be from them."""

    starts: Array
    target: Array
    probability: Array
    distance: Array  # by row: at least the sum of its probabilities' errors
    low: Array  # by row: at most its expected reward
    high: Array

    def chances(self, bits: int) -> Chances:
        """The probabilities times 2^bits."""
        assert bits <= 52
        weights = np.empty(len(self.probability), np.int64)
        np.multiply(self.probability, 2.0**bits, out=weights, casting="unsafe")  # exact, and then truncated
        distance = np.ceil(self.distance * 2.0**bits).astype(np.int64) + np.diff(self.starts)
        return Chances(Matrix(self.starts, self.target, weights, bits), distance)

    def rewards(self, shift: int) -> Bounds:
        """The expected rewards times 2^shift."""
        assert shift >= 0
        return Bounds(floors(self.low, shift), -floors(-self.high, shift))


def screened(
    starts: Array, target: Array, chance: Array, reward: Array, read: Callable[[Array], Flat]
) -> Nearby | None:
    """Validate doubles, float32s or integers, with rewards by row or by outcome, and bound their exact reading.

    A row that sums to 1 within the floats' own precision is valid, as it is or once mended. The others are ``read``
    exactly, which mends or refuses them. This gives None if those are many, or a reward is huge.
    """
    chance_bits, reward_bits = (23 if x.dtype == np.float32 else 52 for x in (chance, reward))
    p, reward, lengths = chance.astype(float, copy=False), reward.astype(float, copy=False), np.diff(starts)
    unit = 2.0**-chance_bits
    with np.errstate(all="ignore"):
        miss = np.abs(row_sums(p, starts) - 1)
        doubtful = ~(miss <= np.minimum(lengths * unit, 0.25 / lengths))  # the largest entry can take up such a gap
        if chance.dtype == np.float64:
            doubtful |= _were_float32(p, starts)
    if not p.min() >= 0:
        doubtful |= np.minimum.reduceat(p, starts[:-1]) < 0
    if not -_LARGEST < reward.min() <= reward.max() < _LARGEST:
        huge = np.flatnonzero(~(np.abs(reward) < _LARGEST))[:1]
        read(huge if len(reward) == len(lengths) else np.searchsorted(starts, huge, "right") - 1)  # to refuse a NaN
        return None
    if len(rows := np.flatnonzero(doubtful)):
        read(rows[:1])  # a mistake in every row is refused at once
        if 4 * lengths[rows].sum() > len(p):
            return None
        exact, p, miss[rows] = read(rows), p.copy(), 0
        doubles = {k: float(exact.formulas[k]) for k in set(exact.probability)}
        p[doubtful.repeat(lengths)] = [doubles[k] for k in exact.probability]
    reading = READING_UNITS[chance_bits] * unit
    gap = miss + lengths * _EPSILON / 2 + reading  # of the row as it is read, from 1
    distance = 1.01 * (reading + np.maximum(2 * gap, MENDING_UNITS * unit))  # the 1% covers products of errors
    low, high = _expected(starts, p, distance, reward, READING_UNITS[reward_bits] * 2.0**-reward_bits)
    return Nearby(starts, target, *map(read_only, (p, distance, low, high)))


def _were_float32(p: Array, starts: Array) -> Array:
    """Flags the rows of doubles that were float32s, which mending may move further. Multiples of 1/512 are as typed."""
    first = p[starts[:-1]]
    flags: Array = (first.astype(np.float32) == first) & ((first != 1) | (np.diff(starts) > 1))
    if flags.any():
        flags &= np.logical_and.reduceat(p.astype(np.float32) == p, starts[:-1])
    if flags.any():
        flags &= np.logical_or.reduceat(np.rint(512 * p) != 512 * p, starts[:-1])
    return flags


def _expected(starts: Array, p: Array, distance: Array, reward: Array, reading: float) -> tuple[Array, Array]:
    """Bounds on the expected rewards, where reading moves each reward by at most this share of it."""
    error: Any = reading + 4 * _EPSILON  # with the rounding of this arithmetic
    if len(reward) == len(distance):
        least = most = expected = reward
    else:
        least, most = (f.reduceat(reward, starts[:-1]) for f in (np.minimum, np.maximum))
        expected = row_sums(p * reward, starts)
        error = 1.01 * (error + distance + np.diff(starts) * _EPSILON)
    radius = error * np.maximum(-least, most) + _TINY
    low, high = expected - radius, expected + radius
    low[(least >= 0) & (low < 0)] = high[(most <= 0) & (high > 0)] = 0  # reading keeps a number's sign
    return low, high
