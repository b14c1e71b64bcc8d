"""Text that names its own entries, such as ``V(L) = 33.09, V(H) = 36.76``. Those names count, and not the order."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Sequence
from functools import partial
from itertools import accumulate, islice, pairwise
from typing import Any

from exactdp.auditing.cells import MAX_TYPED
from exactdp.auditing.figures import BLANKS, parse_figure, read_figure, read_figures
from exactdp.auditing.names import MAX_LABEL, Label, TypedNames, symbol_of
from exactdp.errors import InvalidArgument, quoted

_SIGN = re.compile("[-=]>|[=≈:~]")
_GAP = re.compile(r"(?:[,;\s]|\. |\band |\\q?quad|\\[,; ]){1,20}")
_BULLET = re.compile(r"^(?:\(?[a-z]\) |\(?[0-9]{1,3}[.)] ?(?=[^\W\d][^=≈:]*[=≈:])|[*•] (?=[^=≈:]*[=≈:]))")
_DASHED = re.compile(rf"(.{{1,{MAX_LABEL}}}?)\s[-–—]\s+([0-9.][^\s;]{{,40}})")
_NAME_LAST = re.compile(r"\s*([-−]?[0-9][0-9.,/%]*) (?:\((.+)\)|(?:in|for|at) (.+)|([^\W\d].*))")


def _unwrapped(text: str) -> str:
    """Without any brackets around the whole."""
    if text[:1] + text[-1:] not in ("()", "[]", "{}"):
        return text
    return text[1:-1] if all(accumulate((x in "([{") - (x in ")]}") for x in text[:-1])) else text


def _is_name(names: TypedNames, text: str) -> bool:
    return text in names or names.is_label(text) or (names.typed_state(text) is not None and not symbol_of(text))


def _ends_an_entry(names: TypedNames, text: str, gap: str) -> bool:
    """A mere space does after a figure or an action, unless that is working, as in 0.9 V(H)."""
    _, *sides = _SIGN.split(text)
    if not (last := sides and sides[-1].strip()) or last.count("(") > last.count(")"):
        return False
    figure = parse_figure(last.replace(",", "."))
    return gap != " " or (figure.number != names.mdp.discount if figure else last in map(str, names.columns))


def statements(names: TypedNames, line: str) -> Iterator[str]:
    """A line may hold several. Each begins with the longest name that stands before its sign."""
    line = _BULLET.sub("", line).replace("\\approx", "≈")
    line = _unwrapped(line) if _SIGN.search(line) and line not in names else line
    start = 0
    for before, sign in pairwise(_SIGN.finditer(line)):
        first, end = start if names.hold_signs else before.start(), sign.start()
        for gap in _GAP.finditer(line, max(first, end - MAX_LABEL), end):
            entry = line[max(first, gap.start() - MAX_TYPED) : gap.start()]
            if _ends_an_entry(names, entry, gap[0]) and _is_name(names, line[gap.end() : end].strip()):
                yield line[start : gap.start()]
                start = gap.end()
                break
    yield line[start:]


def _entry(names: TypedNames, name: str) -> Label:
    """The entry that a label names. A state alone has no part, and other text has no state either."""
    try:
        label = None if name in names else names.label(name)
    except InvalidArgument:
        label = None
    return label or Label("", None, names.typed_state(name))


def _names_a_state(names: TypedNames, name: str) -> bool:
    return _entry(names, name).state is not None


def _named(cell: str, is_known: Callable[[str], bool]) -> tuple[str, str]:
    """What a cell calls itself, which may be nothing, and the rest of it. A state after a figure is no unit."""
    cuts = [(cell[: x.start()].strip(), cell[x.end() :].strip()) for x in islice(_SIGN.finditer(cell), MAX_LABEL)]
    after = [(x[x.lastindex or 0], x[1])] if (x := _NAME_LAST.fullmatch(cell)) else []
    if known := next((pair for pair in [*reversed(cuts), *after] if is_known(pair[0])), None):
        return known
    is_name = cuts and not re.match(r"[-−(]*[0-9]", cuts[0][0]) and read_figure(cuts[0][0]).fault  # and no working
    return cuts[0] if is_name else ("", cell)


def _stated(names: TypedNames, text: str) -> tuple[str, Label, str]:
    """A statement's name, the entry that this names, and the rest."""
    name, cell = _named(text, partial(_names_a_state, names))
    return name, _entry(names, name), cell


def is_entry(names: TypedNames, text: str) -> bool:
    """Does it give something under a state's name, or under a label?"""
    _, label, cell = _stated(names, text)
    return bool(cell) and label.state is not None


def own_statement(names: TypedNames, label: Label, cell: Any) -> Any:
    """Of a cell that states several entries, the last statement about this one."""
    if isinstance(cell, str) and _SIGN.search(cell) and len(parts := list(statements(names, cell))) > 1:
        for part in reversed(parts):
            _, own, _ = _stated(names, part)
            if label == own._replace(part=own.part or label.part, stage=own.stage or label.stage):
                return part
    return cell


def by_own_names(given: Any, is_known: Callable[[str], bool], plain: Container[Any] = ()) -> Any:
    """A list whose cells name themselves, as a mapping by those names. A cell in ``plain`` is a name as it stands."""
    if type(given) not in (list, tuple) or set(map(type, given)) != {str}:
        return given
    pairs = [("", x) if x in plain else _named(x, is_known) for x in given if x.strip() not in BLANKS]
    own = (named := dict(pairs)).keys() - {""}
    if len(own) < 2 and not any(map(is_known, own)):  # at most a word that is said of all, as in V = 36.76
        return given
    if "" in named:
        raise InvalidArgument(f"{quoted(named[''])} has no name, and other entries do.", "Name all, or none.")
    _refuse_repeats([name for name, _ in pairs], [name for name, _ in pairs])
    return named


def _refuse_repeats(keys: Sequence[Any], names: Sequence[str]) -> None:
    key, count = Counter(keys).most_common(1)[0]
    if count > 1:
        raise InvalidArgument(f"{quoted(names[keys.index(key)])} is given twice.", "Keep one.")


def labelled(names: TypedNames, given: Any, part: str) -> list[tuple[Label, str]]:
    """The entries of a list whose cells name themselves, or none. A state alone, or its V, is of this ``part``."""
    if (named := by_own_names(given, partial(_names_a_state, names), names.columns)) is given:
        return []
    labels = [_entry(names, name) for name in named]
    for name, label in zip(named, labels):
        if label.state is None:
            names.state(name)
    same = ("", "values") if part in ("gain", "bias") else ("",)
    labels = [label._replace(part=part) if label.part in same else label for label in labels]
    _refuse_repeats(labels, list(named))
    return list(zip(labels, named.values()))


def refuse_miscut(cells: Sequence[str]) -> None:
    """Where a piece of running text can't be read, it may have been cut wrongly, and then no place is sure."""
    for figure in read_figures(cells):
        if figure.fault == "unreadable":
            raise InvalidArgument(figure.reason, "Or name each entry, as in STATE=VALUE.")


def refuse_dashes(names: TypedNames, lines: Iterable[str]) -> None:
    """In ``H - 6.5`` the dash may only stand between the two. A terminal state may have it for an action."""
    for match in filter(None, map(_DASHED.match, lines)):
        name, figure = match.groups()
        if (s := _entry(names, name).state) is not None and names.mdp.states[s] in names.mdp.numbered.acting:
            fix = f"Write {quoted(f'{name} = {figure}')} or {quoted(f'{name} = -{figure}')}."
            raise InvalidArgument(f"the dash in {quoted(match[0])} may be a minus sign, or not.", fix)


def as_assignments(names: TypedNames, text: str, parts: Collection[str]) -> Iterator[str]:
    """A command line's statements, as ``STATE=X`` or ``STATE,ACTION=X``. A label must be for one of ``parts``."""
    for statement in statements(names, _unwrapped(text)):
        name, (part, stage, s, a), cell = _stated(names, statement)
        if name and s is not None and stage is None and part in ("", *parts):
            action = "" if a is None else f",{names.mdp.numbered.action_names[s][a]}"
            yield f"{names.mdp.states[s]}{action}={cell}"
        elif name and "=" not in statement:
            yield f"{name}={cell}"
        else:
            refuse_miscut(statement.split(",") if "values" in parts and "=" not in statement else ())
            yield statement
