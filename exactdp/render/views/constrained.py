"""The best policy within limits."""

from collections.abc import Iterator, Sequence
from typing import Any

from exactdp.constraints import ConstrainedSolution, LinearProgramme
from exactdp.document.blocks import Block, Cell, Heading, Options, Row, Table, grouped
from exactdp.document.figures import with_decimal
from exactdp.render.views import common, programmes
from exactdp.render.views.common import exact_and_rounded
from exactdp.trusted.limits import ByAction


def _totals(result: ConstrainedSolution) -> Table:
    def rows() -> Iterator[Row]:
        for name, total in result.totals.items():
            own = [f"{x.relation} {with_decimal(x.bound)}" for x in result.limits if x.name == name]
            price = exact_and_rounded(result.prices[name]) if own else (None, None)
            yield name, *exact_and_rounded(total), " and ".join(own) or None, *price

    return Table(["reward", "total", "decimal", "limit", "price", "decimal"], rows())


def _count(result: ConstrainedSolution) -> str:
    return "frequency" if result.criterion.has_bias else "visits"


def _several(result: ConstrainedSolution) -> tuple[str, Sequence[ByAction]] | None:
    """A plan's steps or a lottery's policies, with the heading of their numbers."""
    if result.criterion.horizon is not None:
        return "step", result.plan
    return ("policy", [policy for _, policy in result.lottery]) if len(result.lottery) > 1 else None


def _taken(policy: ByAction, counts: ByAction | None = None) -> Iterator[Row]:
    def cells(state: Any, action: Any) -> tuple[Cell, ...]:
        count = () if counts is None else exact_and_rounded(counts[state][action])
        return str(action), *exact_and_rounded(policy[state][action]), *count

    return (row for s, own in policy.items() for row in grouped(str(s), [cells(s, a) for a in own if own[a]]))


def blocks(result: ConstrainedSolution, options: Options) -> Iterator[Block]:
    yield Heading(common.sentence(result.optimum()))
    yield f"The value is {with_decimal(result.value)}."
    yield _totals(result)
    header = ["state", "action", "chance", "decimal"]
    if (several := _several(result)) is None:
        yield Table([*header, _count(result), "decimal"], _taken(result.policy, result.occupancy))
    else:
        if len(result.lottery) > 1:
            yield "Draw one of these policies at the start, and keep to it."
            chances = ((k, *exact_and_rounded(chance)) for k, (chance, _) in enumerate(result.lottery, 1))
            yield Table(["policy", "chance", "decimal"], chances)
        title, policies = several
        yield Table([title, *header], (row for k, own in enumerate(policies, 1) for row in grouped(k, _taken(own))))
    yield from common.notes(result.notes)
    if options.explain:
        yield Heading("The check")
        yield from programmes.written(LinearProgramme(result), check=True)


def question(result: ConstrainedSolution) -> dict[str, Any]:
    """For JSON."""
    return result.criterion.data(result.mdp) | {"initial": result.initial}


def policies(result: ConstrainedSolution) -> dict[str, Any]:
    """For JSON: the policy, a horizon's plan, or a lottery."""
    if len(result.lottery) > 1:
        return {"lottery": ({"chance": chance, "policy": policy} for chance, policy in result.lottery)}
    steps = () if result.criterion.horizon is None else enumerate(result.plan, 1)
    return {"policy": result.policy} | ({"plan": ({"step": k, "policy": own} for k, own in steps)} if steps else {})


def data(result: ConstrainedSolution) -> dict[str, Any]:
    limits = {
        keyword: {limit.name: limit.bound for limit in result.limits if limit.at_most == at_most}
        for keyword, at_most in (("at_most", True), ("at_least", False))
    }
    figures = {"value": result.value, "totals": result.totals, "prices": result.prices}
    rest = {"occupancy": result.occupancy, "notes": result.notes}
    return question(result) | limits | figures | policies(result) | rest


def records(result: ConstrainedSolution, _options: Options) -> Table:
    def rows(policy: ByAction) -> Iterator[tuple[Any, Any, Row]]:
        return ((s, a, (str(s), str(a), *exact_and_rounded(p))) for s, own in policy.items() for a, p in own.items())

    header = ["state", "action", "chance", "decimal"]
    if (several := _several(result)) is None:
        counted = ((*row, *exact_and_rounded(result.occupancy[s][a])) for s, a, row in rows(result.policy))
        return Table([*header, _count(result), f"{_count(result)}_decimal"], counted)
    title, each = several
    if title == "step":
        return Table([title, *header], ((k, *row) for k, own in enumerate(each, 1) for _, _, row in rows(own)))
    drawn = ((k, chance, *row) for k, (chance, own) in enumerate(result.lottery, 1) for _, _, row in rows(own))
    return Table([title, "policy_chance", *header], drawn)
