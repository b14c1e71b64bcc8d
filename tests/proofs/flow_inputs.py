"""Random arguments for the checks on flows and constraints: tables that mostly fit one model."""

from collections.abc import Sequence
from fractions import Fraction

from exactdp.kernel.constrained import Ticket
from exactdp.kernel.flows import Network, Table
from exactdp.kernel.model import Model, Vector
from exactdp.trusted.flows import Process
from tests.proofs.inputs import Inputs


class FlowInputs(Inputs):
    def arguments(self, function):
        self.model, self.quiet = None, self.random() < 0.5  # where nearly all is 0, equations hold by chance
        return super().arguments(function)

    def the_model(self):
        def action():
            return [(p, self.randrange(self.size), self.number()) for p in self.choice([[1], [Fraction(1, 2)] * 2])]

        self.model = self.model or [[action() for _ in range(self.randrange(3))] for _ in range(self.size)]
        return self.model

    def entry(self):
        return self.number(0 if self.quiet and self.random() < 0.95 else None)

    def policy(self):
        return [
            self.choice([[1, 0], [0, 1], [Fraction(1, 2)] * 2]) if len(own) > 1 else [1] * len(own)
            for own in self.the_model()
        ]

    def value(self, kind, name=""):
        if self.slips():
            return super().value(kind, name)
        if kind == Model:
            return self.the_model()
        if kind is Network:
            return Process(self.the_model()).network._replace(model=self.the_model())  # in lists, as JSON needs
        if name in ("policy", "plan"):
            return self.policy() if name == "policy" else [self.policy() for _ in range(self.size - 1)]
        if kind == Sequence[Ticket]:
            return [self.value(Ticket)._replace(chance=chance) for chance in self.choice([[1], [Fraction(1, 2)] * 2])]
        if kind == Table and name != "v":
            return [[self.entry() for _ in actions] for actions in self.the_model()]
        if kind == Vector:
            return [self.entry() for _ in range(self.size)]
        return self.size if name == "n" else super().value(kind, name)


FLOW_INPUTS = {"exactdp.kernel.flows": FlowInputs, "exactdp.kernel.constrained": FlowInputs}
