"""The answers to a query, with any verdicts on another tool's figures."""

from collections.abc import Iterator
from typing import Any

from exactdp.document.blocks import Block, Cell, Heading, Options, Remark, Rounded, Table
from exactdp.document.figures import roughly
from exactdp.model.mdp import objective
from exactdp.numbers import to_text
from exactdp.queries.answers import Answer, QueryResults, Truth
from exactdp.render.views import common


def _cells(x: Truth) -> tuple[Cell, Cell]:
    return (Remark(str(x).lower()), None) if isinstance(x, bool) else common.exact_and_rounded(x)


def _by_state(answer: Answer) -> Table:
    return Table(["state", "value", "decimal"], ((str(s), *_cells(x)) for s, x in answer.values.items()))


def _operators(answers: QueryResults) -> Table:
    """What the kernel checked. Where states were merged, it read fewer than the model has."""
    rows = (
        (where, asked.name.replace("_", " "), objective(asked.minimize), asked.horizon, len(next(iter(x.values()))))
        for where, (asked, _, x, *_) in answers.prover.certificates.items()
    )
    return Table(["operator at", "criterion", "objective", "steps", "states checked"], rows)


def _answer(answer: Answer, explain: bool) -> Iterator[Block]:
    yield Heading(answer.text)
    if answer.error:
        yield f"Not answered: {answer.error}"
        return
    low, high = answer.range
    if explain:
        yield _by_state(answer)
    if isinstance(low, bool):
        yield str(low).lower()
    elif low == high:
        yield Table(["value", "decimal"], [(low, Rounded(low, 10))])
    else:
        yield Table(["initial state", "value", "decimal"], ((str(s), *_cells(x)) for s, x in answer.initially.items()))
        yield Table(
            ["over these", "value", "decimal"], [(Remark("least"), *_cells(low)), (Remark("most"), *_cells(high))]
        )


def blocks(answers: QueryResults | Answer, options: Options) -> Iterator[Block]:
    if isinstance(answers, Answer):
        yield from _answer(answers, options.explain)
        return
    for k, answer in answers.by_position.items():
        yield from _answer(answer, options.explain)
        if k in answers.verdicts:
            figure, (verdict, error, precision) = answers.verdicts[k]
            distance = f" It is off by {roughly(error)}." if error and not isinstance(answer.value, bool) else ""
            yield f"The figure {figure} is {verdict}, judged {precision}.{distance}"
    if options.explain and answers.prover.certificates:
        yield Heading("What the kernel checked")
        yield _operators(answers)
    yield from common.notes(answers.notes)


def verdict(answers: QueryResults, model: str, flags: str) -> list[str]:
    """Sentences that state the whole claim of an accepted certificate."""

    def shown(x: Truth) -> str:
        return str(x).lower() if isinstance(x, bool) else to_text(x)

    declared = " ".join(answers.declarations)
    return [
        *common.accepted(model, flags, answers.state_count),
        *[f"Where:  {declared}"] * bool(declared),
        *(f"Proved: {x.text} is {' to '.join(map(shown, dict.fromkeys(x.range)))}" for x in answers),
        *common.notes(answers.notes),
    ]


def _entry(answers: QueryResults, k: int) -> dict[str, Any]:
    answer = answers.by_position[k]
    entry: dict[str, Any] = {"position": k, "name": answer.name, "property": answer.text}
    if answer.error:
        return entry | {"error": str(answer.error)}
    low, high = answer.range
    entry |= {"value": low} if low == high else {"least": low, "most": high}
    if k in answers.verdicts:
        figure, comparison = answers.verdicts[k]
        entry |= {"figure": str(figure), "verdict": comparison.verdict, "precision": comparison.precision}
    return entry


def data(answers: QueryResults | Answer) -> dict[str, Any]:
    if isinstance(answers, Answer):
        return {"name": answers.name, "property": answers.text, "values": answers.values}
    entries = [_entry(answers, k) for k in answers.by_position]
    return {"states": answers.state_count, "answers": entries, "notes": answers.notes}


def records(answers: QueryResults | Answer, options: Options) -> Table:
    if isinstance(answers, Answer):
        return _by_state(answers)

    def row(entry: dict[str, Any]) -> list[Cell]:
        value = _cells(entry["value"]) if "value" in entry else (None, None)
        return [entry["property"], *value, *map(entry.get, others)]

    entries = data(answers)["answers"]
    others = [key for key in ("least", "most", "figure", "verdict", "error") if any(key in entry for entry in entries)]
    return Table(["property", "value", "decimal", *others], map(row, entries))
