"""A model by the numbers of its states and actions, as the package works with it."""

from array import array
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, chain, repeat
from operator import sub
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from exactdp.errors import InvalidArgument, InvalidModel, UnknownName, quoted, suggestion
from exactdp.memory import gc_paused
from exactdp.model.draft import PAYOFF, Draft, Rates
from exactdp.model.jumps import earning, jump_chain
from exactdp.model.mappings import FrozenMap
from exactdp.model.mending import mend
from exactdp.model.parameters import Formula, Parameters, read_formulas, values_of
from exactdp.numbers import abbreviated
from exactdp.trusted.flat import Column, Flat, Stored, packed
from exactdp.trusted.naming import END, ActionName, Named, State

if TYPE_CHECKING:  # this loads NumPy, which a small model does without
    from exactdp.trusted.floats import Array

V = TypeVar("V")

NO_REWARD = "none"  # the choice of reward model that makes every reward 0
_FEW_OUTCOMES = 5_000  # which take no time to read exactly


class _Exact(NamedTuple):
    flat: Flat
    numbers: tuple[Formula, ...]
    notes: tuple[str, ...]


def _read_exactly(draft: Draft, first_row: Column, parameters: dict[str, Fraction | None], normalize: bool) -> _Exact:
    """Read and evaluate a draft's numbers, and mend or refuse each row that isn't a distribution."""
    with gc_paused():
        if draft.values is not None:
            from exactdp.model.arrays import pooled

            draft = pooled(draft)
        formulas, reward = read_formulas(draft, parameters), draft.reward
        if reward is None:
            formulas, reward = [*formulas, Fraction(0)], array("i", [len(formulas)]) * len(draft.target)
        columns = map(packed, (draft.first_outcome, draft.target, draft.probability, reward))
        numbers = values_of(draft, formulas, parameters)
        flat, notes = mend(draft, Flat._make((first_row, *columns, tuple(formulas))), numbers, normalize)
        return _Exact(flat, numbers + flat.formulas[len(numbers) :], (*draft.notes, *notes))


class Numbered(Named):
    """The states, actions and outcomes. Models that differ only in their discount or direction share one.

    A model from arrays of floats keeps them, and has its exact form only once ``flat``, ``numbers``, ``notes`` or
    something made from them is read. Nothing here can be altered, so the engine and the kernel see the same model.
    """

    first_outcome: Column  # these two as in ``flat``
    target: Column
    parameters: Parameters  # with those that the formulas declared
    has_reward: bool  # False while zeros stand in for a reward that a file lacks, or that is yet to be chosen
    rewards: Mapping[str, Column]  # the named ones, by row: places in ``numbers``
    reward_word: str  # what output calls a reward
    summed: bool  # as in the draft
    rates: Rates | None  # for a model in continuous time, whose ``times`` are the means of exponential stays
    _by_rates: Draft | None  # as it was given, since its jumps depend on the parameters
    _kept: Draft | None
    _normalize: bool

    def __init__(self, draft: Draft, parameters: Parameters, normalize: bool) -> None:
        declared, counts = dict(parameters), [*map(len, draft.actions)]
        self._set(_by_rates=None)
        if draft.rates is not None:
            given, draft = draft, jump_chain(draft, declared)
            self._set(_by_rates=given._replace(numbers=draft.numbers[: len(given.numbers)], locate=None))
        counts += [0] * (len(draft.states) in draft.target)
        self._set(states=tuple(draft.states), action_names=tuple(draft.actions), _normalize=normalize)
        self._set(rates=draft.rates, lumps=draft.rates.lump if draft.rates else (), has_reward=draft.reward is not None)
        self._set(first_row=packed(accumulate(counts, initial=0)), parameters=MappingProxyType(declared))
        self._set(first_outcome=packed(draft.first_outcome), target=packed(draft.target), _kept=None, nearby=None)
        draft = draft._replace(first_outcome=self.first_outcome, target=self.target)
        if draft.values is not None:
            from exactdp.model import arrays

            if arrays.has_plain_numbers(draft):
                self._set(_kept=(kept := arrays.private(draft)))
                self._set(nearby=arrays.nearby(kept, self.read_rows))
        if self.nearby is None:
            self._set(_kept=None, _exact=_read_exactly(draft, self.first_row, declared, normalize))
        self._set(rewards=MappingProxyType({name: packed(column) for name, column in draft.rewards.items()}))
        self._set(reward_word="cost" if draft.costs else "reward", times=self._checked_times(draft))
        self._set(summed=draft.summed)

    @staticmethod
    def naming(
        stored: Stored, states: Sequence[State], actions: Sequence[tuple[ActionName, ...]], word: str
    ) -> "Numbered":
        """A model that was made from another, with these names, and ``word`` for its rewards."""
        new, flat = object.__new__(Numbered), stored.flat
        new._set(**dict.fromkeys(_FIELDS) | vars(stored))
        new._set(
            states=tuple(states), action_names=tuple(actions), first_outcome=flat.first_outcome, target=flat.target
        )
        new._set(_exact=_Exact(flat, flat.formulas, ()), scaled=stored.scaled, has_reward=True, reward_word=word)
        new._set(parameters=FrozenMap(), rewards=FrozenMap())
        return new

    def _set(self, **attributes: object) -> None:
        vars(self).update(attributes)

    def __reduce__(self) -> tuple[Any, ...]:
        def plain(column: Any) -> Any:  # a memoryview doesn't pickle
            return array("i", bytes(column)) if isinstance(column, memoryview) else column

        draft = Draft._make(map(plain, self._kept or self._by_rates or self.draft()))
        draft = draft._replace(rewards={name: plain(column) for name, column in draft.rewards.items()})
        return Numbered, (draft, dict(self.parameters), self._normalize)

    def _checked_times(self, draft: Draft) -> Column | None:
        times = packed(() if draft.times is None else draft.times)
        for k in (used := dict.fromkeys(times)):
            if isinstance(time := self.numbers[k], Fraction) and time <= 0:
                where = draft.row_place(list(times).index(k))
                raise InvalidModel(f"it takes a time of {abbreviated(time)}.", "Give a positive one.", place=where)
        return times if draft.rates or any(self.flat.formulas[k] != 1 for k in used) else None

    @cached_property
    def _exact(self) -> _Exact:
        assert self._kept is not None
        return _read_exactly(self._kept, self.first_row, {}, self._normalize)

    def read_rows(self, rows: "Array") -> Flat:
        from exactdp.model.arrays import draft_of_rows

        assert self._kept is not None
        if (last := vars(self).get("_last_rows")) is None or last[0] != rows.tolist():
            draft = draft_of_rows(self._kept, self.first_row, rows)
            last = rows.tolist(), _read_exactly(draft, packed(range(len(rows) + 1)), {}, self._normalize).flat
            self._set(_last_rows=last)
        return last[1]

    @cached_property
    def flat(self) -> Flat:  # type: ignore[override]
        """The outcomes."""
        return self._exact.flat

    @cached_property
    def numbers(self) -> tuple[Formula, ...]:
        """The value of each of ``flat.formulas``."""
        return self._exact.numbers

    @property
    def notes(self) -> tuple[str, ...]:
        """Sentences on anything that was mended."""
        return self._exact.notes

    @property
    def quick_notes(self) -> tuple[str, ...]:
        """``notes``, but without reading a large model's floats to count the rows that were mended."""
        if self._kept is None or self.outcome_count <= _FEW_OUTCOMES or self._normalize:
            return self.notes
        return (*self._kept.notes, "Any probabilities that missed 1 by machine rounding were mended.")

    def draft(self) -> Draft:
        """This model, as a reader would hand it over. One given by rates becomes its chain of jumps, with times."""
        return Draft(self.states, self.action_names, *self.flat[1:])._replace(
            reward=self.flat.reward if self.has_reward else None,
            notes=self.notes,
            rewards=self.rewards,
            times=self.times,
            costs=self.reward_word == "cost",
            summed=self.summed,
        )

    def with_parameters(self, parameters: Parameters) -> "Numbered":
        """The same model, with other values for its parameters."""
        return Numbered(self._by_rates or self.draft(), parameters, normalize=False)

    def with_reward(self, name: str) -> "Numbered":
        """The same model, earning one of its named rewards."""
        if not isinstance(name, str) or name not in (*self.rewards, NO_REWARD):
            hint = suggestion(name, self.rewards) if self.rewards else "It has no named rewards. Leave the name out."
            raise UnknownName(f"the model has no reward {quoted(name)}.", hint)
        if self._by_rates is not None:
            return Numbered(earning(self._by_rates, name), self.parameters, self._normalize)
        flat, numbers, notes = self._exact
        if name in self.rewards:
            flat = flat._replace(reward=_by_outcome(self.rewards[name], flat.first_outcome))
        else:
            zeros = packed(array("i", [len(numbers)]) * self.outcome_count)
            flat, numbers = flat._replace(reward=zeros, formulas=(*flat.formulas, Fraction(0))), (*numbers, Fraction(0))
        new = object.__new__(Numbered)
        new._set(**{field: getattr(self, field) for field in _FIELDS})
        new._set(_exact=_Exact(flat, numbers, notes), _kept=None, nearby=None)
        new._set(has_reward=True, reward_word="reward")
        return new

    @cached_property
    def positions(self) -> Mapping[State, int]:
        """Each state's number."""
        return MappingProxyType(dict(zip(self.states, range(len(self.states)))))

    def index(self, state: State) -> int:
        """A state's number."""
        try:
            return self.positions[state]
        except (KeyError, TypeError):
            raise UnknownName(f"the model has no state {quoted(state)}.", suggestion(state, self.states)) from None

    def state_name(self, s: int) -> State:
        """The state with this number."""
        return self.states[s] if s < len(self.states) else END

    def action_index(self, s: int, action: ActionName) -> int:
        """An action's number in state number s."""
        try:
            return self.action_names[s].index(action)
        except ValueError:
            names = self.action_names[s] if self.states[s] in self.acting else ()
            hint = suggestion(action, names) if names else "It is terminal."
            raise UnknownName(f"state {quoted(self.states[s])} has no action {quoted(action)}.", hint) from None

    def row_values(self, column: Column) -> list[Fraction]:
        """The numbers of a named reward or of ``times``, by row."""
        values = {k: self.fixed(self.numbers[k]) for k in set(column)}
        return [values[k] for k in column]

    def by_pair(self, column: Column, default: int) -> FrozenMap[Formula]:
        """A named reward or ``times`` as a user writes it: by (state, action), or by state for a payoff."""
        keys = (s if a is PAYOFF else (s, a) for s, names in zip(self.states, self.action_names) for a in names)
        return FrozenMap({key: self.numbers[k] for key, k in zip(keys, column) if self.numbers[k] != default})

    @property
    def outcome_count(self) -> int:
        """How many outcomes all the actions have."""
        return len(self.target)

    def mapping(self, entries: Iterable[tuple[Any, V]]) -> FrozenMap[V]:
        with gc_paused():
            return FrozenMap(entries)

    def fixed(self, formula: Formula) -> Fraction:
        """One of the model's numbers, which must not wait for a parameter."""
        if isinstance(formula, Fraction):
            return formula
        name = next(name for name in formula.names if self.parameters[name] is None)
        raise InvalidArgument(
            f"the parameter {quoted(name)} has no value.",
            f"Give it one with mdp.replace(parameters={{{name!r}: ...}}) (--set {name}=VALUE), or explore its range "
            "with sensitivity.",
        )

    def require_rewards(self) -> None:
        """Refuse to compute with zeros in place of rewards that the file lacks."""
        self.require_reward_choice()
        if not self.has_reward:
            raise InvalidArgument(
                "the file has no reward model.",
                "Give it one (a column 'reward', or --reward-file), ask for a probability with solve_reach (--reach), "
                f"or make every reward 0 with reward={NO_REWARD!r} (--reward {NO_REWARD}).",
            )

    def require_reward_choice(self) -> None:
        """Refuse to go on with zeros in place of a reward model that the user has yet to choose."""
        if len(self.rewards) > 1 and not self.has_reward:
            raise InvalidArgument(
                f"the file has the reward models {', '.join(map(quoted, self.rewards))}.",
                "Choose one with reward=NAME (--reward NAME), in load or in mdp.replace.",
            )

    @cached_property
    def fixed_numbers(self) -> tuple[Fraction, ...]:  # type: ignore[override]
        """``numbers``, none of which may wait for a parameter."""
        return tuple(map(self.fixed, self.numbers))

    @cached_property
    def approximations(self) -> "Array":
        """``numbers`` as floats, for the engine."""
        from exactdp.numbers.floats import approximate
        from exactdp.trusted.floats import read_only

        return read_only(approximate(self.fixed_numbers))

    @cached_property
    def largest_reward(self) -> Fraction:
        """The size of the largest reward of any outcome. For a model that keeps its floats, it is that float."""
        if self._kept is not None and self._kept.values is not None:
            reward = self._kept.values[1]
            return Fraction(max(float(reward.max()), -float(reward.min())))
        return max((abs(self.fixed(self.numbers[k])) for k in set(self.flat.reward)), default=Fraction(0))

    def outcome_floats(self) -> "tuple[Array, Array]":
        """The probability and the reward of each outcome, in doubles. A number far outside their range gives NaN."""
        import numpy as np

        if self.nearby is None or self._kept is None or self._kept.values is None:
            numbers, flat = self.approximations, self.flat
            return numbers[np.asarray(flat.probability)], numbers[np.asarray(flat.reward)]
        reward = self._kept.values[1].astype(float)
        is_by_row = len(reward) < self.outcome_count
        return self.nearby.probability, reward.repeat(np.diff(self.first_outcome)) if is_by_row else reward


_FIELDS = ("first_row", "times", *Named.__annotations__, *Numbered.__annotations__)


def _by_outcome(by_row: Column, first_outcome: Column) -> Column:
    """Repeat each row's entry for each of its outcomes."""
    if len(by_row) < 10 * _FEW_OUTCOMES:
        return packed(chain.from_iterable(map(repeat, by_row, map(sub, first_outcome[1:], first_outcome))))
    import numpy as np

    return packed(np.repeat(by_row, np.diff(first_outcome)))
