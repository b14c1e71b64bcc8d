"""How a model is stored, and the step from there to the kernel's input."""

from array import array
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, islice, repeat
from operator import sub
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from gmpy2 import mpq

from exactdp.kernel.model import Model, Vector
from exactdp.kernel.scaling import Scaled, scale_model
from exactdp.memory import gc_paused
from exactdp.trusted.conversion import LowestTerms, for_kernel, to_fraction

if TYPE_CHECKING:  # these load NumPy, which a small model does without
    from exactdp.trusted.floats import Array, Nearby
    from exactdp.trusted.rounding import ExactRows

V = TypeVar("V")

Column = Sequence[int]  # 32-bit integers in a buffer that can't be written to


def as_bytes(x: Any) -> bytes:
    """The contents of an array, which nobody can then alter. They are copied unless they are bytes already."""
    owner = getattr(x, "base", getattr(x, "obj", None))
    return owner if isinstance(owner, bytes) and len(owner) == x.nbytes and x.strides == (x.itemsize,) else x.tobytes()


def packed(column: Any) -> Column:
    """A list or an array of integers, as a column."""
    if hasattr(column, "astype"):
        column = column.astype("i", copy=False)
    elif getattr(column, "format", getattr(column, "typecode", "")) != "i":
        column = array("I", column)  # thrice as fast to fill as "i"
    return memoryview(as_bytes(column)).cast("i")


class Flat(NamedTuple):
    """Rows are the actions of all states in turn. Where an outcome leads to END, that is one more, terminal, state."""

    first_row: Column  # by state, and then the number of rows
    first_outcome: Column  # by row, and then the number of outcomes
    target: Column  # by outcome
    probability: Column  # by outcome: a place in ``formulas``
    reward: Column
    formulas: tuple[Any, ...]  # each a Fraction, or an Expression in the parameters

    def span(self, row: int) -> range:
        """The outcomes of one row."""
        return range(self.first_outcome[row], self.first_outcome[row + 1])

    def action(self, row: int, numbers: Sequence[Any]) -> list[tuple[Any, int, Any]]:
        """One row as the kernel takes it, with ``numbers`` standing for the formulas."""
        return [(numbers[self.probability[k]], self.target[k], numbers[self.reward[k]]) for k in self.span(row)]

    def nested(self, numbers: Sequence[Any]) -> Any:
        """The model as the kernel takes it, with ``numbers`` standing for the formulas."""
        return tuple(_States(self, numbers))


class Stored:
    """A model by the numbers of its states and actions."""

    flat: Flat
    first_row: Column  # as in ``flat``
    fixed_numbers: tuple[Fraction, ...]  # the value of each of its formulas
    times: Column | None  # by row: places among those. None if every action takes a time of 1.
    nearby: "Nearby | None" = None  # for a model that keeps its floats, and has ``flat`` only on demand

    @staticmethod
    def of(model: Model, times: Sequence[Vector] | None = None) -> "Stored":
        """A kernel model, with the time that each action takes."""
        places: dict[tuple[int, int], int] = {}

        def column(numbers: list[Any]) -> Column:
            return packed([places.setdefault((x.numerator, x.denominator), len(places)) for x in numbers])

        actions = [action for own in model for action in own]
        outcomes = [outcome for action in actions for outcome in action]
        first_row, first_outcome = (packed(accumulate(map(len, x), initial=0)) for x in (model, actions))
        target = packed([t for _, t, _ in outcomes])
        probability, reward = column([p for p, _, _ in outcomes]), column([r for _, _, r in outcomes])
        new = Stored()
        vars(new).update(first_row=first_row, times=times and column([time for own in times for time in own]))
        numbers = tuple([to_fraction(LowestTerms(*parts)) for parts in places])
        vars(new).update(
            flat=Flat(first_row, first_outcome, target, probability, reward, numbers), fixed_numbers=numbers
        )
        return new

    def __setattr__(self, name: str, *_: object) -> None:
        raise AttributeError(f"a model is immutable, so {name!r} can't be changed.")

    __delattr__ = __setattr__

    @property
    def size(self) -> int:
        """The length of a kernel vector: the states, and one more if an outcome leads to END."""
        return len(self.first_row) - 1

    @cached_property
    def scaled(self) -> Scaled:
        """The model as the kernel's checkers take it."""
        with gc_paused():
            parts = [LowestTerms(*x.as_integer_ratio()) for x in for_kernel(self.fixed_numbers)]  # quicker to read
            return scale_model(_States(self.flat, parts))

    @cached_property
    def kernel_model(self) -> Model:
        """The model as the kernel's Bellman operators take it, in GMP's rationals."""
        with gc_paused():
            model: Model = self.flat.nested(list(map(mpq, self.fixed_numbers)))
        return model

    @cached_property
    def all_rows(self) -> "Nearby | ExactRows":
        """The model as the kernel's bounds round it."""
        from exactdp.trusted.rounding import ExactRows

        return self.nearby or ExactRows(self.flat, self.fixed_numbers)

    def read_rows(self, rows: "Array") -> Flat:
        """For a model that keeps its floats, the exact reading of these rows alone."""
        raise NotImplementedError

    @cached_property
    def durations(self) -> tuple[tuple[Fraction, ...], ...]:
        """How long each action of each state takes."""
        return self.by_time(lambda time: time)

    def by_time(self, of: Callable[[Fraction], V]) -> tuple[tuple[V, ...], ...]:
        """For each action of each state, a function of how long it takes. Each distinct time is worked out once."""
        if self.times is None:
            found: Iterator[V] = repeat(of(Fraction(1)))
        else:
            found = map({k: of(self.fixed_numbers[k]) for k in set(self.times)}.__getitem__, self.times)
        return tuple(map(tuple, grouped(found, self.first_row)))


class _States(Sequence[Any]):
    """Each state's actions, made afresh whenever they are read, since all of them at once would double the memory."""

    def __init__(self, flat: Flat, numbers: Sequence[Any]) -> None:
        self.flat, self.numbers = flat, list(numbers)

    def __len__(self) -> int:
        return len(self.flat.first_row) - 1

    def __getitem__(self, s: Any) -> Any:
        start, end = self.flat.first_row[:-1][s], self.flat.first_row[1:][s]
        return tuple([tuple(self.flat.action(row, self.numbers)) for row in range(start, end)])

    def __iter__(self) -> Iterator[Any]:
        flat, number = self.flat, self.numbers.__getitem__
        state = list(range(len(self))).__getitem__  # so that outcomes share one int object for each state
        outcomes = zip(map(number, flat.probability), map(state, flat.target), map(number, flat.reward))
        return map(tuple, grouped(map(tuple, grouped(outcomes, flat.first_outcome)), flat.first_row))


def grouped(items: Iterator[Any], first: Column) -> Iterator[Iterator[Any]]:
    """The items from each entry of ``first`` up to the next. Each group must be used up before the next."""
    return map(islice, repeat(items), map(sub, first[1:], first))
