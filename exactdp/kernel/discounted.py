"""The discounted criterion: V = x/d is the optimum if TV = V, and a policy is optimal if it attains it."""

from collections.abc import Sequence

from exactdp.kernel.gaps import attains, ties
from exactdp.kernel.model import Policy, Ratio, Rational, Vector
from exactdp.kernel.scaling import Row, Scaled, dot


def gaps(rows: Sequence[Row], discount: Rational, x: Vector, d: int, value: Rational) -> list[Rational]:
    """r + γ P x/d − value/d for each action of a state, with the denominators multiplied out."""
    top, bottom = discount.numerator, discount.denominator
    return [top * dot(terms, x) + bottom * (reward * d - scale * value) for scale, reward, terms in rows]


def holds_at(m: Scaled, discount: Rational, minimize: bool, policy: Policy, x: Vector, d: int, s: int) -> bool:
    """The optimality equation holds in s, and the policy attains it."""
    if len(m.rows[s]) == 0:
        return x[s] == 0
    return attains(gaps(m.rows[s], discount, x, d, x[s]), policy[s], minimize)


def accepts(m: Scaled, discount: Rational, minimize: bool, policy: Policy, x: Vector, d: int) -> bool:
    """Is x/d the optimal value, and ``policy`` optimal?"""
    return (
        m.valid
        and 0 <= discount < 1
        and d > 0
        and len(x) == len(m.rows)
        and all(holds_at(m, discount, minimize, policy, x, d, s) for s in range(len(m.rows)))
    )


def q_values(m: Scaled, discount: Rational, x: Vector, d: int, s: int) -> list[Ratio]:
    """Q(s, ·) = r + γ P x/d."""
    top, bottom = discount.numerator, discount.denominator
    return [(top * dot(terms, x) + bottom * reward * d, bottom * scale * d) for scale, reward, terms in m.rows[s]]


def optimal_actions(m: Scaled, discount: Rational, x: Vector, d: int, s: int) -> list[int]:
    """The actions with Q(s, a) = V(s)."""
    return ties(gaps(m.rows[s], discount, x, d, x[s]))
