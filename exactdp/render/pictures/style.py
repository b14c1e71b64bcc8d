"""The look that the pictures share."""

import textwrap
from collections.abc import Sequence
from typing import Any

from exactdp.display import visible

BLUE, ORANGE, GREY = "#0b6bcb", "#d9730d", "#6b7280"
MOST_NAMES = 30  # along an axis


def literal(name: object) -> str:
    """A name that matplotlib won't take for a formula."""
    return visible(str(name)).replace("$", r"\$")


def finish(ax: Any, title: str, x: str = "", y: str = "") -> None:
    """Name the picture and its axes, and leave out the frame."""
    ax.set_title(textwrap.fill(literal(title), 70), loc="left", fontsize=11)
    ax.set(xlabel=literal(x), ylabel=literal(y))
    ax.spines[["top", "right"]].set_visible(False)


def name_the_ticks(ax: Any, names: Sequence[object], *, vertical: bool = False) -> None:
    """Label positions 0, 1, … with names, or with a selection of many."""
    positions = range(0, len(names), 1 if len(names) <= MOST_NAMES else -((1 - len(names)) // 10))
    labels = [literal(names[k]) for k in positions]
    slanted = {"rotation": 45, "ha": "right"} if not vertical and sum(map(len, labels)) > 55 else {}
    (ax.yaxis if vertical else ax.xaxis).set_ticks(positions, labels, **slanted)
