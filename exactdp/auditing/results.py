"""Judging figures against any result that lists its own: a distribution, an occupancy, a constrained optimum."""

import os
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple, Protocol

from gmpy2 import mpq

from exactdp.auditing.answers import Answers
from exactdp.auditing.diagnosis.transcription import miscopied
from exactdp.auditing.figures import is_finite, read_figure, read_figures
from exactdp.auditing.parts import judge_figures, unread_notes
from exactdp.auditing.precision import Precision, Tolerance, Verdict, described, read_tolerance
from exactdp.auditing.reading import load_policy, names_a_file
from exactdp.auditing.report import Entry, Findings, Judged, Report
from exactdp.auditing.result_files import depth, load_parts, offered, part_like, parts_of
from exactdp.auditing.statements import by_own_names
from exactdp.document.figures import Figures
from exactdp.errors import InvalidArgument, UnknownName, error_context, quoted, suggestion
from exactdp.model import MDP
from exactdp.model.mappings import by_label
from exactdp.model.names import Names, is_listing, items_of
from exactdp.model.policies import Policy, read_choices
from exactdp.numbers import Value, counted
from exactdp.trusted.verdicts import Gap, point, shown

Key = tuple[Any, ...]  # nothing for one number, a state or a name, or a state and an action


class Auditable(Protocol):
    """A result that an answer can be compared with."""

    @property
    def mdp(self) -> MDP:
        """The model."""

    def figures(self) -> Figures:
        """The exact figures."""


def _flattened(exact: Any) -> Iterator[tuple[Key, Value]]:
    if not isinstance(exact, Mapping):
        yield (), exact
        return
    for name in exact:
        yield from (((name, *key), x) for key, x in _flattened(exact[name]))


def _matched(given: Any, exact: Any) -> Iterator[tuple[Key, Any]]:
    """Each given entry under the key of the exact one. A name may be given as text, and a list follows their order."""
    if not isinstance(exact, Mapping):
        yield from [((), given)] * (given is not None)
        return
    given = by_own_names(by_label(given, exact), lambda name: name in map(str, exact))
    if not is_listing(given) and depth(exact) == 1 and len(set(exact.values())) == 1:
        given = {next(iter(exact)): given}  # one figure may stand for all, as a gain does
    if not is_listing(given):
        raise InvalidArgument(
            f"found {quoted(given)}.", f"Give a figure for each of {quoted(list(exact))}, or for some."
        )
    if (items := items_of(given)) is None:
        if len(entries := list(given)) != len(exact):
            found = f"{counted(len(entries), 'entry', 'entries')} for {quoted(list(exact))}."
            raise InvalidArgument(found, "Give one for each, or name them.")
        items = zip(exact, entries)
    by_text = {",".join(map(str, name)): name for name in exact if isinstance(name, tuple)}
    by_text |= {str(name): name for name in exact}
    for name, entry in items:
        if name not in exact and isinstance(name, tuple) and len(name) == 2:
            name, entry = name[0], {name[1]: entry}
        if name not in exact and (name := by_text.get(str(name), name)) not in exact:
            raise UnknownName(f"there is no figure for {quoted(name)}.", suggestion(name, exact))
        if entry is not None:
            yield from (((name, *key), x) for key, x in _matched(entry, exact[name]))


def _place(keys: Sequence[Key], k: int) -> tuple[Any, Any]:
    state, action, *_ = *keys[k], None, None
    return state, action


class _Comparison(NamedTuple):
    result: Auditable
    parts: Mapping[str, Any]
    tolerance: Tolerance
    notes: tuple[str, ...]

    def findings(self, _exactly: bool) -> Findings:
        exact, notes, judged, compared = self.result.figures(), list(self.notes), [], []
        for part, given in self.parts.items():
            with error_context(part):
                if part == "policy" and part not in exact.parts:
                    own_policy = load_policy(self.result.mdp, given) if names_a_file(given) else given
                    judged.append(
                        self._policy(exact, own_policy, notes) if exact.earned else self._actions(exact, own_policy)
                    )
                    continue
                correct_answers = dict(_flattened(exact.parts[part]))
                cells = dict(_matched(self._by_names(given), exact.parts[part]))
                places = {key: k for k, key in enumerate(correct_answers)}
                figures = dict(zip(map(places.__getitem__, cells), read_figures(list(cells.values()))))
            tolerance, name = (
                self._tolerance(part in exact.chances, correct_answers),
                exact.called if part == "values" else part,
            )
            own = judge_figures(
                name, None, figures, [point(x) for x in correct_answers.values()].__getitem__, tolerance
            )
            judged.append(own.named(partial(_place, list(correct_answers))))
            compared.append(own)
            notes += unread_notes(figures.values())
        if not any(part.keys for part in judged):
            raise InvalidArgument("the answer is empty, so there is nothing to check.", _choice(exact))
        precision = described([own.standard for own in compared])
        is_wrong = any(not own.figures[key].fault for own in compared for key in own.faults)
        return Findings(judged, precision, notes, lambda: (miscopied(compared) if is_wrong else (), ()))

    def _by_names(self, given: Any) -> Any:
        """An array by state and action has the columns of ``to_arrays``."""
        if getattr(given, "ndim", 0) != 2 or items_of(given) is not None:
            return given
        names, numbered = Names(self.result.mdp), self.result.mdp.numbered
        rows = (
            (numbered.states[s], s, row) for s, row in names.by_state(given) if numbered.states[s] in numbered.acting
        )
        return {state: {numbered.action_names[s][a]: x for a, x in names.by_action(s, row)} for state, s, row in rows}

    def _tolerance(self, is_share: bool, correct_answers: Mapping[Key, Value]) -> Tolerance:
        largest = max((abs(mpq(x)) for x in correct_answers.values() if is_finite(x)), default=0)
        return self.tolerance._replace(quantity="share" if is_share else "amount", floor=min(largest or 1, mpq(1)))

    def _actions(self, exact: Figures, given: Any) -> Judged:
        """Each action on its own."""
        mdp = self.result.mdp
        named = (given if isinstance(given, Policy) else read_choices(Names(mdp), given)[0]).named(mdp)
        faults: dict[Any, Verdict] = {s: "wrong" for s in named if not named[s].keys() <= set(exact.actions[s])}

        def entry(state: Any) -> Entry:
            taken = next(iter(named[state])) if len(named[state]) == 1 else tuple(named[state])
            return Entry("action", state, None, taken, exact.actions[state], Fraction(0), faults.get(state, "right"))

        return Judged(named.keys(), faults, entry)

    def _policy(self, exact: Figures, given: Any, notes: list[str]) -> Judged:
        """Many policies may be optimal, so one is judged as a whole, by what it earns."""
        assert exact.earned is not None
        policy = Policy.read(self.result.mdp, given, "")
        value, keeps_limits = exact.earned(policy, self.tolerance.absolute != 0)
        loss = Gap(point(value), point(best := exact.parts["value"]))
        is_right = self._tolerance(False, {(): best}).of_losses([loss.truth]).accepts(loss) and keeps_limits
        notes += [] if keeps_limits else ["The policy doesn't keep the limits."]
        entry = Entry("policy's value", None, None, value, best, shown(loss.size()), "right" if is_right else "wrong")
        return Judged([0], {} if is_right else {0: "wrong"}, lambda _: entry)


def audit_result(result: Auditable, answers: Any, given: dict[str, Any]) -> Report:
    """``audit``, where the keywords are the result's parts and those of ``Precision``."""
    exact, notes = result.figures(), list(getattr(result, "notes", ()))
    tolerance = read_tolerance(**{name: given.pop(name, None) for name in Precision.__annotations__})
    parts = {name: x for name, x in given.items() if x is not None}
    for name in parts.keys() - set(offered(exact)):
        raise InvalidArgument(f"this result has no figures called {quoted(name)}.", _choice(exact))
    if isinstance(answers, os.PathLike) or (isinstance(answers, str) and read_figure(answers).fault):
        stored, remarks = load_parts(result.mdp, exact, answers)
        parts, notes = stored | parts, notes + remarks
    elif isinstance(answers, Answers):
        parts = parts_of(answers, exact) | parts
    elif answers is not None:
        parts = {part_like(exact, depth(answers)): answers} | parts
    return Report(result.mdp, exact.question, _Comparison(result, parts, tolerance, tuple(notes)).findings)


def _choice(exact: Figures) -> str:
    return f"Give {' or '.join(offered(exact))}."
