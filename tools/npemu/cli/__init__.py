"""The `npemu` command. A command is one module here, and one line in `app.COMMANDS`."""

import gc
import os
import signal
import sys
from types import FrameType
from typing import NoReturn

INTERRUPTED = 128 + signal.SIGINT


def main() -> NoReturn:
    """Run the command line, and exit with its status."""
    # Imports and assembly make many objects and little garbage: collecting often would only slow the start.
    gc.set_threshold(200_000)
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")  # it would search every installed package
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, _leave)
    try:
        # An exception raised in the middle of an import may be dropped, or come out as another.
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        from npemu.cli.app import execute

        status = execute(sys.argv[1:], ready=_release_ctrl_c)
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # the work is done
    except KeyboardInterrupt:  # too early or too late for `execute` to report it
        status = INTERRUPTED
    gc.freeze()  # spares the last collection, at exit
    sys.exit(status)


def _release_ctrl_c() -> None:
    """One that came during start-up is delivered now."""
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])


def _leave(number: int, _: FrameType | None) -> NoReturn:
    """Unwind, so that the emulator is reaped and drafts are removed. A second signal is ignored."""
    signal.signal(number, lambda *_: None)
    raise KeyboardInterrupt if number == signal.SIGINT else SystemExit(128 + number)
