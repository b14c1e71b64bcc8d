"""What every checker asks of a state.

An action's gap is a positive multiple of Q(s, a) − V(s), so only its sign has a meaning.
"""

from collections.abc import Sequence

from exactdp.kernel.bellman import best
from exactdp.kernel.model import Rational, Vector
from exactdp.kernel.scaling import Row


def attains(gaps: Vector, action: int, minimize: bool) -> bool:
    """``action`` earns exactly the claimed value, and no action does better."""
    return 0 <= action < len(gaps) and gaps[action] == 0 and best(gaps, minimize) == 0


def is_greedy(rows: Sequence[Row], action: int, minimize: bool, unit: int, y: Vector, value: Rational) -> bool:
    """``attains`` for the gaps unit · r + Py − value. Comparing them as they come takes half the time."""
    a, holds = 0, 0 <= action < len(rows)
    for scale, reward, terms in rows:
        q: Rational = unit * reward
        for w, t in terms:
            q += w * y[t]
        v = scale * value
        holds = holds and (q == v if a == action else q >= v if minimize else q <= v)
        a += 1  # noqa: SIM113, since enumerate is outside the subset
    return holds


def ties(gaps: Vector) -> list[int]:
    """The actions that earn exactly the claimed value."""
    return [a for a in range(len(gaps)) if gaps[a] == 0]
