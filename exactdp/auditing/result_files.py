"""An answer for a result other than an optimum, from a file or a command line, as that result's parts."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

from exactdp.auditing.answers import Answers
from exactdp.auditing.names import TypedNames
from exactdp.auditing.reading import PARSERS, load_answers
from exactdp.document.figures import Figures
from exactdp.errors import error_context
from exactdp.formats.files import FilePath, as_argument, kind_of
from exactdp.formats.sheets import find_table, load_cells
from exactdp.model import MDP
from exactdp.model.names import is_listing, items_of
from exactdp.model.spelling import heading

Parts = dict[str, Any]

# What results call their parts when they print them.
_HEADINGS = dict.fromkeys(["distribution", "share", "probability", "passage_times", "variance", "by_state"], "values")
_HEADINGS |= {"visits": "occupancy", "frequency": "occupancy", "period": "periods", "chance": "policy"}


def offered(exact: Figures) -> list[str]:
    """The parts that an answer may have."""
    return [*exact.parts, *["policy"] * bool(exact.earned or exact.actions)]


def depth(figures: Any) -> int:
    """0 for a number, 1 for numbers by state, and 2 for those by state and action."""
    if not is_listing(figures):
        return 0
    return 1 + max((depth(entry) for _, entry in islice(items_of(figures) or enumerate(figures), 100)), default=0)


def part_like(exact: Figures, nesting: int) -> str:
    """The first part of this depth."""
    return next((name for name, x in exact.parts.items() if depth(x) == nesting), next(iter(exact.parts)))


def _part_named(exact: Figures, title: str) -> str | None:
    return part if (part := _HEADINGS.get(name := heading(title), name)) in offered(exact) else None


def load_parts(mdp: MDP, exact: Figures, path: FilePath) -> tuple[Parts, list[str]]:
    """The parts that a file's keys or columns name, or else what any answer holds; and notes on the rest."""
    with as_argument():
        cells, parse = load_cells(path), PARSERS.get(kind_of(path))
        with error_context(str(path)):
            document = parse(cells) if parse and isinstance(cells, str) else _columns(mdp, exact, cells)
    named = {key: _part_named(exact, key) for key in document} if isinstance(document, dict) else {}
    if not any(named.values()):
        return parts_of(answers := load_answers(mdp, path), exact), answers.notes
    rest = [key for key, part in named.items() if part is None and "decimal" not in key]
    notes = [f"These were not compared: {', '.join(rest)}."] * bool(rest)
    return {part: document[key] for key, part in named.items() if part}, notes


def _columns(mdp: MDP, exact: Figures, cells: Any) -> Parts:
    """Each column of a table, by state and by any action."""
    table = find_table(cells, lambda row: "state" in map(heading, row) and any(_part_named(exact, x) for x in row))
    if not table:
        return {}
    sheet = table.sheet(list(map(heading, table.header)))
    states = TypedNames(mdp).states_among(sheet.columns["state"])
    columns = dict(sheet.without_margins(["state", "action"], states)[0].columns)
    keys = list(zip(columns.pop("state"), *([columns.pop("action")] if "action" in columns else [])))
    return {title: _nested(zip(keys, column)) for title, column in columns.items()}


def _nested(cells: Iterable[tuple[tuple[Any, ...], Any]]) -> dict[Any, Any]:
    """Cells by state, or by state and then action."""
    nested: dict[Any, Any] = {}
    for (*outer, key), cell in cells:
        (nested.setdefault(outer[0], {}) if outer else nested)[key] = cell
    return nested


def parts_of(answers: Answers, exact: Figures) -> Parts:
    """Figures by state, or by state and action, stand for the first parts of those shapes."""
    states, names = answers.mdp.states, answers.mdp.numbered.action_names
    by_state = {states[s]: x for s, x in answers.values.items()}
    by_action = _nested(((states[s], names[s][a]), x) for (s, a), x in answers.q_values.items())
    parts: Parts = {part_like(exact, nesting): x for nesting, x in [(1, by_state), (2, by_action)] if x}
    return parts | ({"policy": answers.policy} if answers.policy and "policy" in offered(exact) else {})


def read_assignments(mdp: MDP, exact: Figures, items: Iterable[str]) -> Parts:
    """Parts from a command line: a list, ``STATE=X``, ``STATE,ACTION=X``, ``PART=X`` or ``PART:NAME=X``."""
    names, whole, cells = TypedNames(mdp), Parts(), dict[str, list[Any]]()
    for item in items:
        key, equals, cell = item.rpartition("=")
        part, _, name = key.partition(":")
        if key in names or part not in offered(exact):
            part, name = part_like(exact, 1 if key in names or "," not in key else 2), key
        if not equals:
            whole[part_like(exact, "," in item)] = item.split(",") if "," in item else item
        elif name:
            cells.setdefault(part, []).append(((name,) if name in names else tuple(name.rsplit(",", 1)), cell))
        else:
            whole[part] = cell
    return whole | {part: _nested(own) for part, own in cells.items()}
