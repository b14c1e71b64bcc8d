"""What each column of a table of transitions holds, by its heading."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache

from exactdp.errors import InvalidModel, UnknownName, quoted, suggestion
from exactdp.formats.contents import NAMED, NAMED_RATE
from exactdp.formats.sheets import openings
from exactdp.model.spelling import heading, is_typo

KEYS = ("state", "action", "next_state")

# For each role, its usual headings without their spaces. Those after the bar count only where none before it is used.
_HEADINGS = {
    "state": "state s from fromstate currentstate | statefrom idstatefrom src source sourcestate srcstate start "
    "startstate origin current states stateid idstate st",
    "action": "action a | idaction actionid act actions choice decision control",
    "next_state": "nextstate s' next to tostate | stateto idstateto dst dest destination target targetstate dststate "
    "deststate destinationstate end endstate newstate successor state' statenext snext nexts sprime sp st1",
    "probability": "probability p prob transitionprobability | pr proba probs probabilities chance transitionprob "
    "transprob ps'sa ts'sa tsas' psas'",
    "reward": "reward r rewards | rew immediatereward expectedreward stepreward payoff profit rs rsa rsas'",
    "cost": "| cost costs c immediatecost expectedcost stepcost cs csa csas'",
    "rate": "| rate transitionrate intensity",
    "reward_rate": "rewardrate",
    "cost_rate": "costrate",
    "lump_reward": "lumpreward",
    "lump_cost": "lumpcost",
    "duration": "holdingtime sojourntime | duration time",
    "terminated": "terminated done",
    "initial": "initialprobability | initialprob startprobability",
    "discount": "discount | discountfactor gamma γ",
    "discount_rate": "discountrate",
    "objective": "objective",
    "minimize": "minimize minimise",
    "maximize": "maximize maximise",
    "comment": "comment",
}
_RIVALS = {"rate": "probability", "cost": "reward", "reward": "cost"}  # a table has one of the two
_RANKS = {
    alias: (role, rank)
    for role, aliases in _HEADINGS.items()
    for rank, group in enumerate(aliases.split("|"))
    for alias in group.split()
}
_NAMED_REWARD = re.compile(r"reward([ _]rate)?\s*:\s*(.*)", re.IGNORECASE | re.DOTALL)
_NEXT_STATE = re.compile(
    r"(?:p_to|p_next|p|pr|prob|probability|to|next)(?:[ _.:=]+(.+)|\s*[(\[](.+)[)\]])", re.IGNORECASE
)


@lru_cache(maxsize=1000)
def _ranked_role(cell: str) -> tuple[str, int]:
    """A heading's role, and how weak its claim is. A remark in brackets, such as a unit, weakens it."""
    if named := _NAMED_REWARD.fullmatch(cell):
        return (NAMED_RATE if named[1] else NAMED) + named[2], 0
    whole, first = (heading(text).replace("_", "").replace("′", "'") for text in (cell, re.split(r"[(\[]", cell)[0]))
    *words, symbol = heading(cell).replace("_'", "'").replace("_′", "'").split("_")
    if len(symbol.rstrip("'")) == 1 and _RANKS.get("".join(words), "-")[0] == _RANKS.get(symbol, "+")[0]:
        first = symbol  # as in "Action a"
    return _RANKS.get(whole) or (_RANKS.get(first, ("", 0))[0], 2)


def check_roles(columns: Mapping[str, str]) -> None:
    """The caller's ``columns`` give a heading for a role, or for reward:NAME."""
    for role in columns:
        if role not in _HEADINGS and not str(role).startswith((NAMED, NAMED_RATE)):
            raise UnknownName(f"a column can't have the role {quoted(role)}.", suggestion(role, _HEADINGS))


def usual_name(cell: str) -> str:
    """The role for which this is a usual heading, or else the heading in its plain form."""
    role, rank = _ranked_role(cell)
    return role if role and rank == 0 else heading(cell)


def position(header: Sequence[str], name: str) -> int | None:
    """Where a heading stands: as it is written, or else whatever its case and punctuation."""
    if name in header:
        return header.index(name)
    return next((k for k, cell in enumerate(header) if heading(cell) == heading(name) != ""), None)


def roles(header: Sequence[str], columns: Mapping[str, str], taken: Collection[int] = ()) -> list[str]:
    """Each column's role, or "" if it has none. Two columns may have an equal claim to one."""
    given = {
        position(header, name.strip()): role
        for role, names in columns.items()
        for name in (names.split(",") if role == "comment" and names not in header else [names])
    }
    claims = {k: _ranked_role(cell) for k, cell in enumerate(header) if k not in taken and not cell[:1].isdigit()}
    claims |= {k: (role, -1) for k, role in given.items() if k is not None}
    best: dict[str, int] = {}
    for role, rank in claims.values():
        best[role] = min(rank, best.get(role, rank))
    found = [""] * len(header)
    for k, (role, rank) in claims.items():
        if role == "comment" or rank == best[role] <= best.get(_RIVALS.get(role, role), rank):
            found[k] = role
    for role in ("cost", "rate"):
        if role in found and _RIVALS[role] in found:
            found[found.index(role)] = ""
    return found


def has_full_header(text: str) -> bool:
    """Does one of the first lines, other than a comment, name all the columns of a table of transitions?"""
    rows = (row for rows in openings(text) for row in rows if row and not row[0].startswith(("#", "//")))
    return any({*KEYS, "probability", "reward"} <= set(roles(row, {})) for row in rows)


def next_state_of(cell: str) -> str | None:
    """The state in a heading such as p_calm or P(calm)."""
    match = _NEXT_STATE.fullmatch(cell)
    return "".join(match.groups("")).strip() if match else None


def missing_column(role: str, spare: Sequence[str]) -> InvalidModel:
    """The refusal of a header that lacks a column. Of the unread ones, it picks only a misspelling of the role."""
    found = f"the header has no column {role!r}"
    for name in spare:
        if is_typo(heading(name), role):
            return InvalidModel(f"{found}.", f"Rename {quoted(name)}.")
    if not spare:
        return InvalidModel(f"{found}.", "Add it.")
    return InvalidModel(
        f"{found}, and {', '.join(map(quoted, spare[:8]))} {'is' if len(spare) == 1 else 'are'} unknown.",
        f"Name the column that holds it with --column {role}=NAME (columns={{{role!r}: NAME}}), or add one.",
    )
