"""Every result of both rooms: printed, plotted, audited, pickled, and saved as a certificate that can't be forged."""

import json
import pickle
from fractions import Fraction as F
from functools import cache

import numpy as np
import pytest
from matplotlib.figure import Figure

import exactdp
from exactdp import ExactDPError, Infeasible, Rejected, solve_constrained
from tests.formats.test_certificates import STORED

MACHINE = exactdp.example("maintenance")
FORK = exactdp.load(STORED / "claims" / "fork.yaml")
LIMIT = {"fuel": "1/4"}


def infeasible():
    with pytest.raises(Infeasible) as error:
        solve_constrained(FORK, LIMIT, {"fuel": "1/2"})
    return error.value


CERTIFIED = {
    "steps": lambda: exactdp.distribution(FORK, "uniform", steps=2),
    "long-run": lambda: exactdp.distribution(FORK, {"s": {"left": "1/3", "right": "2/3"}, "l": "work"}),
    "visits": lambda: exactdp.occupancy(FORK, "uniform"),
    "passage": lambda: exactdp.passage_times(FORK, "r", "uniform"),
    "discounted": lambda: solve_constrained(FORK, LIMIT),
    "ends": lambda: solve_constrained(FORK, LIMIT, until="r"),
    "horizon": lambda: solve_constrained(FORK, LIMIT, horizon=3, terminal_values={"r": 1}),
    "average": lambda: solve_constrained(FORK, LIMIT, average=True),
    "trade-off": lambda: exactdp.trade_off(FORK, "fuel"),
}
RESULTS = CERTIFIED | {
    "classes": lambda: exactdp.classes(FORK, "uniform"),
    "variance": lambda: exactdp.variance(FORK, "uniform"),
    "variance in steps": lambda: exactdp.variance(FORK, "uniform", horizon=2),
    "variance of steps": lambda: exactdp.passage_times(FORK, "r", "uniform").variance,
    "frequency": lambda: exactdp.occupancy(MACHINE, average=True),
    "visits in steps": lambda: exactdp.occupancy(FORK, horizon=2),
    "programme": lambda: exactdp.linear_programme(FORK, average=True),
}
CERTIFIED |= {"infeasible": infeasible}


@cache
def result(name):
    return (RESULTS | CERTIFIED)[name]()


@pytest.mark.parametrize("name", RESULTS)
def test_each_result_shows_itself(name):
    found = result(name)
    for format in ("table", "markdown", "latex", "html"):
        assert len(found.render(format, explain=True)) > len(found.render(format)) > 0
    assert "notes" in json.loads(found.render("json"))
    assert len(found.to_frame()) == len(found.render("csv").splitlines()) - 1 > 0
    assert found.plot(Figure().subplots()).has_data()
    assert pickle.loads(pickle.dumps(found)).render() == found.render()
    with pytest.raises(AttributeError, match="immutable"):
        found.mdp = None


@pytest.mark.parametrize("name", RESULTS)
def test_each_result_can_be_audited(name):
    def off(exact):
        return {key: off(x) for key, x in exact.items()} if isinstance(exact, dict) else exact + F(1, 7)

    parts = result(name).figures().parts
    assert exactdp.audit(result(name), **parts).ok
    assert not any(exactdp.audit(result(name), **{part: off(exact)}).ok for part, exact in parts.items())


def test_a_policy_is_judged_by_what_it_earns_and_may_be_rounded():
    best = solve_constrained(MACHINE, {"repairs": "2/25"}, average=True)

    def is_right(run, **precision):
        policy = {"2": "run", "3": {"run": run, "repair": 1 - run}, "4": "repair"}
        return exactdp.audit(best, policy=policy, **precision).ok

    assert [is_right(F(x)) for x in ("50/87", "0.575", "0.57", "0.58", "1", "0")] == [True] * 3 + [False] * 3
    assert [is_right(F(x), tolerance=0) for x in ("50/87", "0.575", "0.57")] == [True, False, False]


def test_mappings_survive_numpy():
    assert np.array(exactdp.distribution(exactdp.example("weather")), float).tolist() == [0.2, 0.8]


def verified(mdp, document, folder):
    (path := folder / "proof.json").write_text(json.dumps(document))
    return exactdp.verify(mdp, exactdp.load_certificate(path, mdp))


def saved(found, folder):
    exactdp.save_certificate(found, folder / "proof.json")
    return json.loads((folder / "proof.json").read_text())


@pytest.mark.parametrize("name", CERTIFIED)
def test_a_certificate_gives_its_result_back_and_a_stored_one_still_opens(name, tmp_path):
    assert str(verified(FORK, saved(result(name), tmp_path), tmp_path)) == str(result(name))
    stored = exactdp.load_certificate(STORED / "claims" / f"fork-{name}-1.json", FORK)
    assert str(exactdp.verify(FORK, stored)).splitlines()[:3] == str(result(name)).splitlines()[:3]


def altered(node):
    """The node, with one number changed, or one entry missing or of the wrong kind."""
    if isinstance(node, dict | list):
        for key in list(node) if isinstance(node, dict) else range(len(node)):
            for other in (*altered(node[key]), [], "junk"):
                (copy := node.copy())[key] = other
                yield copy
            (copy := node.copy()).pop(key)
            yield copy
    elif str(node).lstrip("-").replace("/", "").isdigit():
        yield from (str(F(node) + 1), "-1")


def figures(found):
    found = getattr(found, "closest", found)
    return getattr(found, "corners", None) or getattr(found, "value", found)


@pytest.mark.slow
@pytest.mark.parametrize("name", CERTIFIED)
def test_no_alteration_proves_other_figures_for_the_same_question(name, tmp_path):
    """Some evidence is free to change, and some changes ask another question. None may end in a traceback."""
    document, refused = saved(result(name), tmp_path), 0
    asked = str(result(name)).splitlines()[0]
    for evidence in altered(document["evidence"]):
        try:
            found = verified(FORK, document | {"evidence": evidence}, tmp_path)
        except ExactDPError:
            refused += 1
        else:
            assert figures(found) == figures(result(name)) or str(found).splitlines()[0] != asked
    assert refused > 20


@pytest.mark.parametrize(
    ("name", "forged"),
    [
        ("long-run", {"initial": None}),
        ("long-run", {"initial": {"l": "1"}}),
        ("passage", {"goal": ["l"]}),
        ("discounted", {"limits": [["fuel", "at_most", "1/2"]]}),
        ("discounted", {"limits": [["fuel", "at_least", "1/4"]]}),
        ("discounted", {"limits": [], "prices": []}),
        ("discounted", {"aim": {"objective": "minimize"}}),
        ("discounted", {"aim": {"objective": "maximize", "reward": "fuel"}}),
        ("average", {"initial": None}),
        ("infeasible", {"limit": ["fuel", "at_least", "1/4"]}),
        ("infeasible", {"limit": ["fuel", "at_most", "1/8"]}),
        ("trade-off", {"corners": slice(1, None)}),
        ("trade-off", {"corners": slice(-1)}),
        ("trade-off", {"corners": slice(None, None, 2)}),
    ],
)
def test_the_evidence_for_one_question_proves_no_other(name, forged, tmp_path):
    document = saved(result(name), tmp_path)
    evidence = document["evidence"]
    evidence |= {key: evidence[key][x] if isinstance(x, slice) else x for key, x in forged.items()}
    with pytest.raises(Rejected):
        verified(FORK, document | {"evidence": {key: x for key, x in evidence.items() if x is not None}}, tmp_path)
