"""The failures a user can meet. Each has its exit status and its `error.kind` in JSON."""

from typing import Any


class NpemuError(Exception):
    """A failure whose message is meant for the user."""

    kind = "internal"
    exit_status = 70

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
    """Microcode that does not assemble."""

    kind = "assembly"
    exit_status = 3


class FaultError(NpemuError):
    """A run-time fault: deadlock, a bad address, or a hazard in a strict run."""

    kind = "fault"
    exit_status = 4


class CycleLimitError(NpemuError):
    """The run reached its cycle limit."""

    kind = "cycle-limit"
    exit_status = 5
