"""Proved bounds. They are decimals, so what is printed is exactly what the kernel accepted."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from exactdp.bounds import Enclosure
from exactdp.criteria.evaluation import Evaluation
from exactdp.document.blocks import Block, Cell, Digits, Heading, Options, Remark, Rounded, Row, Table, listed
from exactdp.document.figures import fixed
from exactdp.model import State
from exactdp.model.policies import Plan
from exactdp.numbers import Value, counted, to_value
from exactdp.render.views import common


def subject(enclosure: Enclosure, most: int = 8) -> str:
    """What is bounded, such as "the policy's average reward per step"."""
    if enclosure.followed is None:
        return f"the {enclosure.criterion.optimum(enclosure.mdp, most)}"
    whose = "plan" if isinstance(enclosure.followed, Plan) else "policy"
    return f"the {whose}'s {enclosure.criterion.quantity(enclosure.mdp, most)}"


def _decimals(low: Value, high: Value, places: int) -> tuple[Cell, Cell]:
    if isinstance(low, Fraction) and isinstance(high, Fraction):
        return Digits(fixed(low, places), low), Digits(fixed(high, places, up=True), high)
    return low, high


def _ends(enclosure: Enclosure, state: State) -> tuple[Cell, Cell]:
    return _decimals(enclosure.lower[state], enclosure.upper[state], enclosure.places)


def _action(enclosure: Enclosure, state: State) -> str | None:
    return common.choice(enclosure.policy[state]) if state in enclosure.policy else None


def span(enclosure: Enclosure, state: State) -> str:
    """A state's bounds, on one line."""
    low, high = _ends(enclosure, state)
    return f"{low.text} to {high.text}" if isinstance(low, Digits) and isinstance(high, Digits) else str(low)


def blocks(enclosure: Enclosure, options: Options) -> Iterator[Block]:
    undecided, roles, mdp = set(enclosure.undecided), enclosure.roles, enclosure.mdp

    def rows(state: State) -> Iterator[Row]:
        lower, upper = _ends(enclosure, state)
        action = Remark(roles[state]) if state in roles else _action(enclosure, state)
        yield str(state), "lower", lower, action, Remark("undecided") if state in undecided else None
        yield None, "upper", upper, None, None

    yield Heading(f"Bounds on {subject(enclosure)}")
    header = ["state", "bound", "value", "action" if enclosure.criterion.horizon is None else "first action", ""]
    yield Table(header, (row for state in mdp.states for row in rows(state)))
    if mdp.initial is not None and enclosure.value is not None:
        start = listed(list(map(str, mdp.initial)), 4)
        yield Table(["starting in", "lower", "upper"], [(start, *_decimals(*enclosure.value, enclosure.places))])
    if undecided:
        yield f"In {counted(len(undecided), 'undecided state')}, another action may be as good or slightly better."
    yield from common.notes(enclosure.notes)
    if options.explain:
        yield Heading("The check")
        yield from _check(enclosure)


def data(enclosure: Enclosure) -> dict[str, Any]:
    criterion, mdp = enclosure.criterion, enclosure.mdp
    question = criterion.data(mdp) if enclosure.followed is None else criterion.undirected_data(mdp)
    start = {} if enclosure.value is None else {"initial": enclosure.mdp.initial, "value": list(enclosure.value)}
    return question | {
        "lower": enclosure.lower,
        "upper": enclosure.upper,
        **start,
        "policy": common.names(enclosure.policy),
        "undecided": list(map(str, enclosure.undecided)),
        "roles": enclosure.roles,
        "notes": enclosure.notes,
    }


def records(enclosure: Enclosure, _options: Options) -> Table:
    undecided = set(enclosure.undecided)
    rows = (
        (
            str(state),
            *_ends(enclosure, state),
            _action(enclosure, state),
            "yes" if state in undecided else "no",
            enclosure.roles.get(state),
        )
        for state in enclosure.mdp.states
    )
    return Table(["state", "lower", "upper", "action", "undecided", "role"], rows)


def _check(enclosure: Enclosure) -> Iterator[Block]:
    """Why the bounds hold."""
    if (solution := enclosure.bracket.solution) is not None:
        yield "The bounds are the exact values, rounded outwards."
        yield from (solution if enclosure.followed is None else Evaluation(solution)).explanation()
    elif enclosure.criterion.horizon is not None:
        yield "Backward induction ran on a lower and an upper bound, and rounded every figure outwards."
        yield "A backup is monotone, so the bounds on each stage give bounds on the stage before it."
    else:
        yield from _margins(enclosure, enclosure.bracket)


def _margins(enclosure: Enclosure, bracket: Any) -> Iterator[Block]:
    """How far inside the bounds their backup lands."""
    criterion, v, w, witness = enclosure.criterion, bracket.values, bracket.checked.step, bracket.claim.witness
    taken = "the policy's" if enclosure.followed else "the best on one side, and the policy's on the other"
    if criterion.has_bias:
        yield f"The evidence is a bias h. Put it into Q(s, a) = r + Σ p h(next state), and take {taken}."
        titles, columns = ["h", "Q − h, at least", "at most"], [witness, w.low - witness, w.high - witness]
        shown = bracket.problem.whole.acting
        reason = "Each difference is within the bounds, and so is their long-run mean."
    else:
        yield f"Put the bounds, before their rounding, into the Q-values, and take {taken}."
        titles, columns = ["lower rises by", "upper falls by"], [w.low - v.low, v.high - w.high]
        shown, reason = witness, "A backup maps the bounds into themselves, so they hold after any number of steps."
    states = ((s, state) for s, state in enumerate(enclosure.mdp.states) if shown[s] > 0)
    rows: Iterator[Row] = (
        [str(state), *(Rounded(to_value((int(x[s]), bracket.scale))) for x in columns)] for s, state in states
    )
    yield Table(["state", *titles], rows)
    yield f"These figures allow for every rounding error. {reason}"
