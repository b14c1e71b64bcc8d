"""Printing. A view turns a model or a result into neutral blocks and data, and a printer writes those in one format.

Each view and printer is imported when it is first needed, so that printing a solution never waits for SymPy.
"""

from collections.abc import Iterable
from importlib import import_module
from typing import Literal, get_args

from exactdp.document.blocks import Block, Options
from exactdp.errors import InvalidArgument, TooLarge, quoted, suggestion
from exactdp.memory import gc_paused
from exactdp.model.arguments import read_count
from exactdp.render.printers.terminal import Terminal
from exactdp.render.views import view_of

Format = Literal["table", "json", "csv", "markdown", "latex", "html", "dot"]

DATA_FORMATS = ("json", "csv", "dot")  # these are for programs, and have no room for sentences
_MAX_DECIMALS = 10_000
_PRINTERS = {"markdown": "markdown.Markdown", "latex": "latex.Latex", "html": "html.Html", "notebook": "html.Notebook"}


def render(
    thing: object,
    format: str = "table",
    *,
    explain: bool = False,
    q_values: bool = False,
    decimals: int | None = None,
    width: int | None = None,
) -> str:
    """A model or a result as text. ``explain`` adds the working, and ``q_values`` a table of Q-values.

    ``decimals`` rounds the tables and the working. Given a terminal's ``width``, "table" folds its sentences.
    """
    check_format(format, explain=explain, decimals=decimals)
    with gc_paused():
        return "".join(_pieces(thing, format, Options(explain, q_values), decimals, width)).removesuffix("\n")


def check_format(format: str, *, explain: bool, decimals: int | None = None) -> None:
    """Refuse what can't be printed, which a caller may want to know before any long work."""
    if format not in (*get_args(Format), *_PRINTERS):
        raise InvalidArgument(f"there is no format {quoted(format)}.", suggestion(format, get_args(Format)))
    if explain and format in DATA_FORMATS:
        raise InvalidArgument(f"{format} has no room for the working.", "Explain as table, markdown, latex or html.")
    if decimals is not None and read_count("decimals", decimals) > _MAX_DECIMALS:
        raise TooLarge(f"decimals is past the limit of {_MAX_DECIMALS:,}.", "Ask for fewer, or for exact fractions.")
    if decimals is not None and format in ("json", "dot"):
        raise InvalidArgument(f"{format} is never rounded.", "Leave the decimals out, or choose another format.")


def _pieces(thing: object, format: str, options: Options, decimals: int | None, width: int | None) -> Iterable[str]:
    view = view_of(thing, options)
    if format == "json":
        from exactdp.render.printers import json

        data = view.data(thing)
        return [data] if isinstance(data, str) else json.document(data)
    if format == "csv":
        from exactdp.render.printers import csv

        records = view.records(thing, options)
        return [records] if isinstance(records, str) else csv.document(records, decimals)
    if format == "dot":
        from exactdp.render.graphs import graph

        return graph(thing)
    return printed(view.blocks(thing, options), format, decimals, width)


def printed(
    blocks: Iterable[Block], format: str = "table", decimals: int | None = None, width: int | None = None
) -> Iterable[str]:
    """Blocks in one of the formats for people."""
    if format == "table":
        return Terminal(decimals, width).document(blocks)
    module, name = _PRINTERS[format].split(".")
    text: Iterable[str] = getattr(import_module(f"exactdp.render.printers.{module}"), name)(decimals).document(blocks)
    return text
