import json
import shlex
from typing import NamedTuple

import pytest

from exactdp.cli import main


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status in (0, 1), self.err
        return json.loads(self.out)

    @property
    def rows(self):
        """The words of each line."""
        return [line.split() for line in self.out.splitlines()]


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Run a command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")

    def run(line, *more):
        with pytest.raises(SystemExit) as end:
            main([*shlex.split(line), *map(str, more)])
        return Ran(end.value.code, *capsys.readouterr())

    return run
