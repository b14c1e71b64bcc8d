"""A policy or a plan over a number of steps, which the kernel itself follows."""

from itertools import groupby
from math import lcm, prod

from gmpy2 import mpz

from exactdp.engine.limits import Budget
from exactdp.errors import TooLarge
from exactdp.model import MDP
from exactdp.model.policies import Plan, Policy
from exactdp.model.stages import steps_of
from exactdp.trusted.flows import Start, Walk, require
from exactdp.trusted.questions import Question

_BITS_PER_MOVE = 20  # what one outcome at one step counts for, against the limit
_BITS_PER_BIT = 512  # and how many bits of its probability count as one more


def require_affordable(mdp: MDP, steps: int, max_digits: int) -> None:
    """Refuse so many steps that following them would take minutes."""
    bits = max((row[0].bit_length() for rows in mdp.numbered.scaled.rows for row in rows), default=0)
    each = _BITS_PER_MOVE + steps * bits // _BITS_PER_BIT
    if steps * (mdp.numbered.outcome_count + len(mdp.states)) * each > Budget(max_digits).bits:
        raise TooLarge(
            f"the work for {steps:,} steps would pass the limit of {max_digits:,} digits in all.",
            "Ask for fewer steps or for the long run, or raise max_digits (--max-digits).",
        )


def plan_of(followed: Policy | Plan, question: Question) -> list[Policy]:
    """The policy of each step."""
    return list(followed) if isinstance(followed, Plan) else [followed] * (question.horizon or 0)


def walk(mdp: MDP, followed: Policy | Plan, question: Question, start: Start) -> Walk:
    """The question's number of steps."""
    plan = plan_of(followed, question)
    require(not mdp.steps or (isinstance(followed, Plan) and len(plan) <= len(mdp.steps)))
    d = _denominator(mdp, plan) * mpz(question.discount.denominator) ** len(plan)
    return Walk([step.numbered for step in steps_of(mdp, 1)], plan, question, start, d)


def _denominator(mdp: MDP, plan: list[Policy]) -> int:
    """With this in the start, all figures are whole and need no long gcd. It is 1 if that would be far longer."""
    models = groupby(step.numbered for step in steps_of(mdp, len(plan))[: len(plan)])
    moves = [({m.fixed_numbers[k].denominator for k in set(m.flat.probability)}, len([*run])) for m, run in models]
    draws = [({p.denominator for own in x.values() for p in own.values()}, len([*run])) for x, run in groupby(plan)]
    if any(lcm(*own).bit_length() > 2 * max(own, default=1).bit_length() + 16 for own, _ in moves + draws):
        return 1
    return prod(mpz(lcm(*own)) ** count for own, count in moves + draws)
