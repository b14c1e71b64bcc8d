"""Entries that name themselves are judged under those names, in whatever order they come."""

import pytest

from exactdp import MDP, audit, distribution, grade
from exactdp.auditing import parse_answers
from exactdp.errors import InvalidArgument, UnknownName

# Always delivering when high and recharging when low is worth 625/17 and 1125/34.
ROBOT = MDP(
    {
        "H": {"Deliver": (5, {"H": 0.6, "L": 0.4}), "Idle": (1, {"H": 1})},
        "L": {"Deliver": (1.7, {"L": 0.7, "H": 0.3}), "Idle": (1, {"L": 1}), "Recharge": (0, {"H": 1})},
    },
    discount=0.9,
)


def loops(states):
    """Each state stays put, so at discount 1/2 they are worth 2.5, 4.5 and 6.5."""
    return MDP({s: {"stay": (k + 1.25, {s: 1})} for k, s in enumerate(states)}, discount=0.5)


@pytest.mark.parametrize(
    "states",
    [
        ["low", "mid", "high"],
        [2, 0, 1],
        [(0, 0), (0, 1), (1, 0)],
        ["x=0", "x=1", "x=2"],
        ["in stock", "no stock", "stock"],
    ],
)
@pytest.mark.parametrize("form", ["{}={}", "{}: {}", "{} ≈ {}", "{} -> {}", "V({}) = {}"])
@pytest.mark.parametrize("gap", [", ", "; ", " and ", "\n"])
def test_names_count_and_not_the_order(states, form, gap):
    mdp = loops(states)
    for figures, right in (["6.5", "2.5", "4.5"], 3), (["2.5", "4.5", "6.5"], 0):
        cells = [form.format(states[k], x) for k, x in zip([2, 0, 1], figures)]
        for answer in parse_answers(mdp, gap.join(cells)), cells:
            verdicts = [entry.verdict for entry in audit(mdp, answer, effort=0).entries]
            assert sorted(verdicts) == ["right"] * right + ["wrong"] * (3 - right)


@pytest.mark.parametrize(
    "text",
    [
        "[L=33.09, H=36.76]",
        "(V(L)=33.09, V(H)=36.76)",
        "V = (L=33.09, H=36.76)",
        "33.09 (L)\n36.76 (H)",
        "1. V(L) = 33.09\n2. V(H) = 36.76",
        "**V(L)** = 33.09\n**V(H)** = 36.76",
        "* L: 33.09\n* H: 36.76",
    ],
)
def test_brackets_bullets_and_names_that_come_last(text):
    report = audit(ROBOT, parse_answers(ROBOT, text))
    assert [entry.verdict for entry in report.entries] == ["right", "right"]


def test_lists_of_actions_q_values_and_shares():
    assert audit(ROBOT, policy=["L: Recharge", "H: Deliver"]).ok
    assert audit(ROBOT, q_values={"H": ["Idle: 34.09", "Deliver: 36.76"]}).ok
    shares = distribution(ROBOT, {"H": "Deliver", "L": "Recharge"})
    assert [audit(shares, x).ok for x in (["L: 2/7", "H: 5/7"], ["L: 5/7", "H: 2/7"])] == [True, False]


def test_an_action_with_a_sign_or_a_states_name_is_an_action():
    orders = MDP({s: {"buy=1": (s, {s: 1}), "sell=1": (1 - s, {s: 1})} for s in (0, 1)}, discount=0.5)
    assert audit(orders, policy=["sell=1", "buy=1"]).ok
    roads = MDP({s: {t: (int(t == "B"), {t: 1}) for t in "AB"} for s in "AB"}, discount=0.5)
    assert [entry.verdict for entry in audit(roads, parse_answers(roads, "A: B\nB: A")).entries] == ["right", "wrong"]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["low: 33.09", "high: 36.76"], "no state 'low'"),
        (["L: 33.09", "36.76"], "'36.76' has no name"),
        (["L: 33.09", "V(L) = 36.76"], "given twice"),
        ({"H": "V(H) = 36.76, V(L) = 33.09"}, "more than one entry"),
        ({"H": "36.76, γ = 0.9"}, "more than one entry"),
    ],
)
def test_what_is_in_doubt_gets_no_verdict(values, message):
    with pytest.raises((InvalidArgument, UnknownName), match=message):
        audit(ROBOT, values=values)


@pytest.mark.parametrize(
    ("states", "text", "message"),
    [
        ("ABC", "6.5 C 2.5", "'C' is not a number"),
        ([0, 1, 2], "1 stay,2 stay,2 stay", "'stay,2 stay,2' is not a number"),
        (["x=0", "x=1"], "stay in x=1; stay in x=0", "may hold a name"),
        ([(0, 0), (0, 1), (1, 0)], "4.5 (0, 1) ;", "is a state"),
    ],
)
def test_pieces_that_only_happen_to_be_one_for_each_state_get_no_verdict(states, text, message):
    with pytest.raises(InvalidArgument, match=message):
        parse_answers(loops(states), text)


def test_a_box_that_holds_several_entries_is_marked_by_its_own():
    both, working = "V(H) = 36.76, V(L) = 33.09", "Q(H, Deliver) = 36.76, Q(H, Idle) = 34.09, V(H) = 36.76"
    sheet = [{"name": "Ada", "V(H)": both, "V(L)": both}, {"name": "Bo", "V(H)": working, "V(L)": "V(L)=3; V(H)=33.09"}]
    marks = grade(ROBOT, sheet)
    assert [marks[0].right, marks[1].right] == [2, 1]


def test_working_is_no_name():
    assert audit(ROBOT, values=[r"\frac{625}{17} = 36.76", r"\frac{1125}{34} = 33.09"]).ok
    assert audit(ROBOT, values=["5 + 0.9(35.29) = 36.76", "0.9 V(H) = 33.09"]).ok


def test_a_title_that_names_states_is_not_passed_over_in_silence():
    assert audit(ROBOT, parse_answers(ROBOT, "Values for H and L\n36.76\n33.09")).ok
    with pytest.raises(InvalidArgument, match="another order"):
        parse_answers(ROBOT, "Values for L and H\n33.09\n36.76")
    for text in "H = 99\nV(L) = 33.09", "Value of H is 99\nL 33.09":
        assert "99' " in parse_answers(ROBOT, text).notes[0]


def verdicts(mdp, text):
    return [entry.verdict for entry in audit(mdp, parse_answers(mdp, text), effort=0).entries]


def choices(states, actions):
    """The second action is best in the first state, and the first action elsewhere."""
    rewards = {s: [1.25, 2.25] if s == states[0] else [3.25, 1.25] for s in states}
    return MDP({s: {a: (r, {s: 1}) for a, r in zip(actions, rewards[s])} for s in states}, discount=0.5)


@pytest.mark.parametrize("states", ["ABC", [0, 1, 2], [1, 2, 3]])
@pytest.mark.parametrize("form", ["({}, {})", "{} {}", "{1} ({0})", "pi({}) {}"])
@pytest.mark.parametrize("gap", [", ", "; ", "\n"])
def test_pairs_with_no_sign_are_judged_by_their_states(states, form, gap):
    mdp, gap = choices(states, ["stay", "go"]), "\n" if "pi" in form else gap
    for actions, expected in (["stay", "go", "stay"], "right right right"), (["go", "go", "stay"], "right right wrong"):
        text = gap.join(form.format(states[k], action) for k, action in zip([2, 0, 1], actions))
        assert verdicts(mdp, text) == expected.split()


@pytest.mark.parametrize(
    "text", ["2 0 1\n6.5 2.5 4.5", "[(2, 6.5), (0, 2.5), (1, 4.5)]", "6.5 (2); 2.5 (0); 4.5 (1)", "2 6.5, 0 2.5, 1 4.5"]
)
def test_numbered_states_beside_values_are_no_values(text):
    assert verdicts(loops([0, 1, 2]), text) == ["right"] * 3


@pytest.mark.parametrize("text", ["H - 36.76\nL - 33.09", "H – 36.76\nL – 33.09", "V(H) - 36.76\nV(L) - 33.09"])
def test_a_dash_is_not_taken_for_a_minus(text):
    with pytest.raises(InvalidArgument, match=r"may be a minus sign.* = 36\.76"):
        parse_answers(ROBOT, text)
    costly = MDP({"H": {"go": (-2.5, {"T": 1})}, "T": {}}, discount=0.5)
    assert verdicts(costly, "H -2.5\nT 0") == verdicts(costly, "H go -2.5\nT - 0")[:2] == ["right", "right"]


@pytest.mark.parametrize("text", ["A: B\nB: A\nC: A", "B,A\nC,A\nA,B", "C A\nA B\nB A"])
def test_a_move_to_a_state_is_no_header(text):
    assert verdicts(choices("ABC", "AB"), text) == ["right"] * 3
    assert verdicts(choices("BAC", "AB"), "A: A\nB: B\nC: A") == ["right"] * 3


@pytest.mark.parametrize(
    ("text", "is_noted"),
    [("0: 1\n1: 0\n2: 0", True), ("[(0, 1), (1, 0), (2, 0)]", True), ("0 1 1 0 2 0", True), ("V = [1, 0, 0]", False)],
)
def test_whole_numbers_that_may_be_actions_are_said_to_be_read_as_values(text, is_noted):
    notes = parse_answers(choices([0, 1, 2], [0, 1]), text).notes
    assert any("read as values" in note for note in notes) == is_noted


@pytest.mark.parametrize(
    "text", ["L,33.09,\nH,36.76,", "L;;33.09\nH;;36.76", "L,33.09\n,\nH,36.76\n,", "sep=;\nL;33.09\nH;36.76"]
)
def test_a_spreadsheet_with_no_header_may_have_empty_rows_and_columns(text):
    assert verdicts(ROBOT, text) == ["right", "right"]
