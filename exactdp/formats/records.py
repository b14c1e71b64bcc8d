"""The one reader of tables of transitions, be they CSV, a workbook, a JSON list or a data frame."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate

from exactdp.errors import InvalidModel, error_context, quoted
from exactdp.formats.columns import check_kind_of_time, complete, in_usual_terms, read_numbers, settle_extras
from exactdp.formats.contents import NAMED, NAMED_RATE, Contents, by_rates, float_or_text
from exactdp.formats.endings import with_endings
from exactdp.formats.joining import with_reward_table
from exactdp.formats.layouts import transitions, unread
from exactdp.formats.rows import (
    Groups,
    blank_missing,
    drop_diagonal,
    ending_rows,
    fill_merged,
    grouped,
    is_generator,
    one_for_each,
    settle_zero_rows,
    unify_accents,
)
from exactdp.formats.settings import Setting, only_value, read_direction, read_discounting
from exactdp.formats.sheets import Cells, Sheet, Table, cells_of, load_cells
from exactdp.formats.slips import check_spelling
from exactdp.formats.source import Source
from exactdp.formats.titles import read_titles
from exactdp.model import Draft
from exactdp.model.draft import PAYOFF, Numbering
from exactdp.numbers import parse_number

_SETTINGS = ("discount", "discount_rate", "objective", "minimize", "maximize")


def _contents(sheet: Sheet, groups: Groups, states: list[str], ends: list[bool], is_rates: bool) -> Contents:
    """The model's outcomes, and the numbers that it has for each action."""
    columns, places = sheet.columns, Numbering()
    number = {state: s for s, state in enumerate(states)}
    rows = [row for own in groups.values() for row in own.values()]
    order = [k for row in rows for k in row]
    successor, probability, reward = columns["next_state"], columns["probability"], columns.get("reward")

    def by_row(name: str, default: str) -> list[int] | None:
        return [places[x] for x in one_for_each(sheet, name, rows, default)] if name in columns else None

    draft = Draft(
        list(map(str, states)),
        [*(tuple(a if a is PAYOFF else str(a) for a in own) for own in groups.values())]
        + [()] * (len(states) - len(groups)),
        [0, *accumulate(map(len, rows))],
        [number.get(successor[k], len(states)) for k in order],
        [places[probability[k] or "1"] for k in order],
        None if reward is None else [places[reward[k] or "0"] for k in order],
        (),
        lambda outcome: sheet.place(order[outcome]),
        rewards={x.partition(":")[2]: by_row(x, "0") or [] for x in columns if x.startswith((NAMED, NAMED_RATE))},
        times=by_row("duration", "1"),
    )
    reward_rate, lump = by_row("reward_rate", "0"), by_row("lump_reward", "0")
    draft = draft._replace(numbers=list(map(float_or_text, places)))
    draft = by_rates(draft, reward_rate, lump) if is_rates else draft
    draft, labels = with_endings(draft, [ends[k] for k in order]) if any(ends) else (draft, {})
    if labels and (unnamed := [k for k in order if columns["action"][k] and not successor[k] and ends[k]]):
        raise InvalidModel("name the next state in every terminated row, or in none.", place=sheet.place(unnamed[0]))
    return Contents(draft, labels=labels)


def _are_losses(rewards: Iterable[str]) -> bool:
    numbers = {parse_number(cell) or 0 for cell in set(rewards)}
    return min(numbers, default=0) < 0 >= max(numbers)


def _settings(
    table: Table, sheet: Sheet, source: Source, costs: bool, states: Sequence[str]
) -> tuple[list[Setting], list[str]]:
    """What is said of the whole model: above the header, in a column, or beside a heading. Also notes on the rest."""
    if source.minimize is None and table.titles and not costs and _are_losses(sheet.columns.get("reward", ())):
        source = replace(source, minimize=False)  # a title's talk of costs then fits the table
    settings, notes = read_titles(table.titles, source, costs)
    for name in filter(sheet.columns.__contains__, _SETTINGS):
        cells, written = sheet.columns[name], sheet.headings[name]
        first_row = dict(zip(reversed(cells), range(len(cells))[::-1]))
        settings += [Setting(name, x, sheet.place(first_row[x])) for x in dict.fromkeys(cells) if x]
        if not any(cells):
            beside = "\t".join(table.header[table.header.index(written) :][:2])
            settings += read_titles([(table.place, beside)], source, costs)[0]
    for name, value, place in settings:
        if name == "initial" and value not in states:
            notes.append(f"{place.capitalize()} was not read: there is no state {quoted(value)} to start in.")
    return settings, notes


def _initial(sheet: Sheet, settings: list[Setting], states: Sequence[str]) -> object:
    """A column of chances by state, or else a line above the table that names a state."""
    if "initial" not in sheet.columns:
        return only_value([x for x in settings if x.name == "initial" and x.value in states], "initial")
    rows: dict[str, list[int]] = {}
    for k, state in enumerate(sheet.columns["state"]):
        rows.setdefault(state, []).append(k)
    return dict(zip(rows, map(float_or_text, one_for_each(sheet, "initial", list(rows.values()), "0"))))


def read_records(cells: Cells, source: Source) -> Contents:
    """States keep the order of their first rows. Those with none are terminal, and come last."""
    table, sheet, notes = transitions(cells, source.columns)
    fill_merged(sheet)
    notes += settle_extras(sheet, source)
    if source.reward_file is not None:
        given = load_cells(source.reward_file)
        with error_context(str(source.reward_file)):
            sheet, joined = with_reward_table(sheet, given, source)
        notes += joined
    for role, name in source.columns.items():
        if role not in sheet.columns and role != "comment":
            raise InvalidModel(f"there is no column {quoted(name)}.", f"Choose from {quoted(table.header, 200)}.")
    is_rates = "rate" in sheet.columns
    sheet, costs = in_usual_terms(sheet)
    columns = sheet.columns
    blank_missing(sheet)
    with error_context(table.place):
        complete(sheet, source, is_rates)
    ends = ending_rows(sheet)
    unify_accents(columns["state"], columns["next_state"], columns["action"])
    groups = grouped(sheet, ends)
    read_numbers(sheet)
    if is_generator(sheet):
        with error_context(table.place):
            drop_diagonal(sheet, groups)
        is_rates = True
    states = list(dict.fromkeys([*groups, *filter(None, columns["next_state"])]))
    notes += check_spelling(sheet, groups, states, ends, source)
    notes += [] if is_rates else settle_zero_rows(sheet, groups)
    with error_context(table.place):
        check_kind_of_time(sheet, is_rates)
    contents = _contents(sheet, groups, states, ends, is_rates)

    settings, skipped = _settings(table, sheet, source, costs, states)
    notes += [*skipped, *(f"The column {quoted(name)} was not read." for name in unread(sheet))]
    return contents._replace(
        draft=contents.draft._replace(notes=notes, costs=costs, initial=_initial(sheet, settings, states)),
        minimize=read_direction(settings, costs),
        is_table=True,
        **read_discounting(settings, source, has_rates=is_rates),
    )


def read_table_file(source: Source) -> Contents:
    """Read delimited text or a workbook."""
    return read_records(cells_of(source.data), source)
