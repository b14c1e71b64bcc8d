"""The best total reward that keeps limits on the totals of some costs, by the duality of linear programming.

Given prices λ ≥ 0, values that dominate the reward r − λ·c bound what any policy earns of it. A policy that keeps the
limits b therefore earns at most that bound plus λ·b, and one that earns as much is optimal. That is for a maximum
under upper limits. Otherwise the reward, or the cost and its limit, change sign.
"""

from collections.abc import Sequence
from typing import NamedTuple

from exactdp.kernel import ending, flows, questions
from exactdp.kernel.flows import Network, Table
from exactdp.kernel.model import Action, Model, RandomPolicy, Rational, Vector


class Problem(NamedTuple):
    """From ``initial``, optimise the total of ``reward``, while that of each ``costs[k]`` keeps ``limits[k]``."""

    kind: int  # as in ``questions``
    model: Model
    ends: Sequence[bool]  # for a task that ends
    discount: Rational
    horizon: int
    initial: Vector
    minimize: bool
    reward: Table
    final: Vector  # the terminal values at a horizon, which only the reward has
    costs: Sequence[Table]
    at_least: Sequence[bool]
    limits: Vector


class Ticket(NamedTuple):
    """One policy of a lottery that is drawn at the start, with the evidence for its visits or its share of time y."""

    chance: Rational
    policy: RandomPolicy
    y: Vector
    z: Vector
    rank: Sequence[int]


class Claim(NamedTuple):
    """An optimum with its evidence. To keep the numbers whole, v is to be divided by d, and y and z by e."""

    prices: Vector
    v: Sequence[Vector]  # the bound: values; or a gain and a bias; or values with 1 to N steps to go
    d: Rational
    plan: Sequence[RandomPolicy]  # for a horizon
    lottery: Sequence[Ticket]  # otherwise
    e: Rational
    inside: Sequence[bool]  # these two are for a task that ends, as in ``ending``
    lost: Sequence[int]


class Totals(NamedTuple):
    """The verdict, how often each action is taken, and the total reward. Both are to be divided by e."""

    accepted: bool
    visits: Table
    value: Rational


def is_finite(kind: int) -> bool:
    """The question has a horizon."""
    return kind in [questions.HORIZON, questions.REACH_WITHIN]


def is_average(kind: int) -> bool:
    """The question is about the long run."""
    return kind in [questions.AVERAGE, questions.AVERAGE_OVER_TIME]


def must_end(kind: int) -> bool:
    """Only the policies that are sure to end compete."""
    return kind in [questions.TOTAL, questions.UNTIL, questions.REACH]


def walked(p: Problem, c: Claim) -> Model:
    """The model in which the claim's policies are followed. The checks take its network."""
    return ending.within(p.model, c.inside) if must_end(p.kind) else p.model


def signed(negate: bool, x: Rational) -> Rational:
    """x or −x."""
    return -x if negate else x


def inner(n: int, x: Vector, v: Vector) -> Rational:
    """x·v, for vectors of n entries."""
    return sum([x[i] * v[i] for i in range(n)])


def total(model: Model, visits: Table, reward: Table) -> Rational:
    """Σ y(s, a) r(s, a)."""
    return sum([inner(len(model[s]), visits[s], reward[s]) for s in range(len(model))])


def priced(p: Problem, c: Claim) -> list[list[Rational]]:
    """d (r − λ·c)."""
    own, costs = signed(p.minimize, c.d), range(len(p.costs))
    weights = [signed(p.at_least[k], c.d * c.prices[k]) for k in costs]
    return [
        [own * p.reward[s][a] - sum([weights[k] * p.costs[k][s][a] for k in costs]) for a in range(len(p.model[s]))]
        for s in range(len(p.model))
    ]


def expected(action: Action, v: Vector) -> Rational:
    """Pv."""
    return sum([p * v[t] for p, t, _ in action])


def dominates(model: Model, reward: Table, discount: Rational, after: Vector, v: Vector) -> bool:
    """v ≥ r + γ P after, for every action. A terminal state waits, unpaid."""
    return all(
        v[s] >= discount * after[s]
        if len(model[s]) == 0
        else all(v[s] >= reward[s][a] + discount * expected(model[s][a], after) for a in range(len(model[s])))
        for s in range(len(model))
    )


def holds_for_a_horizon(m: Network, p: Problem, c: Claim, v: Sequence[Vector]) -> bool:
    """The plan may be followed, and v[k] is a bound with k steps to go."""
    reward = priced(p, c)
    return (
        flows.is_plan(m, c.plan)
        and len(c.plan) == p.horizon
        and p.discount >= 0
        and all(dominates(p.model, reward, p.discount, v[k], v[k + 1]) for k in range(len(c.plan)))
    )


def holds_on_average(m: Network, p: Problem, c: Claim, start: Vector) -> bool:
    """Each y is its policy's share of time. The gain g is a bound if g ≥ Pg and g + h ≥ r + Ph."""
    g, h = c.v[0], c.v[1]
    return (
        all(flows.is_long_run(m, each.policy, start, each.y, each.z, each.rank) for each in c.lottery)
        and dominates(p.model, [[0 for _ in actions] for actions in p.model], 1, g, g)
        and dominates(p.model, priced(p, c), 1, h, [g[s] + h[s] for s in range(len(p.model))])
    )


def holds_inside(m: Network, p: Problem, c: Claim) -> bool:
    """Neither the lottery nor any policy that is sure to end leaves the inside, where v ≥ r + Pv."""
    v, reward, states = c.v[0], priced(p, c), range(len(p.model))
    return (
        ending.is_pruning(p.model, p.ends, c.inside, c.lost)
        and all(p.initial[s] == 0 or c.inside[s] for s in states)
        and all(flows.draws(p.model, x.policy) and ending.keeps_inside(p.model, c.inside, x.policy) for x in c.lottery)
        and all(
            not ending.stays(m.model[s][a], c.inside) or v[s] >= reward[s][a] + expected(m.model[s][a], v)
            for s in states
            for a in range(len(m.model[s]))
        )
    )


def holds_for_a_sum(m: Network, p: Problem, c: Claim, start: Vector) -> bool:
    """Each y is its policy's visits, and v is a bound: with no discount, on the policies that are sure to end."""
    v, discount = c.v[0], 1 if must_end(p.kind) else p.discount
    return (
        all(flows.is_visits(m, discount, each.policy, start, each.y, each.rank) for each in c.lottery)
        and all(v[s] >= 0 for s in range(len(m.model)) if len(m.model[s]) == 0)
        and (
            holds_inside(m, p, c)
            if must_end(p.kind)
            else discount < 1 and dominates(p.model, priced(p, c), discount, v, v)
        )
    )


def meets(model: Model, p: Problem, c: Claim, visits: Table, value: Rational, v: Vector) -> bool:
    """The visits keep the limits, and their value is the bound μ·v plus λ·b."""
    n, costs = len(p.model), range(len(p.costs))
    limits = [signed(p.at_least[k], c.e * p.limits[k]) for k in costs]
    return (
        c.d > 0
        and c.e > 0
        and flows.is_law(p.initial, n)
        and all(
            c.prices[k] >= 0 and signed(p.at_least[k], total(model, visits, p.costs[k])) <= limits[k] for k in costs
        )
        and c.d * (signed(p.minimize, value) - inner(len(p.costs), c.prices, limits)) == c.e * inner(n, p.initial, v)
    )


def frequencies(model: Model, lottery: Sequence[Ticket]) -> list[list[Rational]]:
    """How often the lottery takes each action."""
    return [
        [sum([each.chance * each.y[s] * each.policy[s][a] for each in lottery]) for a in range(len(model[s]))]
        for s in range(len(model))
    ]


def check_plan(m: Network, p: Problem, c: Claim, start: Vector) -> Totals:
    """``check``, with a horizon."""
    ahead = flows.passage(m, p.discount, c.plan, start)
    value = total(m.model, ahead.visits, p.reward) + inner(len(m.model), ahead.last, p.final)
    v = [[signed(p.minimize, c.d) * x for x in p.final], *c.v]
    is_met = meets(m.model, p, c, ahead.visits, value, v[len(c.plan)])
    return Totals(holds_for_a_horizon(m, p, c, v) and is_met, ahead.visits, value)


def check_lottery(m: Network, p: Problem, c: Claim, start: Vector) -> Totals:
    """``check``, with none."""
    visits = frequencies(m.model, c.lottery)
    value = total(m.model, visits, p.reward)
    is_drawn = flows.is_law([each.chance for each in c.lottery], len(c.lottery))
    holds = holds_on_average(m, p, c, start) if is_average(p.kind) else holds_for_a_sum(m, p, c, start)
    return Totals(is_drawn and holds and meets(m.model, p, c, visits, value, c.v[0]), visits, value)


def check(m: Network, p: Problem, c: Claim) -> Totals:
    """Is the claim's plan or lottery the best that keeps the limits? m is the network of ``walked``."""
    start = [c.e * chance for chance in p.initial]
    return check_plan(m, p, c, start) if is_finite(p.kind) else check_lottery(m, p, c, start)


def forgets_its_start(p: Problem, c: Claim) -> bool:
    """Is an accepted average the same from every start? It is with one gain, and policies of one class each."""
    states = range(len(p.model))
    return (
        is_average(p.kind)
        and all(c.v[0][s] == c.v[0][0] for s in states)
        and all(
            sum([x.y[s] for s in states]) == c.e and flows.is_unichain(p.model, x.policy, x.rank) for x in c.lottery
        )
    )
