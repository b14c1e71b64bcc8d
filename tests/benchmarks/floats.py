"""Exact answers beside other tools' floats."""

import compileall
import multiprocessing
import resource
import subprocess
import sys
import timeit
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from mdptoolbox.mdp import PolicyIteration
from quantecon.markov import DiscreteDP
from scipy.sparse import csr_array, csr_matrix

import exactdp
from tests.benchmarks import workloads
from tests.benchmarks.timing import best_of, heading, on_fresh_model, ratio, row, solved, timed


def _arrays(table):
    """One sparse row and one reward for each state and action, where all states have the same actions."""
    rows = [action for actions in table.values() for action in actions.values()]
    probabilities = [float(p) for _, to in rows for p in to.values()]
    targets, starts = [t for _, to in rows for t in to], np.cumsum([0, *(len(to) for _, to in rows)])
    return csr_matrix((probabilities, targets, starts), (len(rows), len(table))), np.array([float(r) for r, _ in rows])


def _quantecon(steps, rewards, discount, method):
    actions = len(rewards) // steps.shape[1]
    ddp = DiscreteDP(rewards, steps, float(discount), *np.divmod(np.arange(len(rewards)), actions))
    ddp.solve(method, max_iter=1)  # so that compiling isn't timed
    seconds, result = best_of(3, lambda: partial(ddp.solve, method, epsilon=1e-9, max_iter=10**6))
    return seconds, result.v


def _enclosed(mdp):
    bounds = exactdp.enclose(mdp, digits=30)
    return [lower for lower, _ in zip(bounds.lower.values(), bounds.upper.values())]


def _extra_megabytes(seed):
    table, discount = workloads.delivery(50, seed)
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    solved(exactdp.MDP(table, discount))
    return (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) // (1024 if sys.platform == "linux" else 2**20)


def large(seed):
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:  # a fresh peak of memory
        megabytes = pool.submit(_extra_megabytes, seed).result()
    columns = "work", "exactdp", "value iteration", "our time ÷ theirs", "modified policy iteration"
    heading("50,000 states and 20 actions, beside QuantEcon's floats at epsilon 1e-9", *columns)
    jobs = [
        ("`solve`", "delivery(50)", partial(workloads.delivery, 50, seed), solved),
        ("`enclose(digits=30)`", "garnet(50000)", partial(workloads.garnet, 50_000, seed, actions=20), _enclosed),
    ]
    for job in jobs:
        _compare_large(*job)
    print(f"\nBuilding and solving delivery(50) take {megabytes} MB beyond the table.")


def _compare_large(call, name, make, work):
    table, discount = make()
    steps, rewards = _arrays(table)
    theirs, their_values = _quantecon(steps, rewards, discount, "value_iteration")
    fastest, _ = _quantecon(steps, rewards, discount, "modified_policy_iteration")
    ours, values = on_fresh_model(table, discount, work, repeats=2)
    assert np.abs(np.array(values, float) - their_values).max() < 1e-8
    row(f"{call} on {name}", ours, theirs, ratio(ours / theirs), fastest)
    by_action = [csr_array(steps[a::20]) for a in range(20)]
    builds = {
        "a table": lambda: exactdp.MDP(table, discount),
        "arrays": lambda: exactdp.from_arrays(by_action, rewards.reshape(-1, 20), layout="ASS", discount=discount),
    }
    for source, build in builds.items():
        ours = min(timed(build)[0] for _ in range(3))  # best_of would keep a large model alive
        row(f"building {name} from {source}", ours, theirs, ratio(ours / theirs), "")


def _mean_time(prepare, count=500):
    def once():
        return timeit.timeit(prepare(), number=1)

    return min(sum(once() for _ in range(count)) / count for _ in range(3))


def small(seed):
    heading("Small jobs", "work", "exactdp", "peer", "peer's time", "our time ÷ theirs")
    table, discount = workloads.garnet(5, seed)
    transitions, rewards = exactdp.to_arrays(exactdp.MDP(table, discount), layout="ASS")
    (peer := PolicyIteration(transitions, rewards, float(discount))).run()
    assert np.allclose(peer.V, np.array(solved(exactdp.MDP(table, discount)), float))
    ours = _mean_time(lambda: partial(solved, exactdp.MDP(table, discount)))
    theirs = _mean_time(lambda: PolicyIteration(transitions, rewards, float(discount)).run)
    row("`solve` on garnet(5)", ours, "pymdptoolbox's `PolicyIteration.run`", theirs, ratio(ours / theirs))

    compileall.compile_dir(Path(exactdp.__file__).parent, quiet=1)  # as installing does, and as NumPy is

    def process(*command):
        return best_of(15, lambda: partial(subprocess.run, command, check=True, capture_output=True))[0]

    ours = process(Path(sys.executable).with_name("exactdp"), "solve", "robot")
    theirs = process(sys.executable, "-c", "import numpy")
    row("`exactdp solve robot`", ours, '`python -c "import numpy"`', theirs, ratio(ours / theirs))
