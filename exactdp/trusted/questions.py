"""From a stored model and a question to the kernel's ``Problem``."""

from collections.abc import Collection, Sequence
from fractions import Fraction
from functools import cached_property
from typing import ClassVar, final

from gmpy2 import mpq

from exactdp.errors import Rejected
from exactdp.kernel import questions as kinds
from exactdp.kernel.durations import ByAction
from exactdp.kernel.model import Rational, Vector
from exactdp.kernel.questions import Problem
from exactdp.trusted import changes
from exactdp.trusted.changes import Chances
from exactdp.trusted.conversion import for_kernel
from exactdp.trusted.flat import Stored, V
from exactdp.trusted.naming import PAYOFF, Named


class Question:
    """What is asked, by the numbers of the states. Each criterion sets its kind, and the fields that it uses."""

    kind: ClassVar[int]  # one of those in kernel/questions.py

    minimize: bool
    discount: Fraction = Fraction(1)
    discount_rate: Fraction | None = None  # for a model of rates
    horizon: int | None = None
    terminal_values: Vector = ()
    waiting: frozenset[int] = frozenset()  # the states that pay their payoff, and then wait for their terminal value
    ended: frozenset[int] = frozenset()  # those from which every outcome counts as leading to END
    goal: frozenset[int] = frozenset()
    avoid: frozenset[int] = frozenset()

    @final
    def discounts(self, model: Stored) -> ByAction:
        """Each action's discount: γ to the power of its time τ or, for an exponential stay, 1/(1 + ατ)."""
        if (rate := self.discount_rate) is not None:
            return model.by_time(lambda time: mpq(1 / (1 + rate * time)))
        return model.by_time(lambda time: mpq(*for_kernel([self.discount**time])))


def flags(states: Collection[int], size: int) -> tuple[bool, ...]:
    """A set of states, as the kernel takes it."""
    return tuple(map(states.__contains__, range(size)))


class Posed:
    """A question about the optimum or, given policies, about their value.

    There is one model and one policy for all steps, or else one for each step, in the order of play.
    """

    def __init__(self, steps: Sequence[Named], question: Question, policies: Sequence[Chances] = ()) -> None:
        self.steps, self.question, self.policies = tuple(steps), question, tuple(policies)
        self.kind = question.kind
        self.discount: Rational = question.discount
        end, waiting = len(steps[0].states), sorted(question.waiting)
        self._copies = {s: copy for copy, s in enumerate(waiting, end + 1)}  # where each waits, after END
        self._size = end + 1 + len(waiting) if waiting or question.ended else max(step.size for step in steps)
        copied = [question.terminal_values[s] for s in waiting]
        lacking = self._size - len(question.terminal_values) - len(copied) if self.kind == kinds.HORIZON else 0
        self.final = for_kernel([*question.terminal_values, *[0] * lacking, *copied])

        prepared = {step: self._prepared(step) for step in set(steps)}
        self.offered = tuple([prepared[step] for step in steps])  # with all of the model's own actions
        if policies and self.kind == kinds.DISCOUNTED_BY_ACTION:  # a policy can mix only actions of one discount
            leaky, self.discount = changes.leaking(self.offered[0], question.discounts(steps[0]), end)
            self.offered, self.kind = (leaky,), kinds.DISCOUNTED
        self.models = self._followed() if policies else self.offered  # whose optimum is the answer

    def _prepared(self, step: Named) -> Stored:
        if self.question.discount_rate is not None:
            return changes.discounted_stays(step, self.question.discounts(step))
        to = {s: copy for s, copy in self._copies.items() if step.action_names[s] == (PAYOFF,)}
        to |= dict.fromkeys(self.question.ended, len(step.states))
        return changes.redirected(step, to, self._size) if to or step.size != self._size else step

    def _followed(self) -> tuple[Stored, ...]:
        count = max(len(self.offered), len(self.policies))
        pairs = list(zip(_each(self.offered, count), _each(self.policies, count), strict=True))
        distinct = {(model, id(policy)): policy for model, policy in pairs}
        made = {(model, key): changes.following(model, policy) for (model, key), policy in distinct.items()}
        return tuple([made[model, id(policy)] for model, policy in pairs])

    @cached_property
    def problem(self) -> Problem:
        """What the kernel checks an answer against."""
        return self._about(self.models)

    @cached_property
    def offered_problem(self) -> Problem:
        """What it takes Q-values from."""
        return self._about(self.offered) if self.policies else self.problem

    def _about(self, models: Sequence[Stored]) -> Problem:
        question, first = self.question, models[0]
        by_action: ByAction = ()
        if self.kind == kinds.AVERAGE_OVER_TIME:
            by_action = first.durations
        if self.kind == kinds.DISCOUNTED_BY_ACTION:
            by_action = question.discounts(first)
        steps = tuple([model.scaled for model in reversed(_each(models, question.horizon or 0))])
        goal, avoid = flags(question.goal, first.size), flags(question.avoid, first.size)
        (discount,) = for_kernel([self.discount])
        return Problem(self.kind, question.minimize, first.scaled, steps, discount, self.final, goal, avoid, by_action)


def _each(items: Sequence[V], count: int) -> Sequence[V]:
    """One for each of this many steps."""
    if len(items) not in (1, count):
        raise Rejected(f"there are data for {len(items):,} steps, and the question is about {count:,}.")
    return items if len(items) == count else [*items] * count
