"""A pair of linear programmes, written out, with their solutions."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

from exactdp.constraints.programme import Constraint, LinearProgramme, Programme, Sum, Variable
from exactdp.document.blocks import Block, Equation, Heading, Options, Table, Weight, Working
from exactdp.document.figures import with_decimal
from exactdp.document.working import Terms, applied, equal, factor, weighted_sum
from exactdp.model.mdp import objective
from exactdp.render.views import common

_MEANINGS = {
    "v": "v is a state's value",
    "g": "g is the gain",
    "h": "h is a state's relative value",
    "λ": "λ is a limit's price",
    "x": "x says how often an action is taken",
    "y": "y leads the start to its recurrent classes",
}


def _unknown(x: Variable) -> Terms:
    return applied(x.symbol, *x.names) if x.names else [x.symbol]


def _sum(terms: Sum, written: Callable[[Variable], Terms] = _unknown) -> Terms:
    """Such as 0.55 · v(H) − 0.45 · v(L)."""
    parts: Terms = []
    for x, n in terms.items():
        sign = (" − " if n < 0 else " + ") if parts else "−" * (n < 0)
        parts += [sign, *weighted_sum([(abs(n), written(x))])]
    return parts or [Fraction(0)]


def _statement(programme: Programme) -> Iterator[Block]:
    yield "Minimise" if programme.minimize else "Maximise"
    yield Working([Equation(_sum(programme.objective))])
    signed = " and ".join(f"{symbol} ≥ 0" for symbol in dict.fromkeys(x.symbol for x in programme.nonnegative))
    yield f"subject to {signed}, and" if signed else "subject to"
    yield Working(Equation([*_sum(c.left), f" {c.relation} ", Weight(c.right)]) for c in programme.constraints.values())


def _check(programme: Programme) -> Working:
    def filled_in(terms: Sum) -> list[Terms]:
        used = {x: n for x, n in terms.items() if programme.solution[x]}
        return [_sum(used, lambda x: factor(programme.solution[x])), [programme.value(terms)]]

    def line(c: Constraint) -> Equation:
        terms, is_tight = equal(*filled_in(c.left)).terms, programme.value(c.left) == c.right
        slack: Terms = [] if is_tight else [f" {c.relation} ", Weight(c.right)]
        return Equation([*terms, *slack], "tight" * (is_tight and c.relation != "="))

    return Working(
        [*map(line, programme.constraints.values()), equal(*filled_in(programme.objective), remark="objective")]
    )


def written(result: LinearProgramme, *, check: bool) -> Iterator[Block]:
    """Each programme and its solution, and with ``check`` each constraint with that solution filled in."""
    symbols = dict.fromkeys(x.symbol for each in (result.primal, result.dual) for x in each.solution)
    numbered = " The first index is the step." * (result.solution.criterion.horizon is not None)
    yield f"Here {', '.join(map(_MEANINGS.__getitem__, symbols))}.{numbered}" if symbols else ""
    for title, programme in (("The primal", result.primal), ("The dual", result.dual)):
        yield Heading(title)
        yield from _statement(programme)
        rows = ((str(x), *common.exact_and_rounded(value)) for x, value in programme.solution.items())
        yield Table(["variable", "solution", "decimal"], rows)
        if check:
            yield _check(programme)
    yield f"Both solutions are feasible, and both objectives are {with_decimal(result.value)}. So both are optimal."


def blocks(result: LinearProgramme, options: Options) -> Iterator[Block]:
    yield Heading(f"Linear programmes for the {result.solution.optimum()}")
    yield from written(result, check=options.explain)
    yield from common.notes(result.notes)


def data(result: LinearProgramme) -> dict[str, Any]:
    def fields(name: str, programme: Programme) -> dict[str, Any]:
        constraints = ({"multiplier": str(x), **c._asdict()} for x, c in programme.constraints.items())
        return {
            "name": name,
            "direction": objective(programme.minimize),
            "objective": programme.objective,
            "constraints": constraints,
            "nonnegative": list(map(str, programme.nonnegative)),
            "solution": programme.solution,
        }

    both = iter([fields("primal", result.primal), fields("dual", result.dual)])
    return result.solution.criterion.data(result.mdp) | {
        "value": result.value,
        "programmes": both,
        "notes": result.notes,
    }


def records(result: LinearProgramme, _options: Options) -> Table:
    both = {"primal": result.primal.solution, "dual": result.dual.solution}
    rows = ((name, str(x), *common.exact_and_rounded(value)) for name, own in both.items() for x, value in own.items())
    return Table(["programme", "variable", "solution", "decimal"], rows)
