import numpy as np
import pytest

from exactdp import MDP, ExactDPError
from exactdp.model.goals import select

STATES = ["a", "b", "c", "d e", (1, 2), 7, "x,y", "done", "won"]
LABELS = {"p": ["a", "b"], "q": ["b", "c"], "two words": ["d e"], "done": ["a"], "won": ["won"], "x>1 & y": [7]}
MODEL = MDP({state: {} for state in STATES}, labels=LABELS | {"none": []})


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("a", ["a"]),
        (7, [7]),
        ((1, 2), [(1, 2)]),
        (("a", "b"), ["a", "b"]),
        ({"done", "q"}, ["done", "b", "c"]),
        ([], []),
        ("a, d e,7", ["a", "d e", 7]),
        ("x,y", ["x,y"]),
        ("(1, 2), x,y", [(1, 2), "x,y"]),
        ("p & q", ["b"]),
        ("p&!q", ["a"]),
        ("q | p & none", ["b", "c"]),
        ("(q | p) && !b", ["a", "c"]),
        ("!(p || q) & !!two words", ["d e"]),
        ('"two words" | "x>1 & y"', ["d e", 7]),
        ('"done"', ["a"]),
        ("'done'", ["done"]),
        ("won", ["won"]),
        ("none", []),
    ],
)
def test_names_and_expressions(given, expected):
    assert select(MODEL, given) == set(map(STATES.index, expected))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("done", "both a state and a label"),
        ("p & !dones", "no state or label 'dones'. Did you mean 'done'"),
        ("p &", "it ends too soon"),
        ("(p | q", "it ends too soon"),
        ("p) | q", r"'\) \| q' is out of place"),
        ("", "it ends too soon"),
        ("!" * 100_000 + "p", "nested past the limit"),
        (8, "no state 8"),
        ([["a"]], r"no state \['a'\]"),
    ],
    ids=lambda x: str(x)[:20],
)
def test_a_bad_goal_gets_its_cause(given, message):
    with pytest.raises(ExactDPError, match=message):
        select(MODEL, given)


@pytest.mark.parametrize(
    "given",
    [
        [False, False, True],
        np.arange(3) == 2,
        {2: True, 0: False},
        (s == 2 for s in range(3)),
        lambda s: s == 2,
        {2: 10},
    ],
)
def test_a_mask_or_a_predicate_picks_states(given):
    assert select(MDP({0: {}, 1: {}, 2: {}}), given) == {2}


def test_truths_are_states_where_the_model_has_them():
    assert select(MDP({True: {}, False: {}}), [False]) == {1}


@pytest.mark.parametrize(
    ("states", "given", "message"),
    [
        (range(3), np.array([0, 0, 1]), "may be a mask or states"),
        (range(3), [True, False], "mask: 2 entries for 3 states"),
        ([(0, 0), (0, 1)], (9, 9), r"no state \(9, 9\)"),
    ],
)
def test_what_could_be_misread_as_other_states_is_refused(states, given, message):
    with pytest.raises(ExactDPError, match=message):
        select(MDP({state: {} for state in states}), given)
