"""Run a solver on generated models, audit each answer, and shrink the first model on which it fails."""

import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import hypothesis
from hypothesis.configuration import set_hypothesis_home_dir

from exactdp.algorithms.stopping import read_count, read_option
from exactdp.auditing.answers import Answers
from exactdp.auditing.figures import read_tolerance
from exactdp.auditing.judging import audit
from exactdp.auditing.report import Report
from exactdp.auditing.subjects import Command, Function, NoAnswer
from exactdp.auditing.trials import Shape, Trial, trials
from exactdp.errors import InvalidArgument
from exactdp.model import MDP
from exactdp.progress import report

SHRINK_SECONDS = 30
_WITNESS_TRIES = 12
_WITNESS_STATES = 3


class FuzzFailure(AssertionError):
    """A solver is wrong on ``model``. There is no ``report`` if it gave no answer. ``code`` repeats the run."""

    def __init__(self, message: str, model: MDP, report: Report | None, code: str) -> None:
        super().__init__(message)
        self.model, self.report, self.code = model, report, code

    def __reduce__(self) -> tuple[Any, ...]:
        return FuzzFailure, (str(self), self.model, self.report, self.code)


def fuzz(
    solver: Callable[..., Any],
    *,
    examples: int = 200,
    seed: int = 0,
    tolerance: object = None,
    criterion: str = "discounted",
    max_states: int = 6,
    max_actions: int = 4,
    max_discount: object = "0.99",
    terminal_states: bool = False,
    uneven_actions: bool = False,
    minimize: bool = False,
    unrestricted: bool = False,
) -> int:
    """Test ``solver(mdp)``, which returns values or ``(values, policy)``. Return how many models it passed.

    States are 0 to n − 1 and actions 0 to k − 1. For the criterion "horizon" the call is ``solver(mdp, horizon)``,
    and for "reach" and "until" it is ``solver(mdp, goal)``. For "total" and "until" every policy ends, and for
    "average" it has one aperiodic class, unless the models are ``unrestricted``.
    A wrong answer or a crash raises ``FuzzFailure``.
    """
    __tracebackhide__ = True
    shape = Shape(
        criterion, max_states, max_actions, max_discount, terminal_states, uneven_actions, minimize, unrestricted
    )
    return _Campaign(Function(solver), shape, seed, tolerance).run(examples)


def fuzz_command(
    argv: Sequence[str],
    *,
    timeout: object = 10,
    format: str = "json",
    examples: int = 100,
    seed: int = 0,
    tolerance: object = None,
    **shape: Any,
) -> int:
    """``fuzz`` for a command, which prints its answer within ``timeout`` seconds. It takes the same options.

    In ``argv``, ``{}`` stands for the model's file, and ``{discount}``, ``{horizon}`` and ``{goal}`` for those.
    """
    __tracebackhide__ = True
    seconds = float(read_option("timeout", timeout, lambda x: 0 < x < 10**9, "a number of seconds above 0"))
    command, models = Command(argv, seconds, format), Shape(**shape)
    for field, criteria in {"{horizon}": ["horizon"], "{goal}": ["reach", "until"]}.items():
        if any(field in str(word) for word in argv) and models.criterion not in criteria:
            raise InvalidArgument(f"{field} has no value here. Choose the criterion {' or '.join(criteria)}.")
    if models.criterion == "horizon" and not any("{horizon}" in str(word) for word in argv):
        raise InvalidArgument("the command isn't told the horizon. Put {horizon} among its arguments.")
    with tempfile.TemporaryDirectory(prefix="exactdp-") as folder:
        set_hypothesis_home_dir(folder)  # or it would leave its cache in a project that may not be Python's
        try:
            return _Campaign(command, models, seed, tolerance).run(examples)
        finally:
            set_hypothesis_home_dir(None)


class _Failed(NamedTuple):
    trial: Trial
    outcome: Answers | NoAnswer

    @property
    def size(self) -> tuple[int, int]:
        return len(self.trial.mdp.states), len(self.trial.mdp.flat.target)


class _Wrong(Exception):
    """Tells Hypothesis that a trial failed."""


class _Stop(BaseException):
    """Ends a search. Hypothesis would take an ordinary exception for a failure, and shrink it."""


class _Campaign:
    """The solver is run once on each model, so that one that varies from run to run can't upset the shrinking."""

    def __init__(self, subject: Function | Command, shape: Shape, seed: int, tolerance: object) -> None:
        read_tolerance(tolerance)
        self.subject, self.shape, self.seed, self.tolerance = subject, shape, read_count("seed", seed), tolerance
        self.tried: dict[tuple[Any, ...], _Failed | None] = {}
        self.smallest: _Failed | None = None
        self.deadline = float("inf")

    def run(self, examples: int) -> int:
        __tracebackhide__ = True
        self._search(trials(self.shape), read_count("examples", examples, 1), self._shrinking)
        if self.smallest is None:
            return len(self.tried)
        trial, outcome = self.smallest
        verdict = None if isinstance(outcome, NoAnswer) else self._corroborated(self._audit(trial, outcome))
        code, count = self.subject.reproduction(trial, self.tolerance), len(trial.mdp.states)
        found = str(outcome if verdict is None else verdict).strip()
        message = (
            f"The solver fails on a model of {count} state{'s' * (count > 1)}.\n\n{found}\n\nTo reproduce it:\n\n{code}"
        )
        raise FuzzFailure(message, trial.mdp, verdict, code) from getattr(outcome, "__cause__", None)

    def _search(
        self, strategy: hypothesis.strategies.SearchStrategy[Trial], examples: int, test: Callable[[Trial], None]
    ) -> None:
        refusals: list[Exception] = []

        @hypothesis.seed(self.seed)
        @hypothesis.settings(
            hypothesis.settings.get_profile("default"),
            max_examples=examples,
            database=None,
            deadline=None,
            phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
            report_multiple_bugs=False,
            suppress_health_check=list(hypothesis.HealthCheck),
            verbosity=hypothesis.Verbosity.quiet,
        )
        @hypothesis.given(strategy)
        def search(trial: Trial) -> None:
            try:
                test(trial)
            except InvalidArgument as refusal:  # such as a command that can't be started
                refusals.append(refusal)
                raise _Stop from None

        with suppress(_Wrong, _Stop):
            search()
        for refusal in refusals:
            raise refusal

    def _shrinking(self, trial: Trial) -> None:
        if failed := self._try(trial):
            self.deadline = min(self.deadline, time.monotonic() + SHRINK_SECONDS)
            if self.smallest is None or failed.size <= self.smallest.size:
                self.smallest = failed
            raise _Wrong

    def _try(self, trial: Trial) -> _Failed | None:
        key = (trial.mdp, *trial.arguments)
        if key not in self.tried:
            if time.monotonic() > self.deadline:
                raise _Stop
            report(f"{'shrinking a failure' if self.smallest else 'fuzzing'}: model {len(self.tried) + 1:,}")
            try:
                answers = _complete(self.subject.answer(trial))
                self.tried[key] = None if self._audit(trial, answers, effort=0) else _Failed(trial, answers)
            except NoAnswer as trouble:
                self.tried[key] = _Failed(trial, trouble)
        return self.tried[key]

    def _audit(self, trial: Trial, answers: Answers, effort: int = 1) -> Report:
        try:
            return audit(trial.mdp, answers, tolerance=self.tolerance, effort=effort, **trial.question)
        except InvalidArgument as error:
            raise NoAnswer(f"Its answer doesn't fit the question: {error}") from None

    def _corroborated(self, verdict: Report) -> Report:
        """On a tiny model many mistakes give the same figures. Keep those that explain larger failures as well."""
        votes = dict.fromkeys([diagnosis.kind for diagnosis in verdict.diagnoses], 0)

        def vote(trial: Trial) -> None:
            if (failed := self._try(trial)) and isinstance(failed.outcome, Answers):
                for kind in votes.keys() & {x.kind for x in self._audit(trial, failed.outcome).diagnoses}:
                    votes[kind] += 1

        if len(votes) > 1:
            self._search(trials(self.shape, _WITNESS_STATES), _WITNESS_TRIES, vote)
        kept = tuple(diagnosis for diagnosis in verdict.diagnoses if votes[diagnosis.kind] == max(votes.values()))
        return replace(verdict, diagnoses=kept)


def _complete(answers: Answers) -> Answers:
    """A solver must not pass by leaving states out."""
    parts = [answers, *answers.stages.values()]
    valued = {s for part in parts for s in [*part.values, *(s for s, _ in part.q_values)]}
    chosen = {s for part in parts for s in part.policy}
    for what, given in ("value", valued), ("action", chosen):
        missing = [state for state, s in answers.mdp.acting.items() if s not in given]
        if missing and (given or not valued | chosen):
            raise NoAnswer(f"It gave no {what} for state {missing[0]}.")
    return answers
