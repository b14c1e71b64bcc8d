"""LaTeX to paste into a document. It needs no package."""

import re
from collections.abc import Iterable

from exactdp.display import visible
from exactdp.document.blocks import Equation, Formula, Table
from exactdp.render.printers.base import Column, Printer

_ROWS_PER_PAGE = 26  # a tabular can't break across pages
_PAGE_WIDTH = 66  # in characters, of the narrowest usual page: the article class at 10 points
_GAP = 2.4  # between columns: 12 points, where a digit has 5
_WIDEST = 28  # a wider column folds its cells

_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon "
    "phi chi psi omega"
)
_SYMBOLS = {
    **dict(zip("αβγδεζηθικλμνξπρστυφχψω", _GREEK.split())),
    **dict(zip("ΓΔΘΛΞΠΣΦΨΩ", ["Gamma", "Delta", "Theta", "Lambda", "Xi", "Pi", "Sigma", "Phi", "Psi", "Omega"])),
    **dict(zip("←↑→↓", ["leftarrow", "uparrow", "rightarrow", "downarrow"])),
    **dict(zip("·×±≈≠≤≥∞‖…", ["cdot", "times", "pm", "approx", "neq", "leq", "geq", "infty", "Vert", "ldots"])),
}
_MATH = str.maketrans({"−": "-", **{symbol: f"\\{name} " for symbol, name in _SYMBOLS.items()}})
_TEXT = str.maketrans(
    {
        **{symbol: f"$\\{name}$" for symbol, name in _SYMBOLS.items()},
        **{special: f"\\{special}" for special in "#$%&_{}"},
        **{special: f"{{{special}}}" for special in "[]*"},  # these would be read as options of the \\ before them
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        '"': r"\texttt{\char34}",
        "−": "$-$",
    }
)
_AS_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_LIGATURE = re.compile(r"([-'])(?=\1)")


def _length(cell: str) -> int:
    """About how many characters wide a cell is set. A fraction is as wide as its longer part, in smaller type."""
    stacked = re.sub(r"\\frac{(\d+)}{(\d+)}", lambda parts: "0" * (max(map(len, parts.groups())) * 4 // 5), cell)
    stacked = re.sub(r"\\(left|right)arrow", "00", stacked)
    return len(re.sub(r"\\(mbox|textit|emph|frac|left|right|scriptsize)|[{}$^]|(?<=\\[a-z])[a-z]+|\\", "", stacked))


def _width(column: Column) -> int:
    """Digits are all as wide, so a long column has few shapes to measure."""
    shapes = set("\n".join(set(column.cells)).encode().translate(_AS_ZEROS).decode().split("\n"))
    return min(max(map(_length, shapes)), _WIDEST)


def _alignment(column: Column) -> str:
    if _width(column) < _WIDEST:
        return "r" if column.numeric else "l"
    return rf"p{{{_WIDEST / _PAGE_WIDTH:.2f}\linewidth}}"


def _tabulars(columns: list[Column]) -> str:
    header, *rows = (" & ".join(row) + r" \\" for row in zip(*(column.cells for column in columns)))
    layout = "".join(map(_alignment, columns))
    start = [r"{\par\medskip\centering\renewcommand{\arraystretch}{1.45}", rf"\begin{{tabular}}{{{layout}}}"]
    return "\n".join(
        "\n".join([*start, header, r"\hline", *rows[k : k + _ROWS_PER_PAGE], r"\end{tabular}", r"\par}\bigskip"])
        for k in range(0, len(rows), _ROWS_PER_PAGE)
    )


class Latex(Printer):
    def text(self, text: str) -> str:
        if text.isascii() and text.isalnum():
            return text
        return _LIGATURE.sub(r"\1{}", visible(text).translate(_TEXT))

    def number(self, written: str) -> str:
        return f"${self.number_in_equation(written)}$"

    def remark(self, text: str) -> str:
        return rf"\emph{{{self.text(text)}}}"

    def formula(self, formula: Formula) -> str:
        from exactdp.document.formulas import formula_latex

        written = formula_latex(formula.expression, lambda name: self._symbol(formula.spellings.get(name, name)))
        return f"{formula.lead}${written}$"

    def _symbol(self, name: str) -> str:
        if name in _SYMBOLS.values() or name in _SYMBOLS:
            return f"\\{_SYMBOLS.get(name, name)}"
        if len(name) == 1 and name.isascii() and name.isalpha():
            return name
        return rf"\mbox{{\textit{{{self.text(name)}}}}}"

    def name_in_equation(self, name: str) -> str:
        return rf"\mbox{{{self.text(name)}}}"

    def number_in_equation(self, written: str) -> str:
        if not written.strip("-.0123456789"):
            return written
        if "/" in written:
            top, bottom = written.removeprefix("-").split("/")
            written = rf"{'-' * written.startswith('-')}\frac{{{top}}}{{{bottom}}}"
        elif "digits" not in written:
            written = re.sub(r"e\+?(-?\d+)", r" × 10^{\1}", written)
        return written.replace("(", r"\mbox{\scriptsize(").replace(")", ")}").replace("inf", "∞").translate(_MATH)

    def notation(self, symbols: str) -> str:
        return re.sub(r"max|min", r"\\\g<0>", symbols).translate(_MATH)

    def heading(self, text: str) -> str:
        return rf"\par\medskip\noindent\textbf{{{self.text(text)}}}\par\nopagebreak"

    def paragraph(self, text: str) -> str:
        return rf"\noindent {self.text(text)}\par"

    def table(self, table: Table) -> str:
        """A long table continues below, and so does a wide one, with its first column repeated."""
        columns = self.columns(table)
        if not columns:
            return ""
        parts, room = [[columns[0]]], float(_PAGE_WIDTH - _width(columns[0]))
        for column in columns[1:]:
            if (room := room - _GAP - _width(column)) < 0 and len(parts[-1]) > 1:
                parts.append([columns[0]])
                room = _PAGE_WIDTH - _width(columns[0]) - _GAP - _width(column)
            parts[-1].append(column)
        return "\n".join(map(_tabulars, parts))

    def working(self, equations: Iterable[Equation]) -> str:
        lines = [f"${self.equation(e)}${self._mark(e.remark)}" for e in equations]
        return "\\begin{flushleft}\n" + " \\\\[0.7ex]\n".join(lines) + "\n\\end{flushleft}" if lines else ""

    def _mark(self, remark: str) -> str:
        return remark and rf"\quad\mbox{{$\leftarrow$ \textbf{{{self.text(remark)}}}}}"
