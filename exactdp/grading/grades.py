"""``grade``: audit each student's answer against one solution, and count the mistakes."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, Unpack, overload

from exactdp.auditing.answers import Answers
from exactdp.auditing.audits import Judging, read_judging
from exactdp.auditing.figures import is_finite, read_figure
from exactdp.auditing.judging import Case
from exactdp.auditing.names import Label, TypedNames
from exactdp.auditing.reference import Reference
from exactdp.auditing.report import Entry, Report
from exactdp.display import Displayable
from exactdp.errors import ExactDPError, InvalidArgument, quoted
from exactdp.formats.files import FilePath, as_argument
from exactdp.grading.sheets import COUNTS, read_class
from exactdp.model import MDP, FrozenMap
from exactdp.model.mdp import quick_notes
from exactdp.model.stages import Models, as_model
from exactdp.numbers import counted, to_fraction
from exactdp.progress import report as progress

Variant = tuple[tuple[str, str], ...]
_SEARCHES = 12  # a class shares the work that so many audits may spend on finding mistakes
ADDED = ("right", "out_of", "wrong", "diagnosis", "precision")  # the columns of the output


@dataclass(frozen=True, repr=False)
class Mark:
    """One student's result. There is no ``report`` if the row couldn't be graded, and ``notes`` then says why."""

    details: Mapping[str, str]  # the sheet's other cells, such as the name
    report: Report | None
    notes: tuple[str, ...] = ()

    @property
    def out_of(self) -> int | None:
        """How many entries were asked for."""
        return None if self.report is None else self.report.compared

    @property
    def right(self) -> int | None:
        """How many are right."""
        return None if self.report is None else self.report.compared - self.report.wrong_count

    @property
    def wrong(self) -> tuple[Entry, ...]:
        """The others."""
        return () if self.report is None else self.report.wrong

    @property
    def diagnosis(self) -> str:
        """The likeliest mistake, if one reproduces the figures, and any notes."""
        found = () if self.report is None else self.report.diagnoses[:1]
        return " ".join([*map(str, found), *self.notes])

    def __repr__(self) -> str:
        score = "not graded" if self.report is None else f"{self.right} of {self.out_of}"
        return f"<Mark of {quoted(next(iter(self.details.values()), ''))}: {score}>"


class Grades(Displayable, Sequence[Mark]):
    """A mark for each student, in the sheet's order."""

    mdp: MDP
    question: str
    headings: tuple[str, ...]  # of the details
    marks: tuple[Mark, ...]
    notes: tuple[str, ...]

    def __init__(self, mdp: MDP, question: str, headings: Sequence[str], marks: Sequence[Mark], *notes: str) -> None:
        notes += quick_notes(mdp)
        if len(marks) > _SEARCHES and not all(mark.report for mark in marks):
            notes += ("The class shared one search for mistakes. A higher effort (--effort) may name more.",)
        vars(self).update(mdp=mdp, question=question, headings=tuple(headings), marks=tuple(marks), notes=notes)

    @overload
    def __getitem__(self, k: int) -> Mark: ...

    @overload
    def __getitem__(self, k: slice) -> Sequence[Mark]: ...

    def __getitem__(self, k: int | slice) -> Mark | Sequence[Mark]:
        return self.marks[k]

    def __len__(self) -> int:
        return len(self.marks)

    @cached_property
    def mistakes(self) -> Mapping[str, int]:
        """How many students made each kind of mistake, the commonest first."""
        diagnoses = (mark.report.diagnoses for mark in self if mark.report is not None)
        return FrozenMap(Counter(found[0].kind for found in diagnoses if found).most_common())

    @cached_property
    def missed(self) -> Mapping[str, int]:
        """How many students missed each entry, the commonest first."""
        return FrozenMap(Counter(entry.label for mark in self for entry in mark.wrong).most_common())

    @property
    def summary(self) -> str:
        """The class in a few sentences."""
        return " ".join(self._sentences())

    def _sentences(self) -> Iterator[str]:
        yield f"{sum(bool(mark.report) for mark in self):,} of {counted(len(self), 'student')} had every entry right."
        if ungraded := sum(mark.report is None for mark in self):
            yield f"{ungraded:,} couldn't be graded."
        for title, counts in ("Commonest mistakes", self.mistakes), ("Most often missed", self.missed):
            if counts:
                yield f"{title}: {', '.join([f'{name} ({count:,})' for name, count in counts.items()][:5])}."

    def __repr__(self) -> str:
        return f"<Grades: {next(self._sentences())}>"


def _varied(mdp: MDP, variant: Variant) -> tuple[MDP, dict[str, object]]:
    """The model with a student's own parameters, and their own horizon or sweeps."""
    numbers = {}
    for name, cell in variant:
        if not is_finite(number := read_figure(cell).number):
            raise InvalidArgument(f"{name} is {quoted(cell) if cell else 'blank'}.", "Give a number.")
        numbers[name] = to_fraction(number)
    discount = None if "discount" in mdp.parameters else numbers.pop("discount", None)
    own = {name: numbers.pop(name) for name in COUNTS if name in numbers and name not in mdp.parameters}
    counts: dict[str, object] = {name: int(x) if x.denominator == 1 else x for name, x in own.items()}
    return mdp.replace(parameters=numbers, discount=discount) if variant else mdp, counts


def grade(mdp: Models, sheet: FilePath | Sequence[Mapping[str, object]] | Any, **judging: Unpack[Judging]) -> Grades:
    """Judge a class, as ``audit`` would judge each student. The keywords are those of ``audit``.

    ``sheet`` is a CSV file or a workbook, a DataFrame, or a list of dicts. It has a row for each student or for each
    entry. A column that is named after a parameter, or the discount, gives each student their own variant.

    >>> loop = MDP({"s": {"stay": (1, {"s": 1})}}, discount="2/5")
    >>> grade(loop, [{"name": "Ada", "V(s)": "1,67"}, {"name": "Bo", "V(s)": "1.56"}])[:]
    (<Mark of 'Ada': 1 of 1>, <Mark of 'Bo': 0 of 1>)
    """
    model = as_model(mdp)
    with as_argument():
        headings, students, notes = read_class(model, sheet)
    headings, alike = _distinct(headings), Counter((x.variant, _figures(x.cells)) for x in students)

    @cache
    def setting(variant: Variant) -> tuple[TypedNames, Case]:
        own, counts = _varied(model, variant)
        question, tolerance, effort, max_digits = read_judging(own, **{**judging, **counts})
        return TypedNames(own), Case(Reference(question, max_digits), Answers(own), None, tolerance, effort)

    @cache
    def audited(variant: Variant, cells: Any) -> Report:
        names, case = setting(variant)
        (given := Answers(names.mdp, names)).add_cells(cells)
        share = min(1, _SEARCHES * alike[variant, _figures(cells)] / len(students))
        return case._replace(given=given, effort=share * case.effort).report()

    marks, errors = [], []
    for k, student in enumerate(students, 1):
        progress(f"grading student {k:,} of {len(students):,}")
        details = FrozenMap(zip(headings, student.details))
        try:
            marks.append(Mark(details, audited(student.variant, student.cells), student.notes))
        except ExactDPError as error:  # one student's row must not cost the class
            marks.append(Mark(details, None, (*student.notes, f"Not graded: {error}")))
            errors.append(error)
    if len(errors) == len(marks):
        raise errors[0]
    questions = {mark.report.question for mark in marks if mark.report is not None}
    question = questions.pop() if len(questions) == 1 else "each student's own variant"
    return Grades(model, question, headings, marks, *notes)


def _figures(cells: Sequence[tuple[Label, str]]) -> tuple[str, ...]:
    """What a diagnosis is read from. Figures that many students share get their shares of the work."""
    return tuple([cell for label, cell in cells if label.part != "policy"])


def _distinct(headings: Sequence[str]) -> list[str]:
    """Headings that differ from each other, and from those that grading adds."""
    seen, distinct = Counter(ADDED), []
    for title in headings:
        seen[title] += 1
        distinct.append(title if seen[title] == 1 else f"{title} ({seen[title]})")
    return distinct
