"""Where a claim fails, so that a refusal can name a state."""

from collections.abc import Sequence

from exactdp.kernel import discounted, durations, horizon, long_run, questions, reach, schedule, until
from exactdp.kernel.discounted import Future
from exactdp.kernel.questions import Claim, Problem


def futures(p: Problem, c: Claim) -> list[Future]:
    """The discounted values of each stage."""
    return [discounted.future(p.discount, x, c.d) for x in c.x]


def holds_at(p: Problem, c: Claim, after: Sequence[Future], s: int) -> bool:
    """What ``questions.accepts`` asks of one state, at every stage."""
    if p.kind == questions.HORIZON:
        return c.x[0][s] == c.d * p.final[s] and all(
            horizon.holds_at(p.steps[k], p.minimize, c.policies[k], c.x[k + 1], after[k], s)
            for k in range(len(p.steps))
        )
    if p.kind == questions.REACH_WITHIN:
        settled = p.goal[s] or p.avoid[s]
        return c.x[0][s] == (c.d if p.goal[s] else 0) and all(
            schedule.reach_holds_at(p.steps[k], settled, p.minimize, c.policies[k][s], c.x[k + 1][s], c.x[k], s)
            for k in range(len(p.steps))
        )
    policy = c.policies[0]
    if p.kind == questions.DISCOUNTED:
        return discounted.holds_at(p.model, p.minimize, policy, c.x[0], after[0], s)
    if p.kind == questions.REACH:
        return reach.holds_at(p.model, p.goal, p.avoid, p.minimize, policy, questions.chances(c, 0), s)
    if p.kind == questions.UNTIL:
        return until.holds_at(p.model, p.goal, p.minimize, policy, questions.sums(c), s)
    if p.kind == questions.AVERAGE_OVER_TIME:
        return durations.rate_holds_at(p.model, p.by_action, p.minimize, policy, questions.rates(c), s)
    if p.kind == questions.DISCOUNTED_BY_ACTION:
        return durations.discounted_holds_at(p.model, p.by_action, p.minimize, policy, c.x[0], c.d, s)
    return long_run.holds_at(p.model, p.minimize, policy, questions.expansion(c), s)


def size(p: Problem) -> int:
    """The number of states. A horizon of 0 has no model to count them in."""
    if p.kind == questions.HORIZON:
        return len(p.final)
    return len(p.goal) if p.kind == questions.REACH_WITHIN else len(p.model.rows)


def failing(p: Problem, c: Claim) -> list[int]:
    """The states in which the claim fails."""
    after = futures(p, c)
    return [s for s in range(size(p)) if not holds_at(p, c, after, s)]
