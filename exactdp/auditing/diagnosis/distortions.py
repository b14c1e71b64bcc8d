"""Answers that are the exact figures, changed in a simple way. These need no replay, so they suit every criterion."""

import math

import numpy as np

from exactdp.auditing.diagnosis.evidence import Evidence, is_unlikely
from exactdp.auditing.questions import Question
from exactdp.auditing.report import Diagnosis
from exactdp.errors import quoted

LIKELY = 1 / 20  # what a guess counts as, if it is the first that anybody would make
_FLOAT32_ERROR = 2.0**-23  # of one sweep, relative to the values
_USUAL_RUN = 100  # steps, where no discount or horizon says how far rounding errors add up


def float32_arithmetic(evidence: Evidence, question: Question) -> list[Diagnosis]:
    """Every figure is a float32, and no further off than the rounding errors of all the steps add up to."""
    x, discount = evidence.figures, float(question.criterion.discount)
    steps = min(question.steps or math.inf, 1 / (1 - discount) if discount < 1 else math.inf)
    roundings = 2 + (_USUAL_RUN if steps == math.inf else steps)
    if np.abs(evidence.errors).max() > _FLOAT32_ERROR * evidence.size * roundings:
        return []
    single, chosen = x.astype(np.float32), evidence.distinct(errors_too=False)
    if (np.abs(single - x) > evidence.unit / 2 + np.spacing(np.abs(x))).any():
        return []
    # A number with more digits than a float32 has is seldom one by chance.
    chances = np.minimum(evidence.grain(chosen) / np.spacing(np.abs(single[chosen])), 1)
    if not is_unlikely(np.log(chances).sum(), LIKELY):
        return []
    message = "These figures were computed in float32, and its rounding errors are enough to explain them."
    return [Diagnosis(("float32",), f"{message} Compute in float64, or allow for it with relative_tolerance.")]


def sign_reversed(evidence: Evidence) -> list[Diagnosis]:
    """Every figure is minus the exact one."""
    if not (evidence.fits(-evidence.exact) and is_unlikely(evidence.log_luck(-evidence.exact), LIKELY)):
        return []
    message = "The figures are right but for their sign, as when costs are taken for rewards."
    return [Diagnosis(("sign_reversed",), message)]


def states_swapped(evidence: Evidence, question: Question) -> list[Diagnosis]:
    """The wrong values are each other's."""
    wrong, calculated = np.flatnonzero(evidence.wrong), evidence.exact.copy()
    if len(wrong) < 2 or (evidence.action[wrong] >= 0).any():
        return []
    calculated[wrong[np.argsort(evidence.figures[wrong])]] = np.sort(evidence.exact[wrong])
    if not evidence.fits(calculated):
        return []
    log_orders = math.lgamma(len(wrong) + 1) * len(evidence.distinct(errors_too=False)) / len(wrong)
    if not is_unlikely(evidence.log_luck(calculated) + log_orders, LIKELY):
        return []
    if len(wrong) == 2:
        first, second = (quoted(question.mdp.states[s]) for s in evidence.state[wrong])
        return [Diagnosis(("states_swapped",), f"The values of {first} and {second} were swapped.")]
    message = f"The values are right, but {len(wrong):,} of them stand at other states. Check the order of the states."
    return [Diagnosis(("states_swapped",), message)]


def constant_offset(evidence: Evidence, question: Question) -> list[Diagnosis]:
    """One number was added to every figure, though perhaps not to those of terminal states."""
    moved = evidence.wrong | ~np.isin(evidence.state, list(question.settled))
    errors, slack = evidence.errors[moved], evidence.slack[moved]
    offset = ((errors - slack).max() + (errors + slack).min()) / 2
    if not evidence.fits(calculated := evidence.exact + moved * offset):
        return []
    others = evidence.distinct(errors_too=False)[1:]  # the first sets the offset
    if not is_unlikely(evidence.log_luck(calculated, others), 5 * LIKELY):
        return []
    digits = min(max(math.floor(math.log10(abs(offset) / slack.min())), 1), 6)
    amount = f"{'high' if offset > 0 else 'low'} by {float(f'{abs(offset):.{digits}g}'):g}"
    return [Diagnosis(("constant_offset",), f"Every figure is too {amount}, so their differences are right.")]
