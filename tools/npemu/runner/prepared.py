"""A run that is ready to simulate. Algorithms and bare programs differ only in how they make one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from npemu.analysis.roles import Work
from npemu.asm import Image
from npemu.emulator import Job, Region, Session
from npemu.emulator.replies import Stop
from npemu.options import Settings
from npemu.plan.latitude import Latitude
from npemu.result import (
    Incident,
    KeySetupReport,
    KnownAnswers,
    Output,
    Placement,
    Register,
    Returned,
    TierFill,
)
from npemu.runner.memory import Extent
from npemu.runner.pictures import Request

if TYPE_CHECKING:
    from npemu.runner.packets.traffic import Traffic


@dataclass(frozen=True, kw_only=True)
class ReadBack:
    """What is read back from the chip when its threads have ended."""

    verified: bool | None = None
    reference: str | None = None
    mismatch: str | None = None
    known_answers: KnownAnswers = KnownAnswers()
    key_setup: KeySetupReport | None = None
    outputs: list[Output] = field(default_factory=list)
    registers: list[Register] = field(default_factory=list)
    returns: list[Returned] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Prepared:
    """It can be simulated any number of times, also with another machine or limit put in its job."""

    title: str
    target: str  # as the user named it
    name: str  # short, and unlike those of the others in a mix
    workload: Settings  # the target and every option but the machine, with defaults filled in
    job: Job
    images: Mapping[int, Image]  # by ME
    read_back: Callable[[Session], ReadBack] = lambda _: ReadBack()
    parts: "Sequence[Prepared]" = ()  # of a mix. They run as its one job, and each reads its own output back.
    program: str | None = None  # of a part: its ME or range in `--program`
    out: str | None = None
    output_names: Sequence[str] = ()  # by flow
    buffers: Sequence[tuple[Region, Region]] = ()  # each flow's input and output
    pictures: Request | None = None
    traffic: "Traffic | None" = None
    tuned: bool = False  # whether tuned code runs: `--kernel tuned` may fall back on the classic
    latitude: Latitude | None = None  # what a search may change
    roles: Mapping[int, str] = field(default_factory=dict)  # by ME
    work_items: Sequence[Work] = ()
    input_bytes: int = 0
    padded_bytes: int = 0  # what the chip has to read
    blocks: int = 0  # of the algorithm, with padding
    placement: list[Placement] = field(default_factory=list)
    tiers: list[TierFill] = field(default_factory=list)
    dumps: Sequence[Extent] = ()
    notes: list[str] = field(default_factory=list)
    warnings: list[Incident] = field(default_factory=list)  # about the options

    @property
    def flows(self) -> int:
        return len(self.output_names)

    @property
    def is_bare(self) -> bool:
        """Whether all that runs is users' own programs."""
        return not (self.flows or (self.traffic and self.traffic.new_model))

    @property
    def amount(self) -> int:
        """What `progress` counts up to: frames to offer, or bytes to read."""
        return self.traffic.offered.source.count if self.traffic else self.padded_bytes

    @staticmethod
    def progress(stop: Stop) -> int:
        return stop["media"]["offered"] if stop["media"] else stop["metered_bytes"]
