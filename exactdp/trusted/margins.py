"""Verdicts from bounds that the kernel has accepted: on single figures, and on whole arrays at once."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from gmpy2 import mpq

from exactdp.kernel import margins, runs, verdicts
from exactdp.kernel.rounded import Bounds, times
from exactdp.kernel.verdicts import Allowance, Interval
from exactdp.trusted.floats import Array, floors
from exactdp.trusted.verdicts import Gap, Truth, Undecided


class Gaps(NamedTuple):
    """A ``Gap`` for each entry, over one scale."""

    given: Bounds
    truth: Bounds
    scale: int

    def within(self, *allowances: Allowance) -> Any:
        """Where the kernel calls an entry right by every allowance."""
        return np.all([margins.doubt(*self, a) <= 0 for a in allowances], axis=0)

    def beyond(self, *allowances: Allowance) -> Any:
        """Where it calls one wrong by any."""
        return np.any([margins.excess(*self, a) > 0 for a in allowances], axis=0)


class BoundedTruth(Truth):
    """What the bounds don't know is ``Undecided``, and ``best`` gives the actions that may be best."""

    def __init__(self, bracket: Any, minimize: bool) -> None:
        self.bracket, self._minimize, self.value = bracket, minimize, bracket.value_at

    def q(self, s: int) -> Sequence[Interval]:
        if (q := self.bracket.q_at(s)) is None:
            raise Undecided
        return list(q)

    def best(self, s: int) -> Sequence[int]:
        if (q := self.bracket.q_at(s)) is None:
            return [int(self.actions[s])]
        return runs.contenders([x.low for x in q], [x.high for x in q], self._minimize)

    @property
    def actions(self) -> Sequence[int]:
        return self.bracket.actions  # type: ignore[no-any-return]

    def are_the_ties(self, s: int, actions: Sequence[int]) -> bool:
        if not self.bracket.is_decided(s):
            raise Undecided
        return verdicts.lists_the_ties(actions, [int(self.actions[s])])

    def of_choice(self, s: int, chances: Mapping[int, Fraction]) -> Gap:
        q = self.q(s)
        return Gap(verdicts.mean([(mpq(p), q[a]) for a, p in chances.items()]), verdicts.best_of(q, self._minimize))

    def of_floats(self, floats: Array, places: Array, *, by_row: bool) -> Gaps:
        """The errors of some finite values or Q-values. The number that a float stands for is within its spacing."""
        low, high = self.bracket.q if by_row else self.bracket.values
        scale = self.bracket.scale  # a power of 2
        middle, spacing = (floors(x.astype(float), scale.bit_length() - 1) for x in (floats, np.spacing(abs(floats))))
        return Gaps(Bounds(middle - spacing - 2, middle + spacing + 2), Bounds(low[places], high[places]), scale)

    def of_policy(self, earned: "BoundedTruth", size: int) -> Gaps:
        """A policy's losses in the first ``size`` states."""
        scale = max(earned.bracket.scale, self.bracket.scale)
        return Gaps(earned._values(scale, size), self._values(scale, size), scale)

    def _values(self, scale: int, size: int) -> Bounds:
        low, high = self.bracket.values
        return times(scale // self.bracket.scale, 1, Bounds(low[:size], high[:size]))
