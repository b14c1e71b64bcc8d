"""What may have gone wrong: the table of mistakes, other discounts, and other policies."""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator
from fractions import Fraction
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from exactdp.auditing.diagnosis.iteration import Budget, FloatIteration, Floats, Indices, right_iteration
from exactdp.auditing.diagnosis.mistakes import MISTAKES
from exactdp.auditing.diagnosis.replay import Replay
from exactdp.auditing.questions import Question
from exactdp.model.policies import Policy
from exactdp.trusted.verdicts import Truth, shown

CUSTOMARY_DISCOUNTS = "1 0 0.9 0.99 0.95 0.5 0.8 0.7 0.6 0.75 0.85 0.96 0.98 0.999"
_CUSTOMARY = tuple(map(Fraction, CUSTOMARY_DISCOUNTS.split()))
MOST_POLICIES = 100  # up to so many are tried one by one
FEW_POLICIES = 12  # and up to so many with an early stop too
RACED_POLICIES, RACED_SWEEPS, RACED_STATES = 10_000, 50, 16  # up to so many are swept side by side


class Candidate(NamedTuple):
    """One way to have gone wrong."""

    kinds: tuple[str, ...]
    method: FloatIteration
    log_guesses: float = 0  # the logarithm of how many others are as likely
    combines: bool = True  # whether to try it with an early stop too
    discount: Fraction | None = None


class Candidates:
    """Those for one question. For a small model they are kept, with their sweeps, for the next answer to it."""

    def __init__(self, question: Question, correct: Truth) -> None:
        self.question, self.right = question, right_iteration(question)
        self.at_limit = question.steps is None and not question.criterion.has_bias
        self._kept: dict[Hashable, list[Candidate]] = {}
        self.guarded = self.right  # it leaves the states of infinite value alone
        if self.at_limit and self.right.discount == 1 and question.criterion.counts_rewards and not correct.bracket:
            exact = (correct.value(s) for s in range(len(self.right.start)))
            if (infinite := np.array([0.0 if x.d else shown(x) for x in exact])).any():
                self.guarded = self.right.holding(infinite)

    def _once(self, key: Hashable, make: Callable[[], Iterable[Candidate]]) -> Iterable[Candidate]:
        if self.right.is_small and key not in self._kept:
            self._kept[key] = list(make())
        return self._kept[key] if self.right.is_small else make()

    def faultless(self) -> list[Candidate]:
        """The right calculation, which may still be stopped early or made in another order."""
        return [Candidate((), method) for method in [self.right, self.guarded][: 1 + (self.guarded is not self.right)]]

    def tabled(self, kind: str) -> Iterable[Candidate]:
        """The ways to make one of the table's mistakes."""
        return self._once(kind, lambda: (Candidate((kind,), method) for method in MISTAKES[kind][1](self.right)))

    def probabilities(self) -> Iterable[Candidate]:
        """The chance of reaching the goal, in place of a sum until then. The goal itself may count as 1 or as 0."""
        right, criterion = self.right, self.question.criterion

        def make() -> Iterator[Candidate]:
            goal = np.isin(np.arange(len(right.start)), list(criterion.goal)).astype(float)
            for method in right.paying(0 * right.r, start=goal), right.paying(goal[right.target]):
                for minimize in False, True:
                    yield Candidate(("probabilities_for_steps",), method.but(minimize=minimize))

        return self._once("probabilities", make) if criterion.goal and criterion.counts_rewards else ()

    def other_discounts(self, replay: Replay, *, uniform: bool = False) -> Iterator[Candidate]:
        """The customary discounts, and then the one that the values imply, or else every hundredth."""
        asked, base = self.question.criterion.discount, self._uniform if uniform else self.right
        if uniform and (self._choices.max() == 1 or np.array_equal(self.right.chances, base.chances)):  # type: ignore[arg-type]
            return
        # Where the question has no discount at all, nobody takes 0, and few take a low one.
        has_none = asked == 1 and (self.question.steps is None or not self.question.criterion.counts_rewards)
        customary = [x for x in (*_CUSTOMARY, 1 - asked, asked**2) if x >= 0.89 or not has_none]

        def taking(discounts: Iterable[Fraction], *, is_customary: bool = False) -> Iterator[Candidate]:
            for x in dict.fromkeys(discounts):
                if x != asked and 0 <= x <= 1 and (is_customary or (x and x not in customary)):
                    log_guesses = math.log((10 if is_customary else max(x.denominator, 100)) * (1 + uniform))
                    kinds = ("other_policy",) * uniform + ("wrong_discount",)
                    yield Candidate(kinds, base.but(discount=float(x)), log_guesses, is_customary, x)

        yield from self._once(("customary", uniform), lambda: taking(customary, is_customary=True))
        if self.at_limit and replay.values is not None:
            if (implied := _implied_discount(base, replay.values, replay.evidence.slack.max())) is not None:
                rounded = [round(implied, digits) for digits in range(1, 10)]
                yield from taking([*rounded[:2], implied.limit_denominator(20), *rounded[2:]])
        elif not uniform:
            yield from self._once("hundredths", lambda: taking(Fraction(k, 100) for k in range(100)))

    @cached_property
    def _choices(self) -> Indices:
        """How many actions matter in each state."""
        return np.where(self.right.ends, 1, np.diff(self.right.first_row))

    @cached_property
    def _log_policies(self) -> float:
        return float(np.log(self._choices).sum())

    @property
    def has_few_policies(self) -> bool:
        """Are they few enough to try each with an early stop?"""
        return self._log_policies <= math.log(FEW_POLICIES + 0.5)

    @cached_property
    def _uniform(self) -> FloatIteration:
        return self.right.but(chances=self.right.chances_of(Policy()))

    def _following(self, chances: Floats | None, log_guesses: float = 0, combines: bool = True) -> Candidate:
        return Candidate(("other_policy",), self.right.but(chances=chances), log_guesses, combines)

    def _taking(self, policy: ArrayLike) -> Floats:
        """An action for each state, as ``chances``."""
        chances: Floats = 1.0 * (self.right.action == np.array(policy)[self.right.state])
        return chances

    def own_policy(self, policy: Policy) -> Iterable[Candidate]:
        """The policy that came with the answer, if it makes every choice."""
        if not policy or not all(s in policy for s in np.flatnonzero(self._choices > 1).tolist()):
            return ()
        chances = self.right.chances_of(policy)
        return list(self._once(chances.tobytes(), lambda: [self._following(chances)]))

    def other_policies(self, replay: Replay) -> Iterator[Candidate]:
        """The optimal policy, the uniform one, the one that the values imply, and all if there are few."""
        right, evidence, log_policies = self.right, replay.evidence, self._log_policies
        if not log_policies:
            return
        if right.chances is not None:
            yield from self._once("optimal", lambda: [self._following(None)])
        yield Candidate(("other_policy",), self._uniform)
        if self.at_limit and (v := replay.values) is not None:
            log_changes = float(np.log(self._choices[np.unique(evidence.state[evidence.wrong])]).sum())
            nearest = right.first_best_rows(-np.abs(right.backup_at_once(v)[1] - v[right.state]))
            yield self._following(nearest, log_changes, combines=False)
        if log_policies <= math.log(MOST_POLICIES):
            every, are_few = product(*map(range, self._choices)), self.has_few_policies
            yield from self._once(
                "every", lambda: (self._following(self._taking(x), log_policies, are_few) for x in every)
            )

    @cached_property
    def _race(self) -> tuple[Indices, Floats]:
        """Every policy, and its values by state, sweep and policy."""
        right, policies = self.right, np.array(list(product(*map(range, self._choices))))
        rows, v = right.first_row[:-1, None] + policies.T, right.start[:, None]
        values = np.empty((len(v), RACED_SWEEPS, len(policies)))
        for k in range(RACED_SWEEPS):
            q = right.reward[rows] + right.discount * np.take_along_axis(right.transitions @ v, rows, axis=0)
            values[:, k] = v = np.where(right.held[:, None], v, q)
        return policies, values

    def raced_policies(self, replay: Replay, budget: Budget) -> Iterator[Candidate]:
        """The policy, of more than a few, that has the answer's values after the fewest sweeps."""
        right, is_raced = self.right, not self.has_few_policies and self._log_policies <= math.log(RACED_POLICIES)
        is_small = len(right.start) <= RACED_STATES and right.is_small
        if not (is_raced and is_small) or right.average or replay.values is None:
            return
        budget.spend(RACED_SWEEPS * math.exp(self._log_policies) * right.transitions.size / 4)
        (policies, values), slack = self._race, replay.evidence.slack.max()
        near = np.flatnonzero(np.abs(values[0] - replay.values[0]) <= slack)
        for own, x in zip(values[1:], replay.values[1:]):
            near = near[np.abs(own.ravel()[near] - x) <= slack]
        if len(near):
            yield self._following(self._taking(policies[near[0] % len(policies)]), self._log_policies)


def _implied_discount(method: FloatIteration, v: Floats, slack: float) -> Fraction | None:
    """Solve V(s) = r + γPV for γ in the state of the largest value, with the action that suits the others best."""
    future, first_row = method.transitions @ v, method.first_row
    s = int(np.argmax(np.abs(v) * ~method.held * (np.maximum.reduceat(np.abs(future), first_row[:-1]) > 0)))
    rows = slice(first_row[s], first_row[s + 1])
    reward, ahead = method.reward[rows], future[rows]
    if method.chances is not None:
        reward, ahead = method.chances[rows] @ reward[:, None], method.chances[rows] @ ahead[:, None]

    def residual(discount: float) -> float:
        gaps = np.abs(method.choose(method.reward + discount * future, first_row[:-1]) - v)
        return float(gaps[~method.held].max(initial=0))

    least, implied = min([(residual(x), x) for x in (v[s] - reward) / ahead if 0 <= x <= 1], default=(np.inf, 1))
    return Fraction(implied) if least <= 20 * slack else None
