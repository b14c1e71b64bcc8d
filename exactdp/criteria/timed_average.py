"""The long-run reward per unit of time, where actions take time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

from gmpy2 import mpq

from exactdp.criteria.average import AverageSolution
from exactdp.criteria.criterion import Criterion
from exactdp.criteria.explaining import best
from exactdp.criteria.result import Solution
from exactdp.document.blocks import Block, Table, Working
from exactdp.document.working import (
    Terms,
    applied,
    equal,
    expectation,
    expected_reward,
    expected_rewards,
    factor,
    known,
    q_equations,
    successors,
)
from exactdp.engine.evidence import Evidence
from exactdp.engine.long_run import candidates
from exactdp.kernel import questions as kinds
from exactdp.model import MDP, ActionName, State
from exactdp.model.derived import derived
from exactdp.trusted import flows


def shortest_time(mdp: MDP) -> Fraction:
    """Of all the actions."""
    numbered = mdp.numbered
    return min([numbered.fixed(numbered.numbers[k]) for k in set(numbered.times or ())], default=Fraction(1))


def in_ticks(mdp: MDP) -> MDP:
    """An ordinary model with the same bias, whose gain is that of a tick of the shortest time."""
    if mdp.numbered.times is None:
        return mdp
    return derived(mdp, flows.in_ticks(mdp.numbered.kernel_model, mdp.numbered.by_time(mpq)))


@dataclass(frozen=True)
class TimedAverage(Criterion):
    """The evidence is a gain, and relative values that satisfy h = best of r − gτ + Ph."""

    name = "average_over_time"
    kind = kinds.AVERAGE_OVER_TIME
    has_bias = True
    greedy_is_optimal = False

    minimize: bool

    def vector_names(self) -> Sequence[str]:
        return ("gain", "bias")

    def search(self, model: MDP, max_digits: int) -> Iterator[Evidence]:
        tick, ticks = shortest_time(model), in_ticks(model)
        for policies, vectors, d in candidates(ticks, self.minimize, max_digits):
            gain, bias = [tick.denominator * g for g in vectors["gain"]], [tick.numerator * h for h in vectors["bias"]]
            yield Evidence(policies, {"gain": gain, "bias": bias}, d * tick.numerator)

    def result_type(self) -> type[Solution]:
        return TimedAverageSolution

    def quantity(self, mdp: MDP, most: int = 8) -> str:
        return f"average {mdp.numbered.reward_word} per unit of time"


class TimedAverageSolution(AverageSolution):
    """The best long-run reward per unit of time. ``bias`` holds relative values, and a Q-value is r − gτ + Ph."""

    def explanation(self) -> Iterator[Block]:
        mdp, g, h = self.mdp, self.gain, self.bias

        def worked(state: State, action: ActionName) -> Terms:
            time = mdp.numbered.fixed(mdp.times.get((state, action), Fraction(1)))
            after = expectation(successors(mdp, state, action), known(h))
            return [expected_reward(mdp, state, action), " − ", *factor(g[state]), " · ", time, " + ", *after]

        yield "The evidence is a gain g per unit of time, and relative values h."
        yield Table(["state", "g", "h"], ((str(state), g[state], h[state]) for state in mdp.states))
        yield "Put them into Q(s, a) = r − g τ + Σ p h(next state), where τ is the time that the action takes."
        if len(set(g.values())) > 1:
            yield "Only the actions that keep the gain, Σ p g(next state) = g, count. The others lead to a worse one."
        yield from expected_rewards(mdp)
        for state in mdp.numbered.acting:
            lines = q_equations(state, self.q_values[state], self.optimal_actions[state], partial(worked, state))
            yield Working([*lines, equal(applied("h", state), [h[state]])])
        yield f"In every state, the {best(self.criterion)} Q-value is h, so g is the optimal gain."
