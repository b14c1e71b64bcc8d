"""The public solvers: each reads its arguments into a criterion, and has that answered."""

from contextlib import suppress
from typing import Unpack, cast

from exactdp.criteria.average import AverageSolution
from exactdp.criteria.criterion import Asked, Criterion
from exactdp.criteria.questions import Details, read_question
from exactdp.criteria.result import Solution
from exactdp.engine.limits import MAX_DIGITS
from exactdp.errors import Rejected
from exactdp.memory import gc_paused
from exactdp.model import MDP
from exactdp.model.arguments import States, read_count
from exactdp.model.policies import Plan, Policy
from exactdp.model.stages import Models, as_model


def answer(
    mdp: MDP, criterion: Criterion, max_digits: int = MAX_DIGITS, followed: Policy | Plan | None = None
) -> Solution:
    """Search for evidence that the kernel accepts, for the optimum or for a ``followed`` policy's value."""
    criterion.require_fit(mdp)
    return first_accepted(Asked(mdp, criterion, followed), read_count("max_digits", max_digits, 1))


def first_accepted(asked: Asked, max_digits: int) -> Solution:
    """The result of the first evidence that the kernel accepts."""
    with gc_paused():
        for evidence in asked.plain.search(asked.model, max_digits):
            with suppress(Rejected):
                return cast(Solution, asked.criterion.result_type()(asked, evidence))
    raise AssertionError("the kernel refused every answer that the search found. This is a fault in exactdp.")


def directed(given: Models, minimize: bool | None) -> MDP:
    """The model, with the direction that a caller gave."""
    mdp = as_model(given)
    return mdp if minimize is None else mdp.replace(minimize=minimize)


def solve(
    mdp: Models,
    horizon: int | None = None,
    *,
    minimize: bool | None = None,
    max_digits: int = MAX_DIGITS,
    **question: Unpack[Details],
) -> Solution:
    """The optimal expected sum of rewards, with the model's discount, for ever or over ``horizon`` steps.

    A list of models gives one for each step, in the order of play.

    >>> solve(MDP({"s": {"stay": (1, {"s": 1})}}, discount="1/3")).values
    {'s': Fraction(3, 2)}
    """
    mdp = directed(mdp, minimize)
    return answer(mdp, read_question(mdp, horizon=horizon, **question), max_digits)


def solve_average(mdp: MDP, *, minimize: bool | None = None, max_digits: int = MAX_DIGITS) -> AverageSolution:
    """The optimal long-run reward per step, or per unit of time. The model's discount plays no part."""
    return cast(AverageSolution, solve(mdp, average=True, minimize=minimize, max_digits=max_digits))


def solve_reach(
    mdp: Models,
    goal: States,
    avoid: States | None = None,
    *,
    horizon: int | None = None,
    minimize: bool | None = None,
    max_digits: int = MAX_DIGITS,
) -> Solution:
    """The optimal probability of reaching ``goal`` without passing ``avoid``, ever or within ``horizon`` steps.

    Rewards and discount play no part.
    """
    return solve(mdp, horizon, reach=_given(goal), avoid=avoid, minimize=minimize, max_digits=max_digits)


def solve_until(mdp: MDP, goal: States, *, minimize: bool | None = None, max_digits: int = MAX_DIGITS) -> Solution:
    """The optimal expected sum until ``goal``, undiscounted. A policy that may miss it counts as +infinity."""
    return solve(mdp, until=_given(goal), minimize=minimize, max_digits=max_digits)


def _given(goal: States) -> States:
    """None would ask another question. Here it can only be the name of a state."""
    return [None] if goal is None else goal
