"""What the kernel calls a model. States and actions are numbered from 0."""

from collections.abc import Sequence
from fractions import Fraction

Rational = int | Fraction  # or gmpy2's mpz and mpq, which behave alike
Vector = Sequence[Rational]
Ratio = tuple[Rational, Rational]  # (a, b) is a/b; with b = 0 it is an infinity of a's sign

Outcome = tuple[Rational, int, Rational]  # probability, next state, reward
Action = Sequence[Outcome]
Model = Sequence[Sequence[Action]]  # model[s][a]; a state with no actions is terminal

Policy = Sequence[int]  # an action for each state; a terminal state's entry is ignored
RandomPolicy = Sequence[Vector]  # policy[s][a] is the probability of taking a in s
