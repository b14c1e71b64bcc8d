"""A policy that is a table of floats. It is stored as a model, its odds, so its floats are read as any others are."""

from typing import Any

import numpy as np

from exactdp.errors import InvalidModel
from exactdp.model import MDP, FrozenMap
from exactdp.model.draft import PAYOFF, Draft
from exactdp.model.names import array_actions
from exactdp.model.numbered import Numbered
from exactdp.model.policies import Policy
from exactdp.trusted.flat import Stored


def from_table(mdp: MDP, table: Any) -> Stored | None:
    """A NumPy table of chances by state and action, if every state that acts has every action and its row is valid."""
    names, columns = mdp.numbered.action_names, array_actions(mdp)
    if not (type(table) is np.ndarray and table.dtype.kind == "f" and table.shape == (len(mdp.states), len(columns))):
        return None
    if not set(names) <= {columns, ()} or len(columns) < 2:
        return None
    chances = table[list(map(bool, names))]
    starts: Any = np.arange(len(chances) + 1) * len(columns)
    actions: Any = np.tile(np.arange(len(columns), dtype=np.int32), len(chances))
    draft = Draft(mdp.states, [(PAYOFF,) if own else () for own in names], starts, actions, (), (), ())
    try:
        return Numbered(draft._replace(values=(chances.ravel(), np.zeros(len(chances)))), {}, normalize=False)
    except InvalidModel:
        return None  # the general reader says what is wrong with it


def policy_of(odds: Stored) -> Policy:
    """With its floats read."""
    flat, numbers = odds.flat, odds.fixed_numbers
    rows = ((s, flat.action(row, numbers)) for s, row in enumerate(flat.first_row[:-1]) if row < flat.first_row[s + 1])
    return Policy({s: FrozenMap({a: p for p, a, _ in draws if p}) for s, draws in rows})
