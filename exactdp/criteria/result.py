"""What all results share. None can be made, or unpickled, unless the kernel accepts its evidence."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any, cast

from exactdp.criteria.claims import as_claim, as_evidence, refusal
from exactdp.criteria.criterion import Asked, Certificate, Criterion
from exactdp.display import Displayable
from exactdp.document.blocks import Block
from exactdp.engine.evidence import Evidence
from exactdp.errors import InvalidArgument, Rejected
from exactdp.model import MDP, FrozenMap, State
from exactdp.model.mdp import initial_chances
from exactdp.model.policies import Plan, Policy
from exactdp.numbers import Value
from exactdp.progress import report
from exactdp.trusted.answers import Answer, Figures
from exactdp.trusted.conversion import Quotients


def roles_of(mdp: MDP, criterion: Criterion) -> Mapping[State, str]:
    """Marks states as ``terminal``, ``goal`` or ``avoided``."""
    roles = {state: "terminal" for state in mdp.states if state not in mdp.numbered.acting}
    for role, members in (("avoided", criterion.avoid), ("goal", criterion.goal)):
        roles.update((mdp.states[s], role) for s in sorted(members) if s < len(mdp.states))
    return FrozenMap(roles)


class Stage(Figures, Displayable):
    """The optimum at one time: of a whole solution, or with some number of steps to go."""

    mdp: MDP
    criterion: Criterion

    @cached_property
    def roles(self) -> Mapping[State, str]:
        """Marks states as ``terminal``, ``goal`` or ``avoided``."""
        return roles_of(self.mdp, self.criterion)

    @property
    def columns(self) -> Mapping[str, Callable[[int], Value]]:
        """The figures that a table shows for each state."""
        return {"value": self.value_at}


class Solution(Answer, Stage, ABC):
    """The optimal values of a model under one criterion, with their Q-values and actions. Or else a given policy's."""

    asked: Asked

    def __init__(self, asked: Asked, evidence: Evidence) -> None:
        vars(self).update(asked=asked, mdp=asked.mdp, criterion=asked.criterion)
        claim = as_claim(asked, evidence)
        report("checking the answer in the kernel")
        super().__init__(asked.posed, claim)

    @abstractmethod
    def explanation(self) -> Iterator[Block]:
        """The equations that the kernel tested for an optimum, with their numbers filled in."""

    @property
    def model(self) -> MDP:
        """What the kernel read."""
        return self.asked.model

    @cached_property
    def certificate(self) -> Certificate:
        """The question, and the evidence that the kernel accepted."""
        return Certificate(self.criterion, *as_evidence(self.criterion, self.claim), self.asked.followed)

    def quotients(self, name: str) -> Callable[[int], Fraction]:
        """One of the certificate's vectors over its denominator, by state number."""
        return Quotients(self.certificate.vectors[name], self.certificate.denominator).at

    @cached_property
    def value(self) -> Value | None:
        """The expected value from the model's initial distribution, if it has one."""
        return None if (chances := initial_chances(self.mdp)) is None else self.mean(chances)

    @property
    def notes(self) -> tuple[str, ...]:
        """What a reader should know about the model or the answer."""
        return self.mdp.notes

    @property
    def plan(self) -> Plan:
        """With a horizon, the policy of each step in the order of play. Together, they achieve the values."""
        if self.criterion.horizon is None:
            raise InvalidArgument("only a horizon has a plan.", "Use the policy, which is the same at every step.")
        return Plan([stage.policy for stage in self.stages[:0:-1]])

    @property
    def stages(self) -> Sequence[Stage]:
        """With a horizon, the optimum for each number of steps to go, from 0 to N."""
        return ()

    @property
    def loops(self) -> Mapping[State, tuple[State, ...]]:
        """At discount 1, for each state of infinite value, a loop that causes it, which the policy may enter."""
        return FrozenMap()

    def loop_causes(self) -> list[tuple[Sequence[State], list[State]]]:
        """Each of ``loops`` once, with the states that owe it an infinite value."""
        causes: dict[State, tuple[Sequence[State], list[State]]] = {}
        for state, loop in self.loops.items():
            causes.setdefault(loop[0], (loop, []))[1].append(state)
        return list(causes.values())

    def data(self) -> dict[str, Any]:
        """The figures, for JSON."""
        return {"values": self.values}

    def __reduce__(self) -> tuple[Any, ...]:
        return verified, (self.mdp, self.criterion, self.certificate.evidence, self.asked.followed)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Solution) and (self.mdp, self.certificate) == (other.mdp, other.certificate)

    def __hash__(self) -> int:
        return hash((self.mdp, self.criterion))

    def __repr__(self) -> str:
        return f"<{type(self).__name__} with values {self.values!r} and policy {self.policy!r}>"


def verified(mdp: MDP, criterion: Criterion, evidence: Evidence, followed: Policy | Plan | None = None) -> Solution:
    """The result of stored evidence, if the kernel accepts it. Otherwise a second pass finds where it fails."""
    asked = Asked(mdp, criterion, followed)
    try:
        return cast(Solution, criterion.result_type()(asked, evidence))
    except Rejected:
        raise refusal(asked, evidence) from None
