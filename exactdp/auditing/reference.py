"""The right answer to a question: first within proved bounds, which are quick to find, and at last exactly."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from exactdp.algorithms import policy_evaluation, value_iteration
from exactdp.auditing.answers import Answers
from exactdp.auditing.intervals import Undecided, point, shown
from exactdp.auditing.questions import Question, Stage
from exactdp.bounds import tightening
from exactdp.criteria import Solution, answer
from exactdp.criteria.evaluation import follow
from exactdp.errors import TooLarge
from exactdp.kernel.verdicts import Interval
from exactdp.model import MDP
from exactdp.model.policies import Plan, Policy

if TYPE_CHECKING:
    from exactdp.bounds import Bracket

Level = int | None  # how often the bounds have been tightened, or None for the exact answer


class CorrectAnswer(NamedTuple):
    """One stage of the right answer, by the numbers of states and actions. What bounds don't know is ``Undecided``."""

    value: Callable[[int], Interval]
    q: Callable[[int], Sequence[Interval]]
    best: Callable[[int], Sequence[int]]  # the best actions or, from bounds, those that may be
    bias: Callable[[int], Interval] | None = None
    solution: Solution | None = None
    bracket: "Bracket | None" = None  # the bounds, unless it is exact


CorrectAnswers = Callable[[Stage], CorrectAnswer]


class Reference:
    """Works out each truth once, however many answers are judged by it. The search starts at ``guess``."""

    def __init__(self, question: Question, max_digits: int, guess: Answers | None = None) -> None:
        self.question, self.max_digits, self._guess = question, max_digits, guess
        self._ladders: dict[object, tuple[list[CorrectAnswers | TooLarge], Iterator[CorrectAnswers]]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Reference, (self.question, self.max_digits, self._guess)

    def correct_answers(self, level: Level, policy: Policy | Plan | None = None) -> CorrectAnswers:
        """The answer to the question, or else what a policy earns."""
        key = level is None, _frozen(policy)
        if key not in self._ladders:
            self._ladders[key] = [], self._tightening(policy, exactly=level is None)
        known, rest = self._ladders[key]
        try:
            while len(known) <= (level or 0) and (tighter := next(rest, None)):
                known.append(tighter)
        except TooLarge as error:
            known.append(error)
        if isinstance(found := known[min(level or 0, len(known) - 1)], TooLarge):
            raise TooLarge(found.cause, found.fix)
        return found

    def _tightening(self, own: Policy | Plan | None, *, exactly: bool) -> Iterator[CorrectAnswers]:
        mdp, criterion, *_ = question = self.question
        policy = question.followed if own is None else own
        if question.sweeps:
            yield _swept(question)
        elif exactly:
            limit = self.max_digits
            solution = answer(mdp, criterion, limit) if policy is None else follow(mdp, criterion, policy, limit)
            yield _solved(solution)
        else:
            guess = {} if own is not None else self._guess.guess() if self._guess else {"q_values": True}
            for bracket in tightening(mdp, criterion, policy, max_digits=self.max_digits, **guess):
                exact = bracket.solution
                yield (_bounded(bracket, criterion.minimize) if exact is None else _solved(exact))

    def after_sweep(self, k: Stage) -> CorrectAnswer:
        """The Q-values and actions that the values of sweep k lead to, which is how some books read "after sweep k"."""
        value = self.correct_answers(0)(k).value
        mdp, start = self.question.mdp, [shown(value(s)) for s in range(len(self.question.mdp.states))]
        return _of_step(mdp, value_iteration(mdp, start=start, sweeps=1).steps[1])._replace(value=value)


def _frozen(policy: Policy | Plan | None) -> object:
    if isinstance(policy, Plan):
        return tuple(map(_frozen, policy))
    return None if policy is None else tuple([(s, *chances.items()) for s, chances in policy.items()])


def _solved(solution: Solution) -> CorrectAnswers:
    @cache
    def at(k: Stage) -> CorrectAnswer:
        stage = solution if k is None else solution.stages[k]
        bias = stage.columns.get("bias")
        return CorrectAnswer(
            cache(lambda s: point(stage.value_at(s))),
            cache(lambda s: list(map(point, stage.q_at(s)))),
            cache(stage.best_at),
            bias and cache(lambda s: point(bias(s))),
            solution,
        )

    return at


def _bounded(bracket: "Bracket", minimize: bool) -> CorrectAnswers:
    def q(s: int) -> Sequence[Interval]:
        if (intervals := bracket.q_at(s)) is None:
            raise Undecided
        return intervals

    def best(s: int) -> Sequence[int]:
        if (intervals := bracket.q_at(s)) is None:
            return [int(bracket.actions[s])]
        sure = min(x.high for x in intervals) if minimize else max(x.low for x in intervals)
        return [a for a, x in enumerate(intervals) if (x.low <= sure if minimize else x.high >= sure)]

    def at(k: Stage) -> CorrectAnswer:
        if k not in (None, bracket.criterion.horizon):
            raise Undecided
        return CorrectAnswer(bracket.value_at, q, best, bracket=bracket)

    return at


def _swept(question: Question) -> CorrectAnswers:
    mdp, followed, last = question.mdp, question.followed, question.steps or 0
    options: Any = {"start": question.criterion.terminal_values, "in_place": question.in_place, "sweeps": last}
    run = value_iteration(mdp, **options) if followed is None else policy_evaluation(mdp, followed, **options)
    return cache(lambda k: _of_step(mdp, run.steps[last if k is None else k]))


def _of_step(mdp: MDP, step: Any) -> CorrectAnswer:
    values, q_values, best = (
        cache(lambda name=name: getattr(step, name)) for name in ("values", "q_values", "best_actions")
    )
    return CorrectAnswer(
        lambda s: point(values()[mdp.states[s]]),
        lambda s: list(map(point, q_values()[mdp.states[s]].values())),
        lambda s: list(map(mdp.numbered.action_names[s].index, best()[mdp.states[s]])),
    )
