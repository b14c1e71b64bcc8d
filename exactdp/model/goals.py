"""Sets of states, as users name a goal or the states to avoid."""

from collections.abc import Iterable
from typing import Any

from exactdp.model.mdp import MDP


def select(mdp: MDP, given: Any) -> frozenset[int]:
    """The numbers of a state, or of a collection of states."""
    if (
        isinstance(given, str)
        or not isinstance(given, Iterable)
        or (isinstance(given, tuple) and given in mdp.positions)
    ):
        return frozenset({mdp.index(given)})
    return frozenset(map(mdp.index, given))
