"""The best policy within limits: from a stored model, question and start to ``kernel/constrained.py``, and back."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from types import MappingProxyType

from gmpy2 import mpq

from exactdp.kernel import constrained, ending
from exactdp.kernel import questions as kinds
from exactdp.kernel.constrained import Claim, Problem, Ticket, signed
from exactdp.kernel.flows import Table
from exactdp.kernel.model import RandomPolicy, Rational
from exactdp.trusted import changes
from exactdp.trusted.conversion import for_kernel, to_fraction
from exactdp.trusted.flows import Process, Start, in_ticks, require, weighted
from exactdp.trusted.naming import ActionName, Named, State
from exactdp.trusted.questions import Posed, Question, flags

Aim = tuple[str | None, bool]  # a named reward, or None for the model's own; and whether less of it is better
Limit = tuple[str, bool, Fraction]  # a named reward's total is at most, or else at least, this
ByAction = Mapping[State, Mapping[ActionName, Fraction]]


class Recast:
    """A question's model with one discount, one time for all actions, and a table for each reward."""

    def __init__(self, earning: Mapping[str | None, Named], question: Question, start: Start | None) -> None:
        """``earning`` has the model under None, and the same model with each named reward. No ``start`` means any."""
        self.named, self.question, self.has_start = earning[None], question, start is not None
        posed, kind, count = Posed([self.named], question), question.kind, len(self.named.states)
        stored, self.discount = posed.offered[0], mpq(question.discount)
        if kind == kinds.DISCOUNTED_BY_ACTION:
            stored, self.discount = changes.leaking(stored, question.discounts(stored), count)
        self.times = stored.durations if kind == kinds.AVERAGE_OVER_TIME else None
        model = in_ticks(stored.kernel_model, self.times) if self.times else stored.kernel_model
        self.final = posed.final or (0,) * stored.size

        tables = {name: self._table(Posed([each], question), stored.size) for name, each in earning.items()}
        self.at_once: Rational = 0  # the chance of starting in the goal
        if kind in (kinds.REACH, kinds.REACH_WITHIN):
            tables[None] = tuple(map(tuple, ending.entering(model, flags(question.goal, stored.size))))
            self.at_once = sum([mpq(chance) for s, chance in (start or {}).items() if s in question.goal])
        self.tables = MappingProxyType(tables)

        self.ends = question.goal | question.avoid
        if kind in (kinds.TOTAL, kinds.REACH):  # a state that is terminal, or only waits unpaid, is an end
            waiting = (s for s, own in enumerate(model) if all(t == s for action in own for p, t, _ in action if p))
            self.ends |= {s for s in waiting if not any(any(table[s]) for table in tables.values())}
        self.process = Process(model, self.ends)
        self.model, evenly = self.process.model, dict.fromkeys(range(count), Fraction(1, count))
        self.initial = tuple(self.process.start(evenly if start is None else start))

    def _table(self, earning: Posed, size: int) -> Table:
        """Each action's expected reward: per unit of time, for an average."""
        table = [[mpq(reward, scale) for scale, reward, _ in rows] for rows in earning.offered[0].scaled.rows]
        return (*map(tuple, self.per_time(table)), *[()] * (size - len(table)))

    def per_time(self, table: Table) -> Table:
        """Each action's entry over its time, if an average counts that."""
        return [[mpq(x) / time for x, time in zip(*pair)] for pair in zip(table, self.times)] if self.times else table

    def problem(self, aim: Aim, limits: Sequence[Limit]) -> Problem:
        """What the kernel checks a claim against."""
        (name, minimize), question, size = aim, self.question, len(self.model)
        return Problem(
            kind=question.kind,
            model=self.model,
            ends=flags(self.ends, size),
            discount=self.discount,
            horizon=question.horizon or 0,
            initial=self.initial,
            minimize=minimize,
            reward=self.tables[name],
            final=self.final if name is None else (0,) * size,
            costs=[self.tables[cost] for cost, _, _ in limits],
            at_least=[not at_most for _, at_most, _ in limits],
            limits=[mpq(bound) for _, _, bound in limits],
        )


def _sealed(c: Claim) -> Claim:
    """A copy that nobody can alter, of exact numbers alone."""

    def table(rows: Table) -> Table:
        return tuple(map(for_kernel, rows))

    def ticket(x: Ticket) -> Ticket:
        (chance,), y, z = table([[x.chance], x.y, x.z])
        return Ticket(chance, table(x.policy), y, z, for_kernel(x.rank, integers=True))

    (d, e), plan, lottery = for_kernel([c.d, c.e]), tuple(map(table, c.plan)), tuple(map(ticket, c.lottery))
    inside, lost = tuple(map(bool, c.inside)), for_kernel(c.lost, integers=True)
    return Claim(for_kernel(c.prices), table(c.v), d, plan, lottery, e, inside, lost)


class Optimum:
    """The best total of one reward, among the policies that keep the limits. The kernel has accepted its figures."""

    recast: Recast
    problem: Problem
    claim: Claim
    visits: Table  # times ``claim.e``
    value: Fraction
    aim: Aim
    limits: Sequence[Limit]

    def __init__(self, recast: Recast, aim: Aim, limits: Sequence[Limit], claim: Claim) -> None:
        problem, claim, is_own = recast.problem(aim, limits), _sealed(claim), aim[0] is None
        network = Process(constrained.walked(problem, claim)).network
        try:
            accepted, visits, value = constrained.check(network, problem, claim)
            accepted = accepted and (recast.has_start or constrained.forgets_its_start(problem, claim))
        except IndexError:
            accepted = False
        require(accepted and (not is_own or problem.minimize == recast.question.minimize))
        vars(self).update(recast=recast, problem=problem, claim=claim, visits=tuple(map(tuple, visits)))
        value = mpq(value) / claim.e + (recast.at_once if is_own else 0)
        vars(self).update(aim=aim, limits=tuple(limits), value=to_fraction(value))

    def rules_out(self, limit: Limit) -> bool:
        """Does this optimum fall short of a limit on its own reward? Then no policy keeps that beside the others."""
        name, at_most, bound = limit
        return self.aim == (name, at_most) and signed(at_most, self.value) < signed(at_most, bound)

    @cached_property
    def totals(self) -> Mapping[str, Fraction]:
        """What the policy earns of each named reward."""
        model, tables = constrained.walked(self.problem, self.claim), self.recast.tables
        sums = {name: constrained.total(model, self.visits, tables[name]) for name in tables if name is not None}
        return self.recast.named.mapping((name, to_fraction(mpq(x) / self.claim.e)) for name, x in sums.items())

    @cached_property
    def prices(self) -> Mapping[str, Fraction]:
        """What each unit of slack in a limit is worth at most: its Lagrange multiplier, which is never negative."""
        net: dict[str, Rational] = {}
        for (name, at_most, _), price in zip(self.limits, self.claim.prices):
            net[name] = net.get(name, 0) + signed(at_most, price)
        return self.recast.named.mapping((name, abs(to_fraction(price))) for name, price in net.items())

    @cached_property
    def occupancy(self) -> ByAction:
        """The expected discounted number of times that each action is taken, or its frequency per unit of time."""
        return self._by_action(self.recast.per_time([[mpq(x) / self.claim.e for x in own] for own in self.visits]))

    @cached_property
    def policies(self) -> Sequence[tuple[Fraction, ByAction]]:
        """The policy of each step up to a horizon, or else each of the lottery's, with its chance."""
        c, is_plan = self.claim, constrained.is_finite(self.problem.kind)
        pairs = [(1, policy) for policy in c.plan] if is_plan else [(x.chance, x.policy) for x in c.lottery]
        return tuple([(to_fraction(chance), self._named(policy)) for chance, policy in pairs])

    def _named(self, policy: RandomPolicy) -> ByAction:
        """Where the task has ended, it takes the first action."""
        recast = self.recast
        policy = weighted(policy, recast.per_time([[1] * len(own) for own in policy])) if recast.times else policy
        return self._by_action([own if actions else [1] for own, actions in zip(policy, recast.model)])

    def _by_action(self, table: Table) -> ByAction:
        """The entries that a row lacks are 0."""
        names, never = self.recast.named.action_names, Fraction(0)
        return self.recast.named.by_action(
            lambda s: [*(to_fraction(x) if x else never for x in table[s]), *[never] * (len(names[s]) - len(table[s]))]
        )
