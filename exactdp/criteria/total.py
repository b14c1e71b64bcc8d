"""The expected sum at discount 1: the limit of the discounted optimum, as the discount rises to 1."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from exactdp.criteria.explaining import sum_word
from exactdp.criteria.long_run import LongRun, LongRunSolution
from exactdp.criteria.result import Solution
from exactdp.document.blocks import Block
from exactdp.engine.graph.loops import Loops
from exactdp.errors import Rejected, quoted
from exactdp.kernel import questions as kinds
from exactdp.model import MDP, FrozenMap, State


@dataclass(frozen=True)
class Total(LongRun):
    """A value is the bias where the gain is 0, and infinite elsewhere."""

    name = "total"
    kind = kinds.TOTAL

    minimize: bool

    def require_fit(self, mdp: MDP) -> None:
        super().require_fit(mdp)
        self.require_discount(mdp)
        if mdp.discount_rate is not None:
            raise Rejected("the certificate is for the plain sum, and the model has a discount rate.")

    def result_type(self) -> type[Solution]:
        return TotalSolution

    def quantity(self, mdp: MDP, most: int = 8) -> str:
        return f"expected {sum_word(mdp)}, at discount 1"

    def data(self, mdp: MDP) -> dict[str, Any]:
        return super().data(mdp) | {"discount": self.discount}


class TotalSolution(LongRunSolution):
    """The optimum at discount 1, which may be infinite."""

    @cached_property
    def _loops(self) -> Loops:
        return Loops(self.posed.problem.model, self.claim.policies[0], self.claim.x[0])

    @cached_property
    def loops(self) -> Mapping[State, tuple[State, ...]]:
        states, found = self.mdp.states, self.loops_of(self._loops.causes())
        names = {loop[0]: loop for loop in found.values()}
        names = {first: tuple([states[s] for s in loop]) for first, loop in names.items()}
        return FrozenMap({states[s]: names[loop[0]] for s, loop in found.items()})

    @property
    def notes(self) -> tuple[str, ...]:
        """The model's notes, and one on a loop that makes a value unbounded, or makes partial sums swing."""
        notes, index = list(self.mdp.notes), self.mdp.numbered.index
        first_by_sign = {self.claim.x[0][index(state)] > 0: state for state in reversed(list(self.loops))}
        for gains, state in sorted(first_by_sign.items(), reverse=True):
            notes.append(
                f"The value of {quoted(state)} is unbounded: the policy can enter the loop through "
                f"{_listed(self.loops[state])}, where the sum {'rises' if gains else 'falls'} for ever."
            )
        if (loop := self._loops.swinging()) is not None:
            notes.append(
                f"The rewards on the loop through {_listed([self.mdp.states[s] for s in loop])} cancel out, so "
                "partial sums can swing for ever. The value is their long-run mean."
            )
        return tuple(notes)

    def data(self) -> dict[str, Any]:
        loops = ({"loop": list(map(str, on)), "infinite_in": list(map(str, of))} for on, of in self.loop_causes())
        return super().data() | {"loops": loops}

    def explanation(self) -> Iterator[Block]:
        yield from self.nested_equations()
        yield "So the value is h where g is 0, and elsewhere it is infinite, with g's sign."


def _listed(states: Sequence[State]) -> str:
    return ", ".join(map(quoted, states[:6])) + (f" and {len(states) - 6:,} more" if len(states) > 6 else "")
