"""Models in continuous time. Each expected value is derived by hand from the rates."""

import pickle
from fractions import Fraction as F

import pytest

from exactdp import END, MDP, ExactDPError, Terminal, chain, distribution, from_rates, solve, solve_reach, solve_until
from exactdp.criteria import read_question
from exactdp.model.mdp import required_discount

MACHINE = {"up": {"run": (6, {"down": (2, -1), "up": 1})}, "down": {"mend": (-1, {"up": 4}, -5)}}


def test_a_model_is_its_chain_of_jumps():
    mdp = from_rates(MACHINE)
    assert mdp.outcomes("up", "run") == ((F(2, 3), "down", 2 - 1), (F(1, 3), "up", 2))
    assert mdp.outcomes("down", "mend") == ((1, "up", -5 - F(1, 4)),)
    assert mdp.times == {("up", "run"): F(1, 3), ("down", "mend"): F(1, 4)}
    assert mdp == pickle.loads(pickle.dumps(mdp)) != from_rates(MACHINE, 0.1)


def test_a_chain_needs_no_actions_and_a_state_may_never_be_left():
    mdp = from_rates({"a": {"b": 1, "c": 3}, "b": {}, "c": {"b": 0}})
    assert solve_reach(mdp, "b").values == {"a": F(1, 4), "b": 1, "c": 0}
    assert mdp.outcomes("c", "step")[-1] == (1, "c", 0)


def test_named_rewards_are_rates_too():
    queue = from_rates({2: {1: 3}, 1: {0: 0.5}, 0: {}}, minimize=True, rewards={"waiting": {2: 2, 1: 1}})
    assert solve_until(queue.replace(reward="waiting"), 0).values[2] == F(2, 3) + 2
    assert solve(queue.replace(reward="waiting", discount_rate=0)).values[2] == F(2, 3) + 2


def test_rates_follow_their_parameters():
    mdp = from_rates({"a": {"go": (1, {"b": "mu", END: 1})}, "b": {"a": "mu"}}, "r", parameters={"mu": 3, "r": 0.5})
    assert (mdp.times["a", "go"], mdp.discount_rate) == (F(1, 4), F(1, 2))
    assert mdp.replace(parameters={"mu": 0}).outcomes("b", "step")[-1] == (1, "b", 0)
    free = mdp.replace(parameters={"mu": None, "r": None})
    assert free.free_parameters == ("mu", "r") and free.replace(parameters={"mu": 3, "r": 0.5}) == mdp
    assert free.outcomes("a", "go")[0][0].evaluate({"mu": F(7)}) == F(7, 8)
    with pytest.raises(ExactDPError, match="state 'a', action 'go': the rate -1 is negative"):
        mdp.replace(parameters={"mu": -1})


def test_a_lump_is_paid_at_once_and_the_rest_is_discounted_over_the_stay():
    mdp = from_rates(MACHINE | {"sold": Terminal(9)}, discount_rate=1)
    model, discounts = (
        read_question(mdp).checked_model(mdp),
        list(map(list, read_question(mdp).discounts(mdp.numbered))),
    )
    assert discounts[:2] == [[F(3, 4)], [F(4, 5)]]
    # Up earns (6 − 2 · 1)/(1 + 3), and down earns −5 − 1/(1 + 4).
    assert sum(p * r for p, _, r in model.outcomes("up", "run")) == 1
    assert model.outcomes("down", "mend")[0][2] == F(-26, 5) and model.payoff("sold") == 9


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: from_rates({"a": {"a": -2, "b": 2}, "b": {}}), "state 'a', action 'step': the rate -2 is negative"),
        (lambda: from_rates({"a": {"go": (0, {"a": "fast"})}}), "action 'go', rate: 'fast' is neither"),
        (lambda: from_rates({"a": {"go": ("x", {"a": 1})}}), "action 'go', reward rate: 'x' is neither"),
        (lambda: from_rates({"a": {"go": (0, {"b": 1})}}), "next state 'b' is unknown"),
        (lambda: from_rates({"a": {"b": 1}}), "list each next state as a state"),
        (lambda: from_rates({"a": {"go": [(1, "a", 0)]}}), "Write it as .reward_rate"),
        (lambda: from_rates({"a": {"go": (0, {}, 3)}}), "a lump reward, and no jump"),
        (lambda: from_rates([[0, 1], [1, 0]]), "not a table"),
        (lambda: from_rates({("a", "go"): (6, {"b": 2})}), r"state \('a', 'go'\): found"),
        (lambda: from_rates({}), "empty"),
        (lambda: from_rates(MACHINE, -1), "the discount rate is -1"),
        (lambda: from_rates(MACHINE).replace(discount=0.9), "no steps to discount"),
        (lambda: MDP({"a": {}}, discount_rate=1), "needs a model given by rates"),
        (lambda: solve(from_rates(MACHINE)), "no discount rate"),
        (lambda: required_discount(from_rates(MACHINE, 1)), "actions take time"),
        (lambda: required_discount(MDP({0: {0: (1, {0: 1})}}, 0.5, times={0: 2})), "actions take time"),
    ],
)
def test_bad_rates_get_one_clear_error(make, message):
    with pytest.raises(ExactDPError, match=message):
        make()


def test_a_formula_may_step_off_the_states_with_no_chance():
    """Erlang's loss formula gives (8/6)/(1 + 2 + 2 + 8/6), and Ehrenfest's urn is binomial."""
    lines = from_rates({k: {k + 1: 2 * (k < 3), k - 1: k} for k in range(4)})
    assert distribution(lines)[3] * 19 == 4
    urn = chain({k: {k - 1: k / 4, k + 1: 1 - k / 4} for k in range(5)})
    assert distribution(urn)[0] * 16 == 1 and len(urn.outcomes(4, "step")) == 1
    with pytest.raises(ExactDPError, match="next state 2 is unknown"):
        from_rates({0: {-1: 0, 1: 1}, 1: {0: 1, 2: 1}})
