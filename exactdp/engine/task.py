"""The one problem that most criteria come down to, and the exact values of its policies."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from exactdp.engine.exact.chains import Chain, Values
from exactdp.engine.graph.components import Components, components
from exactdp.engine.limits import Budget
from exactdp.kernel.model import Rational
from exactdp.kernel.scaling import Row
from exactdp.model import MDP

_NO_ROW: Row = (1, 0, ())


class Task(NamedTuple):
    """Optimise the expected discounted sum, until the process leaves ``states``.

    With ``prizes`` there are no rewards, and leaving for state t is worth ``prizes[t]``, which is 0 or 1.
    """

    mdp: MDP
    states: Sequence[int]
    discount: Fraction
    minimize: bool
    max_digits: int
    prizes: list[int] | None = None
    instead: Sequence[Sequence[Row]] | None = None  # of the model's rows, for an iteration with no floats

    @property
    def rows(self) -> Sequence[Sequence[Row]]:
        """The actions of each state."""
        return self.instead or self.mdp.numbered.scaled.rows

    def rows_of(self, policy: Sequence[int], states: Sequence[int]) -> list[Row]:
        """The row that the policy takes in each of these states."""
        rows, chosen, paid = self.rows, [_NO_ROW] * len(self.rows), self.prizes is None
        for s in states:
            row = rows[s][policy[s]]
            chosen[s] = row if paid or not row[1] else (row[0], 0, row[2])
        return chosen

    def solve(self, rows: Sequence[Row], order: Components) -> Values:
        """The exact values of a policy that is sure to leave, unless there is a discount."""
        values = Values(list(self.prizes or [0] * len(rows)))
        Chain(order, self.discount, Budget(self.max_digits)).solve(rows, values)
        return values

    def evaluate(self, policy: Sequence[int], order: Components | None) -> tuple[list[Rational], int]:
        """A policy's values, as x/d."""
        rows = self.rows_of(policy, self.states)
        return self.solve(rows, order or components(rows, self.states)).common()

    def evaluate_lumped(
        self, policy: Sequence[int], representative: list[int], order: Components
    ) -> tuple[list[Rational], int]:
        """A policy's values, if each state really is worth what its representative is."""
        rows = self.rows_of(policy, order.order)
        for s in order.order:
            scale, reward, terms = rows[s]
            rows[s] = (scale, reward, [(w, representative[t]) for w, t in terms])
        x, d = self.solve(rows, order).common()
        return list(map(x.__getitem__, representative)), d
