"""The methods that repeat one sweep over the states."""

from collections.abc import Iterator
from typing import Unpack

from exactdp.algorithms.arguments import GivenNumber, Start, read_model, read_start
from exactdp.algorithms.operators import Actions, Vector
from exactdp.algorithms.runs import Run
from exactdp.algorithms.stopping import Stop, record
from exactdp.algorithms.traces import Evaluations, RelativeSweeps, Sweeps
from exactdp.model import MDP, State
from exactdp.model.arguments import read_option
from exactdp.model.policies import GivenPolicy, Policy
from exactdp.trusted.runs import Snapshot


def value_iteration(mdp: MDP, *, start: Start = None, in_place: bool = False, **stop: Unpack[Stop]) -> Run:
    """Repeat V(s) ← the best Q(s, a), from the values ``start`` (Sutton and Barto 2018, section 4.4).

    It stops after ``sweeps``, or when the largest change is below ``theta`` (1e-9 if no rule is given).
    ``epsilon`` sets theta to ε(1 − γ)/(2γ), so that the greedy policy is within ε of optimal.

    >>> loop = MDP({"s": {"stay": (1, {"s": 1})}}, discount="1/3")
    >>> [str(step.values["s"]) for step in value_iteration(loop, sweeps=3).steps]
    ['0', '1', '4/3', '13/9']
    """
    model, v = read_model(mdp), read_start(mdp, start)
    policy = [0] * len(v)

    def loop() -> Iterator[tuple[Vector, Actions]]:
        while True:
            old = v if in_place else Snapshot(v)
            for s in model.states:
                v[s], policy[s] = model.backup(s, old)  # the max and argmax, over a, of Σ p (r + γ old[t])
            yield v, policy

    return record(loop(), Sweeps(model, v, in_place), stop)


def policy_evaluation(
    mdp: MDP, policy: GivenPolicy, *, start: Start = None, in_place: bool = False, **stop: Unpack[Stop]
) -> Run:
    """Repeat V(s) ← Σ π(a | s) Q(s, a) (Sutton and Barto 2018, section 4.1). The options are ``value_iteration``'s.

    ``policy`` gives each state an action or a mapping from actions to chances, or is "uniform".
    """
    model, v = read_model(mdp), read_start(mdp, start)
    trace = Evaluations(model, v, Policy.read(mdp, policy), in_place)
    chain = trace.chain  # the model whose one action, in each state, is to follow the policy

    def loop() -> Iterator[tuple[Vector, Actions]]:
        while True:
            old = v if in_place else Snapshot(v)
            for s in chain.states:
                v[s] = chain.q_value(s, 0, old)  # Σ π(a | s) Σ p (r + γ old[t])
            yield v, ()

    return record(loop(), trace, stop)


def relative_value_iteration(
    mdp: MDP, reference: State | None = None, *, start: Start = None, tau: GivenNumber = 1, **stop: Unpack[Stop]
) -> Run:
    """For average reward, repeat v ← Tv − (Tv)(reference), with no discount (Puterman 1994).

    The best gain lies between the least and the greatest entry of Tv − v. ``theta`` or ``epsilon`` stops the run when
    those are so close. In a periodic model they close only with a ``tau`` below 1, which moves v just so far to Tv.

    >>> ring = MDP({"a": {"on": (3, {"b": 1})}, "b": {"on": (1, {"a": 1})}})
    >>> relative_value_iteration(ring, tau="1/2").gain_bounds
    (Fraction(2, 1), Fraction(2, 1))
    """
    model, v = read_model(mdp, True, reference), read_start(mdp, start)
    step = read_option("tau", tau, lambda x: 0 < x <= 1, "a number in (0, 1], such as 1/2")
    policy = [0] * len(v)

    def loop() -> Iterator[tuple[Vector, Actions, Vector]]:
        while True:
            old, new = Snapshot(v), list(v)  # a state with no actions stays as it is
            for s in filter(model.rows.__getitem__, model.states):
                new[s], policy[s] = model.backup(s, old)  # the max and argmax, over a, of Σ p (r + old[t])
            moved = [x + step * (y - x) for x, y in zip(old, new)]
            v[:] = [x - moved[model.reference] for x in moved]
            yield v, policy, new

    return record(loop(), RelativeSweeps(model, v, step), stop)
