"""Models in YAML and JSON, which share one shape."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import Any

from exactdp.errors import InvalidModel, error_context, quoted, suggestion
from exactdp.formats.contents import Contents, by_rates
from exactdp.formats.documents import mapping, parse_json, parse_yaml, scalar
from exactdp.formats.refusals import check_scope, other_shape
from exactdp.formats.settings import Setting, only_value, read_direction, read_discounting, setting_name
from exactdp.formats.source import Source
from exactdp.formats.states import States
from exactdp.model import Draft
from exactdp.model.columns import with_columns
from exactdp.model.draft import PAYOFF
from exactdp.model.spelling import misspelt

_BODIES = ("states", "grid", "transitions")
_SETTINGS = ("discount", "discount_rate", "objective", "initial")
_KEYS = (
    *_SETTINGS,
    "parameters",
    *_BODIES,
    "rewards",
    "reward_rates",
    "times",
    "labels",
    "cells",
    "description",
    "source",
)
_OF_STEPS = {"to", "time", "times", "rewards"}
_OF_RATES = {"reward_rate", "cost_rate", "reward_rates"}
_NULLS = (None, "null", "~")


def _is_records(node: Any) -> bool:
    return isinstance(node, list) and bool(node) and all(isinstance(record, dict) for record in node)


def _check_shape(top: Any, example: str) -> None:
    if top is None:
        raise InvalidModel(
            "the file is empty.", "Give it 'states', as in the file that `exactdp examples robot` prints."
        )
    if not isinstance(top, dict):
        raise other_shape(quoted(top), example)
    check_scope(top)
    is_other = not isinstance(top.get("states") or {}, dict) or not _is_records(top.get("transitions", [{}]))
    if is_other or (top.keys().isdisjoint(_BODIES) and not misspelt(list(top), _BODIES) and top.keys() - _KEYS):
        found = [quoted(key, 30) + " (a list)" * isinstance(node, list) for key, node in top.items()]
        raise other_shape(f"the keys {', '.join(found[:8])}{', …' * (len(found) > 8)}", example)
    mapping({key: x for key, x in top.items() if not setting_name(key)}, "", _KEYS)
    if len(top.keys() & _BODIES) != 1:
        raise InvalidModel("a model has either 'states' or a 'grid', or lists its 'transitions'.", "Give exactly one.")


def _read_records(records: list[dict[str, Any]], source: Source) -> Contents:
    from exactdp.formats.records import read_records
    from exactdp.formats.sheets import record_cells

    for k, record in enumerate(records, 1):
        for key, entry in record.items():
            if isinstance(entry, list | dict):
                raise other_shape(f"{quoted(entry)} as the {quoted(key)} of record {k}", "json")
    return read_records(record_cells(records), source)


def _check_kind_of_time(keys: set[str], has_rates: bool) -> None:
    for key in sorted(keys & (_OF_STEPS if has_rates else _OF_RATES)):
        raise InvalidModel(
            f"{key!r} {'does not go' if has_rates else 'goes only'} with 'rates'.",
            "In continuous time every action has 'rates', and named rewards are 'reward_rates'. Otherwise every action "
            "has 'to', and its whole reward.",
        )


def _by_action(node: Any) -> dict[Any, Any]:
    entries = mapping(node or {}, "{A: {go: 1}}, or as {A: 1} for every action of A")
    for state, entry in entries.items():
        for number in entry.values() if isinstance(entry, dict) else [entry]:
            scalar(number, f"a number of state {quoted(state)}")
    return entries


def _merged(at_top: dict[Any, Any], in_actions: dict[Any, Any], what: str) -> dict[Any, Any]:
    if at_top and in_actions:
        raise InvalidModel(f"it gives {what} both at the top and in its actions.", "Keep one of the two.")
    return at_top or in_actions


def _with_columns(top: dict[str, Any], draft: Draft, rewards: dict[str, Any], times: dict[Any, str]) -> Draft:
    """Add the named rewards and the times: those at the top of the file, and these from its actions."""
    with error_context(key := "reward_rates" if "reward_rates" in top else "rewards"):
        named = {name: _by_action(x) for name, x in mapping(top.get(key) or {}, "{repairs: {A: {fix: 1}}}").items()}
    for name, entries in rewards.items():
        if name not in named and (slip := misspelt([name], list(islice(named, 100)))):
            raise InvalidModel(
                f"the rewards {quoted(slip[0])} and {quoted(slip[1])} differ only in case or spelling.",
                f"Correct one, or declare both at the top of the file, like {key}: {{first: {{}}, second: {{}}}}.",
            )
        named[name] = _merged(named.get(name, {}), entries, f"the reward {quoted(name)}")
    with error_context("times"):
        at_top = _by_action(top.get("times"))
    return with_columns(draft, named or None, _merged(at_top, times, "times") or None)


def _read_states(top: dict[str, Any]) -> Contents:
    states = States(top["states"] or {})
    has_rates, costs = "rates" in states.keys, not states.keys.isdisjoint(("cost", "cost_rate"))
    _check_kind_of_time(states.keys | top.keys(), has_rates)
    earns = not states.keys.isdisjoint(("reward", "reward_rate"))
    if costs and earns:
        raise InvalidModel("it has both rewards and costs.", "Give rewards only, with costs as negative ones.")
    draft = _with_columns(top, states.draft._replace(costs=costs), states.rewards, states.times)
    if draft.rewards and states.keys and not (costs or earns or "terminal" in states.keys):
        draft = draft._replace(reward=None)  # it has only named rewards
    if has_rates:
        both = with_columns(draft._replace(rewards={}), {"rate": states.reward_rates, "lump": states.lumps}, None)
        by_row = (None, None) if draft.reward is None else both.rewards.values()
        draft = by_rates(draft._replace(numbers=both.numbers), *by_row)
    return Contents(draft)


def _read_body(top: dict[str, Any], source: Source) -> Contents:
    if "states" in top:
        return _read_states(top)
    if "grid" in top:
        from exactdp.formats.grids import read_grid

        with error_context("grid"):
            draft, labels = read_grid(top["grid"])
        body = Contents(draft, labels=labels)
    else:
        body = _read_records(top["transitions"], source)
    for key in sorted(top.keys() & ({"rewards", "reward_rates", "times"} if "transitions" in top else _OF_RATES)):
        raise InvalidModel(f"{key!r} goes only with 'states'.", "In a list of transitions, give it to each record.")
    return body._replace(draft=_with_columns(top, body.draft, {}, {}))


def _without_lists(top: Any) -> tuple[Any, dict[str, list[Any]]]:
    """A list of transitions may come with lists of its states and its actions."""
    if not (isinstance(top, dict) and "transitions" in top):
        return top, {}
    lists = {key: top[key] for key in ("states", "actions") if isinstance(top.get(key), list)}
    return {key: node for key, node in top.items() if key not in lists}, lists


def _check_lists(lists: dict[str, list[Any]], draft: Draft) -> None:
    used = {"states": draft.states, "actions": [name for own in draft.actions for name in own if name is not PAYOFF]}
    for key, nodes in lists.items():
        listed = dict.fromkeys(scalar(node, f"one of the {key}") for node in nodes)
        for name in (name for name in used[key] if name not in listed):
            raise InvalidModel(f"{quoted(name)} is in the transitions, and not in {key!r}.", suggestion(name, listed))
        for name in sorted(listed.keys() - set(used[key])) if key == "states" else ():
            raise InvalidModel(f"the state {quoted(name)} is in no transition.", "Add its transitions, or remove it.")


def _read_cells(node: Any, states: Sequence[str]) -> dict[str, tuple[int, int]]:
    cells = {}
    for state, cell in mapping(node, "{A: [0, 0], B: [0, 1]}", dict.fromkeys(states)).items():
        parts = cell if isinstance(cell, list) else []
        if len(parts) != 2 or not all(isinstance(x, str) and x.isdecimal() and len(x) < 6 for x in parts):
            raise InvalidModel(f"state {quoted(state)} is at {quoted(cell)}.", "Give [row, column], counted from 0.")
        cells[state] = (int(parts[0]), int(parts[1]))
    return cells


def _read_labels(node: Any) -> dict[str, list[str]]:
    with error_context("labels"):
        return {
            label: [scalar(state, f"a state of {quoted(label)}") for state in (of if isinstance(of, list) else [of])]
            for label, of in mapping(node or {}, "{goal: [A, B]}").items()
        }


def _read_parameters(node: Any) -> dict[str, Any]:
    def value(x: Any, name: str) -> Any:
        return [scalar(entry, quoted(name)) for entry in x] if isinstance(x, list) else scalar(x, quoted(name))

    with error_context("parameters"):
        given = mapping(node or {}, "{alpha: 0.6}").items()
        return {name: None if x in _NULLS else value(x, name) for name, x in given}


def _settings(top: dict[str, Any]) -> list[Setting]:
    settings = []
    for key, node in top.items():
        if (name := setting_name(key)) == "initial" and isinstance(node, dict):
            settings.append(Setting(name, {s: scalar(p, f"the chance of {quoted(s)}") for s, p in node.items()}, key))
        elif name and not (name != "objective" and node in _NULLS[: 1 if name == "initial" else 3]):
            settings.append(Setting(name, scalar(node, f"the {name}"), key))
    return settings


def read_structure(document: Any, source: Source, example: str) -> Contents:
    """Read a parsed file. ``example`` names the one to show if its shape is unknown."""
    if _is_records(document):
        return _read_records(document, source)
    document, lists = _without_lists(document)
    _check_shape(document, example)
    body, settings = _read_body(document, source), _settings(document)
    _check_lists(lists, draft := body.draft)
    if "cells" in document:
        with error_context("cells"):
            draft = draft._replace(cells=_read_cells(document["cells"], draft.states))
    if (initial := only_value(settings, "initial")) is not None:
        draft = draft._replace(initial=initial)
    return body._replace(
        draft=draft,
        minimize=read_direction(settings, draft.costs) or body.minimize,
        parameters=_read_parameters(document.get("parameters")),
        labels={**(body.labels or {}), **_read_labels(document.get("labels"))},
        **read_discounting(settings, source, has_rates=draft.rates is not None),
    )


def _unfenced(text: str) -> str:
    """Text without the code fence that it was copied with. Its lines keep their numbers."""
    return re.sub(r"(?m)^```\w*\r?$", "", text) if text.startswith("```") else text


def read_json(source: Source) -> Contents:
    """Read a JSON file."""
    return read_structure(parse_json(_unfenced(source.text) or "null"), source, "json")


def read_yaml(source: Source) -> Contents:
    """Read a YAML file."""
    return read_structure(parse_yaml(_unfenced(source.text)), source, "yaml")
