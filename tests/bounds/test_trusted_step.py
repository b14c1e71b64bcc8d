"""What the trusted step to bounds refuses, whatever a search hands it."""

from fractions import Fraction as F

import numpy as np
import pytest

from exactdp import MDP, Rejected
from exactdp.criteria import read_question
from exactdp.kernel.brackets import Claim
from exactdp.kernel.rounded import Bounds
from exactdp.trusted.bounds import Bounded, Rounding
from exactdp.trusted.flat import Stored
from exactdp.trusted.questions import Posed
from exactdp.trusted.rounding import odds_of

# At discount 1/2, staying is worth 2, and going 3.
MODEL = MDP({"s": {"stay": (1, {"s": 1}), "go": (3, {"end": 1})}, "end": {}}, "1/2")


def rounded(mdp=MODEL, policy=None, **question):
    odds = policy if policy is None else odds_of(mdp.numbered, policy)
    return Rounding(Posed([mdp.numbered], read_question(mdp, **question)), odds, 20, 10)


def around(value, action, size=2):
    middle, radius = np.array([value << 10, 0, 0][:size]), np.array([64, 0, 0][:size])
    return Claim(Bounds(middle - radius, middle + radius), [np.array([action, 0, 0][:size])], radius)


@pytest.mark.parametrize("bits", [20, 62, 64, 200])
@pytest.mark.parametrize("chances", [[F(1, 3)] * 2, [F(1, 3)] * 4, [F(3, 2), F(-1, 2)], [F(1, 8)] * 40])
def test_a_stored_row_must_be_a_distribution(chances, bits):
    assert Stored.of([[[(F(1, 9), 0, 0)] * 9]]).all_rows.chances(bits).distance.tolist() == [9]
    with pytest.raises(Rejected, match="no distribution"):
        Stored.of([[[(p, 0, 0) for p in chances]]]).all_rows.chances(bits)


@pytest.mark.parametrize("policy", [{}, {0: {2: 1}}, {0: {0: 1}, 1: {0: 1}}, {0: {0: F(1, 2)}}])
def test_a_given_policy_must_draw_one_of_each_states_actions(policy):
    assert Bounded(rounded(policy={0: {0: 1}}), around(2, 1)).policies == ()
    with pytest.raises(Rejected):
        rounded(policy=policy)


@pytest.mark.parametrize("action", [-1, 0, 2])
def test_a_claimed_action_must_be_there_and_earn_the_bounds(action):
    assert Bounded(rounded(), around(3, 1)).is_decided(0)
    with pytest.raises(Rejected):
        Bounded(rounded(), around(3, action))


def test_rows_that_are_not_held_still_count():
    staying, going = (rounded().finer(np.array(held), 30, 10) for held in ([1, 0], [0, 1]))
    stay, go = Bounded(going, around(3, 1)).q_at(0)
    assert stay.low <= F(5, 2) * stay.d <= stay.high < go.low <= 3 * go.d <= go.high
    for claim in (around(2, 0), around(3, 1)):
        with pytest.raises(Rejected):
            Bounded(staying, claim)


def test_a_state_that_is_stuck_short_of_the_goal_has_no_finite_bounds():
    table = {"s": {"go": (3, {"end": 1})}, "end": {}}
    assert Bounded(rounded(MDP(table), until="end"), around(3, 0)).value_at(0).low > 0
    with pytest.raises(Rejected):
        Bounded(rounded(MDP(table | {"stuck": {}}), until="end"), around(3, 0, size=3))
