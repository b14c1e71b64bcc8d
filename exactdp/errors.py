"""The exception family, and the phrases that its messages share."""

from collections.abc import Iterable
from itertools import islice


class ExactDPError(Exception):
    """Anything that exactdp refuses. The message names the place, the cause and the fix."""


class InvalidModel(ExactDPError, ValueError):
    """A table, a file or a number in one is not a valid model."""


class InvalidArgument(ExactDPError, ValueError):
    """A request doesn't make sense, or doesn't fit its model."""


class UnknownName(InvalidArgument, KeyError):
    """There is no such state or action."""

    def __str__(self) -> str:
        return str(self.args[0])  # KeyError would put the message in quotes


class TooLarge(ExactDPError):
    """The input, the answer or the work would pass a stated limit."""


class Rejected(ExactDPError):
    """The kernel doesn't accept a certificate."""


def quoted(thing: object, limit: int = 60) -> str:
    """The user's own value, short enough for a message."""
    try:
        text = repr(thing)
    except ValueError:  # Python refuses to print very long integers
        return f"a very long {type(thing).__name__}"
    return text if len(text) <= limit else text[: limit - 1] + "…"


def suggestion(name: object, known: Iterable[object]) -> str:
    """A sentence that offers the closest known name, or else lists a few."""
    from difflib import get_close_matches

    by_text = {str(other).casefold()[:80]: other for other in islice(known, 20_000)}
    if close := get_close_matches(str(name).casefold()[:80], by_text, n=1):
        return f"Did you mean {quoted(by_text[close[0]])}?"
    if not by_text:
        return "There are none to choose from."
    return f"Choose from {', '.join(map(quoted, islice(by_text.values(), 8)))}{', …' if len(by_text) > 8 else '.'}"
