"""What the analysis of one parameter returns. SymPy objects are built when they are first asked for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from exactdp.display import Displayable
from exactdp.errors import InvalidArgument
from exactdp.model import MDP, ActionName, State
from exactdp.model.policies import Plan
from exactdp.numbers import Value, read_number
from exactdp.symbolic.export import Expr, expression, factored, value_expression, written
from exactdp.symbolic.functions import from_list, to_list
from exactdp.symbolic.intervals import Interval
from exactdp.symbolic.questions import SymbolicQuestion
from exactdp.symbolic.roots import Point, roots
from exactdp.symbolic.work import Meter


@dataclass(frozen=True, repr=False, eq=False)
class Piece(Displayable):
    """A range of the parameter, from ``lower`` to ``upper``, over which one policy is optimal."""

    mdp: MDP
    question: SymbolicQuestion
    name: str
    symbol: Expr
    interval: Interval  # for the package's own use

    @property
    def lower(self) -> Expr:
        """Where the piece begins, exactly. It may be −∞."""
        return self.interval.lower.exact

    @property
    def upper(self) -> Expr:
        """Where the piece ends, exactly. It may be ∞."""
        return self.interval.upper.exact

    @property
    def approximate_ends(self) -> tuple[Value, Value]:
        """``lower`` and ``upper``, with an irrational one as a fraction within the piece that is good to 30 digits."""
        return self.interval.inner_ends

    @property
    def checked_at(self) -> Fraction:
        """The point at which the model was solved, and the closed forms were compared with the kernel's answer."""
        return self.interval.witness

    @property
    def proved_between(self) -> tuple[Value, Value] | None:
        """Below discount 1 with no horizon, the kernel checked all between these: the ends, to at least 16 digits."""
        return self.interval.proved.between if self.interval.proved else None

    @cached_property
    def policy(self) -> Mapping[State, ActionName]:
        """A policy that is optimal over the whole piece. With a horizon, it is for the first step."""
        policy = (self.interval.proved or self.interval).policy
        return self.interval.solution.policy if policy is None else self.mdp.numbered.named_policy(policy)

    @property
    def plan(self) -> Plan:
        """With a horizon, the policy of each step in the order of play."""
        return self.interval.solution.plan

    @property
    def optimal_actions(self) -> Mapping[State, tuple[ActionName, ...]]:
        """Every action that is best over the whole piece."""
        return self.interval.solution.optimal_actions

    @cached_property
    def values(self) -> Mapping[State, Expr]:
        """The optimal values, as factored functions of ``symbol``. For average reward they are the gains."""
        return self.mdp.numbered.by_state(self._value)

    @cached_property
    def bias(self) -> Mapping[State, Expr] | None:
        """For average reward, what the policy earns beyond its gain."""
        if not self.question.criterion.has_bias:
            return None
        worths = self.interval.values
        return self.mdp.numbered.by_state(lambda s: expression(worths[s].finite, [self.symbol], self.checked_at))

    def _value(self, s: int) -> Expr:
        interval = self.interval
        worth, witness = interval.values[s], interval.witness
        if proved := interval.proved:
            sides = factored(worth.finite)
            above, below = ([[c], *(to_list(p) for p, power in parts for _ in range(power))] for c, parts in sides)
            if not proved.is_value(s, above, below, to_list(from_list(proved.d) / worth.finite.bottom)):
                raise AssertionError("a closed form differs from the one that was checked. This is a fault in exactdp.")
            return written(sides, [self.symbol], witness)
        if self.question.criterion.has_bias:
            return expression(worth.gain, [self.symbol], witness)
        sign = None if roots(worth.gain.top, interval.lower, interval.upper, Meter()) else worth.gain.sign_at(witness)
        return value_expression(worth, [self.symbol], sign, witness)

    def values_at(self, x: object) -> Mapping[State, Value]:
        """``values`` at a rational point of the piece, worked out exactly."""
        interval, number = self.interval, read_number(x)
        point = Point.at(number)
        if not interval.lower <= point <= interval.upper:
            raise InvalidArgument(f"{self.name} = {point} is outside the piece {interval}.", "Use piece_at.")
        forms = (worth.gain if self.question.criterion.has_bias else worth for worth in interval.values)
        try:
            found = interval.proved.values_at(number) if interval.proved else [form.at(number) for form in forms]
        except ZeroDivisionError:
            raise InvalidArgument(
                f"the closed forms have a pole at {self.name} = {point}.", "Use solve there."
            ) from None
        values = self.mdp.numbered.by_state(found.__getitem__)
        may_jump = self.question.may_jump and point in (interval.lower, interval.upper, *interval.doubts)
        if may_jump and values != self.question.solve_at(self.name, number).values:
            raise InvalidArgument(
                f"the optimum jumps away from this piece at {self.name} = {point}.", "Use solve there."
            )
        return values

    def __repr__(self) -> str:
        return f"<Piece for {self.name} {self.interval}: {self.policy!r}>"


@dataclass(frozen=True, repr=False, eq=False)
class Sensitivity(Displayable):
    """A parameter's range, split into ``pieces`` at the points where the optimal policy has to change."""

    mdp: MDP
    question: SymbolicQuestion
    name: str
    symbol: Expr
    pieces: Sequence[Piece]
    notes: tuple[str, ...]

    @property
    def between(self) -> tuple[Expr, Expr]:
        """The ends of the range."""
        return self.pieces[0].lower, self.pieces[-1].upper

    @property
    def breakpoints(self) -> list[Expr]:
        """The points inside the range at which the optimal policy has to change, in order."""
        return [piece.lower for piece in self.pieces[1:]]

    def piece_at(self, x: object) -> Piece:
        """The piece that holds a rational point or a breakpoint, which belongs to the piece that it begins."""
        if getattr(x, "is_algebraic", None) and x in self.breakpoints:
            return self.pieces[1 + self.breakpoints.index(x)]
        point = Point.at(read_number(x))
        lower, upper = self.pieces[0].interval.lower, self.pieces[-1].interval.upper
        if not lower <= point <= upper:
            raise InvalidArgument(f"{self.name} = {point} is outside the range from {lower} to {upper}.")
        return next(piece for piece in reversed(self.pieces) if piece.interval.lower <= point)

    def __repr__(self) -> str:
        points = ", ".join(str(piece.interval.lower) for piece in self.pieces[1:])
        return f"<Sensitivity to {self.name}, with breakpoints [{points}]>"


@dataclass(frozen=True, repr=False, eq=False)
class Blackwell(Piece):
    """The last piece below discount 1. Its policy is optimal for every discount from ``threshold`` up to 1."""

    @property
    def threshold(self) -> Expr:
        """The discount from which the policy is optimal."""
        return self.lower

    def __repr__(self) -> str:
        return f"<Blackwell-optimal from discount {self.interval.lower}: {self.policy!r}>"
