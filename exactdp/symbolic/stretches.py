"""Covering a parameter's range with stretches, in each of which one policy is optimal.

The model is solved at a rational point, which the kernel checks. That policy's values are then found as functions of
the parameter. It stays optimal until some action's advantage, Q(s, a) − V(s), has a root. The nearest root on each
side ends the stretch, and what is left of the range is covered in the same way. Neighbours with the same values are
joined, so a root at which an advantage only touches 0 leaves no trace.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

from exactdp.errors import Rejected
from exactdp.model import MDP
from exactdp.progress import report
from exactdp.solvers import Solution, solve
from exactdp.symbolic.elimination import Meter, scaled_q, solve_equations
from exactdp.symbolic.equations import Equation, SymbolicModel
from exactdp.symbolic.functions import Polynomial, sign_at, univariate
from exactdp.symbolic.limits import Worth, lowest_term, worth
from exactdp.symbolic.roots import Point, rational_between, roots


@dataclass(frozen=True)
class Stretch:
    """An open range, with a policy that is optimal in it."""

    lower: Point
    upper: Point
    witness: Fraction  # where the kernel checked it
    policy: list[int]
    ties: list[list[int]]
    values: list[Worth]
    doubts: tuple[Point, ...] = ()  # at discount 1, points inside at which the values may jump

    def __str__(self) -> str:
        return f"from {self.lower} to {self.upper}"


class _Advantage(NamedTuple):
    """Q(s, a) − V(s) has the sign of ``factor`` times a denominator that doesn't change sign."""

    factor: Polynomial
    denominator: Polynomial
    ties: bool  # it is 0 or, at discount 1, has the limit 0


class Cover:
    """``instance(x)`` is the model with the parameter set to x."""

    def __init__(self, model: SymbolicModel, instance: Callable[[Fraction], MDP]) -> None:
        self._model, self._instance = model, instance
        self._equations = [[model.equation(action) for action in actions] for actions in model.actions]
        # At discount 1 a vanishing probability can close a loop, so no stretch may pass such a point.
        chances = (model.numbers[k] for k in set(model.mdp.flat.probability) if model.undiscounted)
        self._walls = [univariate(p.top) for p in chances if p]

    def stretches(self, lower: Point, upper: Point) -> Iterator[Stretch]:
        """The longest stretches with the same values, from the upper end down."""
        parts = self._parts(lower, upper)
        current, decisive = next(parts)
        for part, its_decisive in parts:
            if part.values == current.values:
                joint = part.upper
                doubted = any(joint.is_root_of(p) for p in decisive + its_decisive) and self._may_jump(current, joint)
                current = replace(current, lower=part.lower, doubts=(joint,) * doubted + current.doubts)
            else:
                yield current
                current = part
            decisive = its_decisive
        yield current

    def _parts(self, lower: Point, upper: Point) -> Iterator[tuple[Stretch, list[Polynomial]]]:
        pending: list[tuple[Point, Point, tuple[Stretch, list[Polynomial]] | None]] = [(lower, upper, None)]
        while pending:
            lower, upper, part = pending.pop()
            if part is not None:
                report(f"found the best policy {part[0]}")
                yield part
            elif lower < upper:
                x = rational_between(lower, upper)
                part = self._around(x, lower, upper)
                start, end = (part[0].lower, part[0].upper) if part else (Point.at(x), Point.at(x))
                pending += [(lower, start, None), (start, end, part), (end, upper, None)]

    def _around(self, x: Fraction, lower: Point, upper: Point) -> tuple[Stretch, list[Polynomial]] | None:
        """The stretch around x, and the polynomials at whose roots its values could jump. None if x is a root."""
        model = self._model
        if any(sign_at(wall, x) == 0 for wall in self._walls):
            return None
        solution = solve(self._instance(x))
        policy = list(solution.certificate.policies[0])
        better = -1 if model.mdp.minimize else 1
        while True:  # at discount 1, ties are broken further than solve breaks them. Otherwise this runs once.
            tops, d = solve_equations(
                [own[a] if own else model.equation(()) for own, a in zip(self._equations, policy)]
            )
            advantages = self._advantages(tops, d)
            found = [(s, a, each) for s, own in enumerate(advantages) for a, each in enumerate(own) if each.factor != 0]
            signs = [sign_at(each.factor, x) * sign_at(each.denominator, x) for _, _, each in found]
            if 0 in signs:
                return None
            if better not in signs:
                break
            for (s, a, _), sign in zip(found, signs):
                policy[s] = a if sign == better else policy[s]

        ends = [*self._walls, *(each.factor for _, _, each in found)]
        if model.undiscounted:
            ends.append(univariate(lowest_term(d)[1]))
            if sign_at(ends[-1], x) == 0:
                return None
        for p in sorted(ends, key=len):
            for root in roots(p, lower, upper):
                lower, upper = (max(lower, root), upper) if root < Point.at(x) else (lower, min(upper, root))
        values = [worth(top, d, model.undiscounted).univariate() for top in tops]
        ties = [[a for a, each in enumerate(own) if each.ties] for own in advantages]
        stretch = Stretch(lower, upper, x, policy, ties, values)
        if not _agrees(stretch, x, solution):
            raise Rejected(f"the closed forms differ from the checked solution at {x}. Please report this as a bug.")
        decisive = [each.factor for _, _, each in found if not each.ties]
        return stretch, [*self._walls, *decisive] if model.undiscounted else []

    def _advantages(self, x: list[Polynomial], d: Polynomial) -> list[list[_Advantage]]:
        """Each action's advantage under the values x/d. At discount 1 its lowest power of t decides."""
        undiscounted = self._model.undiscounted
        order_of_d, lowest_of_d = lowest_term(d) if undiscounted else (0, d)

        def advantage(s: int, equation: Equation) -> _Advantage:
            top = scaled_q(equation, x, d, Meter()) - equation.scale * x[s]
            order, lowest = lowest_term(top) if undiscounted and top != 0 else (0, top)
            denominator = univariate(equation.scale * lowest_of_d)
            return _Advantage(univariate(lowest), denominator, ties=top == 0 or order > order_of_d)

        return [[advantage(s, equation) for equation in own] for s, own in enumerate(self._equations)]

    def _may_jump(self, stretch: Stretch, point: Point) -> bool:
        """Could the optimum at this point differ from the closed forms? A rational point can simply be solved."""
        return point.is_irrational or not _agrees(stretch, point.low, solve(self._instance(point.low)))


def _agrees(stretch: Stretch, x: Fraction, solution: Solution) -> bool:
    """Do the closed forms give the checked values at x, and does the policy take optimal actions there?"""
    try:
        values = [value.at(x) for value in stretch.values]
    except ZeroDivisionError:
        return False
    named, best = solution.mdp.named_policy(stretch.policy), solution.optimal_actions
    return all(a == b for a, b in zip(values, solution.values.values())) and all(named[s] in best[s] for s in named)
