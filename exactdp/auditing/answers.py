"""Somebody's answer, in any of the shapes that Python code gives it, matched to the model's states and actions."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set, Sized
from copy import copy
from typing import Any

from exactdp.auditing.figures import BLANKS, Figure, blank, parse_figure, read_figure, read_figures, unreadable
from exactdp.auditing.layouts import from_map
from exactdp.auditing.names import Label, TypedNames
from exactdp.auditing.questions import step_model
from exactdp.auditing.statements import by_own_names, labelled, own_statement
from exactdp.errors import ExactDPError, InvalidArgument, UnknownName, error_context, quoted
from exactdp.model import MDP
from exactdp.model.arguments import read_count
from exactdp.model.mappings import by_label
from exactdp.model.names import is_listing, items_of
from exactdp.model.policies import Plan, Policy, read_choices

Figures = Mapping[Any, Figure]  # by state, or by state and action

_MASK_SIZE = 999


def state_of(key: int | tuple[int, int]) -> int:
    """The state in a key of ``Figures``."""
    return key[0] if isinstance(key, tuple) else key


def _merged(old: Figures, new: Figures) -> Figures:
    """The new figures win, unless they are blank."""
    return {**old, **{key: x for key, x in new.items() if x.fault != "blank" or key not in old}} if old else new


def _float_array(given: Any) -> Any:
    """NumPy's floats, or a list of floats if NumPy is at hand. Anything else gives None."""
    if (np := sys.modules.get("numpy")) is None:
        return None
    if type(given) in (list, tuple) and set(map(type, given)) in ({float}, {np.float64}):
        return np.array(given)
    return (
        given if type(given) is np.ndarray and given.ndim and given.dtype.kind == "f" and given.itemsize <= 8 else None
    )


class Answers:
    """Values, Q-values and a policy for one model, or any part of them, by the numbers of states and actions.

    Entries without names stand in the model's order or, with ``by_number``, in that of the numbers in states' names.
    """

    def __init__(self, mdp: MDP, names: TypedNames | None = None, *, by_number: bool = False) -> None:
        self.mdp, self.names, self.by_number = mdp, names or TypedNames(mdp), by_number
        self.values: Figures = {}
        self.bias: Figures = {}
        self.q_values: Figures = {}
        self.policy = Policy()
        self.unread_actions: Figures = {}  # blank or unreadable
        self.optimal_actions: dict[int, list[int]] = {}
        self.stages: dict[int, Answers] = {}  # by the steps to go, or the sweep
        self.by_sweep = False  # the stages are those of a method, and so no plan
        self.has_gain = False  # the values were called gains
        self.computed = False  # a program printed it, so even its short decimals carry a program's error
        self.may_repeat_policy = False  # it is a program's line for each state, with the action that it evaluated
        self.is_unnamed = False  # some entries were matched to states by their order
        self.in_other_order: Callable[[], Answers] | None = None  # reads the same text again
        self.notes: list[str] = []

    def __len__(self) -> int:
        parts: Sequence[Sized] = self.values, self.bias, self.q_values, self.policy, self.unread_actions
        return sum(map(len, [*parts, self.optimal_actions, *self.stages.values()]))

    def __repr__(self) -> str:
        return f"<Answers with {len(self):,} entries>"

    def without(self, *parts: str) -> "Answers":
        """A copy that lacks some parts."""
        other = copy(self)
        vars(other).update({part: type(getattr(self, part))() for part in parts})
        return other

    def guess(self) -> dict[str, Any]:
        """Where a search for the truth may start: at a float solver's own answer, which is mostly right."""
        guess, size = dict[str, Any](q_values=bool(self.q_values)), self.mdp.numbered.size
        if not isinstance(self.values, dict):
            guess["values"] = self.values.by_number(size)  # type: ignore[attr-defined]
        if len(self.policy) == len(self.mdp.numbered.acting) > 0:
            guess["actions"] = [next(iter(self.policy.get(s, (0,)))) for s in range(size)]
        return guess

    def is_one_for_each(self, entries: Sized) -> bool:
        """Are there as many as states, with or without the terminal ones?"""
        return len(entries) in (len(self.mdp.states), self.mdp.numbered.size, len(self.mdp.numbered.acting))

    def reads_as_policy(self, cells: Any, *, numbers: bool = False, every: bool = False) -> bool:
        """Do most of these cells name actions? A number does only with ``numbers``. They are by state, or in order."""
        acting = self.mdp.numbered.acting
        if not isinstance(cells, Mapping):
            if not self.is_one_for_each(cells):
                return False
            cells = dict(Answers(self.mdp, self.names, by_number=self.by_number)._acting(cells))
        cells = {s: x for s, x in cells.items() if self.mdp.states[s] in acting and not _is_blank(x)}

        def is_action(s: int, cell: Any) -> bool:
            if not isinstance(cell, str) or (parse_figure(cell) and not numbers):
                return False
            return self._unread(s, cell) is None or (cell.isdecimal() and int(cell[:9]) < len(self.names.columns))

        count = sum(is_action(s, cell) for s, cell in cells.items())
        return count == len(cells) if every or (not cells and numbers) else 2 * count >= len(cells) + numbers > 0

    def stage(self, k: int | None) -> "Answers":
        """The part for k steps to go, or for sweep k."""
        if k is not None and k not in self.stages:
            mdp = step_model(self.mdp, k)
            self.stages[k] = Answers(mdp, self.names if mdp is self.mdp else None, by_number=self.by_number)
        return self if k is None else self.stages[k]

    def update(self, other: "Answers") -> None:
        """Take over another answer's entries."""
        if other.mdp.states != self.mdp.states or other.mdp.numbered.action_names != self.mdp.numbered.action_names:
            raise InvalidArgument("these answers were read for another model.", "Read them again for this one.")
        for part in "values", "bias", "q_values":
            setattr(self, part, _merged(getattr(self, part), getattr(other, part)))
        self._choose(other.policy, other.unread_actions)
        self.optimal_actions |= other.optimal_actions
        for k, stage in other.stages.items():
            self.stage(k).update(stage)
        for flag in "has_gain", "computed", "may_repeat_policy", "is_unnamed":
            setattr(self, flag, getattr(self, flag) or getattr(other, flag))
        self.notes += other.notes

    def add(self, part: str, given: Any) -> None:
        """Add ``values``, ``gain``, ``bias``, ``q_values``, ``policy`` or ``optimal_actions``."""
        if given is None:
            return
        with error_context(part):
            if part == "policy" and isinstance(given, Plan):
                self.add_stages({len(given) - k: {"policy": policy} for k, policy in enumerate(given)})
                return
            if cells := labelled(self.names, given, part):
                self.add_cells(cells)
                return
            given = from_map(self.mdp, given, part in ("values", "gain", "bias"))
            # Beside a gain, values are Howard's relative values.
            if part == "values" and self.has_gain:
                part = "bias"
            elif part == "gain" and self.values and not self.has_gain:
                self.values, self.bias = {}, _merged(self.values, self.bias)
            if part == "gain":
                self.has_gain, part = True, "values"
                given = given if is_listing(given) else dict.fromkeys(self.mdp.numbered.acting, given)
            if part == "policy":
                self._add_policy(given)
            elif part == "optimal_actions":
                listed = ((s, x) for s, x in self._acting(given) if not _is_blank(x))
                self.optimal_actions.update((s, self.names.actions(s, x)) for s, x in listed)
            else:
                setattr(self, part, _merged(getattr(self, part), self._figures(given, part == "q_values")))

    def add_cells(self, cells: Iterable[tuple[Label, Any]]) -> None:
        """Add entries by their labels. Those of one kind are read together."""
        parts: dict[tuple[int | None, str], dict[Any, Any]] = {}
        for label, typed in cells:
            (part, k, s, a), cell = label, own_statement(self.names, label, typed)
            own, numbered = parts.setdefault((k, part), {}), step_model(self.mdp, k).numbered
            for state in numbered.acting if s is None else [self.mdp.states[s]]:
                own[state if s is None or a is None else (state, numbered.action_names[s][a])] = cell
        for (k, part), given in parts.items():
            self.stage(k).add(part, given)

    def add_stages(self, stages: Any) -> None:
        """Add parts by their number of steps, as in ``{1: {"values": ...}, 2: {"values": ..., "policy": ...}}``."""
        shape = 'Give a mapping such as {1: {"values": ...}, 2: {"values": ..., "policy": ...}}.'
        if not isinstance(stages, Mapping | None):
            raise InvalidArgument(f"stages is {quoted(stages)}.", shape)
        for k, parts in (stages or {}).items():
            if not (isinstance(parts, Mapping) and parts.keys() <= {"values", "q_values", "policy"}):
                raise InvalidArgument(f"stage {quoted(k)} is {quoted(parts)}.", shape)
            with error_context(f"stage {read_count('a stage', k)}"):
                for part, given in parts.items():
                    self.stage(int(k)).add(part, given)

    def _in_order(self, given: Any) -> Any:
        """Entries without names, in the model's order."""
        if (
            not is_listing(given := by_label(given, self.names))
            or items_of(given) is not None
            or isinstance(given, Set)
        ):
            return given
        self.is_unnamed = True
        if not self.by_number or (order := self.names.by_number) is None:
            return given
        if len(entries := list(given)) == len(acting := set(self.mdp.numbered.acting.values())):
            order = [s for s in order if s in acting]
        if len(entries) not in (len(order), self.mdp.numbered.size):
            return entries
        return [entries[k] for k in sorted(range(len(order)), key=order.__getitem__)]

    def _acting(self, given: Any) -> Iterable[tuple[int, Any]]:
        """Arrays have something for a terminal state too, which means nothing."""
        entries, states, acting = self.names.by_state(self._in_order(given)), self.mdp.states, self.mdp.numbered.acting
        return ((s, x) for s, x in entries if x is not None and states[s] in acting)

    def _figures(self, given: Any, by_action: bool) -> Figures:
        if not self.by_number and (array := _float_array(given)) is not None:
            from exactdp.auditing import arrays  # it loads SciPy

            if (figures := (arrays.by_action if by_action else arrays.by_state)(self.names, array)) is not None:
                self.is_unnamed = True
                return figures
        entries: dict[Any, Any] = dict(self._q_entries(given) if by_action else self._value_entries(given))
        try:
            return dict(zip(entries, read_figures(list(entries.values()))))
        except ExactDPError:
            for key, entry in entries.items():
                with error_context(f"state {quoted(self.mdp.states[state_of(key)])}"):
                    read_figure(entry)
            raise

    def _value_entries(self, given: Any) -> Iterator[tuple[int, Any]]:
        if is_listing(given) and items_of(given) is None and not isinstance(given, Set):
            given = given.astype(object).filled("").tolist() if hasattr(given, "filled") else list(given)  # a mask
            if given and all(map(is_listing, given)):  # a grid or a column, row by row
                given = [entry for row in given for entry in row]
        return ((s, x) for s, x in self.names.by_state(self._in_order(given)) if x is not None)

    def _q_entries(self, given: Any) -> Iterator[tuple[tuple[int, int], Any]]:
        if isinstance(given, Mapping) and not any(is_listing(entry) for entry in given.values()):
            pairs, given = given, {}
            for key, entry in pairs.items():
                if not (isinstance(key, tuple) and len(key) == 2):
                    raise InvalidArgument(f"{quoted(key)} names no action.", "Give {state: {action: figure}}.")
                given.setdefault(key[0], {})[key[1]] = entry
        rows = ((s, row) for s, row in self._acting(given) if not _is_blank(row))
        return (((s, a), x) for s, row in rows for a, x in self.names.by_action(s, self._unmasked(s, row)))

    def _unmasked(self, s: int, row: Any) -> Any:
        items = items_of(row := by_own_names(row, self.names.columns.__contains__))
        return row if items is None else {name: x for name, x in items if not self.is_masked(s, name, x)}

    def is_masked(self, s: int, action: Any, cell: Any) -> bool:
        """Does a table only fill the cell of an action that this state lacks, with NaN, an infinity, 0 or −999?"""
        own = self.mdp.numbered.action_names[s]
        if action in own or str(action) in map(str, own) or str(action) not in map(str, self.names.columns):
            return False
        return cell is None or not 0 < abs(read_figure(cell).number) < _MASK_SIZE

    def _add_policy(self, given: Any) -> None:
        if isinstance(given, Policy):
            self._choose(given, {})
            return
        given, unread = self._in_order(list(given) if isinstance(given, Iterator) else given), {}
        try:
            policy, by_position = read_choices(self.names, given)
        except UnknownName:  # one cell must not cost the others
            entries = dict(self.names.by_state(given))
            unread = {s: fault for s, x in entries.items() if (fault := self._unread(s, x))}
            readable = {self.mdp.states[s]: x for s, x in entries.items() if s not in unread}
            policy, by_position = read_choices(self.names, readable)
        if by_position:
            self.notes.append("The policy's numbers were read as the positions of actions, counted from 0.")
        self._choose(policy, unread)

    def _unread(self, s: int, cell: Any) -> Figure | None:
        if cell is not None and not is_listing(cell) and self.mdp.states[s] in self.mdp.numbered.acting:
            try:
                self.names.actions(s, cell)
            except UnknownName as error:
                return blank(cell) if _is_blank(cell) else unreadable(cell, error)
        return None

    def _choose(self, policy: Policy, unread: Figures) -> None:
        self.policy = Policy(self.policy | policy) if self.policy else policy
        self.unread_actions = {s: x for s, x in {**self.unread_actions, **unread}.items() if s not in self.policy}


def _is_blank(cell: Any) -> bool:
    return isinstance(cell, str) and cell.strip() in BLANKS
