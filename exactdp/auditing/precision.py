"""How closely a figure must agree with the truth, and the verdict on one that doesn't."""

from collections.abc import Collection, Iterable
from typing import Literal, NamedTuple, TypedDict, Unpack

from gmpy2 import mpq

from exactdp.auditing.figures import DOUBLE, Figure, is_finite, written
from exactdp.errors import InvalidArgument
from exactdp.kernel.verdicts import Allowance, Interval
from exactdp.model.arguments import read_count, read_option
from exactdp.numbers import counted, to_decimal
from exactdp.numbers.reading import MAX_EXPONENT, is_float
from exactdp.trusted.verdicts import Gap, Number, Undecided, allowance, ends, point

Verdict = Literal["right", "wrong", "cut off", "too coarse", "blank", "unreadable", "never finishes"]
Quantity = Literal["amount", "share", "chance"]  # a chance of a goal may be that of a rare event

# By a float's bits: the relative error of a correct solver, and what mere rounding leaves of an exact 0.
RELATIVE = {52: mpq(1, 10**6), 23: mpq(1, 10**4), 10: mpq(1, 10**2)}
NOISE = {52: mpq(1, 10**13), 23: mpq(1, 10**6), 10: mpq(1, 10**3)}
_CALCULATOR_DIGITS = 12  # an answer with a longer figure is a program's, which writes a short one only if it is exact
_SHARE_OF_LARGEST = mpq(1, 1000)  # no absolute error is more than this, so that small figures still count

EXACT, _ZERO = allowance(), point(0)


class Precision(TypedDict, total=False):
    """The keywords that say how close is close enough."""

    tolerance: object
    relative_tolerance: object
    places: int | None


class Rule(NamedTuple):
    """What one figure, or what a policy earns, is held to."""

    allowances: tuple[Allowance, ...]  # it must meet them all
    at_zero: Allowance | None = None  # or this, if the truth is exactly 0 and so has no relative error
    of_risk: Allowance | None = None  # for a policy's chance: the risk of missing the goal must not grow either

    def accepts(self, gap: Gap) -> bool:
        """The kernel's verdict."""
        if self.of_risk is not None and not gap.of_risks().is_within(self.of_risk):
            return False
        if (is_right := gap.is_within(*self.allowances)) or self.at_zero is None:
            return is_right
        return Gap(gap.given, _ZERO).is_within(self.at_zero) and Gap(_ZERO, gap.truth).is_within(EXACT)

    def allowed(self, correct: Number) -> Number:
        """The error that it allows, for a truth of this size."""
        size = abs(mpq(correct)) if is_finite(correct) else 0
        return min(mpq(a.rounding + max(a.absolute, a.relative * size)) / a.d for a in self.allowances)


class Tolerance(NamedTuple):
    """The precision that was asked for, and what the default depends on."""

    absolute: Number | None = None
    relative: Number | None = None
    places: int | None = None
    quantity: Quantity = "amount"
    floor: Number = mpq(1)  # below this size, the default error is absolute
    computed: bool = False  # even short decimals were printed by a program, so its error adds to their rounding

    @property
    def chosen(self) -> Rule | None:
        """The user's own rule, which holds for every figure, however it is written."""
        limits = [] if self.places is None else [allowance(mpq(10) ** -self.places / 2)]
        if (self.absolute, self.relative) != (None, None):
            limits.append(allowance(0, self.absolute or 0, self.relative or 0))
        return Rule(tuple(limits)) if limits else None

    def of_floats(self, largest: Number, bits: int = DOUBLE, rounding: Number = 0) -> Rule:
        """How far a correct computation in floats may miss, where its figures are at most ``largest``."""
        relative, at_zero = RELATIVE[bits], NOISE[bits]
        absolute = 0 if self.quantity == "chance" else at_zero
        if self.quantity == "amount":
            at_zero = relative * self.floor
            absolute = max(min(at_zero, _SHARE_OF_LARGEST * largest), NOISE[bits] * self.floor)
        parts = (rounding, absolute) if self.computed else (0, max(rounding, absolute))
        return Rule((allowance(*parts, relative),), allowance(0, at_zero) if at_zero > absolute else None)

    def of_losses(self, best: Iterable[Interval]) -> Rule:
        """What a policy may lose of these optimal values: no more than floats can fail to see."""
        if chosen := self._replace(places=None).chosen:
            return chosen
        if self.quantity != "amount":
            return Rule((allowance(0, 0, RELATIVE[DOUBLE]),), of_risk=allowance(0, NOISE[DOUBLE], RELATIVE[DOUBLE]))
        largest, enough, is_exact = 0, RELATIVE[DOUBLE] * self.floor / _SHARE_OF_LARGEST, True
        for least, most in (ends(Gap(_ZERO, x).size()) for x in best if x.d):
            largest, is_exact = max(largest, mpq(least)), is_exact and least == most
            if largest >= enough:
                break
        if largest < enough and not is_exact:
            raise Undecided
        return Rule(self._replace(computed=False).of_floats(largest).allowances)

    def __str__(self) -> str:
        limits = [to_decimal(self.absolute)] if self.absolute else []
        limits += [f"a relative {to_decimal(self.relative)}"] if self.relative else []
        if (self.absolute, self.relative) != (None, None):
            limits = [f"to within {' or '.join(limits)}" if limits else "exactly"]
        return " and ".join(limits if self.places is None else [_to_places(self.places), *limits])


def read_tolerance(**given: Unpack[Precision]) -> Tolerance:
    """The keywords of ``Precision``."""

    def error(name: str, x: object) -> Number | None:
        needed = "the largest error to allow, such as 1e-6, or 0"
        return None if x is None else read_option(name, x, lambda x: x >= 0, needed)

    if (places := given.get("places")) is not None and (places := read_count("places", places)) > MAX_EXPONENT:
        raise InvalidArgument(f"places is past the limit of {MAX_EXPONENT:,}.", "Ask for fewer, or for tolerance=0.")
    return Tolerance(
        error("tolerance", given.get("tolerance")), error("relative_tolerance", given.get("relative_tolerance")), places
    )


def _to_places(places: int) -> str:
    if places > 0:
        return f"to {counted(places, 'decimal place')}"
    return f"to the nearest {to_decimal(mpq(10) ** -places) if places else 'whole number'}"


def _is_printout(figure: Figure) -> bool:
    """Does it look like ``%f``, or a float32 in full? Then its last digits are a program's noise, and no rounding."""
    places = figure.places or 0
    return min(figure.digits, places) >= 6 or (figure.digits >= 8 and places >= 3)


class Standard:
    """The precision that the figures of one kind in an answer show as a whole.

    A short decimal beside longer ones was either rounded sooner, or has lost its trailing zeros.
    ``telling`` holds those that had to be worked out, and so not a terminal state's.
    """

    def __init__(self, tolerance: Tolerance, figures: Collection[Figure], telling: Iterable[Figure]) -> None:
        self.tolerance, self._chosen = tolerance, tolerance.chosen
        decimals = [x for x in figures if x.places is not None]
        printed = [x for x in map(written, figures) if x.bits] if decimals else []
        self._bits = DOUBLE if printed or tolerance.computed or any(map(_is_printout, decimals)) else 0
        self._places = max((x.places or 0 for x in decimals + printed), default=0)
        self._digits = max((x.digits for x in decimals + printed), default=0)
        self._largest = max((abs(x.number) for x in telling if is_finite(x.number)), default=mpq(0))
        self._is_fixed = len({x.places for x in decimals}) == 1 < len(decimals)
        self._is_typed = not tolerance.computed and all(x.digits <= _CALCULATOR_DIGITS for x in decimals)
        self._is_mixed = any(self._held_to(x) < self._shown(x) for x in decimals)
        self._rules: dict[tuple[int | None, int, bool], Rule] = {}

    def _shown(self, figure: Figure) -> int:
        """The decimal places that a decimal would have with its trailing zeros."""
        by_digits = (figure.places or 0) + self._digits - figure.digits
        return self._places if not figure.number else by_digits if figure.has_exponent else min(self._places, by_digits)

    def _held_to(self, figure: Figure) -> int:
        """Those to which it must be right. Beside 36.7647, a typed 33.1 or 7.5 is a rounding, and 33 or 0.4 isn't."""
        own = figure.places or 0
        tells_enough = figure.number and figure.digits + (1 if figure.has_exponent else own) >= 3
        return own if self._is_typed and tells_enough else max(own, self._shown(figure))

    def rule(self, figure: Figure) -> Rule:
        """What this figure is held to."""
        key = None if figure.places is None else self._held_to(figure), figure.bits, not figure.number
        if key not in self._rules:
            self._rules[key] = self._chosen or self._default(*key)
        return self._rules[key]

    def _default(self, places: int | None, bits: int, is_zero: bool) -> Rule:
        if places is None:
            return self.tolerance.of_floats(self._largest, bits) if bits else Rule((EXACT,))
        unit, quantity = mpq(10) ** -places, self.tolerance.quantity
        if quantity != "amount" and (places < 1 or (is_zero and (quantity == "chance" or places < 2))):
            rounding: Number = 0  # it would pass off what is rare as impossible, or what is likely as certain
        elif self._largest < 2 * unit:
            rounding = self._largest / 10  # zeros and ones alone would fit almost any small values
        else:
            rounding = unit / 2
        if self._bits or rounding < unit / 2:
            return self.tolerance.of_floats(self._largest, DOUBLE, rounding)
        return Rule((allowance(rounding),))

    def verdict(self, figure: Figure, correct: Interval) -> Verdict:
        """The verdict that the exact answer gives. Bounds that can't tell which that is raise ``Undecided``."""
        if figure.fault:
            return figure.fault

        def gap(x: Number) -> Gap:
            return Gap(point(x), correct)

        rule = self.rule(figure)
        if rule.accepts(gap(figure.number)):
            return "right"
        if self._chosen and is_float(figure.given) and rule.accepts(gap(figure.meant)):
            return "right"
        if not figure.is_typed:
            return "wrong"
        half, away = allowance(figure.unit / 2), figure.unit * (-1 if figure.number < 0 else 1)
        if gap(figure.number).is_within(half):
            return "wrong" if (self.tolerance.absolute, self.tolerance.relative) != (None, None) else "too coarse"
        is_cut = gap(figure.number + away / 2).is_within(half)
        return "cut off" if is_cut and not gap(figure.number + away).is_within(EXACT) else "wrong"

    def phrases(self) -> list[str]:
        """What the figures that were judged have been held to, such as "to 2 decimal places"."""
        if self._chosen:
            return [str(self.tolerance)]
        held = [(places, bits) for places, bits, _ in self._rules]
        decimals = {places for places, _ in held if places is not None}
        phrases = [_to_floats(bits) for places, bits in held if places is None and bits]
        if self._is_mixed:
            phrases.append("to the last digit of each")
        elif decimals and self._bits and self._digits > 6:
            phrases += [_to_floats(DOUBLE), *[_to_places(self._places)] * (self._is_fixed and self._places < 13)]
        elif len(decimals) > 1:
            phrases.append(f"to {counted(self._digits, 'significant digit')}")
        elif decimals:
            phrases.append(_to_places(min(decimals)))
        return list(dict.fromkeys(phrases)) or ["exactly"] * bool(held)


def described(standards: Iterable[Standard]) -> str:
    """What an answer's figures have been held to. Fractions, which must be exact, go without saying beside others."""
    phrases = dict.fromkeys(phrase for standard in standards for phrase in standard.phrases())
    return " or ".join([phrase for phrase in phrases if phrase != "exactly"] or phrases)


def _to_floats(bits: int) -> str:
    """The default for floats, in words."""
    return f"to a relative {to_decimal(RELATIVE[bits])}"
