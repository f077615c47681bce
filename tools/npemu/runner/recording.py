"""Recording a window of a run. Runs are deterministic, so a replay shows just what the run itself did."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice, takewhile
from pathlib import Path
from typing import Literal, NamedTuple

from npemu.asm import Image
from npemu.emulator import Job, Session
from npemu.emulator.job import TraceWindow
from npemu.emulator.replies import Completed
from npemu.errors import UsageError
from npemu.native import microcode_path
from npemu.result import Result
from npemu.runner.pictures import DEFAULT_CYCLES, Request
from npemu.runner.prepared import Prepared
from npemu.words import numbered

LATEST_DEFAULT_START = 2_000_000  # bounds the replay of a long run
MOST_EVENTS = 200_000  # of spans, and of references
MOST_ME_CYCLES = 4_000_000  # a waveform has a line for each instruction

STAGES = ("FIFO", "arbiter", "queue", "service", "return")


class Span(NamedTuple):
    """Cycles of one thread in one state. While it executes, the pc goes up by one a cycle."""

    state: Literal["executing", "aborted", "stalled"]
    start: int
    cycles: int
    pc: int

    @property
    def end(self) -> int:
        return self.start + self.cycles


@dataclass(frozen=True)
class Thread:
    """One thread's doings. References that overlap in time are in different lanes."""

    me: int
    context: int
    spans: list[Span]
    lanes: list[list[Completed]]

    def turns(self) -> Iterator[list[Span]]:
        """The spans, grouped by the unbroken stretches in which the thread had the ME."""
        turn: list[Span] = []
        for span in self.spans:
            if turn and turn[-1].end != span.start:
                yield turn
                turn = []
            turn.append(span)
        if turn:
            yield turn

    def take(self, reference: Completed) -> None:
        for lane in self.lanes:
            if lane[-1]["done"] <= reference["issued"]:
                lane.append(reference)
                return
        self.lanes.append([reference])


@dataclass(frozen=True)
class Recording:
    """The cycles from `start` up to `end`. `cut` says that a bound on size ended them early."""

    title: str
    clock_mhz: int
    start: int
    end: int
    cut: bool
    images: Mapping[int, Image]  # of the MEs recorded
    threads: list[Thread]

    def __str__(self) -> str:
        cut = " (cut short to bound its size: choose fewer MEs or a later start)" if self.cut else ""
        return f"cycles {self.start:,} to {self.end:,} of {numbered('ME', self.images)}{cut}"

    def clip(self, cycle: int) -> int:
        return min(max(cycle, self.start), self.end)


def stage_edges(reference: Completed) -> tuple[int, ...]:
    """The cycles that bound the `STAGES`."""
    r = reference
    return r["issued"], r["headed"], r["granted"], r["started"], r["ready"], r["done"]


def file_title(file: str) -> str:
    """A source's name, without the place where npemu is installed."""
    path, home = Path(file), microcode_path()
    return str(path.relative_to(home)) if path.is_relative_to(home) else file


def arrivals(job: Job) -> Iterator[int]:
    """The cycle at which each offered frame has come off the wire."""
    for frame in job.media.frames if job.media else ():
        yield -(-frame.time_ps * job.machine.me.clock_mhz // 1_000_000)


def record_run(prepared: Prepared, request: Request, result: Result) -> Recording:
    """By default the middle of the MEs' work, which is past start-up and short of the drain."""
    busy = result.cycles - min(me.idle_by["done"] for me in result.mes if me.id in request.mes)
    start = min(max(0, busy - DEFAULT_CYCLES) // 2000 * 1000, LATEST_DEFAULT_START)
    if result.packets and start:  # between packets there may be nothing to see
        middle = islice(arrivals(prepared.job), (result.packets.offered + 1) // 2)
        start = max(takewhile(lambda cycle: cycle <= LATEST_DEFAULT_START, middle), default=start)
    traffic = [*result.counters["memories"].values(), *result.counters["units"].values()]
    slowest = max(max(each["read_latency"]["max"], each["write_latency"]["max"]) for each in traffic)
    return _record(prepared, request, start, result.cycles, slowest)


def record_last_cycles(prepared: Prepared, request: Request, stop: int) -> Recording:
    """By default, what led up to the stop of a run that did not finish."""
    return _record(prepared, request, max(0, stop - DEFAULT_CYCLES), stop, stop)


def _record(prepared: Prepared, request: Request, default_start: int, length: int, slowest: int) -> Recording:
    window = request.window or range(default_start, default_start + DEFAULT_CYCLES)
    if window.start >= max(length, 1):
        raise UsageError(
            f"--trace-window starts at cycle {window.start:,}, but the run ended at cycle {length:,}"
        )
    recording = _replay(prepared, request.mes, range(window.start, min(window.stop, length)), slowest)
    if request.window is None and default_start and not any(thread.spans for thread in recording.threads):
        return _record(prepared, request, 0, length, slowest)  # every thread slept through that window
    return recording


def _replay(prepared: Prepared, mes: tuple[int, ...], window: range, slowest: int) -> Recording:
    end = min(window.stop, window.start + MOST_ME_CYCLES // len(mes))
    job = replace(prepared.job, trace=TraceWindow(window.start, end, mes, MOST_EVENTS))
    with Session(job) as session:
        session.run(until=end + slowest + 1)  # a reference is recorded when it completes
        trace = session.trace()
    threads = {key: Thread(*key, [], []) for key in _started(job, mes)}

    def thread(me: int, context: int) -> Thread:
        if (me, context) not in threads:  # a program may start more of its contexts
            threads[me, context] = Thread(me, context, [], [])
        return threads[me, context]

    for me, context, *span in trace["spans"]:
        thread(me, context).spans.append(Span._make(span))
    for reference in trace["references"]:
        thread(reference["me"], reference["context"]).take(reference)
    return Recording(
        title=prepared.title,
        clock_mhz=job.machine.me.clock_mhz,
        start=trace["start"],
        end=trace["end"],
        cut=trace["end"] < window.stop,
        images={me: prepared.images[me] for me in mes},
        threads=[threads[key] for key in sorted(threads)],
    )


def _started(job: Job, mes: tuple[int, ...]) -> Iterator[tuple[int, int]]:
    """The (ME, context) of each thread. With four contexts, they are the even ones."""
    for program in job.programs:
        if program.me in mes:
            yield from ((program.me, n * 8 // program.contexts) for n in range(program.threads))
