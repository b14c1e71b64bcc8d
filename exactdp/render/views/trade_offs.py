"""The corners of a trade-off."""

from collections.abc import Iterator
from typing import Any

from exactdp.constraints import ConstrainedSolution, LinearProgramme, TradeOff
from exactdp.document.blocks import Block, Heading, Options, Row, Table, listed
from exactdp.render.views import common, constrained, programmes
from exactdp.render.views.common import exact_and_rounded


def _rows(result: TradeOff) -> Iterator[Row]:
    for k, ((total, value), each) in enumerate(zip(result.corners, result.solutions), 1):
        yield k, *exact_and_rounded(total), *exact_and_rounded(value), *exact_and_rounded(each.prices[result.name])


def _choices(solution: ConstrainedSolution) -> list[str]:
    """The action in each state that has a choice, and at a horizon for each step."""
    steps = [("", solution.policy)]
    if solution.criterion.horizon is not None:
        steps = [(f" at step {k}", policy) for k, policy in enumerate(solution.plan, 1)]
    return [f"{s}{at}: {a}" for at, x in steps for s, own in x.items() if len(own) > 1 for a, p in own.items() if p]


def _changes(result: TradeOff) -> Iterator[str]:
    before: set[str] = set()
    for solution in result.solutions:
        yield listed([choice for choice in _choices(solution) if choice not in before], 6)
        before = set(_choices(solution))


def blocks(result: TradeOff, options: Options) -> Iterator[Block]:
    yield Heading(common.sentence(result.optimum()))
    header = ["corner", result.name, "decimal", "value", "decimal", "price", "decimal", "policy, and then its changes"]
    yield Table(header, ((*row, change) for row, change in zip(_rows(result), _changes(result))))
    yield (
        "No limit that is tighter than the first corner's can be kept. From each corner, the value improves by its "
        "price for each unit of slack, up to the next."
    )
    yield from common.notes(result.notes)
    for k, solution in enumerate(result.solutions if options.explain else (), 1):
        yield Heading(f"The check of corner {k}")
        yield from programmes.written(LinearProgramme(solution), check=True)


def data(result: TradeOff) -> dict[str, Any]:
    corners = (
        {"total": total, "value": value, "price": each.prices[result.name], **constrained.policies(each)}
        for (total, value), each in zip(result.corners, result.solutions)
    )
    limited = {"at_most" if result.solutions[0].limits[0].at_most else "at_least": result.name}
    return constrained.question(result.tightest) | limited | {"corners": corners, "notes": result.notes}


def records(result: TradeOff, _options: Options) -> Table:
    titles = (title for name in ("total", "value", "price") for title in (name, f"{name}_decimal"))
    return Table(["corner", *titles], _rows(result))
