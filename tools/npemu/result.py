"""The result of a run. Its fields are the keys of `--json`, defined in docs/statistics.md."""

import builtins
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from typing import TYPE_CHECKING, Any

from npemu.analysis.bottleneck import Bottleneck
from npemu.analysis.energy import Energy
from npemu.analysis.packets import Packets
from npemu.analysis.roles import Link, Polling, RoleTime, Stage
from npemu.analysis.statistics import Arbiter, DataBus, Engine, Memory
from npemu.analysis.uncertainty import Uncertainty

if TYPE_CHECKING:
    from npemu.emulator.replies import Counters, QueueDepth

SCHEMA = 1


def _python_only() -> Any:
    return field(repr=False, compare=False, metadata={"json": False})


@dataclass(frozen=True)
class Placement:
    """Where one table went."""

    table: str
    tier: str
    bytes: int
    copies: int
    packed: bool
    side: str = "main"
    channel: int | str | None = None  # of SRAM, if `--tables` named one; "all" for a copy on each

    @property
    def site(self) -> str:
        """As `--tables` spells it."""
        return self.tier if self.channel is None else f"{self.tier}:{self.channel}"


@dataclass(frozen=True)
class TierFill:
    """How full one tier is, in bytes."""

    tier: str
    used: int
    capacity: int


@dataclass(frozen=True, kw_only=True)
class KeySetupReport:
    """Who built the key schedules, and how the run's cycles divide. The three counts sum to them."""

    where: str = "host"
    barrier: str | None = None
    schedules: int = 0
    threads: int = 0
    verified: bool | None = None
    setup_cycles: int = 0
    barrier_cycles: int = 0
    bulk_cycles: int


@dataclass(frozen=True)
class KnownAnswers:
    """How many of an algorithm's published vectors were tried, and how many came out right."""

    run: int = 0
    passed: int = 0


@dataclass(frozen=True)
class Output:
    """What the chip made of one flow. Two are equal if their bytes are, whenever they were made."""

    flow: int
    name: str
    input_bytes: int
    bytes: int
    sha256: str
    hex: str | None
    data: builtins.bytes = _python_only()
    part: str = field(default="", compare=False)
    start_cycle: int = field(default=0, compare=False)
    end_cycle: int = field(default=0, compare=False)


@dataclass(frozen=True, kw_only=True)
class Part:
    """One algorithm, or the bare programs, with its MEs. Only a mix has more than one."""

    name: str
    target: str
    title: str
    mes: list[int]
    workload: dict[str, Any] = field(repr=False)
    verified: bool | None
    flows: int
    bytes: int
    cycles: int
    throughput_mbps: float
    key_setup: KeySetupReport = field(repr=False)
    program: str | None = _python_only()  # its ME or range in `--program`
    tuned: bool = _python_only()  # `--kernel tuned` may fall back on the classic code
    placement: list[Placement] = _python_only()


@dataclass(frozen=True)
class Incident:
    """A hazard, a fault, a thread that never ended, or an assembler's warning, which has no ME."""

    kind: str
    message: str
    me: int | None = None
    thread: int | None = None
    cycle: int | None = None
    count: int = 1
    pc: int | None = None
    file: str | None = None
    line: int | None = None
    source: str | None = None
    expanded_from: list[str] = field(default_factory=list)
    hint: str | None = None
    operands: dict[str, int | str] = field(default_factory=dict)


@dataclass(frozen=True)
class Dump:
    """Memory after the run."""

    tier: str
    address: int
    hex: str


@dataclass(frozen=True)
class NamedDump(Dump):
    """A C variable, or a block of memory."""

    name: str


@dataclass(frozen=True)
class Returned:
    """What a C program's `main` gave on one thread."""

    me: int
    thread: int
    value: int


@dataclass(frozen=True)
class Register:
    """A named register's last value. One that all of an ME's threads share has no thread."""

    me: int
    thread: int | None
    name: str
    space: str
    value: int


@dataclass(frozen=True)
class Host:
    """The only part of a result that differs between repeats."""

    seconds: float


@dataclass(frozen=True, kw_only=True)
class Result:
    """One finished run. `npemu.run(**result.workload, machine=result.machine)` repeats it."""

    schema: int = SCHEMA
    version: str
    title: str
    workload: dict[str, Any]
    machine: dict[str, Any] = field(repr=False)
    verified: bool | None
    reference: str | None
    mismatch: str | None
    known_answers: KnownAnswers = KnownAnswers()
    cycles: int
    time_ns: float
    bytes: int
    flows: int
    throughput_mbps: float
    steady_mbps: float
    flow_mbps: float
    cycles_per_byte: float
    packets: Packets | None = None
    key_setup: KeySetupReport = field(repr=False)
    parts: list[Part] = field(repr=False)
    instructions: int
    code_words: int
    mix: dict[str, int] = field(repr=False)
    mes: list[Engine] = field(repr=False)
    roles: list[RoleTime] = field(repr=False)
    links: list[Link] = field(repr=False)
    stages: list[Stage] = field(repr=False)
    arbiters: list[Arbiter] = field(repr=False)
    buses: list[DataBus] = field(repr=False)
    memories: dict[str, Memory] = field(repr=False)
    bottleneck: Bottleneck
    energy: Energy = field(repr=False)
    uncertainty: Uncertainty | None = field(default=None, repr=False)
    placement: list[Placement] = field(repr=False)
    tiers: list[TierFill] = field(repr=False)
    outputs: list[Output] = field(repr=False)
    notes: list[str]
    warnings: list[Incident]
    dumps: list[Dump] = field(repr=False)
    registers: list[Register] = field(repr=False)
    returns: list[Returned] = field(default_factory=list, repr=False)
    host: Host = field(compare=False)
    counters: "Counters" = _python_only()
    long_flow_mbps: float = _python_only()  # what flows of a few KB foretell of endless ones: padding counts
    polling: Mapping[int, Polling] = _python_only()  # by ME, where it was counted
    lead_in: int = _python_only()  # cycles before the first frame, which a stage's utilization leaves out
    queues: "list[QueueDepth]" = _python_only()  # recorded only for a job with a trace window

    @property
    def is_mix(self) -> bool:
        """Whether `--program` placed the algorithms. Their options are then in `parts`, not `workload`."""
        return len(self.parts) > 1 or self.parts[0].program is not None

    @property
    def work_ns(self) -> float:
        """The time that its bytes took. With packets, that leaves out the time before and after them."""
        return (
            round(8000 * self.bytes / self.throughput_mbps, 3)
            if self.packets and self.throughput_mbps
            else self.time_ns
        )

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        document: dict[str, Any] = plain(self)
        return document


def plain(value: object) -> Any:
    """A tree of results as dicts, lists, numbers and text."""
    if is_dataclass(value):
        names = [item.name for item in fields(value) if item.metadata.get("json", True)]
        return {name: plain(getattr(value, name)) for name in names}
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return value
