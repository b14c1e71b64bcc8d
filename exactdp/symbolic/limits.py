"""Discount 1, as the limit of the discount 1 − t. The last variable of each polynomial here is t."""

import math
from typing import NamedTuple

from exactdp.kernel.model import Rational
from exactdp.numbers import Value
from exactdp.symbolic.functions import Function, Polynomial, univariate


class Worth(NamedTuple):
    """A state's value: ``finite`` where ``gain`` is 0, as it always is below discount 1, and otherwise infinite."""

    gain: Function
    finite: Function

    def at(self, x: Rational) -> Value:
        """The value at a point, for functions of one variable."""
        gain = self.gain.at(x)
        return self.finite.at(x) if gain == 0 else math.inf if gain > 0 else -math.inf

    def univariate(self) -> "Worth":
        """The same, in FLINT's type for one variable."""
        return Worth(self.gain.map(univariate), self.finite.map(univariate))


def lowest_term(p: Polynomial) -> tuple[int, Polynomial]:
    """The k and c for which p = c t^k + higher powers of t, where p isn't 0."""
    order = int(p.term_content().degrees()[-1])
    return order, _coefficient(p, order)


def _coefficient(p: Polynomial, order: int) -> Polynomial:
    terms = {(*powers[:-1], 0): c for powers, c in p.terms() if powers[-1] == order}
    return p.context().from_dict(terms)


def worth(top: Polynomial, bottom: Polynomial, as_limit: bool) -> Worth:
    """The value top/bottom. As t falls to 0, that is gain/t + finite + O(t)."""
    if not as_limit:
        return Worth(Function(0 * bottom, bottom**0), Function(top, bottom))
    k, b0 = lowest_term(bottom)
    a0, a1, b1 = _coefficient(top, k - 1), _coefficient(top, k), _coefficient(bottom, k + 1)
    return Worth(Function(a0, b0), Function(a1 * b0 - a0 * b1, b0 * b0))
