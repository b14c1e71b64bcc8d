"""The gate into the kernel, and the way back out to ``Fraction``."""

import math
import numbers
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

from gmpy2 import gcd, mpq, mpz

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
        raise InvalidArgument(f"the kernel can't check a {strays.pop().__name__}.", f"Give each number as {needed}.")
    return vector


@numbers.Rational.register
class LowestTerms:
    """A fraction's two parts. ``Fraction`` copies them as they are, which skips Python's quadratic gcd."""

    __slots__ = ("denominator", "numerator")

    def __init__(self, numerator: int, denominator: int) -> None:
        self.numerator, self.denominator = numerator, denominator


def to_fraction(x: Rational | LowestTerms) -> Fraction:
    """Any exact number, as a ``Fraction`` that holds Python ints."""
    return Fraction(LowestTerms(int(x.numerator), int(x.denominator)))  # type: ignore[call-overload, no-any-return]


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
    """The fractions x/d for the numerators x of one vector, each reduced once.

    Long gcds can cost four times the whole solve, so a batch shares one: each gcd(x, d) divides gcd(Π x, d).
    """

    _BATCH = 64

    def __init__(self, numerators: Sequence[Rational], d: int) -> None:
        self._numerators, self._d = numerators, mpz(d)
        self._known: dict[Rational, Fraction] = {}
        self._denominators: dict[int, int] = {}  # by gcd, so that the fractions share them

    def at(self, s: int) -> Fraction:
        """The s-th fraction."""
        if (x := self._numerators[s]) not in self._known:
            start = s - s % self._BATCH
            self._reduce(set(self._numerators[start : start + self._BATCH]).difference(self._known))
        return self._known[x]

    def _reduce(self, batch: set[Rational]) -> None:
        d, product = self._d, mpz(1)
        whole = {x for x in batch if x.denominator == 1 and x % d}
        self._known.update({x: to_fraction(mpq(x) / d) for x in batch - whole})
        for x in whole:
            product = product * x.numerator % d
        shared = gcd(product, d)
        for x in whole:
            if (common := gcd(x.numerator, shared)) not in self._denominators:
                self._denominators[common] = int(d // common)
            self._known[x] = to_fraction(LowestTerms(x.numerator // common, self._denominators[common]))
