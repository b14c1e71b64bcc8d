"""Column generation (Dantzig and Wolfe): the best mix of the policies found so far prices the search for the next.

Totals are numbered: 0 is to be maximised, and each later one is to reach its floor.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from gmpy2 import mpq

from exactdp.errors import InvalidArgument
from exactdp.kernel.model import Rational, Vector

Choice = Any  # an action for each state, or with a horizon for each step and state


class Column(NamedTuple):
    """A deterministic policy's totals. A loop has those of one more round, of which a mix may add any number."""

    choice: Choice
    totals: Vector
    flow: Any = None
    is_loop: bool = False


def unbounded() -> InvalidArgument:
    """For a task that ends, but need not end soon."""
    cause = "no policy is best: one can keep to a loop for as long as it likes, and do better each time round."
    return InvalidArgument(cause, "Limit what the loop earns, or use a discount below 1, a horizon or the average.")


class Master:
    """The revised simplex method, with Bland's rule. Row 0 says that the chances sum to 1, and row k has floor k.

    Variable k − 1 is the surplus over floor k, and the columns follow. Floors are reached one after another, each by
    maximising its surplus, which until then may be negative.
    """

    def __init__(self, floors: Vector, columns: Sequence[Column]) -> None:
        """The first column must be a policy."""
        self.size, self.columns = len(floors) + 1, list(columns)
        rows = range(self.size)
        self._basis, self._values = [k - 1 for k in rows], [mpq(1), *(-mpq(floor) for floor in floors)]
        self._inverse = [[mpq(i == j) for j in rows] for i in rows]
        self._pivot(0, self.size - 1, self._direction(self.size - 1))

    def _column(self, variable: int) -> Column | None:
        return self.columns[variable - self.size + 1] if variable >= self.size - 1 else None

    def _direction(self, variable: int) -> list[Rational]:
        if (column := self._column(variable)) is None:
            return [row[variable + 1] for row in self._inverse]
        return [row[0] * (not column.is_loop) - inner(row[1:], column.totals[1:]) for row in self._inverse]

    def _pivot(self, row: int, variable: int, direction: Vector) -> None:
        own, value = [x / direction[row] for x in self._inverse[row]], self._values[row] / direction[row]
        for i, entry in enumerate(direction):
            self._inverse[i] = own if i == row else [x - entry * y for x, y in zip(self._inverse[i], own)]
            self._values[i] = value if i == row else self._values[i] - entry * value
        self._basis[row] = variable

    def reaches(self, k: int) -> bool:
        """Is floor k reached? Total 0 has none, and can always be bettered."""
        return k > 0 and self._values[k] >= 0

    def prices(self, k: int) -> tuple[Vector, Rational]:
        """A weight for each total, and the weighted sum that a policy must beat to raise total k."""
        if k:
            level, *weights = self._inverse[k]
        else:
            earned = [column.totals[0] if (column := self._column(variable)) else 0 for variable in self._basis]
            level, *weights = (inner(earned, entries) for entries in zip(*self._inverse))
        return [mpq(k == 0), *weights], level

    def maximise(self, k: int) -> None:
        """Raise total k as far as these columns allow, or to its floor, while keeping the earlier floors."""
        while not self.reaches(k):
            weights, level = self.prices(k)
            gains = [-w for w in weights[1:]]
            gains += [inner(weights, c.totals) - level * (not c.is_loop) for c in self.columns]
            outside = (variable for variable in range(len(gains)) if variable not in self._basis)
            if (entering := next((variable for variable in outside if gains[variable] > 0), None)) is None:
                return
            direction = self._direction(entering)
            blocking = [i for i in range(k or self.size) if direction[i] > 0] + [k] * (k > 0)
            if not blocking:
                raise unbounded()
            row = min(blocking, key=lambda i: (self._values[i] / direction[i], self._basis[i]))
            self._pivot(row, entering, direction)

    @property
    def mix(self) -> list[tuple[Rational, Column]]:
        """The columns in use, with their weights. A policy comes first."""
        used = [(x, column) for x, variable in zip(self._values, self._basis) if (column := self._column(variable))]
        return sorted(used, key=lambda pair: (pair[1].is_loop, -pair[0]))

    @property
    def is_degenerate(self) -> bool:
        """If not, no other prices are optimal."""
        return 0 in self._values


def inner(x: Iterable[Rational], y: Iterable[Rational]) -> Rational:
    """x·y."""
    return sum([a * b for a, b in zip(x, y)])


def generate(master: Master, better: Callable[[Vector, Rational, Choice], Any]) -> tuple[int, Any]:
    """Add the columns that ``better`` gives for weights, a level to beat and a policy to start from, while it has any.

    Gives the floor that can't be reached, or else 0, and what ``better`` said at the end.
    """
    for k in [*range(1, master.size), 0]:
        master.maximise(k)
        while not master.reaches(k):
            if not isinstance(found := better(*master.prices(k), master.mix[0][1].choice), Column):
                return k, found
            master.columns.append(found)
            master.maximise(k)
    raise AssertionError
