"""A question as the search for bounds sees it: in floats, and at the precisions that it chooses."""

from collections.abc import Sequence
from functools import cached_property
from math import frexp
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from exactdp.bounds.bracket import Bracket, vector_names
from exactdp.bounds.tables import policy_of
from exactdp.criteria import Criterion
from exactdp.engine.enclosure import Floats
from exactdp.engine.evidence import Evidence
from exactdp.kernel.brackets import Claim
from exactdp.model import MDP
from exactdp.model.numbered import Numbered
from exactdp.model.policies import Policy
from exactdp.numbers.floats import approximate
from exactdp.progress import report
from exactdp.trusted.bounds import Bounded, Rounding
from exactdp.trusted.flat import Stored
from exactdp.trusted.floats import Array, Nearby
from exactdp.trusted.questions import Posed
from exactdp.trusted.rounding import drawn_rows, odds_of

_REWARD_BITS = 58  # sums of rewards this long still fit in 64 bits
_SACRIFICE = 16  # bits of precision, to keep the rewards of hopeless actions that short


def _probabilities(model: Stored) -> Array:
    if model.nearby is not None:
        return model.nearby.probability
    numbers = model.approximations if isinstance(model, Numbered) else approximate(model.fixed_numbers)
    return np.take(np.nan_to_num(numbers), model.flat.probability)


def _rewards(model: Stored) -> Array:
    """A number far outside the range of doubles gives NaN."""
    if isinstance(rows := model.all_rows, Nearby):
        return (rows.low + rows.high) / 2  # type: ignore[no-any-return]
    numbers, places = rows.expected
    doubles, used = np.zeros(len(numbers)), np.flatnonzero(np.bincount(places))
    doubles[used] = approximate([numbers[k] for k in used.tolist()])
    return doubles[places]


def _longest_row(model: Stored | None) -> int:
    return 1 if model is None else int(np.diff(model.all_rows.starts).max(initial=1))


class Setting:
    """A question about the optimum, or about a policy, which may be stored as its odds."""

    def __init__(self, mdp: MDP, criterion: Criterion, policy: Policy | Stored | None) -> None:
        self.mdp, self.criterion, self.policy, self.posed = mdp, criterion, policy, Posed([mdp.numbered], criterion)
        (self.model,) = self.posed.offered
        self.odds = odds_of(self.model, policy) if isinstance(policy, Policy) else policy
        self.first_row = np.array(self.model.first_row, np.int64)
        self.acting = np.diff(self.first_row) > 0
        self.owner = np.arange(len(self.acting)).repeat(np.diff(self.first_row))
        self.rewards = _rewards(self.model) if criterion.counts_rewards else np.zeros(len(self.owner))
        self.drawn: Any = None  # the policy, as a sparse matrix from states to rows
        if self.odds is not None:
            starts, rows = drawn_rows(self.first_row, self.odds)
            shape = len(self.acting), len(self.owner)
            self.drawn = csr_array((_probabilities(self.odds), rows, starts), shape, copy=True)
        # Half of these bits times half of a value's, summed over the longest row, fit in 64 bits.
        longest = max(_longest_row(self.model), _longest_row(self.odds))
        self.bits = min(52, (63 - (2 * longest + 2).bit_length()) // 2 * 2)

    def floats(self) -> Floats:
        """A reward that no float holds is most likely tiny. If it is huge, the kernel refuses the bounds."""
        rows, shape = self.model.all_rows, (len(self.owner), len(self.acting))
        matrix = csr_array((_probabilities(self.model), rows.target, rows.starts), shape, copy=False)
        return Floats(self.first_row, matrix, np.nan_to_num(self.rewards))

    def taken(self, claimed: Sequence[Array]) -> Array:
        """The rows that the given policy draws, or else those of the one that is claimed."""
        rows: Array = (self.first_row[:-1] + claimed[0])[self.acting] if self.drawn is None else self.drawn.indices
        return rows

    def coarse_shift(self, size_bits: int) -> int:
        """The finest scale on which 64 bits suffice, for values below 2^size_bits."""
        shift = self.bits - size_bits
        if largest := np.fmax.reduce(np.abs(self.rewards), initial=0):
            shift = max(min(shift, _REWARD_BITS - frexp(largest)[1]), shift - _SACRIFICE)
        return max(shift, 0)

    def coarse(self, shift: int) -> Rounding:
        """Every row, as near as floats are."""
        return Rounding(self.posed, self.odds, self.bits, shift)

    def fine(self, coarse: Rounding, held: Array, shift: int, size_bits: int) -> Rounding:
        """With the ``held`` rows in long integers, for values below 2^size_bits."""
        if self.drawn is not None:  # its chances multiply Q-values, which may be larger
            size_bits = max(size_bits, frexp(np.fmax.reduce(np.abs(self.rewards[self.drawn.indices]), initial=0))[1])
        return coarse.finer(held, max(shift + size_bits, 0), shift)


class Checked(Bounded, Bracket):
    """A claim that the kernel has accepted, with its question."""

    def __init__(self, setting: Setting, rounding: Rounding, claim: Claim) -> None:
        report("checking the bounds in the kernel")
        super().__init__(rounding, claim)
        self.mdp, self.criterion, self._policy = setting.mdp, setting.criterion, setting.policy

    @cached_property
    def followed(self) -> Policy | None:
        return policy_of(self._policy) if isinstance(self._policy, Stored) else self._policy

    @property
    def evidence(self) -> Evidence:
        vectors = dict(zip(vector_names(self.criterion), (*self.values, self.claim.witness)))
        policies = tuple(tuple(policy.tolist()) for policy in self.claim.policies)
        return Evidence(policies, {name: tuple(x.tolist()) for name, x in vectors.items()}, self.scale)
