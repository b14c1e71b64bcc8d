"""A shortcut for large models with few distinct values: solve exactly for one state of each.

Values that floats can't tell apart may still differ. Then the kernel refuses the result, and little is lost.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from exactdp.engine.components import Components
from exactdp.engine.floats import FloatModel, Guess
from exactdp.engine.graphs import components_of_graph
from exactdp.engine.transitions import Array

_SAME = 2.0**-42  # a relative difference below this is taken for rounding
_LEAST_SAVING = 4


class Lumps(NamedTuple):
    """The state that stands for each state, and the components among those that stand for others."""

    representative: list[int]
    components: Components


def lumps(model: FloatModel, guess: Guess, states: Array, size: int) -> Lumps | None:
    """Group the model's ``states`` by value, among ``size`` states in all."""
    order = np.argsort(guess.values)
    breaks = np.diff(guess.values[order]) > _SAME * guess.sizes[order[1:]]
    count = int(breaks.sum()) + 1
    if count * _LEAST_SAVING > model.size:
        return None
    lump = np.empty(model.size, np.int32)
    lump[order] = np.append(0, breaks.cumsum())

    # Where it can, a lump is represented by a state that may leave it, since "I am worth what I am" says nothing.
    graph, members = model.steps[guess.policy], np.arange(model.size)
    source = members.repeat(np.diff(graph.indptr))
    chosen = np.empty(count, int)
    chosen[lump] = members
    leaving = source[lump[source] != lump[graph.indices]]
    leaks = None if model.leaks is None else model.leaks[guess.policy]
    for better in (leaving, members[:0] if leaks is None else members[leaks]):
        chosen[lump[better]] = better

    graph = graph[chosen]
    graph = csr_array((graph.data, lump[graph.indices], graph.indptr), (count, count))
    if FloatModel(graph, members[:count], None if leaks is None else leaks[chosen]).trapped(members[:count]).any():
        return None
    representative = np.arange(size)
    representative[states] = states[chosen[lump]]
    return Lumps(representative.tolist(), components_of_graph(graph, states[chosen]))
