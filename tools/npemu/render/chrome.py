"""Chrome trace JSON, for Perfetto. An ME is a process; each thread and each lane of references is a track.

A cycle is written as a microsecond. Perfetto keeps whole nanoseconds, which cycles of real time are not.
"""

import json
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import pairwise
from typing import Any

from npemu.analysis.attribution import charged_line, frames
from npemu.analysis.resources import MEMORY_TITLES
from npemu.emulator.replies import Completed
from npemu.runner.recording import STAGES, Recording, Thread, file_title, stage_edges
from npemu.version import __version__

Event = dict[str, Any]
Place = Callable[[int], Event]  # from a pc to its source


def chrome_trace(recording: Recording) -> str:
    about = {
        "generator": f"npemu {__version__}",
        "run": recording.title,
        "window": str(recording),
        "time": f"1 us stands for one ME cycle at {recording.clock_mhz} MHz",
    }
    encode = json.JSONEncoder(separators=(",", ":")).encode
    events = ",\n".join(map(encode, _events(recording)))
    return f'{{"otherData":{encode(about)},\n"traceEvents":[\n{events}\n]}}\n'


def _events(recording: Recording) -> Iterator[Event]:
    @cache
    def source(me: int, pc: int) -> Event:
        line = charged_line(frames(recording.images[me], pc))
        return {"pc": pc, "source": f"{file_title(line.file)}:{line.line}", "text": line.text}

    # Perfetto takes a pid or tid of 0 for the kernel's idle task, and a tid for unique across processes.
    for me in recording.images:
        yield from _names("process", {"pid": me + 1}, f"ME {me}", me)
    tid = 100
    for thread in recording.threads:
        for name, events in _tracks(recording, thread, partial(source, thread.me)):
            tid += 1
            track = {"pid": thread.me + 1, "tid": tid}
            yield from _names("thread", track, name, tid)
            yield from (event | track for event in events)


def _names(kind: str, track: Event, name: str, order: int) -> Iterator[Event]:
    yield {"ph": "M", "name": f"{kind}_name", **track, "args": {"name": name}}
    yield {"ph": "M", "name": f"{kind}_sort_index", **track, "args": {"sort_index": order}}


def _tracks(recording: Recording, thread: Thread, place: Place) -> Iterator[tuple[str, Iterator[Event]]]:
    yield f"thread {thread.context}", _turns(thread, place)
    for number, lane in enumerate(thread.lanes, 1):
        events = (event for reference in lane for event in _reference(recording, reference, place))
        yield f"thread {thread.context} references {number}", events


def _turns(thread: Thread, place: Place) -> Iterator[Event]:
    for turn in thread.turns():
        first = place(turn[0].pc)
        yield _slice(first["source"], "turn", turn[0].start, turn[-1].end) | {"args": first}
        for span in turn:
            yield _slice(span.state, "state", span.start, span.end) | {"args": place(span.pc)}


def _reference(recording: Recording, reference: Completed, place: Place) -> Iterator[Event]:
    """A reference that crosses an edge of the window is clipped; its arguments keep the true times."""
    edges = [recording.clip(cycle) for cycle in stage_edges(reference)]
    memory = MEMORY_TITLES.get(reference["target"], reference["target"])
    name = f"{memory} {reference['action']} {reference['region']}".strip()
    arguments = place(reference["pc"]) | {
        "unit": reference["unit"],
        "address": f"{reference['address']:#x}",
        "bytes": reference["bytes"],
        "issued": reference["issued"],
        "latency": reference["done"] - reference["issued"],
    }
    yield _slice(name, "reference", edges[0], edges[-1]) | {"args": arguments}
    for stage, (start, end) in zip(STAGES, pairwise(edges), strict=True):
        if end > start:
            yield _slice(stage, "stage", start, end)


def _slice(name: str, category: str, start: int, end: int) -> Event:
    return {"ph": "X", "name": name, "cat": category, "ts": start, "dur": end - start}
