"""Long work says what it is doing. Nobody listens unless asked."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_listener: ContextVar[Callable[[str], object] | None] = ContextVar("listener", default=None)


@contextmanager
def show_progress(listener: Callable[[str], object] = print) -> Iterator[None]:
    """Within this block, pass a short line on each step of long work to ``listener``."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def report(message: str) -> None:
    """Tell the listener, if there is one."""
    if (listener := _listener.get()) is not None:
        listener(message)
