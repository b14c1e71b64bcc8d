"""Exact operations on whole arrays of integers. This file is trusted: its twins in ``proofs/Py.lean`` are handwritten.

An int64 wraps, so each operation first bounds its result, and works in Python's integers if that might not fit.
"""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[Any]  # one dimension, of int64 or of Python's integers

_LIMIT = 2**63


def _exact(a: Ints) -> Ints:
    """Every array passes here, so no float does."""
    if a.ndim == 1 and (a.dtype == np.int64 or (a.dtype == object and set(map(type, a.tolist())) <= {int})):
        return a
    raise TypeError("the kernel takes flat arrays of int64 or of Python's integers")


def _room(a: Ints) -> int:
    """A bound on 64-bit entries. Python's integers stay what they are."""
    return _LIMIT if _exact(a).dtype == object else max(int(a.max(initial=0)), -int(a.min(initial=0)))


def magnitude(a: Ints) -> int:
    """The largest absolute value, or 0."""
    return max(map(abs, _exact(a).tolist()), default=0) if a.dtype == object else _room(a)


def _holding(bound: int, a: Ints) -> Ints:
    """The array, in a type that holds every integer up to the bound."""
    return a.astype(np.int64 if bound < _LIMIT else object, copy=False)


def _aligned(a: Ints, b: Ints) -> tuple[Ints, Ints]:
    if len(a) != len(b):
        raise ValueError("the arrays differ in length")
    bound = _room(a) + _room(b)
    return _holding(bound, a), _holding(bound, b)


def _indices(a: Ints, end: int) -> Ints:
    if a.ndim != 1 or a.dtype.kind != "i" or a.min(initial=0) < 0 or (len(a) and a.max() >= end):
        raise IndexError("an index is out of range")
    return a


def _reduced(operation: np.ufunc, a: Ints, starts: Ints) -> Ints:
    """One result for each run a[starts[i]:starts[i + 1]], and 0 for an empty one."""
    lengths = np.diff(_indices(starts, len(a) + 1))
    if starts[-1] != len(a) or lengths.min(initial=0) < 0:
        raise IndexError("the runs don't follow each other to the end of the array")
    results = np.zeros(len(lengths), a.dtype)
    results[lengths > 0] = operation.reduceat(a, starts[:-1][lengths > 0])
    return results


def length(a: Ints) -> int:
    """The number of entries."""
    return len(a)


def positions(a: Ints) -> Ints:
    """0, 1, 2, …, one for each entry."""
    return np.arange(len(a), dtype=np.int64)


def plus(a: Ints, b: Ints) -> Ints:
    """a + b."""
    total: Ints = np.add(*_aligned(a, b))
    return total


def minus(a: Ints, b: Ints) -> Ints:
    """a − b."""
    difference: Ints = np.subtract(*_aligned(a, b))
    return difference


def affine(a: Ints, factor: int, offset: int, divisor: int) -> Ints:
    """⌊(factor · a + offset)/divisor⌋."""
    if divisor <= 0:
        raise ValueError("the divisor must be positive")
    bound = (_room(a) + 1) * (abs(int(factor)) + 1) + abs(int(offset)) + int(divisor)
    quotient: Ints = (_holding(bound, a) * int(factor) + int(offset)) // int(divisor)
    return quotient


def where(flags: Ints, a: Ints, b: Ints) -> Ints:
    """a where the flag is positive, and b elsewhere."""
    if not len(flags) == len(a) == len(b):
        raise ValueError("the arrays differ in length")
    return np.where(_exact(flags) > 0, _exact(a), _exact(b))


def at_most(a: Ints, b: Ints) -> bool:
    """a and b are equally long, and a ≤ b everywhere."""
    return len(a) == len(b) and bool(np.less_equal(_exact(a), _exact(b)).all())


def take(a: Ints, places: Ints) -> Ints:
    """a[i], for each i in ``places``."""
    return _exact(a)[_indices(places, len(a))]


def maxima(a: Ints, starts: Ints) -> Ints:
    """The maximum of each run a[starts[i]:starts[i + 1]], and 0 for an empty one."""
    return _reduced(np.maximum, _exact(a), starts)


class Matrix:
    """A sparse matrix. Row i has ``weights[k]/2^bits`` in ``columns[k]``, for starts[i] ≤ k < starts[i + 1]."""

    def __init__(self, starts: Ints, columns: Ints, weights: Ints, bits: int) -> None:
        lengths = np.diff(_indices(starts, len(weights) + 1))
        if not starts[-1] == len(weights) == len(columns) or starts[0] or lengths.min(initial=0) < 0 or bits < 0:
            raise IndexError("the rows don't follow each other through the matrix")
        self.starts, self.columns, self.weights, self.bits = starts, _indices(columns, _LIMIT), weights, int(bits)
        self.width, self.longest = int(columns.max(initial=-1)) + 1, int(lengths.max(initial=0))
        self.unit, self.largest = 1 << self.bits, magnitude(weights)

    @cached_property
    def halves(self) -> list[Any]:
        """The high and the low half of the bits of each weight, as SciPy's matrices."""
        from scipy.sparse import csr_array  # a small model does without

        shape = (len(self.starts) - 1, self.width)
        return [csr_array((half, self.columns, self.starts), shape) for half in _split(self.weights, self.bits // 2)]


def _split(a: Ints, bits: int) -> tuple[Ints, Ints]:
    a = a.astype(np.int64, copy=False)
    return a >> bits, a & ((1 << bits) - 1)


def product(matrix: Matrix, x: Ints) -> Ints:
    """⌊matrix · x⌋."""
    if len(x) < matrix.width:
        raise IndexError("the vector is too short")
    size, half = magnitude(x), matrix.bits // 2
    # A half is at most this large, and no sum below has more than twice ``longest`` products and a carry.
    w_half, x_half = (max((bound >> half) + 1, 1 << half) for bound in (matrix.largest, size))
    if matrix.bits % 2 == 0 and (2 * matrix.longest + 2) * w_half * x_half < _LIMIT:
        (w1, w0), (x1, x0) = matrix.halves, _split(x[: matrix.width], half)
        high, middle = (w1 @ x1, w0 @ x1) if x1.any() else (0, 0)
        total: Ints = high + ((middle + w1 @ x0 + ((w0 @ x0) >> half)) >> half)
        return total
    terms = matrix.weights.astype(object, copy=False) * x.astype(object, copy=False)[matrix.columns]
    return _reduced(np.add, terms, matrix.starts) >> matrix.bits
