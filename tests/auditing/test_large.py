"""On large models bounds judge, and give the verdicts of the exact answer."""

import pickle
import weakref
from fractions import Fraction

import numpy as np
import pytest

from exactdp import TooLarge, audit, from_arrays, solve
from exactdp.auditing import reference
from exactdp.bounds import ladder
from exactdp.memory import gc_paused

N = 40
QUESTIONS = {
    "discounted": {},
    "total": {},
    "horizon": {"horizon": 4},
    "average": {"average": True},
    "reach": {"reach": N - 1, "avoid": 0},
    "until": {"until": N - 1},
}


def model(name):
    """Dense, so that it has thousands of outcomes. Action 2 ties with action 0, and the last state absorbs."""
    rng = np.random.default_rng(1)
    P, R = (rng.multinomial(200 - N, np.full(N, 1 / N), (3, N)) + 1) / 200, rng.integers(1, 9, (N, 3)) / 4
    P[2], R[:, 2] = P[0], R[:, 0]
    if name != "average":
        P[:, -1], R[-1] = np.eye(N)[-1], 0
    return from_arrays(P, R, discount=0.9 if name == "discounted" else 1)


@pytest.fixture(scope="module", params=QUESTIONS)
def case(request):
    mdp, question = model(request.param), QUESTIONS[request.param]
    return mdp, question, solve(mdp, **question)


def agreed(mdp, **arguments):
    report = audit(mdp, effort=0, **arguments)
    verdicts = [(entry.label, entry.verdict) for entry in report.entries]
    assert verdicts == [(entry.label, entry.verdict) for entry in report._exact.entries] and not report._exact.radius
    return report


def test_a_right_answer_needs_no_exact_one(case, monkeypatch):
    mdp, question, best = case
    for module in reference, ladder:
        monkeypatch.setattr(module, "answer", None)
    report = audit(mdp, np.array(best.values, float), policy=np.array(best.policy), **question)
    assert report.ok and 0 < report.radius < 1e-9
    assert all(report.render(format) for format in ("table", "json", "csv"))
    wrong = audit(mdp, np.array(best.values, float) + 0.01, effort=0, **question)
    assert wrong.wrong_count == N and "0.01" in str(wrong)


@pytest.mark.parametrize("excess", [1e-3, 1e-9, 1e-13, 0])
def test_floats_at_the_edge_of_the_tolerance(case, excess):
    mdp, question, best = case
    exact, signs = list(best.values.values()), np.random.default_rng(0).choice([-1, 1], (2, N))
    floats = np.array(exact, float) + signs[0] * (1e-2 + signs[1] * excess)
    report = agreed(mdp, values=floats, tolerance="1/100", **question)
    errors = [abs(Fraction(x) - v) for x, v in zip(floats.tolist(), exact)]
    as_printed = [abs(Fraction(repr(x)) - v) for x, v in zip(floats.tolist(), exact)]
    beyond = {s for s in range(N) if min(errors[s], as_printed[s]) > Fraction(1, 100)}
    assert {entry.state for entry in report.wrong} == beyond
    assert (report.max_error, [entry.exact for entry in report.entries]) == (max(errors), exact)
    agreed(mdp, values=np.array(exact, float) * (1 + 1e-6 + signs[1] * excess / 1e3), **question)


def test_a_figure_on_the_very_edge_needs_the_exact_answer(case):
    mdp, question, best = case
    edge = best.values[1] + Fraction(1, 100)
    assert audit(mdp, {1: edge}, tolerance="1/100", **question).ok
    assert not audit(mdp, {1: edge + Fraction(1, 10**900)}, tolerance="1/100", **question).ok


def test_text_q_values_and_strays(case):
    mdp, question, best = case
    cut = [str(int(x * 1000) / 1000) for x in best.values.values()]
    assert "cut off" in {x.verdict for x in agreed(mdp, values=cut, **question).entries} or "average" in question
    q = np.array([np.array(row, float) for row in best.q_values.values()])
    q[3, 1], q[5, 0], q[7, 2] = np.nan, 1e300, q[7, 2] + 1e-3
    assert [x.label for x in agreed(mdp, q_values=q, **question).wrong] == ["Q(3, 1)", "Q(5, 0)", "Q(7, 2)"]
    assert agreed(mdp, values=np.array(best.values, np.float32), **question)


def test_policies(case):
    mdp, question, best = case
    tied = {s: own[-1] for s, own in best.optimal_actions.items()}
    assert agreed(mdp, policy=tied, **question).policy_loss == 0
    assert agreed(mdp, policy=tied, tolerance=0, **question)
    assert agreed(mdp, policy={2: tied[2]}, **question)
    for policy in [0] * N, "uniform":
        report = agreed(mdp, policy=policy, **question)
        assert not report.ok and abs(report.estimated_loss - report.policy_loss) <= 2 * report.radius
    for share in Fraction(999_999, 10**6), 1:
        assert agreed(mdp, policy="uniform", tolerance=share * report.policy_loss, **question).ok == (share == 1)
    assert pickle.loads(pickle.dumps(report)) == report


def test_a_dropped_report_frees_its_model_at_once():
    mdp = model("discounted")
    best, stored = solve(mdp.replace()), weakref.ref(mdp)
    with gc_paused():
        assert audit(mdp, np.array(list(best.values.values()), float), policy=best.policy).radius
        del mdp, best
        assert stored() is None


def test_one_wrong_action_needs_no_exact_answer(monkeypatch):
    mdp = model("discounted")
    best = solve(mdp)
    s = next(s for s, own in best.optimal_actions.items() if own == (1,))
    loss = agreed(mdp, policy={s: 0}).policy_loss
    assert [agreed(mdp, policy={s: 0}, tolerance=loss * x).ok for x in (Fraction(999, 1000), 1, 2)] == [
        False,
        True,
        True,
    ]
    for module, name in (reference, "answer"), (ladder, "follow"):
        monkeypatch.setattr(module, name, None)
    report = audit(mdp, policy={s: 0})
    assert (
        [x.state for x in report.wrong] == [s] and loss / 2 < report.estimated_loss <= loss and "or more" in str(report)
    )


def test_an_exact_answer_past_the_limit():
    mdp = model("discounted")
    best = solve(mdp)
    report = audit(mdp, np.array(best.values, float), max_digits=100)
    assert report.ok and 0 < abs(report.entries[0].exact - best.values[0]) <= report.radius
    with pytest.raises(TooLarge, match="no bounds settle"):
        audit(mdp, best.values, max_digits=100)
