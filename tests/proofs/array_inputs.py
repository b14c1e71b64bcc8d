"""Random arguments for the kernel's functions on arrays."""

from contextlib import suppress
from fractions import Fraction
from itertools import accumulate

import numpy as np

from exactdp.engine.graph.bisimulation import blocks_of, quotient
from exactdp.kernel.arrays import Ints, Matrix
from exactdp.kernel.brackets import Bracket, Claim, Draws, Part, Problem, QBounds, q_of
from exactdp.kernel.lumping import Columns
from exactdp.kernel.model import Rational
from exactdp.kernel.rounded import Bounds, Chances, Rounded
from tests.proofs.inputs import Inputs
from tests.proofs.piece_inputs import PieceInputs


def ints(items):
    return np.array(items, np.int64 if all(-(2**63) <= n < 2**63 for n in items) else object)


def starts_of(lengths):
    return ints(list(accumulate(lengths, initial=0)))


class EdgeInputs(Inputs):
    """For the trusted operations: integers on both sides of each size at which an int64 would wrap."""

    def edge(self, bits):
        return self.choice([1, 1, -1]) * (2**bits + self.choice([-1, -1, 0, 1, -self.randrange(2**bits)]))

    def array(self, length, bits=None):
        bits = self.choice([0, 1, 30, 31, 32, 52, 56, 58, 59, 60, 61, 62, 62, 63, 63, 90]) if bits is None else bits
        items = [self.edge(bits) for _ in range(length)]
        return np.array(items, object) if self.random() < 0.2 else ints(items)

    def value(self, kind, name=""):
        if name == "starts":
            return ints([0, *sorted(self.choices(range(self.size + 1), k=self.randrange(3))), self.size])
        if name == "places":
            return ints([int(self.integer()) for _ in range(self.length())])
        if kind is Matrix:
            starts, bits = starts_of(self.choices([0, 1, 2, 3, 7], k=3)), self.choice([0, 3, 40, 52, 52, 58, 60, 64])
            weights = self.array(starts[-1], self.choice([bits, bits, bits, None]))
            return Matrix(starts, ints(self.choices(range(self.size), k=starts[-1])), weights, bits)
        if kind == Ints:
            return self.array(self.length())
        return abs(self.edge(self.choice([0, 1, 31, 63]))) if name == "divisor" else self.edge(self.choice([0, 31, 63]))


class RoundedInputs(Inputs):
    """For the checkers of bounds: arrays whose lengths mostly fit one model."""

    def arguments(self, function):
        self.counts = None
        return super().arguments(function)

    def actions(self):
        self.counts = self.counts or self.choices([0, 1, 1, 2], k=self.size)
        return self.counts

    def array(self, length, pool):
        length = self.randrange(4) if self.slips() and self.slips() else length
        return ints([self.choice([-3, 2**62, 2**70] if self.slips() else pool) for _ in range(length)])

    def chances(self, rows, columns):
        splits = self.choices([[4], [4], [2, 2], [1, 3]] if columns else [[]], k=rows)
        weights = [w for split in splits for w in split]
        targets = ints([self.randrange(columns) for _ in weights])
        return Chances(Matrix(starts_of(map(len, splits)), targets, ints(weights), 2), self.array(rows, [0, 0, 0, 1]))

    def value(self, kind, name=""):
        rows = sum(self.actions())
        if kind is Rounded:
            acting, rewards = ints([min(n, 1) for n in self.counts]), self.value(Bounds, "q")
            return Rounded(starts_of(self.counts), acting, self.chances(rows, self.size), rewards, 4)
        if kind is Chances:
            return self.chances(rows, self.size)
        if kind is Bounds:
            length, pool = (rows if name == "q" else self.size), [0, 2, 40, 90, 90]
            pool = [0, 0, 0, 1] if name in ("q", "w") else pool
            return Bounds(self.array(length, [-n for n in pool]), self.array(length, pool))
        if name == "starts":
            return starts_of([1, self.size - 1])
        if kind == Ints:
            return self.array(rows if name == "excused" else self.size, [0, 1])
        if name in ("top", "bottom", "scale"):
            return self.choice([1, 3, 4, 2**70])
        return self.number(self.choice([0, Fraction(1, 3), 1])) if name == "discount" else super().value(kind, name)


class BracketInputs(RoundedInputs):
    """For the whole check: a problem of any kind, whose part may lack rows, and claims that mostly fit it."""

    def problem(self):
        whole, kind, counts = self.value(Rounded), self.randrange(7), self.actions()
        held = np.array(self.choices([True, True, self.random() < 0.5], k=sum(counts)), bool)
        rows, place = np.flatnonzero(held), np.where(held, held.cumsum() - 1, -1)
        rewards = Bounds(self.array(len(rows), [0, -1]), self.array(len(rows), [0, 1]))
        part = Rounded(rows.searchsorted(whole.first_row), whole.acting, self.chances(len(rows), self.size), rewards, 8)
        draws = Draws(self.array(2, range(max(len(held), 1))), self.chances(self.size, 2))
        question = self.value(bool), self.value(Rational, "discount"), self.choice([0, 1, 1, 2]), self.value(Bounds)
        sets = self.array(self.size, [0, 0, 1]), self.array(self.size, [0, 0, 1]), self.randint(0, self.size)
        owner = np.arange(self.size).repeat(counts)
        return Problem(kind, *question, *sets, whole, owner, Part(part, rows, place), [draws] * (self.random() < 0.3))

    def arguments(self, function):
        while True:
            with suppress(IndexError, ValueError):  # a malformed problem has no Q-values to pass on
                return super().arguments(function)

    def value(self, kind, name=""):
        if kind is Problem:
            self.posed = self.problem()
            return self.posed
        if kind is Claim:
            plan = [self.value(Ints, "actions") for _ in range(self.choice([1, 1, 1, 2]))]
            return Claim(self.value(Bounds), plan, self.value(Ints))
        if kind is QBounds:
            return q_of(self.posed, self.value(Bounds), self.value(bool))
        if kind is Bracket:
            return Bracket(self.value(Bounds), self.value(Bounds), self.value(QBounds))
        if name in ("actions", "a"):
            return self.array(self.size, [0] * 12 + [1, 1, -1])
        if name == "w":
            return Bounds(self.array(self.size, [0, 0, -1]), self.array(self.size, [0, 0, 1]))
        return {"k": 0, "steps": self.choice([0, 1, 1, 1])}[name] if kind is int else super().value(kind, name)


class LumpingInputs(Inputs):
    """A small model, its quotient and the evidence, or parts of those. Often one entry is changed."""

    def model(self):
        choices = self.choices([1, 1, 2], k=self.randint(1, 4))
        lengths = self.choices([1, 1, 2], k=sum(choices))
        outcomes = [ints(self.choices(pool, k=sum(lengths))) for pool in (range(len(choices)), [1] * 5 + [2], [0])]
        return Columns(starts_of(choices), starts_of(lengths), *outcomes, ints(self.choices([0, 0, 1], k=len(choices))))

    def altered(self, x):
        if isinstance(x, int):
            return x + self.choice([-1, 1])
        if isinstance(x, tuple):
            k = self.randrange(len(x))
            return x._replace(**{x._fields[k]: self.altered(x[k])})
        items = x.tolist()
        k = self.randrange(len(items))
        items[k : k + 1] = self.choice([[], [items[k]] * 2, [items[k] - 1], [items[k] + 1], [items[k] + 1]])
        return ints(items)

    def arguments(self, function):
        m = self.model()
        q, f = quotient(m, np.arange(len(m.mark)) if (block := blocks_of(m, 10**6)) is None else block)
        arguments = {
            "same": [f.state, f.state],
            "plus_one": [m.target],
            "are_below": [m.target, len(m.mark)],
            "lies_between": [f.row, m.first_row, q.first_row[f.state], q.first_row[f.state + 1]],
            "points_into": [f.row, m.first_row, q.first_row, f.state],
            "lists": [f.outcome, m.first_outcome, q.first_outcome, f.row],
            "are_natural": [m.target],
            "accepts": [m, q, f],
        }[function.__name__]
        if self.random() < 0.7:
            k = self.randrange(len(arguments))
            arguments[k] = self.altered(arguments[k])
        return arguments


ARRAY_INPUTS = {
    "exactdp.kernel.polynomials": PieceInputs,
    "exactdp.kernel.pieces": PieceInputs,
    "exactdp.kernel.lumping": LumpingInputs,
    "exactdp.kernel.arrays": EdgeInputs,
    "exactdp.kernel.rounded": RoundedInputs,
    "exactdp.kernel.bounds": RoundedInputs,
    "exactdp.kernel.brackets": BracketInputs,
    "exactdp.kernel.margins": RoundedInputs,
}
