"""Evidence for an operator's values, from a search or a certificate. A large model is solved through a quotient."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from exactdp.criteria import Criterion, Solution
from exactdp.criteria.average import Average
from exactdp.criteria.criterion import Certificate
from exactdp.criteria.horizon import Horizon
from exactdp.criteria.reach import Reach
from exactdp.criteria.reach_within import ReachWithin
from exactdp.criteria.result import verified
from exactdp.criteria.solving import answer
from exactdp.criteria.timed_average import TimedAverage
from exactdp.criteria.total import Total
from exactdp.criteria.until import Until
from exactdp.engine.evidence import Evidence
from exactdp.errors import Rejected, TooLarge, error_context
from exactdp.formats.prism.states import Array
from exactdp.model import MDP, Draft
from exactdp.numbers import Value
from exactdp.progress import report
from exactdp.trusted.quotients import MERGEABLE, Marked, Quotient, frozen

if TYPE_CHECKING:
    from exactdp.kernel.lumping import Columns

FEW_STEPS = 5_000  # states, times any horizon, below which a quotient saves nothing


def _model(quotient: Quotient) -> MDP:
    """Its states and actions are named by their numbers."""
    (first_row, first_outcome, target, probability, reward), whole = quotient.flat, quotient.whole
    choices = np.diff(first_row)
    numberings = {count: tuple(range(count)) for count in np.bincount(choices).nonzero()[0].tolist()}
    actions = list(map(numberings.__getitem__, choices.tolist()))
    states = range(len(choices))
    draft = Draft(states, actions, first_outcome, target, probability, reward, whole.numbers, times=whole.times)
    return MDP(draft, 1, whole.minimize)


def _criterion(quotient: Quotient) -> Criterion:
    minimize, steps, goal, avoid = quotient.whole.minimize, quotient.whole.horizon or 0, quotient.goal, quotient.avoid
    criteria = [Reach(minimize, goal, avoid), ReachWithin(minimize, steps, goal, avoid), Until(minimize, goal)]
    criteria += [Horizon(minimize, Fraction(1), steps, quotient.final)]
    criteria += [Total(minimize), Average(minimize), TimedAverage(minimize)]
    return next(each for each in criteria if each.kind == quotient.whole.kind)


def _columns(problem: Marked) -> "Columns":
    from exactdp.kernel.lumping import Columns  # it loads SciPy

    return Columns._make(map(frozen, problem.columns))


def _merged(problem: Marked, columns: "Columns", block: Array) -> Quotient:
    """The quotient with these blocks."""
    from exactdp.engine.graph.bisimulation import quotient

    report("checking the merged states in the kernel")
    with suppress(IndexError, ValueError, Rejected):  # the kernel's arrays raise on what doesn't fit
        if len(block) == len(columns[-1]) and 0 <= block.min() <= block.max() < len(block):
            return Quotient(problem._replace(columns=columns), quotient(columns, block))
    raise Rejected("its blocks merge states that don't behave alike.", "It was altered, or belongs to another model.")


class Prover(ABC):
    """Keeps the evidence for each operator, under the place where that stands in the text."""

    def __init__(self) -> None:
        self.blocks: dict[str, Array] = {}
        self.certificates: dict[str, Certificate] = {}

    @abstractmethod
    def quotient(self, where: str, problem: Marked) -> Quotient:
        """The problem, with any states merged that are worth merging."""

    @abstractmethod
    def solution(self, where: str, mdp: MDP, criterion: Criterion) -> Solution:
        """What the kernel accepts for this question."""

    def values(self, where: str, problem: Marked) -> Callable[[int], Value]:
        """The optimal value of each state."""
        quotient = self.quotient(where, problem)
        if quotient.block is not None:
            self.blocks[where] = quotient.block
        model, criterion = _model(quotient), _criterion(quotient)
        if (problem.horizon or 0) > 10 * len(model.states):
            shorter = self._kept(f"{where}, cut short", model, criterion.with_horizon(len(model.states) + 1))
            with suppress(Rejected):  # unless its values have settled
                return quotient.values(shorter)
        return quotient.values(self._kept(where, model, criterion))

    def _kept(self, where: str, model: MDP, criterion: Criterion) -> Solution:
        solution = self.solution(where, model, criterion)
        self.certificates[where] = solution.certificate
        return solution


class Search(Prover):
    """Has the engine find the evidence."""

    def __init__(self, max_digits: int) -> None:
        super().__init__()
        self._max_digits = max_digits

    def quotient(self, where: str, problem: Marked) -> Quotient:
        passes = problem.horizon or 1
        if problem.kind in MERGEABLE and len(problem.columns[-1]) * passes >= FEW_STEPS:
            from exactdp.engine.graph.bisimulation import blocks_of

            if (block := blocks_of(columns := _columns(problem), passes)) is not None:
                with suppress(Rejected):  # two hashes collided
                    return _merged(problem, columns, block)
        return Quotient(problem)

    def solution(self, where: str, mdp: MDP, criterion: Criterion) -> Solution:
        try:
            return answer(mdp, criterion, self._max_digits)
        except TooLarge as error:  # its own advice is for solve
            raise TooLarge(error.cause, "Use smaller constants, or raise max_digits (--max-digits).") from None


class Replay(Prover):
    """Takes the evidence from a certificate."""

    def __init__(self, blocks: dict[str, list[int]], evidence: dict[str, Evidence], place: str) -> None:
        super().__init__()
        self._blocks, self._evidence, self._place = blocks, evidence, place

    def values(self, where: str, problem: Marked) -> Callable[[int], Value]:
        with error_context(f"{self._place}: the operator at {where}"):
            return super().values(where, problem)

    def quotient(self, where: str, problem: Marked) -> Quotient:
        if where not in self._blocks or problem.kind not in MERGEABLE:
            return Quotient(problem)
        block = frozen([min(max(number, -1), len(problem.columns[-1])) for number in self._blocks[where]])
        return _merged(problem, _columns(problem), block)

    def solution(self, where: str, mdp: MDP, criterion: Criterion) -> Solution:
        if where not in self._evidence:
            raise Rejected("the certificate has no evidence for it.", "It was altered.")
        criterion.require_fit(mdp)
        return verified(mdp, criterion, self._evidence[where])
