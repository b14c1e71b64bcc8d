"""Grading a class on the robot, whose optimum is 625/17 and 1125/34, by Deliver and Recharge."""

import csv
import io
import json
import pickle

import pandas as pd
import pytest

from exactdp import MDP, InvalidArgument, example, grade
from exactdp.auditing import reference
from tests.formats.test_records import xlsx

ROBOT = example("robot")
WIDE = """\
name,id,V(H),V(L),"Q(L, Deliver)",Action L
Ada,007,36.76,33.09,32.47,Recharge
Bo,008,"36,8",\\frac{1125}{34},32.5,recharge
Cy,009,11.108,7.481,6.779,Recharge
Di,010,36.76,,no idea,Deliver
=cmd(),011,36.76,33.08,@SUM(A1),R
"""
SCORES = [("Ada", 4, 4), ("Bo", 4, 4), ("Cy", 1, 4), ("Di", 1, 4), ("=cmd()", 2, 4)]


def graded(tmp_path, text, mdp=ROBOT, **options):
    (path := tmp_path / "class.csv").write_text(text, encoding="utf-8")
    return grade(mdp, path, **options)


def scores(grades):
    return [(next(iter(mark.details.values())), mark.right, mark.out_of) for mark in grades]


def test_a_row_for_each_student(tmp_path):
    grades = graded(tmp_path, WIDE)
    assert scores(grades) == SCORES
    assert [(x.label, x.verdict) for x in grades[3].wrong] == [
        ("V(L)", "blank"),
        ("Q(L, Deliver)", "unreadable"),
        ("policy(L)", "wrong"),
    ]
    assert "stopped after sweep 3" in grades[2].diagnosis
    assert (grades.mistakes, grades.missed["V(L)"]) == ({"stopped_early": 1, "cut_off": 1}, 3)
    assert "2 of 5 students had every entry right" in str(grades)
    assert scores(pickle.loads(pickle.dumps(grades))) == SCORES
    assert scores(graded(tmp_path, WIDE, places=2))[1] == ("Bo", 2, 4)


def test_the_output_keeps_other_columns_and_their_text(tmp_path):
    grades = graded(tmp_path, WIDE)
    header, *rows = csv.reader(io.StringIO(grades.render("csv")))
    assert header == ["name", "id", "right", "out_of", "wrong", "diagnosis", "precision"]
    assert rows[4][:5] == ["'=cmd()", "011", "2", "4", "V(L) = 33.08 (cut off); Q(L, Deliver) = @SUM(A1) (unreadable)"]
    assert json.loads(grades.render("json"))["students"][0]["details"] == {"name": "Ada", "id": "007"}
    assert grades.to_frame()["right"].tolist() == [4, 4, 1, 1, 2]
    assert "<b>" not in graded(tmp_path, "<b>,right,V(H)\n<b>,x,1").render("html")


@pytest.mark.parametrize(
    "text",
    [
        "Homework 3\n\nName;V*(H);Q(L, Idle);π(L)\nAda;36,76;30,78;Recharge\nBo;36,76;;Idle",
        "name,V(H),Q(L, Idle),Action L\nAda,36.76,30.78,Recharge\nBo,36.76,1,Idle",
        "name,value_H,q_L_Idle,action_L\nAda,36.76,30.78,Recharge\nBo,36.76,1,Idle",
        'Email,1. What is V(H)?,"2. Give Q(L, Idle).",3. And π(L)?\nAda,36.76,30.78,Recharge\nBo,36.76,1,Idle',
        "name,H,L,V(H),V(L),Action in L\nAda,,,36.76,33.09,Recharge\nBo,,,36.76,1,Idle",
        'student,entry,answer\nAda,V(H),36.76\nBo,V(H),36.76\nAda,"Q(L,Idle)",30.78\nADA,Action L,Recharge',
        "student,question,answer,time\nAda,V(H),36.76,1\n,V(L),33.09,2\n,pi(L),R,3\n"
        "Bo,V(H),36.76,4\n,V(L),1,5\n,V(L),2,6",
        "student,state,action,q\nAda,L,Idle,30.78\nAda,L,Deliver,32.47\nAda,H,Idle,34.09\nBo,L,Idle,30.78\nBo,X,Idle,1",
    ],
)
def test_forms_of_sheet(tmp_path, text):
    assert scores(graded(tmp_path, text)) == [("Ada", 3, 3), ("Bo", 1, 3)]


def test_states_as_rows_or_as_headings(tmp_path):
    rows = "student,state,value,action\nAda,H,36.76,Deliver\nAda,L,33.09,Recharge\nBo,H,36.76,Idle"
    assert scores(graded(tmp_path, rows)) == [("Ada", 4, 4), ("Bo", 1, 4)]
    assert scores(graded(tmp_path, "name,state,H,L\nAda,Ohio,36.76,33.09")) == [("Ada", 2, 2)]


def test_a_workbook(tmp_path):
    rows = [["Homework"], ["name", "V(H)", "Q(L, Idle)"], ["Ada", "36.765", "30.8"], ["Bo", "V = 36 13/17", ""]]
    (path := tmp_path / "class.xlsx").write_bytes(xlsx(rows))
    assert scores(grade(ROBOT, path)) == [("Ada", 2, 2), ("Bo", 1, 2)]


def test_a_frame_or_records():
    frame = pd.DataFrame({"V(H)": [36.76, 36.7], "V(L)": [33.09, None]}, pd.Index(["Ada", "Bo"], name="name"))
    for sheet in frame, frame.reset_index(), frame.reset_index().to_dict("records"):
        assert scores(grade(ROBOT, sheet)) == [("Ada", 2, 2), ("Bo", 0, 2)]


def test_each_student_has_a_variant_and_each_is_solved_once(tmp_path, monkeypatch):
    solved, tightening = [], reference.tightening
    monkeypatch.setattr(reference, "tightening", lambda *a, **k: solved.append(1) or tightening(*a, **k))
    loop = MDP({"s": {"stay": ("pay", {"s": 1})}}, parameters={"pay": None})
    rows = 'name,Pay,discount,V(s)\nAda,1,0.5,2\nBo,3,"0,9",30\nCy,1,0.5,30\nDi,,0.5,2\nEd,1,2,2\n'
    grades = graded(tmp_path, rows, loop)
    assert [mark.right for mark in grades] == [1, 1, 0, None, None] and len(solved) == 2
    assert "Not graded: pay is blank" in grades[3].diagnosis and "2 couldn't be graded" in grades.summary
    assert dict(grades[1].details) == {"name": "Bo", "Pay": "3", "discount": "0,9"}


def test_other_questions(tmp_path):
    assert scores(graded(tmp_path, "name,V_1(L),V2(H),V(L)\nAda,1.7,8.312,4.5", sweeps=2)) == [("Ada", 3, 3)]
    assert scores(graded(tmp_path, "name,gain,h(H),h(L)\nAda,25/7,0,-3.57", average=True)) == [("Ada", 4, 4)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no heading names an entry"),
        ("name,score\nAda,3", "no heading names an entry"),
        ("name,V(H)\n", "no students"),
        ("name,V(H),V(X)\nAda,1,2", "class.csv: line 1: the model has no state 'X'"),
        ('name,"Q(L, Idel)"\nAda,1', "Did you mean 'Idle'"),
        ("name,V(H),value H\nAda,1,2", "the same entry"),
        ("state,value\nH,1", "whose answer"),
        ("name,gain\nAda,1", "average=True"),
    ],
)
def test_bad_sheets_are_refused(tmp_path, text, message):
    with pytest.raises(InvalidArgument, match=message):
        graded(tmp_path, text)


def test_a_form_with_questions_in_words_and_columns_of_scores(tmp_path):
    text = """\
Email,1. What is V*(H)? [Score],1. What is V*(H)?,Value of state L,Which action is best in L?,Value of Idle in H
ada@x.edu,-- / 0,36.76,33.09,Recharge,34.09
bo@x.edu,-- / 0,36.76,30,Deliver,34.09
"""
    grades = graded(tmp_path, text)
    assert scores(grades) == [("ada@x.edu", 3, 3), ("bo@x.edu", 1, 3)]
    assert grades.headings == ("Email", "1. What is V*(H)? [Score]", "Value of Idle in H")


def test_rows_of_totals_and_units_are_no_students(tmp_path):
    text = """\
Name,ID,V(H),Action L
  Points Possible,,1.00,1.00
,,(reward),
Max,1,36.76,Recharge
Mean,2,,
,,,Recharge
Class average,,36.76,
"""
    grades = graded(tmp_path, text)
    assert scores(grades) == [("Max", 2, 2), ("Mean", 0, 2), ("", 1, 2)]
    assert [note.split("'")[1] for note in grades.notes] == ["Points Possible", "(reward)", "Class average"]
    assert scores(graded(tmp_path, "student,entry,answer\nAda,V(H),36.76\nTotal,,36.76\n")) == [("Ada", 1, 1)]


def test_a_chain_s_distribution_is_not_marked_as_a_policy():
    with pytest.raises(InvalidArgument, match="a chain has none to choose"):
        grade(example("weather"), [{"name": "Ada", "π(sun)": "0.75", "π(rain)": "0.25"}])


def test_a_variant_may_be_a_greek_letter_or_the_number_of_steps():
    # With alpha = 1, H earns 5 at every step.
    rows = [{"name": "Ada", "α": 1, "Horizon": 2, "V(H)": "9.5"}, {"name": "Bo", "α": 0.6, "Horizon": 1, "V(H)": "5"}]
    assert [mark.right for mark in grade(ROBOT, rows)] == [1, 1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,Ada,Bo\nV(H),36.76,1\nV(L),33.09,2", "a row for each student"),
        ("name,V(H),policy\nAda,1,Idle", "no state"),
    ],
)
def test_a_sheet_that_would_be_graded_in_part_is_refused(tmp_path, text, message):
    (path := tmp_path / "class.csv").write_text(text)
    with pytest.raises(InvalidArgument, match=message):
        grade(ROBOT, path)
