"""Tables of transitions in their other headings, layouts and containers."""

import io
import json
import zipfile
from fractions import Fraction as F

import numpy as np
import openpyxl
import pandas as pd
import pytest

from exactdp import (
    MDP,
    ExactDPError,
    InvalidArgument,
    InvalidModel,
    Terminal,
    TooLarge,
    chain,
    from_frame,
    monte_carlo,
    solve,
)
from exactdp.formats import files, sheets, workbooks
from tests.formats.test_csv import CLEAN, HEADER, ROBOT, ROWS

BODY = "\n".join(ROWS)
CELLS = [line.split(",") for line in CLEAN.split()]
SHOP = MDP(
    {
        "calm": {"wait": (2, {"calm": 0.8, "busy": 0.2}), "push": (3, {"busy": 1})},
        "busy": {"wait": (1, {"calm": 0.5, "busy": 0.5})},
    }
)
MOVES = "state,action,next_state,probability\ncalm,wait,calm,0.8\ncalm,wait,busy,0.2\ncalm,push,busy,1\n"
MOVES += "busy,wait,calm,0.5\nbusy,wait,busy,0.5\n"


@pytest.mark.parametrize(
    "header",
    [
        "from,action,to,prob,reward",
        "src,act,dst,p,r",
        "stateFrom,action,stateTo,probability,reward",
        "idstatefrom,idaction,idstateto,probability,reward",
        "source,decision,target,chance,payoff",
        "State (s),Action (a),Next state (s'),Probability,Reward (EUR)",
    ],
)
def test_the_usual_headings_are_known(read, header):
    assert read("m.csv", f"{header}\n{BODY}") == ROBOT


def test_a_usual_heading_wins_over_a_rarer_one(read):
    text = HEADER.replace("\n", ",source,mode,time\n") + "".join(f"{row},book,fast,3\n" for row in ROWS)
    assert read("m.csv", text) == ROBOT and len(read("m.csv", text).notes) == 3


def test_columns_names_any_other_heading(read):
    names = dict(zip(HEADER.strip().split(","), ["Zustand", "Aktion", "Ziel", "W", "Lohn"]))
    assert read("m.csv", ",".join(names.values()) + "\n" + BODY, columns=names) == ROBOT
    assert read("m.csv", f"to,a,from,p,r\n{BODY}", columns={"state": "to", "next_state": "from"}) == ROBOT


@pytest.mark.parametrize("title", ["values: reward", "module 3", "states:\n  H and L"])
def test_a_title_that_looks_like_another_format_is_only_a_title(read, title):
    assert read("m.txt", f"{title}\n{CLEAN}") == ROBOT


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_text_in_each_of_excels_encodings(read, encoding):
    assert read("m.txt", CLEAN.replace(",", "\t").replace("H", "Élevé").encode(encoding)).states == ("Élevé", "L")


@pytest.mark.parametrize("delimiter", [" ", ",", "\t"])
def test_an_r_table_has_row_names_under_no_heading(read, delimiter):
    rows = [[f'"{cell}"' for cell in CELLS[0]], *([f'"{k}"', *row] for k, row in enumerate(CELLS[1:], 1))]
    assert read("m.txt", " \n".join(map(delimiter.join, rows))) == ROBOT


def packed(members):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return stream.getvalue()


def is_number(cell):
    return cell.lstrip("-")[:1].isdigit()


def xlsx(*pages):
    book = openpyxl.Workbook(write_only=True)
    for k, rows in enumerate(pages):
        page = book.create_sheet(f"page {k}")
        for row in rows:
            page.append([float(cell) if is_number(cell) else cell for cell in row])
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def ods(rows):
    def cell(x):
        value = f'"float" office:value="{x}"' if is_number(x) else f'"string" office:string-value="{x}"'
        return f"<table:table-cell office:value-type={value}/>"

    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    return packed(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f'<office:spreadsheet><table:table table:name="a">{body}</table:table></office:spreadsheet>',
        }
    )


def test_a_workbook_is_read_as_its_csv_would_be(read):
    assert read("m.xlsx", xlsx(CELLS)) == read("m.ods", ods(CELLS)) == ROBOT
    assert read("m.xlsx", xlsx([["Discount", "0.9"]], [["The robot"], *CELLS])) == ROBOT.replace(discount=0.9)


def test_a_workbooks_floats_are_what_was_typed(read):
    rows = [CELLS[0], ["a", "go", "a", repr(1 / 3), "1.125"], ["a", "go", "b", repr(2 / 3), repr(0.1 + 0.2)]]
    assert read("m.xlsx", xlsx(rows)).outcomes("a", "go") == ((F(1, 3), "a", F(9, 8)), (F(2, 3), "b", F(3, 10)))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (xlsx(CELLS, CELLS), r"the sheets \['page 0', 'page 1'\] each hold such a table"),
        (xlsx([*CELLS, ["L", "Fly", "H", "1", "x"]]), "sheet 'page 0', row 9, state 'L', action 'Fly'"),
        (xlsx(CELLS)[:-40], "can't be read as a workbook"),
    ],
    ids=["two tables", "place", "cut"],
)
def test_a_bad_workbook_gets_its_cause(read, data, message):
    with pytest.raises(InvalidModel, match=message):
        read("m.xlsx", data)


def test_a_json_list_of_transitions(read):
    records = pd.read_csv(io.StringIO(CLEAN)).to_dict("records")
    assert read("m.json", json.dumps(records)) == read("m.txt", json.dumps(records)) == ROBOT
    assert read("m.json", json.dumps({"gamma": 0.9, "transitions": records})) == ROBOT.replace(discount=0.9)
    listing = {"states": ["H", "L"], "actions": ["Idle", "Deliver", "Recharge"], "transitions": records}
    assert read("m.json", json.dumps(listing)) == ROBOT
    with pytest.raises(InvalidModel, match="'L' is in the transitions, and not in 'states'"):
        read("m.json", json.dumps(listing | {"states": ["H"]}))
    with pytest.raises(InvalidModel, match="record 2: the reward is missing"):
        read("m.json", json.dumps([records[0], records[1] | {"reward": None}]))


def test_a_frame_keeps_its_names_and_the_precision_of_its_floats():
    frame = pd.read_csv(io.StringIO(CLEAN))
    assert from_frame(frame) == from_frame(frame.set_index(["state", "action"])) == ROBOT
    assert from_frame(frame.astype({"probability": np.float32}).iloc[::-1][::-1], 0.9) == ROBOT.replace(discount=0.9)
    numbered = pd.DataFrame({"s": [(0, 1), 7], "a": [2, None], "next": [7, None], "p": [1, None], "r": [1, 5]})
    mdp = from_frame(numbered, 0.5)
    assert solve(mdp).values == {(0, 1): 3.5, 7: 5} and type(mdp.actions((0, 1))[0]) is int


def test_a_frames_numbered_state_is_the_same_among_words():
    frame = pd.read_csv(io.StringIO(HEADER + "0,go,1,1,0\n1,go,end,1,0"))
    assert from_frame(frame).states == (0, 1, "end")


def test_a_square_frame_is_a_chain():
    matrix = [[0.9, 0.1], [1, 0]]
    assert from_frame(pd.DataFrame(matrix)) == chain({0: {0: 0.9, 1: 0.1}, 1: {0: 1}})
    assert from_frame(pd.DataFrame(matrix, [*"ab"], [*"ab"])) == chain({"a": {"a": 0.9, "b": 0.1}, "b": {"a": 1}})


@pytest.mark.parametrize(
    "header",
    [
        "state,action,calm,busy,reward",
        "state,action,p_calm,p_busy,reward",
        "s,a,P(calm),P(busy),r",
        "S,A,P_CALM,P_BUSY,R",
    ],
)
def test_a_column_for_each_next_state(read, header):
    assert read("m.csv", f"{header}\ncalm,wait,0.8,0.2,2\ncalm,push,,1,3\nbusy,wait,0.5,0.5,1") == SHOP


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("from,to,p\nS,S,0.9\nS,R,0.1\nR,S,1", "SR"),
        (",S,R\nS,0.9,0.1\nR,1,0", "SR"),
        ("Weather\nfrom/to;S;R;Total\nS;0,9;0,1;1\nR;1;;1", "SR"),
        (",place,S,R\n0,S,0.9,0.1\n1,R,1,0", "SR"),
        ('"S" "R"\n"S" 0.9 0.1\n"R" 1 0', "SR"),
        ("S,R\n0.9,0.1\n1,0", "SR"),
        ("0.9,0.1\n1,0", "01"),
        ("9e-01 1e-01\n1e+00 0e+00\n", "01"),
        ("0,1\n0.9,0.1\n1,0", "01"),
        (",0,1\n0,9/10,1/10\n1,1,0", "01"),
        ('"","X1","X2"\n"1",0.9,0.1\n"2",1,0', "12"),
    ],
)
def test_a_chain_as_a_list_or_a_matrix(read, text, names):
    a, b = names
    assert read("m.csv", text) == chain({a: {a: 0.9, b: 0.1}, b: {a: 1}})


def test_a_wide_tables_columns_come_in_any_order_and_settle_each_others_separators(read):
    assert read("m.csv", "r;b;a;state\n1,250;0,5;0,5;a").outcomes("a", "step")[0] == (F(1, 2), "b", F(5, 4))


@pytest.mark.parametrize("slip", ["Hihg", "high", "Hig"])
def test_a_misspelt_state_that_takes_an_action_away_is_refused(read, slip):
    text = HEADER + f"High,go,High,1,0\n{slip},rest,High,1,0"
    with pytest.raises(InvalidModel, match=f"line 3: nothing leads to '{slip}'"):
        read("m.csv", text)
    assert read("m.csv", text, as_written=True).states == ("High", slip)
    assert "different states" in read("m.csv", text.replace("rest", "go")).notes[0]


@pytest.mark.parametrize("cell", ["-$1250.50", "$-1,250.50", "-1.250,50 €", "-£ 1250.5"])
def test_a_reward_may_be_formatted_as_money(read, cell):
    assert read("m.csv", f'{HEADER}a,go,a,1,"{cell}"').outcomes("a", "go") == ((1, "a", F(-2501, 2)),)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("stage,state,action,to,p,reward\n1,s,a,s,1,1\n2,s,a,s,1,5", "change with the step"),
        (HEADER + "s,a,s,1,($5.00)", "Write -5.00 or 5.00"),
        (HEADER + "s,a,s,1,5$3", "not a number"),
    ],
)
def test_stages_and_doubtful_money_are_refused(read, text, message):
    with pytest.raises(InvalidModel, match=message):
        read("m.csv", text)


def test_merged_cells_repeat_the_state_and_the_action_above(read):
    merged = "a,go,a,0.5,1\n,,b,0.5,2\n,wait,a,1,0\nb,go,a,1,3"
    whole = "a,go,a,0.5,1\na,go,b,0.5,2\na,wait,a,1,0\nb,go,a,1,3"
    assert read("m.csv", HEADER + merged) == read("m.csv", f"```csv\n{HEADER}{whole}\n```")
    assert read("m.csv", "from,to,p\na,a,0.5\n,b,0.5") == read("m.csv", "from,to,p\na,a,0.5\na,b,0.5")


def test_a_large_matrix_has_more_states_than_the_lines_that_are_searched(read):
    names = [f"s{k}" for k in range(150)]
    rows = [",".join([s, *("1" if t == names[k - 1] else "0" for t in names)]) for k, s in enumerate(names)]
    assert read("m.csv", "\n".join([",".join(["", *names]), *rows])).outcomes("s0", "step") == ((1, "s149", 0),)


@pytest.mark.parametrize(
    "rewards",
    [
        "state,action,reward\ncalm,wait,2\ncalm,push,3\nbusy,wait,1",
        "state;wait;push\ncalm;2;3\nbusy;1;",
        "from,a,to,r\ncalm,wait,calm,2\ncalm,wait,busy,2\ncalm,push,busy,3\nbusy,wait,calm,1\nbusy,wait,busy,1",
    ],
)
def test_rewards_in_a_second_file(read, tmp_path, rewards):
    (tmp_path / "pay.csv").write_text(rewards)
    assert read("m.csv", MOVES, reward_file=tmp_path / "pay.csv") == SHOP


def test_a_second_files_reward_for_a_terminal_state_is_its_payoff(read, tmp_path):
    (tmp_path / "pay.csv").write_text("state,reward\na,-1\nb,10")
    assert solve(read("m.csv", "s,a,to\na,go,b", 0.5, reward_file=tmp_path / "pay.csv")).values == {"a": 4, "b": 10}


@pytest.mark.parametrize(
    ("rewards", "message"),
    [
        ("state,action,reward\nclam,wait,2", "line 2: the transitions have no state 'clam'. Did you mean 'calm'"),
        ("state,action,reward\ncalm,wait,2\ncalm,wait,3", "line 3: .* has a reward above too"),
        ("state,action,reward\ncalm,wait,", "line 2: the reward is missing"),
        ("state,action,reward\ncalm,wait,two", "line 2: .*'two'"),
        ("state,move,reward\ncalm,wait,2", "'move' is no key and no reward"),
        ("1,2\n3,4", "no header for rewards"),
    ],
)
def test_a_bad_reward_file_gets_its_place_and_cause(read, tmp_path, rewards, message):
    (tmp_path / "pay.csv").write_text(rewards)
    with pytest.raises(InvalidModel, match=f"pay.csv: .*{message}"):
        read("m.csv", MOVES, reward_file=tmp_path / "pay.csv")


def test_a_table_without_rewards_has_no_values(read):
    with pytest.raises(InvalidArgument, match="no reward"):
        solve(read("m.csv", MOVES, 0.9))


def test_a_duration_is_read_beside_the_five_usual_columns(read):
    text = "state,action,next_state,probability,reward,duration\nH,go,H,0.6,5,2\nH,go,L,0.4,5,2\nL,rest,H,1,0,3"
    # A cycle has 5/2 steps in H, which earn 25/2 in a time of 5, and then a rest of 3.
    assert str(solve(read("m.csv", text), average=True).values["H"]) == "25/16"


def test_costs_durations_named_rewards_and_a_start(read):
    text = (
        "initial,up\ns,a,to,p,cost,time,reward:repairs\nup,run,up,0.75,0,,\nup,run,down,0.25,0,,\ndown,fix,up,1,4,2,1"
    )
    table = {"up": {"run": (0, {"up": 0.75, "down": 0.25})}, "down": {"fix": (4, {"up": 1})}}
    expected = MDP(table, None, True, initial="up", rewards={"repairs": {"down": 1}}, times={"down": 2})
    assert read("m.csv", text) == expected and read("m.csv", text).costs


@pytest.mark.parametrize(
    ("title", "discount", "minimize"),
    [
        ("objective,minimum", None, True),
        ("Minimise", None, True),
        ("Objective (max/min),min,Discount (per year),0.5", F(1, 2), True),
        ("minimize;TRUE", None, True),
        ("Goal: minimize cost", None, True),
        ("Discount factor (γ),0.5,,objective,min", F(1, 2), True),
        ("Robot (gamma = .9)", F(9, 10), False),
        ("gamma = 0.9 (assumed)", F(9, 10), False),
        ("# discount=90%", F(9, 10), False),
    ],
)
def test_a_setting_above_the_header_is_never_dropped(read, title, discount, minimize):
    assert read("m.csv", f"{title}\n{CLEAN}") == ROBOT.replace(discount=discount, minimize=minimize)


@pytest.mark.parametrize(
    ("meant", "typed"),
    [
        ("High", "Hihg"),
        ("High", "Hig"),
        ("High", "iHgh"),
        ("sunny", "subny"),
        ("Low", "Kow"),
        ("High", "HIGH"),
        ("Low battery", "low_battery"),
        ("room2", "rom2"),
        ("Élevé", "Eleve"),
        ("(1, 2)", "(1,2)"),
        ("maintenance", "maintainance"),
        ("s1", "s 1"),
        ("3", "03"),
    ],
)
def test_a_misspelt_next_state_is_refused_until_it_is_declared(read, meant, typed):
    text = f'{HEADER}"{meant}",go,"{meant}",0.5,1\n"{meant}",go,"{typed}",0.5,1\n'
    with pytest.raises(InvalidModel, match=r"line 3: the next state .* has no row"):
        read("m.csv", text)
    assert read("m.csv", f'{text}"{typed}"').states == (meant, typed)


@pytest.mark.parametrize(
    "names",
    [
        "room2 room3",
        "roomA roomB",
        "s1 s10",
        "H L",
        "HH HT HHT HHH",
        "fair fail",
        "sad bad",
        "hired wired",
        "employed unemployed",
        "r1c2 r2c1",
        "1 -1",
        "1.5 15",
        "good gold",
        "state_one state_two",
        "win won",
        "low lose",
        "A1 B1",
        "x-1 x1",
        "II III",
        "May Jun Jul",
        "Mar May",
        "s1a s1b",
        "lose lost",
        "state9 stateT",
        "retire retired",
        "play pay",
    ],
)
def test_an_honest_terminal_state_is_not_taken_for_a_slip(read, names):
    *acting, last = names.split()
    assert read("m.csv", HEADER + "".join(f"{s},go,{last},1,0\n" for s in acting)).states == (*acting, last)


@pytest.mark.parametrize(
    ("text", "message", "followed", "options"),
    [
        (f"Discount rate,0.5\n{CLEAN}", "Give the factor.* --discount", None, {"discount": 0.5}),
        (f"Objective: minimize waste\n{CLEAN}", "give --minimize or --maximize", None, {"minimize": False}),
        (
            CLEAN.replace("state,a", "origin_id,a"),
            "'origin_id' is unknown.* --column state=",
            None,
            {"columns": {"state": "origin_id"}},
        ),
        (CLEAN.replace("reward", "pay"), "'pay' is unknown.* --column reward=", None, {"columns": {"reward": "pay"}}),
        (
            CLEAN.replace("action", "move"),
            "'move' is unknown.* --column action=",
            None,
            {"columns": {"action": "move"}},
        ),
        (
            CLEAN.replace("reward", "reward,final").replace("-6", "-6,x"),
            "comment=final",
            None,
            {"columns": {"comment": "final"}},
        ),
        (CLEAN.replace("probability", "probabilty"), "Rename 'probabilty'", CLEAN, {}),
    ],
    ids=["rate", "objective", "state", "reward", "action", "comment", "spelling"],
)
def test_following_the_advice_gives_the_model_that_was_meant(read, text, message, followed, options):
    with pytest.raises(InvalidModel, match=message):
        read("m.csv", text)
    assert read("m.csv", followed or text, **options) == ROBOT.replace(discount=options.get("discount"))


@pytest.mark.parametrize(
    "title", ["objective,cost", "objective,minimse", "0.5,minimize", "Goal: the lowest total", "Objective: max or min"]
)
def test_a_title_that_may_mean_the_other_direction_is_refused(read, title):
    with pytest.raises(InvalidModel, match=r"line 1: .* may mean to minimize"):
        read("m.csv", f"{title}\n{CLEAN}")


@pytest.mark.parametrize(
    ("title", "reward"),
    [("Objective: maximize sales minus costs", 1), ("Goal: costs as negative rewards", 1), ("Minimize the wear", -1)],
)
def test_a_title_that_fits_the_rewards_is_no_setting(read, title, reward):
    assert not read("m.csv", f"{title}\n{HEADER}a,go,a,1,{reward}").minimize


@pytest.mark.parametrize("title", ["The discount is 0.5", "A cost minimization problem"])
def test_prose_about_a_setting_gets_a_note(read, title):
    assert read("m.csv", f"{title}\n{CLEAN}").notes == (f"{title!r} in line 1 was not read.",)


@pytest.mark.parametrize(
    ("column", "cells"),
    [
        ("player", "ann ann ann bob"),  # who has no choice
        ("player", "ann bob bob ann"),  # who wrote the row
        ("observation", "x y x x"),  # it tells the next state
        ("observations", "6 4 4 6"),
        ("p_min", "0.5 0.3 1 1"),
        ("duration", "short short long 2h"),
        ("maximize", "sales sales rest sales"),
        ("γ", "a b c d"),
    ],
)
def test_an_extra_column_that_leaves_the_model_as_it_is_gets_a_note(read, column, cells):
    rows = ["a,go,a,0.6,1", "a,go,b,0.4,1", "a,rest,a,1,0", "b,go,a,1,0"]
    mdp = read("m.csv", HEADER.replace("\n", f",{column}\n") + "\n".join(map(",".join, zip(rows, cells.split()))))
    assert mdp == read("m.csv", HEADER + "\n".join(rows))
    assert mdp.notes == (f"The column {column!r} was not read.",)


SIGNS = {
    "two actions lead there": "new,go,bet,1,0\nbet,go,new,1,0\nbet,x,@,1,0\nbet,y,@,1,0",
    "an action lists both": "bet,go,bet,0.5,0\nbet,go,@,0.5,0\nbet,x,new,1,0\nnew,go,bet,1,0",
    "nothing leads back": "new,go,bet,1,0\nbet,go,@,1,0",
}


@pytest.mark.parametrize("rows", SIGNS.values(), ids=SIGNS)
def test_another_word_is_kept_on_any_sign_that_it_is_meant_and_a_slip_is_not(read, rows):
    assert read("m.csv", HEADER + rows.replace("@", "bed")).notes == ("'bed' and 'bet' were read as different states.",)
    for slip in ("bte", "bett", "ber"):
        with pytest.raises(InvalidModel, match=f"{slip!r} has no row"):
            read("m.csv", HEADER + rows.replace("@", slip))


def test_a_slip_in_the_one_way_back_is_no_last_stage(read):
    with pytest.raises(InvalidModel, match="'Hagh' has no row"):
        read("m.csv", HEADER + "New,go,High,1,0\nHigh,go,Low,1,0\nLow,go,Hagh,1,0")


def test_with_no_sign_a_near_miss_must_be_flagged(read):
    text = HEADER.replace("\n", ",done\n") + "new,go,bet,1,0\nbet,x,new,1,0\nbet,go,bed,1,0,"
    with pytest.raises(InvalidModel, match="'bed' has no row"):
        read("m.csv", text)
    assert read("m.csv", text + "true").states == ("new", "bet", "bed")


def test_a_python_table_has_the_same_signs_and_tells_the_case_of_a_letter():
    assert MDP({("new", "go"): (0, {"bet": 1}), ("bet", "go"): (0, {"bed": 1})}).states == ("new", "bet", "bed")
    assert MDP({("A", "go"): [(1, "a", 1)]}).states == ("A", "a")


def test_a_setting_beside_the_header_is_read(read):
    assert read("m.csv", CLEAN.replace("reward", "reward,,Discount,0.9")) == ROBOT.replace(discount=0.9)


def test_one_terminal_state_may_be_a_slip_for_another(read):
    with pytest.raises(InvalidModel, match=r"line 3: the next state 'sucess' .* 'success'"):
        read("m.csv", HEADER + "a,go,success,0.5,1\na,go,sucess,0.5,1")


def test_a_python_table_by_pairs_refuses_a_slip_until_it_is_declared():
    table = {("High", "go"): [(1, "Hihg", 1)]}
    with pytest.raises(InvalidModel, match=r"'Hihg' has no entry.* add the entry 'Hihg': \{\}"):
        MDP(table)
    assert solve(MDP(table | {"Hihg": {}}, 0.5)).values == {"High": 1, "Hihg": 0}
    assert solve(MDP({"Hihg": Terminal(4)} | table, 0.5)).values == {"High": 3, "Hihg": 4}
    with pytest.raises(InvalidModel, match="'High' is terminal, and has actions"):
        MDP(table | {"High": {}})


def test_an_exit_of_probability_0_keeps_its_payoff(read):
    text = HEADER + "a,go,b,1,1\nb,leave,b,0,8\n"
    assert solve(read("m.csv", text, 0.5)).values == {"a": 5, "b": 8}
    with pytest.raises(InvalidModel, match=r"line 3: .* probability 1, and true in a column 'terminated'"):
        read("m.csv", text + "b,wait,b,1,1")
    followed = HEADER.replace("\n", ",terminated\n") + "a,go,b,1,1\nb,leave,b,1,8,true\nb,wait,b,1,1"
    assert solve(read("m.csv", followed, 0.5)).values == {"a": 5, "b": 8}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("s,a,to,p_min,p_max,r\na,go,a,1,1,0", "the column 'p_min' makes this an interval model"),
        ('s,a,to,p,r\na,go,a,"[0.9, 1]",0', "line 2: .* an interval model"),
        ("s,player,a,to,p,r\na,1,x,b,1,0\na,1,y,a,1,0\nb,2,x,a,1,0\nb,2,y,b,1,0", "'player' makes this a game"),
        ("s,a,opponent_action,to,p,r\na,go,x,a,1,0\na,go,y,a,1,1", "'opponent_action' makes this a game"),
        ("s,a,to,observation,p,r\na,go,b,x,0.5,0\na,go,a,y,0.5,0\nb,go,a,x,1,0", "partially observable"),
        (",a,b\na,0.9,0.5\nb,0.1,0.5", "the columns sum to 1, and the rows don't. Transpose"),
        ("s,a,to,p,cost,duration\na,go,a,0.5,0,1\na,go,a,0.5,0,2", "line 3: 'duration' is '2', but '1' in line 2"),
        ("objective,max\ns,a,to,p,cost\na,go,a,1,1", "line 1: it has costs, and says to maximize"),
        ("s,a,to,r\na,go,a,1\na,go,b,1", "no column 'probability'"),
        (",a,b\na,0.5,0.5\nb,1,0\nFrom the book", "line 4: .* 'From the book' terminal, but nothing leads there"),
        (",a,b\na,half,0.5\nb,1,0", "line 2, .* 'half' is neither a number"),
        ("\0\1\2", "found binary data"),
    ],
)
def test_a_bad_table_gets_its_cause(read, text, message):
    with pytest.raises(InvalidModel, match=message):
        read("m.csv", text)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("m.csv", {"columns": {"stat": "s"}}, "role 'stat'. Did you mean 'state'"),
        ("m.csv", {"columns": {"state": "nowhere"}}, "there is no column 'nowhere'"),
        ("m.csv", {"columns": ["state"]}, "Map roles to headings"),
        ("m.yaml", {"columns": {"state": "s"}}, "applies only to a table"),
        ("m.yaml", {"reward_file": "pay.csv"}, "applies only to a table"),
    ],
)
def test_an_option_that_cannot_apply_is_refused(read, name, options, message):
    with pytest.raises(ExactDPError, match=message):
        read(name, CLEAN if name == "m.csv" else "states: {a: terminal}", **options)


@pytest.mark.parametrize(("name", "text"), [("m.dat", "3\n1 2\nhello"), ("m.json", '{"T": [1]}'), ("m.yaml", "- 1")])
def test_any_other_shape_gets_an_example_that_works(read, name, text):
    with pytest.raises(InvalidModel, match="no model that exactdp knows: found") as refusal:
        read(name, text)
    example = [line.removeprefix("  ") for line in refusal.value.fix.splitlines()[1:]]
    assert len(example) == 3 and solve(read(name, "\n".join(example), 0.5)).values["A"] in (F(30, 7), F(50, 7))


def test_the_limits_of_a_table(read, monkeypatch):
    assert read("m.csv", "title\n" * sheets.MAX_TITLE_ROWS + CLEAN) == ROBOT
    with pytest.raises(InvalidModel, match="no known header"):
        read("m.csv", "title\n" * (sheets.MAX_TITLE_ROWS + 1) + CLEAN)
    with pytest.raises(TooLarge, match="10,000 columns"):
        read("m.csv", HEADER.strip() + "".join(f",x{k}" for k in range(sheets.MAX_COLUMNS)) + "\n" + BODY)
    monkeypatch.setattr(workbooks, "MAX_CELLS", 39)
    with pytest.raises(TooLarge, match="'page 0' spans more than the limit of 39 cells"):
        read("m.xlsx", xlsx(CELLS))
    monkeypatch.setattr(files, "MAX_BYTES", 5000)
    with pytest.raises(TooLarge, match="limit of 5,000 bytes"):
        read("m.xlsx", xlsx(CELLS * 10))


def test_an_episodes_number_may_be_typed_in_wide_digits(tmp_path):
    (path := tmp_path / "walk.csv").write_text("episode,state,reward\n１,A,1\n1,A,2\n", encoding="utf-8")
    assert monte_carlo(path, 1).values["A"] == 3
