"""From FLINT's polynomials to SymPy's expressions."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cmp_to_key, lru_cache
from typing import Any

import sympy
from flint import fmpz_poly

from exactdp.errors import TooLarge
from exactdp.symbolic.functions import MAX_TERMS, Function, Polynomial
from exactdp.symbolic.limits import Worth

Expr = Any  # a SymPy expression
Terms = tuple[tuple[tuple[int, ...], int], ...]  # each term's powers and coefficient
Factors = tuple[int, list[tuple[Polynomial, int]]]  # a number, and polynomials with their powers

_MOST_FACTORED = 500  # past this degree factoring is slow, so only repeated factors are set apart
_HALF = Fraction(1, 2)


def _terms(p: Polynomial) -> Terms:
    if isinstance(p, fmpz_poly):
        return tuple([((k,), int(c)) for k, c in enumerate(p.coeffs()) if c])
    return tuple([(tuple(map(int, powers)), int(c)) for powers, c in p.terms()])


def _sign_where_all_are(x: Fraction, terms: Terms) -> int:
    degree = max(sum(powers) for powers, _ in terms)
    scaled = sum([c * x.numerator ** sum(k) * x.denominator ** (degree - sum(k)) for k, c in terms])
    return -1 if scaled < 0 else 1


@lru_cache(1024)
def _monomial(powers: tuple[int, ...], symbols: tuple[Expr, ...]) -> tuple[Expr, ...]:
    """Its factors, in SymPy's order."""
    return tuple(sympy.Mul.make_args(sympy.Mul(*map(sympy.Pow, symbols, powers))))


@lru_cache(16)  # most states share a denominator
def _sum(terms: Terms, sign: int, symbols: tuple[Expr, ...]) -> Expr:
    """The terms are distinct, so they only need SymPy's order, and not its slow search for things to combine."""
    constant, parts = [], []
    for powers, c in sorted(terms, key=lambda term: sign * term[1]):  # which is nearly that order
        coefficient = sympy.Integer(sign * c)
        if any(powers):
            parts.append(sympy.Mul(*[coefficient] * (sign * c != 1), *_monomial(powers, symbols), evaluate=False))
        else:
            constant.append(coefficient)
    return sympy.Add(*constant, *sorted(parts, key=cmp_to_key(sympy.Basic.compare)), evaluate=False)


def factored(f: Function) -> tuple[Factors, Factors]:
    """The factors above the line, and those below it."""
    if len(f.top) + len(f.bottom) > MAX_TERMS:
        raise TooLarge(f"a closed form is past the limit of {MAX_TERMS:,} terms.", "Give some parameters values.")
    return _factors(f.top), _factors(f.bottom)


def _factors(p: Polynomial) -> Factors:
    degree = p.degree() if isinstance(p, fmpz_poly) else p.total_degree()
    content, parts = p.factor() if degree <= _MOST_FACTORED else p.factor_squarefree()
    return int(content), [(part, int(power)) for part, power in parts]


def written(sides: tuple[Factors, Factors], symbols: Sequence[Expr], typical: Fraction) -> Expr:
    """Each factor is made positive where the symbols are ``typical``, which gives 1 − γ and not γ − 1."""
    constant, factors = sympy.Integer(1), []
    for (content, parts), side in zip(sides, (1, -1)):
        constant *= sympy.Integer(content) ** side
        for part, power in parts:
            terms = _terms(part)
            sign = _sign_where_all_are(typical, terms) if len(terms) > 1 else 1
            constant *= sign**power
            factors.append(_sum(terms, sign, tuple(symbols)) ** (side * power))
    return sympy.Mul(constant, *factors)


def expression(f: Function, symbols: Sequence[Expr], typical: Fraction = _HALF) -> Expr:
    """f in factors."""
    return written(factored(f), symbols, typical)


def value_expression(worth: Worth, symbols: Sequence[Expr], sign: int | None, typical: Fraction = _HALF) -> Expr:
    """A state's value, given the sign that its gain keeps throughout, if it is known to keep one."""
    if not worth.gain:
        return expression(worth.finite, symbols, typical)
    if sign is not None:
        return sign * sympy.oo
    gain = expression(worth.gain, symbols, typical)
    finite = expression(worth.finite, symbols, typical)
    return sympy.Piecewise((sympy.oo, gain > 0), (-sympy.oo, gain < 0), (finite, True))
