"""One stage of a finite horizon. ``schedule`` puts the stages together."""

from exactdp.kernel.discounted import Future, gaps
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


def optimal_actions(m: Scaled, discount: Rational, x: Vector, after: Vector, d: int, s: int) -> list[int]:
    """The actions with Q(s, a) = V(s), at one stage."""
    return ties(gaps(m.rows[s], discount, after, d, x[s]))
