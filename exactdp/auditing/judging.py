"""Comparing an answer with the truth, entry by entry."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple, TypeVar

from gmpy2 import mpq

from exactdp.auditing.answers import Answers, Figures, state_of
from exactdp.auditing.diagnosis.clues import explain
from exactdp.auditing.layouts import are_final
from exactdp.auditing.offsets import with_offsets
from exactdp.auditing.parts import JudgedFigures, judge_figures, unread_notes
from exactdp.auditing.policies import PolicyAudit
from exactdp.auditing.precision import Tolerance, Verdict, described
from exactdp.auditing.questions import Question, Stage, step_model
from exactdp.auditing.reference import CorrectAnswers, Level, Reference
from exactdp.auditing.report import Diagnosis, Entry, Explanation, Findings, Judged, Report
from exactdp.engine.limits import ASK_FOR_BOUNDS
from exactdp.errors import InvalidArgument, TooLarge, quoted
from exactdp.kernel.verdicts import Interval
from exactdp.memory import gc_paused
from exactdp.model import FrozenMap
from exactdp.model.mdp import quick_notes
from exactdp.model.stages import distinct_steps
from exactdp.numbers import to_decimal
from exactdp.trusted.verdicts import Undecided

T = TypeVar("T")

_MOST_TIGHTENINGS = 8  # what is still open then is a tie, which only the exact answer shows
_ORDERS = {True: "of the numbers in their names", False: "in which the model lists them"}


class Case(NamedTuple):
    """An answer, and all that is needed to judge it."""

    reference: Reference
    given: Answers
    reread: Callable[[], Answers] | None  # matches its unnamed entries to the states in the other order
    tolerance: Tolerance
    effort: float

    def report(self) -> Report:
        """The verdict."""
        return Report(self.reference.question.mdp, str(self.reference.question), self.findings)

    def findings(self, exactly: bool) -> Findings:
        """Where numbered states are listed out of order, unnamed entries may follow either order."""
        with gc_paused():
            found, by_number = self._settled(self.given, exactly), self.given.by_number
            if not (self.reread and (found.fault_count or by_number) and self.given.names.by_number):
                return found
            if found.fault_count and (other := self._settled(self.reread(), exactly)).fault_count < found.fault_count:
                found, by_number = other, not by_number
            note = f"Entries without names were matched to the states in the order {_ORDERS[by_number]}."
            return found._replace(notes=[*found.notes, note])

    def _settled(self, given: Answers, exactly: bool) -> Findings:
        """Judge by the cheapest bounds that settle every entry. The last are exact, and settle all."""
        given = _by_steps_to_go(self.reference.question, given)
        mdp, stages = given.mdp, _by_stage(self.reference.question, given)
        notes = [*quick_notes(mdp), *given.notes]
        tolerance = self.tolerance._replace(computed=given.computed)
        if given.may_repeat_policy and not given.stages and _repeats(self.reference.question, given):
            stages = {None: given.without("policy")}
            notes.append("The actions are those of the policy that was evaluated, and were not compared.")
        case = self._replace(tolerance=tolerance)
        try:
            for level in range(0 if exactly else _MOST_TIGHTENINGS):
                with suppress(Undecided):
                    return _Audit(case, stages, level, notes).findings()
            return _Audit(case, stages, None, notes).findings()
        except TooLarge as error:
            if error.fix != ASK_FOR_BOUNDS:  # a run of sweeps has limits of its own
                raise
            fix = "Raise max_digits (--max-digits). If the answer was held to be exact, a tolerance may serve instead."
            raise TooLarge(f"no bounds settle this answer, and {error.cause}", fix) from None


def default_tolerance(question: Question, asked: Tolerance) -> Tolerance:
    """What was asked for, and the size below which a float's error counts as absolute: the largest reward, up to 1."""
    if not question.criterion.counts_rewards:
        return asked._replace(quantity="chance")
    largest = max(step.numbered.largest_reward for step in distinct_steps(question.mdp))
    return asked._replace(floor=mpq(max(min(largest, 1), Fraction(1, 10**1000)) if largest else 1))


def _repeats(question: Question, given: Answers) -> bool:
    followed = question.followed
    return (
        isinstance(followed, Mapping)
        and bool(given.policy)
        and all(followed[s] == chances for s, chances in given.policy.items())
    )


def _by_steps_to_go(question: Question, given: Answers) -> Answers:
    """Many books number a horizon's stages by the steps taken. Then the last stage, and not stage 0, is the end."""
    last, stages = question.steps, given.stages
    if not last or question.sweeps or given.mdp.steps or 0 not in stages or max(stages) > last:
        return given

    def is_the_end(stage: Answers) -> bool:
        figures = {s: x.number for s, x in stage.values.items() if not x.fault}
        return not (stage.policy or stage.q_values) and are_final(question, figures)

    if is_the_end(stages[0]) or (last in stages and not is_the_end(stages[last])):
        return given
    turned = given.without("stages")
    turned.stages = {last - k: stage for k, stage in stages.items()}
    turned.notes = [*given.notes, "The stages were read as the steps taken, and are shown by the steps to go."]
    return turned


def _by_stage(question: Question, given: Answers) -> dict[Stage, Answers]:
    """The parts of an answer by stage, where None is the last. Refuse those that the question has no use for."""
    last = question.steps
    if not len(given):
        raise InvalidArgument(
            "the answer is empty, so there is nothing to check.", "Give values, Q-values or a policy."
        )
    if not question.criterion.has_bias and any(x.bias or x.has_gain for x in [given, *given.stages.values()]):
        raise InvalidArgument(
            "a gain or a bias belongs to average reward.", "Ask for that with average=True (--average)."
        )
    if given.stages and (last is None or max(given.stages) > last):
        most = max(given.stages)
        raise InvalidArgument(
            f"the answer has stages up to {most}.", f"Say which they are: horizon={most} or sweeps={most}."
        )
    stages: dict[Stage, Answers] = {None: given}
    if given.stages:  # what is given without a stage belongs to the last
        stages = {k: given.stages[k] for k in sorted(given.stages)}
        stages[last] = stages[last].without() if last in stages else Answers(given.mdp, given.names)
        stages[last].update(given.without("stages"))
    start = stages.get(None if None in stages and last == 0 else 0)
    if start and not question.sweeps and (start.q_values or start.policy or start.optimal_actions):
        raise InvalidArgument("with no steps there are no Q-values and no actions.", "Count the steps from 1.")
    return stages


class _Audit:
    """One try, at one tightness of the bounds."""

    def __init__(self, case: Case, stages: Mapping[Stage, Answers], level: Level, notes: Sequence[str]) -> None:
        self.case, self.stages, self.level, self.notes = case, stages, level, list(notes)
        self.question, self.tolerance = case.reference.question, case.tolerance
        self.at, self.settled = case.reference.correct_answers(level), self.question.settled

    def findings(self) -> Findings:
        figures = [self._judged("value", k, x.values, self.at(k).value) for k, x in self.stages.items() if x.values]
        if self.question.criterion.has_bias:
            figures += self._relative_values()
        elif any(answers.q_values for answers in self.stages.values()):
            figures += self._either_reading("Q-values", self._q_values, lambda parts: sum(len(x.faults) for x in parts))
        parts = [part.named(partial(self._names, part.stage)) for part in sorted(figures, key=lambda x: x.stage or 0)]
        policy = None
        if any(answers.policy for answers in self.stages.values()):
            policy = self._either_reading("actions", self._policy, lambda policy: len(policy.faults))
        parts += [part for k in self.stages for part in (self._choices(k, policy), self._ties(k))]
        if not any(part.keys for part in parts):
            raise InvalidArgument("nothing could be compared.", f"{' '.join(self.notes[-1:])} Give values or a policy.")

        unread = [part.figures[key] for part in figures for key, x in part.faults.items() if x == "unreadable"]
        self.notes += unread_notes([*unread, *(x for own in self.stages.values() for x in own.unread_actions.values())])
        precision = described(part.standard for part in figures)
        if radius := self._radius(policy):
            self.notes.append("The verdicts rest on proved bounds, and are those that the exact answer would give.")
        explained = partial(self._explanation, figures, policy)
        return Findings(parts, precision, self.notes, explained, policy.largest_loss if policy else None, radius)

    def _radius(self, policy: PolicyAudit | None) -> Fraction:
        """How far from the exact figures the middles of the bounds may be."""
        brackets = [self.at(None).bracket, policy.own_bracket if policy else None]
        widths = (Fraction(int((x.values.high - x.values.low).max()), x.scale) for x in brackets if x is not None)
        radius = sum(widths, Fraction(0)) / 2
        if (bracket := brackets[0]) and bracket.q and any(x.q_values for x in self.stages.values()):
            radius = max(radius, Fraction(int((bracket.q.high - bracket.q.low).max()), 2 * bracket.scale))
        return radius or Fraction(any(brackets), 10**100)  # bounds that are points still hide the exact ties

    def _names(self, k: Stage, key: Any) -> tuple[Any, Any]:
        mdp = step_model(self.question.mdp, k)
        s, a = key if isinstance(key, tuple) else (key, None)
        return mdp.states[s], None if a is None else mdp.numbered.action_names[s][a]

    def _answered(self, figures: Figures, k: Stage) -> Figures:
        """A blank is no fault where there is nothing to work out."""
        if not isinstance(figures, dict) or not any(x.fault == "blank" for x in figures.values()):
            return figures
        settled = self.question._replace(mdp=step_model(self.question.mdp, k)).settled
        return {key: x for key, x in figures.items() if x.fault != "blank" or state_of(key) not in settled}

    def _judged(self, part: str, k: Stage, figures: Figures, correct: Callable[[Any], Interval]) -> JudgedFigures:
        truth = self.at(k)
        bounded = truth if truth.bracket and (part == "value" or truth.bracket.q) else None
        return judge_figures(part, k, self._answered(figures, k), correct, self.tolerance, self.settled, bounded)

    def _q_values(self, at: CorrectAnswers) -> list[JudgedFigures]:
        def q(k: Stage, key: tuple[int, int]) -> Interval:
            return at(k).q(key[0])[key[1]]

        return [self._judged("q_value", k, x.q_values, partial(q, k)) for k, x in self.stages.items() if x.q_values]

    def _either_reading(self, what: str, judge: Callable[[CorrectAnswers], T], faults: Callable[[T], int]) -> T:
        """What is asked for after sweep k may be what that sweep computed, or what its values lead to."""
        if not self.question.sweeps:
            return judge(self.at)
        ahead, chose = self.case.reference.after_sweep, {k for k, x in self.stages.items() if x.q_values or x.policy}
        readings = {"that follow from the values after the sweep": judge(ahead)}
        if self.question.steps and 0 not in chose:  # the start was computed from nothing
            readings = {"that the sweep computed, from the values before it": judge(self.at)} | readings
        reading = min(readings, key=lambda reading: faults(readings[reading]))
        if len(set(map(faults, readings.values()))) > 1:
            self.notes.append(f"The {what} were compared with those {reading}.")
        return readings[reading]

    def _relative_values(self) -> list[JudgedFigures]:
        answers, correct = self.stages[None], self.at(None)
        if not (answers.bias or answers.q_values):
            return []
        if correct.bracket:
            raise Undecided
        parts = [self._judged("bias", None, answers.bias, correct.bias)] * bool(answers.bias) + self._q_values(self.at)
        parts, notes = with_offsets(self.question, correct, parts)
        self.notes += notes
        return parts

    def _policy(self, at: CorrectAnswers) -> PolicyAudit:
        policies = {k: answers.policy for k, answers in self.stages.items() if answers.policy}
        return PolicyAudit(self.case.reference, self.level, at, policies, self.tolerance)

    def _choices(self, k: Stage, policy: PolicyAudit | None) -> Judged:
        answers = self.stages[k]
        is_start = (self.question.steps if k is None else k) == 0
        unread = {} if is_start else self._answered(answers.unread_actions, k)
        faults: dict[int, Verdict] = {s: x.fault or "wrong" for s, x in unread.items()}
        faults |= {s: verdict for (stage, s), verdict in (policy.faults if policy else {}).items() if stage == k}

        def entry(s: int) -> Entry:
            state, names = answers.mdp.states[s], answers.mdp.numbered.action_names[s]
            if s in unread or policy is None:
                best = tuple([names[a] for a in self.at(k).best(s)])
                return Entry("action", state, None, unread[s].given, best, Fraction(0), faults[s], k)
            drawn = FrozenMap({names[a]: p for a, p in answers.policy[s].items()})
            given = next(iter(drawn)) if len(drawn) == 1 else tuple(drawn) if len(set(drawn.values())) == 1 else drawn
            best, loss = tuple([names[a] for a in policy.best(k, s)]), policy.loss(k, s)[0]
            return Entry("action", state, None, given, best, loss, faults.get(s, "right"), k)

        return Judged([*answers.policy, *unread], faults, entry)

    def _ties(self, k: Stage) -> Judged:
        mdp, listed = self.stages[k].mdp, self.stages[k].optimal_actions
        faults: dict[int, Verdict] = {s: "wrong" for s in listed if not self.at(k).are_the_ties(s, listed[s])}

        def entry(s: int) -> Entry:
            names = mdp.numbered.action_names[s]
            given, exact = (tuple([names[a] for a in x]) for x in (listed[s], self.at(k).best(s)))
            return Entry("optimal_actions", mdp.states[s], None, given, exact, Fraction(0), faults.get(s, "right"), k)

        return Judged(listed, faults, entry)

    def _explanation(self, figures: Sequence[JudgedFigures], policy: PolicyAudit | None) -> Explanation:
        policies = {k: answers.policy for k, answers in self.stages.items()}
        diagnoses, notes = explain(self.question, figures, policies, self.at, self.case.effort)
        if policy is None:
            return diagnoses, notes
        if not policy.faults and (loss := policy.largest_loss())[0]:
            notes.append(
                f"The policy is not exactly optimal, but its loss of {to_decimal(sum(loss) / 2, 3)} is within the "
                "tolerance. Use tolerance=0 (--tolerance 0) to demand exactness."
            )
        if policy.faults and _repeats(self.question, self.stages.get(None) or Answers(self.question.mdp)):
            notes.append("Beside of_policy, a policy is judged as its improvement. To check only values, leave it out.")
        if looping := sorted(s for (_, s), verdict in policy.faults.items() if verdict == "never finishes"):
            message = (
                f"In state {quoted(self.question.mdp.states[looping[0]])} the action ties for the best Q-value, but "
                "the policy then loops for ever and never collects that value. Without a discount, ties must be "
                "broken towards finishing."
            )
            diagnoses.append(Diagnosis(("never_finishes",), message))
        return diagnoses, notes
