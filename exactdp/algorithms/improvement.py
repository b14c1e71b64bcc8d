"""Policy iteration: evaluate and improve in turn."""

import math
from collections.abc import Iterator
from typing import Unpack

from exactdp.algorithms.arguments import Start, read_model, read_start
from exactdp.algorithms.budget import evaluation_sweeps
from exactdp.algorithms.evaluated import Evaluated, as_policy, evaluate
from exactdp.algorithms.operators import Actions, Vector
from exactdp.algorithms.runs import Run
from exactdp.algorithms.stopping import Stop, record
from exactdp.algorithms.traces import Improvements, Policies
from exactdp.errors import InvalidArgument
from exactdp.model import MDP, State
from exactdp.model.arguments import read_count
from exactdp.model.policies import GivenPolicy, Policy
from exactdp.trusted.runs import Snapshot


def policy_iteration(
    mdp: MDP, start: GivenPolicy | None = None, *, average: bool = False, reference: State | None = None
) -> Run:
    """Evaluate the policy exactly and make it greedy, until it doesn't change (Sutton and Barto 2018, section 4.3).

    ``start`` is a deterministic policy, by default each state's first action. A tie keeps the current action.
    With ``average`` this is Howard's method: it solves g + v = r + P v, with v = 0 in the state ``reference``.

    >>> mdp = MDP({"s": {"rest": (0, {"s": 1}), "work": (1, {"s": 1})}}, discount="1/3")
    >>> [(step.policy["s"], str(step.values["s"])) for step in policy_iteration(mdp).steps]
    [('rest', '0'), ('work', '3/2')]
    """
    model = read_model(mdp, average, reference)

    def loop(policy: Actions) -> Iterator[Evaluated]:
        while True:
            v = evaluate(model, policy)  # solve v = r + γ P v, for the policy's r and P
            yield v
            if (improved := v.greedy()) == policy:  # the argmax, over a, of Σ p (r + γ v[t])
                return
            policy = improved

    first = [0] * len(model.states) if start is None else Policy.read(mdp, start).actions(mdp)
    return Run(Policies(model, list(loop(first))), converged=True)


def modified_policy_iteration(mdp: MDP, m: int | float = 5, *, start: Start = None, **stop: Unpack[Stop]) -> Run:
    """Repeat V ← (T_π)^m V, where π is greedy for V, from the values ``start`` (Puterman 1994).

    ``sweeps`` counts the improvements, and the other rules for stopping are those of ``value_iteration``.
    With m = 1 this is value iteration. With ``m=math.inf`` it is policy iteration from the first greedy policy.
    """
    model, v = read_model(mdp), read_start(mdp, start)
    if m == math.inf:
        if any(rule is not None for rule in stop.values()):
            raise InvalidArgument("with m=inf the run ends by itself.", "Leave out sweeps, theta and epsilon.")
        return policy_iteration(mdp, as_policy(model, model.greedy(v)))
    trace = Improvements(model, v, read_count("m", m, least=1))

    def loop() -> Iterator[tuple[Vector, Actions]]:
        while True:
            policy = model.greedy(v)
            for _ in evaluation_sweeps(trace, v):  # m times
                old = Snapshot(v)
                for s in model.states:
                    v[s] = model.q_value(s, policy[s], old)
            yield v, policy

    return record(loop(), trace, stop)
