"""Answers as students and the authors of solvers give them, against truths worked out by hand."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from exactdp import MDP, ExactDPError, audit, example

ROBOT = example("robot")
V = np.array([625 / 17, 1125 / 34])  # 36.76470588 and 33.08823529
Q = np.array([[625 / 17, 1159 / 34, -np.inf], [22081 / 680, 2093 / 68, 1125 / 34]])
ACTIONS = ["Deliver", "Idle", "Recharge"]
# The gambler's ruin: (1.5^i − 1)/(1.5^4 − 1) is 8/65, 4/13 and 38/65.
RUIN = MDP({0: {}, **{i: {"bet": (0, {i + 1: "2/5", i - 1: "3/5"})} for i in (1, 2, 3)}, 4: {}}, 1)
TIED = MDP({"s": {"a": (1, {"end": 1}), "b": (1, {"end": 1}), "c": (0, {"end": 1})}, "end": {}}, "0.9")


@pytest.mark.parametrize(
    ("values", "ok"),
    [
        (["36.8", "33.0882"], True),
        (["625/17", "33.1"], True),
        (["3.676e+01", "33.1"], True),
        (["36,76", "33,1"], True),
        (["36.7647...", "33.08..."], True),
        ([Decimal("36.76"), Decimal("33.088")], True),
        (["36.76", V[1]], True),
        (list(map(str, np.float32(V))), True),
        ([f"{x:f}" for x in V - 1e-5], True),
        (np.float32(V).tolist(), True),
        ([f"{x:f}" for x in V - 1e-4], False),
        (["36.7647", "33.08"], False),
        (["36.7646", "33.1"], False),
    ],
)
def test_values(values, ok):
    assert audit(ROBOT, values, effort=0).ok == ok


@pytest.mark.parametrize(
    ("values", "ok"),
    [
        (["12.3%", "30.8%", "58.5%"], True),
        (["12.31%", "0.308", "38/65"], True),
        ([".123", ".31", ".5846"], True),
        (["12.3", "30.8", "58.5"], False),
        (["12.3%", "30.7%", "58.5%"], False),
    ],
)
def test_chances(values, ok):
    assert audit(RUIN, dict(enumerate(values, 1)), reach=4, effort=0).ok == ok


@pytest.mark.parametrize("mask", [np.nan, -np.inf, 0, -1e9])
def test_a_table_of_q_values_may_mask_a_missing_action(mask):
    table = pd.DataFrame(np.nan_to_num(Q, neginf=mask), ["H", "L"], ACTIONS)
    for given in table, table.to_numpy(), table.to_dict("index"):
        report = audit(ROBOT, q_values=given)
        assert (report.ok, report.compared) == (True, 5)


@pytest.mark.parametrize("row", [{"Recharge": "33.09"}, {"Recharg": 0}])
def test_a_figure_for_a_missing_action_is_no_mask(row):
    with pytest.raises(ExactDPError, match="has no action"):
        audit(ROBOT, q_values={"H": {"Idle": "34.09", **row}})


@pytest.mark.parametrize(
    ("choice", "ok"),
    [
        ("b", True),
        ("a or b", True),
        (["a", "b"], True),
        ({"a": 0.5, "b": 0.5, "c": 0}, True),
        (["a", "c"], False),
        ({"a": 0.475, "b": 0.475, "c": 0.05}, False),
    ],
)
@pytest.mark.parametrize("question", [{}, {"horizon": 2}, {"sweeps": 1}, {"average": True}])
def test_ties(choice, ok, question):
    gains_nothing = "average" in question
    assert audit(TIED, policy={"s": choice}, **question).ok == (ok or gains_nothing)
