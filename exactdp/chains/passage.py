"""First passage and return times: the sum until a goal, in a chain that is paid for its time."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

from exactdp.chains.explaining import worked
from exactdp.chains.following import may_end, read_followed, require_chances
from exactdp.chains.results import ChainResult
from exactdp.chains.search import as_chain, searching
from exactdp.chains.variance import Variance
from exactdp.criteria import MAX_DIGITS
from exactdp.criteria.until import Until
from exactdp.document.blocks import Block, Equation, Working, listed
from exactdp.document.figures import Figures
from exactdp.document.working import factor, weighted_sum
from exactdp.errors import Rejected, error_context
from exactdp.kernel.model import Action, Vector
from exactdp.kernel.questions import Claim
from exactdp.model import END, MDP, FrozenMap, State
from exactdp.model.arguments import States, read_count
from exactdp.model.goals import select
from exactdp.model.mdp import require_stationary
from exactdp.model.policies import GivenPolicy, Policy
from exactdp.model.stages import as_model
from exactdp.numbers import Value, to_fraction
from exactdp.trusted.answers import Answer
from exactdp.trusted.flows import Timing, require


class PassageCertificate(NamedTuple):
    """The question, and the evidence for a sum until a goal."""

    goal: frozenset[int]
    followed: Policy
    vectors: tuple[Vector, ...]  # the times, where they are infinite, and a rank
    denominator: int

    def checked(self, mdp: MDP) -> "PassageTimes":
        """The times, if the kernel accepts them."""
        require_chances(self.followed)
        require_stationary(mdp)
        require(self.goal <= set(range(mdp.numbered.size)))
        timing = Timing(mdp.numbered, Policy.read(mdp, self.followed), self.goal)
        return PassageTimes(mdp, timing, self.vectors, self.denominator)


class PassageTimes(FrozenMap[Value], ChainResult):
    """The expected time from each state to the goal, as the kernel accepted it. Infinite where that may be missed."""

    goal: tuple[State, ...]
    certificate: PassageCertificate
    _answer: Answer

    def __init__(self, mdp: MDP, timing: Timing, vectors: Sequence[Any], d: int, notes: tuple[str, ...] = ()) -> None:
        size = timing.models[0].size
        require(list(map(len, vectors)) == [size] * 3)
        x, infinite, rank = vectors
        answer = Answer(timing, Claim([[0] * size], [x], d, (), (), rank, infinite))
        super().__init__(mdp.numbered.by_state(answer.value_at))
        goal, claim = timing.goal, answer.claim
        kept = (claim.x[0], tuple(map(int, claim.infinite)), claim.rank)
        back = "From a state of the goal, this is the time to come back. The time to get there is 0."
        notes = (*(notes or mdp.notes), *[back] * any(s < len(mdp.states) for s in goal))
        vars(self).update(mdp=mdp, goal=tuple(map(mdp.numbered.state_name, sorted(goal))), notes=notes)
        vars(self).update(certificate=PassageCertificate(goal, Policy(timing.policy), kept, claim.d), _answer=answer)

    @cached_property
    def variance(self) -> Variance:
        """The variance of each finite number of steps."""
        return _PassageVariance(self)

    def quantity(self, most: int = 8) -> str:
        return f"expected {next(iter(self.columns))} until the next visit to {{{listed(self.goal, most)}}}"

    @property
    def columns(self) -> Mapping[str, Mapping[State, Value]]:
        return {"steps" if self.mdp.numbered.times is None else "time": self}

    def data(self) -> dict[str, Any]:
        return {"goal": list(map(str, self.goal)), "passage_times": self}

    def figures(self) -> Figures:
        return Figures(f"the {self.quantity()}", {"values": self}, called="passage")

    def explanation(self) -> Iterator[Block]:
        model, m = self._answer.posed.models[0].kernel_model, self._answer.value_at

        def equation(state: State, step: Action) -> Equation:
            onward = ((to_fraction(p), factor(m(t))) for p, t, _ in step if p and t != len(model) - 1)
            return worked("m", state, [[to_fraction(step[0][2])], weighted_sum(onward)], self[state])

        yield "With the time τ of a step, m(s) = τ + Σ P(s, t) m(t), over the states t outside the goal."
        yield Working(equation(state, own[0]) for state, own in zip(self.mdp.states, model) if own)
        yield "A time is infinite where the chain may get to a state from which no path leads to the goal."

    def __reduce__(self) -> tuple[Any, ...]:
        return PassageCertificate.checked, (self.certificate, self.mdp)


class _PassageVariance(Variance):
    """It is pickled as its times, which the kernel then checks again."""

    _times: PassageTimes

    def __init__(self, times: PassageTimes) -> None:
        super().__init__(times.mdp, times._answer, times.quantity(), {"goal": list(map(str, times.goal))}, times.notes)
        vars(self).update(_times=times)

    def __reduce__(self) -> tuple[Any, ...]:
        return _PassageVariance, (self._times,)


def passage_times(
    mdp: MDP, goal: States, policy: GivenPolicy | None = None, *, max_digits: int = MAX_DIGITS
) -> PassageTimes:
    """The expected number of steps to the goal, or the time if actions take time. From a goal state, to the next visit.

    >>> from exactdp import chain
    >>> passage_times(chain({"sun": {"sun": 0.6, "rain": 0.4}, "rain": {"sun": 0.1, "rain": 0.9}}), "sun")
    {'sun': Fraction(5, 1), 'rain': Fraction(10, 1)}
    """
    mdp, max_digits = as_model(mdp), read_count("max_digits", max_digits, 1)
    is_end = goal is END or (isinstance(goal, str) and goal == str(END) and goal not in (*mdp.labels, *mdp.states))
    with error_context("goal"):
        states = frozenset({len(mdp.states)}) if is_end and may_end(mdp) else select(mdp, goal)
    given, notes = read_followed(mdp, policy)
    with searching():
        timing = Timing(mdp.numbered, Policy.read(mdp, given), states)
        chain = as_chain(mdp, timing.models[0])
        until = Until(True, frozenset({chain.numbered.size - 1}))
        for _, vectors, d in until.search(chain, max_digits):
            with suppress(Rejected):
                return PassageTimes(mdp, timing, [vectors[x] for x in until.vector_names()], d, (*mdp.notes, *notes))
    raise AssertionError("the kernel refused every answer that the search found. This is a fault in exactdp.")
