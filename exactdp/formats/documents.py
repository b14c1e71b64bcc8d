"""YAML and JSON as nested dicts and lists in which every scalar stays text, so no number passes through a float.

The one exception is a missing value (JSON's ``null``, or nothing after a YAML key), which is None.
"""

from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any

from exactdp.errors import InvalidModel, TooLarge, quoted, suggestion
from exactdp.memory import gc_paused

MAX_DEPTH = 50
MAX_ALIASED = 2_000_000  # the entries that YAML aliases may add to a file

_OTHER_MEANINGS = {"", "~", "<<", "null", "true", "false", "yes", "no", "on", "off"}


class Block(dict[str, Any]):
    """A YAML mapping, which knows the line where it begins."""

    __slots__ = ("line",)
    line: int


class Folded(str):
    """YAML text whose line breaks were turned into spaces."""


def _repeated(key: str) -> str:
    return f"the key {quoted(key)} is repeated. Remove or rename one."


def _too_deep() -> TooLarge:
    return TooLarge(f"it is nested past the limit of {MAX_DEPTH} levels.", "Look for brackets that are left open.")


def _json_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    entries = dict(pairs)
    if len(entries) < len(pairs):
        raise InvalidModel(_repeated(Counter(key for key, _ in pairs).most_common(1)[0][0]))
    return entries


def _spell_truths(root: list[Any]) -> None:
    """Turn true and false into text, one level at a time."""
    level: list[Any] = [root]
    for _ in range(MAX_DEPTH + 1):
        below = []
        for node in level:
            for key, entry in node.items() if type(node) is dict else enumerate(node):
                if type(entry) is bool:
                    node[key] = str(entry).lower()
                elif type(entry) is not str and entry is not None:
                    below.append(entry)
        level = below
    if level:
        raise _too_deep()


def parse_json(text: str) -> Any:
    """Read JSON.

    >>> parse_json('{"p": [0.10, 1e999, true, null]}')
    {'p': ['0.10', '1e999', 'true', None]}
    """
    import json

    with gc_paused():
        try:
            root = [
                json.loads(text, object_pairs_hook=_json_object, parse_float=str, parse_int=str, parse_constant=str)
            ]
        except json.JSONDecodeError as error:
            raise InvalidModel(
                f"line {error.lineno}, column {error.colno}: this isn't JSON ({error.msg.removesuffix(' at')}).",
                'Check the commas and brackets, and put names and fractions in double quotes, like "1/3".',
            ) from None
        except RecursionError:
            raise _too_deep() from None
        _spell_truths(root)
    return root[0]


class _Composer:
    """Builds the nodes from the parser's events, counting what aliases would expand to."""

    def __init__(self, events: Iterator[Any]) -> None:
        self.events, self.written, self.aliased = events, 0, 0
        self.anchors: dict[str, tuple[Any, int]] = {}

    def node(self, event: Any, depth: int) -> Any:
        kind = type(event).__name__
        self.written += 1
        if kind == "ScalarEvent" and not (event.style or event.tag or event.anchor):  # nearly all of a large file
            return event.value or None
        size = self.written + self.aliased - 1
        node: Any
        if kind == "ScalarEvent":
            node = Folded(event.value) if event.style == ">" else event.value if event.value or event.style else None
        elif kind == "AliasEvent":
            return self.alias(event)
        elif depth >= MAX_DEPTH:
            raise _too_deep()
        elif kind == "MappingStartEvent":
            node = self.mapping(event, depth + 1)
        else:
            node = []
            while type(entry := next(self.events)).__name__ != "SequenceEndEvent":
                node.append(self.node(entry, depth + 1))
        if event.tag is not None and not event.tag.endswith((":str", ":int", ":float", ":map", ":seq")):
            raise InvalidModel(
                f"the tag {quoted(event.tag)} has no meaning here.", "Remove or quote it.", place=_line(event)
            )
        if event.anchor is not None:
            self.anchors[event.anchor] = node, self.written + self.aliased - size
        return node

    def alias(self, event: Any) -> Any:
        if event.anchor not in self.anchors:
            raise InvalidModel(
                f"the alias {quoted('*' + event.anchor)} follows no finished anchor.",
                "Define that first.",
                place=_line(event),
            )
        node, size = self.anchors[event.anchor]
        self.aliased += size
        if self.aliased > MAX_ALIASED:
            raise TooLarge(
                f"aliases expand past the limit of {MAX_ALIASED:,} entries.", "Use fewer.", place=_line(event)
            )
        return node

    def mapping(self, start: Any, depth: int) -> Block:
        block = Block()
        block.line = start.start_mark.line + 1
        merged: list[Any] = []
        while type(event := next(self.events)).__name__ != "MappingEndEvent":
            key, value = self.node(event, depth), self.node(next(self.events), depth)
            if not isinstance(key, str):
                raise InvalidModel(f"a key must be a name, not {quoted(key)}.", "Put it in quotes.", place=_line(event))
            if key in block:
                raise InvalidModel(_repeated(key), place=_line(event))
            if key == "<<" and not getattr(event, "style", None):
                merged += value if isinstance(value, list) else [value]
            else:
                block[key] = value
        for other in merged:
            if not isinstance(other, dict):
                raise InvalidModel(
                    f"<< merges mappings, not {quoted(other)}.", "Write <<: *anchor.", place=_line(start)
                )
            block.update({key: value for key, value in other.items() if key not in block})
        return block


def _line(event: Any) -> str:
    return f"line {event.start_mark.line + 1}"


def parse_yaml(text: str) -> Any:
    """Read YAML.

    >>> parse_yaml("{no: [01, 1:30, 0.10], empty: }")
    {'no': ['01', '1:30', '0.10'], 'empty': None}
    """
    import yaml

    try:
        with gc_paused():
            events = iter(getattr(yaml, "CBaseLoader", yaml.BaseLoader)(text).get_event, None)
            composer, documents = _Composer(events), []
            for event in events:
                if isinstance(event, yaml.NodeEvent) and (document := composer.node(event, 0)) is not None:
                    documents.append(document)
                    if len(documents) > 1:
                        raise InvalidModel("a second document begins.", "Keep one in each file.", place=_line(event))
    except yaml.MarkedYAMLError as error:
        mark, opened = error.problem_mark, error.context_mark
        where = f"line {mark.line + 1}, column {mark.column + 1}: " if mark else ""
        context = f", {error.context} from line {opened.line + 1}" if opened and error.context else ""
        raise InvalidModel(
            f"{where}this isn't YAML ({error.problem}{context}).",
            "Indent with spaces, close each bracket, and put names with punctuation in quotes.",
        ) from None
    except (yaml.YAMLError, UnicodeError) as error:
        raise InvalidModel(f"this isn't YAML ({str(error).splitlines()[0]}).", "Save it as plain UTF-8 text.") from None
    return documents[0] if documents else None


def mapping(node: Any, shape: str, keys: Collection[str] | None = None) -> dict[str, Any]:
    """Check that a node is a mapping, with no keys but these. ``shape`` shows the user a good one."""
    if not isinstance(node, dict):
        raise InvalidModel(f"found {'nothing' if node is None else quoted(node)}.", f"Write it like {shape}.")
    if keys is None:
        return node
    for key in node:
        if key not in keys:
            typed = node[key] is None and (":" in key or key.isdigit())
            hint = "Put a space after each colon, and use decimal points." if typed else suggestion(key, keys)
            raise InvalidModel(f"the key {quoted(key)} is unknown.", hint)
    return node


def scalar(node: Any, what: str) -> str:
    """Check that a node is one name or number."""
    if not isinstance(node, str):
        raise InvalidModel(f"{what} is {'missing' if node is None else quoted(node)}.", "Give one name or number.")
    return node


def json_text(document: dict[str, Any]) -> str:
    """JSON with a line for each entry of the top two levels."""
    import json

    encode = json.JSONEncoder(ensure_ascii=False).encode

    def entry(value: Any) -> str:
        if not (isinstance(value, dict) and value):
            return encode(value)
        return "{\n" + ",\n".join(f"    {encode(key)}: {encode(inner)}" for key, inner in value.items()) + "\n  }"

    return "{\n" + ",\n".join(f"  {encode(key)}: {entry(value)}" for key, value in document.items()) + "\n}\n"


def yaml_text(document: dict[str, Any]) -> str:
    """YAML with a line for each action, or for each of its outcomes where they are listed."""
    import yaml

    scalars: dict[str | None, Any] = {None: yaml.ScalarEvent(None, None, (True, True), "null")}

    def events(node: Any, depth: int) -> list[Any]:
        if isinstance(node, dict):
            found: list[Any] = [yaml.MappingStartEvent(None, None, True, flow_style=depth > 2)]
            for key, value in node.items():
                found += events(key, depth) + events(value, depth + 1)
            return [*found, yaml.MappingEndEvent()]
        if isinstance(node, list):
            start = yaml.SequenceStartEvent(None, None, True, flow_style=depth < 3)
            return [start, *(event for entry in node for event in events(entry, depth + 1)), yaml.SequenceEndEvent()]
        if node not in scalars:
            text = node.encode(errors="backslashreplace").decode()
            scalars[node] = yaml.ScalarEvent(None, None, (text.lower() not in _OTHER_MEANINGS, True), text)
        return [scalars[node]]

    stream = [yaml.StreamStartEvent(), yaml.DocumentStartEvent(), *events(document, 0)]
    stream += [yaml.DocumentEndEvent(), yaml.StreamEndEvent()]
    return str(yaml.emit(stream, Dumper=getattr(yaml, "CDumper", yaml.Dumper), width=120, allow_unicode=True))
