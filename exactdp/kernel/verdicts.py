"""Is a figure, or what a policy earns, close enough to the truth? Either may be known only to lie in an interval.

Where neither ``is_right`` nor ``is_wrong`` holds, the intervals are too wide to tell.
"""

from collections.abc import Sequence
from typing import NamedTuple

from exactdp.kernel.bellman import best
from exactdp.kernel.model import Rational


class Interval(NamedTuple):
    """From low/d to high/d. With d = 0 it is the infinity of low's sign, or for low = 0 no number at all."""

    low: Rational
    high: Rational
    d: int


class Allowance(NamedTuple):
    """A figure for v may be off by (rounding + max(absolute, relative · |v|))/d."""

    rounding: int
    absolute: int
    relative: int
    d: int


def magnitude(v: Interval) -> Interval:
    """|v|, for a finite v."""
    return Interval(max([0, v.low, -v.high]), max([-v.low, v.high]), v.d)


def is_same_infinity(x: Interval, v: Interval) -> bool:
    """Are both +∞, or both −∞?"""
    return x.d == 0 and v.d == 0 and x.low * v.low > 0


def distance(x: Interval, v: Interval) -> Interval:
    """|x − v|: a figure's error or, where x is what a policy earns, its loss."""
    if x.d * v.d == 0:
        return Interval(0, 0, 1) if is_same_infinity(x, v) else Interval(1, 1, 0)
    return magnitude(Interval(x.low * v.d - v.high * x.d, x.high * v.d - v.low * x.d, x.d * v.d))


def allowed(a: Allowance, size: Rational, d: int) -> Rational:
    """The error that is allowed where |v| = size/d, times d and a.d."""
    return a.rounding * d + max([a.absolute * d, a.relative * size])


def is_right(x: Interval, v: Interval, a: Allowance) -> bool:
    """Even the greatest error is within the least allowance."""
    if x.d * v.d == 0:
        return is_same_infinity(x, v)
    return distance(x, v).high * a.d <= allowed(a, magnitude(v).low, v.d) * x.d


def is_wrong(x: Interval, v: Interval, a: Allowance) -> bool:
    """Even the least error is beyond the greatest allowance."""
    if x.d * v.d == 0:
        return not is_same_infinity(x, v)
    return distance(x, v).low * a.d > allowed(a, magnitude(v).high, v.d) * x.d


def plus(x: Interval, y: Interval) -> Interval:
    """x + y, such as a bias with a constant added."""
    if x.d == y.d:
        return Interval(x.low + y.low, x.high + y.high, x.d)
    return Interval(x.low * y.d + y.low * x.d, x.high * y.d + y.high * x.d, x.d * y.d)


def complement(x: Interval) -> Interval:
    """1 − x: for the chance of a goal, the risk of missing it."""
    return Interval(x.d - x.high, x.d - x.low, x.d)


def hull(x: Interval, y: Interval) -> Interval:
    """Whatever lies between a finite x and a finite y."""
    return Interval(min([x.low * y.d, y.low * x.d]), max([x.high * y.d, y.high * x.d]), x.d * y.d)


def mean(draws: Sequence[tuple[Rational, Interval]]) -> Interval:
    """Σ p q: the Q-value of a choice that draws each of these with its chance."""
    total = Interval(0, 0, 1)
    for p, q in draws:
        total = plus(total, Interval(p * q.low, p * q.high, q.d))
    return total


def best_of(q: Sequence[Interval], minimize: bool) -> Interval:
    """The best of a state's Q-values, which are bounded over one scale."""
    return Interval(best([x.low for x in q], minimize), best([x.high for x in q], minimize), q[0].d)


def is_among(actions: Sequence[int], optimal: Sequence[int]) -> bool:
    """Is each of these actions optimal?"""
    return all([a in optimal for a in actions])


def lists_the_ties(actions: Sequence[int], optimal: Sequence[int]) -> bool:
    """Are these the optimal actions, and all of them?"""
    return is_among(actions, optimal) and is_among(optimal, actions)
