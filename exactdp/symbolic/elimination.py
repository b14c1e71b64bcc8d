"""Solving one policy's equations, by sparse elimination over polynomials."""

from collections.abc import Sequence

from exactdp.symbolic.equations import Equation
from exactdp.symbolic.functions import Polynomial
from exactdp.symbolic.work import Meter

_REWARD = -1  # the column of the constant term

Row = dict[int, Polynomial]  # Σ row[t] · V(t) + row[_REWARD] = 0


def _primitive(row: Row) -> Row:
    """The row without its zeros and its common factor, which would otherwise double in length with each step."""
    row = {t: entry for t, entry in row.items() if not entry.is_zero()}
    common, *others = sorted(row.values(), key=len)
    for entry in others:
        if common.is_one():
            return row
        common = common.gcd(entry)
    return {t: entry / common for t, entry in row.items()}


def _triangular(rows: dict[int, Row], meter: Meter) -> list[tuple[int, Row]]:
    """Eliminate one state at a time, always the one that causes the least fill.

    Below discount 1 the matrix is diagonally dominant, so no diagonal entry ever becomes 0.
    """
    readers: dict[int, set[int]] = {s: set() for s in (_REWARD, *rows)}
    for s, row in rows.items():
        for t in row:
            readers[t].add(s)
    done = []
    for _ in meter.steps(len(rows)):
        s = min(rows, key=lambda s: (len(rows[s]) - 1) * (len(readers[s]) - 1))
        pivot = rows.pop(s)
        done.append((s, pivot))
        for t in pivot:
            readers[t].discard(s)
        for u in readers.pop(s):
            factor = rows[u].pop(s)
            row = {t: meter.times(entry, pivot[s]) for t, entry in rows[u].items()}
            for t in pivot.keys() - {s}:
                row[t] = row.get(t, 0) - meter.times(factor, pivot[t])
            rows[u] = _primitive(row)
            for t in row:
                (readers[t].add if t in rows[u] else readers[t].discard)(u)
    return done


def solve_equations(equations: Sequence[Equation], meter: Meter) -> tuple[list[Polynomial], Polynomial]:
    """The x and d for which V = x/d makes V(s) the Q of equation s, in every state."""
    rows = {
        s: _primitive({**weights, s: weights.get(s, 0) - scale, _REWARD: reward})
        for s, (scale, reward, weights) in enumerate(equations)
    }
    one = equations[0].scale ** 0
    x = {_REWARD: one}  # the constant term's numerator is the common denominator
    for s, row in reversed(_triangular(rows, meter)):
        top = -meter.combination(((entry, x[t]) for t, entry in row.items() if t != s), 0 * one)
        common = top.gcd(row[s])
        missing = row[s] / common
        if missing.leading_coefficient() < 0:
            missing, common = -missing, -common
        if not missing.is_one():
            x = {t: meter.times(entry, missing) for t, entry in x.items()}
        x[s] = top / common
    return [x[s] for s in range(len(equations))], x[_REWARD]


def scaled_q(equation: Equation, x: Sequence[Polynomial], d: Polynomial, meter: Meter) -> Polynomial:
    """scale · d · Q, for the values x/d."""
    return meter.combination(
        ((weight, x[t]) for t, weight in equation.weights.items()), meter.times(equation.reward, d)
    )
