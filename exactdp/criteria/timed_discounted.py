"""The expected discounted sum, where actions take time: each discounts the future by a factor of its own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from exactdp.criteria.criterion import Criterion
from exactdp.criteria.discounted import Discounted
from exactdp.criteria.explaining import backups, fixed_point, sum_word
from exactdp.criteria.result import Solution
from exactdp.document.blocks import Block
from exactdp.document.figures import phrase
from exactdp.document.working import Terms, expected_rewards, known, lookahead
from exactdp.engine.evidence import Evidence
from exactdp.errors import InvalidModel, Rejected, TooLarge
from exactdp.kernel import questions as kinds
from exactdp.model import END, MDP, ActionName, State
from exactdp.model.derived import named_like
from exactdp.numbers import abbreviated, to_fraction
from exactdp.trusted.changes import leaking
from exactdp.trusted.questions import Posed

_MAX_BITS = 1_000_000  # of one action's discount


class DiscountedByAction(Criterion):
    """The evidence is a fixed point of the Bellman operator."""

    kind = kinds.DISCOUNTED_BY_ACTION
    discounts_by_action = True

    def vector_names(self) -> Sequence[str]:
        return ("values",)

    def as_posed(self, posed: Posed) -> Criterion:
        return self if posed.kind == self.kind else Discounted(self.minimize, to_fraction(posed.discount))

    def reduced(self, mdp: MDP) -> tuple[MDP, Criterion]:
        return self._leaking(self.checked_model(mdp))

    def _leaking(self, model: MDP) -> tuple[MDP, Criterion]:
        numbered = model.numbered
        end = numbered.positions.get(END, len(model.states))
        leaky, largest = leaking(numbered, self.discounts(numbered), end)
        return named_like(model, leaky, added=[END] * (end == numbered.size)), Discounted(
            self.minimize, to_fraction(largest)
        )

    def search(self, model: MDP, max_digits: int) -> Iterator[Evidence]:
        """The reduced question's evidence, without the END that it may have added."""
        (leaky, plain), size = self._leaking(model), model.numbered.size
        for (policy,), vectors, d in plain.search(leaky, max_digits):
            yield Evidence((policy[:size],), {"values": vectors["values"][:size]}, d)

    def result_type(self) -> type[Solution]:
        return TimedSolution


@dataclass(frozen=True)
class TimedDiscounted(DiscountedByAction):
    """An action pays as it begins, and what follows it is discounted by γ to the power of its duration."""

    name = "discounted_over_time"

    minimize: bool
    discount: Fraction

    def require_fit(self, mdp: MDP) -> None:
        super().require_fit(mdp)
        self.require_discount(mdp)
        if mdp.numbered.rates is not None:
            raise Rejected("the certificate is for fixed durations, and the model has rates.")
        numbered = mdp.numbered
        for k in dict.fromkeys(numbered.times or ()):
            time = numbered.fixed(numbered.numbers[k])
            if time.denominator != 1 or time * self.discount.denominator.bit_length() > _MAX_BITS:
                raise _unusable(time, numbered.draft().row_name(list(numbered.times or ()).index(k)))

    def quantity(self, mdp: MDP, most: int = 8) -> str:
        return f"expected discounted {sum_word(mdp)}, at discount {phrase(self.discount)} per unit of time"

    def data(self, mdp: MDP) -> dict[str, Any]:
        return super().data(mdp) | {"discount": self.discount}


@dataclass(frozen=True)
class RateDiscounted(DiscountedByAction):
    """For a model of rates: a reward at the time t counts exp(−discount_rate · t)."""

    name = "discounted_at_a_rate"

    minimize: bool
    discount_rate: Fraction

    def require_fit(self, mdp: MDP) -> None:
        super().require_fit(mdp)
        if mdp.numbered.rates is None or self.discount_rate <= 0 or mdp.discount_rate != self.discount_rate:
            raise Rejected(f"the certificate's discount rate, {abbreviated(self.discount_rate)}, isn't the model's.")

    def quantity(self, mdp: MDP, most: int = 8) -> str:
        return f"expected discounted {sum_word(mdp)}, at the discount rate {phrase(self.discount_rate)}"

    def data(self, mdp: MDP) -> dict[str, Any]:
        return super().data(mdp) | {"discount_rate": self.discount_rate}


def _unusable(time: Fraction, where: str) -> Exception:
    cause = f"the discount to the power of its time, {abbreviated(time)},"
    if time.denominator == 1:
        return TooLarge(f"{cause} is past the limit of {_MAX_BITS:,} bits.", "Use a longer unit of time.", place=where)
    fix = "Measure time in a unit that makes every duration whole, and give the discount for that unit."
    return InvalidModel(f"{cause} need not be a fraction.", fix, place=where)


class TimedSolution(Solution):
    """The discounted optimum, where actions take time."""

    criterion: DiscountedByAction

    def explanation(self) -> Iterator[Block]:
        discounts = self.posed.problem.by_action

        def worked(state: State, action: ActionName) -> Terms:
            s = self.mdp.numbered.index(state)
            discount = to_fraction(discounts[s][self.mdp.numbered.action_index(s, action)])
            return lookahead(self.model, state, action, discount, known(self.values))

        yield "Put these values into Q(s, a) = r + γ(s, a) Σ p V(next state), where γ(s, a) is the action's discount."
        yield from expected_rewards(self.model)
        yield from backups(self, worked)
        yield fixed_point(self.criterion)
        yield "Every action discounts, so the optimum is the only solution of these equations."
