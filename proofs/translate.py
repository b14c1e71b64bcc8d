"""Translate ``exactdp/kernel`` into Lean, so that whenever a Python function returns, its twin returns the same value.

This file, ``Py.lean`` and ``kernel/arrays.py`` are trusted. Syntax outside the subset is refused here, with its line.
Types are left to Lean, where ``int`` is ``Int``, ``int | Fraction`` is ``Rat`` and a condition must be a ``Bool``.
"""

import ast
import builtins
import re
from pathlib import Path

PROOFS = Path(__file__).parent
KERNEL = PROOFS.parent / "exactdp" / "kernel"

BUILTINS = {name: f"Py.{name}" for name in ("abs", "all", "any", "len", "max", "min", "range", "sum")}
LIBRARY = {"collections.abc.Sequence", "fractions.Fraction", "math.lcm", "typing.NamedTuple"}
# What the kernel may import from its one trusted module. Py.lean has the twins, and the fields of a Matrix.
ARRAYS = "exactdp.kernel.arrays"
ARRAY_FUNCTIONS = {"affine", "at_most", "magnitude", "maxima", "minus", "plus", "product", "take", "where"}
ARRAY_FUNCTIONS |= {"length", "positions"}
MATRIX_FIELDS = {"columns", "starts", "unit"}
# Subtraction is written with a negation, which Nat lacks, so Lean never truncates a difference of literals.
ARITHMETIC = {ast.Add: "({} + {})", ast.Sub: "({} + -{})", ast.Mult: "({} * {})", ast.FloorDiv: "(Py.floordiv {} {})"}
COMPARISONS = {
    ast.Eq: "(binrel% Py.eq {} {})",
    ast.NotEq: "(!(binrel% Py.eq {} {}))",
    ast.Lt: "(Decidable.decide ({} < {}))",
    ast.LtE: "(Decidable.decide ({} ≤ {}))",
    ast.Gt: "(Decidable.decide ({} > {}))",
    ast.GtE: "(Decidable.decide ({} ≥ {}))",
    ast.In: "(Py.contains {1} {0})",
}
# Lean's core adds and multiplies lists of integers item by item, where Python joins and repeats them.
PREAMBLE = """attribute [-instance] Lean.Omega.IntList.instAdd Lean.Omega.IntList.instMul
attribute [-instance] Lean.Omega.IntList.instNeg Lean.Omega.IntList.instHMulInt
set_option linter.unusedVariables false"""

Scope = frozenset[str]  # the local names that are bound for certain


class Refused(Exception):
    """The source leaves the subset."""


class Module:
    """One kernel module. ``lean`` is its translation."""

    def __init__(self, path: Path, modules: dict[str, "Module"]) -> None:
        self.path, self.modules, self.name = path, modules, lean_name(path.stem)
        self.names: dict[str, str] = {}  # the Lean for each global: a function, a class, a type alias or a constant
        self.siblings: dict[str, Module] = {}  # the modules that were imported whole
        self.borrowed: set[str] = set()  # the names imported from LIBRARY
        self.fields: set[str] = set()
        self.imports = ["import Py"]
        body = without_docstring(ast.parse(path.read_text(encoding="utf-8")).body)
        definitions = [lean for node in body if (lean := self.definition(node))]
        header = [*self.imports, f"namespace {self.name}", PREAMBLE]
        self.lean = "\n\n".join(["\n".join(header), *definitions, f"end {self.name}\n"])

    def refusal(self, node: ast.stmt | ast.expr | ast.arg, why: str = "is outside the kernel's subset") -> Refused:
        return Refused(f"{self.path}:{node.lineno}: `{ast.unparse(node).splitlines()[0]}` {why}")

    def fresh(self, node: ast.stmt | ast.expr | ast.arg, name: str, form: str = "[a-z][a-z0-9_]*") -> str:
        """Check a name that is being bound."""
        if name in {*self.names, *self.siblings, *self.borrowed} or hasattr(builtins, name):
            raise self.refusal(node, f"shadows `{name}`")
        if not re.fullmatch(form, name):
            raise self.refusal(node, f"needs a name of the form {form}")
        return name

    def definition(self, node: ast.stmt) -> str | None:
        match node:
            case ast.ImportFrom(str(source), aliases, 0) if not any(alias.asname for alias in aliases):
                for alias in aliases:
                    self.import_name(node, source, self.fresh(node, alias.name, r"\w+"))
                return None
            case ast.Assign([ast.Name(name)], ast.Constant(int(number))) if not isinstance(number, bool):
                self.names[name] = f"{self.name}.{self.fresh(node, name, '[A-Z][A-Z_]+')}"
                return f"abbrev {name} : Int := {number}"
            case ast.Assign([ast.Name(name)], value):
                self.names[self.fresh(node, name, "[A-Z][A-Za-z]*")] = self.type(value)
                return None
            case ast.ClassDef(name, [ast.Name("NamedTuple")], [], body, []) if "NamedTuple" in self.borrowed:
                fields = "".join(f"\n  {self.field(line)}" for line in without_docstring(body))
                self.names[name] = f"{self.name}.{self.fresh(node, name, '[A-Z][A-Za-z]*')}"
                return f"structure {name} where{fields}\n  deriving Inhabited"
            case ast.FunctionDef(name, ast.arguments([], args, None, [], [], None, []), body, [], ast.expr() as result):
                signature = " ".join(self.parameter(arg) for arg in args)
                code = self.block(node, without_docstring(body), frozenset(arg.arg for arg in args))
                self.names[name] = f"{self.name}.{self.fresh(node, name)}"
                return f"def {name} {signature} : {self.type(result)} :=\n  {code}"
        raise self.refusal(node)

    def import_name(self, node: ast.stmt, source: str, name: str) -> None:
        if f"{source}.{name}" in LIBRARY:
            self.borrowed.add(name)
            return
        if source == ARRAYS:
            if name not in {"Ints", "Matrix", *ARRAY_FUNCTIONS}:
                raise self.refusal(node)
            self.names[name] = f"Py.Arrays.«{name}»"
            self.fields |= MATRIX_FIELDS
            return
        whole = source == "exactdp.kernel"
        package, _, stem = (f"{source}.{name}" if whole else source).rpartition(".")
        path = self.path.with_stem(stem)
        if package != "exactdp.kernel" or stem in (self.path.stem, "arrays") or not path.exists():
            raise self.refusal(node)
        other = load(path, self.modules)
        if whole:
            self.siblings[name] = other
        elif name in other.names:
            self.names[name] = other.names[name]
        else:
            raise self.refusal(node)
        self.fields |= other.fields
        if f"import {other.name}" not in self.imports:
            self.imports.append(f"import {other.name}")

    def resolve(self, node: ast.expr) -> tuple[str, str] | None:
        """A global of this module, or ``module.name``: its own name, and its Lean."""
        match node:
            case ast.Name(name) if name in self.names:
                return name, self.names[name]
            case ast.Attribute(ast.Name(stem), name) if stem in self.siblings and name in self.siblings[stem].names:
                return name, self.siblings[stem].names[name]
        return None

    def field(self, node: ast.stmt) -> str:
        match node:
            case ast.AnnAssign(ast.Name(name), annotation, None) if name not in ("numerator", "denominator"):
                self.fields.add(name)
                return f"{name} : {self.type(annotation)}"
        raise self.refusal(node)

    def parameter(self, node: ast.arg) -> str:
        if node.annotation is None:
            raise self.refusal(node, "needs an annotation")
        return f"({self.fresh(node, node.arg)} : {self.type(node.annotation)})"

    def type(self, node: ast.expr) -> str:
        match node:
            case ast.Name("int" | "bool" as name):
                return name.title()
            case ast.BinOp(ast.Name("int"), ast.BitOr(), ast.Name("Fraction")) if "Fraction" in self.borrowed:
                return "Rat"
            case _ if found := self.resolve(node):
                return found[1]
            case ast.Subscript(ast.Name("Sequence" | "list"), item):
                return f"(List {self.type(item)})"
            case ast.Subscript(ast.Name("tuple"), ast.Tuple([_, _, *_] as items)):
                return f"({' × '.join(map(self.type, items))})"
        raise self.refusal(node)

    def block(self, parent: ast.stmt, body: list[ast.stmt], scope: Scope) -> str:
        """Statements that end in a ``return``, as one term."""
        match body:
            case [ast.Return(ast.expr() as value)]:
                return self.term(value, scope)
            case [ast.If(test, then, []) as node, *rest]:
                condition, early = self.term(test, scope), self.block(node, then, scope)
                return f"if {condition} then ({early}) else\n  {self.block(parent, rest, scope)}"
            case [node, *rest]:
                line, bound = self.assignment(node, scope)
                return f"{line}\n  {self.block(parent, rest, scope | bound)}"
        raise self.refusal(parent, "has to end in a return")

    def assignment(self, node: ast.stmt, scope: Scope) -> tuple[str, Scope]:
        """A ``let``, and the names that it binds."""
        match node:
            case ast.Assign([target], value):
                pattern, bound = self.pattern(target, frozenset())
                return f"let {pattern} := {self.term(value, scope)};", bound
            case ast.AnnAssign(ast.Name() as target, annotation, ast.expr() as value):
                pattern, bound = self.pattern(target, frozenset())
                return f"let {pattern} : {self.type(annotation)} := {self.term(value, scope)};", bound
            case ast.AugAssign(ast.Name(name) as target, operator, value) if type(operator) in ARITHMETIC:
                total = ARITHMETIC[type(operator)].format(self.term(target, scope), self.term(value, scope))
                return f"let {self.fresh(node, name)} := {total};", frozenset([name])
            case ast.For():
                return self.loop(node, scope)
        raise self.refusal(node)

    def loop(self, node: ast.For, scope: Scope) -> tuple[str, Scope]:
        """A loop of assignments is a fold over the outer names that it changes. Its own names end with it."""
        pattern, bound = self.pattern(node.target, scope)
        lines = []
        for statement in node.body:
            line, assigned = self.assignment(statement, scope | bound)
            lines.append(line)
            bound |= assigned
        if node.orelse or not bound & scope:
            raise self.refusal(node)
        state = f"({', '.join(sorted(bound & scope))})" if len(bound & scope) > 1 else min(bound & scope)
        step = f"fun {state} {pattern} => {' '.join(lines)} {state}"
        return f"let {state} := {self.iterable(node.iter, scope)}.foldl ({step}) {state};", bound & scope

    def pattern(self, node: ast.expr, taken: Scope) -> tuple[str, Scope]:
        """A target and the names that it binds, none of which may be ``taken``."""
        match node:
            case ast.Name("_"):
                return "_", frozenset()
            case ast.Name(name):
                if name in taken:
                    raise self.refusal(node, f"shadows `{name}`")
                return self.fresh(node, name), frozenset([name])
            case ast.Tuple([_, _, *_] as items):
                parts, bound = [], Scope()
                for item in items:
                    part, names = self.pattern(item, taken | bound)
                    parts.append(part)
                    bound |= names
                return f"({', '.join(parts)})", bound
        raise self.refusal(node)

    def iterable(self, node: ast.expr, scope: Scope) -> str:
        """``zip`` can be read only once, so it may stand nowhere else."""
        match node:
            case ast.Call(ast.Name("zip"), [left, right], []):
                return f"(List.zip {self.term(left, scope)} {self.term(right, scope)})"
        return f"({self.term(node, scope)} : List _)"

    def comprehension(self, item: ast.expr, clauses: list[ast.comprehension], scope: Scope) -> str:
        clause, *rest = clauses
        if clause.is_async:
            raise self.refusal(clause.target)
        source = self.iterable(clause.iter, scope)
        pattern, bound = self.pattern(clause.target, scope)
        for test in clause.ifs:
            source = f"({source}.filter fun {pattern} => {self.term(test, scope | bound)})"
        if rest:
            return f"({source}.flatMap fun {pattern} => {self.comprehension(item, rest, scope | bound)})"
        return f"({source}.map fun {pattern} => {self.term(item, scope | bound)})"

    def term(self, node: ast.expr, scope: Scope) -> str:
        def terms(*nodes: ast.expr) -> list[str]:
            return [self.term(each, scope) for each in nodes]

        match node:
            case ast.Constant(bool(value)):
                return "Bool.true" if value else "Bool.false"
            case ast.Constant(int(value)):
                return str(value)
            case _ if (found := self.resolve(node)) and found[0].isupper():
                return found[1]
            case ast.Name(name):
                if name not in scope:
                    raise self.refusal(node, "is not a local name that is bound here")
                return name
            case ast.Tuple([_, _, *_] as items):
                return f"({', '.join(terms(*items))})"
            case ast.List(items) if any(isinstance(item, ast.Starred) for item in items):
                parts = [item.value if isinstance(item, ast.Starred) else ast.List([item]) for item in items]
                return f"({' ++ '.join(f'({part} : List _)' for part in terms(*parts))})"
            case ast.List(items):
                return f"[{', '.join(terms(*items))}]"
            case ast.ListComp(item, clauses):
                return self.comprehension(item, clauses, scope)
            case ast.UnaryOp(ast.USub() | ast.Not() as sign, operand):
                return f"({'!' if isinstance(sign, ast.Not) else '-'}{self.term(operand, scope)})"
            case ast.BinOp(left, operator, right) if type(operator) in ARITHMETIC:
                return ARITHMETIC[type(operator)].format(*terms(left, right))
            case ast.BoolOp(connective, operands):
                return f"({(' && ' if isinstance(connective, ast.And) else ' || ').join(terms(*operands))})"
            case ast.Compare(left, relations, rights) if all(type(each) in COMPARISONS for each in relations):
                sides = terms(left, *rights)
                links = [COMPARISONS[type(each)].format(a, b) for each, a, b in zip(relations, sides, sides[1:])]
                return f"({' && '.join(links)})" if len(links) > 1 else links[0]
            case ast.IfExp(test, yes, no):
                return "(if {} then {} else {})".format(*terms(test, yes, no))
            case ast.Subscript(whole, ast.Constant(int(index))) if index in (0, 1):
                return f"(Py.{'second' if index else 'first'} {self.term(whole, scope)})"
            case ast.Subscript(whole, position):
                return "(Py.get {} {})".format(*terms(whole, position))
            case ast.Attribute(whole, "numerator" | "denominator" as part):
                return f"(Py.{part} {self.term(whole, scope)})"
            case ast.Attribute(whole, field) if field in self.fields:
                return f"{self.term(whole, scope)}.{field}"
            case ast.Call(ast.Name("all" | "any" | "sum" as name), [ast.GeneratorExp(item, clauses)], []):
                return f"({BUILTINS[name]} {self.comprehension(item, clauses, scope)})"
            case ast.Call(ast.Name(name), [argument], []) if name in BUILTINS:
                return f"({BUILTINS[name]} {self.term(argument, scope)})"
            case ast.Call(ast.Name("tuple"), [argument], []):
                return f"({self.term(argument, scope)} : List _)"
            case ast.Call(ast.Name("lcm"), [left, right], []) if "lcm" in self.borrowed:
                return "(Py.lcm {} {})".format(*terms(left, right))
            case ast.Call(function, arguments, []) if found := self.resolve(function):
                name, lean = found
                return f"({lean}{'.mk' if name[0].isupper() else ''} {' '.join(terms(*arguments))})"
        raise self.refusal(node)


def without_docstring(body: list[ast.stmt]) -> list[ast.stmt]:
    match body:
        case [ast.Expr(ast.Constant(str())), *rest]:
            return rest
    return body


def lean_name(stem: str) -> str:
    """``long_run`` becomes ``Kernel.LongRun``."""
    return "Kernel." + stem.title().replace("_", "")


def load(path: Path, modules: dict[str, Module]) -> Module:
    if path.stem not in modules:
        modules[path.stem] = Module(path, modules)
    return modules[path.stem]


def read(kernel: Path) -> list[Module]:
    """Every module in the folder but the trusted one, each after those that it imports."""
    modules: dict[str, Module] = {}
    for path in sorted(set(kernel.rglob("*.py")) - {kernel / "arrays.py"}):
        if path.name != "__init__.py":
            load(path, modules)
        elif path.parent != kernel or without_docstring(ast.parse(path.read_text(encoding="utf-8")).body):
            raise Refused(f"{path}:1: the kernel is one flat package, whose `__init__.py` holds only a docstring")
    return list(modules.values())


def translate(kernel: Path = KERNEL, project: Path = PROOFS) -> None:
    """Make ``project/Kernel`` hold the translation of every module in ``kernel``, and nothing else."""
    files = {project / f"{module.name.replace('.', '/')}.lean": module.lean for module in read(kernel)}
    (project / "Kernel").mkdir(exist_ok=True)
    for stale in set((project / "Kernel").iterdir()) - set(files):
        stale.unlink()
    for path, lean in files.items():
        if not path.exists() or path.read_text(encoding="utf-8") != lean:
            path.write_text(lean, encoding="utf-8")


if __name__ == "__main__":
    translate()
