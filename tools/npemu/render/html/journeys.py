"""Each followed packet's way through the chip, as legs for the page's script to draw."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from npemu.emulator.replies import Completed
from npemu.packets.frames import describe
from npemu.runner.following import Followed, shown_first
from npemu.words import listed, numbered, size


class Leg(NamedTuple):
    """`colour` is a class of the page. A `thread`, as (ME, context), can be stepped from `start`."""

    place: str
    detail: str
    colour: str
    start: int
    end: int
    thread: tuple[int, int] | None = None


def journeys_data(
    followed: Sequence[Followed], stages: Mapping[int, str], start: int
) -> list[dict[str, Any]]:
    first = shown_first(followed, start)
    return [
        {
            "number": each.journey.number,
            "frame": describe(each.journey.frame),
            "fate": each.journey.fate,
            "arrived": each.journey.arrived,
            "cut": each.cut,
            "first": each is first,
            "legs": [*_way_in(each), *_with_waits(_visits(each, stages)), *_way_out(each)],
        }
        for each in followed
    ]


def _way_in(followed: Followed) -> Iterator[Leg]:
    received = followed.journey.received
    if received and received.buffered is not None:
        yield Leg("MAC", "in its FIFO, and on the way to RBUF", "msf", received.arrived, received.buffered)
        if received.pushed is not None:
            yield Leg("RBUF", "until a thread is told of it", "idle", received.buffered, received.pushed)


def _way_out(followed: Followed) -> Iterator[Leg]:
    sent = followed.journey.sent
    if sent and sent.started is not None and sent.ended is not None:
        yield Leg("TBUF", "until the wire takes it", "idle", sent.validated, sent.started)
        yield Leg("wire", f"leaving by port {sent.port}", "msf", sent.started, sent.ended)


def _visits(followed: Followed, stages: Mapping[int, str]) -> list[Leg]:
    """A stage has the packet from its first reference to the packet's buffer to its last."""
    received, sent = followed.journey.received, followed.journey.sent
    by_stage: dict[str, list[Completed]] = {}
    for reference in followed.references:
        by_stage.setdefault(stages[reference["me"]], []).append(reference)
    if by_stage:
        return [_visit(stage, references) for stage, references in by_stage.items()]
    if not received or received.pushed is None or received.me is None or received.context is None:
        return []
    taken = f"ME {received.me}, thread {received.context} is told of it, until its last element is freed"
    freed = received.freed or received.pushed
    legs = [Leg("taken in", taken, "executing", received.pushed, freed, (received.me, received.context))]
    if sent:
        given = f"ME {sent.me}, thread {sent.context} has filled its first element"
        legs.append(
            Leg("given out", given, "executing", sent.validated, sent.validated, (sent.me, sent.context))
        )
    return legs


def _visit(stage: str, references: Sequence[Completed]) -> Leg:
    first = references[0]
    mes = {each["me"] for each in references}
    threads = f", {numbered('thread', (each['context'] for each in references))}" if len(mes) == 1 else ""
    moved = Counter[str]()
    for each in references:
        moved[each["action"]] += each["bytes"]
    what = [f"{action}s {size(count)}" for action, count in moved.items()]
    detail = f"{numbered('ME', mes)}{threads}: {listed(what)}"
    end = max(each["done"] for each in references)
    return Leg(stage, detail, "executing", first["issued"], end, (first["me"], first["context"]))


def _with_waits(visits: Sequence[Leg]) -> Iterator[Leg]:
    yield from visits[:1]
    for before, after in pairwise(visits):
        if before.end < after.start:
            yield Leg("", "handed on, and waiting its turn", "idle", before.end, after.start)
        yield after
