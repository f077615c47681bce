"""Every command in the handouts and the instructor's pages runs as it is written.

A command is a line of an indented or fenced block that starts with `npemu` or `./npemu`. One whose comment
says "fails at first" must fail on the starter, and work on the solution.

tools/check-labs sets NPEMU_LABS_IN_FULL, which adds the slow commands and a student's version.
"""

import io
import os
import re
import shlex
import subprocess
from contextlib import redirect_stdout
from pathlib import Path

import pytest
from lab_help import ROOT, solution, submission, write

from npemu.cli.app import execute
from npemu.labs.catalog import list_labs

IN_FULL = "NPEMU_LABS_IN_FULL" in os.environ
SLOW = re.compile(r"npemu (explain|sweep) |--tiers|--html")


def commands(text):
    found, fenced = [], False
    for line in text.replace("\\\n", " ").splitlines():
        fenced ^= line.lstrip().startswith("```")
        command = line.strip().removeprefix("$ ")
        if (fenced or line.startswith(("    ", "\t"))) and re.match(r"(\./)?npemu [a-z-]", command):
            found.append(command)
    return found


@pytest.fixture
def status_of(monkeypatch):
    """Runs a command in this process if it can, as a new interpreter for each would take most of the time."""

    def run(command):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO()))
        words = shlex.split(command, comments=True)[1:]
        words, target = (words[:-2], words[-1]) if words[-2:-1] == [">"] else (words, os.devnull)
        if re.search(r"[|&;<>$*]", " ".join(words)):
            script = re.sub(r"(?<![\w/.-])(\./)?npemu(?= )", shlex.quote(str(ROOT / "npemu")), command)
            return subprocess.run(
                ["bash", "-o", "pipefail", "-c", script], stdin=subprocess.DEVNULL
            ).returncode
        with open(target, "w") as stream, redirect_stdout(stream):
            return execute(words)

    return run


def test_commands_are_found_in_both_kinds_of_block():
    text = (
        "npemu is a model.\n\n    npemu list \\\n --json\n\n```sh\n$ ./npemu run aes\nAES...\n```\nnpemu run"
    )
    assert [command.split()[-1] for command in commands(text)] == ["--json", "aes"]


@pytest.mark.parametrize("student", [None, "ada"] if IN_FULL else [None])
@pytest.mark.parametrize("lab", [lab.number for lab in list_labs()])
def test_the_commands_of_a_handout_run(lab, student, status_of, tmp_path, monkeypatch):
    monkeypatch.chdir(submission(lab, tmp_path / "lab", solved=False, student=student))
    found = [each for each in commands(Path("handout.md").read_text()) if IN_FULL or not SLOW.search(each)]
    found.remove(f"npemu lab grade {lab} .")  # test_built_in_labs grades each
    failing = [command for command in found if "fails at first" in command]
    for command in found:
        assert status_of(command) in ((1, 3) if command in failing else (0,)), command
    write(".", solution(lab, student))
    for command in failing:
        assert status_of(command) == 0, command


@pytest.mark.parametrize("page", ["docs/teaching.md", "docs/writing-labs.md"])
def test_the_commands_of_a_page_run(page, status_of, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    found = commands((ROOT / page).read_text())
    assert found
    for command in found:
        assert status_of(command) == 0, command
