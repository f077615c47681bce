"""A worker process. It makes the calls that arrive on a pipe, and ends when that closes, even mid-call."""

import gc
import os
import pickle
import queue
import signal
import sys
import threading
import time
import traceback
from multiprocessing.connection import Connection

from npemu.errors import NpemuError

_SECONDS_TO_UNWIND = 2


def serve(descriptor: int) -> None:
    os.set_inheritable(descriptor, False)  # or a child could hold the pipe open, and hide our crash
    pipe = Connection(descriptor)
    gc.set_threshold(200_000)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    waiting: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    try:
        threading.Thread(target=_listen, args=(pipe, waiting), daemon=True).start()
        while True:
            reply = _answer(waiting.get())
            sys.stdout.flush()
            pipe.send_bytes(reply)
    finally:
        os._exit(1)


def _listen(pipe: Connection, waiting: "queue.SimpleQueue[bytes]") -> None:
    try:
        while True:
            waiting.put(pipe.recv_bytes())
    finally:
        # The parent has finished, or was killed. Unwinding reaps the emulator and removes temporary files.
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
        time.sleep(_SECONDS_TO_UNWIND)
        os.killpg(0, signal.SIGKILL)


def _answer(call: bytes) -> bytes:
    try:
        function, item = pickle.loads(call)
        return pickle.dumps(function(item, lambda _share: None))
    except NpemuError as error:
        return pickle.dumps(error)
    except Exception as error:
        return pickle.dumps(NpemuError(traceback.format_exception_only(error)[-1].strip()))
