"""Figures by state on where a policy goes: a distribution, passage times or a variance."""

from collections.abc import Iterator
from typing import Any

from exactdp.chains.results import ChainResult
from exactdp.document.blocks import Block, Heading, Options, Row, Table
from exactdp.render.views import common


def framed(result: ChainResult, table: Table, options: Options) -> Iterator[Block]:
    """The table, between its heading and any notes and working."""
    yield Heading(common.sentence(result.quantity()))
    yield table
    yield from common.notes(result.notes)
    if options.explain:
        yield Heading("The check")
        yield from result.explanation()


def _rows(result: ChainResult) -> Iterator[Row]:
    columns = list(result.columns.values())
    return ((str(s), *common.with_decimals([own[s] for own in columns])) for s in columns[0])


def blocks(result: ChainResult, options: Options) -> Iterator[Block]:
    header = ["state", *common.decimal_headings(result.columns)]
    return framed(result, Table(header, _rows(result)), options)


def data(result: ChainResult) -> dict[str, Any]:
    return result.data() | {"notes": result.notes}


def records(result: ChainResult, _options: Options) -> Table:
    names = list(result.columns)
    titles = (title for name in names for title in (name, f"{name}_decimal" if len(names) > 1 else "decimal"))
    return Table(["state", *titles], _rows(result))
