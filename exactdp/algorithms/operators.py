"""A model's Bellman operators, with what a run needs to know beside them."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from gmpy2 import mpq

from exactdp.algorithms.best_actions import BestActions
from exactdp.criteria import Criterion, Solution, answer
from exactdp.model import MDP
from exactdp.model.policies import Policy
from exactdp.numbers import Value, to_fraction
from exactdp.trusted.changes import following
from exactdp.trusted.runs import Bellman

Number = Any  # an exact rational, or an infinite float in a policy's value at discount 1
Vector = Any  # Numbers, by state number
Actions = Sequence[int]  # a deterministic policy, by state number


def internal(x: Value) -> Number:
    """A result's value, ready for fast arithmetic."""
    return x if isinstance(x, float) else mpq(x)


def external(x: Number) -> Value:
    """A number as users get it."""
    return x if isinstance(x, float) else to_fraction(x)


def gap(a: Number, b: Number) -> Number:
    """|a − b|, where an infinity is no distance from itself, and NaN is far from everything."""
    if isinstance(a, float) or isinstance(b, float):
        return 0 if a == b else math.inf
    return abs(a - b)


class Operators(Bellman):
    """Given a policy, they are those of the model whose one action, in each state, is to follow it."""

    def __init__(self, mdp: MDP, criterion: Criterion, reference: int = 0, policy: Policy | None = None) -> None:
        criterion.require_fit(mdp)
        super().__init__(following(mdp.numbered, policy) if policy else mdp.numbered, criterion.discount, mdp.minimize)
        self.mdp, self.criterion, self._policy = mdp, criterion, policy
        self.reference = reference  # for average reward, the state whose relative value is 0

    def __reduce__(self) -> tuple[Any, ...]:
        return Operators, (self.mdp, self.criterion, self.reference, self._policy)

    @cached_property
    def optimum(self) -> Solution:
        """The checked answer."""
        return answer(self.mdp, self.criterion, followed=self._policy)

    @cached_property
    def optimal_actions(self) -> BestActions:
        """Its best actions, below discount 1."""
        return BestActions(self.mdp, self.criterion)

    def successors(self, s: int) -> list[int]:
        """The next state of each outcome of each action."""
        return [t for _, _, terms in self.rows[s] for _, t in terms]

    @cached_property
    def outcome_count(self) -> int:
        """How many outcomes a sweep goes over."""
        return sum([len(terms) for rows in self.rows for _, _, terms in rows])

    @cached_property
    def terminals(self) -> dict[int, Number]:
        """The states in which there is nothing to choose, END included, each with its payoff or 0."""
        acting, nothing = set(self.mdp.numbered.acting.values()), [0] * len(self.states)
        return {s: self.q_value(s, 0, nothing) for s in self.states if s not in acting}

    @cached_property
    def has_ending(self) -> bool:
        """Is there a state that can't be left, such as a terminal one?"""
        return any(all(t == s for _, _, terms in rows for w, t in terms if w) for s, rows in enumerate(self.rows))
