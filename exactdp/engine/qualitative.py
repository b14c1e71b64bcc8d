"""Which states are sure to reach a goal, and which can reach it at all. The graph alone decides."""

from typing import NamedTuple

import numpy as np

from exactdp.engine.transitions import UNREACHED, Array, Transitions


class Survey(NamedTuple):
    """What the graph says, for the policies that seek the goal or for those that shun it."""

    possible: Array  # flags the states that may reach the goal
    sure: Array  # and those that reach it with probability 1
    policy: Array  # row numbers, which bear both out
    rank: Array  # of the possible states: the kernel's ``descends`` holds
    miss_rank: Array  # of the states that aren't sure: the kernel's ``may_miss`` holds


def seeking(t: Transitions, goal: Array, avoid: Array) -> Survey:
    """For a policy that does all it can to reach the goal. The ranks are those of the first search alone."""
    rows = ~(goal | avoid)[t.owner]
    rank, via = t.attract(goal, rows)
    possible = sure = rank != UNREACHED
    policy = np.where(rank > 0, via, t.first_row[:-1])
    miss_rank, lost = np.zeros(t.size, int), np.zeros(t.size, bool)
    while (newly_lost := ~sure & ~lost).any():
        # A state is lost too once each of its rows risks a lost state. Then look for the goal without those rows.
        layers, _ = t.attract(newly_lost, rows, every=True)
        miss_rank = np.where(layers == UNREACHED, miss_rank, miss_rank.max() + 1 + layers)
        lost |= layers != UNREACHED
        rows &= ~t.rows_into(lost)
        safe_rank, via = t.attract(goal, rows)
        sure = safe_rank != UNREACHED
    return Survey(possible, sure, np.where(sure & ~goal, via, policy), rank, miss_rank)


def shunning(t: Transitions, goal: Array, avoid: Array) -> Survey:
    """For a policy that does all it can to miss the goal."""
    rows = ~(goal | avoid)[t.owner]
    rank, _ = t.attract(goal, rows, every=True)
    possible = rank != UNREACHED
    miss_rank, via = t.attract(~possible, rows)
    policy = np.where(miss_rank > 0, via, t.first_row[:-1])
    t.choose(policy, np.flatnonzero(rows & ~possible[t.owner] & ~t.rows_into(possible)))
    return Survey(possible, miss_rank == UNREACHED, policy, rank, miss_rank)


def policy_rank(t: Transitions, goal: Array, policy: list[int]) -> Array:
    """The fewest steps in which the policy may reach the goal."""
    rows = np.zeros(t.row_count, bool)
    rows[(t.first_row[:-1] + policy)[t.choices > 0]] = True
    return t.attract(goal, rows)[0]
