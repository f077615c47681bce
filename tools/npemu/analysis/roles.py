"""How MEs worked together: time by role, traffic by link, a pipeline's stages, and each flow's rate."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from npemu.analysis.statistics import Engine, Statistics, ratio
from npemu.analysis.throughput import mbps
from npemu.asm import Image
from npemu.emulator import replies

_IN_ORDER = ("reader", "helper", "worker", "main", "partner", "writer")
_POLLING_MACRO = "_poll"
_OUTPUT_MACROS = ("_write_output", "_await_output")  # in which a pipeline's worker waits for the writer
_AWAITED = {
    "reader": "the workers to ask for input",
    "worker": "the reader to bring input",
    "writer": "the workers to hand over output",
    "helper": "the main ME to ask for more",
    "partner": "the main ME to send it work",
}


class Work(Protocol):
    """A part of a flow, and the thread that does it."""

    @property
    def me(self) -> int: ...
    @property
    def thread(self) -> int: ...
    @property
    def flow(self) -> int: ...
    @property
    def length(self) -> int: ...


@dataclass(frozen=True)
class Polling:
    """One ME's cycles in the library's polling loops."""

    executing: int = 0
    aborted: int = 0
    stalled: int = 0
    idle: int = 0

    @property
    def busy(self) -> int:
        return self.executing + self.aborted


@dataclass(frozen=True)
class RoleTime:
    """The MEs that play one role. The four shares are means over them, and sum to 1."""

    role: str
    mes: list[int]
    utilization: float
    waiting_on_memory: float
    waiting_on_partner: float
    finished: float


@dataclass(frozen=True)
class Link:
    """What the MEs of one role sent to those of another, by one means."""

    kind: str
    source: str
    target: str
    words: int


@dataclass(frozen=True)
class Stage:
    """One stage of a pipeline, as if its work were done one chunk after another."""

    stage: str
    cycles: int
    share: float


def find_polling(
    roles: Mapping[int, str], images: Mapping[int, Image], counters: replies.Counters
) -> dict[int, Polling]:
    """Only a pipeline polls. Its loops are known, so their cycles are counted and not estimated."""
    if "reader" not in roles.values():
        return {}
    return polling_of({me: images[me] for me in roles}, counters)


def polling_of(images: Mapping[int, Image], counters: replies.Counters) -> dict[int, Polling]:
    """These MEs' cycles in macros named `_poll`."""
    loops = {
        key: _words_in(image, [_POLLING_MACRO]) for key, image in {id(i): i for i in images.values()}.items()
    }

    def measure(profile: replies.Profile, words: list[int]) -> Polling:
        causes = profile["executing"], profile["aborted"], profile["stalled"], profile["idle"]
        return Polling(*(sum(cycles[pc] for pc in words) for cycles in causes))

    engines = (me for me in counters["mes"] if me["id"] in images)
    return {me["id"]: measure(me["profile"], loops[id(images[me["id"]])]) for me in engines}


def working(engine: Engine, polling: Polling) -> int:
    """The cycles that count as busy, wherever an ME's load is shown."""
    return engine.executing + engine.aborted + engine.stalled_by["extension"] - polling.busy


def waits(time: RoleTime, images: Mapping[int, Image], counters: replies.Counters) -> dict[str, float]:
    """A role's wait on its partners, by whom it waits for and why."""
    if time.role != "worker":
        return {_AWAITED.get(time.role, "the other ME of its pair"): time.waiting_on_partner}
    words = _words_in(images[time.mes[0]], _OUTPUT_MACROS)
    idle = sum(me["profile"]["idle"][pc] for me in counters["mes"] if me["id"] in time.mes for pc in words)
    writer = min(time.waiting_on_partner, ratio(idle, counters["cycles"] * len(time.mes)))
    return {_AWAITED["worker"]: time.waiting_on_partner - writer, "the writer to take output": writer}


def role_times(
    roles: Mapping[int, str], statistics: Statistics, polling: Mapping[int, Polling]
) -> list[RoleTime]:
    rows = []
    for role, engines in _by_role(roles, statistics).items():
        cycles = [_cycles(engine, polling.get(engine.id, Polling())) for engine in engines]
        total = statistics.cycles * len(engines)
        shares = (round(ratio(sum(part), total), 6) for part in zip(*cycles, strict=True))
        rows.append(RoleTime(role, [engine.id for engine in engines], *shares))
    return rows


def link_traffic(roles: Mapping[int, str], statistics: Statistics) -> list[Link]:
    groups = _by_role(roles, statistics)
    if "reader" in groups:
        # A ring's words are counted at both ends. For each chunk the reader takes a request of two words,
        # and puts an item one word shorter than the writer's.
        reader, writer = (groups[role][0].links["ring_words"] for role in ("reader", "writer"))
        requests = 2 * (reader - writer)
        return [
            Link("ring", "worker", "reader", requests),
            Link("ring", "reader", "worker", reader - requests),
            Link("ring", "worker", "writer", writer),
        ]
    if "main" not in groups:
        return []
    first, second = groups
    return [
        Link("next-neighbour", first, second, sum(me.links["nn_words"] for me in groups[first])),
        Link("reflector", second, first, sum(me.links["reflector_words"] for me in groups[second])),
    ]


def pipeline_stages(times: Sequence[RoleTime], counters: replies.Counters) -> list[Stage]:
    """The reader's and writer's threads overlap their waits for RDRAM, so each wait is added in full."""
    by_role = {time.role: time for time in times}
    if "reader" not in by_role:
        return []
    cycles, workers = counters["cycles"], by_role["worker"]

    def on_rdram(region: str) -> int:
        traffic = counters["regions"].get(region)
        return traffic["read_latency"]["total"] + traffic["write_latency"]["total"] if traffic else 0

    work = {
        "read": by_role["reader"].utilization * cycles + on_rdram("input"),
        "encrypt": (workers.utilization + workers.waiting_on_memory) * cycles * len(workers.mes),
        "write": by_role["writer"].utilization * cycles + on_rdram("output"),
    }
    return [
        Stage(name, round(part), round(ratio(part, sum(work.values())), 6)) for name, part in work.items()
    ]


def flow_mbps(size: int, work_items: Sequence[Work], counters: replies.Counters, clock_mhz: int) -> float:
    """All the input, over the sum of the flows' times. A flow takes as long as its slowest thread.

    A thread that carries several flows divides its time among them by their lengths.
    """
    ends = {me["id"]: [end for end in me["finished"] if end is not None] for me in counters["mes"]}
    loads: dict[tuple[int, int], Counter[int]] = {}
    for item in work_items:
        loads.setdefault((item.me, item.thread), Counter())[item.flow] += item.length
    times: dict[int, float] = {}
    for (me, thread), lengths in loads.items():
        per_byte = ratio(ends[me][thread], lengths.total())
        for flow, length in lengths.items():
            times[flow] = max(times.get(flow, 0), per_byte * length)
    # A lone flow is not done until its last write has landed.
    return mbps(size, counters["cycles"] if len(times) == 1 else sum(times.values()), clock_mhz)


def _words_in(image: Image, macros: Sequence[str]) -> list[int]:
    words = range(len(image.words))
    return [pc for pc in words if any(call.macro in macros for call in image.source(pc).chain)]


def _by_role(roles: Mapping[int, str], statistics: Statistics) -> dict[str, list[Engine]]:
    """In the order in which data passes through them."""
    groups = {role: [me for me in statistics.mes if roles.get(me.id) == role] for role in _IN_ORDER}
    return {role: engines for role, engines in groups.items() if engines}


def _cycles(engine: Engine, polling: Polling) -> tuple[int, int, int, int]:
    """Working, waiting on memory, waiting on a partner, and finished."""
    busy = working(engine, polling)
    partner = engine.idle_by["sync"] + polling.busy + polling.stalled  # an empty get's wait is already sync
    finished = engine.idle_by["done"]
    total = engine.executing + engine.aborted + engine.stalled + engine.idle
    return busy, total - busy - partner - finished, partner, finished
