"""Every question that has bounds: one check of a claim, and the Q-values and decided actions that follow from it.

With a horizon, k counts the steps from the last one. With none it is 0.
"""

from collections.abc import Sequence
from typing import NamedTuple

from exactdp.kernel import bounds, questions
from exactdp.kernel.arrays import Ints, affine, at_most, minus, plus, positions, take, where
from exactdp.kernel.bounds import constant, except_in
from exactdp.kernel.model import Rational
from exactdp.kernel.rounded import (
    Bounds,
    Chances,
    Rounded,
    among,
    extremes,
    hull,
    lead,
    mean,
    others,
    picked,
    q_bounds,
    size,
    times,
)


class Part(NamedTuple):
    """Some of a model's rows, on the scale of the values. Most rows fall far short of the best, and may be left out."""

    model: Rounded
    rows: Ints  # the number of each in the whole
    place: Ints  # by row of the whole: its number here, or −1


class Draws(NamedTuple):
    """A policy, which may be random."""

    rows: Ints  # by draw
    chances: Chances  # from states to draws


class Problem(NamedTuple):
    """A model and a question. Each kind of question ignores the fields that it has no use for."""

    kind: int
    minimize: bool
    discount: Rational
    horizon: int
    final: Bounds  # the terminal values
    goal: Ints
    avoid: Ints
    named: int  # the number of states that need bounds, which END does not
    whole: Rounded
    owner: Ints  # by row: its state
    part: Part
    given: Sequence[Draws]  # the policy whose value is asked for, or none for the optimum


class Claim(NamedTuple):
    """Bounds with their evidence. A horizon needs only the policies, and a given policy needs none of those."""

    values: Bounds
    policies: Sequence[Ints]  # policies[k] has an action for each state
    witness: Ints  # the live states, or for a gain the bias


class QBounds(NamedTuple):
    """Q-values."""

    fine: Bounds  # by row of the part
    complete: bool  # the part has every row
    coarse: Bounds  # if not, by row of the whole and on its scale


class Bracket(NamedTuple):
    """Bounds by state that hold."""

    values: Bounds
    step: Bounds  # the backup that shows it
    q: QBounds  # of that backup


def is_natural(a: Ints) -> bool:
    """No entry is negative."""
    return at_most(minus(a, a), a)


def discount(p: Problem) -> Rational:
    """That of one step."""
    return p.discount if p.kind in [questions.DISCOUNTED, questions.HORIZON] else 1


def q_of(p: Problem, v: Bounds, clamp: bool) -> QBounds:
    """Each action's worth, when v follows it."""
    fine = q_bounds(p.part.model, discount(p), v, clamp)
    if is_natural(p.part.place):
        return QBounds(fine, True, fine)
    return QBounds(fine, False, q_bounds(p.whole, discount(p), times(p.whole.scale, p.part.model.scale, v), clamp))


def joined(p: Problem, q: QBounds, held: Bounds) -> Bounds:
    """Widen bounds by state on the part's rows, to hold the Q-values of all other rows too."""
    if q.complete:
        return held
    rest = others(p.whole, q.coarse, affine(p.part.place, 1, 1, 1), size(q.coarse))
    return hull(held, times(p.part.model.scale, p.whole.scale, rest))


def rows_of(m: Rounded, actions: Ints) -> Ints:
    """The row of each state's action."""
    return plus(take(m.first_row, positions(m.acting)), actions)


def counts(m: Rounded) -> Ints:
    """The number of each state's actions."""
    states = positions(m.acting)
    return minus(take(m.first_row, affine(states, 1, 1, 1)), take(m.first_row, states))


def if_acting(m: Rounded, x: Ints) -> Ints:
    """x, but 0 in the terminal states."""
    return where(m.acting, x, constant(m, 0))


def places_of(p: Problem, actions: Ints) -> Ints:
    """Where the part has each state's action."""
    return if_acting(p.whole, take(p.part.place, if_acting(p.whole, rows_of(p.whole, actions))))


def chooses(p: Problem, actions: Ints) -> bool:
    """Each is one of its state's actions, and the part has it."""
    return (
        is_natural(if_acting(p.whole, actions))
        and is_natural(if_acting(p.whole, affine(minus(counts(p.whole), actions), 1, -1, 1)))
        and is_natural(places_of(p, actions))
    )


def fits(p: Problem, c: Claim, steps: int) -> bool:
    """There is a policy for each step, whose rows are in the part."""
    if len(p.given) > 0:
        return is_natural(take(p.part.place, p.given[0].rows))
    return len(c.policies) == steps and all([chooses(p, actions) for actions in c.policies])


def backup(p: Problem, c: Claim, k: int, q: QBounds, clamp: bool) -> Bounds:
    """What the policy makes of the Q-values. For an optimum, the better side holds for every policy."""
    if len(p.given) > 0:
        return mean(p.given[0].chances, picked(q.fine, take(p.part.place, p.given[0].rows)), clamp)
    own, every = picked(q.fine, places_of(p, c.policies[k])), joined(p, q, extremes(p.part.model, q.fine))
    return Bounds(every.low, own.high) if p.minimize else Bounds(own.low, every.high)


def earlier(p: Problem, c: Claim, k: int, v: Bounds) -> Bracket:
    """One step of backward induction. A terminal state waits."""
    q = q_of(p, v, False)
    w = backup(p, c, k, q, False)
    return Bracket(among(p.whole.acting, w, times(p.discount.numerator, p.discount.denominator, v)), w, q)


def induction(p: Problem, c: Claim, steps: int) -> Bracket:
    """With this many steps to go."""
    b = Bracket(p.final, p.final, QBounds(p.final, True, p.final))
    for k in range(steps):
        b = earlier(p, c, k, b.values)
    return b


def is_hopeful(p: Problem) -> bool:
    """Each named state has an action, or is a goal."""
    m, named = p.whole, affine(positions(p.whole.acting), -1, p.named, 1)
    return at_most(except_in(m, p.goal, except_in(m, m.acting, named)), constant(m, 0))


def outside_rewards(p: Problem, c: Claim) -> Bounds:
    """Flags, on each side, the states whose bound the reward of one step may pass."""
    paid = backup(p, c, 0, q_of(p, bounds.zeros(p.whole), True), True)
    return Bounds(minus(c.values.low, paid.low), minus(paid.high, c.values.high))


def is_kept(p: Problem, c: Claim, w: Bounds, clamp: bool) -> bool:
    """Does the backup w show that the claim holds for ever?"""
    m, v = p.whole, c.values
    if p.kind == questions.DISCOUNTED:
        return bounds.accepts_discounted(m, p.discount, v, w)
    if p.kind == questions.TOTAL:
        return bounds.accepts_total(m, v, w, c.witness, outside_rewards(p, c) if clamp else bounds.ones(m))
    if p.kind == questions.REACH:
        return bounds.accepts_reach(m, p.goal, p.avoid, p.part.model.scale, v, w, c.witness)
    if p.kind == questions.UNTIL:
        return is_hopeful(p) and bounds.accepts_until(m, p.goal, v, w)
    return p.kind == questions.AVERAGE and bounds.accepts_average(m, v, c.witness, w)


def stationary(p: Problem, c: Claim, clamp: bool) -> list[Bracket]:
    """The claim's bounds, if one backup shows that they hold."""
    q = q_of(p, Bounds(c.witness, c.witness) if p.kind == questions.AVERAGE else c.values, clamp)
    w = backup(p, c, 0, q, clamp)
    return [Bracket(c.values, w, q)] if is_kept(p, c, w, clamp) else []


def check(p: Problem, c: Claim) -> list[Bracket]:
    """The bounds that the claim proves, or none. Only loops that pay nothing need the slower, clamped backup."""
    if p.kind == questions.HORIZON:
        return [induction(p, c, p.horizon)] if p.discount >= 0 and p.horizon > 0 and fits(p, c, p.horizon) else []
    if not fits(p, c, 1):
        return []
    found = stationary(p, c, False)
    return stationary(p, c, True) if len(found) == 0 and p.kind in [questions.TOTAL, questions.REACH] else found


def settled(p: Problem) -> Ints:
    """Flags the goals and the avoided states."""
    return where(p.goal, p.goal, p.avoid)


def q_values(p: Problem, b: Bracket) -> Bounds:
    """By row of the whole. In a settled state, a Q-value is the state's own value."""
    held = affine(p.part.place, 1, 1, 1)
    fine = picked(b.q.fine, where(held, p.part.place, held))
    q = fine if b.q.complete else among(held, fine, times(p.part.model.scale, p.whole.scale, b.q.coarse))
    if at_most(settled(p), constant(p.whole, 0)):
        return q
    return among(take(settled(p), p.owner), picked(b.values, p.owner), q)


def rivals(p: Problem, b: Bracket, actions: Ints) -> Bounds:
    """By state, the Q-values of all other actions."""
    apart = minus(take(take(rows_of(p.whole, actions), p.owner), p.part.rows), p.part.rows)
    own = where(apart, minus(apart, apart), affine(apart, 1, 1, 1))
    return joined(p, b.q, others(p.part.model, b.q.fine, own, size(b.values) + 1))


def decided(p: Problem, b: Bracket, actions: Ints) -> Ints:
    """Flags the states in which any action but this one is worse than the state's value. A gain tells none."""
    m = p.whole
    ahead = constant(m, 0) if p.kind == questions.AVERAGE else lead(p.minimize, b.values, rivals(p, b, actions))
    return where(affine(counts(m), 1, -1, 1), except_in(m, settled(p), ahead), constant(m, 1))
