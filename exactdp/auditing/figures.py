"""A number as somebody gave it, with the digits that it shows."""

import math
import numbers
import re
from collections.abc import Collection, Sequence
from decimal import Decimal
from typing import Any, Literal, NamedTuple

from gmpy2 import mpq

from exactdp.auditing.cells import MAX_TYPED, RUNS_ON, plain_arithmetic
from exactdp.errors import ExactDPError, InvalidArgument, quoted
from exactdp.formats.cells import doubt, plain_numbers
from exactdp.numbers import Expression, parse_number, read_formula, read_number
from exactdp.numbers.reading import (
    PRINTED_DIGITS,
    UNSIGNED,
    float_bits,
    is_float,
    plain_minus,
    shortest_decimal,
    significant_digits,
)
from exactdp.trusted.verdicts import Number

DOUBLE = 52
BLANKS = ("", "-", "–", "—", "?", "null", "~", "None", "NA", "N/A", "n/a", "<NA>")

_DECIMAL = re.compile(rf"[-+]?\s*{UNSIGNED}\s*(%)?")
_NOT_FINITE = re.compile(r"([-+]?)\.?(?:(inf|infinity|∞)|nan)", re.IGNORECASE)
_ONE_SEPARATOR = re.compile(r"[-+]?[0-9]+[.,][0-9]{3}")
_FIX = "Write it like 36.76, 625/17, 1e-3 or inf."


class Figure(NamedTuple):
    """A fraction is exact, a decimal is rounded, and a float was computed. A cell that holds none of them is NaN."""

    given: Any
    number: Number
    places: int | None = None  # a decimal's digits after the point
    digits: int = 0  # and its significant ones
    bits: int = 0  # the precision of the floats that it was computed in, if it was
    has_exponent: bool = False
    may_be_thousands: bool = False  # as 1,250 may
    fault: Literal["blank", "unreadable"] | None = None
    reason: str = ""  # why it is unreadable

    @property
    def unit(self) -> Number:
        """The worth of a decimal's last digit."""
        return mpq(0) if self.places is None else mpq(10) ** -self.places

    @property
    def is_typed(self) -> bool:
        """Is it a decimal short enough for a person to have rounded it?"""
        return self.places is not None and not self.bits

    @property
    def meant(self) -> Number:
        """The number that it stands for, which for the float 0.1 is 1/10."""
        if self.bits and is_float(self.given) and type(self.given)(simple := read_number(self.given)) == self.given:
            return mpq(simple)
        return self.number

    def near(self, size: Number) -> "Figure":
        """The reading of 1,250 that suits a truth of this size. No slip of arithmetic turns one into the other."""
        if self.may_be_thousands and abs(size) > 30 * abs(self.number):
            return self._replace(number=1000 * self.number, places=0, may_be_thousands=False)
        return self


def is_finite(x: Number) -> bool:
    """Unlike ``math.isfinite``, this takes fractions beyond the range of floats."""
    return not isinstance(x, float)


def blank(given: str = "") -> Figure:
    """A cell that was left empty."""
    return Figure(given, math.nan, fault="blank")


def unreadable(given: Any, error: ExactDPError) -> Figure:
    """A cell that can't be read."""
    return Figure(given, math.nan, fault="unreadable", reason=f"{error.cause} {error.fix}")


def parse_figure(given: str) -> Figure | None:
    """Read a decimal, a fraction, an infinity or NaN, as a program prints it. Other text gives None."""
    text = plain_minus(given).strip().lstrip("≈~ ")
    if match := _NOT_FINITE.fullmatch(text):
        return Figure(given, float(f"{match[1]}inf") if match[2] else math.nan)
    try:
        if (number := parse_number(text)) is None:
            return None
    except ExactDPError as error:
        return unreadable(given, error)
    if not (match := _DECIMAL.fullmatch(text)):
        return Figure(given, mpq(number))
    _, decimals, exponent, percent = match.groups("")
    places, digits = len(decimals) - int(exponent or 0) + 2 * len(percent), significant_digits(text)
    bits = DOUBLE if max(digits, places) >= PRINTED_DIGITS else 0
    return Figure(given, mpq(number), places, digits, bits, bool(exponent))


def _read_cell(given: str, text: str, plain: str | None) -> Figure:
    """``text`` is the cell's arithmetic, and ``plain`` that with a decimal point, unless its marks are in doubt."""
    if plain is None and not _ONE_SEPARATOR.fullmatch(text):
        return unreadable(given, doubt(text))
    if figure := parse_figure(text.replace(",", ".") if plain is None else plain):
        if given.endswith(("…", "...", "dots")):  # 33.08… is between 33.08 and 33.09
            figure = figure._replace(number=figure.number + figure.unit / (-2 if text.startswith("-") else 2))
        return figure._replace(given=given, may_be_thousands=plain is None)
    try:
        if not isinstance(number := read_formula(re.sub(r"\b([0-9]+),(?![0-9]{3}\b)", r"\1.", text)), Expression):
            return Figure(given, mpq(number))
    except ExactDPError:
        pass
    if RUNS_ON.search(given):
        return unreadable(given, InvalidArgument(f"{quoted(given)} holds more than one entry.", "Give each alone."))
    return unreadable(given, InvalidArgument(f"{quoted(given)} is not a number.", _FIX))


def _read_cells(cells: Collection[str]) -> dict[str, Figure]:
    """Cells as people type them. They are read together, because their decimal marks settle each other."""
    figures = {cell: blank(cell) if cell.strip() in BLANKS else parse_figure(cell) for cell in cells}
    if len(read := {cell: x for cell, x in figures.items() if x is not None}) == len(figures):
        return read
    texts = {cell: plain_arithmetic(cell).removesuffix("…") if len(cell) < MAX_TYPED else "" for cell in cells}
    plain = plain_numbers(set(texts.values()), ",")
    return {
        cell: figure if figure and plain[text] == text else _read_cell(cell, text, plain[text])
        for (cell, text), figure in zip(texts.items(), figures.values())
    }


def read_figure(given: Any) -> Figure:
    """Any kind of number, or its text.

    >>> read_figure("33,09").unit, read_figure("33 3/34").number, read_figure("lots").fault
    (mpq(1,100), mpq(1125,34), 'unreadable')
    """
    if isinstance(given, Figure):
        return given
    if is_float(given):
        x = float(given)
        return Figure(given, mpq(x), bits=float_bits(given)) if math.isfinite(x) else Figure(given, x)
    if isinstance(given, numbers.Rational):
        return Figure(given, mpq(int(given.numerator), int(given.denominator)))
    if isinstance(given, str | Decimal | numbers.Real):
        return _read_cells([str(given)])[str(given)]
    if getattr(given, "shape", None) == () and (scalar := given.__array__()[()]).dtype.kind in "iuf":
        return read_figure(scalar)
    raise InvalidArgument(f"{quoted(given)} is not a number.", _FIX)


def read_figures(given: Sequence[Any]) -> list[Figure]:
    """``read_figure``, for the entries of one answer."""
    cells = _read_cells({str(x) for x in given if isinstance(x, str)})
    return [cells[x] if isinstance(x, str) else read_figure(x) for x in given]


def written(figure: Figure) -> Figure:
    """A float as Python prints it, and any other figure as it is."""
    return read_figure(shortest_decimal(figure.given)) if is_float(figure.given) else figure
