"""A horizon over which the model may change: with k + 1 steps to go, it is ``models[k]``.

The question is the sum of the rewards, or the probability of reaching a goal in time.
"""

from collections.abc import Sequence
from typing import NamedTuple

from exactdp.kernel.discounted import future
from exactdp.kernel.gaps import is_greedy
from exactdp.kernel.horizon import stage_holds
from exactdp.kernel.model import Policy, Rational, Vector
from exactdp.kernel.scaling import Scaled


class Stages(NamedTuple):
    """With k steps to go the optimum is x[k]/d, and ``policies[k - 1]`` attains it."""

    policies: Sequence[Policy]
    x: Sequence[Vector]
    d: int


def fits(models: Sequence[Scaled], n: int, c: Stages) -> bool:
    """Each model is valid and has n states, the denominator is positive, and no stage goes unchecked."""
    return c.d > 0 and len(c.x) == len(models) + 1 and all([m.valid and len(m.rows) == n for m in models])


def accepts_sum(models: Sequence[Scaled], discount: Rational, minimize: bool, final: Vector, c: Stages) -> bool:
    """Is x[k]/d the optimal value of the last k steps followed by ``final``, for each k?"""
    return (
        fits(models, len(final), c)
        and discount >= 0
        and all(c.x[0][s] == c.d * final[s] for s in range(len(final)))
        and all(
            stage_holds(models[k], minimize, c.policies[k], c.x[k + 1], future(discount, c.x[k], c.d))
            for k in range(len(models))
        )
    )


def reach_holds_at(
    m: Scaled, settled: bool, minimize: bool, action: int, value: Rational, after: Vector, s: int
) -> bool:
    """The action is the best step into ``after``. Where the outcome is settled, or nothing can be done, it stays."""
    if settled or len(m.rows[s]) == 0:
        return value == after[s]
    return is_greedy(m.rows[s], action, minimize, 0, after, value)  # rewards count for nothing


def accepts_reach(
    models: Sequence[Scaled], goal: Sequence[bool], avoid: Sequence[bool], minimize: bool, c: Stages
) -> bool:
    """Is x[k]/d the optimal probability of reaching the goal in the last k steps, without passing ``avoid``?"""
    return (
        fits(models, len(goal), c)
        and all(c.x[0][s] == (c.d if goal[s] else 0) for s in range(len(goal)))
        and all(
            all(
                reach_holds_at(models[k], goal[s] or avoid[s], minimize, c.policies[k][s], c.x[k + 1][s], c.x[k], s)
                for s in range(len(goal))
            )
            for k in range(len(models))
        )
    )
