"""The explicit format of the Storm model checker, for MDPs and Markov chains with fixed probabilities."""

import re
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

from exactdp.errors import ExactDPError, InvalidModel, quoted
from exactdp.formats.contents import Contents
from exactdp.formats.numbering import distinct_names
from exactdp.formats.printed import Printed, checked_reward
from exactdp.formats.refusals import out_of_scope
from exactdp.formats.source import Source
from exactdp.model import Draft
from exactdp.model.draft import Numbering
from exactdp.numbers import parse_number

_WITH_VALUE_BELOW = ("@parameters", "@reward_models", "@nr_states", "@nr_choices")
_ENTRY = re.compile(r'(?:\[([^\[\]]*+)\])?((?:\s++|"[^"]*+"|[^\s"\[\]]++)*+)')
_ACTION = re.compile(r"action\s([^\[\]]*+)(?:\[([^\[\]]*+)\]\s*+)?")
_REWARDS = re.compile(r'\s*(?:state|action)[^\["]*\[([^\]]*)')
_LABEL = re.compile(r'"([^"]*)"|([^\s"]+)')


class _Header(NamedTuple):
    length: int  # in lines
    reward_models: list[str]
    states: int
    choices: int | None
    placeholders: dict[str, str]
    is_exact: bool


def _count(fields: dict[str, str], name: str) -> int:
    text = fields.get(name, "").strip()
    if not text:
        raise InvalidModel(f"{name} is missing.", "Put the count on the line after it.")
    if not (text.isdecimal() and len(text) < 10):
        raise InvalidModel(f"{name} is {quoted(text)}.", "Write the count in digits alone; the limit is 999999999.")
    return int(text)


def _reward_models(listed: str, body: Iterable[str]) -> list[str]:
    """Storm puts a space after each name. Only the number of rewards in the body tells an empty name from padding."""
    count = next((match[1].count(",") + 1 for match in map(_REWARDS.match, body) if match), 0)
    names, with_empty = listed.split(), f"{listed} ".split(" ")[:count]
    return with_empty if len(names) == count - 1 and set(names) <= set(with_empty) else names or [""]


def _check_kind(fields: dict[str, str]) -> None:
    kind = fields.get("@type", "")
    if kind.upper() in ("POMDP", "SMG", "S2PG"):
        raise out_of_scope("observations" if kind.upper() == "POMDP" else "game", f"the @type {quoted(kind)}")
    if kind.upper() not in ("MDP", "DTMC"):
        fix = "Load its PRISM file instead." if kind.upper() == "CTMC" else ""
        raise InvalidModel(f"its @type is {quoted(kind)}, but exactdp reads only MDPs and DTMCs from DRN.", fix)
    if "interval" in fields.get("@value_type", "").lower():
        raise out_of_scope("intervals", "its @value_type")
    if names := fields.get("@parameters", "").strip():
        raise InvalidModel(
            f"it is parametric in {quoted(names)}.", "Give them values before exporting, or load its PRISM file."
        )


def _read_header(lines: list[str]) -> _Header:
    fields: dict[str, str] = {}
    placeholders: dict[str, str] = {}
    waiting = None  # the field whose value is on the next line
    for k, line in enumerate(lines, 1):
        key, _, value = map(str.strip, line.partition(":"))
        if key == "@model":
            break
        if not line.strip() or key.startswith("//"):
            continue
        if waiting and not key.startswith("@"):
            fields[waiting] = line
        elif key.startswith("$") and "@placeholders" in fields:
            placeholders[key] = value
        elif key in ("@type", "@value_type", "@placeholders", *_WITH_VALUE_BELOW) and key not in fields:
            fields[key] = value
        else:
            raise InvalidModel(
                f"{quoted(line)} is unknown or repeated in a DRN header.", "Remove it.", place=f"line {k}"
            )
        waiting = key if key in _WITH_VALUE_BELOW and not value else None
    else:
        raise InvalidModel("it has no line '@model'.", "Export it again from Storm, as DRN.")
    _check_kind(fields)
    choices = _count(fields, "@nr_choices") if "@nr_choices" in fields else None
    reward_models = _reward_models(fields.get("@reward_models", ""), islice(lines, k, k + 100))
    is_exact = "rational" in fields.get("@value_type", "").lower()
    return _Header(k, reward_models, _count(fields, "@nr_states"), choices, placeholders, is_exact)


class _Body:
    """Reads the states. Lines repeat, so each distinct one is parsed once."""

    def __init__(self, header: _Header) -> None:
        self.header = header
        self.labels: dict[str, list[str]] = {}
        self.places = Numbering()
        self.earnings = Numbering()  # each distinct pair of a state's rewards and an action's
        self.earned: list[int] = []  # by row: a place among those

    def number(self, text: str) -> str:
        text = self.header.placeholders.get(text.strip(), text.strip())
        if text.startswith("["):
            raise out_of_scope("intervals", quoted(text))
        return text

    def rewards(self, listed: str | None) -> tuple[str, ...]:
        if listed is None:
            return ()
        texts, names = tuple(map(self.number, listed.split(","))), self.header.reward_models
        if len(texts) != len(names):
            raise InvalidModel(
                f"it has {len(texts)} rewards, but @reward_models is {quoted(names)}.", "Make them agree."
            )
        return tuple(map(checked_reward, texts))

    def state(self, rest: str) -> tuple[tuple[str, ...], list[list[str]]]:
        """What follows a state's number: its rewards, and the lists of the labels that it joins."""
        if not (match := _ENTRY.fullmatch(rest)):
            raise InvalidModel(f"{quoted(rest)} is out of place.", "Write 'state ID [rewards] labels'.")
        return self.rewards(match[1]), [self.labels.setdefault(a or b, []) for a, b in _LABEL.findall(match[2])]

    def action(self, line: str, state_rewards: tuple[str, ...]) -> tuple[str, int]:
        """An action's name, and the place of what a step earns."""
        if not ((match := _ACTION.fullmatch(line)) and match[1].strip()):
            raise InvalidModel(f"{quoted(line.strip())} is out of place.", "Write 'action NAME [rewards]'.")
        return match[1].strip(), self.earnings[state_rewards, self.rewards(match[2])]

    def reward_models(self, read: Callable[[str], Any]) -> dict[str, list[int]]:
        """What each row earns under each reward model: its state's reward and its own."""
        names = self.header.reward_models
        if names == [""] and not any(map(any, self.earnings)):  # an unnamed reward model shows only in the body
            return {}
        totals = (
            [self.places[sum((read(texts[j]) for texts in pair if texts), Fraction(0))] for pair in self.earnings]
            for j in range(len(names))
        )
        return {name: [own[k] for k in self.earned] for name, own in zip(distinct_names(tuple(names)), totals)}

    def read(self, lines: list[str]) -> Draft:
        read_state, read_action = cache(self.state), cache(self.action)
        read_probability = cache(lambda text: self.places[self.number(text)])
        size = self.header.states
        states: list[str] = []
        actions: list[list[str]] = []
        first_outcome: list[int] = []
        target: list[int] = []
        probability: list[int] = []
        where: list[int] = []
        state_rewards: tuple[str, ...] = ()
        earned, k = None, 0
        try:
            for k, line in enumerate(islice(lines, self.header.length, None), self.header.length + 1):
                line = line.lstrip()
                if "0" <= line < ":" and earned is not None:
                    successor, _, p = line.partition(":")
                    if (t := int(successor)) >= size or not p:
                        raise ValueError
                    target.append(t)
                    probability.append(read_probability(p))
                    where.append(k)
                elif line.startswith("action") and states:
                    name, earned = read_action(line, state_rewards)
                    self.earned.append(earned)
                    actions[-1].append(name)
                    first_outcome.append(len(target))
                elif line.startswith("state"):
                    _, state, *rest = line.split(None, 2)
                    if state != str(len(states)):
                        raise InvalidModel(f"state {len(states)} should come next.", "Number the states 0, 1, 2, ….")
                    (state_rewards, labelled), earned = read_state(rest[0] if rest else ""), None
                    for members in labelled:
                        members.append(state)
                    states.append(state)
                    actions.append([])
                elif line and not line.startswith("//"):
                    raise ValueError
        except ExactDPError as error:
            raise error.within(f"line {k}") from None
        except ValueError:
            raise InvalidModel(
                f"{quoted(lines[k - 1].strip())} is out of place.",
                "Under 'state ID' comes 'action NAME', and under that 'TARGET : PROBABILITY', with a target below "
                f"{size:,}.",
                place=f"line {k}",
            ) from None
        where.append(k)
        names = list(map(cache(distinct_names), map(tuple, actions)))
        columns = [*first_outcome, len(target)], target, probability, None
        return Draft(states, names, *columns, list(self.places), lambda outcome: f"line {where[outcome]}")


def read_drn(source: Source) -> Contents:
    """States are named "0", "1" and so on. The file holds no discount and no objective."""
    lines = source.text.splitlines()
    header = _read_header(lines)
    body = _Body(header)
    draft = body.read(lines)
    counts = (
        ("@nr_states", header.states, len(draft.states)),
        ("@nr_choices", header.choices, len(draft.first_outcome) - 1),
    )
    for name, stated, found in counts:
        if stated not in (None, found):
            raise InvalidModel(
                f"{name} is {stated:,}, but the file holds {found:,}.", "If it was cut short, export it again."
            )
    if () in draft.actions:
        raise InvalidModel(
            f"state {draft.actions.index(())} has no action.", "Give it one that stays there, as Storm does."
        )
    is_exact = header.is_exact or source.as_written
    printed = None if is_exact else Printed([*body.places, *(x for a, b in body.earnings for x in a + b)])
    rewards = body.reward_models(printed.number if printed else parse_number)
    starts = body.labels.get("init", [])
    start = starts[0] if len(starts) == 1 else None
    draft = draft._replace(rewards=rewards, numbers=list(body.places), initial=start, summed=True)
    return Contents(printed.unrounded(draft) if printed else draft, labels=body.labels)
