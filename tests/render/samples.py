"""One of each kind of thing that can be shown."""

from functools import cache

import exactdp
from exactdp import END, MDP, Terminal

NAMES = [
    "a_1",
    "50%",
    "x|y",
    "<b>",
    "[red]",
    "$x$ and $y$",
    "*a*",
    "`c`",
    "a\\b",
    "&amp;",
    "#{~^}",
    "=1+1",
    '"q"',
    "--",
]


def ring(names):
    """Each state has one action of its own name, to the next."""
    return MDP({a: {a: (1, {b: 1})} for a, b in zip(names, names[1:] + names[:1])}, discount="1/2")


def endings(discount):
    """A payoff, the end of an episode, a repeated successor and an outcome that can't happen."""
    table = {
        "s": {
            "risk": [("1/4", "prize", 0), ("1/4", "s", 1), ("1/4", "s", 3), ("1/4", END, 2), (0, "t", 99)],
            "walk": (1, {"t": 1}),
        },
        "t": {"wait": (0, {"t": 1}), "leave": ("1/3", {"prize": "1/2", "out": "1/2"})},
        "prize": Terminal(7),
        "out": {},
    }
    return MDP(table, discount=discount)


@cache
def numeric_results():
    robot, mixed, grid = exactdp.example("robot"), endings("0.9"), exactdp.example("grid-4x3")
    choices = {"cheap": (1, {END: "1/2", "t": "1/2"}), "dear": (2, {END: "1/3", "s": "2/3"})}
    ended = MDP({"s": choices, "t": {"a": (1, {"s": 1})}, "goal": {}}, labels={"END": ["goal"]})
    classes = MDP({0: {"a": (0, {1: 1}), "b": (9, {2: 1})}, 1: {"a": (2, {1: 1})}, 2: {"a": (-1, {2: 1})}}, discount=1)
    return {
        "discounted": exactdp.solve(mixed),
        "minimum": exactdp.solve(robot, minimize=True),
        "total": exactdp.solve(endings(1)),
        "grid": exactdp.solve(grid),
        "infinite": exactdp.solve(classes),
        "horizon": exactdp.solve(mixed, 3, terminal_values={"t": -4}),
        "average": exactdp.solve_average(robot),
        "multichain": exactdp.solve_average(classes),
        "reach": exactdp.solve_reach(mixed, "prize"),
        "reach the end": exactdp.solve_reach(ended, "goal", avoid="t"),
        "until the end": exactdp.solve_until(ended, "goal"),
        "until": exactdp.solve_until(mixed, ["prize", "out"], minimize=True),
        "value iteration": exactdp.value_iteration(mixed, sweeps=3),
        "long run": exactdp.value_iteration(robot, sweeps=30),
        "in place": exactdp.value_iteration(grid, sweeps=2, in_place=True),
        "evaluation": exactdp.policy_evaluation(mixed, "uniform", sweeps=2),
        "policy iteration": exactdp.policy_iteration(mixed, start={"s": "walk", "t": "wait"}),
        "modified": exactdp.modified_policy_iteration(robot, m=2, sweeps=2),
        "asynchronous": exactdp.asynchronous_value_iteration(mixed, sweeps=2),
        "prioritized": exactdp.prioritized_sweeping(mixed, backups=4),
        "q-learning": exactdp.q_learning(mixed, samples=8, alpha="1/n"),
        "step": exactdp.value_iteration(robot, sweeps=2).steps[2],
    }


@cache
def results():
    robot = exactdp.example("robot")
    return numeric_results() | {
        "no steps": exactdp.value_iteration(robot, sweeps=0),
        "no horizon": exactdp.solve(robot, 0),
        "only terminal": exactdp.solve(MDP({None: {}}, discount=1)),
        "enclosure": exactdp.enclose(endings("0.9"), digits=8),
        "audit": exactdp.audit(robot, values={"H": float("nan"), "L": "33.09"}, policy={"H": "Idle", "L": "Idle"}),
        "sensitivity": exactdp.sensitivity(endings(None), "discount"),
        "unbounded range": exactdp.sensitivity(exactdp.example("grid-4x3"), "step_reward", between=("-inf", "-0.5")),
        "blackwell": exactdp.blackwell(exactdp.example("taxicab")),
    }
