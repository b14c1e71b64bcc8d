"""Figures for results other than an optimum. The weather's long run is 1/5 and 4/5, and the machine costs 387/875."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import exactdp
from exactdp import InvalidArgument, audit, chain, distribution, example

WEATHER, ROBOT, MACHINE = map(example, ["weather", "robot", "maintenance"])
RESULTS = {
    "distribution": lambda: distribution(WEATHER),
    "steps": lambda: distribution(WEATHER, initial="sun", steps=2),
    "occupancy": lambda: exactdp.occupancy(ROBOT, initial="H"),
    "passage": lambda: exactdp.passage_times(WEATHER, "sun"),
    "variance": lambda: exactdp.variance(ROBOT),
    "constrained": lambda: exactdp.solve_constrained(MACHINE, at_most={"repairs": "2/25"}, average=True, initial="1"),
}


@pytest.mark.parametrize("format", ["csv", "json"])
@pytest.mark.parametrize("name", RESULTS)
def test_what_a_result_prints_is_right(name, format, tmp_path):
    result = RESULTS[name]()
    (path := tmp_path / f"a.{format}").write_text(result.render(format))
    report = audit(result, path, tolerance=0)
    assert report.ok and report.compared >= 2


def test_forms_of_answer(tmp_path):
    long_run = distribution(WEATHER)
    (path := tmp_path / "a.txt").write_text("sun = 20%\nrain = 0,80")
    for given in ["0.2", "4/5"], np.array([0.2, 0.8]), pd.Series({"rain": 0.8, "sun": 0.2}), str(path):
        assert (audit(long_run, given).ok, audit(long_run, given).compared) == (True, 2)
    report = audit(long_run, {"sun": "0.25", "rain": "mostly"})
    assert [(x.label, x.verdict, x.exact) for x in report.wrong] == [
        ("probability(sun)", "wrong", Fraction(1, 5)),
        ("probability(rain)", "unreadable", Fraction(4, 5)),
    ]
    visits = RESULTS["occupancy"]()
    assert audit(visits, np.array([[125 / 17, 0, 0], [0, 0, 45 / 17]])).compared == 5
    assert [audit(visits, occupancy={("L", "Recharge"): x}).ok for x in ("2.65", "2.60")] == [True, False]


def test_a_small_share():
    rare = distribution(chain({"a": {"a": "1 - 1e-9", "b": "1e-9"}, "b": {"b": 1}}), initial="a", steps=1)
    answers = [1 - 1e-9, 1e-9], ["1.000", "0.000"], [1.0, 0.0], ["1.0", "0.0"], [1.0, 5e-7]
    assert [audit(rare, x).ok for x in answers] == [True, True, False, False, False]


def test_a_constrained_optimum():
    best = RESULTS["constrained"]()
    assert audit(best, "0.442", totals={"repairs": "8%"}, prices=["44/35"], policy=best.policy).compared == 4
    assert audit(best, "0.442", totals={"repairs": "8%"}, prices=["44/35"], policy=best.policy)
    cheapest = audit(best, policy=exactdp.solve_average(MACHINE).policy)
    assert not cheapest and "doesn't keep the limits" in cheapest.notes[-1]
    assert not audit(best, value="0.43")


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({}, "empty"),
        ({"price": 1}, "no figures called 'price'. Give values"),
        ({"values": {"snu": 1}}, "Did you mean 'sun'"),
        ({"values": [1, 2, 3]}, "3 entries"),
    ],
)
def test_bad_calls_are_refused(parts, message):
    with pytest.raises(InvalidArgument, match=message):
        audit(distribution(WEATHER), **parts)
