"""Tables as people save them: delimited text, the pages of a workbook, or a list of records."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain, islice
from operator import itemgetter
from typing import NamedTuple

from exactdp.errors import InvalidModel, TooLarge, error_context, quoted
from exactdp.formats.cells import cell_text, doubt, escape_cell, plain_cell, plain_numbers
from exactdp.formats.files import FilePath, decode, read_bytes
from exactdp.memory import gc_paused
from exactdp.model.spelling import heading, is_typo
from exactdp.numbers.reading import MAX_DIGITS

MAX_TITLE_ROWS = 100
MAX_COLUMNS = 10_000

_DELIMITERS = ",;\t|"
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # a ZIP archive, and the container of .xls
INDEX_COLUMN = re.compile(r"|index|unnamed_\d+")
SUMMARY_ROW = re.compile(  # its title, as a heading. Max and Min alone are names.
    r"(class_|grand_)?(totals?|sum|average|avg|mean|median|std?_?dev|standard_deviation|units?|out_of|m(ax|in)imum)"
)


class Page(NamedTuple):
    """Rows that are already cut into cells."""

    rows: list[list[str]]
    unit: str = "row"  # what a message calls one
    first: int = 1  # the number of the first
    name: str = ""


Cells = str | Sequence[Page]  # delimited text, or pages


def csv_text(rows: Iterable[Iterable[str]]) -> str:
    """Rows as CSV, with every cell escaped."""
    known: dict[str, str] = {}

    def written(cell: str) -> str:
        text = escape_cell(cell)
        known[cell] = '"' + text.replace('"', '""') + '"' if re.search(r'[,;"\t\r\n]', text) else text
        return known[cell]

    return "".join([",".join([known[c] if c in known else written(c) for c in row]) + "\n" for row in rows])


class Sheet(NamedTuple):
    """The cells under each heading, without surrounding spaces, and the line on which each row begins."""

    columns: dict[str, list[str]]
    lines: list[int]
    delimiter: str = ","
    unit: str = "line"
    headings: Mapping[str, str] = {}  # each column's heading, as it was written

    def place(self, k: int) -> str:
        """Where the k-th row is."""
        return f"{self.unit} {self.lines[k]}"

    def without_margins(self, keys: Sequence[str], names: Container[str]) -> tuple["Sheet", list[str]]:
        """Leave out a first or last row of units or totals, with a note. Its ``keys`` hold none of the ``names``."""

        def is_margin(k: int) -> bool:
            cells = [self.columns[key][k] for key in keys if key in self.columns]
            titles = list(filter(None, map(heading, cells)))
            has_figures = any(re.search("[0-9]", column[k]) for column in self.columns.values())
            is_summary = all(map(SUMMARY_ROW.fullmatch, titles)) if titles else k == 0 and not has_figures
            return is_summary and not any(cell in names for cell in cells if cell)

        last = len(self.lines) - 1
        if not (margins := list(filter(is_margin, (0, last) if last > 0 else ()))):
            return self, []
        kept = slice(int(0 in margins), last + (last not in margins))
        sheet = self._replace(columns={name: own[kept] for name, own in self.columns.items()}, lines=self.lines[kept])
        return sheet, [f"{self.place(k).capitalize()} was taken for units or totals, and not read." for k in margins]

    def numbers(self, *names: str) -> list[list[str]]:
        """These columns, with decimal commas and thousands separators written as ``parse_number`` reads them."""
        columns = [self.columns[name] for name in names]
        plain = plain_numbers(set().union(*columns), self.delimiter)
        if None in plain.values():
            for k, row in enumerate(zip(*columns)):
                for cell in row:
                    if plain.get(cell, cell) is None:
                        raise doubt(cell).within(self.place(k))
        changed = {cell: text for cell, text in plain.items() if text and text != cell}
        return [[changed.get(cell, cell) for cell in column] if changed else column for column in columns]


class Table(NamedTuple):
    """A header as it was written, and the rows under it."""

    header: list[str]
    rows: list[list[str]]
    lines: list[int]  # of the header, and then of each row
    delimiter: str
    unit: str
    titles: list[tuple[str, str]]  # the place and text of each line above the header, or on another page

    @property
    def place(self) -> str:
        """Where the header is. Records have none."""
        return f"{self.unit} {self.lines[0]}" if self.lines[0] else ""

    def sheet(self, names: Sequence[str]) -> Sheet:
        """The columns under these names, one for each cell of the header. An index and empty rows are passed over."""
        named = [k for k, name in enumerate(names) if not INDEX_COLUMN.fullmatch(name)]
        if named[-1] >= MAX_COLUMNS:
            raise TooLarge(f"the header passes the limit of {MAX_COLUMNS:,} columns.", "Remove some.", self.place)
        for name, count in Counter(names[k] for k in named).items():
            if count > 1:
                both = " and ".join([quoted(self.header[k]) for k in named if names[k] == name][:2])
                raise InvalidModel(
                    f"the header has two columns for {quoted(name)}: {both}.", "Remove or rename one.", self.place
                )
        with gc_paused():
            rows, lines = self._filled_rows(named[0], named[-1] + 1, names)
            plain = (
                cache(plain_cell) if self.delimiter else lambda cell: plain_cell(cell) if type(cell) is str else cell
            )
            columns = {names[k]: list(map(plain, map(itemgetter(k), rows))) for k in named}
        return Sheet(columns, lines, self.delimiter, self.unit, {names[k]: self.header[k] for k in named})

    def sheet_by_position(self) -> Sheet:
        """``sheet``, where headings may repeat or mean nothing yet. The first column counts even without one."""
        return self.sheet([f"column {k}" if cell or not k else "" for k, cell in enumerate(self.header)])

    def _filled_rows(self, first: int, width: int, names: Sequence[str]) -> tuple[list[list[str]], list[int]]:
        """The rows that hold something other than the header again, all of one width, and their lines."""
        gaps = [k for k in range(first, width) if not names[k]]
        is_even = not gaps and set(map(len, self.rows)) == {width}
        if is_even and {"", self.header[first]}.isdisjoint(map(str.strip, map(itemgetter(first), self.rows))):
            return self.rows, self.lines[1 : len(self.rows) + 1]
        rows, lines = [], []
        for row, line in zip(self.rows, self.lines[1:]):
            if not (row[first:] and (row[first].strip() or "".join(row[first:]).strip())) or row == ["```"]:
                continue
            if len(row) != width or gaps:
                row = row + [""] * (width - len(row))
                if stray := next(filter(str.strip, [row[k] for k in gaps] + row[width:]), None):
                    raise self._stray(stray).within(f"{self.unit} {line}")
            if row[first].strip() != self.header[first] or list(map(plain_cell, row[:width])) != self.header[:width]:
                rows.append(row)
                lines.append(line)
        return rows, lines

    def _stray(self, cell: str) -> InvalidModel:
        quoting = f"put quotes around any cell that holds {self.delimiter!r}, such as a decimal comma"
        fix = (
            f"Give its column one or, if the row has shifted, {quoting}." if self.delimiter else "Give its column one."
        )
        return InvalidModel(f"{quoted(cell)} stands under no heading.", fix)


def cells_of(data: bytes) -> Cells:
    """The pages of a workbook, or else text."""
    if data.startswith(_WORKBOOK_SIGNATURES):
        from exactdp.formats.workbooks import read_workbook

        return [Page(rows, f"sheet {quoted(name)}, row", name=name) for name, rows in read_workbook(data).items()]
    return decode(data)


def load_cells(path: FilePath) -> Cells:
    """``cells_of`` a file. Errors name the file."""
    data = read_bytes(path)
    with error_context(str(path)):
        return cells_of(data)


def record_cells(records: Sequence[Mapping[str, object]]) -> Cells:
    """A list of records, such as JSON's, whose keys make the header."""
    keys = list(dict.fromkeys(chain.from_iterable(records)))
    if len(keys) > MAX_COLUMNS:
        raise TooLarge(f"the records have more than the limit of {MAX_COLUMNS:,} keys.", "Give them the same keys.")
    return [Page([keys, *([cell_text(record.get(key)) for key in keys] for record in records)], "record", 0)]


def _first_lines(text: str) -> Iterator[str]:
    return islice(io.StringIO(text[:1_000_000], newline=""), MAX_TITLE_ROWS + 1)


def cut_line(line: str, delimiter: str) -> list[str]:
    """The cells of one line."""
    return list(map(plain_cell, next(csv.reader([line[:100_000]], delimiter=delimiter, skipinitialspace=True), [])))


def _rows(text: str, delimiter: str, above: int) -> tuple[list[list[str]], list[int]]:
    """The header and the rows under it, and their lines."""
    below = chain(islice(io.StringIO(text, newline=""), above, None), ["\n"])  # only an open quote swallows this line
    reader = csv.reader(below, delimiter=delimiter, skipinitialspace=True)
    rows, lines = [], [above + 1]
    limit = csv.field_size_limit(max(csv.field_size_limit(), 4 * MAX_DIGITS))
    try:
        for row in reader:
            rows.append(row)
            lines.append(above + reader.line_num + 1)
    except csv.Error as error:
        raise InvalidModel(
            f"this isn't CSV ({error}).", "Look for a quote left open.", place=f"line {lines[-1]}"
        ) from None
    finally:
        csv.field_size_limit(limit)
    if rows[-1]:
        raise InvalidModel("a quote is left open.", "Close it, or remove it.", place=f"line {lines[-2]}")
    if delimiter == " ":  # one at the end of a line begins no cell
        rows = [row[:-1] if row and not row[-1] else row for row in rows]
    return rows[:-1], lines


def _has_row_names(rows: list[list[str]], delimiter: str, line: str) -> bool:
    """R numbers the rows, and gives that column no cell in the header. A decimal comma also makes a cell too many."""
    header, *body = filter(None, rows)
    numbers = {row[0] for row in body if len(row) == len(header) + 1 and row[0].isdecimal() and row[-1]}
    return len(numbers) == len(body) > 0 and (delimiter != "," or line.startswith('"'))


def _table_in_text(text: str, delimiters: str, is_header: Callable[[list[str]], bool]) -> Table | None:
    titles: list[tuple[str, str]] = []
    for above, line in enumerate(_first_lines(text)):
        for delimiter in delimiters:
            if is_header(cut_line(line, delimiter)):
                with gc_paused():
                    rows, lines = _rows(text, delimiter, above)
                is_short = len(rows) > 1 and len(rows[1]) > len(rows[0]) and _has_row_names(rows, delimiter, line)
                return Table(
                    [""] * is_short + list(map(plain_cell, rows[0])), rows[1:], lines, delimiter, "line", titles
                )
        titles.append((f"line {above + 1}", line))
    return None


def _titles(page: Page, count: int) -> list[tuple[str, str]]:
    return [(f"{page.unit} {k}", "\t".join(row)) for k, row in enumerate(page.rows[:count], page.first)]


def _table_in_pages(pages: Sequence[Page], is_header: Callable[[list[str]], bool]) -> Table | None:
    tables: dict[str, Table] = {}
    others: list[tuple[str, str]] = []
    for page in pages:
        headers = (list(map(plain_cell, row)) for row in page.rows[: MAX_TITLE_ROWS + 1 if page.first else 1])
        for above, header in enumerate(headers):
            if is_header(header):
                lines = list(range(page.first + above, page.first + len(page.rows)))
                tables[page.name] = Table(header, page.rows[above + 1 :], lines, "", page.unit, _titles(page, above))
                break
        else:
            others += _titles(page, MAX_TITLE_ROWS)
    if len(tables) > 1:
        raise InvalidModel(
            f"the sheets {quoted(list(tables))} each hold such a table.", "Hide all but one, or save that one as CSV."
        )
    return next((table._replace(titles=table.titles + others) for table in tables.values()), None)


def openings(cells: Cells) -> Iterator[list[list[str]]]:
    """The first rows of each page, or of a text as each delimiter cuts them."""
    if isinstance(cells, str):
        lines = list(_first_lines(cells))
        for delimiter in _DELIMITERS + " ":
            if any(delimiter in line for line in lines):
                yield [cut_line(line, delimiter) for line in lines]
    else:
        yield from ([list(map(plain_cell, row)) for row in page.rows[: MAX_TITLE_ROWS + 1]] for page in cells)


def find_table(cells: Cells, is_header: Callable[[list[str]], bool]) -> Table | None:
    """The table under the first row that passes this test. In text, that row also tells the delimiter."""
    if not isinstance(cells, str):
        return _table_in_pages(cells, is_header)
    return _table_in_text(cells, _DELIMITERS, is_header) or _table_in_text(cells, " ", is_header)


def read_sheet(cells: Cells, required: Sequence[str], name_of: Callable[[str], str] = heading) -> Sheet:
    """Read the table whose header has all the ``required`` columns. ``name_of`` reads a heading.

    >>> sheet = read_sheet("My answers\\n;State;Value;\\n0;a;0,5\\n", ["state"])
    >>> sheet.columns, sheet.lines, sheet.numbers("value")
    ({'state': ['a'], 'value': ['0,5']}, [3], [['0.5']])
    """

    def with_at_least(count: int) -> Table | None:
        return find_table(cells, lambda header: len(set(required) & set(map(name_of, header))) >= count)

    if table := with_at_least(len(required)):
        return table.sheet(list(map(name_of, table.header)))
    wanted = ",".join(required)
    if not (cells.strip() if isinstance(cells, str) else any(page.rows for page in cells)):
        raise InvalidModel("the file is empty.", f"Begin it with the header {wanted}.")
    if not (table := with_at_least(1 + (len(required) > 2))):  # one may be a cell that only looks like a heading
        raise InvalidModel("no header was found.", f"Put the line {wanted} above the rows.")
    found = list(map(name_of, table.header))
    missing = next(name for name in required if name not in found)
    spare = [cell for cell, name in zip(table.header, found) if name not in required]
    misspelt = [cell for cell in spare if is_typo(heading(cell), missing)]
    fix = f"Rename {quoted(misspelt[0])}" if misspelt else "Add it, or rename the column that holds it"
    raise InvalidModel(f"the header has no column {missing!r}.", f"{fix}, so that it has {wanted}.", table.place)
