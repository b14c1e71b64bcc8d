"""The range of a parameter over which a model is valid."""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from exactdp.criteria.until import Until
from exactdp.errors import InvalidArgument, InvalidModel, quoted
from exactdp.kernel.pieces import common_denominator, multiple
from exactdp.numbers import read_number
from exactdp.numbers.reading import plain_minus
from exactdp.symbolic.equations import SymbolicModel
from exactdp.symbolic.functions import Function, from_list
from exactdp.symbolic.roots import Point, rational_between, roots
from exactdp.symbolic.work import Meter
from exactdp.trusted.pieces import quotient

Ends = Iterable[object]  # two numbers in any form, of which either may be infinite
Range = tuple[Point, Point]

_EVERYWHERE = Point.at(-math.inf), Point.at(math.inf)
_INFINITIES = {"inf": math.inf, "+inf": math.inf, "-inf": -math.inf, "oo": math.inf, "-oo": -math.inf}


class _Demand(NamedTuple):
    """A function must have no pole. It mustn't be negative either, if ``negative`` says what that would mean."""

    function: Function
    what: str
    negative: str | None = "leaves [0, 1]"
    pole: str = "divides by zero"


def _demands(model: SymbolicModel) -> Iterator[_Demand]:
    numbered, (_, criterion, discount), seen = model.mdp.numbered, model.question, set()
    if not isinstance(discount, Fraction):
        _, bottom = quotient(discount, model.field.names[0], model.mdp.parameters)  # as written, with nothing cancelled
        whole = from_list(multiple(common_denominator([bottom]), bottom))
        yield _Demand(Function(model.field.one, whole), "the discount", None)
        rest = model.field.constant(1) - model.discount
        if criterion.horizon is None:
            yield _Demand(model.discount / rest, "the discount", pole="is 1")  # so that 0 ≤ γ < 1
        else:
            yield _Demand(model.discount * rest, "the discount")
    for s, where, span in model.rows():
        is_cost = isinstance(criterion, Until) and s not in criterion.goal
        kinds = {"probability": "leaves [0, 1]", "reward": "is negative" if is_cost else None}
        for column, (part, negative) in zip((numbered.flat.probability, numbered.flat.reward), kinds.items()):
            for k in (column[outcome] for outcome in span):
                if not isinstance(numbered.numbers[k], Fraction) and (k, negative) not in seen:
                    seen.add((k, negative))
                    yield _Demand(
                        model.numbers[k], f"the {part} {quoted(str(numbered.numbers[k]))} of {where}", negative
                    )
    for k in sorted(set(numbered.times or ())):
        yield _Demand(model.numbers[k], f"the time {quoted(str(numbered.numbers[k]))}", "is negative")


def _fault(demands: list[_Demand], lower: Point, upper: Point, meter: Meter) -> str | None:
    """What goes wrong strictly between two points, if anything does."""
    for function, what, negative, pole in demands:
        poles = roots(function.bottom, lower, upper, meter)
        cuts = sorted([lower, *poles, *roots(function.top, lower, upper, meter), upper]) if negative else []
        if any(function.sign_at(rational_between(a, b)) < 0 for a, b in pairwise(cuts)):
            return f"{what} {negative}"
        if poles:
            return f"{what} {pole} at {poles[0]}"
    return None


def _valid_ranges(demands: list[_Demand], meter: Meter) -> list[Range]:
    cuts = [root for f, *_ in demands for part in (f.top, f.bottom) for root in roots(part, *_EVERYWHERE, meter)]
    ranges: list[Range] = []
    for lower, upper in pairwise(sorted([*_EVERYWHERE, *cuts])):
        if lower < upper and _fault(demands, lower, upper, meter) is None:
            joins = ranges and ranges[-1][1] == lower and _fault(demands, ranges[-1][0], upper, meter) is None
            ranges.append((ranges.pop()[0] if joins else lower, upper))
    return ranges


def _read_range(between: Ends) -> Range:
    def end(x: object) -> Point:
        is_word = isinstance(x, str | float) or getattr(x, "is_infinite", None) is True
        infinity = _INFINITIES.get(plain_minus(str(x)).strip().lower()) if is_word else None
        return Point.at(read_number(x) if infinity is None else infinity)

    try:
        lower, upper = map(end, [between] if isinstance(between, str) else between)
    except (TypeError, ValueError):
        raise InvalidArgument(f"between is {quoted(between)}.", "Give two numbers, such as (0, '1/2').") from None
    if not lower < upper:
        raise InvalidArgument(f"the range from {lower} to {upper} is empty.", "Give the smaller end first.")
    return lower, upper


def chosen_range(model: SymbolicModel, name: str, between: Ends | None, current: Fraction | None) -> Range:
    """``between``, once it is found valid. By default it is the widest valid range, around the current value."""
    demands, meter = list(_demands(model)), Meter()
    asked = _EVERYWHERE if between is None else _read_range(between)
    if (fault := _fault(demands, *asked, meter)) is None:
        return asked
    valid = _valid_ranges(demands, meter)
    if not valid:
        raise InvalidModel(
            f"there is no range of {name} over which the model is valid: {fault}.", "Correct the formula."
        )
    around = [ends for ends in valid if current is not None and ends[0] <= Point.at(current) <= ends[1]]
    if between is None and (len(valid) == 1 or len(around) == 1):
        return (around or valid)[0]
    listed = " or ".join(f"from {lower} to {upper}" for lower, upper in valid)
    raise InvalidArgument(
        f"between {asked[0]} and {asked[1]}, {fault}.",
        f"The valid range of {name} is {listed}. Give a range within that.",
    )
