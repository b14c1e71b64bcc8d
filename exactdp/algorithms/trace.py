"""What a run keeps. Q-values are worked out again on demand, so no trace holds a Q-table for each step."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

from exactdp.algorithms.evaluated import evaluate
from exactdp.algorithms.operators import Actions, Number, Operators, Vector, gap, internal
from exactdp.criteria import Solution
from exactdp.document.figures import phrase
from exactdp.errors import InvalidArgument, quoted
from exactdp.trusted.runs import Snapshot

Work = tuple[int, Collection[Number]]  # of one round: how many outcomes it went over, and the numbers that it keeps


class Trace:
    """A run by numbers: step k, state s and action a. Step 0 is the start."""

    method: str
    unit = "step"  # what one is called
    variant = ""  # words that follow the method's name
    first_choice = 1  # the first step that has Q-values and a policy: 0 where a step's are those of its own values
    chooses = True  # or else there are only values, with no actions
    has_model = True  # or else there is nothing to compare the run with
    optimises = True  # or else the run aims at one policy's value
    ends_at_a_fixed_point = False  # even with rounds to spare
    tested = "the largest change"  # by a threshold
    change: Number = None  # its size, in the latest round
    remarks: Sequence[str] = ()
    advice = ""  # for a run that converges too slowly, or not at all

    def __init__(self, ops: Operators) -> None:
        self.ops = ops
        self.deltas: list[Number] = [None]

    @property
    def title(self) -> str:
        """The method and its setting."""
        criterion, word = self.ops.criterion, self.ops.mdp.numbered.reward_word
        setting = f"for average {word}" if criterion.has_bias else f"at discount {phrase(criterion.discount)}"
        return ", ".join([self.method + self.variant, *["minimizing"] * criterion.minimize, setting])

    def take(self, loop: Iterator[Any]) -> Work:
        """Keep the loop's next round."""
        raise NotImplementedError

    @property
    def last(self) -> int:
        """The number of the latest step."""
        return len(self.deltas) - 1

    def delta(self, k: int) -> Number:
        """The largest change that step k made."""
        return self.deltas[k]

    def value(self, k: int, s: int) -> Number:
        """V(s) after step k."""
        return self.values(k)[s]

    def values(self, k: int) -> Vector:
        """V after step k."""
        return [self.value(k, s) for s in self.ops.states]

    def gain(self, k: int) -> Vector | None:
        """The reward per step of the k-th policy, where there is no discount."""
        return None

    def gain_bounds(self, k: int) -> tuple[Number, Number] | None:
        """The bounds that step k puts on the best gain."""
        return None

    def reads(self, k: int, s: int) -> dict[int, Number]:
        """The V(t) that step k reads in state s, for each state that it leads to."""
        return {t: self.value(self.step_read(k, s, t), t) for t in self.ops.successors(s)}

    def step_read(self, k: int, s: int, t: int) -> int:
        """The step whose V(t) that is."""
        return k

    def q(self, k: int, s: int) -> Sequence[Number]:
        """Q(s, ·) in step k."""
        return self.ops.q(s, self.reads(k, s))

    def best_actions(self, k: int, s: int) -> Sequence[int]:
        """The actions that are greedy in step k."""
        return self.ops.best_actions(self.q(k, s))

    def action(self, k: int, s: int) -> int:
        """The policy of step k."""
        return next(iter(self.best_actions(k, s)), 0)

    def chances(self, k: int, s: int) -> Mapping[int, Fraction]:
        """The actions that the backup of step k takes."""
        return {self.action(k, s): Fraction(1)}

    def state(self, k: int) -> int | None:
        """The one state that step k changes, in a method that goes state by state."""
        return None

    def final_q(self, s: int) -> Sequence[Number]:
        """Q(s, ·), from the last step's values."""
        return self.ops.q(s, self.final_values) if self.first_choice else self.q(self.last, s)

    def final_best(self, s: int) -> Sequence[int]:
        """The actions that are greedy at the end."""
        return self.ops.best_actions(self.final_q(s)) if self.first_choice else self.best_actions(self.last, s)

    def final_policy(self) -> Actions:
        """The first of those in each state."""
        return [next(iter(self.final_best(s)), 0) for s in self.ops.states]

    def residual(self) -> Number:
        """How far the latest step is from a fixed point."""
        return self.ops.residual(self.values(self.last))

    def error_bound(self) -> Fraction | None:
        """How far the last step can be from the target."""
        return self.ops.error_of_residual(self.residual()) if self.ops.discount < 1 else None

    @cached_property
    def final_values(self) -> Vector:
        """The last step's values, once the run is over."""
        return Snapshot(self.values(self.last))

    @property
    def solution(self) -> Solution:
        """The checked answer that the run aims at."""
        if not self.has_model:
            raise InvalidArgument("with no model there is no exact answer.", "Solve the model that estimate gives.")
        return self.ops.optimum

    @cached_property
    def target(self) -> Vector:
        """Its values."""
        return [internal(self.solution.value_at(s)) for s in range(len(self.ops.mdp.states))]

    def errors(self, k: int) -> list[Number]:
        """Each state's distance from the target, after step k."""
        return list(map(gap, self.values(k), self.target))

    def divergence(self) -> str | None:
        """Why an undiscounted run can't meet a threshold, if that is known beforehand."""
        infinite = ((state, x) for state, x in zip(self.ops.mdp.states, self.target) if isinstance(x, float))
        return next((f"at discount 1, state {quoted(state)} is worth {x}" for state, x in infinite), None)

    def optimal_from(self) -> int | None:
        """The step from which every step's policy is optimal, or None if the last one isn't."""
        policy, first = [-1] * len(self.ops.states), None
        for k in reversed(range(self.first_choice, self.last + 1)):
            one = None if k == self.last else self.state(k + 1)  # only there can the policy differ from the next
            states = self.ops.states if one is None else [one]
            changes = {s: a for s in states if (a := self.action(k, s)) != policy[s]}
            for s, a in changes.items():
                policy[s] = a
            if changes and not evaluate(self.ops, policy).is_optimal():
                break
            first = k
        return first
