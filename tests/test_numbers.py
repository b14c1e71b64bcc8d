"""What written numbers mean, and how long ones are printed."""

import math
import sys
from decimal import Decimal, localcontext
from fractions import Fraction as F

import numpy as np
import pytest
import sympy
from gmpy2 import mpq, mpz
from hypothesis import given
from hypothesis import strategies as st

from exactdp import ExactDPError, InvalidArgument, InvalidModel, TooLarge
from exactdp.numbers import abbreviated, for_kernel, parse_number, read_formula, read_number, to_decimal, to_text


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *[(text, F(3, 5)) for text in ("0.6", "3/5", "60%", "6e-1", ".6", "+0.60", " 3 / 5 ", "6E-01", "60 %")],
        ("−6", -6),
        ("6e−1", F(3, 5)),
        ("010", 10),
        ("0.333", F(333, 1000)),
        ("0.3333333333333333", F(3333333333333333, 10**16)),
        ("0.1000000000000000000000001", F(10**24 + 1, 10**25)),
        ("1e400", 10**400),
        ("1e-400", F(1, 10**400)),
    ],
    ids=lambda x: x if isinstance(x, str) else "",
)
def test_text_is_exact_as_typed(text, value):
    assert read_number(text) == value == read_formula(text)


@pytest.mark.parametrize(
    ("x", "value"),
    [
        (0.1, F(1, 10)),
        (1 - 0.9, F(1, 10)),
        (0.1 + 0.2, F(3, 10)),
        (0.3333333333333333, F(1, 3)),
        (0.33333333333333337, F(1, 3)),
        (-2 / 7, F(-2, 7)),
        (0.900000000001, F(900000000001, 10**12)),
        (0.333, F(333, 1000)),
        (1e-20, F(1, 10**20)),
        (5e-324, F(5, 10**324)),
        (1e300, 10**300),
        (-0.0, 0),
        (math.pi, F("3.141592653589793")),
        (np.float32(0.6223), F(6223, 10000)),
        (np.float32(1 / 3), F(1, 3)),
        (np.float64(1 - 0.9), F(1, 10)),
        (np.array(0.1, dtype=np.float32), F(1, 10)),
        (F(0.1), F(3602879701896397, 2**55)),
    ],
    ids=lambda x: str(x)[:25],
)
def test_a_float_is_the_number_its_author_meant(x, value):
    assert read_number(x) == value


@given(st.integers(-9999, 9999), st.integers(1, 9999))
def test_a_simple_fraction_survives_a_float(top, bottom):
    assert read_number(top / bottom) == F(top, bottom)


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_a_float_moves_by_a_few_units_at_most(x):
    assert abs(read_number(x) - F(x)) <= 9 * F(math.ulp(x)) and (read_number(x) == 0) == (x == 0)


@pytest.mark.parametrize("x", [np.int64(3), np.uint8(3), mpz(3), mpq(3), Decimal("3.0"), sympy.Integer(3), 3.0, "3"])
def test_a_users_fraction_holds_python_integers(x):
    number = read_formula(x)
    assert (type(number), type(number.numerator), type(number.denominator), number) == (F, int, int, 3)


@pytest.mark.parametrize("x", [math.nan, math.inf, np.float32("nan"), Decimal("NaN"), "nan", "", "1/0", None, 1j, [1]])
def test_what_is_no_finite_number_is_refused(x):
    for read in (read_number, read_formula):
        with pytest.raises(InvalidModel):
            read(x)


@pytest.mark.parametrize("stray", [0.5, np.int64(1), F(np.int64(1), np.int64(3)), Decimal(1)])
def test_only_exact_types_enter_the_kernel(stray):
    assert for_kernel([1, F(1, 2), mpz(1), mpq(1, 2)]) == (1, F(1, 2), 1, F(1, 2))
    with pytest.raises(InvalidArgument, match="the kernel can't check"):
        for_kernel([1, stray])


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1 - 10**-30", 1 - F(1, 10**30)),
        ("-2**2", -4),
        ("2**3**2", 512),
        ("2^-1", F(1, 2)),
        ("1/2/4", F(1, 8)),
        ("1 - 2 - 3", -4),
        ("2 + 3 × (1 − 50%)", F(7, 2)),
        ("(1 - p)**2 / p", F(4, 3)),
    ],
)
def test_arithmetic_has_the_usual_precedence(text, value):
    formula = read_formula(text)
    assert (formula if isinstance(formula, F) else formula.evaluate({"p": F(1, 3)})) == value


@pytest.mark.parametrize(
    "text", ["__import__('os')", "p.real", "2 p", "(1", "1)", "2**p", "2**0.5", "1 +", "0x10", "1,5"]
)
def test_expressions_are_never_code(text):
    with pytest.raises(InvalidModel, match="is not a number"):
        read_formula(text)


@pytest.mark.parametrize(
    "text",
    ["1e999999999", "9**9**9", "(9**9999)**9999", "p**10**9", "(" * 99 + "1" + ")" * 99, "1+" * 999, "9" * 2_000_000],
    ids=lambda text: text[:15],
)
def test_input_past_a_limit_is_refused_and_quoted(text):
    with pytest.raises(TooLarge, match="limit") as refusal:
        read_formula(text)
    assert text[:7] in str(refusal.value) and len(str(refusal.value)) < 200


@given(st.text("0123456789.eE+-*/^()%p −", max_size=12))
def test_the_parser_raises_only_its_own_errors(text):
    try:
        formula = read_formula(text)
    except ExactDPError as error:
        assert str(error).endswith(".")
    else:
        assert read_formula(to_text(formula) if isinstance(formula, F) else str(formula)) == formula


def test_long_numbers_are_printed_and_read_without_changing_the_interpreter():
    limit, x = sys.get_int_max_str_digits(), F(-(10**100_000), 10**50_000 - 1)
    assert to_text(x) == "-1" + "0" * 100_000 + "/" + "9" * 50_000
    assert parse_number(to_text(x)) == x
    assert abbreviated(x) == "-100000…(100,001 digits)/999999…(50,000 digits)"
    assert to_decimal(x) == "-1e+50000"
    assert sys.get_int_max_str_digits() == limit


@given(st.fractions(-(10**5), 10**5), st.integers(-40, 0), st.integers(6, 20))
def test_decimals_are_correctly_rounded(x, power, digits):
    x *= F(10) ** power
    with localcontext(prec=digits, rounding="ROUND_HALF_UP"):
        assert Decimal(to_decimal(x, digits)) == Decimal(x.numerator) / Decimal(x.denominator)
