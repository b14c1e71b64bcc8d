"""The settings that stand in the lines around a table, among titles and remarks."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from exactdp.errors import InvalidModel, quoted
from exactdp.formats.settings import DIRECTION, TRUTHS, Setting, setting_name
from exactdp.formats.source import Source
from exactdp.model.spelling import heading

_WORDS_FOR = {
    "min": re.compile(r"(?i)\b(?:min(?!-max)|minim(?!al example)\w+|lowest|least|smallest|cheapest)\b"),
    "max": re.compile(r"(?i)\b(?:max|maxim\w+|highest|greatest|largest)\b"),
}
_ARITHMETIC = re.compile(r"[(.0-9][-+*/() 0-9.eE%]*")
_OF_A_SETTING = re.compile(r"\b(?:discount|gamma|γ)\b.*[0-9]|\bminimi[sz]", re.IGNORECASE)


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
                or (name == "objective" and DIRECTION.fullmatch(value))
                or (name in ("minimize", "maximize") and value.lower() in TRUTHS)
            ):
                found.append(Setting(name, value, place))
            elif _ARITHMETIC.fullmatch(number) and re.search(r"[,;:=|\t]", title) and heading(key) != "sep":
                notes.append(f"{quoted(key)} in {place} was not read.")
        if DIRECTION.fullmatch(title):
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
    if is_alone or (setting_name(first) in ("objective", "minimize", "maximize") and against in said):
        raise InvalidModel(
            f"{quoted(title)} may mean to {'maximize' if costs else 'minimize'}, or only describe the task.",
            "Make the line 'objective,minimize' or 'objective,maximize', or give --minimize or --maximize.",
            place,
        )
