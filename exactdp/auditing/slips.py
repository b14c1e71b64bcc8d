"""Answers that were worked out rightly, and only written down wrongly."""

from collections.abc import Sequence

from exactdp.auditing.figures import Clue, distance, written
from exactdp.auditing.report import Diagnosis


def _is_cut_off(clue: Clue) -> bool:
    """A right figure counts against this only if it was rounded up."""
    rounded_up = clue.figure.is_typed and abs(clue.figure.number) > abs(clue.exact)
    return clue.figure.is_cut_from(clue.exact) or not (clue.wrong or rounded_up)


def _is_rounded_float(clue: Clue) -> bool:
    if not clue.wrong:
        return True
    short = written(clue.figure)
    return short.is_typed and 2 * distance(short.number, clue.exact) <= short.unit < 1


def slips(clues: Sequence[Clue]) -> list[Diagnosis]:
    """The slip that explains every wrong figure, if one does."""
    if all(map(_is_cut_off, clues)):
        return [Diagnosis(("cut_off",), "The last digits were cut off instead of rounded.")]
    if all(map(_is_rounded_float, clues)):
        message = "These floats are the exact figures, rounded. Put them in quotes to have them judged as printed."
        return [Diagnosis(("rounded_floats",), message)]
    return []
