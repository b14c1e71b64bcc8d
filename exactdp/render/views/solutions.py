"""An optimal solution, under any criterion."""

from collections.abc import Iterator
from typing import Any

from exactdp.criteria import Solution
from exactdp.document.blocks import Block, Heading, Options, Table, grouped, listed
from exactdp.render.views import common, stages


def _has_ties(solution: Solution) -> bool:
    return any(len(tied) > 1 and state not in solution.roles for state, tied in solution.optimal_actions.items())


def _every_step_counts(solution: Solution) -> bool:
    """Do all steps pay, or all cost? Then no loop ties with a way out, as none does for a shortest path."""
    numbered = solution.mdp.numbered
    rewards = [numbered.fixed_numbers[k] for k in set(numbered.flat.reward)]
    return solution.criterion.counts_rewards and (min(rewards) > 0 or max(rewards) < 0)


def blocks(solution: Solution, options: Options) -> Iterator[Block]:
    yield Heading(common.sentence(solution.criterion.optimum(solution.mdp)))
    if later := solution.stages[1:-1]:  # backward induction's order leaves the answer itself at the foot of the screen
        rows = (row for k, stage in enumerate(later, 1) for row in grouped(k, stages.table(stage).rows))
        yield Table(["steps to go", *stages.table(solution).header], rows)
        yield Heading(f"With all {len(later) + 1:,} steps to go")
    yield stages.table(solution)
    yield from common.from_the_start(solution.mdp, solution.value)
    may_loop = not (solution.criterion.greedy_is_optimal or solution.criterion.has_bias)
    if may_loop and _has_ties(solution) and not _every_step_counts(solution):
        yield "Tied actions share the best Q-value, but other mixes of them may loop for ever."
    if options.q_values:
        yield common.q_table(solution.q_values, solution.optimal_actions)
    if len(loops := solution.loop_causes()) > 1:  # the notes name one
        yield Table(["infinite in", "because of the loop through"], ((listed(of, 4), listed(on)) for on, of in loops))
    yield from common.notes(solution.notes)
    if options.explain:
        yield Heading("The check")
        yield from solution.explanation()


def data(solution: Solution) -> dict[str, Any]:
    fields = (
        solution.criterion.data(solution.mdp) | solution.data() | stages.choices(solution) | {"roles": solution.roles}
    )
    fields |= common.start_data(solution.mdp, solution.value)
    if solution.stages:
        fields["stages"] = (stages.data(stage) for stage in solution.stages)
    return fields | {"notes": solution.notes}


def records(solution: Solution, options: Options) -> Table:
    whole = stages.records(solution, options)
    if not solution.stages:
        return whole
    numbered = reversed(list(enumerate(solution.stages)))
    rows = ((k, *row) for k, stage in numbered for row in stages.records(stage, options).rows)
    return Table(["steps_to_go", *whole.header], rows)
