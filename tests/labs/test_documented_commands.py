"""Every command in the handouts, the README and the instructor's page runs as it is written.

A command is a line of an indented or fenced block that starts with `npemu` or `./npemu`. One whose comment
says "fails at first" must fail on the starter, and work on the solution.
"""

import io
import os
import re
import shlex
import shutil
import subprocess
from contextlib import redirect_stdout
from pathlib import Path

import pytest
from lab_help import ROOT, solve, submission

from npemu.cli.app import execute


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


@pytest.mark.parametrize("lab", range(1, 9))
def test_the_commands_of_a_handout_run(lab, status_of, tmp_path, monkeypatch):
    monkeypatch.chdir(submission(lab, tmp_path / "lab", solved=False))
    found = commands(Path("handout.md").read_text())
    assert f"npemu lab grade {lab} ." in found
    failing = [command for command in found if "fails at first" in command]
    for command in found:
        assert status_of(command) in ((1, 3) if command in failing else (0,)), command
    solve(lab, ".")
    for command in failing:
        assert status_of(command) == 0, command


@pytest.mark.parametrize("page", ["README.md", "docs/teaching.md"])
def test_the_commands_of_a_page_run(page, status_of, tmp_path, monkeypatch):
    """They run in order, in a folder that looks like a checkout."""
    for name in ("microcode", "docs"):
        shutil.copytree(ROOT / name, tmp_path / name)
    for path in ROOT.glob("*.md"):
        shutil.copy(path, tmp_path)
    monkeypatch.chdir(tmp_path)
    found = commands(Path(page).read_text())
    assert found
    for command in found:
        assert status_of(command) == 0, command
