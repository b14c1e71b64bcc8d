"""Finding the table of transitions, and bringing each of its layouts to one row for each outcome."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache
from itertools import zip_longest

from exactdp.errors import InvalidModel, UnknownName, error_context, quoted, suggestion
from exactdp.formats.headings import KEYS, check_roles, missing_column, next_state_of, position, roles
from exactdp.formats.refusals import check_scope, other_shape
from exactdp.formats.sheets import INDEX_COLUMN, Cells, Sheet, Table, cut_line, find_table, openings
from exactdp.model.spelling import heading
from exactdp.numbers import parse_number

UNREAD = "unread:"  # before the heading of a column that has no role

_COMMENT = "comment:"
_TO = "to:"  # before the next state whose chances a column holds
_OF_AN_OUTCOME = ("state", "next_state", "probability", "rate")  # in a matrix, 'end' is a state
_TOTALS = ("total", "sum", "row_total", "row_sum", "check")
_NUMBER = re.compile(r"[-−+.,]?[0-9][-+0-9.,/eE% ]*")


def named_sheet(table: Table, found: Sequence[str]) -> Sheet:
    """The table's columns under their roles. An index, comments and empty columns with no role are left out."""

    def name(k: int, role: str, cell: str) -> str:
        if role:
            return f"{_COMMENT}{k}" if role == "comment" else role
        return heading(cell) if INDEX_COLUMN.fullmatch(heading(cell)) else UNREAD + cell

    sheet = table.sheet([name(k, *pair) for k, pair in enumerate(zip(found, table.header))])
    wanted = {x: cells for x, cells in sheet.columns.items() if any(cells) or not x.startswith(UNREAD)}
    return sheet._replace(columns={x: cells for x, cells in wanted.items() if not x.startswith(_COMMENT)})


def unread(sheet: Sheet) -> list[str]:
    """The headings of the columns that hold something, and have no role."""
    return [name.removeprefix(UNREAD) for name in sheet.columns if name.startswith(UNREAD)]


def _column(rows: list[list[str]], *places: int) -> list[str]:
    return [row[k] for row in rows for k in places if k < len(row)]


def _are_numbers(cells: Iterable[str]) -> bool:
    return all(_NUMBER.fullmatch(cell.strip() or "0") for cell in cells)


def _wide_roles(header: list[str], below: list[list[str]], at: int, columns: Mapping[str, str]) -> list[str] | None:
    """The roles of a header, if most of it names the states that stand below it in the column ``at``."""
    states = set(_column(below, at)) - {""}
    if header[at] in states or _NUMBER.fullmatch(header[at]):
        return None
    first = 0 if "state" in roles([header[at]], columns) else at  # what stands before unheaded names is an index
    places = [
        k for k in range(first, len(header)) if k != at and not (k < at and INDEX_COLUMN.fullmatch(heading(header[k])))
    ]
    numeric = [k for k in places if any(_are_numbers([cell]) for cell in _column(below[:5], k) or [""])]
    for name_of in (str, next_state_of, lambda cell: cell[1:] if cell[:1] == "X" else None):  # R puts X before a digit
        named = {k: name for k in numeric if (name := name_of(header[k]))}
        in_other_case = {state.casefold(): state for state in states - {*named.values()}}
        named = {k: x if x in states else in_other_case.get(x.casefold(), x) for k, x in named.items()}
        known = {k for k, name in named.items() if name in states}
        done = {k for k, name in named.items() if heading(name) == "done"}  # here a state, and not a flag
        found = ["" if role in _OF_AN_OUTCOME else role for role in roles(header, columns, {at, *known, *done})]
        others = {k for k, name in named.items() if not found[k] and heading(name) not in _TOTALS}
        if known and 2 * len(known) >= min(len(states), len(known | others)):
            return ["state" if k == at else _TO + named[k] if k in known | others else x for k, x in enumerate(found)]
    return None


def _wide_table(cells: Cells, columns: Mapping[str, str]) -> tuple[Table, list[str]] | None:
    """A table with a column for each next state. A row's state is under a heading for that, or else comes first."""
    for opening in openings(cells):
        rows = [row for row in opening if any(row)]
        for k, written in enumerate(rows[:-1]):
            below = rows[k + 1 :]
            is_short = len(below[0]) == len(written) + 1 and below[0][0] in written  # as R writes a matrix
            header, first = [""] * is_short + written, next(j for j, cell in enumerate(below[0]) if cell)
            headed = [j for j, role in enumerate(roles(header, columns)) if role == "state"]
            for at in filter(range(len(header)).__contains__, [*headed, first, first + 1]):
                if (found := _wide_roles(header, below, at, columns)) and (table := find_table(cells, written.__eq__)):
                    return table._replace(header=header), found
    return None


def _square_table(cells: Cells) -> tuple[Table, list[str]] | None:
    """A square matrix whose rows have no names. Its states are named by a header, or else numbered from 0."""
    if not (table := find_table(cells, lambda row: len(list(filter(None, row))) > 1 and _are_numbers(row))):
        return None
    rows = [(row, line) for row, line in zip([table.header, *table.rows], table.lines) if any(map(str.strip, row))]
    size = max(k for k, cell in enumerate(table.header, 1) if cell)
    names, titles = list(map(str, range(size))), table.titles
    if len(rows) == size + 1 and all(map(str.isdecimal, table.header[:size])):
        names, rows = table.header[:size], rows[1:]
    elif titles and len(above := cut_line(titles[-1][1], table.delimiter or "\t")) >= size and all(above[:size]):
        names, titles = above[:size], titles[:-1]
    if len(rows) != size or len(set(names)) < size or not _is_like_a_chain([row[:size] for row, _ in rows]):
        return None
    body, lines = [[name, *row] for name, (row, _) in zip(names, rows)], [0, *(line for _, line in rows)]
    table = table._replace(header=["", *names], rows=body, lines=lines, titles=titles)
    return table, ["state", *(_TO + name for name in names)]


def _lengthened(sheet: Sheet) -> Sheet:
    """A table with a column for each next state, as one with a row for each outcome. An empty cell is 0."""
    wide = [name for name in sheet.columns if name.startswith(_TO)]
    by_row = list(zip(*(sheet.columns[name] for name in wide)))
    _refuse_transposed(sheet, by_row)
    is_zero = cache(lambda cell: cell in ("", "-", "–") or parse_number(cell.replace(",", ".")) == 0)
    targets, actions = [name.removeprefix(_TO) for name in wide], sheet.columns.get("action")

    def outcomes(k: int, row: Sequence[str]) -> list[tuple[int, str, str]]:
        if not (any(row) or (actions and actions[k])):
            return [(k, "", "")]  # a terminal state
        return [(k, t, p) for t, p in zip(targets, row) if not is_zero(p)] or [(k, t, "0") for t in targets]

    kept = [outcome for k, row in enumerate(by_row) for outcome in outcomes(k, row)]
    columns = {
        name: [cells[k] for k, _, _ in kept] for name, cells in sheet.columns.items() if not name.startswith(_TO)
    }
    columns |= {"next_state": [t for _, t, _ in kept], "probability": [p for _, _, p in kept]}
    return sheet._replace(columns=columns, lines=[sheet.lines[k] for k, _, _ in kept])


def _sum_to(total: int, rows: Iterable[Sequence[str]]) -> Iterator[bool]:
    """Is each row's sum near this?"""
    number = cache(lambda cell: parse_number(cell.replace(",", ".")) or Fraction(0))
    return (abs(sum(map(number, filter(None, row)), Fraction(-total))) < Fraction(1, 50) for row in rows)


def _is_like_a_chain(rows: Sequence[Sequence[str]]) -> bool:
    """Other blocks of numbers may be square by chance. Rows of rates sum to 0."""
    return any(2 * sum(_sum_to(*test)) >= len(rows) for test in ((1, rows), (1, zip(*rows)), (0, rows))) and all(
        map(_are_numbers, rows)
    )


def _refuse_transposed(sheet: Sheet, by_row: Sequence[Sequence[str]]) -> None:
    """Some courses put a state's chances down its column. Rescaling the rows would give another chain."""
    if "action" not in sheet.columns and all(_sum_to(1, zip(*by_row))) and not all(_sum_to(1, by_row)):
        raise InvalidModel("the columns sum to 1, and the rows don't.", "Transpose it, so that each row is a state.")


def _refuse_mismatch(sheet: Sheet, targets: Sequence[str]) -> None:
    """If one state of a square matrix has two names, its column would be a terminal state."""
    states = sheet.columns["state"]
    differing = [k for k, (state, target) in enumerate(zip(states, targets)) if state != target]
    if "action" not in sheet.columns and len(set(states)) == len(states) == len(targets) and len(differing) == 1:
        (k,) = differing
        raise InvalidModel(
            f"this row is called {quoted(states[k])}, and its column {quoted(targets[k])}.",
            "Give both one name or, if that column is a terminal state, add a row that holds only its name.",
            sheet.place(k),
        )


def transitions(cells: Cells, columns: Mapping[str, str]) -> tuple[Table, Sheet, list[str]]:
    """The table, its outcomes under the roles of their columns, and notes on the rows that are none."""

    def having(wanted: Sequence[str], count: int) -> Table | None:
        def is_header(header: list[str]) -> bool:
            return len({"probability" if x == "rate" else x for x in roles(header, columns)} & set(wanted)) >= count

        return find_table(cells, is_header)

    check_roles(columns)
    table = having(("state", "next_state", "probability"), 3) or having(KEYS, 3)
    if wide := None if table else _wide_table(cells, columns) or _square_table(cells):
        targets = [role.removeprefix(_TO) for role in wide[1] if role.startswith(_TO)]
        sheet, notes = named_sheet(*wide).without_margins(KEYS, targets)
        _refuse_mismatch(sheet, targets)
        return wide[0], _lengthened(sheet), notes
    if not (table := table or having((*KEYS, "probability", "reward"), 2)):
        raise _unknown_shape(cells)
    found = roles(table.header, columns)
    with error_context(table.place):
        for role, name in columns.items():
            if role in (*KEYS, "probability") and position(table.header, name) is None:
                raise UnknownName(f"there is no column {quoted(name)}.", suggestion(name, table.header))
        for role in ("state", "next_state"):
            if role not in found:
                check_scope(table.header)
                raise missing_column(role, [cell for cell, x in zip(table.header, found) if cell and not x])
    sheet = named_sheet(table, found)
    states, successors, chances = (sheet.columns.get(name, ()) for name in ("state", "next_state", "probability"))
    declared = (state for state, p in zip_longest(states, chances) if not p)  # such a row may give a payoff
    return table, *sheet.without_margins(KEYS, {*successors, *declared})


def _unknown_shape(cells: Cells) -> InvalidModel:
    if isinstance(cells, str):
        lines = [line.strip() for line in cells.lstrip()[:10_000].splitlines() if line.strip()]
    else:
        lines = [",".join(row).strip(",") for page in cells for row in page.rows[:100] if any(row)]
    if not lines:
        return InvalidModel(
            "the file is empty.", "Begin it with the header state,action,next_state,probability,reward."
        )
    if "\0" in "".join(lines):
        return other_shape("binary data", "table")
    error = other_shape(
        f"no known header, and lines that begin {' / '.join(quoted(x, 40) for x in lines[:3])}", "table"
    )
    return InvalidModel(error.cause, f"If it has a header, name the columns with --column ROLE=NAME. {error.fix}")
