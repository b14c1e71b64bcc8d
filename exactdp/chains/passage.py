"""First passage and return times: the sum until a goal, in a chain that is paid for its time."""

from collections.abc import Iterator, Mapping, Sequence
from enum import Enum
from functools import cached_property
from typing import Any, NamedTuple

from gmpy2 import mpq

from exactdp.chains.explaining import worked
from exactdp.chains.following import read_followed, require_chances, unproved
from exactdp.chains.process import may_end, process_of
from exactdp.chains.results import ChainResult
from exactdp.chains.variance import Variance
from exactdp.criteria import MAX_DIGITS, Solution
from exactdp.criteria.criterion import Asked
from exactdp.criteria.solving import first_accepted
from exactdp.criteria.until import Until
from exactdp.document.blocks import Block, Equation, Working, listed
from exactdp.document.figures import Figures
from exactdp.document.working import factor, weighted_sum
from exactdp.engine.evidence import Evidence
from exactdp.errors import error_context
from exactdp.kernel.bellman import mixture
from exactdp.kernel.model import Action, Vector
from exactdp.memory import gc_paused
from exactdp.model import END, MDP, STEP, FrozenMap, State
from exactdp.model.arguments import States, read_count
from exactdp.model.derived import derived
from exactdp.model.goals import select
from exactdp.model.mdp import require_stationary
from exactdp.model.policies import GivenPolicy, Policy
from exactdp.model.stages import as_model
from exactdp.numbers import Value, to_fraction


class _Added(Enum):
    ARRIVED = "arrived"


class PassageCertificate(NamedTuple):
    """The question, and the evidence for a sum until a goal."""

    goal: frozenset[int]
    followed: Policy
    vectors: tuple[Vector, ...]
    denominator: int

    def checked(self, mdp: MDP) -> "PassageTimes":
        """The times, if the kernel accepts them."""
        require_chances(self.followed)
        chain, until = _timing(mdp, self.goal, followed := Policy.read(mdp, self.followed))
        vectors = dict(zip(until.vector_names(), self.vectors))
        evidence = Evidence(([0] * chain.numbered.size,), vectors, self.denominator)
        return PassageTimes(mdp, self.goal, followed, until.checked(chain, evidence))


def _timing(mdp: MDP, goal: frozenset[int], policy: Policy) -> tuple[MDP, Until]:
    """Each step into the goal leads to one added state instead, so a goal state's value is its return time."""
    require_stationary(mdp)
    process, arrived, times = process_of(mdp), len(mdp.states) + 1, mdp.numbered.durations

    def step(s: int, actions: Sequence[Action], chances: Vector) -> list[Action]:
        if not actions:  # a terminal state is there again a step later
            return [[(1, arrived, int(mdp.numbered.times is None))]] if s in goal else []
        time = sum([p * mpq(own) for p, own in zip(chances, times[s]) if p])
        return [[(p, arrived if t in goal else t, time) for p, t, _ in mixture(actions, chances)]]

    model = [step(s, *own) for s, own in enumerate(zip(process.model, process.chances(policy)))]
    added = [*[END] * (mdp.numbered.size == len(mdp.states)), _Added.ARRIVED]
    chain = derived(mdp, model, [(STEP,) * len(own) for own in model], added)
    return chain.replace(minimize=True), Until(True, frozenset({arrived}))


class PassageTimes(FrozenMap[Value], ChainResult):
    """The expected time from each state to the goal, as the kernel accepted it. Infinite where that may be missed."""

    goal: tuple[State, ...]
    certificate: PassageCertificate
    _solution: Solution

    def __init__(
        self, mdp: MDP, goal: frozenset[int], policy: Policy, solution: Solution, notes: tuple[str, ...] = ()
    ) -> None:
        if not goal <= set(range(mdp.numbered.size)):
            raise unproved()
        super().__init__(mdp.numbered.by_state(solution.value_at))
        _, vectors, d = solution.certificate.evidence
        vars(self).update(mdp=mdp, goal=tuple(map(mdp.numbered.state_name, sorted(goal))), notes=notes or mdp.notes)
        vars(self).update(certificate=PassageCertificate(goal, policy, tuple(vectors.values()), d), _solution=solution)

    @cached_property
    def variance(self) -> Variance:
        """The variance of each finite number of steps."""
        return Variance(self.mdp, self._solution, self.quantity(), {"goal": list(map(str, self.goal))}, self.notes)

    def quantity(self, most: int = 8) -> str:
        return f"expected {next(iter(self.columns))} until the next visit to {{{listed(self.goal, most)}}}"

    @property
    def columns(self) -> Mapping[str, Mapping[State, Value]]:
        return {"steps" if self.mdp.numbered.times is None else "time": self}

    def data(self) -> dict[str, Any]:
        return {"goal": list(map(str, self.goal)), "passage_times": self}

    def figures(self) -> Figures:
        return Figures(f"the {self.quantity()}", {"values": self})

    def explanation(self) -> Iterator[Block]:
        model, m = self._solution.model.numbered.kernel_model, self._solution.value_at

        def equation(state: State, step: Action) -> Equation:
            onward = ((to_fraction(p), factor(m(t))) for p, t, _ in step if p and t != len(model) - 1)
            return worked("m", state, [[to_fraction(step[0][2])], weighted_sum(onward)], self[state])

        yield "With the time τ of a step, m(s) = τ + Σ P(s, t) m(t), over the states t outside the goal."
        yield Working(equation(state, own[0]) for state, own in zip(self.mdp.states, model) if own)
        yield "A time is infinite where the chain may get to a state from which no path leads to the goal."

    def __reduce__(self) -> tuple[Any, ...]:
        return PassageCertificate.checked, (self.certificate, self.mdp)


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
    with gc_paused():
        chain, until = _timing(mdp, states, followed := Policy.read(mdp, given))
        solution = first_accepted(Asked(chain, until), max_digits)
        return PassageTimes(mdp, states, followed, solution, (*mdp.notes, *notes))
