"""The right answer to a question: first within proved bounds, which are quick to find, and at last exactly."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from exactdp.algorithms import policy_evaluation, value_iteration
from exactdp.auditing.answers import Answers
from exactdp.auditing.questions import Question, Stage
from exactdp.bounds import Bracket, tightening
from exactdp.criteria import Criterion, Solution, answer
from exactdp.errors import ExactDPError
from exactdp.model.policies import Plan, Policy
from exactdp.trusted.verdicts import Truth, Undecided

Level = int | None  # how often the bounds have been tightened, or None for the exact answer
CorrectAnswers = Callable[[Stage], Truth]


class Reference:
    """Works out each truth once, however many answers are judged by it. The search starts at ``guess``."""

    def __init__(self, question: Question, max_digits: int, guess: Answers | None = None) -> None:
        self.question, self.max_digits, self._guess = question, max_digits, guess
        self._ladders: dict[object, tuple[list[CorrectAnswers | ExactDPError], Iterator[CorrectAnswers]]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Reference, (self.question, self.max_digits, self._guess)

    def correct_answers(self, level: Level, policy: Policy | Plan | None = None) -> CorrectAnswers:
        """The answer to the question, or else what a policy earns."""
        key = level is None, _frozen(policy)
        if key not in self._ladders:
            question = self.question if policy is None else self.question._replace(followed=policy)
            guess = {} if policy is not None else self._guess.guess() if self._guess else {"q_values": True}
            self._ladders[key] = [], _tightening(question, self.max_digits, guess, exactly=level is None)
        known, rest = self._ladders[key]
        try:
            while len(known) <= (level or 0) and (tighter := next(rest, None)):
                known.append(tighter)
        except ExactDPError as error:  # each later answer meets the same refusal
            known.append(error)
        if isinstance(found := known[min(level or 0, len(known) - 1)], ExactDPError):
            raise type(found)(found.cause, found.fix, found.place)
        return found

    def after_sweep(self, k: Stage) -> Truth:
        """The Q-values and actions that the values of sweep k lead to, which is how some books read "after sweep k"."""
        start = self.correct_answers(0)(k).exact.values
        return Truth(value_iteration(self.question.mdp, start=start, sweeps=1).steps[1])


def _tightening(question: Question, max_digits: int, guess: Any, *, exactly: bool) -> Iterator[CorrectAnswers]:
    """It is no method, because a cycle with the reference would keep a large model until the collector runs."""
    mdp, criterion, sweeps, _, policy = question
    if sweeps:
        yield _swept(question)
    elif exactly:
        yield _solved(answer(mdp, criterion, max_digits, policy))
    else:
        for bracket in tightening(mdp, criterion, policy, max_digits=max_digits, **guess):
            yield _bounded(bracket, criterion) if bracket.solution is None else _solved(bracket.solution)


def _frozen(policy: Policy | Plan | None) -> object:
    if isinstance(policy, Plan):
        return tuple(map(_frozen, policy))
    return None if policy is None else tuple([(s, *chances.items()) for s, chances in policy.items()])


def _solved(solution: Solution) -> CorrectAnswers:
    return cache(lambda k: Truth(solution if k is None else solution.stages[k]))


def _bounded(bracket: Bracket, criterion: Criterion) -> CorrectAnswers:
    from exactdp.trusted.margins import BoundedTruth  # it loads NumPy

    def at(k: Stage) -> Truth:
        if k not in (None, criterion.horizon):
            raise Undecided  # bounds know only the first step
        return BoundedTruth(bracket, criterion.minimize)

    return cache(at)


def _swept(question: Question) -> CorrectAnswers:
    mdp, followed, last = question.mdp, question.followed, question.steps or 0
    options: Any = {"start": question.criterion.terminal_values, "in_place": question.in_place, "sweeps": last}
    run = value_iteration(mdp, **options) if followed is None else policy_evaluation(mdp, followed, **options)
    return cache(lambda k: Truth(run.steps[last if k is None else k]))
