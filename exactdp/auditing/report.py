"""What an audit finds. The verdicts are made at once, and the rest when it is read."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, partial
from itertools import islice
from typing import Any, NamedTuple

from exactdp.auditing.precision import Verdict
from exactdp.display import Displayable, printable
from exactdp.errors import TooLarge, quoted
from exactdp.model import MDP, ActionName, State
from exactdp.numbers import Value, abbreviated, to_decimal

_PYTEST_WIDTH = 240  # pytest cuts the middle out of a longer repr
_SYMBOLS = {"value": "V", "q_value": "Q", "action": "policy"}


@dataclass(frozen=True, repr=False)
class Entry:
    """One figure or action of an answer, beside the exact one."""

    part: str  # such as "value", "q_value" or "action"
    state: State
    action: ActionName  # that of a Q-value; otherwise None
    given: Any  # as the user gave it
    estimate: Any  # ``exact``, to within the report's radius
    estimated_error: Value  # ``error`` likewise. For a loss, it is the least that the bounds allow.
    verdict: Verdict
    stage: int | None = None  # the steps to go or the sweep, in an answer that gives several
    exactly: "Callable[[], Entry] | None" = field(default=None, compare=False)  # where bounds judged

    @property
    def exact(self) -> Any:
        """A number, or the tuple of the best actions."""
        return (self.exactly() if self.exactly else self).estimate

    @property
    def error(self) -> Value:
        """A figure's distance from the exact one, or the policy's loss in this state."""
        return (self.exactly() if self.exactly else self).estimated_error

    @property
    def was_read(self) -> bool:
        """Did its cell hold something to compare?"""
        return self.verdict not in ("blank", "unreadable")

    @property
    def label(self) -> str:
        """Such as ``V(H)``, ``Q(L, Idle)`` or ``policy(L)``."""
        if self.state is None and self.part not in ("q_value", "action"):
            return self.part
        where = self.state if self.action is None else f"{self.state}, {self.action}"
        return f"{_SYMBOLS.get(self.part, self.part)}{'' if self.stage is None else f'_{self.stage}'}({where})"

    def __repr__(self) -> str:
        given = abbreviated(self.given) if isinstance(self.given, Fraction | int) else quoted(self.given)
        if self.verdict in ("right", "never finishes"):
            return f"<{self.label} = {given}: {self.verdict}>"
        exact = quoted(self.estimate) if isinstance(self.estimate, tuple) else to_decimal(self.estimate, 10)
        return f"<{self.label} = {given}: {self.verdict}, should be {exact}>"


@dataclass(frozen=True, repr=False)
class Diagnosis:
    """A mistake that, made on this model, reproduces the answer."""

    kinds: tuple[str, ...]  # the mistake, and then what it was combined with
    message: str
    sweep: int | None = None
    discount: Fraction | None = None
    policy: Mapping[State, Any] | None = None

    @property
    def kind(self) -> str:
        """The main mistake, such as ``stopped_early``."""
        return self.kinds[0]

    def __str__(self) -> str:
        return printable(self.message)

    def __repr__(self) -> str:
        return f"<{self.kind}: {self}>"


class Judged(NamedTuple):
    """The verdicts on one part of an answer."""

    keys: Collection[Any]
    faults: Mapping[Any, Verdict]  # of those that aren't right
    entry: Callable[[Any], Entry]


Explanation = tuple[Sequence[Diagnosis], Sequence[str]]  # diagnoses, and notes on the search for them


class Findings(NamedTuple):
    """The verdicts on a whole answer."""

    parts: Sequence[Judged]
    precision: str
    notes: Sequence[str]
    explain: Callable[[], Explanation]
    loss: Callable[[], tuple[Value, Value]] | None = None  # bounds on the most that its policy loses in any state
    radius: Fraction = Fraction(0)

    @property
    def fault_count(self) -> int:
        """How many entries aren't right."""
        return sum(len(part.faults) for part in self.parts)


class Report(Displayable):
    """The verdict on an answer. It is true if every entry is right."""

    mdp: MDP
    question: str  # such as "the maximum expected discounted sum, at discount 0.9"
    precision: str  # what its figures were held to, such as "to 2 decimal places"
    radius: Fraction  # not 0 where bounds judged: estimates are then this close to the exact figures
    compared: int  # how many entries there are
    wrong_count: int
    _findings: Findings
    _judge: Callable[[bool], Findings]

    def __init__(self, mdp: MDP, question: str, judge: Callable[[bool], Findings], exactly: bool = False) -> None:
        """``judge(exactly)`` compares the answer with bounds, or with the exact figures."""
        found = judge(exactly)
        vars(self).update(mdp=mdp, question=question, precision=found.precision, radius=found.radius)
        vars(self).update(compared=sum(len(part.keys) for part in found.parts), wrong_count=found.fault_count)
        vars(self).update(_findings=found, _judge=judge)

    @cached_property
    def _exact(self) -> "Report":
        """The same report, made from the exact answer unless that is too large."""
        try:
            return Report(self.mdp, self.question, self._judge, exactly=True) if self.radius else self
        except TooLarge:
            return self

    def _exact_entry(self, place: int, key: Any) -> Entry:
        return self._exact._findings.parts[place].entry(key)

    def listed(self, *, only_wrong: bool) -> Iterator[Entry]:
        """The entries, each made as it is read."""
        for place, part in enumerate(self._findings.parts):
            for key in sorted(part.faults if only_wrong else part.keys):
                entry = part.entry(key)
                yield replace(entry, exactly=partial(self._exact_entry, place, key)) if self.radius else entry

    @cached_property
    def entries(self) -> tuple[Entry, ...]:
        """Every figure and action."""
        return tuple(self.listed(only_wrong=False))

    @cached_property
    def wrong(self) -> tuple[Entry, ...]:
        """The entries that aren't right."""
        return tuple(self.listed(only_wrong=True))

    @property
    def ok(self) -> bool:
        """Is every entry right?"""
        return not self.wrong_count

    @property
    def estimated_max_error(self) -> Value | None:
        """``max_error``, to within the radius."""
        figures = (entry for entry in self.entries if entry.was_read and not isinstance(entry.estimate, tuple))
        return max((entry.estimated_error for entry in figures), default=None)

    @property
    def max_error(self) -> Value | None:
        """The largest distance of a figure from the exact one: infinite for NaN, and None without figures."""
        return self._exact.estimated_max_error if self.precision else None

    @cached_property
    def _loss(self) -> tuple[Value, Value] | None:
        return None if self._findings.loss is None else self._findings.loss()

    @property
    def estimated_loss(self) -> Value | None:
        """``policy_loss`` or, from bounds, the least that it may be."""
        return None if self._loss is None else self._loss[0]

    @property
    def policy_loss(self) -> Value | None:
        """The most that the policy loses in any state. It is None without a policy."""
        return (self if self._loss is None or self._loss[0] == self._loss[1] else self._exact).estimated_loss

    @cached_property
    def _explanation(self) -> Explanation:
        return self._findings.explain()

    @cached_property
    def diagnoses(self) -> tuple[Diagnosis, ...]:
        """The mistakes that reproduce the wrong figures, the simplest first."""
        return tuple(self._explanation[0])

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What was passed over, not tried, or allowed."""
        return tuple(dict.fromkeys([*self._findings.notes, *self._explanation[1]]))

    def with_diagnoses(self, diagnoses: Sequence[Diagnosis]) -> "Report":
        """This report, with only some of its diagnoses."""
        narrowed = object.__new__(Report)
        vars(narrowed).update(vars(self), diagnoses=tuple(diagnoses))
        return narrowed

    @property
    def summary(self) -> str:
        """The verdict in a sentence."""
        wrong, total = self.wrong_count, self.compared
        if total == 1:
            return f"The one entry is {'wrong' if wrong else 'right'}."
        if not wrong:
            return f"All {total:,} entries are right."
        return f"{wrong:,} of {total:,} entries {'is' if wrong == 1 else 'are'} wrong."

    def __bool__(self) -> bool:
        return self.ok

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Report) and all(
            getattr(self, name) == getattr(other, name) for name in ("mdp", "question", "entries", "diagnoses", "notes")
        )

    def __hash__(self) -> int:
        return hash((self.mdp, self.question))

    def __reduce__(self) -> tuple[Any, ...]:
        narrowed = {"diagnoses": self.diagnoses} if "diagnoses" in vars(self) else None
        return Report, (self.mdp, self.question, self._judge), narrowed

    def __repr__(self) -> str:
        wrong = list(islice(self.listed(only_wrong=True), 5))
        found = [str(diagnosis).partition(". ")[0].removesuffix(".") + "." for diagnosis in self.diagnoses[:1]]
        for count in range(len(wrong), -1, -1):
            listed = [repr(entry)[1:-1] + "." for entry in wrong[:count]] + ["…"] * (count < self.wrong_count)
            if len(text := f"<Report: {' '.join([self.summary, *listed, *found])}>") <= _PYTEST_WIDTH:
                break
        return text
