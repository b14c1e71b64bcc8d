"""Numbers as a person would write them."""

from fractions import Fraction

from gmpy2 import mpz

from exactdp.numbers import Value, abbreviated, to_decimal, to_text

ROUNDED_DIGITS = 9
_DECIMAL_DIGITS = 12
_FRACTION_BITS = 72
_PHRASE_PLACES = 40


def short(x: Value) -> str | None:
    """``x`` exactly, as a decimal where that reads better than its fraction. None if both are long.

    >>> short(Fraction(1039, 125)), short(Fraction(625, 17)), short(Fraction(1, 1024)), short(Fraction(9, 10) ** 30)
    ('8.312', '625/17', '1/1024', None)
    """
    if isinstance(x, float):
        return to_text(x)
    if x.numerator.bit_length() + x.denominator.bit_length() > _FRACTION_BITS:
        return None
    fraction = to_text(x)
    if x.denominator == 1 or 10**_FRACTION_BITS % x.denominator:
        return fraction
    decimal = fixed(x, x.denominator.bit_length()).rstrip("0")
    if len(decimal) > len(fraction) + 3:
        return fraction
    return decimal if len(decimal.lstrip("-0.")) <= _DECIMAL_DIGITS else None


def phrase(x: Value) -> str:
    """``x`` for use in a sentence: exact, or visibly cut."""
    if (written := short(x)) is not None:
        return written
    is_decimal = 10**_PHRASE_PLACES % Fraction(x).denominator == 0 and abs(x) < 10**_DECIMAL_DIGITS
    return fixed(Fraction(x), _PHRASE_PLACES).rstrip("0") if is_decimal else abbreviated(x)


def roughly(x: Value) -> str:
    """``x`` for use in a sentence, where its size matters more than its digits."""
    return short(x) or f"about {to_decimal(x)}"


def fixed(x: Fraction, places: int, *, up: bool = False) -> str:
    """``x`` to a number of places, rounded down or up, as a bound must be.

    >>> fixed(Fraction(-1, 3), 3), fixed(Fraction(-1, 3), 3, up=True)
    ('-0.334', '-0.333')
    """
    units, remainder = divmod(x.numerator * mpz(10) ** places, x.denominator)
    units += up and remainder > 0
    digits = str(abs(units).digits()).zfill(places + 1)
    return ("-" if units < 0 else "") + (f"{digits[:-places]}.{digits[-places:]}" if places else digits)
