"""Random arguments for any kernel function, from its annotations.

Numbers come from a tiny pool, so that ties and accepted certificates happen by chance. A share of everything is
malformed: of the wrong length, negative, out of range, or not a distribution.
"""

from fractions import Fraction
from functools import cache
from random import Random
from typing import get_args, get_origin, get_type_hints

from gmpy2 import mpq, mpz

from exactdp.kernel.model import Action, Rational
from exactdp.kernel.scaling import Row, Scaled, scale_action, scale_model

ORDINARY = [0, 0, 0, 0, 1, 1, 1, 2, -1, Fraction(1, 2), Fraction(1, 2), Fraction(-2, 3)]
ODD = [-3, -2, -1, 0, 3, 7, Fraction(-7, 4), Fraction(5, 6), 2**70 + 1, Fraction(1 - 10**30, 3**40)]
SPLITS = [[1], [1], [0, 1], [Fraction(1, 2)] * 2, [Fraction(1, 3), Fraction(2, 3)]]


class Inputs(Random):
    def arguments(self, function):
        self.size = self.choice([1, 1, 2, 2, 3])
        self.malformed = self.choice([0, 0, 0.1, 0.5])
        return [self.value(kind, name) for name, kind in self.hints(function) if name != "return"]

    @staticmethod
    @cache
    def hints(annotated):
        return tuple(get_type_hints(annotated).items())

    def slips(self):
        return self.random() < self.malformed

    def length(self):
        return self.randrange(4) if self.slips() else self.size

    def integer(self, name=""):
        usual = {"d": [1, 1, 2], "horizon": [self.size - 1], "kind": range(9), "radius": [0, 1, 9]}
        usual = usual.get(name, range(self.size))
        return self.choice([int, int, mpz])(self.randint(-3, 3) if self.slips() else self.choice(usual))

    def number(self, usual=None):
        value = Fraction(self.choice(ODD if self.slips() else ORDINARY if usual is None else [usual]))
        return self.choice([Fraction, mpq, int, mpz] if value.denominator == 1 else [Fraction, mpq])(value)

    def action(self):
        return [(self.number(p), self.integer(), self.number()) for p in ([] if self.slips() else self.choice(SPLITS))]

    def value(self, kind, name=""):
        if kind is bool:
            return self.random() < 0.5
        if kind is int:
            return self.integer(name)
        if kind == Rational:
            return self.number()
        if kind == Action:
            return self.action()
        if kind == Row and not self.slips():
            return scale_action(self.action())
        if kind is Scaled and not self.slips():
            return scale_model([[self.action() for _ in range(self.randrange(3))] for _ in range(self.size)])
        if hasattr(kind, "_fields"):
            return kind(*(self.value(field, name) for name, field in self.hints(kind)))
        if get_origin(kind) is tuple:
            return tuple(self.value(item) for item in get_args(kind))
        (item,) = get_args(kind)
        return [self.value(item) for _ in range(self.length() - (name in ("steps", "models")))]
