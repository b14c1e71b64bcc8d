"""Writing a model as CSV: one row for each outcome."""

from collections.abc import Iterator, Sequence
from unicodedata import normalize

from exactdp.errors import InvalidArgument, quoted
from exactdp.formats.contents import by_action, names_as_text, number_text, reward_key, written_states
from exactdp.formats.sheets import csv_text
from exactdp.model import END, MDP
from exactdp.model.mdp import objective
from exactdp.model.spelling import near_terminals


def _is_implied(mdp: MDP, names: Sequence[str]) -> bool:
    """Would the terminal states be read back in their places, without rows of their own?"""
    with_rows = sum(map(bool, mdp.numbered.action_names))
    met = [t for t in dict.fromkeys(mdp.numbered.flat.target) if t < len(names) and not mdp.numbered.action_names[t]]
    is_last = met == list(range(with_rows, len(names)))
    return is_last and not near_terminals(names[with_rows:], names[:with_rows]) and not mdp.initial


def _check_names(*names: str, spellings: dict[str, str]) -> None:
    for name in names:
        if not name or name != name.strip() or spellings.setdefault(normalize("NFC", name), name) != name:
            raise InvalidArgument(f"CSV can't hold the name {quoted(name)}.", "Save the model as YAML or JSON.")


def _rows(mdp: MDP, columns: Sequence[Sequence[str]]) -> Iterator[list[str]]:
    names, numbered = names_as_text(mdp.states, "states"), mdp.numbered
    spellings: dict[str, str] = {}
    implied, successors, extras = _is_implied(mdp, names), [*names, ""], zip(*columns)
    table = written_states(mdp, list(map(numbered.fixed, numbered.numbers)))
    for state, name, (actions, payoff) in zip(mdp.states, names, table):
        _check_names(name, *actions, spellings=spellings)
        start = [number_text(mdp.initial[state]) if state in mdp.initial else ""] if mdp.initial else []
        if payoff is not None:
            yield [name, "", "", "", payoff, *next(extras, ()), *start]
        elif not (actions or implied):
            yield [name, "", "", "", "", *[""] * len(columns), *start]
        for action, outcomes in actions.items():
            rest = (*next(extras, ()), *start)
            for p, t, r in outcomes:
                yield [name, action, successors[t], p, r, *rest]


def write_csv(mdp: MDP) -> str:
    """The five usual columns, and those of the optional ones that the model needs."""
    numbered, columns = mdp.numbered, by_action(mdp)
    _check_names(*filter(None, numbered.rewards), spellings={})
    header = ["state", "action", "next_state", "rate" if numbered.rates else "probability", reward_key(mdp), *columns]
    header += ["initial_probability"] if mdp.initial else []
    rows = list(_rows(mdp, [list(map(number_text, numbered.row_values(column))) for column in columns.values()]))
    entered = {row[2] for row in rows}
    if any(row[1] or row[0] not in entered for row in rows if not row[2]):
        header.append("terminated")
        ending = names_as_text(list(mdp.labels.get(str(END), ())), "states")
        for row in rows:
            row.append("false" if row[2] else "true")
            if row[1] and not row[2] and len(ending) == 1:  # so that a goal can still name that state
                row[2] = ending[0]
    name, given = ("discount", mdp.discount) if mdp.discount_rate is None else ("discount_rate", mdp.discount_rate)
    discount = None if given is None else number_text(numbered.fixed(given))
    # Stating the direction tells this file from those of version 0.1.0, whose near misses can't be questioned.
    direction = objective(mdp.minimize) if mdp.minimize or discount else None
    for setting, value in ((name, discount), ("objective", direction)):
        if value:
            header.append(setting)
            for row in rows:
                row.append(value)
    if not mdp.numbered.has_reward:
        for row in (header, *rows):
            del row[4]
    return csv_text([header, *rows])
