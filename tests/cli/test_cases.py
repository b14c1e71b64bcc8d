"""Every case with a known answer, through the command line."""

import csv
import io

import pytest

from tests.cases import BY_NAME, CASES


def options(facts):
    chosen = {"average": ["--average"], "finite": ["--horizon", facts.get("horizon")]}.get(facts["criterion"], [])
    return ["--discount", facts["discount"], *chosen, *["--minimize"] * (facts["objective"] == "min")]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_a_case_gives_its_exact_answer_and_a_certificate(run, case):
    answer = run("solve --format json --certificate proof.json", case.path, *options(case.facts)).json
    key = "gain" if case.facts["criterion"] == "average" else "values"
    assert answer[key] == case.facts[key]
    if key == "values":
        assert {state: set(own) for state, own in answer["optimal_actions"].items()} == {
            state: set(own) for state, own in case.facts["optimal_actions"].items()
        }
    assert answer["policy"].keys() == answer[key].keys() - answer["roles"].keys()
    assert all(action in answer["optimal_actions"][state] for state, action in answer["policy"].items())
    assert run("verify --format json", case.path, "proof.json").json == answer


@pytest.mark.parametrize("name", ["aima3_4x3", "forest_h3", "howard_taxicab_avg", "sb_gridworld5"])
@pytest.mark.parametrize("format", ["json", "csv", "csv --q-values"])
def test_audit_accepts_what_solve_prints(run, tmp_path, name, format):
    case, file = BY_NAME[name], tmp_path / f"answer.{format.split()[0]}"
    file.write_text(run(f"solve --format {format}", case.path, *options(case.facts)).out, encoding="utf-8")
    report = run("audit --format json --tolerance 0", case.path, file, *options(case.facts)).json
    assert (report["ok"], report["notes"]) == (True, [])
    assert report["compared"] >= len(case.facts.get("values") or case.facts["gain"])


@pytest.mark.parametrize("name", ["aima3_4x3", "sb_gambler", "howard_taxicab_disc"])
def test_csv_holds_the_same_answer(run, name):
    case = BY_NAME[name]
    rows = list(csv.DictReader(io.StringIO(run("solve --format csv", case.path, *options(case.facts)).out)))
    assert {row["state"]: row["value"] for row in rows} == case.facts["values"]
    for row in rows:
        best = case.facts["optimal_actions"].get(row["state"])
        assert set(row["optimal_actions"].split("; ")) == set(best or [""])
        assert row["role"] == ("" if best else "terminal")
