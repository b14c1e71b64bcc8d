"""What stands between a model's formulas, the kernel's check of a piece, and the closed forms that are shown."""

from fractions import Fraction as F

import pytest
import sympy

import exactdp
from exactdp import END, MDP, InvalidArgument, Rejected, sensitivity
from exactdp.kernel.pieces import Loss, Piece
from exactdp.kernel.polynomials import Cover, is_positive
from exactdp.symbolic import results
from exactdp.symbolic.export import factored
from exactdp.trusted.pieces import ProvedPiece, Varying

UNIT = Cover((0, 1), (), (1, 1))


def _varying(*rewards):
    """One state, each of whose actions pays and ends."""
    table = {"s": {a: (reward, {END: 1}) for a, reward in enumerate(rewards)}}
    numbered = (mdp := MDP(table, "1/2", parameters={"x": None, "c": "3/7"})).numbered
    return Varying(numbered.flat, numbered.numbers, mdp.discount, False, "x", mdp.parameters)


def _claim(top, bottom):
    return Piece((0, 1), (1, 1), [0, 0], [top, []], bottom, UNIT, [Loss((), (), UNIT)], [[0, 0]])


@pytest.mark.parametrize(
    ("formula", "top", "bottom"),
    [
        ("c - x/2", [-7, 6], [14]),
        ("(1 + x)**-2 * x**3", [1, 0, 0, 0], [1, 2, 1]),
        ("1/(1 + x) - x/(2 + x)", [-1, 0, 2], [1, 3, 2]),
        ("x**0 + (x + 1)/(x + 2)/(1/3)", [4, 5], [1, 2]),
    ],
)
def test_formulas_are_multiplied_out(formula, top, bottom):
    model = _varying(formula)
    assert ProvedPiece(model, _claim(top, bottom)).between == (0, 1)
    with pytest.raises(Rejected):
        ProvedPiece(model, _claim([*top[:-1], top[-1] + 1], bottom))


def test_another_action_must_lose_all_the_way():
    assert ProvedPiece(_varying(1, "x"), _claim([1], [1])).values_at(F(1, 3)) == [1, 0]
    with pytest.raises(Rejected):
        ProvedPiece(_varying(1, "1.001 * x"), _claim([1], [1]))


def test_no_float_reaches_the_kernel():
    with pytest.raises(InvalidArgument, match="can't check a float"):
        ProvedPiece(_varying("x"), _claim([1.0, 0], [1]))


@pytest.mark.parametrize("low", [(0, 1), (1, 4), (-1, 4)])
def test_a_narrow_dip_is_seen(low):
    """(2t − 1)² ± 1/1000 has its least value in the middle of a segment."""
    whole, halves = Cover(low, (), (1, 1)), Cover(low, [(1, 2)], (1, 1))
    assert is_positive([4000, -4000, 1001], halves, low, (1, 1))
    assert not any(is_positive([4000, -4000, 999], cover, low, (1, 1)) for cover in (whole, halves))


def test_a_parameter_below_the_line():
    """Serving at the rate k ends the wait with the chance k/(k + x), so c a step comes to 2c(k + x)/(2k + x)."""
    x = sympy.Symbol("x")
    wait = {k: (cost, {"s": x / (k + x), END: k / (k + x)}) for k, cost in ((1, 4), (2, 5))}
    result = sensitivity(MDP({"s": wait}, "1/2", minimize=True), x, (0, 10))
    assert [piece.proved_between for piece in result.pieces] == [(0, 10)]
    assert sympy.cancel(result.pieces[0].values["s"] - 8 * (x + 1) / (x + 2)) == 0


def test_a_division_by_zero_that_would_cancel():
    """In a reward, the kernel passes over that one point. In the discount, it ends the range."""
    model = MDP({"s": {"a": ("x*(7*x - 1)/(7*x - 1)", {END: 1}), "b": (1, {END: 1})}}, "1/2", parameters={"x": None})
    assert sensitivity(model, "x", ("-0.9", 2)).breakpoints == [1]
    with pytest.raises(InvalidArgument, match="the discount divides by zero at 0"):
        sensitivity(model.replace(discount="x/(2*x)"), "x", ("-0.9", 2))


def test_wrong_factors_are_not_shown(monkeypatch):
    monkeypatch.setattr(results, "factored", lambda f: factored(f + f))
    with pytest.raises(AssertionError, match="differs from the one that was checked"):
        dict(exactdp.blackwell(exactdp.example("robot")).values)
