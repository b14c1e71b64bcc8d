"""What the questions about a policy's chain share: reading and checking the policy and the start."""

from typing import NamedTuple

from exactdp.criteria import Criterion, Question, answer, read_question
from exactdp.criteria.questions import for_plan
from exactdp.errors import InvalidArgument, Rejected
from exactdp.model import MDP, FrozenMap
from exactdp.model.mdp import initial_chances, require_stationary
from exactdp.model.numbered import NO_REWARD
from exactdp.model.policies import Plan, Policy
from exactdp.model.stages import steps_of
from exactdp.numbers import counted, for_kernel
from exactdp.trusted.flows import Flow, Start

GIVE_A_START = "Give initial= (--initial) a state, or the chance of each."


class Followed(NamedTuple):
    """A policy or a plan, with a note on it if it wasn't given."""

    policy: Policy | Plan
    notes: tuple[str, ...] = ()


def has_choice(mdp: MDP) -> bool:
    """Is this more than a Markov chain?"""
    return any(len(own) > 1 for step in steps_of(mdp, 1) for own in step.numbered.action_names)


def with_any_reward(mdp: MDP) -> MDP:
    """The model, of which any question can be read: where a policy goes doesn't depend on what it earns."""
    return mdp if mdp.numbered.has_reward else mdp.replace(reward=NO_REWARD)


def read_question_of(mdp: MDP, policy: object, question: Question) -> Criterion:
    """The criterion. Where there is no policy to find, a model with no discount is followed until it ends."""
    if policy is not None or not has_choice(mdp):
        mdp = with_any_reward(mdp)
        mdp = mdp.replace(discount=1) if mdp.discount is None and mdp.discount_rate is None else mdp
    return read_question(mdp, **for_plan(policy, question))


def read_followed(mdp: MDP, given: object, steps: int | None = None, optimum: Criterion | None = None) -> Followed:
    """The given policy, a chain's only one, or else the optimal one. It is a plan only if there are ``steps``.

    Unless ``optimum`` says otherwise, that is for the model's discount, or on average if it has none.
    """
    notes: tuple[str, ...] = ()
    if steps is None:
        require_stationary(mdp)
    if given is None and has_choice(mdp):
        on_average = mdp.discount is None and mdp.discount_rate is None and not mdp.steps
        best = answer(mdp, optimum or read_question(mdp, average=on_average))
        given = best.plan if best.stages else best.policy
        ties = any(len(tied) > 1 for stage in best.stages or [best] for tied in stage.optimal_actions.values())
        others = " Some actions tie, and another optimal policy may go elsewhere." * ties
        notes = (f"The policy is the one that solve gives for the {best.criterion.optimum(mdp)}.{others}",)
    given = {} if given is None else given
    if steps is not None and (isinstance(given, Plan) or mdp.steps):
        if steps > len(mdp.steps) > 0:
            data = counted(len(mdp.steps), "step")
            raise InvalidArgument(f"steps is {steps:,}, and the model has data for {data}.", "Ask for no more.")
        return Followed(Plan.read(mdp, Plan(given[:steps]) if isinstance(given, Plan) else given, steps), notes)
    try:
        return Followed(Policy.read(mdp, given), notes)
    except InvalidArgument as error:
        if not has_choice(mdp):
            error.fix = "A chain needs no policy. Give a start as initial=, and a number of steps as steps=."
        raise


def read_start(mdp: MDP, initial: object) -> Start | None:
    """The start that is given, or else the model's."""
    chances = initial_chances(mdp, mdp.states[0] if initial is None and len(mdp.states) == 1 else initial)
    return None if chances is None else FrozenMap(chances)


def required_start(start: Start | None) -> Start:
    """The start, for a question that can't do without one."""
    if start is None:
        raise InvalidArgument(
            "the answer depends on where the process starts, and the model doesn't say.", GIVE_A_START
        )
    return start


def may_end(mdp: MDP) -> bool:
    """Is END among the places where probability goes? A terminal state's payoff doesn't count."""
    end, numbered = len(mdp.states), mdp.numbered
    actions = (action for s in numbered.acting.values() for action in numbered.kernel_model[s])
    return numbered.size > end and any(t == end and p for action in actions for p, t, _ in action)


def _is_law(chances: Start) -> bool:
    return sum(for_kernel(chances.values())) == 1 and min(chances.values()) >= 0


def checked_start(mdp: MDP, start: Start | None) -> Start | None:
    """A copy of a certificate's start, if it is a distribution over the model's states."""
    if start is None:
        return None
    if not (_is_law(start) and set(start) <= set(range(len(mdp.states)))):
        raise Rejected("the certificate's start is not a distribution over the model's states.", "It was altered.")
    return FrozenMap(start)


def require_chances(followed: Policy | Plan) -> None:
    """Refuse a certificate's policy unless it has a distribution in each state, even where nothing rests on it."""
    policies = followed if isinstance(followed, Plan) else [followed]
    draws = {id(own): own for policy in policies for own in policy.values()}
    if not all(map(_is_law, draws.values())):
        raise Rejected("the chances of the certificate's policy don't sum to 1.", "It was altered.")


def admitted(mdp: MDP, flow: Flow | None) -> Flow:
    """A copy of a certificate's flow, which it can't do without."""
    return (flow or Flow((), (), (), 0)).admitted(len(mdp.states) + 1)
