"""Refusing a run that would take absurdly long. Costs are counted, not timed, so a request always gets one answer."""

import math
from collections.abc import Collection
from typing import NamedTuple

from exactdp.algorithms.operators import Number, Operators
from exactdp.errors import InvalidArgument, TooLarge
from exactdp.numbers import to_decimal
from exactdp.progress import report

MAX_SECONDS = 300
MAX_BYTES = 2 * 10**9
_SHORT_SECONDS, _LONG_SECONDS = 0.3, 15  # how much of a run is watched before its trend is believed
_EARLY_SWEEPS = 32
_ROUND_SECONDS = 5e-6


def _seconds(bits: float) -> float:
    """The cost of one outcome in a backup, which for long fractions is a gcd."""
    return 1.5e-6 + 1e-6 * math.pow(bits / 700, 1.5)


def _bytes(bits: float) -> float:
    return 130 + bits / 4


def _log(x: Number) -> float:
    return math.log(int(x.numerator)) - math.log(int(x.denominator))


class _Mark(NamedTuple):
    """Totals so far, and the state of the latest round."""

    rounds: int
    outcomes: int
    kept: int
    bits: float  # of a typical number, in the longest round since the mark before
    change: Number


class Budget:
    """Adds up a run's time and memory, and each time the rounds double, extrapolates to its end."""

    def __init__(self, ops: Operators, unit: str, count: int | None, theta: Number | None) -> None:
        self._unit, self._count, self._theta = unit, count, theta
        # The change can stay level until news of an ending has reached every state, and then drop at once.
        self._crossing = ops.outcome_count * (len(ops.model) if ops.has_ending else _EARLY_SWEEPS)
        self._contracts = ops.discount < 1
        self._mark = _Mark(0, 0, 0, 0, None)
        self.rounds = self._outcomes = self._kept = 0
        self._seconds = self._bytes = self._longest = 0.0

    def spend(self, outcomes: int, kept: Collection[Number], change: Number = None) -> None:
        """Count a round that went over so many outcomes and keeps these numbers."""
        bits = sum([x.numerator.bit_length() + x.denominator.bit_length() for x in kept]) / (2 * len(kept) or 1)
        self.rounds += 1
        self._longest = max(self._longest, bits)
        self._outcomes += outcomes
        self._kept += len(kept) + 1
        self._seconds += _ROUND_SECONDS + outcomes * _seconds(bits)
        self._bytes += (len(kept) + 1) * _bytes(bits)
        if self.rounds >= 2 * self._mark.rounds or self._seconds > MAX_SECONDS or self._bytes > MAX_BYTES:
            now = _Mark(self.rounds, self._outcomes, self._kept, self._longest, change)
            self._look_ahead(self._mark, now)
            self._mark, self._longest = now, 0
            if change is not None:
                report(f"{self.rounds:,} {self._unit}, largest change {to_decimal(change, 3)}")

    def _look_ahead(self, then: _Mark, now: _Mark) -> None:
        rounds = now.rounds - then.rounds
        watched = _SHORT_SECONDS if now.outcomes >= self._crossing else _LONG_SECONDS
        if then.rounds and self._seconds > watched:
            remaining, growth = self._remaining(then, now), max(now.bits - then.bits, 0) / rounds
        else:
            remaining, growth = (self._count or 0) - now.rounds if self._theta is None else 0, 0
        remaining = min(remaining, 10**18)
        sizes = [now.bits + growth * remaining * (k + 0.5) / 8 for k in range(8)]
        each = (now.outcomes - then.outcomes) / rounds * sum(map(_seconds, sizes)) / 8
        seconds = self._seconds + remaining * (_ROUND_SECONDS + each)
        memory = self._bytes + remaining * (now.kept - then.kept) / rounds * sum(map(_bytes, sizes)) / 8
        if seconds > MAX_SECONDS or memory > MAX_BYTES:
            total = f"{'at least' if remaining == 10**18 else 'about'} {round(now.rounds + remaining):,} {self._unit}"
            digits = round((now.bits + growth * remaining) * math.log10(2))
            less = f"fewer {self._unit}" if self._theta is None else "a looser threshold"
            raise TooLarge(
                f"the run would need {total}{f', with fractions of {digits:,} digits' * (growth > 0)}. That is past "
                f"the limit of about {MAX_SECONDS // 60} minutes and {MAX_BYTES // 10**9} GB. Ask for "
                f"{less}, or use solve, which gives the exact limit directly."
            )

    def _remaining(self, then: _Mark, now: _Mark) -> float:
        """The rounds still to come, if the largest change goes on falling at its present rate."""
        allowed = math.inf if self._count is None else self._count - now.rounds
        if self._theta is None:
            return allowed
        if now.change <= self._theta or then.change == 0:
            return 0
        if now.change >= then.change and (self._contracts or now.outcomes < self._crossing):
            return 0
        if now.change >= then.change and self._count is None:
            raise InvalidArgument(
                f"the run isn't converging: after {now.rounds:,} {self._unit} the largest change is still "
                f"{to_decimal(now.change)}, so the values swing or drift. "
                f"Ask for a number of {self._unit}, or use solve."
            )
        rate = max(_log(then.change / now.change), 1e-30) / (now.rounds - then.rounds)
        return min(allowed, _log(now.change / self._theta) / rate)
