"""One policy's values, and the advantage Q(s, a) − V(s) of each action, as functions of one parameter."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from exactdp.kernel.model import Policy, Rational
from exactdp.symbolic.elimination import scaled_q, solve_equations
from exactdp.symbolic.equations import Equation, SymbolicModel, surely
from exactdp.symbolic.functions import Polynomial, sign_at, univariate
from exactdp.symbolic.limits import Worth, lowest_term
from exactdp.symbolic.values import Values, at_the_horizon, backed_up, for_ever
from exactdp.symbolic.work import Meter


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

    solved: Values
    values: list[Worth]  # the same, state by state in lowest terms
    advantages: list[Advantage]
    poles: Sequence[Polynomial] = ()  # their roots are the only points at which a ``bottom`` might change its sign
    later: Sequence[Values] = ()  # with a horizon, the values with fewer steps to go


def gaps(values: Values, meter: Meter) -> Iterator[tuple[int, int, Equation, Polynomial]]:
    """Each s and a whose Q-value is finite, with its equation and scale · d · (Q(s, a) − V(s))."""
    model, x, d, infinite = values
    for s, a, equation in model.choices():
        if s not in infinite and not any(t in infinite for t in equation.weights):
            yield s, a, equation, scaled_q(equation, x, d, meter) - equation.scale * x[s]


def appraise(model: SymbolicModel, policies: Sequence[Policy], meter: Meter) -> Appraisal:
    """``policies`` are as in a certificate: just one, or with a horizon one for each number of steps to go."""
    if model.question.criterion.horizon is not None:
        return _by_stages(model, policies, meter)
    values = for_ever(model, surely(policies[0]), meter)
    if values.model.as_limit:
        return _in_the_limit(values, meter)
    advantages, ties = [], []
    for s, a, equation, top in gaps(values, meter):
        if top != 0:
            advantages.append(Advantage(s, a, top, equation.scale * values.d))
        elif a != policies[0][s]:
            ties.append((s, a))
    if model.has_gain and ties:
        advantages += _tie_breaks(values, policies[0], ties, meter)
    return Appraisal(values, values.worths(), advantages)


def _tie_breaks(values: Values, policy: Policy, ties: list[tuple[int, int]], meter: Meter) -> Iterator[Advantage]:
    """At the discount 1 − t the next term of the value is t·w, where w is the policy's value if each step pays −V."""
    model, x, d, _ = values

    def charged(s: int, equation: Equation) -> Equation:
        return equation._replace(reward=-equation.scale * x[s])

    y, e = solve_equations([charged(*each) for each in enumerate(model.following(surely(policy)))], meter)
    for s, a in ties:  # w is y/(d·e)
        equation = charged(s, model.equation_of(s, a))
        if (top := scaled_q(equation, y, e, meter) - equation.scale * y[s]) != 0:
            yield Advantage(s, a, top, equation.scale * d * e, slight=True)


def _in_the_limit(values: Values, meter: Meter) -> Appraisal:
    """An advantage is that for the discount 1 − t, as t falls to 0: its lowest power of t decides."""
    order_of_d, lowest_of_d = lowest_term(values.d)
    advantages = []
    for s, a, equation, top in gaps(values, meter):
        if top != 0:
            order, lowest = lowest_term(top)
            bottom = univariate(equation.scale * lowest_of_d)
            advantages.append(Advantage(s, a, univariate(lowest), bottom, slight=order > order_of_d))
    return Appraisal(values, [each.univariate() for each in values.worths()], advantages, [univariate(lowest_of_d)])


def _by_stages(model: SymbolicModel, policies: Sequence[Policy], meter: Meter) -> Appraisal:
    """Backward induction, with the advantages of every stage."""
    values, later, advantages = at_the_horizon(model), [], []
    for k in meter.steps(len(policies)):
        later.append(after := values)
        policy = policies[k]
        values = backed_up(after, surely(policy), meter)
        growth = values.d / after.d
        for s, a, equation in model.choices():
            if a != policy[s]:
                top = growth * scaled_q(equation, after.x, after.d, meter) - equation.scale * values.x[s]
                if top != 0:
                    advantages.append(Advantage(s, a, top, equation.scale * values.d))
    return Appraisal(values, values.worths(), advantages, later=later)
