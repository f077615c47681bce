from contextlib import ExitStack
from functools import cache

import pytest
from lab_help import failures

from npemu.cli.app import execute
from npemu.labs.catalog import find_lab
from npemu.labs.grading import find_submissions
from npemu.labs.marking import Marker


@pytest.fixture(scope="session")
def marker():
    """It makes each version's own runs once."""
    with ExitStack() as stack:

        @cache
        def of(lab, student=None):
            return Marker.of(stack.enter_context(find_lab(lab).version(student).written_out()), seed=2026)

        yield of


@pytest.fixture(scope="session")
def marked(marker):
    """What failed in one submission, marked in this process."""

    def mark(lab, path):
        (submission,), _ = find_submissions(find_lab(lab), path)
        return failures(marker(lab, submission.version).mark(submission))

    return mark


@pytest.fixture
def lab(capsys, tmp_path, monkeypatch):
    """Runs `npemu lab` in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        status = execute(["lab", *line.split()])
        return status, "".join(capsys.readouterr())

    return run
