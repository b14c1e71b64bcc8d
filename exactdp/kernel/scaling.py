"""The work that depends on the model alone: clearing each action's denominators, and checking validity."""

from collections.abc import Sequence
from math import lcm
from typing import NamedTuple

from exactdp.kernel.model import Action, Model, Rational, Vector

Terms = Sequence[tuple[int, int]]  # (scale · probability, next state)
Row = tuple[int, int, Terms]  # an action in integers: (scale, scale · expected reward, terms)


class Scaled(NamedTuple):
    """A model in integers, as every checker takes it."""

    rows: Sequence[Sequence[Row]]
    valid: bool


def scale_action(action: Action) -> Row:
    """Multiply an action's probabilities and expected reward by a common denominator."""
    scale = 1
    for p, _, r in action:
        scale = lcm(scale, p.denominator * r.denominator)
    terms = [(scale // p.denominator * p.numerator, t) for p, t, _ in action]
    reward = 0
    for (w, _), (_, _, r) in zip(terms, action):
        reward += w // r.denominator * r.numerator
    return (scale, reward, terms)


def dot(terms: Terms, x: Vector) -> Rational:
    """scale · (Px)(s): the expected next x, times the row's scale."""
    total: Rational = 0
    for w, t in terms:
        total += w * x[t]
    return total


def is_valid(rows: Sequence[Sequence[Row]]) -> bool:
    """Probabilities are non-negative, fall on states of the model, and sum to 1: P1 = 1."""
    n = len(rows)
    ones = [1 for _ in rows]
    return all([w >= 0 and 0 <= t < n for actions in rows for _, _, terms in actions for w, t in terms]) and all(
        [dot(terms, ones) == scale for actions in rows for scale, _, terms in actions]
    )


def scale_model(model: Model) -> Scaled:
    """Scale every action, and record whether the model is valid."""
    rows = [[scale_action(action) for action in actions] for actions in model]
    return Scaled(rows, is_valid(rows))
