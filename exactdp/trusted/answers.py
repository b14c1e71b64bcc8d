"""The kernel's check of an answer, and the way from that answer back to fractions and names."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import final

from exactdp.errors import Rejected
from exactdp.kernel import loops, questions
from exactdp.kernel.questions import Claim
from exactdp.trusted.conversion import Quotients, Value, for_kernel, to_value
from exactdp.trusted.naming import ActionName, Named, State
from exactdp.trusted.questions import Posed


class Figures:
    """An answer's figures with k steps to go. Those that end in ``_at`` are by state number."""

    posed: Posed
    claim: Claim
    k: int

    def __init__(self, answer: "Answer", k: int) -> None:
        vars(self).update(posed=answer.posed, claim=answer.claim, k=range(answer.k + 1)[k])

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a result is immutable, so {name!r} can't be set.")

    @final
    @cached_property
    def value_at(self) -> Callable[[int], Value]:
        """V(s)."""
        problem, claim = self.posed.problem, self.claim
        ratios = [questions.value(problem, claim, self.k, s) for s in range(len(problem.model.rows))]
        reduced = Quotients([top for top, _ in ratios], claim.d)
        return lambda s: reduced.at(s) if ratios[s][1] == claim.d else to_value(ratios[s])

    @final
    @cached_property
    def bias_at(self) -> Callable[[int], Fraction]:
        """For an average, what is earned beyond the gain."""
        return Quotients(self.claim.bias, self.claim.d).at

    @final
    def q_at(self, s: int) -> list[Value]:
        """Q(s, ·), for the model's own actions."""
        return list(map(to_value, questions.q_values(self.posed.offered_problem, self.claim, self.k, s)))

    @final
    def best_at(self, s: int) -> Sequence[int]:
        """The actions that are best for one step, if these values follow."""
        best = questions.greedy_actions if self.posed.policies else questions.optimal_actions
        return best(self.posed.offered_problem, self.claim, self.k, s)

    @final
    def mean(self, chances: Mapping[int, Fraction]) -> Value:
        """The value of starting in each state with this chance."""
        start = list(zip(for_kernel(chances.values()), chances))
        return to_value(questions.mean(self.posed.problem, self.claim, self.k, start))

    @final
    @property
    def actions(self) -> Sequence[int]:
        """The policy that the kernel checked."""
        return self.claim.policies[max(self.k - 1, 0)]

    @property
    def _names(self) -> Named:
        """The model with k steps to go."""
        steps = self.posed.steps
        return steps[-max(self.k, 1) % len(steps)]

    @property
    def _is_over(self) -> bool:
        """With no steps to go, there is nothing to choose."""
        return self.posed.question.horizon is not None and self.k == 0

    @final
    @cached_property
    def values(self) -> Mapping[State, Value]:
        """The value of each state."""
        return self._names.by_state(self.value_at)

    @final
    @cached_property
    def q_values(self) -> Mapping[State, Mapping[ActionName, Value]]:
        """The value of taking each action once, and earning those values from then on."""
        return self._names.mapping(()) if self._is_over else self._names.by_action(self.q_at)

    @final
    @cached_property
    def optimal_actions(self) -> Mapping[State, tuple[ActionName, ...]]:
        """Every action that has the best Q-value, in the model's order."""
        return self._names.mapping(()) if self._is_over else self._names.named_actions(self.best_at)

    @final
    @cached_property
    def policy(self) -> Mapping[State, ActionName]:
        """For an optimum, one action for each state that isn't terminal. Together, they achieve the values."""
        if self._is_over or self.posed.policies:
            return self._names.mapping(())
        return self._names.named_policy(self.actions)


class Answer(Figures):
    """A claim that the kernel has accepted. There is no other way to make one."""

    def __init__(self, posed: Posed, claim: Claim) -> None:
        # Copies, so that nobody can alter what was checked.
        claim = Claim(
            tuple([for_kernel(policy, integers=True) for policy in claim.policies]),
            tuple(map(for_kernel, claim.x)),
            for_kernel([claim.d], integers=True)[0],
            for_kernel(claim.bias),
            for_kernel(claim.next_term),
            for_kernel(claim.rank, integers=True),
            tuple(map(bool, for_kernel(claim.infinite, integers=True))),
        )
        if not questions.accepts(posed.problem, claim):
            raise Rejected("the kernel refused the answer.")
        vars(self).update(posed=posed, claim=claim, k=len(posed.problem.steps))

    @final
    def loops_of(self, causes: loops.Causes) -> dict[int, tuple[int, ...]]:
        """At discount 1, for each state of infinite value, the states of a loop that causes it."""
        head, inside, *paths = (for_kernel(vector, integers=True) for vector in causes)
        causes = loops.Causes(head, tuple(map(bool, inside)), *paths)
        if not loops.accepts(self.posed.problem.model, self.claim.policies[0], self.claim.x[0], causes):
            raise AssertionError("the kernel refused the loops that the search found. This is a fault in exactdp.")
        members: dict[int, list[int]] = {}
        for s in (s for s, is_inside in enumerate(inside) if is_inside):
            members.setdefault(head[s], []).append(s)
        by_head = {first: tuple(states) for first, states in members.items()}
        return {s: by_head[first] for s, first in enumerate(head) if first >= 0}
