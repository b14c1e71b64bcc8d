"""Models that are made from another, whose states and actions keep their numbers.

In them END is an ordinary terminal state, so that it keeps its number even if nothing leads there any more.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from exactdp.kernel.model import Model
from exactdp.model.draft import ActionName, State
from exactdp.model.mappings import FrozenMap
from exactdp.model.mdp import MDP, discount_formula
from exactdp.model.numbered import Numbered
from exactdp.trusted.changes import padded
from exactdp.trusted.flat import Stored

ActionNames = Sequence[tuple[ActionName, ...]]


def named_like(mdp: MDP, stored: Stored, action_names: ActionNames | None = None, added: Iterable[State] = ()) -> MDP:
    """A model that was made from ``mdp``, with its names and its objective. The ``added`` states are terminal."""
    states = (*map(mdp.numbered.state_name, range(mdp.numbered.size)), *added)
    actions = [*(action_names or mdp.numbered.action_names), *[()] * len(states)][: len(states)]
    new = object.__new__(MDP)
    new._set(numbered=Numbered.naming(stored, states, actions, mdp.numbered.reward_word), states=states)
    new._set(labels=FrozenMap(), cells=FrozenMap(), initial=None)
    new._set_objective(discount_formula(mdp), None, mdp.minimize, dict(mdp.parameters))
    return new


def derived(
    mdp: MDP,
    model: Model,
    action_names: ActionNames | None = None,
    added: Sequence[State] = (),
    times: Sequence[Sequence[Fraction]] | None = None,
) -> MDP:
    """``named_like``, for a kernel model."""
    return named_like(mdp, Stored.of(padded(model, mdp.numbered.size + len(added)), times), action_names, added)
