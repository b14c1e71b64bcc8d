"""What models and results share: they can't be changed, and they can show themselves.

Showing is the job of ``exactdp.render``, a higher layer, so this is the one place that looks it up when called.
"""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas

_SIGNS = {"−": "-", "─": "-", "≈": "~", "≤": "<=", "≥": ">=", "≠": "!=", "∞": "inf", "‖": "||", "…": "...", "·": "*"}
_ARROWS = {"←": "<", "→": ">", "↑": "^", "↓": "v"}
_IN_ASCII = _SIGNS | _ARROWS | {"Σ": "sum", "γ": "gamma", "α": "alpha", "ε": "eps", "π": "pi", "τ": "tau"}


def printable(text: str, encoding: str = "") -> str:
    """``print`` raises on a character that its stream lacks, as a redirected one on Windows lacks most.

    >>> printable("γ ≈ 0.9 in café 東", "cp1252")
    'gamma ~ 0.9 in café \\\\u6771'
    """
    encoding = encoding or getattr(sys.stdout, "encoding", None) or "utf-8"
    lacking = {ord(symbol): plain for symbol, plain in _IN_ASCII.items() if not symbol.encode(encoding, "ignore")}
    return text.translate(lacking).encode(encoding, "backslashreplace").decode(encoding)


def visible(text: str) -> str:
    r"""Write control characters as escapes, so that a name can't move the cursor or break a line.

    >>> print(visible("a\x1b[2J\n"))
    a\x1b[2J\n
    """
    return text if text.isprintable() else "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


class Displayable:
    """Adds printing in each format, and a picture."""

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"{type(self).__name__} is immutable, so {name!r} can't be set.")

    def __delattr__(self, name: str) -> None:
        raise AttributeError(f"{type(self).__name__} is immutable, so {name!r} can't be deleted.")

    def render(
        self, format: str = "table", *, explain: bool = False, q_values: bool = False, decimals: int | None = None
    ) -> str:
        """This as ``table``, ``json``, ``csv``, ``markdown``, ``latex``, ``html`` or ``dot``."""
        render = import_module("exactdp.render").render
        return str(render(self, format, explain=explain, q_values=q_values, decimals=decimals))

    def plot(self, ax: Any = None) -> Any:
        """Draw this on matplotlib axes, new ones by default, and return them."""
        return import_module("exactdp.render.plots").plot(self, ax)

    def to_frame(self, *, q_values: bool = False) -> "pandas.DataFrame":
        """This as a pandas DataFrame, with exact fractions beside their decimals."""
        return import_module("exactdp.render.frames").frame(self, q_values)

    def __str__(self) -> str:
        return printable(self.render())

    def _repr_html_(self) -> str:
        return self.render("notebook")
