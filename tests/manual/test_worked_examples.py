"""The manual's examples are true.

In a `console` block, each line after `$` is run, and the lines under it must be in what it prints, in order.
A block of code after "Save this as `NAME`" is first saved under that name.
The README's other commands are run too. The rest are only parsed, which still catches an option that is gone.
"""

import re
import shlex
import subprocess
from pathlib import Path

import pytest

from npemu.cli.app import COMMANDS, command_line
from npemu.options import OPTIONS, parse_options

ROOT = Path(__file__).parents[2]
PAGES = {path.name: path.read_text() for path in ROOT.glob("docs/*.md")}
PAGES["../README.md"] = (ROOT / "README.md").read_text()
SAVED = re.compile(r"[Ss]ave (?:it|this) as `([\w.]+)`[^\n]*\n\n```\w*\n(.*?)```", re.S)


def examples(page):
    for block in re.findall(r"```console\n(.*?)```", PAGES[page], re.S):
        for example in re.split(r"(?m)^\$ ", block)[1:]:
            command, *shown = example.splitlines()
            yield command, [line for line in shown if line not in ("", "...")]


@pytest.mark.parametrize("page", sorted(page for page in PAGES if "```console" in PAGES[page]))
def test_a_page_shows_what_its_commands_print(npemu, page):
    Path("microcode").symlink_to(ROOT / "microcode")
    for name, text in SAVED.findall(PAGES[page]):
        Path(name).write_text(text)
    for command, shown in examples(page):
        program, *words = shlex.split(command, comments=True)
        if program not in ("npemu", "./npemu"):
            subprocess.run(command, shell=True, check=True)
            continue
        status, text = npemu(*words)
        assert status == 0 or any(line.startswith("error") for line in shown), f"{command}\n{text}"
        printed = iter(text.splitlines())
        for line in shown:
            assert line in printed, f"{command} does not print\n{line}\nbut\n{text}"


def test_the_commands_of_the_readme_run(npemu):
    for name in ("microcode", "README.md"):
        Path(name).symlink_to(ROOT / name)
    lines = re.findall(r"(?m)^\./npemu (.*)", PAGES["../README.md"])
    assert len(lines) > 5
    for line in lines:
        assert npemu(*shlex.split(line, comments=True))[0] == 0, line


def test_every_other_command_parses():
    commands = command_line(COMMANDS).commands
    lines = [
        line
        for text in PAGES.values()
        for line in re.findall(r"(?m)^ *(?:\./)?npemu ([a-z]+ .*)", text.replace("\\\n", " "))
        if line.split()[0] in commands
    ]
    assert len(lines) > 50
    for line in lines:
        name, *words = shlex.split(re.split(r" [|>] | &&", line)[0], comments=True)
        command = commands[name]
        if inner := getattr(command, "commands", None):
            command = inner[words.pop(0)]
        context = command.context_class(command, **command.context_settings)
        given, _, _ = command.make_parser(context).parse_args(words)
        if name in ("run", "profile", "explain", "debug") and not re.search(r"\b(KEY|IV|HEX)\b", line):
            parse_options({key: value for key, value in given.items() if key in OPTIONS and key != "inputs"})
