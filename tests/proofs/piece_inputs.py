"""Arguments for the kernel's polynomials and pieces. Random ones would never be accepted, so most are built to fit."""

from exactdp.kernel.model import Ratio
from exactdp.kernel.pieces import Family, Loss, Piece, scale_family
from exactdp.kernel.polynomials import Cover
from tests.proofs.inputs import Inputs


class PieceInputs(Inputs):
    def value(self, kind, name=""):
        if self.slips():
            return super().value(kind, name)
        if kind == Ratio:
            ends = {"low": [(-1, 0), (0, 1), (0, 1)], "high": [(1, 0), (2, 1), (2, 1)]}.get(name, [(1, 2), (1, 1)])
            return tuple(map(self.number, self.choice(ends)))
        if kind is Cover:
            return Cover(self.value(Ratio, "low"), self.choice([[], [self.value(Ratio)]]), self.value(Ratio, "high"))
        if kind is Family:  # state 0 ends at once, for 0 or for a polynomial
            reward = self.choice([[-1, 0], [-1, 2, -1], [1, 0]])
            return scale_family([[([1], [([1], 1, [0])]), ([1], [([1], 1, reward)])], []], [1], [2])
        if kind is Loss:
            return Loss(*self.choice([([], []), ([1], [2, 0]), ([1, -1], [2])]), self.value(Cover))
        if kind is Piece:
            ends, losses = (self.value(Ratio, "low"), self.value(Ratio, "high")), [self.value(Loss)]
            return Piece(*ends, [self.choice([0, 0, 1]), 0], [[0], []], [1], self.value(Cover), losses, [[0, 0]])
        return self.choice([[-2, 0], [2, 0]]) if name == "advantage" else super().value(kind, name)
