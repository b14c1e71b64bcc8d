"""The sizes at which the engine changes its method, or gives up."""

from fractions import Fraction

from exactdp.errors import TooLarge

SMALL = 24  # up to this many states, plain Python finishes before SciPy could be imported
MAX_DIGITS = 500_000_000  # of all the numerators of an answer together: about 200 MB
FARTHEST = 1 - 1e-10  # floats can't follow a discount that is nearer to 1
NEARLY_ONE = 1 - Fraction(1, 10**7)  # they use this one instead, whose best policy is usually the same
ASK_FOR_BOUNDS = (
    "Ask for proved bounds instead, with enclose(mdp, digits=30) (--digits 30), or raise max_digits (--max-digits)."
)


class Budget:
    """Counts the bits of an answer as it grows."""

    def __init__(self, max_digits: int) -> None:
        self.max_digits = max_digits
        self.bits = max_digits * 10 // 3

    def spend(self, bits: int) -> None:
        """Count these bits, unless they pass the limit."""
        self.bits -= bits
        if self.bits < 0:
            raise self.refusal("the exact answer has more digits than")

    def refusal(self, cause: str) -> TooLarge:
        """The error for an answer or a job that is past the limit."""
        return TooLarge(f"{cause} the limit of {self.max_digits:,} digits in all.", ASK_FOR_BOUNDS)
