"""What the results by state share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any

from exactdp.display import Displayable
from exactdp.document.blocks import Block, listed
from exactdp.document.figures import Figures, phrase
from exactdp.model import MDP, FrozenMap, State
from exactdp.numbers import Value
from exactdp.trusted.flows import Start


class ChainResult(Displayable, ABC):
    """Figures on where a policy goes."""

    mdp: MDP
    notes: tuple[str, ...]  # what a reader should know about the model or the answer

    @abstractmethod
    def quantity(self, most: int = 8) -> str:
        """What the figures are, such as "distribution after 3 steps, from sun". It names at ``most`` so many states."""

    @property
    @abstractmethod
    def columns(self) -> Mapping[str, Mapping[State, Value]]:
        """The figures by state, under their headings. A picture shows the last."""

    @abstractmethod
    def data(self) -> dict[str, Any]:
        """The question and the figures, for JSON."""

    @abstractmethod
    def figures(self) -> Figures:
        """What ``audit`` compares an answer with."""

    @abstractmethod
    def explanation(self) -> Iterator[Block]:
        """The equations that were tested, with their numbers filled in."""


def named_start(mdp: MDP, start: Start | None) -> Mapping[State, Fraction] | None:
    """The start by the names of states."""
    return None if start is None else FrozenMap({mdp.states[s]: chance for s, chance in start.items()})


def from_start(mdp: MDP, start: Start | None, most: int = 8) -> str:
    """Such as "from sun", or "from sun = 0.8, rain = 0.2"."""
    if start is None:
        return "from any start"
    chances = [f"{mdp.states[s]}{f' = {phrase(chance)}' * (chance != 1)}" for s, chance in start.items()]
    return f"from {listed(chances, most)}"
