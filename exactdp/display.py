"""What models and results share: they can't be changed, and they can show themselves.

Showing is the job of ``exactdp.render``, a higher layer, so this is the one place that looks it up when called.
"""

from importlib import import_module
from typing import Any


class Displayable:
    """Adds printing in each format, and a picture."""

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"{type(self).__name__} is immutable, so {name!r} can't be set.")

    def __delattr__(self, name: str) -> None:
        raise AttributeError(f"{type(self).__name__} is immutable, so {name!r} can't be deleted.")

    def render(self, format: str = "table", *, explain: bool = False, q_values: bool = False) -> str:
        """This as ``table``, ``json``, ``csv``, ``markdown``, ``latex``, ``html`` or ``dot``."""
        return str(import_module("exactdp.render").render(self, format, explain=explain, q_values=q_values))

    def plot(self, ax: Any = None) -> Any:
        """Draw this on matplotlib axes, new ones by default, and return them."""
        return import_module("exactdp.render.plots").plot(self, ax)

    def __str__(self) -> str:
        return self.render()

    def _repr_html_(self) -> str:
        return self.render("notebook")
