"""Episodes, from lists or from a table."""

import os
import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import groupby
from numbers import Integral
from typing import Any, NamedTuple
from unicodedata import normalize

from exactdp.errors import InvalidArgument, InvalidModel, error_context, quoted
from exactdp.formats.dataframes import column_cells, frame_columns, values_by_text
from exactdp.formats.files import FilePath, as_argument
from exactdp.formats.headings import usual_name
from exactdp.formats.settings import TRUTHS
from exactdp.formats.sheets import Cells, load_cells, read_sheet
from exactdp.memory import gc_paused
from exactdp.model import END, STEP, ActionName, State
from exactdp.model.arguments import read_list
from exactdp.model.spelling import heading, misspelt
from exactdp.numbers import read_number

Episodes = Iterable[Iterable[object]] | FilePath  # lists of transitions, separate transitions, a file or a frame

_FORM = "(state, action, reward, next_state)"
_NAMES = ("state", "action", "next_state", "next_action")
_HEADINGS = {  # beside those of any table of transitions
    "episode": "ep episode_id episode_number trajectory trial run rollout game",
    "state": "obs observation",
    "next_state": "state_' s_prime next_s new_state next_obs next_observation",
    "next_action": "a_' a_prime next_a nextaction",
    "terminated": "terminal is_terminal is_done dones",
}
_TELLING = re.compile(r"termin|done|absorb|\bends?\b|^(count|frequency|weight|cost)s?$")  # can't be passed over


class Move(NamedTuple):
    """One transition of an episode."""

    state: State
    action: ActionName
    reward: Fraction
    next_state: State
    next_action: ActionName | None
    episode: Hashable  # None for a transition that stands alone
    place: str


def read_episodes(given: Episodes, *, whole: bool = False) -> list[list[Move]]:
    """Each episode's moves, which join up. Separate transitions needn't, unless the method needs ``whole`` episodes."""
    with gc_paused():
        moves = list(_moves(given))
    if not moves:
        raise InvalidArgument("there are no transitions.", f"Give some, each as {_FORM}.")
    left = Counter(move.state for move in moves)
    _refuse_slips(moves, left)
    if not whole and moves[0].episode is None and {x.next_action for x in moves} in ({1}, {0, 1}):
        raise InvalidArgument(
            "the fifth entries may be next actions or endings.", "Write True and False, or drop them."
        )
    episodes: list[list[Move]] = []
    for name, group in groupby(moves, key=lambda move: move.episode):
        previous = None
        for move in group:
            if previous is None or (name is None and not (whole and _leads_on(previous, left))):
                episodes.append([])
            else:
                episodes[-1][-1] = _joined(previous, move)
            episodes[-1].append(previous := move)
    return episodes


def _moves(given: Any) -> Iterator[Move]:
    if isinstance(given, str | os.PathLike):
        return _in_table(load_cells(given), str(given))
    if not hasattr(given, "iloc"):
        return _in_lists(given)
    columns = frame_columns(given)
    own = values_by_text(x for name, values in columns if _name_of(str(name)) in _NAMES for x in values).get
    return (  # a frame's names keep their types
        Move(own(s, s), own(a, a), r, own(t, t), own(b, b), episode, place)
        for s, a, r, t, b, episode, place in _in_table(column_cells(columns), "the frame")
    )


def near_miss(suspects: Iterable[State], real: Iterable[State]) -> tuple[State, State] | None:
    """A name that is probably a slip for a real one, and that one."""
    typed, known = ({str(name): name for name in names} for names in (suspects, real))
    slip = misspelt(list(typed), list(known))
    return slip and (typed[slip[0]], known[slip[1]])


def _refuse_slips(moves: Sequence[Move], left: Mapping[State, int]) -> None:
    """A misspelt name would become a state of its own, which is never left or never entered."""
    entered = {move.next_state for move in moves}
    lasts = {x.next_state: x for x in reversed(moves) if x.next_state not in left and x.next_state is not END}
    firsts = {x.state: x for x in moves if x.state not in entered and left[x.state] == 1}
    for suspects, words in ((lasts, "begins in"), (firsts, "leads to")):
        if slip := near_miss(suspects, [state for state in left if state not in suspects]):
            fix = f"Did you mean {quoted(slip[1])}? If not, give it a name that is less alike."
            raise InvalidArgument(f"no move {words} {quoted(slip[0])}.", fix, suspects[slip[0]].place)


def _leads_on(move: Move, left: Mapping[State, int]) -> bool:
    return move.next_state in left and move.next_action is None


def _joined(previous: Move, move: Move) -> Move:
    """The previous move, with its next action."""
    if previous.next_state != move.state:
        before = "ended the episode" if previous.next_state is END else f"led to {quoted(previous.next_state)}"
        raise InvalidArgument(
            f"the episode doesn't join up: this move begins in {quoted(move.state)}, and the one before {before}.",
            "Correct one of them, or begin a new episode here.",
            move.place,
        )
    if previous.next_action not in (None, move.action):
        raise InvalidArgument(
            f"this move takes {quoted(move.action)}, and the one before says {quoted(previous.next_action)}.",
            "Correct one of them.",
            move.place,
        )
    return previous._replace(next_action=move.action)


def _move(entry: Any, episode: Hashable, place: str) -> Move:
    with error_context(place), as_argument():
        if len(entry) not in (3, 4, 5):
            raise InvalidArgument(f"found {quoted(entry)}.", f"Write it as {_FORM}.")
        whole: Sequence[Any] = [entry[0], STEP, *entry[1:]] if len(entry) == 3 else entry
        state, action, reward, t, fifth = [*whole, None][:5]
        for name in (name for name in (state, action, t, fifth) if not isinstance(name, Hashable)):
            raise InvalidArgument(f"{quoted(name)} can't be a name.", "Give text, a number or a tuple.")
        if _is_flag(fifth):  # Gymnasium's "terminated"
            if _is_flag(action):
                raise InvalidArgument(f"{fifth} may be the next action or an ending.", "Leave it out, or name actions.")
            t, fifth = END if fifth else t, None
        if isinstance(t, float) and isinstance(state, Integral) and isinstance(reward, Integral):
            raise InvalidArgument(f"{quoted(entry)} seems to end in its reward.", f"Write it as {_FORM}.")
        with error_context("reward"):
            return Move(state, action, read_number(reward), END if t is None else t, fifth, episode, place)


def _is_flag(x: object) -> bool:
    return type(x).__name__ in ("bool", "bool_")  # NumPy's too


def _is_number(x: object) -> bool:
    with suppress(InvalidModel):
        return read_number(x) is not None
    return False


def _in_lists(given: Iterable[Any]) -> Iterator[Move]:
    needed = f"a list of {_FORM}"
    entries = read_list("episodes", given, f"a list of episodes, each {needed}")
    entries = [read_list(f"episode {k}", entry, needed) for k, entry in enumerate(entries, 1)]
    if entries and all(len(parts) == 1 and _may_end_in_a_reward(parts[0]) for parts in entries):
        raise InvalidArgument(f"{quoted(entries[0][0])} may end in a reward or in a state.", f"Write it as {_FORM}.")
    for k, parts in enumerate(entries, 1):
        if not all(isinstance(part, list | tuple) for part in parts):  # a transition holds a reward, which is no list
            yield _move(parts, None, f"transition {k}")
            continue
        if all(len(part) == 2 or (len(part) == 3 and not _is_number(part[1])) for part in parts):
            parts = [(*part, t) for part, (t, *_) in zip(parts, [*parts[1:], [END]])]  # each leads to the next
        yield from (_move(part, k, f"episode {k}, transition {n}") for n, part in enumerate(parts, 1))


def _may_end_in_a_reward(part: object) -> bool:
    """Three numbers. In a longer episode, joining up shows that they aren't (state, action, reward)."""
    return isinstance(part, list | tuple) and len(part) == 3 and all(map(_is_number, part[1:]))


def _name_of(cell: str) -> str:
    return next((name for name, aliases in _HEADINGS.items() if heading(cell) in aliases.split()), usual_name(cell))


def _in_table(cells: Cells, source: str) -> Iterator[Move]:
    """Without a column of next states, each is the state on the row below, and an episode's last row ends it."""
    with error_context(source):
        sheet = read_sheet(cells, ["state", "reward"], _name_of)
        states = sheet.columns["next_state" if "next_state" in sheet.columns and "action" in sheet.columns else "state"]
        sheet = sheet.without_margins(["episode", *_NAMES], states)[0]
        (rewards,), columns, count = sheet.numbers("reward"), sheet.columns, len(sheet.lines)
        known = [*_HEADINGS, "action", "reward", "done"]
        for name in columns.keys() - known:
            if slip := misspelt([name], [other for other in known if _name_of(other) not in columns]):
                raise InvalidArgument(f"there is a column {quoted(sheet.headings[name])}.", f"Rename it {slip[1]!r}.")
            if _TELLING.search(name):
                fix = "Give each transition a row with its whole reward, and endings under 'done'. Remove the column."
                raise InvalidArgument(f"the column {quoted(sheet.headings[name])} is unknown.", fix)
        if not columns.keys() & {"next_state", "episode", "terminated"}:
            raise InvalidArgument("nothing says where the moves lead.", "Add a column 'next_state' or 'episode'.")
    names = _filled(columns.get("episode", [""] * count))
    if any(names) and names[0] is None:
        raise InvalidArgument("the episode is blank.", "Name it in its first row.", f"{source}: {sheet.place(0)}")
    blank, actions = [""] * count, columns.get("action", [STEP] * count)
    rows = zip(columns["state"], actions, rewards, columns.get("next_action", blank), columns.get("terminated", blank))
    for k, (state, action, reward, next_action, done) in enumerate(rows):
        place = f"{source}: {sheet.place(k)}"
        if not (reward or "next_state" in columns or names[k] in names[k + 1 : k + 2]):
            continue  # the state in which the episode ended
        if not (state and action):
            raise InvalidArgument(f"the {'action' if state else 'state'} is blank.", "Fill it in.", place)
        if (has_ended := TRUTHS.get(done.lower())) is None:
            raise InvalidArgument(f"done is {quoted(done)}.", "Write true or false.", place)
        below = columns["state"][k + 1] if k + 1 < count and names[k + 1] == names[k] else ""
        t = columns["next_state"][k] if "next_state" in columns else below
        entry = state, action, reward, END if has_ended or t in ("", str(END)) else t, next_action or None
        yield _move(entry, names[k], place)


def _filled(names: Sequence[str]) -> list[str | None]:
    """People name an episode on its first row only."""
    filled: list[str | None] = []
    for name in names:
        filled.append(normalize("NFKC", name) or (filled[-1] if filled else None))
    return filled
