"""The trace of each method that works on a model."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import islice
from operator import itemgetter
from typing import Any

from exactdp.algorithms.evaluated import Evaluated, as_policy
from exactdp.algorithms.operators import Actions, Number, Operators, Vector, gap
from exactdp.algorithms.trace import Trace, Work
from exactdp.criteria import Solution
from exactdp.model.policies import Policy
from exactdp.numbers import to_decimal, to_fraction


class Sweeps(Trace):
    """Each step renews every value."""

    method, unit = "value iteration", "sweep"

    def __init__(self, ops: Operators, start: Vector, in_place: bool = False) -> None:
        super().__init__(ops)
        self.in_place, self.vectors, self.policies = bool(in_place), [list(start)], [tuple[int, ...]()]
        self.outcomes, self.variant = ops.outcome_count, " in place" * self.in_place

    def take(self, loop: Iterator[Any]) -> Work:
        return self.keep(*next(loop))

    def keep(self, v: Vector, policy: Actions) -> Work:
        """Add a step."""
        self.change = self.ops.change(self.vectors[-1], v)
        self.deltas.append(self.change)
        self.vectors.append(list(v))
        self.policies.append(self.policies[-1] if (policy := tuple(policy)) == self.policies[-1] else policy)
        return self.outcomes, v

    def step_read(self, k: int, s: int, t: int) -> int:
        return k if self.in_place and t < s else k - 1

    def values(self, k: int) -> Vector:
        return self.vectors[k]

    def q(self, k: int, s: int) -> Sequence[Number]:
        return super().q(k, s) if self.in_place else self.ops.q(s, self.vectors[k - 1])

    def action(self, k: int, s: int) -> int:
        return self.policies[k][s]

    def error_bound(self) -> Fraction | None:
        has_swept = self.last and self.ops.discount < 1
        return self.ops.error_after_sweep(self.change) if has_swept else super().error_bound()


class RelativeSweeps(Sweeps):
    """The run aims at the best gain, and what its threshold tests is the distance between the bounds on that."""

    method, tested = "relative value iteration", "the gap between the bounds"

    def __init__(self, ops: Operators, start: Vector, tau: Number) -> None:
        super().__init__(ops, start)
        self.tau, self.bounds = tau, list[tuple[Number, Number]]()
        self.variant = f", with τ = {to_decimal(tau)}" * (tau != 1)
        self.advice = "If the model is periodic, give tau=0.5 (--tau 0.5). " * (tau == 1)

    def take(self, loop: Iterator[Any]) -> Work:
        v, policy, backed_up = next(loop)
        self.bounds.append(self.ops.gain_bounds(self.vectors[-1], backed_up))
        work = self.keep(v, policy)
        self.change = self.bounds[-1][1] - self.bounds[-1][0]
        return work

    def gain_bounds(self, k: int) -> tuple[Number, Number] | None:
        return self.bounds[k - 1] if k else None

    def final_best(self, s: int) -> Sequence[int]:
        return self.best_actions(self.last, s) if self.last else super().final_best(s)  # of which the bounds hold

    def residual(self) -> Number:
        return self.change

    def error_bound(self) -> Fraction | None:
        return to_fraction(self.change) if self.last else None

    def errors(self, k: int) -> list[Number]:
        return [max(gap(x, gain) for x in self.gain_bounds(k) or [math.inf]) for gain in self.target]

    def divergence(self) -> str | None:
        least, most = min(self.target), max(self.target)
        return None if least == most else f"the states' gains differ, from {to_decimal(least)} to {to_decimal(most)}"


class Evaluations(Sweeps):
    """Each step is a sweep under one policy, which may be random."""

    method = "policy evaluation"
    optimises = False

    def __init__(self, ops: Operators, start: Vector, policy: Policy, in_place: bool = False) -> None:
        super().__init__(ops, start, in_place)
        self.policy, self.chain = policy, Operators(ops.mdp, ops.criterion, policy=policy)
        self.outcomes = self.chain.outcome_count

    def chances(self, k: int, s: int) -> Mapping[int, Fraction]:
        return self.policy[s]

    def residual(self) -> Number:
        return self.chain.residual(self.vectors[-1])

    @property
    def solution(self) -> Solution:
        return self.chain.optimum


class Improvements(Sweeps):
    """Each step picks the greedy policy, and makes m sweeps under it."""

    method, unit = "modified policy iteration", "step"
    error_bound = Trace.error_bound

    def __init__(self, ops: Operators, start: Vector, m: int) -> None:
        super().__init__(ops, start)
        self.m, self.followed = m, sum(len(rows[0][2]) for rows in ops.rows if rows)
        self.outcomes, self.variant = self.outcomes + m * self.followed, f", with m = {m}"

    def evaluation(self, k: int) -> Evaluations:
        """The sweeps of step k, made again."""
        inner = Evaluations(self.ops, self.vectors[k - 1], as_policy(self.ops, self.policies[k]))
        for _ in range(self.m):
            inner.keep([inner.chain.q_value(s, 0, inner.vectors[-1]) for s in self.ops.states], ())
        return inner


class Policies(Trace):
    """Each step is a policy with its exact value, and the Q-values that improve it."""

    method = "policy iteration"
    first_choice = 0

    def __init__(self, ops: Operators, steps: Sequence[Evaluated]) -> None:
        super().__init__(ops)
        self.steps, self.deltas = steps, [None] * len(steps)

    def delta(self, k: int) -> Number:
        return max(map(gap, self.values(k), self.values(k - 1))) if k else None

    def values(self, k: int) -> Vector:
        return self.steps[k].values

    def gain(self, k: int) -> Vector | None:
        return self.steps[k].gain

    def errors(self, k: int) -> list[Number]:
        return list(map(gap, self.steps[k].gain, self.target)) if self.ops.criterion.has_bias else super().errors(k)

    def q(self, k: int, s: int) -> Sequence[Number]:
        return self.steps[k].q(s)

    def best_actions(self, k: int, s: int) -> Sequence[int]:
        return self.steps[k].best_actions(s)

    def action(self, k: int, s: int) -> int:
        return self.steps[k].policy[s]

    def chances(self, k: int, s: int) -> Mapping[int, Fraction]:
        return super().chances(min(k + 1, self.last), s)

    def final_policy(self) -> Actions:
        return self.steps[-1].policy

    def error_bound(self) -> Fraction:
        return Fraction(0)  # a stable policy is optimal

    def optimal_from(self) -> int | None:
        """Each step is better than the last, but for average reward that may show in its relative values alone."""
        is_average = self.ops.criterion.has_bias
        return next(k for k in range(0 if is_average else self.last, self.last + 1) if self.gain(k) == self.gain(-1))


class StateByState(Trace):
    """Each step changes what is kept of one state."""

    def __init__(self, ops: Operators, start: Iterable[Any]) -> None:
        super().__init__(ops)
        self.states, self._changes = [-1], [[(0, entry)] for entry in start]

    def keep(self, s: int, entry: Any, delta: Number) -> None:
        """Add a step."""
        self.states.append(s)
        self.deltas.append(delta)
        self._changes[s].append((self.last, entry))

    def latest(self, k: int, s: int) -> tuple[int, Any]:
        """The last step up to k that changed the state, and what it kept."""
        return self._changes[s][bisect_right(self._changes[s], k, key=itemgetter(0)) - 1]

    def state(self, k: int) -> int | None:
        return self.states[k] if k else None


class Backups(StateByState):
    """A state's value, Q-values and action are those of its latest backup, or of the start."""

    method = "asynchronous value iteration"

    def __init__(self, ops: Operators, start: Vector, order: Sequence[int]) -> None:
        super().__init__(ops, start)
        self._length, self._outcomes = len(order), sum(len(ops.successors(s)) for s in order)

    def take(self, loop: Iterator[Any]) -> Work:
        backups = list(islice(loop, self._length))
        for s, value in backups:
            self.keep(s, value, abs(value - self.value(self.last, s)))
        self.change = max(self.deltas[len(self.deltas) - len(backups) :], default=0)
        return self._outcomes, [value for _, value in backups]

    def value(self, k: int, s: int) -> Number:
        return self.latest(k, s)[1]

    def step_read(self, k: int, s: int, t: int) -> int:
        return max(self.latest(k, s)[0] - 1, 0)
