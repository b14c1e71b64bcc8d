"""One policy's values, and the advantage Q(s, a) − V(s) of each action, as functions of one parameter."""

from collections.abc import Iterator
from typing import NamedTuple

from exactdp.kernel.model import Policy, Rational
from exactdp.symbolic.elimination import Meter, scaled_q, solve_equations
from exactdp.symbolic.equations import Equation, SymbolicModel, always_ends
from exactdp.symbolic.functions import Polynomial, sign_at, univariate
from exactdp.symbolic.limits import Worth, lowest_term, worth


class Advantage(NamedTuple):
    """An advantage that isn't 0. It has the sign of top/bottom."""

    s: int
    a: int
    top: Polynomial
    bottom: Polynomial
    slight: bool = False  # at discount 1 it has the limit 0, and is only a tie-break

    def sign_at(self, x: Rational) -> int:
        """Its sign at a point."""
        return sign_at(self.top, x) * sign_at(self.bottom, x)


class Appraisal(NamedTuple):
    """The policy is optimal, with these values, wherever no advantage is in an action's favour."""

    values: list[Worth]
    advantages: list[Advantage]
    poles: list[Polynomial]  # their roots are the only points at which a ``bottom`` might change its sign


def appraise(model: SymbolicModel, policy: Policy, meter: Meter) -> Appraisal:
    """At discount 1 an advantage is that for the discount 1 − t, as t falls to 0: its lowest power of t decides."""
    chosen = _chosen(model, policy)
    if model.undiscounted and not always_ends(chosen):
        return _in_the_limit(model.limit, policy, meter)
    x, d = solve_equations(chosen, meter)
    advantages, ties = [], []
    for s, a, equation, top in _gaps(model, x, d, meter):
        if top != 0:
            advantages.append(Advantage(s, a, top, equation.scale * d))
        elif a != policy[s]:
            ties.append((s, a, equation))
    if model.undiscounted and ties:
        # The next term of the value is t·w, and w is the policy's value when each step pays −V(s). Here w = y/(d·e).
        def charged(s: int, equation: Equation) -> Equation:
            return equation._replace(reward=-equation.scale * x[s])

        y, e = solve_equations([charged(s, equation) for s, equation in enumerate(chosen)], meter)
        for s, a, equation in ties:
            if (top := scaled_q(charged(s, equation), y, e, meter) - equation.scale * y[s]) != 0:
                advantages.append(Advantage(s, a, top, equation.scale * d * e, slight=True))
    return Appraisal([worth(top, d, as_limit=False) for top in x], advantages, [])


def _chosen(model: SymbolicModel, policy: Policy) -> list[Equation]:
    return [own[a] if own else model.equation(()) for own, a in zip(model.equations, policy)]


def _gaps(
    model: SymbolicModel, x: list[Polynomial], d: Polynomial, meter: Meter
) -> Iterator[tuple[int, int, Equation, Polynomial]]:
    """Each s and a, with its equation and scale · d · (Q(s, a) − V(s)), for the values x/d."""
    for s, own in enumerate(model.equations):
        for a, equation in enumerate(own):
            yield s, a, equation, scaled_q(equation, x, d, meter) - equation.scale * x[s]


def _in_the_limit(model: SymbolicModel, policy: Policy, meter: Meter) -> Appraisal:
    x, d = solve_equations(_chosen(model, policy), meter)
    order_of_d, lowest_of_d = lowest_term(d)
    advantages = []
    for s, a, equation, top in _gaps(model, x, d, meter):
        if top != 0:
            order, lowest = lowest_term(top)
            bottom = univariate(equation.scale * lowest_of_d)
            advantages.append(Advantage(s, a, univariate(lowest), bottom, slight=order > order_of_d))
    return Appraisal([worth(top, d, as_limit=True).univariate() for top in x], advantages, [univariate(lowest_of_d)])
