"""The proofs hold of today's kernel, and the build notices each way of cheating."""

import ast
import re
import shutil

import pytest

from proofs.build import Unproved, prove
from proofs.mutate import mutants, survives
from proofs.translate import KERNEL, PROOFS


@pytest.fixture(scope="module")
def theorems(lake):
    return prove(lake)


def test_the_docs_list_exactly_the_proved_theorems(theorems):
    page = (PROOFS.parent / "docs" / "theorems.md").read_text(encoding="utf-8")
    listed = re.findall(r"^\| `([A-Z]\w+\.\w+)` \|", page, re.MULTILINE)
    assert sorted(f"Theorems.{name}" for name in listed) == sorted(theorems)


@pytest.mark.parametrize(
    ("files", "complaint"),
    [
        ({"Theorems/A.lean": "theorem claim : 1 = 2 := sorry"}, "uses .sorry."),
        ({"Theorems/A.lean": "axiom wish : 1 = 2\ntheorem claim : 1 = 2 := wish"}, "claim rests on the axiom wish"),
        ({"Theorems/A.lean": "theorem claim : 1 < 2 := by native_decide"}, "claim rests on the axiom"),
        ({"Theorems/A.lean": "def Right := True\ntheorem claim : Right := trivial"}, "claim mentions Right"),
        ({"Lemmas/A.lean": "theorem unused : 1 = 2 := rfl"}, "Lemmas/A.lean:1"),
        ({"Drafts/A.lean": ""}, "never be built"),
        ({"Lemmas/A.lean": "", "Spec/A.lean": "import Lemmas.A"}, "imports a proof"),
    ],
)
def test_the_build_refuses(lake, tmp_path, files, complaint):
    for name in ("lakefile.toml", "lean-toolchain", "Audit.lean"):
        shutil.copy(PROOFS / name, tmp_path)
    for name in ("Spec", "Lemmas", "Theorems", "Drafts", "empty"):
        (tmp_path / name).mkdir()
    for name, text in {"Py.lean": "", **files}.items():
        (tmp_path / name).write_text(text)
    with pytest.raises(Unproved, match=complaint):
        prove(lake, tmp_path / "empty", tmp_path)


@pytest.mark.usefixtures("theorems")
def test_an_unsound_kernel_fails_to_build(lake, tmp_path):
    kernel, project = shutil.copytree(KERNEL, tmp_path / "kernel"), shutil.copytree(PROOFS, tmp_path / "proofs")
    source = (KERNEL / "margins.py").read_text(encoding="utf-8")
    mutant = next(each for each in mutants(source) if each.change.endswith("`v.high` to `v.low`"))
    assert not survives(lake, kernel, project, "margins", mutant)
    assert survives(lake, kernel, project, "margins", mutant._replace(source=source))


def test_mutants_change_one_thing_each():
    source = "def f(i: int, n: int) -> bool:\n    return 0 <= i < n + 1"
    assert {ast.unparse(ast.parse(mutant.source).body[0].body[0].value) for mutant in mutants(source)} == {
        "True and i < n + 1",
        "0 < i and i < n + 1",
        "0 <= i and True",
        "0 <= i and i <= n + 1",
        "1 <= i < n + 1",
        "0 <= i < n - 1",
        "0 <= i < n + 0",
    }


def test_a_named_case_is_always_or_never_taken():
    source = "def f(kind: int) -> bool:\n    return kind == questions.REACH"
    assert [mutant.source.split()[-1] for mutant in mutants(source)] == ["True", "False"]
