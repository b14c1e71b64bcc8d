"""Runs on models that are large enough for proved bounds to settle which actions are best."""

import pickle
from fractions import Fraction

import pytest

import exactdp
from exactdp import MDP, TooLarge, checks
from exactdp.algorithms import best_actions, evaluated
from exactdp.bounds import ladder, tightening
from exactdp.document.figures import to_places
from tests.benchmarks import workloads


def policies_by_definition(mdp):
    policies = [{state: mdp.actions(state)[0] for state in mdp.states if mdp.actions(state)}]
    while (improved := checks.improve(mdp, policies[-1], exactdp.evaluate(mdp, policies[-1]))) != policies[-1]:
        policies.append(improved)
    return policies


@pytest.fixture
def no_exact_answers(monkeypatch):
    def refuse(*_):
        raise AssertionError("an exact answer was asked for")

    for module, name in ((ladder, "follow"), (ladder, "answer"), (evaluated, "follow")):
        monkeypatch.setattr(module, name, refuse)
    return monkeypatch


@pytest.mark.parametrize("minimize", [False, True])
def test_bounds_settle_the_policies_and_values_wait(minimize, no_exact_answers):
    mdp = MDP(*workloads.garnet(200), minimize)
    run, sweeps = exactdp.policy_iteration(mdp), exactdp.value_iteration(mdp, sweeps=30)
    policies, first = [step.policy for step in run.steps], sweeps.optimal_from
    assert (run.optimal_from, run.error_bound) == (len(policies) - 1, 0)
    no_exact_answers.undo()
    assert policies == policies_by_definition(mdp)
    assert pickle.loads(pickle.dumps(run)).steps[1].values == exactdp.evaluate(mdp, policies[1])
    assert sweeps.steps[first - 1].policy != sweeps.steps[first].policy == policies[-1]


@pytest.mark.parametrize("options", [{}, {"decimals": 2}, {"format": "latex"}])
def test_policies_print_from_bounds_as_their_exact_values_do(options, no_exact_answers):
    run = exactdp.policy_iteration(MDP(*workloads.garnet(40)))
    printed = run.render(**options)
    no_exact_answers.undo()
    no_exact_answers.setattr(evaluated.Evaluated, "is_solved", True)
    assert printed == exactdp.policy_iteration(run.mdp).render(**options)


def test_bounds_never_stand_for_a_short_value_or_for_digits_that_they_lack():
    table, discount = workloads.garnet(40)
    run = exactdp.policy_iteration(MDP(table, discount))
    assert to_places(run.steps[0].values[0], 30) in exactdp.policy_iteration(run.mdp).render(decimals=30)
    table["loop"] = {"stay": ((1 - Fraction(discount)) * Fraction(625, 17), {"loop": 1})}
    assert "625/17" in exactdp.policy_iteration(MDP(table, discount)).render()


def test_ties_and_near_ties_are_settled_exactly():
    table, discount = workloads.garnet(200)
    table["tie"] = {"poor": (0, {0: 1}), "a": (1, {0: 1}), "b": (1, {0: 1})}
    table["near"] = {"a": (1, {0: 1}), "b": ("1 + 1e-400", {0: 1})}
    run = exactdp.policy_iteration(MDP(table, discount))
    assert [step.policy for step in run.steps] == policies_by_definition(run.mdp)
    assert [run.steps[-1].best_actions[state] for state in ("tie", "near")] == [("a", "b"), ("b",)]


def test_a_run_prints_though_its_exact_answer_is_too_large(monkeypatch):
    table, discount = workloads.garnet(200)
    monkeypatch.setattr(best_actions, "tightening", lambda *given: tightening(*given, max_digits=10))
    table[0] = {"a": table[0][0], "b": table[0][0]}
    run = exactdp.value_iteration(MDP(table, discount), sweeps=40)
    assert "optimal from" not in run.render()
    with pytest.raises(TooLarge):
        run.optimal_from  # noqa: B018
