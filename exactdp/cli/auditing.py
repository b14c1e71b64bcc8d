"""``exactdp audit``."""

import sys
from typing import Annotated, Any

import typer

from exactdp.cli import inputs, loading, options
from exactdp.cli.judging import ExerciseOptions, PrecisionOptions, conclude
from exactdp.cli.options import Text, Texts, option
from exactdp.cli.output import Output
from exactdp.cli.questions import QuestionOptions
from exactdp.errors import error_context
from exactdp.model import MDP


def _figures(mdp: MDP, flag: str, texts: list[str]) -> Any:
    """A list alone stays one, since its order may be that of the states' numbers."""
    if len(texts) == 1 and "=" not in texts[0] and texts[0].count(",") + 1 == len(mdp.states) > 1:
        return texts[0].split(",")
    return inputs.values(mdp, flag, texts)


def audit(
    source: loading.ModelOptions,
    *,
    answers: Annotated[
        Text, typer.Argument(metavar="[ANSWERS]", help="A table, text, JSON or YAML, or - for standard input.")
    ] = None,
    value: Annotated[Texts, option("--value", "STATE=X", "A value to judge. May be repeated.")] = None,
    action: Annotated[Texts, option("--action", "STATE=ACTION", "An action to judge. May be repeated.")] = None,
    q_value: Annotated[Texts, option("--q-value", "STATE,ACTION=X", "A Q-value to judge. May be repeated.")] = None,
    bias: Annotated[Texts, option("--bias", "STATE=X", "With --average: a bias to judge.")] = None,
    precision: PrecisionOptions,
    exercise: ExerciseOptions,
    question: QuestionOptions,
    explain: Annotated[bool, option("--explain", None, "List the right entries too.")] = False,
    decimals: options.Decimals = None,
    format: options.OutputFormat = "table",
    plot: options.Plot = None,
) -> None:
    """Judge an answer, and name its mistake.

    For example: exactdp audit robot --value H=36.76 --action L=Recharge

    The exit status is 1 if any entry is wrong.
    """
    from exactdp import auditing

    output = Output(format, explain, plot=plot, decimals=decimals).checked()
    question.refuse_unused(source.discount)
    mdp = source.load()
    with error_context("standard input"):
        piped = answers == "-" and auditing.parse_answers(
            mdp, sys.stdin.read() if sys.stdin else "", average=question.average
        )
    judging: Any = precision.keywords() | exercise.keywords(mdp) | dict(question.keywords(mdp))
    report = auditing.audit(
        mdp,
        piped if answers == "-" else answers,
        values=_figures(mdp, "--value", inputs.as_typed(mdp, value, "values", "gain")),
        bias=_figures(mdp, "--bias", inputs.as_typed(mdp, bias, "bias", "values")),
        q_values=inputs.by_action(mdp, "--q-value", inputs.as_typed(mdp, q_value, "q_values")) or None,
        policy=inputs.policy(mdp, "--action", inputs.as_typed(mdp, action, "policy")),
        **judging,
    )
    conclude(report, output)
