"""The criterion, as the options choose it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from exactdp.cli import inputs, options
from exactdp.model import MDP
from exactdp.numbers import parse_number

if TYPE_CHECKING:
    from exactdp.solvers import Solution


class Question(NamedTuple):
    """The options as they were typed. With none of them, the question is the discounted sum."""

    horizon: int | None
    terminal_value: Sequence[str] | None
    average: bool
    reach: Sequence[str] | None
    avoid: Sequence[str] | None
    until: Sequence[str] | None

    @property
    def criteria(self) -> dict[str, Any]:
        """The options that choose a criterion."""
        return options.given(horizon=self.horizon, average=self.average, reach=self.reach, until=self.until)

    def checked(self, discount: str | None, **rivals: object) -> "Question":
        """Refuse options that don't fit together. ``rivals`` are those that go with the discounted sum only."""
        options.at_most_one(**self.criteria, **rivals)
        if discount is not None and parse_number(discount) != 1:
            options.at_most_one(average=self.average, reach=self.reach, until=self.until, discount=discount)
        options.only_with("with --horizon", self.horizon is not None, terminal_value=self.terminal_value)
        options.only_with("with --reach", bool(self.reach), avoid=self.avoid)
        return self

    def arguments(self, mdp: MDP) -> dict[str, Any]:
        """The options in the library's terms."""
        return options.given(
            horizon=self.horizon,
            terminal_values=inputs.values(mdp, "--terminal-value", self.terminal_value),
            average=self.average,
            reach=self.reach and ",".join(self.reach),
            avoid=self.avoid and ",".join(self.avoid),
            until=self.until and ",".join(self.until),
        )

    def solved(self, mdp: MDP, **limit: Any) -> "Solution":
        """The solution."""
        from exactdp import solvers

        asked = self.arguments(mdp)
        if self.average:
            return solvers.solve_average(mdp, **limit)
        if self.reach:
            return solvers.solve_reach(mdp, asked["reach"], asked.get("avoid"), **limit)
        if self.until:
            return solvers.solve_until(mdp, asked["until"], **limit)
        return solvers.solve(mdp, **asked, **limit)
