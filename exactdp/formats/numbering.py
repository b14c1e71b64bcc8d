"""What the formats that number their states share."""

from collections import Counter

from exactdp.errors import InvalidModel, TooLarge, quoted

MAX_COUNT = 10_000_000  # of the states or the actions that a file may announce


def announced_count(text: str, what: str) -> int:
    """How many states or actions a file announces."""
    if not (text.isascii() and text.isdecimal()):
        raise InvalidModel(f"the number of {what} is {quoted(text)}.", "Write it in digits alone.")
    if len(text) > 20 or int(text) > MAX_COUNT:
        raise TooLarge(f"the number of {what} is past the limit of {MAX_COUNT:,}.", "Use a smaller model.")
    return int(text)


def read_index(text: str, count: int, what: str) -> int:
    """The number of one of so many states or actions."""
    if text.isdecimal() and len(text) < 20 and (k := int(text)) < count:
        return k
    raise InvalidModel(f"there is no {what} {quoted(text)}.", f"Number the {count:,} {what}s from 0 to {count - 1}.")


def distinct_names(names: tuple[str, ...]) -> tuple[str, ...]:
    """Unnamed actions are called by their positions, and a repeated name has its position added."""
    named = [str(a) if name == "__NOLABEL__" else name for a, name in enumerate(names)]
    while len(counts := Counter(named)) < len(named):
        named = [f"{name}#{a}" if counts[name] > 1 else name for a, name in enumerate(named)]
    return tuple(named)
