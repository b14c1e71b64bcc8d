"""Every bracket holds the exact answer, which other tests compare with brute force, and they do get tighter."""

from fractions import Fraction as F
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import exactdp
from exactdp import MDP, Terminal
from exactdp.bounds import tightening
from exactdp.criteria import read_question
from exactdp.model.policies import Policy
from tests.solvers.oracles import tables

QUESTIONS = {
    "discounted": ("0.95", {}),
    "total": (1, {}),
    "horizon": ("0.9", {"horizon": 7, "terminal_values": {0: "1/3", "won": 2}}),
    "average": (None, {"average": True}),
    "reach": (None, {"reach": "won", "avoid": 1}),
    "until": (None, {"until": ["won", "lost"]}),
}


def episodes(seed, size=30, *, ends=True):
    """Every action may end, in sevenths and thirteenths. Each state's last two actions tie exactly."""
    rng = Random(seed)

    def action():
        exits = ["won", "lost"] if ends else [0, 1]
        chances = zip([F(1, 13), F(1, 7), F(2, 7), F(45, 91)], [*exits, *rng.choices(range(size), k=2)])
        return [(p, t, F(rng.randint(0, 99), 7)) for p, t in chances]

    table = {s: {"a": action(), "b": (tied := action())} | ({"c": tied} if s % 2 else {}) for s in range(size)}
    return table | ({"won": Terminal(3), "lost": {}} if ends else {})


def holds(interval, x):
    return F(interval.low, interval.d) <= x <= F(interval.high, interval.d)


def width(bracket):
    return max(F((v := bracket.value_at(s)).high - v.low, v.d) for s in range(len(bracket.mdp.states)))


def checked(mdp, question, policy=None, **options):
    """The brackets before the exact one, each of which must hold it."""
    criterion = read_question(mdp, **question)
    *brackets, exact = tightening(mdp, criterion, policy and Policy.read(mdp, policy), **options)
    for bracket in brackets:
        for s in range(len(mdp.states)):
            assert holds(bracket.value_at(s), exact.solution.value_at(s))
            assert all(holds(q, F(x.low, x.d)) for q, x in zip(bracket.q_at(s) or [], exact.q_at(s)))
            if policy is None and bracket.is_decided(s) and len(mdp.numbered.action_names[s]) > 1:
                assert list(exact.solution.best_at(s)) == [bracket.actions[s]]
        if policy is None and criterion.horizon is None:
            own = exactdp.evaluate(mdp, mdp.numbered.named_policy(bracket.actions), **question)
            assert all(holds(bracket.value_at(s), x) for s, x in enumerate(own.values()))
    return brackets


@pytest.mark.parametrize("policy", [None, "uniform", "sure"])
@pytest.mark.parametrize("minimize", [False, True])
@pytest.mark.parametrize("name", QUESTIONS)
def test_each_question_has_ever_tighter_bounds(name, minimize, policy):
    discount, question = QUESTIONS[name]
    mdp = MDP(episodes(1, ends=name != "average"), discount, minimize)
    brackets = checked(mdp, question, dict.fromkeys(range(30), "b") if policy == "sure" else policy)
    assert [width(bracket) < F(1, 2**bits) for bracket, bits in zip(brackets, (25, 85, 275))] == [True] * 3


@pytest.mark.parametrize("name", QUESTIONS)
@settings(max_examples=30)
@given(tables(), st.booleans(), st.sampled_from([None, "uniform"]))
def test_on_awkward_models_bounds_hold_or_are_not_given(name, table, minimize, policy):
    """These have free loops, several classes and infinite values."""
    if name == "until":
        table = {s: {a: [(p, t, abs(r)) for p, t, r in row] for a, row in own.items()} for s, own in table.items()}
    discount = QUESTIONS[name][0]
    question = {"horizon": {"horizon": 3}, "reach": {"reach": 0}, "until": {"until": 0}}.get(name, QUESTIONS[name][1])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("exactdp.bounds.ladder._FEW_OUTCOMES", -1)
        checked(MDP(table, discount, minimize), question, policy)


@pytest.mark.parametrize("kind", [np.float64, np.float32])
@pytest.mark.parametrize("size", [1e-30, 1, 1e30])
def test_a_model_of_floats_is_bounded_as_it_is_read(kind, size):
    rng = np.random.default_rng(0)
    steps, rewards = rng.dirichlet(np.full(26, 0.1), (26, 2)), size * rng.normal(size=(26, 2))
    steps[steps < 1e-6] = 0
    steps /= steps.sum(2, keepdims=True)
    brackets = checked(exactdp.from_arrays(steps.astype(kind), rewards.astype(kind), "SAS", 0.5), {})
    assert width(brackets[-1]) < F(size) / 2**200


@pytest.mark.parametrize("question", [{}, {"horizon": 4}])
def test_hopeless_actions_cost_no_precision(question):
    table = {s: own | {"never": (-(10**18), {0: 1})} for s, own in episodes(2, ends=False).items()}
    assert width(checked(MDP(table, "0.9"), question)[0]) < 1e-5


@pytest.mark.parametrize(("reward", "discount"), [(10**400, "0.9"), (0, 1 - F(1, 10**400))])
def test_numbers_beyond_floats_go_straight_to_the_exact_answer(reward, discount):
    assert checked(MDP({s: {"on": (reward, {(s + 1) % 30: 1})} for s in range(30)}, discount), {}) == []


def test_loops_that_cost_something_are_no_obstacle():
    table = episodes(3) | {s: {"wait": (1, {s: 1}), "on": (1, {s - 1: "1/3", s: "2/3"})} for s in range(30, 60)}
    assert len(checked(MDP(table, minimize=True), QUESTIONS["until"][1])) == 3


def with_free_loops(seed, sign):
    """States may wander for nothing in rooms of three. Rooms from state 15 on pay with this sign, but for ``won``."""
    table = episodes(seed)
    for s in range(30):
        table[s] = {a: [(p, t, r * sign if s >= 15 else r) for p, t, r in row] for a, row in table[s].items()}
        table[s]["wander"] = (0, {s: "1/3", s - s % 3 + (s + 1) % 3: "2/3"})
    return table


@pytest.mark.parametrize("policy", [None, {s: "wander" if s < 10 else "a" for s in range(30)}], ids=["best", "given"])
@pytest.mark.parametrize("minimize", [False, True])
@pytest.mark.parametrize(("name", "sign"), [("reach", 1), ("total", 0), ("total", 1), ("total", -1)])
def test_tied_actions_may_loop_for_ever(name, sign, minimize, policy):
    brackets = checked(MDP(with_free_loops(3, sign), 1, minimize), QUESTIONS[name][1], policy)
    assert [width(bracket) < F(1, 2**bits) for bracket, bits in zip(brackets, (25, 85, 275))] == [True] * 3


def test_every_q_value_tightens_on_request():
    last = checked(MDP(episodes(4), "0.9"), {}, q_values=True)[-1]
    assert max(F(q.high - q.low, q.d) for s in range(30) for q in last.q_at(s)) < F(1, 2**275)


def test_a_right_guess_is_kept_with_its_ties_and_saves_the_search(monkeypatch):
    mdp = MDP(episodes(5), "0.9")
    exact = exactdp.solve(mdp)
    actions = [exact.best_at(s)[-1] for s in range(30)] + [0, 0]
    monkeypatch.setattr("exactdp.engine.floats.model.FloatModel.optimize", None)
    first = next(tightening(mdp, exact.criterion, values=np.array(exact.values, float), actions=actions))
    assert list(first.actions[:32]) == actions != list(exact.certificate.policies[0][:32])


@pytest.mark.parametrize("value", [0.0, -1e200, np.nan, np.inf])
@pytest.mark.parametrize("discount", ["0.9", 1])
def test_a_wrong_guess_does_no_harm(value, discount):
    brackets = checked(MDP(episodes(6), discount), {}, values=np.full(32, value), actions=np.arange(32) - 5)
    assert width(brackets[0]) < 1e-8
