"""The variance of a chain's return, by Sobel's equation (Journal of Applied Probability 19, 1982).

With the mean V, the variance is W(s) = Σ p (r + γV(t) − V(s))² + γ² Σ p W(t): a value again, at the discount γ².
"""

from collections.abc import Sequence
from typing import NamedTuple

from exactdp.kernel.bellman import q_value
from exactdp.kernel.model import Action, Rational, Vector

Chain = Sequence[Action]  # the one action of each state


class Moments(NamedTuple):
    """Of the return from each state."""

    mean: Vector
    variance: Vector


class Spread(NamedTuple):
    """For the return for ever: its mean is x/d, and its variance w/(e d²). A negative rank leaves a state out."""

    x: Vector
    d: int
    w: Vector
    e: int
    rank: Sequence[int]


def surprise(action: Action, discount: Rational, after: Vector, mean: Rational, d: int) -> Rational:
    """The expected square of what an outcome changes the expected return by. The values are d times the true ones."""
    changes = [(p, d * r + discount * after[t] - mean) for p, t, r in action]
    return sum([p * (change * change) for p, change in changes])


def carried(action: Action, discount: Rational, w: Vector) -> Rational:
    """γ² Σ p W(t)."""
    return discount * discount * sum([p * w[t] for p, t, _ in action])


def earlier(chain: Chain, discount: Rational, later: Moments) -> Moments:
    """With one more step to go."""
    mean: Vector = [q_value(action, discount, later.mean) for action in chain]
    variance: Vector = [
        surprise(chain[s], discount, later.mean, mean[s], 1) + carried(chain[s], discount, later.variance)
        for s in range(len(chain))
    ]
    return Moments(mean, variance)


def moments(steps: Sequence[Chain], discount: Rational, final: Vector) -> Moments:
    """Over a horizon, where steps[k] is the chain with k + 1 steps to go."""
    now = Moments(final, [0 for _ in final])
    for chain in steps:
        now = earlier(chain, discount, now)
    return now


def holds_at(action: Action, discount: Rational, c: Spread, s: int) -> bool:
    """At rank 0 nothing more is earned. Above it both equations hold, and the discount or the rank ends the sum."""
    if c.rank[s] == 0:
        return c.x[s] == 0 and c.w[s] == 0 and all([c.rank[t] == 0 and r == 0 for p, t, r in action if p > 0])
    return (
        all([c.rank[t] >= 0 for p, t, _ in action if p > 0])
        and (discount < 1 or any([c.rank[t] < c.rank[s] for p, t, _ in action if p > 0]))
        and c.x[s] == sum([p * (c.d * r + discount * c.x[t]) for p, t, r in action])
        and c.w[s] == c.e * surprise(action, discount, c.x, c.x[s], c.d) + carried(action, discount, c.w)
    )


def accepts(chain: Chain, discount: Rational, c: Spread) -> bool:
    """Of a valid chain, are these the mean and the variance?"""
    return (
        0 <= discount <= 1
        and c.d > 0
        and c.e > 0
        and all(c.rank[s] < 0 or holds_at(chain[s], discount, c, s) for s in range(len(chain)))
    )
