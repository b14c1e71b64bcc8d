"""Average reward and discount 1, which share a certificate.

As γ rises to 1, the discounted optimum is g/(1 − γ) + h + O(1 − γ), for the gain g and the bias h.
A third vector w pins h down: without it, a free loop would make many h look right.
"""

from typing import NamedTuple

from exactdp.kernel.gaps import attains, ties
from exactdp.kernel.model import Policy, Ratio, Rational, Vector
from exactdp.kernel.scaling import Row, Scaled, dot


class Expansion(NamedTuple):
    """The gain g/d, the bias h/d and the next term w/d."""

    g: Vector
    h: Vector
    w: Vector
    d: int


def gap(row: Row, e: Expansion, s: int) -> Rational:
    """Rank an action by its next gain, Pg − g, and then by r + Ph − g − h."""
    scale, reward, terms = row
    by_gain = dot(terms, e.g) - scale * e.g[s]
    return by_gain if by_gain != 0 else reward * e.d + dot(terms, e.h) - scale * (e.g[s] + e.h[s])


def finer_gap(row: Row, e: Expansion, s: int) -> Rational:
    """``gap``, with its ties broken by Pw − h − w."""
    scale, _, terms = row
    by_bias = gap(row, e, s)
    return by_bias if by_bias != 0 else dot(terms, e.w) - scale * (e.h[s] + e.w[s])


def holds_at(m: Scaled, minimize: bool, policy: Policy, e: Expansion, s: int) -> bool:
    """The three nested optimality equations hold in s, and the policy attains them."""
    if len(m.rows[s]) == 0:
        return e.g[s] == 0 and e.h[s] == 0
    return attains([finer_gap(row, e, s) for row in m.rows[s]], policy[s], minimize)


def accepts(m: Scaled, minimize: bool, policy: Policy, e: Expansion) -> bool:
    """Is ``policy`` optimal both on average and at discount 1, with this gain and bias?"""
    return m.valid and e.d > 0 and all(holds_at(m, minimize, policy, e, s) for s in range(len(m.rows)))


def optimal_actions(m: Scaled, e: Expansion, s: int) -> list[int]:
    """The actions that are best by next gain, and then by reward plus next bias."""
    return ties([gap(row, e, s) for row in m.rows[s]])


def total_value(e: Expansion, s: int) -> Ratio:
    """The value at discount 1: infinite where the gain isn't 0, and otherwise the bias."""
    return (e.g[s], 0) if e.g[s] != 0 else (e.h[s], e.d)


def relative_q_value(row: Row, e: Expansion) -> Ratio:
    """r + Ph."""
    scale, reward, terms = row
    return (reward * e.d + dot(terms, e.h), scale * e.d)


def total_q_value(row: Row, e: Expansion) -> Ratio:
    """A Q-value at discount 1: infinite where the next gain isn't 0, and otherwise r + Ph."""
    _, _, terms = row
    next_gain = dot(terms, e.g)
    return (next_gain, 0) if next_gain != 0 else relative_q_value(row, e)
