"""Sparse integer matrices, multiplied exactly."""

from collections.abc import Sequence
from copy import copy
from itertools import accumulate, chain

import numpy as np
from scipy.sparse import csr_array

from exactdp.engine.transitions import Array, ranges


class IntegerMatrix:
    """Rows given as {column: coefficient}, none of them empty. A row's scale is its largest coefficient, in size.

    Short coefficients are held as int64, whose products are right modulo 2^64. Long ones are Python's integers.
    """

    def __init__(self, rows: Sequence[dict[int, int]], columns: int, *, wrap: bool = True) -> None:
        self.shape = (len(rows), columns)
        self.starts = np.array([0, *accumulate(map(len, rows))], np.int32)
        self.columns = np.fromiter(chain.from_iterable(rows), np.int32, self.starts[-1])
        entries = list(chain.from_iterable(map(dict.values, rows)))
        self.norm_bits = max(max(entries), -min(entries)).bit_length() + 2  # no row's sizes sum to 4 times its scale
        self.dtype = np.dtype(np.int64 if wrap and self.norm_bits <= 63 else object)
        self.entries = np.array(entries, self.dtype)
        self.scales = np.maximum.reduceat(np.abs(self.entries), self.starts[:-1])
        self._sparse = (
            None if self.dtype == object else csr_array((self.entries, self.columns, self.starts), self.shape)
        )

    def times(self, x: Array) -> Array:
        """The product with a vector of integers."""
        if self._sparse is not None:
            return self._sparse @ x  # type: ignore[no-any-return]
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
        if self.dtype == object:
            return float(sum(scale.bit_length() for scale in self.scales))
        return float(np.log2(self.scales).sum())
