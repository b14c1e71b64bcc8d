"""Every question about an optimum: one check of its answer, and one way to read that answer.

With a horizon, k is the number of steps to go. With none it is 0.
"""

from collections.abc import Sequence
from typing import NamedTuple

from exactdp.kernel import discounted, durations, horizon, long_run, reach, schedule, until
from exactdp.kernel.durations import ByAction, Rates
from exactdp.kernel.gaps import ties
from exactdp.kernel.long_run import Expansion
from exactdp.kernel.model import Policy, Ratio, Rational, Vector
from exactdp.kernel.reach import Chances
from exactdp.kernel.scaling import Scaled, dot
from exactdp.kernel.schedule import Stages
from exactdp.kernel.until import Sums

DISCOUNTED = 0  # the sum of the rewards, at a discount below 1
TOTAL = 1  # its limit as the discount rises to 1
AVERAGE = 2  # the reward per step
REACH = 3  # the probability of the goal
UNTIL = 4  # the sum until the goal
HORIZON = 5  # the sum of a number of steps
REACH_WITHIN = 6  # the probability of the goal in a number of steps
AVERAGE_OVER_TIME = 7  # the reward per unit of time
DISCOUNTED_BY_ACTION = 8  # the sum, where each action has its own discount


class Problem(NamedTuple):
    """A model and a question. Each kind of question ignores the fields that it has no use for."""

    kind: int
    minimize: bool
    model: Scaled  # with a horizon, that of the first step
    steps: Sequence[Scaled]  # with a horizon, steps[k] is the model with k + 1 steps to go
    discount: Rational
    final: Vector  # the terminal values
    goal: Sequence[bool]
    avoid: Sequence[bool]
    by_action: ByAction  # the times for an average, and otherwise the discounts


class Claim(NamedTuple):
    """An answer with its evidence. All values are to be divided by d."""

    policies: Sequence[Policy]  # one; with a horizon, policies[k] is for k + 1 steps to go
    x: Sequence[Vector]  # x[k] holds the values, or the gains
    d: int
    bias: Vector
    next_term: Vector
    rank: Sequence[int]
    infinite: Sequence[bool]


def expansion(c: Claim) -> Expansion:
    """The claim, for average reward or discount 1."""
    return Expansion(c.x[0], c.bias, c.next_term, c.d)


def rates(c: Claim) -> Rates:
    """The claim, for the reward per unit of time."""
    return Rates(c.x[0], c.bias, c.d)


def chances(c: Claim, k: int) -> Chances:
    """The claim, for the probability of a goal."""
    return Chances(c.x[k], c.d, c.rank)


def sums(c: Claim) -> Sums:
    """The claim, for the sum until a goal."""
    return Sums(c.x[0], c.d, c.infinite, c.rank)


def accepts(p: Problem, c: Claim) -> bool:
    """Are the claim's values the optimum, and its policies optimal?"""
    if p.kind == HORIZON:
        return schedule.accepts_sum(p.steps, p.discount, p.minimize, p.final, Stages(c.policies, c.x, c.d))
    if p.kind == REACH_WITHIN:
        return schedule.accepts_reach(p.steps, p.goal, p.avoid, p.minimize, Stages(c.policies, c.x, c.d))
    policy = c.policies[0]
    if p.kind == DISCOUNTED:
        return discounted.accepts(p.model, p.discount, p.minimize, policy, c.x[0], c.d)
    if p.kind in [TOTAL, AVERAGE]:
        return long_run.accepts(p.model, p.minimize, policy, expansion(c))
    if p.kind == REACH:
        return reach.accepts(p.model, p.goal, p.avoid, p.minimize, policy, chances(c, 0))
    if p.kind == UNTIL:
        return until.accepts(p.model, p.goal, p.minimize, policy, sums(c))
    if p.kind == AVERAGE_OVER_TIME:
        return durations.accepts_rate(p.model, p.by_action, p.minimize, policy, rates(c))
    return p.kind == DISCOUNTED_BY_ACTION and durations.accepts_discounted(
        p.model, p.by_action, p.minimize, policy, c.x[0], c.d
    )


def value(p: Problem, c: Claim, k: int, s: int) -> Ratio:
    """V(s)."""
    if p.kind == TOTAL:
        return long_run.total_value(expansion(c), s)
    return until.value(sums(c), s) if p.kind == UNTIL else (c.x[k][s], c.d)


def mean(p: Problem, c: Claim, k: int, start: Sequence[tuple[Rational, int]]) -> Ratio:
    """The value of starting in each of these states with its chance. Unbounded gains and losses may cancel."""
    total: Rational = sum([chance * c.x[k][s] for chance, s in start])
    if p.kind == TOTAL:
        return (total, 0) if total != 0 else (sum([chance * c.bias[s] for chance, s in start]), c.d)
    return (1, 0) if p.kind == UNTIL and any([chance > 0 and c.infinite[s] for chance, s in start]) else (total, c.d)


def relative_q_values(p: Problem, c: Claim, s: int) -> list[Ratio]:
    """In the long run, what each action earns with the next bias."""
    rows = p.model.rows[s]
    if p.kind == AVERAGE_OVER_TIME:
        return [durations.relative_q_value(rows[a], p.by_action[s][a], rates(c), s) for a in range(len(rows))]
    return [long_run.relative_q_value(row, expansion(c)) for row in rows]


def q_values(p: Problem, c: Claim, k: int, s: int) -> list[Ratio]:
    """Q(s, ·): the value of one step in the problem's model, after which the claim's values follow."""
    if p.kind == HORIZON:
        return discounted.q_values(p.steps[k - 1], p.discount, c.x[k - 1], c.d, s)
    if p.kind == REACH_WITHIN:
        return reach.q_values(p.steps[k - 1], p.goal, p.avoid, chances(c, k - 1), s)
    if p.kind == DISCOUNTED:
        return discounted.q_values(p.model, p.discount, c.x[0], c.d, s)
    if p.kind == REACH:
        return reach.q_values(p.model, p.goal, p.avoid, chances(c, 0), s)
    rows = p.model.rows[s]
    if p.kind == TOTAL:
        return [long_run.total_q_value(row, expansion(c)) for row in rows]
    if p.kind == UNTIL:
        return [until.q_value(row, p.goal, sums(c), s) for row in rows]
    if p.kind == DISCOUNTED_BY_ACTION:
        return [durations.q_value(rows[a], p.by_action[s][a], c.x[0], c.d) for a in range(len(rows))]
    return relative_q_values(p, c, s)


def is_below(a: Ratio, b: Ratio) -> bool:
    """a < b, where either may be infinite. Only their signs tell −∞ from +∞."""
    return a[0] < 0 < b[0] or a[0] * b[1] < b[0] * a[1]


def beats(a: Ratio, b: Ratio, minimize: bool) -> bool:
    """Is a strictly better than b?"""
    return is_below(a, b) if minimize else is_below(b, a)


def best_among(actions: Sequence[int], q: Sequence[Ratio], minimize: bool) -> list[int]:
    """Those of the actions whose q none of the others beats."""
    top: Ratio = (1, 0) if minimize else (-1, 0)
    for a in actions:
        top = q[a] if beats(q[a], top, minimize) else top
    return [b for b in actions if not beats(top, q[b], minimize)]


def greedy_actions(p: Problem, c: Claim, k: int, s: int) -> list[int]:
    """The actions that are best by ``q_values``. In the long run the next gain counts first, and then the bias."""
    if p.kind in [TOTAL, AVERAGE, AVERAGE_OVER_TIME]:
        gains: list[Ratio] = [(dot(terms, c.x[0]), scale) for scale, _, terms in p.model.rows[s]]
        return best_among(best_among(range(len(gains)), gains, p.minimize), relative_q_values(p, c, s), p.minimize)
    q = q_values(p, c, k, s)
    return best_among(range(len(q)), q, p.minimize)


def optimal_actions(p: Problem, c: Claim, k: int, s: int) -> list[int]:
    """``greedy_actions`` of an accepted claim. Where it can, it looks for ties with V(s), which is much faster."""
    if p.kind == HORIZON:
        return horizon.optimal_actions(p.steps[k - 1], p.discount, c.x[k], c.x[k - 1], c.d, s)
    if p.kind == DISCOUNTED:
        return discounted.optimal_actions(p.model, p.discount, c.x[0], c.d, s)
    if p.kind in [TOTAL, AVERAGE]:
        return long_run.optimal_actions(p.model, expansion(c), s)
    if p.kind == REACH:
        return reach.optimal_actions(p.model, p.goal, p.avoid, chances(c, 0), s)
    if p.kind == UNTIL:
        return until.optimal_actions(p.model, p.goal, sums(c), s)
    if p.kind == AVERAGE_OVER_TIME:
        return ties(durations.rate_gaps(p.model, p.by_action, rates(c), s))
    if p.kind == DISCOUNTED_BY_ACTION:
        return ties(durations.discounted_gaps(p.model, p.by_action, c.x[0], c.d, s))
    return greedy_actions(p, c, k, s)
