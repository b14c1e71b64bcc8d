"""``exactdp solve`` and ``exactdp evaluate``."""

from typing import Annotated, Any

from exactdp.cli import inputs, loading, options
from exactdp.cli.judging import AuditOptions
from exactdp.cli.limits import LimitOptions, start
from exactdp.cli.options import Texts, option
from exactdp.cli.questions import QuestionOptions
from exactdp.cli.results import ResultOptions
from exactdp.model import MDP

Digits = Annotated[int | None, option("--digits", "N", "Give proved bounds, at most 10^-N apart.")]


def solve(
    source: loading.ModelOptions,
    *,
    question: QuestionOptions,
    limits: LimitOptions,
    digits: Digits = None,
    max_digits: options.MaxDigits = None,
    judging: AuditOptions,
    q_values: options.QValues = False,
    results: ResultOptions,
) -> None:
    """Find the optimal values and actions.

    The criterion is the discounted sum, unless --horizon, --average, --reach or --until chooses another.
    """
    from exactdp import criteria

    output = results.output(source, q_values=q_values)
    question.refuse_unused(source.discount)
    options.only_with("to an exact answer, without --digits", digits is None, q_values=q_values)
    is_limited = bool(limits.at_most or limits.at_least)
    options.only_with("with --at-most or --at-least", is_limited, **judging._asdict())
    options.only_with("to an answer with no limits", not is_limited, digits=digits, q_values=q_values)
    mdp, limit = source.load(), options.given(max_digits=max_digits)
    if is_limited:
        keywords = {**limits.keywords(mdp), **question.keywords(mdp), **limit}
        judging.show(_solve_within_limits(mdp, keywords, results, source), output)
        return
    mdp = mdp.replace(initial=start(mdp, limits.initial)) if limits.initial else mdp
    if digits is None:
        result: object = criteria.solve(mdp, **question.keywords(mdp), **limit)
    else:
        from exactdp.bounds import enclose

        result = enclose(mdp, digits, **question.keywords(mdp), **limit)
    results.save(result, source)
    output.show(result)


def _solve_within_limits(
    mdp: MDP, keywords: dict[str, Any], results: ResultOptions, source: loading.ModelOptions
) -> object:
    """Limits that can't be kept have a certificate too."""
    from exactdp.constraints import Infeasible, solve_constrained

    try:
        result = solve_constrained(mdp, **keywords)
    except Infeasible as proved:
        results.save(proved, source)
        raise
    results.save(result, source)
    return result


def evaluate(
    source: loading.ModelOptions,
    *,
    policy: Annotated[Texts, option("--policy", "POLICY", options.POLICY_FORMS)] = None,
    free: Annotated[
        Texts, option("--free", "NAME", "Keep a parameter, or the discount, as a symbol. May be repeated.")
    ] = None,
    question: QuestionOptions,
    digits: Digits = None,
    max_digits: options.MaxDigits = None,
    q_values: options.QValues = False,
    results: ResultOptions,
) -> None:
    """Find a policy's value, as numbers or in closed form.

    For example: exactdp evaluate robot --policy Deliver --free discount
    """
    from exactdp import evaluation

    output = results.output(source, q_values=q_values)
    question.refuse_unused(source.discount)
    options.only_with("to an exact answer, without --digits", digits is None, q_values=q_values, free=free)
    mdp = loading.freed(source.load(), free or [])
    given, limit = inputs.policy(mdp, "--policy", policy) or {}, options.given(max_digits=max_digits)
    if digits is None:
        result: object = evaluation.evaluate(mdp, given, **question.keywords(mdp), **limit)
    else:
        from exactdp.bounds import enclose

        result = enclose(mdp, digits, given, **question.keywords(mdp), **limit)
    results.save(result, source)
    output.show(result)
