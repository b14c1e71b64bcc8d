"""What the kernel reads can't be altered, and the docs list the files that hand it over."""

import ast
import inspect
from array import array
from contextlib import suppress
from dataclasses import is_dataclass
from importlib import import_module

import numpy as np
import pytest

from exactdp import MDP, from_arrays, from_rates, solve
from exactdp.criteria import read_question
from exactdp.kernel.scaling import scale_model
from exactdp.model.numbered import Numbered
from exactdp.trusted.answers import Answer
from proofs.trusted import PAGE, listed, measured
from tests.criteria.test_conformance import CASES
from tests.test_layers import FILES, ROOT, imports

REFUSALS = (AttributeError, TypeError, ValueError)


def vandalise(thing, seen):
    """Try to change all that a search can reach by public names, as one with a fault might."""
    if id(thing) in seen:
        return
    seen[id(thing)] = thing
    if isinstance(thing, MDP | Numbered) or is_dataclass(thing):
        names = [name for name in object.__dir__(thing) if not name.startswith("_")]
        parts = [getattr(thing, name, None) for name in names]
        for name in names:
            with suppress(*REFUSALS):
                setattr(thing, name, None)
        if isinstance(thing, Numbered):
            parts += [thing.draft(), thing.all_rows.chances(52), thing.all_rows.rewards(9)]
    elif hasattr(thing, "items"):
        parts = list(thing.values())
    else:
        parts = list(thing) if isinstance(thing, list | tuple) else []
    for part in [*parts, *(getattr(thing, name, None) for name in ("data", "indices", "columns", "starts", "weights"))]:
        vandalise(part, seen)
    with suppress(*REFUSALS):
        thing.clear()
    if isinstance(thing, np.ndarray | memoryview | array) and len(thing):
        with suppress(*REFUSALS):
            thing.setflags(write=True)
        with suppress(*REFUSALS):
            thing[-1] += 1


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_a_search_cannot_alter_what_the_kernel_reads(case, monkeypatch):
    kind = type(read_question(case.mdp, **case.question))
    honest = kind.search

    def planted(self, model, *rest):
        candidates = list(honest(self, model, *rest))
        vandalise((self, model), {})
        return iter(candidates)

    monkeypatch.setattr(kind, "search", planted)
    assert solve(case.mdp, **case.question).values["in"] == case.value


@pytest.mark.parametrize(
    "make",
    [
        lambda: from_arrays(np.array([[0.25, 0.75], [0.5, 0.5]]), np.array([1.5, 2.0])),
        lambda: from_rates({0: {0: (1, {0: (2, 3)}, 4)}}, rewards={"more": {0: 5}}),
    ],
)
def test_nor_what_the_kernel_will_read_later(make):
    def readings(mdp):
        model = mdp.numbered
        matrix = model.all_rows.chances(52).matrix
        arrays = (*model.all_rows.rewards(9), matrix.weights, matrix.columns, matrix.starts)
        return model.scaled, model.kernel_model, model.durations, model.rates, [x.tolist() for x in arrays]

    vandalise(mdp := make(), {})
    assert readings(mdp) == readings(make()) and mdp == make()


def test_the_kernel_is_handed_a_real_sequence(monkeypatch):
    handed = []
    monkeypatch.setattr("exactdp.trusted.flat.scale_model", lambda model: handed.append(model) or scale_model(model))
    assert CASES["total"].mdp.numbered.scaled.valid

    def plain(actions):
        return [[(p.numerator, p.denominator, t, r.numerator) for p, t, r in action] for action in actions]

    (model,) = handed
    by_index = [plain(model[s]) for s in range(len(model))]
    assert list(map(plain, model)) == list(map(plain, model)) == by_index
    assert by_index[1:] == [[[(1, 1, 3, 8)]], [], []]


def test_a_policy_that_was_not_checked_is_never_handed_out():
    best = solve(MDP({"s": {"poor": (0, {"s": 1}), "rich": (1, {"s": 1})}}, "1/2"))
    assert Answer(best.posed, best.claim._replace(policies=[[1], [0]])).policy == {"s": "rich"}


def test_the_docs_list_every_trusted_file():
    page = PAGE.read_text(encoding="utf-8")
    assert page == measured(page), "run python -m proofs.trusted"
    assert {path for row in listed(page).values() for path in row} >= set((ROOT / "trusted").glob("[a-z]*.py"))


def test_an_optimum_needs_only_the_files_listed_for_it():
    files = next(iter(listed(PAGE.read_text(encoding="utf-8")).values()))
    needed = {parts[2] for path in files for parts in imports(path) if parts[:2] == ["exactdp", "trusted"]}
    assert needed - {path.stem for path in files} == {"floats", "rounding"}  # which flat.py loads only for bounds


def outside():
    """Each module that is neither proved nor trusted."""
    names = (path.relative_to(ROOT).with_suffix("").parts for path in FILES)
    return [import_module(".".join(["exactdp", *x])) for x in names if x[0] not in ("kernel", "trusted", "__main__")]


def is_from(thing, package):
    return getattr(thing, "__module__", "").startswith(f"exactdp.{package}.")


def test_only_searches_and_explanations_call_the_kernel_from_outside():
    def calls_the_kernel(module):
        nodes = ast.walk(ast.parse(inspect.getsource(module)))
        pairs = [(x.value.id, x.attr) for x in nodes if isinstance(x, ast.Attribute) and isinstance(x.value, ast.Name)]
        used = [*vars(module).values(), *(getattr(vars(module).get(owner), name, None) for owner, name in pairs)]
        return any(inspect.isfunction(thing) and is_from(thing, "kernel") for thing in used)

    callers = {module.__name__.removeprefix("exactdp.") for module in filter(calls_the_kernel, outside())}
    searches = {"bounds.claims", "chains.classes", "chains.occupancy", "constraints.oracles", "constraints.setting"}
    explanations = {"criteria.claims", "chains.variance", "constraints.programme"}
    others = {name for name in callers if not name.startswith(("engine.", "checks."))}
    assert others == searches | explanations | {"symbolic.ranges"}


def test_no_other_class_replaces_a_trusted_method():
    classes = {x for module in outside() for x in vars(module).values() if inspect.isclass(x)}
    heirs = [x for x in classes if not is_from(x, "trusted") and any(is_from(base, "trusted") for base in x.__mro__)]
    replaced = {
        name
        for heir in heirs
        for base in heir.__mro__
        for name, method in vars(base).items()
        if is_from(base, "trusted") and hasattr(method, "__get__") and not name.startswith("__")
        if inspect.getattr_static(heir, name) is not method
    }
    assert replaced == {"mapping", "read_rows"}  # the two that a stored model leaves to be filled in
