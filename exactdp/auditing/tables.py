"""An answer as a table, under whatever headings its author chose."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from exactdp.auditing.answers import Answers
from exactdp.auditing.figures import BLANKS, parse_figure, read_figures
from exactdp.auditing.names import ALIASES, FIGURES, PARTS, Label, TypedNames, symbol_of
from exactdp.errors import ExactDPError, InvalidArgument, closest, quoted
from exactdp.formats.sheets import INDEX_COLUMN, Cells, Sheet, Table, find_table
from exactdp.model.draft import PAYOFF
from exactdp.model.spelling import heading

SHAPE = "Give values, q_values or a policy by state, or a table with the columns state and value, q_value or action."

# What exactdp prints beside an answer.
_REMARKS = {"criterion", "objective", "discount", "discount_rate", "horizon", "terminal_values", "goal", "avoid"}
_REMARKS |= {"roles", "role", "loops", "notes", "decimal", "bias_decimal", "optimal", "change"}
# A word that tells what a longer heading holds. The first that occurs counts.
_KEYWORDS = {
    "q_values": {"q"},
    "gain": {"gain"},
    "bias": {"bias"},
    "values": {"value", "values", "v", "utility", "cost", "val"},
    "policy": {"action", "policy", "decision", "choice", "move", "pi", "π"},
}


def pass_over(answers: Answers, name: str) -> None:
    """Something that is no part of an answer must not look as if it had been checked."""
    if heading(name) in _REMARKS:
        return
    if close := closest(name, PARTS):
        raise InvalidArgument(f"{quoted(name)} is unknown.", f"Did you mean {quoted(close[0])}? Rename or remove it.")
    answers.notes.append(f"{quoted(name)} is no part of an answer, and was not compared.")


def stage_number(text: str) -> int:
    """A number of steps or sweeps."""
    if not (text.isascii() and text.isdecimal() and len(text) < 10):
        raise InvalidArgument(f"{quoted(text)} is not a number of steps.", "Give a whole number.")
    return int(text)


def part_of(cell: str) -> str | None:
    """What a heading says that its column holds."""
    words = set((name := heading(cell)).split("_"))
    return ALIASES.get(name) or next((part for part, own in _KEYWORDS.items() if words & own), None)


def find_answer_table(names: TypedNames, cells: Cells) -> Table | None:
    """The table under the first row that can only be a header. One of known words comes before any other."""

    def is_words(row: Sequence[str]) -> bool:
        starts = (" ".join(row[:k]).removesuffix(":") for k in (1, 2, 3))  # spaces may have cut a state's name
        return all(names.find_state(start) is None for start in starts) and not any(map(parse_figure, row))

    def is_known(row: list[str]) -> bool:
        found = [ALIASES.get(heading(cell)) for cell in row]
        if "state" in found:
            return heading(row[0]) == "state" or is_words(row) or (set(found) >= {"state", "values"})
        return any(row) and all(part in PARTS or not cell for cell, part in zip(row, found)) and is_words(row)

    def is_move(row: list[str]) -> bool:
        """``A: B`` is an entry, whose action is to go to B. So is ``A, B``, unless those are all the states."""
        if row[0][-1:] == ":":
            return row[0][:-1] in names
        s = names.find_state(row[0]) if len(row) == 2 and len(set(row)) < len(names.mdp.numbered.acting) else None
        return s is not None and names.find_action(s, row[1]) is not None

    def names_entries(row: list[str]) -> bool:
        """Its cells after the first are states, or labels."""
        cells = [] if is_move(row) else list(filter(None, with_whole_labels(row)[1:]))
        are_named = all(names.find_state(x) is not None and not parse_figure(x) for x in cells)
        return bool(cells) and ((are_named and len(set(cells)) == len(cells)) or all(map(names.is_label, cells)))

    def is_other(row: list[str]) -> bool:
        acting = next(iter(names.mdp.numbered.acting.values()), 0)
        return len(row) > 1 and all(row[1:]) and is_words(row) and names.find_action(acting, row[0]) is None

    def has_states(row: list[str]) -> bool:
        return "state" in map(heading, row) and len(row) > 1 and is_known(row)

    if table := find_table(cells, lambda row: len(row) > 1 and (is_known(row) or names_entries(row))):
        is_title = not any(table.header[1:])  # such as "Values," above the real header
        return (find_table(cells, has_states) if is_title else None) or table
    table = find_table(cells, is_other) if not isinstance(cells, str) or ":" not in cells else None
    return table if table and any(_are_states(names, own) for own in zip(*filter(any, table.rows))) else None


def with_whole_labels(header: Sequence[str]) -> list[str]:
    """Join again what the comma in an unquoted ``Q(L, Idle)`` has cut."""
    cells: list[str] = []
    for cell in header:
        is_open = (
            bool(cells) and cells[-1].count("(") > cells[-1].count(")") and ")" in "".join(header[len(cells) :][:9])
        )
        cells.append(f"{cells.pop()}, {cell}" if is_open else cell)
    return cells


def _are_states(names: TypedNames, cells: Sequence[str]) -> bool:
    return 2 * sum(names.typed_state(cell) is not None for cell in cells) > len(cells)


def action_headings(names: TypedNames) -> dict[str, Any]:
    """The action that each heading would name. None do if some look alike there, as +1 and -1 do."""
    actions = {action for own in set(names.mdp.numbered.action_names) for action in own if action is not PAYOFF}
    headings = {heading(str(action)): action for action in actions}
    return headings if len(headings) == len(actions) else {}


def _with_decimal_commas(table: Table) -> Table:
    """In CSV, an unquoted 36,76 makes a cell too many. It can only be that where one column holds figures."""
    numeric = [k for k, cell in enumerate(table.header) if part_of(cell) in FIGURES]
    if table.delimiter != "," or len(numeric) != 1:
        return table
    k, width = numeric[0], len(table.header)

    def joined(row: list[str]) -> list[str]:
        is_split = len(row) == width + 1 and re.fullmatch(r"[-−]?[0-9]+,[0-9]+", cell := ",".join(row[k : k + 2]))
        return [*row[:k], cell, *row[k + 2 :]] if is_split else row

    return table._replace(rows=list(map(joined, table.rows)))


def add_table(answers: Answers, table: Table) -> None:
    """A row for each state, or for each action with its Q-value. States, actions or entries may be columns too."""
    names, header = answers.names, with_whole_labels(table.header)
    if not any(ALIASES.get(heading(cell)) == "state" for cell in header[1:]) and any(header[1:]):
        if all(names.find_state(cell) is not None for cell in header[1:] if cell) and not _has_state_rows(names, table):
            table = _transposed(names, table)
        elif all(labels := [names.label(cell) for cell in header[1:] if cell]) and labels != [
            ("gain", None, None, None)
        ]:
            if len(rows := [row for row in table.rows if any(row)]) != 1:
                raise InvalidArgument("it has a column for each entry, and not one row.", "For a class, use grade.")
            answers.add_cells((x, cell) for title, cell in zip(header, rows[0]) if (x := names.label(title)))
            return
    if cells := _by_stage_columns(names, table):
        answers.add_cells(cells)
        return
    table = _with_decimal_commas(table)
    numbered = table.sheet_by_position()
    columns = [(numbered.headings[name], cells) for name, cells in numbered.columns.items()]
    add_sheet(answers, numbered._replace(columns=columns_by_part(answers, columns)))


def _by_stage_columns(names: TypedNames, table: Table) -> list[tuple[Label, str]]:
    """The entries of a table with a row for each state, under headings such as V0, V1 and V2."""
    symbols, rows = list(map(symbol_of, table.header[1:])), [row for row in table.rows if any(row)]
    if len(symbols) < 2 or not all(x and x[0] != "q_values" and x[1] is not None for x in symbols):
        return []
    states = [names.state_in(row[0]) for row in rows]
    return [(Label(*x, s), cell) for s, row in zip(states, rows) for x, cell in zip(symbols, row[1:]) if x]


def _has_state_rows(names: TypedNames, table: Table) -> bool:
    """Headings such as v, or actions, may have the names of states too."""
    first = [row[0] for row in table.rows if any(row)]
    return names.find_state(table.header[0]) is None and all(cell in names for cell in first)


def _transposed(names: TypedNames, table: Table) -> Table:
    """A table with a column for each state, as one with a row for each."""
    rows = [row + [""] * (len(table.header) - len(row)) for row in [table.header, *filter(any, table.rows)]]
    if names.find_state(table.header[0]) is not None:
        rows = [[f"row {k}", *row] for k, row in enumerate(rows)]
    elif ALIASES.get(heading(table.header[0])) == "stage":
        rows = [[f"V_{row[0]}" if row[0].isdecimal() else row[0], *row[1:]] for row in rows]
    header, *body = map(list, zip(*rows))
    return table._replace(header=["state", *header[1:]], rows=body, lines=[table.lines[0]] * (len(body) + 1))


def columns_by_part(
    answers: Answers, columns: Sequence[tuple[str, list[str]]], *owners: list[str]
) -> dict[Any, list[str]]:
    """Columns by their part, or as ("q", action). A known heading counts first, then its words, and then its cells.

    Where the rows are several people's, ``owners`` say whose each is.
    """
    names, (found, rest) = answers.names, _by_known_heading(answers, columns)
    if "state" not in found and (
        own := next((x for x in rest if _are_states(names, x[1]) and not part_of(x[0])), None)
    ):
        found["state"] = rest.pop(rest.index(own))[1]
    rest = [(title, cells) for title, cells in rest if not INDEX_COLUMN.fullmatch(heading(title))]
    is_empty = not found.keys() - {"state", "stage", "policy"}
    guesses = [(_guess(answers, title, cells, found, is_empty), title, cells) for title, cells in rest]
    for part, title, cells in guesses:
        rivals = [other for guess, other, _ in guesses if guess == part]
        if part is None or part in found:
            pass_over(answers, title)
        elif len(rivals) > 1:
            raise InvalidArgument(
                f"{quoted(rivals)} could each hold the {part}.", f"Call one {part}, or remove the rest."
            )
        else:
            found[part] = cells
    if not found.keys() & {*FIGURES} and (decimals := [cells for title, cells in rest if heading(title) == "decimal"]):
        found["values"] = decimals[0]
    if not found.keys() - {"state", "stage"}:
        raise InvalidArgument(f"none of the columns {quoted([title for title, _ in columns])} holds an answer.", SHAPE)
    if "q_values" in found and "policy" not in found:
        raise InvalidArgument("the Q-values name no actions.", "Add the column 'action'.")
    if found.keys() >= {"state", "policy", "values"} and not found.keys() & {"q_values", "stage"}:
        found["q_values" if _has_rows_by_action(found, owners) else "values"] = found.pop("values")
    return found


def _by_known_heading(
    answers: Answers, columns: Sequence[tuple[str, list[str]]]
) -> tuple[dict[Any, list[str]], list[tuple[str, list[str]]]]:
    """The columns whose headings name a part or an action, and the rest."""
    actions = action_headings(answers.names)
    is_wide = actions.keys() <= {heading(title) for title, _ in columns}
    found: dict[Any, list[str]] = {}
    rest = []
    for title, cells in columns:
        name = heading(title)
        if name in actions and (name not in ALIASES or (is_wide and len(name) == 1)):
            part: Any = "q", actions[name]
        elif name in ("sweep", "iteration") or (name == "step" and any(other == "change" for other, _ in columns)):
            part, answers.by_sweep = "stage", True
        elif (part := ALIASES.get(name)) is None:
            rest.append((title, cells))
            continue
        if found.setdefault(part, cells) is not cells:
            raise InvalidArgument(f"{quoted(title)} is a second column for {quoted(part)}.", "Remove one.")
    return found, rest


def _has_rows_by_action(found: dict[Any, list[str]], owners: Sequence[list[str]]) -> bool:
    """Where states come with several actions each, the "values" are those of the actions."""
    places = list(zip(found["state"], *owners))
    return 4 * len(set(zip(places, found["policy"]))) > 5 * len(set(places))


def _guess(
    answers: Answers, title: str, cells: list[str], found: dict[Any, list[str]], has_no_figures: bool
) -> str | None:
    """What a column under an unknown heading holds."""
    filled = [k for k, cell in enumerate(cells) if cell not in BLANKS]
    if heading(title) in _REMARKS or not filled:
        return None
    states = [answers.names.typed_state(cell) for cell in found["state"]] if "state" in found else []
    if answers.reads_as_policy({states[k]: cells[k] for k in filled if states and states[k] is not None}):
        return "policy"
    if (part := part_of(title)) is not None:
        return part
    if has_no_figures and 2 * sum(not x.fault for x in read_figures([cells[k] for k in filled])) > len(filled):
        return "values"
    return None


def add_sheet(answers: Answers, sheet: Sheet) -> None:
    """Columns that are named by their parts. Without one of states, the rows follow the states' order."""
    columns = sheet.columns
    if "state" not in columns:
        for part in columns:
            if part not in PARTS or "q_values" in columns:
                raise InvalidArgument("the table names no states.", "Add the column 'state'.")
            answers.add(part, columns[part])
        return
    sheet, notes = sheet.without_margins(["state", "policy"], answers.names.states_among(columns["state"]))
    answers.notes += notes
    cells: dict[Label, tuple[int, str]] = {}
    for k, row in enumerate(zip(*sheet.columns.values())):
        try:
            for label, cell in cells_in(answers, dict(zip(columns, row))):
                before, earlier = cells.get(label, (k, ""))
                if earlier in BLANKS:
                    cells[label] = k, cell
                elif earlier != cell and cell not in BLANKS:
                    state = quoted(answers.mdp.states[label.state or 0])
                    raise InvalidArgument(f"it contradicts {sheet.place(before)}, for {state}.", "Remove one.")
        except ExactDPError as error:
            raise error.within(sheet.place(k)) from None
    answers.add_cells((label, cell) for label, (_, cell) in cells.items())


def cells_in(answers: Answers, row: dict[Any, str]) -> Iterator[tuple[Label, str]]:
    """The entries in one row, whose cells are keyed as ``columns_by_part`` keys them."""
    k = stage_number(row["stage"]) if "stage" in row else None
    names = answers.stage(k).names
    s = names.state_in(row["state"])
    for part, cell in row.items():
        if isinstance(part, tuple) or part == "q_values":
            action = row["policy"] if part == "q_values" else part[1]
            if cell not in BLANKS or names.find_action(s, action) is not None:
                yield Label("q_values", k, s, names.action(s, action)), cell
        elif part in PARTS and not (part == "policy" and "q_values" in row):
            yield Label(part, k, s), cell
