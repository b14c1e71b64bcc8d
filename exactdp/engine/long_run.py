"""Evidence for average reward and for discount 1, by Veinott's policy iteration on three nested equations."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from exactdp.engine.evidence import Evidence
from exactdp.engine.exact.blocks import solver
from exactdp.engine.exact.chains import Chain, Values, equations
from exactdp.engine.graph.components import Components, recurrent_classes
from exactdp.engine.iteration import float_search, iterate, myopic_policy, whole_task
from exactdp.engine.limits import NEARLY_ONE, Budget
from exactdp.engine.task import Task
from exactdp.kernel.long_run import Expansion, finer_gap
from exactdp.kernel.model import Vector
from exactdp.kernel.scaling import Row
from exactdp.model import MDP

if TYPE_CHECKING:
    from exactdp.engine.search import FloatSearch

VECTORS = ("gain", "bias", "next_term")


def _solve_class(
    rows: Sequence[Row], states: list[int], position: list[int], g: Values, h: Values, w: Values, budget: Budget
) -> None:
    """Solve g + (I − P)h = r and h + (I − P)w = 0 on one recurrent class.

    Each is fixed only up to a constant. So one state's unknown is held at 0, and its column carries the constant.
    That is always the highest-numbered state, as the iteration needs in order to end.
    """
    states = sorted(states)
    if len(states) == 1:
        g.assign(states, [rows[states[0]][1]], rows[states[0]][0])
        return
    matrix, last = equations(rows, states, (1, 1), position), len(states) - 1
    solve = solver([left | {last: rows[s][0]} for left, s in zip(matrix, states)], budget)
    (*relative, gain), d = solve([rows[s][1] for s in states])
    relative.append(0)
    (*next_term, offset), e = solve([-rows[s][0] * x for s, x in zip(states, relative)])
    g.assign(states, [gain] * len(states), d)
    h.assign(states, [x * e + offset for x in relative], d * e)
    w.assign(states, [*next_term, 0], d * e)
    budget.spend(len(states) * d.bit_length())


def expansion(rows: Sequence[Row], order: Components, budget: Budget) -> Values:
    """A policy's g = Pg, h = r − g + Ph and w = −h + Pw, end to end, where ``rows[s]`` is its action in s."""
    n = len(rows)
    classes, transient = recurrent_classes(rows, order)
    g, h, w = Values([0] * n), Values([0] * n), Values([0] * n)
    position = [-1] * n
    for states in classes:
        _solve_class(rows, states, position, g, h, w, budget)
    chain = Chain(transient, 1, budget)
    for vector, paid, previous in ((g, False, Values([0] * n)), (h, True, g), (w, False, h)):
        # The previous vector joins as n more states, already known, with weight −1.
        both = vector.followed_by(previous)
        extended = [
            (scale, reward if paid else 0, [*terms, (-scale, n + s)] if previous.top[s] else terms)
            for s, (scale, reward, terms) in enumerate(rows)
        ]
        if paid or any(both.top):
            chain.solve(extended, both)
        vector.top, vector.bottom = both.top[:n], both.bottom[:n]
    return g.followed_by(h).followed_by(w)


class _LongRunTask(Task):
    """Floats see a discount near 1, and the exact values are the expansion around 1."""

    def solve(self, rows: Sequence[Row], order: Components) -> Values:
        return expansion(rows, order, Budget(self.max_digits))


def candidates(mdp: MDP, minimize: bool, max_digits: int) -> Iterator[Evidence]:
    """Evidence to try, of which the last is right."""
    task = whole_task(mdp, NEARLY_ONE, minimize, max_digits)
    search = float_search(task, same_question=False)
    return improving(task, [0] * mdp.numbered.size if search else myopic_policy(task), search)


def improving(task: Task, policy: list[int], search: "FloatSearch | None" = None) -> Iterator[Evidence]:
    """The same, from this policy."""
    rows, n = task.rows, len(policy)

    def certify(policy: list[int], x: Vector, d: int) -> Evidence:
        return Evidence((policy,), dict(zip(VECTORS, (x[:n], x[n : 2 * n], x[2 * n :]))), d)

    def gaps(evidence: Evidence, s: int) -> Vector:
        g, h, w = evidence.vectors.values()
        claim = Expansion(g, h, w, evidence.denominator)
        return [finer_gap(row, claim, s) for row in rows[s]]

    return iterate(_LongRunTask(*task), policy, search, certify, gaps)
