"""Evidence that a policy and its closed forms are optimal over a whole interval, below discount 1."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cache

from gmpy2 import mpz

from exactdp.kernel.model import Policy, Ratio
from exactdp.kernel.pieces import Family, Loss, Piece
from exactdp.kernel.polynomials import Cover
from exactdp.numbers import Value
from exactdp.symbolic.functions import Polynomial, from_list, sign_at, to_list
from exactdp.symbolic.roots import Point, Segment, has_no_root, rational_between, rounded, separating
from exactdp.symbolic.values import Values
from exactdp.symbolic.work import Meter

# For each state and action that doesn't tie, a segment on which the search saw that its advantage has no root.
Rootless = Mapping[tuple[int, int], Segment | None]


def _ratio(x: Value) -> Ratio:
    return (mpz(x.numerator), mpz(x.denominator)) if isinstance(x, Fraction) else (1 if x > 0 else -1, 0)


def _cover(low: Value, high: Value, cuts: Sequence[Fraction] = ()) -> Cover:
    return Cover(_ratio(low), [*map(_ratio, cuts)], _ratio(high))


class Covers:
    """Shows that polynomials are positive between two ends.

    Each bit in the end of a cover costs a bit for every degree, so a cover reaches out to shorter ends where it can.
    """

    def __init__(self, low: Value, high: Value, meter: Meter) -> None:
        self._low, self._high, self._meter = low, high, meter
        self._inside = rational_between(Point.at(low), Point.at(high))
        self._lows, self._highs = self._shorter_ends(low, -1), self._shorter_ends(high, 1)

    def claim(self, family: Family, policy: Policy, values: Values, rootless: Rootless) -> Piece:
        """The policy and its values, with a cover for each action's loss."""
        model, x, d, _ = values
        top, bottom = from_list(family.top), from_list(family.bottom)
        if sign_at(bottom * d, self._inside) < 0:
            x, d = [-each for each in x], -d
        losses: list[Loss] = []

        def place_of(loss: Loss) -> int:
            losses.append(loss)
            return len(losses) - 1

        shared = cache(lambda segment: (cover := self._within(segment)) and place_of(Loss((), (), cover)))
        loss_of = [[0] * len(rows) for rows in family.rows]
        for (s, a), segment in rootless.items():
            scale, reward, terms = family.rows[s][a]
            # Unless the parameter stands below a line, the kernel's gap is a multiple of the search's advantage.
            place = shared(segment) if len(scale) == len(bottom) == 1 else None
            if place is None:
                gap = bottom * (from_list(scale) * x[s] + from_list(reward) * d)
                gap += top * sum(from_list(weight) * x[t] for weight, t in terms)
                place = place_of(self._loss(gap if model.mdp.minimize else -gap))
            loss_of[s][a] = place
        low, high, cover = _ratio(self._low), _ratio(self._high), self._uncut(bottom * d) or self._cut(bottom * d)
        return Piece(low, high, policy, [*map(to_list, x)], to_list(d), cover, losses, loss_of)

    def _shorter_ends(self, end: Value, direction: int) -> list[Value]:
        """Ever closer points beyond an end, for as long as they take fewer bits to write, and then the end itself."""
        ends: list[Value] = []
        if isinstance(end, Fraction):
            margin = abs(end - self._inside) / 4
            while (near := rounded(end, margin, direction)).denominator < end.denominator:
                ends.append(near)
                margin *= min(margin, Fraction(1, 256))
        return [*ends, end]

    def _within(self, segment: Segment | None) -> Cover | None:
        """The narrower a cover is, the more often the kernel's quick test is enough."""
        if segment is None or not segment[0] <= self._low < self._high <= segment[1]:
            return None
        low, high = max(segment[0], self._lows[0]), min(segment[1], self._highs[0])
        return _cover(low, high, [self._inside] * (-low == high == math.inf))

    def _uncut(self, p: Polynomial) -> Cover | None:
        """One segment, if that will do."""
        low, high = (
            next((x for x in ends if isinstance(x, Fraction) and sign_at(p, x) > 0), ends[-1])
            for ends in (self._lows, self._highs)
        )
        is_enough = isinstance(low, Fraction) and isinstance(high, Fraction) and has_no_root(p, low, high, self._meter)
        return _cover(low, high) if is_enough else None

    def _cut(self, p: Polynomial) -> Cover:
        """For a polynomial that has no root between the ends."""
        return _cover(self._low, self._high, separating(p, self._low, self._high, self._meter))

    def _loss(self, p: Polynomial) -> Loss:
        """Where a loss touches 0 it has a repeated factor, which is set apart as a square."""
        if (cover := self._uncut(p)) is not None:
            return Loss((), (), cover)
        root = math.prod((factor ** (power // 2) for factor, power in p.factor_squarefree()[1]), start=p**0)
        rest = p / root**2
        return Loss(to_list(root), to_list(rest), self._cut(rest))
