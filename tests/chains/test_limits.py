"""The awkward cases of limits, by hand, and the errors of both rooms."""

from fractions import Fraction as F

import pytest

import exactdp
from exactdp import MDP, Infeasible, InvalidArgument, Plan, TooLarge, solve_constrained
from exactdp.engine import long_run

MACHINE, WEATHER = exactdp.example("maintenance"), exactdp.example("weather")


def task(table, fuel, **options):
    return MDP(table, 1, initial="s", rewards={"fuel": fuel}, **options)


def test_an_average_may_need_a_lottery():
    """Any chance of leaving at each step leaves in the end, so staying on a third of days takes one draw."""
    mdp = task({"s": {"stay": (2, {"s": 1}), "leave": (0, {"out": 1})}, "out": {}}, {("s", "stay"): 1})
    best = solve_constrained(mdp, {"fuel": "1/3"}, average=True)
    assert (best.value, [(chance, own["s"]["stay"]) for chance, own in best.lottery]) == (
        F(2, 3),
        [(F(2, 3), 0), (F(1, 3), 1)],
    )
    with pytest.raises(InvalidArgument, match="Read lottery"):
        _ = best.policy
    assert "Draw one of these" in best.render(explain=True)
    assert best.render("csv").splitlines()[0] == "policy,policy_chance,state,action,chance,decimal"


def test_one_draw_on_the_way_to_two_classes_is_a_policy():
    table = {"s": {"left": (0, {"l": 1}), "right": (0, {"r": 1})}, "l": {"work": (2, {"l": 1})}, "r": {}}
    assert solve_constrained(task(table, {"l": 1}), {"fuel": "1/3"}, average=True).policy["s"]["left"] == F(1, 3)


def test_a_loop_that_pays_is_kept_to_as_long_as_the_limit_allows():
    mdp = task({"s": {"stay": (2, {"s": 1}), "leave": (0, {"out": 1})}, "out": {}}, {("s", "stay"): 1})
    best = solve_constrained(mdp, {"fuel": 3})
    assert (best.value, best.policy["s"]["stay"], best.prices["fuel"]) == (6, F(3, 4), 2)
    with pytest.raises(InvalidArgument, match="keep to a loop"):
        solve_constrained(mdp, at_least={"fuel": 3})


def test_a_loop_with_a_fee_to_enter_has_no_best_policy():
    table = {
        "s": {"enter": (-1, {"t": 1}), "leave": (0, {"out": 1})},
        "t": {"stay": (2, {"t": 1}), "leave": (0, {"out": 1})},
        "out": {},
    }
    with pytest.raises(InvalidArgument, match="entering the loop through 't' more rarely"):
        solve_constrained(task(table, {("t", "stay"): 1}), {"fuel": 3})


def test_only_policies_that_end_compete():
    """Waiting is free, the trap and the island pay for ever, and ``done`` is an end as arrays write it."""
    actions = {
        "wait": (0, {"s": 1}),
        "risk": (9, {"trap": "1/2", "done": "1/2"}),
        "walk": (-4, {"done": 1}),
        "ride": (-1, {"done": 1}),
    }
    loops = {"trap": {"stay": (1, {"trap": 1})}, "island": {"stay": (1, {"island": 1}), "go": (0, {"done": 1})}}
    mdp = task({"s": actions, "done": {"rest": (0, {"done": 1})}, **loops}, {("s", "ride"): 3})
    best = solve_constrained(mdp, {"fuel": 1})
    assert (best.value, best.policy["s"]) == (-3, {"wait": 0, "risk": 0, "walk": F(2, 3), "ride": F(1, 3)})
    assert exactdp.evaluate(mdp, best.policy).value == -3
    with pytest.raises(InvalidArgument, match="no policy is sure to end from state 'trap'"):
        solve_constrained(mdp, {"fuel": 1}, initial="trap")


def test_a_discount_rate_discounts_the_limited_reward_too():
    table = {"s": {"fast": (3, {"t": 2}), "slow": (1, {"t": 1})}, "t": {"back": (0, {"s": 1})}}
    mdp = exactdp.from_rates(table, discount_rate=1, initial="s", rewards={"fuel": {("s", "fast"): 1}})
    best = solve_constrained(mdp, {"fuel": "1/5"})
    assert best.totals["fuel"] == F(1, 5) == exactdp.evaluate(mdp.replace(reward="fuel"), best.policy).value
    assert best.value == exactdp.evaluate(mdp, best.policy).value == F(2, 3) + (F(3, 2) - F(2, 3)) * F(2, 5)


def test_a_range_has_the_price_of_its_binding_side():
    best = solve_constrained(MACHINE, {"repairs": "1/10"}, {"repairs": "9/100"}, average=True)
    assert (best.totals["repairs"], best.prices["repairs"]) == (F(9, 100), 5)


def test_limits_that_cannot_be_kept_say_how_close_one_can_come():
    with pytest.raises(Infeasible, match=r"keeps repairs at most 0\.05\. The least that it can be is 1/13") as error:
        solve_constrained(MACHINE, {"repairs": 0.05}, average=True)
    assert error.value.closest.totals["repairs"] == F(1, 13)
    with pytest.raises(
        Infeasible, match=r"at least 0\.09 beside repairs at most 0\.08\. The most that it can be is 0\.08"
    ):
        solve_constrained(MACHINE, {"repairs": 0.08}, {"repairs": 0.09}, average=True)


def test_a_faulty_search_gives_no_answer(monkeypatch):
    monkeypatch.setattr(long_run, "finer_gap", lambda *_: 0)
    with pytest.raises(AssertionError, match="the kernel refused"):
        solve_constrained(MACHINE, {"repairs": 1}, average=True, initial="1")


TWO_CLASSES = MDP({"a": {"stay": (1, {"a": 1})}, "b": {"stay": (0, {"b": 1})}}, rewards={"fuel": {"a": 1}})
QUEUE = exactdp.example("queue")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: solve_constrained(MACHINE, {"repair": 1}, average=True), "no reward 'repair'. Did you mean 'repairs'"),
        (lambda: solve_constrained(WEATHER, {"fuel": 1}), "It has no named rewards"),
        (lambda: solve_constrained(MACHINE, 0.08, average=True), "at_most: found 0.08. Give {name"),
        (lambda: solve_constrained(MACHINE, {"repairs": "few"}, average=True), "at_most: 'repairs': 'few' is not a"),
        (lambda: solve_constrained(MACHINE, {"repairs": 1}, horizon=2), "depends on where the process starts"),
        (lambda: solve_constrained(TWO_CLASSES, {"fuel": 1}, average=True), "may depend on where it starts"),
        (lambda: solve_constrained([MACHINE, MACHINE], {"repairs": 1}, initial="1"), "changes over its 2 steps"),
        (lambda: exactdp.trade_off(MACHINE, average=True), "against one named reward"),
        (lambda: exactdp.distribution(TWO_CLASSES), "2 recurrent classes"),
        (lambda: exactdp.distribution(WEATHER, steps=1.5), "steps is 1.5"),
        (lambda: exactdp.distribution(WEATHER, initial="snow"), "initial: the model has no state 'snow'"),
        (lambda: exactdp.distribution(WEATHER, Plan([{}]), steps=2), "the plan has 1 step"),
        (lambda: exactdp.distribution([WEATHER], steps=2), "has data for 1 step"),
        (lambda: exactdp.distribution(QUEUE, initial="0", steps=1), "no point in time"),
        (lambda: exactdp.distribution([[0, 1], [1, 0]]), "is not a model"),
        (lambda: exactdp.distribution(WEATHER, [0.4, 0.6]), "A chain needs no policy. Give a start as initial="),
        (lambda: exactdp.occupancy(MACHINE, average=True, max_digits=1), r"in all\. Raise max_digits"),
        (lambda: exactdp.classes([WEATHER, WEATHER]), "changes over its 2 steps"),
        (lambda: exactdp.passage_times(WEATHER, "snow"), "goal: the model has no state 'snow'"),
        (lambda: exactdp.variance(WEATHER, average=True), "a variance is of a sum"),
        (lambda: exactdp.variance(QUEUE), "more than their mean durations"),
        (lambda: exactdp.occupancy(MACHINE, initial="1"), "no discount"),
    ],
)
def test_bad_input_gets_one_clear_error(call, message):
    with pytest.raises(exactdp.ExactDPError, match=message):
        call()


def test_too_many_steps_are_refused_at_once():
    with pytest.raises(TooLarge, match="1,000,000,000,000 steps"):
        exactdp.distribution(WEATHER, steps=10**12)
