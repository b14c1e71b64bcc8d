"""The classes of a policy's chain, their periods, and which undiscounted visits are infinite."""

from collections.abc import Sequence
from math import lcm
from typing import NamedTuple

from exactdp.kernel.flows import Network, draws, falls, is_grouping, is_visits, step
from exactdp.kernel.model import Model, RandomPolicy, Rational, Vector

Graph = Sequence[Sequence[int]]  # the states that each may step to


class Partition(NamedTuple):
    """The states in classes, with a path from each to its class's first state, the head, and a path back."""

    classes: Sequence[Sequence[int]]  # no step leads to a later one
    number: Sequence[int]  # state s is classes[number[s]][place[s]]
    place: Sequence[int]
    rank: Sequence[int]  # falls along the path to the head
    depth: Sequence[int]  # the length of the path from the head
    entry: Sequence[tuple[int, int]]  # its last step: a state, and a place among that state's successors


class Counts(NamedTuple):
    """The expected visits to each state, if they are ``valid``. They are infinite where it is ``endless``."""

    valid: bool
    finite: Vector
    endless: Sequence[bool]


def successors(model: Model, policy: RandomPolicy) -> Graph:
    """Where the policy may step to. A terminal state leads to itself."""
    return [
        [t for a in range(len(model[s])) if policy[s][a] > 0 for p, t, _ in model[s][a] if p > 0]
        if len(model[s]) > 0
        else [s]
        for s in range(len(model))
    ]


def is_linked(onward: Graph, c: Partition, s: int) -> bool:
    """Within its class, s is one step along a path to the head, and along one from the head."""
    parent, j = c.entry[s]
    return (
        any([c.number[t] == c.number[s] and 0 <= c.rank[t] < c.rank[s] for t in onward[s]])
        and 0 <= parent < len(onward)
        and 0 <= j < len(onward[parent])
        and onward[parent][j] == s
        and c.number[parent] == c.number[s]
        and 0 <= c.depth[parent] == c.depth[s] - 1
    )


def is_partition(onward: Graph, c: Partition) -> bool:
    """Are these the sets of states that lead to each other?"""
    return (
        len(c.number) == len(onward)
        and is_grouping(c.number, c.classes, c.place)
        and all(len(states) > 0 for states in c.classes)
        and all(
            c.number[s] >= 0
            and all([0 <= t < len(onward) and c.number[t] <= c.number[s] for t in onward[s]])
            and (c.depth[s] == 0 if c.place[s] == 0 else is_linked(onward, c, s))
            for s in range(len(onward))
        )
    )


def is_closed(onward: Graph, c: Partition, states: Sequence[int]) -> bool:
    """No step leaves this class, so it is recurrent."""
    return all(c.number[t] == c.number[s] for s in states for t in onward[s])


def gcd(a: int, b: int) -> int:
    """The greatest common divisor, or its negative."""
    return a + b if a * b == 0 else a * b // lcm(a, b)


def period(onward: Graph, c: Partition, states: Sequence[int]) -> int:
    """Of a class, or 0 if it has no cycle. A cycle's length is the sum of what its steps fail to add to the depth."""
    divisor: int = 0
    for lag in [c.depth[s] + 1 - c.depth[t] for s in states for t in onward[s] if c.number[t] == c.number[s]]:
        divisor = gcd(divisor, lag)
    return -divisor if divisor < 0 else divisor


def counts(
    m: Network, discount: Rational, policy: RandomPolicy, initial: Vector, y: Vector, rank: Sequence[int], c: Partition
) -> Counts:
    """``is_visits``, for a policy that needn't end. With no discount, y in a recurrent state is what enters there."""
    states = range(len(m.model))
    if discount != 1:
        return Counts(is_visits(m, discount, policy, initial, y, rank), y, [False for _ in states])
    onward = successors(m.model, policy)
    closed = [is_closed(onward, c, own) for own in c.classes]
    entered = [sum([y[t] for t in own]) > 0 for own in c.classes]
    finite: Vector = [0 if closed[c.number[s]] else y[s] for s in states]
    arriving = step(m, policy, finite)
    valid = (
        m.valid
        and draws(m.model, policy)
        and is_partition(onward, c)
        and all(initial[s] >= 0 and y[s] == initial[s] + arriving[s] for s in states)
        and all(closed[c.number[s]] or falls(m.model, policy, rank, s) for s in states)
    )
    return Counts(valid, finite, [closed[c.number[s]] and entered[c.number[s]] for s in states])
