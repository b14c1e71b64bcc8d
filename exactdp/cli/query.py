"""``exactdp query``."""

import os
import sys
from typing import Annotated, Any

import typer

from exactdp.cli import loading, options
from exactdp.cli.inputs import assignments
from exactdp.cli.judging import PrecisionOptions
from exactdp.cli.options import Text, Texts, option
from exactdp.cli.output import BAD_INPUT, WRONG, Output
from exactdp.cli.results import Save, protect


def _figures(text: str) -> str:
    from exactdp.formats.files import read_text

    return sys.stdin.read() if text == "-" else read_text(text) if os.path.isfile(text) else text


def query(
    model: options.Model,
    property: Annotated[str, typer.Argument(metavar="PROPERTY", help="In PRISM's language, or a file of them.")],
    settings: options.Set = None,
    only: Annotated[Text, option("--only", "NAME", "Answer one of several properties, by name or position.")] = None,
    figure: Annotated[
        Texts, option("--figure", "X", "A result to judge, a file of PRISM's or Storm's output, or - for stdin.")
    ] = None,
    *,
    precision: PrecisionOptions,
    max_states: Annotated[
        int | None, option("--max-states", "N", "Change the limit on a PRISM model's states.")
    ] = None,
    max_digits: options.MaxDigits = None,
    explain: Annotated[bool, option("--explain", None, "Show each state's value, and what was checked.")] = False,
    certificate: Save = None,
    decimals: options.Decimals = None,
    format: options.OutputFormat = "table",
) -> None:
    """Answer a property in PRISM's language.

    For example: exactdp query coin.nm 'Pmax=? [ F "done" ]' --set N=16

    The exit status is 1 if a figure is wrong, and 2 if any property is not answered.
    """
    from exactdp import queries
    from exactdp.certificates.files import save_certificate

    output = Output(format, explain, decimals=decimals).checked()
    options.only_with("with --figure", bool(figure), **precision.keywords())
    for kept, what in ((model, "model"), (property, "properties")):
        protect(kept, certificate, None, what)
    figures = list(map(_figures, figure or []))
    limits: dict[str, Any] = options.given(max_states=max_states, max_digits=max_digits)
    parameters = assignments("--set", settings, "NAME=VALUE")
    answers = queries.query(loading.model_file(model), property, parameters=parameters, only=only, **limits)
    if certificate is not None:
        save_certificate(answers, certificate)
    if figures:
        answers = answers.judge(figures, **precision.keywords())
    output.show(answers)
    if answers.has_wrong_figure:
        raise typer.Exit(WRONG)
    if any(answer.error for answer in answers):
        raise typer.Exit(BAD_INPUT)
