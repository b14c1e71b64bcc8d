"""Published figures, and the outputs of solvers that went wrong."""

import pytest

from exactdp import audit, load
from tests.cases import BY_NAME, CASES


def model(case):
    return load(case.path, discount=case.facts["discount"], minimize=case.facts["objective"] == "min")


def question(facts):
    return {"average": {"average": True}, "finite": {"horizon": int(facts.get("horizon", 0))}}.get(
        facts["criterion"], {}
    )


def published(facts):
    """Each printed answer: where it stands, and the arguments that audit it."""
    if "published" in facts:
        yield "published", {"values": facts["published"], **question(facts)}
    for sweep in facts.get("published_sweeps", []):
        followed = None if sweep["policy"] == "optimal" else sweep["policy"]
        yield (
            f"published_sweeps k={sweep['k']}",
            {"values": sweep["published"], "sweeps": sweep["k"], "of_policy": followed},
        )
    for row in facts.get("published_policy_values", []):
        yield "published_policy_values", {"values": row["published"], "of_policy": row["policy"], **question(facts)}
    for row in facts.get("published_q", []):
        yield f"published_q {row['state']}", {"q_values": {row["state"]: row["published"]}}


@pytest.mark.parametrize("case", [case for case in CASES if list(published(case.facts))], ids=lambda case: case.name)
def test_only_the_wrong_published_figures_are_flagged(case):
    mdp, flagged = model(case), set()
    for where, arguments in published(case.facts):
        report = audit(mdp, **arguments, effort=0)
        flagged |= {(where, entry.action or entry.state) for entry in report.wrong}
    listed = {(wrong["where"], wrong["key"]) for wrong in case.facts.get("published_wrong", [])}
    assert flagged == {(where, key) for where, key in listed if where != "published_breakpoints"}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_exact_answers_pass_with_no_tolerance(case):
    facts = case.facts
    values = facts.get("values") or facts["gain"]
    assert audit(model(case), values, tolerance=0, **question(facts)).compared == len(values)
    assert audit(model(case), values, tolerance=0, **question(facts)).max_error == 0


@pytest.mark.parametrize("case", [case for case in CASES if "reported_wrong" in case.facts], ids=lambda case: case.name)
def test_reported_outputs_are_rejected(case):
    assert not audit(model(case), case.facts["reported_wrong"], **question(case.facts))


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        ("negative_rewards_clipped", {"0": "0"}, "clipped_at_zero"),
        ("residual_skips_terminals", ["0", "0", "1"], "stopped_early"),
        ("residual_without_abs", [-1.0], "stopped_early"),
        ("span_stop_offset", ["150.86673787890174", "144.72830416664837"], "stopped_early"),
        ("forest_disc96", ["5.93215488", "9.38815488", "13.38815488"], "stopped_early"),
        ("iteration_cap", {"A": 80.0, "B": 100 * (1 - 0.99**100)}, "stopped_early"),
        ("discount_left_out", ["6", "6"], "wrong_discount"),
        ("gambler_goal_counted_twice", ["0.32", "0.8", "1.28"], "terminal_reward_twice"),
        ("integer_value_array", [10, 11], "truncated_to_integers"),
        ("own_value_for_next", ["10", "20"], "own_value_for_next"),
        ("reward_not_weighted", ["12.09"], "reward_not_weighted"),
        ("reward_on_leaving", ["30", "30"], "reward_on_arriving"),
        ("reward_on_arriving", ["28", "30"], "reward_on_leaving"),
        ("bootstrap_past_end", ["179", "200"], "past_terminal"),
    ],
)
def test_reported_faults_are_named(name, values, kind):
    assert kind in [diagnosis.kind for diagnosis in audit(model(BY_NAME[name]), values).diagnoses]
