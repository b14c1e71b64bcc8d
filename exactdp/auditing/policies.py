"""Judging a policy by what it earns. Where it leaves states out, they are taken to act as well as they can."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import product
from typing import Any

from exactdp.auditing.precision import Rule, Tolerance, Verdict
from exactdp.auditing.questions import Stage
from exactdp.auditing.reference import CorrectAnswers, Level, Reference
from exactdp.bounds import Bracket
from exactdp.engine.graph.components import components, recurrent_classes
from exactdp.model.policies import Plan, Policy
from exactdp.numbers import Value
from exactdp.trusted.answers import Figures
from exactdp.trusted.verdicts import Gap, Undecided, ends

Place = tuple[Stage, int]  # a stage and a state
Loss = tuple[Value, Value]  # the least and the greatest that it may be

_NO_LOSS = Fraction(0), Fraction(0)


class PolicyAudit:
    """Blames the choices that cause a loss beyond the tolerance, and not those that only lead to them."""

    def __init__(
        self,
        reference: Reference,
        level: Level,
        at: CorrectAnswers,
        policies: Mapping[Stage, Policy],
        tolerance: Tolerance,
    ) -> None:
        self._reference, self._level, self._at, self._policies = reference, level, at, policies
        question, self._truth = reference.question, at(list(policies)[-1])
        self._question, self._tolerance, self._states = question, tolerance, range(len(question.mdp.states))
        # A choice that is to be greedy, or is followed by the best ones, earns its Q-value.
        only_first = question.steps is not None and policies.keys() <= {None, question.steps}
        self._is_one_step = question.sweeps or question.followed is not None or only_first
        self.faults: Mapping[Place, Verdict] = self._faults()

    @property
    def _places(self) -> Iterator[Place]:
        return ((k, s) for k, policy in self._policies.items() for s in policy)

    @cached_property
    def _rule(self) -> Rule:
        settled = self._question.settled
        return self._tolerance.of_losses(self._truth.value(s) for s in self._states if s not in settled)

    @cached_property
    def _departures(self) -> list[Place]:
        """Where it differs from the policy that the kernel checked."""
        return [(k, s) for k, policy in self._policies.items() for s in self._at(k).departures(policy)]

    @cached_property
    def _is_checked(self) -> bool:
        """Is it the policy that the kernel checked, whose value is then the truth's own?"""
        return self._question.followed is None and not self._question.sweeps and not self._departures

    def _is_inferior(self, k: Stage, s: int) -> bool:
        return not self._at(k).are_best(s, self._policies[k][s])

    @cached_property
    def _is_optimal(self) -> bool:
        """Is it known to lose nothing at all, without working out what it earns?"""
        if (bracket := self._truth.bracket) is not None:
            return self._is_checked and all(bracket.is_decided(s) for _, s in self._places)
        if self._is_one_step:
            return self._is_checked or not any(self._is_inferior(*place) for place in self._places)
        return self._is_checked or all(self._at(k).is_earned_by(policy) for k, policy in self._policies.items())

    @cached_property
    def _completed(self) -> Policy | None:
        """Bounds need an action in every state. The checked ones earn no more than the best completion does."""
        acting, bracket = self._question.mdp.numbered.acting.values(), self._truth.bracket
        if bracket is None or self._is_checked or self._is_one_step or len(own := self._policies[None]) == len(acting):
            return None
        return Policy({s: own.get(s) or {int(bracket.actions[s]): Fraction(1)} for s in acting})

    @cached_property
    def _own(self) -> CorrectAnswers:
        """What it earns."""
        if self._is_checked:
            return self._at
        if (steps := self._question.steps) is None:
            return self._reference.correct_answers(self._level, self._completed or self._policies[None])
        plan = Plan([self._policies.get(k, Policy()) for k in range(steps, 0, -1)])
        return self._reference.correct_answers(None, plan)

    @property
    def own_bracket(self) -> Bracket | None:
        """The bounds on what it earns, if they were needed and aren't the truth's."""
        return self._own(None).bracket if "_own" in vars(self) and not self._is_checked else None

    def _gap(self, k: Stage, s: int) -> Gap:
        truth = self._at(k)
        if self._is_one_step and not self._is_checked:
            return truth.of_choice(s, self._policies[k][s])
        gap = Gap(self._own(k).value(s), truth.value(s))
        if self._completed:  # it earns between that, and what its first choice leaves open
            chances = self._policies[k].get(s) if truth.bracket.q else None
            return gap.up_to(truth.of_choice(s, chances).given if chances else gap.truth)
        return gap

    def _loses(self, k: Stage, s: int) -> bool:
        return not self._rule.accepts(self._gap(k, s))

    def _is_costly(self, k: Stage, s: int) -> bool:
        """Does this choice lose something that counts, if every later one is the best? Small losses add up."""
        thousandths = [a._replace(d=1000 * a.d) for a in self._rule.allowances]
        return not self._at(k).of_choice(s, self._policies[k][s]).is_within(*thousandths)

    def _in_doubt(self) -> list[Place]:
        """Where it may lose too much. Bounds clear most states at once."""
        if self._is_one_step and not self._is_checked:
            return list(self._places)
        if not (self._truth.bracket and self._own(None).bracket) or self._rule.of_risk:
            return self._everywhere()
        bounded: Any = self._truth  # a BoundedTruth
        cleared = bounded.of_policy(self._own(None), len(self._states)).within(*self._rule.allowances)
        return [(None, s) for s in (~cleared).nonzero()[0].tolist()]

    def _everywhere(self) -> list[Place]:
        """Every state, at each stage in which it may lose."""
        stages: Iterable[Stage] = self._policies
        if not self._is_one_step and (steps := self._question.steps) is not None:
            stages = range(min(k or steps for k in self._policies), steps + 1)
        return list(product(stages, self._states))

    def _faults(self) -> dict[Place, Verdict]:
        is_exact = self._truth.bracket is None
        if (is_exact or self._tolerance.absolute == 0) and self._is_optimal:
            return {}
        if self._is_one_step:
            return {place: "wrong" for place in self._in_doubt() if self._loses(*place)}
        if self._completed and self._own(None).bracket is None:
            raise Undecided
        if not (doubtful := self._in_doubt()):
            return {}
        wrong: dict[Place, Verdict] = {x: "wrong" for x in self._departures if self._is_costly(*x) and self._loses(*x)}
        if not wrong and not any(self._loses(*place) for place in doubtful):
            return {}
        if wrong and (self._question.criterion.greedy_is_optimal or not is_exact):  # no bounds allow a tied loop
            return wrong
        if not is_exact or (own := self._own(next(iter(self._policies)))).bracket:
            raise Undecided
        losing = [place for place in self._departures if self.loss(*place)[0]]
        on_loops = set() if self._question.criterion.greedy_is_optimal else set().union(*closed_classes(own.exact))
        tied = [(k, s) for k, s in losing if not self._is_inferior(k, s)]
        wrong |= {(k, s): "never finishes" for k, s in tied if s in on_loops and self._loses(k, s)}
        return wrong or dict.fromkeys(set(losing).difference(tied) or losing or self._departures, "wrong")

    def loss(self, k: Stage, s: int) -> Loss:
        """What it loses from this state."""
        return _NO_LOSS if self._is_optimal else ends(self._gap(k, s).size())

    def largest_loss(self) -> Loss:
        """The most that it loses anywhere."""
        if self._is_optimal:
            return _NO_LOSS
        least, most = zip(*[self.loss(*place) for place in (self._places if self._is_one_step else self._everywhere())])
        return max(least), max(most)

    def best(self, k: Stage, s: int) -> Sequence[int]:
        """The actions to take here. Where tying for the best Q-value isn't enough, that is the checked one."""
        is_tied = (k, s) in self.faults and not self._truth.bracket and not self._is_inferior(k, s)
        return [self._at(k).actions[s]] if is_tied else self._at(k).best(s)


def closed_classes(answer: Figures) -> list[list[int]]:
    """The sets of states that an answer's policy never leaves, a terminal state or a goal being one."""
    policy, question = answer.claim.policies[-1], answer.posed.question
    stops, actions = question.goal | question.avoid, answer.posed.problem.model.rows
    rows = [own[policy[s]] if own and s not in stops else (1, 0, ()) for s, own in enumerate(actions)]
    return recurrent_classes(rows, components(rows, range(len(rows))))[0]
