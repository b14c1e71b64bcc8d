"""Finding states and actions by what users call them: their names, the text of those, or their places."""

import re
from collections.abc import Callable, Collection, Container, Iterable, Mapping, Sequence, Set
from functools import cached_property
from typing import Any

from exactdp.errors import InvalidArgument, quoted
from exactdp.model.draft import PAYOFF, ActionName
from exactdp.model.mappings import by_label
from exactdp.model.mdp import MDP
from exactdp.numbers import counted

_WHOLE = re.compile(r"(-?[0-9]{1,9})(\.0*)?")
_SEPARATOR = re.compile(r"\s*(?:[;,|/]|\bor\b)\s*")


def array_actions(mdp: MDP) -> tuple[ActionName, ...]:
    """The action for which each index of ``to_arrays`` stands: in the order met, but 0, 1, 2, … keep their numbers."""
    names = dict.fromkeys(
        name for own in dict.fromkeys(mdp.numbered.action_names) for name in own if name is not PAYOFF
    )
    return tuple(sorted(names) if names.keys() == set(range(len(names))) else names)


def is_listing(x: Any) -> bool:
    """Is this a mapping, a sequence or an array, and not one name or number?"""
    return isinstance(x, Iterable) and not isinstance(x, str | bytes) and getattr(x, "ndim", 1) > 0


def items_of(x: Any) -> Iterable[tuple[Any, Any]] | None:
    """The keys and entries of a mapping, or of a pandas table or series."""
    return x.iterrows() if hasattr(x, "iterrows") else x.items() if hasattr(x, "items") else None


def keyed_entries(
    given: Any,
    names: Container[Any],
    key: Callable[[Any], Any],
    order: Collection[Any],
    other_orders: Mapping[int, Iterable[Any]],
) -> Iterable[tuple[Any, Any]]:
    """The entries of a mapping by state, under each name's ``key``, or those of a sequence in the states' ``order``.

    ``other_orders`` has the keys for sequences of other lengths.
    """
    if (items := items_of(given := by_label(given, names))) is not None:
        return ((key(name), entry) for name, entry in items)
    if not is_listing(given) or isinstance(given, Set):
        raise InvalidArgument(f"found {quoted(given)}.", "Give a mapping by state, or a list in the model's order.")
    entries = list(given)
    if len(entries) < len(order) == getattr(given, "size", 0) and len(entries) not in other_orders:
        entries = [entry for row in entries for entry in row]  # an array in the shape of a grid
    if len(entries) != len(order) and len(entries) not in other_orders:
        found = f"{counted(len(entries), 'entry', 'entries')} for {counted(len(order), 'state')}."
        raise InvalidArgument(found, "Give one for each, or name their states.")
    return zip(other_orders.get(len(entries), order), entries)


def _spelling(name: Any) -> str:
    """A name as a file would have it, where the spaces in ``(0, 1)`` don't matter."""
    text = str(name).strip()
    return whole[1] if (whole := _WHOLE.fullmatch(text)) else text.replace(", ", ",")


class Names:
    """Finds states and actions by their names, or by the text of their names, as files give them."""

    def __init__(self, mdp: MDP) -> None:
        self.mdp = mdp

    def _states_by(self, spelling: Callable[[Any], str]) -> Mapping[str, list[int]]:
        spelt: dict[str, list[int]] = {}
        for s, state in enumerate(self.mdp.states):
            spelt.setdefault(spelling(state), []).append(s)
        return spelt

    @cached_property
    def _spelt(self) -> Mapping[str, list[int]]:
        return self._states_by(_spelling)

    def find_state(self, name: Any) -> int | None:
        """A state's number, or None."""
        if (s := self.mdp.numbered.positions.get(name)) is not None:
            return s
        alike = self._spelt.get(_spelling(name), [])
        return alike[0] if len(alike) == 1 else None

    def __contains__(self, name: object) -> bool:
        return self.find_state(name) is not None

    def state(self, name: Any) -> int:
        """A state's number."""
        return self.mdp.numbered.index(name) if (s := self.find_state(name)) is None else s

    def find_action(self, s: int, name: Any) -> int | None:
        """An action's number, or None. A number may be the action's place, where it can mean nothing else."""
        names = self.mdp.numbered.action_names[s]
        if is_listing(name) and not isinstance(name, tuple | frozenset):
            return None
        if name in names:
            return names.index(name)
        text, spelt = _spelling(name), list(map(_spelling, names))
        if spelt.count(text) == 1:
            return spelt.index(text)
        if _WHOLE.fullmatch(text) and 0 <= int(text) < len(names) and not any(map(_WHOLE.fullmatch, spelt)):
            return int(text) if names == self.columns[: len(names)] else None
        return None

    def by_position(self, policy: Mapping[int, Any]) -> dict[int, int] | None:
        """Read what argmax gives: places among each state's own actions, or among the columns of ``to_arrays``."""
        if not all(
            not is_listing(x) and _spelling(x).isdecimal() and _WHOLE.fullmatch(_spelling(x)) for x in policy.values()
        ):
            return None
        names, places = self.mdp.numbered.action_names, {s: int(_spelling(x)) for s, x in policy.items()}
        readings = [places] if all(k < len(names[s]) for s, k in places.items()) else []
        if all(k < len(self.columns) and self.columns[k] in names[s] for s, k in places.items()):
            readings.append({s: names[s].index(self.columns[k]) for s, k in places.items()})
        if readings and readings[0] != readings[-1]:
            raise InvalidArgument("its numbers may count each state's own actions, or all the model's.", "Give names.")
        return readings[0] if readings else None

    def action(self, s: int, name: Any) -> int:
        """An action's number."""
        if (a := self.find_action(s, name)) is not None:
            return a
        return self.mdp.numbered.action_index(s, name.item() if getattr(name, "ndim", 1) == 0 else name)

    def actions(self, s: int, given: Any) -> list[int]:
        """One action or several, listed or as text such as ``up; left``."""
        if (a := self.find_action(s, given)) is not None:
            return [a]
        if isinstance(given, str):
            parts = given.split("; ")
            given = parts if all(self.find_action(s, x) is not None for x in parts) else _SEPARATOR.split(given)
        return sorted({self.action(s, name) for name in (given if is_listing(given) else [given])})

    def by_state(self, given: Any) -> Iterable[tuple[int, Any]]:
        """The entries of a mapping, or of a sequence in the model's order."""
        numbered, states = self.mdp.numbered, range(len(self.mdp.states))
        others = {0: (), numbered.size: states, len(numbered.acting): numbered.acting.values()}
        return keyed_entries(given, self, self.state, states, others)

    @cached_property
    def columns(self) -> Sequence[Any]:
        """The action for each column of an array, as ``to_arrays`` orders them."""
        return array_actions(self.mdp)

    def by_action(self, s: int, given: Any) -> Iterable[tuple[int, Any]]:
        """The entries for the actions of one state, from a mapping, a list in its own order, or an array's row."""
        names = self.mdp.numbered.action_names[s]
        if (items := items_of(given)) is not None:
            return ((self.action(s, action), entry) for action, entry in items if entry is not None)
        entries = list(given) if is_listing(given) else None
        is_array_row = hasattr(given, "shape") or (entries is not None and len(entries) != len(names))
        if entries and is_array_row and len(entries) == len(self.columns):
            entries = [entries[self.columns.index(name)] for name in names]
        if entries is None or len(entries) != len(names):
            state = quoted(self.mdp.states[s])
            raise InvalidArgument(f"state {state} has {quoted(given)}.", f"Give a figure for each of {quoted(names)}.")
        return ((a, entry) for a, entry in enumerate(entries) if entry is not None)
