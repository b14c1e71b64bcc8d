"""From a checked answer, or checked bounds, to decimals that are as close together as was asked."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, final

from gmpy2 import mpz

from exactdp.errors import Rejected
from exactdp.kernel.enclosure import is_narrow, outward
from exactdp.kernel.verdicts import Interval
from exactdp.trusted.answers import Answer
from exactdp.trusted.conversion import Quotients, Value, to_value
from exactdp.trusted.naming import State
from exactdp.trusted.verdicts import point

if TYPE_CHECKING:  # this loads NumPy, which a small model does without
    from exactdp.trusted.bounds import Bounded


class Enclosed:
    """Decimals of so many ``places`` around each value, at most 10^-digits apart."""

    digits: int
    places: int
    _source: "Answer | Bounded"
    _intervals: tuple[Interval, ...]

    def __init__(self, source: "Answer | Bounded", digits: int, places: int) -> None:
        d, parts, intervals = mpz(10) ** places, mpz(10) ** digits, []  # GMP divides long numbers much faster
        for s in range(len(source.posed.steps[0].states)):
            intervals.append(
                outward(point(source.value_at(s)) if isinstance(source, Answer) else source.value_at(s), d)
            )
            if not is_narrow(intervals[-1], parts):
                raise Rejected(f"the certificate's bounds are more than 10^-{digits} apart.", "It was altered.")
        vars(self).update(digits=digits, places=places, _source=source, _intervals=tuple(intervals))

    def _side(self, end: int) -> Callable[[int], Value]:
        intervals = self._intervals
        decimals = Quotients([v[end] for v in intervals], mpz(10) ** self.places)
        return lambda s: decimals.at(s) if intervals[s].d else to_value((intervals[s][end], 0))

    @final
    @cached_property
    def lower(self) -> Mapping[State, Value]:
        """No state's value is below this."""
        return self._source.posed.steps[0].by_state(self._side(0))

    @final
    @cached_property
    def upper(self) -> Mapping[State, Value]:
        """No state's value is above this."""
        return self._source.posed.steps[0].by_state(self._side(1))

    @final
    def mean(self, chances: Mapping[int, Fraction]) -> tuple[Value, Value]:
        """Bounds on the value of starting in each state with this chance."""
        if isinstance(self._source, Answer) and not all(self._intervals[s].d for s in chances):
            return (mean := self._source.mean(chances)), mean  # infinite gains and losses are weighed by their rates
        low, high = (sum([p * side(s) for s, p in chances.items()]) for side in map(self._side, (0, 1)))
        return low, high
