"""What every criterion has to say for itself."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from itertools import cycle
from typing import Any, ClassVar, NamedTuple

from exactdp.engine.evidence import Evidence
from exactdp.errors import Rejected
from exactdp.kernel.model import Vector
from exactdp.memory import gc_paused
from exactdp.model import END, MDP, State
from exactdp.model.derived import named_like
from exactdp.model.mdp import objective, require_stationary
from exactdp.model.policies import Plan, Policy, action_names_under
from exactdp.model.stages import TimeVarying
from exactdp.numbers import abbreviated
from exactdp.trusted.flat import Stored
from exactdp.trusted.questions import Posed, Question


class Criterion(Question, ABC):
    """A question about a model, by the numbers of its states. Each kind is a frozen dataclass.

    Its fields are the whole question, and a certificate stores exactly those.
    """

    name: ClassVar[str]  # in certificates and JSON
    counts_rewards: ClassVar[bool] = True  # or else the values are probabilities
    has_bias: ClassVar[bool] = False  # the values are gains, and Q-values mean the same with a constant added
    greedy_is_optimal: ClassVar[bool] = True  # or else a mix of tied actions may loop for ever
    discounts_by_action: ClassVar[bool] = False  # each by its duration, and ``discount`` plays no part

    @abstractmethod
    def vector_names(self) -> Sequence[str]:
        """What the evidence holds."""

    @abstractmethod
    def search(self, model: MDP, max_digits: int) -> Iterator[Evidence]:
        """Evidence for the kernel to try on the model that it reads. Nothing rests on its being right."""

    @abstractmethod
    def result_type(self) -> type[Any]:
        """The kind of ``Solution`` that shows the answer."""

    @abstractmethod
    def quantity(self, mdp: MDP, most: int = 8) -> str:
        """What the values are, such as "average reward per step". It names at ``most`` so many states."""

    def optimum(self, mdp: MDP, most: int = 8) -> str:
        """What is optimised, such as "maximum average reward per step"."""
        return f"{'minimum' if self.minimize else 'maximum'} {self.quantity(mdp, most)}"

    def data(self, mdp: MDP) -> dict[str, Any]:
        """The question, for JSON."""
        return {"criterion": self.name, "objective": objective(self.minimize)}

    def undirected_data(self, mdp: MDP) -> dict[str, Any]:
        """``data``, for a given policy, of which nothing is maximised or minimised."""
        return {name: x for name, x in self.data(mdp).items() if name != "objective"}

    def with_horizon(self, horizon: int) -> "Criterion":
        """A question that has a horizon, for another number of steps."""
        return replace(self, horizon=horizon)  # type: ignore[type-var]

    def require_fit(self, mdp: MDP) -> None:
        """Refuse a model of which this can't be asked."""
        if self.horizon is None:
            require_stationary(mdp)
        if self.counts_rewards:
            mdp.numbered.require_rewards()
        if self.minimize != mdp.minimize:
            words = ("maximum", "minimum")
            raise Rejected(
                f"the certificate is for a {words[self.minimize]}, and the model asks for a {words[mdp.minimize]}."
            )

    def require_discount(self, mdp: MDP) -> None:
        """Refuse a model that has another discount."""
        if not 0 <= self.discount <= 1:
            raise Rejected(f"the certificate's discount, {abbreviated(self.discount)}, is outside [0, 1].")
        if mdp.discount not in (None, self.discount):
            theirs, ours = abbreviated(self.discount), abbreviated(mdp.numbered.fixed(mdp.discount or Fraction(0)))
            raise Rejected(f"the certificate is for discount {theirs}, and the model's is {ours}.")

    def checked_model(self, mdp: MDP) -> MDP:
        """The model that the kernel reads. It keeps the numbers of states and actions, and may add states."""
        return Asked(mdp, self).model

    def reduced(self, mdp: MDP) -> tuple[MDP, "Criterion"]:
        """A model with the same actions, and a question of it, for which every policy has the same values."""
        asked = Asked(mdp, self)
        return asked.model, asked.plain

    def as_posed(self, posed: Posed) -> "Criterion":
        """The question about the model that the kernel reads."""
        return self

    def read_policy(self, mdp: MDP, given: object, what: str = "policy") -> Policy | Plan:
        """A policy whose value can be asked for."""
        return Policy.read(mdp, given, what)


class Paid(NamedTuple):
    """Where a terminal state waits for the horizon, once it has paid its payoff."""

    state: State

    def __str__(self) -> str:
        return f"{self.state} (paid)"


class Asked:
    """A question as the kernel takes it, and with names again, for the search and for explanations."""

    def __init__(self, mdp: MDP, criterion: Criterion, followed: Policy | Plan | None = None) -> None:
        self.mdp, self.criterion, self.followed = mdp, criterion, followed
        policies = [followed] if isinstance(followed, Policy) else followed or ()
        with gc_paused():
            self.posed = Posed([step.numbered for step in mdp.steps or [mdp]], criterion, policies)

    @cached_property
    def model(self) -> MDP:
        """What the kernel reads. Where a policy is followed, that is each state's one action."""
        mdp, posed = self.mdp, self.posed
        if posed.models == posed.steps:
            return mdp
        paid = [Paid(mdp.states[s]) for s in sorted(self.criterion.waiting)]
        named: dict[Stored, MDP] = {}
        for step, stored, policy in zip(cycle(mdp.steps or [mdp]), posed.models, cycle(posed.policies or [{}])):
            if stored not in named:
                added = [END] * (stored.size > step.numbered.size + len(paid)) + paid
                named[stored] = named_like(step, stored, action_names_under(step, policy), added)
        steps = [named[stored] for stored in posed.models]
        return TimeVarying.of(steps) if mdp.steps or len(steps) > 1 else steps[0]

    @cached_property
    def plain(self) -> Criterion:
        """The question about that model which has the same answer."""
        return self.criterion.as_posed(self.posed)


class Certificate(NamedTuple):
    """A question, and evidence for its answer that the kernel can check."""

    criterion: Criterion
    policies: tuple[Sequence[int], ...]
    vectors: Mapping[str, Vector]
    denominator: int
    followed: Policy | Plan | None = None  # the policy whose value is claimed, instead of the optimum
    precision: tuple[int, int] | None = None  # of bounds: the digits to which they agree, and their decimal places

    @property
    def evidence(self) -> Evidence:
        """Without the question."""
        return Evidence(self.policies, self.vectors, self.denominator)

    def __repr__(self) -> str:
        return f"<Certificate for the criterion {self.criterion.name!r}>"
