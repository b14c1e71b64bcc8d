"""A finished run, and how it compares with the exact answer."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

from exactdp.algorithms.evaluated import evaluate
from exactdp.algorithms.operators import Actions, external
from exactdp.algorithms.steps import Choice, Step, Traced, steps_in
from exactdp.algorithms.traces import Policies
from exactdp.document.figures import Figures
from exactdp.errors import TooLarge, quoted
from exactdp.model import ActionName, FrozenMap, State
from exactdp.model.mdp import quick_notes
from exactdp.numbers import Value, to_decimal


@dataclass(frozen=True, repr=False, eq=False)
class Run(Traced):
    """The steps of a method. Its values are the last iterate, and in general not the optimum."""

    converged: bool  # it met its rule for convergence, and didn't merely use up a number of steps
    theta: Fraction | None = None  # the threshold for the largest change, if there was one
    _remarks: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        """The method and its setting, such as "value iteration in place, at discount 0.9"."""
        return self.trace.title

    @cached_property
    def steps(self) -> Sequence[Step]:
        """``steps[0]`` is the start."""
        return steps_in(self.trace)

    @property
    def values(self) -> Mapping[State, Value]:
        """The last step's values."""
        return self.steps[-1].values

    @property
    def gain(self) -> Mapping[State, Value]:
        """The last step's ``gain``."""
        return self.steps[-1].gain

    @property
    def gain_bounds(self) -> tuple[Value, Value]:
        """The last step's ``gain_bounds``."""
        return self.steps[-1].gain_bounds

    @cached_property
    def q_values(self) -> Mapping[State, Mapping[ActionName, Value]]:
        """The Q-values of ``values`` or, in learning, the table."""
        if not self.trace.chooses:
            return FrozenMap()
        return self.mdp.numbered.by_action(lambda s: list(map(external, self.trace.final_q(s))))

    @cached_property
    def greedy_policy(self) -> Mapping[State, ActionName]:
        """A policy that is greedy for ``q_values``."""
        return self.mdp.numbered.named_policy(self._greedy) if self.trace.chooses else FrozenMap()

    @property
    def policy(self) -> Mapping[State, Choice]:
        """``greedy_policy`` or, in policy evaluation, the policy that was evaluated."""
        return self.greedy_policy if self.trace.optimises else self.steps[-1].policy

    @cached_property
    def target(self) -> Mapping[State, Value]:
        """What the run aims at: ``solve``'s values, the best gain or, in policy evaluation, the policy's value."""
        return self.mdp.numbered.by_state(lambda s: external(self.trace.target[s]))

    @property
    def error(self) -> Value:
        """The exact distance to ``target``, in the sup norm: of ``values``, or else of the gain or its bounds."""
        return self.error_at(-1)

    def error_at(self, k: int) -> Value:
        """The ``error`` of step k."""
        return external(max(self.trace.errors(self.steps[k].number)))

    @cached_property
    def error_bound(self) -> Fraction | None:
        """A bound on ``error`` that needs no exact answer. At discount 1, sweeps have none.

        After a sweep it is γ/(1 − γ) times the largest change, and otherwise the largest Bellman error over 1 − γ.
        """
        return self.trace.error_bound() if self.trace.has_model else None

    @property
    def policy_loss_bound(self) -> Fraction | None:
        """A bound on how far the value of ``policy`` is from the optimum: twice ``error_bound``."""
        return 2 * self.error_bound if self.trace.optimises and self.error_bound is not None else None

    @cached_property
    def optimal_from(self) -> int | None:
        """The step from which every step's policy is optimal, or None if the last one isn't."""
        return self.trace.optimal_from() if self.trace.optimises and self.trace.has_model else None

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What a reader should know. At discount 1 that includes how the end compares with the exact answer."""
        trace = self.trace  # policy iteration may never have had to read a model's floats exactly
        notes = [*(quick_notes(self.mdp) if isinstance(trace, Policies) else self.mdp.notes)]
        notes += [*self._remarks, *trace.remarks]
        if trace.ops.discount == 1 and trace.has_model and not trace.ops.criterion.has_bias:
            try:
                notes += self._comparison()
            except TooLarge:
                notes.append("At discount 1 nothing bounds the error, and the exact answer is too large to compare.")
        return tuple(notes)

    def figures(self) -> Figures:
        """What ``audit`` compares an answer with: the last step, but the run's own Q-values and greedy actions."""
        last = self.steps[-1].figures()
        if not self.trace.chooses:
            return last
        greedy = self.mdp.numbered.named_actions(self.trace.final_best)
        return last._replace(parts={**last.parts, "q_values": self.q_values}, actions=greedy)

    @cached_property
    def _greedy(self) -> Actions:
        return self.trace.final_policy()

    def _comparison(self) -> Iterator[str]:
        trace = self.trace
        aim = "the optimum" if trace.optimises else "the policy's value"
        gaps = trace.errors(trace.last)
        s = gaps.index(worst := max(gaps))
        found, right = to_decimal(trace.value(trace.last, s)), to_decimal(trace.target[s])
        detail = f"state {quoted(self.mdp.states[s])} has {found}, and {aim} is {right}"
        if worst == 0:
            yield f"The run ends exactly at {aim}."
        elif trace.residual() == 0:
            yield f"The run stopped at a fixed point that is not {aim}, as it can at discount 1: {detail}."
        elif isinstance(trace.target[s], float):
            yield f"The values diverge: {detail}."
        else:
            where = f": {detail}" if found != right else f", in state {quoted(self.mdp.states[s])}"
            yield f"At discount 1 the last change doesn't bound the error. The error is {to_decimal(worst)}{where}."
        if trace.optimises and not evaluate(trace.ops, self._greedy).is_optimal():
            yield "The final greedy policy is not optimal. solve gives one that is."

    def __reduce__(self) -> tuple[Any, ...]:
        return Run, (self.trace, self.converged, self.theta, self._remarks)

    def __repr__(self) -> str:
        ending = "converged" if self.converged else "stopped"
        return f"<Run of {self.method}, {ending} at step {self.trace.last:,}>"
