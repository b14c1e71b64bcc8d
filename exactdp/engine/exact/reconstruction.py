"""Recovering a fraction's denominator from its binary digits."""

from gmpy2 import mpz

_BASE_BITS = 400  # below this, Euclid's own steps are faster than recursion


def denominator(approximation: int, bits: int, margin: int) -> int | None:
    """The least q that brings q · approximation/2^bits unusually near a whole number, if there is one.

    It is found when q has at most (bits − margin)/2 bits, and the approximation is good to a few units.
    """
    unit = mpz(1) << bits
    _, (_, _, _, q), remainder = _reduce(unit, approximation % unit, (bits + 1) // 2)
    q = abs(q)
    return q if remainder.bit_length() + q.bit_length() <= bits - margin else None


def _reduce(a: int, b: int, bits: int) -> tuple[int, tuple[int, int, int, int], int]:
    """Run Euclid's algorithm on a ≥ b ≥ 0 until b has at most ``bits`` bits. Gives a, the matrix of the steps, and b.

    The first steps depend on the leading digits alone, so they are found from those and applied all at once.
    """
    p, q, r, s = 1, 0, 0, 1
    while (length := b.bit_length()) > bits:
        step = min(length - bits, a.bit_length() // 4) - 8
        if length > _BASE_BITS and step > 40 and a.bit_length() - length < 32:
            dropped = length - 2 * step - 64
            _, (e, f, g, h), _ = _reduce(a >> dropped, b >> dropped, step + 64)
            a, b = e * a + f * b, g * a + h * b
            p, q, r, s = e * p + f * r, e * q + f * s, g * p + h * r, g * q + h * s
            if a < 0:  # the dropped digits can put the last step off by one
                a, p, q = -a, -p, -q
            if b < 0:
                b, r, s = -b, -r, -s
            if a < b:
                a, b, p, q, r, s = b, a, r, s, p, q
        else:
            if length <= _BASE_BITS:
                a, b = int(a), int(b)  # Python's integers are the faster ones at this size
            floor = 1 << (bits if length <= _BASE_BITS else length - 1)
            while b >= floor:
                times, rest = divmod(a, b)
                a, b, p, q, r, s = b, rest, r, s, p - times * r, q - times * s
    return a, (p, q, r, s), b
