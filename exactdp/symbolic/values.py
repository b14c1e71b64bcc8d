"""A policy's values as quotients of polynomials, under each criterion."""

from collections.abc import Collection, Iterable, Sequence
from functools import reduce
from typing import NamedTuple

from exactdp.chains.graph import leading_to
from exactdp.criteria.reach import Reach
from exactdp.criteria.until import Until
from exactdp.symbolic.elimination import scaled_q, solve_equations
from exactdp.symbolic.equations import Equation, SymbolicModel, SymbolicPolicy
from exactdp.symbolic.functions import Polynomial, common_denominator, lcm
from exactdp.symbolic.limits import Worth, worth
from exactdp.symbolic.work import Meter


class Values(NamedTuple):
    """The values are x/d, but +∞ in the ``infinite`` states. They solve the equations of ``model``."""

    model: SymbolicModel
    x: list[Polynomial]
    d: Polynomial
    infinite: Collection[int] = ()

    def worths(self) -> list[Worth]:
        """The value of each state."""
        infinity = Worth(self.model.field.constant(1), self.model.field.constant(0))
        return [infinity if s in self.infinite else worth(x, self.d, self.model.as_limit) for s, x in enumerate(self.x)]


def _reaching(equations: Sequence[Equation], targets: Iterable[int]) -> set[int]:
    """The states from which one of the targets can be reached."""
    return set(leading_to([equation.weights for equation in equations], targets))


def for_ever(model: SymbolicModel, policy: SymbolicPolicy, meter: Meter) -> Values:
    """The values with no horizon. They hold wherever none of the policy's probabilities vanishes."""
    equations, criterion = model.following(policy), model.question.criterion
    states = set(range(len(equations)))
    if isinstance(criterion, Reach | Until):
        hopeless = states - _reaching(equations, criterion.goal)
        infinite = _reaching(equations, hopeless) if isinstance(criterion, Until) else set()
        for s in hopeless | infinite:
            equations[s] = model.equation(())
        return Values(model, *solve_equations(equations, meter), infinite)
    # Undiscounted equations have one solution only if the process always ends.
    if model.question.may_jump and _reaching(equations, (s for s in states if not equations[s].weights)) != states:
        model = model.limit
        equations = model.following(policy)
    return Values(model, *solve_equations(equations, meter))


def at_the_horizon(model: SymbolicModel) -> Values:
    """The values with no step to go."""
    return Values(model, *common_denominator([model.field.constant(value) for value in model.final]))


def backed_up(after: Values, policy: SymbolicPolicy, meter: Meter) -> Values:
    """The values of one step of the policy, followed by ``after``."""
    model, x, d, _ = after
    equations = model.following(policy)
    scale = reduce(lcm, (equation.scale for equation in equations))
    x = [meter.times(scale / equation.scale, scaled_q(equation, x, d, meter)) for equation in equations]
    return Values(model, x, meter.times(scale, d))
