"""The command line. A command imports its machinery only when it runs, so that a small job starts at once."""

import atexit
import gc
import re
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperArgument, TyperCommand

from exactdp import __version__
from exactdp.cli.options import ungrouped
from exactdp.cli.output import BAD_INPUT, WRONG, OutputClosed, say, use_utf8, write
from exactdp.cli.waiting import progress_on_terminal
from exactdp.errors import ExactDPError, Rejected

_INTERNAL_FAULT = 3
_CLOSED_PIPE = 141  # what a shell reports for any program whose reader has gone

_COMMANDS = {  # and their modules
    "solve": "solving",
    "evaluate": "solving",
    "chain": "chains",
    "trade-off": "chains",
    "query": "query",
    "verify": "verifying",
    "steps": "steps",
    "learn": "learning",
    "estimate": "learning",
    "audit": "auditing",
    "grade": "grading",
    "fuzz": "fuzzing",
    "sensitivity": "sensitivity",
    "show": "models",
    "examples": "models",
}


class _Command(TyperCommand):
    """Writes its arguments as manual pages do, without the braces and Python types that Typer adds."""

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return ["[OPTIONS]", *(str(p.metavar) for p in self.params if isinstance(p, TyperArgument))]

    def get_help(self, ctx: Any) -> str:
        return re.sub(r" <[a-z\[\]]+>", lambda kind: " " * len(kind[0]), super().get_help(ctx))


def _print_version(asked: bool) -> None:
    if asked:
        write(f"exactdp {__version__}")
        raise typer.Exit


def _exactdp(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    """Solve finite Markov decision processes exactly, with every answer checked.

    Try: exactdp solve robot

    The exit status is 0 for success, 1 when an answer or a certificate is wrong, 2 for bad input, and 3 for a fault
    in exactdp itself.
    """


def application(arguments: Sequence[str] = ()) -> typer.Typer:
    """Only the command that is called, or else all. Typer prepares every option it has, which a small job notices."""
    app = typer.Typer(
        callback=_exactdp,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name in _COMMANDS.keys() & arguments[:1] or _COMMANDS:
        command = getattr(import_module(f"exactdp.cli.{_COMMANDS[name]}"), name.replace("-", "_"))
        app.command(cls=_Command)(ungrouped(command))
    return app


def _status(arguments: Sequence[str] | None) -> int:
    try:
        with progress_on_terminal():
            application(sys.argv[1:] if arguments is None else arguments)(arguments, prog_name="exactdp")
    except SystemExit as end:  # how Typer ends every command, with 130 after Ctrl-C
        return int(end.code or 0)
    except OutputClosed:
        return _CLOSED_PIPE
    except Rejected as error:
        say(f"Rejected: {error}")
        return WRONG
    except ExactDPError as error:
        advice, *example = error.fix.split("\n")  # an example of a file keeps its lines
        for line in (f"Error: {ExactDPError(error.cause, advice, error.place)}", *example):
            say(line)
    except MemoryError:
        say("Error: there is not enough memory. Use a smaller model, or ask for bounds with solve --digits.")
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        say(f"Error: a fault in exactdp itself: {error!r}. Please report it; PYTHONDEVMODE=1 shows the traceback.")
        return _INTERNAL_FAULT
    return BAD_INPUT


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run a command, and exit with its status."""
    use_utf8()
    gc.set_threshold(100_000)  # importing and reading make many objects, and hardly any garbage
    atexit.register(gc.freeze)  # a last collection would take a tenth of a small job's time, and free nothing of use
    sys.exit(_status(arguments))
