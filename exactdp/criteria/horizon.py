"""The expected sum of a fixed number of steps."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Self

from exactdp.criteria.criterion import Criterion
from exactdp.criteria.explaining import at_discount, sum_word
from exactdp.criteria.finite import Finite, FiniteSolution
from exactdp.criteria.result import Solution
from exactdp.document.blocks import Block, listed
from exactdp.document.figures import phrase
from exactdp.document.working import Lookup, Terms, expected_rewards, lookahead
from exactdp.engine.evidence import Evidence
from exactdp.engine.horizon import candidates
from exactdp.errors import InvalidArgument, Rejected, quoted
from exactdp.kernel import questions as kinds
from exactdp.kernel.model import Vector
from exactdp.model import END, MDP, ActionName, State
from exactdp.model.draft import PAYOFF
from exactdp.model.stages import distinct_steps
from exactdp.numbers import Value, counted, to_fraction
from exactdp.trusted.questions import Posed


def _entered_at_the_end(mdp: MDP) -> list[int]:
    """The states that an outcome to END stands for."""
    has_end = mdp.numbered.size > len(mdp.states)
    return sorted(map(mdp.numbered.index, mdp.labels.get(str(END), ()))) if has_end else []


def _with_payoffs(mdp: MDP) -> set[int]:
    steps = (step.numbered.action_names for step in distinct_steps(mdp))
    return {s for names in steps if (PAYOFF,) in names for s, own in enumerate(names) if own == (PAYOFF,)}


def still_states(mdp: MDP) -> set[int]:
    """The states whose every action stays there, and pays nothing."""
    model = () if mdp.steps else mdp.numbered.kernel_model
    return {s for s, own in enumerate(model) if all((t, r) == (s, 0) for action in own for _, t, r in action)}


@dataclass(frozen=True)
class Horizon(Finite):
    """A payoff leads to END. From the ``waiting`` states it leads instead to a copy, which has their terminal value.

    In a certificate of version 0.1.0, the loops of the ``ended`` states lead to END too.
    """

    name = "horizon"
    kind = kinds.HORIZON

    minimize: bool
    discount: Fraction
    horizon: int
    terminal_values: Vector
    waiting: frozenset[int] = frozenset()
    ended: frozenset[int] = frozenset()

    @classmethod
    def of(cls, mdp: MDP, discount: Fraction, steps: int, terminal_values: Sequence[Fraction]) -> Self:
        """The question in which a process that ends waits where it ended, and collects that state's terminal value."""
        ending = _entered_at_the_end(mdp)
        if len(at_the_end := {terminal_values[s] for s in ending} or {Fraction(0)}) > 1:
            raise InvalidArgument(
                f"the episode ends on entering any of {quoted([mdp.states[s] for s in ending])}, and the model doesn't "
                "tell its ends apart.",
                "Give them one terminal value, or build the model with them as terminal states.",
                place="terminal values",
            )
        values = (*terminal_values[: len(mdp.states)], *at_the_end)
        waiting = frozenset(s for s in _with_payoffs(mdp) if values[s] != values[-1])
        return cls(mdp.minimize, discount, steps, values[: mdp.numbered.size], waiting)

    def require_fit(self, mdp: MDP) -> None:
        super().require_fit(mdp)
        self.require_discount(mdp)
        can_end = self.waiting <= _with_payoffs(mdp) and not (self.ended and self.ended - still_states(mdp))
        if len(self.terminal_values) != mdp.numbered.size or not can_end:
            raise Rejected("the certificate's terminal values belong to another model.")

    def as_posed(self, posed: Posed) -> Criterion:
        return replace(self, terminal_values=posed.final, waiting=frozenset(), ended=frozenset())

    def search(self, model: MDP, max_digits: int) -> Iterator[Evidence]:
        return candidates(model, self.discount, self.minimize, self.horizon, self.terminal_values, max_digits)

    def result_type(self) -> type[Solution]:
        return HorizonSolution

    def _lapsing(self, mdp: MDP) -> list[int]:
        """The states where a process ends, and then collects END's terminal value instead of theirs."""
        values = (*self.terminal_values, 0)
        ends = (_with_payoffs(mdp) - self.waiting).union(_entered_at_the_end(mdp), self.ended)
        return sorted(s for s in ends if values[s] != values[len(mdp.states)])

    def _paid_at_the_end(self, mdp: MDP) -> dict[State, Value]:
        return {mdp.numbered.state_name(s): to_fraction(x) for s, x in enumerate(self.terminal_values) if x}

    def quantity(self, mdp: MDP, most: int = 8) -> str:
        words = f"expected {sum_word(mdp)} of {counted(self.horizon, 'step')}, {at_discount(self)}"
        if ends := [f"{state} = {phrase(x)}" for state, x in self._paid_at_the_end(mdp).items()]:
            words += f", with terminal values {listed(ends, most)}"
        if lapsing := [mdp.states[s] for s in self._lapsing(mdp)]:
            words += f", where a process that ends in {listed(lapsing, most)} doesn't wait there"
        return words

    def data(self, mdp: MDP) -> dict[str, Any]:
        return super().data(mdp) | {"discount": self.discount, "terminal_values": self._paid_at_the_end(mdp)}


class HorizonSolution(FiniteSolution):
    """The best expected sum of N steps."""

    criterion: Horizon

    def worked(self, mdp: MDP, state: State, action: ActionName, values: Lookup) -> Terms:
        return lookahead(mdp, state, action, self.criterion.discount, values)

    def preamble(self, mdp: MDP) -> Iterator[Block]:
        yield "Q(s, a) = r + γ Σ p V(next state), where V is for one step fewer."
        yield from expected_rewards(mdp)
