"""The model."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import cached_property
from typing import Any

from exactdp.display import Displayable
from exactdp.errors import InvalidArgument, InvalidModel, UnknownName, error_context, quoted, suggestion
from exactdp.memory import gc_paused
from exactdp.model.columns import ByAction, with_columns
from exactdp.model.draft import PAYOFF, ActionName, Draft, State
from exactdp.model.mappings import FrozenMap, by_label
from exactdp.model.mending import read_distribution
from exactdp.model.numbered import Numbered
from exactdp.model.parameters import (
    Formula,
    GivenParameters,
    checked_discount,
    checked_discount_rate,
    declare,
    read_parameters,
)
from exactdp.model.tables import Table, read_table
from exactdp.numbers import Expression, abbreviated, counted
from exactdp.numbers.reading import short_of_one


class MDP(Displayable):
    """A finite Markov decision process with exact numbers. It is validated once, and never changes.

    ``table`` has one of three forms::

        {state: {action: (reward, {next_state: probability})}}
        {state: {action: [(probability, next_state, reward), ...]}}
        {(state, action): [(probability, next_state, reward), ...]}

    >>> loop = MDP({"s": {"stay": (1, {"s": 1})}}, discount="1/3")
    >>> loop.states, loop.actions("s"), loop.outcomes("s", "stay")
    (('s',), ('stay',), ((Fraction(1, 1), 's', Fraction(1, 1)),))
    """

    states: tuple[State, ...]
    discount: Formula | None  # an Expression only while one of its parameters is free
    discount_rate: Formula | None  # for a model given by rates
    minimize: bool
    parameters: Mapping[str, Fraction | None]
    labels: Mapping[str, frozenset[State]]
    cells: Mapping[State, tuple[int, int]]  # a grid world's (row from the top, column); otherwise empty
    initial: Mapping[State, Fraction] | None  # the states in which the process may start, with their chances
    steps: tuple["MDP", ...] = ()  # where the data change with the step, the model of each
    numbered: Numbered  # for the package's own use
    _discount_formula: Formula | None
    _rate_formula: Formula | None

    def __init__(
        self,
        table: Table | Draft,
        discount: object = None,
        minimize: bool = False,
        *,
        parameters: GivenParameters | None = None,
        labels: Mapping[str, Iterable[State]] | None = None,
        initial: object = None,
        rewards: Mapping[str, ByAction] | None = None,
        times: ByAction | None = None,
        discount_rate: object = None,
        normalize: bool = False,
    ) -> None:
        with gc_paused():
            draft = table if isinstance(table, Draft) else read_table(table)
            if not draft.states:
                raise InvalidModel("the model is empty.", "Give it at least one state.")
            draft = with_columns(draft, rewards, times)
            numbered = Numbered(draft, read_parameters(parameters or {}), normalize)
            if draft.reward is None and len(numbered.rewards) == 1:
                numbered = numbered.with_reward(*numbered.rewards)
            self._set(numbered=numbered, states=numbered.states, cells=FrozenMap(draft.cells or {}), initial=None)
            self._set_objective(discount, discount_rate, minimize, dict(numbered.parameters))
            self._set_initial(draft.initial if initial is None else initial)
            self._set(labels=FrozenMap({name: self._labelled(name, of) for name, of in (labels or {}).items()}))

    def _set(self, **attributes: object) -> None:
        vars(self).update(attributes)

    def _set_objective(
        self, discount: object, rate: object, minimize: object, parameters: dict[str, Fraction | None]
    ) -> None:
        if minimize not in (True, False):
            raise InvalidArgument(f"minimize is {quoted(minimize)}.", "Give True or False.")
        with error_context("discount"):
            formula = None if discount is None else short_of_one(discount, declare(discount, parameters))
        with error_context("discount_rate"):
            rate_formula = None if rate is None else declare(rate, parameters)
        discount, rate = checked_discount(formula, parameters), checked_discount_rate(rate_formula, parameters)
        if self.numbered.rates is None and rate is not None:
            raise InvalidModel("a discount rate needs a model given by rates.", "Give a discount, such as 0.9.")
        if self.numbered.rates is not None and discount is not None and (discount != 1 or rate):
            fix = "Give only a discount rate, such as discount_rate=0.05, or 0 for no discounting."
            raise InvalidModel("a model given by rates has no steps to discount.", fix)
        if rate_formula == 0:
            formula, rate_formula = Fraction(1), None
        self._set(discount=Fraction(1) if rate == 0 else discount, discount_rate=rate or None)
        self._set(_discount_formula=formula, _rate_formula=rate_formula)
        self._set(minimize=bool(minimize), parameters=FrozenMap(parameters))

    def _set_initial(self, given: object) -> None:
        if (chances := initial_chances(self, given)) is not None:
            self._set(initial=FrozenMap({self.states[s]: chance for s, chance in chances.items()}))

    def _labelled(self, label: str, states: Iterable[State]) -> frozenset[State]:
        with error_context(f"label {quoted(label)}"):
            return frozenset(self.states[self.numbered.index(state)] for state in states)

    def replace(
        self,
        *,
        discount: object = None,
        minimize: bool | None = None,
        parameters: GivenParameters | None = None,
        reward: str | None = None,
        initial: object = None,
        discount_rate: object = None,
    ) -> "MDP":
        """This model with another discount, direction, start or parameter values, or earning one of its named rewards.

        A value of None frees a parameter.

        >>> MDP({"s": {"stay": (1, {"s": 1})}}).replace(discount=0.9).discount
        Fraction(9, 10)
        """
        changes = read_parameters(parameters or {})
        for name in changes.keys() - self.parameters.keys():
            raise UnknownName(f"the model has no parameter {quoted(name)}.", suggestion(name, self.parameters))
        new = object.__new__(MDP)
        new._set(**{name: value for name, value in vars(self).items() if name in MDP.__annotations__})
        if discount is None and discount_rate is None:
            discount, discount_rate = self._discount_formula, self._rate_formula
        minimize = self.minimize if minimize is None else minimize
        new._set_objective(discount, discount_rate, minimize, {**self.parameters, **changes})
        if changes:
            with gc_paused():
                new._set(numbered=self.numbered.with_parameters(new.parameters))
        if reward is not None:
            new._set(numbered=new.numbered.with_reward(reward))
        new._set_initial(initial)
        return new

    def actions(self, state: State) -> tuple[ActionName, ...]:
        """The actions of a state, in the order given. A terminal state has none."""
        names = self.numbered.action_names[self.numbered.index(state)]
        return () if names and names[0] is PAYOFF else names

    def outcomes(self, state: State, action: ActionName) -> tuple[tuple[Formula, State, Formula], ...]:
        """Each (probability, next state, reward) of an action. The next state may be ``END``."""
        s = self.numbered.index(state)
        row = self.numbered.flat.first_row[s] + self.numbered.action_index(s, action)
        return tuple(
            (p, self.numbered.state_name(t), r) for p, t, r in self.numbered.flat.action(row, self.numbered.numbers)
        )

    def payoff(self, state: State) -> Formula | None:
        """What a terminal state is worth, if it has a payoff of its own."""
        return (
            self.outcomes(state, PAYOFF)[0][2]
            if self.numbered.action_names[self.numbered.index(state)] == (PAYOFF,)
            else None
        )

    @cached_property
    def rewards(self) -> Mapping[str, Mapping[tuple[State, ActionName], Formula]]:
        """Each named reward, for the actions that earn any."""
        return FrozenMap({name: self.numbered.by_pair(column, 0) for name, column in self.numbered.rewards.items()})

    @cached_property
    def times(self) -> Mapping[tuple[State, ActionName], Formula]:
        """How long each action takes, where that isn't 1."""
        return self.numbered.by_pair(self.numbered.times or (), 1)

    @property
    def costs(self) -> bool:
        """Whether the model's file called its rewards costs."""
        return self.numbered.reward_word == "cost"

    @property
    def notes(self) -> tuple[str, ...]:
        """Sentences on anything that was mended."""
        return self.numbered.notes

    @property
    def free_parameters(self) -> tuple[str, ...]:
        """The parameters that are in use and have no value."""
        formulas = (self.discount, self.discount_rate, *(self.numbered.numbers if self.parameters else ()))
        used = {name for x in formulas if isinstance(x, Expression) for name in x.names}
        return tuple(name for name, value in self.parameters.items() if value is None and name in used)

    def _identity(self) -> tuple[object, ...]:
        return self.states, self.numbered.action_names, self._discount_formula, self._rate_formula, self.minimize

    def _lumps(self) -> object:
        return self.numbered.rates and self.numbered.by_pair(self.numbered.rates.lump, 0)

    def __dir__(self) -> list[str]:
        return [name for name in super().__dir__() if name != "numbered"]

    def __hash__(self) -> int:
        return hash(self._identity())

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, MDP):
            return NotImplemented
        mine, theirs = (
            (m._identity(), m.parameters, m.labels, m.initial, m.rewards, m.times, m._lumps(), m.numbered.size)
            for m in (self, other)
        )
        if mine != theirs:
            return False
        one, two = self.numbered.flat, other.numbered.flat
        return one is two or one.nested(one.formulas) == two.nested(two.formulas)

    def __repr__(self) -> str:
        word, given = (
            ("discount", self.discount) if self.discount_rate is None else ("discount rate", self.discount_rate)
        )
        discount = abbreviated(given) if isinstance(given, Fraction) else given
        counts = f"{counted(len(self.states), 'state')} and {counted(self.numbered.outcome_count, 'outcome')}"
        return f"<MDP with {counts}, {word} {discount}{', minimizing' * self.minimize}>"


def require_model(given: object) -> None:
    """Refuse anything but an ``MDP``."""
    if not isinstance(given, MDP):
        fix = "Make one with exactdp.MDP, chain, from_arrays, load or example."
        raise InvalidArgument(f"{quoted(given)} is not a model.", fix)


def initial_chances(mdp: MDP, given: Any = None) -> dict[int, Fraction] | None:
    """The positive chance of starting in each state, by number: as given, or else as the model has it.

    ``given`` is a state, a mapping from states to chances, or a list of chances in the model's order.
    """
    if (given := mdp.initial if given is None else given) is None:
        return None
    with error_context("initial"):
        given = by_label(given, mdp.numbered.positions)
        if isinstance(given, list) or getattr(given, "ndim", 0) == 1:
            if len(given) != len(mdp.states):
                raise InvalidArgument(
                    f"found {counted(len(given), 'entry', 'entries')} for {counted(len(mdp.states), 'state')}.",
                    "Give a state, {state: chance}, or a chance for each state.",
                )
            given = dict(zip(mdp.states, given))
        if not isinstance(given, Mapping):
            return {mdp.numbered.index(given): Fraction(1)}
        if not any(given.values()):
            raise InvalidArgument("no state has a chance.", "Give a state, or chances that sum to 1.")
        chances = zip(map(mdp.numbered.index, given), read_distribution(list(given.values())))
        return {s: chance for s, chance in sorted(chances) if chance}


def objective(minimize: bool) -> str:
    """The direction, as files spell it."""
    return "minimize" if minimize else "maximize"


def quick_notes(mdp: MDP) -> tuple[str, ...]:
    """The model's notes, as far as they are known without reading every float exactly."""
    return mdp.notes if mdp.steps else mdp.numbered.quick_notes


def discount_formula(mdp: MDP) -> Formula | None:
    """The discount as it was written, with any parameters in it."""
    return mdp._discount_formula if mdp._rate_formula is None else mdp.discount


def discount_rate_formula(mdp: MDP) -> Formula | None:
    """The discount rate as it was written."""
    return mdp._rate_formula


def require_stationary(mdp: MDP) -> None:
    """Refuse a model whose data change with the step."""
    if mdp.steps:
        raise InvalidArgument(
            f"the model changes over its {counted(len(mdp.steps), 'step')}, and this needs one that stays the same.",
            "Solve it over those steps, or take one of mdp.steps.",
        )


def required_discount(mdp: MDP) -> Fraction:
    """``fixed_discount``, for a method that discounts every step of one model alike."""
    require_stationary(mdp)
    if mdp.numbered.times is not None and (mdp.discount_rate is not None or fixed_discount(mdp) != 1):
        raise InvalidArgument(
            "the model's actions take time, and this method discounts every step alike.", "Use solve or evaluate."
        )
    return fixed_discount(mdp)


def fixed_discount(mdp: MDP) -> Fraction:
    """The discount, for a criterion that can't do without one, nor without rewards."""
    mdp.numbered.require_rewards()
    if mdp.discount is None and mdp.numbered.rates is not None:
        raise InvalidArgument(
            "the model has no discount rate.",
            "Give it one, as in mdp.replace(discount_rate=0.05) (--discount-rate 0.05), or 0 for the plain sum. "
            "Or ask for the average reward.",
        )
    if mdp.discount is None:
        raise InvalidArgument(
            "the model has no discount.",
            "Give it one, as in mdp.replace(discount=0.9) (--discount 0.9), or 1 for the plain sum.",
        )
    return mdp.numbered.fixed(mdp.discount)
