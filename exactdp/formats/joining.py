"""Joining the rewards of a second table to a table of transitions."""

from exactdp.errors import ExactDPError, InvalidModel, quoted, suggestion
from exactdp.formats.contents import NAMED, float_or_text
from exactdp.formats.headings import KEYS, roles
from exactdp.formats.layouts import named_sheet
from exactdp.formats.sheets import Cells, Sheet, find_table
from exactdp.formats.source import Source
from exactdp.model.parameters import declare
from exactdp.model.spelling import heading
from exactdp.numbers import parse_number

_FOR = "for:"  # before the action whose rewards a column holds
_REMARKS = ("comments", "description", "note", "notes", "remark", "remarks")  # another column may be a key


def with_reward_table(sheet: Sheet, cells: Cells, source: Source) -> tuple[Sheet, list[str]]:
    """Join on a second table, which gives rewards by any of state, action and next state, or a column for each action.

    What it leaves out is 0. The reward of a state with no rows is its payoff.
    """
    actions, columns = set(sheet.columns.get("action", ())), source.columns

    def names(header: list[str]) -> list[str]:
        found = roles(header, columns)
        if any(_is_reward(role) for role in found):
            return found
        found = roles(header, columns, [k for k, cell in enumerate(header) if cell in actions])
        return [_FOR + cell if cell in actions and "state" in found else x for cell, x in zip(header, found)]

    def is_header(header: list[str]) -> bool:
        found = names(header)
        return any(_is_reward(x) or x.startswith(_FOR) for x in found) and bool(set(found) & set(KEYS))

    if not (table := find_table(cells, is_header)):
        raise InvalidModel(
            "it has no header for rewards.",
            "Begin it with state,action,reward, or name its columns with --column ROLE=NAME.",
        )
    found = [x or "comment" * (heading(cell) in _REMARKS) for cell, x in zip(table.header, names(table.header))]
    known = {*sheet.columns["state"], *sheet.columns["next_state"], *actions}
    given, notes = named_sheet(table, found).without_margins(KEYS, known)
    if not given.lines:
        raise InvalidModel("there are no rewards under the header.", "Add them.", table.place)
    if any(name.startswith(_FOR) for name in given.columns):
        given = _by_action(given)
    keys, rewards = [key for key in KEYS if key in given.columns], list(filter(_is_reward, given.columns))
    for name in keys + rewards:
        if (name in sheet.columns) != (name in keys):
            which, fix = ("only this file has", "Remove it") if name in keys else ("both files have", "Keep one")
            raise InvalidModel(f"{which} the column {name!r}.", f"{fix}.", table.place)
    for name in given.columns.keys() - {*keys, *rewards}:
        raise InvalidModel(
            f"the column {quoted(given.headings[name])} is no key and no reward.",
            "Give its role with --column ROLE=NAME, which is comment=NAME if it doesn't matter.",
            table.place,
        )
    given.columns.update(zip(rewards, given.numbers(*rewards)))
    for column in map(given.columns.__getitem__, rewards):
        _check_numbers(column, given, source)
    joined, remarks = _joined(sheet, given, keys, rewards)
    return joined, notes + remarks


def _check_numbers(column: list[str], given: Sheet, source: Source) -> None:
    """Once the tables are joined, an error could only name a line of the other file."""
    for cell in dict.fromkeys(column):
        try:
            if not cell:
                raise InvalidModel("the reward is missing.", "Write 0 if there is none.")
            declare(float_or_text(cell), dict.fromkeys(source.parameters))
        except ExactDPError as error:
            raise error.within(given.place(column.index(cell))) from None


def _is_reward(role: str) -> bool:
    return role in ("reward", "cost") or role.startswith(NAMED)


def _by_action(sheet: Sheet) -> Sheet:
    """Rewards with a column for each action, as rows."""
    wide = [name for name in sheet.columns if name.startswith(_FOR)]
    columns = {name: cells * len(wide) for name, cells in sheet.columns.items() if name not in wide}
    columns["action"] = [name.removeprefix(_FOR) for name in wide for _ in sheet.lines]
    columns["reward"] = [cell or "0" for name in wide for cell in sheet.columns[name]]
    return sheet._replace(columns=columns, lines=sheet.lines * len(wide))


def _joined(sheet: Sheet, given: Sheet, keys: list[str], rewards: list[str]) -> tuple[Sheet, list[str]]:
    own = list(zip(*(sheet.columns[key] for key in keys)))
    used, acting = set(own), set(sheet.columns["state"])
    states = acting | set(sheet.columns["next_state"])
    known = {"state": states, "next_state": states, "action": {"", *sheet.columns.get("action", ())}}
    entries: dict[tuple[str, ...], tuple[str, ...]] = {}
    payoffs, idle = [], 0
    for k, (key, numbers) in enumerate(
        zip(zip(*(given.columns[x] for x in keys)), zip(*(given.columns[x] for x in rewards)))
    ):
        if key in entries:
            raise InvalidModel(f"{quoted(key)} has a reward above too.", "Keep one, or their sum.", given.place(k))
        entries[key] = numbers
        for role, name in zip(keys, key) if key not in used else ():
            if name not in known[role] and (name or role == "state"):
                what = "action" if role == "action" else "state"
                hint = suggestion(name, filter(None, sorted(known[role])))
                raise InvalidModel(f"the transitions have no {what} {quoted(name)}.", hint, given.place(k))
        if key in used or all(parse_number(x) == 0 for x in numbers):
            continue
        if keys[0] == "state" and key[0] not in acting:
            if any(key[1:]):
                raise InvalidModel(
                    f"{quoted(key[0])} is terminal, so it has no action to reward.",
                    "To give it a payoff, keep one row with only its name and that reward.",
                    given.place(k),
                )
            payoffs.append(key)
        else:
            idle += 1
    columns = {name: cells + [""] * len(payoffs) for name, cells in sheet.columns.items()}
    columns["state"] = sheet.columns["state"] + [key[0] for key in payoffs]
    zeros = ("0",) * len(rewards)
    columns |= {name: [entries.get(key, zeros)[j] for key in own + payoffs] for j, name in enumerate(rewards)}
    notes = [
        f"The reward file has no entry for {quoted(key)}, so it and any like it earn 0."
        for key in own
        if key not in entries
    ][:1]
    notes += [f"Rewards for what can't happen ({idle:,}) were not read."] * bool(idle)
    return sheet._replace(columns=columns, lines=sheet.lines + sheet.lines[-1:] * len(payoffs)), notes
