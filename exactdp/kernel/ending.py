"""A task that ends: the states, called inside, that a policy never leaves if it is sure to end.

From a lost state every policy may fail to end. A rank shows that: ``lost[s]`` is above 0 there, and 0 elsewhere.
"""

from collections.abc import Sequence

from exactdp.kernel.model import Action, Model, RandomPolicy, Rational
from exactdp.kernel.scaling import scale_model


def within(model: Model, inside: Sequence[bool]) -> Model:
    """The model in which all other states are terminal."""
    return [model[s] if inside[s] else [] for s in range(len(model))]


def stays(action: Action, inside: Sequence[bool]) -> bool:
    """The action is sure to lead inside."""
    return all(inside[t] for p, t, _ in action if p > 0)


def is_hopeless(action: Action, lost: Sequence[int], rank: int) -> bool:
    """The action may fall to a lost state of lower rank, or surely stays in lost states of no higher rank."""
    onward = [lost[t] for p, t, _ in action if p > 0]
    return any(0 < k < rank for k in onward) or all(0 < k <= rank for k in onward)


def is_safe_at(model: Model, ends: Sequence[bool], inside: Sequence[bool], lost: Sequence[int], s: int) -> bool:
    """The task goes on exactly where there are actions, and each of them stays inside or risks a lost state."""
    return (len(model[s]) == 0 if ends[s] else len(model[s]) > 0) and all(
        stays(action, inside) or any(lost[t] > 0 for p, t, _ in action if p > 0) for action in model[s]
    )


def is_pruning(model: Model, ends: Sequence[bool], inside: Sequence[bool], lost: Sequence[int]) -> bool:
    """Does every policy that is sure to reach the ``ends`` stay inside, if it starts there?"""
    states = range(len(model))
    return (
        scale_model(model).valid
        and all(is_safe_at(model, ends, inside, lost, s) for s in states if inside[s])
        and all(not ends[s] and all(is_hopeless(a, lost, lost[s]) for a in model[s]) for s in states if lost[s] > 0)
    )


def keeps_inside(model: Model, inside: Sequence[bool], policy: RandomPolicy) -> bool:
    """The policy never leaves."""
    return all(
        all(policy[s][a] == 0 or stays(model[s][a], inside) for a in range(len(model[s])))
        for s in range(len(model))
        if inside[s]
    )


def entering(model: Model, goal: Sequence[bool]) -> list[list[Rational]]:
    """Each action's chance of leading into the goal. If that is terminal, their total is the chance of reaching it."""
    return [[sum([p for p, t, _ in action if goal[t]]) for action in actions] for actions in model]
