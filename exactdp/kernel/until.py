"""The expected sum until a goal, where a policy that may miss the goal counts as +infinity."""

from collections.abc import Sequence
from typing import NamedTuple

from exactdp.kernel.gaps import attains
from exactdp.kernel.model import Policy, Ratio, Rational, Vector
from exactdp.kernel.reach import all_descend
from exactdp.kernel.scaling import Row, Scaled, dot


class Sums(NamedTuple):
    """The sums x/d, the states where they are infinite instead, and a rank for each state."""

    x: Vector
    d: int
    infinite: Sequence[bool]
    rank: Sequence[int]


def never_negative(rows: Sequence[Row]) -> bool:
    """No action has a negative expected reward."""
    each = True
    for _, reward, _ in rows:
        each = each and reward >= 0
    return each


def stays_finite(row: Row, c: Sums) -> bool:
    """The action can't lead to an infinite state."""
    _, _, terms = row
    risky = False
    for w, t in terms:
        risky = risky or (w > 0 and c.infinite[t])
    return not risky


def may_miss(row: Row, c: Sums, s: int) -> bool:
    """The action may fall to an infinite state of lower rank, or surely stays in infinite states of no higher rank."""
    _, _, terms = row
    successors = [t for w, t in terms if w > 0]
    return any([c.infinite[t] and c.rank[t] < c.rank[s] for t in successors]) or all(
        [c.infinite[t] and c.rank[t] <= c.rank[s] for t in successors]
    )


def gap(row: Row, c: Sums, s: int) -> Rational:
    """r + Px − x in a finite state. An action that leaves the finite states has a positive gap."""
    scale, reward, terms = row
    return reward * c.d + dot(terms, c.x) - scale * c.x[s] if stays_finite(row, c) else 1


def holds_at(m: Scaled, goal: Sequence[bool], minimize: bool, policy: Policy, c: Sums, s: int) -> bool:
    """A finite sum is a fixed point on the way to the goal, and an infinite one has a way to miss it.

    A minimum is finite if its policy finishes, and a maximum only if every action does. Missing is the reverse.
    """
    rows, action = m.rows[s], policy[s]
    if goal[s]:
        return not c.infinite[s] and c.x[s] == 0
    if len(rows) == 0:
        return c.infinite[s]
    if not (0 <= action < len(rows) and never_negative(rows)):
        return False
    if c.infinite[s]:
        return all([may_miss(row, c, s) for row in (rows if minimize else [rows[action]])])
    must_descend = [rows[action]] if minimize else rows
    return attains([gap(row, c, s) for row in rows], action, minimize) and all_descend(must_descend, c.rank, s)


def accepts(m: Scaled, goal: Sequence[bool], minimize: bool, policy: Policy, c: Sums) -> bool:
    """Are these the optimal sums, and ``policy`` optimal?"""
    return m.valid and c.d > 0 and all(holds_at(m, goal, minimize, policy, c, s) for s in range(len(m.rows)))


def value(c: Sums, s: int) -> Ratio:
    """V(s)."""
    return (1, 0) if c.infinite[s] else (c.x[s], c.d)


def q_value(row: Row, goal: Sequence[bool], c: Sums, s: int) -> Ratio:
    """Q(s, a) = r + PV. In the goal, nothing more is counted."""
    scale, reward, terms = row
    if goal[s]:
        return (0, 1)
    return (reward * c.d + dot(terms, c.x), scale * c.d) if stays_finite(row, c) else (1, 0)


def optimal_actions(m: Scaled, goal: Sequence[bool], c: Sums, s: int) -> list[int]:
    """The actions with Q(s, a) = V(s), infinite or not."""
    top, bottom = value(c, s)
    q = [q_value(row, goal, c, s) for row in m.rows[s]]
    return [a for a in range(len(q)) if q[a][0] * bottom == top * q[a][1]]
