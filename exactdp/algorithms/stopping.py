"""Running a method's loop until it should stop."""

from collections.abc import Iterator
from typing import TypedDict

from exactdp.algorithms.arguments import GivenNumber
from exactdp.algorithms.budget import Budget
from exactdp.algorithms.operators import Number
from exactdp.algorithms.runs import Run
from exactdp.algorithms.trace import Trace
from exactdp.errors import InvalidArgument
from exactdp.memory import gc_paused
from exactdp.model.arguments import read_count, read_option, refuse_unknown
from exactdp.numbers import to_decimal, to_fraction


class Stop(TypedDict, total=False):
    """When a run ends. With a count and a threshold, the first to be met ends it."""

    sweeps: int | None
    theta: GivenNumber | None  # for the largest change; 1e-9 if no rule is given
    epsilon: GivenNumber | None  # sets theta to ε(1 − γ)/(2γ), so that the greedy policy is within ε of optimal


def record(loop: Iterator[object], trace: Trace, stop: Stop, unit: str = "sweeps") -> Run:
    """Keep the loop's steps until it should stop. ``unit`` is what the user calls its rounds."""
    refuse_unknown(stop, Stop)
    rounds = None if (count := stop.get("sweeps")) is None else read_count(unit, count)
    has_rule = any(given is not None for given in stop.values())
    rule = _Threshold(trace, unit, stop.get("theta") if has_rule else "1e-9", stop.get("epsilon"))
    if rounds is None and trace.ops.discount == 1 and (cause := trace.divergence()):
        raise InvalidArgument(f"the run can't converge: {cause}.", f"Ask for a number of {unit}, or use solve.")
    budget = Budget(trace, unit, rounds, rule.theta)
    converged, change = rule.test()
    with gc_paused():
        while not converged and budget.rounds != rounds:
            work = trace.take(loop)
            converged, change = rule.test()
            if not converged:
                budget.spend(*work, change)
    if rule.theta is None:
        return Run(trace, converged)
    note = f"The run used up its {unit} ({budget.rounds:,}) and has not converged to the threshold"
    return Run(trace, converged, to_fraction(rule.theta), () if converged else (f"{note} {to_decimal(rule.theta)}.",))


class _Threshold:
    """The rule for convergence, if there is one."""

    def __init__(self, trace: Trace, unit: str, theta: object, epsilon: object) -> None:
        self._trace = trace
        self.theta = self._epsilon = None
        if theta is not None and epsilon is not None:
            raise InvalidArgument("theta and epsilon both set the threshold.", "Give only one of them.")
        if theta is not None:
            self.theta = read_option("theta", theta, lambda x: x > 0, "a number above 0, such as '1e-9'")
        elif epsilon is not None:
            self.theta = read_option("epsilon", epsilon, lambda x: x > 0, "a number above 0, such as '0.01'")
            if trace.ops.criterion.has_bias:
                return  # the bounds on the gain hold of the policy too
            if (discount := trace.ops.discount) == 1:
                cause = "at discount 1 a small change doesn't bound the error, so epsilon can't be met."
                raise InvalidArgument(cause, f"Give theta or {unit}, or use solve.")
            self._epsilon, self.theta = self.theta, self.theta * (1 - discount) / (2 * discount) if discount else None

    def test(self) -> tuple[bool, Number]:
        """Are the largest change and then the largest Bellman error small enough? Also return the last one tested.

        After a plain sweep the first implies the second. Several sweeps in one step can cancel each other.
        """
        trace, change = self._trace, self._trace.change
        if change is None or (change == 0 and trace.ends_at_a_fixed_point):
            return change == 0, change
        if self._epsilon is None:
            is_small, limit = self.theta is not None and change < self.theta, self.theta
        else:
            is_small = trace.ops.is_epsilon_optimal(change, self._epsilon)
            limit = self._epsilon * (1 - trace.ops.discount) / 2
        return ((residual := trace.residual()) < limit, residual) if is_small else (False, change)
