"""Where everything is before the first cycle: buffers, tables, and the descriptors that point to them."""

import struct
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from npemu.ciphers import Algorithm
from npemu.emulator.job import Load, Tier
from npemu.errors import UsageError
from npemu.machine import Machine
from npemu.plan.contents import Contents
from npemu.plan.flows import Flow, by_thread
from npemu.plan.memory import AddressSpace, round_up
from npemu.plan.placement import Placed, Room, TableTier
from npemu.plan.workload import DRAM_UNIT, Workload

DESCRIPTOR_BYTES = 64
_THREAD_NUMBERS = 256  # five bits of ME and three of context
_SHARED_TIERS: tuple[Tier, ...] = ("scratch", "sram", "dram")


@dataclass(frozen=True)
class Fill:
    """How full a tier is, in bytes. Local memory is counted for one ME."""

    tier: TableTier
    used: int
    capacity: int


class Layout:
    """Lays out the buffers at once, and the tables when it is told their tiers."""

    def __init__(
        self, algorithm: Algorithm, workload: Workload, machine: Machine, flows: Sequence[Flow]
    ) -> None:
        self.flows, self.queues = flows, by_thread(flows)
        self.threads = Counter(me for me, _ in self.queues)
        self.most_threads = max(self.threads.values())
        self.more_flows = len(flows) > len(self.queues)
        self.chunk = max(algorithm.block_bytes, workload.burst or 0)
        self.space = AddressSpace(machine)
        self._local_capacity = 4 * machine.me.local_memory_words
        self._workspace = algorithm.block_bytes * self.most_threads if algorithm.kind == "hash" else 0
        if self._workspace > self._local_capacity:
            raise UsageError(
                f"the threads' message blocks need {self._workspace:,} B of local memory, "
                f"and {self._local_capacity:,} B are free. Use fewer --threads."
            )
        # The bits of an ME's number that pick the SRAM channel of its threads' first descriptors.
        self.channel_mask = (1 << machine.sram.channels.bit_length() - 1) - 1
        self._lay_out_buffers(algorithm, machine)
        self._lay_out_descriptors()
        self.placement: Sequence[Placed] = ()
        self.message_base = self._local_used = 0
        self.bases: dict[str, list[int]] = {}  # the address of each copy of each table
        self._homes: dict[int, int] = {}  # by flow: where its tables wait until a thread copies them

    def room(self) -> Room:
        free: dict[TableTier, int] = {"local": self._local_capacity - self._workspace}
        free |= {tier: self.space.capacity(tier) - self.space.used(tier) for tier in _SHARED_TIERS}
        flows = len(self.flows)
        return Room(
            free, {"local": self.most_threads, "scratch": len(self.queues), "sram": flows, "dram": flows}
        )

    def add_tables(self, placement: Sequence[Placed]) -> None:
        self.placement = placement
        self._lay_out_local()
        size = sum(placed.bytes for placed in self.copied_tables())
        for _, *later in self.queues.values() if size else ():
            self._homes |= {number: self.space.take("flows", "sram", size, number) for number in later}
        for turn, placed in enumerate(placement):
            if placed.tier in _SHARED_TIERS:
                turns = range(turn, turn + placed.copies)
                self.bases[placed.table] = [
                    self.space.take(placed.table, placed.tier, placed.bytes, t) for t in turns
                ]

    def copied_tables(self) -> list[Placed]:
        """The tables that a thread copies into its own slot when it starts another flow."""
        return [placed for placed in self.placement if placed.shared_by == "thread" and self.more_flows]

    def descriptor_words(self) -> int:
        private = sum(placed.private for placed in self.placement)
        return 3 + 2 * self.more_flows + private + len(self.flows[0].iv) // 4

    def fill(self) -> tuple[Fill, ...]:
        shared = (Fill(tier, self.space.used(tier), self.space.capacity(tier)) for tier in _SHARED_TIERS)
        return (Fill("local", self._local_used, self._local_capacity), *shared)

    def loads(self, contents: Contents, contexts: int) -> list[Load]:
        """Everything but the registers. The inputs are referred to, not copied."""
        loads = []
        for flow, source in zip(self.flows, self.sources, strict=True):
            loads += [Load("dram", source, flow.data), Load("dram", source + len(flow.data), flow.padding)]
        for placed in self.placement:
            if placed.tier != "registers" and not placed.private:
                data, mes = contents.stored(placed), self.threads if placed.tier == "local" else [0]
                loads += [Load(placed.tier, self.bases[placed.table][0], data, me) for me in mes]
        for seat, ((me, thread), queue) in enumerate(self.queues.items()):
            first = self._first_descriptors[me & self.channel_mask]
            first += DESCRIPTOR_BYTES * _thread_number(me, thread * 8 // contexts)
            addresses = [first, *(self._descriptors[number] for number in queue[1:]), 0]
            for position, number in enumerate(queue):
                descriptor = self._descriptor(number, seat, addresses[position + 1])
                loads += [Load("sram", addresses[position], descriptor), *self._own(contents, number, seat)]
        return [load for load in loads if load.data]

    def _lay_out_buffers(self, algorithm: Algorithm, machine: Machine) -> None:
        sizes = [round_up(flow.length, self.chunk) for flow in self.flows]
        self.padded_bytes = sum(sizes)
        self.sources = [self.space.take_buffer("input", size, turn) for turn, size in enumerate(sizes)]
        if algorithm.kind == "hash":
            sizes = [round_up(algorithm.digest_bytes, DRAM_UNIT)] * len(sizes)
        # Another channel and bank than the flow's input.
        apart = machine.dram.channels * machine.dram.banks // 2 + 1
        self.targets = [
            self.space.take_buffer("output", size, turn + apart) for turn, size in enumerate(sizes)
        ]

    def _lay_out_descriptors(self) -> None:
        size, channels = _THREAD_NUMBERS * DESCRIPTOR_BYTES, range(self.channel_mask + 1)
        self._first_descriptors = [self.space.take("flows", "sram", size, channel) for channel in channels]
        later = (number for queue in self.queues.values() for number in queue[1:])
        self._descriptors = {n: self.space.take("flows", "sram", DESCRIPTOR_BYTES, n) for n in later}

    def _lay_out_local(self) -> None:
        """Powers of two go first, largest first, so that each is aligned to its size with no gap."""
        items = [(p.bytes, p.copies, p.table) for p in self.placement if p.tier == "local"]
        if self._workspace:
            items.append((self._workspace // self.most_threads, self.most_threads, ""))
        for size, copies, name in sorted(items, key=lambda item: (item[0].bit_count() > 1, -item[0])):
            if name:
                self.bases[name] = [self._local_used + size * copy for copy in range(copies)]
            else:
                self.message_base = self._local_used
            self._local_used += size * copies

    def _base(self, placed: Placed, number: int, seat: int) -> int:
        copy = {"local": self.flows[number].thread, "scratch": seat}.get(placed.tier, number)
        return self.bases[placed.table][copy]

    def _descriptor(self, number: int, seat: int, following: int) -> bytes:
        """The words that microcode/lib/descriptor.uc reads."""
        flow = self.flows[number]
        words = [self.sources[number], self.targets[number], flow.length]
        if self.more_flows:
            words += [following, self._homes.get(number, 0)]
        words += [self._base(placed, number, seat) for placed in self.placement if placed.private]
        return struct.pack(f">{len(words)}I", *words) + flow.iv

    def _own(self, contents: Contents, number: int, seat: int) -> list[Load]:
        """A flow's private tables: in place, or at its home if the thread's slot is in use at first."""
        flow, home, loads = self.flows[number], self._homes.get(number), []
        for placed in self.placement:
            if not placed.private or placed.tier == "registers":
                continue
            data = contents.stored(placed, flow.key)
            if home is not None and placed.shared_by == "thread":
                loads.append(Load("sram", home, data))
                home += len(data)
            else:
                loads.append(Load(placed.tier, self._base(placed, number, seat), data, flow.me))
        return loads


def _thread_number(me: int, context: int) -> int:
    """The low byte of ACTIVE_CTX_STS. The hardware numbers its MEs 0x00 to 0x07 and 0x10 to 0x17."""
    return (me // 8 << 4 | me % 8) << 3 | context
