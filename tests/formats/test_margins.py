"""Rows of units and totals, titles, fences and remarks around a table or a document."""

import json

import pytest

from exactdp import InvalidModel, audit, distribution, example, monte_carlo
from tests.formats.test_csv import CLEAN, HEADER, ROBOT
from tests.formats.test_records import BODY, MOVES, SHOP

MATRIX = "state,sun,rain\nsun,0.6,0.4\nrain,0.1,0.9\n"


def test_a_models_units_and_totals_are_left_out_with_a_note(read):
    mdp = read("m.csv", f"{HEADER},,,%,EUR\n{BODY}\nTotal,,,5,11\n")
    assert mdp == ROBOT and [note.split()[1] for note in mdp.notes] == ["2", "10"]
    assert read("m.csv", MATRIX.replace("\n", "\n,-,-\n", 1) + "Sum,0.7,1.3") == read("m.csv", MATRIX)


def test_a_state_may_be_called_like_a_total(read):
    assert read("m.csv", CLEAN + "total,go,H,1,0").states == ("H", "L", "total")
    assert read("m.csv", MATRIX.replace("rain", "average")).states == ("sun", "average")
    with pytest.raises(InvalidModel, match="line 2: the state is missing"):
        read("m.csv", f"{HEADER},,,1,5\n{BODY}")


def test_a_square_matrix_gives_a_state_one_name(read):
    with pytest.raises(InvalidModel, match="line 2: this row is called 'fine', and its column 'sun'"):
        read("m.csv", MATRIX.replace("\nsun", "\nfine"))
    assert read("m.csv", MATRIX.replace("\nsun", "\nfine") + "sun").states == ("fine", "rain", "sun")


def test_a_reward_file_may_have_margins_and_remarks_and_must_have_rows(read, tmp_path):
    header = "state,action,reward,Remarks\n"
    (pay := tmp_path / "pay.csv").write_text(header + ",,EUR\ncalm,wait,2,ok\ncalm,push,3\nbusy,wait,1\nTotal,,6")
    assert read("m.csv", MOVES, reward_file=pay) == SHOP
    pay.write_text(header)
    with pytest.raises(InvalidModel, match="no rewards under the header"):
        read("m.csv", MOVES, reward_file=pay)


def test_an_answer_may_have_margins_and_a_title_like_a_heading(tmp_path):
    (path := tmp_path / "a.csv").write_text("Values,\nstate,value\n,EUR\nH,36.76\nL,33.09\nMean,34.93")
    report = audit(example("robot"), path)
    assert report and report.compared == 2


def test_a_state_that_is_called_like_a_total_is_judged(read, tmp_path):
    (path := tmp_path / "a.csv").write_text("state,value\nsun,0\nMean,5")
    assert audit(read("m.csv", HEADER + "sun,go,sun,1,0\nmean,go,sun,1,1", 0.5), path).wrong_count == 1


def test_a_distribution_may_have_its_total(read, tmp_path):
    (path := tmp_path / "a.csv").write_text("state,probability\nsun,0.2\nrain,0.8\nTotal,1")
    report = audit(distribution(read("m.csv", MATRIX)), path)
    assert report and report.compared == 2


def test_episodes_may_have_margins(tmp_path):
    (path := tmp_path / "walk.csv").write_text("episode,state,reward\n-,,EUR\n1,A,1\n1,sum,2\nTotal,,3")
    assert monte_carlo(path, 1).values == {"A": 3, "sum": 2}


@pytest.mark.parametrize("name", ["m.json", "m.yaml"])
def test_a_document_may_be_fenced_and_an_empty_one_is_called_so(read, name):
    text = json.dumps({"states": {"a": {"go": {"reward": 1, "to": "a"}}}})
    assert read(name, f"```{name[2:]}\n{text}\n```\n") == read(name, text)
    with pytest.raises(InvalidModel, match="the file is empty"):
        read(name, "")
