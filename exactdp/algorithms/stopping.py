"""When a run ends."""

import operator
from collections.abc import Callable, Collection
from typing import Any

from gmpy2 import mpq

from exactdp.algorithms.budget import Budget
from exactdp.algorithms.operators import Number
from exactdp.algorithms.runs import Run
from exactdp.algorithms.traces import Trace
from exactdp.errors import InvalidArgument, InvalidModel, quoted
from exactdp.kernel.bellman import is_epsilon_optimal
from exactdp.numbers import read_number, to_decimal, to_fraction

DEFAULT_THETA = "1e-9"


def read_count(name: str, given: Any, least: int = 0) -> int:
    """A whole number of steps."""
    if isinstance(given, bool) or not hasattr(given, "__index__") or given < least:
        raise InvalidArgument(f"{name} is {quoted(given)}. Give a whole number, {least} or more.")
    return operator.index(given)


def read_option(name: str, given: object, is_valid: Callable[[Number], bool], needed: str) -> Number:
    """An exact number that meets a condition."""
    try:
        if is_valid(number := mpq(read_number(given))):
            return number
    except InvalidModel:
        pass
    raise InvalidArgument(f"{name} is {quoted(given)}. Give {needed}.")


class Stop:
    """Ends a run after ``count`` rounds, or when the largest change falls below a threshold, whichever comes first."""

    def __init__(self, trace: Trace, unit: str, count: object, theta: object = None, epsilon: object = None) -> None:
        self._trace, self._unit, self._discount = trace, unit, trace.ops.discount
        self._count = None if count is None else read_count(unit, count)
        self._theta = self._epsilon = None
        if epsilon is not None:
            self._read_epsilon(epsilon, theta)
        elif theta is not None or count is None:
            given = DEFAULT_THETA if theta is None else theta
            self._theta = read_option("theta", given, lambda x: x > 0, "a number above 0, such as '1e-9'")
        if self._discount == 1 and self._count is None:
            self._refuse_divergence()
        self._budget = Budget(trace.ops, unit, self._count, self._theta)
        self.converged = False

    def _read_epsilon(self, epsilon: object, theta: object) -> None:
        if theta is not None:
            raise InvalidArgument("theta and epsilon both set the threshold. Give only one of them.")
        if self._discount == 1:
            raise InvalidArgument(
                f"at discount 1 a small change doesn't bound the error, so epsilon can't be met. "
                f"Give theta or {self._unit}, or use solve."
            )
        self._epsilon = read_option("epsilon", epsilon, lambda x: x > 0, "a number above 0, such as '0.01'")
        if self._discount > 0:
            self._theta = self._epsilon * (1 - self._discount) / (2 * self._discount)

    def _refuse_divergence(self) -> None:
        for state, value in self._trace.target.items():
            if isinstance(value, float):
                raise InvalidArgument(
                    f"the run can't converge: at discount 1, state {quoted(state)} is worth {value}. "
                    f"Ask for a number of {self._unit}, or give a discount below 1."
                )

    @property
    def reached(self) -> bool:
        """Is the run over?"""
        return self.converged or self._budget.rounds == self._count

    def test(self, change: Number, residual: Callable[[], Number]) -> None:
        """Apply the threshold to the largest change. ``residual`` gives the largest Bellman error."""
        if self._epsilon is None:
            self.converged = self._theta is not None and change < self._theta
        else:  # after a plain sweep the first test implies the second, which is what bounds the error
            self.converged = is_epsilon_optimal(self._discount, change, self._epsilon) and (
                2 * residual() < self._epsilon * (1 - self._discount)
            )

    def after(self, outcomes: int, kept: Collection[Number], change: Number, residual: Callable[[], Number]) -> None:
        """Count and test a round that went over so many outcomes and keeps these numbers."""
        self.test(change, residual)
        if not self.converged:
            self._budget.spend(outcomes, kept, change)

    def run(self, *remarks: str) -> Run:
        """The finished run."""
        if self._theta is not None and not self.converged:
            ending = f"The run used up its {self._unit} ({self._count:,}) and has not converged"
            remarks = (*remarks, f"{ending} to the threshold {to_decimal(self._theta)}.")
        return Run(self._trace, self.converged, None if self._theta is None else to_fraction(self._theta), remarks)
