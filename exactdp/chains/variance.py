"""The variance of a policy's return, by Sobel's equation in ``kernel/variance.py``."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import cycle
from typing import Any, Unpack

from gmpy2 import mpq

from exactdp.chains import graph
from exactdp.chains.following import read_followed, read_question_of
from exactdp.chains.results import ChainResult
from exactdp.chains.search import as_chain, searching
from exactdp.criteria import MAX_DIGITS, Question, solve
from exactdp.criteria.evaluation import follow
from exactdp.document.blocks import Block, Equation, Heading, Working
from exactdp.document.figures import Figures
from exactdp.document.working import Terms, applied, equal, factor, weighted_sum
from exactdp.errors import InvalidArgument
from exactdp.kernel.model import Rational, Vector
from exactdp.kernel.questions import HORIZON, TOTAL
from exactdp.kernel.variance import Chain, Moments, Spread, earlier, surprise
from exactdp.model import MDP, FrozenMap, State
from exactdp.model.policies import GivenPolicy, Plan
from exactdp.model.stages import Models, as_model, steps_of
from exactdp.numbers import Value, to_fraction
from exactdp.trusted import variance as checked
from exactdp.trusted.answers import Answer
from exactdp.trusted.flat import Stored


def _numerators(answer: Answer) -> Vector:
    """Of the values, where they are finite."""
    return answer.claim.bias if answer.posed.problem.kind == TOTAL else answer.claim.x[0]


def _ranks(mean: Answer, chain: Chain) -> list[int]:
    """With no discount, the fewest steps until the sum is at rest, or −1 where it may never be."""
    rows = list(map(graph.row_of, chain))
    recurrent, onward = [s for states in graph.recurrent(rows) for s in states], graph.successors(rows)
    paying = [s for s in recurrent if any(p and r for p, _, r in chain[s])]
    infinite = [s for s in range(len(chain)) if isinstance(mean.value_at(s), float)]
    unsettled = graph.leading_to(onward, [*paying, *infinite])
    return [-1 if s in unsettled else rank for s, rank in enumerate(graph.ranks(rows, recurrent))]


def _search(mdp: MDP, mean: Answer, max_digits: int) -> Spread:
    """The variance for ever is the value of the chain that is paid its surprises."""
    chain, x, d = checked.chain_of(mean, mean.posed.models[0]), _numerators(mean), mean.claim.d
    discount = mpq(mean.posed.problem.discount)
    rank = _ranks(mean, chain) if discount == 1 else [1] * len(chain)
    paid = [surprise(action, discount, x, x[s], d) if rank[s] > 0 else 0 for s, action in enumerate(chain)]
    model = [[[(p, t, paid[s]) for p, t, _ in action]] if rank[s] > 0 else [] for s, action in enumerate(chain)]
    w = solve(as_chain(mdp, Stored.of(model)).replace(discount=to_fraction(discount**2)), max_digits=max_digits)
    return Spread(x, d, _numerators(w), w.claim.d, rank)


class Variance(FrozenMap[Fraction], ChainResult):
    """The variance of the return from each state, and its ``mean``. A state whose sum may never settle is left out."""

    mean: Mapping[State, Fraction]
    _answer: Answer
    _words: str
    _question: Mapping[str, Any]
    _variances: Mapping[int, Fraction]

    def __init__(
        self,
        mdp: MDP,
        mean: Answer,
        words: str,
        question: Mapping[str, Any],
        notes: Sequence[str],
        max_digits: int = MAX_DIGITS,
    ) -> None:
        """``mean`` is of a model with one action in each state, and ``words`` and ``question`` say what it sums."""
        if any(step.numbered.times is not None for step in steps_of(mdp, 1)):
            raise InvalidArgument(
                "the model's actions take time, and a variance may depend on more than their mean durations.",
                "Use a model without times or rates.",
            )
        with searching():
            has_horizon = mean.posed.problem.kind == HORIZON
            w = checked.over_horizon(mean) if has_horizon else checked.for_ever(mean, _search(mdp, mean, max_digits))
        settled = {state: s for s, state in enumerate(mdp.states) if s in w}
        super().__init__({state: w[s] for state, s in settled.items()})
        left_out = ["From the states that are left out, the sum may never settle, so it has no variance."]
        vars(self).update(mdp=mdp, notes=tuple(dict.fromkeys([*notes, *left_out * (len(self) < len(mdp.states))])))
        vars(self).update(mean=FrozenMap({state: mean.value_at(s) for state, s in settled.items()}))
        vars(self).update(_answer=mean, _words=words, _question=question, _variances=w)

    def quantity(self, most: int = 8) -> str:
        return f"mean and variance of the {self._words.removeprefix('expected ')}"

    @property
    def columns(self) -> Mapping[str, Mapping[State, Value]]:
        return {"mean": self.mean, "variance": self}

    def data(self) -> dict[str, Any]:
        return {**self._question, "mean": self.mean, "variance": self}

    def figures(self) -> Figures:
        return Figures(f"the {self.quantity()}", {"values": self, "mean": self.mean}, called="variance")

    def explanation(self) -> Iterator[Block]:
        mean = self._answer
        yield (
            "With the mean V, an outcome's surprise is u = r + γ V(next state) − V(s). The variance is "
            "W(s) = Σ p (u · u + γ · γ · W(next state))."
        )
        problem = mean.posed.problem
        if problem.kind != HORIZON:
            v, w = ([own(s) for s in range(len(problem.goal))] for own in (mean.value_at, self._variances.get))
            yield self._working(mean.posed.models[0], Moments(v, w), Moments(v, w))  # type: ignore[arg-type]
        later = Moments(problem.final, [0] * len(problem.final))
        for k, (chain, model) in enumerate(zip(checked.steps_of(mean), cycle(mean.posed.models[::-1])), 1):
            yield Heading(f"With {k:,} to go")
            yield self._working(model, now := earlier(chain, problem.discount, later), later)
            later = now

    def _working(self, model: Stored, now: Moments, later: Moments) -> Working:
        problem = self._answer.posed.problem
        discount = to_fraction(problem.discount)

        def outcome(s: int, t: int, r: Rational) -> Terms:
            u = factor(to_fraction(r + discount * later.mean[t] - now.mean[s]))
            return ["(", *u, " · ", *u, " + ", *weighted_sum([(discount**2, [to_fraction(later.variance[t])])]), ")"]

        def equation(s: int, state: State) -> Equation:
            outcomes = [(to_fraction(p), outcome(s, t, r)) for p, t, r in model.kernel_model[s][0] if p]
            return equal(applied("W", state), weighted_sum(outcomes), [to_fraction(now.variance[s])])

        acting = (s for s in self._variances if model.kernel_model[s] and not problem.goal[s])
        return Working([equation(s, self.mdp.states[s]) for s in acting if s < len(self.mdp.states)])

    def __reduce__(self) -> tuple[Any, ...]:
        return Variance, (self.mdp, self._answer, self._words, self._question, self.notes)


def variance(
    mdp: Models, policy: GivenPolicy | Plan | None = None, *, max_digits: int = MAX_DIGITS, **question: Unpack[Question]
) -> Variance:
    """The variance of the policy's return from each state: for ever, over a horizon or until a goal.

    >>> from exactdp import chain
    >>> variance(chain({"toss": {"toss": "5/6", "six": "1/6"}, "six": {}}, rewards={"toss": 1}))
    {'toss': Fraction(30, 1), 'six': Fraction(0, 1)}
    """
    (mdp := as_model(mdp)).numbered.require_reward_choice()
    if not mdp.numbered.has_reward:
        fix = "Give it some. For the steps to a goal, use passage_times(mdp, goal).variance (--passage GOAL)."
        raise InvalidArgument("a variance is of a sum of rewards, and the model has none.", fix)
    criterion = read_question_of(mdp, policy, question)
    if criterion.has_bias or not criterion.counts_rewards:
        raise InvalidArgument("a variance is of a sum of rewards.", "Leave average and reach out.")
    followed, notes = read_followed(mdp, policy, criterion.horizon, criterion)
    with searching():
        mean = follow(mdp, criterion, criterion.read_policy(mdp, followed), max_digits)
    return Variance(
        mdp, mean, criterion.quantity(mdp), criterion.undirected_data(mdp), (*mdp.notes, *notes), max_digits
    )
