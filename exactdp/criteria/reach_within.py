"""The probability of reaching a goal within a fixed number of steps."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from exactdp.criteria.finite import Finite, FiniteSolution
from exactdp.criteria.reach import Reach
from exactdp.criteria.result import Solution
from exactdp.document.blocks import Block
from exactdp.document.working import Lookup, Terms, expectation, successors
from exactdp.engine.evidence import Evidence
from exactdp.engine.horizon import reach_candidates
from exactdp.kernel import questions as kinds
from exactdp.model import MDP, ActionName, State
from exactdp.model.stages import steps_of
from exactdp.numbers import counted


@dataclass(frozen=True)
class ReachWithin(Finite):
    """Backward induction from 1 in the goal. No loop can pass for success, so it needs no ranks."""

    name = "reach_within"
    kind = kinds.REACH_WITHIN
    counts_rewards = False

    minimize: bool
    horizon: int
    goal: frozenset[int]
    avoid: frozenset[int]

    @property
    def _ever(self) -> Reach:
        return Reach(self.minimize, self.goal, self.avoid)

    def require_fit(self, mdp: MDP) -> None:
        super().require_fit(mdp)
        self._ever.require_fit(steps_of(mdp, 1)[0])

    def search(self, model: MDP, max_digits: int) -> Iterator[Evidence]:
        return reach_candidates(model, self.goal, self.avoid, self.minimize, self.horizon, max_digits)

    def result_type(self) -> type[Solution]:
        return ReachWithinSolution

    def quantity(self, mdp: MDP, most: int = 8) -> str:
        return f"{self._ever.quantity(mdp, most)}{',' * bool(self.avoid)} within {counted(self.horizon, 'step')}"

    def data(self, mdp: MDP) -> dict[str, Any]:
        return self._ever.data(mdp) | super().data(mdp)


class ReachWithinSolution(FiniteSolution):
    """The best probability of reaching the goal in time."""

    def worked(self, mdp: MDP, state: State, action: ActionName, values: Lookup) -> Terms:
        return expectation(successors(mdp, state, action), values)

    def preamble(self, mdp: MDP) -> Iterator[Block]:
        yield "V is 1 in the goal, and 0 in other states that are avoided, or when no step is left."
        yield "Elsewhere, Q(s, a) = Σ p V(next state), where V is for one step fewer."
