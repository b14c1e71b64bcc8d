"""The probability of reaching a goal without passing an avoided state.

A fixed point alone could overstate it, by waiting in a loop for ever. A rank that can always fall rules that out.
"""

from collections.abc import Sequence
from typing import NamedTuple

from exactdp.kernel.gaps import is_greedy, ties
from exactdp.kernel.model import Policy, Ratio, Rational, Vector
from exactdp.kernel.scaling import Row, Scaled, dot


class Chances(NamedTuple):
    """The probabilities x/d, and a rank for each state."""

    x: Vector
    d: int
    rank: Sequence[int]


def descends(row: Row, rank: Sequence[int], s: int) -> bool:
    """The action may lead to a state of lower rank."""
    _, _, terms = row
    falls = False  # here a loop is much faster than any([...])
    for w, t in terms:
        falls = falls or (w > 0 and rank[t] < rank[s])
    return falls


def all_descend(rows: Sequence[Row], rank: Sequence[int], s: int) -> bool:
    """Each of these actions descends."""
    each = True
    for row in rows:
        each = each and descends(row, rank, s)
    return each


def gaps(rows: Sequence[Row], x: Vector, s: int) -> list[Rational]:
    """Px − x, for each action of s."""
    return [dot(terms, x) - scale * x[s] for scale, _, terms in rows]


def holds_at(
    m: Scaled, goal: Sequence[bool], avoid: Sequence[bool], minimize: bool, policy: Policy, c: Chances, s: int
) -> bool:
    """x is a fixed point in s. Unless it is 0, the policy descends; for a minimum, every action does."""
    rows = m.rows[s]
    if goal[s]:
        return c.x[s] == c.d
    if avoid[s] or len(rows) == 0:
        return c.x[s] == 0
    if not is_greedy(rows, policy[s], minimize, 0, c.x, c.x[s]):  # rewards count for nothing
        return False
    return c.x[s] == 0 or all_descend(rows if minimize else [rows[policy[s]]], c.rank, s)


def accepts(m: Scaled, goal: Sequence[bool], avoid: Sequence[bool], minimize: bool, policy: Policy, c: Chances) -> bool:
    """Is x/d the optimal probability, and ``policy`` optimal?"""
    return m.valid and c.d > 0 and all(holds_at(m, goal, avoid, minimize, policy, c, s) for s in range(len(m.rows)))


def q_values(m: Scaled, goal: Sequence[bool], avoid: Sequence[bool], c: Chances, s: int) -> list[Ratio]:
    """Q(s, ·) = P x/d. In a goal or an avoided state the outcome is settled, whatever comes next."""
    if goal[s] or avoid[s]:
        return [(1 if goal[s] else 0, 1) for _ in m.rows[s]]
    return [(dot(terms, c.x), scale * c.d) for scale, _, terms in m.rows[s]]


def optimal_actions(m: Scaled, goal: Sequence[bool], avoid: Sequence[bool], c: Chances, s: int) -> list[int]:
    """The actions with Q(s, a) = V(s)."""
    return ties([top * c.d - c.x[s] * bottom for top, bottom in q_values(m, goal, avoid, c, s)])
