"""The table of file formats. To add one, write a function from a ``Source`` to ``Contents``, and list it here."""

import re
from importlib import import_module
from typing import NamedTuple

from exactdp.formats.contents import Contents
from exactdp.formats.files import kind_of
from exactdp.formats.source import Source

_OPENING = 20_000  # the bytes in which a format must show itself


class Reader(NamedTuple):
    """How to know one format, and where to find its reader."""

    function: str  # "module.name" under exactdp.formats. It is imported when needed, which a small job notices.
    suffixes: tuple[str, ...]
    line: str = ""  # a pattern for the start of a line that only this format has, where the suffix doesn't tell

    def read(self, source: Source) -> Contents:
        """What the file says."""
        module, _, name = self.function.rpartition(".")
        contents: Contents = getattr(import_module(f"exactdp.formats.{module}"), name)(source)
        return contents


RECORDS = Reader("records.read_table_file", (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods"))
READERS = (
    Reader("structured.read_json", (".json",), r'\A\s*(?:\[\s*)?\{\s*"'),
    Reader("planner.read_planner", (), r"numStates[ \t]"),
    Reader(
        "cassandra.read_cassandra",
        (".pomdp", ".dpomdp"),
        r"values\s*:\s*(?:reward|cost)\b|T\s*:\s*(?:[*\w-]+\s*:|[*a-zA-Z0][\w-]*\s+[0-9iu])",
    ),
    Reader("structured.read_yaml", (".yaml", ".yml"), r"(?:states|grid):[ \t]*(?:\{|(?:#.*)?\n+[ \t])"),
    Reader("drn.read_drn", (".drn",), r"@type:"),
    Reader("prism.read_prism", (".prism", ".pm", ".nm", ".sm", ".jani"), r"(?:end)?module\b(?![ \t]*[,;])"),
    Reader(
        "explicit.read_explicit",
        (".tra", ".pexp", ".lab", ".sta", ".srew", ".trew"),
        r"# Transitions \([A-Z]+\)\s+[0-9]+ [0-9]",
    ),
    Reader("variables.read_npz", (".npz",)),
    Reader("variables.read_mat", (".mat",)),
    RECORDS,
)


def reader_for(source: Source) -> Reader:
    """The reader that the file's suffix names, or else the first that knows one of its lines."""
    for reader in READERS:
        if kind_of(source.path) in reader.suffixes:
            return reader
    from exactdp.formats.headings import has_full_header

    # The patterns are ASCII, so the encoding plays no part.
    opening = source.data[:_OPENING].decode("ascii", "ignore").replace("\0", "").replace("\r", "\n")
    for reader in READERS:
        if reader.line and re.search(rf"^[ \t]*(?:{reader.line})", opening, re.MULTILINE):
            return RECORDS if has_full_header(opening) else reader  # a table's title may say anything
    return RECORDS
