"""Quotients of FLINT's integer polynomials, in one variable or in several."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any

from flint import fmpq, fmpz_mpoly_ctx, fmpz_poly

from exactdp.errors import TooLarge
from exactdp.kernel.model import Rational, Vector
from exactdp.model.parameters import Formula, Parameters
from exactdp.numbers import to_value

Polynomial = Any  # an fmpz_poly or an fmpz_mpoly

MAX_TERMS = 20_000


def lcm(a: Polynomial, b: Polynomial) -> Polynomial:
    """The least common multiple."""
    return a if a == b else a * (b / a.gcd(b))


def value_at(p: Polynomial, x: Rational) -> fmpq:
    """The value of a polynomial in one variable, at a point."""
    return fmpq(p(fmpq(x.numerator, x.denominator)))


def sign_at(p: Polynomial, x: Rational) -> int:
    """The sign of a polynomial in one variable, at a point."""
    value = value_at(p, x)
    return int(value > 0) - int(value < 0)


def _product(a: Polynomial, b: Polynomial) -> Polynomial:
    if len(a) + len(b) > MAX_TERMS or len(a) * len(b) > 100 * MAX_TERMS:
        raise TooLarge(
            f"multiplying out a formula would pass the limit of {MAX_TERMS:,} terms.",
            "Simplify it, or give some parameters values.",
        )
    return a * b


class Function:
    """A rational function in lowest terms."""

    __slots__ = ("bottom", "top")

    def __init__(self, top: Polynomial, bottom: Polynomial) -> None:
        if bottom.is_zero():
            raise ZeroDivisionError
        common = top.gcd(bottom)
        common = -common if bottom.leading_coefficient() < 0 else common
        self.top, self.bottom = top / common, bottom / common

    def __add__(self, other: "Function") -> "Function":
        top = _product(self.top, other.bottom) + _product(other.top, self.bottom)
        return Function(top, _product(self.bottom, other.bottom))

    def __neg__(self) -> "Function":
        return Function(-self.top, self.bottom)

    def __sub__(self, other: "Function") -> "Function":
        return self + -other

    def __mul__(self, other: "Function") -> "Function":
        return Function(_product(self.top, other.top), _product(self.bottom, other.bottom))

    def __truediv__(self, other: "Function") -> "Function":
        return self * Function(other.bottom, other.top)

    def __pow__(self, exponent: int) -> "Function":
        power = Function(self.bottom, self.bottom)
        for _ in range(abs(exponent)):
            power = power * self if exponent > 0 else power / self
        return power

    def __bool__(self) -> bool:
        return not self.top.is_zero()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Function) and (self.top, self.bottom) == (other.top, other.bottom)

    def map(self, change: Callable[[Polynomial], Polynomial]) -> "Function":
        """The same change, above and below the line."""
        return Function(change(self.top), change(self.bottom))

    def sign_at(self, x: Rational) -> int:
        """The sign at a point, for a function of one variable. It is 0 at a pole."""
        return sign_at(self.top, x) * sign_at(self.bottom, x)

    def at(self, x: Rational) -> Fraction:
        """The value at a point, for a function of one variable."""
        value = value_at(self.top, x) / value_at(self.bottom, x)
        return Fraction(to_value((int(value.p), int(value.q))))

    def __reduce__(self) -> tuple[Any, ...]:
        return _from_lists, (to_list(self.top), to_list(self.bottom))


def common_denominator(functions: Sequence[Function]) -> tuple[list[Polynomial], Polynomial]:
    """The x and d for which the functions are x/d."""
    d = reduce(lcm, (f.bottom for f in functions))
    return [f.top * (d / f.bottom) for f in functions], d


def to_list(p: Polynomial) -> tuple[int, ...]:
    """The coefficients from the highest power down, as the kernel takes them. Unlike FLINT's types, they pickle."""
    return tuple(map(int, reversed(p.coeffs())))


def from_list(coefficients: Vector) -> Polynomial:
    """Back from whole coefficients to FLINT's polynomial."""
    return fmpz_poly([*reversed(coefficients)])


def _from_lists(top: Vector, bottom: Vector) -> Function:
    return Function(from_list(top), from_list(bottom))


def univariate(p: Polynomial) -> Polynomial:
    """A polynomial in which only the first variable appears, in FLINT's type for one variable."""
    if isinstance(p, fmpz_poly):
        return p
    dense = [0] * (p.degrees()[0] + 1)
    for powers, coefficient in p.terms():
        dense[powers[0]] = coefficient
    return fmpz_poly(dense)


class Field:
    """The rational functions of some parameters, and of ``spare`` variables after them."""

    def __init__(self, names: Sequence[str], spare: int = 0) -> None:
        count = len(names) + spare
        variables = [fmpz_poly([0, 1])] if count == 1 and not spare else fmpz_mpoly_ctx.get(("x", count), "lex").gens()
        self.one: Polynomial = variables[0] ** 0
        self.variables = [Function(variable, self.one) for variable in variables]
        self.names = tuple(names)

    def constant(self, x: Rational) -> Function:
        """A number."""
        return Function(self.one * int(x.numerator), self.one * int(x.denominator))

    def of(self, formula: Formula, parameters: Parameters) -> Function:
        """A model's formula. The parameters that aren't variables must have values."""
        if isinstance(formula, Fraction):
            return self.constant(formula)
        variables = dict(zip(self.names, self.variables))
        values = {name: self.constant(x) for name in formula.names if (x := parameters.get(name)) is not None}
        function: Function = formula.evaluate(values | variables, self.constant)
        return function
