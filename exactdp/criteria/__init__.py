"""One module for each criterion: its question, its search and its explanation."""

from exactdp.criteria.criterion import Certificate, Criterion
from exactdp.criteria.questions import CRITERIA, Question, read_question
from exactdp.criteria.result import Solution, Stage
from exactdp.criteria.solving import answer, solve, solve_average, solve_reach, solve_until
from exactdp.engine.limits import MAX_DIGITS

__all__ = [
    "CRITERIA",
    "MAX_DIGITS",
    "Certificate",
    "Criterion",
    "Question",
    "Solution",
    "Stage",
    "answer",
    "read_question",
    "solve",
    "solve_average",
    "solve_reach",
    "solve_until",
]
