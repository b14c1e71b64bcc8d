"""From FLINT's polynomials to SymPy's expressions."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cmp_to_key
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


def _sum(terms: list[tuple[tuple[int, ...], int]], symbols: Sequence[Expr]) -> Expr:
    """The terms are distinct, so they only need SymPy's order, and not its slow search for things to combine."""
    parts = []
    for powers, c in terms:
        monomial = sympy.Mul(*map(sympy.Pow, symbols, powers))
        plain = c == 1 or not any(powers)
        parts.append(c * monomial if plain else sympy.Mul(c, *sympy.Mul.make_args(monomial), evaluate=False))
    parts.sort(key=cmp_to_key(sympy.Basic.compare))
    return sympy.Add(*sorted(parts, key=lambda part: not part.is_Number), evaluate=False)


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
            factors.append(_sum([(powers, sign * c) for powers, c in terms], symbols) ** (side * int(power)))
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
