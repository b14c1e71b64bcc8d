"""A policy's value as a function of every free parameter."""

from collections.abc import Mapping
from fractions import Fraction
from functools import cache
from typing import Any

from exactdp.algorithms.arguments import read_count
from exactdp.errors import InvalidArgument
from exactdp.kernel.model import RandomPolicy
from exactdp.model import MDP, State
from exactdp.model.policies import read_chances, read_values
from exactdp.symbolic.elimination import Meter, scaled_q, solve_equations
from exactdp.symbolic.equations import Equation, SymbolicModel, always_ends
from exactdp.symbolic.export import Expr, value_expression
from exactdp.symbolic.functions import Polynomial, lcm
from exactdp.symbolic.limits import worth


def closed_form(mdp: MDP, policy: Any, horizon: int | None = None, terminal_values: Any = None) -> Mapping[State, Expr]:
    """Each state's value under a policy, in lowest terms and in factors.

    At discount 1 it holds wherever no probability with a parameter in it is 0, and may be ±∞.

    >>> closed_form(MDP({"s": {"stay": ("r", {"s": 1})}}, "g", parameters={"r": None, "g": None}), {})["s"]
    r/(1 - g)
    """
    if not mdp.free_parameters:
        raise InvalidArgument("the model has no free parameter. Free one with mdp.replace(parameters={name: None}).")
    if horizon is None and terminal_values is not None:
        raise InvalidArgument("terminal values belong to a finite horizon. Give horizon=N, or leave them out.")
    discount = mdp.discount
    if discount is None:
        discount = mdp.required_discount() if horizon is None else Fraction(1)
    model, chances = SymbolicModel(mdp, mdp.free_parameters, discount), read_chances(mdp, policy)
    equations = _following(model, chances)
    if horizon is not None:
        x, d = _after(read_count("horizon", horizon), equations, model, read_values(mdp, terminal_values))
    elif model.undiscounted and not always_ends(equations):
        model = model.limit
        x, d = solve_equations(_following(model, chances), Meter())
    else:
        x, d = solve_equations(equations, Meter())
    return mdp.by_state(cache(lambda s: value_expression(worth(x[s], d, model.as_limit), model.symbols, None)))


def _following(model: SymbolicModel, policy: RandomPolicy) -> list[Equation]:
    constant = model.field.constant
    return [
        model.equation((constant(c) * p, t, r) for c, action in zip(chances, actions) if c for p, t, r in action)
        for actions, chances in zip(model.actions, policy)
    ]


def _after(
    horizon: int, equations: list[Equation], model: SymbolicModel, last: list[Any]
) -> tuple[list[Polynomial], Polynomial]:
    """The x and d for which x/d is the value of so many steps, followed by the values ``last``."""
    meter, values = Meter(), [model.field.constant(value) for value in last]
    d = scale = model.field.one
    for value, equation in zip(values, equations):
        d, scale = lcm(d, value.bottom), lcm(scale, equation.scale)
    x = [value.top * (d / value.bottom) for value in values]
    for _ in range(horizon):
        x = [meter.times(scale / equation.scale, scaled_q(equation, x, d, meter)) for equation in equations]
        d = meter.times(d, scale)
    return x, d
