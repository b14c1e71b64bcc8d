"""No wrong answer passes by default, and no honest rounding fails."""

from fractions import Fraction

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from exactdp import MDP, Terminal, audit, example, solve

ROBOT = example("robot")


def worth(*values):
    return MDP({s: {"a": (x, {s: 1})} for s, x in enumerate(values)}, 0)


def risky(*risks):
    return MDP({"s": {k: (0, {"fail": p, "ok": 1 - Fraction(p)}) for k, p in enumerate(risks)}, "fail": {}, "ok": {}})


@pytest.mark.parametrize("zero", ["0", "0.0", "0.00", 0, 0.0])
def test_zeros_are_no_answer(zero):
    assert not audit(example("frozen-lake").replace(discount=0.5), [zero] * 16, effort=0)


@pytest.mark.parametrize(
    ("exact", "figures", "verdicts"),
    [
        ("0.38 0.6390201481186111", "0 0.6390201481186111", "too coarse,right"),
        ("0.9 0.6390201481186111", "1 0.6390201481186111", "too coarse,right"),
        ("0.38 0.64", "0 1", "too coarse,too coarse"),
        ("0.04 0.03", "0.0 0.0", "too coarse,too coarse"),
        ("625/17 1125/34", "36.7647 33", "right,too coarse"),
        ("625/17 0.44", "36.7647 0.4", "right,too coarse"),
        ("625/17 1125/34", "36.76470588235294 33.1", "right,too coarse"),
        ("625/17 1125/34", "36.7647 33.09", "right,right"),
        ("0.0523 0.38123", "0.05 0.381", "right,right"),
        ("625/17 1125/34", "36.76470588 33.1", "right,right"),
        ("1.234 5.678 9.14", "1.23 5.68 9.1", "right,right,right"),
        ("5.4 1.7", "5 1.7", "too coarse,right"),
        ("1/3 1.4e-5", "0.333333 1e-05", "right,too coarse"),
        ("625/17 1125/34", "36.8 33.1", "right,right"),
        ("625/17 1125/34", "37 33", "right,right"),
        ("625/17 1125/34", "36.76 33.1", "right,right"),
        ("1.234 5.998 9.104 0.001", "1.23 6 9.1 0", "right,right,right,right"),
        ("1234.56 1.23456 0.0123456", "1235 1.235 0.01235", "right,right,right"),
        ("1/3 1/2 0", "0.3333333333333333 0.5 0", "right,right,right"),
        ("1/3 1/2 0", "0.33 1/2 0", "right,right,right"),
        ("0 0", "0 0.0", "right,right"),
        ("1 0", "1 0", "right,right"),
    ],
)
def test_a_figure_has_the_precision_of_its_answer(exact, figures, verdicts):
    report = audit(worth(*exact.split()), figures.split())
    assert [entry.verdict for entry in report.entries] == verdicts.split(",")
    assert [x.kind for x in report.diagnoses] == ["too_coarse"] * (not report.ok)


def test_a_payoff_lends_no_precision():
    mdp = MDP({"s": {"a": (0, {"won": "1/250", "lost": "249/250"})}, "won": Terminal(100), "lost": {}}, 1)
    assert [audit(mdp, [x, "100", "0"]).ok for x in ("0", "0.4")] == [False, True]


@settings(max_examples=60)
@given(
    st.lists(st.fractions(-500, 500), min_size=1, max_size=6),
    st.sampled_from(["0f", "1f", "2f", "4f", "2g", "3g", "6g", "3e", "17g"]),
    st.booleans(),
)
def test_honest_rounding_is_right_and_one_more_unit_is_not(values, style, drops_zeros):
    assume(max(map(abs, values)) >= 20)
    texts = [format(float(x), f".{style}") for x in values]
    if drops_zeros and style.endswith("f"):
        texts = [text.rstrip("0").rstrip(".") if "." in text else text for text in texts]
    assert audit(worth(*values), texts, effort=0)
    if style.endswith("f"):
        moved = format(float(values[0]) + 1.01 * 10 ** -int(style[0]), f".{style}")
        assert not audit(worth(*values), [moved, *texts[1:]], effort=0)


@settings(max_examples=60)
@given(st.lists(st.tuples(st.fractions(1, 500), st.integers(1, 9)), min_size=1, max_size=6))
def test_each_figure_may_be_rounded_where_its_author_likes(roundings):
    values, texts = [x for x, _ in roundings], [f"{float(x):.{places}f}" for x, places in roundings]
    assert audit(worth(*values), texts, effort=0)
    x, places = roundings[0]
    assert not audit(worth(*values), [f"{float(x) + 1.01 * 10**-places + 1e-3:.{places}f}", *texts[1:]], effort=0)


@pytest.mark.parametrize(
    ("figures", "options", "ok", "precision"),
    [
        (["36.7647", "33.09"], {}, True, "to the last digit of each"),
        (["36.76", "33.09"], {}, True, "to 2 decimal places"),
        (["37", "33"], {"tolerance": 0.01}, False, "to within 0.01"),
        (["37", "33"], {"relative_tolerance": 0.01}, True, "to within a relative 0.01"),
        (["36.8", "33.1"], {"places": 2}, False, "to 2 decimal places"),
        (["36.7647", "33.1"], {"places": 1}, True, "to 1 decimal place"),
        ([625 / 17, 1125 / 34], {}, True, "to a relative 1e-6"),
        (["625/17", "33.09"], {}, True, "to 2 decimal places"),
        (["625/17", "1125/34"], {}, True, "exactly"),
    ],
)
def test_a_verdict_says_what_it_checked(figures, options, ok, precision):
    report = audit(ROBOT, figures, **options)
    assert (report.ok, report.precision) == (ok, precision)
    assert f"checked {precision}." in str(report)


def test_places_say_nothing_of_a_policy():
    assert not audit(MDP({"s": {"a": (1, {"s": 1}), "b": ("0.99", {"s": 1})}}, 0), policy=["b"], places=0)


@pytest.mark.parametrize("figure", [9e-7, 0.0, -5e-7, "9.000e-7", "0.0", "0.000000"])
def test_a_rare_event_is_judged_relatively(figure):
    for question in {}, {"horizon": 1}:
        assert not audit(risky("1e-12"), {"s": figure, "fail": "1.0"}, reach="fail", effort=0, **question)
    paid = MDP({"s": {"a": [("1e-12", "end", 1), ("1 - 1e-12", "end", 0)]}, "end": {}}, 1)
    assert not audit(paid, {"s": figure}, effort=0)
    assert audit(paid, {"s": 1e-12}) and audit(risky("1e-12"), [1e-12, 1.0, -1e-17], reach="fail")


def test_a_riskier_policy_is_wrong_whichever_way_it_is_asked():
    mdp = risky("1e-12", "9e-7", "1.0000001e-12")
    for model, goal in (mdp.replace(minimize=True), "fail"), (mdp, "ok"):
        assert [audit(model, policy={"s": a}, reach=goal).ok for a in range(3)] == [True, False, True]
    costs = {k: [(p, "end", 1), (1 - Fraction(p), "end", 0)] for k, p in enumerate(["1e-12", "9e-7"])}
    assert not audit(MDP({"s": costs, "end": {}}, 1, minimize=True), policy={"s": 1})


def test_a_solver_may_miss_an_exact_zero():
    swing = MDP({0: {"a": (1, {1: 1})}, 1: {"a": (-1, {0: 1})}})
    assert audit(swing, 3e-10, average=True)
    assert not audit(swing, 3e-4, average=True, effort=0)


def test_what_follows_a_sweep_has_two_readings():
    # Sweep 1 sees only rewards, so L delivers. Its values, 5 and 1.7, make Recharge worth 4.5, against 4.121.
    for action, q, reading in ("Deliver", "1.7", "that the sweep computed"), ("Recharge", "4.121", "that follow from"):
        report = audit(ROBOT, ["5", "1.7"], policy={"L": action}, q_values={"L": {"Deliver": q}}, sweeps=1)
        assert report.ok and [reading in note for note in report.notes] == [True, True]
    assert not audit(ROBOT, policy={"L": "Idle"}, sweeps=1)
    assert audit(ROBOT, policy={"L": "Recharge"}, sweeps=0, start=solve(ROBOT).values)
