"""Random arguments for the check of a constrained optimum. Most are right claims, of which some are then spoilt."""

from fractions import Fraction as F
from functools import cache

import exactdp
from exactdp.kernel.constrained import Claim, Problem, walked
from exactdp.kernel.flows import Network
from exactdp.trusted.flows import Process
from tests.chains.models import random_model
from tests.proofs.flow_inputs import FlowInputs


@cache
def optima():
    found = []
    for seed in range(12):
        for discount, question in [("1/2", {}), (1, {}), (1, {"horizon": 2}), (1, {"average": True})]:
            mdp = random_model(seed, 3, discount, initial=0)
            limits = [{"fuel": 2}, {}] if seed % 2 else [{}, {"wear": F(1, 2)}]
            try:
                found.append(exactdp.solve_constrained(mdp, *limits, **question))
            except exactdp.InvalidArgument:
                continue
    return found


class LimitInputs(FlowInputs):
    def arguments(self, function):
        arguments, hints = super().arguments(function), [x for x in self.hints(function) if x[0] != "return"]
        if ("p", Problem) not in hints or self.random() < 0.3:
            return arguments
        best = self.choice(optima())
        p, c = best.problem, best.claim
        network = Process(walked(p, c)).network
        known = {"m": network, "model": network.model, "start": [c.e * x for x in p.initial], "visits": best.visits}
        known |= {"value": best.value * c.e, "v": [p.final, *c.v] if ("m", Network) in hints else c.v[-1]}
        if self.random() < 0.3:
            field, kind = self.choice(self.hints(Claim))
            c = c._replace(**{field: self.value(kind, field)})
        known |= {"p": p, "c": c}
        return [known.get(name, other) for (name, _), other in zip(hints, arguments)]


LIMIT_INPUTS = {"exactdp.kernel.constrained": LimitInputs, "exactdp.kernel.ending": FlowInputs}
