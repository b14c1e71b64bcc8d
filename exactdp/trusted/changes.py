"""The models that the kernel reads in place of the user's. States keep their numbers, and more may follow them."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import pairwise

from gmpy2 import mpq

from exactdp.kernel import durations
from exactdp.kernel.bellman import policy_model
from exactdp.kernel.durations import ByAction
from exactdp.kernel.model import Model, Rational
from exactdp.trusted.flat import Stored, V
from exactdp.trusted.naming import PAYOFF, Named

Chances = Mapping[int, Mapping[int, Fraction]]  # a policy: by state, the chance of each action that may be drawn


def padded(model: Model, size: int) -> Model:
    """With terminal states added, up to this many states."""
    return [*model, *[()] * (size - len(model))]


def redirected(model: Stored, to: Mapping[int, int], size: int) -> Stored:
    """Every outcome of a state s in ``to`` leads to the state ``to[s]``."""
    changed = list(padded(model.kernel_model, size))
    for s, t in to.items():
        changed[s] = [[(p, t, r) for p, _, r in action] for action in changed[s]]
    return Stored.of(changed)


def discounted_stays(model: Named, discounts: ByAction) -> Stored:
    """For a model of rates: a reward accrues during the stay, so it is discounted too, unless it is paid at once."""
    changed = list(model.kernel_model)
    for s, names in enumerate(model.action_names):
        if names != (PAYOFF,):
            lumps = [mpq(model.fixed_numbers[k]) for k in model.lumps[model.first_row[s] : model.first_row[s + 1]]]
            own = zip(changed[s], lumps, discounts[s])
            changed[s] = [[(p, t, lump + factor * (r - lump)) for p, t, r in action] for action, lump, factor in own]
    return Stored.of(changed, model.durations)


def leaking(model: Stored, discounts: ByAction, end: int) -> tuple[Stored, Rational]:
    """The same returns from one discount, the largest. An action that discounts by more may lead to the end."""
    largest = max([discount for own in discounts for discount in own], default=0)
    kept = [[mpq(discount) / largest if largest else 1 for discount in own] for own in discounts]
    return Stored.of(durations.leaking(model.kernel_model, kept, end)), largest


def following(model: Stored, policy: Chances) -> Stored:
    """Each of the policy's states has one action, to follow it. The other states keep their choice."""
    actions, chances = [], []
    for s, span in enumerate(pairwise(model.first_row)):
        rows = range(*span)
        drawn = policy.get(s, dict.fromkeys(range(len(rows)), 0))
        # It is proved that the actions which are never drawn play no part, so they aren't read.
        actions.append(
            [model.flat.action(row, model.fixed_numbers) if a in drawn else [] for a, row in enumerate(rows)]
        )
        chances.append([mpq(drawn[a]) if a in drawn else 0 for a in range(len(rows))])

    def where_given(followed: Sequence[V], free: Sequence[V]) -> list[V]:
        return [followed[s] if s in policy else free[s] for s in range(model.size)]

    times = where_given(durations.policy_times(model.durations, chances), model.durations) if model.times else None
    return Stored.of(where_given(policy_model(actions, chances), actions), times)
