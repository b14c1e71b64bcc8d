"""What only a real process shows: imports, pipes, signals and terminals."""

import os
import signal
import subprocess
import sys
from contextlib import suppress

import pytest

import exactdp

EXACTDP = [sys.executable, "-m", "exactdp"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and pseudo-terminals")

# A solver that reports, and then waits for a line or a signal.
WAITING = """
import sys
from exactdp import cli, progress, criteria

def slow(mdp, solve=criteria.solve, **question):
    progress.report("thinking hard")
    sys.stdin.readline()
    return solve(mdp)

criteria.solve = slow
cli.main(["solve", "robot"])
"""


def read_terminal(terminal, until=None):
    seen = b""
    with suppress(OSError):  # how Linux tells that the other end has closed
        while not (until and until in seen) and (more := os.read(terminal, 4096)):
            seen += more
    return seen


def test_version():
    assert subprocess.check_output([*EXACTDP, "--version"], text=True) == f"exactdp {exactdp.__version__}\n"


def test_a_small_job_loads_no_heavy_library():
    done = subprocess.run([sys.executable, "-X", "importtime", *EXACTDP[1:], "solve", "robot"], capture_output=True)
    loaded = {line.split()[-1].split(b".")[0] for line in done.stderr.splitlines()}
    assert done.returncode == 0
    assert b"gmpy2" in loaded
    assert not loaded & {b"numpy", b"scipy", b"flint", b"sympy", b"hypothesis", b"matplotlib", b"rich"}


def test_output_is_utf8_whatever_the_locale():
    environment = {**os.environ, "PYTHONIOENCODING": "ascii"}
    assert "← best".encode() in subprocess.check_output([*EXACTDP, "solve", "robot", "--explain"], env=environment)


@posix
@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_closed_pipe_is_quiet(unbuffered):
    reader, writer = os.pipe()
    os.close(reader)
    environment = {**os.environ, "PYTHONUNBUFFERED": unbuffered}
    done = subprocess.run([*EXACTDP, "solve", "robot"], stdout=writer, stderr=subprocess.PIPE, env=environment)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@posix
@pytest.mark.parametrize("interrupted", [False, True])
def test_long_work_shows_progress_on_a_terminal_and_wipes_it(interrupted):
    terminal, screen = os.openpty()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": screen}
    script = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)" + WAITING
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as process:
        os.close(screen)
        assert b"thinking hard" in read_terminal(terminal, until=b"thinking hard")
        if interrupted:
            process.send_signal(signal.SIGINT)
            process.wait()
        out, _ = process.communicate(b"\n")
    rest = read_terminal(terminal)
    os.close(terminal)
    assert (process.returncode, b"625/17" in out) == ((130, False) if interrupted else (0, True))
    assert b"Traceback" not in rest
    assert rest.rstrip(b"\r\n").endswith(b" " * 40)


def test_long_work_is_silent_in_a_pipe():
    script = WAITING.replace("sys.stdin.readline()", "__import__('time').sleep(1)")
    done = subprocess.run([sys.executable, "-c", script], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


@posix
@pytest.mark.parametrize("format", ["table", "csv", "json"])
def test_a_name_cannot_control_the_terminal(tmp_path, format):
    exactdp.save(exactdp.MDP({"a\x1b[2J\x9b\x07": {}}, discount=0), tmp_path / "m.json")
    terminal, screen = os.openpty()
    subprocess.run([*EXACTDP, "solve", tmp_path / "m.json", "-f", format], stdout=screen, check=True)
    os.close(screen)
    shown = read_terminal(terminal).decode()
    os.close(terminal)
    assert "[2J" in shown
    assert shown.replace("\r\n", "").isprintable()


def test_solving_an_example_imports_no_other_command_and_no_reader_of_tables():
    code = "import atexit, sys, exactdp.cli as c; atexit.register(lambda: print(*sys.modules)); c.main()"
    loaded = subprocess.check_output([sys.executable, "-c", code, "solve", "robot"], text=True).split()
    assert "exactdp.cli.solving" in loaded and {"exactdp.cli.steps", "exactdp.formats.sheets"}.isdisjoint(loaded)
