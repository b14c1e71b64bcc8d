"""Policies: the one reader of those that users give, and the model that follows one."""

from collections.abc import Container, Iterable, Mapping, Set
from fractions import Fraction
from functools import cache
from itertools import groupby
from typing import Any, Self

from exactdp.errors import ExactDPError, InvalidArgument, InvalidModel, error_context, quoted
from exactdp.memory import gc_paused
from exactdp.model.derived import ActionNames, named_like
from exactdp.model.draft import END, PAYOFF, ActionName, State
from exactdp.model.mappings import FrozenMap, by_label
from exactdp.model.mdp import MDP
from exactdp.model.names import Names, is_listing, items_of
from exactdp.model.stages import steps_of
from exactdp.numbers import counted, read_number
from exactdp.trusted import changes

UNIFORM = "uniform"
_ALWAYS = Fraction(1)

GivenPolicy = Mapping[State, object] | Iterable[object] | str  # by state, in the model's order, or "uniform"


class Policy(FrozenMap[Mapping[int, Fraction]]):
    """By state number, the chance of each action that may be taken. A state that is left out keeps its choice."""

    __slots__ = ()

    @classmethod
    def read(cls, mdp: MDP, given: Any, what: str = "policy") -> Self:
        """A policy in any of the forms of ``choices``. It may leave out only states that have no choice."""
        with error_context(what):
            if isinstance(given, Plan):
                raise InvalidArgument("a plan has a policy for each step, so it needs a horizon.", "Give one policy.")
            chosen = given if isinstance(given, Policy) else read_choices(Names(mdp), given)[0]
            for state, s in mdp.numbered.acting.items():
                if s not in chosen and len(names := mdp.numbered.action_names[s]) > 1:
                    raise InvalidArgument(f"state {quoted(state)} has no action.", f"Give one of {quoted(names)}.")
        return cls({s: chosen.get(s) or FrozenMap({0: _ALWAYS}) for s in mdp.numbered.acting.values()})

    def chances(self, mdp: MDP) -> list[list[Fraction]]:
        """As the kernel's ``RandomPolicy``."""
        names, never = [*mdp.numbered.action_names, ()][: mdp.numbered.size], Fraction(0)
        return [[self.get(s, {0: _ALWAYS}).get(a, never) for a in range(len(own))] for s, own in enumerate(names)]

    def actions(self, mdp: MDP) -> list[int]:
        """As the kernel's ``Policy``, which draws nothing at random."""
        for s in (s for s, drawn in self.items() if len(drawn) > 1):
            state = quoted(mdp.states[s])
            raise InvalidArgument(f"state {state} draws its action at random.", "Give it one action.", place="policy")
        return [next(iter(self.get(s, (0,)))) for s in range(mdp.numbered.size)]

    def named(self, mdp: MDP) -> Mapping[State, Mapping[ActionName, Fraction]]:
        """By the names of states and actions."""
        names = mdp.numbered.action_names
        return FrozenMap({mdp.states[s]: FrozenMap({names[s][a]: p for a, p in self[s].items()}) for s in self})

    def __reduce__(self) -> tuple[Any, ...]:
        return Policy, (dict(self),)


class Plan(tuple[Any, ...]):
    """A policy for each step, in the order of play. Each may have any form that a policy may.

    >>> Plan([{"L": "Recharge"}, {"L": "Deliver"}])[0]
    {'L': 'Recharge'}
    """

    __slots__ = ()

    def __new__(cls, policies: Iterable[GivenPolicy]) -> Self:
        if isinstance(policies, str | Mapping | Set) or not isinstance(policies, Iterable):
            raise InvalidArgument(f"{quoted(policies)} is not a list of policies.", "Give one for each step, in order.")
        return super().__new__(cls, policies)

    @classmethod
    def read(cls, mdp: MDP, given: Any, horizon: int, what: str = "policy") -> Self:
        """A plan, or one policy for every step, as a ``Policy`` for each step's model."""
        policies = given if isinstance(given, Plan) else [given] * horizon
        if len(policies) != horizon:
            found = f"the plan has {counted(len(policies), 'step')}, and the horizon is {horizon:,}."
            raise InvalidArgument(found, "Give a policy for each step.", place=what)
        steps, read = [*zip(steps_of(mdp, horizon), policies)], {}
        for k, (step, policy) in enumerate(steps, 1):
            if (id(step), id(policy)) not in read:
                read[id(step), id(policy)] = Policy.read(step, policy, f"{what}, step {k}")
        # Equal policies in a row become one, so that those steps share the model that follows it.
        runs = groupby(read[id(step), id(policy)] for step, policy in steps)
        return cls([first for first, run in runs for _ in run])

    def named(self, mdp: MDP) -> "Plan":
        """A plan that was read, by the names of states and actions."""
        return Plan([policy.named(step) for policy, step in zip(self, steps_of(mdp, len(self)))])

    def __repr__(self) -> str:
        return f"Plan({list(self)!r})"


def first_step(followed: Policy | Plan) -> Policy:
    """The policy with which a policy or a plan begins. A plan of no steps has an empty one."""
    return followed if isinstance(followed, Policy) else next(iter(followed), Policy())


def read_choices(names: Names, given: Any) -> tuple[Policy, bool]:
    """A policy for some or all states, and whether its numbers had to be read as the places of actions.

    Each state gets an action, a mapping from actions to chances, a list of chances in the actions' order, or several
    actions that are equally likely. The word "uniform" draws all actions equally.
    """
    mdp, acting = names.mdp, set(names.mdp.numbered.acting.values())
    if isinstance(given, str) and given == UNIFORM:
        return Policy({s: _equally(tuple(range(len(mdp.numbered.action_names[s])))) for s in sorted(acting)}), False
    # Arrays have something for a terminal state too, which means nothing.
    entries = {s: entry for s, entry in names.by_state(given) if entry is not None and s in acting}
    found = {s: names.find_action(s, entry) for s, entry in entries.items()}
    places = names.by_position(entries) if None in found.values() and items_of(given) is None else None
    found.update(places or {})
    chosen, mixed = {}, {}
    for s, entry in entries.items():
        if (a := found[s]) is not None:
            chosen[s] = _equally((a,))
        elif is_listing(entry := by_label(entry, mdp.numbered.action_names[s])) and not _lists_actions(names, s, entry):
            mixed[s] = dict(names.by_action(s, entry))
        else:
            chosen[s] = _equally(tuple(names.actions(s, entry)))
            if is_listing(entry) and len(chosen[s]) < len(list(entry)):
                fix = "List tied actions once each. If there is a column for each step, give Plan(policy.T)."
                raise InvalidArgument(f"state {quoted(mdp.states[s])} has an action twice.", fix)
    return Policy(sorted((chosen | _distributions(mdp, mixed)).items())), bool(places)


@cache
def _equally(actions: tuple[int, ...]) -> Mapping[int, Fraction]:
    return FrozenMap(dict.fromkeys(actions, Fraction(1, len(actions))))


def _lists_actions(names: Names, s: int, entry: Any) -> bool:
    """Does it name actions, and not their chances? Numbers are chances if there is one for each action."""
    if items_of(entry) is not None or not (entries := list(entry)):
        return False
    if isinstance(entry, Set) or len(entries) not in (len(names.mdp.numbered.action_names[s]), len(names.columns)):
        return True
    try:
        are_chances = all(0 <= read_number(x) <= 1 for x in entries)
    except ExactDPError:
        return True
    return not are_chances and all(names.find_action(s, x) is not None for x in entries)


def _distributions(mdp: MDP, mixed: Mapping[int, Mapping[int, Any]]) -> dict[int, Mapping[int, Fraction]]:
    """Read each state's chances by the rules for any row of probabilities: as a model in which they are the rows."""
    if not mixed:
        return {}
    try:
        draws = MDP({mdp.states[s]: {PAYOFF: [(p, END, 0) for p in own.values()]} for s, own in mixed.items()})
    except InvalidModel as error:
        raise InvalidArgument(error.cause, "Give chances that sum to 1, such as '1/3' each.", error.place) from None
    exact = {s: [draws.numbered.fixed(p) for p, _, _ in draws.outcomes(mdp.states[s], PAYOFF)] for s in mixed}
    return {s: FrozenMap(sorted((a, p) for a, p in zip(mixed[s], exact[s]) if p)) for s in mixed}


def action_names_under(mdp: MDP, policy: Container[int]) -> ActionNames:
    """In the model that follows the policy."""
    return [("policy",) if s in policy else own for s, own in enumerate(mdp.numbered.action_names)]


def following(mdp: MDP, policy: Policy) -> MDP:
    """The model in which each of the policy's states has one action, to follow it."""
    with gc_paused():
        return named_like(mdp, changes.following(mdp.numbered, policy), action_names_under(mdp, policy))
