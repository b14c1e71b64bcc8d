"""The long-run reward per step."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from typing import Any, cast

from exactdp.criteria.long_run import LongRun, LongRunSolution
from exactdp.criteria.result import Solution
from exactdp.document.blocks import Block, Equation, Table, Working
from exactdp.document.figures import roughly
from exactdp.document.working import applied, equal, expected_rewards, factor, known, lookahead, q_equations
from exactdp.errors import Rejected
from exactdp.kernel import questions as kinds
from exactdp.model import END, MDP, State
from exactdp.numbers import Value


@dataclass(frozen=True)
class Average(LongRun):
    """Each state has its own gain, so a model may be multichain or periodic."""

    name = "average"
    kind = kinds.AVERAGE
    has_bias = True

    minimize: bool

    def require_fit(self, mdp: MDP) -> None:
        super().require_fit(mdp)
        if mdp.numbered.times is not None:
            raise Rejected("the certificate averages over steps, and the model's actions take time.")

    def result_type(self) -> type[Solution]:
        return AverageSolution

    def quantity(self, mdp: MDP, most: int = 8) -> str:
        return f"average {mdp.numbered.reward_word} per step"


def default_reference(mdp: MDP) -> int:
    """The state to which values are relative: the last one in which the process has ended, or else the last."""
    first_row = mdp.numbered.first_row
    return max((s for s in range(mdp.numbered.size) if first_row[s] == first_row[s + 1]), default=len(mdp.states) - 1)


class AverageSolution(LongRunSolution):
    """The best long-run reward per step. ``values`` is the gain, and a Q-value is the reward plus the next bias."""

    @property
    def gain(self) -> Mapping[State, Fraction]:
        """The long-run reward per step, from each state."""
        return cast(Mapping[State, Fraction], self.values)

    @cached_property
    def bias(self) -> Mapping[State, Fraction]:
        """What the policy earns beyond its gain, in all. Its long-run mean is 0."""
        return self.mdp.numbered.by_state(self.bias_at)

    @property
    def columns(self) -> Mapping[str, Callable[[int], Value]]:
        return {"gain": self.value_at, "bias": self.bias_at}

    def data(self) -> dict[str, Any]:
        return {"gain": self.gain, "bias": self.bias}

    def explanation(self) -> Iterator[Block]:
        if len(set(map(self.value_at, range(self.model.numbered.size)))) == 1:
            yield from self._optimality_equation()
        else:
            yield from self.nested_equations()
            yield "So g is the optimal gain, and h is the bias of the chosen policy."

    def _optimality_equation(self) -> Iterator[Block]:
        """Where all states have one gain, the textbook's single equation shows that it is the best."""
        mdp, numbered, g, last = self.model, self.model.numbered, self.value_at(0), default_reference(self.model)
        v = {numbered.state_name(s): self.bias_at(s) - self.bias_at(last) for s in range(numbered.size)}
        next_value = known(v, v.get(END, Fraction(0)))

        def equations(state: State) -> Iterator[Equation]:
            q = {action: x - self.bias_at(last) for action, x in self.q_values[state].items()}
            worked = partial(lookahead, mdp, state, discount=Fraction(1), value=next_value)
            yield from q_equations(state, q, self.optimal_actions[state], worked)
            yield equal(["g + ", *applied("v", state)], [g, " + ", *factor(v[state])], [g + v[state]])

        yield f"The evidence is the gain g = {roughly(g)}, and values v relative to state {numbered.state_name(last)}."
        yield Table(["state", "v"], ((str(state), v[state]) for state in self.mdp.states))
        yield "Actions are ranked by Q = r + Σ p v."
        yield from expected_rewards(mdp)
        yield from (Working(equations(state)) for state in numbered.acting)
        yield "In every state the best Q is g + v, so g is the optimal gain. The bias is v plus a constant."
