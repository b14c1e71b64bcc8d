"""Cassandra's file format, for MDPs. A later entry overrides an earlier one, and what is left out is 0."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from exactdp.errors import ExactDPError, InvalidModel, TooLarge, quoted, suggestion
from exactdp.formats.contents import Contents, Line, draft_of
from exactdp.formats.numbering import announced_count, read_index
from exactdp.formats.refusals import check_scope, out_of_scope
from exactdp.formats.source import Source
from exactdp.numbers.reading import is_zero

MAX_ENTRIES = 10_000_000  # that wildcards and words such as 'uniform' may stand for

_TOKEN = re.compile(r"start\s+(?:in|ex)clude|[-+]\s+[0-9.][^\s:]*|[^\s:]+|:")
_KEYWORDS = ("discount", "values", "states", "actions", "start", "start include", "start exclude", "T", "R")

Pattern = tuple[int | None, ...]  # action, state and next state. None stands for any.


class _Statement(NamedTuple):
    """Such as ``T: wait : calm 0.8 0.2``, whose keys are wait and calm."""

    line: int
    keyword: str
    keys: list[str]
    words: list[str]


def _statements(text: str) -> list[_Statement]:
    tokens = [
        (k, token) for k, line in enumerate(text.splitlines(), 1) for token in _TOKEN.findall(line.partition("#")[0])
    ]
    statements: list[_Statement] = []
    texts = [token for _, token in tokens]
    for before, (line, token), after in zip(["", *texts], tokens, [*texts[1:], ""]):
        if token == ":":
            continue
        if after == ":" and before != ":":
            statements.append(_Statement(line, " ".join(token.split()), [], []))
        elif not statements:
            raise InvalidModel(f"{quoted(token)} is out of place.", "Put # before a comment.", f"line {line}")
        elif before == ":" and statements[-1].keyword in ("T", "R"):
            statements[-1].keys.append(token)
        else:
            statements[-1].words.append(token)
    return statements


class _Names:
    """The states or the actions: a count, or a list of names. Either way, a number may stand for one."""

    def __init__(self, words: list[str], what: str) -> None:
        is_count = len(words) == 1 and words[0][0].isdigit()
        self.names = list(map(str, range(announced_count(words[0], f"{what}s")))) if is_count else words
        self.what, self.numbers = what, {} if is_count else {name: k for k, name in enumerate(words)}
        if not self.names or (not is_count and len(self.numbers) < len(words)):
            raise InvalidModel(f"the {what}s are {quoted(words)}.", "Give their number, or a different name for each.")

    def __len__(self) -> int:
        return len(self.names)

    def index(self, word: str) -> int:
        if word in self.numbers:
            return self.numbers[word]
        if word.isdecimal() or not self.numbers:
            return read_index(word, len(self), self.what)
        raise InvalidModel(f"there is no {self.what} {quoted(word)}.", suggestion(word, self.names))

    def each(self, word: str) -> Sequence[int]:
        return range(len(self)) if word == "*" else [self.index(word)]


def _numbers(words: list[str], count: int) -> list[str]:
    if len(words) != count:
        raise InvalidModel(f"found {len(words):,} numbers, where {count:,} belong.", "Look for one missing or astray.")
    return words


class _Tables:
    """The entries so far."""

    def __init__(self, states: _Names, actions: _Names) -> None:
        self.states, self.actions, self.entries = states, actions, 0
        self.chances: defaultdict[tuple[int, int], dict[int, tuple[str, int]]] = defaultdict(dict)
        self.rewards: dict[Pattern, tuple[int, str]] = {}  # with the order in which they came
        self.start: dict[int, str] | None = None

    def spend(self, entries: int) -> None:
        self.entries += entries
        if self.entries > MAX_ENTRIES:
            raise TooLarge(f"it stands for more than the limit of {MAX_ENTRIES:,} entries.", "Use fewer wildcards.")

    def row(self, words: list[str]) -> dict[int, str]:
        """The chances that aren't 0."""
        size = len(self.states)
        if words == ["reset"] and self.start is not None:
            return self.start
        if words in (["uniform"], ["reset"]):  # with no start given, any state is as likely to be it
            return dict.fromkeys(range(size), f"1/{size}")
        return {t: p for t, p in enumerate(_numbers(words, size)) if not is_zero(p)}

    def read_start(self, keyword: str, words: list[str]) -> None:
        if keyword == "start" and (len(words) != 1 or words == ["uniform"] or "." in words[0]):
            self.start = self.row(words)
            return
        listed = set(map(self.states.index, words))
        chosen = [s for s in range(len(self.states)) if (s in listed) != (keyword == "start exclude")]
        self.start = dict.fromkeys(chosen, f"1/{len(chosen)}")

    def read_chances(self, line: int, keys: list[str], words: list[str]) -> None:
        size, actions = len(self.states), self.actions.each(keys[0])
        states = self.states.each(keys[1] if keys[1:] else "*")
        if keys[2:] and keys[2] != "*":
            entry, t = (_numbers(words, 1)[0], line), self.states.index(keys[2])
            self.spend(len(actions) * len(states) - 1)
            for pair in product(actions, states):
                self.chances[pair][t] = entry
            return
        self.spend(len(actions) * len(states))
        if keys[2:]:
            rows = [{} if is_zero(*_numbers(words, 1)) else dict.fromkeys(range(size), words[0])] * len(states)
        elif keys[1:] or words == ["uniform"]:
            rows = [self.row(words)] * len(states)
        elif words == ["identity"]:
            rows = [{s: "1"} for s in states]
        else:
            _numbers(words, size * size)
            rows = [self.row(words[s * size : (s + 1) * size]) for s in states]
        self.spend(len(actions) * sum(map(len, rows)) - len(words))
        for a, (s, row) in product(actions, zip(states, rows)):
            self.chances[a, s] = {t: (p, line) for t, p in row.items()}

    def read_rewards(self, order: int, keys: list[str], words: list[str]) -> None:
        if keys[3:] not in ([], ["*"]):
            raise out_of_scope("observations", f"a reward for the observation {quoted(keys[3])}")
        kinds = (self.actions, self.states, self.states)
        given = [None if key == "*" else names.index(key) for key, names in zip(keys, kinds)]
        size, left = len(self.states), 3 - len(given)
        for reward, rest in zip(_numbers(words, size**left), product(*[range(size)] * left)):
            self.rewards[*given, *rest] = order, reward

    def table(self) -> Iterator[dict[str, list[Line]]]:
        shapes = {tuple(x is not None for x in pattern) for pattern in self.rewards}

        def reward(*outcome: int) -> str:
            patterns = (tuple(x if is_given else None for x, is_given in zip(outcome, shape)) for shape in shapes)
            return max(filter(None, map(self.rewards.get, patterns)), default=(0, "0"))[1]

        for s, state in enumerate(self.states.names):
            own: dict[str, list[Line]] = {}
            for a, action in enumerate(self.actions.names):
                row = sorted(self.chances.pop((a, s), {}).items())
                own[action] = [(p, t, reward(a, s, t), line) for t, (p, line) in row if not is_zero(p)]
                if not own[action]:
                    raise InvalidModel(
                        f"the action {quoted(action)} leads nowhere from the state {quoted(state)}.",
                        f"Give it outcomes, such as 'T: {action} : {state} : {state} 1' for staying there.",
                    )
            yield own


def _preamble(statements: list[_Statement]) -> dict[str, list[str]]:
    check_scope(statement.keyword for statement in statements if statement.keyword not in _KEYWORDS)
    said: dict[str, list[str]] = {}
    for line, keyword, _, words in statements:
        if keyword not in _KEYWORDS:
            raise InvalidModel(f"{quoted(keyword)} is no keyword.", suggestion(keyword, _KEYWORDS), f"line {line}")
        if keyword not in ("T", "R") and said.setdefault(keyword.split()[0], words) is not words:
            raise InvalidModel(f"{quoted(keyword)} is repeated.", "Keep one.", f"line {line}")
    for keyword in {"states", "actions"} - said.keys():
        raise InvalidModel(f"it has no line '{keyword}:'.", "Add one, with their number or their names.")
    if (values := " ".join(said.get("values", ["reward"]))) not in ("reward", "cost"):
        raise InvalidModel(f"'values' is {quoted(values)}.", "Write reward or cost.")
    return said


def read_cassandra(source: Source) -> Contents:
    """States and actions that are only counted are named "0", "1" and so on."""
    statements = _statements(source.text)
    said = _preamble(statements)
    tables = _Tables(_Names(said["states"], "state"), _Names(said["actions"], "action"))
    for order, (line, keyword, keys, words) in enumerate(statements):
        try:
            if keyword in ("T", "R") and not 1 <= len(keys) <= 3 + (keyword == "R"):
                raise InvalidModel(f"it has {len(keys)} names.", f"Write '{keyword}: ACTION : STATE : NEXT NUMBER'.")
            if keyword == "T":
                tables.read_chances(line, keys, words)
            elif keyword == "R":
                tables.read_rewards(order, keys, words)
            elif keyword.startswith("start"):
                tables.read_start(keyword, words)
        except ExactDPError as error:
            raise error.within(f"line {line}") from None
    names, costs = tables.states.names, said.get("values") == ["cost"]
    initial = None if tables.start is None else {names[s]: p for s, p in tables.start.items()}
    draft = draft_of(names, tables.table())._replace(initial=initial, costs=costs)
    return Contents(draft, " ".join(said["discount"]) if "discount" in said else None, costs)
