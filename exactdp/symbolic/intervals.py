"""Splitting a parameter's range into intervals, in each of which one policy is optimal.

The model is solved at a rational point, which the kernel checks. That policy's values are then found as functions of
the parameter. It stays optimal until some action's advantage, Q(s, a) − V(s), has a root. The nearest root on each
side ends the interval, and what is left of the range is split in the same way. Neighbours with the same values are
joined, so a root at which an advantage only touches 0 leaves no trace. Below discount 1, the kernel then checks the
whole interval.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from exactdp.criteria import Solution
from exactdp.errors import Rejected
from exactdp.kernel.model import Policy
from exactdp.numbers import Value
from exactdp.progress import report
from exactdp.symbolic.advantages import Appraisal, appraise
from exactdp.symbolic.equations import SymbolicModel
from exactdp.symbolic.evidence import Covers, Rootless
from exactdp.symbolic.functions import Polynomial, sign_at
from exactdp.symbolic.limits import Worth
from exactdp.symbolic.ranges import Range
from exactdp.symbolic.roots import Point, inner_ends, rational_between, roots_or_segment
from exactdp.symbolic.survey import expected_policies
from exactdp.symbolic.work import ALL_POLICIES, MAX_TOTAL_WORK, Meter
from exactdp.trusted.pieces import ProvedPiece, Varying

_TRIAL = MAX_TOTAL_WORK // 16  # an analysis is refused within this much work, or else carried through,
_OVERRUN = 5  # unless it then passes the limit this many times over
_PROVED_DIGITS = 16  # to which the kernel's interval reaches an irrational end. More would cost time in proportion.
_OUTCOME = 200  # what one outcome costs in a solve, and again at each step of a horizon


@dataclass(frozen=True)
class Interval:
    """An open range, with a policy that is optimal in it."""

    lower: Point
    upper: Point
    witness: Fraction
    solution: Solution  # at the witness
    policy: Policy | None  # None where it is the solution's plan
    values: list[Worth]
    doubts: tuple[Point, ...] = ()  # points inside at which the values may jump
    proved: ProvedPiece | None = None

    @cached_property
    def inner_ends(self) -> tuple[Value, Value]:
        """The ends where they are rational or infinite, and otherwise fractions just inside."""
        return inner_ends(self.lower, self.upper, 30)

    def agrees(self, x: Fraction, solution: Solution) -> bool:
        """Do the closed forms give the checked figures at x, and does the policy take optimal actions there?"""
        numbered, has_bias = solution.mdp.numbered, solution.criterion.has_bias
        try:
            found = [(v.gain.at(x), v.finite.at(x)) if has_bias else (v.at(x),) for v in self.values]
        except ZeroDivisionError:
            return False
        columns, policy = solution.columns.values(), self.policy
        return all(found[s] == tuple(column(s) for column in columns) for s in range(len(numbered.states))) and (
            policy is None or all(policy[s] in solution.best_at(s) for s in numbered.acting.values())
        )

    def __str__(self) -> str:
        return f"from {self.lower} to {self.upper}"


class _Part(NamedTuple):
    """An interval that has yet to be joined to its neighbours."""

    interval: Interval
    appraisal: Appraisal
    rootless: Rootless

    def continues(self, other: "_Part") -> bool:
        """Are the values the same? With a horizon, they must be for every number of steps to go."""
        ours, theirs = self.appraisal, other.appraisal
        return ours.values == theirs.values and ours.later == theirs.later


class Splitter:
    """``solve(x)`` is the answer with the parameter set to x. ``whole`` says that every interval will be wanted."""

    def __init__(self, model: SymbolicModel, solve: Callable[[Fraction], Solution], ends: Range, whole: bool) -> None:
        self._model, self._solve, self._ends, self._whole = model, solve, ends, whole
        self._work = self._tries = 0
        self._breakpoints: list[Point] = []  # from the trial
        self._committed: Meter | None = None  # counts the work after the trial
        question = model.question
        self._solve_cost = _OUTCOME * len(model.mdp.numbered.target) * (question.criterion.horizon or 1)
        # A vanishing probability can close a loop, so where values may jump, no interval passes such a point.
        chances = (model.numbers[k] for k in set(model.mdp.numbered.flat.probability) if question.may_jump)
        self._walls = [p.top for p in chances if p]

    def intervals(self) -> Iterator[Interval]:
        """The longest intervals with the same values, from the upper end down."""
        parts = self._parts(*self._ends)
        first = above = next(parts)
        current = above.interval
        for part in parts:
            if part.continues(above):
                doubts = (part.interval.upper,) * self._may_jump_between(part, above, current)
                current = replace(current, lower=part.interval.lower, doubts=doubts + current.doubts)
            else:
                yield self._checked(current, first)
                first, current = part, part.interval
            above = part
        yield self._checked(current, first)

    def _parts(self, lower: Point, upper: Point) -> Iterator[_Part]:
        pending: list[tuple[Point, Point, _Part | None]] = [(lower, upper, None)]
        while pending:
            lower, upper, part = pending.pop()
            if part is not None:
                report(f"found the best policy {part.interval}")
                yield part
            elif lower < upper:
                x = rational_between(lower, upper)
                part = self._around(x, lower, upper, meter := self._committed or Meter())
                start, end = (part.interval.lower, part.interval.upper) if part else (Point.at(x), Point.at(x))
                if self._committed is None:
                    self._breakpoints += [start, end]
                    self._after_trying(meter.work)
                pending += [(lower, start, None), (start, end, part), (end, upper, None)]

    def _around(self, x: Fraction, lower: Point, upper: Point, meter: Meter) -> _Part | None:
        """The interval around x, or None if x is a root."""
        model, horizon = self._model, self._model.question.criterion.horizon
        if any(sign_at(wall, x) == 0 for wall in self._walls):
            return None
        meter.spend(self._solve_cost)
        solution = self._solve(x)
        policies = [list(policy) for policy in solution.certificate.policies]
        better = -1 if model.mdp.minimize else 1
        while True:  # where there is a gain, ties are broken further than solve breaks them. Otherwise this runs once.
            _, _, advantages, poles, _ = appraisal = appraise(model, policies, meter)
            signs = [each.sign_at(x) for each in advantages]
            if 0 in signs or any(sign_at(pole, x) == 0 for pole in poles):
                return None
            if better not in signs:
                break
            for each in (each for each, sign in zip(advantages, signs) if sign == better):
                policies[0][each.s] = each.a

        polynomials, segments = [*(each.top for each in advantages), *self._walls, *poles], {}
        for k, p in sorted(enumerate(polynomials), key=lambda pair: len(pair[1])):
            found, segments[k] = roots_or_segment(p, lower, upper, meter)
            for root in found:
                lower, upper = (max(lower, root), upper) if root < Point.at(x) else (lower, min(upper, root))
        interval = Interval(lower, upper, x, solution, policies[0] if horizon is None else None, appraisal.values)
        if not interval.agrees(x, solution):
            raise AssertionError(
                f"the closed forms differ from the checked solution at {x}. This is a fault in exactdp."
            )
        return _Part(interval, appraisal, {(each.s, each.a): segments[k] for k, each in enumerate(advantages)})

    @cached_property
    def _varying(self) -> Varying:
        (mdp, _, discount), (name,) = self._model.question, self._model.field.names
        return Varying(mdp.numbered.flat, mdp.numbered.numbers, discount, mdp.minimize, name, mdp.parameters)

    def _checked(self, interval: Interval, first: _Part) -> Interval:
        """An interval has the policy of its first part."""
        if interval.policy is None or self._model.question.may_jump:
            return interval
        covers = Covers(*inner_ends(interval.lower, interval.upper, _PROVED_DIGITS), Meter(MAX_TOTAL_WORK))
        claim = covers.claim(self._varying.family, interval.policy, first.appraisal.solved, first.rootless)
        try:
            return replace(interval, proved=ProvedPiece(self._varying, claim))
        except Rejected:
            raise AssertionError(f"the kernel refused the piece {interval}. This is a fault in exactdp.") from None

    def _after_trying(self, work: int) -> None:
        """The policies so far, and a survey of the range, show whether the rest can be afforded."""
        self._work, self._tries = self._work + work, self._tries + 1
        if self._whole and self._work >= _TRIAL / 3:
            Meter(MAX_TOTAL_WORK, ALL_POLICIES).expect(self._expected_policies * self._work / self._tries)
        if self._work >= _TRIAL:
            self._committed = Meter(_OVERRUN * MAX_TOTAL_WORK, ALL_POLICIES)

    @cached_property
    def _expected_policies(self) -> float:
        depth = min(max((_TRIAL // self._solve_cost).bit_length(), 2), 6)  # the survey must be quick too
        return expected_policies(self._solve, self._ends, depth, self._breakpoints)

    def _may_jump_between(self, below: _Part, above: _Part, joined: Interval) -> bool:
        """Could the optimum where two parts meet differ from the closed forms? A rational point is simply solved."""
        point, suspects = below.interval.upper, list[Polynomial](self._walls)
        if self._model.has_gain:  # a loop may become free
            suspects += [each.top for part in (below, above) for each in part.appraisal.advantages if not each.slight]
        if not any(map(point.is_root_of, suspects)):
            return False
        return point.is_irrational or not joined.agrees(point.low, self._solve(point.low))
