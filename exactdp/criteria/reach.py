"""The probability of reaching a goal without passing an avoided state."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from exactdp.criteria import goals
from exactdp.criteria.criterion import Criterion
from exactdp.criteria.explaining import backups, fixed_point
from exactdp.criteria.result import Solution
from exactdp.document.blocks import Block
from exactdp.document.working import expectation, known, successors
from exactdp.engine.evidence import Evidence
from exactdp.errors import Rejected
from exactdp.kernel import questions as kinds
from exactdp.model import MDP


@dataclass(frozen=True)
class Reach(Criterion):
    """The evidence is a fixed point, and a rank for each state that rules out waiting for ever."""

    name = "reach"
    kind = kinds.REACH
    counts_rewards = False
    greedy_is_optimal = False

    minimize: bool
    goal: frozenset[int]
    avoid: frozenset[int]

    def vector_names(self) -> Sequence[str]:
        return ("values", "rank")

    def require_fit(self, mdp: MDP) -> None:
        super().require_fit(mdp)
        if not self.goal.isdisjoint(self.avoid):
            raise Rejected("the certificate has a state both in its goal and among those to avoid.", "It was altered.")
        goals.require_nameable(mdp, self.goal, "goal")
        goals.require_nameable(mdp, self.avoid, "set to avoid")

    def search(self, model: MDP, max_digits: int) -> Iterator[Evidence]:
        from exactdp.engine.goals import reach_candidates  # it loads NumPy

        return reach_candidates(model, self.goal, self.avoid, self.minimize, max_digits)

    def result_type(self) -> type[Solution]:
        return ReachSolution

    def quantity(self, mdp: MDP, most: int = 8) -> str:
        avoiding = f", avoiding {goals.described(mdp, self.avoid, most)}" if self.avoid else ""
        return f"probability of reaching {goals.described(mdp, self.goal, most)}{avoiding}"

    def data(self, mdp: MDP) -> dict[str, Any]:
        return super().data(mdp) | {"goal": goals.names(mdp, self.goal), "avoid": goals.names(mdp, self.avoid)}


class ReachSolution(Solution):
    """The best probability of reaching the goal."""

    def explanation(self) -> Iterator[Block]:
        values = known(self.values, Fraction(len(self.mdp.states) in self.criterion.goal))
        yield "V is 1 in the goal, and 0 in other states that are avoided or terminal."
        yield "Elsewhere, put these values into Q(s, a) = Σ p V(next state)."
        yield from backups(self, lambda s, a: expectation(successors(self.mdp, s, a), values))
        yield fixed_point(self.criterion)
        yield (
            "That alone could count waiting in a loop as success. These ranks rule it out: wherever V isn't 0, "
            f"{'every' if self.criterion.minimize else 'the chosen'} action may lead to a lower rank."
        )
        yield goals.ranks(self)
