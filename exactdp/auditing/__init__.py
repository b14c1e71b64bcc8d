"""Judging other people's answers and solvers. ``fuzzing`` is left to be imported by name, as it loads Hypothesis."""

from exactdp.auditing.answers import Answers
from exactdp.auditing.judging import audit
from exactdp.auditing.reading import load_answers, parse_answers
from exactdp.auditing.report import Diagnosis, Entry, Report

__all__ = ["Answers", "Diagnosis", "Entry", "Report", "audit", "load_answers", "parse_answers"]
