"""Answers as files and as text: JSON and YAML documents here, and tables and printouts in modules of their own."""

import os
import re
from collections.abc import Callable
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import Any

from exactdp.auditing.answers import Answers
from exactdp.auditing.figures import parse_figure
from exactdp.auditing.layouts import drawn_map
from exactdp.auditing.names import ALIASES, FIGURES, PARTS, TypedNames
from exactdp.auditing.printouts import add_labelled_lines, add_printout
from exactdp.auditing.statements import statements
from exactdp.auditing.tables import SHAPE, add_table, find_answer_table, pass_over, stage_number
from exactdp.errors import ExactDPError, InvalidArgument, error_context, quoted
from exactdp.formats.dataframes import column_cells, frame_columns
from exactdp.formats.documents import parse_json, parse_yaml
from exactdp.formats.files import FilePath, as_argument, kind_of
from exactdp.formats.sheets import Cells, load_cells, record_cells
from exactdp.memory import gc_paused
from exactdp.model import MDP
from exactdp.model.names import is_listing
from exactdp.model.policies import UNIFORM, Plan, Policy
from exactdp.model.spelling import heading

_YAML_LINE = re.compile(r"^[^\n,;\t]*:(\s|$)|^\s*- ", re.MULTILINE)
# Markdown's fence, its rule under a table's header, and the last line of a pandas Series
_TRIMMINGS = re.compile(r"^(?:```\w*|\|[-:| ]+|(?:Name: .*, )?dtype: \w+)\r?$", re.MULTILINE)
_TABULAR = re.compile(r"\\begin\{tabular\}.*\n((?s:.*?))(?:\\end\{tabular\}|\Z)")
PARSERS = {".json": parse_json, ".yaml": parse_yaml, ".yml": parse_yaml}


def load_answers(mdp: MDP, path: FilePath, *, average: bool = False, bare: str = "values") -> Answers:
    """Read a file of answers. Its name tells JSON and YAML, and otherwise its contents tell its form.

    ``bare`` is the part that one number for each state stands for, unless the file's name says that it is a policy.
    """
    with as_argument():
        cells = load_cells(path)
    bare = "policy" if heading(Path(path).stem) in ("policy", "pi", "actions") else "gain" if average else bare
    with error_context(str(path)):
        return _read(mdp, cells, PARSERS.get(kind_of(path)), bare, True)


def frame_answers(mdp: MDP, frame: Any, *, average: bool = False) -> Answers:
    """Read a data frame as the table that it would be in a file."""
    return _read(mdp, column_cells(frame_columns(frame)), None, "gain" if average else "values", False)


def names_a_file(policy: object) -> bool:
    """Is a policy given as a file?"""
    return isinstance(policy, str | os.PathLike) and policy != UNIFORM


def load_policy(mdp: MDP, path: FilePath) -> Policy | Plan:
    """The policy in a file of answers, or the plan in one that has actions for each number of steps to go.

    Of a method's sweeps, each state's last action counts.
    """
    answers = load_answers(mdp, path, bare="policy")
    for k in sorted(answers.stages) if answers.by_sweep else ():
        answers.update(answers.stages.pop(k))
    horizon = max(answers.stages, default=0)
    steps = [answers.stage(k) for k in range(horizon, 0, -1)] or [answers]
    with error_context(str(path)):
        for k, step in zip(range(horizon, -1, -1), steps):
            for cell in step.unread_actions.values():
                if cell.reason:
                    raise InvalidArgument(cell.reason)
            if not step.policy and step.mdp.numbered.acting:
                cause = f"it holds no actions{f' for {k:,} steps to go' * (k > 0)}."
                raise InvalidArgument(cause, "Give one on each line, or the columns state and action.")
    return Plan([step.policy for step in steps]) if horizon else answers.policy


def parse_answers(mdp: MDP, text: str, *, average: bool = False) -> Answers:
    """Read JSON, YAML, a CSV table, or bare values in the states' order, followed by a policy if there is one.

    With ``average``, one bare number is the gain of every state.

    >>> two = MDP({"a": {"go": (1, {"b": 1})}, "b": {"go": (0, {"a": 1})}})
    >>> [len(parse_answers(two, text)) for text in ['{"a": 1.5}', "state,value\\na,1\\nb,2", "[1. 2.]\\n[0 0]"]]
    [1, 2, 4]
    """
    return _read(mdp, text.removeprefix("\ufeff"), None, "gain" if average else "values", True)


def _read(mdp: MDP, cells: Cells, parse: Callable[[str], Any] | None, bare: str, by_number: bool) -> Answers:
    answers = Answers(mdp, by_number=by_number)
    answers.in_other_order = partial(_read, mdp, cells, parse, bare, not by_number)
    with as_argument(), gc_paused():
        cells = _unadorned(cells) if isinstance(cells, str) else cells
        text = cells if isinstance(cells, str) else "\n".join("\t".join(row) for page in cells for row in page.rows)
        if not text.strip():
            raise InvalidArgument("there is no answer in it.", SHAPE)
        if bare == "gain" and parse_figure(text):
            answers.add("gain", text.strip())
        elif parse:
            _add_document(answers, _with_blanks(parse(text)), bare)
        elif text.lstrip().startswith(("{", "[{")):
            _add_document(answers, _with_blanks(_json_or_yaml(text)), bare)
        elif drawn := drawn_map(answers.names, text):
            answers.add("policy" if answers.reads_as_policy(drawn) else bare, drawn)
        elif add_labelled_lines(answers, text):
            pass
        elif table := find_answer_table(answers.names, cells):
            add_table(answers, table)
        elif _YAML_LINE.search(text):
            _add_document(answers, parse_yaml(_one_to_a_line(answers.names, text)), bare)
        else:
            add_printout(answers, text, bare)
    if _may_be_policy(answers, text):
        answers.notes.append("The numbers were read as values. For a policy, give it as policy= (--action).")
    return answers


def _may_be_policy(answers: Answers, text: str) -> bool:
    """Is it only whole numbers that fit as actions too, with no word to say that they are values?"""
    typed = (str(x.given).removesuffix(".") for x in answers.values.values())
    cells = dict(zip(answers.values, takewhile(str.isdecimal, typed)))
    if not len(answers) == len(cells) > 1:
        return False
    is_said = any(ALIASES.get(heading(x)) in FIGURES and x not in answers.names for x in re.findall(r"\w+", text))
    return not is_said and answers.reads_as_policy(cells, numbers=True, every=True)


def _unadorned(text: str) -> str:
    """Text without its trimmings. Of LaTeX, the first table, with tabs between its cells."""
    if table := _TABULAR.search(text):
        rows = re.sub(r"\\(?:hline|(?:top|mid|bottom)rule)", "", table[1]).split("\\\\")
        return "\n".join("\t".join(map(str.strip, row.split("&"))) for row in rows)
    return re.sub(r"Fraction\((-?[0-9]+), ([0-9]+)\)", r"\1/\2", _TRIMMINGS.sub("", text))


def _one_to_a_line(names: TypedNames, text: str) -> str:
    """``H: 1, L: 2`` is no YAML until it is cut."""
    lines = text.split("\n")
    return "\n".join(x for line in lines for x in ([line] if re.search("[{[]", line) else statements(names, line)))


def _json_or_yaml(text: str) -> Any:
    """YAML reads nearly all JSON, slowly, and also a printed Python dict or an unquoted ``inf``."""
    try:
        return parse_json(text)
    except ExactDPError:
        return parse_yaml(text)


def _with_blanks(node: Any) -> Any:
    """JSON and pandas write NaN as null, so that is a blank, and not an entry that was left out."""
    if isinstance(node, dict):
        return {key: _with_blanks(entry) for key, entry in node.items()}
    return list(map(_with_blanks, node)) if isinstance(node, list) else "" if node is None else node


def _add_document(answers: Answers, document: Any, bare: str = "values") -> None:
    names = answers.names
    if isinstance(document, list) and document and all(isinstance(record, dict) for record in document):
        is_plain = not any(is_listing(x) for record in document for x in record.values())
        alike: dict[frozenset[str], list[Any]] = {}  # a key that a record lacks is no blank
        for record in document:
            alike.setdefault(frozenset(record), []).append(record)
        for records in alike.values():
            if not is_plain or not (table := find_answer_table(names, record_cells(records))):
                raise InvalidArgument("a list of records needs a state and plain entries in each.", SHAPE)
            add_table(answers, table)
    elif not isinstance(document, dict):
        are_actions = isinstance(document, list) and answers.reads_as_policy(document)
        answers.add("policy" if are_actions else bare, document or None)
    elif all(names.find_state(key) is not None for key in document):
        _add_by_state(answers, document, bare)
    elif any(map(_is_section, document.items())):
        _add_sections(answers, document)
    elif all(labels := list(map(names.label, document))):
        answers.add_cells(zip(filter(None, labels), document.values()))
    else:
        _add_by_state(answers, document, bare)


def _is_section(item: tuple[str, Any]) -> bool:
    name = ALIASES.get(heading(item[0]), item[0])
    return name == "gain" or (name in (*PARTS, "stages") and is_listing(item[1]))


def _add_sections(answers: Answers, document: dict[str, Any]) -> None:
    seen = set()
    for key, entry in document.items():
        if key == "value" and not is_listing(entry) and document.keys() & {"values", "gain"}:  # the mean from the start
            continue
        if (part := ALIASES.get(heading(key), key)) in seen:
            raise InvalidArgument(f"{quoted(key)} gives the {part} a second time.", "Remove one.")
        seen.add(part)
        if part in PARTS:
            answers.add(part, None if entry in ("", "null", "~") else entry)
        elif part == "stages" and isinstance(entry, list | dict):
            for k, stage in entry.items() if isinstance(entry, dict) else enumerate(entry):
                if isinstance(stage, dict) and "steps_to_go" in stage:
                    k = (stage := dict(stage)).pop("steps_to_go")
                with error_context(f"stage {k}"):
                    _add_document(answers.stage(stage_number(str(k))), stage)
        else:
            pass_over(answers, key)


def _add_by_state(answers: Answers, document: dict[str, Any], bare: str) -> None:
    """Each state has a value, an action, Q-values by action, or a record such as {value: 1, action: go}."""
    names, parts = answers.names, dict[str, dict[Any, Any]]()
    by_number = {names.state_in(state): entry for state, entry in document.items()}
    cells = {s: entry for s, entry in by_number.items() if isinstance(entry, str)}
    plain = "policy" if answers.reads_as_policy(cells) else bare
    for s, entry in by_number.items():
        state = answers.mdp.states[s]
        if isinstance(entry, dict) and any(names.find_action(s, key) is None for key in entry):
            for key, x in entry.items():
                if (part := ALIASES.get(heading(key))) not in PARTS:
                    names.action(s, key)
                parts.setdefault(part or "q_values", {})[state] = x
        else:
            parts.setdefault("q_values" if is_listing(entry) and bare != "policy" else plain, {})[state] = entry
    for part, given in parts.items():
        answers.add(part, given)
