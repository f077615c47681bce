"""The prompt, on a pseudo-terminal."""

import os
import pty
import select
import signal
import subprocess
import sys
from pathlib import Path

import pytest

ENDLESS = ".reg total\nimmed[total, 0]\nloop#:\nalu[total, total, +, 1]\nbr[loop#]\n"


class Student:
    def __init__(self, folder):
        self.terminal, theirs = pty.openpty()
        settings = {"TERM": "dumb", "XDG_STATE_HOME": str(folder), "INPUTRC": os.devnull}
        self.process = subprocess.Popen(
            [sys.executable, "-m", "npemu", "debug", "p.uc", "--max-cycles", "1e13"],
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
            cwd=folder,
            env=os.environ | settings | {"PYTHONPATH": str(Path(__file__).parents[2] / "tools")},
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
        )
        os.close(theirs)

    def type(self, keys):
        os.write(self.terminal, keys.encode())
        seen = b""
        while not seen.endswith(b"(npemu) "):
            assert select.select([self.terminal], [], [], 60)[0], seen
            seen += os.read(self.terminal, 4096)
        return seen.decode()

    def interrupt(self, keys):
        """Ctrl-C may come before the command has begun, and then only clears the prompt."""
        for _ in range(200):
            os.write(self.terminal, keys.encode())
            seen = b""
            while b"\n" not in seen:
                seen += os.read(self.terminal, 4096)
            select.select([self.terminal], [], [], 0.1)
            self.process.send_signal(signal.SIGINT)
            if "Interrupted." in (answer := self.type("")):
                break
        return answer


@pytest.fixture
def student(tmp_path):
    (tmp_path / "p.uc").write_text(ENDLESS)
    (tmp_path / "npemu").mkdir()
    (tmp_path / "npemu/debug-history").write_text("print 6 * 7\n")
    student = Student(tmp_path)
    yield student
    student.process.kill()
    student.process.wait()
    os.close(student.terminal)


def test_history_completion_repeats_and_ctrl_c(student, tmp_path):
    assert "cycle 0," in student.type("")
    assert "(42)" in student.type("\x10\n")  # Ctrl-P
    assert "cycle 1," in student.type("s\n")
    assert "cycle 2," in student.type("\n")
    assert "total = 0x00000001" in student.type("pri\tto\t\n")
    assert "there is no command" in student.type("oops\n")
    assert "Interrupted." in student.interrupt("c\n")
    assert "cycle 2," in student.type("goto 2\n")
    assert "total = 0x00000001" in student.type("p total\n")
    os.write(student.terminal, b"\x04")
    assert student.process.wait(60) == 0
    assert "goto 2" in (tmp_path / "npemu/debug-history").read_text()
