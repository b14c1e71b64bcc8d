"""The expected sum until a goal, where a policy that may miss the goal counts as +infinity."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from exactdp.criteria import goals
from exactdp.criteria.criterion import Criterion
from exactdp.criteria.explaining import backups, fixed_point, sum_word
from exactdp.criteria.result import Solution
from exactdp.document.blocks import Block
from exactdp.document.working import expected_rewards, known, lookahead
from exactdp.engine.evidence import Evidence
from exactdp.errors import InvalidModel
from exactdp.kernel import questions as kinds
from exactdp.model import MDP
from exactdp.numbers import abbreviated


@dataclass(frozen=True)
class Until(Criterion):
    """The evidence is a fixed point, the states where it is infinite, and a rank for each state."""

    name = "until"
    kind = kinds.UNTIL
    greedy_is_optimal = False

    minimize: bool
    goal: frozenset[int]

    def vector_names(self) -> Sequence[str]:
        return ("values", "infinite", "rank")

    def require_fit(self, mdp: MDP) -> None:
        super().require_fit(mdp)
        goals.require_nameable(mdp, self.goal, "goal")

    def search(self, model: MDP, max_digits: int) -> Iterator[Evidence]:
        from exactdp.engine.goals import until_candidates  # it loads NumPy

        self.refuse_negative_rewards(model)
        return until_candidates(model, self.goal, self.minimize, max_digits)

    def refuse_negative_rewards(self, mdp: MDP) -> None:
        """A formula in a free parameter is taken to be positive."""
        flat, values = mdp.numbered.flat, [x if isinstance(x, Fraction) else 1 for x in mdp.numbered.numbers]
        if min(values, default=0) >= 0:
            return
        for s in (s for s in range(mdp.numbered.size) if s not in self.goal):
            for k in range(flat.first_outcome[flat.first_row[s]], flat.first_outcome[flat.first_row[s + 1]]):
                if (reward := values[flat.reward[k]]) < 0 and values[flat.probability[k]]:
                    raise InvalidModel(
                        f"the reward {abbreviated(reward)} is negative, and a sum until a goal allows none.",
                        "Give costs as positive numbers and minimise them, or solve at discount 1.",
                        place=mdp.numbered.draft().outcome_place(k),
                    )

    def result_type(self) -> type[Solution]:
        return UntilSolution

    def quantity(self, mdp: MDP, most: int = 8) -> str:
        return f"expected {sum_word(mdp)} until reaching {goals.described(mdp, self.goal, most)}"

    def data(self, mdp: MDP) -> dict[str, Any]:
        return super().data(mdp) | {"goal": goals.names(mdp, self.goal)}


class UntilSolution(Solution):
    """The best expected sum until the goal."""

    def explanation(self) -> Iterator[Block]:
        finite, infinite = ("the chosen", "every") if self.criterion.minimize else ("every", "the chosen")
        values = known(self.values, Fraction(0) if len(self.mdp.states) in self.criterion.goal else math.inf)
        yield "V is 0 in the goal, and infinite in a terminal state outside it."
        yield "Elsewhere, put these values into Q(s, a) = r + Σ p V(next state)."
        yield from expected_rewards(self.mdp)
        yield from backups(self, lambda s, a: lookahead(self.mdp, s, a, Fraction(1), values))
        yield fixed_point(self.criterion)
        yield (
            f"These ranks settle where the goal is surely reached. Where V is finite, {finite} action may lead to a "
            f"lower rank. Where it is infinite, {infinite} action may lead to an infinite state of lower rank, "
            "or else stays among infinite states of no higher rank."
        )
        yield goals.ranks(self)
