"""Answers that were worked out rightly, and only written down wrongly."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from exactdp.auditing.figures import Figure, is_finite, written
from exactdp.auditing.parts import JudgedFigures
from exactdp.auditing.precision import Standard, Verdict
from exactdp.auditing.report import Diagnosis
from exactdp.numbers.reading import is_float
from exactdp.trusted.verdicts import Number, shown

NOT_EXACT = (
    "The figures are close, but a fraction or an integer must be exact, and with tolerance=0 so must any figure."
)
_TOO_COARSE = (
    "Some figures have too few digits to be called right. Give them all to one precision that shows their size, "
    "or say what will do with places (--places)."
)


class _Clue(NamedTuple):
    """A figure of an answer, beside the exact one."""

    figure: Figure
    exact: Number
    verdict: Verdict
    standard: Standard


def _clues(parts: Sequence[JudgedFigures], *, right_ones: bool = False) -> Iterator[_Clue]:
    """The figures that could be read. The wrong ones come first, so that most tests end at once."""
    wrong = ((part, key) for part in parts for key in part.faults)
    right = ((part, key) for part in parts if right_ones for key in part.figures if key not in part.faults)
    for part, key in chain(wrong, right):
        if not (figure := part.figures[key]).fault:
            yield _Clue(figure, shown(part.correct(key)), part.faults.get(key, "right"), part.standard)


def _is_cut_off(clue: _Clue) -> bool:
    """A right figure counts against this only if it was rounded up."""
    rounded_up = clue.figure.is_typed and abs(clue.figure.number) > abs(clue.exact)
    return clue.verdict == "cut off" or (clue.verdict == "right" and not rounded_up)


def _is_rounded_float(clue: _Clue) -> bool:
    short = written(clue.figure)
    is_short = is_float(clue.figure.given) and short.is_typed and short.number and is_finite(clue.exact)
    return bool(is_short and 2 * abs(short.number - clue.exact) <= short.unit < 1)


def miscopied(parts: Sequence[JudgedFigures]) -> list[Diagnosis]:
    """The fault of transcription that explains every wrong figure, if one does."""
    if all(clue.verdict == "too coarse" for clue in _clues(parts)):
        return [Diagnosis(("too_coarse",), _TOO_COARSE)]
    if all(map(_is_cut_off, _clues(parts, right_ones=True))):
        return [Diagnosis(("cut_off",), "The last digits were cut off instead of rounded.")]
    if all(map(_is_rounded_float, _clues(parts))):
        message = "These floats are the exact figures, rounded. Put them in quotes to have them judged as printed."
        return [Diagnosis(("rounded_floats",), message)]
    return []


def are_only_inexact(parts: Sequence[JudgedFigures]) -> bool:
    """Are the wrong figures as near as rounding or floats would come, where exactness was demanded?"""

    def is_near(clue: _Clue) -> bool:
        figure, exact, _, standard = clue
        if not (is_finite(figure.number) and is_finite(exact)) or standard.rule(figure).allowed(exact):
            return False
        usual = standard.tolerance.of_floats(abs(figure.number), rounding=figure.unit / 2)
        return bool(abs(figure.number - exact) <= usual.allowed(exact))

    return all(map(is_near, _clues(parts)))
