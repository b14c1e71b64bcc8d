"""The step from a model and a question to the input of ``kernel/constrained.py``. Nothing proves this file."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from gmpy2 import mpq

from exactdp.chains.following import with_any_reward
from exactdp.chains.graph import distances
from exactdp.chains.process import Process, Start, weighted
from exactdp.criteria import MAX_DIGITS, Criterion
from exactdp.criteria.criterion import Asked
from exactdp.criteria.solving import first_accepted
from exactdp.criteria.timed_average import in_ticks
from exactdp.criteria.until import Until
from exactdp.document.figures import phrase
from exactdp.errors import InvalidArgument, UnknownName, quoted, suggestion
from exactdp.kernel.flows import Table
from exactdp.kernel.model import RandomPolicy, Rational, Vector
from exactdp.model import MDP, FrozenMap
from exactdp.model.mdp import require_stationary
from exactdp.model.numbered import NO_REWARD
from exactdp.model.policies import Policy
from exactdp.numbers import to_fraction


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
    """A model as a question with limits sees it. Its states keep their numbers, and ``actions`` lists theirs."""

    def __init__(self, mdp: MDP, criterion: Criterion, start: Start | None, max_digits: int = MAX_DIGITS) -> None:
        """With no ``start``, every state is equally likely."""
        require_stationary(mdp)
        if not criterion.counts_rewards:
            fix = "Make the goal terminal with a payoff of 1, and use discount 1."
            raise InvalidArgument("limits go with a sum of rewards or their average, and not with reach.", fix)
        criterion.require_fit(with_any_reward(mdp))
        self.mdp, self.criterion, self.given, self.horizon = mdp, criterion, start, criterion.horizon
        self.start = start or dict.fromkeys(range(len(mdp.states)), Fraction(1, len(mdp.states)))
        self.model, plain = criterion.reduced(mdp)
        self.discount, self._final = mpq(plain.discount), plain.terminal_values
        self.ends = self.discount == 1 and self.horizon is None and not criterion.has_bias
        self.times = mdp.numbered.durations if criterion.has_bias and mdp.numbered.times is not None else None
        outcomes = (self.model if self.times is None else in_ticks(mdp)).numbered.kernel_model
        self.actions: Sequence[Sequence[int]] = [range(len(own)) for own in outcomes]
        self.usual = [0] * len(outcomes)  # a policy, which in a task that ends is sure to end where any is
        self._tables: dict[str | None, Table] = {}
        if self.ends:
            self._keep_to_ending(max_digits)
        self.process = Process([[own[a] for a in kept] for own, kept in zip(outcomes, self.actions)])

    def _keep_to_ending(self, max_digits: int) -> None:
        """Leave only the actions that a policy which is sure to end can take, in the states that it can reach."""
        onward = [[{t for p, t, _ in action if p} for action in own] for own in self.model.numbered.kernel_model]
        ends = self.criterion.goal if isinstance(self.criterion, Until) else self._absorbing(onward)
        unpaid, until = self.model.replace(reward=NO_REWARD, minimize=True), Until(True, ends)
        ending = first_accepted(Asked(unpaid, until), max_digits)  # finite where some policy ends
        lost = {s for s in range(len(onward)) if ending.value_at(s)}
        for s in sorted(lost.intersection(self.start)):
            raise InvalidArgument(
                f"no policy is sure to end from state {quoted(self.mdp.states[s])}.",
                "Start elsewhere, or use a discount below 1, a horizon or the average.",
            )
        safe = [
            [a for a, to in enumerate(own) if s not in ends and lost.isdisjoint(to)] for s, own in enumerate(onward)
        ]
        reached = distances([[t for a in kept for t in own[a]] for own, kept in zip(onward, safe)], self.start)
        self.actions = [kept if s in reached else [] for s, kept in enumerate(safe)]
        self.usual, self._tables = list(ending.certificate.policies[0]), {}

    def _absorbing(self, onward: Sequence[Sequence[set[int]]]) -> frozenset[int]:
        """The terminal states, and those that only wait unpaid, as arrays write them."""
        tables = [self.table(name) for name in (None, *self.mdp.numbered.rewards)]
        waiting = (s for s, own in enumerate(onward) if all(to == {s} for to in own))
        return frozenset(s for s in waiting if not any(any(table[s]) for table in tables))

    def table(self, name: str | None) -> Table:
        """What each action earns of a named reward, or of the model's own: per unit of time, for an average."""
        if name not in self._tables:
            rewards, first = self._by_row(name), self.mdp.numbered.first_row
            table = [[rewards[first[s] + a] for a in kept] for s, kept in enumerate(self.actions)]
            if self.times is not None:
                table = [[x / mpq(time) for x, time in zip(*pair)] for pair in zip(table, self.times)]
            self._tables[name] = tuple(map(tuple, table))
        return self._tables[name]

    def _by_row(self, name: str | None) -> list[Rational]:
        numbered = self.mdp.numbered
        if name is not None:
            require_named(self.mdp, name)
            if not self.criterion.discounts_by_action:  # which may discount a reward as it accrues
                return list(map(mpq, numbered.row_values(numbered.rewards[name])))
        model = self.model if name is None else self.criterion.checked_model(self.mdp.replace(reward=name))
        return [mpq(reward, scale) for rows in model.numbered.scaled.rows for scale, reward, _ in rows]

    def wanted(self, aim: Aim, times: Rational = 1) -> Table:
        """A multiple of a reward, with the sign by which more is better."""
        factor = aim.sign * times
        return [[factor * x for x in own] for own in self.table(aim.name)]

    def final(self, aim: Aim, times: Rational = 1) -> Vector:
        """``wanted``, for the terminal values. Only the model's own reward has them."""
        has_them = aim.name is None and self._final
        return [aim.sign * times * mpq(x) for x in self._final] if has_them else [0] * self.process.size

    def chances(self, policy: Policy) -> RandomPolicy:
        """A policy as the kernel takes it. Any chance of an action that isn't among ``actions`` gets it refused."""
        drawn: Mapping[int, Mapping[int, Rational]] = policy
        table = [[mpq(drawn.get(s, {0: 1}).get(a, 0)) for a in kept] for s, kept in enumerate(self.actions)]
        return table if self.times is None else weighted(table, self.times)

    def policy(self, chances: RandomPolicy) -> Policy:
        """The inverse of ``chances``."""
        if self.times is not None:
            chances = weighted(chances, [[1 / time for time in own] for own in self.times])

        def drawn(s: int) -> Mapping[int, Fraction]:
            own = {a: to_fraction(p) for a, p in zip(self.actions[s], chances[s]) if p}
            return FrozenMap(own or {self.usual[s]: Fraction(1)})

        return Policy({s: drawn(s) for s in self.mdp.numbered.acting.values()})
