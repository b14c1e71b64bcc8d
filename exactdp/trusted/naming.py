"""From the kernel's numbers for states and actions back to their names."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import Enum
from functools import cached_property
from types import MappingProxyType
from typing import Any, TypeVar

from exactdp.trusted.flat import Stored

State = Any  # any hashable value
ActionName = Any
V = TypeVar("V")


class Marker(Enum):
    """Names that no user's state or action can clash with."""

    END = "END"  # as a next state: the episode ends
    PAYOFF = "PAYOFF"  # the hidden action by which a terminal state pays and ends

    def __repr__(self) -> str:
        return self.value

    __str__ = __repr__


END, PAYOFF = Marker.END, Marker.PAYOFF


class Named(Stored, ABC):
    """A model as the user gave it.

    A state's number is its place in ``states``, and END comes after them. An action's is its place in its state.
    """

    states: tuple[State, ...]
    action_names: tuple[tuple[ActionName, ...], ...]  # by state number, with a terminal state's hidden PAYOFF
    lumps: Sequence[int]  # for a model of rates, by row: the place of the reward that is paid at once

    @abstractmethod
    def mapping(self, entries: Iterable[tuple[Any, V]]) -> Mapping[Any, V]:
        """A read-only ``dict`` of these keys and values."""

    @cached_property
    def acting(self) -> Mapping[State, int]:
        """The number of each state that isn't terminal."""
        pairs = enumerate(zip(self.states, self.action_names))
        return MappingProxyType({state: s for s, (state, names) in pairs if names and names[0] is not PAYOFF})

    def by_state(self, entry: Callable[[int], V]) -> Mapping[State, V]:
        """A mapping from each state to ``entry(its number)``."""
        return self.mapping(zip(self.states, map(entry, range(len(self.states)))))

    def by_acting_state(self, entry: Callable[[int], V]) -> Mapping[State, V]:
        """``by_state``, for the states that aren't terminal."""
        return self.mapping(zip(self.acting, map(entry, self.acting.values())))

    def by_action(self, entries: Callable[[int], Sequence[V]]) -> Mapping[State, Mapping[ActionName, V]]:
        """A mapping from each state that isn't terminal, and then each action, to ``entries(s)[a]``."""
        return self.by_acting_state(lambda s: self.mapping(zip(self.action_names[s], entries(s))))

    def named_actions(self, actions: Callable[[int], Sequence[int]]) -> Mapping[State, tuple[ActionName, ...]]:
        """Some actions of each state that isn't terminal, by name."""
        return self.by_acting_state(lambda s: tuple([self.action_names[s][a] for a in actions(s)]))

    def named_policy(self, policy: Sequence[int]) -> Mapping[State, ActionName]:
        """A kernel policy, by name."""
        return self.by_acting_state(lambda s: self.action_names[s][policy[s]])
