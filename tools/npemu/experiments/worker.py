"""A worker process. It makes the calls that arrive on stdin, and ends when stdin closes, even mid-call."""

import gc
import os
import pickle
import queue
import signal
import sys
import threading
import time
import traceback
from typing import IO

from npemu.errors import NpemuError

_SECONDS_TO_UNWIND = 2


def serve() -> None:
    # Users' code may print or read, so the conversation moves off the standard descriptors.
    calls, replies = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    gc.set_threshold(200_000)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    waiting: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    try:
        threading.Thread(target=_listen, args=(calls, waiting), daemon=True).start()
        while True:
            pickle.dump(_answer(waiting.get()), replies)
            sys.stdout.flush()
            replies.flush()
    finally:
        os._exit(1)


def _listen(calls: IO[bytes], waiting: "queue.SimpleQueue[bytes]") -> None:
    try:
        while True:
            waiting.put(pickle.load(calls))
    finally:
        # The parent has finished, or was killed. Unwinding reaps the emulator and removes temporary files.
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
        time.sleep(_SECONDS_TO_UNWIND)
        os.killpg(0, signal.SIGKILL)


def _answer(call: bytes) -> bytes:
    try:
        function, item = pickle.loads(call)
        return pickle.dumps(function(item))
    except NpemuError as error:
        return pickle.dumps(_portable(error))
    except Exception as error:
        return pickle.dumps(NpemuError(traceback.format_exception_only(error)[-1].strip()))


def _portable(error: NpemuError) -> NpemuError:
    """The error as its class in `npemu.errors`, without the details that subclasses need to be rebuilt."""
    base = next(kind for kind in type(error).__mro__ if kind.__module__ == NpemuError.__module__)
    portable: NpemuError = base(str(error))
    return portable
