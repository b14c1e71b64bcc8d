"""Recovering a fraction's denominator from its binary digits."""

from gmpy2 import mpz


def denominator(approximation: int, bits: int, margin: int) -> int | None:
    """The least q that brings q · approximation/2^bits unusually near a whole number, if there is one.

    It is found when q has at most (bits − margin)/2 bits, and the approximation is good to a few units.
    """
    # Euclid's algorithm, with each remainder's multiplier q riding in its low bits, so that a step is one operation.
    half = (bits + 1) // 2
    room = half + 8
    a, b = mpz(1) << (bits + room), (approximation % (mpz(1) << bits) << room) + 1
    enough = mpz(1) << (half + room)
    while b >= enough:
        a, b = b, a % b
    remainder = (b + (mpz(1) << (room - 1))) >> room
    q = abs(b - (remainder << room))
    return q if q and remainder.bit_length() + q.bit_length() <= bits - margin else None
