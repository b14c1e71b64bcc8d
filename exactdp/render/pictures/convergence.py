"""A run's exact error at each step, against the bound that the discount gives."""

import math
from typing import Any

from exactdp.algorithms import Run
from exactdp.render.pictures.style import BLUE, GREY, ORANGE, finish
from exactdp.render.views.runs import title, unit

_MOST_POINTS = 400
_CONTRACTING = ("value iteration", "policy evaluation", "policy iteration")  # each step shrinks the error by γ


def _drawable(x: Any) -> float:
    """A logarithmic axis has no room for 0 or infinity."""
    return y if 0 < (y := float(x or 0)) < math.inf else math.nan


def draw(run: Run, ax: Any) -> None:
    last, discount = len(run.steps) - 1, run.mdp.required_discount()
    steps = sorted({*range(0, last, last // _MOST_POINTS + 1), last})
    errors = [run.error_at(k) for k in steps]
    marker = "o" if last <= 40 else None
    ax.plot(steps, list(map(_drawable, errors)), color=BLUE, marker=marker, markersize=4, linewidth=2, label="error")
    if run.method in _CONTRACTING and discount < 1:
        bounds = [_drawable(float(errors[0]) * float(discount) ** k) for k in steps]
        ax.plot(steps, bounds, color=GREY, linestyle="--", label=r"bound: $\gamma^k$ times the first error")
    changes = [_drawable(run.steps[k].delta) for k in steps]
    ax.plot(steps, changes, color=ORANGE, marker=marker, markersize=3, linewidth=1, label="largest change")
    if errors[-1] == 0:
        ax.axvline(steps[errors.index(0)], color=BLUE, linestyle=":", label="exact from here")
    if any(y > 0 for line in ax.lines[:2] for y in line.get_ydata()):
        ax.set_yscale("log")
    ax.locator_params(axis="x", integer=True)
    ax.legend(frameon=False)
    finish(ax, title(run), f"{unit(run)} k", "distance in the sup norm")
