"""The command as a process: terminals, pipes and signals."""

import contextlib
import hashlib
import os
import pty
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import npemu

SHOW_CURSOR, HIDE_CURSOR = b"\x1b[?25h", b"\x1b[?25l"
NPEMU = [sys.executable, "-m", "npemu"]
ENVIRONMENT = os.environ | {"PYTHONPATH": str(Path(npemu.__file__).parents[1]), "TERM": "xterm"}


@pytest.mark.skipif(sys.platform != "linux", reason="finds the child in /proc")
@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_long_run_shows_progress_and_stops_cleanly(tmp_path, number, status):
    terminal, other_end = pty.openpty()
    line = "run aes --flows 128 --bytes 256K --lockstep --out out"
    with subprocess.Popen(
        [*NPEMU, *line.split()],
        cwd=tmp_path,
        env=ENVIRONMENT,
        stdout=subprocess.PIPE,
        stderr=other_end,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    ) as process:
        try:
            os.close(other_end)
            shown = b""
            while b"cycle " not in shown:
                shown += os.read(terminal, 1000)
            (child,) = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
            process.send_signal(number)
            assert (process.stdout.read(), process.wait()) == (b"", status)
            with contextlib.suppress(OSError):  # how a terminal ends
                while True:
                    shown += os.read(terminal, 1000)
        finally:
            process.kill()
            os.close(terminal)
    assert b"Simulating" in shown and b"Traceback" not in shown
    assert shown.rfind(SHOW_CURSOR) > shown.rfind(HIDE_CURSOR)
    assert not Path("/proc", child).exists()
    assert list(tmp_path.iterdir()) == []


def test_output_can_be_piped_from_an_ascii_terminal():
    line = "run md5 --in /dev/stdin --out /dev/stdout"
    environment = ENVIRONMENT | {"PYTHONIOENCODING": "ascii"}
    ran = subprocess.run(
        [*NPEMU, *line.split()], input=b"abc", env=environment, capture_output=True, check=True
    )
    assert ran.stdout == hashlib.md5(b"abc").digest()
    assert b"Bottleneck" in ran.stderr and b"###" in ran.stderr and b"\\u" not in ran.stderr


def test_a_closed_pipe_is_not_an_error_to_report():
    reader, writer = os.pipe()
    os.close(reader)
    ran = subprocess.run([*NPEMU, "machine"], env=ENVIRONMENT, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (ran.returncode, ran.stderr) == (141, b"")


def test_importing_the_package_imports_nothing_heavy():
    code = "import sys, npemu; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], env=ENVIRONMENT, text=True).split()
    assert not {"pydantic", "rich", "typer"} & set(loaded)


def test_a_ctrl_c_held_through_start_up_is_reported():
    def press():
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        os.kill(os.getpid(), signal.SIGINT)

    ran = subprocess.run([*NPEMU, "list"], env=ENVIRONMENT, capture_output=True, preexec_fn=press)
    assert (ran.returncode, ran.stdout, ran.stderr) == (130, b"", b"error: interrupted\n")
