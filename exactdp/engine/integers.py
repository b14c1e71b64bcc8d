"""Sparse integer matrices, multiplied exactly."""

from collections.abc import Sequence
from copy import copy
from itertools import accumulate, chain

import numpy as np
from scipy.sparse import csr_array

from exactdp.engine.transitions import Array, ranges

_WRAPPING_BITS = 96


class IntegerMatrix:
    """Rows given as {column: coefficient}, none of them empty. A row's scale is its largest coefficient, in size.

    With ``wrap``, coefficients that aren't very long are held modulo 2^64, and so are the products.
    Otherwise they are Python's integers.
    """

    def __init__(self, rows: Sequence[dict[int, int]], columns: int, *, wrap: bool = True) -> None:
        self.shape = (len(rows), columns)
        self.starts = np.array([0, *accumulate(map(len, rows))], np.int32)
        self.columns = np.fromiter(chain.from_iterable(rows), np.int32, self.starts[-1])
        entries = list(chain.from_iterable(map(dict.values, rows)))
        self.norm_bits = max(max(entries), -min(entries)).bit_length() + 2  # no row's sizes sum to 4 times its scale
        self.wraps = wrap and self.norm_bits <= _WRAPPING_BITS
        self.entries = np.array(entries, float if self.wraps else object)
        self.scales = np.maximum.reduceat(np.abs(self.entries), self.starts[:-1])
        if self.wraps:
            words = entries if self.norm_bits < 64 else [(entry + 2**63) % 2**64 - 2**63 for entry in entries]
            self._words = csr_array((np.array(words, np.int64), self.columns, self.starts), self.shape)

    def times(self, x: Array) -> Array:
        """The product with a vector of integers."""
        if self.wraps:
            return self._words @ x  # type: ignore[no-any-return]
        return np.add.reduceat(self.entries * x.astype(object)[self.columns], self.starts[:-1])

    def restricted(self, rows: Array) -> "IntegerMatrix":
        """Only these rows, of a matrix of Python's integers."""
        part = copy(self)
        kept = ranges(self.starts[rows], self.starts[rows + 1])
        part.shape, part.starts = (len(rows), self.shape[1]), np.append(0, np.diff(self.starts)[rows].cumsum())
        part.columns, part.entries, part.scales = self.columns[kept], self.entries[kept], self.scales[rows]
        return part

    def over_scale(self, by_row: Array) -> Array:
        """Integers divided by their rows' scales, as floats."""
        return np.asarray(by_row / self.scales, float)

    def normalized(self) -> csr_array:
        """The matrix in floats, with each row divided by its scale."""
        entries = np.asarray(self.entries / np.repeat(self.scales, np.diff(self.starts)), float)
        return csr_array((entries, self.columns.copy(), self.starts), self.shape)

    def scale_bits(self) -> float:
        """log₂ of the product of the scales."""
        if not self.wraps:
            return float(sum(scale.bit_length() for scale in self.scales))
        return float(np.log2(self.scales).sum())
