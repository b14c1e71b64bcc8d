"""The classes of a policy's chain."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

from exactdp.chains import graph
from exactdp.chains.following import read_followed
from exactdp.chains.results import ChainResult
from exactdp.document.blocks import Block, Table, listed
from exactdp.document.figures import Figures
from exactdp.kernel.classes import successors
from exactdp.memory import gc_paused
from exactdp.model import MDP, State
from exactdp.model.policies import GivenPolicy, Policy
from exactdp.model.stages import as_model
from exactdp.numbers import Value
from exactdp.trusted import flows

Class = tuple[State, ...]


class Classes(ChainResult):
    """The sets of states that lead to each other, in the model's order. A terminal state is a recurrent class."""

    recurrent: tuple[Class, ...]
    periods: tuple[int | None, ...]  # of each recurrent class. Rates have no steps to count, and so no period.
    transient: Class
    transient_classes: tuple[Class, ...]
    transient_periods: tuple[int | None, ...]  # a state that can't be visited twice has none
    _onward: Sequence[Sequence[int]]

    def __init__(self, mdp: MDP, policy: Policy, notes: tuple[str, ...] = ()) -> None:
        process, policy = flows.process_of(mdp.numbered), Policy.read(mdp, policy)
        onward, end = successors(process.model, process.chances(policy)), len(mdp.states)
        found = sorted(flows.classified(mdp.numbered, policy, graph.partition(onward)))
        if not any(end in own for own in onward[:end]):
            found.pop()  # END is never entered

        def named(states: Iterable[int]) -> Class:
            return tuple(map(mdp.numbered.state_name, states))

        def listing(recurrent: bool) -> tuple[tuple[Class, ...], tuple[int | None, ...]]:
            own = [(states, period) for states, closed, period in found if closed == recurrent]
            periods = (period if period and mdp.numbered.rates is None else None for _, period in own)
            return tuple(named(states) for states, _ in own), tuple(periods)

        (recurrent, periods), (others, their_periods) = listing(True), listing(False)
        vars(self).update(mdp=mdp, notes=notes or mdp.notes, _onward=onward, recurrent=recurrent, periods=periods)
        vars(self).update(transient_classes=others, transient_periods=their_periods)
        vars(self).update(transient=named(sorted(s for states, closed, _ in found if not closed for s in states)))

    def quantity(self, most: int = 8) -> str:
        return "classes of states"

    @property
    def columns(self) -> Mapping[str, Mapping[State, Value]]:
        numbers = {state: k for k, states in enumerate(self.recurrent, 1) for state in states}
        return {"recurrent class": {state: Fraction(numbers.get(state, 0)) for state in self.mdp.states}}

    def data(self) -> dict[str, Any]:
        pairs = zip(self.recurrent, self.periods)
        recurrent = ({"states": list(map(str, states)), "period": period} for states, period in pairs)
        transient = [list(map(str, states)) for states in self.transient_classes]
        return {"recurrent": recurrent, "transient": transient, "transient_periods": list(self.transient_periods)}

    def figures(self) -> Figures:
        pairs = zip((*self.recurrent, *self.transient_classes), (*self.periods, *self.transient_periods))
        periods = {state: Fraction(period) for states, period in pairs if period for state in states}
        return Figures("the period of each state", {"periods": periods})

    def explanation(self) -> Iterator[Block]:
        name = self.mdp.numbered.state_name
        onward = (listed([name(t) for t in sorted(set(own))], 30) for own in self._onward)
        yield Table(["state", "may step to"], zip(map(str, self.mdp.states), onward))
        yield (
            "States that lead to each other make a class. It is recurrent if no step leaves it. Its period is the "
            "greatest common divisor of the lengths of its cycles."
        )

    def __repr__(self) -> str:
        return f"<Classes with recurrent {self.recurrent!r}, periods {self.periods!r} and transient {self.transient!r}>"


def classes(mdp: MDP, policy: GivenPolicy | None = None) -> Classes:
    """The recurrent classes with their periods, and the transient states.

    >>> from exactdp import chain
    >>> classes(chain({"in": {"tick": 1}, "tick": {"tock": 1}, "tock": {"tick": 1}}))
    <Classes with recurrent (('tick', 'tock'),), periods (2,) and transient ('in',)>
    """
    followed, notes = read_followed(mdp := as_model(mdp), policy)
    with gc_paused():
        return Classes(mdp, Policy.read(mdp, followed), (*mdp.notes, *notes))
