"""A given policy's value: the optimum of the model that can only follow it."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import cached_property
from typing import Any, Unpack

from exactdp.criteria.criterion import Certificate, Criterion
from exactdp.criteria.questions import Question, for_plan, read_question
from exactdp.criteria.result import Solution, verified
from exactdp.criteria.solving import answer
from exactdp.display import Displayable
from exactdp.document.blocks import Block
from exactdp.engine.limits import MAX_DIGITS
from exactdp.model import MDP, ActionName, FrozenMap, State
from exactdp.model.policies import GivenPolicy, Plan, Policy, first_step
from exactdp.numbers import Value


def follow(mdp: MDP, criterion: Criterion, policy: Policy | Plan, max_digits: int = MAX_DIGITS) -> Solution:
    """The policy's value. States that the policy leaves out act as well as they can."""
    return answer(mdp, criterion, max_digits, policy)


class Evaluation(FrozenMap[Value], Displayable):
    """A policy's value in each state, as the kernel accepted it."""

    mdp: MDP
    criterion: Criterion
    followed: Policy | Plan
    solution: Solution

    def __init__(self, solution: Solution) -> None:
        super().__init__(solution.values)
        mdp, criterion, followed = solution.mdp, solution.criterion, solution.asked.followed
        vars(self).update(mdp=mdp, criterion=criterion, followed=followed, solution=solution)

    @property
    def model(self) -> MDP:
        """What the kernel read."""
        return self.solution.model

    @property
    def value(self) -> Value | None:
        """The expected value from the model's initial distribution, if it has one."""
        return self.solution.value

    @cached_property
    def policy(self) -> Mapping[State, Mapping[ActionName, Fraction]]:
        """The chance of each action that the policy may take. For a plan, these are of its first step."""
        return first_step(self.followed).named(self.mdp)

    @property
    def q_values(self) -> Mapping[State, Mapping[ActionName, Value]]:
        """The value of taking each action once, and following the policy from then on."""
        return self.solution.q_values

    @property
    def best_actions(self) -> Mapping[State, tuple[ActionName, ...]]:
        """The actions that are best under ``q_values``: where the policy takes another, it can be improved."""
        return self.solution.optimal_actions

    @cached_property
    def bias(self) -> Mapping[State, Value] | None:
        """For average reward, what the policy earns beyond its gain."""
        column = self.solution.columns.get("bias")
        return None if column is None else self.mdp.numbered.by_state(column)

    @property
    def certificate(self) -> Certificate:
        """The question, the policy and the evidence."""
        return self.solution.certificate

    @property
    def notes(self) -> tuple[str, ...]:
        """What a reader should know about the model or the answer."""
        return self.solution.notes

    def explanation(self) -> Iterator[Block]:
        """The equations of the model in which following the policy is each state's one action."""
        asked = self.solution.asked
        yield "Following the policy is each state's one action."
        yield from verified(asked.model, asked.plain, self.certificate.evidence).explanation()

    def __reduce__(self) -> tuple[Any, ...]:
        return Evaluation, (self.solution,)


def policy_values(
    mdp: MDP, policy: GivenPolicy, *, max_digits: int = MAX_DIGITS, **question: Unpack[Question]
) -> Evaluation:
    """``evaluate``, for a model whose parameters all have values."""
    criterion = read_question(mdp, **for_plan(policy, question))
    criterion.require_fit(mdp)
    followed = criterion.read_policy(mdp, policy)
    return Evaluation(follow(mdp, criterion, followed, max_digits))
