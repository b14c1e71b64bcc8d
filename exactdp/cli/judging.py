"""The options of the commands that judge somebody's figures."""

import os
from pathlib import Path
from typing import Annotated, Any, NamedTuple, NoReturn

import typer

from exactdp.cli import inputs, options
from exactdp.cli.options import Text, Texts, option
from exactdp.cli.output import WRONG, Output
from exactdp.errors import error_context
from exactdp.model import MDP
from exactdp.model.names import Names

Tolerance = Annotated[
    Text, option("--tolerance", "X", "The largest error that a figure may have. 0 demands exactness.")
]
RelativeTolerance = Annotated[
    Text, option("--relative-tolerance", "X", "The largest error, as a share of the exact figure.")
]
Places = Annotated[int | None, option("--places", "N", "Require figures that are right to N decimals.")]


class PrecisionOptions(NamedTuple):
    """How close a figure must be. With none of these, that depends on the digits that the answer shows."""

    tolerance: Tolerance = None
    relative_tolerance: RelativeTolerance = None
    places: Places = None

    def keywords(self) -> dict[str, Any]:
        """The options in the library's terms."""
        return options.given(**self._asdict())


class ExerciseOptions(NamedTuple):
    """How an exercise varies the question, and how hard to look for its mistakes."""

    sweeps: Annotated[int | None, option("--sweeps", "K", "The answer is for K sweeps, not the limit.")] = None
    in_place: Annotated[bool, option("--in-place", None, "With --sweeps: they were made in place.")] = False
    start: Annotated[Texts, option("--start", "STATE=VALUE", "With --sweeps: a starting value.")] = None
    of_policy: Annotated[
        Texts, option("--of-policy", "POLICY", f"The answer is this policy's value: {options.POLICY_FORMS}")
    ] = None
    effort: Annotated[float | None, option("--effort", "N", "Scale the search for a mistake. 0 skips it.")] = None
    max_digits: options.MaxDigits = None

    def keywords(self, mdp: MDP) -> dict[str, Any]:
        """The options in the library's terms."""
        start, followed = inputs.values(mdp, "--start", self.start), inputs.policy(mdp, "--of-policy", self.of_policy)
        return options.given(**self._asdict() | {"start": start, "of_policy": followed})


class AuditOptions(NamedTuple):
    """For a command that can judge somebody's figures instead of printing its result."""

    audit: Annotated[
        Texts,
        option(
            "--audit",
            "ANSWER",
            "Judge a file, a list, STATE=X, STATE,ACTION=X, PART=X or PART:NAME=X. May be repeated.",
        ),
    ] = None
    tolerance: Tolerance = None
    relative_tolerance: RelativeTolerance = None
    places: Places = None

    def show(self, result: Any, output: Output) -> None:
        """Print the result or, if an answer was given, the verdict on that."""
        precision = PrecisionOptions(*self[1:]).keywords()
        options.only_with("with --audit", bool(self.audit), **precision)
        if not self.audit:
            output.show(result)
            return
        from exactdp.auditing.result_files import read_assignments
        from exactdp.auditing.results import audit_result

        files = [text for text in self.audit if os.path.isfile(text)]
        options.at_most_one(**{f"audit {path}": True for path in files})
        with error_context("--audit"):
            texts = inputs.as_typed(result.mdp, (x for x in self.audit if x not in files), "values", "policy")
            items = inputs.taken_apart(texts, Names(result.mdp).__contains__)
            parts = read_assignments(result.mdp, result.figures(), items)
        conclude(audit_result(result, Path(files[0]) if files else None, parts | precision), output)


def conclude(report: Any, output: Output) -> NoReturn:
    """Print the verdict, and exit with its status."""
    output.show(report)
    raise typer.Exit(0 if report.ok else WRONG)
