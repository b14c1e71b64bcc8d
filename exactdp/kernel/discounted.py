"""The discounted criterion: V = x/d is the optimum if TV = V, and a policy is optimal if it attains it."""

from collections.abc import Sequence
from typing import NamedTuple

from exactdp.kernel.gaps import is_greedy, ties
from exactdp.kernel.model import Policy, Ratio, Rational, Vector
from exactdp.kernel.scaling import Row, Scaled, dot


class Future(NamedTuple):
    """Discounted values, γ x/d = y/e. The denominator e is ``bottom`` times d."""

    y: Vector
    e: int
    bottom: int


def future(discount: Rational, x: Vector, d: int) -> Future:
    """γ x/d, worked out once for all the actions that lead to a state."""
    top, bottom = discount.numerator, discount.denominator
    return Future([top * value for value in x], bottom * d, bottom)


def gaps(rows: Sequence[Row], discount: Rational, x: Vector, d: int, value: Rational) -> list[Rational]:
    """r + γ P x/d − value/d for each action of a state, with the denominators multiplied out."""
    top, bottom = discount.numerator, discount.denominator
    return [top * dot(terms, x) + bottom * (reward * d - scale * value) for scale, reward, terms in rows]


def holds_at(m: Scaled, minimize: bool, policy: Policy, x: Vector, f: Future, s: int) -> bool:
    """The optimality equation holds in s, and the policy attains it."""
    rows = m.rows[s]
    if len(rows) == 0:
        return x[s] == 0
    return is_greedy(rows, policy[s], minimize, f.e, f.y, f.bottom * x[s])


def accepts(m: Scaled, discount: Rational, minimize: bool, policy: Policy, x: Vector, d: int) -> bool:
    """Is x/d the optimal value, and ``policy`` optimal?"""
    f = future(discount, x, d)
    return (
        m.valid
        and 0 <= discount < 1
        and d > 0
        and len(x) == len(m.rows)
        and all(holds_at(m, minimize, policy, x, f, s) for s in range(len(m.rows)))
    )


def q_values(m: Scaled, discount: Rational, x: Vector, d: int, s: int) -> list[Ratio]:
    """Q(s, ·) = r + γ P x/d."""
    top, bottom = discount.numerator, discount.denominator
    return [(top * dot(terms, x) + bottom * reward * d, bottom * scale * d) for scale, reward, terms in m.rows[s]]


def optimal_actions(m: Scaled, discount: Rational, x: Vector, d: int, s: int) -> list[int]:
    """The actions with Q(s, a) = V(s)."""
    return ties(gaps(m.rows[s], discount, x, d, x[s]))
