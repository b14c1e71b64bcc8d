"""What the kernel reads can't be altered, and the docs list the files that hand it over."""

from array import array
from contextlib import suppress
from dataclasses import is_dataclass

import numpy as np
import pytest

from exactdp import MDP, from_arrays, from_rates, solve
from exactdp.criteria import read_question
from exactdp.kernel.scaling import scale_model
from exactdp.model.numbered import Numbered
from proofs.trusted import listed_files, trusted_files
from tests.criteria.test_conformance import CASES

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


def test_the_docs_list_every_trusted_file():
    listed, lengths = listed_files(), {name: n for files in trusted_files().values() for name, n in files.items()}
    stale = [
        name for name in listed.keys() & lengths.keys() if abs(listed[name] - lengths[name]) > 20 + lengths[name] / 4
    ]
    assert (listed.keys() ^ lengths.keys(), stale) == (set(), []), "run python -m proofs.trusted"
