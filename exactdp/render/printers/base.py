"""What the formats for people share: how a cell or an equation is spelt, and which columns a table shows."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from exactdp.display import visible
from exactdp.document.blocks import (
    Between,
    Block,
    Cell,
    Digits,
    Equation,
    Figure,
    Formula,
    Heading,
    Name,
    Remark,
    Rounded,
    Table,
    Weight,
    Working,
)
from exactdp.document.figures import ROUNDED_DIGITS, short, to_places
from exactdp.numbers import Value, abbreviated, to_decimal

_NUMBERS = frozenset({int, Fraction, float, Rounded, Figure, Digits, Between})


def _are_decimals_of(exact: Sequence[Cell], cells: Sequence[Cell]) -> bool:
    numbers = (x.number if isinstance(x, Figure) else x for x in exact)
    return all(cell is None or (isinstance(cell, Rounded) and cell.number == x) for x, cell in zip(numbers, cells))


class Column(NamedTuple):
    """A column as it is to be printed. Its first cell is the header."""

    cells: list[str]
    numeric: bool


class Printer(ABC):
    """Prints blocks. A format says how it writes text and numbers, and how it lays out each kind of block."""

    def __init__(self, decimals: int | None = None) -> None:
        self.decimals = decimals

    def text(self, text: str) -> str:
        return visible(text)

    def number(self, written: str) -> str:
        return written

    def remark(self, text: str) -> str:
        return self.text(f"({text})")

    def formula(self, formula: Formula) -> str:
        return self.text(formula.lead + formula.text)

    def cell(self, cell: Cell) -> str:
        if cell is None:
            return ""
        if isinstance(cell, str):
            return self.text(cell)
        if self.decimals is not None and isinstance(cell, Fraction | Figure | Rounded):
            text = to_places(cell if isinstance(cell, Fraction) else cell.number, self.decimals)
            if not isinstance(cell, Rounded) or text.strip("0."):  # a small error mustn't pass for none
                return self.number(text)
        if isinstance(cell, Rounded):
            return self.number(to_decimal(*cell))
        if isinstance(cell, Figure):
            return self.number(short(cell.number) or f"≈{to_decimal(cell.number, ROUNDED_DIGITS)}")
        if isinstance(cell, Digits):
            return self.number(cell.text)
        if isinstance(cell, Between):
            text = self.cell(cell.low)
            return text if text == self.cell(cell.high) else self.cell(cell.low._replace(number=cell.exactly()))
        if isinstance(cell, Formula):
            return self.formula(cell)
        if isinstance(cell, Remark):
            return self.remark(cell.text)
        return self.number(abbreviated(cell))

    def _cells(self, cells: Sequence[Cell]) -> Iterator[str]:
        """A long column often holds one cell many times."""
        texts = {key: self.cell(cell) for key, cell in dict(zip(map(id, cells), cells)).items()}
        return map(texts.__getitem__, map(id, cells))

    def columns(self, table: Table) -> list[Column]:
        """The columns that have something of their own in them."""
        by_column = list(zip(*table.rows))
        return [
            Column([self.text(title), *self._cells(cells)], bool(kinds & _NUMBERS))
            for k, (title, cells) in enumerate(zip(table.header, by_column))
            if (kinds := set(map(type, cells))) != {type(None)}
            and (self.decimals is None or not _are_decimals_of(by_column[k - 1], cells))
        ]

    def name_in_equation(self, name: str) -> str:
        return self.text(name)

    def number_in_equation(self, written: str) -> str:
        return written

    def notation(self, symbols: str) -> str:
        return symbols

    def _written(self, term: Weight | Value) -> tuple[str, bool]:
        """A number in an equation, and whether that is exact."""
        if self.decimals is not None and isinstance(term, Fraction) and term.denominator != 1:
            text, is_exact = to_places(term, self.decimals), 10**self.decimals % term.denominator == 0
            return text.rstrip("0") if is_exact else text, is_exact
        x = term.number if isinstance(term, Weight) else term
        return (exact, True) if (exact := short(x)) else (to_decimal(x, ROUNDED_DIGITS), False)

    def equation(self, equation: Equation) -> str:
        """If a number is rounded, the line says ≈ in place of =."""
        numbers = {k: self._written(term) for k, term in enumerate(equation.terms) if not isinstance(term, str | Name)}
        relation = "=" if all([is_exact for _, is_exact in numbers.values()]) else "≈"
        return "".join(
            self.notation(term.replace("=", relation))
            if isinstance(term, str)
            else self.name_in_equation(term.text)
            if isinstance(term, Name)
            else self.number_in_equation(numbers[k][0])
            for k, term in enumerate(equation.terms)
        )

    @abstractmethod
    def heading(self, text: str) -> str: ...

    @abstractmethod
    def paragraph(self, text: str) -> str: ...

    @abstractmethod
    def table(self, table: Table) -> str: ...

    @abstractmethod
    def working(self, equations: Iterable[Equation]) -> str: ...

    def block(self, block: Block) -> str:
        if isinstance(block, Heading):
            return self.heading(block.text)
        if isinstance(block, Table):
            return self.table(block)
        if isinstance(block, Working):
            return self.working(block.equations)
        return self.paragraph(block)

    def document(self, blocks: Iterable[Block]) -> Iterator[str]:
        """The blocks that aren't empty, with a blank line between them."""
        for k, text in enumerate(filter(None, map(self.block, blocks))):
            yield f"\n{text}\n" if k else f"{text}\n"
