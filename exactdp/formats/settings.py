"""What a file says of the whole model, under whichever name: the discount and the direction."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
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
_DIRECTION = re.compile(r"(min|max)(?:imi[sz](?:e|ing|ation)|imum)?(?:\s+(?:costs?|rewards?))?", re.IGNORECASE)
_WORDS_FOR = {
    "min": re.compile(r"(?i)\b(?:min(?!-max)|minim(?!al example)\w+|lowest|least|smallest|cheapest)\b"),
    "max": re.compile(r"(?i)\b(?:max|maxim\w+|highest|greatest|largest)\b"),
}
_ARITHMETIC = re.compile(r"[(.0-9][-+*/() 0-9.eE%]*")
_OF_A_SETTING = re.compile(r"\b(?:discount|gamma|γ)\b.*[0-9]|\bminimi[sz]", re.IGNORECASE)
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
    if not (match := _DIRECTION.fullmatch(objective.strip())):
        raise InvalidModel(f"the objective is {quoted(objective)}.", "Write maximize or minimize.")
    return match[1].lower() == "min"


def _pairs(title: str) -> Iterator[tuple[str, str]]:
    """Each cell of a line with the next, as a possible key and its value."""
    cells = [cell.strip(" #.") for cell in re.split(r'[:=;|"\t\r\n]|,(?![0-9])|(?<![0-9]),', title[:1000])]
    cells = [cell for cell in cells if cell]
    for key, value in pairwise(cells[0].rsplit(None, 1) if len(cells) == 1 else cells):
        if setting_name(plain := key.partition("(")[0]) and key.endswith(")") and "%" not in key:  # a remark
            key = plain
        elif not setting_name(key) and "(" in key:  # such as 'Robot (gamma = 0.9)'
            key, value = key.rpartition("(")[2], value.removesuffix(")")
        yield key, value


def read_titles(titles: Iterable[tuple[str, str]], source: Source, costs: bool) -> tuple[list[Setting], list[str]]:
    """The settings in the lines around a table, and notes on lines that look like others.

    Words that speak against the table's own direction, without plainly setting one, are refused.
    """
    settings, notes = list[Setting](), list[str]()
    for place, title in titles:
        title = re.sub(r"(?<![0-9])\.(?=[0-9])", "0.", title.strip(' \t\r\n,;|"#'))
        found, noted = [], len(notes)
        for key, value in _pairs(title):
            name, number = setting_name(key), value.replace(",", ".")
            if name in ("discount", "discount_rate"):
                if re.match(r"\(?[0-9]", number) and source.discount is None:
                    found.append(Setting(name, _leading_number(number, place), place))
            elif (
                name == "initial"
                or (name == "objective" and _DIRECTION.fullmatch(value))
                or (name in ("minimize", "maximize") and value.lower() in TRUTHS)
            ):
                found.append(Setting(name, value, place))
            elif _ARITHMETIC.fullmatch(number) and re.search(r"[,;:=|\t]", title) and heading(key) != "sep":
                notes.append(f"{quoted(key)} in {place} was not read.")
        if _DIRECTION.fullmatch(title):
            found.append(Setting("objective", title, place))
        if source.minimize is None and not any(
            setting.name in ("objective", "minimize", "maximize") for setting in found
        ):
            _refuse_loose_direction(title, place, costs)
        if not found and len(notes) == noted and _OF_A_SETTING.search(title[:1000]):
            notes.append(f"{quoted(title)} in {place} was not read.")
        settings += found
    return settings, notes[:3]


def _leading_number(text: str, place: str) -> str:
    """A number, without any remark in brackets after it."""
    if not _ARITHMETIC.fullmatch(number := re.sub(r"\s\([^\W\d].*", "", text)):
        fix = "Leave only the number if it is the model's discount, or give that with --discount."
        raise InvalidModel(f"the discount {quoted(text)} is not a number.", fix, place)
    return number


def _refuse_loose_direction(title: str, place: str, costs: bool) -> None:
    first = heading(title[:100]).partition("_")[0]
    said = {direction for direction, words in _WORDS_FOR.items() if words.search(title)}
    said = said or ({"min"} if re.search(r"(?i)^(?!.*(?:reward|profit)).*\bcosts?\b", title[:1000]) else set())
    against = "max" if costs else "min"
    is_alone = re.search(rf"(?i)(?:^|[,;:=|\t])\s*{against}imi[sz]e\s*(?:$|[,;|\t])", title[:1000])
    if is_alone or (_NAMES.get(first) in ("objective", "minimize", "maximize") and against in said):
        raise InvalidModel(
            f"{quoted(title)} may mean to {'maximize' if costs else 'minimize'}, or only describe the task.",
            "Make the line 'objective,minimize' or 'objective,maximize', or give --minimize or --maximize.",
            place,
        )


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
