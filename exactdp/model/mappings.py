"""The read-only mappings that models and results hand out."""

from collections import Counter
from collections.abc import Callable, Container, Iterator, Mapping, ValuesView
from fractions import Fraction
from itertools import islice
from typing import Any, TypeVar

from exactdp.errors import InvalidArgument, UnknownName, quoted, suggestion
from exactdp.numbers import abbreviated

V = TypeVar("V")
_SHOWN = 30


class FrozenMap(Mapping[Any, V]):
    """Maps each key to ``entry(positions[key])``, worked out when it is asked for."""

    __slots__ = ("_entry", "_positions")

    def __init__(self, positions: Mapping[Any, int], entry: Callable[[int], V]) -> None:
        self._positions, self._entry = positions, entry

    @staticmethod
    def of(items: Mapping[Any, V]) -> "FrozenMap[V]":
        """A frozen copy."""
        return FrozenMap({key: k for k, key in enumerate(items)}, list(items.values()).__getitem__)

    def __getitem__(self, key: Any) -> V:
        try:
            position = self._positions[key]
        except KeyError:
            raise UnknownName(f"there is no entry for {quoted(key)}. {suggestion(key, self._positions)}") from None
        return self._entry(position)

    def get(self, key: Any, default: Any = None) -> Any:
        return self[key] if key in self._positions else default

    def __contains__(self, key: object) -> bool:
        return key in self._positions

    def __iter__(self) -> Iterator[Any]:
        return iter(self._positions)

    def __len__(self) -> int:
        return len(self._positions)

    def values(self) -> ValuesView[V]:
        return _Entries(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return FrozenMap.of, (dict(self),)

    def __repr__(self) -> str:
        entries = [f"{key!r}: {_shown(self[key])}" for key in islice(self, _SHOWN)]
        return "{" + ", ".join(entries) + (f", … {len(self) - _SHOWN:,} more}}" if len(self) > _SHOWN else "}")


class _Entries(ValuesView[V]):
    """Skips looking each key up again."""

    _mapping: FrozenMap[V]

    def __iter__(self) -> Iterator[V]:
        return map(self._mapping._entry, self._mapping._positions.values())


def _shown(entry: object) -> str:
    if isinstance(entry, Fraction):
        return f"Fraction({abbreviated(entry.numerator, 60)}, {abbreviated(entry.denominator, 60)})"
    return repr(entry)


def by_label(given: Any, names: Container[Any]) -> Any:
    """A pandas series or frame as a mapping by its index, unless that only counts the rows. Anything else stays."""
    if not (hasattr(given, "iloc") and hasattr(given, "index")):
        return given
    labels = list(given.index)
    entries = [given.iloc[k] for k in range(len(labels))] if given.ndim == 2 else list(given.to_numpy())
    if labels == list(range(len(labels))) and not all(label in names for label in labels):
        return entries
    if len(set(labels)) < len(labels):
        raise InvalidArgument(f"the index repeats {quoted(Counter(labels).most_common(1)[0][0])}. Keep one entry.")
    return dict(zip(labels, entries))
