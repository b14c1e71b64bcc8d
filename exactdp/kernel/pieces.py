"""A policy that is optimal over an interval of a parameter t, below discount 1, with the values x(t)/d(t).

The optimality equation must hold for each t: the policy's gaps are 0 as polynomials, and the others keep their sign.
"""

from collections.abc import Sequence
from math import lcm
from typing import NamedTuple

from exactdp.kernel.model import Policy, Ratio, Rational
from exactdp.kernel.polynomials import Cover, Polynomial, combination, is_positive, plus, product, times

Action = tuple[Polynomial, Sequence[tuple[Polynomial, int, Polynomial]]]  # b, and the outcomes (p/b, next state, r/b)
Row = tuple[Polynomial, Polynomial, Sequence[tuple[Polynomial, int]]]  # a multiple of −1, the reward and each p/b


class Family(NamedTuple):
    """A model for each t, whose discount is top/bottom."""

    rows: Sequence[Sequence[Row]]
    top: Polynomial
    bottom: Polynomial


class Loss(NamedTuple):
    """An action loses root² · rest, and the cover shows that ``rest`` is positive. With no root, rest is the loss."""

    root: Polynomial
    rest: Polynomial
    cover: Cover


class Piece(NamedTuple):
    """From low to high, the policy is optimal and earns x/d. The cover shows that bottom · d is positive."""

    low: Ratio
    high: Ratio
    policy: Policy
    x: Sequence[Polynomial]
    d: Polynomial
    cover: Cover
    losses: Sequence[Loss]
    loss_of: Sequence[Sequence[int]]  # by state and action, a place in ``losses``. That of a tie is ignored.


def simplest(c: Rational) -> Rational:
    """The same number, as an integer if it is one, since those are much faster."""
    return c.numerator if c.denominator == 1 else c


def multiple(k: Rational, p: Polynomial) -> Polynomial:
    """k · p."""
    return tuple([simplest(k * c) for c in p])


def common_denominator(polynomials: Sequence[Polynomial]) -> int:
    """That of all their coefficients."""
    k = 1
    for denominator in [c.denominator for p in polynomials for c in p]:
        k = lcm(k, denominator)
    return k


def scale_action(action: Action) -> Row:
    """Clear an action's denominators, with a square so that no sign changes."""
    b, outcomes = action
    square, reward = times(b, b), combination([(p, r) for p, _, r in outcomes])
    k = common_denominator([square, reward, *[p for p, _, _ in outcomes]])
    terms = tuple([(multiple(k, times(b, p)), t) for p, t, _ in outcomes])
    return (multiple(-k, square), multiple(k, reward), terms)


def scale_family(model: Sequence[Sequence[Action]], top: Polynomial, bottom: Polynomial) -> Family:
    """The work that all the pieces of a model share."""
    rows = tuple([tuple([scale_action(action) for action in actions]) for actions in model])
    k = common_denominator([top, bottom])
    return Family(rows, multiple(k, top), multiple(k, bottom))


def gap(row: Row, e: Polynomial, y: Sequence[Polynomial], value: Polynomial) -> Polynomial:
    """A positive multiple of e (Q − V), where the discounted values are y/e, and V is value/e."""
    scale, reward, terms = row
    return combination([(scale, value), (reward, e), *[(w, y[t]) for w, t in terms]])


def is_zero(p: Polynomial) -> bool:
    """Is p the zero polynomial?"""
    return all(c == 0 for c in p)


def is_product(p: Polynomial, factors: Sequence[Polynomial]) -> bool:
    """Is p the product of these?"""
    return is_zero(plus(p, times([-1], product(factors))))


def is_no_better(advantage: Polynomial, minimize: bool, loss: Loss, piece: Piece) -> bool:
    """The action's gap is minus its loss, which is never negative. For a minimum, the gap is the loss."""
    lost = advantage if minimize else times([-1], advantage)
    if len(loss.root) == 0:
        return is_positive(lost, loss.cover, piece.low, piece.high)
    is_the_loss = is_product(lost, [loss.rest, loss.root, loss.root])
    return is_the_loss and is_positive(loss.rest, loss.cover, piece.low, piece.high)


def holds_at(m: Family, minimize: bool, piece: Piece, e: Polynomial, y: Sequence[Polynomial], s: int) -> bool:
    """The optimality equation holds in s over the whole piece, and the policy attains it."""
    if len(m.rows[s]) == 0:
        return is_zero(piece.x[s])
    value = times(m.bottom, piece.x[s])
    gaps = [gap(row, e, y, value) for row in m.rows[s]]
    return (
        0 <= piece.policy[s] < len(gaps)
        and is_zero(gaps[piece.policy[s]])
        and all(
            is_zero(gaps[a]) or is_no_better(gaps[a], minimize, piece.losses[piece.loss_of[s][a]], piece)
            for a in range(len(gaps))
        )
    )


def accepts(m: Family, minimize: bool, piece: Piece) -> bool:
    """Is the policy optimal, with the values x/d, wherever in the piece the model is valid?"""
    e, y = times(m.bottom, piece.d), [times(m.top, x) for x in piece.x]
    return is_positive(e, piece.cover, piece.low, piece.high) and all(
        holds_at(m, minimize, piece, e, y, s) for s in range(len(m.rows))
    )
