"""Solving through a quotient gives the values of the whole model, and a wrong quotient is never used."""

import json
import random
from fractions import Fraction

import numpy as np
import pytest

import exactdp
from exactdp.criteria.solving import answer
from exactdp.engine.graph import bisimulation
from exactdp.kernel.questions import AVERAGE, REACH, REACH_WITHIN, UNTIL
from exactdp.queries import proving
from exactdp.trusted.quotients import GOAL, OPEN, Marked, Quotient
from tests.prism.test_queries import STORED


def with_copies(rng):
    """A random model in which each state has several copies, with their actions shuffled. A few are then altered."""
    kinds, copies = range(rng.randint(2, 6)), range(rng.randint(2, 5))
    splits = [[1], [Fraction(1, 2)] * 2, [Fraction(1, 3), Fraction(2, 3)]]
    shapes = [
        [
            (rng.choice([0, 1, 2]), [(p, rng.choice(kinds)) for p in rng.choice(splits)])
            for _ in range(rng.randint(1, 3))
        ]
        for _ in kinds
    ]
    table = {}
    for kind in kinds:
        for copy in copies:
            rows = rng.sample(shapes[kind], len(shapes[kind])) if rng.random() < 0.97 else rng.choice(shapes)
            table[f"{kind}.{copy}"] = {
                a: [(p, f"{t}.{rng.choice(copies)}", reward) for p, t in to] for a, (reward, to) in enumerate(rows)
            }
    labels = {name: [f"{kind}.{copy}" for copy in copies] for kind, name in enumerate(["goal", "bad"])}
    return exactdp.MDP(table, labels=labels)


@pytest.fixture
def always_lumped(monkeypatch):
    monkeypatch.setattr(proving, "FEW_STEPS", 0)
    monkeypatch.setattr(bisimulation, "_VISITS_PER_ROUND", 0)
    monkeypatch.setattr(bisimulation, "_MOST_BLOCKS", 1)


@pytest.mark.usefixtures("always_lumped")
@pytest.mark.parametrize("seed", range(25))
def test_a_quotient_has_the_values_of_the_model(seed):
    mdp = with_copies(random.Random(seed))
    for best, minimize in (("max", False), ("min", True)):
        for text, question in {
            'P{}=? [ !"bad" U "goal" ]': {"reach": "goal", "avoid": "bad"},
            'P{}=? [ F<=3 "goal" ]': {"reach": "goal", "horizon": 3},
            'R{}=? [ F "goal" ]': {"until": "goal"},
            "R{}=? [ C<=4 ]": {"horizon": 4},
        }.items():
            answers = exactdp.query(mdp, text.format(best))
            assert answers.values == exactdp.solve(mdp, minimize=minimize, **question).values
            assert len(answers.prover.blocks) == 1


def test_a_faulty_search_changes_no_value(monkeypatch):
    monkeypatch.setattr(proving, "FEW_STEPS", 0)
    monkeypatch.setattr(bisimulation, "blocks_of", lambda m, _: np.array(m.mark))
    answers = exactdp.query(STORED / "flips.pm", 'T=? [ F "all" ]')
    assert answers.value == 12 and not answers.prover.blocks


@pytest.mark.parametrize("blocks", ["0 " * 64, "0 " * 63 + "1", "0 1", "", "-1 " * 64, "0 " * 63 + "9" * 30, "2 " * 64])
def test_forged_blocks_are_rejected(tmp_path, blocks):
    document = json.loads((STORED / "flips-query-1.json").read_text())
    (where,) = document["blocks"]
    document["blocks"][where] = blocks
    (tmp_path / "forged.json").write_text(json.dumps(document))
    with pytest.raises(exactdp.Rejected, match="don't behave alike"):
        exactdp.verify_query(STORED / "flips.pm", tmp_path / "forged.json")


def _toss(kind, mark=(OPEN, GOAL), minimize=False, horizon=None, chances=(2, 2)):
    """State 0 stays or goes to state 1, by the toss of a coin, and earns 1."""
    columns = [0, 1, 2], [0, 2, 3], [0, 1, 1], [*chances, 1], [1, 1, 0], mark
    numbers = [Fraction(0), Fraction(1), Fraction(1, 2), Fraction(1, 4), Fraction(3, 4)]
    return Marked([*map(np.array, columns)], numbers, None, kind, minimize, horizon)


def _solved(problem):
    quotient = Quotient(problem)
    return answer(proving._model(quotient), proving._criterion(quotient))


@pytest.mark.parametrize(
    "other",
    [
        _toss(REACH),
        _toss(UNTIL, minimize=True),
        _toss(UNTIL, mark=(GOAL, GOAL)),
        _toss(UNTIL, chances=(3, 4)),
    ],
)
def test_only_an_answer_to_the_problem_gives_its_values(other):
    quotient = Quotient(_toss(UNTIL))
    assert quotient.values(_solved(_toss(UNTIL)))(0) == 2
    with pytest.raises(exactdp.Rejected, match="another question"):
        quotient.values(_solved(other))


def test_a_horizon_is_cut_short_only_once_it_has_settled():
    long, short = (_toss(REACH_WITHIN, horizon=steps, chances=(0, 1)) for steps in (99, 2))
    assert Quotient(long).values(_solved(short))(0) == 1
    with pytest.raises(exactdp.Rejected):
        Quotient(_toss(REACH_WITHIN, horizon=99)).values(_solved(_toss(REACH_WITHIN, horizon=2)))
    with pytest.raises(exactdp.Rejected):
        Quotient(long._replace(horizon=0)).values(_solved(short))


def test_states_are_merged_only_where_a_theorem_allows():
    columns = proving._columns(_toss(REACH))
    evidence = bisimulation.quotient(columns, np.arange(2))
    assert Quotient(_toss(REACH), evidence).block.tolist() == [0, 1]
    with pytest.raises(exactdp.Rejected):
        Quotient(_toss(AVERAGE), evidence)


@pytest.mark.usefixtures("always_lumped")
def test_the_explanation_shows_each_state_and_the_quotient():
    answers = exactdp.query(STORED / "flips.pm", 'T=? [ F "all" ]')
    lines = [" ".join(line.split()) for line in answers.render(explain=True).splitlines()]
    assert "a=false&b=false&c=false&d=false&e=true&f=true 8 8" in lines
    assert "line 1, column 1 until maximize 7" in lines
    assert answers[0].to_frame()["value"].to_dict() == answers.values
