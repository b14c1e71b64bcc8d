"""Numbers as a person would write them."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from gmpy2 import mpz, remove

from exactdp.model.policies import Policy
from exactdp.numbers import Value, abbreviated, to_decimal, to_text
from exactdp.numbers.reading import MAX_EXPONENT

ROUNDED_DIGITS = 9
_DECIMAL_DIGITS = 12
_FRACTION_BITS = 72
_PHRASE_DIGITS = 40


class Figures(NamedTuple):
    """What a result's ``figures()`` offers to ``audit``: the exact figures that an answer may be compared with."""

    question: str  # such as "the distribution after 3 steps"
    parts: Mapping[str, Any]  # by keyword: a number, or numbers by state, by state and action, or by other names
    chances: frozenset[str] = frozenset()  # the parts that are probabilities or shares
    # A policy's "value", and whether it keeps the limits. The flag says whether its chances may have been rounded.
    earned: Callable[[Policy, bool], tuple[Value, bool]] | None = None
    actions: Mapping[Any, Sequence[Any]] = {}  # or else, by state, the actions that a "policy" may take
    called: str = "value"  # what an entry of the part "values" is called


def _decimal(x: Fraction, digits: int) -> str | None:
    """The decimal that is exactly ``x``, if it has so few significant digits."""
    top, bottom = x.numerator, x.denominator
    if max(top.bit_length(), bottom.bit_length()) > MAX_EXPONENT or (places := _places(bottom)) is None:
        return None
    significand = abs(top) * 10**places // bottom if places else remove(abs(top), 10)[0]
    return to_decimal(x, digits) if significand < 10**digits else None


def _places(denominator: int) -> int | None:
    """How many decimal places a fraction with this denominator has, unless they never end."""
    rest, fives = remove(denominator, 5)
    return int(max(rest.bit_length() - 1, fives)) if rest.bit_count() == 1 else None


def shows_as_fraction(x: Value) -> bool:
    """Is ``short(x)`` a fraction? The decimal of 1/1024 is longer than that, and says less."""
    if isinstance(x, float) or (bottom := x.denominator) == 1:
        return False
    if x.numerator.bit_length() + bottom.bit_length() > _FRACTION_BITS:
        return False
    return _places(bottom) is None or (bottom % 5 != 0 and bottom.bit_length() > len(to_text(x)) + 2)


def short(x: Value) -> str | None:
    """``x`` exactly, as a decimal where that reads better than its fraction. None if both are long.

    >>> short(Fraction(1039, 125)), short(Fraction(625, 17)), short(Fraction(1, 1024)), short(Fraction(9, 10) ** 30)
    ('8.312', '625/17', '1/1024', None)
    """
    if isinstance(x, float) or shows_as_fraction(x):
        return to_text(x)
    is_short_integer = x.denominator == 1 and x.numerator.bit_length() < _FRACTION_BITS
    return to_text(x) if is_short_integer else _decimal(x, _DECIMAL_DIGITS)


def phrase(x: Value) -> str:
    """``x`` for use in a sentence: exact, or visibly cut."""
    return short(x) or _decimal(Fraction(x), _PHRASE_DIGITS) or abbreviated(x)


def roughly(x: Value) -> str:
    """``x`` for use in a sentence, where its size matters more than its digits."""
    return short(x) or f"about {to_decimal(x)}"


def with_decimal(x: Value) -> str:
    """``roughly``, with a decimal beside a fraction.

    >>> with_decimal(Fraction(785, 34)), with_decimal(Fraction(9, 2))
    ('785/34 (about 23.0882)', '4.5')
    """
    return f"{text} (about {to_decimal(x)})" if "/" in (text := roughly(x)) else text


def fixed(x: Fraction, places: int, *, up: bool = False) -> str:
    """``x`` to a number of places, rounded down or up, as a bound must be.

    >>> fixed(Fraction(-1, 3), 3), fixed(Fraction(-1, 3), 3, up=True)
    ('-0.334', '-0.333')
    """
    units, remainder = divmod(x.numerator * mpz(10) ** places, x.denominator)
    return _with_point(units + (up and remainder > 0), places)


def to_places(x: Value, places: int) -> str:
    """``x`` to a number of places, with halves rounded away from 0, as by hand.

    >>> to_places(Fraction(625, 17), 2), to_places(Fraction(-1, 8), 2), to_places(Fraction(-1, 300), 2)
    ('36.76', '-0.13', '0.00')
    """
    if isinstance(x, float):
        return to_text(x)
    units = (2 * abs(x.numerator) * mpz(10) ** places + x.denominator) // (2 * x.denominator)
    return _with_point(units if x > 0 else -units, places)


def _with_point(units: Any, places: int) -> str:
    digits = str(abs(units).digits()).zfill(places + 1)
    return ("-" if units < 0 else "") + (f"{digits[:-places]}.{digits[-places:]}" if places else digits)
