"""One line of progress on a terminal, once the work has lasted a moment."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from shutil import get_terminal_size

from exactdp.display import visible
from exactdp.progress import show_progress

_MOMENT = 0.7  # seconds
_TICK = 0.2


class _Line(threading.Thread):
    """A thread of its own keeps the clock running through a long step that reports nothing."""

    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.message = "working"
        self.done = threading.Event()

    def update(self, message: str) -> None:
        self.message = message

    def run(self) -> None:
        start = time.monotonic()
        if self.done.wait(_MOMENT):
            return
        width = get_terminal_size().columns - 1
        while not self.done.is_set():
            self._draw(f"{time.monotonic() - start:.0f} s: {visible(self.message)}"[:width].ljust(width))
            self.done.wait(_TICK)
        self._draw(" " * width + "\r")

    def _draw(self, line: str) -> None:
        print(f"\r{line}", end="", file=sys.stderr, flush=True)


def end_progress() -> None:
    """Wipe the line, before anything else is printed."""
    for thread in threading.enumerate():
        if isinstance(thread, _Line):
            thread.done.set()
            thread.join()


@contextmanager
def progress_on_terminal() -> Iterator[None]:
    """Show the work's progress, unless standard error is a pipe or a file."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield
        return
    line = _Line()
    line.start()
    try:
        with show_progress(line.update):
            yield
    finally:
        end_progress()
