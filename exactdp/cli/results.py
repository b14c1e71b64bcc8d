"""The options of a command whose result has a certificate."""

import os
from typing import Annotated, Any, NamedTuple

from exactdp.cli import options
from exactdp.cli.loading import ModelOptions
from exactdp.cli.options import Text, option
from exactdp.cli.output import Output
from exactdp.errors import InvalidArgument

Save = Annotated[Text, option("--certificate", "FILE", "Save the evidence, for exactdp verify.")]


class ResultOptions(NamedTuple):
    """How to show a result, and where to save its certificate and its picture."""

    certificate: Save = None
    explain: Annotated[bool, option("--explain", None, "Show the check that proves the answer.")] = False
    decimals: options.Decimals = None
    format: options.OutputFormat = "table"
    plot: options.Plot = None

    def output(self, source: ModelOptions, *, q_values: bool = False) -> Output:
        """Refuse now what would otherwise fail after the work, or overwrite the model."""
        output = Output(self.format, self.explain, q_values, self.plot, self.decimals).checked()
        protect(source.model, self.certificate, self.plot)
        protect(source.reward_file or "", self.certificate, None, "rewards")
        return output

    def save(self, result: Any, source: ModelOptions) -> None:
        """Write the result's certificate, if one was asked for."""
        if self.certificate is not None:
            from exactdp.certificates.files import save_certificate

            save_certificate(result, self.certificate, source.changes)


def protect(model: str, certificate: str | None, plot: str | None, what: str = "model") -> None:
    """Refuse to write over an input, or to write two things to one file."""
    if certificate and os.path.isfile(model) and os.path.exists(certificate) and os.path.samefile(model, certificate):
        raise InvalidArgument(f"--certificate {certificate} would overwrite the {what}.", "Choose another name.")
    if certificate and plot and os.path.realpath(certificate) == os.path.realpath(plot):
        raise InvalidArgument(f"--plot {plot} would overwrite the certificate.", "Choose another name.")
