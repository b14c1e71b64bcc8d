"""``enclose`` as users call it: every question, every format, its certificates, and a search that can't cheat."""

import csv
import io
import json
import pickle
from dataclasses import replace
from fractions import Fraction as F
from math import inf
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd
import pytest

import exactdp
from exactdp import MDP, Plan, Rejected, enclose, evaluate, load_certificate, save_certificate, solve, verify
from exactdp.bounds import claims
from exactdp.engine.enclosure import Search
from exactdp.render import DATA_FORMATS, Format
from tests.bounds.test_brackets import QUESTIONS, episodes, with_free_loops
from tests.criteria.test_conformance import CASES

STORED = Path(__file__).parents[1] / "formats" / "stored"


def assert_encloses(bounds, values, digits):
    for state, x in values.items():
        assert bounds.lower[state] <= x <= bounds.upper[state] <= bounds.lower[state] + F(1, 10**digits)


def reopened(bounds, folder):
    save_certificate(bounds, folder / "c.json")
    return verify(bounds.mdp, load_certificate(folder / "c.json", bounds.mdp))


def large(name, digits, policy=None):
    """Bounds that come from the check on arrays, and their question."""
    discount, question = QUESTIONS[name]
    bounds = enclose(MDP(episodes(7, ends=name != "average"), discount), digits, policy, **question)
    assert bounds.bracket.solution is None
    return bounds, question


@pytest.mark.parametrize("policy", [None, "uniform"])
@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_every_criterion_has_bounds_and_a_certificate(case, policy, tmp_path):
    bounds = enclose(case.mdp, 9, policy, **case.question)
    assert_encloses(bounds, {"in": case.uniform if policy else case.value}, 9)
    assert reopened(bounds, tmp_path).upper == bounds.upper


@pytest.mark.parametrize("digits", [0, 5, 40])
@pytest.mark.parametrize("policy", [None, "uniform"])
@pytest.mark.parametrize("name", QUESTIONS)
def test_bounds_on_arrays_survive_a_file_and_a_pickle(name, policy, digits, tmp_path):
    bounds, question = large(name, digits, policy)
    exact = evaluate(bounds.mdp, policy, **question) if policy else solve(bounds.mdp, **question).values
    assert_encloses(bounds, exact, digits)
    for again in (reopened(bounds, tmp_path), pickle.loads(pickle.dumps(bounds))):
        assert (again, again.lower, again.undecided) == (bounds, bounds.lower, bounds.undecided)


@pytest.mark.parametrize("digits", [5, 40])
@pytest.mark.parametrize("name", QUESTIONS)
def test_a_forged_certificate_is_refused(name, digits):
    bounds, _ = large(name, digits)
    real = bounds.certificate
    low, high, d = real.vectors["lower"], real.vectors["upper"], real.denominator
    forgeries = [
        real._replace(vectors={**real.vectors, "lower": (high[0], *low[1:])}),
        real._replace(vectors={**real.vectors, "upper": (low[0], *high[1:])}),
        real._replace(vectors={**real.vectors, "lower": low[1:]}),
        real._replace(vectors={"lower": low}),
        real._replace(denominator=2 * d),
        real._replace(denominator=d + 1),
        real._replace(denominator=-d),
        real._replace(precision=(digits + 20, digits + 22)),
        real._replace(precision=None),
        real._replace(policies=()),
        real._replace(policies=tuple((2, *policy[1:]) for policy in real.policies)),
        real._replace(policies=tuple(tuple(int(a == 0) for a in policy) for policy in real.policies)),
    ]
    for witness in real.vectors.keys() - {"lower", "upper"}:
        forgeries.append(real._replace(vectors={**real.vectors, witness: (-d, *real.vectors[witness][1:])}))
    for forged in forgeries:
        with pytest.raises(Rejected):
            verify(bounds.mdp, forged)
    with pytest.raises(Rejected):
        verify(bounds.mdp.replace(minimize=True), real._replace(criterion=replace(real.criterion, minimize=True)))


@pytest.mark.parametrize("digits", [5, 40])
@pytest.mark.parametrize("name", ["total", "reach"])
def test_a_tied_action_that_never_ends_cannot_pass_for_the_best(name, digits, tmp_path):
    bounds = enclose(MDP(with_free_loops(3, 1), 1), digits, **QUESTIONS[name][1])
    assert bounds.bracket.solution is None and reopened(bounds, tmp_path) == bounds
    wandering = [max(len(names) - 1, 0) for names in bounds.mdp.numbered.action_names]
    with pytest.raises(Rejected, match="don't follow"):
        verify(bounds.mdp, bounds.certificate._replace(policies=((*wandering, 0),)))


def test_a_policys_bounds_cannot_pass_for_the_optimum():
    sure = dict.fromkeys(range(30), "a")
    own = large("discounted", 5, sure)[0]
    with pytest.raises(Rejected, match="don't follow"):
        verify(own.mdp, own.certificate._replace(followed=None, policies=((0,) * 33,)))


def test_the_stored_certificate_of_version_1_proves_its_own_bounds(tmp_path):
    mdp, path = exactdp.load(STORED / "game.yaml"), STORED / "game-enclosure-1.json"
    bounds = verify(mdp, load_certificate(path, mdp))
    assert (bounds.lower["=start"], bounds.upper["=start"], bounds.digits) == (F("7.27272227"), F("7.27273227"), 5)
    assert (bounds.policy, bounds.undecided) == ({"=start": "play"}, ())
    assert reopened(bounds, tmp_path) == bounds
    (tmp_path / "c.json").write_text(path.read_text().replace("727272727", "727273727"))
    with pytest.raises(Rejected):
        verify(mdp, load_certificate(tmp_path / "c.json", mdp))


def test_a_lazy_search_cannot_widen_the_bounds(monkeypatch):
    """Its wide bounds are true, and the kernel accepts them as bounds, but not as the digits asked for."""
    honest, accepted = Search.lasting, []
    monkeypatch.setattr(Search, "lasting", lambda *given: honest(*given) * 1e9)
    monkeypatch.setattr(claims, "_finer", lambda first, _: accepted.append(first) or [])
    mdp = MDP(episodes(8), "0.9")
    assert_encloses(enclose(mdp, 6), solve(mdp).values, 6)
    with pytest.raises(Rejected, match=r"more than 10\^-6 apart"):
        exactdp.Enclosure(accepted[0], 6, 8)
    with pytest.raises(exactdp.TooLarge, match="no direct bounds"):
        enclose(mdp, 6, max_digits=300)


def test_a_wrong_search_gives_no_wrong_bounds(monkeypatch):
    honest = Search.estimate
    monkeypatch.setattr(Search, "estimate", lambda *given: (found := honest(*given))._replace(x=found.x + 1e-4))
    mdp = MDP(episodes(8), "0.9")
    assert_encloses(enclose(mdp, 6), solve(mdp).values, 6)


def test_a_search_cannot_alter_what_the_kernel_reads(monkeypatch):
    honest = Search.refined

    def altering(self, start, precise):
        precise.rewards[:] += 1 << (precise.shift - 70)
        return honest(self, start, precise)

    monkeypatch.setattr(Search, "refined", altering)
    mdp = MDP(episodes(8), "0.9")
    assert_encloses(enclose(mdp, 30), solve(mdp).values, 30)


@pytest.mark.parametrize("kind", [np.float64, np.float32])
def test_a_table_of_float_chances_is_the_policy_that_evaluate_reads(kind, tmp_path):
    rng = np.random.default_rng(1)
    steps = rng.multinomial(8, np.full(30, 1 / 30), (30, 3)) / 8
    mdp = exactdp.from_arrays(steps, rng.integers(9, size=(30, 3)), "SAS", discount=0.5)
    table = rng.dirichlet([1, 1, 1], 30).astype(kind)
    table[0], table[1] = [0, 1, 0], [1 / 3, 0, 2 / 3]
    exact = evaluate(mdp, table)
    for digits in (3, 40):
        assert_encloses(bounds := enclose(mdp, digits, table), exact, digits)
        assert bounds.policy == exact.policy == reopened(bounds, tmp_path).policy
    table[4] /= 2
    with pytest.raises(exactdp.InvalidArgument, match=r"policy.*state 4.*sum to"):
        enclose(mdp, 3, table)


def test_a_model_of_floats_is_never_read_exactly(monkeypatch):
    rng = np.random.default_rng(2)
    mdp = exactdp.from_arrays(rng.dirichlet(np.ones(60), (60, 2)), rng.random((60, 2)), "SAS", discount=0.9)
    monkeypatch.setattr("exactdp.model.numbered._read_exactly", None)
    for question in ({}, {"average": True}, {"horizon": 3}, {"reach": 0, "avoid": 1}, {"until": 0}):
        assert "lower" in str(enclose(mdp, 6, **question))


def test_a_horizons_plan_earns_its_bounds():
    bounds, question = large("horizon", 20)
    assert_encloses(bounds, evaluate(bounds.mdp, bounds.plan, **question), 20)
    plan = Plan(["uniform", dict.fromkeys(range(30), "a")])
    assert_encloses(enclose(bounds.mdp, 20, plan), evaluate(bounds.mdp, plan), 20)


def test_infinite_values_are_their_own_bounds():
    mdp = MDP({"up": {"go": (1, {"up": 1})}, "down": {"go": (-1, {"down": 1})}, "end": {}}, 1, initial="down")
    bounds = enclose(mdp, 2)
    assert list(bounds.lower.values()) == list(bounds.upper.values()) == [inf, -inf, 0]
    assert bounds.value == (-inf, -inf)
    assert all(bounds.render(format) for format in get_args(Format))


def test_the_value_from_the_start_has_bounds():
    mdp = MDP(episodes(9), "0.9", initial={0: "1/3", 5: "2/3"})
    low, high = enclose(mdp, 6).value
    assert low <= solve(mdp).value <= high <= low + F(1, 10**6)


@pytest.mark.parametrize("format", get_args(Format))
@pytest.mark.parametrize("policy", [None, "uniform"])
@pytest.mark.parametrize("name", ["total", "horizon", "average"])
def test_every_format_shows_the_bounds(name, policy, format):
    bounds = large(name, 4, policy)[0]
    text = bounds.render(format, explain=format not in DATA_FORMATS)
    if format == "json":
        assert F(json.loads(text)["upper"]["0"]) == bounds.upper[0]
    elif format == "csv":
        assert F(next(csv.DictReader(io.StringIO(text)))["lower"]) == bounds.lower[0]
    else:
        assert f"{float(bounds.lower[0]):.6f}" in text and f"{float(bounds.upper[0]):.6f}" in text


def test_the_check_shows_that_a_backup_lands_inside():
    lines = large("discounted", 4)[0].render(explain=True).splitlines()
    first = next(k for k, line in enumerate(lines) if "lower rises by" in line) + 2
    assert all(0 <= float(x) < 1e-4 for line in lines[first : first + 30] for x in line.split()[1:])


def test_its_mappings_survive_numpy_pandas_and_json():
    bounds = large("discounted", 6)[0]
    assert np.array(bounds.lower, float).tolist() == [float(bounds.lower[s]) for s in bounds.mdp.states]
    assert pd.DataFrame({"upper": bounds.upper})["upper"].to_dict() == bounds.upper
    assert list(json.loads(json.dumps(bounds.policy)).values()) == np.array(bounds.policy).tolist()
    assert bounds.to_frame()["lower"].tolist() == list(bounds.lower.values())


@pytest.mark.parametrize(("chance", "value"), [(F(1, 4), -inf), (F(1, 2), 0), (F(3, 4), inf)])
def test_the_value_from_a_start_weighs_endless_gains_against_endless_losses(chance, value):
    table = {"up": {"go": (1, {"up": 1})}, "down": {"go": (-1, {"down": 1})}}
    mdp = MDP(table, 1, initial={"up": chance, "down": 1 - chance})
    assert enclose(mdp).value == enclose(mdp, 3, "uniform").value == (value, value)
