"""What a written number means: text is exact as typed, and a float is the number its author meant."""

import math
import numbers
import re
from decimal import Decimal
from fractions import Fraction
from typing import Any

from gmpy2 import mpq, mpz

from exactdp.errors import InvalidModel, TooLarge, quoted
from exactdp.trusted.conversion import to_fraction

MAX_DIGITS = 1_000_000
MAX_EXPONENT = 10_000
PRINTED_DIGITS = 10  # a decimal this long was printed by a program, not typed
SIMPLE_DIGITS = 8  # the most digits, above and below the line together, of a simple fraction

UNSIGNED = r"(?=\.?[0-9])([0-9]*)(?:\.([0-9]*))?(?:[eE]([-+]?[0-9]+))?"
_DECIMAL = re.compile(rf"([-+]?)\s*{UNSIGNED}(?:\s*(%)|\s*/\s*([0-9]+))?")
_SHORT = 40  # characters, below which Python's own integers are quicker than GMP's
_NEARNESS = {23: (4, 4), 10: (2, 1)}  # by a short float's bits: a simple fraction's digits, and units in the last place
_NEAR_A_DOUBLE = (SIMPLE_DIGITS, 8)
_MINUS_SIGNS = str.maketrans("−–‑﹣－", "-----")


def plain_minus(text: str) -> str:
    """Replace the typographic minus signs with the ASCII one."""
    return text if text.isascii() else text.translate(_MINUS_SIGNS)


def parse_number(text: str) -> Fraction | None:
    """Read a decimal, a fraction or a percentage exactly. Other text gives None.

    >>> {parse_number(text) for text in ["0.6", "3/5", "60%", "6e-1"]}
    {Fraction(3, 5)}
    """
    if len(text) > MAX_DIGITS:
        raise TooLarge(f"{quoted(text)} is longer than the limit of {MAX_DIGITS:,} digits.", "Round it.")
    match = _DECIMAL.fullmatch(plain_minus(text).strip())
    if match is None:
        return None
    sign, whole, decimals, exponent, percent, denominator = match.groups("")
    if not (exponent or percent or denominator) and len(text) < _SHORT:
        return Fraction(int(sign + whole + decimals), 10 ** len(decimals))
    power = mpz(exponent.removeprefix("+") or 0)
    if abs(power) > MAX_EXPONENT:
        raise TooLarge(f"the exponent of {quoted(text)} is past the limit of ±{MAX_EXPONENT:,}.", "Rescale the model.")
    divisor = mpz(100 if percent else denominator or 1)
    if divisor == 0:
        raise InvalidModel(f"{quoted(text)} divides by zero.", "Correct its denominator.")
    size = mpq(mpz(whole + decimals), divisor) * mpq(10) ** (power - len(decimals))
    return to_fraction(-size if sign == "-" else size)


def is_zero(text: str) -> bool:
    """Is this text the number 0? Most that isn't is told at a glance."""
    return not text.strip("0.eE+-%") and parse_number(text) == 0


def significant_digits(text: str) -> int:
    """How many digits a decimal shows, from its first that isn't 0. Anything else shows none."""
    match = _DECIMAL.fullmatch(plain_minus(text).strip())
    return 0 if match is None or match[6] else len((match[2] + (match[3] or "")).lstrip("0"))


def simple_fraction(x: Fraction, tolerance: float, digits: int) -> Fraction | None:
    """The first convergent of x's continued fraction within ``tolerance``, if it has at most ``digits`` digits."""
    signed, bottom = x.as_integer_ratio()
    top, limit, tolerance_top, tolerance_bottom = abs(signed), 10**digits, *tolerance.as_integer_ratio()
    allowed = tolerance_top * bottom
    p, q, last_p, last_q = 1, 0, 0, 1
    while bottom:
        whole, top, bottom = top // bottom, bottom, top % bottom
        p, q, last_p, last_q = whole * p + last_p, whole * q + last_q, p, q
        if p * q >= limit:
            return None
        # The remainder is |x − p/q| times both denominators.
        if p and bottom * tolerance_bottom <= allowed * q:
            fits = len(str(p)) + (len(str(q)) if q > 1 else 0) <= digits
            return Fraction(p if signed > 0 else -p, q) if fits else None
    return None


def is_float(x: object) -> bool:
    """Is this a Python or NumPy float?"""
    return isinstance(x, float) or (isinstance(x, numbers.Real) and hasattr(x, "dtype") and x.dtype.kind == "f")


def float_bits(x: Any) -> int:
    """The bits after the binary point in this float's significand. A long double that holds a double counts as one."""
    if isinstance(x, float) or (x.itemsize >= 8 and (x != x or float(x) == x)):
        return 52
    from numpy import finfo

    return int(finfo(x.dtype).nmant)


def shortest_decimal(x: Any) -> str:
    """The fewest digits that identify this float in its own precision."""
    if float_bits(x) == 52:
        return repr(float(x)).removesuffix(".0")
    from numpy import format_float_positional, format_float_scientific  # str(x) follows NumPy's print options

    return (format_float_positional if x == 0 or 1e-4 <= abs(float(x)) < 1e16 else format_float_scientific)(x, trim="-")


def reading_error(bits: int) -> float:
    """The most that reading moves a normal float of so many bits, as a share of its size."""
    return (_NEARNESS.get(bits, _NEAR_A_DOUBLE)[1] + 0.5) * 2.0**-bits


def _read_float(x: Any) -> Fraction:
    text, bits = shortest_decimal(x), float_bits(x)
    if text in ("nan", "inf", "-inf"):
        raise InvalidModel(f"{text} is not a finite number.", "Replace it with one.")
    decimal = to_fraction(mpq(text))
    most_digits, units = _NEARNESS.get(bits, _NEAR_A_DOUBLE)
    digits = min(most_digits, len(text.partition("e")[0].replace(".", "").lstrip("-0")) - 1)
    if digits < 1 or not 1e-9 < abs(float(x)) < 1e9:
        return decimal
    tolerance = units * math.ulp(x) * 2.0 ** (52 - bits)
    return simple_fraction(decimal, tolerance, digits) or decimal


def short_of_one(written: object, number: Any) -> Any:
    """A number as it was read, unless a float below 1 became 1. As a discount, that would be another question."""
    return to_fraction(mpq(shortest_decimal(written))) if number == 1 and is_float(written) and written < 1 else number  # type: ignore[operator]


def read_number(x: object) -> Fraction:
    """Any kind of number, or its text, as a ``Fraction``.

    >>> read_number(1 - 0.9), read_number(0.33333333333333337), read_number("0.333")
    (Fraction(1, 10), Fraction(1, 3), Fraction(333, 1000))
    """
    if isinstance(x, float):
        return _read_float(x)
    if isinstance(x, numbers.Rational):
        return to_fraction(x)  # type: ignore[arg-type]
    if is_float(x):
        return _read_float(x)
    if isinstance(x, str | Decimal) and (number := parse_number(str(x))) is not None:
        return number
    if getattr(x, "shape", None) == () and hasattr(x, "dtype") and x.dtype.kind in "biuf":
        return read_number(x[()] if x.dtype.kind == "f" else int(x))  # type: ignore[index, call-overload]
    raise InvalidModel(f"{quoted(x)} is not a finite number.", "Write it like 0.6, 3/5, 60% or 6e-1.")
