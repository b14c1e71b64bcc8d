"""What every file format shares: what a reader hands over, and how a writer spells names and numbers."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple, Self

from exactdp.errors import InvalidArgument, InvalidModel, UnknownName, error_context, quoted, suggestion
from exactdp.formats.source import Source
from exactdp.model import MDP, ActionName, Draft, State
from exactdp.model.draft import PAYOFF, Numbering, Rates
from exactdp.model.mdp import discount_formula, discount_rate_formula
from exactdp.model.parameters import Formula
from exactdp.model.stages import TimeVarying
from exactdp.numbers import Expression, to_decimal, to_text
from exactdp.numbers.reading import shortest_decimal
from exactdp.trusted.flat import Flat

NAMED, NAMED_RATE = "reward:", "reward_rate:"  # in a table's heading, before the name of a named reward

Outcome = tuple[str, int, str]  # probability, the next state's number, reward
Line = tuple[Any, int, Any, int]  # the same as a file has them, and the line on which they stand


class FloatCell(str):
    """The text of a cell that a workbook or a frame holds as a float, whose decimal point is beyond doubt."""

    number: Any

    def __new__(cls, number: Any) -> Self:
        cell = super().__new__(cls, shortest_decimal(number))
        cell.number = number
        return cell


def float_or_text(cell: object) -> object:
    """The float behind a cell, if there is one. Floats and text are read by different rules."""
    return cell.number if isinstance(cell, FloatCell) else cell


class Contents(NamedTuple):
    """All that a file says about its model."""

    draft: Draft
    discount: object = None
    minimize: bool = False
    parameters: Mapping[str, Any] | None = None
    labels: Mapping[str, Iterable[Any]] | None = None
    constants: Sequence[str] = ()  # the caller's parameters that the reader has built into the model for good
    discount_rate: object = None
    is_table: bool = False  # whether the reader has applied the caller's columns and reward file

    def model(self, source: Source, normalize: bool = False) -> MDP:
        """The model, in which what the caller gives overrides the file."""
        declared = self.parameters or {}
        given = {name: value for name, value in source.parameters.items() if name not in self.constants}
        steps = _by_step({**declared, **given})
        discounting = self if source.discount is None and source.discount_rate is None else source
        mdp = MDP(
            self.draft,
            discounting.discount,
            self.minimize if source.minimize is None else source.minimize,
            parameters={**declared, **given, **(steps[0] if steps else {})},
            labels=self.labels,
            normalize=normalize,
            discount_rate=discounting.discount_rate,
        )
        for name in given.keys() - declared.keys():
            formulas = (discount_formula(mdp), discount_rate_formula(mdp), *mdp.numbered.flat.formulas)
            if not any(name in x.names for x in formulas if isinstance(x, Expression)):
                raise UnknownName(f"the model has no parameter {quoted(name)}.", suggestion(name, declared))
        mdp = mdp if source.reward is None else mdp.replace(reward=source.reward)
        return _varying(mdp, steps) if steps else mdp


def _by_step(parameters: Mapping[str, Any]) -> list[dict[str, Any]]:
    """For each step, the values of the parameters that are lists."""
    lists = {name: values for name, values in parameters.items() if isinstance(values, list)}
    lengths = {name: len(values) for name, values in lists.items()}
    if len(set(lengths.values())) > 1 or 0 in lengths.values():
        raise InvalidModel(
            f"the parameters' lists have the lengths {quoted(lengths)}.", "Give each list one value for each step."
        )
    return [dict(zip(lists, values)) for values in zip(*lists.values())]


def _varying(mdp: MDP, steps: list[dict[str, Any]]) -> MDP:
    models: dict[str, MDP] = {}  # steps with the same values share one
    for k, values in enumerate(steps, 1):
        if repr(values) not in models:
            with error_context(f"step {k}"):
                models[repr(values)] = mdp.replace(parameters=values)
    return TimeVarying.of(models[repr(values)] for values in steps)


def draft_of(states: Sequence[State], table: Iterable[Mapping[ActionName, Iterable[Line]]]) -> Draft:
    """Flatten the actions of each state. The line 0 stands for none."""
    actions, first_outcome, places = [], [0], Numbering()
    outcomes: list[Line] = []
    for own in table:
        actions.append(tuple(own))
        for row in own.values():
            outcomes += row
            first_outcome.append(len(outcomes))
    probability, reward = [places[p] for p, _, _, _ in outcomes], [places[r] for _, _, r, _ in outcomes]
    lines = [line for _, _, _, line in outcomes]
    locate = (lambda k: f"line {lines[min(k, len(lines) - 1)]}") if any(lines) else None
    target = [t for _, t, _, _ in outcomes]
    return Draft(states, actions, first_outcome, target, probability, reward, list(places), locate)


def by_rates(draft: Draft, reward_rate: Sequence[int] | None, lump: Sequence[int] | None) -> Draft:
    """The model in continuous time of a draft that has rates for probabilities, and reward rates for named rewards.

    Its own rewards are paid on jumping. The two others are by row.
    """
    zero, has_reward = len(draft.numbers), (draft.reward, reward_rate, lump) != (None, None, None)
    nothing, on_jump = [zero] * (len(draft.first_outcome) - 1), draft.reward or [zero] * len(draft.target)
    rates = Rates(draft.probability, on_jump, reward_rate or nothing, lump or nothing, draft.rewards)
    numbers = [*draft.numbers, 0]
    return draft._replace(probability=(), reward=() if has_reward else None, rewards={}, numbers=numbers, rates=rates)


def number_text(x: Formula) -> str:
    """A number exactly: as a decimal if it has a short one, and otherwise as a fraction.

    >>> number_text(Fraction(3, 5)), number_text(Fraction(1, 3))
    ('0.6', '1/3')
    """
    if isinstance(x, Expression):
        return x.text
    short = x.denominator > 1 and 10**20 % x.denominator == 0 and abs(x) < 10**15
    return to_decimal(x, 35) if short else to_text(x)


def reward_key(mdp: MDP) -> str:
    """What a file calls the model's own reward. Costs are always minimized."""
    return "cost" if mdp.costs and mdp.minimize else "reward"


def _name_text(name: object) -> str:
    return to_text(name) if type(name) in (int, Fraction) else str(name)  # type: ignore[arg-type]


def names_as_text(names: Sequence[Any], what: str) -> list[str]:
    """The names of states or actions as a file holds them, where they must still differ."""
    texts = list(map(_name_text, names))
    if len(set(texts)) < len(texts):
        text = Counter(texts).most_common(1)[0][0]
        raise InvalidArgument(f"two {what} would both be written as {quoted(text)}.", "Rename one.")
    return texts


def actions_as_text(mdp: MDP) -> list[list[str]]:
    """The names of each state's actions. A terminal state has none."""
    known: dict[int, list[str]] = {}  # by identity, since (1,) and (True,) are equal
    for state, own in zip(mdp.states, mdp.numbered.action_names):
        if id(own) not in known:
            with error_context(f"state {quoted(state)}"):
                known[id(own)] = [] if own == (PAYOFF,) else names_as_text(own, "actions")
    return [known[id(own)] for own in mdp.numbered.action_names]


def as_given(mdp: MDP) -> Flat:
    """The outcomes as a file has them. In continuous time those are the rates, and what each jump pays."""
    flat, rates = mdp.numbered.flat, mdp.numbered.rates
    return flat if rates is None else flat._replace(probability=rates.rate, reward=rates.on_jump)


def by_action(mdp: MDP) -> dict[str, Sequence[int]]:
    """The columns that have one number for each action, under their headings in a table: places in the formulas."""
    numbered, rates, key = mdp.numbered, mdp.numbered.rates, reward_key(mdp)
    if rates is None:
        times = {"duration": numbered.times} if numbered.times else {}
        return {NAMED + name: column for name, column in numbered.rewards.items()} | times
    own = {f"{key}_rate": rates.reward_rate, f"lump_{key}": rates.lump}
    used = {name: column for name, column in own.items() if any(numbered.flat.formulas[k] != 0 for k in set(column))}
    return used | {NAMED_RATE + name: column for name, column in rates.named.items()}


def written_states(mdp: MDP, numbers: Sequence[Formula]) -> Iterator[tuple[dict[str, Sequence[Outcome]], str | None]]:
    """For each state, the outcomes of its actions and any payoff of its own, as text."""
    for names, actions in zip(actions_as_text(mdp), as_given(mdp).nested(list(map(number_text, numbers)))):
        yield dict(zip(names, actions)), actions[0][0][2] if actions and not names else None
