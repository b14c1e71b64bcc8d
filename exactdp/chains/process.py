"""A process, with its chain for the engine."""

from exactdp.chains.graph import row_of as row_of
from exactdp.chains.graph import rows_of
from exactdp.kernel.model import RandomPolicy
from exactdp.kernel.scaling import Row
from exactdp.trusted import flows
from exactdp.trusted.flows import Flow as Flow
from exactdp.trusted.flows import Start as Start
from exactdp.trusted.flows import weighted as weighted


class Process(flows.Process):
    """A process, with its chain for the engine."""

    def rows(self, chances: RandomPolicy) -> list[Row]:
        """The policy's chain in integers, for the engine. A terminal state leads to itself."""
        return rows_of(self.model, chances)
