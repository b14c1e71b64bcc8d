"""From a query's problem to each state's value, by way of a smaller model or a shorter horizon."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from exactdp.errors import Rejected
from exactdp.kernel.questions import HORIZON, REACH, REACH_WITHIN, UNTIL
from exactdp.trusted.answers import Answer
from exactdp.trusted.conversion import Value
from exactdp.trusted.flat import packed

OPEN, GOAL, AVOIDED = 0, 1, 2  # marks. For the sum over a horizon, a mark is the place of a terminal value instead.
MERGEABLE = (REACH, UNTIL, HORIZON, REACH_WITHIN)  # the kinds of question that a theorem lifts from a quotient


class Marked(NamedTuple):
    """An undiscounted question about a model in flat form, whose states are marked."""

    columns: Sequence[Any]  # the arrays of the kernel's ``Columns``. The last is the marks.
    numbers: Sequence[Fraction]
    times: Sequence[int] | None  # by row
    kind: int
    minimize: bool
    horizon: int | None = None


def frozen(column: Any) -> Any:
    """An array as the kernel takes it, which a search can't write to."""
    view = np.asarray(column, np.int64).view()
    view.flags.writeable = False
    return view


class Quotient:
    """A problem with the states of each block merged, if the kernel accepts that. With no evidence, none are merged."""

    def __init__(self, whole: Marked, evidence: tuple[Sequence[Any], Any] | None = None) -> None:
        self.whole, self.block, columns = whole._replace(columns=()), None, whole.columns  # to free their memory
        if evidence is not None:
            from exactdp.kernel.lumping import Columns, accepts  # it loads SciPy

            merged, image = evidence
            columns, self.block = Columns._make(frozen(np.array(x)) for x in merged), frozen(np.array(image.state))
            model = Columns._make(map(frozen, whole.columns))
            if whole.kind not in MERGEABLE or not accepts(model, columns, image._replace(state=self.block)):
                raise Rejected("the kernel refused the quotient.")
        *flat, mark = columns
        self.flat = tuple(map(packed, flat))
        marks = (-1, -1) if whole.kind == HORIZON else (GOAL, AVOIDED)
        self.goal, self.avoid = (frozenset(np.flatnonzero(mark == each).tolist()) for each in marks)
        self.final = tuple([whole.numbers[k] for k in mark.tolist()]) if whole.kind == HORIZON else ()

    def values(self, answer: Answer) -> Callable[[int], Value]:
        """The value of each state of the whole model, from an answer about the quotient."""
        whole, block, posed, x = self.whole, self.block, answer.posed, answer.claim.x
        (model,), question = posed.models, posed.question
        is_the_model = (
            not posed.policies
            and (model.flat[:5], model.fixed_numbers) == (self.flat, tuple(whole.numbers))
            and model.times == (whole.times and packed(whole.times))
        )
        is_the_question = (posed.kind, question.minimize, posed.discount) == (whole.kind, whole.minimize, 1) and (
            question.goal,
            question.avoid,
            posed.final,
        ) == (self.goal, self.avoid, self.final)
        # Once two stages are equal, all later ones are.
        has_settled = 0 < answer.k < (whole.horizon or 0) and x[answer.k] == x[answer.k - 1]
        if not (is_the_model and is_the_question and (question.horizon == whole.horizon or has_settled)):
            raise Rejected("the answer is to another question.")
        value_at = answer.value_at  # which, unlike the answer, doesn't keep the model in memory
        return value_at if block is None else lambda s: value_at(int(block[s]))
