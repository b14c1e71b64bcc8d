"""The chance of each state after some steps, and its share of time in the long run."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from exactdp.chains import explaining, search
from exactdp.chains.following import (
    admitted,
    checked_start,
    may_end,
    read_followed,
    read_start,
    require_chances,
    required_start,
)
from exactdp.chains.results import ChainResult, from_start, named_start
from exactdp.chains.walk import require_affordable, walk
from exactdp.criteria import MAX_DIGITS
from exactdp.document.blocks import Block
from exactdp.document.figures import Figures
from exactdp.errors import InvalidArgument
from exactdp.model import END, MDP, FrozenMap, State
from exactdp.model.arguments import read_count
from exactdp.model.mdp import require_stationary
from exactdp.model.policies import GivenPolicy, Plan, Policy
from exactdp.model.stages import Models, as_model, steps_of
from exactdp.numbers import Value, counted
from exactdp.trusted.flows import Flow, LongRun, Start
from exactdp.trusted.questions import Question


@dataclass
class _After(Question):
    horizon: int | None


class DistributionCertificate(NamedTuple):
    """The question, and for the long run its evidence. After a number of steps, the kernel needs none."""

    steps: int | None
    initial: Start | None  # None: any start
    followed: Policy | Plan
    flow: Flow | None = None

    def checked(self, mdp: MDP) -> "Distribution":
        """The distribution, if the kernel accepts it."""
        return Distribution(mdp, self)


class Distribution(FrozenMap[Fraction], ChainResult):
    """A probability for each state, and for ``END`` if an outcome leads there, as the kernel accepted it."""

    certificate: DistributionCertificate
    steps: int | None
    initial: Mapping[State, Fraction] | None

    def __init__(self, mdp: MDP, certificate: DistributionCertificate, notes: tuple[str, ...] = ()) -> None:
        steps, start, followed, flow = certificate
        start = checked_start(mdp, start)
        require_chances(followed)
        if steps is None:
            require_stationary(mdp)
            flow = admitted(mdp, flow)
            chance_at = LongRun(mdp.numbered, Policy.read(mdp, followed)).shares(start, flow)
        else:
            _refuse_durations(mdp)
            flow, chance_at = None, walk(mdp, followed, _After(steps), required_start(start)).chance_at
        names = [*mdp.states, *[END] * any(map(may_end, steps_of(mdp, 1)))]
        super().__init__(zip(names, map(chance_at, range(len(names)))))
        vars(self).update(mdp=mdp, steps=steps, initial=named_start(mdp, start), notes=notes or mdp.notes)
        vars(self).update(certificate=DistributionCertificate(steps, start, followed, flow))

    def quantity(self, most: int = 8) -> str:
        what = "long-run share of time" if self.steps is None else f"distribution after {counted(self.steps, 'step')}"
        return f"{what}, {from_start(self.mdp, self.certificate.initial, most)}"

    @property
    def columns(self) -> Mapping[str, Mapping[State, Value]]:
        return {"share" if self.steps is None else "probability": self}

    def data(self) -> dict[str, Any]:
        return {"steps": self.steps, "initial": self.initial, "distribution": self}

    def figures(self) -> Figures:
        return Figures(f"the {self.quantity()}", {"values": self}, frozenset({"values"}), called="probability")

    def explanation(self) -> Iterator[Block]:
        steps, start, followed, flow = self.certificate
        if flow is None:
            return explaining.steps(self.mdp, followed, _After(steps), required_start(start))
        return explaining.long_run(self.mdp, Policy.read(self.mdp, followed), start, flow)

    def __reduce__(self) -> tuple[Any, ...]:
        return Distribution, (self.mdp, self.certificate, self.notes)


def _refuse_durations(mdp: MDP) -> None:
    if any(step.numbered.times is not None for step in steps_of(mdp, 1)):
        raise InvalidArgument(
            "the model's steps take different times, so a number of steps is no point in time.",
            "Leave steps out, for the long-run share of time.",
        )


def distribution(
    mdp: Models,
    policy: GivenPolicy | Plan | None = None,
    *,
    initial: object = None,
    steps: int | None = None,
    max_digits: int = MAX_DIGITS,
) -> Distribution:
    """The probability of each state after ``steps`` steps, or with none its long-run share of time.

    A plan, or a model that changes with the step, is followed to its end unless ``steps`` is less.

    >>> from exactdp import chain
    >>> weather = chain({"sun": {"sun": 0.6, "rain": 0.4}, "rain": {"sun": 0.1, "rain": 0.9}})
    >>> distribution(weather)["sun"], distribution(weather, initial="sun", steps=2)["sun"]
    (Fraction(1, 5), Fraction(2, 5))
    """
    mdp = as_model(mdp)
    start, max_digits = read_start(mdp, initial), read_count("max_digits", max_digits, 1)
    if steps is None and (isinstance(policy, Plan) or mdp.steps):
        steps = len(policy) if isinstance(policy, Plan) else len(mdp.steps)
    if steps is not None:
        require_affordable(mdp, steps := read_count("steps", steps), max_digits)
    followed, notes = read_followed(mdp, policy, steps)
    with search.searching():
        flow = None
        if steps is None:
            flow = search.shares(LongRun(mdp.numbered, Policy.read(mdp, followed)), start, max_digits)
        return Distribution(mdp, DistributionCertificate(steps, start, followed, flow), (*mdp.notes, *notes))
