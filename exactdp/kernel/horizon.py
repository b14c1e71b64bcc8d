"""The finite horizon: with k steps to go, the optimum is x[k]/d, and ``policies[k - 1]`` attains it."""

from collections.abc import Sequence

from exactdp.kernel.discounted import Future, future, gaps
from exactdp.kernel.gaps import is_greedy, ties
from exactdp.kernel.model import Policy, Rational, Vector
from exactdp.kernel.scaling import Scaled


def holds_at(m: Scaled, minimize: bool, policy: Policy, x: Vector, f: Future, s: int) -> bool:
    """In s, x/d is the best step into ``f``, and the policy takes it. A terminal state waits there, unpaid."""
    rows = m.rows[s]
    if len(rows) == 0:
        return f.bottom * x[s] == f.y[s]
    return is_greedy(rows, policy[s], minimize, f.e, f.y, f.bottom * x[s])


def stage_holds(m: Scaled, minimize: bool, policy: Policy, x: Vector, f: Future) -> bool:
    """``holds_at`` in every state."""
    return all(holds_at(m, minimize, policy, x, f, s) for s in range(len(m.rows)))


def accepts(
    m: Scaled,
    discount: Rational,
    minimize: bool,
    horizon: int,
    terminal_values: Vector,
    policies: Sequence[Policy],
    x: Sequence[Vector],
    d: int,
) -> bool:
    """Is x[k]/d the optimal value of k steps followed by ``terminal_values``, for each k up to the horizon?"""
    return (
        m.valid
        and discount >= 0
        and d > 0
        and len(x) == horizon + 1
        and all(x[0][s] == d * terminal_values[s] for s in range(len(m.rows)))
        and all(stage_holds(m, minimize, policies[k], x[k + 1], future(discount, x[k], d)) for k in range(horizon))
    )


def optimal_actions(m: Scaled, discount: Rational, x: Vector, after: Vector, d: int, s: int) -> list[int]:
    """The actions with Q(s, a) = V(s), at one stage."""
    return ties(gaps(m.rows[s], discount, after, d, x[s]))
