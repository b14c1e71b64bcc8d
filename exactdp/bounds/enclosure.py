"""Proved bounds to a number of digits, for when the exact answer is too large or not needed."""

from collections.abc import Mapping
from functools import cached_property
from math import ceil, log2
from typing import Any, Unpack

from gmpy2 import mpz

from exactdp.bounds.bracket import Bracket, Exact, has_bounds
from exactdp.bounds.ladder import digits_of_stages, is_small, tightening
from exactdp.criteria import MAX_DIGITS, Certificate, Criterion, Question, read_question
from exactdp.criteria.questions import for_plan
from exactdp.criteria.result import roles_of, verified
from exactdp.criteria.solving import directed
from exactdp.display import Displayable
from exactdp.engine.evidence import Evidence
from exactdp.errors import InvalidArgument, Rejected, TooLarge
from exactdp.memory import gc_paused
from exactdp.model import MDP, FrozenMap, State
from exactdp.model.arguments import read_count
from exactdp.model.mdp import initial_chances
from exactdp.model.policies import GivenPolicy, Plan, Policy, first_step
from exactdp.model.stages import Models, steps_of
from exactdp.numbers import Value
from exactdp.trusted.enclosure import Enclosed
from exactdp.trusted.flat import Stored

MAX_ENCLOSURE_DIGITS = 100_000
_GUARD_DIGITS = 2  # so that rounding outwards hardly widens the bounds


class Enclosure(Enclosed, Displayable):
    """Bounds that are at most 10^-digits apart: on the optimum and the value of ``policy``, or on a given policy's."""

    mdp: MDP
    criterion: Criterion
    bracket: Bracket

    def __init__(self, bracket: Bracket, digits: int, places: int) -> None:
        if not 0 <= digits <= MAX_ENCLOSURE_DIGITS or not digits <= places <= 2 * MAX_ENCLOSURE_DIGITS:
            raise Rejected("the certificate's number of digits is out of range.")
        source: Any = bracket if bracket.solution is None else bracket.solution
        super().__init__(source, digits, places)
        vars(self).update(mdp=bracket.mdp, criterion=bracket.criterion, bracket=bracket)

    @staticmethod
    def checked(mdp: MDP, certificate: Certificate) -> "Enclosure":
        """The enclosure, if the kernel accepts the certificate. Its evidence is bounds, or else an exact answer."""
        criterion, followed, evidence = certificate.criterion, certificate.followed, certificate.evidence
        bracket: Bracket
        if is_of_bounds(evidence.vectors) and has_bounds(mdp, criterion, followed):
            from exactdp.bounds.claims import rechecked
            from exactdp.bounds.setting import Setting

            assert not isinstance(followed, Plan)
            if followed is not None and digits_of_stages(mdp, criterion) > MAX_DIGITS:  # its steps need no evidence
                cause = f"checking {criterion.horizon:,} steps would pass the limit of {MAX_DIGITS:,} digits in all."
                raise TooLarge(cause, "Ask for bounds over fewer steps.")
            bracket = rechecked(Setting(mdp, criterion, followed), evidence)
        else:
            bracket = Exact(mdp, criterion, followed, verified(mdp, criterion, evidence, followed))
        assert certificate.precision is not None
        return Enclosure(bracket, *certificate.precision)

    @cached_property
    def certificate(self) -> Certificate:
        """The question, the precision and the evidence."""
        return Certificate(self.criterion, *self.bracket.evidence, self.followed, (self.digits, self.places))

    @property
    def followed(self) -> Policy | Plan | None:
        """The policy that was given, by the numbers of states and actions."""
        return self.bracket.followed

    @property
    def model(self) -> MDP:
        """What the kernel read."""
        return self.criterion.checked_model(self.mdp) if self.bracket.solution is None else self.bracket.solution.model

    @cached_property
    def value(self) -> tuple[Value, Value] | None:
        """Bounds on the expected value from the model's initial distribution, if it has one."""
        return None if (chances := initial_chances(self.mdp)) is None else self.mean(chances)

    @cached_property
    def policy(self) -> Mapping[State, Any]:
        """An action for each state that isn't terminal, or the given policy's chances. These are for the first step."""
        if self.followed is None:
            return self.mdp.numbered.named_policy(self.bracket.actions) if self.bracket.policies else FrozenMap()
        return first_step(self.followed).named(self.mdp)

    @property
    def plan(self) -> Plan:
        """With a horizon, the policy of each step in the order of play. Their value is within the bounds."""
        if (horizon := self.criterion.horizon) is None:
            raise InvalidArgument("only a horizon has a plan.", "Use the policy, which is the same at every step.")
        if self.followed is not None:
            return self.followed.named(self.mdp) if isinstance(self.followed, Plan) else Plan([self.policy] * horizon)
        steps = zip(steps_of(self.mdp, horizon), reversed(self.bracket.policies))
        return Plan([step.numbered.named_policy(actions) for step, actions in steps])

    @cached_property
    def undecided(self) -> tuple[State, ...]:
        """The states where the bounds can't tell the best action. Elsewhere, the policy's is the only optimal one."""
        acting = self.mdp.numbered.acting.items() if self.bracket.policies else ()
        return tuple(state for state, s in acting if not self.bracket.is_decided(s) and state not in self.roles)

    @cached_property
    def roles(self) -> Mapping[State, str]:
        """Marks states as ``terminal``, ``goal`` or ``avoided``."""
        return roles_of(self.mdp, self.criterion)

    @property
    def notes(self) -> tuple[str, ...]:
        """What a reader should know about the model or the answer."""
        if self.bracket.solution is None:
            return self.mdp.numbered.quick_notes
        return tuple(dict.fromkeys([*self.mdp.notes, *self.bracket.solution.notes]))

    def __reduce__(self) -> tuple[Any, ...]:
        return Enclosure.checked, (self.mdp, self.certificate)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Enclosure) and (self.mdp, self.certificate) == (other.mdp, other.certificate)

    def __hash__(self) -> int:
        return hash((self.mdp, self.criterion, self.digits))

    def __repr__(self) -> str:
        return f"<Enclosure of {len(self.mdp.states):,} values, with {len(self.undecided):,} states undecided>"


def is_of_bounds(vectors: Mapping[str, object]) -> bool:
    """Are these the vectors of bounds, and not of an exact answer?"""
    return "lower" in vectors


def from_radius(evidence: Evidence) -> tuple[Evidence, tuple[int, int]]:
    """The evidence and the precision for a certificate of the criterion ``enclosure``: decimal values and a radius."""
    policies, vectors, d = evidence
    (radius,), scale = vectors["radius"], 1 << (d.bit_length() + 32)
    if d <= 0 or radius <= 0:
        raise Rejected("the certificate's denominator or radius is out of range.")
    # Rounded inwards, so that rounding outwards gives the stored bounds again.
    lower = tuple(-int((radius - x) * scale // d) for x in vectors["values"])
    upper = tuple(int((x + radius) * scale // d) for x in vectors["values"])
    digits, places = (len(mpz(x).digits()) - 1 for x in (d // (2 * radius), d))
    return Evidence(policies, {"lower": lower, "upper": upper}, scale), (digits, places)


def enclose(
    mdp: Models,
    digits: int = 30,
    policy: GivenPolicy | Plan | None = None,
    *,
    minimize: bool | None = None,
    max_digits: int = MAX_DIGITS,
    **question: Unpack[Question],
) -> Enclosure:
    """Proved bounds, at most 10^-digits apart, on the optimum or on the value of ``policy``.

    >>> bounds = enclose(MDP({"s": {"stay": (1, {"s": 1})}}, discount="1/4"), 1)
    >>> bounds.lower["s"], bounds.upper["s"]
    (Fraction(1333, 1000), Fraction(667, 500))
    """
    mdp = directed(mdp, minimize)
    digits, max_digits = read_count("digits", digits), read_count("max_digits", max_digits, 1)
    criterion = read_question(mdp, **for_plan(policy, question))
    criterion.require_fit(mdp)
    if digits > MAX_ENCLOSURE_DIGITS:
        raise InvalidArgument(f"digits is past the limit of {MAX_ENCLOSURE_DIGITS:,}.", "Ask for fewer, or use solve.")
    if mdp.numbered.size * digits > max_digits:
        raise TooLarge(f"the bounds would pass the limit of {max_digits:,} digits in all.", "Ask for fewer digits.")
    with gc_paused():
        followed = None if policy is None else _read_policy(mdp, criterion, policy)
        try:
            for bracket in tightening(mdp, criterion, followed, bits=ceil(digits * log2(10)), max_digits=max_digits):
                try:
                    return Enclosure(bracket, digits, digits + _GUARD_DIGITS)
                except Rejected:
                    continue
        except TooLarge as error:
            raise TooLarge(
                f"this question has no direct bounds here, and {error.cause}", "Raise max_digits (--max-digits)."
            ) from None
    raise AssertionError("even the exact answer was not narrow enough. This is a fault in exactdp.")


def _read_policy(mdp: MDP, criterion: Criterion, policy: GivenPolicy | Plan) -> Policy | Plan | Stored:
    """A large table of floats stays one."""
    if hasattr(policy, "dtype") and has_bounds(mdp, criterion, policy) and not is_small(mdp):
        from exactdp.bounds.tables import from_table

        if odds := from_table(mdp, policy):
            return odds
    return criterion.read_policy(mdp, policy)
