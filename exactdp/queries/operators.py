"""P, R, S and T: what each asks, and the criterion that it comes down to."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from exactdp.errors import InvalidArgument, Unsupported, quoted, suggestion
from exactdp.formats.prism.parsing import Syntax, place, unsupported
from exactdp.formats.prism.pool import ONE, ZERO
from exactdp.formats.prism.scope import Scope
from exactdp.formats.prism.states import Array
from exactdp.formats.prism.terms import BOOL, INT, Term
from exactdp.kernel import questions as kinds
from exactdp.numbers import abbreviated
from exactdp.queries.systems import Rows, System
from exactdp.trusted.quotients import AVOIDED, GOAL, OPEN, Marked


class Reduction(NamedTuple):
    """How to pose an operator's problem, once the model is explored."""

    problem: Callable[..., Marked]  # takes ``minimize``, and then the flags of each condition
    conditions: tuple[Term, ...] = ()
    is_complement: bool = False  # the operator's value is 1 minus that of the problem, in the other direction


def _problem(
    system: System,
    rows: Rows,
    minimize: bool,
    kind: int,
    *,
    rewards: Array | None = None,
    mark: Array | None = None,
    times: Array | None = None,
    steps: int | None = None,
) -> Marked:
    rewards = np.broadcast_to(ZERO, len(rows.target)) if rewards is None else rewards
    mark = np.full(system.states.count, ZERO) if mark is None else mark
    used = [rows.probability, rewards, *[mark] * (kind == kinds.HORIZON), *([] if times is None else [times])]
    numbers = system.fixed(*used)
    return Marked((*rows[:4], rewards, mark), numbers, None if times is None else times.tolist(), kind, minimize, steps)


def _stopping(rows: Rows, stops: Array) -> Rows:
    """Where a run stops, nothing that follows counts. If such states stay put, they behave alike."""
    return rows._replace(target=np.where(stops[source := rows.sources()], source, rows.target))


def _reach(system: System, steps: int | None, minimize: bool, allowed: Array, goal: Array) -> Marked:
    mark = np.select([goal, ~allowed], [GOAL, AVOIDED], OPEN)
    rows = _stopping(system.rows(paying=False), mark != OPEN)
    kind = kinds.REACH if steps is None else kinds.REACH_WITHIN
    return _problem(system, rows, minimize, kind, mark=mark, steps=steps)


def _until(system: System, rows: Rows, rewards: Array, minimize: bool, goal: Array) -> Marked:
    source, numbers = rows.sources(), system.fixed(rewards)
    rewards = np.where(goal[source], ZERO, rewards)
    if (is_negative := np.array([x < 0 for x in numbers])[rewards] & (rows.probability != ZERO)).any():
        k = is_negative.argmax()
        raise Unsupported(
            f"state {quoted(system.names[source[k]])} earns {abbreviated(numbers[rewards[k]])}, and negative rewards "
            "until a goal are not supported.",
            "Give costs as positive numbers, or ask for the total with [ C ].",
        )
    mark = np.where(goal, GOAL, OPEN)
    return _problem(system, _stopping(rows, goal), minimize, kinds.UNTIL, rewards=rewards, mark=mark)


def _per_unit_of_time(system: System, rows: Rows, rewards: Array, minimize: bool) -> Marked:
    times = rows.times if (rows.times != ONE).any() else None
    kind = kinds.AVERAGE if times is None else kinds.AVERAGE_OVER_TIME
    return _problem(system, rows, minimize, kind, rewards=rewards, times=times)


def _next(system: System, minimize: bool, goal: Array) -> Marked:
    return _problem(system, system.rows(paying=False), minimize, kinds.HORIZON, mark=np.where(goal, ONE, ZERO), steps=1)


def _share_of_time(system: System, minimize: bool, condition: Array) -> Marked:
    rows = system.rows(paying=False)
    time_spent = rows.by_outcome(np.where(rows.by_row(condition), rows.times, ZERO))
    return _per_unit_of_time(system, rows, time_spent, minimize)


def _time_until(system: System, minimize: bool, goal: Array) -> Marked:
    rows = system.rows(paying=False)
    return _until(system, rows, rows.by_outcome(rows.times), minimize, goal)


def _reward_until(system: System, reward: str, minimize: bool, goal: Array) -> Marked:
    return _until(system, system.rows(paying=True), system.rewards(reward), minimize, goal)


def _cumulative(system: System, reward: str, steps: int | None, minimize: bool) -> Marked:
    kind = kinds.TOTAL if steps is None else kinds.HORIZON
    return _problem(system, system.rows(paying=True), minimize, kind, rewards=system.rewards(reward), steps=steps)


def _instantaneous(system: System, reward: str, steps: int, minimize: bool) -> Marked:
    last = system.state_rewards(reward)
    return _problem(system, system.rows(paying=True), minimize, kinds.HORIZON, mark=last, steps=steps)


def _long_run(system: System, reward: str, minimize: bool) -> Marked:
    return _per_unit_of_time(system, system.rows(paying=True), system.rewards(reward), minimize)


def _rule(syntax: Syntax) -> str:
    """The grammar's name for a tree, or a token's own text."""
    return str(getattr(syntax, "data", syntax))


class Reducer:
    """Reads what stands between an operator's brackets."""

    def __init__(self, system: System, scope: Scope) -> None:
        self.system, self.scope = system, scope

    def _condition(self, syntax: Syntax) -> Term:
        return self.scope.typed(syntax, BOOL, "a condition on states")

    def _steps(self, symbol: str, syntax: Syntax) -> int:
        if self.system.is_continuous:
            raise unsupported("time bounds on a CTMC", syntax, "Their values are irrational. PRISM approximates them.")
        steps: int = self.scope.constant(syntax, INT, "a number of steps") - (symbol == "<")
        if steps < 0:
            raise InvalidArgument("no number of steps is within the bound.", "Raise it.", place(syntax))
        return steps

    def _bound(self, bound: Syntax) -> int | None:
        if bound is None:
            return None
        if bound.children[0] not in ("<", "<=") and not self.system.is_continuous:
            raise unsupported("lower bounds on the number of steps", bound, "Write <=k or <k.")
        return self._steps(*bound.children[:2])

    def probability(self, path: Syntax) -> Reduction:
        """P: the duals G, R and W are the failure of an until."""
        if _rule(path) not in ("prefix", "infix"):
            self._condition(path)
            raise unsupported("LTL formulas with no F, G, X, U, W or R", path, "Write one of those, like [ F x=1 ].")
        *before, symbol, bound, after = path.children
        terms, right = self.scope.terms, self._condition(after)
        if symbol == "X":
            if bound is not None:
                raise unsupported("bounds on X", bound, "Leave the bound out.")
            return Reduction(partial(_next, self.system), (right,))
        left = self._condition(before[0]) if before else terms.literal(BOOL, symbol == "F")  # G is false R
        until = partial(_reach, self.system, self._bound(bound))
        if symbol in ("F", "U"):
            return Reduction(until, (left, right))
        not_left, not_right = terms.apply("!", left), terms.apply("!", right)
        if symbol == "W":
            return Reduction(until, (not_right, terms.apply("&", not_left, not_right)), is_complement=True)
        return Reduction(until, (not_left, not_right), is_complement=True)

    def steady_state(self, condition: Syntax) -> Reduction:
        """S: the long-run share of time."""
        return Reduction(partial(_share_of_time, self.system), (self._condition(condition),))

    def _goal(self, path: Syntax) -> Term:
        if _rule(path) != "prefix" or path.children[0] != "F":
            raise unsupported("sums along an LTL formula", path, "Write F and a goal or, under R: C, C<=k, I=k or S.")
        if path.children[1] is not None:
            raise unsupported("bounds on the F of an expected sum", path, "Leave the bound out, or write C<=k.")
        return self._condition(path.children[2])

    def time(self, path: Syntax) -> Reduction:
        """T: the expected number of steps, or a CTMC's expected time."""
        return Reduction(partial(_time_until, self.system), (self._goal(path),))

    def _reward_name(self, choice: Syntax) -> str:
        names = self.system.reward_names
        if choice is None:
            if self.system.default_reward is None:
                raise InvalidArgument("the model has no rewards.", "Give it some, or count the steps with T.")
            return self.system.default_reward
        if getattr(written := choice.children[0], "type", "") == "QUOTED":
            if (name := str(written)[1:-1]) not in names:
                raise InvalidArgument(f"the model has no reward {written}.", suggestion(name, names), place(choice))
            return name
        position: int = self.scope.constant(written, INT, "a reward's position")
        if not 1 <= position <= len(names):
            cause = f"the model's named rewards are {len(names)} in number, so there is none at position {position}."
            raise InvalidArgument(cause, "Count them from 1, or give a name in double quotes.", place(choice))
        return names[position - 1]

    def reward(self, choice: Syntax, path: Syntax) -> Reduction:
        """R: until a goal, in all, over k steps, at step k, or per unit of time."""
        given = self.system, self._reward_name(choice)
        words = [_rule(part) for part in path.children] if _rule(path) in ("relation", "equality") else [_rule(path)]
        match words:
            case ["S" | "LRA"]:
                return Reduction(partial(_long_run, *given))
            case ["C"]:
                return Reduction(partial(_cumulative, *given, None))
            case ["C", "<=" | "<", _]:
                return Reduction(partial(_cumulative, *given, self._steps(*path.children[1:])))
            case ["I", "=", _]:
                return Reduction(partial(_instantaneous, *given, self._steps(*path.children[1:])))
        return Reduction(partial(_reward_until, *given), (self._goal(path),))
