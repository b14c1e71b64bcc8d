"""solve, evaluate, verify, show and examples."""

import json
from fractions import Fraction
from pathlib import Path

import pytest
import sympy
from gmpy2 import mpq

import exactdp

# From s, a coin leads to "won" or "lost", and a sure but dear road leads through "toll".
ROADS = """
labels: {ended: [won, lost], bad: [lost]}
states:
  s:
    coin: {reward: 1, to: {won: 1/3, lost: 2/3}}
    road: {reward: 2, to: toll}
  toll: {pay: {reward: 3, to: won}}
  won: terminal
  lost: terminal
"""
THIRDS = "state,action,next_state,probability,reward\n" + "".join(f"s,go,{t},{{0}},3\n" for t in "stu")


@pytest.fixture
def roads(run):
    Path("roads.yaml").write_text(ROADS)


def test_the_robot_as_a_table(run):
    status, out, err = ran = run("solve robot")
    assert (status, err) == (0, "")
    assert ["H", "625/17", "36.7647", "Deliver"] in ran.rows
    assert ["L", "1125/34", "33.0882", "Recharge"] in ran.rows
    assert "discount 0.9" in out


def test_q_values_and_ties(run):
    assert ["Idle", "1159/34", "34.0882"] in run("solve robot -q").rows
    assert run("solve robot --discount 85/141 -f json").json["optimal_actions"]["L"] == ["Deliver", "Recharge"]
    assert {"Deliver", "Recharge"} < set(run("solve robot --discount 85/141").rows[-1])


def test_terminal_states_are_marked_and_have_no_action(run):
    answer = run("solve three-state -f json").json
    assert (answer["values"], answer["roles"]) == ({"0": "8", "1": "10", "2": "0"}, {"2": "terminal"})
    assert answer["policy"] == {"0": "0", "1": "0"}
    assert ["2", "0", "0", "(terminal)"] in run("solve three-state").rows


def test_options_change_the_model(run):
    assert run("solve robot --set alpha=1 -f json").json["values"] == {"H": "50", "L": "45"}
    assert run("solve robot --minimize --discount 0 -f json").json["values"] == {"H": "1", "L": "0"}
    assert run("solve robot --set alpha=1,beta=1 --discount 50% -f json").json["values"] == {"H": "10", "L": "10"}


def test_a_file_wins_over_an_example_of_its_name(run):
    Path("robot").write_text("")
    assert "the file is empty" in run("solve robot").err


def test_a_horizon_with_terminal_values(run):
    answer = run("solve robot --horizon 1 --terminal-value H=100 -f json").json
    assert (answer["values"], answer["policy"]) == ({"H": "91", "L": "90"}, {"H": "Idle", "L": "Recharge"})
    assert [stage["values"] for stage in answer["stages"]] == [{"H": "100", "L": "0"}, answer["values"]]
    assert run("solve robot --horizon 0 -f json").json["values"] == {"H": "0", "L": "0"}
    assert ["2", "H", "1039/125", "8.312", "Deliver"] in run("solve robot --horizon 3").rows


@pytest.mark.parametrize(
    ("options", "value"),
    [
        ("--reach won", "1"),
        ("--reach won --avoid toll", "1/3"),
        ("--reach 'ended & !bad' --minimize", "1/3"),
        ("--reach lost --reach toll --minimize", "2/3"),
        ("--until won --minimize", "5"),
        ("--until won", "inf"),
        ("--until won,lost --minimize", "1"),
    ],
)
def test_goals(run, roads, options, value):
    assert run(f"solve roads.yaml {options} -f json --certificate c.json").json["values"]["s"] == value
    assert run("verify roads.yaml c.json").status == 0


def test_an_infinite_value_names_its_loop_once(run):
    answer = run("solve robot --discount 1 -f json").json
    assert answer["values"] == {"H": "inf", "L": "inf"}
    assert answer["loops"] == [{"loop": ["H", "L"], "infinite_in": ["H", "L"]}]


@pytest.mark.parametrize("digits", [0, 5, 60])
def test_printed_bounds_enclose_the_optimum(run, digits):
    answer = run(f"solve robot --digits {digits} -f json").json
    row = run(f"solve robot --digits {digits} -f csv").out.splitlines()[1].split(",")
    table = run(f"solve robot --digits {digits}").rows
    for bounds in (answer["lower"]["H"], answer["upper"]["H"]), row[1:3], (table[4][2], table[5][1]):
        lower, upper = map(Fraction, bounds)
        assert lower <= Fraction(625, 17) <= upper <= lower + Fraction(1, 10**digits)


def test_a_long_answer_is_whole_in_json_and_csv_and_visibly_cut_in_a_table(run):
    Path("m.yaml").write_text("states: {s: {a: {reward: 7**6000, to: s}}}")
    value = mpq(7**6000 * 3, 2)
    assert run("solve m.yaml --discount 1/3 -f json").json["values"]["s"] == str(value)
    assert f"s,{value}," in run("solve m.yaml --discount 1/3 -f csv").out
    assert f"{str(value)[:6]}…({len(str(value)) - 2:,} digits)/2" in run("solve m.yaml --discount 1/3").out


def test_notes_stay_out_of_csv_and_json(run):
    Path("m.csv").write_text(THIRDS.format("0.333"))
    for format in "csv", "json":
        ran = run(f"solve m.csv --discount 0.9 --normalize -f {format}")
        assert ran.err.startswith("Note: ")
        assert "Note: " not in ran.out
        assert "30/7" in ran.out
    assert ran.json["notes"] == [ran.err.removeprefix("Note: ").strip()]
    assert ran.err.strip() in run("solve m.csv --discount 0.9 --normalize").out


def test_verify_applies_the_stored_options_and_says_so(run):
    run("solve robot --discount 1/2 --minimize --set alpha=0.5 --certificate c.json")
    status, out, _ = run("verify robot c.json")
    assert status == 0
    assert "robot --minimize --discount 1/2 --set alpha=0.5" in out
    assert "minimum expected discounted sum, at discount 0.5" in out


def test_verify_states_the_goal(run, roads):
    run("solve roads.yaml --reach won --avoid toll --certificate c.json")
    assert "maximum probability of reaching {won}, avoiding {toll}" in run("verify roads.yaml c.json").out


def test_verify_names_a_goal_by_its_label_or_in_full(run, roads):
    run("solve roads.yaml --until lost,won --certificate c.json")
    assert "until reaching the label ended" in run("verify roads.yaml c.json").out
    goal = ", ".join(map(str, range(80, 101)))
    run("solve gambler --certificate c.json --reach", goal)
    assert f"{{{goal}}}" in run("verify gambler c.json").out


def test_verify_states_terminal_values_and_bounds(run):
    run("solve robot --horizon 2 --terminal-value L=7 --certificate c.json")
    assert "2 steps, at discount 0.9, with terminal values L = 7" in run("verify robot c.json").out
    run("solve robot --digits 12 --certificate c.json")
    assert "bounds, at most 1e-12 apart" in run("verify robot c.json").out


@pytest.mark.parametrize("option", ["--discount 0.9", "--minimize", "--set alpha=0.6"])
def test_options_given_to_verify_win(run, option):
    run("solve robot --discount 0.8 --maximize --set alpha=0.5 --certificate c.json")
    status, out, err = run(f"verify robot c.json {option}")
    assert (status, out) == (1, "")
    assert err.startswith("Rejected: ")


def test_verify_keeps_the_stored_parameters_that_are_not_given_anew(run):
    run("solve robot --set alpha=0.5 --certificate c.json")
    assert "--set alpha=0.5 --set beta=0.1" in run("verify robot c.json --set beta=0.1").out


def test_verify_names_the_state_that_fails(run):
    run("solve robot --certificate c.json")
    assert run("verify three-state c.json").status == 1
    document = json.loads(Path("c.json").read_text())
    document["policies"][0]["L"] = "Idle"
    Path("c.json").write_text(json.dumps(document))
    status, _, err = run("verify robot c.json")
    assert status == 1
    assert "state 'L'" in err


def test_a_certificate_never_replaces_its_model(run):
    exactdp.save(exactdp.example("robot"), "m.json")
    assert run("solve m.json --certificate ./m.json").status == 2
    assert exactdp.load("m.json") == exactdp.example("robot")


@pytest.mark.parametrize(
    ("policy", "values"),
    [
        ("--policy Deliver", ["2462/73", "2132/73"]),
        ("--policy Idle,Idle", ["10", "10"]),
        ("--policy Deliver --policy L=Recharge", ["625/17", "1125/34"]),
        ("--policy H=Deliver,L=Recharge", ["625/17", "1125/34"]),
        ("--policy policy.csv", ["625/17", "1125/34"]),
        ("--policy H=Idle --policy L,Idle=1/2 --policy L,Recharge=50%", ["10", "100/11"]),
        ("--policy uniform --discount 0", ["3", "9/10"]),
        ("--policy Deliver --horizon 2", ["1039/125", "4121/1000"]),
    ],
)
def test_evaluate(run, policy, values):
    Path("policy.csv").write_text("state,action\nH,Deliver\nL,Recharge\n")
    assert list(run(f"evaluate robot {policy} -f json").json["values"].values()) == values


def test_evaluate_under_other_criteria(run, roads):
    assert run("evaluate robot --policy Idle --average -f json").json["gain"] == {"H": "1", "L": "1"}
    assert run("evaluate roads.yaml --policy coin --reach won -f json").json["values"]["s"] == "1/3"


def test_evaluate_in_closed_form(run):
    form = run("evaluate robot --policy Deliver,Recharge --free discount -f json").json["values"]["H"]
    assert sympy.simplify(sympy.sympify(f"{form} - 25/((1 - discount)*(2*discount + 5))")) == 0
    assert "25/((1 - γ)*(2*γ + 5))" in run("evaluate robot --policy Deliver,Recharge --free discount").out


def test_names_may_hold_the_separators(run):
    Path("m.json").write_text(
        '{"states": {"x=1,y=2": {"a,b": {"reward": 1, "to": "x=1,y=2"}, "c=d": {"to": "x=1,y=2"}}}}'
    )
    for policy, value in ("x=1,y=2=a,b", "2"), ("x=1,y=2=c=d", "0"), ("x=1,y=2,a,b=1", "2"):
        assert run("evaluate m.json --discount 1/2 -f json --policy", policy).json["values"] == {"x=1,y=2": value}


def test_every_example_is_listed_and_prints_as_a_file_that_loads(run):
    listed = run("examples").out
    assert max(map(len, listed.splitlines())) <= 80
    for name in exactdp.formats.examples():
        assert f"\n{name} " in listed
        Path("mine.yaml").write_text(run("examples", name).out, encoding="utf-8")
        assert exactdp.load("mine.yaml") == exactdp.example(name)


def test_show(run):
    assert ["H", "0.3", "-6"] in run("show robot").rows
    Path("m.json").write_text(run("show robot --set alpha=1 -f json").out)
    assert run("solve m.json -f json").json["values"] == {"H": "50", "L": "45"}


def test_stored_options_that_do_not_fit_mean_another_model(run):
    assert run("solve robot --set alpha=1/2 --certificate c.json").status == 0
    other = run("verify three-state c.json")
    assert other.status == 1 and "state 'H' is not in the model" in other.err
    Path("fixed.csv").write_text(run("show robot --format csv").out)
    fixed = run("verify fixed.csv c.json")
    assert fixed.status == 1 and "no parameter 'alpha'" in fixed.err
    assert run("verify robot c.json --set gamma=1").status == run("verify missing.csv c.json").status == 2


def test_a_picture_never_replaces_the_certificate(run):
    ran = run("solve robot --certificate out.png --plot ./out.png")
    assert ran.status == 2 and "would overwrite the certificate" in ran.err and not Path("out.png").exists()


def test_a_certificate_never_replaces_the_rewards(run):
    Path("moves.csv").write_text("state,action,next_state,probability\ns,stay,s,1\n")
    Path("pay.csv").write_text(rewards := "state,action,reward\ns,stay,1\n")
    ran = run("solve moves.csv --reward-file pay.csv --discount 0.5 --certificate pay.csv")
    assert ran.status == 2 and "would overwrite the rewards" in ran.err and Path("pay.csv").read_text() == rewards


@pytest.mark.parametrize("command", ["solve robot", "evaluate robot --policy Deliver"])
def test_the_limit_on_digits_can_be_changed_where_a_refusal_says_so(run, command):
    refused = run(f"{command} --horizon 200 --max-digits 100")
    assert refused.status == 2 and "--max-digits" in refused.err
    assert run(f"{command} --horizon 200 --max-digits 1000000").status == 0


@pytest.mark.parametrize("command", ["solve robot --digits 6", "audit robot --value 36.76,33.09"])
def test_bounds_over_millions_of_steps_are_refused(run, command):
    refused = run(f"{command} --horizon 2000000")
    assert refused.status == 2 and "over 2,000,000 steps" in refused.err


def test_a_short_certificate_cannot_ask_for_endless_work(run):
    assert run("evaluate grid-5x5 --policy up --horizon 7 --digits 3 --certificate c.json").status == 0
    Path("c.json").write_text(Path("c.json").read_text().replace('"horizon": 7', '"horizon": 7000000000'))
    refused = run("verify grid-5x5 c.json")
    assert refused.status == 2 and "checking 7,000,000,000 steps" in refused.err


def test_too_many_sweeps_to_audit_get_the_advice_for_sweeps(run):
    assert "Ask for fewer sweeps" in run("audit robot --sweeps 10000000 --value 36.76,33.09").err


@pytest.mark.parametrize("question", ["queue", "queue --average", "robot", "robot --discount 1", "robot --horizon 2"])
def test_bounds_that_round_a_policys_value_show_its_working(run, question):
    exact, rounded = (run(f"evaluate {question} --policy uniform --explain{more}") for more in ("", " --digits 4"))
    assert rounded.out.partition("rounded outwards.")[2] == exact.out.partition("The check")[2] != ""


def test_a_question_that_has_no_answer_is_refused_for_the_whole_class(run):
    Path("class.csv").write_text("name,V(r0c1)\nAda,1\nBo,2\n")
    refused = run("grade grid-4x4 class.csv --until r2c0")
    assert refused.status == 2 and "negative" in refused.err
