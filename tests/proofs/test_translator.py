"""Each place where Python and Lean can differ is translated faithfully, or refused."""

import re
from fractions import Fraction
from types import SimpleNamespace

import pytest
from gmpy2 import mpq, mpz

from proofs.translate import Refused, read, translate
from tests.proofs.twins import as_json, call_twins, one_file, run_lean

HEADER = """from collections.abc import Sequence
from fractions import Fraction
from math import lcm
Rational = int | Fraction
"""
OTHER = """from typing import NamedTuple
SEVEN = 7
class Pair(NamedTuple):
    left: int
    right: int
def less(i: int, j: int) -> int:
    return i - j - SEVEN
"""
GLOBALS = "from exactdp.kernel import other\nfrom exactdp.kernel.other import SEVEN\nTWO = 2\n"
PARAMETERS = "i: int, j: int, q: Rational, xs: Sequence[Rational], ns: Sequence[int], row: tuple[int, int, int]"
ARGUMENTS = [
    (-7, 2, Fraction(-6, 4), [1, Fraction(1, 2), 1], [-1, -3, 2, 0], (1, 2, 3)),
    (mpz(7), mpz(-2), mpq(6, -4), [mpq(1, 3), mpz(2), Fraction(2)], [mpz(-2)], (0, 0, 0)),
    (0, -1, 5, [Fraction(-1, 3), 2**80, -(2**80)], [], (3, 2, 1)),
]


def function(body, result="Rational", name="f"):
    """A function whose body starts on its second line."""
    return f"def {name}({PARAMETERS}) -> {result}:\n    " + body.replace("\n", "\n    ") + "\n"


def kernel_of(folder, source):
    (folder / "kernel").mkdir()
    (folder / "kernel" / "sample.py").write_text(HEADER + source, encoding="utf-8")
    (folder / "kernel" / "other.py").write_text(OTHER, encoding="utf-8")
    return folder / "kernel"


FAITHFUL = {
    "a negative index wraps": ("return [xs[n] for n in ns] if j != -1 else [xs[-1], xs[j - 2]]", "list[Rational]"),
    "literal indices": ("return (xs[0], xs[1], xs[2], row[0], (i, q)[1])", "tuple[" + "Rational, " * 5 + "]"),
    "an int is no Nat": ("one = 1\nless = one - 2\nreturn [q * less, len(ns) - 9, i - j]", "list[Rational]"),
    "literals are no Nats": ("return 1 - 2 < 0", "bool"),
    "floor division rounds down": ("return [i // j, -i // j, i // -j]", "list[int]"),
    "an int stays an int beside a fraction": ("return q * (i // j) + i * j", "Rational"),
    "lowest terms": ("return (q.numerator, q.denominator)", "tuple[int, int]"),
    "lcm has no sign": ("return lcm(i, j)", "int"),
    "zip truncates": ("return [x * n for x, n in zip(xs, ns)]", "list[Rational]"),
    "max and min among equals": ("return (max(xs), min(xs))", "tuple[Rational, Rational]"),
    "a negative range is empty": ("return [k for k in range(i)]", "list[int]"),
    "nothing": ("return all(n > 5 for n in ns) and not any(n > 5 for n in ns) and sum(q for _ in ns) == 0", "bool"),
    "and skips what would raise": ("return len(ns) > 0 and ns[0] < -1 or j == -1 or ns[3] == 0", "bool"),
    "chained comparisons": ("return [i < j <= 2, i != j == -2, 0 in ns]", "list[bool]"),
    "abs": ("return abs(q) - abs(i)", "Rational"),
    "assignment is simultaneous": ("i, j = j, i - j\nreturn (i, j)", "tuple[int, int]"),
    "a loop with two totals": ("for n in ns:\n    k = i * n\n    i += j\n    j = k - i\nreturn i * 100 + j", "int"),
    "loops nest": (
        "for n in ns:\n    k = 1\n    for m in ns:\n        k += m * i\n        i += n\n    j += k\nreturn i * j",
        "int",
    ),
    "an inner loop may change the outer one's name": (
        "for n in ns:\n    for m in ns:\n        n += m\n    j += n\nreturn j",
        "int",
    ),
    "clauses nest": ("return [n * k for n in ns if n != 2 for k in range(-n) if k > 0]", "list[int]"),
    "a tuple of a sequence": ("return [n + len(tuple(xs)) for n in tuple([k * i for k in ns])]", "list[int]"),
    "a star joins sequences": ("return [*xs, 0, *[q * x for x in xs], q]", "list[Rational]"),
    "a constant is an int": ("return [TWO - SEVEN, q * other.SEVEN, xs[TWO], i // TWO]", "list[Rational]"),
    "constants compare": ("return [j == TWO, i in [TWO, other.SEVEN]]", "list[bool]"),
    "a module's function": ("less = other.less(i, j)\nreturn other.less(less, TWO)", "int"),
    "a module's class": ("pair: other.Pair = other.Pair(i, j)\nreturn pair.left - pair.right", "int"),
    "an early return": ("if i < 0:\n    k = j\n    return k\nreturn i", "int"),
}


@pytest.fixture(scope="module")
def faithful(lake, tmp_path_factory):
    """For each case, Python's results and Lean's."""
    folder, names = tmp_path_factory.mktemp("faithful"), {case: f"f{k}" for k, case in enumerate(FAITHFUL)}
    source = "".join(function(*FAITHFUL[case], name) for case, name in names.items())
    other = {}
    exec(OTHER, other)
    python = {"other": SimpleNamespace(**other), "SEVEN": other["SEVEN"], "TWO": 2}
    exec(HEADER + source, python)
    calls = [(f"Kernel.Sample.{name}", arguments) for name in names.values() for arguments in ARGUMENTS]
    lean = iter(call_twins(lake, kernel_of(folder, GLOBALS + source), calls, folder))
    return {case: [(as_json(python[name](*each)), next(lean)) for each in ARGUMENTS] for case, name in names.items()}


@pytest.mark.parametrize("case", FAITHFUL)
def test_translation_is_faithful(faithful, case):
    for python, lean in faithful[case]:
        assert python == lean


ILL_TYPED = {
    "or returns an operand": ("return i or j", "int"),
    "and returns an operand": ("return q and j > 0", "bool"),
    "a number as a condition": ("return 1 if i else 0", "int"),
    "a list as a condition": ("return not xs", "bool"),
    "all of numbers": ("return all(ns)", "bool"),
    "a bool as a number": ("return (i > 0) + 1", "int"),
    "a list may not equal a tuple": ("return ns == [1]", "bool"),
    "+= would change the caller's list": ("ns += [1]\nreturn i", "int"),
    "joining lists": ("return len(ns + ns)", "int"),
    "joining lists of fractions": ("return len(xs + xs)", "int"),
    "joining tuples": ("return (row + row)[0]", "int"),
    "repeating a list": ("return len(i * ns)", "int"),
    "repeating a list from the right": ("return len(ns * i)", "int"),
    "the middle of a triple": ("return row[1]", "tuple[int, int]"),
    "a triple as a sequence": ("return len(tuple(row))", "int"),
    "a star before a triple": ("return [i, *row]", "list[int]"),
    "a tuple as a sequence": ("return row[i]", "int"),
    "a fraction as an index": ("return xs[q]", "Rational"),
    "floor division of a fraction": ("return q // 2", "Rational"),
    "a fraction as an int": ("return q", "int"),
    "a constant as a condition": ("return 1 if TWO else 0", "int"),
    "calling a constant": ("return other.SEVEN(i)", "int"),
}


@pytest.fixture(scope="module")
def rejected(lake, tmp_path_factory):
    """The cases in whose translation Lean finds an error."""
    folder, cases = tmp_path_factory.mktemp("ill_typed"), ["well typed", *ILL_TYPED]
    bodies = [("return i", "int"), *ILL_TYPED.values()]
    functions = "".join(function(*body, f"f{k}") for k, body in enumerate(bodies))
    source = one_file(kernel_of(folder, GLOBALS + functions))
    lines = re.findall(r"Twins\.lean:(\d+):\d+: error", run_lean(lake, source, folder).stdout)
    before = ["\n".join(source.splitlines()[: int(line)]) for line in lines]
    return {cases[int(re.findall(r"^def f(\d+)", text, re.MULTILINE)[-1])] for text in before}


@pytest.mark.parametrize("case", ILL_TYPED)
def test_lean_rejects_what_python_would_coerce(rejected, case):
    assert case in rejected
    assert "well typed" not in rejected


@pytest.mark.parametrize(
    "body",
    [
        "return i / j",
        "return 0.5",
        "return i % j",
        "return i ** j",
        "return 'text'",
        "return None",
        "return (i,)",
        "return xs[1:]",
        "return i is j",
        "return q.real",
        "return float(q)",
        "return sorted(xs)",
        "return max(i, j)",
        "return max(xs, key=abs)",
        "return sum(xs, 1)",
        "return range(i, j)",
        "return lcm(*ns)",
        "return zip(xs, ns)",
        "return (x for x in xs)",
        "return [x for x, _, _ in zip(xs, ns, ns)]",
        "return [_ for _ in xs]",
        "return [i for i in ns]",
        "return [n for n in ns for n in ns]",
        "return [n for n, n in zip(ns, ns)]",
        "return [k := n for n in ns]",
        "return f(i, j, q, xs, ns, row)",
        "return unknown",
        "return lambda: i",
        "return",
        "sum = 1\nreturn sum",
        "lcm = 1\nreturn lcm",
        "Py = 1\nreturn Py",
        "i = j = 0\nreturn i",
        "xs[0] = 1\nreturn i",
        "xs.append(1)\nreturn i",
        "q /= 2\nreturn q",
        "assert i > 0\nreturn i",
        "global k\nreturn i",
        "while i > 0:\n    i -= 1\nreturn i",
        "for i in ns:\n    j += i\nreturn i",
        "for n in ns:\n    j += n\nelse:\n    j = 0\nreturn j",
        "if i > 0:\n    j = 0\nreturn j",
        "if i > 0:\n    return 1\nelse:\n    return 2",
        "try:\n    return xs[i]\nexcept IndexError:\n    return 0",
        "return i\nreturn j",
    ],
)
def test_a_body_outside_the_subset_is_refused_with_its_line(tmp_path, body):
    with pytest.raises(Refused, match=r"sample\.py:6: "):
        read(kernel_of(tmp_path, function(body)))


@pytest.mark.parametrize(
    ("source", "line"),
    [
        (function("for n in ns:\n    j += n\nreturn n"), 8),
        (function("for n in ns:\n    k = n\n    j += k\nreturn k"), 9),
        (function("for n in ns:\n    for m in ns:\n        j += m\n    j += m\nreturn j"), 9),
        (function("for n in ns:\n    for n in ns:\n        j += n\nreturn j"), 7),
        (function("for n in ns:\n    break\nreturn j"), 7),
        (function("for n in ns:\n    return n\nreturn j"), 7),
        (function("k = 1"), 5),
        (function("return 1", "float"), 5),
        (function("return 1", name="max"), 5),
        (function("return 1") + function("return 2"), 7),
        ("@cache\n" + function("return 1"), 6),
        ("def f(len: int) -> int:\n    return 1", 5),
        ("def f(i) -> int:\n    return 1", 5),
        ("def f(i: int):\n    return 1", 5),
        ("def f(i: int = 0) -> int:\n    return 1", 5),
        ("def f(*i: int) -> int:\n    return 1", 5),
        ("import math", 5),
        ("from math import gcd", 5),
        ("from math import gcd as lcm", 5),
        ("from numpy import sum", 5),
        ("from .model import Model", 5),
        ("from exactdp.model import MDP", 5),
        ("from exactdp.kernel.missing import f", 5),
        ("from exactdp.kernel.sample import f", 5),
        ("from exactdp.kernel import missing", 5),
        ("from exactdp.kernel import sample", 5),
        ("from exactdp.kernel import arrays", 5),
        ("from exactdp.kernel import other as another", 5),
        ("from exactdp import kernel", 5),
        ("LIMIT = 0.5", 5),
        ("LIMIT = True", 5),
        ("LIMIT = -1", 5),
        ("LIMIT = 1 + 2", 5),
        ("LIMIT: int = 3", 5),
        ("limit = 3", 5),
        ("LOW = HIGH = 3", 5),
        (GLOBALS + "TWO = 3", 8),
        (GLOBALS + "SEVEN = 8", 8),
        (GLOBALS + "other.SEVEN = 8", 8),
        (GLOBALS + "def f(other: int) -> int:\n    return 1", 8),
        (GLOBALS + function("return 1", name="other"), 8),
        (function("return TWO") + GLOBALS, 6),
        *[
            (GLOBALS + function(body), 9)
            for body in [
                "TWO = 3\nreturn TWO",
                "TWO += 1\nreturn TWO",
                "other = 1\nreturn other",
                "return [other for other in ns]",
                "return other",
                "return other.less",
                "return other.left",
                "return other.EIGHT",
                "return other.missing(i)",
                "return other.less(i, j=j)",
                "return less(i, j)",
            ]
        ],
        ("print(1)", 5),
        ("class Point:\n    x: int", 5),
        ("from typing import NamedTuple\nclass Point(NamedTuple):\n    x: int = 0", 7),
        ("from typing import NamedTuple\nclass Point(NamedTuple):\n    def x(self): ...", 7),
    ],
)
def test_a_module_outside_the_subset_is_refused_with_its_line(tmp_path, source, line):
    with pytest.raises(Refused, match=rf"sample\.py:{line}: "):
        read(kernel_of(tmp_path, source))


def test_the_package_itself_may_run_no_code(tmp_path):
    kernel = kernel_of(tmp_path, "")
    (kernel / "__init__.py").write_text("import builtins\nbuiltins.all = any")
    with pytest.raises(Refused, match="only a docstring"):
        read(kernel)


def test_no_stale_translation_is_left(tmp_path):
    kernel = kernel_of(tmp_path, function("return 41"))
    translate(kernel, tmp_path)
    (tmp_path / "Kernel" / "Removed.lean").touch()
    (kernel / "other.py").unlink()
    (kernel / "sample.py").write_text(HEADER + function("return 42"))
    translate(kernel, tmp_path)
    (only,) = (tmp_path / "Kernel").iterdir()
    assert "42" in only.read_text(encoding="utf-8")
