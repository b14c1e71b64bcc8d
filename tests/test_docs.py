"""Every example in the manual runs, page by page, in an empty folder.

A ``pycon`` block is a doctest, a ``python`` block is executed (and so is each ``test_`` function that it defines),
and in a ``console`` block each ``$ exactdp`` line goes through the shell. ``...`` stands for any output.
A block whose info string ends in ``title="name.ext"`` is first written to that file.
"""

import doctest
import os
import re
import subprocess
import sys
import sysconfig
import textwrap
from pathlib import Path
from typing import NamedTuple

import pytest
import typer

import exactdp
from exactdp.cli import application

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMANDS = typer.main.get_command(application()).commands
OPTIONS = [p for command in COMMANDS.values() for p in command.params if p.opts[0].startswith("-")]

FENCE = re.compile(r"^(?P<fence> *`{3,})(?P<info>[^`\n]*)\n(?P<body>.*?)^(?P=fence)$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ (?P<command>(?:.*\\\n)*.*)\n(?P<output>(?:(?!\$ ).*\n)*)", re.MULTILINE)
LINK = re.compile(r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)\)")


class Block(NamedTuple):
    page: str
    line: int
    info: str
    body: str


def blocks(page):
    text = page.read_text(encoding="utf-8")
    for match in FENCE.finditer(text):
        yield Block(page.name, text.count("\n", 0, match.start("body")), match["info"], textwrap.dedent(match["body"]))


def run_pycon(block, namespace):
    test = doctest.DocTestParser().get_doctest(block.body, namespace, block.page, block.page, block.line)
    failures = []
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS)
    runner.run(test, out=failures.append, clear_globs=False)
    namespace.update(test.globs)
    if failures:
        pytest.fail("".join(failures), pytrace=False)


def run_python(block, namespace):
    before = dict(namespace)
    exec(compile("\n" * block.line + block.body, block.page, "exec"), namespace)
    for name, defined in list(namespace.items()):
        if name.startswith("test_") and defined is not before.get(name):
            defined()


def run_console(block, _namespace):
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    environment = {**os.environ, "PATH": path, "COLUMNS": "80", "PYTHONUTF8": "1"}
    for command, expected in COMMAND.findall(block.body):
        if not command.startswith("exactdp"):
            continue
        done = subprocess.run(
            command, shell=True, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
        )
        want, got = expected.rstrip() + "\n", done.stdout.rstrip() + "\n"
        checker = doctest.OutputChecker()
        crashed = done.returncode not in (0, 1, 2) or (done.returncode and not expected.strip("\n. "))
        if crashed or not checker.check_output(want, got, doctest.ELLIPSIS):
            place = f"{block.page}, block at line {block.line}: $ {command} (status {done.returncode})"
            pytest.fail(f"{place}\nExpected:\n{want}Got:\n{got}", pytrace=False)


RUNNERS = {"pycon": run_pycon, "python": run_python, "console": run_console}


def run_page(page):
    namespace = {"__name__": "manual"}
    for block in blocks(page):
        if title := re.search(r'title="([^"]+)"$', block.info):
            Path(title[1]).write_text(block.body, encoding="utf-8")
        if runner := RUNNERS.get(block.info.partition(" ")[0]):
            runner(block, namespace)


@pytest.fixture
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    monkeypatch.setenv("MPLBACKEND", "agg")
    return tmp_path


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_examples_run(page, empty_folder):
    run_page(page)


def prose(page):
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    """As GitHub makes them of headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    links = [(page.parent / (name or page.name), anchor) for name, anchor in LINK.findall(prose(page))]
    assert [(to, anchor) for to, anchor in links if not to.exists() or (anchor and anchor not in anchors(to))] == []


def test_every_name_command_and_option_can_be_found():
    python, shell = ((ROOT / "docs" / name).read_text(encoding="utf-8") for name in ("reference.md", "command-line.md"))
    assert [name for name in exactdp.__all__ if not re.search(rf"\b{name}\b", python)] == []
    assert [name for name in COMMANDS if f"`{name} " not in shell] == []
    assert [option.opts for option in OPTIONS if option.hidden or not option.help] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_commands_in_prose_use_real_options(page):
    named = re.findall(r"--[a-z][-a-z]*", " ".join(re.findall(r"`((?:exactdp |--)[^`]*)`", prose(page))))
    assert set(named) <= {"--help", *(name for option in OPTIONS for name in option.opts + option.secondary_opts)}


def test_the_readme_leads_to_every_page():
    linked = {ROOT / name for name, _ in LINK.findall(prose(ROOT / "README.md"))}
    assert set(PAGES[1:]) - linked == set()


@pytest.mark.parametrize(
    "example",
    [
        "```pycon\n>>> 1 + 1\n3\n```\n",
        "```python\ndef test_sum():\n    assert 1 + 1 == 3\n```\n",
        "```console\n$ exactdp --version\nsomething else\n```\n",
        "```console\n$ exactdp solve nowhere.csv\n...\n```\n",
    ],
)
def test_a_wrong_example_fails(example, empty_folder):
    page = empty_folder / "page.md"
    page.write_text(example, encoding="utf-8")
    with pytest.raises((AssertionError, pytest.fail.Exception)):
        run_page(page)
