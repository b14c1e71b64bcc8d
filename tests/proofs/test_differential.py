"""Whenever a kernel function returns in Python, its translation returns the same in Lean."""

import inspect
import json
from collections import defaultdict
from importlib import import_module
from typing import get_type_hints

import pytest

from exactdp.kernel import arrays
from proofs.translate import ARRAY_FUNCTIONS, KERNEL, lean_name
from tests.proofs.array_inputs import ARRAY_INPUTS
from tests.proofs.flow_inputs import FLOW_INPUTS
from tests.proofs.inputs import Inputs
from tests.proofs.limit_inputs import LIMIT_INPUTS
from tests.proofs.twins import as_json, call_twins, with_lists

FUNCTIONS = {
    f"{lean_name(path.stem)}.{name}": function
    for path in sorted(KERNEL.glob("[a-z]*.py"))
    for name, function in inspect.getmembers(import_module(f"exactdp.kernel.{path.stem}"), inspect.isfunction)
    if function.__module__ == f"exactdp.kernel.{path.stem}" != arrays.__name__
} | {f"Py.Arrays.«{name}»": getattr(arrays, name) for name in sorted(ARRAY_FUNCTIONS)}
KEPT = 150  # of each kind of result


def examples(name):
    """Calls that return. A verdict is tried more often, and its rare acceptances are all kept."""
    function, kinds = FUNCTIONS[name], defaultdict(list)
    inputs = (ARRAY_INPUTS | FLOW_INPUTS | LIMIT_INPUTS).get(function.__module__, Inputs)(name)
    for _ in range(1500 if function.__annotations__["return"] is bool else KEPT):
        arguments = inputs.arguments(function)
        try:
            result = function(*arguments)
        except (IndexError, ValueError, ZeroDivisionError):
            continue
        *arguments, result = map(with_lists, [*arguments, result], get_type_hints(function).values())
        kinds[result is True].append((arguments, result))
    return [example for kind in kinds.values() for example in kind[:KEPT]]


@pytest.fixture(scope="module")
def results(lake, tmp_path_factory):
    """For each function, its (arguments, Python's result, Lean's result)."""
    tried = {name: examples(name) for name in FUNCTIONS}
    calls = [(name, arguments) for name in tried for arguments, _ in tried[name]]
    twins = iter(call_twins(lake, KERNEL, calls, tmp_path_factory.mktemp("twins")))
    return {name: [(arguments, result, next(twins)) for arguments, result in tried[name]] for name in tried}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_lean_agrees_with_python(results, name):
    for arguments, python, lean in results[name]:
        assert json.dumps(as_json(python), sort_keys=True) == json.dumps(lean, sort_keys=True), arguments
    assert len(results[name]) >= 50
    assert len({json.dumps(lean) for _, _, lean in results[name]}) > 1, "every input gave the same result"
