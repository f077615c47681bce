"""What every packet application has: receive and transmit, and the buffers and mailboxes between stages.

pipeline = Pipeline(machine, [Stage("forward")], reasons)       shares out MEs, and lays out memory
image = pipeline.assemble("forward", "packets/forward.uc")      after taking tables from `pipeline.space`
plan = pipeline.plan({"forward": (image, threads)}, loads)      a job that lacks only its traffic
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

from npemu.asm import AssemblyFailedError, Image, assemble_text
from npemu.emulator.job import ME_COUNT, Job, Load, Space
from npemu.machine import Machine
from npemu.plan.limit import slowdown
from npemu.plan.loading import loads_of, program_of
from npemu.plan.memory import AddressSpace
from npemu.plan.refusals import BadValue, Conflict, NoRoom

SLOTS = 512
BUFFER_BYTES = 127 * 128  # microcode/packets/mailbox.uc multiplies by this
HEAD_ROOM = TAIL_ROOM = 256
LONGEST_FRAME = BUFFER_BYTES - HEAD_ROOM - TAIL_ROOM  # without its FCS
THREADS = 8
# Every idle thread waits at the mailbox of a packet that is yet to come, and that must be empty by then.
MOST_IN_FLIGHT = SLOTS - ME_COUNT * THREADS
RECEIVE_ERROR, TOO_LONG = "receive-error", "too-long"

_LEAD_IN = 500  # cycles: several times what the stock chip needs

Defines = Mapping[str, int | str]


class Stage(NamedTuple):
    """A stage that is `in_order` has one ME of eight threads. The one that is not has all the MEs left."""

    name: str
    in_order: bool = False


@dataclass(frozen=True)
class PacketPlan:
    job: Job = field(repr=False)
    images: Mapping[int, Image] = field(repr=False)  # by ME
    roles: Mapping[int, str]  # each ME's stage
    drop_counters: Mapping[str, int]  # addresses in scratch, by reason

    @property
    def lead_in_cycles(self) -> int:
        """No frame may come sooner, as receive must first set the size of RBUF's elements."""
        return round(_LEAD_IN * slowdown(self.job.machine))

    def drops(self, read: Callable[[Space, int, int], bytes]) -> dict[str, int]:
        """How many packets the microcode has dropped, for each reason that it has met."""
        counts = {why: int.from_bytes(read("scratch", at, 4)) for why, at in self.drop_counters.items()}
        return {why: count for why, count in counts.items() if count}


class Pipeline:
    """`reasons` are those for which the stages drop packets: "no-route" is DROP_NO_ROUTE in microcode."""

    def __init__(
        self,
        machine: Machine,
        stages: Sequence[Stage],
        reasons: Iterable[str],
        mes: int | None = None,
        space: AddressSpace | None = None,
    ) -> None:
        self.machine = machine
        self.space = space or AddressSpace(machine)
        self.stages = [Stage("receive", True), *stages, Stage("transmit", True)]
        self.reasons = list(dict.fromkeys([RECEIVE_ERROR, TOO_LONG, *reasons]))
        self.mes = _share_out(self.stages, ME_COUNT if mes is None else mes)
        try:
            self._lay_out()
        except NoRoom as refusal:
            raise replace(refusal, advice="Packets need a machine with more.") from None

    def _lay_out(self) -> None:
        take = self.space.take
        self._buffers = take("buffers", "dram", SLOTS * BUFFER_BYTES, align=128)
        self._inboxes = {
            stage.name: take("mailboxes", "scratch", 4 * SLOTS, align=4) for stage in self.stages[1:]
        }
        self._tickets = take("mailboxes", "scratch", 4)
        self._groups_begun = take("mailboxes", "scratch", 4)
        self._drop_counters = take("drops", "scratch", 4 * len(self.reasons))

    def defines(self, name: str) -> dict[str, int]:
        """What microcode/packets needs to know, for one stage."""
        following = {first.name: second.name for first, second in pairwise(self.stages)}
        boxes = {"INBOX": self._inboxes.get(name), "OUTBOX": self._inboxes.get(following.get(name, ""))}
        return {
            "IN_ORDER": int(Stage(name, True) in self.stages),
            "SLOTS": SLOTS,
            "MOST_IN_FLIGHT": MOST_IN_FLIGHT,
            "BUFFERS": self._buffers,
            "HEAD_ROOM": HEAD_ROOM,
            "LONGEST_FRAME": LONGEST_FRAME,
            **{box: address for box, address in boxes.items() if address is not None},
            "TICKETS": self._tickets,
            "GROUPS_BEGUN": self._groups_begun,
            "DROP_COUNTERS": self._drop_counters,
            **{f"DROP_{why.upper().replace('-', '_')}": 4 * index for index, why in enumerate(self.reasons)},
        }

    def assemble(self, name: str, source: str, defines: Defines | None = None) -> Image:
        """A stage's program, from a file of the microcode library."""
        lines = [f"#define {key} {value}" for key, value in {**self.defines(name), **(defines or {})}.items()]
        text = "\n".join([*lines, f"#include <{source}>", ""])
        try:
            return assemble_text(text, name=f"<{name} settings>", machine=self.machine)
        except AssemblyFailedError as failure:
            cause = next(item.message for item in failure.diagnostics if item.severity == "error")
            raise Conflict("machine", f"the {name} stage does not suit this machine: {cause}") from failure

    def plan(self, programs: Mapping[str, tuple[Image, int]], loads: Iterable[Load] = ()) -> PacketPlan:
        """`programs` has the image of each of the application's stages, and its threads on each ME."""
        # SPI-4 numbers an element by its offset in units of 64 bytes, and POS-PHY by its place.
        numbering = {"STATUS_ELEMENT_BYTES": 64 if self.machine.msf.mode == "spi4" else 128}
        programs = {
            "receive": (self.assemble("receive", "packets/receive.uc", numbering), THREADS),
            **programs,
            "transmit": (self.assemble("transmit", "packets/transmit.uc"), THREADS),
        }
        roles = {me: stage.name for stage in self.stages for me in self.mes[stage.name]}
        images = {me: programs[name][0] for me, name in roles.items()}
        code = {name: program_of(image, 0, threads) for name, (image, threads) in programs.items()}
        job = Job(
            self.machine,
            tuple(replace(code[name], me=me) for me, name in roles.items()),
            (*(load for me, image in images.items() for load in loads_of(image, me)), *loads),
            self.space.regions(),
        )
        counters = {why: self._drop_counters + 4 * index for index, why in enumerate(self.reasons)}
        return PacketPlan(job, images, roles, counters)


def _share_out(stages: Sequence[Stage], mes: int) -> dict[str, range]:
    """Receive is on ME 0, where both modes of the media interface number a thread alike."""
    if not len(stages) <= mes <= ME_COUNT:
        names = ", ".join(stage.name for stage in stages)
        raise BadValue("mes", mes, f"{len(stages)} to {ME_COUNT}, as each stage has its own ({names})")
    shares, first = {}, 0
    for stage in stages:
        shares[stage.name] = range(first, first + (1 if stage.in_order else mes - len(stages) + 1))
        first = shares[stage.name].stop
    return shares
