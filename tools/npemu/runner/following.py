"""Some packets' ways through the chip, from a replay that records only references to the buffers."""

from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from operator import itemgetter

from npemu.emulator import Session
from npemu.emulator.job import TraceWindow
from npemu.emulator.replies import Completed
from npemu.plan.packets.pipeline import BUFFER_BYTES, SLOTS
from npemu.result import Result
from npemu.runner.packets.ledger import Journey
from npemu.runner.prepared import Prepared
from npemu.runner.recording import Recording, arrivals

MOST_PACKETS = 100
MOST_REFERENCES = 50_000


@dataclass(frozen=True)
class Followed:
    journey: Journey
    references: list[Completed]  # to its buffer. A bare program's buffers are not known.
    cut: bool  # the later references are missing


def follow_packets(prepared: Prepared, recording: Recording, result: Result) -> list[Followed]:
    """The first to arrive from the window's start on, or else the run's last."""
    if not (prepared.traffic and result.packets and result.packets.offered):
        return []
    numbers, cycles = _chosen(prepared, recording.start)
    buffers = next((each for each in prepared.job.regions if each.name == "buffers"), None)
    extent = (buffers.address, buffers.address + buffers.size) if buffers else (0, 0)
    longest = round(result.packets.latency_ns.max * recording.clock_mhz / 1000) or result.cycles
    end = min(result.cycles, cycles[-1] + longest + 1)
    job = replace(
        prepared.job, trace=TraceWindow(cycles[0], end, tuple(prepared.images), MOST_REFERENCES, extent)
    )
    journeys: list[Journey] = []
    ledger = prepared.traffic.ledger(
        job, lambda each: journeys.append(each) if each.number in numbers else None
    )
    with Session(job, on_media=ledger.hear) as session:
        session.run(until=end)
        # A packet that is dropped may have stayed longer than any that was sent.
        while len(journeys) < len(numbers) and session.stop["reason"] == "paused":
            session.run(until=session.stop["cycle"] + longest)
        (ledger.flush if session.stop["reason"] == "paused" else ledger.close)(session.held())
        trace = session.trace()
    by_slot = defaultdict(list)
    for reference in trace["references"]:
        by_slot[(reference["address"] - extent[0]) // BUFFER_BYTES].append(reference)
    return [
        Followed(
            each, _own(each, by_slot), trace["end"] < min(end, each.sent.validated if each.sent else end)
        )
        for each in sorted(journeys, key=lambda each: each.number)
    ]


def shown_first(followed: Sequence[Followed], start: int) -> Followed | None:
    """One that went all the way, and if possible in the window that begins at `start`."""
    return min(followed, key=lambda each: (not each.journey.sent, each.journey.arrived < start), default=None)


def handlers(followed: Sequence[Followed], start: int) -> set[int]:
    """The MEs that dealt with the packet that is shown first."""
    first = shown_first(followed, start)
    return {reference["me"] for reference in first.references} if first else set()


def _chosen(prepared: Prepared, start: int) -> tuple[range, list[int]]:
    """Their numbers, and the cycles at which they arrive."""
    last: deque[tuple[int, int]] = deque(maxlen=MOST_PACKETS)
    for number, cycle in enumerate(arrivals(prepared.job), 1):
        if len(last) == MOST_PACKETS and last[0][1] >= start:
            break
        last.append((number, cycle))
    return range(last[0][0], last[-1][0] + 1), [cycle for _, cycle in last]


def _own(journey: Journey, by_slot: dict[int, list[Completed]]) -> list[Completed]:
    """From when a thread was told of the packet, until another is copied in at the same place."""
    told = journey.received and journey.received.pushed
    if journey.accepted is None or told is None:
        return []
    since = [each for each in by_slot.get(journey.accepted % SLOTS, []) if each["issued"] >= told]
    key = itemgetter("action", "address", "me")
    return [*since[:1], *takewhile(lambda each: key(each) != key(since[0]), since[1:])]
