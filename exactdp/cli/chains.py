"""``exactdp chain`` and ``exactdp trade-off``."""

from typing import Annotated, Any

from exactdp.cli import inputs, loading, options
from exactdp.cli.judging import AuditOptions
from exactdp.cli.limits import Initial, start
from exactdp.cli.options import Text, Texts, option
from exactdp.cli.questions import QuestionOptions
from exactdp.cli.results import ResultOptions
from exactdp.errors import InvalidArgument


def chain(
    source: loading.ModelOptions,
    *,
    steps: Annotated[int | None, option("--steps", "N", "The probability of each state after N steps.")] = None,
    classes: Annotated[bool, option("--classes", None, "The classes of states, and their periods.")] = False,
    passage: Annotated[Texts, option("--passage", "GOAL", "The expected steps until the next visit to GOAL.")] = None,
    occupancy: Annotated[bool, option("--occupancy", None, "How often each action is taken.")] = False,
    variance: Annotated[
        bool, option("--variance", None, "The mean and the variance of the return, or of a --passage.")
    ] = False,
    initial: Initial = None,
    policy: Annotated[
        Texts, option("--policy", "POLICY", f"By default the optimal one. {options.POLICY_FORMS}")
    ] = None,
    question: QuestionOptions,
    max_digits: options.MaxDigits = None,
    judging: AuditOptions,
    results: ResultOptions,
) -> None:
    """Show where a chain or a policy goes.

    By default, this is each state's share of time in the long run. For example: exactdp chain weather --steps 2
    """
    from exactdp import chains, criteria
    from exactdp.chains.following import has_choice

    output = results.output(source)
    question.refuse_unused(source.discount)
    options.at_most_one(
        steps=steps, classes=classes, passage=passage, occupancy=occupancy, variance=variance and not passage
    )
    options.only_with("to a distribution or an occupancy", not (classes or passage or variance), initial=initial)
    options.only_with("without --classes and --variance", not (classes or variance), certificate=results.certificate)
    mdp, limit = source.load(), options.given(max_digits=max_digits)
    followed: Any = inputs.policy(mdp, "--policy", policy)
    if (asked := options.given(**question._asdict())) and not (occupancy or (variance and not passage)):
        if question.horizon is not None and steps is None:
            raise InvalidArgument("--horizon asks for no distribution.", "Give --steps N, --occupancy or --variance.")
        if followed is None and has_choice(mdp):
            best = criteria.solve(mdp, **question.keywords(mdp), **limit)
            followed = best.plan if best.stages else best.policy
        elif question.reach or question.until:
            verb = "solve" if followed is None else "evaluate"
            fix = f"Use exactdp {verb} for the chance of a goal or the sum until it, or --passage GOAL for its steps."
            raise InvalidArgument(f"{'--reach' if question.reach else '--until'} asks for no distribution.", fix)
        elif asked != {"average": True} or steps is not None or classes or passage:
            options.only_with("with --occupancy or --variance, or to find the optimal policy", False, **asked)
    if classes:
        result: Any = chains.classes(mdp, followed)
    elif passage:
        result = chains.passage_times(mdp, ",".join(passage), followed, **limit)
        result = result.variance if variance else result
    elif variance:
        result = chains.variance(mdp, followed, **question.keywords(mdp), **limit)
    elif occupancy:
        result = chains.occupancy(mdp, followed, initial=start(mdp, initial), **question.keywords(mdp), **limit)
    else:
        result = chains.distribution(mdp, followed, initial=start(mdp, initial), steps=steps, **limit)
    results.save(result, source)
    judging.show(result, output)


def trade_off(
    source: loading.ModelOptions,
    *,
    at_most: Annotated[Text, option("--at-most", "NAME", "The named reward, if less of it is better.")] = None,
    at_least: Annotated[Text, option("--at-least", "NAME", "The named reward, if more of it is better.")] = None,
    initial: Initial = None,
    question: QuestionOptions,
    max_digits: options.MaxDigits = None,
    judging: AuditOptions,
    results: ResultOptions,
) -> None:
    """Find the corners of the trade-off between two rewards.

    For example: exactdp trade-off maintenance --average --at-most repairs
    """
    from exactdp import constraints

    output = results.output(source)
    question.refuse_unused(source.discount)
    mdp = source.load()
    keywords = {"initial": start(mdp, initial), **question.keywords(mdp), **options.given(max_digits=max_digits)}
    result = constraints.trade_off(mdp, at_most, at_least, **keywords)
    results.save(result, source)
    judging.show(result, output)
