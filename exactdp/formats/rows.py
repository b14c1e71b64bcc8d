"""A table's rows, grouped by state and action."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from unicodedata import normalize

from exactdp.errors import InvalidModel, error_context, quoted
from exactdp.formats.contents import NAMED
from exactdp.formats.settings import is_true
from exactdp.formats.sheets import Sheet
from exactdp.model import ActionName
from exactdp.model.draft import PAYOFF
from exactdp.numbers import parse_number
from exactdp.numbers.reading import is_zero

Groups = dict[str, dict[ActionName, list[int]]]  # the rows of each state and action

_MISSING = ("NA", "NaN", "nan", "<NA>")  # as R and pandas write an empty cell


def blank_missing(sheet: Sheet) -> None:
    """NA may be a name, but not in a row whose probability is NA too."""
    probability = sheet.columns.get("probability", [])
    if not set(probability).isdisjoint(_MISSING):
        for k in [
            k for k, row in enumerate(zip(probability, sheet.columns["next_state"])) if {*row} <= {*_MISSING, ""}
        ]:
            for name, cells in sheet.columns.items():
                cells[k] = "" if cells[k] in _MISSING and name != "state" else cells[k]


def fill_merged(sheet: Sheet) -> None:
    """A book's table, or one of merged cells, names a state or an action only where it changes, and does so always."""
    states, successors = sheet.columns["state"], sheet.columns["next_state"]
    actions = sheet.columns.get("action", states)
    if "" not in states or any(state and state == above for above, state in pairwise(states)):
        return
    for k in range(1, len(states)):
        if successors[k] and not states[k]:
            states[k], actions[k] = states[k - 1], actions[k] or actions[k - 1]


def unify_accents(*columns: list[str]) -> None:
    """An accented letter has two encodings, which look alike. Each name keeps the one that it is first met in."""
    first: dict[str, str] = {}
    for column in columns:
        if not all(map(str.isascii, column)):
            column[:] = [first.setdefault(normalize("NFC", name), name) for name in column]


def ending_rows(sheet: Sheet) -> list[bool]:
    """Which rows end the episode."""
    cells, truths = sheet.columns.get("terminated", [""] * len(sheet.lines)), {}
    for cell in dict.fromkeys(cells):
        with error_context(sheet.place(cells.index(cell))):
            truths[cell] = is_true(cell, "terminated")
    return [truths[cell] for cell in cells]


def _terminal_rows(sheet: Sheet, ends: list[bool]) -> list[int]:
    """The rows that declare a terminal state. Any other row with an empty cell is refused."""
    names = [name for name in ("state", "action", "next_state", "probability", "reward") if name in sheet.columns]
    columns, declared = [sheet.columns[name] for name in names], []
    for k, row in enumerate(zip(*columns)) if any("" in column for column in columns) else ():
        if row[0] and not any(row[1:4]):
            declared.append(k)
        elif empty := [name for name, cell in zip(names, row) if not (cell or (name == "next_state" and ends[k]))]:
            fix = "Write 0 if there is none" if empty[0] == "reward" else "Fill in every cell of the row"
            raise InvalidModel(f"the {empty[0]} is missing.", f"{fix}.", sheet.place(k))
    return declared


def grouped(sheet: Sheet, ends: list[bool]) -> Groups:
    """Rows of one action need not stand together. A terminal state's payoff is its one row."""
    columns, declared = sheet.columns, _terminal_rows(sheet, ends)
    groups: Groups = {state: {} for state in dict.fromkeys(columns["state"])}
    for k, (state, action) in enumerate(zip(columns["state"], columns["action"])):
        groups[state].setdefault(action, []).append(k)
    entered = set(columns["next_state"]) if declared else set()
    for k in declared:
        state = columns["state"][k]
        found = f"a row with no action makes {quoted(state)} terminal"
        if groups[state] != {"": [k]}:
            fix = "Complete it or, if its reward is for being in the state, add that to each other row's and remove it."
            raise InvalidModel(f"{found}, but that state has other rows.", fix, sheet.place(k))
        if state not in entered and not ends[k]:  # more likely a remark or a total than a state
            fix = "Remove a total or a remark. For a state, check its spelling, or put true in a column 'terminated'."
            raise InvalidModel(f"{found}, but nothing leads there.", fix, sheet.place(k))
        groups[state] = {PAYOFF: [k]} if any(columns[name][k] for name in columns if name.startswith("reward")) else {}
    return groups


def settle_zero_rows(sheet: Sheet, groups: Groups) -> list[str]:
    """As in arrays, an action that leads nowhere is unavailable, and a state with no other is worth its reward."""
    probability = sheet.columns["probability"]
    rewards = sheet.columns.get("reward", ["0"] * len(probability))
    zeros = set(filter(is_zero, set(probability)))
    settled = []
    for state, own in groups.items() if zeros else ():
        idle = {action: rows for action, rows in own.items() if all(probability[k] in zeros for k in rows)}
        if not idle:
            continue
        first = next(iter(idle.values()))[0]
        paid = {
            0 if parse_number(x) == 0 else parse_number(x) or x
            for rows in idle.values()
            for x in [rewards[k] for k in rows]
        }
        if len(idle) == len(own) and len(paid) == 1:
            groups[state] = {} if paid == {0} else {PAYOFF: [first]}
            probability[first], sheet.columns["next_state"][first] = "1", ""
        elif paid == {0} and min(map(len, idle.values())) > 1:  # a lone row more likely stands for an exit
            groups[state] = {action: rows for action, rows in own.items() if action not in idle}
        else:
            raise InvalidModel(
                f"in state {quoted(state)}, every probability of the action {quoted(next(iter(idle)))} is 0.",
                "If it pays and ends the episode, give it one row with the probability 1, and true in a column "
                "'terminated'. If it can't be chosen, remove its rows.",
                sheet.place(first),
            )
        settled.append(first)
    return [
        f"Actions whose probabilities are all 0 (the first in {sheet.place(k)}) were read as unavailable. A state with "
        "no other is terminal, and worth its reward."
        for k in settled[:1]
    ]


def one_for_each(sheet: Sheet, name: str, rows: Sequence[Sequence[int]], default: str) -> list[str]:
    """A column that has one value for each group of rows: in one of them, or the same in several."""
    cells, values = sheet.columns[name], []
    for own in rows:
        given = [k for k in own if cells[k]]
        for k in given[1:]:
            if cells[k] != cells[given[0]] and parse_number(cells[k]) != (parse_number(cells[given[0]]) or 0):
                what, whose = quoted(sheet.headings.get(name, name)), "state" if name == "initial" else "action"
                raise InvalidModel(
                    f"{what} is {quoted(cells[k])}, but {quoted(cells[given[0]])} in {sheet.place(given[0])}.",
                    f"Give each {whose} one."
                    + " For a reward, take the mean over its outcomes." * name.startswith(NAMED),
                    sheet.place(k),
                )
        values.append(cells[given[0]] if given else default)
    return values


def is_generator(sheet: Sheet) -> bool:
    """Is this a matrix of rates, whose diagonal is minus the sum of the rest of its row?"""
    totals: dict[tuple[str, str], Fraction] = {}
    columns = [sheet.columns[name] for name in ("state", "action", "next_state", "probability")]
    if not any(cell.startswith(("-", "−")) for cell in set(columns[3])):
        return False
    for state, action, successor, cell in zip(*columns):
        if (rate := parse_number(cell)) is None or (rate < 0 and state != successor):
            return False
        totals[state, action] = rate + totals.get((state, action), 0)
    return not any(totals.values())


def drop_diagonal(sheet: Sheet, groups: Groups) -> None:
    """Leave only the jumps of a generator."""
    if "reward" in sheet.columns:
        raise InvalidModel(
            "beside a generator's rates, a reward may be for each unit of time or for each visit.",
            "Call its column reward_rate or lump_reward (cost_rate or lump_cost).",
        )
    for own in groups.values():
        for rows in own.values():
            rows[:] = [k for k in rows if sheet.columns["probability"][k][:1] not in ("-", "−")]
