"""A run's values as cells. Those of a large model's policies cost far less to bound than to work out."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache, partial
from itertools import islice
from math import isqrt

from exactdp.algorithms import Run, Step
from exactdp.algorithms.evaluated import as_policy
from exactdp.algorithms.operators import external
from exactdp.algorithms.traces import Policies
from exactdp.bounds import tightening
from exactdp.document.blocks import Between, Cell, Figure, Rounded
from exactdp.kernel.verdicts import Interval
from exactdp.render.views import steps
from exactdp.trusted.verdicts import Gap, ends

_BITS = 60  # far more than a table shows, so that the two bounds nearly always print alike


def _looks_simple(x: Interval) -> bool:
    """Do the bounds hold a simpler fraction than so narrow an interval would by chance?"""
    near = Fraction(x.low + x.high, 2 * x.d).limit_denominator(isqrt(x.d // (x.high - x.low + 1)) // 1000 + 1)
    return x.low <= near * x.d <= x.high


def _bounds(run: Run, k: int) -> Sequence[Interval] | None:
    """Proved bounds on the k-th policy's values, unless those are at hand or may read well exactly."""
    if not isinstance(trace := run.trace, Policies) or (evaluated := trace.steps[k]).is_solved:
        return None
    brackets = tightening(run.mdp, trace.ops.criterion, as_policy(trace.ops, evaluated.policy), bits=_BITS)
    for bracket in islice(brackets, 2):
        bounds = list(map(bracket.value_at, range(len(run.mdp.states))))
        if bracket.solution or any(map(_looks_simple, bounds)):
            return None
    return bounds


class Iterates:
    """Equal values share their cells, which are then spelt once."""

    def __init__(self, run: Run) -> None:
        self._bounds = cache(partial(_bounds, run))
        self._cells = cache(lambda x: steps.figure(external(x)))

    def value(self, step: Step, s: int) -> tuple[Cell, Cell]:
        """V(s), with a decimal beside it if it shows as a fraction."""
        if (bounds := self._bounds(step.number)) is None:
            return self._cells(step.trace.value(step.number, s))
        low, high = ends(bounds[s])
        return Between(Figure(low), Figure(high), partial(step.value_at, s)), None

    def change(self, step: Step) -> Cell:
        """The largest change."""
        if not (step.number and (new := self._bounds(step.number)) and (old := self._bounds(step.number - 1))):
            return steps.change(step)
        least, most = zip(*[ends(Gap(x, y).size()) for x, y in zip(new, old)])
        return Between(Rounded(max(least)), Rounded(max(most)), lambda: step.delta or Fraction(0))
