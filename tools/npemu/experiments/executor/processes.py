"""Making calls in worker processes.

Unlike those of `multiprocessing`, the workers need no `__main__` guard in the caller's script, end when the
caller is killed, and may crash at the cost of one call only.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from multiprocessing.connection import Pipe
from typing import cast

from npemu.errors import NpemuError
from npemu.experiments.executor import POLL_SECONDS, Answer, Item, Report, Threads

_START = (
    "import sys; sys.path[:] = sys.argv[2:]; "
    "from npemu.experiments.executor.worker import serve; serve(int(sys.argv[1]))"
)


class Processes(Threads):
    """A worker starts when a call finds none idle, and is kept for later calls."""

    def __init__(self, jobs: int | None = None) -> None:
        super().__init__(jobs)
        self._idle: list[_Worker] = []

    def call(self, function: Callable[[Item, Report], Answer], item: Item, report: Report) -> Answer:
        request = pickle.dumps((function, item))
        try:
            worker = self._idle.pop()
        except IndexError:
            worker = _Worker()
        reply = worker.ask(request, report)
        self._idle.append(worker)
        answer = pickle.loads(reply)
        if isinstance(answer, NpemuError):
            raise answer
        return cast(Answer, answer)

    def close(self) -> None:
        idle, self._idle = self._idle, []
        for worker in idle:
            worker.end()


class _Worker:
    def __init__(self) -> None:
        self._pipe, theirs = Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-c", _START, str(theirs.fileno()), *map(os.path.abspath, sys.path)],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=2,  # users' code may print, and our stdout may carry JSON
                start_new_session=True,  # Ctrl-C reaches it only through us, so is never taken for a crash
            )

    def ask(self, request: bytes, report: Report) -> bytes:
        """The reply. If this raises, the worker has ended."""
        try:
            self._pipe.send_bytes(request)
            while not self._pipe.poll(POLL_SECONDS):
                report(0)
            return self._pipe.recv_bytes()
        except (OSError, EOFError):
            status = self.end()
            how = f"was killed by signal {-status}" if status < 0 else f"ended with status {status}"
            raise NpemuError(f"the worker process {how}") from None
        except BaseException:
            self.end()
            raise

    def end(self) -> int:
        self._pipe.close()
        return self._process.wait()
