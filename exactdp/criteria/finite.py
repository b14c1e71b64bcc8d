"""What the questions about a fixed number of steps share. The model may change from one step to the next."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from exactdp.criteria.criterion import Criterion
from exactdp.criteria.explaining import backups, best
from exactdp.criteria.result import Solution, Stage
from exactdp.document.blocks import Block, Heading
from exactdp.document.working import Lookup, Terms, known
from exactdp.errors import InvalidArgument
from exactdp.model import MDP, ActionName, State
from exactdp.model.policies import Plan, Policy
from exactdp.model.stages import distinct_steps
from exactdp.numbers import counted


class Finite(Criterion):
    """The evidence is the values of every stage."""

    horizon: int

    def vector_names(self) -> Sequence[str]:
        return [f"values_{k}" for k in range(self.horizon + 1)]

    def require_fit(self, mdp: MDP) -> None:
        super().require_fit(mdp)
        if mdp.steps and len(mdp.steps) != self.horizon:
            raise InvalidArgument(
                f"the horizon is {self.horizon:,}, and the model has data for {counted(len(mdp.steps), 'step')}.",
                "Leave the horizon out.",
            )
        for step in distinct_steps(mdp):
            if step.numbered.times is not None:
                raise InvalidArgument(
                    "a horizon counts steps, and the model's actions take time.",
                    "Leave the horizon out, or split each long action into steps that take a time of 1.",
                )
            if self.counts_rewards:
                step.numbered.require_rewards()

    def read_policy(self, mdp: MDP, given: object, what: str = "policy") -> Policy | Plan:
        if isinstance(given, Plan) or mdp.steps:
            return Plan.read(mdp, given, self.horizon, what)
        return Policy.read(mdp, given, what)

    def data(self, mdp: MDP) -> dict[str, Any]:
        return super().data(mdp) | {"horizon": self.horizon}


class StepsToGo(Stage):
    """The optimum with k steps to go. With none to go, there is nothing to choose."""

    _solution: "FiniteSolution"

    def __init__(self, solution: "FiniteSolution", k: int) -> None:
        super().__init__(solution, k)
        steps = solution.mdp.steps
        vars(self).update(_solution=solution, mdp=steps[-max(k, 1)] if steps else solution.mdp)

    @cached_property
    def criterion(self) -> Criterion:  # type: ignore[override]
        """The question about the last k steps."""
        return self._solution.criterion.with_horizon(self.k)

    def working(self, after: Stage) -> Iterator[Block]:
        """Each backup, from the values with one step fewer to go."""
        values = known(after.values, after.value_at(self.mdp.numbered.size - 1))
        return backups(self, lambda s, a: self._solution.worked(self.mdp, s, a, values))

    def __reduce__(self) -> tuple[Any, ...]:
        return StepsToGo, (self._solution, self.k)

    def __repr__(self) -> str:
        return f"<Stage with {counted(self.k, 'step')} to go, and values {self.values!r}>"


class FiniteSolution(Solution):
    """The optimum over N steps. ``stages[k]`` is for k steps to go, and the other attributes are those of stage N."""

    criterion: Finite

    @abstractmethod
    def worked(self, mdp: MDP, state: State, action: ActionName, values: Lookup) -> Terms:
        """A Q-value, with its numbers filled in."""

    @abstractmethod
    def preamble(self, mdp: MDP) -> Iterator[Block]:
        """What the backups of a step's model need beforehand."""

    @cached_property
    def stages(self) -> Sequence[StepsToGo]:
        return tuple([StepsToGo(self, k) for k in range(self.criterion.horizon + 1)])

    def explanation(self) -> Iterator[Block]:
        for k, stage in enumerate(self.stages[1:], 1):
            yield Heading(f"With {counted(k, 'step')} to go")
            if k == 1 or stage.mdp is not self.stages[k - 1].mdp:
                yield from self.preamble(stage.mdp)
            yield from stage.working(self.stages[k - 1])
        yield f"Each value is the {best(self.criterion)} Q-value, so by induction each stage is optimal."
