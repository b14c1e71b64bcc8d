"""Names that are probably slips for other names."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any
from unicodedata import combining, normalize

Slip = tuple[str, str]  # a name, and the one that it is like

_MAX_COMPARISONS = 200_000  # a table with more distinct words than this allows was not typed by hand
_MAX_NAMES = 5_000  # likewise, for comparing each terminal state with all the other states
_KEYBOARD = "qwertyuiop asdfghjkl zxcvbnm "
_NO_DIGITS = str.maketrans("", "", "0123456789")
_WORD = re.compile(r"([^\W\d_]+)")
# Terminal states have such names, which may be one letter from another state's: 'fail' beside 'fair'.
# So do the last of some months, days or stages.
_ENDINGS = frozenset(
    """bust broke broken bought dead death died done dry end exit fail failed fall fell final fired full goal gold gone
    halt hit hole home left lose loss lost off out over paid pass pay pit quit rich ruin safe sell sink sold stop tie
    trap win won jan feb mar apr may jun june jul july aug sep oct nov dec mon tue wed thu fri sat sun ii iii iv vi vii
    viii ix xi xii""".split()  # noqa: SIM905
)


def _within(a: str, b: str, edits: int) -> bool:
    """Can so many insertions, deletions, changes or swaps of neighbours turn a into b?"""
    if abs(len(a) - len(b)) > edits:
        return False
    shared = next((k for k, (x, y) in enumerate(zip(a, b)) if x != y), min(len(a), len(b)))
    a, b = a[shared:], b[shared:]
    if not (a and b and edits):
        return max(len(a), len(b)) <= edits
    rests = [(a[1:], b), (a, b[1:]), (a[1:], b[1:]), *[(a[2:], b[2:])] * (a[:2] == b[1::-1])]
    return any(_within(x, y, edits - 1) for x, y in rests)


def is_typo(word: str, meant: str) -> bool:
    """One slip in a word of three letters or more, or two inside a long one.

    >>> is_typo("hihg", "high"), is_typo("maintainance", "maintenance"), is_typo("unemployed", "employed")
    (True, True, False)
    """
    if len(meant) <= 5 and word[1:] == meant[1:] and word[:1] + meant[:1] not in _KEYBOARD + _KEYBOARD[::-1]:
        return False  # short words rhyme, as 'bad' and 'sad' do
    is_inside_long = len(meant) >= 8 and word[:2] == meant[:2] and word[-2:] == meant[-2:]
    return word != meant and len(meant) >= 3 and _within(word, meant, 1 + is_inside_long)


def folded(name: str) -> str:
    """What is left of a name without its case and spacing, or of a whole number without the zeros in 03 or 3.0."""
    whole, _, decimals = name.replace(",", ".").partition(".")
    return whole.lstrip("0") if whole.isdigit() and not decimals.strip("0") else " ".join(name.casefold().split())


def heading(cell: str) -> str:
    """A column's name, whatever its case and punctuation.

    >>> heading(" Next State "), heading("nextState"), heading("Q-value")
    ('next_state', 'next_state', 'q_value')
    """
    return "_".join(re.findall(r"[^\W_]+|%|(?<=[sS])['′]", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", cell).lower()))


def _parts(name: str) -> tuple[str, ...]:
    """A name's words in lower case and without accents, at the odd places, and what stands between them."""
    if not name.isascii():
        name = "".join(letter for letter in normalize("NFKD", name) if not combining(letter))
    return tuple(_WORD.split(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()))


def _joined(parts: Sequence[str]) -> str:
    """A name without the spaces and dashes beside its words. Those between digits, as in '1 2', tell names apart."""
    return re.sub(
        r"(?<=[^\W\d_])(?:[\s_]+|-(?!\d)|[.,;]$)|[\s_-]+(?=[^\W\d_])(?<=\w.)|(?<=[,(])\s+", "", "".join(parts)
    )


def _near_misses(suspects: Sequence[str], real: Sequence[str]) -> Iterator[Slip]:
    by_fold = {folded(name): name for name in real}
    for name in suspects:
        if (fold := folded(re.sub(r"^([a-z])([A-Z])(?=[a-z])", r"\2\1", name))) in by_fold:  # 'iHgh' is not two words
            yield name, by_fold[fold]
        elif folded(name) in by_fold:
            yield name, by_fold[folded(name)]
    numbered = {name.translate(_NO_DIGITS) for name in real}
    if not (suspects := [name for name in suspects if name.translate(_NO_DIGITS) not in numbered]):
        return
    by_parts = {_parts(name): name for name in real}
    by_letters = {_joined(parts): name for parts, name in by_parts.items()}
    words = list(dict.fromkeys(word for parts in by_parts for word in parts[1::2]))
    typed = {name: _parts(name) for name in suspects}
    new = {word for parts in typed.values() for word in parts[1::2]} - {*words, *_ENDINGS}
    new -= {word + "d" for word in words if word.endswith("e")}  # 'retired' after 'retire'
    slips: dict[str, list[str]] = {}
    for word in new if len(new) * len(words) <= _MAX_COMPARISONS else ():
        slips[word] = [meant for meant in words if is_typo(word, meant) and not _in_series(word, meant, words)]
    for name, parts in typed.items():
        if _joined(parts) in by_letters:
            yield name, by_letters[_joined(parts)]
        for k, word in enumerate(parts):
            for meant in slips.get(word, ()):
                if (corrected := (*parts[:k], meant, *parts[k + 1 :])) in by_parts:
                    yield name, by_parts[corrected]


def misspelt(suspects: Sequence[str], real: Sequence[str]) -> Slip | None:
    """The first suspect that is a near miss of a real name, and that name.

    Names may differ in a number or a single letter, and so may those of a series whose real names are as close.

    >>> misspelt(["room3", "roomB", "rom2"], ["room2", "roomA"]), misspelt(["HHH"], ["H", "HH", "HHT"])
    (('rom2', 'room2'), None)
    """
    return next(_near_misses(suspects, real), None) if suspects else None


def near_terminals(implied: Sequence[str], declared: Sequence[str]) -> list[Slip]:
    """The near misses among states that are terminal only for lack of an entry. One may be a slip for another such.

    >>> near_terminals(["success", "failure", "sucess"], ["start"])[0]
    ('sucess', 'success')
    """
    if not implied or len(implied) * (len(implied) + len(declared)) > _MAX_NAMES:
        return list(_near_misses(implied, declared)) if implied else []
    slips = (
        misspelt([name], declared) or misspelt([name], [*declared, *implied[:k], *implied[k + 1 :]])
        for k, name in enumerate(implied)
    )
    return list(filter(None, slips))[::-1]


def may_be_another_word(name: str, like: str) -> bool:
    """Most slips swap, drop or double letters, or hit the next key. One new letter inside a long word is a slip too."""
    name, like = _joined(_parts(name)), _joined(_parts(like))
    lost, keys = Counter(like) - Counter(name), _KEYBOARD + _KEYBOARD[::-1]
    is_new = any(x.isalpha() and all(x + y not in keys for y in lost) for x in set(name) - set(like))
    return is_new and (len(like) < 7 or name[:-2] == like[: len(name) - 2])


def unexplained(slips: Sequence[Slip], moves: Iterable[tuple[Any, Any, Any]]) -> Slip | None:
    """The first of ``near_terminals`` that the model's (state, action, next state) don't show to be meant."""
    entering: defaultdict[Any, set[tuple[Any, Any]]] = defaultdict(set)
    onward: defaultdict[Any, set[Any]] = defaultdict(set)
    for state, action, successor in moves if slips else ():
        entering[successor].add((state, action))
        onward[state] |= {successor} - {state}
    order = {state: k for k, state in enumerate(onward)}
    ends = entering.keys() - order.keys()
    is_one_way = len(ends) == 1 and all(order[s] < order[t] for s in onward for t in onward[s] - ends)
    for name, like in slips:
        # Several actions lead there, or one that lists both names, or it is the last of a series of stages.
        is_last = is_one_way and name in onward.get(like, ()) and any(s != like for s, _ in entering[like])
        by_several, beside_like = len(entering[name]) > 1, bool(entering[name] & entering[like])
        if may_be_another_word(name, like):
            is_meant = entering[like] and (by_several or beside_like or is_last)
        else:
            is_meant = by_several and beside_like and folded(name) != folded(like)
        if not is_meant:
            return name, like
    return None


def _in_series(word: str, meant: str, words: Sequence[str]) -> bool:
    """Codes such as runs of heads and tails use few letters, and each is one step from the next."""
    neighbours = [other for other in words if other != meant and _within(other, meant, 1)]
    return bool(neighbours) and (len(neighbours) > 1 or len({*word, *meant, *neighbours[0]}) <= 3)
