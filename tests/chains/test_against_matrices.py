"""Every question on chains, against powers of the transition matrix and sums over paths."""

import math
from fractions import Fraction as F

import numpy as np
import pytest

import exactdp
from exactdp import END, Plan
from tests.chains.models import limit, matrix, random_model, random_policy, random_start, vector

SEEDS = range(40)


def cases(**options):
    for seed in SEEDS:
        mdp = random_model(seed, **options)
        policy, start = random_policy(mdp, seed), random_start(mdp, seed)
        yield mdp, policy, start, matrix(mdp, policy)


def floats(mdp, by_state):
    return vector(mdp, by_state).astype(float)


def test_the_distribution_after_some_steps_is_a_power_of_the_matrix():
    for mdp, policy, start, p in cases():
        for steps in (0, 1, 5):
            found = exactdp.distribution(mdp, policy, initial=start, steps=steps)
            assert list(vector(mdp, found)) == list(vector(mdp, start) @ np.linalg.matrix_power(p, steps))


def test_a_plan_multiplies_its_matrices_in_the_order_of_play():
    for mdp, policy, start, p in cases():
        other = random_policy(mdp, 99)
        found = exactdp.distribution(mdp, Plan([policy, other, other]), initial=start)
        assert list(vector(mdp, found)) == list(vector(mdp, start) @ p @ matrix(mdp, other) @ matrix(mdp, other))


@pytest.mark.parametrize("size", [None, 30])
def test_the_long_run_is_the_limit_of_the_powers(size):
    for mdp, policy, start, p in cases(size=size):
        found = exactdp.distribution(mdp, policy, initial=start)
        assert sum(found.values()) == 1
        assert floats(mdp, found) == pytest.approx(floats(mdp, start) @ limit(p), abs=1e-9)


def test_with_no_start_the_long_run_is_given_only_if_all_starts_agree():
    refused = 0
    for mdp, policy, _, p in cases():
        rows = limit(p)[:-1]
        if np.allclose(rows, rows[0]):
            assert floats(mdp, exactdp.distribution(mdp, policy)) == pytest.approx(rows[0], abs=1e-9)
        else:
            refused += 1
            with pytest.raises(exactdp.InvalidArgument, match="depends on where it starts"):
                exactdp.distribution(mdp, policy)
    assert 5 < refused < 35


def test_time_is_shared_by_duration_within_each_class():
    for mdp, policy, start, p in cases(timed=True):
        means = {s: sum(x * mdp.times.get((s, a), 1) for a, x in own.items()) for s, own in policy.items()}
        stay = np.array([float(means.get(s, 1)) for s in [*mdp.states, END]])
        visits = limit(p)
        shares = visits @ (visits * stay / (visits @ stay)[:, None])
        found = exactdp.distribution(mdp, policy, initial=start)
        assert floats(mdp, found) == pytest.approx(floats(mdp, start) @ shares, abs=1e-9)


@pytest.mark.parametrize(
    ("options", "question"),
    [
        ({"discount": "2/3"}, {}),
        ({"discount": "2/3", "size": 30}, {}),
        ({"discount": "2/3", "timed": True}, {}),
        ({"discount": "2/3"}, {"horizon": 4}),
        ({}, {"average": True}),
        ({"timed": True}, {"average": True}),
    ],
)
def test_occupancy_times_a_reward_is_its_value(options, question):
    for mdp, policy, start, _ in cases(**options):
        counts = exactdp.occupancy(mdp, policy, initial=start, **question)
        earned = sum(counts[s][a] * x for (s, a), x in mdp.rewards["fuel"].items())
        assert earned == exactdp.evaluate(mdp.replace(reward="fuel", initial=start), policy, **question).value


def test_undiscounted_visits_are_infinite_just_where_the_long_run_stays():
    for mdp, policy, start, p in cases():
        counts = exactdp.occupancy(mdp, policy, initial=start).by_state
        shares = floats(mdp, start) @ limit(p)
        passing = limit(p).diagonal() < 1e-9
        visits = floats(mdp, start) @ np.linalg.inv(np.eye(len(p)) - p.astype(float) * passing[:, None])
        for s, count in counts.items():
            assert count == (math.inf if shares[s] > 1e-9 else pytest.approx(visits[s] * passing[s]))


def test_classes_and_periods_follow_from_the_powers():
    for mdp, policy, _, p in cases():
        found, edges = exactdp.classes(mdp, policy), (p != 0).astype(float)
        names, long_run = [*mdp.states, END], limit(p)
        kept = range(len(p) - (not edges[:-1, -1].any()))
        recurrent = {tuple(names[t] for t in kept if long_run[s, t] > 1e-9) for s in kept if long_run[s, s] > 1e-9}
        assert set(found.recurrent) == recurrent
        assert found.transient == tuple(s for s in mdp.states if long_run[s, s] < 1e-9)
        for states, period in zip(found.recurrent + found.transient_classes, found.periods + found.transient_periods):
            s = names.index(states[0])
            assert (period or 0) == math.gcd(*(k for k in range(1, 20) if np.linalg.matrix_power(edges, k)[s, s]))


def test_passage_times_add_up_the_chances_of_not_having_arrived():
    for mdp, policy, _, p in cases():
        missing = p.astype(float)
        missing[:, 1] = 0
        late, total = missing, np.eye(len(p))
        for _ in range(14):
            late, total = late @ late, total + late @ total
        expected = [math.inf if left > 1e-9 else pytest.approx(x) for left, x in zip(late.sum(1), total.sum(1))]
        assert list(exactdp.passage_times(mdp, 1, policy).values()) == expected[:-1]


def paths(mdp, policy, state, steps):
    """Each (probability, return)."""
    if state is END or not steps:
        return [(1, 0)]
    if state not in policy:
        return [(1, mdp.payoff(state) or 0)]
    outcomes = [(x * p, t, r) for a, x in policy[state].items() for p, t, r in mdp.outcomes(state, a) if x * p]
    return [(p * q, r + mdp.discount * rest) for p, t, r in outcomes for q, rest in paths(mdp, policy, t, steps - 1)]


def test_the_variance_is_that_of_all_paths():
    for mdp, policy, _, _ in cases(discount="1/2"):
        found, returns = exactdp.variance(mdp, policy, horizon=3), paths(mdp, policy, 0, 3)
        mean = sum(p * x for p, x in returns)
        assert (found.mean[0], found[0]) == (mean, sum(p * (x - mean) ** 2 for p, x in returns))


@pytest.mark.parametrize(("discount", "horizon"), [("1/3", 30), (1, 400)])
@pytest.mark.slow
def test_the_variance_for_ever_is_the_limit_of_horizons(discount, horizon):
    compared = 0
    for mdp, policy, _, _ in cases(discount=discount):
        found, finite = exactdp.variance(mdp, policy), exactdp.variance(mdp, policy, horizon=horizon)
        assert all(abs(finite[s] - x) <= F(1, 100) * x + F(1, 10**9) for s, x in found.items())
        compared += sum(map(bool, found.values()))
    assert compared > 20
