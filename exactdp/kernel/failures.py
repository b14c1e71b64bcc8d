"""Where a claim fails, so that a refusal can name a state."""

from exactdp.kernel import discounted, durations, horizon, long_run, questions, reach, schedule, until
from exactdp.kernel.questions import Claim, Problem


def fails_in_a_sum(p: Problem, c: Claim) -> list[int]:
    """The states in which some stage of a horizon fails."""
    after = [discounted.future(p.discount, x, c.d) for x in c.x]
    return [
        s
        for s in range(len(p.final))
        if c.x[0][s] != c.d * p.final[s]
        or not all(
            horizon.holds_at(p.steps[k], p.minimize, c.policies[k], c.x[k + 1], after[k], s)
            for k in range(len(p.steps))
        )
    ]


def fails_in_time(p: Problem, c: Claim) -> list[int]:
    """Likewise, for the probability of the goal."""
    return [
        s
        for s in range(len(p.goal))
        if c.x[0][s] != (c.d if p.goal[s] else 0)
        or not all(
            schedule.reach_holds_at(
                p.steps[k], p.goal[s] or p.avoid[s], p.minimize, c.policies[k][s], c.x[k + 1][s], c.x[k], s
            )
            for k in range(len(p.steps))
        )
    ]


def holds_at(p: Problem, c: Claim, f: discounted.Future, s: int) -> bool:
    """With no horizon, what the checker asks of one state."""
    policy = c.policies[0]
    if p.kind == questions.DISCOUNTED:
        return discounted.holds_at(p.model, p.minimize, policy, c.x[0], f, s)
    if p.kind == questions.REACH:
        return reach.holds_at(p.model, p.goal, p.avoid, p.minimize, policy, questions.chances(c, 0), s)
    if p.kind == questions.UNTIL:
        return until.holds_at(p.model, p.goal, p.minimize, policy, questions.sums(c), s)
    if p.kind == questions.AVERAGE_OVER_TIME:
        return durations.rate_holds_at(p.model, p.by_action, p.minimize, policy, questions.rates(c), s)
    if p.kind == questions.DISCOUNTED_BY_ACTION:
        return durations.discounted_holds_at(p.model, p.by_action, p.minimize, policy, c.x[0], c.d, s)
    return long_run.holds_at(p.model, p.minimize, policy, questions.expansion(c), s)


def failing(p: Problem, c: Claim) -> list[int]:
    """The states in which the claim fails."""
    if p.kind == questions.HORIZON:
        return fails_in_a_sum(p, c)
    if p.kind == questions.REACH_WITHIN:
        return fails_in_time(p, c)
    f = discounted.future(p.discount, c.x[0], c.d)
    return [s for s in range(len(p.model.rows)) if not holds_at(p, c, f, s)]
