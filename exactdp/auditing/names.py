"""States, actions and entries as people write them: ``deliver``, ``↑``, ``V(H)`` or ``Q(L, Deliver)``."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple
from unicodedata import normalize

from exactdp.auditing.cells import MAX_TYPED, last_side
from exactdp.errors import InvalidArgument, quoted
from exactdp.model.names import Names
from exactdp.model.spelling import heading

SYNONYMS = {
    "state": "s states",
    "values": "value v vs v_s state_value state_values optimal_value optimal_values utility u cost j v_star v_pi",
    "gain": "gains g ρ rho average_reward",
    "bias": "h relative_value relative_values",
    "q_values": "q_value q qvalue qvalues q_s_a action_value action_values q_star q_pi",
    "policy": "action actions a pi π pi_s π_s pi_star best_action optimal_action optimal_policy decision choice",
    "optimal_actions": "best_actions",
    "stage": "steps_to_go sweep iteration k",
}
ALIASES = {synonym: name for name, synonyms in SYNONYMS.items() for synonym in [name, *synonyms.split()]}
FIGURES = ("values", "gain", "bias", "q_values")
PARTS = (*FIGURES, "policy", "optimal_actions")
MAX_LABEL = 300  # characters

_ARROWS = {
    sign: way.split()
    for way in ("↑ ^ up north", "↓ v down south", "← < left west", "→ > right east")
    for sign in way.split()
}
_NUMBERED = re.compile(r"(\D*)([0-9]{1,9})")
_VARIABLE = re.compile(r"\b\w+=")
_SYMBOL = re.compile(r"(.*?)[\s*^{}π]*?(?:_?\{?([0-9]{1,9})\}?)?[\s*^]*")
_UPRIGHT = re.compile(r"\\(?:text|math)\w*\{([^{}]*)\}")
_BRACKETED = re.compile(r"([^(\[]{1,40})[(\[](.*)[)\]]\s*[:=?]?")


def folded_name(name: object) -> str:
    """What is left of a name without its case, spacing and quotes."""
    return re.sub(r"[\s_]+", " ", normalize("NFKC", str(name)).strip(" \t\"'“”‘’.").casefold()).replace(", ", ",")


def _only(found: Iterable[int]) -> int | None:
    found = list(found)
    return found[0] if len(found) == 1 else None


class Label(NamedTuple):
    """The name of one entry."""

    part: str
    stage: int | None
    state: int | None  # None for a gain that every state shares
    action: int | None = None


class TypedNames(Names):
    """Also finds what differs only in its case, and an action by its initial or an arrow, if only one fits."""

    @cached_property
    def _folded_states(self) -> Mapping[str, list[int]]:
        return self._states_by(folded_name)

    @cached_property
    def hold_signs(self) -> bool:
        """Has any state a name like x=1?"""
        return any(re.search("[=:]", str(state)) for state in self.mdp.states)

    @cached_property
    def _variables(self) -> set[str]:
        return set(_VARIABLE.findall(" ".join(map(str, [*self.mdp.states, *self.columns]))))

    def assigns(self, text: str) -> bool:
        """Does it hold what may be a name like order=1, whose end would pass for a figure?"""
        return bool(self._variables) and not self._variables.isdisjoint(_VARIABLE.findall(text))

    def typed_state(self, text: str) -> int | None:
        """A state's number, or None."""
        return _only(self._folded_states.get(folded_name(text), ())) if (s := self.find_state(text)) is None else s

    def states_among(self, cells: Sequence[str]) -> list[str]:
        """The cells that name states."""
        return [cell for cell in cells if self.typed_state(cell) is not None]

    def state_in(self, text: str) -> int:
        """A state's number."""
        return self.state(text) if (s := self.typed_state(text)) is None else s

    def find_action(self, s: int, name: Any) -> int | None:
        if (a := super().find_action(s, name)) is not None or not isinstance(name, str) or len(name) > MAX_TYPED:
            return a
        text, own = folded_name(last_side(name)), list(map(folded_name, self.mdp.numbered.action_names[s]))
        if text in own:
            return _only(a for a, x in enumerate(own) if x == text)
        if text.isalpha() and len(text) == 1 and (count := sum(folded_name(x)[:1] == text for x in self.columns)):
            return _only(a for a, x in enumerate(own) if x[:1] == text) if count == 1 else None
        return _only(a for a, x in enumerate(own) if x in _ARROWS.get(text, ()))

    @cached_property
    def by_number(self) -> Sequence[int] | None:
        """The states in the order of the numbers in their names, such as 2 or s2, if that isn't the model's."""
        states = self.mdp.states
        if states == tuple(range(len(states))):
            return None
        parts = [match.groups() for state in states if (match := _NUMBERED.fullmatch(str(state)))]
        if len(parts) < len(states) or len({prefix for prefix, _ in parts}) > 1:
            return None
        order = sorted(range(len(states)), key=lambda s: int(parts[s][1]))
        return None if order == sorted(order) else order

    def label(self, text: str) -> Label | None:
        """The entry that a heading such as ``V(H)``, ``V_2(H)``, ``Q(L, Idle)`` or ``Action L`` names, if any."""
        if len(text) > MAX_LABEL:
            return None
        text = _UPRIGHT.sub(r"\1", normalize("NFKC", text)).strip(" $*`").replace("\\", "")
        if ALIASES.get(heading(text)) == "gain":
            return Label("gain", None, None)
        if (match := _BRACKETED.fullmatch(text)) and (symbol := symbol_of(match[1])):
            if label := self._label(*symbol, match[2]):
                return label
            self._refuse(text, symbol[0], match[2])
        cuts = [
            (text[: gap.start()], text[gap.end() :]) for gap in re.finditer(r"[\s_.:]+(?:(?:of|in|at|for) )?", text)
        ]
        return next(filter(None, (self._label(*symbol, rest) for x, rest in cuts if (symbol := symbol_of(x)))), None)

    def is_label(self, text: str) -> bool:
        """Is it meant for a label, even if it names a state or an action wrongly?"""
        try:
            return self.label(text) is not None
        except InvalidArgument:
            return True

    def _label(self, part: str, stage: int | None, text: str) -> Label | None:
        if part != "q_values":
            return None if (s := self.typed_state(text)) is None else Label(part, stage, s)
        for gap in re.finditer(r"\s*[,;|]\s*|\]\[|[\s_.]+", text):
            s = self.typed_state(text[: gap.start()])
            if s is not None and (a := self.find_action(s, text[gap.end() :])) is not None:
                return Label(part, stage, s, a)
        return None

    def _refuse(self, text: str, part: str, inside: str) -> None:
        """A label with a slip in it must not pass for some other column, and so go unchecked."""
        state, comma, action = inside.rpartition(",")
        if heading(inside) in ("s", "s_a", "state", "state_action") or re.search(r"\).*\(", inside):
            return
        if part == "q_values" and not comma:
            raise InvalidArgument(f"{quoted(text)} names no action.", "Write it as Q(state, action).")
        self.action(self.state_in(state if part == "q_values" else inside), action.strip())


def symbol_of(text: str) -> tuple[str, int | None] | None:
    """The part and the stage that a symbol such as V*, V_2 or Action stands for."""
    match = _SYMBOL.fullmatch(text.replace("^pi", ""))
    part = match and ALIASES.get(heading(match[1] or text[:1]))
    return (part, int(match[2]) if match[2] else None) if match and part in (*FIGURES, "policy") else None
