"""How the best value varies with one limit: a broken line, whose corners are deterministic policies."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Any, NamedTuple, Unpack

from gmpy2 import mpq

from exactdp.constraints.columns import Column, unbounded
from exactdp.constraints.oracles import Best, Oracle, oracle_of
from exactdp.constraints.setting import Aim, Limit, require_named
from exactdp.constraints.solution import Bound, ConstrainedCertificate, ConstrainedSolution
from exactdp.constraints.solving import certified, read_setting
from exactdp.criteria import MAX_DIGITS, Question
from exactdp.criteria.solving import directed
from exactdp.display import Displayable
from exactdp.document.figures import Figures
from exactdp.errors import InvalidArgument, Rejected
from exactdp.kernel.model import Rational
from exactdp.memory import gc_paused
from exactdp.model import MDP
from exactdp.model.arguments import read_count
from exactdp.numbers import counted, to_fraction
from exactdp.progress import report


class TradeOffCertificate(NamedTuple):
    """The optimum of the named reward itself, and the optimum under a limit at each corner."""

    tightest: ConstrainedCertificate
    corners: tuple[ConstrainedCertificate, ...]

    def checked(self, mdp: MDP) -> "TradeOff":
        """The trade-off, if the kernel accepts each part."""
        return TradeOff(self.tightest.checked(mdp), [corner.checked(mdp) for corner in self.corners])


class TradeOff(Displayable):
    """The corners, from the tightest limit that can be kept to the first that costs nothing.

    Each corner's price bounds the value under every limit, by a line. That line passes through the next corner, so
    the mixes of the two are optimal between them.
    """

    mdp: MDP
    name: str  # of the reward that is limited
    corners: Sequence[tuple[Fraction, Fraction]]  # its total, and the best value
    solutions: Sequence[ConstrainedSolution]  # at each corner, whose price is the slope from there on
    tightest: ConstrainedSolution

    def __init__(self, tightest: ConstrainedSolution, solutions: Sequence[ConstrainedSolution]) -> None:
        if not _joins_up(tightest, solutions):
            raise Rejected("the certificate's corners don't join up into the whole trade-off.", "It was altered.")
        corners = tuple([(each.limits[0].bound, each.value) for each in solutions])
        vars(self).update(mdp=tightest.mdp, name=solutions[0].limits[0].name, corners=corners)
        vars(self).update(solutions=tuple(solutions), tightest=tightest)

    @property
    def certificate(self) -> TradeOffCertificate:
        """The evidence for each corner."""
        return TradeOffCertificate(self.tightest.certificate, tuple([each.certificate for each in self.solutions]))

    @property
    def notes(self) -> tuple[str, ...]:
        """What a reader should know about the model."""
        return self.mdp.notes

    def optimum(self, most: int = 8) -> str:
        """The whole question."""
        return self.solutions[0].optimum(most, f"{self.name} {self.solutions[0].limits[0].relation} a limit")

    def figures(self) -> Figures:
        """What ``audit`` compares an answer with: each corner's figures, by its number from 1."""
        totals, values = (dict(enumerate(column, 1)) for column in zip(*self.corners))
        return Figures(f"the corners of the {self.optimum()}", {"value": values, "totals": totals})

    def __reduce__(self) -> tuple[Any, ...]:
        return TradeOff, (self.tightest, self.solutions)

    def __repr__(self) -> str:
        return f"<TradeOff against {self.name!r}, with {counted(len(self.corners), 'corner')}>"


def _joins_up(tightest: ConstrainedSolution, solutions: Sequence[ConstrainedSolution]) -> bool:
    mdp, aim = tightest.mdp, tightest.aim
    asked = (mdp, tightest.criterion, tightest.initial, None, [aim])
    for x in solutions:
        if (x.mdp, x.criterion, x.initial, x.aim.name, [limit.aim for limit in x.limits]) != asked:
            return False
    sign = Aim(None, mdp.minimize).sign
    points = [(-aim.sign * x.limits[0].bound, sign * x.value, x.claim.prices[0]) for x in solutions]
    return (
        bool(solutions)
        and not tightest.limits
        and solutions[0].limits[0].bound == tightest.value
        and all(
            b > a and w - v == slope * (b - a) and slope > after for (a, v, slope), (b, w, after) in pairwise(points)
        )
        and points[-1][2] == 0
    )


def _optimum(found: Best | Column) -> Best:
    if isinstance(found, Column):
        raise unbounded()
    return found


def _corners(oracle: Oracle, left: Column, top: Best) -> list[tuple[Column, Rational, Bound]]:
    """Look for a policy above the line through two known ones, until there is none (Aneja and Nair)."""
    corners: list[tuple[Column, Rational, Bound]] = []
    ahead = [oracle.column(top.choice)]
    while ahead:
        report(f"finding corner {len(corners) + 1:,}")
        given_up, gained = left.totals[1] - ahead[-1].totals[1], ahead[-1].totals[0] - left.totals[0]
        if not (given_up and gained):  # one of the two is as good in both
            right = ahead.pop()
            left = left if given_up else right
            continue
        price = mpq(gained) / given_up
        best = _optimum(oracle.best([mpq(1), price], left.choice))
        if best.value > left.totals[0] + price * left.totals[1]:
            ahead.append(oracle.column(best.choice))
            continue
        if not corners or price != corners[-1][1]:
            corners.append((left, price, best.bound))
        left = ahead.pop()
    return [*corners, (left, 0, top.bound)]


def trade_off(
    mdp: MDP,
    at_most: str | None = None,
    at_least: str | None = None,
    *,
    initial: object = None,
    minimize: bool | None = None,
    max_digits: int = MAX_DIGITS,
    **question: Unpack[Question],
) -> TradeOff:
    """The exact corners of the best value, as an upper or a lower limit on one named reward varies.

    >>> fuel = {"fuel": {("road", "fast"): 1}}
    >>> car = MDP({"road": {"fast": (3, {"road": 1}), "slow": (1, {"road": 1})}}, rewards=fuel)
    >>> [tuple(map(int, corner)) for corner in trade_off(car, at_most="fuel", average=True).corners]
    [(0, 1), (1, 3)]
    """
    mdp, max_digits = directed(mdp, minimize), read_count("max_digits", max_digits, 1)
    if (at_most is None) == (at_least is None):
        fix = "Name it as at_most (--at-most) if less of it is better, or else as at_least (--at-least)."
        raise InvalidArgument("a trade-off is against one named reward.", fix)
    require_named(mdp, name := at_least if at_most is None else at_most)
    own, other = Aim(None, mdp.minimize), Aim(name, at_most is not None)
    with gc_paused():
        oracle = oracle_of(read_setting(mdp, initial, question, max_digits), [own, other], max_digits)
        least, top = (_optimum(oracle.best(weights, oracle.usual)) for weights in ([0, 1], [1, 0]))
        first, solutions = oracle.column(least.choice), []
        for column, price, bound in _corners(oracle, first, top):
            limit = Limit(str(name), other.minimize, to_fraction(other.sign * column.totals[1]))
            solutions.append(certified(oracle, own, [limit], [price], bound, [(1, column)]))
        return TradeOff(certified(oracle, other, [], [], least.bound, [(1, first)]), solutions)
