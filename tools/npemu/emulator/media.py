"""Frames in and out of the media interface. They are fed and collected between strides, a batch at a time.

Frames are offered at times in picoseconds, so that one job suits any clock. What comes back is in ME cycles.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Self


class Frame(NamedTuple):
    """An Ethernet frame without its FCS. The MAC pads it to 60 bytes and adds one."""

    time_ps: int  # when its last bit has come off the wire
    data: bytes
    port: int = 0
    error: bool = False  # its last status reports a receive error


@dataclass(frozen=True)
class Media:
    """The traffic of a run, and when to call it over. Its programs need not end."""

    frames: Iterable[Frame]
    """In order of time. A replay iterates it again, and must get the same frames."""
    receivers: tuple[int, ...] | None = None
    """The MEs whose threads may join the freelist. None allows any, and takes longer to simulate."""
    settle_cycles: int = 0
    """The run ends once as many frames have left as came, and nothing has moved for this long."""
    quiet_cycles: int = 1_000_000
    """Failing that, it ends when nothing has moved for this long."""


class Received(NamedTuple):
    """What became of an offered frame. A time is None if that has not happened."""

    number: int  # its place among the frames
    fate: Literal["dropped", "freed", "fifo", "rbuf", "unfreed"]  # the last three: it is still inside
    arrived: int
    buffered: int | None  # its first element was whole in RBUF
    pushed: int | None  # its first status was in a thread's registers
    freed: int | None  # its last element was freed
    me: int | None  # who got that status
    context: int | None
    fifo_bytes: int  # in the MAC's FIFO, just before it came
    backlog: int  # earlier frames that no thread had been told of by then


class Sent(NamedTuple):
    """A frame as the program gave it, without padding or FCS."""

    data: bytes
    port: int
    fate: Literal["sent", "aborted", "broken", "tbuf"]  # "broken" lacks its start or end; "tbuf" is inside
    validated: int  # its first element's control words were written
    started: int | None  # its first bit was on the wire
    ended: int | None
    me: int  # who wrote those control words
    context: int


class MediaEvents(NamedTuple):
    received: list[Received]
    sent: list[Sent]

    @classmethod
    def of(cls, reply: dict[str, list[list[Any]]]) -> Self:
        sent = [Sent(bytes.fromhex(data), *rest) for data, *rest in reply["sent"]]
        return cls([*map(Received._make, reply["received"])], sent)
