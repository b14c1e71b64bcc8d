"""Ever tighter bounds on an answer, from the cheapest to the exact one."""

from collections.abc import Iterator
from typing import Any

from exactdp.bounds.bracket import Bracket, Exact, has_bounds
from exactdp.criteria import MAX_DIGITS, Criterion, answer
from exactdp.criteria.evaluation import follow
from exactdp.engine import limits
from exactdp.errors import TooLarge
from exactdp.model import MDP
from exactdp.model.policies import Plan, Policy
from exactdp.trusted.flat import Stored

_FEW_OUTCOMES = 2_000
_LONG_BITS = 1_500
_DIGITS_A_STAGE = 20  # that each state's bounds count towards the limit
_STATES_A_STAGE = 50  # added to the model's own, since even a tiny stage takes time


def is_small(mdp: MDP) -> bool:
    """Is the exact answer likely to be there before NumPy could be imported?"""
    return mdp.numbered.size <= limits.SMALL and mdp.numbered.outcome_count <= _FEW_OUTCOMES


def digits_of_stages(mdp: MDP, criterion: Criterion) -> int:
    """What the bounds of a horizon's stages count towards the limit."""
    return (mdp.numbered.size + _STATES_A_STAGE) * (criterion.horizon or 0) * _DIGITS_A_STAGE


def tightening(
    mdp: MDP,
    criterion: Criterion,
    policy: Policy | Plan | Stored | None = None,
    *,
    values: Any = None,
    actions: Any = None,
    q_values: bool = False,
    bits: int | None = None,
    max_digits: int = MAX_DIGITS,
) -> Iterator[Bracket]:
    """Brackets of the optimum, or of a policy's value. The last is exact, or else ``TooLarge`` is raised.

    A policy may be stored as its odds. ``values`` and ``actions``, by state, are a first guess. ``q_values`` tightens
    those of all actions, and not only of the best. With ``bits``, the second bracket aims at a width of 2^-bits.
    """
    criterion.require_fit(mdp)
    refusal = None
    if is_small(mdp) or (bits or 0) > _LONG_BITS:
        # Long bounds take quadratic time, so an exact answer that is not much longer comes sooner.
        limit = max_digits if is_small(mdp) else min(max_digits, mdp.numbered.size * (bits or 0))
        try:
            yield _exact(mdp, criterion, policy, limit)
            return
        except TooLarge as error:
            refusal = error if limit == max_digits else None
    stages = digits_of_stages(mdp, criterion)
    if has_bounds(mdp, criterion, policy) and not _leaves_a_choice(mdp, policy) and stages <= max_digits:
        import numpy as np

        from exactdp.bounds.claims import brackets
        from exactdp.bounds.setting import Setting

        assert not isinstance(policy, Plan)
        guess = [x if x is None else np.pad(x, (0, mdp.numbered.size - len(x))) for x in (values, actions)]
        yield from brackets(Setting(mdp, criterion, policy), (guess[0], guess[1]), bits, q_values)
    if refusal is not None:
        raise refusal
    yield _exact(mdp, criterion, policy, max_digits)


def _leaves_a_choice(mdp: MDP, policy: object) -> bool:
    names = mdp.numbered.action_names
    return isinstance(policy, Policy) and any(len(own) > 1 and s not in policy for s, own in enumerate(names))


def _exact(mdp: MDP, criterion: Criterion, policy: Policy | Plan | Stored | None, max_digits: int) -> Exact:
    if policy is None:
        return Exact(mdp, criterion, None, answer(mdp, criterion, max_digits))
    if isinstance(policy, Stored):
        from exactdp.bounds.tables import policy_of

        policy = policy_of(policy)
    return Exact(mdp, criterion, policy, follow(mdp, criterion, policy, max_digits))
