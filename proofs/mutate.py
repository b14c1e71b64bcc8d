"""Change each comparison, bound and operator of the kernel in turn, and report the mutants that Lean still proves.

``python -m proofs.mutate [MODULE ...]`` works in a temporary copy, and fails if any mutant survives.
"""

import argparse
import ast
import copy
import json
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from functools import cache
from itertools import chain
from pathlib import Path
from subprocess import PIPE, Popen
from typing import NamedTuple

from proofs.build import Unproved, imports, lean_modules, prove
from proofs.toolchain import get_lake
from proofs.translate import BUILTINS, KERNEL, PROOFS, Refused, lean_name, translate

RELATIONS: dict[type[ast.cmpop], list[ast.cmpop]] = {
    ast.Lt: [ast.LtE()],
    ast.LtE: [ast.Lt()],
    ast.Gt: [ast.GtE()],
    ast.GtE: [ast.Gt()],
    ast.Eq: [ast.LtE(), ast.GtE()],
    ast.NotEq: [ast.Lt(), ast.Gt()],
    ast.In: [],
}
OPERATORS = {ast.Add: ast.Sub(), ast.Sub: ast.Add(), ast.Mult: ast.Add(), ast.FloorDiv: ast.Mult()}
OPPOSITES = {"all": "any", "any": "all", "max": "min", "min": "max", "plus": "minus", "minus": "plus"}
SIDES = {"low": "high", "high": "low"}


class Mutant(NamedTuple):
    function: str
    change: str  # the line, and the code before and after
    source: str


def variants(node: ast.AST) -> Iterator[ast.AST]:
    """What may stand in the node's place."""
    match node:
        case ast.Compare(ast.Call(ast.Name("len")), [ast.Eq()], [ast.Constant(0)]):
            yield ast.Constant(True)  # for a length, `>= 0` is this mutant again, and `<= 0` is no change
        case ast.Compare(_, [ast.Eq()], [ast.Name(name) | ast.Attribute(_, name)]) if name.isupper():
            yield from (ast.Constant(True), ast.Constant(False))  # a constant names a case, and cases have no order
        case ast.Compare(left, relations, rights):
            links = [ast.Compare(a, [relation], [b]) for relation, a, b in zip(relations, [left, *rights], rights)]
            for i, link in enumerate(links):
                others = [ast.Compare(link.left, [other], link.comparators) for other in RELATIONS[type(relations[i])]]
                for changed in (ast.Constant(True), *others):
                    yield ast.BoolOp(ast.And(), [*links[:i], changed, *links[i + 1 :]]) if len(links) > 1 else changed
        case ast.BoolOp(connective, operands):
            yield ast.BoolOp(ast.Or() if isinstance(connective, ast.And) else ast.And(), operands)
            for i, operand in enumerate(operands):
                if not (isinstance(operand, ast.Compare) and isinstance(connective, ast.And)):
                    yield ast.BoolOp(connective, operands[:i] + operands[i + 1 :])
        case ast.BinOp(left, operator, right):
            yield ast.BinOp(left, OPERATORS[type(operator)], right)
        case ast.AugAssign(target, operator, value):
            yield ast.AugAssign(target, OPERATORS[type(operator)], value)
        case ast.UnaryOp(_, operand) | ast.Call(ast.Name("abs"), [operand]):
            yield operand
        case ast.IfExp(test, yes, no):
            yield ast.IfExp(test, no, yes)
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value)):
            yield ast.Constant(value - 1 if value else 1)
        case ast.Call(ast.Name("range") as function, [end]):
            yield ast.Call(function, [ast.BinOp(end, ast.Sub(), ast.Constant(1))], [])
        case ast.Name(name) if name in OPPOSITES:
            yield ast.Name(OPPOSITES[name])
        case ast.Attribute(whole, side) if side in SIDES:
            yield ast.Attribute(whole, SIDES[side])


def mutants(source: str) -> Iterator[Mutant]:
    tree = ast.parse(source)
    known = {*BUILTINS, *(node.name for node in ast.walk(tree) if isinstance(node, ast.alias))}
    for function in (node for node in tree.body if isinstance(node, ast.FunctionDef)):
        for node in (node for statement in function.body for node in ast.walk(statement)):
            for variant in variants(node):
                if isinstance(node, ast.Name) and isinstance(variant, ast.Name) and variant.id not in known:
                    continue
                assert isinstance(node, ast.expr | ast.stmt)
                changed = copy.deepcopy(tree, {id(node): variant})  # the memo stands the variant in for the node
                change = f"{node.lineno}: `{ast.unparse(node)}` to `{ast.unparse(variant)}`"
                yield Mutant(function.name, change, ast.unparse(changed))


def dependents(project: Path, module: str, function: str) -> list[Path]:
    """The Lean files that depend on ``module``, each after its imports. Those that name the function come early."""
    files = lean_modules(project)

    @cache
    def needs(name: str) -> frozenset[str]:
        return frozenset([name]).union(*(needs(other) for other in imports(files[name]) if other in files))

    def rank(name: str) -> tuple[bool, int]:
        mentions = re.search(rf"\b{function}\b", files[name].read_text(encoding="utf-8"))
        return (mentions is None or name.startswith(("Kernel.", "Spec.")), len(needs(name) & affected))

    affected = {name for name in files if module in needs(name)}
    order = (sorted(needs(name) & affected, key=lambda other: len(needs(other))) for name in sorted(affected, key=rank))
    return [files[name] for name in dict.fromkeys(chain.from_iterable(order))]


def builds(lake: Path, project: Path, file: Path) -> bool:
    """Build one file. Lake would go on after the first error, often until a tactic times out. A warning is no error."""
    built = project / ".lake" / "build" / "lib" / "lean"
    output = built / file.relative_to(project).with_suffix(".olean")
    command = [str(lake.with_name("lean")), "--json", "-DautoImplicit=false", str(file), "-o", str(output)]
    with Popen(command, cwd=project, env=os.environ | {"LEAN_PATH": str(built)}, stdout=PIPE) as lean:
        if any(json.loads(line)["severity"] == "error" for line in lean.stdout or ()):
            lean.kill()
    return lean.returncode == 0


def survives(lake: Path, kernel: Path, project: Path, stem: str, mutant: Mutant) -> bool:
    """Do the proofs still build?"""
    (kernel / f"{stem}.py").write_text(mutant.source, encoding="utf-8")
    translate(kernel, project)
    return all(builds(lake, project, file) for file in dependents(project, lean_name(stem), mutant.function))


def main() -> int:
    stems = sorted(path.stem for path in KERNEL.glob("[a-z]*.py") if path.stem != "arrays")
    parser = argparse.ArgumentParser(prog="python -m proofs.mutate", description=__doc__)
    parser.add_argument("modules", nargs="*", metavar="MODULE", help=f"any of {', '.join(stems)}; by default, all")
    chosen = parser.parse_args().modules or stems
    if unknown := set(chosen) - set(stems):
        parser.error(f"the kernel has no module {min(unknown)}. Choose from {', '.join(stems)}.")
    lake, survivors = get_lake(), 0
    with tempfile.TemporaryDirectory() as folder:
        kernel, project = (
            shutil.copytree(KERNEL, Path(folder, "kernel")),
            shutil.copytree(PROOFS, Path(folder, "proofs")),
        )
        prove(lake, kernel, project)
        for stem in chosen:
            source = (kernel / f"{stem}.py").read_text(encoding="utf-8")
            tried, left = list(mutants(source)), 0
            for mutant in tried:
                if survives(lake, kernel, project, stem, mutant):
                    print(f"survived: {stem}.py:{mutant.change}", flush=True)
                    left += 1
            if not survives(lake, kernel, project, stem, Mutant("", "none", source)):  # which also restores the build
                raise Unproved(f"{stem}.py fails to build even unchanged, so every mutant would seem to be caught.")
            print(f"{stem}.py: {len(tried) - left} of {len(tried)} mutants fail to build", flush=True)
            survivors += left
    return 1 if survivors else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (Refused, Unproved) as error:
        sys.exit(str(error))
