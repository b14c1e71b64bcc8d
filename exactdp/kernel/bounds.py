"""Bounds on values under each criterion, checked on whole arrays. Each holds for every model within the distance.

Here w bounds a backup of v. Bounds that a backup maps into themselves hold for ever. With no discount it must map them
strictly inside, which a policy that never ends can't do from both sides, unless a bound allows for never ending.
A set of states is an array of 1 and 0.
"""

from exactdp.kernel.arrays import Ints, affine, at_most, magnitude, maxima, plus, take, where
from exactdp.kernel.model import Rational
from exactdp.kernel.rounded import Bounds, Rounded, among, contains, extremes


def constant(m: Rounded, value: int) -> Ints:
    """The same value in every state."""
    return affine(m.acting, 0, value, 1)


def except_in(m: Rounded, states: Ints, x: Ints) -> Ints:
    """x, but 0 in these states."""
    return where(states, constant(m, 0), x)


def zeros(m: Rounded) -> Bounds:
    """0 in every state."""
    return Bounds(constant(m, 0), constant(m, 0))


def entered_only_from(m: Rounded, states: Ints, sources: Ints) -> bool:
    """No action of a state outside ``sources`` may lead into ``states``."""
    enters = maxima(maxima(take(states, m.transitions.matrix.columns), m.transitions.matrix.starts), m.first_row)
    return at_most(except_in(m, sources, enters), constant(m, 0))


def ones(m: Rounded) -> Bounds:
    """Flags every state, on both sides."""
    return Bounds(constant(m, 1), constant(m, 1))


def narrows(m: Rounded, v: Bounds, w: Bounds, live: Ints, ends: Bounds, strict: Bounds) -> bool:
    """w lies inside v in the live states, strictly where that side is flagged. v contains ``ends`` in the others."""
    wider = Bounds(
        where(strict.low, affine(w.low, 1, -1, 1), w.low), where(strict.high, affine(w.high, 1, 1, 1), w.high)
    )
    return at_most(live, m.acting) and contains(v, among(live, wider, ends))


def accepts_discounted(m: Rounded, discount: Rational, v: Bounds, w: Bounds) -> bool:
    """Does v bound the discounted return?"""
    return 0 <= discount < 1 and contains(v, among(m.acting, w, zeros(m)))


def accepts_total(m: Rounded, v: Bounds, w: Bounds, live: Ints, strict: Bounds) -> bool:
    """Does v bound the total? A state that isn't live never pays, and never leads to a live one.

    A side need not be ``strict`` where it also bounds the reward of one step.
    """
    return (
        contains(zeros(m), among(live, zeros(m), extremes(m, m.rewards)))
        and entered_only_from(m, live, live)
        and narrows(m, v, w, live, zeros(m), strict)
    )


def accepts_reach(m: Rounded, goal: Ints, avoid: Ints, scale: int, v: Bounds, w: Bounds, live: Ints) -> bool:
    """Does v, over this scale, bound the chance of the goal? Only live states lead on to it.

    To never end has the chance 0, so only a lower bound above 0 must be strict.
    """
    hopeful, prize = where(goal, goal, live), where(goal, constant(m, scale), constant(m, 0))
    return (
        at_most(live, except_in(m, goal, except_in(m, avoid, m.acting)))
        and entered_only_from(m, hopeful, where(avoid, avoid, hopeful))
        and at_most(constant(m, 0), v.high)
        and narrows(m, v, w, live, Bounds(prize, prize), Bounds(v.low, constant(m, 0)))
    )


def accepts_until(m: Rounded, goal: Ints, v: Bounds, w: Bounds) -> bool:
    """Does v bound the sum until the goal? No reward on the way is negative.

    It says nothing of the terminal states outside the goal, to which only the goal may lead.
    """
    return (
        at_most(constant(m, 0), except_in(m, goal, extremes(m, m.rewards).low))
        and entered_only_from(m, except_in(m, goal, except_in(m, m.acting, constant(m, 1))), goal)
        and narrows(m, v, w, except_in(m, goal, m.acting), zeros(m), ones(m))
    )


def greatest(a: Ints) -> int:
    """The greatest entry."""
    return magnitude(affine(a, 1, magnitude(a), 1)) - magnitude(a)


def accepts_average(m: Rounded, v: Bounds, h: Ints, w: Bounds) -> bool:
    """Does v bound every gain? It does if each of its intervals holds all of Th − h. Here w bounds a backup of h."""
    low, high = constant(m, greatest(v.low)), constant(m, -greatest(affine(v.high, -1, 0, 1)))
    return contains(v, Bounds(low, high)) and contains(
        Bounds(plus(h, low), plus(h, high)), among(m.acting, w, Bounds(h, h))
    )
