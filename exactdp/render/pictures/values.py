"""Each state's figure and actions: on the map of a grid world, and otherwise as bars."""

import math
from collections.abc import Mapping
from typing import Any

from exactdp.model import MDP, State
from exactdp.model.draft import PAYOFF
from exactdp.numbers import Value, to_decimal
from exactdp.render.overview import Actions, overview
from exactdp.render.pictures import grids
from exactdp.render.pictures.style import BLUE, MOST_NAMES, ORANGE, finish, literal, name_the_ticks
from exactdp.render.views.common import sentence

_MOST_LABELLED = 12


def _dots(mdp: MDP, actions: Actions, ax: Any) -> None:
    """A dot for each action to show, against a second axis that lists the actions."""
    names = list(dict.fromkeys(name for own in mdp.numbered.action_names for name in own if name is not PAYOFF))
    if len(names) < 2 or not actions:
        return
    heights, right = {name: k for k, name in enumerate(names)}, ax.twinx()
    dots = [(mdp.numbered.index(state), heights[action]) for state, own in actions.items() for action in own]
    right.scatter([x for x, _ in dots], [y for _, y in dots], s=9, color=ORANGE)
    name_the_ticks(right, names, vertical=True)
    right.set_ylabel("action (dots)", color=ORANGE)
    right.spines["top"].set_visible(False)


def _bars(mdp: MDP, values: Mapping[State, Value], actions: Actions, ax: Any) -> None:
    heights = [x if math.isfinite(x) else math.nan for x in map(float, values.values())]
    name_the_ticks(ax, list(values))
    if len(heights) > MOST_NAMES:
        ax.plot(heights, color=BLUE, drawstyle="steps-mid")
        _dots(mdp, actions, ax)
        return
    bars = ax.bar(range(len(heights)), [0 if math.isnan(x) else x for x in heights], color=BLUE, width=0.6)
    labels = [
        "\n".join([to_decimal(x, 4), *map(literal, actions.get(state, ())[:4])])
        + "\n…" * (len(actions.get(state, ())) > 4)
        if len(heights) <= _MOST_LABELLED
        else to_decimal(x) * isinstance(x, float)
        for state, x in values.items()
    ]
    ax.bar_label(bars, labels, padding=3, fontsize=9)
    ax.margins(y=0.2)


def draw(result: Any, ax: Any) -> None:
    mdp, (title, figures, actions, quantity) = result.mdp, overview(result)
    if mdp.cells and figures.keys() >= mdp.cells.keys():
        grids.draw(mdp, figures, actions, ax)
        finish(ax, sentence(title))
    else:
        _bars(mdp, figures, actions, ax)
        finish(ax, sentence(title), "state", quantity)
