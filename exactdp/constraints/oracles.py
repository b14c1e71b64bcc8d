"""For each criterion: a policy's exact totals, the best policy at given prices, and one policy that does as a mix."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from math import ceil, lcm
from typing import TYPE_CHECKING, NamedTuple

from gmpy2 import mpq

from exactdp.chains import graph, search
from exactdp.constraints.columns import Choice, Column, inner
from exactdp.constraints.setting import Aim, Setting
from exactdp.constraints.solution import Bound, Ticket
from exactdp.engine import discounted, long_run
from exactdp.engine.exact.flows import stationary
from exactdp.engine.graph.components import Components, components, recurrent_classes
from exactdp.engine.horizon import Rows, induction
from exactdp.engine.limits import SMALL, Budget
from exactdp.engine.task import Task
from exactdp.errors import InvalidArgument, quoted
from exactdp.kernel.discounted import gaps
from exactdp.kernel.flows import Table
from exactdp.kernel.long_run import Expansion, gap
from exactdp.kernel.model import Rational, Vector
from exactdp.kernel.scaling import Row, dot
from exactdp.model.policies import Plan, Policy
from exactdp.numbers import to_fraction
from exactdp.trusted.flows import Flow

if TYPE_CHECKING:
    from exactdp.constraints.guessing import Guesser

Mix = Sequence[tuple[Rational, Column]]


class Best(NamedTuple):
    """The best policy at some prices, the bound that it attains, and how many other actions tie with its own."""

    choice: Choice
    value: Rational
    bound: Bound
    ties: Iterable[int]  # by state, counted only if they are read


class Oracle(ABC):
    """Exact answers about a setting's deterministic policies, which have a total for each aim."""

    def __init__(self, setting: Setting, aims: Sequence[Aim], max_digits: int) -> None:
        self.setting, self.max_digits, self.model, self.start = setting, max_digits, setting.model, setting.start
        self.tables = [setting.table(aim.name, aim.sign) for aim in aims]
        self.finals = [[aim.sign * mpq(x) for x in setting.recast.problem(aim, ()).final] for aim in aims]
        self.discount, self.rows = to_fraction(setting.discount), [list(map(graph.row_of, own)) for own in self.model]
        self.states, self.going = range(len(self.model)), [s for s, own in enumerate(self.model) if own]
        usual = [kept.index(a) if kept else 0 for kept, a in zip(setting.actions, setting.usual)]
        self.usual: Choice = usual if setting.horizon is None else [usual] * setting.horizon

    @cached_property
    def guesser(self) -> "Guesser | None":
        """The same in floats, unless the setting is small. Then SciPy stays unloaded."""
        if len(self.going) * (self.setting.horizon or 1) > SMALL * (1 if self.setting.horizon is None else SMALL):
            from exactdp.constraints.guessing import Guesser

            with suppress(OverflowError):
                return Guesser(self.setting, self.tables, self.finals)
        return None

    @abstractmethod
    def column(self, choice: Choice) -> Column:
        """A policy's totals."""

    @abstractmethod
    def _best(self, paid: Rows, weights: Vector, start: Choice) -> Best | Column:
        """The engine's optimum of these rows' rewards, which have these weights, or a loop that gains for ever."""

    @abstractmethod
    def lottery(self, mix: Mix) -> list[Ticket]:
        """Policies that have the mix's totals: one, if that will do."""

    def best(self, weights: Vector, start: Choice) -> Best | Column:
        """The optimum of a weighted sum of the aims. Whole weights keep the long denominator of prices out of it."""
        d = lcm(*[w.denominator for w in weights])
        whole = [(w * d).numerator for w in weights]

        def paid(row: Row, *each: Rational) -> Row:
            (scale, _, terms), reward = row, inner(whole, each)
            q = int(reward.denominator)
            return scale * q, scale * reward.numerator, terms if q == 1 else [(w * q, t) for w, t in terms]

        rows = [list(map(paid, *own)) for own in zip(self.rows, *self.tables)]
        found = self._best(rows, whole, self.guesser.choice(weights, start) if self.guesser else start)
        if isinstance(found, Column):
            return found
        vectors, e = found.bound
        return found._replace(value=mpq(found.value) / (d * e), bound=Bound(vectors, d * e))

    def better(self, weights: Vector, level: Rational, start: Choice) -> Best | Column:
        """A column that beats the level, or else the optimum that shows there is none."""
        found = self.best(weights, start)
        return self.column(found.choice) if isinstance(found, Best) and found.value > level else found

    def _chances(self, choice: Choice) -> list[list[int]]:
        return [[int(a == chosen) for a in range(len(own))] for own, chosen in zip(self.model, choice)]

    def _spread(self, parts: Sequence[tuple[Rational, Choice, Vector]]) -> list[list[Rational]]:
        """The sum of weight · y(s), at the action that the choice takes in s."""
        x: list[list[Rational]] = [[0] * len(own) for own in self.model]
        for weight, choice, y in parts:
            for s in self.going:
                x[s][choice[s]] += weight * y[s]
        return x

    def _drawing(self, x: Table, elsewhere: Table) -> Table:
        """The policy that draws in proportion to x, wherever that isn't 0."""
        return [[mpq(n) / sum(own) if n else 0 for n in own] if any(own) else other for own, other in zip(x, elsewhere)]


class _Stationary(Oracle):
    """What the criteria without a horizon share."""

    def _taken(self, choice: Choice) -> list[Row]:
        return [own[a] if own else (1, 0, [(1, s)]) for s, own, a in zip(self.states, self.rows, choice)]

    def _task(self, paid: Rows) -> Task:
        return Task(self.setting.mdp, self.going, self.discount, False, self.max_digits, instead=paid)

    def _counted(self, choice: Choice, flow: Flow, *, is_loop: bool = False) -> Column:
        sums = (sum([flow.y[s] * table[s][choice[s]] for s in self.going]) for table in self.tables)
        return Column(choice, [mpq(x) / flow.denominator for x in sums], flow, is_loop)

    def _merged(self, mix: Mix) -> tuple[Table, Vector, int]:
        """The mix's visits by action and by state, over one denominator."""
        shares = [mpq(weight) / column.flow.denominator for weight, column in mix]
        d = lcm(*[share.denominator for share in shares])
        parts = [((share * d).numerator, column.choice, column.flow.y) for share, (_, column) in zip(shares, mix)]
        return self._spread(parts), [sum([weight * y[s] for weight, _, y in parts]) for s in self.states], d


class _Loop(Exception):
    """A policy, and a recurrent class of it."""


class _Ending(Task):
    """From a policy that ends, an improvement ends too, unless it finds a loop that gains."""

    def evaluate(self, policy: Sequence[int], order: Components | None) -> tuple[list[Rational], int]:
        rows = self.rows_of(policy, self.states)
        for loop in recurrent_classes(rows, order := components(rows, self.states))[0]:
            raise _Loop(policy, sorted(loop))
        return super().evaluate(policy, order)


class SumOracle(_Stationary):
    """The discounted sum, and the sum of a task that ends."""

    def column(self, choice: Choice) -> Column:
        flow = search.visits(self._taken(choice), self.going, self.setting.discount, self.start, self.max_digits)
        return self._counted(choice, flow)

    def _best(self, paid: Rows, weights: Vector, start: Choice) -> Best | Column:
        task = _Ending(*self._task(paid)) if self.setting.ends else self._task(paid)
        try:
            (choice,), vectors, d = next(discounted.improving(task, start))
        except _Loop as loop:
            choice, states = loop.args
            y, d = stationary(self._taken(choice), states, Budget(self.max_digits)).common()
            return self._counted(choice, Flow(y, (), (), d), is_loop=True)
        x = vectors["values"]
        ties = (gaps(paid[s], self.discount, x, d, x[s]).count(0) - 1 for s in self.going)
        return Best(choice, inner(self.start, x), Bound((x,), d), ties)

    def lottery(self, mix: Mix) -> list[Ticket]:
        x, y, d = self._merged(mix)
        chances, rank = self._drawing(x, self._chances(mix[0][1].choice)), [0] * len(y)
        if self.setting.ends:
            rank = graph.ranks(graph.rows_of(self.model, chances), set(self.states).difference(self.going))
            for s in (s for s in self.going if rank[s] == 0 and y[s]):
                raise InvalidArgument(
                    f"policies do better and better by entering the loop through {quoted(self.setting.mdp.states[s])} "
                    "more rarely and staying longer, and none was found that does best.",
                    "Use a discount below 1, or a horizon.",
                )
        return [Ticket(Fraction(1), self.setting.policy(chances), Flow(y, [0] * len(y), rank, d))]


class AverageOracle(_Stationary):
    """The long-run average."""

    def column(self, choice: Choice) -> Column:
        classes = graph.recurrent(rows := self._taken(choice))
        return self._counted(choice, search.long_run(rows, classes, self.start, self.max_digits))

    def _best(self, paid: Rows, weights: Vector, start: Choice) -> Best:
        (choice,), vectors, d = next(long_run.improving(self._task(paid), start))
        e = Expansion(vectors["gain"], vectors["bias"], (), d)
        ties = ([gap(row, e, s) for row in paid[s]].count(0) - 1 for s in self.going)
        return Best(choice, inner(self.start, e.g), Bound((e.g, _lifted(paid, e)), d), ties)

    def lottery(self, mix: Mix) -> list[Ticket]:
        """Where the mix passes only for a while, draw in proportion to its visits (Hordijk and Kallenberg)."""
        x, y, d = self._merged(mix)
        passing = self._spread([(mpq(weight) / c.flow.denominator, c.choice, c.flow.z) for weight, c in mix])
        chances = self._drawing([own if any(own) else z for own, z in zip(x, passing)], self._chances(mix[0][1].choice))
        rows = graph.rows_of(self.model, chances)
        if len(classes := graph.recurrent(rows)) == 1:
            flow = Flow(y, [0] * len(y), graph.ranks(rows, classes[0][:1]), d)
        else:
            flow = mix[0][1].flow if len(mix) == 1 else search.long_run(rows, classes, self.start, self.max_digits)
        if all(own * d == mixed * flow.denominator for own, mixed in zip(flow.y, y)):
            return [Ticket(Fraction(1), self.setting.policy(chances), flow)]
        return [Ticket(to_fraction(weight), self.setting.policy(self._chances(c.choice)), c.flow) for weight, c in mix]


def _lifted(rows: Rows, e: Expansion) -> Vector:
    """The bias, plus enough times the gain that g + h ≥ r + Ph holds for the actions that lose gain, too."""
    enough = 0
    for s, own in enumerate(rows if len(set(e.g)) > 1 else ()):
        for scale, reward, terms in own:
            if loss := scale * e.g[s] - dot(terms, e.g):
                enough = max(enough, ceil(mpq(reward * e.d + dot(terms, e.h) - scale * (e.g[s] + e.h[s])) / loss))
    return [h + enough * g for g, h in zip(e.g, e.h)]


class HorizonOracle(Oracle):
    """The sum of a number of steps."""

    def column(self, choice: Choice) -> Column:
        """Its flow is the discounted distribution before each step."""
        *stages, last = stages_of(self.setting, [self._chances(policy) for policy in choice])
        x = self._spread([(1, policy, stage) for policy, stage in zip(choice, stages)])
        pairs = zip(self.tables, self.finals)
        return Column(choice, [sum(map(inner, x, table)) + inner(last, v) for table, v in pairs], stages)

    def _best(self, paid: Rows, weights: Vector, start: Choice) -> Best:
        final, budget = [inner(weights, each) for each in zip(*self.finals)], Budget(self.max_digits)
        found = induction(self.setting.mdp, lambda _: paid, self.discount, False, len(start), final, budget)
        policies, vectors, d = next(found)
        v = list(vectors.values())
        ties = (gaps(paid[s], self.discount, x, d, y[s]).count(0) - 1 for x, y in pairwise(v) for s in self.going)
        return Best(policies[::-1], inner(self.start, v[-1]), Bound(tuple(v[1:]), d), ties)

    def lottery(self, mix: Mix) -> list[Ticket]:
        def policy(k: int) -> Policy:
            x = self._spread([(weight, column.choice[k], column.flow[k]) for weight, column in mix])
            return self.setting.policy(self._drawing(x, self._chances(mix[0][1].choice[k])))

        return [Ticket(Fraction(1), Plan(map(policy, range(len(self.usual)))), None)]


def stages_of(setting: Setting, plan: Sequence[Table]) -> list[Vector]:
    """The discounted distribution before each step of a plan, and after the last."""
    stages: list[Vector] = [setting.start]
    for chances in plan:
        after = [0 if own else mass for own, mass in zip(setting.model, stages[-1])]
        for mass, actions, own in zip(stages[-1], setting.model, chances):
            for flow, action in ((mass * chance, action) for chance, action in zip(own, actions) if chance and mass):
                for p, t, _ in action:
                    after[t] += flow * p
        stages.append([setting.discount * mass for mass in after])
    return stages


def oracle_of(setting: Setting, aims: Sequence[Aim], max_digits: int) -> Oracle:
    """The one for the setting's criterion."""
    kind = HorizonOracle if setting.horizon is not None else AverageOracle if setting.criterion.has_bias else SumOracle
    return kind(setting, aims, max_digits)
