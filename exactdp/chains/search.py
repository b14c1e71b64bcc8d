"""The search for evidence of where a policy goes. Nothing rests on its being right."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise

from exactdp.chains import graph
from exactdp.chains.following import GIVE_A_START
from exactdp.engine.exact import flows
from exactdp.engine.limits import ASK_FOR_BOUNDS, Budget
from exactdp.errors import InvalidArgument, TooLarge
from exactdp.kernel.model import Rational, Vector
from exactdp.kernel.scaling import Row
from exactdp.memory import gc_paused
from exactdp.model import MDP, STEP
from exactdp.model.derived import named_like
from exactdp.trusted.flat import Stored
from exactdp.trusted.flows import Flow, LongRun, Start


@contextmanager
def searching() -> Iterator[None]:
    """Pause the collector. An answer that is too long gets no advice to use bounds, which these questions lack."""
    try:
        with gc_paused():
            yield
    except TooLarge as error:
        error.fix = "Raise max_digits (--max-digits)." if error.fix == ASK_FOR_BOUNDS else error.fix
        raise


def as_chain(mdp: MDP, stored: Stored) -> MDP:
    """A chain that was made from ``mdp``, for a criterion's search."""
    actions = [(STEP,) * (end - start) for start, end in pairwise(stored.first_row)]
    return named_like(mdp, stored, actions, [object() for _ in range(mdp.numbered.size, stored.size)])


def long_run(rows: Sequence[Row], classes: Sequence[Sequence[int]], initial: Vector, max_digits: int) -> Flow:
    """The long-run share of time. With one recurrent class, a rank does in place of z, whose digits are more."""
    n = len(rows)
    if len(classes) == 1:
        y, d = flows.stationary(rows, classes[0], Budget(max_digits)).common()
        return Flow(y, [0] * n, graph.ranks(rows, classes[0][:1]), d)
    both, d = flows.long_run(rows, classes, initial, Budget(max_digits)).common()
    return Flow(both[:n], both[n:], [0] * n, d)


def shares(chain: LongRun, start: Start | None, max_digits: int) -> Flow:
    """``long_run`` from the start, or from any start."""
    recurrent = graph.recurrent(rows := graph.rows_of(chain.process.model, chain.chances))
    if start is None and len(recurrent) > 1:
        raise InvalidArgument(
            f"the chain has {len(recurrent):,} recurrent classes, so its long run depends on where it starts.",
            f"{GIVE_A_START} To see the classes, use classes (--classes).",
        )
    return long_run(rows, recurrent, chain.process.start(start) if start else [], max_digits)


def visits(rows: Sequence[Row], going: Sequence[int], discount: Rational, initial: Vector, max_digits: int) -> Flow:
    """The discounted visits to the states that aren't terminal. With no discount, all must lead to one that is."""
    n = len(rows)
    y, d = flows.visits(rows, going, discount, initial, Budget(max_digits)).common()
    return Flow(y, [0] * n, graph.ranks(rows, set(range(n)).difference(going)) if discount == 1 else [0] * n, d)
