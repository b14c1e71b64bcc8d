"""Every result prints in every format, and other people's parsers read back what was meant."""

import csv
import io
import json
import math
import shutil
import subprocess
from fractions import Fraction
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import exactdp
from exactdp import MDP, InvalidArgument
from exactdp.document.blocks import Table
from exactdp.document.figures import fixed, phrase, short
from exactdp.numbers import parse_number
from exactdp.render import printed, render
from tests.render.samples import NAMES, endings, results, ring

ROBOT = exactdp.example("robot")
LAYOUT = {"div", "p", "strong", "em", "br", "table", "thead", "tbody", "tr", "th", "td", "ul", "li"}


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.rows, self.text, self.in_cell = set(), [], "", False
        self.feed(html)

    def handle_starttag(self, tag, _):
        self.tags.add(tag)
        if tag == "tr":
            self.rows.append([])
        if tag in ("td", "th"):
            self.rows[-1].append("")
            self.in_cell = True

    def handle_endtag(self, tag):
        self.in_cell &= tag not in ("td", "th")

    def handle_data(self, data):
        self.text += data
        if self.in_cell:
            self.rows[-1][-1] += data


def page(thing, format, **options):
    text = thing.render(format, **options)
    return Page(
        MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text) if format == "markdown" else text
    )


@pytest.mark.parametrize("name", results())
def test_every_result_prints_in_every_format(name):
    result = results()[name]
    assert isinstance(json.loads(result.render("json")), dict)
    for q_values in False, True:
        header, *rows = csv.reader(io.StringIO(result.render("csv", q_values=q_values)))
        assert all(len(row) == len(header) for row in rows)
    html, markdown = (page(result, format, explain=True, q_values=True) for format in ("html", "markdown"))
    assert len(html.rows) == len(markdown.rows) > 1
    table = result.render(explain=True, q_values=True)
    assert all(cell in table for row in html.rows for cell in row)
    assert result.render("latex", explain=True, q_values=True).isascii()
    assert "<table" in result._repr_html_()


@pytest.mark.parametrize("format", ["html", "markdown"])
def test_names_stay_text_in_a_page(format):
    shown = page(exactdp.solve(ring(NAMES)), format, explain=True)
    assert shown.rows[1:] == [[name, "2", "2", name] for name in NAMES]
    assert shown.tags <= LAYOUT
    assert all(f"Q({name}, {name}) = 1 + 0.5 · 2 = 2" in shown.text for name in NAMES)


def test_names_stay_text_in_a_terminal_and_in_data():
    solution = exactdp.solve(ring(NAMES))
    assert [line[: len(name)] for name, line in zip(NAMES, str(solution).splitlines()[4:])] == NAMES
    assert list(json.loads(solution.render("json"))["values"]) == NAMES
    cells = [row["state"] for row in csv.DictReader(io.StringIO(solution.render("csv")))]
    assert cells == [f"'{name}" if name[0] in "=-" else name for name in NAMES]


def test_latex_escapes_names_and_sets_fractions():
    assert r"H & $\frac{625}{17}$ & $36.7647$ & Deliver \\" in exactdp.solve(ROBOT).render("latex")
    latex = exactdp.solve(ring(NAMES)).render("latex")
    for written in r"a\_1 &", r"50\% &", r"x\textbar{}y &", r"\textless{}b\textgreater{} &", "{[}red{]} &", "-{}- &":
        assert f"\n{written}" in latex


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles_without_packages(tmp_path):
    huge = MDP({"s": {"a": (-(7**90), {"s": 1}), "b": ("-1e-400", {"s": 1})}}, discount="1/3", minimize=True)
    things = [*results().values(), ring(NAMES), exactdp.solve(ring(NAMES)), exactdp.solve(huge)]
    body = "".join(thing.render("latex", explain=True, q_values=True) for thing in things)
    (tmp_path / "all.tex").write_text(f"\\documentclass{{article}}\\begin{{document}}\n{body}\n\\end{{document}}\n")
    done = subprocess.run(["pdflatex", "-halt-on-error", "-draftmode", "all.tex"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stdout[-1000:]


def test_latex_fragments_end_their_paragraphs_and_wide_tables_continue_below():
    assert exactdp.solve(ROBOT.replace(discount=1)).render("latex").endswith("\\par")
    wide = Table(["state", *(f"column {k}" for k in range(8))], [["s", *range(8)]])
    headers = [line for line in "".join(printed([wide], "latex")).splitlines() if line.startswith("state")]
    assert [header.count("column") for header in headers] == [5, 3]


def test_a_graph_marks_the_optimal_actions():
    lines = exactdp.solve(ROBOT).render("dot").splitlines()
    marked = [line.split(" [")[0].strip() for line in lines if "penwidth" in line and "dashed" not in line]
    assert marked == ["s0a0", "s0 -> s0a0", "s1 -> s0"]
    assert "penwidth" not in ROBOT.render("dot")
    assert 'end [label="end"' in endings(1).render("dot")


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_names_stay_text_in_graphviz():
    svg = subprocess.run(["dot", "-Tsvg"], input=ring(NAMES).render("dot"), capture_output=True, text=True, check=True)
    assert set(NAMES) <= set(Page(svg.stdout).text.splitlines())


def test_a_long_name_is_neither_cut_nor_folded():
    name = "a very long name " * 12 + "indeed"
    shown = render(exactdp.solve(ring([name, "b"])), explain=True, width=40)
    assert shown.count(name) == 5
    assert max(len(line) for line in shown.splitlines() if name not in line) <= 40


def test_wide_characters_line_up():
    assert str(exactdp.solve(ring(["日本語", "b"]))).splitlines()[4:] == [
        "日本語      2        2  日本語",
        "b           2        2  b",
    ]


def test_a_notebook_shows_the_top_of_a_large_result():
    solution = exactdp.solve(ring(list(range(500))))
    for thing in solution, solution.mdp:
        shown = Page(thing._repr_html_())
        assert (len(shown.rows), "abbreviated" in shown.text) == (31, True)
    assert len(page(solution, "html").rows) == 501
    assert "abbreviated" not in exactdp.solve(ROBOT)._repr_html_()


def test_closed_forms_may_hold_very_long_integers():
    mdp = MDP({"s": {"stay": (10**5000 + 1, {"s": 1})}})
    for format in "table", "latex", "json", "csv":
        assert "1" + "0" * 4999 + "1" in exactdp.sensitivity(mdp, "discount").render(format)


def test_json_refuses_to_lose_a_state():
    with pytest.raises(InvalidArgument, match="print alike"):
        exactdp.solve(ring([1, "1"])).render("json")


def test_bad_requests():
    with pytest.raises(InvalidArgument, match="Did you mean 'latex'"):
        ROBOT.render("tex")
    with pytest.raises(InvalidArgument, match="can't be shown"):
        render({"H": 1})


numbers = st.builds(
    lambda x, base, power: x * Fraction(base) ** power,
    st.fractions(),
    st.sampled_from([2, 5, 10]),
    st.integers(-45, 45),
)


@given(numbers)
def test_a_number_is_exact_unless_it_is_visibly_cut(x):
    assert short(x) is None or parse_number(short(x)) == x
    assert "…" in phrase(x) or parse_number(phrase(x)) == x


@given(numbers, st.integers(0, 20))
def test_bounds_round_outwards(x, places):
    unit = Fraction(1, 10**places)
    assert Fraction(fixed(x, places)) == math.floor(x / unit) * unit
    assert Fraction(fixed(x, places, up=True)) == math.ceil(x / unit) * unit


def test_a_step_on_the_state_none_shows_only_that_state():
    mdp = exactdp.MDP({None: {"go": (1, {0: 1})}, 0: {}}, discount=0.5)
    step = exactdp.asynchronous_value_iteration(mdp, sweeps=1).steps[1]
    assert json.loads(step.render("json"))["values"] == {"None": "1"}


def test_a_graph_shows_where_a_policy_goes():
    """The robot delivers until its battery is low, which takes 5/2 steps, and then recharges for one."""
    for result in exactdp.distribution(ROBOT), exactdp.occupancy(ROBOT, average=True):
        assert r's0 [label="H\n5/7"]' in result.render("dot") and r's1 [label="L\n2/7"]' in result.render("dot")
    marked = [line for line in result.render("dot").splitlines() if "penwidth" in line]
    assert any("Recharge" in line for line in marked) and not any("Idle" in line for line in marked)


def test_a_result_with_no_q_values_says_so():
    with pytest.raises(InvalidArgument, match="no Q-values"):
        exactdp.distribution(ROBOT).render(q_values=True)


def test_a_frame_keeps_numbered_actions_whole_beside_a_terminal_state():
    frame = exactdp.solve(MDP({0: {0: (0, {1: 1}), 1: (3, {1: 1})}, 1: {}}, 1)).to_frame()
    assert list(map(repr, frame["action"])) == ["1", "None"] and frame["decimal"].dtype == float


@pytest.mark.parametrize(("wait", "warns"), [(0, True), (1, False)])
def test_ties_warn_of_a_loop_only_where_one_can_be_free(wait, warns):
    roads = {"wait": (wait, {"A": 1}), "north": (2, {"B": 1}), "south": (2, {"B": 1})}
    solution = exactdp.solve_until(MDP({"A": roads, "B": {}}, minimize=True), "B")
    assert ("loop for ever" in str(solution)) == warns


def test_latex_sets_signs_and_letters_as_mathematics():
    debt = MDP({"s": {"owe": (-1, {"s": 1})}}, "1/3")
    assert r"$-\frac{3}{2}$ & $-1.5$" in exactdp.solve(debt).render("latex")
    free = MDP({"s": {"earn": ("c", {"s": 1})}}, "1/2", parameters={"c": None})
    assert "$2 c$" in exactdp.evaluate(free, ["earn"]).render("latex")
