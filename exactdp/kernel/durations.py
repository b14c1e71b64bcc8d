"""Actions that take time: the reward per unit of time, and a discount that depends on the action."""

from collections.abc import Sequence
from typing import NamedTuple

from exactdp.kernel.gaps import attains
from exactdp.kernel.model import Action, Model, Policy, RandomPolicy, Ratio, Rational, Vector
from exactdp.kernel.scaling import Row, Scaled, dot

ByAction = Sequence[Vector]  # a number for each action of each state


class Rates(NamedTuple):
    """The gain per unit of time g/d, and relative values h/d."""

    g: Vector
    h: Vector
    d: int


def rate_gap(row: Row, time: Rational, c: Rates, s: int) -> Rational:
    """Rank an action by its next gain, Pg − g, and then by r − gτ + Ph − h."""
    scale, reward, terms = row
    by_gain = dot(terms, c.g) - scale * c.g[s]
    return by_gain if by_gain != 0 else reward * c.d + dot(terms, c.h) - scale * (time * c.g[s] + c.h[s])


def relative_q_value(row: Row, time: Rational, c: Rates, s: int) -> Ratio:
    """r − gτ + Ph."""
    scale, reward, terms = row
    return (reward * c.d + dot(terms, c.h) - scale * time * c.g[s], scale * c.d)


def rate_gaps(m: Scaled, times: ByAction, c: Rates, s: int) -> list[Rational]:
    """``rate_gap`` for each action of s."""
    return [rate_gap(m.rows[s][a], times[s][a], c, s) for a in range(len(m.rows[s]))]


def rate_holds_at(m: Scaled, times: ByAction, minimize: bool, policy: Policy, c: Rates, s: int) -> bool:
    """Each action of s takes time, the two nested optimality equations hold, and the policy attains them."""
    if len(m.rows[s]) == 0:
        return c.g[s] == 0 and c.h[s] == 0
    takes_time = all([times[s][a] > 0 for a in range(len(m.rows[s]))])
    return takes_time and attains(rate_gaps(m, times, c, s), policy[s], minimize)


def accepts_rate(m: Scaled, times: ByAction, minimize: bool, policy: Policy, c: Rates) -> bool:
    """Is g/d the optimal reward per unit of time, and ``policy`` optimal?"""
    return m.valid and c.d > 0 and all(rate_holds_at(m, times, minimize, policy, c, s) for s in range(len(m.rows)))


def q_value(row: Row, discount: Rational, x: Vector, d: int) -> Ratio:
    """Q(s, a) = r + γ(s, a) P x/d."""
    scale, reward, terms = row
    return (reward * d + discount * dot(terms, x), scale * d)


def discounted_gaps(m: Scaled, discounts: ByAction, x: Vector, d: int, s: int) -> list[Rational]:
    """Q(s, a) − x[s]/d for each action of s, with the denominators multiplied out."""
    rows = m.rows[s]
    return [q_value(rows[a], discounts[s][a], x, d)[0] - rows[a][0] * x[s] for a in range(len(rows))]


def discounted_holds_at(
    m: Scaled, discounts: ByAction, minimize: bool, policy: Policy, x: Vector, d: int, s: int
) -> bool:
    """Each action of s discounts, the optimality equation holds, and the policy attains it."""
    if len(m.rows[s]) == 0:
        return x[s] == 0
    contracts = all([0 <= discounts[s][a] < 1 for a in range(len(m.rows[s]))])
    return contracts and attains(discounted_gaps(m, discounts, x, d, s), policy[s], minimize)


def accepts_discounted(m: Scaled, discounts: ByAction, minimize: bool, policy: Policy, x: Vector, d: int) -> bool:
    """Is x/d the optimal value, and ``policy`` optimal?"""
    states = range(len(m.rows))
    return m.valid and d > 0 and all(discounted_holds_at(m, discounts, minimize, policy, x, d, s) for s in states)


def policy_times(times: ByAction, policy: RandomPolicy) -> ByAction:
    """The times of ``bellman.policy_model``: its one action takes the mean time, Σ π τ."""
    return [
        [sum([chance * time for chance, time in zip(chances, own)])] if len(own) > 0 else []
        for own, chances in zip(times, policy)
    ]


def leaking_action(action: Action, kept: Rational, sink: int) -> Action:
    """Go on as before with the chance ``kept``, and otherwise take the expected reward and go to ``sink``."""
    if kept == 1:
        return action
    return [*[(kept * p, t, r) for p, t, r in action], (1 - kept, sink, sum([p * r for p, _, r in action]))]


def leaking(model: Model, kept: ByAction, sink: int) -> Model:
    """The model whose returns at one discount c are this one's at the discounts kept[s][a] · c.

    ``sink`` is a terminal state, or the number of states, in which case it is added.
    """
    leaky = [[leaking_action(model[s][a], kept[s][a], sink) for a in range(len(model[s]))] for s in range(len(model))]
    return [*leaky, []] if sink == len(model) else leaky
