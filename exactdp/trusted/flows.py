"""Where a policy goes: from a stored model, policy and start to the checks of ``kernel/flows.py``, and back."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from fractions import Fraction
from functools import cache, cached_property
from itertools import cycle, groupby, zip_longest
from typing import NamedTuple

from gmpy2 import mpq

from exactdp.errors import Rejected
from exactdp.kernel import classes, flows, questions
from exactdp.kernel.bellman import mixture
from exactdp.kernel.classes import Partition
from exactdp.kernel.flows import Table
from exactdp.kernel.model import Action, Model, RandomPolicy, Rational, Vector
from exactdp.trusted.changes import Chances, leaking, padded
from exactdp.trusted.conversion import Quotients, Value, for_kernel, to_fraction, to_value
from exactdp.trusted.flat import Stored
from exactdp.trusted.naming import PAYOFF, ActionName, Named, State
from exactdp.trusted.questions import Posed, Question

ByAction = Mapping[State, Mapping[ActionName, Value]]
Start = Mapping[int, Fraction]  # the chance of each state that the process may start in


def require(accepted: bool) -> None:
    """Refuse what the kernel doesn't accept."""
    if not accepted:
        cause = "what the certificate claims doesn't follow from the model."
        raise Rejected(cause, "It was altered, or belongs to another model.")


class Flow(NamedTuple):
    """The evidence for a long run or for visits. The kernel reads y and z with the start times ``denominator``."""

    y: Vector
    z: Vector
    rank: Sequence[int]
    denominator: int

    def admitted(self, size: int) -> "Flow":
        """A copy that nobody can alter, of exact numbers alone."""
        y, z = for_kernel(self.y), for_kernel(self.z)
        *rank, d = for_kernel([*self.rank, self.denominator], integers=True)
        if {len(y), len(z), len(rank)} != {size} or d <= 0:
            raise Rejected("the certificate's vectors don't fit the model.", "It belongs to another one.")
        return Flow(y, z, tuple(rank), d)


class Process:
    """A kernel model through which probability flows. It stays in the ``stops``, as in any terminal state."""

    def __init__(self, model: Model, stops: Collection[int] = ()) -> None:
        self.model: Model = tuple([() if s in stops else tuple(map(tuple, own)) for s, own in enumerate(model)])
        self.size = len(model)

    @cached_property
    def network(self) -> flows.Network:
        """The model with its moves grouped by where they arrive, which the kernel checks."""
        groups: list[list[int]] = [[] for _ in self.model]
        place = []
        for i, t in enumerate([t for actions in self.model for action in actions for _, t, _ in action]):
            place.append(len(groups[t]))
            groups[t].append(i)
        return flows.network(self.model, groups, place)

    def start(self, initial: Start, times: Rational = 1) -> list[Rational]:
        """A multiple of the start, as a vector. It must be a distribution."""
        chances = [mpq(initial[s]) if s in initial else 0 for s in range(self.size)]
        require(flows.is_law(chances, self.size))
        return [chance * times for chance in chances]

    def chances(self, policy: Chances) -> RandomPolicy:
        """A stored policy, as the kernel takes it. A state that it leaves out takes its first action."""
        drawn = [policy.get(s, {0: Fraction(1)}) for s in range(self.size)]
        return [[mpq(p[a]) if a in p else 0 for a in range(len(own))] for p, own in zip(drawn, self.model)]


def in_ticks(model: Model, times: Table) -> Model:
    """Schweitzer's transformation: in a tick of the shortest time, an action ends, and pays, with chance tick/τ."""
    tick = mpq(min([time for own in times for time in own], default=1))

    def ticking(s: int, action: Action, ends: Rational) -> Action:
        return action if ends == 1 else [*[(p * ends, t, r) for p, t, r in action], (1 - ends, s, 0)]

    return [[ticking(s, action, tick / time) for action, time in zip(model[s], times[s])] for s in range(len(model))]


def weighted(policy: RandomPolicy, weights: Table) -> RandomPolicy:
    """The policy whose chances are in proportion to π(a | s) w(s, a). By the times, it is the policy in ticks."""
    products = [[mpq(p) * weights[s][a] for a, p in enumerate(own)] for s, own in enumerate(policy)]
    return [[x / total for x in own] for own, total in zip(products, map(sum, products))]


def process_of(stored: Named, stops: Collection[int] = (), model: Model | None = None) -> Process:
    """The stored model, or one made from it. END is there, reached or not, and a state that pays off is terminal."""
    paying = {s for s, names in enumerate(stored.action_names) if names == (PAYOFF,)}
    return Process(padded(model or stored.kernel_model, len(stored.states) + 1), paying.union(stops))


def _sealed(partition: Partition) -> Partition:
    listed, entry = ([for_kernel(own, integers=True) for own in x] for x in (partition.classes, partition.entry))
    return Partition._make([listed, *[for_kernel(vector, integers=True) for vector in partition[1:-1]], entry])


def classified(stored: Named, policy: Chances, partition: Partition) -> list[tuple[Sequence[int], bool, int]]:
    """Each class of states that lead to each other, whether it is recurrent, and its period."""
    process, c = process_of(stored), _sealed(partition)
    onward = classes.successors(process.model, process.chances(policy))
    require(classes.is_partition(onward, c))
    return [(own, classes.is_closed(onward, c, own), classes.period(onward, c, own)) for own in c.classes]


class Walk:
    """A step for each of the plan's policies, in the one model or in that step's own. Any ``d`` gives the same."""

    def __init__(self, models: Sequence[Named], plan: Sequence[Chances], question: Question, start: Start, d: int):
        require(len(plan) == question.horizon and (len(models) == 1 or len(models) >= len(plan)) and d > 0)
        process_for = cache(lambda stored: process_of(stored, question.goal | question.avoid))
        self._first, (self._d,) = models[0], for_kernel([d], integers=True)
        self._sums = {s: dict.fromkeys(self._first.action_names[s], mpq(0)) for s in self._first.acting.values()}
        x: Vector = process_for(self._first).start(start, d)
        for (stored, policy), run in groupby(zip(cycle(models), plan)):
            process = process_for(stored)
            chances = process.chances(policy)
            require(flows.is_plan(process.network, [chances]))
            visits, x = flows.passage(process.network, mpq(question.discount), [chances for _ in run], x)
            for s in stored.acting.values():
                sums = self._sums.setdefault(s, {})
                for name, count in zip_longest(stored.action_names[s], visits[s], fillvalue=0):  # none in the goal
                    sums[name] = sums.get(name, 0) + count
        self.chance_at = Quotients(x, d).at  # of being in a state at the end, discounted

    def visits(self) -> ByAction:
        """How often each action is taken, discounted."""
        named, sums = self._first.mapping, sorted(self._sums.items())
        counts = [(s, [(name, to_value((x, self._d))) for name, x in own.items()]) for s, own in sums]
        return named([(self._first.states[s], named(own)) for s, own in counts])


class LongRun:
    """A policy's chain, whose share of the steps is the model's share of time. No ``start`` stands for any."""

    def __init__(self, stored: Named, policy: Chances) -> None:
        process = process_of(stored, model=in_ticks(stored.kernel_model, stored.durations) if stored.times else None)
        (*model, _), (*chances, _) = process.model, process.chances(policy)
        chances = [*weighted(chances, stored.durations)] if stored.times else chances
        may_end = stored.size > len(model) and any(len(model) in own for own in classes.successors(model, chances))
        # An END that is never entered mustn't count as a recurrent class, so it leads on.
        self.stored, self.process = stored, Process([*model, [] if may_end else [[(1, 0, 0)]]])
        self.chances = [*chances, [] if may_end else [1]]

    def shares(self, start: Start | None, flow: Flow) -> Callable[[int], Fraction]:
        """Each state's share of time."""
        y, z, rank, d = flow.admitted(self.process.size)
        initial = self.process.start({0: Fraction(1)} if start is None else start, d)
        require(flows.is_long_run(self.process.network, self.chances, initial, y, z, rank))
        require(start is not None or flows.is_unichain(self.process.model, self.chances, rank))
        return Quotients(y, d).at

    def frequencies(self, start: Start | None, flow: Flow) -> ByAction:
        """How often each action is taken, per unit of time."""
        y, times = self.shares(start, flow), self.stored.durations
        return self.stored.by_action(lambda s: [y(s) * (to_fraction(p) / t) for p, t in zip(self.chances[s], times[s])])


class Visits:
    """A policy's chain with one discount, up to the question's goal."""

    def __init__(self, stored: Named, policy: Chances, question: Question) -> None:
        model: Stored = stored
        discount: Rational = question.discount
        if question.kind == questions.DISCOUNTED_BY_ACTION:
            model, discount = leaking(stored, question.discounts(stored), len(stored.states))
        self.stored, self.discount = stored, mpq(discount)
        self.process = process_of(stored, question.goal | question.avoid, model.kernel_model)
        self.chances = self.process.chances(policy)

    def counts(self, start: Start, flow: Flow, partition: Partition) -> ByAction:
        """How often each action is taken. The ``partition`` is read only if there is no discount."""
        y, _, rank, d = flow.admitted(self.process.size)
        m, initial = self.process.network, self.process.start(start, d)
        found = classes.counts(m, self.discount, self.chances, initial, y, rank, _sealed(partition))
        require(found.valid)
        finite = Quotients(found.finite, d).at

        def by_action(s: int) -> list[Value]:
            chances = self.chances[s] or [0] * len(self.stored.action_names[s])  # in the goal, none is taken
            return [math.inf if p and found.endless[s] else finite(s) * to_fraction(p) for p in chances]

        return self.stored.by_action(by_action)


class _Arrival(Question):
    kind, minimize = questions.UNTIL, True

    def __init__(self, arrived: int) -> None:
        self.goal = frozenset({arrived})


class Timing(Posed):
    """Passage times, as the sum until a goal in a chain that is paid for its time.

    Each step into the goal leads to one added state instead, after END, so a goal state's value is its return time.
    """

    def __init__(self, stored: Named, policy: Chances, goal: frozenset[int]) -> None:
        self.policy, self.goal = policy, goal
        super().__init__([stored], _Arrival(len(stored.states) + 1))

    def _prepared(self, stored: Named) -> Stored:
        process, times, (arrived,) = process_of(stored), stored.by_time(mpq), self.question.goal
        chances, goal = process.chances(self.policy), self.goal

        def step(s: int) -> list[Action]:
            if not process.model[s]:  # a terminal state is there again a step later, or in no time
                return [[(1, arrived, 0 if stored.times else 1)]] if s in goal else []
            time = sum([p * own for p, own in zip(chances[s], times[s])])
            return [[(p, arrived if t in goal else t, time) for p, t, _ in mixture(process.model[s], chances[s])]]

        return Stored.of([*map(step, range(arrived)), []])
