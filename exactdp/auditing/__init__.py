"""Judging other people's answers and solvers."""
