"""The emulator's answers, as they arrive. Times are in ME cycles unless a comment says otherwise.

A unit's entry also has every counter that the glossary lists for it. Only those that Python reads by name
are typed here, and docs/counters.md says what they mean.
"""

from typing import Literal, TypedDict


class Incident(TypedDict):
    """A warning, a hazard or a fault. Of repeats at one ME and word, the first is shown."""

    kind: str
    operands: dict[str, int | str]
    pattern: str  # the cause, without the place, as a format string over the operands
    me: int
    context: int
    pc: int
    cycle: int
    count: int


class MediaState(TypedDict):
    """The frames so far."""

    fed: int  # handed to the emulator, whether or not their time has come
    offered: int
    dropped: int  # by the MAC
    sent: int  # with those aborted or broken
    held: int  # in the MAC, RBUF or TBUF
    moving: bool  # one is on the wire, or between the MAC and a buffer
    last_move: int
    # The client adds the rest.
    next_look: int | None  # at whether the traffic is over; none before the last frame is fed
    ending: Literal["drained", "quiet", "idle"] | None


class Stop(TypedDict):
    """Why `run` returned. Only "paused" can be continued."""

    reason: Literal["paused", "finished", "deadlock", "fault", "cycle-limit"]
    cycle: int
    metered_bytes: int
    fault: Incident | None
    media: MediaState | None  # with the job's `media`


def unstarted() -> Stop:
    return Stop(reason="paused", cycle=0, metered_bytes=0, fault=None, media=None)


class Hit(TypedDict):
    """The breaks and watches that fired at a cycle, by their place in the lists given."""

    cycle: int
    breaks: list[int]
    watches: list[int]


class Latency(TypedDict):
    """From issue to signal. All are zero without a reference."""

    count: int
    min: int
    max: int
    total: int
    histogram: list[tuple[int, int]]  # (lowest latency of a bin, references), for the bins in use


class Stages(TypedDict):
    """Total latency by where it was spent. A write's `service` is zero: it signals when it is pulled."""

    fifo: int  # until it heads the ME's command FIFO
    arbiter: int  # until it is granted
    queue: int  # until the memory starts on it, or a write asks for its pull
    service: int  # until its data is ready for the push bus
    transfer: int  # waiting for and crossing the push or pull bus


class Traffic(TypedDict):
    """References to one memory or region. One that returns data is a read; any other is a write."""

    reads: int
    writes: int
    read_bytes: int
    write_bytes: int
    read_latency: Latency
    write_latency: Latency
    stages: Stages
    exposed: int  # idle ME cycles that one of these references ended


class Channel(TypedDict):
    """One controller of a target."""

    name: str
    duplex: bool  # reads and writes have a port each
    clocks: int
    accesses: int
    read_busy: float
    write_busy: float
    turnaround: float
    bank_wait: float
    queue_peak: int


class Memory(Traffic):
    channels: list[Channel]


class Arbiter(TypedDict):
    """One command bus."""

    name: str
    cluster: int
    serves: list[str]  # the targets whose controllers it reaches
    cycles: int
    granted: int
    idle_empty: int
    idle_queue_full: int
    commands: int


class DataBus(TypedDict):
    """One push or pull bus."""

    name: str
    cluster: int | None  # none: it reaches every ME
    side: Literal["S", "D"]
    direction: Literal["push", "pull"]
    serves: list[str]
    cycles: int
    busy: float
    words: int


class Profile(TypedDict):
    """Cycles by control-store word. Idle time goes to the swap of the thread that ended it."""

    executing: list[int]
    aborted: list[int]
    stalled: list[int]
    idle: list[int]


class Links(TypedDict):
    """What one ME sent to other threads."""

    nn_words: int
    reflector_words: int
    signals: int
    ring_words: int


class Values(TypedDict):
    """What an ideal machine could make of one ME's work."""

    longest_chain: int  # of dependent instructions and references, at one step each
    results: list[int]  # by word: how many results it wrote
    repeats: list[int]  # and how many of them equalled its last one in the same thread


class Engine(TypedDict):
    """One ME that has a program. The four states sum to the run's cycles."""

    id: int
    executing: int
    aborted: int
    stalled: int
    idle: int
    # A full FIFO: command-bus, or the target whose queue was full.
    # Otherwise: extension, for an instruction's extra cycles, or sbox-miss.
    stalled_by: dict[str, int]
    idle_by: dict[str, int]  # what ended the wait: a target, sync or timer; or done, if nothing did
    polling: int
    swaps: int
    commands: int
    grant_wait: int
    longest_grant_wait: int
    most_overtaken: int
    finished: list[int | None]  # by context: the cycle at which it ended
    links: Links
    profile: Profile
    values: Values | None  # with the job's `probe_values`


class Meaning(TypedDict):
    name: str
    unit: str
    description: str


Glossary = dict[str, list[Meaning]]
"""The counters of each me, links, arbiter, bus and channel; and by target, those of its channels alone."""


class Counters(TypedDict):
    cycles: int
    mes: list[Engine]
    arbiters: list[Arbiter]
    buses: list[DataBus]
    memories: dict[
        str, Memory
    ]  # the targets that have controllers of their own; an optional one only if used
    units: dict[str, Traffic]  # the other targets
    regions: dict[str, Traffic]
    region_spans: list[tuple[int, int] | None]  # for each of the job's regions: (first issued, last done)
    progress: list[tuple[int, int]]  # (cycle, metered bytes so far), thinned to at most 4,096 samples
    hazards: list[Incident]  # with the warnings
    glossary: Glossary


class Context(TypedDict):
    id: int
    state: Literal["inactive", "ready", "executing", "sleeping", "killed"]
    pc: int  # the next word that it will execute
    swap_pc: int  # the word at which it last gave up the ME
    signals: list[int]
    waits_for: list[int]
    waits_for_any: bool
    lm_pointers: list[int]


class EngineState(TypedDict):
    id: int
    halted: bool
    flags: dict[str, bool]
    fifo_commands: int
    contexts: list[Context]
    upcoming: tuple[int, int] | None  # the (context, pc) that starts in this cycle
    stalled: bool


class Command(TypedDict):
    me: int
    context: int
    pc: int
    target: str
    action: str  # read, write, swap, set, clear, add, subtract, increment, decrement, get, put, ...
    unit: str  # the controller that serves it, such as sram2
    address: int
    bytes: int
    issued: int


class InFlight(Command):
    """A reference that is under way. Those of one place are listed in the order in which they came."""

    place: Literal["fifo", "queue", "service", "bus"]
    signals: list[int]


class Completed(Command):
    """A reference from issue to signal. The times bound the stages of `Stages`."""

    region: str  # empty if it is in none
    headed: int
    granted: int
    started: int
    ready: int
    done: int


Span = tuple[int, int, Literal["executing", "aborted", "stalled"], int, int, int]
"""(me, context, state, first cycle, cycles, pc). An executing span's pc goes up by one each cycle."""


class QueueDepth(TypedDict):
    """The mean number of commands queued at a controller, in equal steps over the whole run."""

    name: str
    target: str
    step: int
    means: list[float]


class Trace(TypedDict):
    """An ME is idle wherever it has no span. An access across two RDRAM channels appears as two."""

    start: int
    end: int  # earlier than asked, if the run ended or there were too many events
    spans: list[Span]  # by ME, then by time
    references: list[Completed]  # those that overlap the window, in the order of issue
    queues: list[QueueDepth]
