"""The model."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeVar

from gmpy2 import mpq

from exactdp.display import Displayable
from exactdp.errors import InvalidArgument, InvalidModel, UnknownName, quoted, suggestion
from exactdp.kernel.model import Model
from exactdp.kernel.scaling import Scaled
from exactdp.model.draft import END, PAYOFF, ActionName, Draft, State, without_collection
from exactdp.model.flat import Flat, approximate, flatten
from exactdp.model.mappings import FrozenMap
from exactdp.model.mending import invalid_rows, mend
from exactdp.model.parameters import (
    Formula,
    checked_discount,
    declare,
    located,
    read_formulas,
    read_parameters,
    values_of,
)
from exactdp.model.tables import read_table
from exactdp.numbers import Expression, abbreviated, counted

V = TypeVar("V")

NO_REWARD = "none"  # the choice of reward model that makes every reward 0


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
    minimize: bool
    parameters: Mapping[str, Fraction | None]
    labels: Mapping[str, frozenset[State]]
    cells: Mapping[State, tuple[int, int]]  # a grid world's (row from the top, column); otherwise empty
    notes: tuple[str, ...]
    reward_choices: tuple[str, ...]  # a file's reward models, while none is chosen, or only NO_REWARD if it has none

    # The numbered form, for the package's own use.
    flat: Flat
    numbers: tuple[Formula, ...]  # the value of each of flat.formulas
    discount_formula: Formula | None
    action_names: tuple[tuple[ActionName, ...], ...]  # by state number, with a terminal state's hidden PAYOFF

    def __init__(
        self,
        table: Mapping[Any, Any] | Draft,
        discount: object = None,
        minimize: bool = False,
        *,
        parameters: Mapping[Any, Any] | None = None,
        labels: Mapping[str, Iterable[State]] | None = None,
        normalize: bool = False,
    ) -> None:
        with without_collection():
            draft = table if isinstance(table, Draft) else read_table(table)
            if not draft.states:
                raise InvalidModel("the model is empty. Give it at least one state.")
            declared = read_parameters(parameters or {})
            self._set(states=tuple(draft.states), action_names=tuple(draft.actions), notes=tuple(draft.notes))
            self._set(flat=flatten(draft, read_formulas(draft, declared)), cells=FrozenMap.of(draft.cells or {}))
            self._set(reward_choices=draft.reward_choices)
            self._set_objective(discount, minimize, declared)
            self._set(labels=FrozenMap.of({name: self._labelled(name, of) for name, of in (labels or {}).items()}))
            self._validate(draft, normalize)
            if "scaled" in vars(self):
                self._set(approximations=self.approximations)  # like scaling, this depends on the model alone

    def _set(self, **attributes: object) -> None:
        vars(self).update(attributes)

    def _set_objective(self, discount: object, minimize: object, parameters: dict[str, Fraction | None]) -> None:
        if minimize not in (True, False):
            raise InvalidArgument(f"minimize is {quoted(minimize)}. Give True or False.")
        with located("discount"):
            formula = None if discount is None else declare(discount, parameters)
        self._set(discount_formula=formula, discount=checked_discount(formula, parameters))
        self._set(minimize=bool(minimize), parameters=FrozenMap.of(parameters))

    def _labelled(self, label: str, states: Iterable[State]) -> frozenset[State]:
        with located(f"label {quoted(label)}"):
            return frozenset(self.states[self.index(state)] for state in states)

    def _validate(self, draft: Draft, normalize: bool) -> None:
        """Evaluate the formulas, and let the kernel judge the model. Rows that it faults are mended or refused."""
        flat = self.flat
        self._set(numbers=values_of(draft, flat.formulas, self.parameters))
        if any(isinstance(x, Expression) for x in self.numbers):
            known = [isinstance(x, Fraction) for x in self.numbers]
            rows = range(len(flat.first_outcome) - 1)
            suspects = [row for row in rows if all(known[flat.probability[k]] for k in flat.span(row))]
        elif self.scaled.valid:
            return
        else:
            suspects = invalid_rows(vars(self).pop("scaled"))
        mended, notes = mend(draft, flat, self.numbers, suspects, normalize)
        numbers = self.numbers + mended.formulas[len(self.numbers) :]
        self._set(flat=mended, numbers=numbers, notes=(*self.notes, *notes))
        if all(isinstance(x, Fraction) for x in numbers):
            assert self.scaled.valid

    def replace(
        self, *, discount: object = None, minimize: bool | None = None, parameters: Mapping[Any, Any] | None = None
    ) -> "MDP":
        """This model with another discount, direction or parameter values. A value of None frees a parameter.

        >>> MDP({"s": {"stay": (1, {"s": 1})}}).replace(discount=0.9).discount
        Fraction(9, 10)
        """
        changes = read_parameters(parameters or {})
        for name in changes.keys() - self.parameters.keys():
            raise UnknownName(f"the model has no parameter {quoted(name)}. {suggestion(name, self.parameters)}")
        new = object.__new__(MDP)
        new._set(**(self.__getstate__() if changes else vars(self)))
        discount = self.discount_formula if discount is None else discount
        new._set_objective(discount, self.minimize if minimize is None else minimize, {**self.parameters, **changes})
        if changes:
            with without_collection():
                new._validate(Draft(self.states, self.action_names, *self.flat[1:]), normalize=False)
        return new

    def actions(self, state: State) -> tuple[ActionName, ...]:
        """The actions of a state, in the order given. A terminal state has none."""
        names = self.action_names[self.index(state)]
        return () if names and names[0] is PAYOFF else names

    def outcomes(self, state: State, action: ActionName) -> tuple[tuple[Formula, State, Formula], ...]:
        """Each (probability, next state, reward) of an action. The next state may be ``END``."""
        s = self.index(state)
        row = self.flat.first_row[s] + self.action_index(s, action)
        return tuple((p, self.state_name(t), r) for p, t, r in self.flat.action(row, self.numbers))

    def payoff(self, state: State) -> Formula | None:
        """What a terminal state is worth, if it has a payoff of its own."""
        return self.outcomes(state, PAYOFF)[0][2] if self.action_names[self.index(state)] == (PAYOFF,) else None

    @property
    def size(self) -> int:
        """The length of a kernel vector: the states, and one more if an outcome leads to END."""
        return len(self.flat.first_row) - 1

    @cached_property
    def positions(self) -> Mapping[State, int]:
        """Each state's number."""
        return {state: s for s, state in enumerate(self.states)}

    @cached_property
    def acting(self) -> Mapping[State, int]:
        """The number of each state that isn't terminal."""
        pairs = enumerate(zip(self.states, self.action_names))
        return {state: s for s, (state, names) in pairs if names and names[0] is not PAYOFF}

    def index(self, state: State) -> int:
        """A state's number."""
        try:
            return self.positions[state]
        except (KeyError, TypeError):
            raise UnknownName(f"the model has no state {quoted(state)}. {suggestion(state, self.states)}") from None

    def state_name(self, s: int) -> State:
        """The state with this number."""
        return self.states[s] if s < len(self.states) else END

    def action_index(self, s: int, action: ActionName) -> int:
        """An action's number in state number s."""
        try:
            return self.action_names[s].index(action)
        except ValueError:
            names = self.actions(self.states[s])
            hint = suggestion(action, names) if names else "It is terminal."
            raise UnknownName(f"state {quoted(self.states[s])} has no action {quoted(action)}. {hint}") from None

    def by_state(self, entry: Callable[[int], V]) -> FrozenMap[V]:
        """A mapping from each state to ``entry(its number)``."""
        return FrozenMap(self.positions, entry)

    def by_action(self, entries: Callable[[int], Sequence[V]]) -> FrozenMap[FrozenMap[V]]:
        """A mapping from each state that isn't terminal, and then each action, to ``entries(s)[a]``."""
        return FrozenMap(self.acting, lambda s: FrozenMap.of(dict(zip(self.action_names[s], entries(s)))))

    def named_policy(self, policy: Sequence[int]) -> FrozenMap[ActionName]:
        """A kernel policy, by name."""
        return FrozenMap(self.acting, lambda s: self.action_names[s][policy[s]])

    @property
    def free_parameters(self) -> tuple[str, ...]:
        """The parameters that are in use and have no value."""
        formulas = (self.discount, *self.numbers) if self.parameters else (self.discount,)
        used = {name for x in formulas if isinstance(x, Expression) for name in x.names}
        return tuple(name for name, value in self.parameters.items() if value is None and name in used)

    def fixed(self, formula: Formula) -> Fraction:
        """One of the model's numbers, which must not wait for a parameter."""
        if isinstance(formula, Fraction):
            return formula
        name = next(name for name in formula.names if self.parameters[name] is None)
        raise InvalidArgument(
            f"the parameter {quoted(name)} has no value. Give it one with mdp.replace(parameters={{{name!r}: ...}}) "
            f"(--set {name}=VALUE), or explore its range with sensitivity."
        )

    def require_rewards(self) -> None:
        """Refuse to compute with zeros in place of rewards that the file lacks."""
        self.require_reward_choice()
        if self.reward_choices:
            raise InvalidArgument(
                "the file has no reward model. Export it with one, ask for a probability with solve_reach (--reach), "
                f"or make every reward 0 with reward={NO_REWARD!r} (--reward {NO_REWARD})."
            )

    def require_reward_choice(self) -> None:
        """Refuse to go on with zeros in place of a reward model that the user has yet to choose."""
        if len(self.reward_choices) > 1:
            raise InvalidArgument(
                f"the file has the reward models {', '.join(map(quoted, self.reward_choices))}. "
                "Choose one when loading it, with reward=NAME (--reward NAME)."
            )

    def required_discount(self) -> Fraction:
        """The discount, for a criterion that can't do without one, nor without rewards."""
        self.require_rewards()
        if self.discount is None:
            raise InvalidArgument(
                "the model has no discount. Give one, such as discount=0.9 (--discount 0.9), or 1 for the plain sum."
            )
        return self.fixed(self.discount)

    @cached_property
    def scaled(self) -> Scaled:
        """The model as the kernel's checkers take it."""
        with without_collection():
            return self.flat.scaled([self.fixed(x) for x in self.numbers])

    @cached_property
    def approximations(self) -> Sequence[float]:
        """``numbers`` as floats, for the engine."""
        return approximate([self.fixed(x) for x in self.numbers])

    @cached_property
    def kernel_model(self) -> Model:
        """The model as the kernel's Bellman operators take it, in GMP's rationals."""
        with without_collection():
            return list(self.flat.nested([mpq(self.fixed(x)) for x in self.numbers]))

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name in MDP.__annotations__}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._set(**state)

    def _identity(self) -> tuple[object, ...]:
        return self.states, self.action_names, self.discount_formula, self.minimize

    def __hash__(self) -> int:
        return hash(self._identity())

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, MDP):
            return NotImplemented
        mine, theirs = ((m._identity(), m.parameters, m.labels, m.size) for m in (self, other))
        outcomes = zip(self.flat.nested(self.flat.formulas), other.flat.nested(other.flat.formulas))
        return mine == theirs and all(a == b for a, b in outcomes)

    def __repr__(self) -> str:
        discount = abbreviated(self.discount) if isinstance(self.discount, Fraction) else self.discount
        counts = f"{counted(len(self.states), 'state')} and {counted(len(self.flat.target), 'outcome')}"
        return f"<MDP with {counts}, discount {discount}{', minimizing' * self.minimize}>"
