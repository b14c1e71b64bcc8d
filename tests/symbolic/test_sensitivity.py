"""Breakpoints that were published or derived by hand."""

import pickle
from fractions import Fraction as F

import pytest
import sympy
from sympy import Rational, oo, sqrt

import exactdp
from exactdp import END, MDP, InvalidArgument, InvalidModel, TooLarge, sensitivity
from exactdp.symbolic import intervals
from tests.benchmarks.shapes import controlled_queue
from tests.benchmarks.workloads import garnet
from tests.cases import BY_NAME

x = sympy.Symbol("x")
ROBOT = exactdp.example("robot")


def one_shot(*rewards, discount="1/2", minimize=False):
    return MDP({"s": {a: (reward, {END: 1}) for a, reward in enumerate(rewards)}}, discount, minimize)


def choices(result, state="s"):
    return [piece.policy[state] for piece in result.pieces]


def test_the_robot():
    result = sensitivity(ROBOT, "discount")
    g = result.symbol
    assert (result.breakpoints, result.between) == ([Rational(85, 141)], (0, 1))
    assert choices(result, "L") == ["Deliver", "Recharge"]
    assert result.pieces[1].values["H"] == 25 / ((1 - g) * (2 * g + 5))
    assert result.piece_at("0.9").values_at("0.9") == {"H": F(625, 17), "L": F(1125, 34)}
    assert pickle.loads(pickle.dumps(result)).pieces[1].values == result.pieces[1].values


def test_the_taxicab():
    mdp = exactdp.load(BY_NAME["howard_taxicab_disc"].path)
    first, second, third = sensitivity(mdp, "discount").breakpoints
    assert first == Rational(16, 115)
    assert [second] == [root for root in sympy.solve(95 * x**2 - 416 * x + 192) if 0 < root < 1]
    assert [third] == [root for root in sympy.solve(91 * x**2 + 1632 * x - 1344) if 0 < root < 1]
    best = exactdp.blackwell(mdp)
    assert (best.threshold, set(best.policy.values())) == (third, {"stand"})


def test_putermans_two_states():
    assert sensitivity(exactdp.load(BY_NAME["puterman_two_state"].path)).breakpoints == [Rational(10, 11)]


def test_the_4x3_grid():
    expected = BY_NAME["aima3_4x3"].facts["breakpoints"]
    result = sensitivity(exactdp.example("grid-4x3"), "step_reward", between=(-2, -0.001))
    assert result.breakpoints == [Rational(point["value"]) for point in expected]
    for point, below, above in zip(expected, result.pieces, result.pieces[1:]):
        state = f"r{3 - int(point['state'][3])}c{int(point['state'][1]) - 1}"
        assert (below.policy[state], above.policy[state]) == (point["below"], point["above"])


@pytest.mark.parametrize("discount", ["1/2", 1])
@pytest.mark.parametrize(
    ("rewards", "breakpoints", "actions"),
    [
        ([0, -((x**2 - 2) ** 2)], [], [0]),  # only touches
        ([-(x**2), 0], [], [1]),  # touches at the first point tried
        ([0, x**3], [0], [0, 1]),
        ([0, x - 1, 1 - x], [1], [2, 1]),  # three meet
        ([0, 2 - x**2], [-sqrt(2), sqrt(2)], [0, 1, 0]),  # a policy returns
        ([0, (x - 1) * (1 + Rational(1, 10**40) - x)], [1, 1 + Rational(1, 10**40)], [0, 1, 0]),
        ([0, x**5 - x - 1], [sympy.CRootOf(x**5 - x - 1, 0)], [0, 1]),
        ([0, x**3 - 3 * x + 1], [sympy.CRootOf(x**3 - 3 * x + 1, k) for k in range(3)], [0, 1, 0, 1]),
    ],
)
def test_awkward_roots(rewards, breakpoints, actions, discount):
    result = sensitivity(one_shot(*rewards, discount=discount), x)
    assert (result.breakpoints, choices(result), result.between) == (breakpoints, actions, (-oo, oo))


def test_several_states_switch_at_one_irrational_point():
    mdp = MDP({s: {0: (0, {END: 1}), 1: (f, {END: 1})} for s, f in enumerate([x**2 - 2, x * (2 - x**2)])}, "1/2")
    result = sensitivity(mdp, "x", (0, "inf"))
    assert (result.breakpoints, [dict(p.policy) for p in result.pieces]) == ([sqrt(2)], [{0: 0, 1: 1}, {0: 1, 1: 0}])


def test_actions_tied_over_a_piece():
    result = sensitivity(one_shot(x, x, 1, minimize=True), "x")
    assert [piece.optimal_actions["s"] for piece in result.pieces] == [(0, 1), (2,)]


def test_a_root_at_an_end_is_no_breakpoint():
    assert sensitivity(one_shot(0, x * (1 - x)), "x", (0, 1)).breakpoints == []


def test_a_parameter_in_the_discount():
    mdp = MDP({"s": {"now": (1, {END: 1}), "later": (0, {"t": 1})}, "t": {"go": (3, {END: 1})}}, 1 / (1 + x))
    result = sensitivity(mdp, x)
    assert (result.between, result.breakpoints, choices(result)) == ((0, oo), [2], ["later", "now"])


def test_the_users_symbol_stands_for_the_discount():
    gamma = sympy.Symbol("gamma", positive=True)
    assert sensitivity(ROBOT.replace(discount=gamma), "discount").pieces[0].values["H"].free_symbols == {gamma}


def test_a_free_loop_at_discount_1():
    result = sensitivity(MDP({"s": {"wait": (0, {"s": 1}), "leave": (x, {END: 1})}}, 1), "x")
    assert (result.breakpoints, choices(result)) == ([0], ["wait", "leave"])
    assert [piece.values["s"] for piece in result.pieces] == [0, x]


def test_infinite_values():
    result = sensitivity(MDP({"s": {"loop": (x, {"s": 1}), "leave": (5, {END: 1})}}, 1), "x")
    assert [piece.values["s"] for piece in result.pieces] == [5, oo]
    (piece,) = sensitivity(MDP({"s": {"loop": (x, {"s": 1})}}, 1), "x").pieces
    assert [piece.values["s"].subs(x, point) for point in (-1, 0, 1)] == [-oo, 0, oo]


def test_a_jump_at_a_single_point_is_noted():
    result = sensitivity(MDP({"s": {"loop": (-((x - 3) ** 2), {"s": 1}), "leave": (-5, {END: 1})}}, 1), "x")
    assert (result.breakpoints, result.pieces[0].values["s"]) == ([], -5)
    assert "Where x is exactly 3," in result.notes[0]


def test_a_breakpoint_at_which_the_values_jump_is_not_guessed():
    result = sensitivity(MDP({"s": {"loop": (x, {"s": 1}), "leave": (5, {END: 1})}}, 1), "x")
    with pytest.raises(InvalidArgument, match="Use solve"):
        result.piece_at(0).values_at(0)
    assert result.pieces[0].values_at(0) == {"s": 5}


def test_a_probability_at_discount_1():
    bet = {"bet": [(x, END, 3), (1 - x, "s", -1)], "quit": (0, {END: 1})}
    result = sensitivity(MDP({"s": bet}, 1), "x")
    assert (result.between, result.breakpoints) == ((0, 1), [Rational(1, 4)])
    assert result.pieces[1].values["s"] == (4 * x - 1) / x


def test_the_gambler_turns_timid_at_even_odds():
    stakes = {s: {k: [(x, s + k, 0), (1 - x, s - k, 0)] for k in range(min(s, 8 - s) + 1)} for s in range(1, 8)}
    result = sensitivity(MDP({**stakes, 0: {}, 8: exactdp.Terminal(1)}, 1), x)
    assert (result.breakpoints, choices(result, 4)) == ([Rational(1, 2)], [4, 1])
    assert result.pieces[0].values[4] == x


def chance(p, rest=None):
    return MDP({"s": {"a": (1, {"s": p, END: 1 - p if rest is None else rest})}}, "1/2")


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: sensitivity(chance(2 * x), "x", (0, 1)), InvalidArgument, "valid range of x is from 0 to 1/2"),
        (lambda: sensitivity(chance(x**2 - 1), "x"), InvalidArgument, "to -1 or from 1 to 1.414"),
        (lambda: sensitivity(chance(x**2 + 2), "x"), InvalidModel, "no range"),
        (lambda: sensitivity(chance(x, x), "x"), InvalidModel, "state 's', action 'a': probabilities sum to 2\\*x"),
        (lambda: sensitivity(one_shot(1 / x), "x", (-1, 1)), InvalidArgument, "divides by zero at 0"),
        (lambda: sensitivity(ROBOT, "discount", (0, 2)), InvalidArgument, "from 0 to 1"),
        (lambda: sensitivity(ROBOT, "discount", (1, 0)), InvalidArgument, "empty"),
        (lambda: sensitivity(ROBOT, "discount", "01"), InvalidArgument, "two numbers"),
        (lambda: sensitivity(ROBOT, "alpah"), InvalidArgument, "Did you mean 'alpha'"),
        (lambda: sensitivity(one_shot(x), "discount"), InvalidArgument, "'x' has no value"),
        (lambda: sensitivity(one_shot(x, discount=None), "x"), InvalidArgument, "no discount"),
        (lambda: sensitivity(ROBOT).piece_at(2), InvalidArgument, "outside"),
        (lambda: sensitivity(MDP(*garnet(1001))), TooLarge, "1,000 states"),
        (lambda: sensitivity(ROBOT, horizon=10**6), TooLarge, "over many steps"),
    ],
)
def test_refusals(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_each_breakpoint_finds_the_piece_that_it_begins():
    result = sensitivity(exactdp.example("taxicab"))
    assert [result.piece_at(point) for point in result.breakpoints] == list(result.pieces[1:])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("build", "words"),
    [
        (lambda: MDP(*garnet(200)), "limit for symbolic work"),
        (lambda: MDP(*garnet(100)), "narrower range"),
        (lambda: MDP(controlled_queue(150)), "limit for symbolic work"),
        (lambda: MDP(controlled_queue(80)), "narrower range"),
    ],
)
def test_too_much_work_is_refused(build, words):
    with pytest.raises(TooLarge, match=words):
        sensitivity(build())


@pytest.mark.slow
def test_a_high_power():
    """x⁹⁰⁰ passes 1/2 at the 900th root of 1/2."""
    result = sensitivity(one_shot("1/2", x**900), x, (0, 1))
    low, high = result.pieces[0].proved_between[1], result.pieces[1].proved_between[0]
    assert low**900 < F(1, 2) < high**900
    assert high - low < F(2, 10**16)
    assert "root of 2*x**900 - 1" in str(result)


def test_what_the_kernel_checked():
    assert exactdp.blackwell(ROBOT).proved_between == (F(85, 141), 1)
    assert [piece.proved_between for piece in sensitivity(one_shot(0, x), x).pieces] == [(-oo, 0), (0, oo)]
    assert sensitivity(one_shot(0, x, discount=1), x).pieces[0].proved_between is None


@pytest.mark.parametrize("segment", [None, (F(0), F(6))])
@pytest.mark.parametrize("rewards", [(0, x - 5), (0, (x - 5) * (Rational(501, 100) - x))])
def test_a_search_that_misses_a_breakpoint_gives_no_answer(monkeypatch, rewards, segment):
    monkeypatch.setattr(intervals, "roots_or_segment", lambda *_: ([], segment))
    monkeypatch.setattr("exactdp.symbolic.evidence.separating", lambda *_: [F(1)])
    with pytest.raises(AssertionError, match="the kernel refused the piece"):
        sensitivity(one_shot(*rewards), x, (0, 6))
