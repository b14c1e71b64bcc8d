"""A slip in the search for evidence on a chain gives a refusal, and never a figure."""

from importlib import import_module

import pytest

import exactdp
from exactdp import Rejected
from exactdp.chains import graph

TRAP = exactdp.chain(
    {"in": {"in": "1/2", "tick": "1/2"}, "tick": {"tock": 1}, "tock": {"tick": 1}, "off": {"off": 1}}, {"in": 1}
)


@pytest.mark.parametrize("ask", [exactdp.classes, lambda mdp: exactdp.occupancy(mdp, initial="in")])
@pytest.mark.parametrize(
    "mistaken", [[[0, 1], [2], [0], [3], [4]], [[0, 1], [2], [2], [3], [4]]], ids=["join", "split"]
)
def test_the_classes_of_another_graph_are_refused(monkeypatch, ask, mistaken):
    wrong = graph.partition(mistaken)
    monkeypatch.setattr(graph, "partition", lambda _: wrong)
    with pytest.raises(Rejected):
        ask(TRAP)


@pytest.mark.parametrize(
    "slip",
    [
        lambda c: c._replace(w=[c.w[0] + 1, *c.w[1:]]),
        lambda c: c._replace(e=2 * c.e),
        lambda c: c._replace(rank=[0] * 4, x=[0] * 4, w=[0] * 4),
    ],
)
def test_a_wrong_variance_is_refused(monkeypatch, slip):
    assert exactdp.variance(TRAP)["in"] == 2  # of a geometric number of steps: (1/2)/(1/2)²
    module = import_module("exactdp.chains.variance")
    monkeypatch.setattr(module, "_search", lambda *given, search=module._search: slip(search(*given)))
    with pytest.raises(Rejected):
        exactdp.variance(TRAP)
