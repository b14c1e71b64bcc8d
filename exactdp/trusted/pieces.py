"""A model whose formulas depend on a parameter t, and closed forms that are optimal over a range of t."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from exactdp.errors import Rejected
from exactdp.kernel import pieces
from exactdp.kernel.polynomials import Cover, Polynomial, plus, product, times, value_at
from exactdp.trusted.conversion import Value, for_kernel, to_value
from exactdp.trusted.flat import Flat

Quotient = tuple[Polynomial, Polynomial]  # its bottom is 0 only where the formula itself divides by 0


def quotient(formula: Any, name: str, others: Mapping[str, Any]) -> Quotient:
    """Multiply out a number, a parameter, or (operator, left, right). The parameter ``name`` is t."""
    tree = getattr(formula, "tree", formula)
    if isinstance(tree, str):
        return ((1, 0), (1,)) if tree == name else quotient(others[tree], name, others)
    if not isinstance(tree, tuple):
        return for_kernel([tree]), (1,)
    symbol, left, right = tree
    a, b = quotient(left, name, others)
    if symbol == "**":
        a, b = product([a] * abs(int(right))), product([b] * abs(int(right)))
        return (a, b) if right >= 0 else (b, a)
    c, d = quotient(right, name, others)
    if symbol in "+-":
        return plus(times(a, d), product([c, b, [1 if symbol == "+" else -1]])), product([b, d])
    return (times(a, c), product([b, d])) if symbol == "*" else (times(a, d), product([b, c]))


def _over_one_bottom(outcomes: Sequence[tuple[Quotient, int, Quotient]]) -> pieces.Action:
    bottoms = {bottom for p, _, r in outcomes for _, bottom in (p, r)}
    rest = {bottom: product([*bottoms - {bottom}]) for bottom in bottoms}
    return product([*bottoms]), [(times(rest[b], p), t, times(rest[c], r)) for (p, b), t, (r, c) in outcomes]


class Varying:
    """A model for each value of the parameter ``name``. Its numbers and its discount are fractions or formulas."""

    def __init__(
        self, flat: Flat, numbers: Sequence[Any], discount: Any, minimize: bool, name: str, others: Mapping[str, Any]
    ) -> None:
        *quotients, (top, bottom) = (quotient(x, name, others) for x in (*numbers, discount))
        model = [[_over_one_bottom(action) for action in actions] for actions in flat.nested(quotients)]
        self.family, self.minimize = pieces.scale_family(model, top, bottom), minimize


def _sealed(cover: Cover) -> Cover:
    return Cover(for_kernel(cover.low), tuple(map(for_kernel, cover.cuts)), for_kernel(cover.high))


class ProvedPiece:
    """A policy and closed forms that the kernel has accepted as optimal, all the way ``between`` two ends."""

    def __init__(self, model: Varying, claim: pieces.Piece) -> None:
        piece = pieces.Piece(
            for_kernel(claim.low),
            for_kernel(claim.high),
            for_kernel(claim.policy, integers=True),
            tuple(map(for_kernel, claim.x)),
            for_kernel(claim.d),
            _sealed(claim.cover),
            tuple([pieces.Loss(for_kernel(root), for_kernel(rest), _sealed(c)) for root, rest, c in claim.losses]),
            tuple([for_kernel(places, integers=True) for places in claim.loss_of]),
        )
        if not pieces.accepts(model.family, model.minimize, piece):
            raise Rejected("the kernel refused the piece.")
        self.between: tuple[Value, Value] = to_value(piece.low), to_value(piece.high)
        self.policy, self.x, self.d = piece.policy, piece.x, piece.d

    def values_at(self, t: Fraction) -> list[Value]:
        """Each state's value. At a pole, this divides by zero."""
        (t,) = for_kernel([t])
        *x, (c, d) = (value_at(p, t) for p in (*self.x, self.d))
        if c == 0:
            raise ZeroDivisionError
        return [to_value((a * d, b * c)) for a, b in x]

    def is_value(self, s: int, above: Sequence[Polynomial], below: Sequence[Polynomial], cancelled: Polynomial) -> bool:
        """Is the value of s the product of the factors above, over those below? Both lack the ``cancelled`` one."""
        tops, bottoms = ([*map(for_kernel, [*factors, cancelled])] for factors in (above, below))
        return pieces.is_product(self.x[s], tops) and pieces.is_product(self.d, bottoms)
