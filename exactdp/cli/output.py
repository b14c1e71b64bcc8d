"""Where results and messages go: results to standard output, and everything else to standard error."""

import io
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from shutil import get_terminal_size
from typing import Any, NamedTuple

from exactdp.cli.waiting import end_progress
from exactdp.display import visible
from exactdp.document.blocks import Block
from exactdp.errors import InvalidArgument
from exactdp.render import DATA_FORMATS, check_format, printed, render

WRONG, BAD_INPUT = 1, 2


class OutputClosed(Exception):
    """The reader has gone, as ``head`` does."""


def use_utf8() -> None:
    """Read and write as our files do, whatever the system's own encoding."""
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def say(message: str) -> None:
    """A message for the person, which stays out of any pipe."""
    end_progress()
    with suppress(OSError):
        print(visible(message), file=sys.stderr)


def write(text: str) -> None:
    """Print a result."""
    end_progress()
    try:
        print(text, flush=True)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python's last flush would complain too
        if isinstance(error, BrokenPipeError):
            raise OutputClosed from None
        raise InvalidArgument(f"the output can't be written ({error.strerror}).", "Send it somewhere else.") from None


def _screen_width() -> int | None:
    return min(get_terminal_size().columns, 100) if sys.stdout and sys.stdout.isatty() else None


def write_lines(text: str) -> None:
    """Print text that may hold control characters, as escapes."""
    write("\n".join(map(visible, text.split("\n"))))


def write_blocks(blocks: Iterable[Block]) -> None:
    """Print sentences and tables of the command's own."""
    write("".join(printed(blocks, width=_screen_width())).removesuffix("\n"))


class Output(NamedTuple):
    """How a command is to show its result."""

    format: str = "table"
    explain: bool = False
    q_values: bool = False
    plot: str | None = None
    decimals: int | None = None

    def checked(self) -> "Output":
        """Refuse now what would otherwise fail after the work."""
        check_format(self.format, explain=self.explain, decimals=self.decimals)
        if self.plot is not None:
            from exactdp.render.plots import picture_format

            picture_format(self.plot)
        return self

    def show(self, result: Any) -> None:
        """Print the result, and save its picture if one was asked for."""
        width = _screen_width()
        text = render(
            result, self.format, explain=self.explain, q_values=self.q_values, decimals=self.decimals, width=width
        )
        if self.plot is not None:
            from exactdp.render.plots import save_picture

            save_picture(result, self.plot)
        if self.format in DATA_FORMATS:
            for note in getattr(result, "notes", ()):
                say(f"Note: {note}")
        (write if width is None else write_lines)(text)  # CSV keeps a name's control characters, but not on a screen
