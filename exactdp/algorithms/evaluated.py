"""A policy with its value, and the policy that improves on it."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property

from exactdp.algorithms.best_actions import BestActions
from exactdp.algorithms.operators import Actions, Number, Operators, Vector, external, internal
from exactdp.criteria import Solution
from exactdp.criteria.evaluation import follow
from exactdp.model.policies import Policy
from exactdp.numbers import Value
from exactdp.trusted.runs import Snapshot


def as_policy(ops: Operators, actions: Actions) -> Policy:
    """A deterministic policy, as the rest of the package takes it."""
    return Policy({s: {actions[s]: Fraction(1)} for s in ops.mdp.numbered.acting.values()})


class Evaluated:
    """The solution of v = r + γ P v, for a discount below 1. It is worked out exactly only when it is needed."""

    gain: Vector = None  # with no discount, the reward per step

    def __init__(self, ops: Operators, policy: Actions) -> None:
        self.ops, self.policy = ops, policy

    @cached_property
    def solution(self) -> Solution:
        """Of the model that follows the policy."""
        return follow(self.ops.mdp, self.ops.criterion, as_policy(self.ops, self.policy))

    @cached_property
    def values(self) -> Vector:
        """V_π."""
        return Snapshot([internal(self.solution.value_at(s)) for s in self.ops.states])

    @property
    def is_solved(self) -> bool:
        """Has the exact solution been needed yet?"""
        return "solution" in vars(self)

    def q(self, s: int) -> list[Number]:
        """Q_π(s, ·)."""
        return self.ops.q(s, self.values)

    def best_actions(self, s: int) -> Sequence[int]:
        """The actions with the best Q-value."""
        return self._best[s]

    @cached_property
    def _best(self) -> list[Sequence[int]]:
        own = BestActions(self.ops.mdp, self.ops.criterion, as_policy(self.ops, self.policy))
        best = list(map(own.best_actions, self.ops.states))
        if own.solution is not None:
            self.solution = own.solution
        return best

    def greedy(self) -> Actions:
        """The first best action in each state, unless the policy's own ties with it."""
        return [a if a in (best := self.best_actions(s) or [a]) else best[0] for s, a in enumerate(self.policy)]

    def is_optimal(self) -> bool:
        """Is the policy as good as the one that ``solve`` finds?"""
        acting, optimal = self.ops.mdp.numbered.acting.values(), self.ops.optimal_actions
        return all(self.policy[s] in test(s) for test in (optimal.contenders, optimal.best_actions) for s in acting)


class Relative(Evaluated):
    """For average reward: the solution of g = P g and g + v = r + P v that is 0 in the reference state."""

    @cached_property
    def gain(self) -> Vector:
        return list(map(internal, map(self.solution.quotients("gain"), self.ops.states)))

    @cached_property
    def bias(self) -> Vector:
        """The v whose long-run mean is 0."""
        return list(map(internal, map(self.solution.quotients("bias"), self.ops.states)))

    @cached_property
    def values(self) -> Vector:
        return Snapshot([x - self.bias[self.ops.reference] for x in self.bias])

    def best_actions(self, s: int) -> Sequence[int]:
        """Howard's test: by the next gain, and then by the reward plus the next bias."""
        claim = self.solution.claim
        return self.ops.best_in_the_long_run(s, range(len(self.ops.rows[s])), claim.x[0], claim.bias, claim.d)

    def ranks(self, s: int) -> list[tuple[Value, Value]]:
        """Those two figures, for each action."""
        return [(external(self.ops.mean(s, a, self.gain)), external(q)) for a, q in enumerate(self.ops.q(s, self.bias))]

    def is_optimal(self) -> bool:
        return self._attains("gain")

    def _attains(self, vector: str) -> bool:
        own, best = self.solution.quotients(vector), self.ops.optimum.quotients(vector)
        return all(own(s) == best(s) for s in self.ops.states)


class Undiscounted(Relative):
    """The sum at discount 1, which may be infinite. Of two infinite sums, the better has the better gain or bias."""

    @cached_property
    def values(self) -> Vector:
        return [internal(self.solution.value_at(s)) for s in self.ops.states]

    def q(self, s: int) -> list[Number]:
        return list(map(internal, self.solution.q_at(s)))

    @cached_property
    def is_trapped(self) -> bool:
        """Howard's test can't see that a free loop is better than a dear exit: the two tie on Q."""
        tested = (self.policy[s] in Relative.best_actions(self, s) for s in self.ops.mdp.numbered.acting.values())
        return all(tested) and not self.is_optimal()

    def best_actions(self, s: int) -> Sequence[int]:
        """Howard's test or, to leave a trap, Veinott's: break its ties by the expansion's next term."""
        tied, claim = super().best_actions(s), self.solution.claim
        return self.ops.best_in_the_long_run(s, tied, claim.next_term, claim.bias, claim.d) if self.is_trapped else tied

    def is_optimal(self) -> bool:
        return self._attains("gain") and self._attains("bias")


def evaluate(ops: Operators, policy: Actions) -> Evaluated:
    """The policy's value, under the model's criterion."""
    return (Relative if ops.criterion.has_bias else Undiscounted if ops.discount == 1 else Evaluated)(ops, policy)
