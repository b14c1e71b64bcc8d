"""What a newcomer tries first gets advice that works."""

import numpy as np
import pytest

import exactdp
from exactdp import InvalidArgument, InvalidModel


def test_a_missing_discount_is_given_to_the_model():
    loop = exactdp.MDP({"s": {"stay": (1, {"s": 1})}})
    for keywords in {}, {"discount": 0.9}, {"gamma": 0.9}:
        with pytest.raises(InvalidArgument, match=r"mdp\.replace\(discount=0\.9\)"):
            exactdp.solve(loop, **keywords)
    assert exactdp.solve(loop.replace(discount=0.9)).values["s"] == 10


def test_a_column_of_actions_for_each_step_is_not_taken_for_ties():
    """As pymdptoolbox's FiniteHorizon has it. On a low battery the robot recharges, but for the last step."""
    robot, policy = exactdp.example("robot"), np.array([[0, 0, 0, 0], [2, 2, 2, 0]])
    with pytest.raises(InvalidArgument, match=r"Plan\(policy\.T\)"):
        exactdp.audit(robot, policy=policy, horizon=4)
    assert exactdp.audit(robot, policy=exactdp.Plan(policy.T), horizon=4)


def test_a_matrix_whose_columns_sum_to_1_is_told_of_rows():
    with pytest.raises(InvalidModel, match="not each column"):
        exactdp.from_arrays([[0.9, 0.5], [0.1, 0.5]])


def test_rounded_floats_for_a_distribution_are_told_to_be_quoted():
    shares = exactdp.distribution(exactdp.from_arrays([[0.9, 0.1], [0.5, 0.5]]))  # 5/6 and 1/6
    assert [x.kind for x in exactdp.audit(shares, [0.833, 0.167]).diagnoses] == ["rounded_floats"]
    assert not exactdp.audit(shares, [0.5, 0.5]).diagnoses
    assert not exactdp.audit(shares, ["5/6", "no idea"]).diagnoses
    assert exactdp.audit(shares, ["0.833", "0.167"])
