"""What is right and what is wrong. The robot's optimum is 625/17 and 1125/34, by Deliver and Recharge."""

import math
import pickle
import subprocess
import sys
from decimal import Decimal
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings

import exactdp
from exactdp import END, MDP, InvalidArgument, Terminal, audit, evaluate, example, solve
from exactdp.bounds import ladder
from exactdp.model.policies import Policy, following
from exactdp.strategies import discounts, mdps, numbers

ROBOT = example("robot")
LOOP = MDP({0: {"go": (0, {1: 1})}, 1: {"cycle": (0, {1: 1}), "go": (1, {2: 1})}, 2: {}}, 1)


def worth(x):
    return MDP({"s": {"a": (x, {"s": 1})}}, 0)


@pytest.mark.parametrize(
    ("exact", "figure", "verdict"),
    [
        ("1125/34", "33.09", "right"),
        ("1125/34", "33.08", "cut off"),
        ("-1125/34", "−33.08", "cut off"),
        ("1125/34", "33.10", "wrong"),
        ("1125/34", "33.1", "right"),
        ("1125/34", "33", "right"),
        ("1125/34", "3.3e1", "right"),
        ("1125/34", Decimal("33.09"), "right"),
        ("625/17", "36.7649", "wrong"),
        ("-1.75", "-1.7", "right"),
        ("-1.75", "-1.8", "right"),
        ("0.624", "62%", "right"),
        ("0.624", "63%", "wrong"),
        ("625/17", "1250/34", "right"),
        ("625/17", "625000000000001/17000000000000", "wrong"),
        ("625/17", Fraction(625, 17), "right"),
        ("625/17", 37, "wrong"),
        ("26.244", "26.244000000000014", "right"),
        ("26.244", "26.245000000000014", "wrong"),
        ("26.244", 26.24401, "right"),
        ("26.244", 26.2441, "wrong"),
        ("26.244", np.float32(26.2441), "right"),
        ("26.244", np.array(26.244), "right"),
        ("1e-9", 0.0, "wrong"),
        ("1e12", 1e12 + 1, "right"),
        ("0", "2.2e-16", "right"),
        ("0", math.nan, "wrong"),
        ("0", "NaN", "wrong"),
        ("0", "-inf", "wrong"),
    ],
)
def test_a_figure_is_judged_as_it_was_written(exact, figure, verdict):
    assert audit(worth(exact), [figure]).entries[0].verdict == verdict


def test_a_tolerance_is_absolute_and_applies_to_every_figure():
    assert audit(ROBOT, ["36.7649", Fraction(33)], tolerance=0.1)
    assert not audit(ROBOT, [36.77, 33.09], tolerance="1e-3")
    assert not audit(ROBOT, [math.nan, 0], tolerance=1e9)
    assert not audit(worth("26.244"), [26.244000000000014], tolerance=0)
    assert audit(worth("26.244"), [26.244], tolerance=0)


@pytest.mark.parametrize("figure", ["36.76470588235294", "36.76", 36.764705882353, Fraction("36.7647058823")])
def test_a_tolerance_of_0_demands_exactness(figure):
    report = audit(ROBOT, {"H": figure}, tolerance=0)
    assert (report.entries[0].verdict, report.diagnoses) == ("wrong", ())
    assert "must be exact" in report.notes[0]


def test_with_a_tolerance_of_0_a_float_is_the_number_that_it_stands_for():
    assert audit(ROBOT, [625 / 17, "1125/34"], tolerance=0)
    assert audit(worth(Fraction(1, 2**60)), [2.0**-60], tolerance=0)
    assert not audit(worth("1000000007/3000000019"), [1000000007 / 3000000019], tolerance=0)


def test_infinite_values_must_be_infinite():
    mdp = MDP({"s": {"a": (1, {"s": 1})}}, 1)
    assert [audit(mdp, [x]).ok for x in (math.inf, "∞", "-inf", 1e308, "nan")] == [True, True, False, False, False]


def test_the_report():
    report = audit(ROBOT, values={"H": "36.7649", "L": "33.0882"}, policy={"H": "Deliver", "L": "Deliver"})
    assert (report.ok, report.compared, report.max_error) == (False, 4, Fraction("36.7649") - Fraction(625, 17))
    assert [(x.label, x.exact) for x in report.wrong] == [("V(H)", Fraction(625, 17)), ("policy(L)", ("Recharge",))]
    assert report.policy_loss == Fraction(1125, 34) - Fraction(2132, 73)
    assert type(report.policy_loss.numerator) is int
    assert pickle.loads(pickle.dumps(report)) == report
    assert "36.7649" in str(report)
    assert "625/17" in str(report)
    assert len(brief := repr(audit(example("forest"), [5.05197, 8.29197, 12.29197]))) <= 240  # or pytest cuts it
    assert "stopped after sweep 4" in brief
    assert len(repr(audit(worth("1e-9999"), [Fraction(7**200_000, 3)]))) < 200


def test_arrays_and_other_shapes():
    q = {s: dict(row) for s, row in solve(ROBOT).q_values.items()}
    padded = np.array([[*map(float, q["H"].values()), -np.inf], [*map(float, q["L"].values())]])
    report = audit(ROBOT, padded.max(axis=1)[:, None], q_values=padded, policy=padded.argmax(axis=1))
    assert (report.ok, report.compared) == (True, 9)
    assert audit(ROBOT, q_values={("L", "Idle"): q["L"]["Idle"]}, policy=[[1, 0], [0.0, 0.0, 1.0]]).compared == 3
    assert audit(ROBOT, [None, "33.09"]).compared == 1
    assert audit(LOOP, {"0": 1, "1": 1}, policy=["go", "go", -1])


def test_positions_of_actions_are_never_guessed():
    def model(*names):
        return MDP({s: {a: (k, {s: 1}) for k, a in enumerate(own)} for s, own in enumerate(names)}, 0)

    uneven = model("ab", "bc", "c")
    assert audit(uneven, policy=exactdp.to_arrays(uneven)[1].argmax(axis=1))
    assert audit(uneven, policy=[1, 1, 0])
    with pytest.raises(InvalidArgument, match="Give names"):
        audit(model("ab", "bc"), policy=[1, 1])
    turned = model("ab", "ba")
    assert audit(turned, q_values=exactdp.to_arrays(turned)[1])
    assert audit(turned, q_values=[[0, 1], [0, 1]])
    stakes = model([1], [1, 2])
    assert "positions" in audit(stakes, policy=[0, 1]).notes[0]
    assert [audit(stakes, policy=policy).ok for policy in ([0, 1], [1, 2], [1, 1])] == [True, True, False]


def test_hidden_states_and_payoffs():
    mdp = MDP({"a": {"x": (1, {"t": 1}), "y": (0, {END: 1})}, "t": Terminal(4)}, "1/2")
    assert audit(mdp, [3, 4, 0], policy=[0, 0, 0], q_values=[[3, 0], [4, 4], [0, 0]]).compared == 5
    assert audit(mdp, policy={"a": "y"}).policy_loss == 3
    assert audit(mdp, [0, 4], q_values={"a": [3, 0]}, of_policy={"a": "y"})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "empty"),
        ({"values": {}, "policy": []}, "empty"),
        ({"values": [None, None]}, "empty"),
        ({"values": [1, 2, 3]}, "3 entries for 2 states"),
        ({"values": {"h": 1}}, "Did you mean 'H'"),
        ({"values": {"H": "lots"}}, "state 'H': 'lots' is not a number"),
        ({"values": 3}, "mapping by state"),
        ({"policy": {"L": "Recharg"}}, "Did you mean 'Recharge'"),
        ({"policy": {"L": 3}}, "no action 3"),
        ({"policy": {"H": {"Idle": 0.5}}}, "sum to 0.5"),
        ({"q_values": {"H": 1}}, "names no action"),
        ({"q_values": [[1], [1]]}, "a figure for each"),
        ({"values": [1, 2], "tolerance": -1}, "tolerance"),
        ({"values": [1, 2], "tolerance": math.nan}, "tolerance"),
        ({"values": [1, 2], "horizon": 2, "average": True}, "Choose one"),
        ({"values": [1, 2], "avoid": "H"}, "only with reach"),
        ({"values": [1, 2], "sweeps": -1}, "whole number"),
        ({"bias": [1, 2]}, "average=True"),
        ({"stages": {3: {"values": [1, 2]}}, "horizon": 2}, "horizon=3"),
        ({"policy": [0, 0], "horizon": 0}, "no steps"),
        ({"values": [1, 2], "of_policy": {"H": "Idle"}}, "state 'L' has no action"),
    ],
)
def test_bad_calls_are_refused(arguments, message):
    with pytest.raises(InvalidArgument, match=message):
        audit(ROBOT, **arguments)


def test_any_way_of_breaking_ties_is_right():
    mdp = MDP({"s": {"a": (1, {"s": 1}), "b": (1, {"s": 1}), "c": (0, {"s": 1})}}, "1/2")
    for choice in "a", "b", {"a", "b"}, "a; b", {"a": "1/3", "b": "2/3"}:
        assert audit(mdp, policy={"s": choice}, tolerance=0).policy_loss == 0
    assert audit(mdp, policy="uniform").policy_loss == Fraction(2, 3)


@pytest.mark.parametrize("question", [{}, {"reach": 2}])
def test_a_greedy_policy_that_never_finishes_is_wrong(question):
    report = audit(LOOP, policy={0: "go", 1: "cycle"}, **question)
    assert [(x.state, x.verdict, x.exact) for x in report.wrong] == [(1, "never finishes", ("go",))]
    assert (report.policy_loss, report.diagnoses[0].kind) == (1, "never_finishes")


@pytest.mark.parametrize(
    ("model", "question", "is_proved"),
    [({}, {}, True), ({}, {"average": True}, False), ({"times": {("s", "a"): 2, ("s", "b"): 2}}, {}, False)],
)
def test_optimal_actions_spare_an_evaluation_only_where_that_is_proved(model, question, is_proved, monkeypatch):
    mdp = MDP({"s": {"a": (1, {"s": 1}), "b": (1, {"s": 1})}}, "1/2", **model)
    evaluated, follow = [], ladder.follow
    monkeypatch.setattr(ladder, "follow", lambda *given: evaluated.append(given) or follow(*given))
    assert audit(mdp, policy={"s": ["a", "b"]}, **question).policy_loss == 0
    assert bool(evaluated) != is_proved


def test_a_tiny_loss_passes_with_a_note():
    mdp = MDP({"s": {"a": (1, {"s": 1}), "b": ("1 - 1e-19", {"s": 1})}}, "1/2")
    report = audit(mdp, policy=["b"])
    assert (report.ok, report.policy_loss) == (True, Fraction(2, 10**19))
    assert "within the tolerance" in report.notes[0]
    assert not audit(mdp, policy=["b"], tolerance=0)


def test_a_partial_policy_is_completed_as_well_as_can_be():
    assert audit(ROBOT, policy={"H": "Idle"}).policy_loss == Fraction(625, 17) - 10
    assert audit(ROBOT, policy={"L": "Idle"}).policy_loss == Fraction(1125, 34) - 10


@settings(max_examples=25)
@given(mdps(max_states=3, max_actions=2, discount=discounts(max_value=1), rewards=numbers(2).map(abs)))
def test_a_policy_is_right_exactly_when_it_earns_the_optimum(mdp):
    goal = mdp.states[-1]
    solvers = [
        ({}, solve),
        ({"average": True}, exactdp.solve_average),
        ({"reach": goal}, lambda m: exactdp.solve_reach(m, goal)),
        ({"until": goal}, lambda m: exactdp.solve_until(m, goal)),
    ]
    for (question, solver), minimize in product(solvers, [False, True]):
        model = mdp.replace(minimize=minimize)
        best = solver(model)
        assert audit(model, best.values, q_values=best.q_values, policy=best.policy, tolerance=0, **question)
        for actions in product(*map(mdp.actions, mdp.numbered.acting)):
            policy = dict(zip(mdp.numbered.acting, actions))
            own = solver(following(model, Policy.read(model, policy)))
            loss = max(abs(x - best.values[s]) if x != best.values[s] else 0 for s, x in own.values.items())
            report = audit(model, policy=policy, tolerance=0, **question)
            assert (report.ok, report.policy_loss) == (loss == 0, loss)
            taken = {s: {a: own.q_values[s]["policy"]} for s, a in policy.items()}
            assert audit(model, own.values, q_values=taken, of_policy=policy, tolerance=0, **question).max_error == 0


def test_a_horizon():
    # With one step to go, A takes 1. With two, it builds and then takes 3.
    mdp = MDP({"A": {"take": (1, {"A": 1}), "build": (0, {"B": 1})}, "B": {"take": (3, {"B": 1})}})
    assert audit(mdp, [3, 6], policy={"A": "build"}, q_values={"A": [2, 3]}, horizon=2)
    assert audit(mdp, policy={"A": "take"}, horizon=2).policy_loss == 1
    assert audit(mdp, [11, 3], horizon=1, terminal_values={"A": 10})
    assert audit(mdp, [2, 6], of_policy={"A": "take"}, q_values={"A": [2, 3]}, horizon=2)
    report = audit(mdp, stages={k: {"policy": {"A": "take"}} for k in (1, 2, 3)}, horizon=3)
    assert ([x.label for x in report.wrong], report.policy_loss) == (["policy_2(A)", "policy_3(A)"], 3)


def test_sweeps():
    assert audit(ROBOT, ["11.108", "7.481"], q_values={"L": {"Deliver": "6.779"}}, policy=[0, 2], sweeps=3)
    assert audit(ROBOT, policy={"L": "Deliver"}, sweeps=1)
    assert audit(ROBOT, policy={"L": "Idle"}, sweeps=1).policy_loss == Fraction(7, 10)
    assert audit(ROBOT, ["5", "4.5"], sweeps=1, in_place=True)
    assert audit(ROBOT, ["8.312", "4.5"], sweeps=1, start=[5, "1.7"])
    assert audit(ROBOT, ["1.9", "1.9"], sweeps=2, of_policy=["Idle", "Idle"])
    report = audit(ROBOT, stages={1: {"values": ["5", "4.5"]}, 2: {"values": ["9.32", "8.388"]}}, sweeps=2)
    assert (len(report.wrong), report.diagnoses[0].kind) == (3, "in_place")


def test_a_policy_with_its_improvement():
    idle = {"H": "Idle", "L": "Idle"}
    assert audit(ROBOT, [10, 10], q_values={"L": ["10.7", 10, 9]}, policy=["Deliver", "Deliver"], of_policy=idle)
    assert not audit(ROBOT, policy={"L": "Recharge"}, of_policy=idle)


def test_a_bias_may_have_any_constant_added():
    # g = 25/7, and h(L) = h(H) − g.
    assert audit(ROBOT, 25 / 7, bias=["0", "-3.57"], average=True)
    assert audit(ROBOT, bias=["3.57", "0"], average=True)
    assert not audit(ROBOT, bias=["0", "-2.5"], average=True)
    apart = MDP({"a": {"x": (1, {"a": 1})}, "b": {"x": (2, {"b": 1})}})
    report = audit(apart, [1, 2], bias=[0, 5], average=True)
    assert (report.ok, report.compared, "many biases" in report.notes[0]) == (True, 4, True)


def test_where_a_bias_is_not_unique_it_must_still_solve_the_equation():
    # Both ends have gain 1, so h(s) + 1 = max(3 + (h(a) + h(b))/2, h(b)), for any h(a) and h(b).
    fork = {"toss": (3, {"a": "1/2", "b": "1/2"}), "go": (0, {"b": 1})}
    mdp = MDP({"s": fork, "a": {"x": (1, {"a": 1})}, "b": {"x": (1, {"b": 1})}})
    for bias in [4, 0, 4], [9, 0, 10], ["2.17", "0.00", "0.33"]:
        assert audit(mdp, bias=bias, average=True)
    assert [(x.label, x.exact) for x in audit(mdp, bias=[7, 0, 10], average=True).wrong] == [("bias(s)", 9)]
    assert audit(mdp, q_values=[[5, 4], [1], [5]], average=True)
    assert [x.label for x in audit(mdp, q_values=[[5, 3], [1], [5]], average=True).wrong] == ["Q(s, go)"]
    assert audit(mdp, bias=[3, 0, 4], of_policy={"s": "go"}, average=True)
    assert not audit(mdp, bias=[4, 0, 4], of_policy={"s": "go"}, average=True)
    assert "not compared" in audit(mdp, 1, bias={"s": 0, "a": 9}, average=True).notes[0]


def test_an_answer_too_large_is_judged_by_bounds():
    n = 60
    table = {
        s: {a: (s * (a + 2) % 11, {(s * s + a) % n: "1/97", (7 * s + 3 * a + 1) % n + n: "96/97"}) for a in (0, 1)}
        for s in range(2 * n)
    }
    mdp = MDP(table, "0.93")
    best = solve(mdp)
    floats = [float(x) for x in best.values.values()]
    report = audit(mdp, floats, policy=best.policy, max_digits=100)
    assert (report.ok, report.policy_loss) == (True, 0)
    assert 0 < report.radius < 1e-9
    assert "proved bounds" in report.notes[-1]
    assert len(audit(mdp, [floats[0] + 0.01, *floats[1:]], max_digits=100, effort=0).wrong) == 1
    first = dict.fromkeys(mdp.states, 0)
    loss = max(best.values[s] - x for s, x in evaluate(mdp, first).items())
    report = audit(mdp, policy=first, max_digits=100)
    assert abs(report.policy_loss - loss) <= 2 * report.radius
    assert {x.state for x in report.wrong} == {s for s in mdp.states if 0 not in best.optimal_actions[s]}


def test_a_right_answer_loads_no_large_library():
    code = "import sys, exactdp as e; assert e.audit(e.example('robot'), ['36.76', '33.09']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"hypothesis", "numpy", "scipy", "sympy"} & set(loaded)
