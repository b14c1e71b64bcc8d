"""The finite horizon: with k steps to go, the optimum is x[k]/d, and ``policies[k - 1]`` attains it."""

from collections.abc import Sequence

from exactdp.kernel.discounted import gaps
from exactdp.kernel.gaps import attains, ties
from exactdp.kernel.model import Policy, Rational, Vector
from exactdp.kernel.scaling import Scaled


def holds_at(
    m: Scaled, discount: Rational, minimize: bool, policy: Policy, x: Vector, after: Vector, d: int, s: int
) -> bool:
    """x = T(after) in s, and the policy attains it. A terminal state waits, unpaid, for the horizon."""
    if len(m.rows[s]) == 0:
        return discount.denominator * x[s] == discount.numerator * after[s]
    return attains(gaps(m.rows[s], discount, after, d, x[s]), policy[s], minimize)


def accepts(
    m: Scaled,
    discount: Rational,
    minimize: bool,
    horizon: int,
    terminal_values: Vector,
    policies: Sequence[Policy],
    x: Sequence[Vector],
    d: int,
) -> bool:
    """Is x[k]/d the optimal value of k steps followed by ``terminal_values``, for each k up to the horizon?"""
    states = range(len(m.rows))
    return (
        m.valid
        and discount >= 0
        and d > 0
        and len(x) == horizon + 1
        and all(x[0][s] == d * terminal_values[s] for s in states)
        and all(
            holds_at(m, discount, minimize, policies[k], x[k + 1], x[k], d, s) for k in range(horizon) for s in states
        )
    )


def optimal_actions(m: Scaled, discount: Rational, x: Vector, after: Vector, d: int, s: int) -> list[int]:
    """The actions with Q(s, a) = V(s), at one stage."""
    return ties(gaps(m.rows[s], discount, after, d, x[s]))
