"""The expected discounted sum, for a discount below 1."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from exactdp.criteria.criterion import Criterion
from exactdp.criteria.explaining import at_discount, backups, fixed_point, sum_word
from exactdp.criteria.result import Solution
from exactdp.document.blocks import Block
from exactdp.document.working import expected_rewards, known, lookahead
from exactdp.engine.discounted import candidates
from exactdp.engine.evidence import Evidence
from exactdp.errors import Rejected
from exactdp.kernel import questions as kinds
from exactdp.model import MDP


@dataclass(frozen=True)
class Discounted(Criterion):
    """The evidence is a fixed point of the Bellman operator."""

    name = "discounted"
    kind = kinds.DISCOUNTED

    minimize: bool
    discount: Fraction

    def vector_names(self) -> Sequence[str]:
        return ("values",)

    def require_fit(self, mdp: MDP) -> None:
        super().require_fit(mdp)
        self.require_discount(mdp)
        if mdp.numbered.times is not None:
            raise Rejected("the certificate discounts each step alike, and the model's actions take time.")

    def search(self, model: MDP, max_digits: int) -> Iterator[Evidence]:
        return candidates(model, self.discount, self.minimize, max_digits)

    def result_type(self) -> type[Solution]:
        return DiscountedSolution

    def quantity(self, mdp: MDP, most: int = 8) -> str:
        return f"expected discounted {sum_word(mdp)}, {at_discount(self)}"

    def data(self, mdp: MDP) -> dict[str, Any]:
        return super().data(mdp) | {"discount": self.discount}


class DiscountedSolution(Solution):
    """The optimum for a discount below 1."""

    def explanation(self) -> Iterator[Block]:
        yield "Put these values into Q(s, a) = r + γ Σ p V(next state)."
        yield from expected_rewards(self.mdp)
        yield from backups(self, lambda s, a: lookahead(self.mdp, s, a, self.criterion.discount, known(self.values)))
        yield fixed_point(self.criterion)
        yield "Below discount 1, the optimum is the only solution of these equations."
