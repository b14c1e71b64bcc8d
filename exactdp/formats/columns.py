"""A table's columns as wholes: which may be absent or passed over, and which don't go together."""

import re
from collections import Counter, defaultdict

from exactdp.errors import InvalidModel, quoted
from exactdp.formats.contents import NAMED, NAMED_RATE
from exactdp.formats.headings import missing_column
from exactdp.formats.layouts import UNREAD, unread
from exactdp.formats.refusals import out_of_scope, scope_of
from exactdp.formats.settings import MEANINGFUL, TRUTHS
from exactdp.formats.sheets import Sheet
from exactdp.formats.source import Source
from exactdp.model import STEP
from exactdp.model.numbered import NO_REWARD
from exactdp.model.spelling import heading
from exactdp.numbers import parse_number

_INTERVAL = re.compile(r"[\[(][^,;]+[,;].+[\])]|.*[0-9]\s*(?:\.\.|±)\s*[0-9].*")
_NUMERAL = re.compile(r"[-−+*/^().,%\s0-9eE]+")
_STAGES = ("stage", "step", "period", "epoch", "year")
_COSTS = {"cost": "reward", "cost_rate": "reward_rate", "lump_cost": "lump_reward"}
_RENAMED = {**_COSTS, "rate": "probability"}


def _overfull(sheet: Sheet, *keys: str) -> bool:
    """Do the rows that agree in these columns hold several distributions?"""
    totals: defaultdict[tuple[str, ...], float] = defaultdict(float)
    for key, p in zip(zip(*(sheet.columns[x] for x in keys if x in sheet.columns)), *sheet.numbers("probability")):
        totals[key] += max(0, min(parse_number(p) or 0, 1))
    return max(totals.values(), default=0) > 1.5


def _changes_the_kind(sheet: Sheet, name: str) -> bool:
    """Is a table with a column such as 'player' no MDP? It may hold remarks, counts or a fact about each state."""
    columns = sheet.columns
    if "probability" not in columns or _overfull(sheet, "state", "action"):
        return True
    rows = zip(columns[UNREAD + name], columns["state"], columns.get("action", columns["state"]), columns["next_state"])
    moves = [row for row in rows if row[3]]
    cells, owned, choices = ({row[:k] for row in moves} for k in (1, 2, 3))
    if ("",) in cells or len(cells) < 2:
        return False
    if heading(name) == "player":  # each state is one player's, and two of them have a choice
        choosing = {player for (player, _), count in Counter(row[:2] for row in choices).items() if count > 1}
        return len(owned) == len({state for _, state in owned}) and len(choosing) > 1
    tells = len(cells) in (len(owned), len({(cell, successor) for cell, _, _, successor in moves}))
    return heading(name) == "observation" and not tells  # one that tells the state hides nothing


def _if_unimportant(name: str) -> str:
    return f"If the column doesn't matter, give --column {quoted('comment=' + name)}."


def _check_scope(sheet: Sheet) -> None:
    for name in unread(sheet):
        if (scope := scope_of(name)) and _changes_the_kind(sheet, name):
            error = out_of_scope(scope, f"the column {quoted(name)}")
            raise InvalidModel(error.cause, f"{error.fix} {_if_unimportant(name)}")


def _check_unread(sheet: Sheet) -> None:
    """A column that has no role, and yet seems meant to change the model, is refused."""
    for name in unread(sheet):
        if heading(name) in _STAGES and _overfull(sheet, "state", "action"):
            raise InvalidModel(
                f"the column {quoted(name)} makes the data change with the step, which a table can't hold.",
                "Write it in YAML, with a list of values for each parameter that changes, or solve a list of models.",
            )
        is_income = "cost" in sheet.headings and re.search("revenue|income|earning|benefit", heading(name))
        if MEANINGFUL.search(heading(name)) or is_income:
            raise InvalidModel(
                f"the column {quoted(name)} is unknown.",
                "If it counts towards the reward, work it into that column. If true in it means that the outcome ends "
                f"the episode, call it 'terminated'. To keep it as a named reward, call it '{NAMED}NAME'. "
                + _if_unimportant(name),
            )


def _fill_in(sheet: Sheet, source: Source, is_rates: bool) -> None:
    """Supply the columns that a chain, or a table of certain moves, leaves out. An unread column may be the one."""
    columns, spare = sheet.columns, unread(sheet)
    if "probability" not in columns:
        moves = list(zip(columns["state"], columns.get("action", columns["state"])))
        if spare or len(set(moves)) < len(moves):
            raise missing_column("probability", spare)
        columns["probability"] = ["1" if successor else "" for successor in columns["next_state"]]
    if "action" not in columns:
        if spare and (is_rates or _overfull(sheet, "state")):
            raise missing_column("action", spare)
        columns["action"] = [STEP if p else "" for p in columns["probability"]]
    elif spare and source.reward != NO_REWARD and not any(x.startswith(("reward", "lump")) for x in columns):
        raise missing_column("reward", spare)


def complete(sheet: Sheet, source: Source, is_rates: bool) -> None:
    """Supply the columns that may be left out, and refuse those that can't be passed over."""
    _check_scope(sheet)
    _fill_in(sheet, source, is_rates)
    _check_unread(sheet)


def in_usual_terms(sheet: Sheet) -> tuple[Sheet, bool]:
    """Call costs rewards, and rates probabilities. Also say whether there were costs."""
    costs = not sheet.columns.keys().isdisjoint(_COSTS)
    if costs and not sheet.columns.keys().isdisjoint(_COSTS.values()):
        raise InvalidModel("it has both rewards and costs.", "Give rewards only, with costs as negative ones.")
    return sheet._replace(columns={_RENAMED.get(name, name): cells for name, cells in sheet.columns.items()}), costs


def _is_a_remark(role: str, name: str, cells: set[str]) -> bool:
    """Do its cells show that a column doesn't hold what its heading suggests?"""
    if role == "maximize":
        return not all(cell.lower() in TRUTHS for cell in cells)
    if name == "γ":
        return not any(map(_NUMERAL.fullmatch, cells)) or any((parse_number(cell) or 0) > 1 for cell in cells)
    return not any(map(_NUMERAL.fullmatch, cells))


def settle_extras(sheet: Sheet, source: Source) -> list[str]:
    """Beside the five usual columns, one of mere words is a remark, and 'time' may be when a row was written."""
    columns = sheet.columns
    is_usual = columns.keys() >= {"action", "probability", "reward"}
    for role in ("duration", "maximize", "discount") if is_usual and not source.parameters else ():
        cells = set(columns.get(role, ())) - {""}
        if cells and role not in source.columns and _is_a_remark(role, sheet.headings[role], cells):
            columns[UNREAD + sheet.headings[role]] = columns.pop(role)
    name = sheet.headings.get("duration", "")
    if heading(name) != "time" or "duration" in source.columns or "duration" not in columns:
        return []
    if not is_usual:
        return [f"The column {quoted(name)} was read as how long each action takes."]
    del columns["duration"]
    return [f"The column {quoted(name)} was not read. If it is how long each action takes, call it 'duration'."]


def check_kind_of_time(sheet: Sheet, is_rates: bool) -> None:
    """Refuse a mix of the columns for steps and those for continuous time."""
    for name, written in sheet.headings.items():
        if name in sheet.columns and is_rates and (name.startswith(NAMED) or name == "duration"):
            fix = f"Give a named reward for each unit of time, as '{NAMED_RATE}NAME', and no durations."
            raise InvalidModel(f"the column {quoted(written)} doesn't go with rates.", fix)
        if not is_rates and name.startswith(("reward_rate", "cost_rate", "lump_")):
            fix = "Give each action's whole reward, as 'reward', or give rates in a column 'rate'."
            raise InvalidModel(f"the column {quoted(written)} goes only with rates.", fix)


def read_numbers(sheet: Sheet) -> None:
    """Bring every column of numbers to one notation."""
    for cell in set(sheet.columns["probability"]):
        if _INTERVAL.fullmatch(cell[:100]):
            raise out_of_scope("intervals", quoted(cell)).within(sheet.place(sheet.columns["probability"].index(cell)))
    names = [
        x for x in sheet.columns if x.startswith(("probability", "reward", "lump", "duration", "initial", "discount"))
    ]
    sheet.columns.update(zip(names, sheet.numbers(*names)))
