"""How often a policy takes each action: in all, discounted or not, or in the long run."""

import math
from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple, Unpack

from exactdp.chains import explaining, graph, search
from exactdp.chains.following import (
    admitted,
    checked_start,
    read_followed,
    read_question_of,
    read_start,
    require_chances,
    required_start,
    with_any_reward,
)
from exactdp.chains.results import ChainResult, from_start, named_start
from exactdp.chains.walk import require_affordable, walk
from exactdp.criteria import MAX_DIGITS, Criterion, Question, goals
from exactdp.document.blocks import Block, Weight, Working
from exactdp.document.figures import Figures, phrase
from exactdp.document.working import factor
from exactdp.kernel.classes import Partition, successors
from exactdp.kernel.scaling import Row
from exactdp.model import MDP, ActionName, FrozenMap, State
from exactdp.model.arguments import read_count
from exactdp.model.policies import GivenPolicy, Plan, Policy
from exactdp.model.stages import Models, as_model
from exactdp.numbers import Value, counted, to_fraction
from exactdp.trusted.conversion import Quotients
from exactdp.trusted.flows import Flow, LongRun, Start, Visits


class OccupancyCertificate(NamedTuple):
    """The question, and the evidence. For a horizon, the kernel needs none."""

    criterion: Criterion
    initial: Start | None  # None: any start
    followed: Policy | Plan
    flow: Flow | None = None

    def checked(self, mdp: MDP) -> "Occupancy":
        """The occupancy, if the kernel accepts it."""
        return Occupancy(mdp, self)


class Occupancy(FrozenMap[Mapping[ActionName, Value]], ChainResult):
    """A figure for each action of each state that isn't terminal, as the kernel accepted it."""

    certificate: OccupancyCertificate
    criterion: Criterion
    initial: Mapping[State, Fraction] | None

    def __init__(self, mdp: MDP, certificate: OccupancyCertificate, notes: tuple[str, ...] = ()) -> None:
        criterion, start, followed, flow = certificate
        criterion.require_fit(with_any_reward(mdp))
        start = checked_start(mdp, start)
        require_chances(followed)
        if criterion.horizon is not None:
            flow, counts = None, walk(mdp, followed, criterion, required_start(start)).visits()
        elif criterion.has_bias:
            counts = LongRun(mdp.numbered, Policy.read(mdp, followed)).frequencies(start, flow := admitted(mdp, flow))
        else:
            chain = Visits(mdp.numbered, Policy.read(mdp, followed), criterion)
            counts = chain.counts(required_start(start), flow := admitted(mdp, flow), _partition(chain))
        super().__init__(counts)
        vars(self).update(mdp=mdp, criterion=criterion, initial=named_start(mdp, start), notes=notes or mdp.notes)
        vars(self).update(certificate=OccupancyCertificate(criterion, start, followed, flow))

    @cached_property
    def by_state(self) -> Mapping[State, Value]:
        """The sum over each state's actions."""
        return FrozenMap({state: sum(filter(None, own.values()), Fraction(0)) for state, own in self.items()})

    def quantity(self, most: int = 8) -> str:
        mdp, criterion = self.mdp, self.criterion
        words = counting(mdp, criterion)
        if stops := criterion.goal | criterion.avoid:
            words += f", until reaching {goals.described(mdp, stops, most)}"
        return f"{words}, {from_start(mdp, self.certificate.initial, most)}"

    @property
    def columns(self) -> Mapping[str, Mapping[State, Value]]:
        return {"frequency" if self.criterion.has_bias else "visits": self.by_state}

    def data(self) -> dict[str, Any]:
        return self.criterion.undirected_data(self.mdp) | {
            "initial": self.initial,
            "occupancy": self,
            "by_state": self.by_state,
        }

    def figures(self) -> Figures:
        parts = {"values": self.by_state, "occupancy": self}
        is_share = self.criterion.has_bias and self.mdp.numbered.times is None
        return Figures(f"the {self.quantity()}", parts, frozenset(parts if is_share else ()), called="occupancy")

    def explanation(self) -> Iterator[Block]:
        mdp, (criterion, start, followed, flow) = self.mdp, self.certificate
        if flow is None:
            yield from explaining.steps(mdp, followed, criterion, required_start(start))
            yield "An action's count adds up γᵏ x(s) times its chance, with x after k steps, for k below the horizon."
        elif criterion.has_bias:
            yield from explaining.long_run(mdp, Policy.read(mdp, followed), start, flow)
            yield "A state's share is split among its actions by the time that each takes up."
        else:
            chain = Visits(mdp.numbered, Policy.read(mdp, followed), criterion)
            y, discount = Quotients(flow.y, flow.denominator).at, to_fraction(chain.discount)
            rows, going = _passing(chain)
            arriving = explaining.inflows(rows, going, y)
            later = [[Weight(discount), " (", *own, ")"] if own and discount != 1 else own for own in arriving]
            first = {s: factor(chance) for s, chance in required_start(start).items()}
            yield "From the start μ, the visits y have y(t) = μ(t) + γ Σ P(s, t) y(s)."
            yield Working(explaining.worked("y", mdp.states[t], [first.get(t, []), later[t]], y(t)) for t in going)
            if math.inf in self.by_state.values():
                yield "A recurrent state is visited infinitely often if its class may be entered, and otherwise never."
            yield "A state's visits are split among its actions by their chances."

    def __reduce__(self) -> tuple[Any, ...]:
        return Occupancy, (self.mdp, self.certificate, self.notes)


def counting(mdp: MDP, criterion: Criterion) -> str:
    """What an action's figure is."""
    if criterion.has_bias:
        return "long-run frequency" + " per unit of time" * (mdp.numbered.times is not None)
    within = "" if criterion.horizon is None else f" in {counted(criterion.horizon, 'step')}"
    if criterion.discounts_by_action:
        return "expected visits, discounted over time"
    return f"expected visits{within}" + f", at discount {phrase(criterion.discount)}" * (criterion.discount != 1)


def _passing(chain: Visits) -> tuple[list[Row], list[int]]:
    """The chain for the engine, and the states that pass probability on. With no discount, no recurrent one does."""
    rows = graph.rows_of(chain.process.model, chain.chances)
    recurrent = {s for states in graph.recurrent(rows) for s in states} if chain.discount == 1 else set()
    return rows, [s for s, actions in enumerate(chain.process.model) if actions and s not in recurrent]


def _partition(chain: Visits) -> Partition:
    return graph.partition(successors(chain.process.model, chain.chances) if chain.discount == 1 else [])


def occupancy(
    mdp: Models,
    policy: GivenPolicy | Plan | None = None,
    *,
    initial: object = None,
    max_digits: int = MAX_DIGITS,
    **question: Unpack[Question],
) -> Occupancy:
    """The expected discounted number of times that each action is taken, or with ``average`` its long-run frequency.

    The count stops at a horizon or a goal. A model with no discount is counted until it ends.

    >>> from exactdp import chain
    >>> occupancy(chain({"toss": {"toss": "5/6", "six": "1/6"}, "six": {}}), initial="toss")
    {'toss': {'step': Fraction(6, 1)}}
    """
    mdp = as_model(mdp)
    criterion, start = read_question_of(mdp, policy, question), read_start(mdp, initial)
    max_digits = read_count("max_digits", max_digits, 1)
    if criterion.horizon is not None:
        require_affordable(mdp, criterion.horizon, max_digits)
    followed, notes = read_followed(mdp, policy, criterion.horizon, criterion)
    with search.searching():
        if criterion.horizon is not None:
            flow = None
        elif criterion.has_bias:
            flow = search.shares(LongRun(mdp.numbered, Policy.read(mdp, followed)), start, max_digits)
        else:
            chain = Visits(mdp.numbered, Policy.read(mdp, followed), criterion)
            chances = chain.process.start(required_start(start))
            flow = search.visits(*_passing(chain), chain.discount, chances, max_digits)
        return Occupancy(mdp, OccupancyCertificate(criterion, start, followed, flow), (*mdp.notes, *notes))
