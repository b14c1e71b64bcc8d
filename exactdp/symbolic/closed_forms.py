"""A policy's value as a function of every free parameter."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, Unpack

from exactdp.algorithms.arguments import chances_with_symbols
from exactdp.criteria import Question
from exactdp.criteria.questions import for_plan
from exactdp.display import Displayable
from exactdp.errors import InvalidArgument, error_context, quoted
from exactdp.model import MDP, ActionName, FrozenMap, State
from exactdp.model.parameters import Formula
from exactdp.model.policies import GivenPolicy, Plan, Policy
from exactdp.numbers import Expression, read_formula
from exactdp.symbolic.equations import SymbolicModel, SymbolicPolicy, symbols_of
from exactdp.symbolic.export import Expr, expression, value_expression
from exactdp.symbolic.questions import SymbolicQuestion
from exactdp.symbolic.values import at_the_horizon, backed_up, for_ever
from exactdp.symbolic.work import Meter


class ClosedForms(FrozenMap[Expr], Displayable):
    """A policy's value in each state, as a function of the parameters ``names``."""

    mdp: MDP
    question: SymbolicQuestion
    policy: Mapping[State, Mapping[ActionName, Formula]]  # of a plan, the first step's
    names: Sequence[str]
    bias: Mapping[State, Expr] | None  # for average reward, where the values are the gains

    def __reduce__(self) -> tuple[Any, ...]:
        return ClosedForms, (dict(self),), vars(self)


def closed_form(mdp: MDP, policy: GivenPolicy, **keywords: Unpack[Question]) -> ClosedForms:
    """Each state's value under a policy, in lowest terms and in factors. The policy's chances may hold symbols too.

    With no discount and no horizon it holds wherever no probability with a parameter in it is 0, and may be ±∞.

    >>> closed_form(MDP({"s": {"stay": ("r", {"s": 1})}}, "g", parameters={"r": None, "g": None}), {})["s"]
    r/(1 - g)
    """
    question = SymbolicQuestion.read(mdp, for_plan(policy, keywords))
    criterion, numbered = question.criterion, mdp.numbered
    given = list(policy) if isinstance(policy, Plan) else [policy]
    read = [_read_policy(mdp, each) for each in given]
    plain = [stand_in for _, stand_in in read]
    criterion.read_policy(mdp, Plan(plain) if isinstance(policy, Plan) else plain[0])  # a plan must fit the horizon
    policies = [chances for chances, _ in read]
    formulas = [x for each in policies for own in each for x in own.values() if isinstance(x, Expression)]
    names = [*mdp.free_parameters, *sorted({name for x in formulas for name in x.names} - mdp.parameters.keys())]
    if not names:
        raise InvalidArgument("the model has no free parameter.", "Free one with mdp.replace(parameters={name: None}).")
    model, symbols, meter = SymbolicModel(question, names), symbols_of(mdp, names, formulas), Meter()
    for s, own in (row for each in policies for row in enumerate(each) if row[1]):
        chances = [model.field.of(chance, mdp.parameters) for chance in own.values()]
        model.check_row(f"policy, state {quoted(mdp.states[s])}", chances)

    if criterion.horizon is None:
        values = for_ever(model, policies[0], meter)
    else:
        values = at_the_horizon(model)
        for k in meter.steps(criterion.horizon):
            values = backed_up(values, policies[(-1 - k) % len(policies)], meter)
    worths, bias = values.worths(), None
    if criterion.has_bias:
        forms = ClosedForms(numbered.by_state(lambda s: expression(worths[s].gain, symbols)))
        bias = numbered.by_state(lambda s: expression(worths[s].finite, symbols))
    else:
        forms = ClosedForms(numbered.by_state(lambda s: value_expression(worths[s], symbols, None)))
    first = policies[0] if policies else [{}] * numbered.size
    taken = numbered.by_acting_state(lambda s: FrozenMap((numbered.action_names[s][a], p) for a, p in first[s].items()))
    vars(forms).update(mdp=mdp, question=question, policy=taken, names=names, bias=bias)
    return forms


def _read_policy(mdp: MDP, given: Any) -> tuple[SymbolicPolicy, Policy]:
    """The chances, and the same policy with a plain action wherever they hold a symbol."""
    written: dict[int, dict[int, Formula]] = {}
    for s, entry in chances_with_symbols(mdp, given).items():
        with error_context(f"policy, state {quoted(mdp.states[s])}"):
            chances = {mdp.numbered.action_index(s, action): read_formula(chance) for action, chance in entry.items()}
        written[s] = {a: chance for a, chance in sorted(chances.items()) if chance != 0}
    stand_ins = {mdp.states[s]: mdp.numbered.action_names[s][0] for s in written}
    plain = Policy.read(mdp, {**given, **stand_ins} if written else given)
    actions = mdp.numbered.action_names
    return [written.get(s) or plain.get(s) or ({0: Fraction(1)} if own else {}) for s, own in enumerate(actions)], plain
