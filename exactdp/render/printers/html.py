"""HTML to put in a page, and its abbreviated form for notebooks."""

from collections.abc import Iterable, Iterator
from html import escape
from itertools import islice

from exactdp.display import visible
from exactdp.document.blocks import Block, Equation, Table
from exactdp.render.printers.base import Printer

_NOTEBOOK_ROWS = 30
_NOTEBOOK_BLOCKS = 40


class Html(Printer):
    def text(self, text: str) -> str:
        return _escaped(visible(text))

    def number(self, written: str) -> str:
        return _escaped(written)

    def notation(self, symbols: str) -> str:
        return _escaped(symbols)

    def remark(self, text: str) -> str:
        return f"<em>{self.text(text)}</em>"

    def heading(self, text: str) -> str:
        return f"<p><strong>{self.text(text)}</strong></p>"

    def paragraph(self, text: str) -> str:
        return f"<p>{self.text(text)}</p>"

    def table(self, table: Table) -> str:
        columns = []
        for (header, *cells), numeric in self.columns(table):
            style = f'style="text-align:{"right" if numeric else "left"};padding:.2em .7em'
            top = f'<th {style};border-bottom:1px solid">{header}</th>'
            columns.append([top, *(f'<td {style}">{cell}</td>' for cell in cells)])
        if not columns:
            return ""
        header, *rows = (f"<tr>{''.join(row)}</tr>" for row in zip(*columns))
        start = '<table style="border-collapse:collapse;white-space:nowrap;margin:1em 0">'
        return "\n".join([start, f"<thead>{header}</thead>", "<tbody>", *rows, "</tbody>", "</table>"])

    def working(self, equations: Iterable[Equation]) -> str:
        lines = [self.equation(e) + (e.remark and f" <strong>&larr; {self.text(e.remark)}</strong>") for e in equations]
        return '<p style="margin-left:1.5em;line-height:1.6">' + "<br>\n".join(lines) + "</p>" if lines else ""

    def document(self, blocks: Iterable[Block]) -> Iterator[str]:
        # MathJax, which notebooks run over their output, would take $x$ in a name for a formula.
        yield '<div class="exactdp tex2jax_ignore mathjax_ignore" style="overflow-x:auto">\n'
        yield from super().document(blocks)
        yield "</div>\n"


class Notebook(Html):
    """Shows the top of anything long, and says so."""

    def _cut(self, html: str, rest: Iterator[object]) -> str:
        return html if next(rest, None) is None else f"{html}\n{self.paragraph(_CUT)}"

    def table(self, table: Table) -> str:
        rows = iter(table.rows)
        return self._cut(super().table(Table(table.header, islice(rows, _NOTEBOOK_ROWS))), rows)

    def working(self, equations: Iterable[Equation]) -> str:
        equations = iter(equations)
        return self._cut(super().working(islice(equations, _NOTEBOOK_ROWS)), equations)

    def document(self, blocks: Iterable[Block]) -> Iterator[str]:
        return super().document(
            block if k < _NOTEBOOK_BLOCKS else _CUT for k, block in zip(range(_NOTEBOOK_BLOCKS + 1), blocks)
        )


_CUT = "… abbreviated. print() shows it all."


def _escaped(text: str) -> str:
    """In ASCII, so that it reads the same in a page of any encoding."""
    return escape(text).encode("ascii", "xmlcharrefreplace").decode()
