"""The verdicts on the figures of one kind in an answer, such as its values."""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, NamedTuple

from exactdp.auditing.answers import state_of
from exactdp.auditing.figures import Figure
from exactdp.auditing.precision import Standard, Tolerance, Verdict
from exactdp.auditing.report import Entry, Judged
from exactdp.kernel.verdicts import Interval
from exactdp.model import ActionName, State
from exactdp.trusted.verdicts import Gap, Truth, point, shown


class JudgedFigures(NamedTuple):
    """Figures by some key, each beside its truth."""

    part: str
    stage: int | None
    figures: Mapping[Any, Figure]
    correct: Callable[[Any], Interval]
    standard: Standard
    faults: Mapping[Any, Verdict]

    def named(self, names: Callable[[Any], tuple[State, ActionName]]) -> Judged:
        """As a report lists them."""

        def entry(key: Any) -> Entry:
            figure, correct = self.figures[key], self.correct(key)
            given = figure.given.item() if getattr(figure.given, "itemsize", 0) == 8 else figure.given
            error, verdict = shown(Gap(point(figure.number), correct).size()), self.faults.get(key, "right")
            return Entry(self.part, *names(key), given, shown(correct), error, verdict, self.stage)

        return Judged(self.figures.keys(), self.faults, entry)


def judge_figures(
    part: str,
    stage: int | None,
    figures: Mapping[Any, Figure],
    correct: Callable[[Any], Interval],
    tolerance: Tolerance,
    settled: Collection[int] = (),
    bounded: Truth | None = None,
) -> JudgedFigures:
    """A key is a state's number, or begins with one. A truth that is ``bounded`` judges an array at once."""
    faults: dict[Any, Verdict] = {}
    unsettled: Iterable[Any] = figures
    if isinstance(figures, dict):
        figures = {key: x.near(shown(correct(key))) if x.may_be_thousands else x for key, x in figures.items()}
        telling = (x for key, x in figures.items() if state_of(key) not in settled)
        standard = Standard(tolerance, figures.values(), telling)
    else:
        floats: Any = figures  # arrays.FloatFigures
        standard = Standard(tolerance, (), [largest := floats.largest(settled)])
        if bounded is not None:
            wrong, unsettled = floats.sifted(bounded, standard.rule(largest))
            faults = dict.fromkeys(wrong, "wrong")
    for key in unsettled:
        if (verdict := standard.verdict(figures[key], correct(key))) != "right":
            faults[key] = verdict
    return JudgedFigures(part, stage, figures, correct, standard, faults)


def unread_notes(cells: Iterable[Figure]) -> list[str]:
    """Why the first few cells that can't be read can't be."""
    reasons = dict.fromkeys(x.reason for x in cells if x.reason)
    return [reason[0].upper() + reason[1:] for reason in list(reasons)[:5]]
