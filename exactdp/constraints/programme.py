"""A question as a pair of linear programmes (Puterman, Markov Decision Processes).

The primal's variables are values, and the dual's are visits. Both solutions come from one checked certificate.
"""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from math import ceil
from typing import Any, NamedTuple, Unpack

from gmpy2 import mpq

from exactdp.chains import graph
from exactdp.chains.following import read_start
from exactdp.constraints.oracles import stages_of
from exactdp.constraints.solution import ConstrainedSolution
from exactdp.constraints.solving import Limits, best_within, read_limits, read_setting
from exactdp.criteria import MAX_DIGITS, Question
from exactdp.criteria.timed_average import shortest_time
from exactdp.display import Displayable
from exactdp.document.figures import Figures
from exactdp.engine.exact import flows as engine
from exactdp.engine.limits import Budget
from exactdp.kernel.flows import spread
from exactdp.kernel.model import Rational
from exactdp.memory import gc_paused
from exactdp.model import MDP, FrozenMap
from exactdp.model.draft import PAYOFF
from exactdp.model.stages import as_model
from exactdp.numbers import to_fraction


class Variable(NamedTuple):
    """Such as x(L, Deliver)."""

    symbol: str
    names: tuple[object, ...] = ()

    def __repr__(self) -> str:
        return f"{self.symbol}({', '.join(map(str, self.names))})" if self.names else self.symbol


Sum = Mapping[Variable, Fraction]  # the coefficient of each variable


class Constraint(NamedTuple):
    """``left``, then one of =, ≤ and ≥, and then ``right``."""

    left: Sum
    relation: str
    right: Fraction


class Programme(NamedTuple):
    """A linear programme, with an optimal solution."""

    minimize: bool
    objective: Sum
    constraints: Mapping[Variable, Constraint]  # by the variable of the other programme that goes with each
    nonnegative: tuple[Variable, ...]
    solution: Mapping[Variable, Fraction]

    def value(self, terms: Sum) -> Fraction:
        """A sum at the solution."""
        return sum((factor * self.solution[x] for x, factor in terms.items()), Fraction(0))

    def is_feasible(self) -> bool:
        """Does the solution keep every constraint?"""
        gaps = ((self.value(left) - right, relation) for left, relation, right in self.constraints.values())
        kept = all(gap == 0 or relation == ("≥" if gap > 0 else "≤") for gap, relation in gaps)
        return kept and all(self.solution[x] >= 0 for x in self.nonnegative)


class _Column(NamedTuple):
    """A variable of the dual: its solution, what it earns, and its coefficient in the row of each primal variable."""

    variable: Variable
    solution: Rational
    earns: Rational
    entries: Sequence[tuple[Variable, Rational]]


class _Writer:
    """The dual's rows, as (right side, the primal variable's solution), and its columns, for each criterion."""

    def __init__(self, result: ConstrainedSolution) -> None:
        self.result, self.setting, self.aim = result, result.setting, result.aim
        self.model, self.start, self.named = self.setting.model, self.setting.start, result.mdp.numbered
        self.name, self.going = self.named.state_name, [s for s, own in enumerate(self.model) if own]
        self.rewards, *self.costs = map(self.setting.table, [self.aim.name, *(x.name for x in result.limits)])
        self.prices = [Variable("λ", (self._limit_name(k),)) for k in range(len(result.limits))]

    def _limit_name(self, k: int) -> str:
        limit = self.result.limits[k]
        is_range = sum(other.name == limit.name for other in self.result.limits) > 1
        return f"{limit.name} {limit.relation}" if is_range else limit.name

    def _bound(self, k: int, s: int) -> Rational:
        return self.aim.sign * mpq(self.result.claim.v[k][s]) / self.result.claim.d  # type: ignore[no-any-return]

    def _at(self, symbol: str, s: int, *before: int) -> Variable:
        return Variable(symbol, (*before, self.name(s)))

    def _actions(self, symbol: str, *before: int) -> Iterator[tuple[int, int, Variable]]:
        for s in self.going:
            for a, number in enumerate(self.setting.actions[s]):
                action = self.named.action_names[s][number]
                yield s, a, Variable(symbol, (*before, self.name(s), *[action] * (action is not PAYOFF)))

    def _spends(self, s: int, a: int) -> list[tuple[Variable, Rational]]:
        return [(x, cost[s][a]) for x, cost in zip(self.prices, self.costs)]

    def _visited(self, s: int, a: int) -> Rational:
        return mpq(self.result.visits[s][self.setting.actions[s][a]]) / self.result.claim.e  # type: ignore[no-any-return]

    def sums(self) -> tuple[dict[Variable, tuple[Rational, Rational]], list[_Column]]:
        columns = []
        for s, a, x in self._actions("x"):
            onward = [(self._at("v", t), -self.setting.discount * p) for p, t, _ in self.model[s][a] if self.model[t]]
            entries = [(self._at("v", s), 1), *onward, *self._spends(s, a)]
            columns.append(_Column(x, self._visited(s, a), self.rewards[s][a], entries))
        return {self._at("v", s): (self.start[s], self._bound(0, s)) for s in self.going}, columns

    def horizon(self, steps: int) -> tuple[dict[Variable, tuple[Rational, Rational]], list[_Column]]:
        """Steps are numbered from 1. What a step leads to at the horizon, or in a terminal state, counts as reward."""
        rows: dict[Variable, tuple[Rational, Rational]] = {}
        setting, plan, final, columns = self.setting, self.result.claim.plan, self.result.problem.final, []
        for k, (chances, stage) in enumerate(zip(plan, stages_of(setting, plan)), 1):
            rows |= {self._at("v", s, k): (self.start[s] * (k == 1), self._bound(steps - k, s)) for s in self.going}
            for s, a, x in self._actions("x", k):
                earns, entries = self.rewards[s][a], [(self._at("v", s, k), 1)]
                for p, t, _ in self.model[s][a]:
                    if k < steps and self.model[t]:
                        entries.append((self._at("v", t, k + 1), -setting.discount * p))
                    else:
                        earns += p * setting.discount ** (steps - k + 1) * final[t]
                columns.append(_Column(x, stage[s] * chances[s][a], earns, entries + self._spends(s, a)))
        return rows, columns

    def average(self) -> tuple[dict[Variable, tuple[Rational, Rational]], list[_Column]]:
        """One gain serves if it is the same everywhere. Actions that take time have their own outcomes, not ticks."""
        setting, states, columns = self.setting, range(len(self.model)), []
        own, times = self.named.kernel_model, self.named.durations
        tick = mpq(shortest_time(setting.mdp))
        is_one = len(self.going) == len(states) and len({self._bound(0, s) for s in states}) == 1
        gain = {s: Variable("g") if is_one else self._at("g", s) for s in self.going}
        level = self._bound(1, states[-1]) if is_one else 0  # a constant may be added to h, so make it 0 somewhere

        def balance(symbol: str, s: int, a: int) -> list[tuple[Variable, Rational]]:
            return [(self._at(symbol, s), 1), *((self._at(symbol, t), -p) for p, t, _ in own[s][a] if self.model[t])]

        for s, a, x in self._actions("x"):
            time = mpq(times[s][a])
            entries = [(gain[s], time), *balance("h", s, a), *((price, c * time) for price, c in self._spends(s, a))]
            columns.append(_Column(x, self._visited(s, a) / time, self.rewards[s][a] * time, entries))
        if not is_one:
            passing = self._passing()
            for s, a, y in self._actions("y"):
                columns.append(_Column(y, passing[s][a] * tick / mpq(times[s][a]), 0, balance("g", s, a)))
        gains = {gain[s]: (1 if is_one else self.start[s], self._bound(0, s)) for s in self.going}
        return gains | {self._at("h", s): (0, (self._bound(1, s) - level) * tick) for s in self.going}, columns

    def _passing(self) -> list[list[Rational]]:
        """Visits beyond the long-run shares. Adding enough times those shares leaves none of them negative."""
        passing: list[list[Rational]] = [[0] * len(actions) for actions in self.model]
        for chance, chances, *_ in self.result.claim.lottery:
            rows = graph.rows_of(self.model, chances)
            both, d = engine.long_run(rows, graph.recurrent(rows), self.start, Budget(MAX_DIGITS)).common()
            pairs = list(zip(both, both[len(rows) :]))
            enough = max([0, *(ceil(-mpq(z) / y) for y, z in pairs if y)])
            own = spread(self.model, chances, [mpq(chance) * (z + enough * y) / d for y, z in pairs])
            passing = [[x + y for x, y in zip(*each)] for each in zip(passing, own)]
        return passing

    def programmes(self) -> tuple[Programme, Programme]:
        """The primal and the dual."""
        steps, minimize = self.setting.horizon, self.aim.minimize
        on_average = self.setting.criterion.has_bias
        rows, columns = self.horizon(steps) if steps is not None else self.average() if on_average else self.sums()
        relations, signs = dict.fromkeys(rows, "="), dict.fromkeys(rows, 1)
        for x, limit, price in zip(self.prices, self.result.limits, self.result.claim.prices):
            rows[x], relations[x] = (limit.bound, price), "≤" if limit.at_most else "≥"
            signs[x] = -limit.aim.sign * self.aim.sign
        by_row: dict[Variable, list[tuple[Variable, Rational]]] = {x: [] for x in rows}
        bounds, relation = {}, "≤" if minimize else "≥"
        for y, _, earns, entries in columns:
            bounds[y] = Constraint(_sum([(x, signs[x] * entry) for x, entry in entries]), relation, to_fraction(earns))
            for x, entry in entries:
                by_row[x].append((y, entry))
        balances = {x: Constraint(_sum(by_row[x]), relations[x], to_fraction(right)) for x, (right, _) in rows.items()}
        objective = _sum([(x, signs[x] * right) for x, (right, _) in rows.items()])
        values = FrozenMap({x: to_fraction(value) for x, (_, value) in rows.items()})
        primal = Programme(not minimize, objective, FrozenMap(bounds), tuple(self.prices), values)
        visits = FrozenMap({c.variable: to_fraction(c.solution) for c in columns})
        earned = _sum([(c.variable, c.earns) for c in columns])
        return primal, Programme(minimize, earned, FrozenMap(balances), tuple(visits), visits)


def _sum(terms: Sequence[tuple[Variable, Rational]]) -> Sum:
    merged: dict[Variable, Rational] = {}
    for x, factor in terms:
        merged[x] = merged.get(x, 0) + factor
    return FrozenMap({x: to_fraction(factor) for x, factor in merged.items() if factor})


class LinearProgramme(Displayable):
    """The primal and the dual. Each solution is feasible, and their objectives agree, so both are optimal."""

    mdp: MDP
    solution: ConstrainedSolution
    primal: Programme
    dual: Programme
    value: Fraction  # of both objectives

    def __init__(self, solution: ConstrainedSolution) -> None:
        primal, dual = _Writer(solution).programmes()
        value = primal.value(primal.objective)
        if not (primal.is_feasible() and dual.is_feasible() and value == dual.value(dual.objective)):
            raise AssertionError("the written programmes don't fit their solution. This is a fault in exactdp.")
        vars(self).update(mdp=solution.mdp, solution=solution, primal=primal, dual=dual, value=value)

    @property
    def notes(self) -> tuple[str, ...]:
        """What a reader should know about the model or the answer."""
        setting, rest = self.solution.setting, self.solution.value - self.value
        kept = sum(map(len, setting.actions)) == self.mdp.numbered.first_row[-1]
        dropped = "Actions are left out where the task has ended, can't get to, or might then fail to end."
        constant = f"The objectives leave out a constant, {rest}, for a start that is already at the end."
        return (*self.mdp.notes, *[dropped] * (not kept), *[constant] * (rest != 0))

    def figures(self) -> Figures:
        """What ``audit`` compares an answer with. Values are the only right ones if every state has some weight."""
        figures, setting = self.solution.figures(), self.solution.setting
        weighs_all = all(setting.start[s] or not setting.actions[s] for s in self.mdp.numbered.acting.values())
        if self.solution.limits or setting.horizon is not None or setting.criterion.has_bias or not weighs_all:
            return figures
        values = {x.names[0]: value for x, value in self.primal.solution.items()}
        return figures._replace(parts={"values": values, **figures.parts})

    def __reduce__(self) -> tuple[Any, ...]:
        return LinearProgramme, (self.solution,)

    def __repr__(self) -> str:
        return f"<LinearProgramme with {len(self.primal.solution):,} values and {len(self.dual.solution):,} visits>"


def linear_programme(
    mdp: MDP,
    at_most: Limits | None = None,
    at_least: Limits | None = None,
    *,
    initial: object = None,
    max_digits: int = MAX_DIGITS,
    **question: Unpack[Question],
) -> LinearProgramme:
    """The primal and the dual programme, with exact solutions. With no start, the states that act weigh the same.

    >>> lp = linear_programme(MDP({"s": {"stay": (1, {"s": 1})}}, discount="1/3"))
    >>> [f"{x} = {value}" for each in (lp.primal, lp.dual) for x, value in each.solution.items()]
    ['v(s) = 3/2', 'x(s, stay) = 3/2']
    """
    limits = read_limits(mdp := as_model(mdp), at_most, at_least)
    if read_start(mdp, initial) is None:
        states = mdp.numbered.acting or mdp.states
        initial = dict.fromkeys(states, Fraction(1, len(states)))
    with gc_paused():
        return LinearProgramme(best_within(read_setting(mdp, initial, question, max_digits), limits, max_digits))
