"""How many policies a range holds, estimated by solving the model at some points of it."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from itertools import pairwise
from statistics import fmean

from exactdp.criteria import Solution
from exactdp.numbers import Value
from exactdp.symbolic.ranges import Range
from exactdp.symbolic.roots import Point, inner_ends, rational_between

_NEAR = Fraction(1, 2**20)  # of the range: so near to its ends the survey goes, since breakpoints often crowd there
_HAIR = Fraction(1, 10**12)


def _changes(one: Solution, other: Solution) -> int:
    """In how many states, and at how many steps, the actions differ."""
    return sum(a != b for pair in zip(one.claim.policies, other.claim.policies) for a, b in zip(*pair))


def _spread(lower: Point, upper: Point, depth: int) -> list[Fraction]:
    """Rational points that halve a range again and again."""
    if depth == 0:
        return []
    x = rational_between(lower, upper)
    return [*_spread(lower, Point.at(x), depth - 1), x, *_spread(Point.at(x), upper, depth - 1)]


def _beside(point: Point) -> tuple[Fraction, Fraction]:
    """A short fraction just below a point, and one just above it."""
    low, high = point.bracket()
    return rational_between(Point.at(low - _HAIR), point), rational_between(point, Point.at(high + _HAIR))


def _towards(end: Value, x: Fraction) -> Fraction:
    """A point between x and an end of the range, near to that end."""
    return end + (x - end) * _NEAR if isinstance(end, Fraction) else x + (1 if end > 0 else -1) / _NEAR


def expected_policies(solve: Callable[[Fraction], Solution], ends: Range, depth: int, known: Iterable[Point]) -> float:
    """The changes of action over the whole range, divided by those at one of the ``known`` breakpoints."""
    points = _spread(*ends, depth)
    first, last = map(_towards, inner_ends(*ends, 10), (points[0], points[-1]))
    changes = [_changes(*pair) for pair in pairwise(map(solve, [first, *points, last]))]
    inner = [point for point in known if Point.at(first + _HAIR) < point < Point.at(last - _HAIR)]
    at_each = [count for point in inner[:4] if (count := _changes(*map(solve, _beside(point))))]
    return 1 + max(sum(map(bool, changes)), sum(changes) / fmean(at_each) if at_each else 0)
