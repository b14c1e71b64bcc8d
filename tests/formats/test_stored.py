"""Awkward files that version 0.1.0 saved or read, each with the model that it found and a certificate that it wrote."""

import json
from pathlib import Path

import pytest

from exactdp import MDP, InvalidModel, load, load_certificate, save, verify
from exactdp.certificates.files import certificate_options
from exactdp.cli import main

STORED = Path(__file__).with_name("stored") / "awkward"
CASES = json.loads((STORED / "cases-1.json").read_text(encoding="utf-8"))


def described(mdp):
    def actions(state):
        return [[a, [list(map(str, outcome)) for outcome in mdp.outcomes(state, a)]] for a in mdp.actions(state)]

    return {
        "discount": str(mdp.discount),
        "minimize": mdp.minimize,
        "labels": {label: sorted(states) for label, states in mdp.labels.items()},
        "parameters": {name: str(x) for name, x in mdp.parameters.items()},
        "states": [[state, str(mdp.payoff(state)), actions(state)] for state in mdp.states],
    }


@pytest.mark.parametrize("name", CASES)
def test_a_stored_file_is_the_same_model_and_its_certificate_verifies(read, tmp_path, name):
    case = CASES[name]
    mdp = read(name, case["text"])
    assert described(mdp) == case["model"] and not mdp.times
    (proof := tmp_path / "proof.json").write_text(json.dumps(case["certificate"]))
    mdp = load(tmp_path / name, **certificate_options(proof))
    assert verify(mdp, load_certificate(proof, mdp)).mdp.states == mdp.states
    save(mdp, tmp_path / f"again-{name}")
    assert load(tmp_path / f"again-{name}") == mdp


def test_five_plain_columns_may_have_been_typed_so_a_near_miss_needs_its_certificate_or_an_option(capsys):
    with pytest.raises(InvalidModel, match="'centre' has no row"):
        load(STORED / "centre.csv")
    assert load(STORED / "centre.csv", as_written=True).states == ("center", "centre")
    with pytest.raises(SystemExit, match="0"):
        main(["verify", str(STORED / "centre.csv"), str(STORED / "centre-1.json")])
    assert "--as-written" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("old", "new"), [(",1,0.9\nc", ",1,\nc"), ("1/3", "2/6"), ("\n", "\r\n"), ("centre", "Center")]
)
def test_a_file_that_save_cannot_have_written_is_checked_for_slips(read, old, new):
    with pytest.raises(InvalidModel, match="has no row"):
        read("m.csv", CASES["centre.csv"]["text"].replace(old, new))


def test_a_slip_typed_into_a_newly_saved_file_is_refused(read, tmp_path):
    save(MDP({"High": {"go": (1, {"Low": 1})}, "Low": {"go": (0, {"High": 1})}}, 0.9), tmp_path / "m.csv")
    with pytest.raises(InvalidModel, match="'Hihg' has no row"):
        read("m.csv", (tmp_path / "m.csv").read_text().replace("go,High", "go,Hihg"))
