"""What is known of an answer at one precision. The last of them is the exact answer."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING

from exactdp.criteria import Criterion, Solution
from exactdp.engine.evidence import Evidence
from exactdp.kernel.questions import AVERAGE, DISCOUNTED, HORIZON, REACH, TOTAL, UNTIL
from exactdp.kernel.verdicts import Interval
from exactdp.model import MDP
from exactdp.model.policies import Plan, Policy
from exactdp.trusted.verdicts import point

if TYPE_CHECKING:  # this loads NumPy, which a small model does without
    from exactdp.kernel.rounded import Bounds

# The kinds of question that have a check of bounds, and what each needs to know beside them.
_WITNESSES = {DISCOUNTED: (), TOTAL: ("live",), REACH: ("live",), UNTIL: (), AVERAGE: ("bias",), HORIZON: ()}


def has_bounds(mdp: MDP, criterion: Criterion, policy: object) -> bool:
    """Can the kernel check bounds for this question? Otherwise there is only the exact answer."""
    is_stationary = not mdp.steps and not isinstance(policy, Plan)
    return criterion.kind in _WITNESSES and criterion.horizon != 0 and is_stationary and mdp.numbered.outcome_count > 0


def vector_names(criterion: Criterion) -> tuple[str, ...]:
    """What the evidence for bounds holds."""
    return ("lower", "upper", *_WITNESSES.get(criterion.kind, ()))


class Bracket(ABC):
    """Bounds that the kernel has accepted, on the optimum or on a given policy's value, by state number."""

    mdp: MDP
    criterion: Criterion
    solution: Solution | None = None  # the exact answer. Where there is none yet, there are these two, and ``q``:
    scale: int
    values: "Bounds"  # by state

    @property
    def q(self) -> "Bounds | None":
        """By row."""
        return None

    @property
    @abstractmethod
    def followed(self) -> Policy | Plan | None:
        """The policy whose value is bounded, in place of the optimum."""

    @property
    @abstractmethod
    def policies(self) -> Sequence[Sequence[int]]:
        """Beside an optimum, a policy whose value is within the bounds: for a horizon, one a step, the last first."""

    @property
    def actions(self) -> Sequence[int]:
        """Those of the first step. A given policy has none."""
        return self.policies[-1] if self.policies else ()

    @property
    @abstractmethod
    def evidence(self) -> Evidence:
        """What the kernel accepted."""

    @abstractmethod
    def value_at(self, s: int) -> Interval:
        """V(s)."""

    @abstractmethod
    def q_at(self, s: int) -> list[Interval] | None:
        """Q(s, ·). Bounds on a gain say nothing of it."""

    @abstractmethod
    def is_decided(self, s: int) -> bool:
        """Every action but the one in ``actions`` is worse."""


class Exact(Bracket):
    """The exact answer. For a given policy, the solution is that of the model that follows it."""

    solution: Solution

    def __init__(self, mdp: MDP, criterion: Criterion, followed: Policy | Plan | None, solution: Solution) -> None:
        self.mdp, self.criterion, self._followed, self.solution = mdp, criterion, followed, solution

    @property
    def followed(self) -> Policy | Plan | None:
        return self._followed

    @property
    def policies(self) -> Sequence[Sequence[int]]:
        return self.solution.certificate.policies if self.followed is None else ()

    @property
    def evidence(self) -> Evidence:
        return self.solution.certificate.evidence

    def value_at(self, s: int) -> Interval:
        return point(self.solution.value_at(s))

    def q_at(self, s: int) -> list[Interval] | None:
        return None if self.criterion.horizon == 0 else list(map(point, self.solution.q_at(s)))

    def is_decided(self, s: int) -> bool:
        return bool(self.policies) and len(self.solution.best_at(s)) <= 1
