"""One figure against one exact number."""

from typing import NamedTuple, Unpack

from gmpy2 import mpq

from exactdp.auditing.figures import is_finite, read_figure
from exactdp.auditing.precision import Precision, Standard, Verdict, read_tolerance
from exactdp.errors import InvalidArgument
from exactdp.numbers import Value
from exactdp.trusted.verdicts import Gap, point, shown


class Comparison(NamedTuple):
    """The verdict on one figure. It is true if that is right."""

    verdict: Verdict
    error: Value
    precision: str  # such as "to 2 decimal places"

    def __bool__(self) -> bool:
        return self.verdict == "right"


def compare(figure: object, exact: Value, *, probability: bool = False, **precision: Unpack[Precision]) -> Comparison:
    """Judge a number, or its text, as ``audit`` would if it were the whole answer.

    >>> from fractions import Fraction
    >>> compare("36.76", Fraction(625, 17))
    Comparison(verdict='right', error=Fraction(2, 425), precision='to 2 decimal places')
    >>> compare(0.0, Fraction(1, 10**12), probability=True).verdict
    'wrong'
    """
    given = read_figure(figure).near(exact)
    if given.fault:
        raise InvalidArgument(given.reason or "the figure is blank.")
    floor = min(abs(mpq(exact)), mpq(1)) if exact and is_finite(exact) else mpq(1)
    tolerance = read_tolerance(**precision)._replace(quantity="chance" if probability else "amount", floor=floor)
    standard, correct = Standard(tolerance, [given], [given]), point(exact)
    error = shown(Gap(point(given.number), correct).size())
    return Comparison(standard.verdict(given, correct), error, standard.phrases()[0])
