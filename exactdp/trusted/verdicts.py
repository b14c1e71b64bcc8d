"""From a figure as it was read, an allowance and a checked truth to the kernel's verdict."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any, NamedTuple

from gmpy2 import mpq

from exactdp.kernel import questions, verdicts
from exactdp.kernel.verdicts import Allowance, Interval
from exactdp.trusted.changes import Chances
from exactdp.trusted.conversion import Value, to_value

Number = Any  # an exact rational, or a float that isn't finite

_GREEDY_IS_OPTIMAL = questions.DISCOUNTED, questions.HORIZON, questions.REACH_WITHIN


class Undecided(Exception):
    """The bounds are too wide to tell."""


def point(x: Number) -> Interval:
    """The interval of one number."""
    if isinstance(x, float) and not math.isfinite(x):
        return Interval(sign := (x > 0) - (x < 0), sign, 0)
    return Interval(x.numerator, x.numerator, x.denominator)


def shown(v: Interval) -> Value:
    """The number that a point holds, or the middle of some bounds."""
    return to_value((v.low + v.high, 2 * v.d))


def ends(v: Interval) -> tuple[Value, Value]:
    """The least and the greatest that it may be."""
    return (least := to_value((v.low, v.d))), least if v.high == v.low else to_value((v.high, v.d))


def shifted(v: Interval, constant: Number) -> Interval:
    """A finite truth with a constant added, as it may be to a bias."""
    return verdicts.plus(v, point(constant))


@lru_cache(maxsize=256)
def allowance(rounding: Number = 0, absolute: Number = 0, relative: Number = 0) -> Allowance:
    """A figure for v may be off by rounding + max(absolute, relative · |v|)."""
    d = math.lcm(rounding.denominator, absolute.denominator, relative.denominator)
    return Allowance(int(rounding * d), int(absolute * d), int(relative * d), d)


class Gap(NamedTuple):
    """A figure's error, or a policy's loss."""

    given: Interval
    truth: Interval

    def is_within(self, *allowances: Allowance) -> bool:
        """The kernel's verdict, by every allowance."""
        if all(verdicts.is_right(self.given, self.truth, a) for a in allowances):
            return True
        if any(verdicts.is_wrong(self.given, self.truth, a) for a in allowances):
            return False
        raise Undecided

    def size(self) -> Interval:
        """How large it may be."""
        return verdicts.distance(self.given, self.truth)

    def of_risks(self) -> "Gap":
        """For chances of a goal, that between the risks of missing it."""
        return Gap(verdicts.complement(self.given), verdicts.complement(self.truth))

    def up_to(self, other: Interval) -> "Gap":
        """Where a policy earns anything from what was given to ``other``."""
        return Gap(verdicts.hull(self.given, other), self.truth)


class Truth:
    """The figures of an ``Answer`` or of a run's step, by state number."""

    bracket: Any = None  # the bounds, in a ``BoundedTruth``

    def __init__(self, exact: Any) -> None:
        self.exact = exact
        self.value: Callable[[int], Interval] = cache(lambda s: point(exact.value_at(s)))
        self.q: Callable[[int], Sequence[Interval]] = cache(lambda s: list(map(point, exact.q_at(s))))
        self.best: Callable[[int], Sequence[int]] = cache(exact.best_at)

    def bias(self, s: int) -> Interval:
        """For an average, what is earned beyond the gain."""
        return point(self.exact.bias_at(s))

    @property
    def actions(self) -> Sequence[int]:
        """The policy that the kernel checked with an optimum."""
        return self.exact.actions  # type: ignore[no-any-return]

    def departures(self, policy: Chances) -> list[int]:
        """The states in which another policy differs from that."""
        checked = list(map(int, self.actions))
        return [s for s, chances in policy.items() if len(chances) > 1 or checked[s] not in chances]

    def are_best(self, s: int, actions: Collection[int]) -> bool:
        """Is each of these actions best for one step?"""
        return verdicts.is_among(list(actions), self.best(s))

    def are_the_ties(self, s: int, actions: Sequence[int]) -> bool:
        """Are they the best actions, and all of them?"""
        return verdicts.lists_the_ties(actions, self.best(s))

    def is_earned_by(self, policy: Chances) -> bool:
        """Is it proved, with no evaluation, that the policy loses nothing of this optimum?"""
        return self.exact.posed.kind in _GREEDY_IS_OPTIMAL and all(self.are_best(*x) for x in policy.items())

    def of_choice(self, s: int, chances: Mapping[int, Fraction]) -> Gap:
        """What one choice loses, if these values follow. Where Q-values can't measure that, it earns NaN."""
        q, best = self.q(s), self.best(s)
        if any(q[a] == q[best[0]] or q[a].d == 0 for a in chances if a not in best):
            return Gap(point(math.nan), q[best[0]])
        return Gap(verdicts.mean([(mpq(p), q[a]) for a, p in chances.items()]), q[best[0]])
