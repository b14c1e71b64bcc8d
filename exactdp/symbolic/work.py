"""Counting symbolic work before it is done, so that too much is refused and not waited for."""

from collections.abc import Iterable, Iterator

from exactdp.errors import TooLarge
from exactdp.symbolic.functions import Polynomial

MAX_WORK = 60_000_000  # for one policy, in products of two short terms
MAX_TOTAL_WORK = 800_000_000  # that all the policies of a range are expected to take
_CALL = 20  # what any call of FLINT costs

_ONE_POLICY = (
    f"one policy's equations are past the limit for symbolic work, {MAX_WORK:,} products of terms.",
    "That is about 100 well-connected states with one parameter, and fewer with more, with high powers or "
    "over many steps. Give parameters values.",
)
ALL_POLICIES = (
    f"the policies in this range are together past the limit for symbolic work, {MAX_TOTAL_WORK:,} products of terms.",
    "Give a narrower range (--between), or solve the model at chosen values.",
)


class Meter:
    """Refuses, in these words, as soon as it is clear that the work would pass the limit."""

    def __init__(self, limit: float = MAX_WORK, refusal: tuple[str, str] = _ONE_POLICY) -> None:
        self.work, self._limit, self._refusal = 0, limit, refusal

    def expect(self, work: float) -> None:
        """So much more is to come."""
        if self.work + work > self._limit:
            raise TooLarge(*self._refusal)

    def spend(self, work: int) -> None:
        """Count what the next step will cost."""
        self.work += work + _CALL
        self.expect(0)

    def steps(self, count: int) -> Iterator[int]:
        """Steps whose polynomials only grow. Even if the equations get fewer, those left cost a third as much each."""
        costs = [0, 0, 0]
        for k in range(count):
            self.expect(min(costs[-3:]) * (count - k) / 3)
            before = self.work
            yield k
            costs.append(self.work - before)

    def times(self, a: Polynomial, b: Polynomial) -> Polynomial:
        """a · b. Long terms count as several."""
        self.spend(len(a) * len(b) * (1 + b.leading_coefficient().bit_length() // 500 if b else 0))
        return a * b

    def combination(self, pairs: Iterable[tuple[Polynomial, Polynomial]], start: Polynomial) -> Polynomial:
        """start + Σ a · b."""
        return sum((self.times(a, b) for a, b in pairs), start)
