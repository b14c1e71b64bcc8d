"""Bounds on the discounted optimum: ‖TV − V‖ ≤ (1 − γ)e puts it within e of V. Here V = x/d and e = radius/d."""

from collections.abc import Sequence
from typing import NamedTuple

from exactdp.kernel.discounted import gaps
from exactdp.kernel.model import Policy, Ratio, Rational, Vector
from exactdp.kernel.scaling import Scaled


class Estimate(NamedTuple):
    """Approximate values, and the states where they leave the best action open."""

    x: Vector
    radius: int
    d: int
    undecided: Sequence[bool]


def holds_at(m: Scaled, discount: Rational, minimize: bool, policy: Policy, e: Estimate, s: int) -> bool:
    """The policy's Q(s, a) is within (1 − γ)e of V(s), and none is better than that.

    Where s is decided, every other action is worse than V(s) by more than 2e, so it can't be optimal.
    """
    rows, action = m.rows[s], policy[s]
    if len(rows) == 0:
        return e.x[s] == 0
    gap = gaps(rows, discount, e.x, e.d, e.x[s])
    lead = [-g for g in gap] if minimize else gap
    slack = (discount.denominator - discount.numerator) * e.radius
    limit = slack if e.undecided[s] else -2 * discount.denominator * e.radius
    return (
        0 <= action < len(rows)
        and abs(gap[action]) <= slack * rows[action][0]  # type: ignore[operator]
        and all(lead[a] < limit * rows[a][0] for a in range(len(rows)) if a != action)
    )


def accepts(m: Scaled, discount: Rational, minimize: bool, policy: Policy, e: Estimate) -> bool:
    """Do ``lower`` and ``upper`` enclose both the optimum and the policy's value?"""
    return (
        m.valid
        and 0 <= discount < 1
        and e.d > 0
        and e.radius >= 0
        and all(holds_at(m, discount, minimize, policy, e, s) for s in range(len(m.rows)))
    )


def lower(e: Estimate, s: int) -> Ratio:
    """V(s) − e."""
    return (e.x[s] - e.radius, e.d)


def upper(e: Estimate, s: int) -> Ratio:
    """V(s) + e."""
    return (e.x[s] + e.radius, e.d)
