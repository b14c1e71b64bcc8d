"""What a file says of the whole model, under whichever name: the discount and the direction."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from exactdp.errors import InvalidModel, error_context, quoted
from exactdp.formats.contents import float_or_text
from exactdp.formats.source import Source
from exactdp.model.spelling import heading

# In the name of a column or an array that isn't read, these suggest that it was meant to be.
MEANINGFUL = re.compile(r"termin|done|absorb|final|\bends?\b|gamma|disco|object|minimi|cost|reward|prob")

_NAMES = {
    alias: name
    for name, aliases in {
        "discount": "discount discount_factor discountfactor discounting gamma γ discount_gamma discount_γ "
        "discount_factor_gamma discount_factor_γ",
        "discount_rate": "discount_rate discountrate rate_of_discount interest interest_rate",
        "objective": "objective sense direction goal optimize optimise optimization optimisation opt mode",
        "minimize": "minimize minimise",
        "maximize": "maximize maximise",
        "initial": "initial initial_state start_state initial_distribution",
    }.items()
    for alias in aliases.split()
}
DIRECTION = re.compile(r"(min|max)(?:imi[sz](?:e|ing|ation)|imum)?(?:\s+(?:costs?|rewards?))?", re.IGNORECASE)
TRUTHS = {"": False, "0": False, "false": False, "no": False, "1": True, "true": True, "yes": True}


class Setting(NamedTuple):
    """One thing that a file says, and where."""

    name: str
    value: Any
    place: str


def setting_name(key: str) -> str | None:
    """The setting for which a key or a heading stands."""
    return _NAMES.get(heading(key))


def is_true(text: str, what: str) -> bool:
    """Read yes or no."""
    if text.lower() not in TRUTHS:
        raise InvalidModel(f"{what} is {quoted(text)}.", "Write true or false.")
    return TRUTHS[text.lower()]


def minimizes(objective: str) -> bool:
    """Read an objective."""
    if not (match := DIRECTION.fullmatch(objective.strip())):
        raise InvalidModel(f"the objective is {quoted(objective)}.", "Write maximize or minimize.")
    return match[1].lower() == "min"


def only_value(settings: Iterable[Setting], name: str) -> Any:
    """A setting's value, which must be the same wherever it is given. None if it isn't."""
    first = None
    for setting in settings:
        if setting.name == name and first is None:
            first = setting.value
        elif setting.name == name and setting.value != first:
            what = name.replace("_", " ")
            raise InvalidModel(
                f"the {what} is {quoted(setting.value)}, but {quoted(first)} above.", "Give only one.", setting.place
            )
    return first


def read_direction(settings: Iterable[Setting], costs: bool = False) -> bool:
    """Does the model minimize? One with costs must."""
    directions = []
    for name, value, place in settings:
        if name in ("objective", "minimize", "maximize"):
            with error_context(place):
                wanted = minimizes(value) if name == "objective" else is_true(value, name) == (name == "minimize")
                if costs and not wanted:
                    raise InvalidModel(
                        "it has costs, and says to maximize.",
                        "Remove that or, for the greatest sum, call them rewards.",
                    )
            directions.append(Setting("objective", "minimize" if wanted else "maximize", place))
    return (only_value(directions, "objective") or "minimize" * costs) == "minimize"


def read_discounting(settings: list[Setting], source: Source, *, has_rates: bool = False) -> dict[str, Any]:
    """The discount and the discount rate. In a model that moves in steps, a rate may mean either of two things."""
    if source.discount is not None:
        return {}
    names = ("discount", "discount_rate") if has_rates else ("discount",)
    found = {name: float_or_text(value) for name in names if (value := only_value(settings, name)) is not None}
    for name, value, place in settings:
        if name == "discount_rate" and not found:
            raise InvalidModel(
                f"the rate {quoted(value)} may be the discount factor, or interest with the factor 1/(1 + rate).",
                "Give the factor, under the name 'discount' or with --discount.",
                place,
            )
    return found
