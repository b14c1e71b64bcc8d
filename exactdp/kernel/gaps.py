"""What every checker asks of a state.

An action's gap is a positive multiple of Q(s, a) − V(s), so only its sign has a meaning.
"""

from exactdp.kernel.bellman import best
from exactdp.kernel.model import Vector


def attains(gaps: Vector, action: int, minimize: bool) -> bool:
    """``action`` earns exactly the claimed value, and no action does better."""
    return 0 <= action < len(gaps) and gaps[action] == 0 and best(gaps, minimize) == 0


def ties(gaps: Vector) -> list[int]:
    """The actions that earn exactly the claimed value."""
    return [a for a in range(len(gaps)) if gaps[a] == 0]
