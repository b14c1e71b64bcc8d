"""A model as a process."""

from collections.abc import Collection

from exactdp.chains.graph import row_of as row_of
from exactdp.chains.graph import rows_of
from exactdp.kernel.model import Model, RandomPolicy
from exactdp.kernel.scaling import Row
from exactdp.model import MDP
from exactdp.model.draft import PAYOFF
from exactdp.trusted import flows
from exactdp.trusted.flows import Flow as Flow
from exactdp.trusted.flows import Start as Start
from exactdp.trusted.flows import weighted as weighted


class Process(flows.Process):
    """A process, with its chain for the engine."""

    def rows(self, chances: RandomPolicy) -> list[Row]:
        """The policy's chain in integers, for the engine. A terminal state leads to itself."""
        return rows_of(self.model, chances)


def stopped(model: Model, states: Collection[int]) -> Model:
    """The model in which these states are terminal."""
    return [[] if s in states else actions for s, actions in enumerate(model)]


def process_of(mdp: MDP, stops: Collection[int] = (), model: Model | None = None) -> Process:
    """Probability stays in a terminal state that has a payoff, and in the ``stops``. END is there, reached or not.

    ``model`` stands in for the model's own outcomes.
    """
    paying = {s for s, names in enumerate(mdp.numbered.action_names) if names == (PAYOFF,)}
    return Process(stopped([*(model or mdp.numbered.kernel_model), []][: len(mdp.states) + 1], paying.union(stops)))


def may_end(mdp: MDP) -> bool:
    """Is END among the places where probability goes? A terminal state's payoff doesn't count."""
    end, numbered = len(mdp.states), mdp.numbered
    actions = (action for s in numbered.acting.values() for action in numbered.kernel_model[s])
    return numbered.size > end and any(t == end and p for action in actions for p, t, _ in action)
