"""A class's sheet, with a row for each student or for each entry, as one submission for each student."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import accumulate
from typing import Any, NamedTuple

from exactdp.auditing.answers import Answers
from exactdp.auditing.figures import BLANKS, parse_figure, read_figure
from exactdp.auditing.names import ALIASES, Label, TypedNames, folded_name
from exactdp.auditing.tables import action_headings, cells_in, columns_by_part, part_of, with_whole_labels
from exactdp.errors import ExactDPError, InvalidArgument, error_context, quoted
from exactdp.formats.dataframes import column_cells, frame_columns
from exactdp.formats.settings import setting_name
from exactdp.formats.sheets import SUMMARY_ROW, Cells, Sheet, find_table, load_cells, record_cells
from exactdp.model import MDP
from exactdp.model.spelling import heading

SHAPE = (
    "Give a row for each student, under headings such as name, V(H), Q(L, Idle) and Action L, "
    "or a row for each entry, under student, entry and answer."
)
COUNTS = ("horizon", "sweeps")  # the keywords that a student's variant may set
_ENTRY = {"entry", "question", "item", "label", "quantity"}
_ANSWER = {"answer", "answers", "response", "given", "value", "result", "submitted"}
_IDENTITY = {"name", "student", "id", "email", "mail", "user", "username", "login", "surname", "candidate", "team"}
_LABEL_WITHIN = re.compile(r"(?<!\w)[^\W\d][\w*^]*\([^()]*\)")
_STATE_WITHIN = re.compile(r"(?i)\b(?:of|in|at|for) (?:state )?([^\s?:]+)\s*[?:]?$")
_NO_STUDENT = re.compile(
    SUMMARY_ROW.pattern + r"|(max|maximum|total|possible)_(points|marks|score)|(points|marks)(_possible|_available)?"
)


class Submission(NamedTuple):
    """What one student handed in."""

    details: tuple[str, ...]  # the cells that are no part of the answer
    variant: tuple[tuple[str, str], ...]  # each parameter's cell
    cells: tuple[tuple[Label, str], ...]
    notes: tuple[str, ...] = ()


class Submissions(NamedTuple):
    """A whole class."""

    headings: Sequence[str]  # of the details
    students: Sequence[Submission]
    notes: tuple[str, ...]


def read_class(mdp: MDP, given: Any) -> Submissions:
    """From a file, a pandas frame or a list of records."""
    if isinstance(given, str | os.PathLike):
        cells = load_cells(given)
        with error_context(str(given)):
            return _read(mdp, cells)
    if hasattr(given, "iloc"):
        frame = given.reset_index(drop=given.index.names == [None] and given.index.dtype.kind == "i")
        return _read(mdp, column_cells(frame_columns(frame)))
    given = list(given) if isinstance(given, Iterator) else given
    if not (isinstance(given, Iterable) and all(isinstance(row, Mapping) for row in given)):
        raise InvalidArgument(f"{quoted(given)} is not a sheet.", "Give a file, a DataFrame or a list of dicts.")
    return _read(mdp, record_cells([{str(key): x for key, x in row.items()} for row in given]))


def _read(mdp: MDP, cells: Cells) -> Submissions:
    names = TypedNames(mdp)

    def is_header(row: list[str]) -> bool:
        words = set(map(heading, row := with_whole_labels(row)))
        is_long = (words & _ENTRY and words & _ANSWER) or "state" in words
        is_wide = any(map(names.is_label, row)) or set(map(str, mdp.numbered.acting)) <= set(row)
        if row and names.is_label(row[0]) and any(map(parse_figure, row[1:])):
            return False  # an entry, with a column for each student
        asks = [cell for cell in row if _LABEL_WITHIN.search(cell) or _asked_in_words(names, cell, ())]
        return len(row) > 1 and bool(is_long or is_wide or len(asks) > 1)

    if not (table := find_table(cells, is_header)):
        raise InvalidArgument("no heading names an entry of this model.", SHAPE)
    table = table._replace(header=with_whole_labels(table.header))
    sheet = table.sheet_by_position()
    if not sheet.lines:
        raise InvalidArgument("there are no students under the header.", SHAPE)
    parameters = {key: name for key, title in sheet.headings.items() if (name := _parameter(mdp, title))}
    rest = {key: title for key, title in sheet.headings.items() if key not in parameters}
    with error_context(table.place):
        if reader := _by_entry(names, sheet, rest) or _by_state(names, sheet, rest):
            return _only_students(names, *_gathered(sheet, parameters, *reader))
        labels = _column_labels(names, sheet, rest)
    kept = [key for key in sheet.columns if key not in labels]
    for title in (rest[key] for key in kept if heading(rest.get(key, "")) in ("policy", "values", "q_values")):
        raise InvalidArgument(f"the column {quoted(title)} names no state.", f"{SHAPE} Or else rename it.", table.place)
    students = [
        Submission(
            *_details(sheet, k, kept, parameters), tuple([(x, sheet.columns[key][k]) for key, x in labels.items()])
        )
        for k in range(len(sheet.lines))
    ]
    return _only_students(names, [sheet.headings[key] for key in kept], students)


def _identity(titles: Sequence[str]) -> list[int]:
    """The columns that say whose a row is: those that look so, or else the first."""
    titled = [k for k, title in enumerate(titles) if title]
    return [k for k in titled if _IDENTITY & set(heading(titles[k]).split("_"))] or titled[:1]


def _only_students(names: TypedNames, headings: Sequence[str], rows: Sequence[Submission]) -> Submissions:
    """Leave out a row of totals or of the points possible, and one with no name and no answer, as units have."""
    identity, students, notes = _identity(headings), [], []
    for row in rows:
        who = [row.details[k] for k in identity if row.details[k]]
        answers = (
            cell
            for label, cell in row.cells
            if not read_figure(cell).fault or names.find_action(label.state or 0, cell) is not None
        )
        if not identity or not all(_NO_STUDENT.fullmatch(heading(x)) for x in who) or (not who and any(answers)):
            students.append(row)
        else:
            cells = filter(None, [*who, *row.details, *(cell for _, cell in row.cells)])
            notes.append(f"The row with {quoted(next(cells, ''))} is no student's, and was left out.")
    return Submissions(headings, students, tuple(notes)) if students else Submissions(headings, rows, ())


def _parameter(mdp: MDP, title: str) -> str | None:
    """The parameter that a heading names, where "discount" is the model's discount."""
    if title in mdp.parameters:
        return title
    spelt = unicodedata.name(title, "").lower().removeprefix("greek small letter ") if len(title) == 1 else ""
    alike = [name for name in mdp.parameters if heading(name) in (heading(title), spelt.replace("lamda", "lambda"))]
    if len(alike) == 1:
        return alike[0]
    return "discount" if setting_name(title) == "discount" else heading(title) if heading(title) in COUNTS else None


def _details(sheet: Sheet, k: int, kept: Sequence[str], parameters: Mapping[str, str]) -> tuple[Any, Any]:
    variant = tuple([(name, sheet.columns[key][k]) for key, name in parameters.items()])
    return tuple([str(sheet.columns[key][k]) for key in kept]), variant


def _asked_in_words(names: TypedNames, title: str, cells: Sequence[str]) -> Label | None:
    """The entry of a question such as "Which action is best in L?". Its cells tell an action from a value."""
    match, part = _STATE_WITHIN.search(title), part_of(title)
    if not match or (s := names.typed_state(match[1])) is None or part not in ("values", "policy"):
        return None
    given = [cell for cell in cells if cell not in BLANKS]
    if part == "values" and 2 * sum(not read_figure(cell).fault for cell in given) >= len(given):
        is_of_action = set(heading(title).split("_")) & {"action", *action_headings(names)}
        return None if is_of_action else Label("values", None, s)
    actions = sum(names.find_action(s, cell) is not None for cell in given)
    return Label("policy", None, s) if 2 * actions >= len(given) else None


def _column_labels(names: TypedNames, sheet: Sheet, titles: Mapping[str, str]) -> dict[str, Label]:
    """A heading is a label, or else holds one, as "What is V(H)?" does. Failing both, states head their values."""
    labels = {key: label for key, title in titles.items() if (label := names.label(title))}
    plain = set(labels.values())
    for key in sorted(titles.keys() - labels.keys(), key=lambda key: len(titles[key])):
        within = list(filter(None, map(names.label, _LABEL_WITHIN.findall(titles[key]))))
        within = within or list(filter(None, [_asked_in_words(names, titles[key], sheet.columns[key])]))
        if len(within) == 1 and within[0] not in plain:
            asked = [titles[other] for other in labels if labels[other] == within[0]]
            if not any(x in titles[key] and x != titles[key] for x in asked):  # as in a form's column of scores
                labels[key] = within[0]
    labels = {key: labels[key] for key in titles if key in labels}
    states = ((key, names.find_state(title)) for key, title in titles.items())
    labels = labels or {key: Label("values", None, s) for key, s in states if s is not None}
    if not labels:
        raise InvalidArgument("no heading names an entry of this model.", SHAPE)
    if max(map(len, names.mdp.numbered.action_names)) < 2:  # of a chain, π(sun) is a share of time
        for key in (key for key, label in labels.items() if label.part == "policy"):
            if all(names.find_action(labels[key].state or 0, cell) is None for cell in sheet.columns[key]):
                raise InvalidArgument(
                    f"{quoted(titles[key])} reads as an action, and a chain has none to choose.",
                    "grade marks values, Q-values and actions. Judge a distribution with exactdp chain --audit.",
                )
    for label, count in Counter(labels.values()).items():
        if count > 1:
            both = " and ".join([quoted(titles[key]) for key in labels if labels[key] == label][:2])
            raise InvalidArgument(f"{both} are the same entry.", "Rename or remove one.")
    return labels


Reader = tuple[set[str], Callable[[int], Iterable[tuple[Label, str]]]]  # the answer's columns, and each row's entries


def _by_entry(names: TypedNames, sheet: Sheet, titles: Mapping[str, str]) -> Reader | None:
    """One column names each row's entry, and another holds its answer."""
    entry, answer = (next((key for key in titles if heading(titles[key]) in x), None) for x in (_ENTRY, _ANSWER))
    if entry is None or answer is None or not any(map(names.is_label, set(sheet.columns[entry]))):
        return None
    label = cache(names.label)

    def entries(k: int) -> Iterator[tuple[Label, str]]:
        if (found := label(sheet.columns[entry][k])) is None:
            raise InvalidArgument(f"{quoted(sheet.columns[entry][k])} names no entry.")
        yield found, sheet.columns[answer][k]

    return {entry, answer}, entries


def _by_state(names: TypedNames, sheet: Sheet, titles: Mapping[str, str]) -> Reader | None:
    """The rows of one student are a table as ``audit`` reads it."""
    states = [key for key, title in titles.items() if heading(title) == "state"]
    if not states or all(names.typed_state(cell) is None for cell in set(sheet.columns[states[0]])):
        return None  # it may be where a student lives
    known = _ANSWER | action_headings(names).keys() | ALIASES.keys()
    own = {key for key, title in titles.items() if heading(title) in known or part_of(title)}
    answers = Answers(names.mdp, names)
    columns = columns_by_part(
        answers, [(titles[key], sheet.columns[key]) for key in titles if key in own], _owners(sheet, own)
    )
    return own, lambda k: cells_in(answers, {part: cells[k] for part, cells in columns.items()})


def _owners(sheet: Sheet, answer_columns: set[str]) -> list[Any]:
    """Whose each row is. A name may stand only in the first of its rows."""
    others = [key for key in sheet.columns if key not in answer_columns]
    identity = [others[k] for k in _identity([sheet.headings[key] for key in others])]
    if not any(any(sheet.columns[key]) for key in identity):
        raise InvalidArgument("no column says whose answer a row is.", "Add the column student, or use audit.")
    rows: list[Any] = list(zip(*[map(folded_name, sheet.columns[key]) for key in identity]))
    return list(accumulate(rows, lambda above, own: own if any(own) else above))


def _gathered(sheet: Sheet, parameters: Mapping[str, str], own: set[str], entries: Any) -> tuple[Any, Any]:
    """Join the rows of each student. An entry that most of the class gave is blank for whoever didn't."""
    kept = [key for key in sheet.columns if key not in own]
    students: dict[tuple[str, ...], tuple[int, dict[Label, str], list[str]]] = {}
    for k, who in enumerate(_owners(sheet, own)):
        _, given, notes = students.setdefault(who, (k, {}, []))
        try:
            for label, cell in entries(k):
                before = given.get(label, "")
                given[label] = (
                    cell if before in (*BLANKS, cell) else before if cell in BLANKS else f"{before} or {cell}"
                )
        except ExactDPError as error:
            notes.append(f"{sheet.place(k).capitalize()} was passed over: {error.cause}")
    counts = Counter(label for _, given, _ in students.values() for label in given)
    asked = {label: "" for label, count in counts.items() if 2 * count >= len(students)}
    return (
        [sheet.headings[key] for key in kept],
        [
            Submission(*_details(sheet, k, kept, parameters), tuple((asked | given).items()), tuple(notes))
            for k, given, notes in students.values()
        ],
    )
