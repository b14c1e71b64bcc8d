"""Answers as files and as printed text."""

import pytest

from exactdp import MDP, InvalidArgument, audit, example, solve, solve_average, solve_reach, solve_until
from exactdp.auditing import parse_answers

ROBOT = example("robot")
NUMBERED = MDP({s: {0: (s, {s: 1}), 1: (-1, {s: 1})} for s in range(3)}, "1/5")  # worth 0, 1.25 and 2.5


def audited(tmp_path, name, text, mdp=ROBOT, **question):
    (tmp_path / name).write_text(text, encoding="utf-8", newline="")
    return audit(mdp, tmp_path / name, **question)


@pytest.mark.parametrize(
    ("name", "text", "count"),
    [
        ("a.csv", "state,value\nH,36.76\nL,33.09\n", 2),
        ("a.csv", "\ufeffMy answers\r\n\r\nState;V*(s);Best action\r\nH;36,76;Deliver\r\nL;33,09;\r\n;;\r\n", 3),
        ("a.csv", ",value\nH,36.76\nL,33.09\n", 2),
        ("a.csv", "state,action\nL,Recharge\n", 1),
        ("a.csv", "state,action,q\nL,Idle,30.78\nH,Idle,34.09\n", 2),
        ("a.csv", "state,Deliver,Idle,Recharge\nH,36.76,34.09,-\nL,32.47,30.78,33.09\n", 5),
        ("a.csv", "H,36.76,Deliver\nL,33.09,Recharge\n", 4),
        ("a.tsv", "state\tvalue\nH\t625/17\n", 1),
        ("a.txt", "H = 36.76\nL = 33.09", 2),
        ("a.txt", "H: 36.76", 1),
        ("a.txt", "L Recharge", 1),
        ("a.json", '{"values": {"H": 36.76, "L": "1125/34"}, "policy": {"L": "Recharge"}}', 3),
        ("a.json", '{"V": [36.76, 33.09], "pi": [0, 2], "Q": {"L": {"Idle": 30.78}}}', 5),
        ("a.json", "[36.76, 33.09]", 2),
        ("a.json", '[{"state": "H", "value": 36.76, "action": "Deliver"}, {"state": "L", "value": 33.1}]', 3),
        ("a.yaml", "H: {value: 36.76, action: Deliver}\nL: {Idle: 30.78}\n", 3),
        ("a.yml", "H: Deliver\nL: Recharge\n", 2),
    ],
)
def test_forms_of_file(tmp_path, name, text, count):
    report = audited(tmp_path, name, text)
    assert (report.ok, report.compared, report.notes) == (True, count, ())


def test_trailing_zeros_in_a_file_count(tmp_path):
    assert audited(tmp_path, "a.json", '{"H": 36.8}')
    assert not audited(tmp_path, "a.json", '{"H": 36.80}')


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("0 1.25 2.5", 3),
        ("[0.   1.25 2.5 ]\n[0 0 0]\n", 6),
        ("[[0, 1.25, 2.5], [0, 0, 0]]", 6),
        ("# values\n0\n1.25\n2.5\n", 3),
        ("0 0\n1 1.25\n2 2.5\n", 3),
        ("0.0 0\n1.25 0\n2.5 0\n", 6),
        ("0,0,0\n1,1.25,0\n2,2.5,0\n", 6),
        ("2,2.5\n", 1),
        ("{0: 0.0, 1: 1.25, 2: 2.5}", 3),
        ("{'values': [0.0, 1.25, 2.5]}", 3),
        ("state,0,1\n1,1.25,-0.75\n", 2),
    ],
)
def test_what_a_solver_prints(text, count):
    report = audit(NUMBERED, parse_answers(NUMBERED, text))
    assert (report.ok, report.compared) == (True, count)


def test_names_that_look_like_headings_or_tuples():
    mdp = MDP({"v": {"a": (1, {(0, 1): 1}), "q": (0, {"v": 1})}, (0, 1): {}}, "1/2")
    for text in '{"v": 1, "(0,1)": 0}', "state,a,q\nv,1,0.5", '{"v": {"a": 1, "q": 0.5}}', 'state,v\nv,1\n"(0, 1)",0':
        report = audit(mdp, parse_answers(mdp, text))
        assert (report.ok, report.compared) == (True, 2)


@pytest.mark.parametrize("format", ["json", "csv"])
@pytest.mark.parametrize("q_values", [False, True])
def test_what_exactdp_prints_is_right(format, q_values):
    grid, lake = example("grid-4x3"), example("frozen-lake")
    goal = lake.states[-1]
    for solution, question in [
        (solve(grid), {}),
        (solve(ROBOT, 3), {"horizon": 3}),
        (solve_average(ROBOT), {"average": True}),
        (solve_reach(lake, goal), {"reach": goal}),
        (solve_until(lake, goal), {"until": goal}),
    ]:
        answers = parse_answers(solution.mdp, solution.render(format, q_values=q_values))
        report = audit(solution.mdp, answers, tolerance=0, **question)
        assert (report.ok, report.max_error, report.notes) == (True, 0, solution.mdp.notes)
        assert report.compared >= 2 * len(solution.policy)


def test_arguments_add_to_a_file_and_override_it(tmp_path):
    assert audited(tmp_path, "a.csv", "state,value\nH,1\nL,33.09", values={"H": "36.76"}, policy=[0, 2]).compared == 4


def test_what_was_not_compared_is_said(tmp_path):
    assert "'comment'" in audited(tmp_path, "a.csv", "state,value,comment\nH,36.76,easy").notes[0]
    assert "blank for state 'L'" in audited(tmp_path, "a.csv", "state,value\nH,36.76\nL,").notes[0]
    assert "blank for state 'L'" in audited(tmp_path, "a.json", "[36.76, null]").notes[0]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "", "a.csv: there is no answer"),
        ("a.csv", "state,value\n", "empty"),
        ("a.csv", "state,value\nH,1\nX,2", "a.csv: line 3: the model has no state 'X'"),
        ("a.csv", "state,value\nH,one", "line 2: .*'one' is not a number"),
        ("a.csv", "state,value\nH,1\nH,2", "line 3: it contradicts line 2"),
        ("a.csv", "state,value\nH,36,76", "line 2: '76' stands under no heading"),
        ("a.csv", "state,q\nH,1", "Add the column 'action'"),
        ("a.csv", "name,worth\nH,1", "'name' is neither a number"),
        ("a.json", '{"values": [1, 2], "polcy": [0, 0]}', "Did you mean 'policy'"),
        ("a.json", '{"values": [1, 2], "V": [1, 2]}', "a second time"),
        ("a.json", '{"values": [1, 2]', "isn't JSON"),
        ("a.json", '{"gain": 3}', "--average"),
        ("a.json", "{}", "empty"),
        ("a.yaml", "H: {Idel: 3}", "Did you mean 'Idle'"),
        ("a.yaml", "# nothing", "empty"),
    ],
)
def test_bad_files_are_refused(tmp_path, name, text, message):
    with pytest.raises(InvalidArgument, match=message):
        audited(tmp_path, name, text)
