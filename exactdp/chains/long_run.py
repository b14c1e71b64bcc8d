"""A policy's long-run share of time: the search for its evidence, and the kernel's check."""

from fractions import Fraction
from functools import cached_property

from exactdp.chains import graph, search
from exactdp.chains.following import GIVE_A_START, unproved
from exactdp.chains.process import Flow, Process, Start, process_of, weighted
from exactdp.criteria.timed_average import in_ticks
from exactdp.errors import InvalidArgument
from exactdp.kernel import flows
from exactdp.kernel.scaling import Row
from exactdp.model import MDP
from exactdp.model.policies import Policy


class LongRun:
    """A policy's chain, whose long-run share of steps is the model's share of time."""

    def __init__(self, mdp: MDP, policy: Policy) -> None:
        timed = mdp.numbered.times is not None
        process = process_of(mdp, model=in_ticks(mdp).numbered.kernel_model if timed else None)
        chances = weighted(process.chances(policy), mdp.numbered.durations) if timed else process.chances(policy)
        *model, end = process.model
        taken = (action for own in zip(model, chances) for action, chance in zip(*own) if chance)
        if not any(p and t == len(model) for action in taken for p, t, _ in action):
            end, chances[-1] = [[(1, 0, 0)]], [1]  # an END that is never entered mustn't count as a recurrent class
        self.process, self.chances = Process([*model, end]), chances

    @cached_property
    def rows(self) -> list[Row]:
        """The chain, for the engine."""
        return self.process.rows(self.chances)

    def search(self, start: Start | None, max_digits: int) -> Flow:
        """Evidence for the long run from ``start``, or from any start."""
        recurrent, _ = graph.communicating(self.rows)
        if start is None and len(recurrent) > 1:
            raise InvalidArgument(
                f"the chain has {len(recurrent):,} recurrent classes, so its long run depends on where it starts.",
                f"{GIVE_A_START} classes (--classes) lists them.",
            )
        return search.long_run(self.rows, recurrent, self.process.start(start or {0: Fraction(1)}), max_digits)

    def checked(self, start: Start | None, flow: Flow | None) -> Flow:
        """The evidence, if the kernel accepts it."""
        if flow is None:
            raise unproved()
        y, z, rank, d = flow = flow.admitted(self.process.size)
        initial = self.process.start(start or {0: Fraction(1)}, d)
        if not flows.is_long_run(self.process.network, self.chances, initial, y, z, rank):
            raise unproved()
        if start is None and not flows.is_unichain(self.process.model, self.chances, rank):
            raise unproved()
        return flow
