"""The variance of a return whose mean the kernel has accepted, in a model with one action in each state."""

from fractions import Fraction
from functools import cache
from itertools import cycle, islice

from exactdp.kernel import variance
from exactdp.kernel.variance import Chain, Spread
from exactdp.trusted.answers import Answer
from exactdp.trusted.conversion import Quotients, for_kernel, to_fraction
from exactdp.trusted.flat import Stored
from exactdp.trusted.flows import require


def chain_of(mean: Answer, model: Stored) -> Chain:
    """The one action of each state. A terminal state waits, unpaid, and so does one of the goal."""
    require(all(len(own) <= 1 for own in model.kernel_model))
    goal = mean.posed.problem.goal
    return [own[0] if own and not goal[s] else [(1, s, 0)] for s, own in enumerate(model.kernel_model)]


def steps_of(mean: Answer) -> list[Chain]:
    """With a horizon, the chains with 1 to N steps to go."""
    return list(map(cache(lambda model: chain_of(mean, model)), islice(cycle(mean.posed.models[::-1]), mean.k)))


def over_horizon(mean: Answer) -> dict[int, Fraction]:
    """The variance from each state."""
    problem = mean.posed.problem
    return dict(enumerate(map(to_fraction, variance.moments(steps_of(mean), problem.discount, problem.final).variance)))


def for_ever(mean: Answer, evidence: Spread) -> dict[int, Fraction]:
    """The variance from each state that the evidence doesn't leave out."""
    (model,), (d, e, *rank) = mean.posed.models, for_kernel([evidence.d, evidence.e, *evidence.rank], integers=True)
    c = Spread(for_kernel(evidence.x), d, for_kernel(evidence.w), e, rank)
    require(variance.accepts(chain_of(mean, model), mean.posed.problem.discount, c))
    settled = [s for s in range(model.size) if rank[s] >= 0]
    require(all(isinstance(mean.value_at(s), Fraction) for s in settled))
    return dict(zip(settled, map(Quotients(c.w, e * d * d).at, settled)))
