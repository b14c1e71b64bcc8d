"""From FLINT's polynomials to SymPy's expressions."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import sympy
from flint import fmpz_poly

from exactdp.errors import TooLarge
from exactdp.symbolic.functions import MAX_TERMS, Function, Polynomial
from exactdp.symbolic.limits import Worth

Expr = Any  # a SymPy expression

_HALF = Fraction(1, 2)


def _terms(p: Polynomial) -> list[tuple[tuple[int, ...], int]]:
    if isinstance(p, fmpz_poly):
        return [((k,), int(c)) for k, c in enumerate(p.coeffs()) if c]
    return [(tuple(map(int, powers)), int(c)) for powers, c in p.terms()]


def expression(f: Function, symbols: Sequence[Expr], typical: Fraction = _HALF) -> Expr:
    """f in factors. Each is positive where the symbols are ``typical``, which gives 1 − γ and not γ − 1."""
    if len(f.top) + len(f.bottom) > MAX_TERMS:
        raise TooLarge(f"a closed form is past the limit of {MAX_TERMS:,} terms. Give some parameters values.")
    constant, factors = sympy.Integer(1), []
    for polynomial, side in ((f.top, 1), (f.bottom, -1)):
        content, parts = polynomial.factor()
        constant *= sympy.Integer(int(content)) ** side
        for part, power in parts:
            terms = _terms(part)
            sign = -1 if sum(c * typical ** sum(powers) for powers, c in terms) < 0 and len(terms) > 1 else 1
            constant *= sign ** int(power)
            monomials = (sympy.Mul(sign * c, *map(sympy.Pow, symbols, powers)) for powers, c in terms)
            factors.append(sympy.Add(*monomials) ** (side * int(power)))
    return sympy.Mul(constant, *factors)


def value_expression(worth: Worth, symbols: Sequence[Expr], sign: int | None, typical: Fraction = _HALF) -> Expr:
    """A state's value, given the sign that its gain keeps throughout, if it is known to keep one."""
    if not worth.gain:
        return expression(worth.finite, symbols, typical)
    if sign is not None:
        return sign * sympy.oo
    gain = expression(worth.gain, symbols, typical)
    finite = expression(worth.finite, symbols, typical)
    return sympy.Piecewise((sympy.oo, gain > 0), (-sympy.oo, gain < 0), (finite, True))
