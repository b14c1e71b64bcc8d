"""An answer as lines with no header: what a solver prints, or what somebody jots down."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import islice, takewhile

from exactdp.auditing.answers import Answers
from exactdp.auditing.figures import Figure, parse_figure, read_figures
from exactdp.auditing.names import ALIASES, PARTS, Label, TypedNames, folded_name
from exactdp.auditing.statements import is_entry, labelled, refuse_dashes, refuse_miscut, statements
from exactdp.auditing.tables import SHAPE, add_sheet, pass_over
from exactdp.errors import InvalidArgument, quoted
from exactdp.formats.sheets import MAX_TITLE_ROWS, Sheet, cut_line
from exactdp.model.spelling import heading

_NO_ENTRY = re.compile(r"[\s,;]*|\s*#.*|sep=.")
_WORD = re.compile(r"[^\s,;\[\]()]+")
_WRAPPERS = re.compile(r"\b(?:[aA]rray|tensor|np\.\w+)\(|,\s*dtype=[\w.]+")
_VARIABLE = re.compile(r"^(?:\$(?=[\w.]+\r?$)|(?=[A-Za-z]\w* =\r?$))([\w.]+).*", re.MULTILINE)  # in R, and in MATLAB
_ASSIGNED = re.compile(r"([\w*]{1,30}) ?= ?([(\[].*[)\]]);?")  # V = [1, 2]
_VECTORS = ("values", "gain", "bias", "policy")
_R_COUNT = re.compile(r"^ *\[[0-9]+\] ", re.MULTILINE)
_LABELLED = re.compile(r"([^=≈:;\t]{,300}?[)\]]|[^=≈:;\t,]{1,300})\s*[=≈:;\t,](.*)")
_SPACED = re.compile(r"([^\s=≈:;,(]{1,40}\([^()]{1,300}\)) +([^\s≈:;,(=][^()]*)")  # V(H) 36.76
_SIDES = re.compile(" {,9}= {,9}")
_WITH_ACTION = re.compile(r"(.{,300}[0-9])[\s,;]{1,9}\(?(?:\w+: ?)?([^\W\d]\w*)\)?")


def _lines(text: str) -> dict[int, str]:
    return {k: line.strip() for k, line in enumerate(text.splitlines(), 1) if not _NO_ENTRY.fullmatch(line)}


def _cells(names: TypedNames, label: Label, cell: str) -> list[tuple[Label, str]]:
    """A value may have its action after it."""
    both = _WITH_ACTION.fullmatch(cell) if label.part == "values" else None
    if both and len(both[2]) > 1 and names.find_action(label.state or 0, both[2]) is not None:
        return [(label, both[1]), (label._replace(part="policy"), both[2])]
    return [(label, cell)]


def _label_and_cell(line: str) -> tuple[str, str]:
    match = _SPACED.fullmatch(line) or _LABELLED.fullmatch(line)
    return (match[1].strip('"'), match[2].strip(' "')) if match else ("", "")


def _is_marked(name: str, line: str) -> bool:
    return "(" in name or (("=" in line or ":" in line) and re.match(r"\w\*?[_\[]", name) is not None)


def _refuse_contradictions(cells: Sequence[tuple[Label, str]]) -> None:
    """An entry may come again as its working goes on, but not as another figure."""
    seen: dict[Label, Figure] = {}
    for label, cell in cells:
        if (new := parse_figure(cell)) and new.places is not None:
            old = seen.setdefault(label, new)
            if abs(new.number - old.number) > max(new.unit, old.unit):
                raise InvalidArgument(f"one entry is given as {quoted(old.given)} and as {quoted(cell)}.", "Keep one.")


def add_labelled_lines(answers: Answers, text: str) -> bool:
    """Read lines such as ``V(H) = 36.76``, if that is what the text holds. Those above the first are titles."""
    names = answers.names
    entries = (entry for line in _lines(text).values() for entry in statements(names, line))
    lines = list(islice(entries, MAX_TITLE_ROWS))  # these tell the form
    pairs = list(map(_label_and_cell, lines))
    first = next((k for k, line in enumerate(lines) if _is_marked(pairs[k][0], line)), None)
    if first is None or pairs[first][0] in names or not names.label(pairs[first][0]):
        return False
    if any(map(names.is_label, re.split("[,;\t]", pairs[first][1]))):  # it is a header of labels
        return False
    lines += entries
    pairs += map(_label_and_cell, lines[len(pairs) :])
    refuse_dashes(names, lines)
    labels = [names.label(name) for name, _ in pairs]
    unread = (x for k, x in enumerate(lines) if not labels[k] and (k > first or is_entry(names, x)))
    for line in islice(unread, 5):
        answers.notes.append(f"The line {quoted(line)} names no entry, and was not compared.")
    cells = [x for label, (_, cell) in zip(labels, pairs) if label for x in _cells(names, label, cell)]
    _refuse_contradictions(cells)
    answers.add_cells(cells)
    return True


def add_printout(answers: Answers, text: str, bare: str) -> None:
    """Lines that begin with a state, or else entries in the states' order, in any brackets and layout."""
    if (assigned := [_ASSIGNED.fullmatch(line) for line in _lines(text).values()]) and all(assigned):
        parts = [(ALIASES.get(heading(x[1])), x[2]) for x in assigned if x and x[1] not in answers.names]
        if len(parts) == len(assigned) and all(part in _VECTORS for part, _ in parts):
            for part, printed in parts:
                _add_unnamed(answers, [printed], part if part in ("policy", "bias") else bare)
            return
    before, *variables = _VARIABLE.split(text)
    if not before.strip() and any(ALIASES.get(heading(name)) in _VECTORS for name in variables[::2]):
        for name, printed in zip(variables[::2], variables[1::2]):
            _add_variable(answers, name, printed, bare)
        return
    if answers.names.find_action(next(iter(answers.mdp.numbered.acting.values()), 0), "→") is None:
        text = text.replace("→", "=")
    text = "\n".join(x for line in re.sub("[-=]>|≈", "=", text).splitlines() for x in statements(answers.names, line))
    lines = _lines(_R_COUNT.sub("", text) if re.match(r"\s*\[1\] +\S+ +\S", text) else text)
    above = list(takewhile(lambda k: _is_title(answers.names, lines[k]), list(lines)[:-1][:MAX_TITLE_ROWS]))
    for title in (titles := list(map(lines.pop, above))):
        bare = part if (part := ALIASES.get(heading(title))) in ("policy", "bias") else bare
    refuse_dashes(answers.names, lines.values())
    if not _add_named(answers, _pairs(answers, lines.values()) or lines, bare):
        _add_unnamed(answers, list(lines.values()), bare)
    for title in titles:
        _mind_title(answers, title)


def _mind_title(answers: Answers, title: str) -> None:
    """One that names states may give the order of the entries, or be an entry itself."""
    words = _WORD.findall(title.replace(":", " "))
    states = [s for word in words if not word.isdecimal() and (s := answers.names.find_state(word)) is not None]
    if answers.is_unnamed and states != sorted(states):
        raise InvalidArgument(f"{quoted(title)} has the states in another order than the model.", "Name each entry.")
    if states and any(map(parse_figure, words)):
        answers.notes.append(f"The line {quoted(title)} was taken for a title, and was not compared.")


def _add_variable(answers: Answers, name: str, printed: str, bare: str) -> None:
    """R and MATLAB count actions from 1."""
    if (part := ALIASES.get(heading(name), "")) not in _VECTORS:
        pass_over(answers, name)
        return
    printed, columns = _R_COUNT.sub("", printed), answers.names.columns
    counted = {str(k): action for k, action in enumerate(columns, 1)}
    if part == "policy" and set(printed.split()) <= counted.keys() and set(map(str, columns)) != counted.keys():
        answers.add(part, [counted[k] for k in printed.split()])
    else:
        add_printout(answers, printed, bare if (part, bare) == ("values", "gain") else part)


def _is_title(names: TypedNames, line: str) -> bool:
    """Is it a heading, or some words that begin with no state, action or figure?"""
    words = _WORD.findall(line.replace("=", " "))
    is_prose = len(words) > 1 and words[0].isalpha() and not any(map(parse_figure, words[:2])) and "," not in line
    if not (is_prose or (len(words) == 1 and ALIASES.get(heading(line)) in PARTS)) or is_entry(names, line):
        return False
    starts, actions = [" ".join(words[:k]) for k in range(1, 5)], set(map(folded_name, names.columns))
    return all(names.typed_state(start) is None and folded_name(start) not in actions for start in starts)


def _add_named(answers: Answers, lines: Mapping[int, str], bare: str) -> bool:
    """Read lines of a state and its value, its action or both, if that is what they are."""
    names, n = answers.names, len(answers.mdp.states)
    for delimiter in "\t;=,| " if 0 < len(lines) <= n else "":
        named = _rows_by_state(names, lines.values(), delimiter)
        if any(len(row) > 1 for row in named.values()):
            break
    else:
        return False
    rows = _without_empty_columns(list(named.values()))
    by_state = {s: row[1:] for s, row in zip(named, rows)}
    words = _WORD.findall(" ".join(lines.values()))
    if all(map(parse_figure, words)) and len(words) in (n, 2 * n):  # the names may be values too
        if n == 1 or {row[0] for row in rows} != set(map(str, answers.mdp.states)):
            return False
        if n == 2 and bare != "policy" and None not in map(names.find_action, range(n), rows[1]):
            answers.notes.append("The two lines were read as values and a policy. If they are a table, add a header.")
            return False
    columns = {part: list(map(delimiter.join, cells)) for part, cells in _parts(answers, by_state, bare).items()}
    refuse_miscut(columns.get("values", ()) if len(rows) == 1 else ())  # it may run on into other states
    _refuse_names(names, columns.get("values", ()))
    add_sheet(answers, Sheet({"state": [row[0] for row in rows], **columns}, list(lines), delimiter))
    return True


def _rows_by_state(names: TypedNames, lines: Iterable[str], delimiter: str) -> dict[int, list[str]]:
    """Each line's cells, if each begins with a state of its own."""
    rows: dict[int, list[str]] = {}
    for line in lines:
        row = _SIDES.split(line, 1) if delimiter == "=" else cut_line(line, delimiter)
        if (s := names.typed_state(row[0])) is None or s in rows:
            return {}
        rows[s] = row
    return rows


def _without_empty_columns(rows: list[list[str]]) -> list[list[str]]:
    """A spreadsheet saves them too."""
    used = {0} | {k for row in rows for k, cell in enumerate(row) if cell}
    return [[cell for k, cell in enumerate(row) if k in used] for row in rows] if len(used) > 1 else rows


def _pairs(answers: Answers, lines: Collection[str]) -> dict[int, str]:
    """A line for each state, where half the words are the states: (0, go), (1, stay), or a row above their entries."""
    text, n = " ".join(lines), len(answers.mdp.states)
    if n < 2 or (len(lines) >= n and "(" not in text) or len(words := _WORD.findall(text)) != 2 * n:
        return {}
    halves, evens, odds = (words[:n], words[n:]), words[::2], words[1::2]
    are_rows = n > 2 and all(len(_WORD.findall(line)) == n for line in lines)
    for states, entries in [halves] if are_rows else [(evens, odds), (odds, evens)]:
        if len(set(map(answers.names.typed_state, states)) - {None}) == n:
            in_halves = not text.count("(") == n > 2 and _are_values_and_policy(answers, *halves)
            if not (in_halves or (states is odds and _are_values_and_policy(answers, evens, odds))):
                return dict(enumerate(map("\t".join, zip(states, entries)), 1))
            answers.notes.append("The numbers were read as values and a policy. If some are states, write STATE: X.")
            break
    return {}


def _are_values_and_policy(answers: Answers, values: Sequence[str], actions: Sequence[str]) -> bool:
    return all(map(parse_figure, values)) and answers.reads_as_policy(actions, numbers=True, every=True)


def _refuse_names(names: TypedNames, cells: Iterable[str]) -> None:
    if cell := next(filter(names.assigns, cells), None):
        raise InvalidArgument(f"{quoted(cell)} may hold a name, or a figure.", "Give each on a line, as STATE: ENTRY.")


def _parts(answers: Answers, rows: Mapping[int, list[str]], bare: str) -> dict[str, list[list[str]]]:
    """An action is the first or the last cell. The rest is the value, which may have been cut, as 36 13/17 is."""
    every, has_both = list(rows.values()), any(len(cells) > 1 for cells in rows.values())
    if answers.reads_as_policy({s: cells[0] for s, cells in rows.items() if cells}):
        return {"policy": [x[:1] for x in every]} | ({"values": [x[1:] for x in every]} if has_both else {})
    if has_both and answers.reads_as_policy({s: x[-1] for s, x in rows.items() if len(x) > 1}, numbers=True):
        return {"values": [x[:-1] or x for x in every], "policy": [x[1:][-1:] for x in every]}
    return {bare: every}


def _add_unnamed(answers: Answers, lines: Sequence[str], bare: str) -> None:
    n = len(answers.mdp.states)
    rows = [_WORD.findall(_WRAPPERS.sub(" ", line)) for line in lines]
    words = [word for row in rows for word in row]
    if named := labelled(answers.names, lines, bare):
        are_actions = answers.reads_as_policy({label.state: cell for label, cell in named})
        answers.add("policy" if are_actions else bare, lines)
    elif state := _bracketed_state(answers.names, lines):
        raise InvalidArgument(f"{quoted(state)} is a state, among entries without names.", "Write STATE = VALUE.")
    elif _are_value_action_lines(answers, rows):
        _refuse_names(answers.names, words[::2])
        answers.add("values", words[::2])
        answers.add("policy", words[1::2])
        answers.may_repeat_policy = True
    elif len(words) == 2 * n and answers.reads_as_policy(words[n:], numbers=True):
        refuse_miscut(words[:n])
        _refuse_names(answers.names, words[:n])
        answers.add("values", words[:n])
        answers.add("policy", words[n:])
    else:  # a cell may itself hold commas or spaces
        cuts = [re.split(mark, "\n".join(lines).strip("[]()")) for mark in (r"[;\t\n]", r",\s|\n", r"\s+")]
        cells = next(filter(answers.is_one_for_each, [words, lines, *cuts]), words)
        _add_one_part(answers, cells, bare, is_cut=cells != lines)


def _bracketed_state(names: TypedNames, lines: Sequence[str]) -> str | None:
    """A state such as (0, 1) beside a decimal. Without its brackets, it would pass for two more figures."""
    pairs = (x for line in lines if "." in line for x in re.findall(r"\([^().]{1,80}\)", line))
    return next((x for x in pairs if x in names and x not in map(str, names.columns)), None)


def _are_value_action_lines(answers: Answers, rows: Sequence[list[str]]) -> bool:
    """With two states, a second line of plain actions is the policy instead."""
    if set(map(len, rows)) != {2} or not answers.reads_as_policy([action for _, action in rows], numbers=True):
        return False
    return len(rows) != 2 or "." in rows[1][0] or not answers.reads_as_policy(rows[1], numbers=True, every=True)


def _add_one_part(answers: Answers, cells: Sequence[str], bare: str, *, is_cut: bool) -> None:
    part = "policy" if answers.reads_as_policy(cells) else bare
    if part != "policy" and cells and all(x.fault for x in read_figures(cells[:3])):
        raise InvalidArgument(f"{quoted(cells[0])} is neither a number nor the heading 'state'.", SHAPE)
    if part != "policy":
        refuse_miscut(cells if is_cut else ())
        _refuse_names(answers.names, cells)
    answers.add(part, cells)
