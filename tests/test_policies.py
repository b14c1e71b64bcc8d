"""The forms in which a policy or a value function may be given."""

from fractions import Fraction as F

import pytest

import exactdp
from exactdp import MDP, InvalidArgument, evaluate

pd = pytest.importorskip("pandas")

# At discount 1/2, staying in a is worth 2, and staying in b is worth 6.
MODEL = MDP(
    {
        "end": {},
        "a": {"stay": (1, {"a": 1}), "quit": (0, {"end": 1})},
        "b": {"stay": (3, {"b": 1}), "quit": (0, {"end": 1})},
    },
    discount="1/2",
)


@pytest.mark.parametrize(
    "policy",
    [
        [None, "quit", "stay"],
        ["quit", "stay"],
        pd.Series({"b": "stay", "a": "quit"}),
        pd.Series(["quit", "stay"]),
        pd.DataFrame({"quit": {"b": 0, "a": 1}, "stay": {"b": 1, "a": 0}}),
    ],
)
def test_forms_of_a_policy(policy):
    assert evaluate(MODEL, policy) == {"end": 0, "a": 0, "b": 6}


def test_a_series_is_read_by_its_index_and_in_its_own_precision():
    last = pd.Series({"b": 0.1, "a": 4, "end": 0}, dtype="float32")
    assert exactdp.solve(MODEL, 1, terminal_values=last).values == {"end": 0, "a": 3, "b": 3 + F(1, 20)}
    assert exactdp.solve_reach(MODEL, last > 1).values == {"end": 0, "a": 1, "b": 0}


@pytest.mark.parametrize(
    ("policy", "message"),
    [({"stay", "quit"}, "Give a mapping"), (pd.Series(["stay", "quit"], ["a", "a"]), "the index repeats 'a'")],
)
def test_what_has_no_clear_order_is_refused(policy, message):
    with pytest.raises(InvalidArgument, match=message):
        evaluate(MODEL, policy)
