"""What an answer is supposed to be the answer to."""

from fractions import Fraction
from typing import NamedTuple, Unpack

from exactdp import criteria
from exactdp.algorithms.arguments import read_start
from exactdp.criteria import Criterion, read_question
from exactdp.criteria.horizon import Horizon
from exactdp.errors import InvalidArgument
from exactdp.model import MDP
from exactdp.model.arguments import Values, read_count
from exactdp.model.mdp import required_discount
from exactdp.model.policies import Plan, Policy
from exactdp.numbers import abbreviated, counted, to_decimal, to_fraction

Stage = int | None  # the steps to go or the sweep, where None is the last


class Exercise(criteria.Question, total=False):
    """The keywords of a question, and those with which an exercise varies it."""

    sweeps: int | None
    in_place: bool
    start: Values | None


class Question(NamedTuple):
    """A criterion, and how an exercise varies it. Sweeps are a horizon whose terminal values are their start."""

    mdp: MDP
    criterion: Criterion
    sweeps: bool = False
    in_place: bool = False
    followed: Policy | Plan | None = None  # the policy whose values are asked for, instead of the optimum

    @property
    def steps(self) -> int | None:
        """The horizon or the number of sweeps, if there is one."""
        return self.criterion.horizon

    @property
    def settled(self) -> frozenset[int]:
        """The states whose values need no working out: the terminal ones, the goal and those to avoid."""
        terminal = set(range(self.mdp.numbered.size)).difference(self.mdp.numbered.acting.values())
        return self.criterion.goal.union(self.criterion.avoid, terminal)

    def at(self, steps: int) -> "Question":
        """The same question, for another number of steps."""
        return self._replace(criterion=self.criterion.with_horizon(steps))

    def __str__(self) -> str:
        criterion, given = self.criterion, self.followed is not None
        if self.sweeps:
            method = f"{'in-place ' * self.in_place}{'policy evaluation' if given else 'value iteration'}"
            return f"{counted(self.steps or 0, 'sweep')} of {method} at discount {discount_text(criterion.discount)}"
        return f"the given policy's {criterion.quantity(self.mdp)}" if given else f"the {criterion.optimum(self.mdp)}"


def step_model(mdp: MDP, k: Stage) -> MDP:
    """The model that holds with k steps to go."""
    return mdp.steps[-max(k, 1)] if mdp.steps and k is not None and k <= len(mdp.steps) else mdp


def discount_text(discount: Fraction) -> str:
    """A decimal where that is short, and otherwise a fraction."""
    return to_decimal(discount, 12) if 10**12 % discount.denominator == 0 else abbreviated(discount)


def ask(mdp: MDP, **exercise: Unpack[Exercise]) -> Question:
    """Read the keywords that choose a question."""
    sweeps, in_place, start = exercise.pop("sweeps", None), exercise.pop("in_place", False), exercise.pop("start", None)
    if sweeps is None:
        for name in ["in_place"] * in_place + ["start"] * (start is not None):
            raise InvalidArgument(f"{name} means something only with sweeps.", f"Give that too, or leave {name} out.")
        criterion = read_question(mdp, **exercise)  # type: ignore[misc]
        criterion.require_fit(mdp)
        return Question(mdp, criterion)
    for name in (name for name, given in exercise.items() if given is not None and given is not False):
        raise InvalidArgument(f"{name} and sweeps ask different questions.", "Give only one of them.")
    first = tuple(map(to_fraction, read_start(mdp, start)))
    criterion = Horizon(mdp.minimize, required_discount(mdp), read_count("sweeps", sweeps), first)
    return Question(mdp, criterion, True, in_place)
