"""A value change dump (IEEE 1364). A cycle is written as a nanosecond, so that times read as cycles."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import accumulate

from npemu.emulator.replies import Completed
from npemu.runner.recording import Recording, Thread
from npemu.version import __version__

STATES = ("executing", "aborted", "stalled", "idle")
_FIRST_CODE, _CODES = ord("A"), 26

Wave = Mapping[int, int | None]  # from each cycle on, a value; None is unknown


class _Dump:
    """Declarations, and changes by cycle."""

    def __init__(self, start: int, end: int) -> None:
        self._start, self._end = start, end
        self._signals = 0
        self._declarations: list[str] = []
        self._changes: defaultdict[int, list[str]] = defaultdict(list)

    @contextmanager
    def scope(self, name: str) -> Iterator[None]:
        self._declarations.append(f"$scope module {name} $end")
        yield
        self._declarations.append("$upscope $end")

    def add(self, name: str, width: int, wave: Wave, initial: int | None = 0) -> None:
        code = _code(self._signals)
        self._signals += 1
        bits = f" [{width - 1}:0]" if width > 1 else ""
        self._declarations.append(f"$var wire {width} {code} {name}{bits} $end")
        held = ""
        for cycle, value in sorted({self._start: initial, **wave}.items()):
            digits = "x" if value is None else f"{value:b}"
            if digits != held and (cycle < self._end or cycle == self._start):
                self._changes[cycle].append(f"b{digits} {code}" if width > 1 else f"{digits}{code}")
                held = digits

    def lines(self) -> Iterator[str]:
        yield from (*self._declarations, "$enddefinitions $end")
        for cycle, changes in sorted(self._changes.items()):
            yield f"#{cycle}"
            yield from ("$dumpvars", *changes, "$end") if cycle == self._start else changes
        yield f"#{self._end}"


def _code(number: int) -> str:
    rest, digit = divmod(number, _CODES)
    return chr(_FIRST_CODE + digit) + (_code(rest) if rest else "")


def waveform(recording: Recording) -> str:
    dump = _Dump(recording.start, recording.end)
    with dump.scope("chip"):
        for me in recording.images:
            with dump.scope(f"me{me}"):
                _add_engine(dump, recording, [thread for thread in recording.threads if thread.me == me])
        by_unit = defaultdict(list)
        for reference in _references(recording.threads):
            by_unit[reference["unit"]].append(reference)
        for unit, references in sorted(by_unit.items()):
            with dump.scope(unit):
                dump.add("queued", 16, _level(recording, ((r["granted"], r["started"]) for r in references)))
                dump.add("serving", 16, _level(recording, ((r["started"], r["done"]) for r in references)))
    header = [
        f"$version npemu {__version__} $end",
        f"$comment 1 ns stands for one ME cycle at {recording.clock_mhz} MHz; {recording} $end",
        "$timescale 1 ns $end",
    ]
    return "\n".join([*header, *dump.lines(), ""])


def _add_engine(dump: _Dump, recording: Recording, threads: list[Thread]) -> None:
    states = {recording.start: "idle"}
    contexts: dict[int, int | None] = {}
    pcs: dict[int, int | None] = {}
    spans = [(span, thread.context) for thread in threads for span in thread.spans]
    for span, context in sorted(spans, key=lambda pair: pair[0].start):
        states |= {span.start: span.state, span.end: "idle"}
        contexts |= {span.start: context, span.end: None}
        pcs |= {span.start + n: span.pc + n for n in range(span.cycles if span.state == "executing" else 1)}
        pcs[span.end] = None
    for name in STATES:
        dump.add(name, 1, {cycle: int(state == name) for cycle, state in states.items()})
    dump.add("context", 3, contexts, None)
    dump.add("pc", 13, pcs, None)
    dump.add("fifo", 16, _level(recording, ((r["issued"], r["granted"]) for r in _references(threads))))
    for thread in threads:
        with dump.scope(f"thread{thread.context}"):
            dump.add("running", 1, _level(recording, ((span.start, span.end) for span in thread.spans)))
            flights = ((r["issued"], r["done"]) for r in _references([thread]))
            dump.add("in_flight", 16, _level(recording, flights))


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
