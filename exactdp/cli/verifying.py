"""``exactdp verify``."""

from typing import Annotated, Any

import typer

from exactdp.cli import loading, options
from exactdp.cli.options import option
from exactdp.cli.output import Output, say, write_lines
from exactdp.errors import ExactDPError, InvalidModel, Rejected
from exactdp.render import Format


def verify(
    source: loading.ModelOptions,
    *,
    certificate: Annotated[str, typer.Argument(metavar="CERTIFICATE", help="A file that --certificate wrote.")],
    format: Annotated[Format | None, option("--format -f", "FORMAT", "Also print the answer, as solve would.")] = None,
) -> None:
    """Recheck a certificate with the kernel alone.

    The options that were given to solve are applied again, unless they are given anew. The verdict says what was
    proved. The exit status is 1 if the certificate is rejected.
    """
    from exactdp.certificates.files import OfQuery, certificate_options
    from exactdp.formats.files import kind_of
    from exactdp.render.views.verdicts import verdict

    try:
        stored: dict[str, Any] = certificate_options(certificate)
    except OfQuery:
        _verify_query(source, certificate, format)
        return
    try:
        result, changes = _verified(source.model, certificate, stored, source.changes)
    except (Rejected, InvalidModel) as refusal:
        if isinstance(refusal, Rejected) and kind_of(source.model) != ".drn":
            raise
        try:  # version 0.1.0 took DRN's decimals and a table's names as written, and the verdict shows this option
            result, changes = _verified(source.model, certificate, stored, source.changes | {"as_written": True})
        except ExactDPError:
            raise refusal from None
    _announce(result, verdict(result, source.model, loading.as_flags(changes)), format)


def _verified(model: str, path: str, stored: dict[str, Any], given: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """The result that a certificate proves, and the options with which its model was loaded."""
    from exactdp.certificates import verification
    from exactdp.certificates.files import load_certificate

    changes = stored | given | {"parameters": {**stored.get("parameters", {}), **given.get("parameters", {})}}
    try:
        mdp = loading.load_model(model, changes)
    except ExactDPError as misfit:
        # If the model loads without the stored names, it is the certificate that is at fault.
        unnamed = {name: value for name, value in stored.items() if name not in ("parameters", "reward")}
        load_certificate(path, loading.load_model(model, unnamed | given))
        raise Rejected(f"the certificate belongs to another model, since its options don't fit {misfit}") from None
    return verification.verify(mdp, load_certificate(path, mdp)), changes


def _verify_query(source: loading.ModelOptions, certificate: str, format: Format | None) -> None:
    from exactdp.queries import verify_query
    from exactdp.render.views.queries import verdict

    others = source.changes
    parameters = others.pop("parameters", None)
    options.only_with("to the certificate of a solution", False, **dict.fromkeys(others, True))
    answers = verify_query(loading.model_file(source.model), certificate, parameters=parameters)
    _announce(answers, verdict(answers, source.model, loading.as_flags({"parameters": answers.parameters})), format)


def _announce(result: object, sentences: list[str], format: Format | None) -> None:
    if format is None:
        write_lines("\n".join(sentences))
    else:
        Output(format).show(getattr(result, "closest", result))  # limits that can't be kept show how close one gets
        for sentence in sentences:
            say(sentence)
