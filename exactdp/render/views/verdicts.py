"""What an accepted certificate proves."""

from typing import Any

from exactdp.bounds import Enclosure
from exactdp.chains.results import ChainResult
from exactdp.constraints import ConstrainedSolution, Infeasible, TradeOff
from exactdp.criteria import Solution
from exactdp.criteria.evaluation import Evaluation
from exactdp.model.policies import Plan
from exactdp.model.stages import steps_of
from exactdp.numbers import counted
from exactdp.render.views import common, enclosures

Verified = Solution | Evaluation | Enclosure | ChainResult | ConstrainedSolution | TradeOff | Infeasible


def _given(result: Any) -> str:
    """Which policy the claim is about, wherever there is a choice."""
    followed, mdp = result.certificate.followed, result.mdp
    policies = list(followed) if isinstance(followed, Plan) else [followed]
    choices = [
        "; ".join(f"{s}: {common.choice(own)}" for s, own in policy.named(step).items() if len(step.actions(s)) > 1)
        for policy, step in zip(policies, steps_of(mdp, len(policies)))
    ]
    if not any(choices):
        return "There is no choice to make."
    return f"It is that of this policy, which need not be optimal. {'. Then '.join(x or 'no choice' for x in choices)}."


def _claim(result: Verified, most: int) -> tuple[str, str]:
    """What is proved, and a sentence on the policy."""
    if isinstance(result, Enclosure):
        claim = f"bounds, at most 1e-{result.digits} apart, on {enclosures.subject(result, most)}, in every state"
        return claim, "The policy's own value lies within them too." if result.followed is None else _given(result)
    if isinstance(result, Evaluation):
        return f"the {result.criterion.quantity(result.mdp, most)}, in every state", _given(result)
    if isinstance(result, ChainResult):
        return f"the {result.quantity(most)}", _given(result)
    if isinstance(result, Infeasible):
        return f"the {result.closest.optimum(most)}", f"So {result.cause}"
    if isinstance(result, ConstrainedSolution):
        return f"the {result.optimum(most)}", "The policy attains it, and no other that keeps the limits does better."
    if isinstance(result, TradeOff):
        return f"the {result.optimum(most)}", f"Its {counted(len(result.corners), 'corner')} settle every limit."
    optimum = result.criterion.optimum(result.mdp, most)
    return f"the {optimum}, in every state", "The policy attains it, and no other does better."


def verdict(result: Verified, model: str, flags: str) -> list[str]:
    """Sentences that state the whole claim: the model, the options that changed it, and the question."""
    claim, policy = _claim(result, result.mdp.numbered.size)
    return [
        *common.accepted(model, flags, len(result.mdp.states)),
        f"Proved: {claim}.",
        f"        {policy}",
        *common.notes(getattr(result, "notes", ())),
    ]
