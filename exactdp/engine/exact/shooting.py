"""Systems in which a state moves up by at most one place, or down by at most one: queues, stocks, ruin problems.

Each equation then gives the next unknown from the earlier ones, so a long number only ever meets a short one.
"""

from collections.abc import Sequence
from math import prod

from gmpy2 import mpz

from exactdp.engine.exact.elimination import Matrix


def direction(matrix: Matrix) -> int:
    """1 if each row ends just right of the diagonal, -1 if each starts just left of it, and otherwise 0."""
    if all(max(row) == i + 1 and row[i + 1] for i, row in enumerate(matrix[:-1])):
        return 1
    return -1 if all(min(row) == i and row[i] for i, row in enumerate(matrix[1:])) else 0


def shoot(matrix: Matrix, step: int, b: Sequence[int]) -> tuple[list[int], int]:
    """Solve A x/d = b for (x, d), where ``step`` is the matrix's ``direction``."""
    *leading, last = range(len(matrix))[::step]

    def run(first: int, unit: int) -> tuple[list[int], int]:
        """Meet all but the last of A x = unit · b, from this first unknown. Gives x and what the last lacks."""
        x = [0] * len(matrix)
        x[leading[0]] = first
        for i in leading:
            x[i + step] = (unit * b[i] - sum([a * x[j] for j, a in matrix[i].items()])) // matrix[i][i + step]
        return x, unit * b[last] - sum([a * x[j] for j, a in matrix[last].items()])

    whole = prod((matrix[i][i + step] for i in leading), start=mpz(1))  # this multiple makes every division exact
    first, d = run(0, whole)[1], -run(whole, 0)[1]
    if d < 0:
        first, d = -first, -d
    return run(first, d)[0], d
