"""A run of a textbook method: its steps, and where it ended."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from exactdp.algorithms import Run, Step, Update
from exactdp.algorithms.updates import Updates
from exactdp.document.blocks import Block, Cell, Figure, Heading, Options, Remark, Row, Table, grouped
from exactdp.document.figures import roughly, with_decimal
from exactdp.errors import TooLarge
from exactdp.model.mdp import objective
from exactdp.numbers import counted, to_decimal
from exactdp.render.views import common, steps
from exactdp.render.views.common import choice
from exactdp.render.views.iterates import Iterates
from exactdp.render.views.steps import figure

_STATES_IN_A_ROW = 3


def _updates(run: Run, trace: Updates) -> Table:
    def row(k: int, u: Update) -> Row:
        transition = str(u.state), None if u.action is None else str(u.action), Figure(u.reward), str(u.next_state)
        returned = None if trace.experience[k - 1][0].later_return is None else Figure(u.target)
        return k, u.episode, *transition, returned, Figure(u.alpha), Figure(u.before), Figure(u.after)

    rows = (row(step.number, update) for step in run.steps if (update := step.update))
    entry = "Q" if run.trace.chooses else "V"
    header = ["update", "episode", "state", "action", run.mdp.numbered.reward_word, "next", "return", "α"]
    return Table([*header, f"{entry} before", f"{entry} after"], rows)


def _summary(step: Step, cells: Iterates) -> dict[str, Cell]:
    """What a step has beside its values."""
    if not step.trace.ops.criterion.has_bias:
        return {"change": cells.change(step)}
    lower, upper = map(Figure, step.gain_bounds) if step.has_bounds else (None, None)
    return {"gain from": lower, "to": upper}


def _row_for_each_step(run: Run, cells: Iterates) -> Table:
    def row(step: Step) -> Row:
        numbers = (
            [*step.values.values(), *list(gains.values())[:1]] if (gains := steps.gain(step)) else step.values.values()
        )
        policy = ", ".join(map(choice, step.policy.values())) if run.trace.optimises else None
        figures = [cell for x in numbers for cell in figure(x)]
        return step.number, *figures, policy or None, *_summary(step, cells).values()

    names = [*[f"V({state})" for state in run.mdp.states], *["gain"] * bool(steps.gain(run.steps[0]))]
    titles = common.decimal_headings(names)
    return Table([run.trace.unit, *titles, "actions", *_summary(run.steps[0], cells)], map(row, run.steps))


def _rows_for_each_state(run: Run, cells: Iterates) -> Table:
    states, names, titles = run.mdp.states, list(map(str, run.mdp.states)), _summary(run.steps[0], cells)

    def rows(step: Step) -> Iterator[Row]:
        summary, gains, one_gain = list(_summary(step, cells).values()), steps.gain(step), _has_one_gain(step)
        for k, s in enumerate(step.changed):
            gain = figure(gains[states[s]]) if gains and not (k and one_gain) else (None, None)
            action = steps.action(step, s) if run.trace.optimises else None
            yield names[s], *cells.value(step, s), action, *gain, *([None] * len(titles) if k else summary)

    header = [run.trace.unit, "state", "value", "decimal", "action", "gain", "decimal", *titles]
    return Table(header, (row for step in run.steps for row in grouped(step.number, rows(step))))


def _has_one_gain(step: Step) -> bool:
    return len(set(steps.gain(step).values())) <= 1


def _maps(run: Run, cells: Iterates) -> Table:
    def rows(step: Step) -> Iterator[Row]:
        summary = list(_summary(step, cells).values())
        for k, row in enumerate(steps.grid(run.mdp, step.values, step.policy if run.trace.optimises else {}).rows):
            yield *row, *([None] * len(summary) if k else summary)

    header = [run.trace.unit, *steps.grid(run.mdp, run.values, {}).header, *_summary(run.steps[0], cells)]
    return Table(header, (row for step in run.steps for row in grouped(step.number, rows(step))))


def _history(run: Run, cells: Iterates) -> Table:
    if isinstance(run.trace, Updates):
        return _updates(run, run.trace)
    if steps.is_a_map(run.steps[-1]):
        return _maps(run, cells)
    is_narrow = len(run.mdp.states) <= _STATES_IN_A_ROW and run.steps[-1].state is None
    table = _row_for_each_step if is_narrow and all(map(_has_one_gain, run.steps)) else _rows_for_each_state
    return table(run, cells)


def _q_history(run: Run, cells: Iterates) -> Table:
    rows = (row for step in run.steps for row in grouped(step.number, steps.q_table(step).rows))
    return Table([run.trace.unit, *steps.q_table(run.steps[0]).header], rows)


def _optimal_from(run: Run) -> int | None:
    with suppress(TooLarge):  # the run itself can still be shown
        return run.optimal_from
    return None


def _last_values(run: Run, cells: Iterates) -> Table:
    policy, last = run.policy, run.steps[-1]
    if steps.is_a_map(last):
        return steps.grid(run.mdp, run.values, policy if run.trace.optimises else {})
    otherwise = Remark("terminal") if run.trace.chooses else None
    actions = {state: choice(action) for state, action in policy.items()}
    rows = (
        (str(state), *cells.value(last, s), actions.get(state, otherwise)) for s, state in enumerate(run.mdp.states)
    )
    return Table(["state", "value", "decimal", "greedy action" if run.trace.optimises else "action"], rows)


def _claims(run: Run) -> Iterator[str]:
    """What is certain of the last step."""
    ops, aim = run.trace.ops, "the optimum" if run.trace.optimises else "the policy's exact value"
    if ops.criterion.has_bias:
        yield f"The values are relative to state {run.steps[0].reference}."
        if run.gain or run.steps[-1].has_bounds:
            bounds = (min(run.gain.values()), max(run.gain.values())) if run.gain else run.gain_bounds
            lower, upper = map(with_decimal, bounds)
            between = "depends on the state, and runs between" if run.gain else "lies between"
            yield (
                f"The best gain is {lower}."
                if bounds[0] == bounds[1]
                else f"The best gain {between} {lower} and {upper}."
            )
    elif ops.discount < 1 and run.error_bound is not None:
        yield f"These values are within {roughly(run.error_bound)} of {aim}." if run.error_bound else f"This is {aim}."
    if (start := _optimal_from(run)) is not None:
        claim = "earn the best gain" if ops.criterion.has_bias else "are optimal"
        yield f"The actions {claim} from {run.trace.unit} {start:,} on."


def _ending(run: Run, cells: Iterates) -> Iterator[Block]:
    last, unit = run.trace.last, run.trace.unit
    if not run.converged:
        yield Heading(f"After {counted(last, unit)}")
    elif run.theta is not None:
        yield Heading(f"Stopped at {unit} {last:,}, by the threshold θ = {to_decimal(run.theta)}")
    elif run.trace.has_model:
        yield Heading(f"Converged at {unit} {last:,}")
    if run.trace.has_model or not run.trace.chooses:
        yield _last_values(run, cells)
    if isinstance(run.trace, Updates) and run.trace.chooses:
        yield steps.q_table(run.steps[-1], whole=True)
    yield from _claims(run)


def blocks(run: Run, options: Options) -> Iterator[Block]:
    yield Heading(common.sentence(run.title))
    if options.explain:
        from exactdp.render.views.lessons import run_working

        yield from run_working(run)
        yield Heading("In summary")
    cells = Iterates(run)
    if run.trace.last or run.trace.has_model:
        yield _history(run, cells)
    if options.q_values and not isinstance(run.trace, Updates):
        yield _q_history(run, cells)
    yield from _ending(run, cells)
    yield from common.notes(run.notes)


def data(run: Run) -> dict[str, Any]:
    criterion = run.trace.ops.criterion
    return {
        "method": run.method,
        "objective": objective(criterion.minimize),
        **({"reference": str(run.steps[0].reference)} if criterion.has_bias else {}),
        "discount": criterion.discount,
        "converged": run.converged,
        "theta": run.theta,
        "values": run.values,
        **steps.gain_data(run.steps[-1]),
        "policy": common.names(run.policy),
        "q_values": run.q_values,
        "error_bound": run.error_bound,
        "policy_loss_bound": run.policy_loss_bound,
        "optimal_from": _optimal_from(run),
        "steps": map(steps.data, run.steps),
        "notes": run.notes,
    }


def records(run: Run, options: Options) -> Table:
    rows = (row for step in run.steps for row in steps.records(step, options).rows)
    return Table(steps.records(run.steps[-1], options).header, rows)
