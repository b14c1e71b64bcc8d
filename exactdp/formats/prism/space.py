"""A program's reachable states, with their choices, probabilities and rewards as columns."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from exactdp.errors import error_context
from exactdp.formats.numbering import distinct_names
from exactdp.formats.prism.exploring import MAX_STATES, WAITING, changes, reachable
from exactdp.formats.prism.pool import ONE, ZERO, Pool
from exactdp.formats.prism.program import CTMC, MDP_TYPE, Program, Reward
from exactdp.formats.prism.states import Array, States
from exactdp.model import STEP


def earned(pool: Pool, lines: Sequence[Reward], states: States) -> Array:
    """In each state, the sum of the lines whose guards hold."""
    total = np.full(states.count, ZERO)
    for line in lines:
        with error_context(f"the reward at {line.place}"):
            at = states[line.guard].nonzero()[0]
            total[at] = pool.combine("+", total[at], pool.column(line.amount, states.take(at)))
    return total


def state_rewards(pool: Pool, lines: Sequence[Reward], states: States) -> Array:
    """What each state earns, apart from its actions."""
    return earned(pool, [line for line in lines if line.label is None], states)


class Space:
    """A row is a choice of an MDP, or all the moves of a chain's state. Numbers are places in ``pool``.

    A CTMC becomes its chain of jumps, in which each row takes the mean time until the next jump.
    """

    def __init__(self, program: Program, pool: Pool, max_states: int = MAX_STATES) -> None:
        self.program, self.pool = program, pool
        self.states, self.initial, moves = reachable(program, pool, max_states)
        count = self.states.count
        self._source, self._action, self.target = moves.source, moves.action, moves.target
        new_state, new_choice = changes(moves.source), moves.opens_choice
        self.deadlocked: Array = moves.action[new_state] == WAITING
        starts = (new_choice if program.type == MDP_TYPE else new_state).nonzero()[0]
        self.first_outcome = np.append(starts, len(moves.source))
        self.first_row = np.append(new_state[starts].nonzero()[0], len(starts))
        self.weight = moves.weight  # as the commands give it: a probability or a rate
        self.probability: Array = moves.weight
        self.times: Array | None = None
        if program.type == CTMC:
            total = self.pool.sums(moves.weight, moves.source, count)
            self.times = self.pool.combine("/", np.full(count, ONE), total)
            self.probability = self.pool.combine("/", moves.weight, total[moves.source])
        elif program.type != MDP_TYPE and new_choice.sum() > count:  # each enabled command is as likely as any other
            total = self.pool.integers(np.bincount(moves.source[new_choice]))
            self.probability = self.pool.combine("/", moves.weight, total[moves.source])

    def rewards(self, name: str) -> Array:
        """What each row earns on average: its state's reward for the time that it takes, and its action's."""
        pool, lines, starts = self.pool, self.program.rewards[name], self.first_outcome[:-1]
        is_chain = self.program.type != MDP_TYPE
        moves = slice(None) if is_chain else starts  # in an MDP, a row's moves share their action
        source, action = self._source[moves], self._action[moves]
        on_moving = np.full(len(source), ZERO, np.int32)
        for label in {line.label for line in lines} - {None}:
            is_labelled = np.array([*(known.label == label for known in self.program.actions), False])
            at = is_labelled[action].nonzero()[0]
            own = [line for line in lines if line.label == label]
            on_moving[at] = earned(pool, own, self.states.take(source[at]))
        if is_chain:
            at = on_moving.nonzero()[0]
            on_moving = pool.sums(pool.combine("*", on_moving[at], self.probability[at]), source[at], len(starts))
        on_staying = state_rewards(pool, lines, self.states)[self._source[starts]]
        if self.times is not None:
            on_staying = pool.combine("*", on_staying, self.times)
        return pool.combine("+", on_staying, on_moving)

    def action_names(self) -> list[tuple[str, ...]]:
        """Each state's choices, by their label or else their module. Where a name repeats, its position is added."""
        if self.program.type != MDP_TYPE:
            return [(STEP,)] * self.states.count
        names = [*(action.name for action in self.program.actions), "deadlock"]
        named = cache(lambda actions: distinct_names(tuple(names[action] for action in actions)))
        by_row = tuple(self._action[self.first_outcome[:-1]].tolist())
        return [named(by_row[first:last]) for first, last in pairwise(self.first_row.tolist())]
