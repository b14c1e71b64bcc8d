"""audit and fuzz."""

import io
import sys
from pathlib import Path

import pytest

SOLVER = """
import json, sys
from fractions import Fraction

model = json.load(open(sys.argv[1]))
print(json.dumps({"values": {state: 0 for state in model["states"]}}))
"""


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        ("--value H=36.76 --action L=Recharge", 0),
        ("--value 36.76,33.09", 0),
        ("--value H=36.7649", 1),
        ("--action L=Idle", 1),
        ("--q-value L,Idle=30.78", 0),
        ("--q-value L,Idle=30.7", 1),
        ("--sweeps 2 --value H=8.312 --q-value L,Deliver=4.121", 0),
        ("--sweeps 1 --in-place --value L=4.5", 0),
        ("--sweeps 1 --start 10 --value H=14", 0),
        ("--of-policy Idle --value H=10", 0),
        ("--of-policy Deliver --value H=10", 1),
        ("--average --value H=25/7 --bias H=50/49", 0),
        ("--horizon 1 --terminal-value H=100 --value L=90", 0),
        ("--value 37,33", 0),
        ("--value 37,33 --tolerance 0.01", 1),
        ("--value 37,33 --relative-tolerance 0.01", 0),
        ("--value 36.8,33.1 --places 2", 1),
        ("--value 'V(H)=36,76' --action L=recharge", 0),
        ("--value H=36.76 --value L=many", 1),
        ("--sweeps 1 --value 5,1.7 --action H=Deliver,L=Recharge", 0),
        ("--value H=36.76470588235293", 0),
        ("--value H=36.76470588235293 --tolerance 0", 1),
    ],
)
def test_the_status_is_the_verdict(run, answer, status):
    ran = run(f"audit robot {answer}")
    assert (ran.status, ran.err) == (status, "")


@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("chain weather --audit 0.2,0.8", 0),
        ("chain weather --audit sun=0.21,rain=0.79", 1),
        ("chain weather --audit sun=0.21 --tolerance 0.01", 0),
        ("chain weather --places 2", 2),
        ("chain robot --occupancy --initial H --audit H,Deliver=7.35 --audit L=2.65", 0),
        ("solve maintenance --average --at-most repairs=2/25 --initial 1 --audit value=0.442,prices:repairs=1.26", 0),
        ("solve maintenance --average --at-most repairs=2/25 --initial 1 --audit prices:repairs=1.2", 1),
    ],
)
def test_other_results_are_audited(run, command, status):
    assert run(command).status == status


def test_a_policy_file_may_have_one_action_a_line(run):
    Path("mine.txt").write_text("1\n1\n")
    assert run("evaluate robot --policy mine.txt -f json").json["values"] == {"H": "10", "L": "10"}
    assert run("audit robot --of-policy mine.txt --value 10,10").status == 0


def test_a_class_is_graded(run):
    Path("class.csv").write_text("name,V(H),Action L\n=Ada,36.76,Recharge\nBo,36.8,Idle\n")
    ran = run("grade robot class.csv --places 2 -f csv")
    assert [line.split(",")[:3] for line in ran.out.splitlines()[1:]] == [["'=Ada", "2", "2"], ["Bo", "0", "2"]]
    assert ran.status == 0 and "1 of 2 students had every entry right" in ran.err


def test_a_wrong_entry_stands_beside_the_exact_one_with_a_diagnosis(run):
    Path("mine.csv").write_text("state,value\nH,11.108\nL,7.481\n")
    ran = run("audit robot mine.csv")
    assert ["V(H)", "11.108", "625/17"] in [row[:3] for row in ran.rows]
    assert "sweep 3" in ran.out
    diagnosis = run("audit robot mine.csv -f json").json["diagnoses"][0]
    assert (diagnosis["kind"], diagnosis["sweep"]) == ("stopped_early", 3)


def test_answers_from_a_pipe(run, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO('{"H": "625/17", "L": "33"}'))
    report = run("audit robot - -f json").json
    assert (report["ok"], report["compared"]) == (True, 2)


def test_fuzz_catches_a_wrong_solver(run):
    Path("solver.py").write_text(SOLVER)
    status, out, _ = run(
        "fuzz --examples 10 --max-states 1 --max-actions 1 --", sys.executable, "-S", "solver.py", "{}"
    )
    assert status == 1
    assert "wrong" in out


def test_fuzz_passes_a_right_solver(run):
    ran = run("fuzz --examples 3 --", sys.executable, "-m", "exactdp", "solve", "{}", "--format", "json")
    assert ran.status == 0
    assert "right on all" in ran.out


def test_a_policys_loss_has_its_decimal(run):
    # Idling for ever in L earns 10, against 1125/34.
    assert "loses 785/34 (about 23.0882)." in run("audit robot --action L=Idle").out


@pytest.mark.parametrize(
    ("command", "form", "low", "high"),
    [
        *[
            ("audit robot --value", form, "33.09", "36.76")
            for form in ["L: {}, H: {}", "L={}; H={}", "L={} H={}", "V(L) ≈ {} and V(H) ≈ {}", "[L: {}, H: {}]"]
        ],
        ("audit robot --value", "L={}, H={}", "33,09", "36,76"),
        ("audit robot --value", "L={}, H={}", "1125/34=33.09", "625/17=36.76"),
        ("audit robot --q-value", "Q(L, Recharge)={}; Q(H, Deliver)={}", "33.09", "36.76"),
        ("audit robot --action", "L: {}, H: {}", "Recharge", "Deliver"),
        ("chain robot --audit", "L: {}, H: {}", "2/7", "5/7"),
        ("chain robot --audit", "L={}, H={}", "2/7", "5/7"),
    ],
)
def test_typed_names_count_and_not_their_order(run, command, form, low, high):
    assert [run(command, form.format(*pair)).status for pair in ((low, high), (high, low))] == [0, 1]


@pytest.mark.parametrize("typed", ["low: 33.09, high: 36.76", "low: 33.09", "L 33,09", "H=36.76, low=33.09"])
def test_a_name_that_is_not_understood_is_never_passed_over(run, typed):
    assert run("audit robot --value", typed).status == 2
