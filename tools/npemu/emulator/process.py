"""The emulator's process, and the framing of messages on its socket."""

import json
import socket
import struct
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

from npemu.emulator.job import Job
from npemu.errors import NpemuError, UsageError
from npemu.native import emulator_path

_LENGTH = struct.Struct(">I")


class Process:
    """One emulator. It also ends by itself, at its next request, if this process is killed."""

    def __init__(self, connection: socket.socket, child: subprocess.Popen[bytes] | None = None) -> None:
        self._socket = connection
        self._reader = connection.makefile("rb")
        self._child = child  # none for a fork, whose parent is another emulator
        self.resident_bytes = 0
        """The memory that it had when it was forked."""

    @classmethod
    def spawn(cls) -> Self:
        ours, theirs = socket.socketpair()
        try:
            # Its own process group keeps a terminal's Ctrl-C for us, so that a debugger can survive one.
            child = subprocess.Popen(
                [emulator_path(), "--fd", str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                process_group=0,
            )
        except OSError as error:
            ours.close()
            raise NpemuError(f"cannot start the emulator {emulator_path()}: {error.strerror}") from None
        finally:
            theirs.close()
        return cls(ours, child)

    def fork(self) -> "Process":
        """A copy of this emulator as it stands, on a socket of its own."""
        ours, theirs = socket.socketpair()
        copy = Process(ours)
        try:
            with theirs:
                self._request("fork")
                with self._reporting_a_crash():
                    socket.send_fds(self._socket, [b"\0"], [theirs.fileno()])
                copy.resident_bytes = self._reply()["resident_bytes"]
        except BaseException:
            copy.close()
            raise
        return copy

    def close(self) -> None:
        """A fork ends when it finds its socket closed."""
        if self._child:
            self._child.kill()
            self._child.wait()
        self._reader.close()
        self._socket.close()

    def ask(self, request: str, **fields: object) -> Any:
        self._request(request, **fields)
        return self._reply()

    def _request(self, request: str, **fields: object) -> None:
        body = json.dumps({"request": request, **fields}, separators=(",", ":")).encode()
        self.send(_LENGTH.pack(len(body)) + body)

    def _reply(self) -> Any:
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
            if self._child is None:
                raise NpemuError("the emulator has ended unexpectedly") from None
            status = self._child.wait()
            how = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
            raise NpemuError(f"the emulator {how}") from None


def start(job: Job) -> Process:
    """An emulator with the job loaded, stopped before cycle 0."""
    process = Process.spawn()
    try:
        process.ask(
            "build",
            machine=job.machine.model_dump(),
            programs=[vars(program) for program in sorted(job.programs, key=lambda program: program.me)],
            regions=[vars(region) for region in job.regions],
            meter=job.meter,
            strict=job.strict,
            lockstep=job.lockstep,
            probe_values=job.probe_values,
            trace=job.trace and vars(job.trace),
            media=job.media and {"receivers": job.media.receivers},
        )
        extents = [
            {"space": load.space, "me": load.me, "address": load.address, "size": len(load.data)}
            for load in job.loads
        ]
        process.ask("load", extents=extents)
        for load in job.loads:
            process.send(load.data)
    except BaseException:
        process.close()
        raise
    return process
