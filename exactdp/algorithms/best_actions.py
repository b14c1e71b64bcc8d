"""Which actions are best, from the cheapest proved bounds that settle it."""

from collections.abc import Sequence
from itertools import chain, count

from exactdp.bounds import tightening
from exactdp.criteria import Criterion, Solution
from exactdp.model import MDP
from exactdp.model.policies import Policy


class BestActions:
    """Under the discounted Q-values of a policy, or of the optimum. Only a tie, or nearly one, needs them exactly."""

    def __init__(self, mdp: MDP, criterion: Criterion, policy: Policy | None = None) -> None:
        self._minimize = criterion.minimize
        # If the exact answer is refused, asking again starts over and meets the same refusal.
        self._brackets = chain.from_iterable(tightening(mdp, criterion, policy) for _ in count())
        self._bracket = next(self._brackets)

    @property
    def solution(self) -> Solution | None:
        """The exact answer, if it was needed."""
        return self._bracket.solution

    def contenders(self, s: int) -> Sequence[int]:
        """The actions that may be best, as far as is known yet."""
        if self.solution is not None:
            return self.solution.best_at(s)
        from exactdp.trusted.margins import BoundedTruth  # it loads NumPy

        return BoundedTruth(self._bracket, self._minimize).best(s)

    def best_actions(self, s: int) -> Sequence[int]:
        """The actions that are best."""
        while len(found := self.contenders(s)) > 1 and self.solution is None:
            self._bracket = next(self._brackets)
        return found
