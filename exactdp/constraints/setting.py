"""A question with limits, as the search sees it: without the actions that no competing policy can take."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from exactdp.chains.following import with_any_reward
from exactdp.chains.graph import distances
from exactdp.criteria import Criterion
from exactdp.document.figures import phrase
from exactdp.errors import InvalidArgument, UnknownName, quoted, suggestion
from exactdp.kernel.constrained import must_end
from exactdp.kernel.flows import Table
from exactdp.kernel.model import Model, RandomPolicy, Vector
from exactdp.model import MDP, FrozenMap
from exactdp.model.mdp import require_stationary
from exactdp.model.policies import Policy
from exactdp.numbers import to_fraction
from exactdp.trusted.flows import Start, weighted
from exactdp.trusted.limits import Recast

_END_THE_RUN = "Give the states in which the run is over as avoid (--avoid), or give a horizon."


class Aim(NamedTuple):
    """A named reward, or with no name the model's own, and whether less of it is better."""

    name: str | None
    minimize: bool

    @property
    def sign(self) -> int:
        """The factor by which more is better."""
        return -1 if self.minimize else 1


class Limit(NamedTuple):
    """A named reward's total is to be at most, or else at least, the ``bound``."""

    name: str
    at_most: bool
    bound: Fraction

    @property
    def aim(self) -> Aim:
        """What helps to keep it."""
        return Aim(self.name, self.at_most)

    @property
    def relation(self) -> str:
        """In words."""
        return "at most" if self.at_most else "at least"

    def __str__(self) -> str:
        return f"{self.name} {self.relation} {phrase(self.bound)}"


def require_named(mdp: MDP, name: object) -> None:
    """Refuse anything but one of the model's named rewards."""
    if not isinstance(name, str) or name not in mdp.numbered.rewards:
        named = mdp.numbered.rewards
        fix = "It has no named rewards. Give it some, like rewards={'repairs': {(state, action): 1}}."
        raise UnknownName(f"the model has no reward {quoted(name)}.", suggestion(name, named) if named else fix)


class Setting:
    """States keep their numbers. ``actions`` lists those that are left in each, and ``model`` numbers them afresh."""

    def __init__(self, mdp: MDP, criterion: Criterion, start: Start | None) -> None:
        require_stationary(mdp)
        criterion.require_fit(with_any_reward(mdp))
        earning = {name: mdp.replace(reward=name).numbered for name in (None, *mdp.numbered.rewards)}
        self.mdp, self.criterion, self.given, self.horizon = mdp, criterion, start, criterion.horizon
        self.recast = recast = Recast(earning, criterion, start)
        self.discount, self.start, self.ends = recast.discount, recast.initial, must_end(criterion.kind)
        self.origins = [s for s, chance in enumerate(self.start) if chance]
        self.actions: Sequence[Sequence[int]] = [range(len(own)) for own in recast.model]
        self.usual = [0] * len(recast.model)  # a policy, which in a task that ends is sure to end where any is
        self.inside: Sequence[bool] = ()  # these two as in kernel/ending.py
        self.lost: Sequence[int] = ()
        if self.ends:
            self._keep_to_ending()
        self.model: Model = [[own[a] for a in kept] for own, kept in zip(recast.model, self.actions)]

    def _reached(self, actions: Sequence[Sequence[int]]) -> Mapping[int, int]:
        pairs = zip(self.recast.model, actions)
        return distances([[t for a in kept for p, t, _ in own[a] if p] for own, kept in pairs], self.origins)

    def _keep_to_ending(self) -> None:
        """Leave only the actions that a policy which is sure to end can take, in the states that it can reach."""
        from exactdp.engine.graph.qualitative import max_reach_sets  # these load NumPy
        from exactdp.engine.graph.transitions import Transitions

        graph = Transitions(self.mdp)
        sets = max_reach_sets(graph, graph.mask(self.recast.ends), graph.mask(frozenset()))
        self.usual, self.lost = graph.actions(sets.policy), sets.miss_rank.tolist()
        for s in (s for s in self.origins if self.lost[s]):
            fix = "Start elsewhere, or use a discount below 1, a horizon or the average."
            cause = f"no policy is sure to end from state {quoted(self.mdp.states[s])}."
            raise InvalidArgument(cause, fix if self.criterion.counts_rewards else _END_THE_RUN)
        risky, first = graph.rows_into(~sets.sure).tolist(), self.mdp.numbered.first_row
        safe = [[a for a in own if not risky[first[s] + a]] for s, own in enumerate(self.actions)]
        reached = self._reached(safe)
        self.inside = [s in reached for s in range(len(safe))]
        self.actions = [kept if s in reached else [] for s, kept in enumerate(safe)]

    def refuse_giving_up(self, aims: Sequence[Aim], v: Vector) -> None:
        """For a goal, a policy might also wait for ever where that spends nothing. Refuse if that may beat v."""
        import numpy as np

        from exactdp.engine.graph.transitions import UNREACHED, Transitions

        graph, tables = Transitions(self.mdp), [self.recast.tables[name] for name, less in aims if name and less]
        free = ~graph.mask(self.recast.ends)[graph.owner]  # a reward that is ever negative may be spent for ever
        for signs in (np.sign([x.numerator for own in table for x in own]) for table in tables):
            free &= (signs == 0) | (signs < 0).any()
        rank, _ = graph.attractor(np.bincount(graph.owner[free], minlength=graph.size) == 0, free, every=True)
        for s in self._reached([range(len(own)) for own in self.recast.model]):
            if rank[s] == UNREACHED and not (self.inside[s] and v[s] >= 0):
                cause = f"from state {quoted(self.mdp.states[s])} a policy can go on for ever within the limits."
                raise InvalidArgument(cause, f"Limit a reward that each step pays. {_END_THE_RUN}")

    def table(self, name: str | None, sign: int = 1) -> Table:
        """What each action earns of a named reward, or of the model's own."""
        return [[sign * own[a] for a in kept] for own, kept in zip(self.recast.tables[name], self.actions)]

    def chances(self, policy: Policy) -> RandomPolicy:
        """The chance of each of the model's actions, as the kernel takes it: in a tick, if they take time."""
        table = self.recast.process.chances(policy)
        return weighted(table, self.recast.times) if self.recast.times else table

    def policy(self, chances: RandomPolicy) -> Policy:
        """The policy that draws among ``actions`` with these chances."""
        if times := self.recast.times:
            chances = weighted(chances, [[1 / time for time in own] for own in times])

        def drawn(s: int) -> Mapping[int, Fraction]:
            own = {a: to_fraction(p) for a, p in zip(self.actions[s], chances[s]) if p}
            return FrozenMap(own or {self.usual[s]: Fraction(1)})

        return Policy({s: drawn(s) for s in self.mdp.numbered.acting.values()})
