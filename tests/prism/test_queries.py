"""Properties, against values worked out by hand."""

import json
import math
from fractions import Fraction
from pathlib import Path

import pytest

import exactdp
from exactdp import END, MDP, InvalidArgument, Rejected, Terminal, Unsupported, query
from tests.prism.conftest import FIVE

F = Fraction
STORED = Path(__file__).parent.parent / "formats" / "stored" / "queries"
TIMID, BOLD = F(16, 211), F(64, 589)


@pytest.mark.parametrize("loaded", [False, True])
@pytest.mark.parametrize(
    ("text", "value"),
    [
        ('Pmax=? [ F "won" ]', BOLD),
        ("Pmin=? [ F x=N ]", TIMID),
        ('Pmax=? [ G !"won" ]', 1 - TIMID),
        ("Pmax=? [ x!=3 U x=5 ]", F(2, 5) ** 3),
        ("Pmax=? [ F<=3 x=5 ]", F(2, 5) ** 3),
        ("Pmax=? [ F<3 x=5 ]", 0),
        ("Pmax=? [ G<=2 x>0 ]", F(2, 5)),
        ("Pmin=? [ G<=2 x>0 ]", F(4, 25)),
        ("Pmax=? [ x>0 W x=2 ]", F(2, 5)),
        ("Pmax=? [ x=2 R x>0 ]", F(2, 5)),
        ("Pmin=? [ X x=0 ]", F(3, 5)),
        ('Smax=? [ "won" ]', BOLD),
        ('R{"coins"}max=? [ S ]', 5 * BOLD),
        ('Rmin=? [ F "deadlock" ]', F(1035, 589)),
        ('Tmin=? [ F "deadlock" ]', F(1035, 589)),
        ("R{1}min=? [ C ]", F(1035, 589)),
        ('Rmin=? [ F "won" ]', math.inf),
        ('R{"coins"}max=? [ C ]', math.inf),
        ('R{"coins"}max=? [ C<=2 ]', 1 + F(4, 5)),
        ('R{"coins"}min=? [ I=2 ]', F(2, 5) * F(8, 5)),
        ('P>=16/211 [ F "won" ]', True),
        ('P>16/211 [ F "won" ]', False),
        ('P<0.1 [ F "won" ]', False),
        ('Pmax>0.1 [ F "won" ]', True),
        ('Pmax=? [ F Pmax>=0.4 [ X "won" ] ]', F(2, 5) * F(2, 5) / (1 - F(2, 5) * F(3, 5))),
        ('1 - 2 * Pmax=? [ F "won" ]', 1 - 2 * BOLD),
        ('filter(state, Pmax=? [ X "won" ], x=4)', F(2, 5)),
        ('filter(min, Pmax=? [ F "won" ], x>0)', BOLD),
        ('filter(max, Pmax=? [ F "won" ])', 1),
        ('filter(forall, P>0 [ F "won" ], x>0)', True),
        ('filter(exists, P>0 [ F "won" ], x=0)', False),
        ('filter(count, !"init")', 5),
        ("filter(avg, x)", F(5, 2)),
        ('Pmax=? [ X "won" {x>2}{min} ]', F(2, 5)),
    ],
)
def test_a_model_with_choices(gambler, loaded, text, value):
    answers = query(exactdp.load(gambler, parameters=FIVE), text) if loaded else query(gambler, text, parameters=FIVE)
    assert answers.value == value and isinstance(answers.value, bool) == isinstance(value, bool)


@pytest.mark.parametrize("loaded", [False, True])
@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("S=? [ n=0 ]", F(4, 7)),
        ("R=? [ S ]", F(4, 7)),
        ('R{"served"}=? [ S ]', F(6, 7)),
        ("T=? [ F n=2 ]", 4),
        ('R{"served"}=? [ F n=2 ]', 2),
        ("filter(state, P=? [ n>0 U n=2 ], n=1)", F(1, 3)),
    ],
)
def test_a_ctmc(queue, loaded, text, value):
    assert query(exactdp.load(queue) if loaded else queue, text).value == value


def test_a_long_horizon_is_cut_short_only_once_it_settles(written):
    line = written("dtmc module m x : [0..3]; [] x<3 -> (x'=x+1); endmodule")
    assert query(line, "P=? [ F<=1000000000 x=3 ]").value == 1
    coin = written("dtmc module m x : [0..1]; [] x=0 -> 1/2 : true + 1/2 : (x'=1); endmodule")
    assert query(coin, "P=? [ F<=100 x=1 ]").value == 1 - F(1, 2**100)


def test_several_initial_states(written):
    path = written("dtmc module m x : [0..3]; [] x<3 -> (x'=x+1); endmodule init x<2 endinit")
    answers = query(path, "T=? [ F x=3 ]")
    assert answers.range == (2, 3) and "x=1" in str(answers)
    with pytest.raises(InvalidArgument, match="ranges from 2 to 3"):
        _ = answers.value
    assert [query(path, f"T<={k} [ F x=3 ]").value for k in (2, 3)] == [False, True]


def test_any_other_model():
    table = {"s": {"go": (1, {"won": "1/4", "lost": "1/4", "s": "1/4", END: "1/4"})}, "won": Terminal(9), "lost": {}}
    mdp = MDP(table, "0.9", initial="s", labels={"over": ["won", "lost"]}, rewards={"fuel": {"s": 3}})
    for text, value in {
        'P=? [ F "won" ]': F(1, 3),
        'S=? [ "over" ]': F(2, 3),
        'filter(state, P=? [ G "won" ], "won")': 1,
        "R=? [ C ]": F(4, 3) + 3,
        'R{"fuel"}=? [ C ]': 4,
        'R{"fuel"}=? [ I=1 ]': F(3, 4),
        'T=? [ F !"s" ]': F(4, 3),
        "filter(count, true)": 3,
    }.items():
        assert query(mdp, text).value == value, text
    assert "discount plays no part" in query(mdp, "R=? [ C ]").notes[0]
    assert query(mdp.replace(initial={"won": "1/4", "s": "3/4"}), 'P=? [ F "won" ]').value == F(1, 2)
    with pytest.raises(Unsupported, match="depends on what happens next"):
        query(exactdp.example("robot"), "Rmax=? [ I=2 ]")


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ('Pmax=? [ G F "won" ]', "LTL"),
        ("Pmax=? [ (F x=1) & (F x=2) ]", "LTL"),
        ("Rmax=? [ x>0 U x=2 ]", "LTL"),
        ("Pmax=? [ F>=2 x=1 ]", "lower bounds"),
        ("multi(Pmax=? [ F x=1 ], P>=0.5 [ F x=2 ])", "multi-objective"),
        ("filter(forall, E [ F x=1 ])", "CTL"),
        ('Pmax=? [ F^{rew{"bets"}<=3} x=1 ]', "bounds on a reward"),
        ("<<1>> Pmax=? [ F x=1 ]", "games"),
        ("filter(argmax, x)", "argmax"),
    ],
)
def test_what_is_left_out_is_refused_by_name(gambler, text, name):
    with pytest.raises(Unsupported, match=name):
        query(gambler, text, parameters=FIVE)


@pytest.mark.parametrize("text", ["P=? [ F<=1 n=1 ]", "P=? [ F[1,2] n=1 ]", "R=? [ C<=1 ]", "R=? [ I=1 ]"])
def test_time_bounds_on_a_ctmc_are_refused(queue, text):
    for model in (queue, exactdp.load(queue)):
        with pytest.raises(Unsupported, match="time bounds on a CTMC"):
            query(model, text)


def test_rates_of_1_are_still_rates(written):
    tra = written("# Transitions (CTMC)\n2 2\n0 1 1\n1 0 1\n", "flip.tra")
    for model in (tra, exactdp.from_rates({0: {1: 1}, 1: {0: 1}})):
        assert query(model, 'S=? [ "1" ]').value == F(1, 2)
        with pytest.raises(Unsupported, match="time bounds on a CTMC"):
            query(model, 'P=? [ F<=1 "1" ]')


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('P=? [ F "won" ]', "Pmin=? or Pmax=?"),
        ("Pmax=? [ F won ]", 'Write "won"'),
        ('Pmax=? [ F "wom" ]', "column 12: there is no label \"wom\". Did you mean 'won'"),
        ('R{"bet"}max=? [ C ]', "Did you mean 'bets'"),
        ("P>2 [ F x=1 ]", "threshold in [0, 1]"),
        ("Pmax=? [ F x=1", "ends too soon"),
        ("filter(state, x)", "6 states satisfy"),
        ("filter(max, x, x>9)", "no reachable state"),
        ("// nothing", "nothing to answer"),
        ("missing.props", "no such file"),
    ],
)
def test_a_bad_property(gambler, text, words):
    with pytest.raises(InvalidArgument) as caught:
        query(gambler, text, parameters=FIVE)
    assert words in str(caught.value)


FILE = """// A definition may follow its use, and semicolons are optional.
"soon": Pmax=? [ F<=k "rich" ]
"both": multi(Pmax=? [ F x=1 ], Pmax=? [ F x=2 ]);
"soon" < 0.5
const int k; label "rich" = x>=4;
"""


def test_a_file_of_properties(gambler, written):
    answers = query(gambler, written(FILE, "all.props"), parameters=FIVE | {"k": 2})
    assert (answers["soon"].value, answers[2].value, answers[2].text) == (F(4, 25), True, '"soon" < 0.5')
    assert isinstance(answers["both"].error, Unsupported)
    with pytest.raises(InvalidArgument, match="3 properties"):
        _ = answers.value
    assert query(gambler, FILE, parameters=FIVE | {"k": 1}, only="soon").value == 0


def test_a_figure_for_an_unanswered_property_never_passes(run, gambler):
    won, unsupported = 'Pmax=? [ F "won" ]', 'Pmax=? [ G F "won" ]'
    answers = query(gambler, f"{won}; {unsupported}", parameters=FIVE)
    assert not answers.judge(["0.2", "0.1"])
    with pytest.raises(Unsupported, match="LTL"):
        bool(answers.judge(["0.1087", "0.1"]))
    ask = "query gambler.nm '{}; {}' --set N=5,p=0.4 --figure {} --figure 0.1"
    cases = (won, "0.2"), (won, "0.1087"), (unsupported, "0.1")
    assert [run(ask.format(first, unsupported, figure)).status for first, figure in cases] == [1, 2, 2]


def test_judging(gambler):
    answers = query(gambler, 'Pmax=? [ F "won" ]; P>0.5 [ F "won" ]', parameters=FIVE)
    assert answers.judge(["0.1087", False])
    assert not answers.judge(["0.1087", "true"])
    assert not answers.judge(["0.1087", False], relative_tolerance="1e-6")
    assert answers.judge("States: 6\nResult: 0.10865874363 (exact floating point)\n\nResult: false\n")
    assert not answers.judge("Result (for initial states): 16/211 (approx. 0.0758)\nResult (for initial states): false")
    with pytest.raises(InvalidArgument, match="1 figure for 2 properties"):
        answers.judge("0.1")
    with pytest.raises(TypeError):
        bool(answers)
    assert not query(gambler, 'Pmax=? [ F "won" ]', parameters={"N": 5, "p": "1e-4"}).judge(0.0)


@pytest.fixture
def proof(gambler, tmp_path):
    exactdp.save_certificate(query(gambler, 'Pmax=? [ F "won" ]', parameters=FIVE), tmp_path / "proof.json")
    return tmp_path / "proof.json"


def test_a_certificate_needs_no_search(gambler, written, tmp_path, monkeypatch):
    text = (
        "Pmax=? [ F P>0 [ X x=5 ] ]; Rmin=? [ F x=0|x=5 ]; Rmax=? [ C<=3 ]; Smin=? [ x=0 ]; E [ F x=1 ]; Rmax=? [ C ]"
    )
    answers = query(gambler, text, parameters=FIVE)
    exactdp.save_certificate(answers, tmp_path / "proof.json")
    monkeypatch.delattr("exactdp.queries.proving.answer")
    checked = exactdp.verify_query(gambler, tmp_path / "proof.json")
    assert [x.value for x in checked] == [x.value for x in answers if not x.error] and len(checked) == 5


@pytest.mark.parametrize(
    ("old", "new"),
    [("Pmax", "Pmin"), ('\\"won\\"', "x=4"), (" F ", " G "), (" F ", " F<=9 "), ('"0.4"', '"0.5"'), (" 64 ", " 65 ")],
)
def test_a_forged_certificate_is_rejected(gambler, proof, old, new):
    assert exactdp.verify_query(gambler, proof).value == BOLD and old in proof.read_text()
    proof.write_text(proof.read_text().replace(old, new))
    with pytest.raises(Rejected):
        exactdp.verify_query(gambler, proof)


def test_a_stored_certificate_still_opens():
    assert exactdp.verify_query(STORED / "flips.pm", STORED / "flips-query-1.json").value == 12


def test_at_the_command_line(run, gambler, written):
    ask = "query gambler.nm 'Pmax=? [ F \"won\" ]' --set N=5 --set p=0.4"
    assert run(f"{ask} -f json").json["answers"][0]["value"] == "64/589"
    assert run(f"{ask} -f csv").out.splitlines()[1].endswith(",64/589,0.108658743633277")
    assert all("589" in run(f"{ask} -f {format}").out for format in ("table", "markdown", "latex", "html"))
    written("Result: 0.1086587\n", "log.txt")
    assert [run(f"{ask} --figure {x}").status for x in ("0.1087", "log.txt", "0.1089", "many")] == [0, 0, 1, 2]
    assert run(f"{ask} --certificate gambler.nm").status == 2
    assert run(f"{ask} --certificate c.json").status == 0
    assert 'Proved: Pmax=? [ F "won" ] is 64/589' in run("verify gambler.nm c.json").out
    assert run("verify gambler.nm c.json --set p=0.5").status == 1
    written(FILE, "all.props")
    ran = run("query gambler.nm all.props --set N=5,p=0.4,k=2")
    assert ran.status == 2 and "4/25" in ran.out and "multi-objective" in ran.out
    assert json.loads(run("query robot 'Pmin=? [ X \"H\" ]' -f json").out)["answers"][0]["least"] == "0"


def test_an_action_s_reward_never_passes_for_a_state_s(tmp_path):
    """I=k counts states' rewards alone, so here it is 0, and not the 5 that the action earns."""
    exactdp.save(MDP({"s": {"go": (5, {"s": 1})}}), path := tmp_path / "m.drn")
    for model in (path, exactdp.load(path), exactdp.load(path).replace(minimize=True)):
        with pytest.raises(Unsupported, match="read as one"):
            query(model, "R=? [ I=1 ]")
