"""What ``query`` gives."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from exactdp.certificates.files import QUERY_FORMAT
from exactdp.display import Displayable
from exactdp.errors import ExactDPError, InvalidArgument, UnknownName, quoted, suggestion
from exactdp.formats.prism.terms import BOOL, Term
from exactdp.model import FrozenMap, State
from exactdp.numbers import Value, abbreviated, counted, to_text
from exactdp.queries.checker import Checker
from exactdp.queries.proving import Prover

if TYPE_CHECKING:  # a query that judges nothing need not wait for these
    from exactdp.auditing import Comparison
    from exactdp.auditing.precision import Precision

CERTIFICATE_VERSION = 1

Truth = Value | bool  # a fraction, an infinity, or whether a property holds


def _short(x: Truth) -> str:
    return abbreviated(x) if isinstance(x, Fraction) else str(x)


class Answer(Displayable):
    """One property's value. If it was refused, ``error`` says why, and reading the value raises that."""

    text: str
    name: str | None
    error: ExactDPError | None
    _checker: Checker
    _outcome: Term | ExactDPError

    def __init__(self, text: str, name: str | None, checker: Checker, outcome: Term | ExactDPError) -> None:
        error = outcome if isinstance(outcome, ExactDPError) else None
        vars(self).update(text=text, name=name, error=error, _checker=checker, _outcome=outcome)

    @property
    def _term(self) -> Term:
        if isinstance(outcome := self.error or self._outcome, ExactDPError):
            raise outcome
        return outcome

    def __getstate__(self) -> dict[str, Any]:
        """The checker holds compiled code, so a pickle holds all that can be read from it."""
        read = () if self.error else ("is_probability", "_at_start", "initially", "values")
        return {name: getattr(self, name) for name in ("text", "name", "error", *read)}

    @cached_property
    def is_probability(self) -> bool:
        """Whether the value is that of a P or an S."""
        return self._term in self._checker.probabilities

    @cached_property
    def _at_start(self) -> list[Truth]:
        """The values in the initial states, or else the one value that stands for them."""
        term, system = self._term, self._checker.system
        values = self._checker.values(term, system.initial[: 1 if term in self._checker.uniform else None])
        if term.type == BOOL:
            return [all(values)]
        if len(set(values)) == 1:
            return values[:1]
        if (chances := system.initial_chances) is None or {np.inf, -np.inf} <= set(values):
            return values
        return [next((x for x in values if isinstance(x, float)), None) or sum(map(Fraction.__mul__, chances, values))]

    @property
    def range(self) -> tuple[Truth, Truth]:
        """The least and the greatest value among the initial states."""
        return min(self._at_start), max(self._at_start)

    @property
    def value(self) -> Truth:
        """The value in the initial state. With several of those, a threshold must hold in all."""
        low, high = self.range
        if low != high:
            raise InvalidArgument(
                f"the value ranges from {_short(low)} to {_short(high)} over the initial states.",
                'Read .values or .range, or pick one number with filter(max, ..., "init") or filter(state, ..., ...).',
            )
        return low

    @cached_property
    def initially(self) -> Mapping[State, Truth]:
        """The value in each initial state."""
        term, system = self._term, self._checker.system
        names = map(system.names.__getitem__, system.initial.tolist())
        return FrozenMap(zip(names, self._checker.values(term, system.initial)))

    @cached_property
    def values(self) -> Mapping[State, Truth]:
        """The value in every state."""
        term, system = self._term, self._checker.system
        return FrozenMap(zip(system.names, self._checker.values(term, np.arange(system.count))))

    def __repr__(self) -> str:
        outcome = f"refused: {self.error}" if self.error else " to ".join(map(_short, dict.fromkeys(self.range)))
        return f"<Answer to {self.text}: {outcome}>"


class QueryResults(Displayable):
    """An answer to each property, by position or by name. With one property, its attributes are here too."""

    by_position: Mapping[int, Answer]  # in the text, from 1
    text: str  # the properties, with their declarations
    declarations: Sequence[str]  # all else in the text that they may refer to
    prover: Prover
    parameters: Mapping[str, str]
    state_count: int
    notes: Sequence[str]
    verdicts: Mapping[int, tuple[object, "Comparison"]] = FrozenMap()  # each judged figure, by position

    def __init__(self, **attributes: object) -> None:
        vars(self).update(attributes)

    def __len__(self) -> int:
        return len(self.by_position)

    def __iter__(self) -> Iterator[Answer]:
        return iter(self.by_position.values())

    def __getitem__(self, key: int | str) -> Answer:
        if isinstance(key, int):
            return list(self)[key]
        if key not in (named := {answer.name: answer for answer in self if answer.name}):
            raise UnknownName(f"there is no property {quoted(key)}.", suggestion(key, named))
        return named[key]

    @property
    def _only(self) -> Answer:
        if len(self) > 1:
            raise InvalidArgument(
                f"there are {len(self)} properties.", 'Pick one, as in answers[0] or answers["name"].'
            )
        return self[0]

    @property
    def value(self) -> Truth:
        """A fraction, an infinity or a bool."""
        return self._only.value

    @property
    def range(self) -> tuple[Truth, Truth]:
        """The least and the greatest value among the initial states."""
        return self._only.range

    @property
    def values(self) -> Mapping[State, Truth]:
        """The value in every state."""
        return self._only.values

    def judge(self, figures: object, **precision: Unpack["Precision"]) -> "QueryResults":
        """These answers with a verdict on each figure, as ``audit`` gives it. They are true if all are right.

        Give a figure for each property, or the text that PRISM or Storm printed.
        """
        from exactdp.queries.judging import figures_in, verdict_on

        if len(listed := figures_in(figures)) != len(self):
            cause = f"found {counted(len(listed), 'figure')} for {counted(len(self), 'property', 'properties')}."
            raise InvalidArgument(cause, "Give one for each, in their order, or pick a property with only= (--only).")
        verdicts = {
            k: (figure, verdict_on(figure, answer.value, answer.is_probability, precision))
            for (k, answer), figure in zip(self.by_position.items(), listed)
            if not answer.error
        }
        return QueryResults(**vars(self) | {"verdicts": FrozenMap(verdicts)})

    def __bool__(self) -> bool:
        if self.has_wrong_figure:
            return False
        for error in filter(None, (answer.error for answer in self)):  # its figure can't be called right
            raise error
        if not self.verdicts:
            raise TypeError("answers are true or false only once figures are judged. Read .value.")
        return True

    @property
    def has_wrong_figure(self) -> bool:
        """Was any figure judged, and found wrong?"""
        return not all(comparison for _, comparison in self.verdicts.values())

    def certificate_document(self) -> dict[str, Any]:
        """What ``save_certificate`` writes."""
        if not (answered := [k for k, answer in self.by_position.items() if not answer.error]):
            raise InvalidArgument("no property was answered, so there is nothing to certify.", "Run it without.")
        proofs = {
            where: {
                "denominator": to_text(proof.denominator),
                "vectors": {name: " ".join(map(to_text, x)) for name, x in proof.vectors.items()},
                "policies": [" ".join(map(str, policy)) for policy in proof.policies],
            }
            for where, proof in self.prover.certificates.items()
        }
        document = {"format": QUERY_FORMAT, "version": CERTIFICATE_VERSION, "parameters": dict(self.parameters)}
        blocks = {where: " ".join(map(str, block.tolist())) for where, block in self.prover.blocks.items()}
        return document | {"properties": self.text, "answered": answered, "blocks": blocks, "proofs": proofs}

    def __repr__(self) -> str:
        verdicts = "".join(f" {figure} is {comparison.verdict}." for figure, comparison in self.verdicts.values())
        return (repr(self[0]) if len(self) == 1 else repr(list(self))) + verdicts
