"""Systems in which a state moves up by at most one place, or down by at most one: queues, stocks, ruin problems.

Each equation then gives the next unknown from the earlier ones, so a long number only ever meets a short one.
"""

from collections.abc import Sequence
from math import prod

from gmpy2 import divexact, mpz

from exactdp.engine.exact.elimination import Matrix


def direction(matrix: Matrix) -> int:
    """1 if each row ends just right of the diagonal, -1 if each starts just left of it, and otherwise 0."""
    if all(max(row) == i + 1 and row[i + 1] for i, row in enumerate(matrix[:-1])):
        return 1
    return -1 if all(min(row) == i and row[i] for i, row in enumerate(matrix[1:])) else 0


def shoot(matrix: Matrix, step: int, b: Sequence[int]) -> tuple[list[int], int]:
    """Solve A x/d = b for (x, d), where ``step`` is the matrix's ``direction``."""
    *leading, last = range(len(matrix))[::step]
    whole = prod((matrix[i][i + step] for i in leading), start=mpz(1))  # this multiple makes every division exact

    # Backwards, each equation clears one unknown from the last, until that says d · (the first unknown) = total.
    left, total = {j: whole * a for j, a in matrix[last].items()}, whole * b[last]
    for i in reversed(leading):
        weight = divexact(left.pop(i + step, 0), -matrix[i][i + step])
        total += weight * b[i]
        for j, a in matrix[i].items():
            if j != i + step:
                left[j] = left[j] + weight * a if j in left else weight * a
    d = left[leading[0]]

    x = [0] * len(matrix)
    x[leading[0]], d = (total, d) if d > 0 else (-total, -d)
    for i in leading:
        rest = d * b[i]
        for j, a in matrix[i].items():
            if j != i + step:
                rest -= a * x[j]
        x[i + step] = divexact(rest, matrix[i][i + step])
    return x, d
