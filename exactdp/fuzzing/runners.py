"""The solvers that can be fuzzed: a Python function, and a command. Each can say how to repeat a run."""

import os
import shlex
import signal
import subprocess
import tempfile
import time
import traceback
from collections.abc import Callable, Sequence, Sized
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import IO, Any

from hypothesis.errors import UnsatisfiedAssumption

from exactdp.auditing.answers import Answers
from exactdp.auditing.questions import discount_text as decimal
from exactdp.auditing.reading import parse_answers
from exactdp.display import visible
from exactdp.errors import ExactDPError, InvalidArgument, quoted
from exactdp.formats import model_text
from exactdp.formats.documents import json_text
from exactdp.formats.files import write_text
from exactdp.fuzzing.trials import Trial
from exactdp.model import MDP
from exactdp.model.mdp import objective, required_discount
from exactdp.model.names import is_listing
from exactdp.model.policies import Plan
from exactdp.numbers import counted

FORMATS = ("json", "yaml", "csv")
MAX_OUTPUT = 1_000_000  # bytes
_QUOTED_LINES = 12

Solver = Callable[..., object]  # from a model, and any goal and horizon, to values or (values, policy)


class NoAnswer(Exception):
    """The solver crashed, ran out of time, or gave something that is no answer."""

    def __init__(self, trouble: str, details: str = "", origin: object = "") -> None:
        super().__init__(trouble + details)
        self.symptom = f"{trouble} {origin}"  # the same for one fault on different models


def _is_pair(result: Any, states: int) -> bool:
    """Is this values and a policy, and not the values of two states, which may stand in a column?"""
    if not (isinstance(result, tuple | list) and len(result) == 2 and any(map(is_listing, result))):
        return False
    return isinstance(result, tuple) or not (states == 2 and all(isinstance(x, Sized) and len(x) == 1 for x in result))


class Function:
    """A solver in Python."""

    def __init__(self, solver: Solver) -> None:
        if not callable(solver):
            raise InvalidArgument(
                f"{quoted(solver)} is not a function.", "Give one that takes a model and returns values."
            )
        self._solver, self._unpacked = solver, ""

    def answer(self, trial: Trial) -> Answers:
        """Run it."""
        try:
            result: Any = self._solver(trial.mdp, *trial.arguments.values())
        except UnsatisfiedAssumption:
            raise
        except (Exception, SystemExit) as error:
            lines = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
            raise NoAnswer(f"It raised {type(error).__name__}", f": {error}", lines[-1]) from error
        values, policy, self._unpacked = result, None, "values"
        if isinstance(result, Plan):
            values, policy, self._unpacked = None, result, "policy"
        elif _is_pair(result, len(trial.mdp.states)):
            (values, policy), self._unpacked = result, "values, policy"
        if isinstance(policy, Plan) and len(policy) != (horizon := trial.arguments.get("horizon")):
            wanted = "the question has no horizon" if horizon is None else f"the horizon is {horizon}"
            raise NoAnswer("Its plan has ", f"{counted(len(policy), 'step')}, and {wanted}.")
        answers = Answers(trial.mdp)
        try:
            answers.add("gain" if "average" in trial.question else "values", values)
            answers.add("policy", policy)
        except ExactDPError as error:
            raise NoAnswer("What it returned is neither values nor (values, policy).", f" In {error}") from None
        return answers

    def reproduction(self, trial: Trial, tolerance: object) -> str:
        """Python that repeats a run."""
        mdp, name = trial.mdp, getattr(self._solver, "__name__", "")

        def literal(x: Any) -> Any:
            return int(x) if x.denominator == 1 else decimal(x)

        lines = ["import exactdp", "", "table = {"]
        for s in mdp.states:
            actions = {a: [(literal(p), t, literal(r)) for p, t, r in mdp.outcomes(s, a)] for a in mdp.actions(s)}
            lines.append(f"    {s}: {actions},")
        settings = f"discount={literal(mdp.discount)!r}{', minimize=True' * mdp.minimize}"
        settings += "".join(f", labels={ {label: sorted(states)} }" for label, states in mdp.labels.items())
        call = (
            f"{name if name.isidentifier() else 'solver'}({', '.join(['mdp', *map(repr, trial.arguments.values())])})"
        )
        options = {**trial.question, **({} if tolerance is None else {"tolerance": str(tolerance)})}
        given = [f"{part}={part}" for part in self._unpacked.split(", ")] + [f"{k}={x!r}" for k, x in options.items()]
        lines += [
            "}  # state: {action: [(probability, next state, reward), ...]}",
            f"mdp = exactdp.MDP(table, {settings})",
        ]
        if not self._unpacked:  # it has never returned
            return "\n".join([*lines, call])
        return "\n".join([*lines, f"{self._unpacked} = {call}", f"assert exactdp.audit(mdp, {', '.join(given)})"])


class Command:
    """A solver in any language, which reads a model file and prints its answer."""

    def __init__(self, argv: Sequence[str | os.PathLike[str]], timeout: float, format: str) -> None:
        if isinstance(argv, str) or not argv:
            raise InvalidArgument(f"the command is {quoted(argv)}.", "Give its words, like ['./solver', '{}'].")
        if format not in FORMATS:
            raise InvalidArgument(f"a model can't be passed as {quoted(format)}.", f"Choose from {', '.join(FORMATS)}.")
        self._argv, self._timeout, self._format = list(map(str, argv)), timeout, format
        self._name = f"model.{format}"
        self._takes_path = any("{}" in word for word in self._argv)

    def mentions(self, field: str) -> bool:
        """Does an argument ask for the "horizon" or the "goal"?"""
        return any(f"{{{field}}}" in word for word in self._argv)

    def _words(self, trial: Trial, path: str) -> list[str]:
        fields = {"{discount}": decimal(required_discount(trial.mdp))}
        fields |= {f"{{{name}}}": str(given) for name, given in trial.arguments.items()}
        words = self._argv
        for field, text in {**fields, "{}": path}.items():
            words = [word.replace(field, text) for word in words]
        return words

    def answer(self, trial: Trial) -> Answers:
        """Run it. Without ``{}``, the model is its standard input."""
        with tempfile.TemporaryDirectory(prefix="exactdp-") as folder:
            write_text(model := Path(folder, self._name), _model_file(trial.mdp, self._format))
            source = os.devnull if self._takes_path else model
            with open(source, "rb") as stdin, tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
                trouble = self._run(self._words(trial, str(model)), stdin, stdout, stderr)
                printed, errors = _contents(stdout), _contents(stderr)
        if trouble:
            raise NoAnswer(trouble, _excerpt(errors or printed))
        try:
            answers = parse_answers(trial.mdp, printed, average="average" in trial.question)
        except ExactDPError as error:
            raise NoAnswer("Its output can't be read", f": {error}{_excerpt(printed)}") from None
        answers.computed = True
        return answers

    def _run(self, words: list[str], stdin: IO[bytes], stdout: IO[bytes], stderr: IO[bytes]) -> str | None:
        """What went wrong, if anything did."""
        try:
            process = subprocess.Popen(words, stdin=stdin, stdout=stdout, stderr=stderr, start_new_session=True)
        except OSError as error:
            fix = "Check its name and path, and give each argument as a word of its own."
            raise InvalidArgument(f"{quoted(words[0])} can't be run ({error.strerror}).", fix) from None
        deadline, pause = time.monotonic() + self._timeout, 0.0002
        try:
            while True:
                status = process.poll()
                if max(os.fstat(stream.fileno()).st_size for stream in (stdout, stderr)) > MAX_OUTPUT:
                    return f"It printed more than the limit of {MAX_OUTPUT:,} bytes."
                if status is not None:
                    ending = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
                    return f"It {ending}." if status else None
                if time.monotonic() > deadline:
                    return f"It timed out after {self._timeout:g} s."
                time.sleep(pause := min(2 * pause, 0.003))
        finally:
            if process.returncode is None:
                if hasattr(os, "killpg"):  # a script's children go with it
                    with suppress(OSError):
                        os.killpg(process.pid, signal.SIGKILL)
                process.kill()
                process.wait()

    def reproduction(self, trial: Trial, tolerance: object) -> str:
        """Shell commands that repeat a run."""
        model = _model_file(trial.mdp, self._format)
        flags = [f"--{name}" + (f" {given}" if given is not True else "") for name, given in trial.question.items()]
        flags += [] if tolerance is None else [f"--tolerance {shlex.quote(str(tolerance))}"]
        run = shlex.join(self._words(trial, self._name)) + ("" if self._takes_path else f" < {self._name}")
        check = " ".join(["exactdp audit", self._name, "answer.txt", *flags])
        return f"cat > {self._name} <<'END'\n{model}END\n{run} > answer.txt\n{check}"


def _model_file(mdp: MDP, format: str) -> str:
    """JSON is written in its most regular form, with plain numbers, so that it takes few lines to read."""
    if format == "csv":  # which can't hold the goal's label
        table = {s: {a: list(mdp.outcomes(s, a)) for a in mdp.actions(s)} for s in mdp.states}
        mdp = MDP(table, mdp.discount, mdp.minimize)
    if format != "json":
        return model_text(mdp, format)

    def plain(x: Any) -> float:
        return int(x) if Fraction(x).denominator == 1 else float(x)

    def actions(s: int) -> dict[int, Any]:
        return {
            a: [{"probability": plain(p), "to": t, "reward": plain(r)} for p, t, r in mdp.outcomes(s, a)]
            for a in mdp.actions(s)
        }

    document: dict[str, Any] = {
        "discount": plain(mdp.discount),
        "objective": objective(mdp.minimize),
    }
    document["states"] = {str(s): actions(s) for s in mdp.states}
    if mdp.labels:
        document["labels"] = {label: sorted(states) for label, states in mdp.labels.items()}
    return json_text(document)


def _contents(stream: IO[bytes]) -> str:
    stream.seek(0)
    return stream.read(MAX_OUTPUT).decode(errors="replace")


def _excerpt(text: str) -> str:
    """The last lines of a command's output, with control characters made harmless."""
    return "".join(f"\n    {visible(line[:200])}" for line in text.strip().splitlines()[-_QUOTED_LINES:])
