"""Real roots of integer polynomials, isolated and compared exactly."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property, total_ordering
from itertools import count
from operator import ne
from typing import Any

import sympy
from flint import fmpq, fmpq_poly, fmpz_poly

from exactdp.numbers import Value, abbreviated, to_decimal
from exactdp.symbolic.export import Expr
from exactdp.symbolic.functions import Polynomial, from_list, sign_at, to_list, value_at
from exactdp.symbolic.work import Meter

_COARSE = Fraction(1, 2**12)

Segment = tuple[Value, Value]


@total_ordering
class Point:
    """A rational or infinite point (``low`` = ``high``), or the one root between them of an irreducible polynomial."""

    def __init__(self, low: Any, high: Any, minimal: tuple[int, ...] = ()) -> None:
        self.low, self.high, self._minimal = low, high, minimal
        self._parts = 2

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
        return from_list(self._minimal)

    @property
    def width(self) -> Value:
        """How well the point is known."""
        return self.high - self.low if self.is_irrational else Fraction(0)

    def narrow(self) -> None:
        """Abbott's quadratic interval refinement: try the part of the interval that the secant points to.

        Each success squares the number of parts, so two roots that share a thousand bits are soon told apart.
        """
        at_low, at_high = (value_at(self._polynomial, x) for x in (self.low, self.high))
        rise, fall = at_low.p * at_high.q, at_high.p * at_low.q
        step = self.width / self._parts
        start = self.low + int(self._parts * rise // (rise - fall)) * step
        for x in (start, start + step):
            if self.low < x < self.high:
                is_below = (sign_at(self._polynomial, x) > 0) == (at_low > 0)
                self.low, self.high = (x, self.high) if is_below else (self.low, x)
        self._parts = self._parts**2 if self.width <= step else max(2, math.isqrt(self._parts))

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
        if not (self.is_irrational or other.is_irrational):
            return bool(self.low < other.low)
        if self == other:
            return False
        while self.low <= other.high and other.low <= self.high:
            _wider(self, other).narrow()
        return bool(self.high < other.low)

    def bracket(self, digits: int = 30) -> tuple[Value, Value]:
        """Fractions on either side of the point, which agree with it to this many digits."""
        if not self.is_irrational:
            return self.low, self.high
        while self.width > (margin := min(abs(self.low), abs(self.high)) / (3 * 10**digits)):
            self.narrow()
        return rounded(self.low, margin, -1), rounded(self.high, margin, 1)

    def equation(self, symbol: Expr) -> Expr | None:
        """The irreducible polynomial of which this is a root, if its degree is too high for square roots."""
        return sympy.Poly(self._minimal, symbol).as_expr() if len(self._minimal) > 3 else None

    @cached_property
    def exact(self) -> Expr:
        """The point in SymPy: a rational, a square root, a ``CRootOf`` or an infinity."""
        if not self.is_irrational:
            return sympy.sympify(self.low)
        index = len(_isolated(self._polynomial, -math.inf, self.low, Meter(math.inf)))
        if len(self._minimal) == 3:
            a, b, c = map(sympy.Integer, self._minimal)
            return (-b + (1 if index else -1) * sympy.sqrt(b * b - 4 * a * c)) / (2 * a)
        return sympy.CRootOf(sympy.Poly(self._minimal, sympy.Symbol("x")), index)

    def __reduce__(self) -> tuple[Any, ...]:
        return Point, (self.low, self.high, self._minimal)

    def __str__(self) -> str:
        return f"{to_decimal(self.bracket(20)[0], 12)}…" if self.is_irrational else abbreviated(self.low)


def _wider(a: Point, b: Point) -> Point:
    return a if a.width > b.width else b


def rounded(x: Fraction, margin: Fraction, direction: int) -> Fraction:
    """A short binary fraction within the margin of x: above it for the direction 1, and below it for −1."""
    steps = 2 ** math.ceil(1 / margin).bit_length()
    return Fraction(direction * math.ceil(direction * x * steps), steps)


def _sign_changes(p: Polynomial, low: Fraction, high: Fraction, meter: Meter) -> int:
    """Descartes' bound on the roots strictly between two points. It is exact when it is 0 or 1."""
    if p.degree() <= 1:
        return int(sign_at(p, low) * sign_at(p, high) < 0)
    bits = p.height_bits() + len(p) * max(low.denominator, high.denominator, math.ceil(high - low)).bit_length()
    meter.spend(1_000 + len(p) ** 2 * (1 + bits // 5_000) + len(p) * bits // 50)
    start, width = (fmpq(x.numerator, x.denominator) for x in (low, high - low))
    on_unit_interval = fmpq_poly(p)(fmpq_poly([start, width])).numer()
    on_positives = fmpz_poly(on_unit_interval.coeffs()[::-1])(fmpz_poly([1, 1]))
    signs = [c > 0 for c in map(int, on_positives.coeffs()) if c]
    return sum(map(ne, signs, signs[1:]))


def has_no_root(p: Polynomial, low: Fraction, high: Fraction, meter: Meter) -> bool:
    """Does one test show that p has no root strictly between two points?"""
    return _sign_changes(p, low, high, meter) == 0


def _clipped(p: Polynomial, low: Value, high: Value) -> tuple[Fraction, Fraction]:
    """The part of an interval that is within Fujiwara's bound on the roots."""
    if not (isinstance(low, Fraction) and isinstance(high, Fraction) and -4 <= low <= high <= 4):
        leading, *lengths = [c.bit_length() for c in reversed(p.coeffs())]
        bound = 4 << max([0, *((length - leading) // k + 1 for k, length in enumerate(lengths, 1))])
        low, high = min(max(low, -bound), bound), max(min(high, bound), -bound)
    return Fraction(low), Fraction(high)


def _segments(
    p: Polynomial, low: Value, high: Value, most: int, meter: Meter
) -> Iterator[tuple[Fraction, Fraction, int]]:
    """Halve an interval until Descartes' bound is at ``most`` so much. The parts come in order, with their bounds."""
    pending = [_clipped(p, low, high)]
    while pending:
        a, b = pending.pop()
        if (changes := _sign_changes(p, a, b, meter) if a < b else 0) <= most:
            yield a, b, changes
        else:
            middle = rounded((a + b) / 2, (b - a) / 4, -1)
            pending += [(middle, b), (a, middle)]


def _isolated(irreducible: Polynomial, low: Value, high: Value, meter: Meter) -> list[Point]:
    """The roots between two points. The degree is 2 or more, so no point that divides them is a root."""
    minimal = to_list(irreducible)
    return [Point(a, b, minimal) for a, b, changes in _segments(irreducible, low, high, 1, meter) if changes]


def separating(p: Polynomial, low: Value, high: Value, meter: Meter) -> list[Fraction]:
    """Points that cut an interval where p has no root into parts where Descartes' rule shows that."""
    return sorted({x for a, b, _ in _segments(p, low, high, 0, meter) for x in (a, b) if low < x < high})


def roots(p: Polynomial, lower: Point, upper: Point, meter: Meter) -> list[Point]:
    """The distinct roots strictly between two points, in order. A constant has none.

    >>> [str(root) for root in roots(fmpz_poly([2, -4, -1, 2]), Point.at(Fraction(0)), Point.at(math.inf), Meter())]
    ['1/2', '1.41421356237…']
    """
    return roots_or_segment(p, lower, upper, meter)[0]


def roots_or_segment(p: Polynomial, lower: Point, upper: Point, meter: Meter) -> tuple[list[Point], Segment | None]:
    """The roots and, if one test showed that there are none, the segment that it tested."""
    if p.is_constant():
        return [], (-math.inf, math.inf)
    if p.degree() == 1:
        root = Point.at(x := Fraction(-int(p[0]), int(p[1])))
        if not lower < root:
            return [], (x, math.inf)
        return ([root], None) if root < upper else ([], (-math.inf, x))
    start, end = _clipped(p, lower.low, upper.high)
    if start == end:
        return [], None
    # Each bit in an end costs a bit for every degree, so a wider interval with short ends is tested instead.
    margin = (end - start) / 16
    for each in (_COARSE, margin) if margin < _COARSE**2 else (margin,):
        low, high = rounded(start, each, -1), rounded(end, each, 1)
        if has_no_root(p, low, high, meter):
            return [], (low, high)
    meter.spend(10_000 + len(p) ** 2 * (10 + len(p) // 400 + p.height_bits() // 100))
    found = []
    for factor, _ in p.factor()[1]:  # each is primitive, with a positive leading coefficient
        found += roots(factor, lower, upper, meter) if factor.degree() == 1 else _isolated(factor, low, high, meter)
    return sorted(root for root in found if lower < root < upper), None


def inner_ends(lower: Point, upper: Point, least: int) -> tuple[Value, Value]:
    """Two distinct points. An irrational one moves towards the other, but keeps at ``least`` so many digits."""
    tries = ((lower.bracket(digits)[1], upper.bracket(digits)[0]) for digits in count(least, 8))
    return next((low, high) for low, high in tries if low < high)


def rational_between(lower: Point, upper: Point) -> Fraction:
    """A short decimal well inside the range between two distinct points."""
    while lower.high >= upper.low:
        _wider(lower, upper).narrow()
    low, high = lower.high, upper.low
    if low == -math.inf:
        return Fraction(0 if high == math.inf else math.floor(high) - 1)
    if high == math.inf:
        return Fraction(math.ceil(low) + 1)
    middle = (low + high) / 2
    rounded = (Fraction(round(middle, places)) for places in count())
    return next(x for x in rounded if 4 * abs(x - middle) <= high - low)
