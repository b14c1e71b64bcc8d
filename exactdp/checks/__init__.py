"""The laws of dynamic programming, as assertions and as Hypothesis properties.

Calling a law asserts it on one model, with no tolerance unless one is given. ``law.property(...)`` is a ready test::

    test_contraction = checks.contraction.property(backup=my_backup, tolerance=1e-9)
    TestMyBackup = checks.suite(backup=my_backup, tolerance=1e-9)

By default the laws run on exactdp's own ``backup``, ``policy_backup`` and ``improve``, which show the signatures.
"""

from typing import Any

from exactdp.checks.convergence import (
    a_posteriori_bound,
    a_priori_bound,
    epsilon_bound,
    geometric_convergence,
    planning_bounds,
)
from exactdp.checks.defaults import backup, improve, policy_backup
from exactdp.checks.improvement import dominance, policy_improvement, policy_iteration_is_optimal
from exactdp.checks.law import Law, LawViolated, suite_of
from exactdp.checks.operators import (
    contraction,
    fixed_point,
    monotonicity,
    policy_contraction,
    policy_fixed_point,
    policy_monotonicity,
    policy_shift,
    shift,
)

LAWS: tuple[Law[...], ...] = (
    contraction,
    monotonicity,
    shift,
    fixed_point,
    policy_contraction,
    policy_monotonicity,
    policy_shift,
    policy_fixed_point,
    geometric_convergence,
    a_priori_bound,
    a_posteriori_bound,
    epsilon_bound,
    policy_improvement,
    policy_iteration_is_optimal,
    dominance,
    planning_bounds,
)


def suite(**options: Any) -> type:
    """A pytest class with the property of each law that takes one of the given functions, or with none, of every law.

    The options are those of ``Law.property``.
    """
    return suite_of(LAWS, **options)


__all__ = [
    "LAWS", "Law", "LawViolated", "a_posteriori_bound", "a_priori_bound", "backup", "contraction", "dominance",
    "epsilon_bound", "fixed_point", "geometric_convergence", "improve", "monotonicity", "planning_bounds",
    "policy_backup", "policy_contraction", "policy_fixed_point", "policy_improvement", "policy_iteration_is_optimal",
    "policy_monotonicity", "policy_shift", "shift", "suite",
]  # fmt: skip
