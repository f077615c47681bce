"""No command writes over a file that it has read, or twice to one file.

with guarded():
    text = read_text(source)        # however a file is opened, the guard sees it
    will_write(output, "-o")        # refused if this is the source, by whatever name or link
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from npemu.errors import UsageError
from npemu.files import StrPath, check_writable

_Identity = tuple[int, int] | str  # a device and inode; or the real path, while there is no such file


@dataclass(frozen=True)
class _Write:
    path: StrPath
    option: str
    replacing: StrPath | None


@dataclass
class _Guard:
    sources: dict[str, None] = field(default_factory=dict)
    inputs: dict[str, None] = field(default_factory=dict)  # data, which its own output may replace
    writes: dict[_Identity, _Write] = field(default_factory=dict)
    listeners: list[list[str]] = field(default_factory=list)
    reading_input: bool = False


_current: ContextVar[_Guard | None] = ContextVar("guard", default=None)


@contextmanager
def guarded() -> Iterator[list[str]]:
    """Watch a command, or join the watch that has begun. The list fills with the paths opened in here."""
    _hook_opens()
    guard = _current.get() or _Guard()
    token = _current.set(guard)
    guard.listeners.append([])
    try:
        yield guard.listeners[-1]
    finally:
        guard.listeners.pop()
        _current.reset(token)


@contextmanager
def reading_input() -> Iterator[None]:
    """What is read in here is a flow's data, and not a source."""
    guard = _current.get() or _Guard()
    guard.reading_input = True
    try:
        yield
    finally:
        guard.reading_input = False


def note_read(path: StrPath) -> None:
    """For a file that this process does not open itself."""
    if guard := _current.get():
        path = os.fspath(path)
        (guard.inputs if guard.reading_input else guard.sources)[path] = None
        for paths in guard.listeners:
            paths.append(path)


def will_write(path: StrPath, option: str, *, folder: bool = False) -> None:
    """Refuse now a path that cannot or must not be written. Call it once the command has read its files."""
    _claim([_Write(path, option, None)])
    check_writable(path, folder=folder)


def will_write_outputs(outputs: dict[str, str | None], option: str) -> None:
    """As `will_write`, for files that may each replace one input, or None. Their folder may be new."""
    for path in outputs:
        if os.path.isdir(os.path.dirname(path) or os.curdir):
            check_writable(path)
    _claim([_Write(path, option, replacing) for path, replacing in outputs.items()])


def check_again() -> None:
    """Just before writing: a user's Python may have read more files during the run."""
    if guard := _current.get():
        _refuse_what_was_read(guard, list(guard.writes.values()))


def same_file(one: StrPath, other: StrPath) -> bool:
    return _identity(one) == _identity(other)


def _claim(writes: list[_Write]) -> None:
    guard = _current.get() or _Guard()
    _refuse_what_was_read(guard, writes)
    discarded = _identity(os.devnull)
    for write in writes:
        identity = _identity(write.path)
        earlier = guard.writes.setdefault(identity, write)
        if earlier is not write and identity != discarded:
            raise _refusal(write, f"{earlier.option} writes it", earlier.path)


def _refuse_what_was_read(guard: _Guard, writes: list[_Write]) -> None:
    # A terminal or a pipe may be both read and written, and loses nothing.
    at_stake = {_identity(write.path): write for write in writes if os.path.isfile(write.path)}
    if not at_stake:
        return
    # Python does not open a module's source if it has the bytecode, or has imported it before.
    modules = (getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values()))
    for path in (*guard.sources, *(path for path in modules if isinstance(path, str))):
        if write := at_stake.get(_identity(path)):
            raise _refusal(write, "this command reads it", path)
    for path in guard.inputs:
        write = at_stake.get(_identity(path))
        if write and not (write.replacing and same_file(write.replacing, path)):
            raise _refusal(write, "this command reads it", path)


def _refusal(write: _Write, reason: str, other_name: StrPath) -> UsageError:
    alias = "" if os.path.abspath(other_name) == os.path.abspath(write.path) else f" (as {other_name})"
    return UsageError(f"{write.option} cannot write {write.path}, as {reason}{alias}; name another file")


def _identity(path: StrPath) -> _Identity:
    try:
        status = os.stat(path)
    except OSError:
        return os.path.realpath(path)
    except ValueError:  # a NUL in the name, which is refused elsewhere
        return os.fspath(path)
    return status.st_dev, status.st_ino


@cache
def _hook_opens() -> None:
    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            path, _, flags = arguments
            if not isinstance(path, int) and flags & os.O_ACCMODE == os.O_RDONLY:
                note_read(os.fsdecode(path))

    sys.addaudithook(note)
