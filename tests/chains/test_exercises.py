"""Exercises from courses. Each answer is the book's formula, or comes from an independent script."""

import math
from fractions import Fraction as F
from math import comb

import numpy as np
import pytest

import exactdp
from exactdp import END, MDP, Plan, Terminal, chain


def fractions(text):
    return [F(x) for x in text.split()]


def test_a_fixed_sequence_of_moves_in_russell_and_norvigs_grid():
    grid = exactdp.example("grid-4x3")
    plan = Plan([dict.fromkeys(grid.numbered.acting, move) for move in ("up", "up", "right", "right", "right")])
    assert list(exactdp.distribution(grid, plan, initial="r2c0").values()) == fractions(
        "631/25000 389/6250 8997/50000 4097/12500 9027/50000 4443/100000 "
        "7/500 1231/50000 353/12500 2627/100000 271/3125"
    )


def test_the_weather_of_cs188():
    weather = exactdp.example("weather")
    assert exactdp.distribution(weather, steps=1)["sun"] == F(1, 2)
    assert exactdp.distribution(weather) == {"sun": F(1, 5), "rain": F(4, 5)}


def taken(occupancy):
    return {f"{s},{a}": str(x) for s, own in occupancy.items() for a, x in own.items() if x}


def test_the_frequencies_of_tijms_machine():
    machine = exactdp.example("maintenance")
    expected = {"1,run": "40/73", "2,run": "20/73", "3,run": "20/219", "4,repair": "5/219"}
    expected |= {"5,forced": "7/219", "6,forced": "7/219"}
    assert taken(exactdp.occupancy(machine, average=True)) == expected
    dual = exactdp.linear_programme(machine, average=True).dual
    assert {",".join(x.names): str(value) for x, value in dual.solution.items() if value} == expected


def test_tijms_machine_that_is_down_at_most_8_percent_of_the_time():
    best = exactdp.solve_constrained(exactdp.example("maintenance"), at_most={"repairs": "2/25"}, average=True)
    assert (best.value, best.policy["3"]["run"], best.totals["repairs"]) == (F(387, 875), F(50, 87), F(2, 25))
    expected = {"1,run": "104/175", "2,run": "52/175", "3,run": "1/35", "3,repair": "37/1750", "4,repair": "31/1750"}
    assert taken(best.occupancy) == expected | {"5,forced": "18/875", "6,forced": "18/875"}


def test_the_embedded_chain_of_tijms_machine_with_a_long_repair():
    per_day = exactdp.occupancy(exactdp.example("repair-times"), average=True).by_state
    assert [x / sum(per_day.values()) for x in per_day.values()] == fractions("30/53 15/53 5/53 5/212 7/212")


@pytest.mark.parametrize("n", [4, 60])
def test_ehrenfests_urn_is_binomial_and_periodic(n):
    urn = chain({k: {j: p for j, p in ((k - 1, F(k, n)), (k + 1, F(n - k, n))) if p} for k in range(n + 1)})
    assert list(exactdp.distribution(urn).values()) == [F(comb(n, k), 2**n) for k in range(n + 1)]
    assert exactdp.classes(urn).periods == (2,)
    assert exactdp.passage_times(urn, 0)[0] == 2**n
    after = exactdp.distribution(urn, initial=0, steps=7)
    assert sum(k * p for k, p in after.items()) == F(n, 2) * (1 - (1 - F(2, n)) ** 7)


@pytest.mark.parametrize("n", [5, 200])
def test_the_gamblers_ruin(n):
    def ruin(p):
        return chain({k: {k + 1: p, k - 1: 1 - p} if 0 < k < n else {} for k in range(n + 1)})

    ratio = F(3, 2)
    assert exactdp.distribution(ruin(F(2, 5)), initial=2)[n] == (ratio**2 - 1) / (ratio**n - 1)
    bets = exactdp.passage_times(ruin(F(1, 2)), [0, n])
    assert (bets[2], bets.variance[2]) == (2 * (n - 2), F(2 * (n - 2) * (2**2 + (n - 2) ** 2 - 2), 3))
    visits = exactdp.occupancy(ruin(F(1, 2)), initial=2).by_state
    assert visits == {k: F(2 * min(k, 2) * (n - max(k, 2)), n) for k in range(1, n)}


def test_the_land_of_oz_from_a_matrix():
    oz = exactdp.from_arrays(np.array([[2, 1, 1], [2, 0, 2], [1, 1, 2]]) / 4, states=["rain", "nice", "snow"])
    assert list(exactdp.distribution(oz, initial=[F(1, 3)] * 3, steps=3).values()) == fractions("77/192 19/96 77/192")
    assert list(exactdp.passage_times(oz, "snow").values()) == fractions("10/3 8/3 5/2")


def test_the_coupon_collector_waits_a_sum_of_geometric_times():
    n = 6
    album = chain({k: {k: F(k, n), k + 1: F(n - k, n)} for k in range(n)} | {n: {}})
    boxes, chances = exactdp.passage_times(album, n), [F(k, n) for k in range(1, n + 1)]
    assert (boxes[0], boxes.variance[0]) == (F(147, 10), sum((1 - p) / p**2 for p in chances))


def test_a_queue_with_room_for_five_in_continuous_time():
    queue = exactdp.from_rates({k: {j: r for j, r in ((k + 1, 2), (k - 1, 3)) if 0 <= j <= 5} for k in range(6)})
    load = F(2, 3)
    assert list(exactdp.distribution(queue).values()) == [load**k * (1 - load) / (1 - load**6) for k in range(6)]
    assert exactdp.passage_times(queue, 0)[1] == sum(load**k for k in range(5)) / 3  # a busy period


def test_a_knight_returns_to_its_corner_in_168_moves():
    squares = [(x, y) for x in range(8) for y in range(8)]
    moves = {s: [t for t in squares if abs((s[0] - t[0]) * (s[1] - t[1])) == 2] for s in squares}
    knight = chain({s: dict.fromkeys(own, F(1, len(own))) for s, own in moves.items()})
    assert exactdp.passage_times(knight, (0, 0))[0, 0] == 168
    assert exactdp.distribution(knight) == {s: F(len(own), 336) for s, own in moves.items()}


def test_a_route_that_may_be_late_at_most_one_day_in_ten():
    """The motorway takes 20 minutes, or 50 in one case of four. The road takes 30. So 2/5 of days go by motorway."""
    routes = {"motorway": [("3/4", "work", 20), ("1/4", "work", 50)], "road": (30, {"work": 1})}
    trip = MDP({"home": routes, "work": {}}, minimize=True, rewards={"late": {("home", "motorway"): "1/4"}})
    best = exactdp.solve_constrained(trip, {"late": 0.1}, initial="home", until="work")
    assert (best.value, best.policy["home"]["motorway"], best.prices["late"]) == (29, F(2, 5), 10)


def test_probability_stays_with_a_payoff_and_the_end_has_an_entry():
    game = MDP(
        {"s": {"go": [("1/2", "prize", 0), ("1/4", END, 0), ("1/4", "s", 0)]}, "prize": Terminal(5)}, initial="s"
    )
    assert exactdp.distribution(game, steps=2) == {"s": F(1, 16), "prize": F(5, 8), END: F(5, 16)}
    assert exactdp.distribution(game) == {"s": 0, "prize": F(2, 3), END: F(1, 3)}
    assert exactdp.classes(game).recurrent == (("prize",), (END,))
    assert exactdp.passage_times(game, END) == {"s": math.inf, "prize": math.inf}
    assert exactdp.variance(game)["s"] == 25 * F(2, 3) * F(1, 3)
    assert exactdp.passage_times(MDP({"s": {"go": (0, {"s": "3/4", END: "1/4"})}}), END) == {"s": 4}
    assert END not in exactdp.distribution(chain({"s": {"prize": 1}, "prize": {}}, {"prize": 5}))


def test_a_model_that_changes_is_followed_through_its_steps():
    first = MDP({"a": {"go": (1, {"a": "1/2", "b": "1/2"})}, "b": {}}, initial="a")
    second = MDP({"a": {"jump": (2, {"b": 1})}, "b": {"back": (0, {"a": 1})}})
    assert exactdp.distribution([first, first, second]) == {"a": F(3, 4), "b": F(1, 4)}
    assert exactdp.distribution([first, first, second], steps=2) == {"a": F(1, 4), "b": F(3, 4)}
    assert exactdp.occupancy([first, first, second]) == {"a": {"go": F(3, 2), "jump": F(1, 4)}, "b": {"back": F(3, 4)}}
    assert exactdp.variance([first, first, second])["a"] == F(1, 2) + F(4, 4) + F(16, 4) - 2**2  # it earns 1, 2 or 4


def test_a_walk_between_two_walls_alternates_until_it_is_absorbed():
    """From s of 4, the mean is s(4 − s), and the variance s(4 − s)(s² + (4 − s)² − 2)/3."""
    walk = chain({0: {0: 1}, **{s: {s - 1: "1/2", s + 1: "1/2"} for s in (1, 2, 3)}, 4: {4: 1}})
    found, times = exactdp.classes(walk), exactdp.passage_times(walk, [0, 4])
    assert (found.transient_classes, found.transient_periods) == (((1, 2, 3),), (2,))
    assert [(times[s], times.variance[s]) for s in (1, 2, 3)] == [(3, 8), (4, 8), (3, 8)]
    assert "The time to get there is 0" in str(times)
    assert exactdp.occupancy(walk, initial=2).by_state == {0: math.inf, 1: 1, 2: 2, 3: 1, 4: math.inf}


def test_two_heads_in_a_row_take_six_tosses_with_a_variance_of_22():
    tosses = chain({"none": {"none": "1/2", "H": "1/2"}, "H": {"none": "1/2", "HH": "1/2"}, "HH": {}})
    waiting = exactdp.passage_times(tosses, "HH").variance
    assert (waiting.mean["none"], waiting["none"]) == (6, 22)
