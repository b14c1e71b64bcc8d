"""The gate into the kernel, and the way back out to ``Fraction``."""

import math
import numbers
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

from gmpy2 import divexact, gcd, mpq, mpz

from exactdp.errors import InvalidArgument
from exactdp.kernel.model import Ratio, Rational

Value = Fraction | float  # the only floats are math.inf and -math.inf

_INTEGERS = frozenset({bool, int, mpz})
_RATIONALS = _INTEGERS | {Fraction, mpq}


def for_kernel(vector: Iterable[Any], *, integers: bool = False) -> tuple[Any, ...]:
    """Let only exact numbers through: a float would round, and a NumPy integer would wrap."""
    vector = tuple(vector)
    kinds = set(map(type, vector))
    if Fraction in kinds:  # a Fraction keeps whatever integers it was made from
        kinds |= {type(part) for x in vector if type(x) is Fraction for part in x.as_integer_ratio()}
    if strays := kinds - (_INTEGERS if integers else _RATIONALS):
        needed = "int" if integers else "int or Fraction"
        raise InvalidArgument(f"the kernel can't check a {strays.pop().__name__}. Give each number as {needed}.")
    return vector


class _LowestTerms:
    """``Fraction`` copies a ``numbers.Rational`` as it is, which skips Python's quadratic gcd."""

    __slots__ = ("denominator", "numerator")

    def __init__(self, numerator: int, denominator: int) -> None:
        self.numerator, self.denominator = numerator, denominator


numbers.Rational.register(_LowestTerms)


def _fraction(numerator: Any, denominator: Any) -> Fraction:
    return Fraction(_LowestTerms(int(numerator), int(denominator)))  # type: ignore[call-overload, no-any-return]


def to_fraction(x: Rational) -> Fraction:
    """Any exact number, as a ``Fraction`` that holds Python ints."""
    return _fraction(x.numerator, x.denominator)


def to_value(ratio: Ratio) -> Value:
    """A quotient from the kernel, in lowest terms.

    >>> to_value((1250, 34)), to_value((-3, 0))
    (Fraction(625, 17), -inf)
    """
    top, bottom = ratio
    if bottom == 0:
        return math.inf if top > 0 else -math.inf
    return to_fraction(mpq(top) / bottom)


class Quotients:
    """The fractions x/d for the numerators x of one vector, each reduced once."""

    _SAMPLE = 6
    _LONG_BITS = 700

    def __init__(self, numerators: Sequence[Rational], d: int) -> None:
        self._numerators, self._d = numerators, mpz(d)
        self._known: dict[Rational, Fraction] = {}
        self._shared = self._d  # a divisor of d that every gcd(x, d) divides
        self._cancelled_bits = 0

    def at(self, s: int) -> Fraction:
        """The s-th fraction."""
        known = self._known.get(x := self._numerators[s])
        if known is None:
            known = self._known[x] = self._reduce(x)
        return known

    def _reduce(self, x: Rational) -> Fraction:
        if x == 0 or x.denominator != 1:
            return to_fraction(mpq(x) / self._d)
        common = gcd(x.numerator, self._shared)
        self._cancelled_bits += common.bit_length()
        if len(self._known) == self._SAMPLE and self._d.bit_length() > max(self._LONG_BITS, self._cancelled_bits // 2):
            self._narrow()
        return _fraction(divexact(x.numerator, common), divexact(self._d, common))

    def _narrow(self) -> None:
        """Where little cancels, one product modulo d replaces a long gcd for every value."""
        product = mpz(1)
        for x in set(self._numerators):
            product = product * (x.numerator or 1) % self._d
        self._shared = gcd(product, self._d)
