"""The emulator's process, and the framing of messages on its socket."""

import json
import socket
import struct
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from npemu.errors import NpemuError, UsageError
from npemu.native import emulator_path

_LENGTH = struct.Struct(">I")


class Process:
    """One emulator. It also ends by itself, at its next request, if this process is killed."""

    def __init__(self) -> None:
        self._socket, theirs = socket.socketpair()
        try:
            # Its own process group keeps a terminal's Ctrl-C for us, so that a debugger can survive one.
            self._child = subprocess.Popen(
                [emulator_path(), "--fd", str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                process_group=0,
            )
        except OSError as error:
            self._socket.close()
            raise NpemuError(f"cannot start the emulator {emulator_path()}: {error.strerror}") from None
        finally:
            theirs.close()
        self._reader = self._socket.makefile("rb")

    def close(self) -> None:
        self._child.kill()
        self._child.wait()
        self._reader.close()
        self._socket.close()

    def ask(self, request: str, **fields: object) -> Any:
        body = json.dumps({"request": request, **fields}, separators=(",", ":")).encode()
        self.send(_LENGTH.pack(len(body)) + body)
        (length,) = _LENGTH.unpack(self.receive(_LENGTH.size))
        reply = json.loads(self.receive(length))
        if "error" in reply:
            raise UsageError(reply["error"])
        return reply

    def send(self, data: bytes) -> None:
        with self._reporting_a_crash():
            self._socket.sendall(data)

    def receive(self, size: int) -> bytes:
        with self._reporting_a_crash():
            data = self._reader.read(size)
            if len(data) < size:
                raise ConnectionResetError
        return data

    @contextmanager
    def _reporting_a_crash(self) -> Iterator[None]:
        try:
            yield
        except ConnectionError:
            status = self._child.wait()
            how = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
            raise NpemuError(f"the emulator {how}") from None
