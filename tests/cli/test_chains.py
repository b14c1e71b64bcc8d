"""``exactdp chain``, ``trade-off``, and the options for limits."""

from pathlib import Path


def test_the_chain_command(run):
    Path("oz.csv").write_text(",R,N,S\nR,1/2,1/4,1/4\nN,1/2,0,1/2\nS,1/4,1/4,1/2\n")
    assert run("chain oz.csv -f json").json["distribution"] == {"R": "2/5", "N": "1/5", "S": "2/5"}
    for start in ("N", "N=1", "0,1,0"):
        assert run(f"chain oz.csv --steps 1 --initial {start} -f json").json["distribution"]["R"] == "1/2"
    assert run("chain oz.csv --passage N --variance -f json").json["variance"]["R"] == "12"
    assert run("chain oz.csv --occupancy --until N --initial R -f json").json["by_state"]["R"] == "8/3"
    assert run("chain oz.csv --classes -f json").json["recurrent"] == [{"states": ["R", "N", "S"], "period": 1}]
    assert [run(f"chain oz.csv --passage N --audit R={x}").status for x in (4, 5)] == [0, 1]
    assert run("chain robot --horizon 1 --steps 1 --initial L -f json").json["distribution"]["H"] == "3/10"
    assert "can't be used together" in run("chain oz.csv --steps 1 --classes").err
    assert "Use exactdp solve for the chance of a goal" in run("chain oz.csv --reach N").err
    assert "(--passage GOAL)" in run("chain oz.csv --variance").err


def test_limits_on_the_command_line(run):
    assert run("solve maintenance --average --at-most repairs=8% -f json").json["value"] == "387/875"
    assert run("solve maintenance --average --at-most repairs=0.05 --certificate no.json").status == 2
    assert "So no policy keeps repairs at most 0.05." in run("verify maintenance no.json").out
    corners = run("trade-off maintenance --average --at-most repairs -f json").json["corners"]
    assert [corner["total"] for corner in corners] == ["1/13", "19/219"]
    assert run("steps robot --method lp --initial H -f json").json["value"] == "625/17"
    assert run("steps robot --method lp --audit H=36.76").status == 0
    assert run("solve robot --initial L -f json").json["value"] == "1125/34"
