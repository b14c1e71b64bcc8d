"""The best policy within limits. None can be made, or unpickled, unless the kernel accepts its evidence."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from math import lcm
from typing import Any, NamedTuple

from gmpy2 import mpq

from exactdp.chains.following import checked_start, require_chances
from exactdp.chains.results import from_start, named_start
from exactdp.constraints.setting import Aim, Limit, Setting, require_named
from exactdp.criteria import Criterion
from exactdp.criteria.evaluation import follow
from exactdp.display import Displayable
from exactdp.document.figures import Figures, with_decimal
from exactdp.errors import InvalidArgument, Rejected
from exactdp.kernel import constrained
from exactdp.kernel.model import RandomPolicy, Vector
from exactdp.model import MDP, FrozenMap, State
from exactdp.model.policies import Plan, Policy
from exactdp.numbers import Value, for_kernel, to_fraction
from exactdp.trusted.flows import Flow, Start
from exactdp.trusted.limits import ByAction, Optimum


class Ticket(NamedTuple):
    """A policy that is drawn at the start with this chance, and the evidence for where it goes. A plan needs none."""

    chance: Fraction
    followed: Policy | Plan
    flow: Flow | None


class Bound(NamedTuple):
    """Values over one denominator, which no policy's priced reward can beat. They are of a maximum."""

    vectors: tuple[Vector, ...]  # v; or a gain and a bias; or v with 1 to N steps to go
    denominator: int


class ConstrainedCertificate(NamedTuple):
    """The question, a price for each limit, the bound that the prices give, and policies that attain it."""

    criterion: Criterion
    initial: Start | None  # None: any start
    aim: Aim
    limits: tuple[Limit, ...]
    prices: Vector
    bound: Bound
    lottery: tuple[Ticket, ...]

    def checked(self, mdp: MDP, unique: Sequence[str] = ()) -> "ConstrainedSolution":
        """The solution, if the kernel accepts it."""
        if self.aim.name is None:
            self.criterion.require_fit(mdp)
        for name in (name for name, *_ in (self.aim, *self.limits) if name is not None):
            require_named(mdp, name)
        return ConstrainedSolution(Setting(mdp, self.criterion, checked_start(mdp, self.initial)), self, unique)


def _claim(setting: Setting, c: ConstrainedCertificate) -> constrained.Claim:
    """The certificate's evidence as the kernel takes it, with all flows over one denominator."""
    plan, tickets = list[RandomPolicy](), []
    e = lcm(*[flow.admitted(len(setting.model)).denominator for _, _, flow in c.lottery if flow])
    for chance, given, flow in c.lottery:
        require_chances(followed := c.criterion.read_policy(setting.mdp, given))
        if isinstance(followed, Plan):
            plan += map(setting.chances, followed)
        elif flow:
            y, z = ([e // flow.denominator * x for x in vector] for vector in (flow.y, flow.z))
            tickets.append(constrained.Ticket(mpq(chance), setting.chances(followed), y, z, flow.rank))
    prices = list(map(mpq, for_kernel(c.prices)))
    return constrained.Claim(prices, *c.bound, plan, tickets, e, setting.inside, setting.lost)


class ConstrainedSolution(Optimum, Displayable):
    """The best expected value from one start, among the policies whose totals keep some limits."""

    mdp: MDP
    certificate: ConstrainedCertificate
    criterion: Criterion
    aim: Aim
    limits: tuple[Limit, ...]
    initial: Mapping[State, Fraction] | None  # None if the answer is the same from every start
    setting: Setting
    _unique: Sequence[str]  # which of "prices" and "policy" the search found to have no other right answer

    def __init__(self, setting: Setting, certificate: ConstrainedCertificate, unique: Sequence[str] = ()) -> None:
        """The question and the start are the setting's."""
        c = certificate._replace(criterion=setting.criterion, initial=setting.given)
        super().__init__(setting.recast, c.aim, c.limits, _claim(setting, c))
        vars(self).update(mdp=setting.mdp, certificate=c, criterion=c.criterion, setting=setting, _unique=unique)
        vars(self).update(initial=named_start(setting.mdp, c.initial))

    @cached_property
    def plan(self) -> Plan:
        """With a horizon, the chance of each action at each step, in the order of play."""
        if self.criterion.horizon is None:
            raise InvalidArgument("only a horizon has a plan.", "Read policy.")
        return Plan(policy for _, policy in self.policies)

    @property
    def lottery(self) -> Sequence[tuple[Fraction, ByAction]]:
        """Policies with their chances, of which one is drawn at the start. Only an average may need more than one."""
        return self.policies if self.criterion.horizon is None else self.policies[:1] or ((Fraction(1), FrozenMap()),)

    @property
    def policy(self) -> ByAction:
        """The chance of each action. With a horizon it is for the first step, and ``plan`` has them all."""
        if len(self.lottery) > 1:
            cause = f"this optimum draws one of {len(self.lottery)} policies at the start, and keeps to it."
            raise InvalidArgument(cause, "Read lottery.")
        return self.lottery[0][1]

    @property
    def notes(self) -> tuple[str, ...]:
        """What a reader should know about the model or the answer."""
        return self.mdp.notes

    def optimum(self, most: int = 8, limits: str | None = None) -> str:
        """The whole question, such as "minimum average cost per step, with repairs at most 0.08, from any start"."""
        aim, words = self.aim, [self.criterion.optimum(self.mdp, most)]
        if aim.name is not None and not self.criterion.counts_rewards:
            quantity = self.criterion.quantity(self.mdp, most)
            words = [f"{'minimum' if aim.minimize else 'maximum'} expected {aim.name}, in the runs for the {quantity}"]
        elif aim.name is not None:
            asked: dict[str, Any] = {"minimize": aim.minimize}
            if self.criterion.horizon is not None:
                asked |= {"terminal_values": (0,) * self.mdp.numbered.size, "waiting": frozenset()}
            own = replace(self.criterion, **asked)  # type: ignore[type-var]
            words = [own.optimum(self.mdp.replace(reward=aim.name), most), f"where the reward is {aim.name}"]
        if self.setting.ends:
            words.append("over the policies that are sure to end")
        if limits := " and ".join(map(str, self.limits)) if limits is None else limits:
            words.append(f"with {limits}")
        return ", ".join([*words, from_start(self.mdp, self.certificate.initial, most)])

    def figures(self) -> Figures:
        """What ``audit`` compares an answer with. Figures that another optimum may not share are left out."""
        parts: dict[str, Any] = {"value": self.value}
        if "policy" in self._unique:
            parts |= {"totals": self.totals, "occupancy": self.occupancy}
        elif binding := {name: self.totals[name] for name, price in self.prices.items() if price}:
            parts["totals"] = binding
        if "prices" in self._unique and self.limits:
            parts["prices"] = self.prices
        judges_policies = self.criterion.horizon is None and self.criterion.counts_rewards
        return Figures(f"the {self.optimum()}", parts, earned=self._earned if judges_policies else None)

    def _earned(self, policy: Policy, may_be_rounded: bool) -> tuple[Value, bool]:
        """A policy's value, and whether it keeps the limits. Ours, with its chances rounded, may stand for ours."""
        (_, own, _), *others = self.certificate.lottery
        start = {s: to_fraction(self.setting.start[s]) for s in self.setting.origins}
        visited = (s for s in policy if any(self.visits[s]) or self.criterion.has_bias)
        if may_be_rounded and not others and all(_is_rounded(policy[s], Policy(own)[s]) for s in visited):
            return self.value, True

        def total(name: str | None) -> Value:
            return follow(self.mdp.replace(reward=name), self.criterion, policy).mean(start)

        kept = all(limit.aim.sign * (total(limit.name) - limit.bound) >= 0 for limit in self.limits)
        return total(self.aim.name), kept

    def __reduce__(self) -> tuple[Any, ...]:
        return ConstrainedCertificate.checked, (self.certificate, self.mdp, self._unique)

    def __repr__(self) -> str:
        return f"<ConstrainedSolution with value {with_decimal(self.value)} and totals {self.totals!r}>"


def _is_rounded(given: Mapping[int, Fraction], exact: Mapping[int, Fraction]) -> bool:
    """Are these the exact chances, to as many decimal places as they have, and at least two?"""
    places = next((k for k in range(2, 18) if all((p * 10**k).denominator == 1 for p in given.values())), 18)
    return given.keys() == exact.keys() and all(2 * 10**places * abs(given[a] - exact[a]) <= 1 for a in exact)


class Infeasible(InvalidArgument):
    """No policy keeps the limits. ``closest`` comes as near to ``limit`` as any can that keeps the earlier ones."""

    def __init__(self, limit: Limit, closest: ConstrainedSolution) -> None:
        if not closest.rules_out(limit):
            raise Rejected("what the certificate proves doesn't rule its limits out.", "It was altered.")
        binding = " and ".join(str(other) for other, price in zip(closest.limits, closest.claim.prices) if price)
        which, beside = "policy" + " that is sure to end" * closest.setting.ends, binding and f" beside {binding}"
        nearest = f"The {'least' if limit.at_most else 'most'} that it can be is {with_decimal(closest.value)}."
        fix = "Loosen that limit, or another." if binding else "Loosen that limit."
        super().__init__(f"no {which} keeps {limit}{beside}. {nearest}", fix)
        self.limit, self.closest, self.mdp = limit, closest, closest.mdp

    @property
    def certificate(self) -> "InfeasibleCertificate":
        """The limit, and the evidence for how close one can come."""
        return InfeasibleCertificate(self.limit, self.closest.certificate)

    def __reduce__(self) -> tuple[Any, ...]:
        return Infeasible, (self.limit, self.closest)


class InfeasibleCertificate(NamedTuple):
    """A limit, and the optimum of its reward, which falls short of it."""

    limit: Limit
    closest: ConstrainedCertificate

    def checked(self, mdp: MDP) -> Infeasible:
        """The error, if the kernel accepts it."""
        return Infeasible(self.limit, self.closest.checked(mdp))
