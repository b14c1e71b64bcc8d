"""From the words on a command line to states, values and policies in a model."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any

from exactdp.errors import InvalidArgument, error_context, quoted
from exactdp.model import MDP, State
from exactdp.model.policies import Plan
from exactdp.model.stages import steps_of

_THEN = " then "


def _split(text: str, separator: str, is_known: Callable[[str], bool]) -> tuple[str, str]:
    """Split after a known name, which may hold the separator itself. Failing that, split at the first."""
    halves = [(text[: m.start()].strip(), text[m.end() :].strip()) for m in re.finditer(separator, text)]
    return next((pair for pair in halves if is_known(pair[0])), halves[0])


def taken_apart(texts: Iterable[str], is_known: Callable[[str], bool]) -> Iterator[str]:
    """Take a=1,b=2 apart, unless "a=1,b" is itself a name."""
    for text in texts:
        parts = re.findall(r"(?:^|,)([^=]+=[^,=]+)", text)
        several = len(parts) > 1 and ",".join(parts) == text and "=" not in _split(text, "=", is_known)[0]
        yield from map(str.strip, parts) if several else [text]


def assignments(
    flag: str, texts: Iterable[str] | None, form: str, is_known: Callable[[str], bool] = lambda _: False
) -> dict[str, str]:
    """Read repeated NAME=VALUE options, any of which may hold several, apart by commas.

    >>> assignments("--set", ["a=1,b=2", "c = 1/3"], "NAME=VALUE")
    {'a': '1', 'b': '2', 'c': '1/3'}
    """
    found: dict[str, str] = {}
    for text in taken_apart(texts or (), is_known):
        name, value = _split(text, "=", is_known) if "=" in text else ("", "")
        if not (name and value):
            raise InvalidArgument(f"found {quoted(text)}.", f"Write it as {form}.", place=flag)
        if found.setdefault(name, value) != value:
            raise InvalidArgument(f"{quoted(name)} is given twice, with different values.", "Keep one.", place=flag)
    return found


def by_state(mdp: MDP, flag: str, texts: Iterable[str] | None, what: str = "VALUE") -> dict[State, str]:
    """Read repeated STATE=VALUE options."""
    found = assignments(flag, texts, f"STATE={what}", mdp.numbered.positions.__contains__)
    with error_context(flag):
        return {mdp.states[mdp.numbered.index(state)]: value for state, value in found.items()}


def _is_pair(mdp: MDP, text: str) -> bool:
    state, action = _split(text, ",", mdp.numbered.positions.__contains__) if "," in text else (None, None)
    return state in mdp.numbered.positions and action in mdp.actions(state)


def by_action(mdp: MDP, flag: str, texts: Iterable[str] | None) -> dict[State, dict[str, str]]:
    """Read repeated STATE,ACTION=VALUE options."""
    table: dict[State, dict[str, str]] = {}
    for key, value in assignments(flag, texts, "STATE,ACTION=VALUE", lambda key: _is_pair(mdp, key)).items():
        with error_context(flag):
            if "," not in key:
                raise InvalidArgument(f"{quoted(key)} names no action.", "Write it as STATE,ACTION=VALUE.")
            state, action = _split(key, ",", mdp.numbered.positions.__contains__)
            mdp.numbered.action_index(mdp.numbered.index(state), action)
        table.setdefault(state, {})[action] = value
    return table


def _is_known(mdp: MDP, key: str) -> bool:
    return key in mdp.numbered.positions or _is_pair(mdp, key)


def as_typed(mdp: MDP, texts: Iterable[str] | None, *parts: str) -> list[str]:
    """An answer's options, with whatever is typed like ``V(L) ≈ 3; H: 4`` rewritten as L=3 and H=4."""
    from exactdp.auditing.names import TypedNames
    from exactdp.auditing.statements import as_assignments

    names = TypedNames(mdp)

    def is_known(key: str) -> bool:
        """It may also be STATE,ACTION,NEXT or PART:NAME."""
        return _is_known(mdp, key) or _is_pair(mdp, key.rpartition(",")[0]) or bool(re.match(r"\w+:[^\s=]+$", key))

    def is_plain(text: str) -> bool:
        pairs = [_split(x, "=", is_known) if "=" in x else ("", "") for x in taken_apart([text], is_known)]
        return all(is_known(key) and (cell in names.columns or not re.search("[=:]", cell)) for key, cell in pairs)

    def stays(text: str) -> bool:
        return is_plain(text) or text in names.columns or _THEN in text or os.path.exists(text)

    return [x for text in texts or () for x in ([text] if stays(text) else as_assignments(names, text, parts))]


def listing(mdp: MDP, texts: Iterable[str]) -> list[str]:
    """The states in repeated options, any of which may hold several, apart by commas."""
    return [part.strip() for text in texts for part in ([text] if text in mdp.numbered.positions else text.split(","))]


def _in_order(flag: str, text: str, keys: Sequence[State], what: str) -> dict[State, str]:
    entries = [part.strip() for part in text.split(",")]
    if len(entries) not in (1, len(keys)):
        raise InvalidArgument(
            f"found {len(entries):,} {what}s.",
            f"Give one for all, or one for each of {len(keys):,} states.",
            place=flag,
        )
    return dict(zip(keys, entries if len(entries) > 1 else entries * len(keys)))


def values(mdp: MDP, flag: str, texts: Sequence[str] | None) -> dict[State, str] | None:
    """A value function: STATE=VALUE, over any list in the model's order or one number for all states."""
    if not texts:
        return None
    found: dict[State, str] = {}
    for text in texts:
        if "=" not in text:
            found |= _in_order(flag, text, mdp.states if "," in text else list(mdp.numbered.acting), "number")
    return found | by_state(mdp, flag, [text for text in texts if "=" in text])


def _whole_policy(mdp: MDP, flag: str, text: str) -> dict[State, Any]:
    if any(text in names for names in mdp.numbered.action_names):
        return {state: text for state in mdp.numbered.acting if text in mdp.actions(state)}
    if text == "uniform":
        return {state: dict.fromkeys(own := mdp.actions(state), f"1/{len(own)}") for state in mdp.numbered.acting}
    if _is_file(mdp, text):
        if isinstance(loaded := _from_file(mdp, text), Plan):
            raise InvalidArgument(f"{text} has a policy for each step.", "Give that file alone.", place=flag)
        return loaded
    return _in_order(flag, text, list(mdp.numbered.acting), "action")


def _from_file(mdp: MDP, path: str) -> dict[State, Any] | Plan:
    from exactdp.auditing.reading import load_policy

    if isinstance(drawn := load_policy(mdp, path).named(mdp), Plan):
        return drawn
    return {state: own if len(own) > 1 else next(iter(own)) for state, own in drawn.items()}


def _is_file(mdp: MDP, text: str) -> bool:
    is_action = any(text in names for names in mdp.numbered.action_names)
    return not is_action and text != "uniform" and (os.path.exists(text) or bool(re.search(r"\.[a-z]{2,4}$", text)))


def policy(mdp: MDP, flag: str, texts: Sequence[str] | None) -> dict[State, Any] | Plan | None:
    """A policy, or a plan: one for each step with " then " between them, or a file that has one for each step."""
    if not texts:
        return None
    if len(texts) == 1 and os.path.isfile(texts[0]) and _is_file(mdp, texts[0]):
        loaded = _from_file(mdp, texts[0])
        if isinstance(loaded, Plan) or not mdp.steps:  # a model that changes needs the names read for each step
            return loaded
    names = chain(mdp.states, *set(mdp.numbered.action_names))
    if len(texts) == 1 and _THEN in texts[0] and not any(_THEN in str(name) for name in names):
        parts = [[part.strip()] for part in texts[0].split(_THEN)]
    elif mdp.steps:
        # The same words for every step mean nothing at a step that leaves no choice.
        parts = [list(texts) if max(map(len, step.numbered.action_names)) > 1 else [] for step in mdp.steps]
    else:
        return _one_policy(mdp, flag, texts)
    steps = steps_of(mdp, len(parts))
    if len(parts) != len(steps):
        found = f"the plan has {len(parts):,} steps, and the model {len(steps):,}."
        raise InvalidArgument(found, "Give a policy for each step.", place=flag)
    return Plan([_one_policy(step, f"{flag}, step {k}", own) for k, (step, own) in enumerate(zip(steps, parts), 1)])


def _one_policy(mdp: MDP, flag: str, texts: Sequence[str]) -> dict[State, Any]:
    """STATE=ACTION and STATE,ACTION=CHANCE, over any policy that is given as a whole."""
    found: dict[State, Any] = {}
    actions, chances, is_known = [], [], partial(_is_known, mdp)
    for text in taken_apart(texts, is_known):
        if "=" not in text or os.path.isfile(text):
            found |= _whole_policy(mdp, flag, text)
        elif (key := _split(text, "=", is_known)[0]) not in mdp.numbered.positions and "," in key:
            chances.append(text)
        else:
            actions.append(text)
    return found | by_state(mdp, flag, actions, "ACTION") | by_action(mdp, flag, chances)
