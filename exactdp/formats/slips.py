"""Misspelt states in a table, which would silently be states of their own."""

import re
from collections.abc import Sequence
from itertools import compress, groupby

from exactdp.errors import InvalidModel, quoted
from exactdp.formats.contents import number_text
from exactdp.formats.headings import KEYS
from exactdp.formats.rows import Groups
from exactdp.formats.sheets import Sheet, csv_text
from exactdp.formats.source import Source
from exactdp.model.spelling import folded, may_be_another_word, misspelt, near_terminals, unexplained
from exactdp.numbers import parse_number

_OLD_HEADER = re.compile(rb"state,action,next_state,probability,reward(?=,)(,terminated)?(,discount)?(,objective)?\n")


def _is_as_saved(sheet: Sheet, source: Source) -> bool:
    """Is the file, to the byte, as ``save`` writes it? Each state's rows stand together, and numbers have one form."""
    columns = sheet.columns
    numbers = {cell: parse_number(cell) for cell in {*columns["probability"], *columns.get("reward", ())} - {""}}
    return (
        tuple(sheet.headings.values())[:3] == KEYS
        and source.data == csv_text([sheet.headings.values(), *zip(*columns.values())]).encode()
        and all(x is not None and number_text(x) == cell for cell, x in numbers.items())
        and len(list(groupby(columns["state"]))) == len(set(columns["state"]))
    )


def _saved_by_0_1(sheet: Sheet, groups: Groups, states: Sequence[str], source: Source) -> bool:
    """Version 0.1.0 gave rows to terminal states only if their order or case called for it.

    Its mark is a setting that is repeated in every row. A file of just five columns may as well have been typed.
    """
    marks = {cell for name in ("terminated", "discount", "objective") for cell in sheet.columns.get(name, ())}
    is_marked = _OLD_HEADER.match(source.data) is not None and marks.isdisjoint(("", "maximize"))
    is_implied = all(groups.values()) and len(set(map(folded, states))) == len(states)
    return is_marked and is_implied and _is_as_saved(sheet, source)


def _check_sources(sheet: Sheet, groups: Groups, source: Source) -> None:
    """A slip in a row's own state would take an action from the state that was meant."""
    entered = set(sheet.columns["next_state"])
    strays = [state for state, own in groups.items() if state not in entered and own and len(state) > 2]
    if slip := misspelt(strays, [state for state in groups if state in entered]):
        name, meant = slip
        takes_actions = groups[meant] and groups[name].keys().isdisjoint(groups[meant])
        if takes_actions and not may_be_another_word(name, meant) and not _is_as_saved(sheet, source):
            raise InvalidModel(
                f"nothing leads to {quoted(name)}, which differs from {quoted(meant)} only in case or spelling.",
                "Correct it or, if it is a state of its own, give as_written=True (--as-written).",
                sheet.place(sheet.columns["state"].index(name)),
            )


def check_spelling(sheet: Sheet, groups: Groups, states: Sequence[str], ends: list[bool], source: Source) -> list[str]:
    """Refuse a name that is probably a slip for another. Alike names that both seem meant get a note."""
    successors, real = sheet.columns["next_state"], list(groups)
    entered, flagged = set(successors), set(compress(successors, ends))
    slips = [slip for slip in near_terminals(states[len(real) :], real) if slip[0] not in flagged]
    if not source.as_written and "initial" not in sheet.columns:
        _check_sources(sheet, groups, source)
    slip = None if source.as_written else unexplained(slips, zip(*(sheet.columns[name] for name in KEYS)))
    if slip and not _saved_by_0_1(sheet, groups, states, source):
        raise InvalidModel(
            f"the next state {quoted(slip[0])} has no row, and differs from the state {quoted(slip[1])} only in case "
            "or spelling.",
            "Correct it or, if it is a terminal state, give it a row that holds only its name.",
            sheet.place(successors.index(slip[0])),
        )
    last = {folded(state): state for state in real}
    alike = [(state, last[folded(state)]) for state in real] if len(last) < len(real) else []
    if not alike and (slip := misspelt([s for s in real if s not in entered], [s for s in real if s in entered])):
        alike = [slip]
    return [f"{quoted(a)} and {quoted(b)} were read as different states." for a, b in [*slips, *alike] if a != b][:3]
