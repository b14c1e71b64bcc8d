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
        exactdp.evaluate(robot, policy, horizon=4)
    assert exactdp.evaluate(robot, exactdp.Plan(policy.T)) == exactdp.solve(robot, horizon=4).values


def test_a_chain_needs_no_policy():
    weather = exactdp.chain({"sun": {"sun": 0.5, "rain": 0.5}, "rain": {"sun": 1}}, {"sun": 3})
    assert exactdp.evaluate(weather, average=True)["rain"] == 2
    assert exactdp.audit(exactdp.distribution(weather), {"sun": "0.5"}).wrong[0].label == "probability(sun)"
    with pytest.raises(InvalidArgument, match="state 'H' has no action"):
        exactdp.evaluate(exactdp.example("robot"))


def test_a_heading_may_end_in_its_symbol(tmp_path):
    (path := tmp_path / "m.csv").write_text("State s,Action a,Next state s',Probability p,Reward r\na,x,a,1,5")
    assert exactdp.load(path).outcomes("a", "x") == ((1, "a", 5),)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('s,a,next,p,r\n"(0, 0)",x,"(0,1)",1,1\n"(0, 1)",x,"(0,0)",1,0', "only in case or spelling"),
        ("s,a,next,p,revenue,cost\na,x,a,1,5,2", "'revenue' is unknown"),
    ],
)
def test_a_table_that_would_be_another_model_is_refused(tmp_path, text, message):
    (path := tmp_path / "m.csv").write_text(text)
    with pytest.raises(InvalidModel, match=message):
        exactdp.load(path)


def test_the_variables_of_a_linear_programme_show_as_written():
    assert repr(list(exactdp.linear_programme(exactdp.example("robot")).primal.solution)) == "[v(H), v(L)]"


def test_a_matrix_whose_columns_sum_to_1_is_told_of_rows():
    with pytest.raises(InvalidModel, match="not each column"):
        exactdp.from_arrays([[0.9, 0.5], [0.1, 0.5]])


def test_rounded_floats_for_a_distribution_are_told_to_be_quoted():
    shares = exactdp.distribution(exactdp.from_arrays([[0.9, 0.1], [0.5, 0.5]]))  # 5/6 and 1/6
    assert [x.kind for x in exactdp.audit(shares, [0.833, 0.167]).diagnoses] == ["rounded_floats"]
    assert not exactdp.audit(shares, [0.5, 0.5]).diagnoses
    assert not exactdp.audit(shares, ["5/6", "no idea"]).diagnoses
    assert exactdp.audit(shares, ["0.833", "0.167"])
