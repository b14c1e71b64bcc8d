"""Learning from episodes, with no model."""

import json
import pickle
from fractions import Fraction as F

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import exactdp
from exactdp import END, ExactDPError

# Berkeley's CS 188 textbook.
TO_D = [("C", "east", -1, "D"), ("D", "exit", 10, "x")]
GRID = [
    [("B", "east", -1, "C"), *TO_D],
    [("B", "east", -1, "C"), *TO_D],
    [("E", "north", -1, "C"), *TO_D],
    [("E", "north", -1, "C"), ("C", "east", -1, "A"), ("A", "exit", -10, "x")],
]
# Sutton and Barto, example 6.4.
PREDICTOR = [[("A", "go", 0, "B"), ("B", "go", 0, "x")], *[[("B", "go", 1, "x")]] * 6, [("B", "go", 0, "x")]]
WALK = [[("a", "right", -1, "b"), ("b", "left", -2, "a"), ("a", "right", -1, "b"), ("b", "right", 8, "out")]]


@st.composite
def episodes(draw):
    found = []
    for _ in range(draw(st.integers(1, 4))):
        states = draw(st.lists(st.integers(0, 2), min_size=1, max_size=5))
        moves = zip(states, [*states[1:], "out"])
        found.append([(s, draw(st.sampled_from("lr")), draw(st.integers(-3, 3)), t) for s, t in moves])
    return found


def afters(run):
    return [step.update.after for step in run.steps[1:]]


def test_direct_evaluation():
    assert exactdp.monte_carlo(GRID, 1).values == {"A": -10, "B": 8, "C": 4, "D": 10, "E": -2, "x": 0}


def test_the_model_of_the_counts():
    model = exactdp.estimate(GRID, 1)
    assert model.outcomes("C", "east") == ((F(3, 4), "D", -1), (F(1, 4), "A", -1))
    assert exactdp.solve(model).values["B"] == 3
    assert "3 of 4" in pickle.loads(pickle.dumps(model)).render(explain=True)
    assert 'label="0.75"' in model.render("dot")


def test_batch_td_differs_from_monte_carlo():
    assert exactdp.td(PREDICTOR, 1, batch=True).values == {"A": F(3, 4), "B": F(3, 4), "x": 0}
    assert exactdp.monte_carlo(PREDICTOR, 1).values == {"A": 0, "B": F(3, 4), "x": 0}


def test_each_method_by_hand():
    half, both = "1/2", {"actions": ["left", "right"]}
    assert afters(exactdp.monte_carlo(WALK, half)) == [F(-5, 4), F(-1, 2)]
    assert afters(exactdp.monte_carlo(WALK, half, every_visit=True))[2:] == [F(7, 8), F(15, 4)]
    assert afters(exactdp.td(WALK, half, start=4)) == [F(5, 2), F(13, 8), F(37, 32), F(77, 16)]
    assert afters(exactdp.sarsa(WALK, 1)) == [F(-1, 2), F(-5, 4), F(-3, 4), 4]
    assert afters(exactdp.q_learning(WALK, 1, **both)) == [F(-1, 2), -1, F(-3, 4), 4]
    assert afters(exactdp.q_learning(WALK, discount=1, actions="seen")) == [F(-1, 2), F(-5, 4), F(-3, 4), 4]
    assert afters(exactdp.expected_sarsa(WALK, 1, policy="uniform", **both)) == [F(-1, 2), F(-9, 8), F(-33, 32), 4]
    assert afters(exactdp.expected_sarsa(WALK, 1, exploration="0.2", **both))[1] == F(-41, 40)
    policy = {"a": {"left": "3/4", "right": "1/4"}, "b": "left"}
    assert afters(exactdp.expected_sarsa(WALK, 1, policy=policy)) == [F(-1, 2), F(-17, 16), F(-41, 32), 4]


@settings(max_examples=40)
@given(episodes(), st.sampled_from([F(1), F(9, 10), F(0)]), st.booleans(), st.booleans())
def test_monte_carlo_is_the_mean_of_the_returns(given, discount, every_visit, by_action):
    returns = {}
    for episode in given:
        keys = [move[: 1 + by_action] for move in episode]
        for k, key in enumerate(keys):
            if every_visit or key not in keys[:k]:
                returns.setdefault(key, []).append(sum(discount**i * x[2] for i, x in enumerate(episode[k:])))
    run = exactdp.monte_carlo(given, discount, every_visit=every_visit, action_values=by_action)
    for key, seen in returns.items():
        assert (run.q_values[key[0]][key[1]] if by_action else run.values[key[0]]) == F(sum(seen), len(seen))


@settings(max_examples=40)
@given(episodes(), st.sampled_from([F(1), F(1, 2)]))
def test_after_batch_td_the_errors_of_each_state_sum_to_0(given, discount):
    v = exactdp.td(given, discount, batch=True).values
    for state in v:
        assert sum(r + discount * v[t] - v[s] for episode in given for s, _, r, t in episode if s == state) == 0


@settings(max_examples=40)
@given(episodes(), st.booleans())
def test_q_learning_and_sarsa_are_their_pseudocode(given, minimize):
    def learnt(ahead):
        q = {(s, a): F(1) for s in range(3) for a in "lr"}
        for episode in given:
            for k, (s, a, r, t) in enumerate(episode):
                q[s, a] += (r + (0 if t == "out" else ahead(q, t, episode[k + 1][1]) / 2) - q[s, a]) / 3
                yield q[s, a]

    setting = {"start": 1, "actions": ["l", "r"], "minimize": minimize}
    greedy = list(learnt(lambda q, t, _: (min if minimize else max)(q[t, "l"], q[t, "r"])))
    assert afters(exactdp.q_learning(given, "1/2", "1/3", **setting)) == greedy
    assert afters(exactdp.expected_sarsa(given, "1/2", "1/3", exploration=0, **setting)) == greedy
    assert afters(exactdp.sarsa(given, "1/2", "1/3", **setting)) == list(learnt(lambda q, t, b: q[t, b]))


def test_separate_transitions_with_start_values():
    run = exactdp.td([("B", "east", -2, "C"), ("C", "east", -2, "D")], 1, start={"D": 8})
    assert run.values == {"B": -1, "C": 3, "D": 8}
    start = {"s": {"up": 1}, "t": {"up": 4, "down": 6}}
    assert afters(exactdp.sarsa([("s", "up", 2, "t", "up")], "1/2", start=start)) == [F(5, 2)]
    assert afters(exactdp.q_learning([("s", "up", 2, "t")], "1/2", start=start)) == [3]


def test_a_start_table_may_have_a_row_for_the_ending():
    run = exactdp.sarsa(WALK, 1, start={state: {"left": 0, "right": 0} for state in ("a", "b", "out")})
    assert (afters(run), run.notes) == (afters(exactdp.sarsa(WALK, 1)), ())


def test_runs_plot():
    from matplotlib.figure import Figure

    def lines(run):
        return {line.get_label(): list(line.get_ydata()) for line in run.plot(Figure().subplots()).lines}

    assert lines(exactdp.monte_carlo(WALK, 1)) == {"V(a)": [0, 4, 4], "V(b)": [0, 0, 5]}
    assert lines(exactdp.sarsa(WALK, 1))["Q(b, right)"] == [0, 0, 0, 0, 4]
    assert lines(exactdp.td(PREDICTOR, 1, batch=True)) == {"V(A)": [0.75], "V(B)": [0.75]}
    assert lines(exactdp.relative_value_iteration(exactdp.example("robot"), sweeps=2))["lower bound"] == [1.7, 3.3]


def test_states_may_be_tuples_and_actions_may_be_left_out():
    assert exactdp.monte_carlo([((0, 0), 1, (0, 1)), ((0, 1), 2, None)], 1).values == {(0, 0): 3, (0, 1): 2}


@pytest.mark.parametrize(
    "episode",
    [
        [("a", 1), ("b", 2)],
        [("a", "go", 1), ("b", "go", 2)],
        [("a", 0, 1, "b", False), ("b", 0, 2, "a", True)],
        [("a", 0, 1, "b", np.False_), ("b", 0, 2, "b", np.True_)],
    ],
)
def test_other_ways_to_write_an_episode(episode):
    assert afters(exactdp.sarsa([episode], 1, 1, start=5)) == [6, 2]


def test_exercises():
    # Sutton and Barto, exercises 6.3 and 5.5.
    walk = exactdp.td([[("C", 0), ("B", 0), ("A", 0)]], 1, "0.1", start="0.5")
    assert walk.values == {"C": F("0.5"), "B": F("0.5"), "A": F("0.45")}
    ten = [[("s", 1)] * 10]
    assert [exactdp.monte_carlo(ten, 1, every_visit=x).values["s"] for x in (False, True)] == [10, F("5.5")]


def test_an_episode_that_is_cut_short_is_noted():
    run = exactdp.sarsa([WALK[0][:2]], 1)
    assert afters(run) == [F(-1, 2)]
    assert "Episode 1 stops in 'a'" in run.notes[0] and "make no update" in run.notes[1]


def test_a_run_with_no_model_claims_nothing():
    run = pickle.loads(pickle.dumps(exactdp.expected_sarsa(WALK, "1/2", policy="uniform", actions="seen")))
    assert (run.error_bound, run.optimal_from, run.notes) == (None, None, ())
    assert "V(b) = 0.5 · (-1.125) + 0.5 · 0 = -0.5625" in run.render(explain=True)
    with pytest.raises(ExactDPError, match="no model"):
        run.error  # noqa: B018


@pytest.mark.parametrize("format", ["table", "markdown", "latex", "html", "csv", "json"])
def test_every_run_prints(format):
    for run, figure in [
        (exactdp.monte_carlo(GRID, 1), "4"),
        (exactdp.td(GRID, 1, batch=True), "3"),
        (exactdp.sarsa(WALK, 1), "1.25"),
    ]:
        text = run.render(format, explain=format not in ("csv", "json"), q_values=True)
        assert figure in text or json.loads(text)["q_values"]["b"]["left"] == "-5/4"


@pytest.mark.parametrize(
    "text",
    [
        "episode,state,action,reward,next_state\n1,a,go,1.5,b\n1,b,go,2,out\n2,b,go,4,out\n",
        "Episode;s;a;r;s'\n1;a;go;1,5;b\n;b;go;2;out\n2;b;go;4;\n",
        "episode,t,state,action,reward\n1,0,a,go,1.5\n1,1,b,go,2\n1,2,out,,\n2,0,b,go,4\n",
        "state,reward,next_state\na,1.5,b\nb,2,END\nb,4,out\n",
        "obs,action,reward,next_obs,done\na,go,1.5,b,False\nb,go,2,a,True\nb,go,4,b,True\n",
    ],
)
def test_files(tmp_path, text):
    (path := tmp_path / "walks.csv").write_text(text)
    values = exactdp.monte_carlo(path, 1).values
    assert (values["a"], values["b"]) == (F(7, 2), 3)


def test_a_frame_keeps_its_names():
    frame = pd.DataFrame({"episode": 1, "state": [0, 1], "reward": [0.1, 2], "next_state": [1, None]})
    assert exactdp.monte_carlo(frame, 1).values == {0: F("2.1"), 1: 2}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("episode,state,reward,next_state\n1,a,0,b\n1,c,0,d\n", "line 3: the episode doesn't join up"),
        ("state,reward,next_state\na,x,b\n", "line 2: reward"),
        ("state,reward,next_state\nlow,0,high\nhigh,0,lwo\n", "line 3: .*Did you mean 'low'"),
        ("state,reward,next_state\nLow,0,high\nhigh,0,low\nlow,0,out\n", "line 2: no move leads to 'Low'"),
        ("state,reward\na,1\n", "nothing says where"),
        ("episode,state,reward,nxet_state\n1,a,1,b\n", "Rename it 'next_state'"),
        ("state,action,reward,next_state\na,,1,b\n", "line 2: the action is blank"),
    ],
)
def test_bad_files(tmp_path, text, words):
    (path := tmp_path / "walks.csv").write_text(text)
    with pytest.raises(ExactDPError, match=f"walks.csv: .*{words}"):
        exactdp.td(path, 1)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: exactdp.td([[("a", 0, "b"), ("c", 0, "d")]], 1), "episode 1, transition 2: .*begins in 'c'.*to 'b'"),
        (lambda: exactdp.estimate([[("a", 0, END), ("a", 0, "d")]]), "the one before ended the episode"),
        (lambda: exactdp.monte_carlo([("a", 0, "b"), ("a", 0, "b"), ("b", 0, "c")], 1), "transition 2: .*join up"),
        (lambda: exactdp.sarsa([[("a", "l", 0, "b", "l"), ("b", "r", 0, "c")]], 1), "takes 'r'"),
        (lambda: exactdp.q_learning(WALK, 1), "whether state 'a' has other actions"),
        (lambda: exactdp.q_learning(WALK, 1, actions=["right"]), "state 'b' takes 'left' too"),
        (lambda: exactdp.q_learning(WALK, 1, samples=3), "only from a model"),
        (lambda: exactdp.q_learning(exactdp.example("robot"), samples=1, discount=1), "discount has no use"),
        (lambda: exactdp.expected_sarsa(WALK, 1), "either a policy"),
        (lambda: exactdp.td(WALK), "no discount"),
        (lambda: exactdp.td(WALK, 2), "discount"),
        (lambda: exactdp.td([], 1), "no transitions"),
        (lambda: exactdp.td([[("a",)]], 1), "Write it as"),
        (lambda: exactdp.monte_carlo([[(12, 1, -1)], [(15, 0, 1)]], 1), "may end in a reward or in a state"),
        (lambda: exactdp.td([[([0, 1], 1, "b")]], 1), "can't be a name"),
        (lambda: exactdp.td(WALK, 1, start=[1, 2, 0]), "no order"),
        (lambda: exactdp.td(WALK, 1, start={"A": 1}), "start: .*Did you mean 'a'"),
        (lambda: exactdp.sarsa(WALK, 1, start={"a": {"rihgt": 1}}), "Did you mean 'right'"),
        (lambda: exactdp.sarsa(WALK, 1, strat=1), "Did you mean 'start'"),
        (lambda: exactdp.td([("a", 1, "a")], 1, batch=True), "no one limit"),
    ],
)
def test_refusals(call, words):
    with pytest.raises(ExactDPError, match=words):
        call()


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ([(0, 1, -1.0, 1, 0), (1, 0, -1.0, 0, 1)], "next actions or endings"),
        ([(0, 1, 1, -1.0), (1, 0, 2, -1.0)], "seems to end in its reward"),
        (pd.DataFrame({"state": ["A"], "reward": 1, "next_state": "B", "count": 10}), "'count' is unknown"),
    ],
)
def test_a_replay_buffer_of_another_form_is_refused(given, message):
    with pytest.raises(ExactDPError, match=message):
        exactdp.td(given, 1)


def test_a_column_is_terminal_ends_the_episode():
    frame = pd.DataFrame(
        {"state": ["A", "B"], "reward": [2, 1], "next_state": ["B", "A"], "is_terminal": [False, True]}
    )
    assert exactdp.td(frame, 1).values == {"A": 1, "B": F(1, 2)}


def test_a_first_row_that_names_no_episode_is_refused(tmp_path):
    (path := tmp_path / "walks.csv").write_text("episode,state,reward,next_state\n,A,1,B\n1,B,2,END\n")
    with pytest.raises(exactdp.InvalidArgument, match="line 2: the episode is blank"):
        exactdp.algorithms.monte_carlo(path, 1)
