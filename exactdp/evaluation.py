"""The value of a given policy: numbers from the solvers, or closed forms where parameters are free."""

from typing import Unpack, cast

from exactdp.algorithms.arguments import chances_with_symbols
from exactdp.criteria import MAX_DIGITS
from exactdp.criteria.evaluation import Evaluation, policy_values
from exactdp.criteria.questions import Details
from exactdp.model import MDP
from exactdp.model.policies import GivenPolicy, Plan
from exactdp.model.stages import Models, as_model
from exactdp.numbers import Expression


def evaluate(
    mdp: Models,
    policy: GivenPolicy | None = None,
    horizon: int | None = None,
    *,
    max_digits: int = MAX_DIGITS,
    **question: Unpack[Details],
) -> Evaluation:
    """The value of a deterministic or a random policy, or of a plan, in each state, under any criterion.

    A Markov chain needs no policy.
    While the model has free parameters, or the policy's chances hold SymPy symbols, the values are closed forms.

    >>> coin = MDP({"s": {"win": (1, {"s": 1}), "lose": (0, {"s": 1})}}, discount="1/2")
    >>> evaluate(coin, {"s": "win"}), evaluate(coin, {"s": {"win": 0.25, "lose": 0.75}}, average=True)
    ({'s': Fraction(2, 1)}, {'s': Fraction(1, 4)})
    """
    mdp, policy = as_model(mdp), {} if policy is None else policy
    if _has_symbols(mdp, policy, question):
        from exactdp.symbolic import closed_form

        return cast(Evaluation, closed_form(mdp, policy, horizon=horizon, **question))
    return policy_values(mdp, policy, horizon=horizon, max_digits=max_digits, **question)


def _has_symbols(mdp: MDP, policy: GivenPolicy, question: Details) -> bool:
    """A free discount counts only in the questions where it plays a part."""
    is_sum = not any(x is not None and x is not False for name, x in question.items() if name != "terminal_values")
    if mdp.free_parameters and (is_sum or any(isinstance(x, Expression) for x in mdp.numbered.numbers)):
        return True
    return any(chances_with_symbols(mdp, each) for each in (policy if isinstance(policy, Plan) else [policy]))
