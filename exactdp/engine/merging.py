"""The search for bounds with no discount, where some actions loop for ever and pay nothing.

Such actions join states into end components. A process moves within one at will, so its states share a value. They are
merged into one state, which has all their other actions, and may also stay for ever. No free loop is then left.
"""

import numpy as np
from scipy.sparse import csr_array

from exactdp.engine.enclosure import Estimate, Floats, Precise, Search
from exactdp.engine.floats.factors import factor_chain
from exactdp.engine.floats.sparse import Sparse
from exactdp.engine.graph.strong import component_numbers
from exactdp.engine.graph.transitions import Array

_PATIENCE = 50_000_000  # outcomes that may be read in all, since a long corridor loses only its ends in each round
_ROUND = 10_000  # what a round costs beside those


def merged(plain: Search) -> "Merged | None":
    """The search with its free loops merged, if it has any."""
    (_, matrix, rewards), live = plain.equations.floats, plain.equations.live
    inner, size, work = np.flatnonzero((rewards == 0) & live[plain.owner]), len(live), 0
    while len(inner) and work < _PATIENCE:
        steps = Sparse.of(matrix)[inner]
        source = plain.owner[inner][steps.rows]
        numbers = component_numbers(csr_array((np.ones(len(source)), (source, steps.columns)), (size, size)))
        if not (leaves := numbers[source] != numbers[steps.columns]).any():
            return Merged(plain, inner, np.unique(numbers, return_index=True)[1][numbers])
        inner, work = np.delete(inner, steps.rows[leaves]), work + len(source) + size + _ROUND
    return None


class Merged:
    """A ``Search``, by the model's own states and rows. The ``inner`` rows stay among states with the same ``head``."""

    def __init__(self, plain: Search, inner: Array, head: Array) -> None:
        self.plain, self.equations, self.inner, self.head = plain, plain.equations, inner, head
        (_, matrix, rewards), size = self.equations.floats, len(head)
        others, loops = np.delete(plain.rows, plain.rows.searchsorted(inner)), np.unique(head[plain.owner[inner]])
        owner = np.append(head[plain.owner[others]], loops)
        order = np.argsort(owner, kind="stable")
        self.rows = np.append(others, np.full(len(loops), -1))[order]  # of the model, or −1 for staying
        steps = self._merged(Sparse.of(matrix), self.rows, 1.0).csr
        floats = Floats(owner[order].searchsorted(np.arange(size + 2)), steps, np.append(rewards, 0)[self.rows])
        live = np.append(self.equations.live & (head == np.arange(size)), False)
        prizes = np.append(self.equations.prizes, 0)
        self.search = Search(self.equations._replace(floats=floats, live=live, prizes=prizes))

    def _merged(self, steps: Sparse, rows: Array, one: float) -> Sparse:
        """These rows, leading to heads. Row −1 leads to one more state, which is worth nothing."""
        starts, columns = (
            np.append(steps.starts, len(steps.columns) + 1),
            np.append(self.head[steps.columns], len(self.head)),
        )
        return Sparse(starts, columns, np.append(steps.entries, one), len(self.head) + 1)[rows % (steps.height + 1)]

    def _spread(self, estimate: Estimate) -> Estimate:
        return estimate._replace(x=estimate.x[self.head])

    def _gathered(self, estimate: Estimate) -> Estimate:
        return estimate._replace(x=np.append(estimate.x, 0))

    def estimate(self, _values: Array | None, _actions: Array | None) -> Estimate | None:
        """A guess is of no use, since its policy may loop."""
        return (found := self.search.estimate(None, None)) and self._spread(found)

    def lasting(self, estimate: Estimate, error: float) -> Array | None:
        """The steps to come, of which those within a loop don't count."""
        return None if (steps := self.search.lasting(self._gathered(estimate), error)) is None else steps[self.head]

    def refined(self, start: Estimate, precise: Precise) -> Estimate:
        """As a ``Search`` does."""
        held = np.flatnonzero(np.isin(self.rows, precise.rows) | (self.rows < 0))
        places = np.where(self.rows[held] < 0, -1, precise.rows.searchsorted(self.rows[held]))
        weights, rewards = self._merged(precise.weights, places, 0), np.append(precise.rewards, 0)[places]
        precise = precise._replace(rows=held, weights=weights, rewards=rewards)
        return self._spread(self.search.refined(self._gathered(start), precise))

    def _policy(self, estimate: Estimate) -> tuple[Array, Array]:
        """A row of the plain search for each live state, and flags for those that stay. Others head for the exit."""
        model, live, chosen = self.plain.plain, self.equations.live, self.rows[estimate.policy]
        inner, exits = self.plain.rows.searchsorted(self.inner), self.plain.rows.searchsorted(chosen[chosen >= 0])
        stays = np.isin(self.head[live], self.search.owner[estimate.policy[chosen < 0]])
        policy, is_inner, is_set = model.first_row.copy(), np.zeros(len(model.owner), bool), stays.copy()
        policy[model.owner[inner]], is_inner[inner] = inner, True
        policy[model.owner[exits]], is_set[model.owner[exits]] = exits, True
        return model.towards(is_set, policy, is_inner), stays

    def actions(self, estimate: Estimate) -> Array:
        """The estimate's policy, as an action's number for each state."""
        return self.plain.actions(estimate._replace(policy=self._policy(estimate)[0]))

    def own_steps(self, estimate: Estimate, steps: Array) -> Array:
        """The steps that the policy itself takes, until it ends or stays."""
        policy, stays = self._policy(estimate)
        graph, own = self.plain.plain.graph(policy), np.zeros(len(steps))
        with np.errstate(all="ignore"):
            found = factor_chain(graph.holding(graph.entries * ~stays[graph.rows]))[0](np.ones(len(stays)))
        own[self.equations.live] = np.nan_to_num(found, posinf=0, neginf=0)
        return own
