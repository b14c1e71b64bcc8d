"""Real roots of integer polynomials, isolated and compared exactly."""

import math
from fractions import Fraction
from functools import cached_property, total_ordering
from itertools import count, pairwise
from typing import Any

import sympy
from flint import fmpq, fmpq_poly, fmpz_poly

from exactdp.numbers import Value, abbreviated, to_decimal
from exactdp.symbolic.functions import Polynomial, coefficients, sign_at


@total_ordering
class Point:
    """A rational or infinite point (``low`` = ``high``), or the one root between them of an irreducible polynomial."""

    def __init__(self, low: Any, high: Any, minimal: tuple[int, ...] = ()) -> None:
        self.low, self.high, self._minimal = low, high, minimal

    @staticmethod
    def at(x: Value) -> "Point":
        """A rational or infinite point."""
        return Point(x, x)

    @property
    def is_irrational(self) -> bool:
        """Is it known only as a root?"""
        return bool(self._minimal)

    @cached_property
    def _polynomial(self) -> Polynomial:
        return fmpz_poly(list(self._minimal))

    def narrow(self) -> None:
        """Halve the interval."""
        if self.is_irrational:
            middle = (self.low + self.high) / 2
            if sign_at(self._polynomial, middle) == sign_at(self._polynomial, self.low):
                self.low = middle
            else:
                self.high = middle

    def is_root_of(self, p: Polynomial) -> bool:
        """Is p zero at this finite point?"""
        return not p.gcd(self._polynomial).is_constant() if self.is_irrational else sign_at(p, self.low) == 0

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Point) or self._minimal != other._minimal:
            return False
        if not self.is_irrational:
            return bool(self.low == other.low)
        low, high = max(self.low, other.low), min(self.high, other.high)
        return low < high and sign_at(self._polynomial, low) != sign_at(self._polynomial, high)

    def __lt__(self, other: "Point") -> bool:
        if self == other:
            return False
        while self.low <= other.high and other.low <= self.high:
            self.narrow()
            other.narrow()
        return bool(self.high < other.low)

    def bracket(self, digits: int = 30) -> tuple[Value, Value]:
        """Fractions on either side of the point, which agree with it to this many digits."""
        while self.is_irrational and (self.high - self.low) * 10**digits > min(abs(self.low), abs(self.high)):
            self.narrow()
        return self.low, self.high

    @cached_property
    def exact(self) -> Any:
        """The point in SymPy: a rational, a square root, a ``CRootOf`` or an infinity."""
        if not self.is_irrational:
            return sympy.sympify(self.low)
        index = len(_isolated(self._polynomial, -math.inf, self.low))
        if len(self._minimal) == 3:
            c, b, a = map(sympy.Integer, self._minimal)
            return (-b + (1 if index else -1) * sympy.sqrt(b * b - 4 * a * c)) / (2 * a)
        return sympy.CRootOf(sympy.Poly(self._minimal[::-1], sympy.Symbol("x")), index)

    def __reduce__(self) -> tuple[Any, ...]:
        return Point, (self.low, self.high, self._minimal)

    def __str__(self) -> str:
        return f"{to_decimal(self.bracket(20)[0], 12)}…" if self.is_irrational else abbreviated(self.low)


def _sign_changes(p: Polynomial, low: Fraction, high: Fraction) -> int:
    """Descartes' bound on the roots strictly between two points. It is exact when it is 0 or 1."""
    start, width = (fmpq(x.numerator, x.denominator) for x in (low, high - low))
    on_unit_interval = fmpq_poly(p)(fmpq_poly([start, width])).numer()
    on_positives = fmpz_poly(on_unit_interval.coeffs()[::-1])(fmpz_poly([1, 1]))
    return sum([a != b for a, b in pairwise([c > 0 for c in on_positives.coeffs() if c])])


def _clipped(p: Polynomial, low: Value, high: Value) -> tuple[Fraction, Fraction]:
    """The part of an interval that is within Cauchy's bound on the roots."""
    bound = 2 ** (p.height_bits() - p.leading_coefficient().bit_length() + 2)
    return Fraction(min(max(low, -bound), bound)), Fraction(max(min(high, bound), -bound))


def _widened(low: Fraction, high: Fraction) -> tuple[Fraction, Fraction]:
    """A slightly wider interval with short ends, because each bit in them costs a bit for every degree."""
    steps = 2 ** math.ceil(16 / (high - low or 1)).bit_length()
    return Fraction(math.floor(low * steps), steps), Fraction(math.ceil(high * steps), steps)


def _isolated(irreducible: Polynomial, low: Value, high: Value) -> list[Point]:
    """The roots between two points, by bisection. The degree is 2 or more, so no midpoint is a root."""
    found, pending = [], [_clipped(irreducible, low, high)]
    while pending:
        a, b = pending.pop()
        changes = _sign_changes(irreducible, a, b) if a < b else 0
        if changes == 1:
            found.append(Point(a, b, coefficients(irreducible)))
        elif changes > 1:
            pending += [((a + b) / 2, b), (a, (a + b) / 2)]
    return found


def roots(p: Polynomial, lower: Point, upper: Point) -> list[Point]:
    """The distinct roots strictly between two points, in order. A constant has none.

    >>> [str(root) for root in roots(fmpz_poly([2, -4, -1, 2]), Point.at(Fraction(0)), Point.at(math.inf))]
    ['1/2', '1.41421356237…']
    """
    if p.is_constant():
        return []
    low, high = _widened(*_clipped(p, lower.low, upper.high))
    if _sign_changes(p, low, high) == 0:
        return []
    found = []
    for factor, _ in p.factor()[1]:  # each is primitive, with a positive leading coefficient
        if factor.degree() == 1:
            found.append(Point.at(Fraction(-int(factor[0]), int(factor[1]))))
        else:
            found += _isolated(factor, low, high)
    return sorted(root for root in found if lower < root < upper)


def rational_between(lower: Point, upper: Point) -> Fraction:
    """A short decimal well inside the range between two distinct points."""
    while lower.high >= upper.low:
        lower.narrow()
        upper.narrow()
    low, high = lower.high, upper.low
    if low == -math.inf:
        return Fraction(0 if high == math.inf else math.floor(high) - 1)
    if high == math.inf:
        return Fraction(math.ceil(low) + 1)
    middle = (low + high) / 2
    rounded = (Fraction(round(middle, places)) for places in count())
    return next(x for x in rounded if 4 * abs(x - middle) <= high - low)
