"""The value of a given policy."""

from collections.abc import Iterator
from typing import Any

from exactdp.criteria.evaluation import Evaluation
from exactdp.document.blocks import Block, Cell, Heading, Options, Remark, Table
from exactdp.model.policies import Plan
from exactdp.render.views import common


def _cells(result: Evaluation, s: int) -> list[Cell]:
    return common.with_decimals([column(s) for column in result.solution.columns.values()])


def blocks(result: Evaluation, options: Options) -> Iterator[Block]:
    whose, action = ("plan", "first action") if isinstance(result.followed, Plan) else ("policy", "action")
    yield Heading(f"The {whose}'s {result.criterion.quantity(result.mdp)}")
    header = ["state", action, *common.decimal_headings(result.solution.columns)]
    actions = {state: common.choice(own) for state, own in result.policy.items()}
    rows = ((str(x), actions.get(x, Remark("terminal")), *_cells(result, s)) for s, x in enumerate(result.mdp.states))
    yield Table(header, rows)
    yield from common.from_the_start(result.mdp, result.value)
    if options.q_values:
        yield common.q_table(result.q_values, result.best_actions)
    yield from common.notes(result.notes)
    if options.explain:
        yield Heading("The check")
        yield from result.explanation()


def data(result: Evaluation) -> dict[str, Any]:
    question = result.criterion.undirected_data(result.mdp)
    columns = result.solution.columns.items()
    figures = {"values" if name == "value" else name: result.mdp.numbered.by_state(column) for name, column in columns}
    figures |= common.start_data(result.mdp, result.value)
    return question | figures | {"q_values": result.q_values, "notes": result.notes}


def records(result: Evaluation, options: Options) -> Table:
    if options.q_values:
        return common.q_records(result.q_values, result.best_actions)
    rows = ((str(state), *_cells(result, s)) for s, state in enumerate(result.mdp.states))
    return Table(["state", *common.figure_headings(result.solution.columns)], rows)
