"""Random arguments for the checks on flows: tables that mostly fit one model."""

from fractions import Fraction

from exactdp.chains.graph import partition
from exactdp.kernel.classes import Graph, Partition, successors
from exactdp.kernel.flows import Network, Table
from exactdp.kernel.model import Action, Model, Vector
from exactdp.kernel.variance import Spread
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
        if kind == Table and name != "v":
            return [[self.entry() for _ in actions] for actions in self.the_model()]
        if kind == Vector:
            return [self.entry() for _ in range(self.size)]
        return self.size if name == "n" else super().value(kind, name)


class ClassInputs(FlowInputs):
    def arguments(self, function):
        self.graph = None
        return super().arguments(function)

    def the_graph(self):
        self.graph = self.graph or [self.choices(range(self.size), k=self.choice([1, 2])) for _ in range(self.size)]
        return self.graph

    def value(self, kind, name=""):
        if self.slips():
            return Inputs.value(self, kind, name)
        if name == "policy":
            self.graph = successors(self.the_model(), policy := self.policy())
            return policy
        if kind is Partition:
            return partition(self.the_graph())
        if kind == Graph:
            return self.the_graph()
        if name == "discount" and self.quiet:
            return 1
        return self.randint(-12, 12) if name in ("a", "b") else super().value(kind, name)


class VarianceInputs(FlowInputs):
    def value(self, kind, name=""):
        if kind == Action and not self.slips():
            return [(p, t, self.entry()) for p, t, _ in self.action()]
        if kind is Spread:
            return super().value(kind)._replace(e=self.choice([0, 1, 1, 2]))
        return super().value(kind, name)


FLOW_INPUTS = {"exactdp.kernel.flows": FlowInputs}
FLOW_INPUTS |= {"exactdp.kernel.classes": ClassInputs, "exactdp.kernel.variance": VarianceInputs}
