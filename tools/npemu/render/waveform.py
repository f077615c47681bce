"""A value change dump (IEEE 1364). A cycle is written as a nanosecond, so that times read as cycles."""

import io
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate
from typing import NamedTuple

from npemu.emulator.replies import Completed
from npemu.runner.recording import Recording, Thread
from npemu.version import __version__

STATES = ("executing", "aborted", "stalled", "idle")

Wave = Mapping[int, int | str]  # from each cycle on, a value; "x" is unknown


class _Signal(NamedTuple):
    scope: str
    name: str
    width: int
    wave: Wave
    initial: int | str = 0


def waveform(recording: Recording) -> str:
    from vcd import VCDWriter

    start, end, text = recording.start, recording.end, io.StringIO()
    comment = f"1 ns stands for one ME cycle at {recording.clock_mhz} MHz; {recording}"
    writer = VCDWriter(
        text, "1 ns", date="", comment=comment, version=f"npemu {__version__}", init_timestamp=start
    )
    changes = defaultdict(list)
    for scope, name, width, wave, initial in _signals(recording):
        reference = f"{name} [{width - 1}:0]" if width > 1 else name
        variable = writer.register_var(f"chip.{scope}", reference, "wire", width, wave.get(start, initial))
        for cycle, value in wave.items():
            if start < cycle < end:
                changes[cycle].append((variable, value))
    for cycle in sorted(changes):
        for variable, value in changes[cycle]:
            writer.change(variable, cycle, value)
    writer.close(end)
    return text.getvalue()


def _signals(recording: Recording) -> Iterator[_Signal]:
    for me in recording.images:
        yield from _engine(f"me{me}", recording, [thread for thread in recording.threads if thread.me == me])
    by_unit = defaultdict(list)
    for reference in _references(recording.threads):
        by_unit[reference["unit"]].append(reference)
    for unit, references in by_unit.items():
        yield _Signal(
            unit, "queued", 16, _level(recording, ((r["granted"], r["started"]) for r in references))
        )
        yield _Signal(unit, "serving", 16, _level(recording, ((r["started"], r["done"]) for r in references)))


def _engine(scope: str, recording: Recording, threads: list[Thread]) -> Iterator[_Signal]:
    states = {recording.start: "idle"}
    contexts: dict[int, int | str] = {}
    pcs: dict[int, int | str] = {}
    spans = [(span, thread.context) for thread in threads for span in thread.spans]
    for span, context in sorted(spans, key=lambda pair: pair[0].start):
        states |= {span.start: span.state, span.end: "idle"}
        contexts |= {span.start: context, span.end: "x"}
        pcs |= {span.start + n: span.pc + n for n in range(span.cycles if span.state == "executing" else 1)}
        pcs[span.end] = "x"
    for name in STATES:
        yield _Signal(scope, name, 1, {cycle: int(state == name) for cycle, state in states.items()})
    yield _Signal(scope, "context", 3, contexts, "x")
    yield _Signal(scope, "pc", 13, pcs, "x")
    waiting = ((r["issued"], r["granted"]) for r in _references(threads))
    yield _Signal(scope, "fifo", 16, _level(recording, waiting))
    for thread in threads:
        own = f"{scope}.thread{thread.context}"
        yield _Signal(own, "running", 1, _level(recording, ((span.start, span.end) for span in thread.spans)))
        flights = ((r["issued"], r["done"]) for r in _references([thread]))
        yield _Signal(own, "in_flight", 16, _level(recording, flights))


def _references(threads: Iterable[Thread]) -> Iterator[Completed]:
    return (reference for thread in threads for lane in thread.lanes for reference in lane)


def _level(recording: Recording, intervals: Iterable[tuple[int, int]]) -> Wave:
    """How many of these intervals are open."""
    steps: Counter[int] = Counter()
    for start, end in intervals:
        steps[recording.clip(start)] += 1
        steps[recording.clip(end)] -= 1
    cycles = sorted(steps)
    return dict(zip(cycles, accumulate(steps[cycle] for cycle in cycles), strict=True))
