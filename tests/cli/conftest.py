import json
from dataclasses import dataclass

import pytest

from npemu.cli.app import execute


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.err == ""
        return json.loads(self.out)

    @property
    def prose(self):
        """The report with its wrapping undone."""
        return " ".join(self.out.split())


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs a command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(line, *more):
        status = execute([*line.split(), *map(str, more)])
        return Ran(status, *capsys.readouterr())

    return run
