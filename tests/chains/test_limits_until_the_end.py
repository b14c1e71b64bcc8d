"""Limits for a goal, and for tasks in which some policies never end."""

from collections import Counter
from fractions import Fraction as F

import pytest
from scipy.optimize import linprog

import exactdp
from exactdp import END, MDP, Infeasible, InvalidArgument, Rejected, solve_constrained
from exactdp.constraints.setting import Setting
from exactdp.constraints.solution import ConstrainedSolution
from tests.chains.models import random_model, random_start

FLIGHT = {"direct": (0, {"goal": "1/2", "sea": "1/2"}), "round": (0, {"goal": "9/10", "sea": "1/10"})}
FUEL = {("s", "direct"): 1, ("s", "round"): 5}


def flight(fuel=FUEL, sea=None, **more):
    table = {"s": FLIGHT | more, "goal": {"back": (0, {"s": 1})}, "sea": sea or {}}
    return MDP(table, initial="s", rewards={"fuel": {**fuel, ("goal", "back"): 7}})


@pytest.mark.parametrize("horizon", [None, 2])
def test_the_chance_of_a_goal_within_a_limit(horizon):
    """Half of each way spends 3. Each unit more buys a quarter more of the long way, which gains 2/5."""
    best = solve_constrained(flight(), {"fuel": 3}, reach="goal", horizon=horizon)
    assert (best.value, best.totals["fuel"], best.prices["fuel"]) == (F(7, 10), 3, F(1, 10))
    assert best.policy["s"] == {"direct": F(1, 2), "round": F(1, 2)}
    assert exactdp.verify(flight(), best.certificate).value == exactdp.LinearProgramme(best).value == F(7, 10)
    assert best.render(explain=True).startswith("Maximum probability of reaching {goal}")
    corners = exactdp.trade_off(flight(), "fuel", reach="goal", horizon=horizon).corners
    assert corners == ((1, F(1, 2)), (5, F(9, 10)))
    with pytest.raises(Infeasible, match="The least that it can be is 1") as error:
        solve_constrained(flight(), {"fuel": "1/2"}, reach="goal", horizon=horizon)
    assert error.value.closest.optimum().startswith("minimum expected fuel")


def test_a_start_in_the_goal_has_reached_it():
    best = solve_constrained(flight(), {"fuel": "3/2"}, reach="goal", initial={"s": "1/2", "goal": "1/2"})
    assert best.value == (1 + F(7, 10)) / 2


def test_giving_up_is_refused_only_where_it_might_be_best():
    """Waiting for ever in half the runs would keep a limit of 1/2, which no policy that ends does."""
    idle = flight(wait=(0, {"s": 1}))
    assert solve_constrained(idle, {"fuel": 3}, reach="goal").value == F(7, 10)
    with pytest.raises(InvalidArgument, match="from state 's' a policy can go on for ever"):
        solve_constrained(idle, {"fuel": "1/2"}, reach="goal")


def test_a_trap_that_costs_needs_to_be_avoided():
    adrift = flight(FUEL | {"sea": 1}, {"drift": (0, {"sea": 1})})
    with pytest.raises(InvalidArgument, match=r"no policy is sure to end from state 's'\. .* as avoid"):
        solve_constrained(adrift, {"fuel": 3}, reach="goal")
    assert solve_constrained(adrift, {"fuel": 3}, reach="goal", avoid="sea").value == F(7, 10)


def best_chance(mdp, start, goal, limit):
    """By HiGHS, over all policies: a run may stop for good wherever it could go on for ever without fuel."""
    going = [s for s in mdp.states if mdp.actions(s) and s != goal]
    pairs = [(s, a) for s in going for a in mdp.actions(s)]
    fuel, free = {pair: mdp.rewards["fuel"].get(pair, 0) for pair in pairs}, set(going)
    for _ in going:
        free = {s for s, a in pairs if not fuel[s, a] and all(t in free for p, t, _ in mdp.outcomes(s, a) if p)}
    into = {pair: Counter() for pair in pairs}
    for pair in pairs:
        for p, t, _ in mdp.outcomes(*pair):
            into[pair][t] += float(p)
    sign, stops = 1 if mdp.minimize else -1, [0] * len(free)
    found = linprog(
        [sign * into[pair][goal] for pair in pairs] + stops,
        [[float(fuel[pair]) for pair in pairs] + stops],
        [float(limit)],
        [[(pair[0] == s) - into[pair][s] for pair in pairs] + [s == t for t in free] for s in going],
        [float(start.get(s, 0)) for s in going],
    )
    return pytest.approx(sign * found.fun + float(start.get(goal, 0)), abs=1e-7) if found.status == 0 else None


@pytest.mark.parametrize(("size", "seeds"), [(None, 150), (30, 15)])
def test_an_answer_for_a_goal_is_the_best_of_all_policies(size, seeds):
    outcomes = Counter()
    for seed in range(seeds):
        mdp, limit = random_model(seed, size), F(seed % 7 + 1, 2 if size is None else 1)
        start, goal = random_start(mdp, seed), mdp.states[-1]
        try:
            found = solve_constrained(mdp, {"fuel": limit}, initial=start, reach=goal)
        except Infeasible:
            assert best_chance(mdp, start, goal, limit) is None
        except InvalidArgument as error:
            outcomes["refused"] += 1
            assert "as avoid" in str(error)
        else:
            assert found.value == best_chance(mdp, start, goal, limit)
            assert exactdp.evaluate(mdp.replace(initial=start), found.policy, reach=goal).value == found.value
            outcomes[found.prices["fuel"] > 0] += 1
    assert outcomes[True] and outcomes[False] and outcomes["refused"] < seeds / 2


def test_the_kernel_checks_what_the_search_leaves_out():
    """The detour earns 5, so a search that calls it lost would report 1."""
    table = {"s": {"end": (1, {END: 1}), "detour": (0, {"t": 1})}, "t": {"end": (5, {END: 1})}}
    mdp = MDP(table, 1, initial="s")
    best = solve_constrained(mdp)
    short = solve_constrained(MDP(table | {"t": {"end": (5, {"t": 1})}}, 1, initial="s"))
    assert (best.value, short.value) == (5, 1)
    faulty = Setting(mdp, best.criterion, best.certificate.initial)
    faulty.inside, faulty.lost = short.setting.inside, short.setting.lost
    with pytest.raises(Rejected):
        ConstrainedSolution(faulty, short.certificate)
