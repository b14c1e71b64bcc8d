"""One module for each criterion: the engine searches, the kernel checks, and a result reads the certificate."""

from exactdp.solvers.discounted import DiscountedSolution
from exactdp.solvers.enclosure import Enclosure
from exactdp.solvers.horizon import HorizonSolution, Stage
from exactdp.solvers.long_run import AverageSolution, TotalSolution
from exactdp.solvers.queries import (
    MAX_DIGITS,
    answer,
    enclose,
    policy_values,
    solve,
    solve_average,
    solve_reach,
    solve_until,
    verify,
)
from exactdp.solvers.reach import ReachSolution
from exactdp.solvers.result import Result, Solution
from exactdp.solvers.until import UntilSolution

__all__ = [
    "MAX_DIGITS",
    "AverageSolution",
    "DiscountedSolution",
    "Enclosure",
    "HorizonSolution",
    "ReachSolution",
    "Result",
    "Solution",
    "Stage",
    "TotalSolution",
    "UntilSolution",
    "answer",
    "enclose",
    "policy_values",
    "solve",
    "solve_average",
    "solve_reach",
    "solve_until",
    "verify",
]
