"""Naming the mistake: replay each candidate, and keep those that reproduce the figures by more than luck."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import chain
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from exactdp.auditing.diagnosis import distortions
from exactdp.auditing.diagnosis.candidates import Candidate, Candidates
from exactdp.auditing.diagnosis.equations import Equations, whole_values
from exactdp.auditing.diagnosis.evidence import Evidence, is_unlikely
from exactdp.auditing.diagnosis.iteration import Budget, Floats, OutOfWork, Sweep
from exactdp.auditing.diagnosis.mistakes import MISTAKES
from exactdp.auditing.diagnosis.replay import Replay, Stop
from exactdp.auditing.diagnosis.wording import described
from exactdp.auditing.parts import JudgedFigures
from exactdp.auditing.questions import Question, Stage
from exactdp.auditing.reference import CorrectAnswers
from exactdp.auditing.report import Diagnosis
from exactdp.model.policies import Plan, Policy
from exactdp.progress import report
from exactdp.trusted.verdicts import Truth

WORK, WORK_PER_OUTCOME = 5 * 10**8, 400  # for an effort of 1: under a second, and a few hundred sweeps
NONE_FITS = "No known mistake reproduces these figures."
_FEW_GUESSES = 10  # among so few, an exact fit may count whatever its luck
_ROUND = 0.05  # the grain of tenths and quarters is above this
_COMBINATIONS = 5  # how many times less likely two mistakes are than one
_SHARP = 0.05  # a sweep explains an offset if so few offsets would have a sweep that fits

_KEPT = WeakKeyDictionary[CorrectAnswers, dict[Stage, Candidates]]()  # as long as the right answer is

Found = tuple[list[Diagnosis], list[str]]  # diagnoses, the simplest first, and notes on the search


def diagnose(
    question: Question, parts: Sequence[JudgedFigures], policy: Policy, at: CorrectAnswers, effort: float
) -> Found:
    """The mistakes that reproduce the figures of one stage."""
    k, criterion = parts[0].stage, question.criterion
    question, correct = question if k is None else question.at(k), at(k)
    try:
        with np.errstate(all="ignore"):
            evidence = Evidence(parts, correct, criterion.goal | criterion.avoid)
            if question.steps == 0 or not np.isfinite(evidence.figures).all():
                return [], [NONE_FITS]
            if found := distortions.float32_arithmetic(evidence, question):
                return found, []
            is_timed = question.mdp.numbered.times is not None
            if question.mdp.steps or isinstance(question.followed, Plan) or (is_timed and criterion.has_bias):
                return _without_replay(question, evidence, None)
            candidates = _KEPT.setdefault(at, {}).get(k) or Candidates(question, correct)
            if candidates.right.is_small:
                _KEPT[at][k] = candidates
            if is_timed and candidates.right.discount < 1:  # its equations are right, but nobody sweeps that way
                return _without_replay(question, evidence, _equations(evidence, candidates))
            budget = Budget(effort * (WORK + WORK_PER_OUTCOME * question.mdp.numbered.outcome_count))
            return _Inquiry(candidates, evidence, policy, correct, budget).run()
    except (OverflowError, np.linalg.LinAlgError):
        return [], ["No mistakes were tried, because they are replayed in floats, which can't hold these numbers."]


def _equations(evidence: Evidence, candidates: Candidates) -> Equations | None:
    values = whole_values(evidence, candidates.guarded) if candidates.at_limit else None
    return None if values is None else Equations(evidence, candidates.guarded, values)


def _without_replay(question: Question, evidence: Evidence, equations: Equations | None) -> Found:
    found = distortions.sign_reversed(evidence) + distortions.states_swapped(evidence, question)
    found = found or distortions.constant_offset(evidence, question)
    if found := found or (equations.diagnoses(question.mdp.states) if equations else []):
        return found, []
    note = "No mistake in the sweeps was tried, because of the durations or the changes from step to step."
    return [], [note, *(equations.notes(question.mdp.states) if equations else [])]


class _Fit(NamedTuple):
    """A calculation that reproduces the figures."""

    candidate: Candidate
    sweep: Sweep
    stop: Stop | None
    reordered: bool


class _Inquiry:
    """Single mistakes are tried first. Only if none fits is each combined with an early stop or in-place sweeps."""

    def __init__(
        self, candidates: Candidates, evidence: Evidence, policy: Policy, correct: Truth, budget: Budget
    ) -> None:
        self.candidates, self.evidence, self.correct, self.budget = candidates, evidence, correct, budget
        self.question, self.right = candidates.question, candidates.right
        self.replay = replay = Replay(evidence, self.right)
        self.own = candidates.own_policy(policy)
        self.makers: dict[str, Callable[[], Iterable[Candidate]]] = {
            **{kind: partial(candidates.tabled, kind) for kind in MISTAKES},
            "wrong_discount": partial(candidates.other_discounts, replay),
            "other_policy": lambda: chain(self.own, candidates.other_policies(replay)),
        }
        # Skipping actions is one way to follow another policy, which is the safer thing to say first.
        self.makers["actions_skipped"] = self.makers.pop("actions_skipped")
        self.unfinished: dict[str, None] = {}
        self.doubtful = False

    @cached_property
    def equations(self) -> Equations | None:
        return _equations(self.evidence, self.candidates)

    def run(self) -> Found:
        found, notes = next(filter(None, self._rounds()), []), []
        if not found:
            notes = ["No mistake that was tried reproduces these figures." if self.unfinished else NONE_FITS]
            if self.doubtful:
                notes = ["No mistake is named, because the figures are too few or too short to rule out a lucky fit."]
            notes += self.equations.notes(self.question.mdp.states) if self.equations else []
        if self.unfinished and not found:
            untried = ", ".join(self.unfinished)
            notes.append(f"The limit on work cut short the search for: {untried}. A higher effort (--effort) goes on.")
        return found, notes

    def _rounds(self) -> Iterator[list[Diagnosis]]:
        """What fits in one round is simpler than anything in the later ones."""
        question, evidence, candidates = self.question, self.evidence, self.candidates
        # Figures that answer another question need no further cause, even where they are too few to be sure of it.
        for fit in self._fits("probabilities_for_steps", candidates.probabilities(), share=0.1):
            self.doubtful = True
            yield [self._described(fit)] * (len(evidence.figures) > 1 or self.replay.values is not None)
            return
        for fit in self._fits("other_policy", self.own, share=0.2):
            self.doubtful = True
            calculated = self.replay.calculated(fit.sweep)
            if evidence.is_exactly(calculated) or is_unlikely(evidence.log_luck(calculated), distortions.LIKELY**2):
                yield self._with_reasons(self._described(fit))
            return
        if candidates.at_limit and self.right.discount == 1:
            yield self._first("wrong_fixed_point", [Candidate(("wrong_fixed_point",), self.right)], share=0.1)
        early = list(self._fits("stopped_early", candidates.faultless(), stop=True, share=0.7))
        single = distortions.sign_reversed(evidence) + self._convincing(early)
        if question.steps is not None:
            single += self._first("in_place", candidates.faultless(), reorder=True)
            single += self._first("ran_to_convergence", [Candidate(("ran_to_convergence",), self.right)], share=0.1)
        single += self._each_kind() + distortions.states_swapped(evidence, question)
        yield [x for k, x in enumerate(single) if x.kind not in [earlier.kind for earlier in single[:k]]]
        if offset := self._offset(early):
            yield offset + self._failing_equations()
        if not question.criterion.has_bias:
            uniform = partial(candidates.other_discounts, self.replay, uniform=True)
            yield self._first("other_policy", self._afforded(uniform))
        yield self._first("in_place", candidates.faultless(), stop=True, reorder=True) + self._each_kind(stop=True)
        yield self._each_kind(reorder=True)
        yield self._each_kind(stop=True, reorder=True)
        yield self._first("other_policy", candidates.raced_policies(self.replay, self.budget), stop=True)
        yield self._failing_equations()

    def _with_reasons(self, own_policy: Diagnosis) -> list[Diagnosis]:
        """Why that policy may have been chosen. Among many policies, the worst one is no accident."""
        worst, skipping = (self._first(kind, self.makers[kind]()) for kind in ("wrong_direction", "actions_skipped"))
        return [own_policy, *worst, *skipping] if self.candidates.has_few_policies else [*worst, own_policy, *skipping]

    def _failing_equations(self) -> list[Diagnosis]:
        return self.equations.diagnoses(self.question.mdp.states) if self.equations else []

    def _offset(self, early: Sequence[_Fit]) -> list[Diagnosis]:
        """An early stop leaves all values off by nearly the same amount, but so may anything else."""
        offset = distortions.constant_offset(self.evidence, self.question)
        if not (offset and early):
            return offset
        is_sharp = 2 * self.evidence.slack.min() <= _SHARP * np.abs(early[0].sweep.change).max()
        return [self._described(early[0]), *offset][:: 1 if is_sharp else -1]

    def _each_kind(self, *, stop: bool = False, reorder: bool = False) -> list[Diagnosis]:
        found, is_combined = [], stop or reorder
        for kind, make in self.makers.items():
            if reorder and not stop and self.question.steps is None and kind != "truncated_to_integers":
                continue  # the order of the updates doesn't move a contraction's limit
            candidates = self._afforded(make, 20 if kind in MISTAKES else 2)
            usable = (candidate for candidate in candidates if candidate.combines or not is_combined)
            found += self._first("combined mistakes" if is_combined else kind, usable, stop=stop, reorder=reorder)
        return found

    def _afforded(self, make: Callable[[], Iterable[Candidate]], sweeps: int = 2) -> Iterator[Candidate]:
        """Making each candidate for a large model costs about as much as so many sweeps."""
        work = 0 if self.right.is_small else sweeps * len(self.right.p)
        self.budget.spend(work)
        for candidate in make():
            yield candidate
            self.budget.spend(work)

    def _fits(
        self,
        name: str,
        candidates: Iterable[Candidate],
        *,
        stop: bool = False,
        reorder: bool = False,
        share: float = 0.5,
    ) -> Iterator[_Fit]:
        """The candidates that fit, as far as a share of the remaining work goes."""
        report(f"trying {name}")
        budget = Budget(share * self.budget.left, self.budget)
        steps = None if name == "ran_to_convergence" else self.question.steps
        most = math.inf if steps is None else 2 * steps + 10
        try:
            for candidate in candidates:
                method = candidate.method.reordered if reorder else candidate.method
                stopped = self.replay.stop(method, most, budget) if stop else None
                if sweep := (stopped and stopped.best) if stop else self.replay.end(method, steps, budget):
                    yield _Fit(candidate, sweep, stopped, reorder)
        except OutOfWork:
            self.unfinished[name] = None

    def _first(self, name: str, candidates: Iterable[Candidate], **how: Any) -> list[Diagnosis]:
        return self._convincing(self._fits(name, candidates, **how))

    def _convincing(self, fits: Iterable[_Fit]) -> list[Diagnosis]:
        """The first fit that is more than luck."""
        for fit in fits:
            if self._convinces(fit):
                return [self._described(fit)]
            self.doubtful = True
        return []

    def _convinces(self, fit: _Fit) -> bool:
        evidence, calculated = self.evidence, self.replay.calculated(fit.sweep)
        kinds, log_guesses = fit.candidate.kinds, fit.candidate.log_guesses
        is_combined = kinds and (fit.stop or fit.reordered)
        log_guesses += math.log((fit.sweep.number if fit.stop else 1) * (_COMBINATIONS if is_combined else 1))
        if log_guesses <= math.log(_FEW_GUESSES) and not is_combined and self._is_telling(kinds, calculated):
            return True
        if not is_unlikely(evidence.log_luck(calculated) + log_guesses):
            return False
        if kinds == ("other_policy",) or fit.stop or not (self.equations and self.equations.failing.any()):
            return True
        # Every fault in the same few equations moves the other values alike, so only these tell the faults apart.
        own = evidence.distinct(self.equations.failing[evidence.state])
        return is_unlikely(evidence.log_luck(calculated, own) + log_guesses, distortions.LIKELY)

    def _is_telling(self, kinds: tuple[str, ...], calculated: Floats) -> bool:
        """Is this an exact fit that counts, though the figures are few or round?"""
        evidence = self.evidence
        if not evidence.is_exactly(calculated):
            return False
        if kinds == ("wrong_fixed_point",) or (kinds == ("clipped_at_zero",) and evidence.exact.min() < 0):
            return True  # the first takes no mistake at all, and a 0 for a negative value is the mark of the second
        if self.replay.values is None:
            return False
        # Without a discount, round numbers fit too many calculations. Still, a policy's values are that policy's.
        is_round = evidence.grain(evidence.distinct()).min() >= _ROUND
        return self.right.discount < 1 or not is_round or kinds in (("wrong_direction",), ("other_policy",))

    def _described(self, fit: _Fit) -> Diagnosis:
        return described(self.question, self.correct, fit.candidate, fit.stop, fit.reordered)
