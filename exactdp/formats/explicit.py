"""PRISM's explicit files: a ``.tra`` with the labels, states and rewards beside it, or all in one ``.pexp``."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

from exactdp.errors import ExactDPError, InvalidModel, error_context, quoted
from exactdp.formats.contents import Contents, Line, by_rates, draft_of
from exactdp.formats.files import beside, kind_of, read_text
from exactdp.formats.numbering import announced_count, distinct_names, read_index
from exactdp.formats.printed import Printed, checked_reward
from exactdp.formats.refusals import Scope, out_of_scope
from exactdp.formats.source import Source
from exactdp.model import STEP, Draft
from exactdp.model.draft import Numbering

_KINDS = {
    ".lab": "Labels",
    ".sta": "States",
    **dict.fromkeys((".srew", ".rews"), "State rewards"),
    **dict.fromkeys((".trew", ".rewt"), "Transition rewards"),
}
_TITLE = re.compile(r"#\s*(Transitions|Labels|States|State rewards|Transition rewards)\s*(?:\((.*)\))?")
_STRUCTURE = re.compile(r'#\s*Reward structure:?\s*(?:"(.*)"|([0-9]*))')
_SCOPES: dict[str, Scope] = {
    "POMDP": "observations",
    **dict.fromkeys(("IDTMC", "IMDP", "IPOMDP"), "intervals"),
    **dict.fromkeys(("SMG", "CSG", "STPG"), "game"),
}

Key = tuple[int, int, int]  # state, choice and next state


class _Part(NamedTuple):
    """One list, such as the labels."""

    kind: str
    name: str  # of a reward structure, or the type of the model
    file: str  # empty for the main one
    lines: list[tuple[int, str]]

    def each(self, read: Callable[[int, str], None], lines: slice = slice(1, None)) -> None:
        """Read these lines. Errors get their place."""
        for k, line in self.lines[lines]:
            try:
                read(k, line)
            except ExactDPError as error:
                raise error.within(f"{self.file}, line {k}" if self.file else f"line {k}") from None

    def counts(self, lengths: Sequence[int], states: int | None = None) -> list[int]:
        """The first line. It begins with the number of states, and ends with that of the lines below."""
        words = self.lines[0][1].split()
        with error_context(f"{self.file}, line {self.lines[0][0]}".removeprefix(", ")):
            if len(words) not in lengths or not all(word.isdecimal() and len(word) < 20 for word in words):
                raise InvalidModel(f"found {quoted(self.lines[0][1])}, and not the counts.", "Export it from PRISM.")
            if states not in (None, size := announced_count(words[0], "states")):
                raise InvalidModel(f"it is for {size:,} states, not {states:,}.", "Export all the files together.")
            if int(words[-1]) != len(self.lines) - 1:
                found = f"it announces {int(words[-1]):,} lines, and has {len(self.lines) - 1:,}."
                raise InvalidModel(found, "Export it again, and not in the row form.")
        return list(map(int, words))


def _parts(text: str, kind: str, name: str, file: str) -> list[_Part]:
    parts = [_Part(kind, name if "rewards" in kind else "", file, [])]
    for k, line in enumerate(map(str.strip, text.splitlines()), 1):
        if line and line[0] != "#":
            parts[-1].lines.append((k, line))
        elif structure := _STRUCTURE.fullmatch(line):
            name = structure[1] or structure[2] or name
            parts.append(_Part(parts[-1].kind, name, file, []))
        elif title := _TITLE.fullmatch(line):
            parts.append(_Part(title[1], name if "rewards" in title[1] else title[2] or "", file, []))
    return [part for part in parts if part.lines]


def _all_parts(source: Source) -> Iterator[_Part]:
    yield from _parts(source.text, "Transitions", "1", "")
    for suffix, kind in _KINDS.items():
        for number, path in beside(source.path, suffix, numbered="rewards" in kind).items():
            yield from _parts(read_text(path), kind, number or "1", path.name)


class _Transitions:
    """The choices of each state. A chain has one."""

    def __init__(self, part: _Part) -> None:
        first = part.lines[0][1]
        if scope := _SCOPES.get(part.name) or ("observations" if len(first.split()) == 4 else None):
            raise out_of_scope(scope)
        if ":" in first:  # the number of players
            raise out_of_scope("game")
        if part.name not in ("", "DTMC", "CTMC", "MDP"):
            raise InvalidModel(f"its type is {quoted(part.name)}.", "Export a DTMC, a CTMC or an MDP.")
        self.size, *rest = part.counts((2, 3))
        self.is_chain, self.has_rates = len(rest) == 1, part.name == "CTMC"
        self.rows: defaultdict[int, dict[int, list[Line]]] = defaultdict(dict)
        self.labels: dict[tuple[int, int], str] = {}
        part.each(self._read)

    def entry(self, line: str) -> tuple[Key, str, list[str]]:
        """A transition, its number and any label."""
        if "[" in line:
            raise out_of_scope("intervals", quoted(line))
        words = line.split()
        if self.is_chain:
            words.insert(1, "0")
        if len(words) not in (4, 5) or not (words[1].isdecimal() and len(words[1]) < 10):
            form = "STATE NEXT_STATE NUMBER" if self.is_chain else "STATE CHOICE NEXT_STATE NUMBER"
            raise InvalidModel(f"found {quoted(line)}.", f"Write '{form}'.")
        s, t = read_index(words[0], self.size, "state"), read_index(words[2], self.size, "state")
        return (s, int(words[1]), t), words[3], words[4:]

    def _read(self, k: int, line: str) -> None:
        (s, choice, t), p, label = self.entry(line)
        self.rows[s].setdefault(choice, []).append((p, t, "0", k))
        if label and not self.is_chain and self.labels.setdefault((s, choice), label[0]) != label[0]:
            raise InvalidModel(f"this choice is called {quoted(self.labels[s, choice])} above.", "Give it one name.")

    def table(self) -> Iterator[dict[str, list[Line]]]:
        """As in PRISM, a state with no transition stays where it is."""
        named = cache(distinct_names)
        for s in range(self.size):
            own = self.rows[s] = dict(sorted(self.rows[s].items())) or {0: [("1", s, "0", 0)]}
            names = (STEP,) if self.is_chain else named(tuple(self.labels.get((s, k), str(k)) for k in own))
            yield dict(zip(names, own.values()))


def _read_labels(part: _Part, states: Sequence[str]) -> dict[str, list[str]]:
    names = dict(re.findall(r'\b([0-9]+)="([^"]*)"', part.lines[0][1]))
    labels: dict[str, list[str]] = {name: [] for name in names.values()}

    def read(_: int, line: str) -> None:
        state, _colon, listed = line.partition(":")
        if not (names and listed.split() and names.keys() >= set(listed.split())):
            raise InvalidModel(f"found {quoted(line)}.", "Write 'STATE: LABEL ...', under a line like 0=\"init\".")
        for number in listed.split():
            labels[names[number]].append(states[read_index(state.strip(), len(states), "state")])

    part.each(read, slice(bool(names), None))
    return labels


def _read_states(part: _Part, size: int) -> Sequence[str]:
    """States that show their variables, as those of a PRISM model do."""
    from exactdp.formats.prism.program import Program
    from exactdp.formats.prism.valuations import named_states

    variables = [name.strip() for name in part.lines[0][1].strip("()").split(",")]
    value = r"\s*(true|false|-?[0-9]{1,18})\s*"
    form, rows = re.compile(rf"([0-9]+)\s*:\s*\(((?:{value},)*{value})\)"), dict[int, tuple[str, ...]]()

    def read(_: int, line: str) -> None:
        if not (match := form.fullmatch(line)) or match[2].count(",") + 1 != len(variables):
            raise InvalidModel(f"found {quoted(line)}.", f"Write 'STATE:(VALUE,...)', with {len(variables)} values.")
        rows[read_index(match[1], size, "state")] = tuple(match[2].replace(" ", "").split(","))

    part.each(read)
    with error_context(part.file or "the states"):
        truths, written = {"false": 0, "true": 1}, list(zip(*(rows[s] for s in sorted(rows))))
        columns = [[truths[x] if x in truths else int(x) for x in own] for own in written]
        if not size or len(set(zip(*columns))) != size or not all(name.isidentifier() for name in variables):
            raise InvalidModel(f"it doesn't list {size:,} different states.", "Export all the files together.")
        kinds = ["bool" if truths.keys() >= {*texts} else f"[{min(x)}..{max(x)}]" for texts, x in zip(written, columns)]
        program = Program(f"module explicit_ {''.join(map('{} : {};'.format, variables, kinds))} endmodule", {})
    return named_states(program, program.layout.pack(columns, size))


class _Rewards:
    """One reward structure."""

    def __init__(self, transitions: _Transitions) -> None:
        self.transitions = transitions
        self.of_state: dict[Key, str] = {}
        self.of_transition: dict[Key, str] = {}

    def read(self, part: _Part) -> None:
        size, is_by_state = self.transitions.size, part.kind == "State rewards"
        given, known = self.of_state if is_by_state else self.of_transition, self.transitions.rows

        checked = cache(checked_reward)

        def read(_: int, line: str) -> None:
            if is_by_state:
                state, text = [*line.split(None, 1), ""][:2]
                key = (read_index(state, size, "state"), 0, 0)
            else:
                key, text, _label = self.transitions.entry(line)
                if key[1] not in known[key[0]]:
                    raise InvalidModel(f"the model has no such choice as {quoted(line)}.", "Export all files together.")
            if given.setdefault(key, checked(text)) != text:
                raise InvalidModel(f"{quoted(line)} has another reward above.", "Keep one.")

        part.counts((2, 3), size)
        part.each(read)

    def by_row(self, draft: Draft, number: Callable[[str], Any], places: Numbering) -> list[int]:
        """What each row earns on average, in a step or in a unit of time: its state's reward, and its transitions'."""
        rows = ((s, choice) for s in range(self.transitions.size) for choice in self.transitions.rows[s])
        column = []
        for row, (s, choice) in enumerate(rows):
            total = number(self.of_state.get((s, 0, 0), "0"))
            for k in range(draft.first_outcome[row], draft.first_outcome[row + 1]) if self.of_transition else ():
                p, text = draft.numbers[draft.probability[k]], self.of_transition.get((s, choice, draft.target[k]))
                if text and isinstance(p, Fraction):  # the model will refuse any other row
                    total += p * number(text)
            column.append(len(draft.numbers) + places[total])
        return column


def _with_exact_rates(draft: Draft, printed: Printed) -> Draft:
    """A CTMC, with its rates where the probabilities would be."""
    numbers: list[Any] = list(map(printed.number, draft.numbers))
    for row, (first, last) in enumerate(zip(draft.first_outcome, draft.first_outcome[1:])):
        rates = [numbers[k] for k in draft.probability[first:last]]
        if None in rates or min(rates) < 0 or not any(rates):
            raise InvalidModel("its rates are not all positive numbers.", "Correct them.", draft.row_place(row))
    return draft._replace(numbers=[x or Fraction(0) for x in numbers], notes=printed.notes())


def _check_sums(draft: Draft) -> None:
    """Older files don't say that they hold rates."""
    for row in range(len(draft.first_outcome) - 1):
        first = draft.first_outcome[row]
        if not isinstance(draft.numbers[draft.probability[first]], Fraction):
            raise InvalidModel(
                "its numbers are not probabilities that sum to 1.",
                "If they are rates, begin the file with the line '# Transitions (CTMC)'. Otherwise correct them.",
                draft.row_place(row),
            )


def read_explicit(source: Source) -> Contents:
    """Without their variables, states are named "0", "1" and so on."""
    parts = [] if kind_of(source.path) in _KINDS else list(_all_parts(source))
    by_kind = {part.kind: part for part in reversed(parts)}
    if "Transitions" not in by_kind:
        raise InvalidModel("it has no transitions.", "Give the .tra file. Those beside it are read with it.")
    transitions = _Transitions(by_kind["Transitions"])
    size = transitions.size
    states = _read_states(by_kind["States"], size) if "States" in by_kind else list(map(str, range(size)))
    draft = draft_of(states, transitions.table())._replace(reward=None)
    rewards: dict[str, _Rewards] = defaultdict(lambda: _Rewards(transitions))
    for part in (part for part in parts if "rewards" in part.kind):
        rewards[part.name].read(part)
    texts = {text for own in rewards.values() for text in (*own.of_state.values(), *own.of_transition.values())}
    printed, places = Printed([*draft.numbers, *texts]), Numbering()
    draft = _with_exact_rates(draft, printed) if transitions.has_rates else printed.unrounded(draft)
    if transitions.is_chain and not by_kind["Transitions"].name:
        _check_sums(draft)
    named = {name: own.by_row(draft, printed.number, places) for name, own in rewards.items()}
    labels = _read_labels(by_kind["Labels"], states) if "Labels" in by_kind else {}
    start = labels["init"][0] if len(labels.get("init", ())) == 1 else None
    draft = draft._replace(rewards=named, numbers=[*draft.numbers, *places], initial=start, summed=True)
    return Contents(by_rates(draft, None, None) if transitions.has_rates else draft, labels=labels)
