"""What callers pass beside a model: counts, numbers, keywords, and anything that has an entry for each state."""

import operator
from collections.abc import Callable, Hashable, Iterable, Mapping
from itertools import islice
from typing import Any

from gmpy2 import mpq

from exactdp.errors import InvalidArgument, InvalidModel, TooLarge, error_context, quoted, suggestion
from exactdp.model.draft import State
from exactdp.model.mdp import MDP
from exactdp.model.names import keyed_entries
from exactdp.numbers import read_number

MAX_LISTED = 5_000_000  # about as many steps as a run's budget allows

Values = Mapping[State, object] | Iterable[object]  # by state, or in the model's order
States = Hashable | Iterable[State] | Callable[[State], bool]  # one, several, a mask, a predicate or an expression


def read_count(name: str, given: Any, least: int = 0) -> int:
    """A whole number."""
    if isinstance(given, bool) or not hasattr(given, "__index__") or getattr(given, "ndim", 0) != 0 or given < least:
        raise InvalidArgument(f"{name} is {quoted(given)}.", f"Give a whole number, {least} or more.")
    return operator.index(given)


def read_option(name: str, given: object, is_valid: Callable[[Any], bool], needed: str) -> Any:
    """An exact number that meets a condition."""
    try:
        if is_valid(number := mpq(read_number(given))):
            return number
    except InvalidModel:
        pass
    raise InvalidArgument(f"{name} is {quoted(given)}.", f"Give {needed}.")


def refuse_unknown(given: Mapping[str, object], keywords: type) -> None:
    """Refuse any keyword that a typed dictionary doesn't have."""
    for name in given.keys() - keywords.__annotations__.keys():
        fix = suggestion(name, keywords.__annotations__)
        if name in ("discount", "gamma"):
            fix = "The discount belongs to the model, as in mdp.replace(discount=0.9)."
        raise InvalidArgument(f"there is no argument {quoted(name)}.", fix)


def read_list(name: str, given: Any, needed: str) -> list[Any]:
    """The entries of any iterable, unless it may have no end."""
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise InvalidArgument(f"found {quoted(given)}.", f"Give {needed}.", place=name)
    if len(entries := list(islice(given, MAX_LISTED + 1))) > MAX_LISTED:
        raise TooLarge(f"{name} goes on past the limit of {MAX_LISTED:,} entries.", "Give a shorter list.")
    return entries


def entries_by_number(mdp: MDP, given: Any, what: str) -> dict[int, Any]:
    """Take a mapping by state, or a sequence in the model's order, which may have one more entry for END."""
    numbered, states = mdp.numbered, range(len(mdp.states))
    with error_context(what):
        return dict(keyed_entries(given, numbered.positions, numbered.index, states, {numbered.size: states}))


def read_values(mdp: MDP, values: Any, what: str = "values") -> list[Any]:
    """A value function as a kernel vector. States left out are worth 0."""
    vector = [mpq(0)] * mdp.numbered.size
    for s, entry in entries_by_number(mdp, {} if values is None else values, what).items():
        with error_context(f"{what}, state {quoted(mdp.states[s])}"):
            vector[s] = mpq(read_number(entry))
    return vector
