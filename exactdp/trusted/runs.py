"""From a stored model to the steps of the textbook methods, and to the bounds that a run reports."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

from gmpy2 import lcm, mpq, mpz

from exactdp.kernel import bellman, runs
from exactdp.kernel.scaling import Row, dot
from exactdp.trusted.conversion import for_kernel, to_fraction
from exactdp.trusted.flat import Stored

Number = Any  # an exact rational
Vector = Any  # Numbers, by state


class Snapshot(list[Number]):
    """A copy of v that is also held as integers over one denominator, v = x/d, so that backups need no long gcd."""

    def __init__(self, v: Vector) -> None:
        super().__init__(v := for_kernel(v))
        denominators, d = {value.denominator for value in v}, mpz(1)
        longest = 2 * max(denominators).bit_length() + 64
        while denominators and d.bit_length() <= longest:
            d = lcm(d, denominators.pop())
        # Denominators that are unlike each other are cheaper left apart.
        self.over = (runs.numerators(v, d), d) if d.bit_length() <= longest else (v, 1)


def _over(v: Vector) -> tuple[Vector, int]:
    return v.over if isinstance(v, Snapshot) else (v, 1)


class Bellman:
    """The kernel's operators on one model, by the numbers of states and actions."""

    def __init__(self, model: Stored, discount: Number, minimize: bool) -> None:
        self._model, self.minimize, self.states = model, minimize, range(model.size)
        self.discount: Number = mpq(*for_kernel([discount]))

    @cached_property
    def rows(self) -> Sequence[Sequence[Row]]:
        """Each state's actions, in integers."""
        return self._model.scaled.rows

    def mean(self, s: int, a: int, v: Vector) -> Number:
        """(P v)(s, a)."""
        scale, _, terms = self.rows[s][a]
        return mpq(dot(terms, v)) / scale

    def q(self, s: int, v: Vector) -> list[Number]:
        """Q(s, ·) = r + γ P v."""
        tops, bottom = runs.q_values(self.rows[s], self.discount, *_over(v))
        return [mpq(top, bottom) for top in tops]

    def q_value(self, s: int, a: int, v: Vector) -> Number:
        """Q(s, a), which is 0 in a state with no actions."""
        return mpq(*runs.backup(self.rows[s][a : a + 1], self.discount, self.minimize, *_over(v), 0)[1])

    def backup(self, s: int, v: Vector) -> tuple[Number, int]:
        """The best Q(s, a), and the first action that attains it."""
        x, d = _over(v)
        a, (top, bottom) = runs.backup(self.rows[s], self.discount, self.minimize, x, d, 0)
        return mpq(top, bottom), a

    def greedy(self, v: Vector) -> list[int]:
        """The policy that is greedy for v."""
        x, d = Snapshot(v).over
        return [runs.backup(rows, self.discount, self.minimize, x, d, 0)[0] for rows in self.rows]

    def best(self, q: Sequence[Number]) -> Number:
        """The best of a state's Q-values."""
        return bellman.best(q, self.minimize)

    def best_actions(self, q: Sequence[Number]) -> list[int]:
        """The actions that attain it."""
        return bellman.best_actions(q, self.minimize)

    def best_in_the_long_run(self, s: int, among: Sequence[int], g: Vector, h: Vector, d: int) -> list[int]:
        """Howard's test: those that are best by the next gain P g/d, and then by r + P h/d."""
        return [among[k] for k in runs.best_in_the_long_run([self.rows[s][a] for a in among], self.minimize, g, h, d)]

    def change(self, old: Vector, new: Vector) -> Number:
        """‖new − old‖."""
        return bellman.distance(new, old)

    def residual(self, v: Vector) -> Number:
        """The largest Bellman error, ‖Tv − v‖."""
        v = Snapshot(v)
        return self.change(v, [self.backup(s, v)[0] for s in self.states])

    def gain_bounds(self, v: Vector, backed_up: Vector) -> tuple[Number, Number]:
        """With no discount, the best gain lies between these."""
        return runs.gain_bounds(v, backed_up)

    def error_after_sweep(self, change: Number) -> Fraction:
        """Below discount 1, the most that values can be from the optimum, given their last sweep's change."""
        return to_fraction(mpq(*bellman.error_bound(self.discount, change)))

    def error_of_residual(self, residual: Number) -> Fraction:
        """The same for any values, given their largest Bellman error."""
        return to_fraction(mpq(*runs.residual_bound(self.discount, residual)))

    def is_epsilon_optimal(self, change: Number, epsilon: Number) -> bool:
        """After a sweep with this change, is the greedy policy within ε of optimal?"""
        return bellman.is_epsilon_optimal(self.discount, change, epsilon)
