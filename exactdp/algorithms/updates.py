"""What a run learns from, and what it keeps."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby
from typing import Any, NamedTuple

from exactdp.algorithms.operators import Number, Operators
from exactdp.algorithms.trace import Work
from exactdp.algorithms.traces import Policies, StateByState
from exactdp.errors import InvalidArgument, TooLarge, quoted
from exactdp.model import ActionName, State
from exactdp.numbers import abbreviated, to_fraction

Table = list[list[Number]]  # Q-values. A terminal state's row holds its payoff, if it has one.
Behaviour = Callable[[int, list[Number]], list[Number]]  # from a state and its row, the chance of each action

_MAX_RETURN_BITS = 8 * 10**9


class Transition(NamedTuple):
    """One experience, by numbers."""

    s: int
    a: int
    r: Number
    t: int
    next_action: int | None = None
    episode: int | None = None
    later_return: Number = None  # from t on


class Experience(NamedTuple):
    """Transitions, and the table that learns from them. Without a model, ``ops`` has the model of the counts."""

    ops: Operators
    table: Table
    transitions: Iterable[Transition]
    size: int
    remarks: Sequence[str] = ()
    has_model: bool = True
    by_action: bool = True  # or else each state's row holds only V
    untried: Sequence[Number] = ()  # if nobody said which actions a state has: a first row, with all that were seen
    behaviour: Behaviour | None = None

    def only(self, keeps: Callable[[Transition], bool]) -> "Experience":
        """With some of the transitions."""
        kept = list(filter(keeps, self.transitions))
        return self._replace(transitions=kept, size=len(kept))

    def with_returns(self) -> "Experience":
        """With the return that follows each transition, to the end of its episode."""
        found, bits = list[Transition](), 0
        for _, episode in groupby(reversed(list(self.transitions)), key=lambda x: x.episode):
            later: Number = 0
            for x in episode:
                found.append(x._replace(later_return=later))
                later = x.r + self.ops.discount * later
                if (bits := bits + later.denominator.bit_length()) > _MAX_RETURN_BITS:
                    raise TooLarge("the exact returns pass the limit of 2 GB.", "Give shorter episodes.")
        return self._replace(transitions=found[::-1])

    def with_next_actions(self) -> "Experience":
        """Without the transitions after which an action was due, and none was seen. An ending may have a row of 0s."""
        left = {x.s for x in self.transitions}
        kept = self.only(lambda x: x.next_action is not None or (x.t not in left and len(set(self.table[x.t])) <= 1))
        count = self.size - kept.size
        remarks = [f"No next action is known after {count:,} of the transitions, which make no update."] * (count > 0)
        return kept._replace(remarks=[*self.remarks, *remarks])

    def looking_ahead(self, value: Callable[[int, list[Number]], Number]) -> Callable[[Transition], Number]:
        """The value of a next state's row. It must not hang on whether the state has actions that it never took."""

        def next_value(x: Transition) -> Number:
            found, missing = value(x.t, row := self.table[x.t]), self.untried[len(self.table[x.t]) :]
            if missing and x.t not in self.ops.terminals and value(x.t, [*row, *missing]) != found:
                state, own = self.ops.mdp.states[x.t], self.ops.mdp.numbered.action_names[x.t]
                raise InvalidArgument(
                    f"the result depends on whether state {quoted(state)} has other actions than {quoted(list(own))}.",
                    "Say so with actions= (--actions): a list for all states, or 'seen' for those seen in each.",
                )
            return found

        return next_value


@dataclass(frozen=True, repr=False)
class Update:
    """One step of learning: after = before + alpha (target − before), where target = reward + γ next_value."""

    state: State
    action: ActionName | None  # None where V is learnt
    reward: Fraction
    next_state: State
    alpha: Fraction
    before: Fraction
    next_value: Fraction
    target: Fraction
    after: Fraction
    episode: int | None  # counted from 1, where there is no model

    def __repr__(self) -> str:
        entry = f"V({self.state!r})" if self.action is None else f"Q({self.state!r}, {self.action!r})"
        return f"<Update of {entry} to {abbreviated(self.after)}>"


class Updates(StateByState):
    """Each step updates one entry of a table, from one transition. A state keeps its row of the table."""

    unit = "update"
    first_choice = 0

    def __init__(self, method: str, seen: Experience) -> None:
        super().__init__(seen.ops, map(list, seen.table))
        self.method, self.remarks, self.behaviour = method, seen.remarks, seen.behaviour
        self.has_model, self.chooses = seen.has_model, seen.by_action
        self.experience: list[tuple[Transition, Number, Number]] = []  # with the step size and the next value

    def take(self, loop: Iterator[Any]) -> Work:
        transition, alpha, next_value, row = next(loop)
        self.experience.append((transition, alpha, next_value))
        s, a, *_ = transition
        self.keep(s, list(row), abs(row[a] - self.q(self.last, s)[a]))
        return 4, [row[a]]

    def update(self, k: int) -> Update:
        """Step k, by name."""
        numbered, ((s, a, r, t, _, episode, _), alpha, next_value) = self.ops.mdp.numbered, self.experience[k - 1]
        figures = alpha, self.q(k - 1, s)[a], next_value, r + self.ops.discount * next_value, self.q(k, s)[a]
        names = numbered.states[s], numbered.action_names[s][a] if self.chooses else None
        alpha, before, ahead, target, after = map(to_fraction, figures)
        return Update(*names, to_fraction(r), numbered.state_name(t), alpha, before, ahead, target, after, episode)

    def q(self, k: int, s: int) -> Sequence[Number]:
        return tuple(self.latest(k, s)[1])

    def value(self, k: int, s: int) -> Number:
        return self.ops.best(self.q(k, s))

    def residual(self) -> Number:
        """The Bellman error of the table, which bounds the error of its values and of its policy alike."""
        pairs = (pair for s in self.ops.states for pair in zip(self.ops.q(s, self.final_values), self.final_q(s)))
        return max((abs(backed_up - entry) for backed_up, entry in pairs), default=0)


class Batch(Policies):
    """One step, which holds the values of the chain that the counts give."""

    method = "batch TD(0)"
    chooses = has_model = False

    def gain(self, k: int) -> None:
        return None
