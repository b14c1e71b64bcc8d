"""Evidence for a discount below 1."""

from collections.abc import Iterator
from fractions import Fraction
from typing import TYPE_CHECKING

from exactdp.engine.evidence import Evidence
from exactdp.engine.iteration import float_search, iterate, myopic_policy, whole_task
from exactdp.engine.task import Task
from exactdp.kernel import discounted
from exactdp.kernel.model import Vector
from exactdp.model import MDP

if TYPE_CHECKING:
    from exactdp.engine.search import FloatSearch


def candidates(mdp: MDP, discount: Fraction, minimize: bool, max_digits: int) -> Iterator[Evidence]:
    """Evidence to try, of which the last is right."""
    task = whole_task(mdp, discount, minimize, max_digits)
    search = float_search(task)
    return improving(task, [0] * mdp.numbered.size if search else myopic_policy(task), search)


def improving(task: Task, policy: list[int], search: "FloatSearch | None" = None) -> Iterator[Evidence]:
    """The same, from this policy."""
    rows, discount = task.rows, task.discount

    def certify(policy: list[int], x: Vector, d: int) -> Evidence:
        return Evidence((policy,), {"values": x}, d)

    def gaps(evidence: Evidence, s: int) -> Vector:
        x = evidence.vectors["values"]
        return discounted.gaps(rows[s], discount, x, evidence.denominator, x[s])

    return iterate(task, policy, search, certify, gaps)
