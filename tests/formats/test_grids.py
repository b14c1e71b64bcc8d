from fractions import Fraction as F

import pytest

from exactdp import ExactDPError, example, solve

CROSS = "grid: {map: ['...', '...', '...'], %s}"


def test_slips_turn_with_the_move(read):
    mdp = read("m.yaml", CROSS % "slip: {left: 0.1, right: 0.2, back: 0.03, stay: 0.04}")
    chances = [F(63, 100), F(1, 10), F(1, 5), F(3, 100), F(1, 25)]
    for action, ends in {
        "up": "r0c1 r1c0 r1c2 r2c1",
        "right": "r1c2 r0c1 r2c1 r1c0",
        "down": "r2c1 r1c2 r1c0 r0c1",
        "left": "r1c0 r2c1 r0c1 r1c2",
    }.items():
        assert {t: p for p, t, _ in mdp.outcomes("r1c1", action)} == dict(zip([*ends.split(), "r1c1"], chances))


def test_walls_are_no_states_and_exits_have_no_actions():
    mdp = example("grid-4x3")
    assert "r1c1" not in mdp.states and mdp.cells["r2c3"] == (2, 3) and mdp.labels == {"S": {"r2c0"}}
    assert (mdp.actions("r1c3"), mdp.payoff("r1c3")) == ((), -1)


def test_rewards_and_slips_may_be_parameters(read):
    text = "discount: 1\nparameters: {c: 1, q: 0}\ngrid: {map: ['. 10'], step_reward: -c, slip: {stay: q}}"
    assert solve(read("m.yaml", text)).values["r0c0"] == 9
    assert solve(read("m.yaml", text).replace(parameters={"c": 2, "q": "1/2"})).values["r0c0"] == 10 - 2 * 2


def test_a_cell_may_have_its_own_rewards(read):
    mdp = read("m.yaml", "grid: {map: [.MP], step_reward: -1, legend: {M: {reward: -5}, P: {on_entry: 3}}}")
    steps = [("r0c0", "right"), ("r0c1", "left"), ("r0c1", "right"), ("r0c2", "right")]
    assert [mdp.outcomes(*step)[0][2] for step in steps] == [-1, -5, 3, -1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("grid:\n  map:\n    . . .\n    . # 1\n", r"Write 'map: \|'"),
        ("grid:\n  map: >\n    . . .\n    . # 1\n", r"Write 'map: \|'"),
        ("grid: {map: ['. .', '. . .']}", "row 1 of the map.* 3 cells, but row 0 has 2"),
        ("grid: {map: ['. G']}", "row 0, column 1 of the map: 'G' is not in the legend"),
        ("grid: {map: ['#']}", "model is empty"),
        (CROSS % "slip: 0.2", "slip: found '0.2'"),
        (CROSS % "slip: {left: 0.6, right: 0.6}", "slip: .* more than 1"),
        (CROSS % "slip: {forward: 0.8, left: 0.1}", "sum to 0.9"),
        (CROSS % "step_rewards: 1", "Did you mean 'step_reward'"),
        (CROSS % "legend: {.: {jump_to: X}}", "'X', which marks 0 states"),
        (CROSS % "legend: {G: {terminal: 1, reward: 1}}", "legend, 'G': .* don't go together"),
    ],
)
def test_a_bad_grid_gets_its_place_and_cause(read, text, message):
    with pytest.raises(ExactDPError, match=message):
        read("m.yaml", text)
