"""steps and sensitivity."""

from fractions import Fraction
from pathlib import Path

import pytest
import sympy


def values(step):
    return [Fraction(x) for x in step["values"].values()]


def decimals(*texts):
    return list(map(Fraction, texts))


def test_three_sweeps(run):
    steps = run("steps robot --sweeps 3 -f json").json["steps"]
    expected = [("0", "0"), ("5", "1.7"), ("8.312", "4.5"), ("11.10848", "7.4808")]
    assert list(map(values, steps)) == [decimals(*pair) for pair in expected]
    assert [step["policy"]["L"] for step in steps[1:]] == ["Deliver", "Recharge", "Recharge"]
    assert Fraction(steps[3]["q_values"]["L"]["Deliver"]) == Fraction("6.77924")
    assert ["3", "11.10848", "7.4808", "Deliver,", "Recharge", "2.9808"] in run("steps robot --sweeps 3").rows
    assert "3,L,9351/1250,7.4808,Recharge,2.9808" in run("steps robot --sweeps 3 -f csv").out


def test_a_threshold(run):
    out = run("steps robot --theta 1e-9").out
    assert "Stopped at sweep 210" in out
    assert "optimal from sweep 2 on" in out
    assert max(map(len, out.splitlines())) <= 80


@pytest.mark.parametrize("start", ["--policy Idle", "--start Idle,Idle", "--policy H=Idle --policy L=Idle"])
def test_policy_iteration(run, start):
    steps = run(f"steps robot --method policy {start} -f json").json["steps"]
    assert list(map(values, steps)) == [[10, 10], decimals("2462/73", "2132/73"), decimals("625/17", "1125/34")]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--sweeps 1 --in-place", ["5", "4.5"]),
        ("--sweeps 1 --start 10", ["14", "10.7"]),
        ("--sweeps 1 --start 10,0", ["10.4", "9"]),
        ("--sweeps 1 --start H=10", ["10.4", "9"]),
        ("--method evaluation --policy Idle --sweeps 2", ["1.9", "1.9"]),
        ("--method modified -m 2 --sweeps 1", ["8.312", "4.121"]),
        ("--method asynchronous --order L,H --sweeps 1", ["5.612", "1.7"]),
        ("--method prioritized --backups 2", ["5", "4.5"]),
        ("--method q-learning --transitions H,Deliver,5,L --transitions L,Recharge,H", ["2.5", "1.125"]),
        ("--method q-learning --transitions seen.csv --alpha 1", ["5", "4.5"]),
        ("--method q-learning --transitions L,Recharge,0,H --alpha 1 --start H,Idle=10", ["10", "9"]),
    ],
)
def test_each_method_by_hand(run, options, expected):
    Path("seen.csv").write_text("State,Action,Reward,Next State\nH,Deliver,5,L\nL,Recharge,0,H\n")
    assert values(run(f"steps robot {options} -f json").json) == decimals(*expected)


def test_samples_follow_their_seed(run):
    first, again, other = (run(f"steps robot --method q-learning --samples 30 --seed {k}").out for k in (1, 1, 2))
    assert first == again != other


def test_the_robots_breakpoint(run):
    answer = run("sensitivity robot -f json").json
    assert answer["breakpoints"] == ["85/141"]
    assert [piece["policy"]["L"] for piece in answer["pieces"]] == ["Deliver", "Recharge"]
    assert ["0.602836879", "L", "Deliver", "Recharge", "85/141"] in run("sensitivity robot").rows


def test_irrational_breakpoints_are_exact(run):
    first, second, third = map(sympy.sympify, run("sensitivity taxicab -f json").json["breakpoints"])
    assert first == sympy.Rational(16, 115)
    assert sympy.expand(95 * second**2 - 416 * second + 192) == sympy.expand(91 * third**2 + 1632 * third - 1344) == 0
    assert sympy.sympify(run("sensitivity taxicab --blackwell -f json").json["pieces"][0]["lower"]) == third


def test_a_range_of_negative_rewards(run):
    points = run("sensitivity grid-4x3 step_reward --between -2 -1/1000 -f json").json["breakpoints"]
    assert (len(points), points[0], points[-1]) == (8, "-40888/24785", "-32/1445")
