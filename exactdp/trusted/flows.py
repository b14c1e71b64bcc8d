"""Where a policy goes: from a stored model, policy and start to the checks of ``kernel/flows.py``, and back."""

from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from gmpy2 import mpq

from exactdp.errors import Rejected
from exactdp.kernel import flows
from exactdp.kernel.flows import Table
from exactdp.kernel.model import Action, Model, RandomPolicy, Rational, Vector
from exactdp.trusted.conversion import for_kernel

Start = Mapping[int, Fraction]  # the chance of each state that the process may start in


def require(accepted: bool) -> None:
    """Refuse what the kernel doesn't accept."""
    if not accepted:
        cause = "what the certificate claims doesn't follow from the model."
        raise Rejected(cause, "It was altered, or belongs to another model.")


class Flow(NamedTuple):
    """The evidence for a long run or for visits. The kernel reads y and z with the start times ``denominator``."""

    y: Vector
    z: Vector
    rank: Sequence[int]
    denominator: int

    def admitted(self, size: int) -> "Flow":
        """A copy that nobody can alter, of exact numbers alone."""
        y, z = for_kernel(self.y), for_kernel(self.z)
        *rank, d = for_kernel([*self.rank, self.denominator], integers=True)
        if {len(y), len(z), len(rank)} != {size} or d <= 0:
            raise Rejected("the certificate's vectors don't fit the model.", "It belongs to another one.")
        return Flow(y, z, tuple(rank), d)


class Process:
    """A kernel model through which probability flows. It stays in the ``stops``, as in any terminal state."""

    def __init__(self, model: Model, stops: Collection[int] = ()) -> None:
        self.model: Model = tuple([() if s in stops else tuple(map(tuple, own)) for s, own in enumerate(model)])
        self.size = len(model)

    @cached_property
    def network(self) -> flows.Network:
        """The model with its moves grouped by where they arrive, which the kernel checks."""
        groups: list[list[int]] = [[] for _ in self.model]
        place = []
        for i, t in enumerate([t for actions in self.model for action in actions for _, t, _ in action]):
            place.append(len(groups[t]))
            groups[t].append(i)
        return flows.network(self.model, groups, place)

    def start(self, initial: Start, times: Rational = 1) -> list[Rational]:
        """A multiple of the start, as a vector. It must be a distribution."""
        chances = [mpq(initial[s]) if s in initial else 0 for s in range(self.size)]
        require(flows.is_law(chances, self.size))
        return [chance * times for chance in chances]

    def chances(self, policy: Mapping[int, Mapping[int, Fraction]]) -> RandomPolicy:
        """A stored policy, as the kernel takes it. A state that it leaves out takes its first action."""
        drawn = [policy.get(s, {0: 1}) for s in range(self.size)]
        return [[mpq(p[a]) if a in p else 0 for a in range(len(own))] for p, own in zip(drawn, self.model)]


def in_ticks(model: Model, times: Table) -> Model:
    """Schweitzer's transformation: in a tick of the shortest time, an action that takes τ ends with chance tick/τ."""
    tick = mpq(min([time for own in times for time in own], default=1))

    def ticking(s: int, action: Action, ends: Rational) -> Action:
        return action if ends == 1 else [*[(p * ends, t, r) for p, t, r in action], (1 - ends, s, 0)]

    return [[ticking(s, action, tick / time) for action, time in zip(model[s], times[s])] for s in range(len(model))]


def weighted(policy: RandomPolicy, weights: Table) -> RandomPolicy:
    """The policy whose chances are in proportion to π(a | s) w(s, a). By the times, it is the policy in ticks."""
    products = [[mpq(p) * weights[s][a] for a, p in enumerate(own)] for s, own in enumerate(policy)]
    return [[x / total for x in own] for own, total in zip(products, map(sum, products))]
