"""What an audit finds."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal

from exactdp.display import Displayable
from exactdp.errors import quoted
from exactdp.model import MDP, ActionName, State
from exactdp.numbers import Value, abbreviated, to_decimal

Part = Literal["value", "bias", "q_value", "action", "optimal_actions"]
Verdict = Literal["right", "wrong", "cut off", "never finishes"]

_PYTEST_WIDTH = 240  # pytest cuts the middle out of a longer repr


@dataclass(frozen=True, repr=False)
class Entry:
    """One figure or action of an answer, beside the exact one."""

    part: Part
    state: State
    action: ActionName  # that of a Q-value; otherwise None
    given: Any  # as the user gave it
    exact: Any  # a number, or the tuple of the best actions
    error: Value  # a figure's distance from the exact one, or the policy's loss in this state
    verdict: Verdict
    stage: int | None = None  # the steps to go or the sweep, in an answer that gives several

    @property
    def label(self) -> str:
        """Such as ``V(H)``, ``Q(L, Idle)`` or ``policy(L)``."""
        symbol = {"value": "V", "q_value": "Q", "action": "policy"}.get(self.part, self.part)
        where = f"{self.state}, {self.action}" if self.part == "q_value" else self.state
        return f"{symbol}{'' if self.stage is None else f'_{self.stage}'}({where})"

    def __repr__(self) -> str:
        given = abbreviated(self.given) if isinstance(self.given, Fraction | int) else quoted(self.given)
        if self.verdict in ("right", "never finishes"):
            return f"<{self.label} = {given}: {self.verdict}>"
        exact = quoted(self.exact) if isinstance(self.exact, tuple) else to_decimal(self.exact, 10)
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
        return self.message

    def __repr__(self) -> str:
        return f"<{self.kind}: {self.message}>"


@dataclass(frozen=True, repr=False)
class Report(Displayable):
    """The verdict on an answer. It is true if every entry is right."""

    mdp: MDP
    question: str  # such as "the optimum at discount 0.9"
    entries: tuple[Entry, ...]
    policy_loss: Value | None  # the most that the policy loses in any state; None without a policy
    diagnoses: tuple[Diagnosis, ...]  # the simplest first
    notes: tuple[str, ...]
    radius: Fraction = Fraction(0)  # not 0 where enclosures judged: exact figures and errors are then this close

    @property
    def wrong(self) -> tuple[Entry, ...]:
        """The entries that aren't right."""
        return tuple(entry for entry in self.entries if entry.verdict != "right")

    @property
    def ok(self) -> bool:
        """Is every entry right?"""
        return not self.wrong

    @property
    def compared(self) -> int:
        """How many entries were compared."""
        return len(self.entries)

    @property
    def max_error(self) -> Value | None:
        """The largest distance of a figure from the exact one: infinite for NaN, and None without figures."""
        return max((entry.error for entry in self.entries if not isinstance(entry.exact, tuple)), default=None)

    @property
    def summary(self) -> str:
        """The verdict in a sentence."""
        wrong, total = len(self.wrong), self.compared
        if total == 1:
            return f"The one entry is {'wrong' if wrong else 'right'}."
        if not wrong:
            return f"All {total:,} entries are right."
        return f"{wrong:,} of {total:,} entries {'is' if wrong == 1 else 'are'} wrong."

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        wrong = self.wrong
        found = [str(diagnosis).partition(". ")[0].removesuffix(".") + "." for diagnosis in self.diagnoses[:1]]
        for count in range(min(len(wrong), 5), -1, -1):
            listed = [repr(entry)[1:-1] + "." for entry in wrong[:count]] + ["…"] * (count < len(wrong))
            if len(text := f"<Report: {' '.join([self.summary, *listed, *found])}>") <= _PYTEST_WIDTH:
                break
        return text
