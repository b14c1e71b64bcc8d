"""exactdp beside Storm's exact mode."""

import json
import lzma
import tempfile
from fractions import Fraction
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import stormpy
from stormpy.environments import MinMaxMethod

import exactdp
from tests.benchmarks import workloads
from tests.benchmarks.timing import best_of, heading, on_fresh_model, ratio, row, solved, timed

# Storm's default is its fastest method on these families, or within noise of it, except on forest.
BEST_METHOD = {workloads.forest: "LINEAR_PROGRAMMING"}


def _as_drn(table, discount):
    """Storm has no exact discounted objective, so the discount becomes a chance of stopping."""
    stop = len(table)
    rows = sum(map(len, table.values())) + 1
    lines = ["@type: MDP\n@parameters\n\n@reward_models\nr", f"@nr_states\n{stop + 1}\n@nr_choices\n{rows}\n@model"]
    for s, actions in table.items():
        lines.append(f"state {s} [0] init")
        for a, (reward, to) in actions.items():
            chances = {**{t: discount * to[t] for t in sorted(to)}, stop: 1 - discount}
            lines += [f"\taction {a} [{reward}]", *(f"\t\t{t} : {p}" for t, p in chances.items())]
    return "\n".join([*lines, f"state {stop} [0] stop\n\taction 0 [0]\n\t\t{stop} : 1\n"])


def _storm(drn, query, method=None, repeats=1):
    """Storm's time for the query alone, and every state's value as text."""
    environment = stormpy.environments.exact()
    if method:
        environment.solver().min_max().method = MinMaxMethod[method]
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "model.drn")).write_text(drn)

        def prepare():
            model = stormpy.build_model_from_drn[stormpy.Rational](path)
            return partial(stormpy.model_checking, model, stormpy.parse_properties(query)[0], environment=environment)

        seconds, result = best_of(repeats, prepare)
    return seconds, lambda s: str(result.get_value(s))


def standard(seed, scale):
    heading("Discounted families", "model", "Storm exact", "exactdp", "speed-up")
    ratios = []
    for family, usual in workloads.STANDARD:
        size = round(usual * scale)
        table, discount = family(size, seed)
        method = BEST_METHOD.get(family, "TOPOLOGICAL")
        theirs, their_value = _storm(_as_drn(table, discount), 'Rmax=? [F "stop"]', method, repeats=3)
        ours, values = on_fresh_model(table, discount, solved)
        assert [exactdp.to_text(v) for v in values] == [their_value(s) for s in table]
        ratios.append(theirs / ours)
        row(f"{family.__name__}({size})", theirs, ours, ratio(ratios[-1]))
    row("geometric mean", "", "", ratio(geometric_mean(ratios)))


def _answer(mdp, query):
    if query["query"] == "reach":
        return list(exactdp.solve_reach(mdp, query["goal"], query.get("avoid")).values.values())
    return list(exactdp.solve_until(mdp, query["goal"]).values.values())


def qvbs(folder):
    """``folder`` holds DRN files compressed with xz, and ``queries.json``, which has their published values."""
    heading("Quantitative Verification Benchmark Set", "model", "queries", "Storm exact", "exactdp", "speed-up")
    times = {}
    for query in json.loads((folder / "queries.json").read_text()):
        path = folder / query["file"]
        theirs, their_value = _storm(lzma.decompress(path.read_bytes()).decode(), query["storm"])
        mdp = exactdp.load(path, minimize=query["minimize"], reward=query.get("reward"))
        ours, values = timed(partial(_answer, mdp, query))
        assert values[0] == Fraction(query["value"]) == Fraction(their_value(0)), query
        times.setdefault(query["file"].removesuffix(".drn.xz"), []).append((theirs, ours))
    times["all, each equal to its published value"] = [pair for pairs in times.values() for pair in pairs]
    for name, pairs in times.items():
        theirs, ours = map(sum, zip(*pairs))
        row(name, len(pairs), theirs, ours, ratio(theirs / ours))
