"""A run's steps, by name and in ``Fraction``s. Each is a view of the trace, worked out on demand."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache, partial
from typing import Any, TypeVar

from exactdp.algorithms.operators import external
from exactdp.algorithms.trace import Trace
from exactdp.algorithms.traces import Improvements, Policies
from exactdp.algorithms.updates import Update, Updates
from exactdp.display import Displayable
from exactdp.document.figures import Figures
from exactdp.model import MDP, ActionName, FrozenMap, State
from exactdp.numbers import Value, abbreviated

V = TypeVar("V")
Choice = ActionName | Mapping[ActionName, Fraction]  # one action, or the chance of each

_CACHED_ENTRIES = 1_000_000  # steps keep their mappings, and a run keeps as many steps as would hold so many values


@dataclass(frozen=True, repr=False)
class Backup:
    """The work done in one state: Q(state, a) = Σ p (r + γ reads[t]) for each action, and then ``value``."""

    state: State
    reads: Mapping[State, Value]  # the value that was read for each next state, END included
    q_values: Mapping[ActionName, Value]
    best_actions: tuple[ActionName, ...]
    chances: Mapping[ActionName, Fraction]  # the actions taken: one, unless a random policy is being evaluated
    value: Value  # Σ chances[a] q_values[a]

    def __repr__(self) -> str:
        return f"<Backup of {self.state!r} to {abbreviated(self.value)}>"


@dataclass(frozen=True, repr=False, eq=False)
class Traced(Displayable):
    """What a run and its steps share."""

    trace: Trace  # for the package's own use

    @property
    def mdp(self) -> MDP:
        """The model."""
        return self.trace.ops.mdp

    @property
    def method(self) -> str:
        """The method's name, such as "value iteration"."""
        return self.trace.method


@dataclass(frozen=True, repr=False)
class Step(Traced):
    """A sweep, a policy, a single backup or an update. Step 0 is the start.

    The methods that end in ``_at`` work out one entry, by state number.
    """

    number: int

    @property
    def has_choices(self) -> bool:
        """Are there Q-values? At the start of value iteration there are none."""
        return self.trace.chooses and self.number >= self.trace.first_choice

    @property
    def has_policy(self) -> bool:
        """Is there a policy? One that is being evaluated is there from the start."""
        return self.has_choices or not self.trace.optimises

    @property
    def reference(self) -> State:
        """For average reward, the state whose value is 0."""
        return self.mdp.numbered.state_name(self.trace.ops.reference)

    def value_at(self, s: int) -> Value:
        """V(s)."""
        return external(self.trace.value(self.number, s))

    def q_at(self, s: int) -> list[Value]:
        """Q(s, ·)."""
        return list(map(external, self.trace.q(self.number, s)))

    def best_at(self, s: int) -> Sequence[int]:
        """The best actions."""
        return self.trace.best_actions(self.number, s)

    def choice_at(self, s: int) -> Choice:
        """The entry of ``policy``."""
        names = self.mdp.numbered.action_names[s]
        if self.trace.optimises:
            return names[self.trace.action(self.number, s)]
        chances = self._chances(s)
        return chances if len(chances) > 1 else next(iter(chances))

    @cached_property
    def values(self) -> Mapping[State, Value]:
        """The values after this step."""
        return self.mdp.numbered.by_state(self.value_at)

    @cached_property
    def gain(self) -> Mapping[State, Value]:
        """In policy iteration with no discount, the policy's reward per step from each state."""
        gain = self.trace.gain(self.number)
        return FrozenMap() if gain is None else self.mdp.numbered.by_state(lambda s: external(gain[s]))

    @property
    def gain_bounds(self) -> tuple[Value, Value]:
        """The best gain lies between these: the least and greatest entry of Tv − v in a relative sweep, or else ±∞."""
        lower, upper = self.trace.gain_bounds(self.number) or (-math.inf, math.inf)
        return external(lower), external(upper)

    @property
    def has_bounds(self) -> bool:
        """Are ``gain_bounds`` finite?"""
        return self.trace.gain_bounds(self.number) is not None

    @property
    def delta(self) -> Value | None:
        """The largest change that this step made. The start has none."""
        return external(self.trace.delta(self.number)) if self.number else None

    @cached_property
    def q_values(self) -> Mapping[State, Mapping[ActionName, Value]]:
        """The Q-values of the values that this step read: the previous step's, or in place the newest.

        Where a step is one backup, each state shows its latest. In policy iteration they are those of this step's
        policy, and in learning the table after the update.
        """
        return self.mdp.numbered.by_action(self.q_at) if self.has_choices else FrozenMap()

    @cached_property
    def policy(self) -> Mapping[State, Choice]:
        """The first best action under ``q_values``, or else the policy that is being evaluated.

        Where that policy is random, the entry maps actions to their chances.
        """
        return self.mdp.numbered.by_acting_state(self.choice_at) if self.has_policy else FrozenMap()

    @cached_property
    def best_actions(self) -> Mapping[State, tuple[ActionName, ...]]:
        """Every action that is best under ``q_values``."""
        return self.mdp.numbered.named_actions(self.best_at) if self.has_choices else FrozenMap()

    @property
    def state(self) -> State | None:
        """The one state that this step changed, in a method that goes state by state."""
        return None if (s := self.trace.state(self.number)) is None else self.mdp.states[s]

    @property
    def changed(self) -> Sequence[int]:
        """The numbers of the states that this step worked on."""
        return range(len(self.mdp.states)) if (s := self.trace.state(self.number)) is None else [s]

    @property
    def backups(self) -> Sequence[Backup]:
        """This step's backups, in order, leaving out terminal states. In policy iteration they are the improvement."""
        states = self.changed if self.has_choices and not isinstance(self.trace, Updates) else ()
        return Lazy([s for s in states if s not in self.trace.ops.terminals], self._backup, "backups")

    @property
    def sweeps(self) -> Sequence["Step"]:
        """In modified policy iteration, this step's m evaluation sweeps. The first repeats the best Q-values."""
        if not (self.number and isinstance(self.trace, Improvements)):
            return ()
        return steps_in(self.trace.evaluation(self.number))[1:]

    @property
    def update(self) -> Update | None:
        """In learning, this step's transition and arithmetic."""
        return self.trace.update(self.number) if self.number and isinstance(self.trace, Updates) else None

    def figures(self) -> Figures:
        """What ``audit`` compares an answer with. In policy iteration, the actions are those that were evaluated."""
        mappings = {"values": self.values, "q_values": self.q_values, "gain": self.gain}
        parts: dict[str, object] = {name: x for name, x in mappings.items() if x}
        parts |= zip(("lower", "upper"), self.gain_bounds if self.has_bounds else ())
        is_evaluated = isinstance(self.trace, Policies)
        actions = {state: (a,) for state, a in self.policy.items()} if is_evaluated else self.best_actions
        question = f"{self.trace.unit} {self.number:,} of {self.trace.title}"
        return Figures(question, parts, actions=actions)

    def _chances(self, s: int) -> FrozenMap[Fraction]:
        names = self.mdp.numbered.action_names[s]
        return FrozenMap({names[a]: p for a, p in self.trace.chances(self.number, s).items()})

    def _backup(self, s: int) -> Backup:
        numbered, chances = self.mdp.numbered, self._chances(s)
        reads = FrozenMap({numbered.state_name(t): external(x) for t, x in self.trace.reads(self.number, s).items()})
        q = FrozenMap(zip(numbered.action_names[s], self.q_at(s)))
        value = self.value_at(s) if len(chances) > 1 else q[next(iter(chances))]
        best = tuple([numbered.action_names[s][a] for a in self.best_at(s)])
        return Backup(numbered.states[s], reads, q, best, chances, value)

    def __reduce__(self) -> tuple[Any, ...]:
        return Step, (self.trace, self.number)

    def __repr__(self) -> str:
        return f"<Step {self.number} of {self.method}: {self.values!r}>"


class Lazy(Sequence[V]):
    """The sequence of ``entry(key)`` for each key, worked out when it is asked for."""

    def __init__(self, keys: Sequence[int], entry: Callable[[int], V], noun: str) -> None:
        self._keys, self._entry, self._noun = keys, entry, noun

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return Lazy(self._keys[index], self._entry, self._noun)
        if not -len(self) <= index < len(self):
            raise IndexError(f"there are only {len(self):,} {self._noun}, counted from 0.")
        return self._entry(self._keys[index])

    def __len__(self) -> int:
        return len(self._keys)

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, (tuple(self),)

    def __repr__(self) -> str:
        return f"<{len(self):,} {self._noun}>"


def steps_in(trace: Trace) -> Sequence[Step]:
    """Every step of a trace."""
    cached = lru_cache(maxsize=4 + _CACHED_ENTRIES // (len(trace.ops.states) + 100))
    return Lazy(range(trace.last + 1), cached(partial(Step, trace)), "steps")
