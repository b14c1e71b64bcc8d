"""Numeric-symbolic refinement (Wan, 2006): an exact solution from one factorisation in floats.

Each round solves in floats for the exact integer residual, and gains some 40 bits of every unknown.
The fractions are then read off their binary digits.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, islice, repeat

import numpy as np
from gmpy2 import mpz

from exactdp.engine.exact.elimination import Matrix
from exactdp.engine.exact.reconstruction import denominator
from exactdp.engine.factors import factor
from exactdp.engine.integers import IntegerMatrix
from exactdp.engine.limits import Budget
from exactdp.engine.transitions import Array
from exactdp.progress import report

_MARGIN = 48  # spare bits, so that chance almost never makes digits look like a fraction
_SHORTEST_TRY = 200
_SHARE_FOR_SHORT_TRIES = 16  # of the limit, when the full length would pass it


class FloatsFail(Exception):
    """The system is too close to singular for floats to gain digits."""


class Refinement:
    """Solves A x = b exactly, for a square integer matrix A."""

    def __init__(self, matrix: Matrix, budget: Budget) -> None:
        self.n, self.budget = len(matrix), budget
        self.matrix = IntegerMatrix(matrix, self.n)
        bits = self.matrix.scale_bits()
        self.factors = factor(self.matrix.normalized(), solves=bits / 20 if bits * self.n < 2 * budget.bits else 20)
        self.step = self._bits_per_round()
        self.known_denominator = mpz(1)  # from an earlier right-hand side; the next is likely to share it

    def _bits_per_round(self) -> int:
        """Whole bytes, measured on a solution that is known."""
        known = np.random.default_rng(0).integers(-(2**40), 2**40, self.n)
        with np.errstate(all="ignore"):
            error = np.abs(self.factors.solve(self.factors.matrix @ known) - known).max() / 2**40
        if not error < 2.0**-11:
            return 0
        most = min(48, 112 - self.matrix.norm_bits) if self.matrix.wraps else 48
        return min(most, int(-np.log2(error + 2.0**-60) - 3)) // 8 * 8

    def solve(self, b: Sequence[int]) -> tuple[list[int], int]:
        """(x, d) with A x/d = b."""
        if not self.step:
            raise FloatsFail
        limbs = _split(b, self.step)
        rounds = self._digits(limbs)
        digits = list(islice(rounds, len(limbs)))
        margin = _MARGIN + self.matrix.norm_bits
        determinant_bits = int(self.matrix.scale_bits() + self.factors.log2_determinant()) + 1
        affordable = self.budget.bits // self.n - len(limbs) * self.step
        too_long = determinant_bits > affordable
        longest = 2 * (affordable // _SHARE_FOR_SHORT_TRIES if too_long else max(determinant_bits, 0))
        tries = [longest >> halvings for halvings in range(32, 0, -1) if longest >> halvings > _SHORTEST_TRY]
        known_bits = self.known_denominator.bit_length()
        for bits in [known_bits + _MARGIN, *[bits for bits in tries if bits > known_bits], longest, longest + 256]:
            while (fraction_bits := (len(digits) - len(limbs)) * self.step) < bits + margin + _MARGIN:
                digits.append(next(rounds))
                if len(digits) % 64 == 0:
                    done, most = fraction_bits * 3 // 10, longest * 3 // 10
                    report(f"solving {self.n:,} equations: {done:,} of at most {most:,} digits")
            if found := self._fractions(digits, fraction_bits, margin):
                self.known_denominator = found[1]
                return found
        if too_long:
            size = self.n * determinant_bits * 3 // 10
            raise self.budget.refusal(f"the exact answer would have about {size:.0e} digits, which is past")
        raise FloatsFail

    def _digits(self, limbs: Array) -> Iterator[Array]:
        """The digits of A⁻¹b in base 2^step, most significant first, where ``limbs`` are those of b."""
        matrix, step, solve = self.matrix, self.step, self.factors.solve
        kind = np.int64 if matrix.wraps else object
        residual, relative = np.zeros(self.n, kind), np.zeros(self.n)
        for limb in chain(limbs.astype(kind), repeat(None)):
            target = relative * 2.0**step
            residual <<= step  # it may wrap: the next residual is small, so it comes out right all the same
            if limb is not None:
                target += matrix.over_scale(limb)
                residual += limb
            estimate = np.rint(solve(target))
            if not np.abs(estimate).max() < 2.0**61:
                raise FloatsFail
            digit = estimate.astype(np.int64)
            residual -= matrix.times(digit)
            relative = matrix.over_scale(residual)
            if matrix.wraps and matrix.norm_bits > 63:  # even the residual wraps, and floats tell how often
                turn = 2.0**64 / matrix.scales
                relative += turn * np.rint((target - self.factors.matrix @ estimate - relative) / turn)
            yield digit

    def _fractions(self, digits: list[Array], fraction_bits: int, margin: int) -> tuple[list[int], int] | None:
        """Find a d that makes every d·x whole to within 2^-margin.

        Then A(rounded d·x) − d·b is a vector of integers smaller than 1, so the solution is exact.
        """
        d, step = self.known_denominator, self.step
        stray = 0
        while True:
            entry = _join_one([digit.item(stray) for digit in digits], step)
            extra = denominator(entry * d >> d.bit_length(), fraction_bits - d.bit_length(), _MARGIN // 2)
            if extra is None or (extra == 1 and stray):
                return None
            d *= extra
            # A numerator needs only as many digits as d has, which is half of them.
            unused = max(fraction_bits - d.bit_length() - margin, 0) // step
            bits = fraction_bits - unused * step
            if bits < d.bit_length() + margin:
                return None
            half, loose = mpz(1) << (bits - 1), bits - margin + _MARGIN // 2
            x = []
            for approximation in _join(digits[: len(digits) - unused], step):
                product = approximation * d
                x.append((product + half) >> bits)
                if (product - (x[-1] << bits)).bit_length() > loose:
                    stray = len(x) - 1
                    break
            else:
                return x, d
            if not stray:
                return None


def _split(numbers: Sequence[int], step: int) -> Array:
    """Signed digits in base 2^step: one row for each place, most significant first."""
    width = step // 8
    count = max(x.bit_length() for x in numbers) // step + 1
    raw = np.frombuffer(b"".join([x.to_bytes(count * width, "little", signed=True) for x in numbers]), np.uint8)
    words = np.zeros((len(numbers), count, 8), np.uint8)
    words[:, :, :width] = raw.reshape(len(numbers), count, width)
    limbs = words.view("<i8")[:, ::-1, 0].T.copy()
    limbs[0] -= limbs[0] >> (step - 1) << step
    return limbs


def _join_one(digits: list[int], step: int) -> int:
    if len(digits) > 16:
        middle = len(digits) // 2
        return (_join_one(digits[:middle], step) << (step * (len(digits) - middle))) + _join_one(digits[middle:], step)
    total = 0
    for digit in digits:
        total = (total << step) + digit
    return mpz(total)  # type: ignore[no-any-return]


def _join(digits: list[Array], step: int) -> Iterator[int]:
    """The integer that each column of digits spells. Digits may be negative, or larger than the base."""
    n, width = len(digits[0]), step // 8
    places = np.empty((len(digits) + 64 // step + 1, n), "<i8")
    carry = np.zeros(n, np.int64)
    for place, digit in zip(places, chain(reversed(digits), repeat(np.zeros_like(carry)))):
        np.add(carry, digit, out=place)
        carry = place >> step
    low_bytes = places.view(np.dtype({"names": ["low"], "formats": [f"V{width}"], "itemsize": 8}))["low"]
    raw, size = low_bytes.T.tobytes(), len(places) * width
    return (mpz.from_bytes(raw[start : start + size], "little", signed=True) for start in range(0, len(raw), size))
