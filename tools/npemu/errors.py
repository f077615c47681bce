"""The failures a user can meet. Each has its exit status and its `error.kind` in JSON.

The first line of each docstring is its row in the manual's table of exit statuses.
"""

from typing import Any, Self


class NpemuError(Exception):
    """npemu itself has failed: the emulator is missing or has died.

    It is also the base of every failure whose message is meant for the user.
    """

    kind = "internal"
    exit_status = 70
    topics: tuple[str, ...] = ()
    """What `npemu help` can explain about it."""

    def about(self, *topics: str) -> Self:
        self.topics = topics
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        """Cross to another process whole, whatever arguments a subclass's constructor takes."""
        return type(self).__new__, (type(self), *self.args), vars(self)


class CheckError(NpemuError):
    """The chip's output differs from the reference."""

    kind = "check"
    exit_status = 1


class UsageError(NpemuError):
    """A bad option, or a file that is missing or malformed."""

    kind = "usage"
    exit_status = 2


class AssemblyError(NpemuError):
    """The microcode does not assemble, or the C does not compile."""

    kind = "assembly"
    exit_status = 3


class FaultError(NpemuError):
    """The program met a fault or a deadlock, or a hazard under `--strict`."""

    kind = "fault"
    exit_status = 4


class CycleLimitError(NpemuError):
    """The run reached `--max-cycles`. A thread may be in an endless loop, or polling for ever."""

    kind = "cycle-limit"
    exit_status = 5
    topics = ("cycle-limit",)
