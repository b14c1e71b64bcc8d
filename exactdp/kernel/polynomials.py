"""Polynomials in one variable t, and evidence that one is positive over an interval."""

from collections.abc import Sequence
from typing import NamedTuple

from exactdp.kernel.model import Ratio, Rational, Vector

Polynomial = Vector  # its coefficients, from the highest power down


class Cover(NamedTuple):
    """An interval, whose ends may be infinite, and the points that cut it into segments."""

    low: Ratio
    cuts: Sequence[Ratio]
    high: Ratio


def padded(p: Polynomial, length: int) -> Polynomial:
    """The same polynomial, with at least so many coefficients."""
    return p if len(p) >= length else [*[0 for _ in range(length - len(p))], *p]


def plus(p: Polynomial, q: Polynomial) -> Polynomial:
    """p + q."""
    return [a + b for a, b in zip(padded(p, len(q)), padded(q, len(p)))]


def times(p: Polynomial, q: Polynomial) -> Polynomial:
    """p · q, by Horner's rule. It is quickest if p is the shorter."""
    total: Polynomial = []
    for c in p:
        multiple = [] if c == 0 else q if c == 1 else [c * b for b in q]
        total = multiple if len(total) == 0 else plus([*total, 0], multiple)
    return total


def product(factors: Sequence[Polynomial]) -> Polynomial:
    """Π p."""
    total: Polynomial = [1]
    for p in factors:
        total = times(p, total) if len(p) < len(total) else times(total, p)
    return tuple(total)


def combination(terms: Sequence[tuple[Polynomial, Polynomial]]) -> Polynomial:
    """Σ p · q."""
    total: Polynomial = []
    for p, q in terms:
        total = plus(total, times(p, q))
    return total


def value_at(p: Polynomial, t: Rational) -> Ratio:
    """p(t), by Horner's rule with no division."""
    a, b = t.numerator, t.denominator
    top: Rational = 0
    bottom: Rational = 1
    for c in p:
        bottom = bottom * b
        top = top * a + c * bottom
    return (top, bottom)


def shifted(p: Polynomial, a: Rational, b: Rational) -> Vector:
    """The coefficients of bⁿ p((u + a)/b), from the constant up, where n is p's degree."""
    total: Vector = []
    power: Rational = 1
    for c in p:
        total = [a * x + y for x, y in zip([*total, 0], [c * power, *total])]
        power = power * b
    return total


def backwards(p: Polynomial) -> Vector:
    """The coefficients, from the constant up."""
    return [p[len(p) - 1 - j] for j in range(len(p))]


def has_positive_sums(q: Vector, a: Rational, b: Rational) -> bool:
    """Abel's test that Σ q[j] uʲ is positive for 0 < u < b/a. It takes linear time, and passes most that are.

    With u = v b/a, dividing by 1 − v turns the terms into their partial sums. After three times, none may be negative.
    """
    once: Rational = 0
    twice: Rational = 0
    thrice: Rational = 0
    power: Rational = 1
    holds = True
    for c in q:
        once = a * once + c * power
        twice = a * twice + once
        thrice = a * thrice + twice
        power = power * b
        holds = holds and thrice >= 0
    return holds and once >= 0 and twice >= 0 and thrice > 0


def are_positive(coefficients: Vector) -> bool:
    """None is negative, and not all are 0."""
    return all([c >= 0 for c in coefficients]) and any([c > 0 for c in coefficients])


def is_positive_from(p: Polynomial, start: Ratio, stop: Ratio) -> bool:
    """Expand p around ``start``, which is finite. A second shift gives multiples of its Bernstein coefficients."""
    (a, b), (c, d) = start, stop
    q, width = backwards(p) if a == 0 and b == 1 else shifted(p, a, b), c * b - a * d
    return has_positive_sums(q, d, width) or are_positive(shifted(q, d, width))


def is_below(x: Ratio, y: Ratio) -> bool:
    """x < y. It says no of −∞ and +∞."""
    return x[1] >= 0 and y[1] >= 0 and x[0] * y[1] < y[0] * x[1]


def is_at_most(x: Ratio, y: Ratio) -> bool:
    """x is below y, or the very same pair."""
    return (x[0] == y[0] and x[1] == y[1]) or is_below(x, y)


def is_positive_on_segment(p: Polynomial, low: Ratio, high: Ratio) -> bool:
    """A shift takes quadratic time, so first try whether p is positive all the way from 0."""
    return is_below(low, high) and (
        (low[0] >= 0 and has_positive_sums(backwards(p), high[1], high[0]))
        or (is_positive_from(p, low, high) if low[1] > 0 else is_positive_from(p, high, low))
    )


def is_positive(p: Polynomial, cover: Cover, low: Ratio, high: Ratio) -> bool:
    """Does the cover show that p is positive strictly between low and high? At those two it is then at least 0."""
    return (
        is_at_most(cover.low, low)
        and is_at_most(high, cover.high)
        and all([is_positive_on_segment(p, a, b) for a, b in zip([cover.low, *cover.cuts], [*cover.cuts, cover.high])])
        and all([shifted(p, a, b)[0] > 0 for a, b in cover.cuts])
    )
