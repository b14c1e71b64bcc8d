"""A result as one figure and some actions for each state, which is what a picture or a graph can show."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from exactdp.chains.occupancy import counting
from exactdp.model import ActionName, State
from exactdp.numbers import Value
from exactdp.render.views import enclosures, kind_of

Actions = Mapping[State, Sequence[ActionName]]


class Overview(NamedTuple):
    title: str
    figures: Mapping[State, Value]
    actions: Actions  # the best ones, or those that are taken
    quantity: str = "value"


def _of_counts(result: Any, title: str, counts: Mapping[State, Mapping[ActionName, Value]], quantity: str) -> Overview:
    """A terminal state has no actions to count, but keeps its cell on a map."""
    by_action = {state: counts.get(state, {}) for state in result.mdp.states if state in counts or result.mdp.cells}
    totals = {state: sum(own.values(), Fraction(0)) for state, own in by_action.items()}
    return Overview(title, totals, {state: [a for a in own if own[a]] for state, own in by_action.items()}, quantity)


def overview(result: Any) -> Overview:
    """Of any result whose view is among ``BY_STATE``."""
    kind, mdp = kind_of(result), result.mdp
    if kind == "solutions":
        best = {state: tied for state, tied in result.optimal_actions.items() if state not in result.roles}
        return Overview(result.criterion.optimum(mdp), result.values, best)
    if kind == "evaluations":
        taken = {state: list(own) for state, own in result.policy.items()}
        return Overview(f"the policy's {result.criterion.quantity(mdp)}", result, taken)
    if kind == "enclosures":
        middles = {state: (result.lower[state] + result.upper[state]) / 2 for state in mdp.states}
        taken = {state: [own] if result.followed is None else list(own) for state, own in result.policy.items()}
        return Overview(enclosures.subject(result), middles, taken)
    if kind == "steps":
        return Overview(f"step {result.number:,} of {result.method}", result.values, result.best_actions)
    if kind in ("constrained", "programmes"):
        optimum = result if kind == "constrained" else result.solution
        return _of_counts(optimum, optimum.optimum(), optimum.occupancy, counting(mdp, optimum.criterion))
    *_, (quantity, figures) = result.columns.items()
    if kind == "occupancies":
        return _of_counts(result, result.quantity(), result, quantity)
    return Overview(result.quantity(), figures, {}, quantity)
