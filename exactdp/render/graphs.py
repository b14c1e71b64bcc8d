"""A model as a Graphviz graph: a node for each state, and a dot wherever chance takes over."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import chain
from typing import Any

from exactdp.display import visible
from exactdp.document.figures import phrase, roughly
from exactdp.errors import InvalidArgument
from exactdp.model import END, MDP, ActionName, State
from exactdp.model.mdp import require_stationary
from exactdp.model.parameters import Formula
from exactdp.render.overview import Actions, overview
from exactdp.render.views import BY_STATE, enclosures, kind_of

_MARKED = ', color="#0b6bcb", fontcolor="#0b6bcb", penwidth=2.2'
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})  # Graphviz expands entities even in plain labels


def _label(*lines: object) -> str:
    return 'label="' + "\\n".join(visible(str(line)).translate(_ESCAPES) for line in lines if line != "") + '"'


def _number(x: Formula) -> str:
    return phrase(x) if isinstance(x, Fraction) else str(x)


def _reward(x: Formula) -> str:
    return "" if x == 0 else f"r = {_number(x)}"


def _action(mdp: MDP, state: State, action: ActionName, dot: str, style: str) -> Iterator[str]:
    outcomes = [outcome for outcome in mdp.outcomes(state, action) if outcome[0] != 0]
    rewards = {r for _, _, r in outcomes}
    shared = _reward(rewards.pop()) if len(rewards) == 1 else None
    start, label = f"s{mdp.numbered.index(state)}", _label(action, shared or "")
    targets = ["end" if t is END else f"s{mdp.numbered.index(t)}" for _, t, _ in outcomes]
    if len(outcomes) == 1:
        yield f"{start} -> {targets[0]} [{label}{style}]"
        return
    yield f"{dot} [shape=point, width=0.09{style}]"
    yield f"{start} -> {dot} [{label}, arrowhead=none{style}]"
    for (p, _, r), target in zip(outcomes, targets):
        yield f"{dot} -> {target} [{_label(_number(p), _reward(r) if shared is None else '')}, style=dashed{style}]"


def _statements(mdp: MDP, figures: Mapping[State, Any], marked: Actions) -> Iterator[str]:
    yield "graph [rankdir=LR, nodesep=0.5]"
    yield 'node [fontname="Helvetica"]'
    yield 'edge [fontname="Helvetica", fontsize=11, color="#777777", fontcolor="#555555"]'
    if mdp.numbered.size > len(mdp.states):
        yield 'end [label="end", shape=plaintext]'
    for s, state in enumerate(mdp.states):
        value = figures.get(state)
        worth = "" if value is None else roughly(value) if isinstance(value, Fraction | float) else value
        yield f"s{s} [{_label(state, worth)}{'' if state in mdp.numbered.acting else ', peripheries=2'}]"
    for state, s in mdp.numbered.acting.items():
        for a, action in enumerate(mdp.actions(state)):
            yield from _action(mdp, state, action, f"s{s}a{a}", _MARKED if action in marked.get(state, ()) else "")


def graph(thing: Any) -> Iterator[str]:
    """A model's graph. A result's also shows its figures, and marks the best actions or those that are taken."""
    figures: Mapping[State, Any]
    marked: Actions
    if isinstance(thing, MDP):
        mdp, figures, marked = thing, {state: thing.payoff(state) for state in thing.states}, {}
    elif (kind := kind_of(thing)) in BY_STATE and kind != "steps":  # a step that learns has no model to draw
        mdp, (_, figures, marked, _) = thing.mdp, overview(thing)
        if kind == "enclosures":
            figures = {state: enclosures.span(thing, state) for state in mdp.states}
    else:
        raise InvalidArgument("this result has no graph.", "Choose another format.")
    require_stationary(mdp)
    statements = _statements(mdp, figures, marked)
    return chain(["digraph mdp {\n"], (f"  {statement};\n" for statement in statements), ["}\n"])
