"""The Bellman operators on bounds, for a model that is known only to within a distance.

Values and rewards are integers on one scale. Every step rounds outwards, so what it says holds of the exact model.
"""

from typing import NamedTuple

from exactdp.kernel.arrays import Ints, Matrix, affine, at_most, magnitude, maxima, minus, plus, product, take, where
from exactdp.kernel.model import Rational


class Bounds(NamedTuple):
    """low ≤ scale · v ≤ high, entry by entry."""

    low: Ints
    high: Ints


class Chances(NamedTuple):
    """Distributions, rounded. The errors in the weights of row i add up to at most distance[i]."""

    matrix: Matrix
    distance: Ints


class Rounded(NamedTuple):
    """A model in which action a of state s is row first_row[s] + a."""

    first_row: Ints  # by state, and then the number of rows
    acting: Ints  # 1 for a state with actions, and 0 for a terminal one
    transitions: Chances  # from rows to states
    rewards: Bounds  # each row's expected reward
    scale: int


def contains(outer: Bounds, inner: Bounds) -> bool:
    """``inner`` lies within ``outer``."""
    return at_most(outer.low, inner.low) and at_most(inner.high, outer.high)


def among(flags: Ints, inside: Bounds, outside: Bounds) -> Bounds:
    """``inside`` where the flag is positive, and ``outside`` elsewhere."""
    return Bounds(where(flags, inside.low, outside.low), where(flags, inside.high, outside.high))


def picked(v: Bounds, places: Ints) -> Bounds:
    """The entries at these places."""
    return Bounds(take(v.low, places), take(v.high, places))


def size(v: Bounds) -> int:
    """At least the absolute value of each bound."""
    return magnitude(v.low) + magnitude(v.high)


def hull(u: Bounds, v: Bounds) -> Bounds:
    """The least bounds that contain both."""
    return Bounds(where(minus(v.low, u.low), u.low, v.low), where(minus(u.high, v.high), u.high, v.high))


def meet(u: Bounds, v: Bounds) -> Bounds:
    """The greatest bounds that both contain."""
    return Bounds(where(minus(u.low, v.low), u.low, v.low), where(minus(v.high, u.high), u.high, v.high))


def spans(v: Bounds, starts: Ints) -> Bounds:
    """The least and the greatest bound in each run."""
    return Bounds(affine(maxima(affine(v.low, -1, 0, 1), starts), -1, 0, 1), maxima(v.high, starts))


def times(top: int, bottom: int, v: Bounds) -> Bounds:
    """v · top/bottom: discounted, or moved to another scale."""
    return Bounds(affine(v.low, top, 0, bottom), affine(v.high, top, bottom - 1, bottom))


def error(c: Chances, x: Ints) -> Ints:
    """At least η‖x‖, the most that the rounding of a row moves its mean of x."""
    return affine(c.distance, magnitude(x) // c.matrix.unit + 1, 0, 1)


def expected(c: Chances, v: Bounds) -> Bounds:
    """Pv. The width of v is short, so it is quicker to multiply than ``v.high``. Each product loses less than 1."""
    low = product(c.matrix, v.low)
    high = affine(plus(low, product(c.matrix, minus(v.high, v.low))), 1, 2, 1)
    return Bounds(minus(low, error(c, v.low)), plus(high, error(c, v.high)))


def mean(c: Chances, v: Bounds, clamp: bool) -> Bounds:
    """Pv. To clamp it between the values that a row may lead to is slow, but exact where those are equal."""
    return meet(expected(c, v), spans(picked(v, c.matrix.columns), c.matrix.starts)) if clamp else expected(c, v)


def q_bounds(m: Rounded, discount: Rational, v: Bounds, clamp: bool) -> Bounds:
    """Q = r + Pγv, for each row."""
    ahead = mean(m.transitions, times(discount.numerator, discount.denominator, v), clamp)
    return Bounds(plus(m.rewards.low, ahead.low), plus(m.rewards.high, ahead.high))


def extremes(m: Rounded, q: Bounds) -> Bounds:
    """The least and the greatest q among each state's rows."""
    return spans(q, m.first_row)


def others(m: Rounded, q: Bounds, excused: Ints, far: int) -> Bounds:
    """``extremes``, for the rows that aren't excused. Those count as the empty interval from ``far`` to −``far``."""
    return extremes(m, among(excused, Bounds(affine(excused, 0, far, 1), affine(excused, 0, -far, 1)), q))


def lead(minimize: bool, v: Bounds, rivals: Bounds) -> Ints:
    """At most the margin by which a value within v beats each one within ``rivals``."""
    return minus(rivals.low, v.high) if minimize else minus(v.low, rivals.high)
