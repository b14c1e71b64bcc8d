"""GitHub's Markdown."""

import re
from collections.abc import Iterable

from exactdp.display import visible
from exactdp.document.blocks import Equation, Formula, Table
from exactdp.render.printers.base import Printer
from exactdp.render.printers.terminal import padded

# Markup, then what would make an emoji or a link of a name, then what would begin a list.
_SPECIAL = re.compile(r"[\\`*_\[\]<>|~&$#@]|:(?=\S)|(?<=www)\.|^[-+](?= )")


class Markdown(Printer):
    def text(self, text: str) -> str:
        return _SPECIAL.sub(r"\\\g<0>", visible(text))

    def remark(self, text: str) -> str:
        return f"*{self.text(text)}*"

    def formula(self, formula: Formula) -> str:
        return f"{formula.lead}`{formula.text.replace('|', 'or')}`"

    def heading(self, text: str) -> str:
        return f"**{self.text(text).strip()}**"

    def paragraph(self, text: str) -> str:
        return self.text(text)

    def table(self, table: Table) -> str:
        columns = []
        for column in self.columns(table):
            header, *cells = padded(column, least=3)
            dashes = "-" * (len(header) - 1)
            columns.append([header, f"{dashes}:" if column.numeric else f":{dashes}", *cells])
        return "\n".join(f"| {' | '.join(row)} |" for row in zip(*columns))

    def working(self, equations: Iterable[Equation]) -> str:
        return "\n".join(f"- {self.equation(e)}{e.remark and f' ← **{self.text(e.remark)}**'}" for e in equations)
