"""The neutral form of a result: a few tables, sentences and equations, which every output format can print.

A plain ``str`` is text, and each format escapes it. A ``Fraction`` or an infinity prints as a fraction.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from exactdp.numbers import Value


class Options(NamedTuple):
    """What to show beyond the answer itself."""

    explain: bool = False
    q_values: bool = False


class Rounded(NamedTuple):
    """A number as a short decimal."""

    number: Value
    digits: int = 6


class Figure(NamedTuple):
    """A number in whichever form reads best: 8.312, 625/17, or visibly rounded when it is long."""

    number: Value


class Digits(NamedTuple):
    """A number that is already written out. A frame holds ``exact`` in its place, if that is given."""

    text: str
    exact: Fraction | None = None


class Between(NamedTuple):
    """A number that lies between two others. It is worked out only if those don't print alike."""

    low: Figure | Rounded
    high: Figure | Rounded
    exactly: Callable[[], Value]


class Formula(NamedTuple):
    """A SymPy expression, with any words that lead up to it, and any other spellings of its symbols."""

    expression: Any
    lead: str = ""
    spellings: Mapping[str, str] = {}

    @property
    def text(self) -> str:
        """The expression in Python's notation."""
        from exactdp.document.formulas import formula_text

        return formula_text(self.expression, lambda name: self.spellings.get(name, name))


class Remark(NamedTuple):
    """A word of our own, such as "terminal", in a column of users' names."""

    text: str


Cell = str | int | Value | Rounded | Figure | Between | Digits | Formula | Remark | None
Row = Sequence[Cell]


class Table(NamedTuple):
    """Rows are made as they are read, so that showing the top of a large table costs little."""

    header: Sequence[str]
    rows: Iterable[Row]


class Heading(NamedTuple):
    """The title of what follows."""

    text: str


class Name(NamedTuple):
    """A user's name within an equation, where a plain ``str`` is notation."""

    text: str


class Weight(NamedTuple):
    """A probability or a discount within an equation, which stays exact when values are rounded."""

    number: Fraction


Term = str | Name | Weight | Value


class Equation(NamedTuple):
    """One line of working."""

    terms: Sequence[Term]
    remark: str = ""


class Working(NamedTuple):
    """Equations that belong together."""

    equations: Iterable[Equation]


Block = str | Heading | Table | Working


def listed(names: Sequence[object], most: int = 8) -> str:
    """
    >>> listed("abcd", most=2)
    'a, b and 2 more'
    """
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(str, names[:most])) + rest


def grouped(key: Cell, rows: Iterable[Row]) -> Iterable[Row]:
    """Put ``key`` in front of the first row, and a blank in front of the others."""
    return ((None if k else key, *row) for k, row in enumerate(rows))
