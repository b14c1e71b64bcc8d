"""Rows of probabilities that don't sum to 1: mend machine rounding, and refuse the rest."""

import struct
from array import array
from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cache
from itertools import compress
from math import lcm
from typing import Any

from gmpy2 import mpq

from exactdp.errors import InvalidModel
from exactdp.model.draft import Draft
from exactdp.numbers import abbreviated, counted, read_number, to_decimal, to_fraction
from exactdp.numbers.reading import (
    PRINTED_DIGITS,
    SIMPLE_DIGITS,
    float_bits,
    is_float,
    reading_error,
    shortest_decimal,
    significant_digits,
    simple_fraction,
)
from exactdp.trusted.flat import Flat, grouped, packed

MENDED = "missed 1 by machine rounding, and were mended"
MENDING_UNITS = 16  # a row of floats that is all but right moves by at most this many units of their precision
_SHORT_BITS = 256
_NINE_DIGITS = 5e-10  # the rounding of a decimal that may have been typed or printed
_NOISE = 2.0**-50  # the most that a few subtractions from 1 leave in a double where 0 was meant
_NOISE_STEP = 2.0**-60  # and what they leave is a multiple of this, unlike a small chance that was meant


def _rounding(written: Any) -> float:
    """How far a machine may have moved this probability. Typed numbers are exact."""
    if isinstance(written, str | Decimal):
        digits, places = significant_digits(str(written)), str(written).strip().removeprefix("0.")
        if places.isdigit() and 2 * digits >= len(places):  # 0.0769230769 has ten places, and 0.0000000001 was typed
            digits = len(places)
        if digits == PRINTED_DIGITS - 1:
            return _NINE_DIGITS
        return max(0.5 * 10.0**-digits, 2.0**-51) if digits >= PRINTED_DIGITS else 0
    if not is_float(written):
        return 0
    printed = _rounding(shortest_decimal(written))
    widened = 0 < printed < _NINE_DIGITS and written > 1e-12 and _is_float32(written)
    return max(printed, 2.0 ** (1 - min(float_bits(written), 23 if widened else 52)))


def _is_float32(p: Any) -> bool:
    return bool(abs(p) <= 1 and struct.unpack("f", struct.pack("f", p))[0] == p)


def _refusal(row: Sequence[Any], total: Any, *, of_action: bool = True) -> InvalidModel:
    if not row:
        return InvalidModel("it has no outcomes.", "Give it one, or remove the action.")
    if min(row) < 0:
        return InvalidModel(
            f"the probability {to_decimal(min(row), 12)} is negative.", "Probabilities lie between 0 and 1."
        )
    shown = to_decimal(total, 12)
    found = f"probabilities sum to {abbreviated(total) if shown == '1' else shown}, not 1."
    if abs(total - 100) < 1:
        return InvalidModel(found, "If they are percentages, write them like '60%'.")
    if total == 0:
        return InvalidModel(found, "Give the action an outcome, or remove it.")
    if abs(total - 1) <= mpq(1, 50):
        rescale = ", or rescale them with normalize=True (--normalize)" * of_action
        return InvalidModel(found, f"If they were rounded, give exact fractions, such as '1/3' for '0.333'{rescale}.")
    fix = "Look for a missing, repeated or mistyped outcome."
    if of_action:
        fix += " In a matrix, each row must sum to 1, and not each column."
        fix += " If they are rates in continuous time, use from_rates (in a file, call them rate)."
    return InvalidModel(found, fix)


def read_distribution(written: Sequence[Any]) -> list[Fraction]:
    """Chances that are no part of an action, such as a policy's, by the rules for any row of probabilities."""
    row = [mpq(read_number(p)) for p in written]
    if sum(row) != 1 or min(row) < 0:
        if not (mended := _unrounded(row, written)):
            raise _refusal(row, sum(row), of_action=False)
        row = mended
    return [to_fraction(p) for p in row]


def _doubtful_rows(flat: Flat, numbers: Sequence[Any]) -> Iterable[int]:
    """At least every row that isn't a distribution. Over a short common denominator, all are summed at once."""
    rows, common = range(len(flat.first_outcome) - 1), 1
    ratios = {k: numbers[k].as_integer_ratio() for k in set(flat.probability) if type(numbers[k]) is Fraction}
    for bottom in {bottom for _, bottom in ratios.values()}:
        if (common := lcm(common, bottom)).bit_length() > _SHORT_BITS:
            return rows
    weights = [2 * common] * len(numbers)  # this spoils the sum of a row with a negative or an unknown probability
    for k, (top, bottom) in ratios.items():
        if top >= 0:
            weights[k] = common // bottom * top
    totals = map(sum, grouped(map(weights.__getitem__, flat.probability), flat.first_outcome))
    return compress(rows, map(common.__ne__, totals))


def mend(draft: Draft, flat: Flat, numbers: Sequence[Any], normalize: bool) -> tuple[Flat, list[str]]:
    """Make each row sum to 1 or refuse it, and say what was changed. ``numbers`` are the formulas' values.

    A row waits while one of its probabilities has a free parameter.
    """
    if not (doubtful := list(_doubtful_rows(flat, numbers))):
        return flat, []
    formulas, exact = list(flat.formulas), [mpq(x) if type(x) is Fraction else None for x in numbers]
    are_known = all(x is not None for x in exact)
    changed: dict[str, list[int]] = {MENDED: [], "were rescaled to sum to 1": []}
    mended, rescaled = changed.values()

    @cache
    def repair(packed_places: bytes) -> tuple["array[int]", list[int]] | None:
        """If the row must change: its new places, and the list of changes that it belongs on."""
        places = array("i", packed_places)
        row: list[Any] = [exact[k] for k in places]
        if (not are_known and any(p is None for p in row)) or ((total := sum(row)) == 1 and min(row) >= 0):
            return None
        constant = all([type(formulas[k]) is Fraction for k in places])
        if constant and (new := _unrounded(row, [draft.numbers[k] for k in places])):
            kind = mended
        elif constant and normalize and total > 0 and min(row) >= 0:
            new, kind = [p / total for p in row], rescaled
        else:
            raise _refusal(row, total)
        for j, p in enumerate(new):
            if p != row[j]:
                places[j] = len(formulas)
                formulas.append(to_fraction(p))
        return places, kind

    first, before = flat.first_outcome, bytes(flat.probability)
    probability = array("i", before)
    for k in doubtful:
        try:
            repaired = repair(before[4 * first[k] : 4 * first[k + 1]])
        except InvalidModel as error:
            raise error.within(draft.row_place(k)) from None
        if repaired:
            probability[first[k] : first[k + 1]], kind = repaired
            kind.append(k)
    notes = [f"The probabilities of {_listed(draft, found)} {what}." for what, found in changed.items() if found]
    return flat._replace(probability=packed(probability), formulas=tuple(formulas)) if notes else flat, notes


def _unrounded(row: list[Any], written: Sequence[Any]) -> list[Any] | None:
    """The smallest change that undoes machine rounding: simple fractions, else the largest entry takes the gap."""
    gap, entries = 1 - sum(row), range(len(row))
    rounding = cache(lambda j: _rounding(written[j]))  # it is slow, and most rows need it for one entry only
    most = _most_moved(gap, written)

    def explains_gap(j: int) -> bool:
        return bool(rounding(j) and abs(gap) <= len(row) * mpq(rounding(j)))

    if most is None and not any(map(explains_gap, entries)):
        return None
    if min(row) < 0:  # such as 1 - 0.8 - 0.2, which floats put just below 0
        is_noise = all(-p <= _noise(written[j], rounding(j)) for j, p in enumerate(row) if p < 0)
        return _unrounded([max(p, mpq(0)) for p in row], written) if is_noise else None
    simple: list[Any] = []
    for j, p in enumerate(row):
        if (fraction := _meant(p, rounding(j), is_remainder=len(row) > 2)) is None:
            break
        simple.append(fraction)
    fits = len(simple) == len(row) and sum(simple) == 1
    if fits and (most is None or sum(abs(p - q) for p, q in zip(row, simple)) <= most):
        return simple
    if most is None and not any(explains_gap(j) and rounding(j) != _NINE_DIGITS for j in entries):
        return None
    largest = row.index(max(row))
    return [*row[:largest], row[largest] + gap, *row[largest + 1 :]] if row[largest] + gap >= 0 else None


def _noise(written: Any, rounding: float) -> float:
    """How far below 0 a subtraction may have left this probability. Printing explains no minus sign."""
    return rounding if rounding <= _NOISE or (is_float(written) and float_bits(written) < 52) else 0


def _most_moved(gap: Any, written: Sequence[Any]) -> Any:
    """How far mending may move a row of floats that sums to 1 within their own precision. Other rows give None.

    This limit lets ``trusted.floats`` bound a model's distance from its floats without reading them.
    """
    if not written or not all(map(is_float, dict(zip(map(type, written), written)).values())):
        return None
    bits = 52 if type(written[0]) is float and len(set(map(type, written))) == 1 else min(map(float_bits, written))
    if abs(gap) > mpq(2 * len(written) * 2.0**-bits + 2 * reading_error(bits)):
        return None
    if all(map(_is_float32, written)):
        bits = min(bits, 23)
    return max(2 * abs(gap), mpq(MENDING_UNITS * 2.0**-bits))


def _meant(p: Any, rounding: float, *, is_remainder: bool) -> Any:
    """The simple number that a machine turned into p, if there is one."""
    if not rounding or not p:
        return p
    if is_remainder and max(p, rounding) <= _NOISE and float(p) % _NOISE_STEP == 0:  # such as 1 - 0.7 - 0.3
        return 0
    if fraction := simple_fraction(to_fraction(p), rounding, SIMPLE_DIGITS if rounding < 1e-9 else 4):
        return fraction
    decimal = round(p, PRINTED_DIGITS - 1 if rounding <= _NOISE else 4)  # such as 0.9999, which is long as a fraction
    return decimal if decimal and abs(decimal - p) <= mpq(rounding) else None


def _listed(draft: Draft, rows: list[int]) -> str:
    others = len(rows) - 1
    return draft.row_name(rows[0]) + (f" and of {counted(others, 'more action')}" if others else "")
