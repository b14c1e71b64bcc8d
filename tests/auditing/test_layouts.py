"""Answers that are laid out as a map, by step, or several to a line."""

import mdptoolbox.example
import mdptoolbox.mdp
import numpy as np
import pandas as pd
import pytest
import quantecon

from exactdp import InvalidArgument, audit, example, from_arrays, load, solve_average
from exactdp.auditing import parse_answers

ROBOT, WORLD = example("robot"), example("grid-4x3")
UTILITIES = [[0.812, 0.868, 0.918, 1], [0.762, 0, 0.660, -1], [0.705, 0.655, 0.611, 0.388]]  # Russell and Norvig's
DRAWN = "0.812 0.868 0.918 +1\n0.762 WALL 0.660 -1\n0.705 0.655 0.611 0.388"


def marks(text, mdp=ROBOT, **question):
    report = audit(mdp, parse_answers(mdp, text, average="average" in question), effort=0, **question)
    return report.compared, [entry.label for entry in report.wrong]


@pytest.mark.parametrize("shape", [(3, 4), (12,)])
@pytest.mark.parametrize("wall", [0, np.nan])
def test_an_array_may_have_a_cell_for_a_wall(shape, wall):
    values = np.array(UTILITIES)
    values[1, 1] = wall
    assert audit(WORLD, values.reshape(shape), places=3).ok
    values[2, 0] = 0.8
    assert [entry.state for entry in audit(WORLD, values.reshape(shape), places=3, effort=0).wrong] == ["r2c0"]


def test_the_extra_state_of_the_arrays_is_no_wall():
    assert audit(WORLD, np.append(np.delete(UTILITIES, 5), 0), places=3).ok


@pytest.mark.parametrize(
    ("text", "count"),
    [
        (DRAWN, 11),
        ("+---+\n" + "\n+---+\n".join(f"| {line.replace(' ', ' | ')} |" for line in DRAWN.splitlines()), 11),
        (str(np.array(UTILITIES)).replace("0.66 ", "0.660"), 11),
        ("→ → → +1\n↑ # ↑ -1\n↑ ← ← ←", 9),
        (">>>.\n^#^.\n^<<<", 9),
        ("R R R .\nU X U .\nU L L L", 9),
        ("east,east,east,\nnorth,,north,\nnorth,west,west,west", 9),
    ],
)
def test_a_drawing_of_the_map(text, count):
    assert marks(text, WORLD) == (count, [])


def test_a_map_with_outer_walls(tmp_path):
    (path := tmp_path / "hall.yaml").write_text("discount: 1/2\ngrid: {map: ['# # # # #', '# . . 8 #', '# # # # #']}")
    assert marks("# # # # #\n# 2 4 8 #\n# # # # #", load(path)) == (3, [])
    assert marks("# # # # #\n# 2 5 8 #\n# # # # #", load(path)) == (3, ["V(r1c2)"])


@pytest.mark.parametrize("steps", [1, 2, 3, 4])
def test_the_arrays_of_backward_induction(steps):
    P, R = mdptoolbox.example.forest()
    (toolbox := mdptoolbox.mdp.FiniteHorizon(P, R, 0.9, steps)).run()
    by_rows = quantecon.markov.backward_induction(quantecon.markov.DiscreteDP(R, P.transpose(1, 0, 2), 0.9), steps)
    forest = from_arrays(P, R, "ASS", 0.9)
    for values, policy in (toolbox.V, toolbox.policy), by_rows:
        report = audit(forest, values, policy=policy, horizon=steps)
        assert report.ok
        assert report.compared == 3 * (2 * steps + 1)
    toolbox.policy[2, 0] = 1  # cutting the oldest forest earns 2, and waiting 4 or more
    wrong = audit(forest, toolbox.V, policy=toolbox.policy, horizon=steps).wrong
    assert [(entry.state, entry.stage) for entry in wrong] == [(2, steps)]


def test_a_square_plan_alone_may_stand_either_way():
    with pytest.raises(InvalidArgument, match="as many steps as states"):
        audit(ROBOT, policy=np.array([[0, 0], [2, 0]]), horizon=2)


@pytest.mark.parametrize(
    ("text", "count", "wrong"),
    [
        ("U(H)=36.76 and U(L)=33.09.", 2, []),
        ("V(H)=1 V(L)=36.76", 2, ["V(H)", "V(L)"]),
        ("H=1 L=36.76", 2, ["V(H)", "V(L)"]),
        ("V[H]: 36.76; V[L]: 33.09", 2, []),
        ("V_L = 33.09\nV_H = 36.76", 2, []),
        (r"a) V^*(\text{H}) \approx 36.76,\; V^{*}(L) \approx 33.09", 2, []),
        ("V(L) = 0.9 V(H) = 33.09", 1, []),
        ("V(H) = max Q(H, a) = 36.76", 1, []),
        ("V(H) = 36.76 Idle\nV(L) = 33.09 (Recharge)", 4, ["policy(H)"]),
        ("H -> Deliver\nL => Recharge", 2, []),
        ("H → Deliver, L → Idle", 2, ["policy(L)"]),
        ("V = [36.76, 33.09]\npi = (Deliver, Recharge)", 4, []),
        ("{'H': Fraction(625, 17), 'L': Fraction(1125, 34)}", 2, []),
    ],
)
def test_lines_as_people_write_them(text, count, wrong):
    assert marks(text) == (count, wrong)


def test_one_entry_with_two_figures_is_refused():
    with pytest.raises(InvalidArgument, match=r"'33\.09' and as '36\.76'"):
        marks("V(H) = 33.09\nV(H) = 36.76")


@pytest.mark.parametrize("text", ["g = {}\nv(H) = 25/7\nv(L) = 0", "v(H) = 25/7, v(L) = 0, g = {}"])
def test_values_beside_a_gain_are_relative(text):
    assert marks(text.format("25/7"), average=True) == (4, [])
    assert marks(text.format("3"), average=True) == (4, ["V(H)", "V(L)"])


def test_the_json_of_an_average_from_a_start_is_an_answer():
    assert marks(solve_average(ROBOT.replace(initial="H")).render("json"), average=True)[1] == []


@pytest.mark.parametrize("text", ["k,H,L\n0,0,0\n1,5,1.7\n2,8.312,4.6", "state,V0,V1,V2\nH,0,5,8.312\nL,0,1.7,4.6"])
def test_a_table_of_sweeps(text):
    assert marks(text, sweeps=2) == (6, ["V_2(L)"])


@pytest.mark.parametrize(
    ("text", "wrong"),
    [
        ("J_0(H) = 8.312\nJ_1(H) = 5\nJ_2(H) = 0", []),
        ("J_0(H) = 8.312\nJ_1(H) = 6", ["V_1(H)"]),
        ("V_0(H) = 0\nV_1(H) = 5\nV_2(H) = 8.312", []),
        ("V_0(H) = 1\nV_1(H) = 5\nV_2(H) = 8.312", ["V_0(H)"]),
    ],
)
def test_stages_may_count_the_steps_taken(text, wrong):
    assert marks(text, horizon=2)[1] == wrong


def test_a_frame_is_a_table():
    frame = pd.DataFrame({"value": [1125 / 34, 625 / 17], "action": ["Idle", "Deliver"]}, index=["L", "H"])
    assert [entry.label for entry in audit(ROBOT, frame).wrong] == ["policy(L)"]


def test_a_masked_value_is_blank():
    assert [entry.verdict for entry in audit(ROBOT, np.ma.array([625 / 17, 1125 / 34], mask=[0, 1])).wrong] == ["blank"]
