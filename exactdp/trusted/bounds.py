"""The kernel's check of bounds, and the way from those back to intervals by state."""

from collections.abc import Collection, Sequence
from copy import copy
from functools import cached_property
from typing import Self, final

import numpy as np

from exactdp.errors import Rejected
from exactdp.kernel import brackets, questions
from exactdp.kernel.brackets import Claim, Part, Problem
from exactdp.kernel.rounded import Bounds, Rounded
from exactdp.kernel.verdicts import Interval
from exactdp.trusted.conversion import for_kernel
from exactdp.trusted.flat import Stored
from exactdp.trusted.floats import Array, Nearby
from exactdp.trusted.questions import Posed
from exactdp.trusted.rounding import ExactRows, between, draws, held_rows


class Rounding:
    """A question about the optimum, or about the policy with these ``odds``, in integers.

    Chances are over 2^bits, and values over 2^shift. Any choice of those is sound.
    """

    def __init__(self, posed: Posed, odds: Stored | None, bits: int, shift: int) -> None:
        assert not posed.policies
        (self._model,), self.posed, self.odds, question = posed.offered, posed, odds, posed.question
        first_row = np.array(self._model.first_row, np.int64)
        rows, owner = np.arange(first_row[-1]), np.arange(self._model.size).repeat(np.diff(first_row))
        whole = self._rounded(first_row, self._model.all_rows, bits, shift)
        self.problem = Problem(
            kind=posed.kind,
            minimize=question.minimize,
            discount=for_kernel([posed.discount])[0],
            horizon=question.horizon or 0,
            final=self._final(shift),
            goal=self._flags(question.goal),
            avoid=self._flags(question.avoid),
            named=len(posed.steps[0].states),
            whole=whole,
            owner=owner,
            part=Part(whole, rows, rows),
            given=[] if odds is None else [draws(first_row, odds, odds.all_rows.chances(bits))],
        )

    def finer(self, flags: Array, bits: int, shift: int) -> Self:
        """The same, but with the policy and the flagged rows from their exact numbers, at this precision."""
        held, first_row, odds = flags.astype(bool), self.problem.whole.first_row, self.odds
        rows, place = np.flatnonzero(held), np.where(held, held.cumsum() - 1, -1)
        model = self._rounded(rows.searchsorted(first_row), held_rows(self._model, held), bits, shift)
        given = [] if odds is None else [draws(first_row, odds, ExactRows(odds.flat, odds.fixed_numbers).chances(bits))]
        new = copy(self)
        new.problem = self.problem._replace(final=self._final(shift), part=Part(model, rows, place), given=given)
        return new

    def _rounded(self, first_row: Array, rows: ExactRows | Nearby, bits: int, shift: int) -> Rounded:
        acting, zeros = np.minimum(np.diff(first_row), 1), np.zeros(first_row[-1], np.int64)
        rewards = Bounds(zeros, zeros) if self.posed.kind == questions.REACH else rows.rewards(int(shift))
        return Rounded(first_row, acting, rows.chances(int(bits)), rewards, 1 << int(shift))

    def _final(self, shift: int) -> Bounds:
        return between(self.posed.final, np.arange(len(self.posed.final)), int(shift))

    def _flags(self, states: Collection[int]) -> Array:
        flags = np.zeros(self._model.size, np.int64)
        flags[list(states)] = 1
        return flags


class Bounded:
    """Bounds that the kernel has accepted. There is no other way to make them. Arrays are over ``scale``."""

    def __init__(self, rounding: Rounding, claim: Claim) -> None:
        self.posed, self.problem = rounding.posed, rounding.problem
        # Copies, so that nobody can alter what was checked.
        policies = () if self.problem.given else tuple(map(np.array, claim.policies))
        self.claim = Claim(Bounds(*map(np.array, claim.values)), policies, np.array(claim.witness))
        if not (accepted := brackets.check(self.problem, self.claim)):
            raise Rejected(
                "the certificate's bounds don't follow from the model.", "It was altered, or belongs to another model."
            )
        self.checked, self.values, self.scale = accepted[0], accepted[0].values, self.problem.part.model.scale

    @property
    def policies(self) -> Sequence[Sequence[int]]:
        """Beside an optimum, a policy whose value is within the bounds: for a horizon, one a step, the last first."""
        return self.claim.policies  # type: ignore[return-value]

    @cached_property
    def _ends(self) -> tuple[list[int], list[int]]:
        return self.values.low.tolist(), self.values.high.tolist()

    @final
    def value_at(self, s: int) -> Interval:
        """V(s)."""
        low, high = self._ends
        return Interval(low[s], high[s], self.scale)

    @final
    @cached_property
    def q(self) -> Bounds | None:
        """The Q-values, by row. Bounds on a gain say nothing of them."""
        return None if self.posed.kind == questions.AVERAGE else brackets.q_values(self.problem, self.checked)

    @final
    def q_at(self, s: int) -> list[Interval] | None:
        """Q(s, ·)."""
        if self.q is None:
            return None
        own = slice(*self.problem.whole.first_row[s : s + 2])
        return [Interval(low, high, self.scale) for low, high in zip(*(side[own].tolist() for side in self.q))]

    @cached_property
    def _decided(self) -> Sequence[int]:
        flags: list[int] = brackets.decided(self.problem, self.checked, self.claim.policies[-1]).tolist()
        return flags

    @final
    def is_decided(self, s: int) -> bool:
        """Beside an optimum: at the first step, every action but the policy's is worse."""
        return bool(self.policies) and self._decided[s] > 0
