"""Where everything is before the first cycle: buffers, tables, and the descriptors that point to them."""

import struct
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from npemu.ciphers import Algorithm
from npemu.ciphers.algorithm import Side
from npemu.emulator.job import Load, Tier
from npemu.errors import UsageError
from npemu.machine import Machine
from npemu.plan.contents import Contents
from npemu.plan.extensions import SboxPolicy, alignment
from npemu.plan.flows import Flow
from npemu.plan.memory import AddressSpace, round_up
from npemu.plan.parallel import Team
from npemu.plan.placement import SIDES, Placed, Room, TableTier
from npemu.plan.rings import lay_out_rings
from npemu.plan.strands import Strand, by_thread
from npemu.plan.workload import DRAM_UNIT, Workload, chunk_bytes

DESCRIPTOR_BYTES = 64
_THREAD_NUMBERS = 256  # five bits of ME and three of context
_SHARED_TIERS: tuple[Tier, ...] = ("scratch", "sram", "dram")


@dataclass(frozen=True)
class Fill:
    """The bytes of a tier that hold something. Local memory is counted for one ME: the fuller, of a pair."""

    tier: TableTier
    used: int
    capacity: int


class Layout:
    """Lays out the buffers at once, and the tables when it is told their tiers."""

    def __init__(
        self,
        algorithm: Algorithm,
        workload: Workload,
        machine: Machine,
        flows: Sequence[Flow],
        strands: Sequence[Strand],
        team: Team,
    ) -> None:
        self.flows, self.strands, self.team = flows, strands, team
        self.queues = by_thread(strands)
        self.threads = Counter(me for me, _ in self.queues)
        self.most_threads = max(self.threads.values())
        self.make_copies = workload.make_copies  # a first flow then starts as a later one does
        self.more_flows = len(strands) > len(self.queues) or self.make_copies
        self.chunk = chunk_bytes(algorithm, workload)
        self.space = AddressSpace(machine)
        self.sbox = SboxPolicy(algorithm, machine, self.most_threads, self.more_flows)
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
        self.rings = lay_out_rings(self.space, team.stages, self.threads, self.chunk) if team.stages else {}
        self._local_used = 0
        self.message_base: dict[Side, int] = dict.fromkeys(SIDES, 0)
        # The address of each copy of each table, as each ME of a pair sees it.
        self.bases: dict[Side, dict[str, list[int]]] = {side: {} for side in SIDES}
        self._homes: dict[int, int] = {}  # by strand: where its tables wait until a thread copies them

    def room(self) -> Room:
        free: dict[TableTier, int] = {"local": self._local_capacity - self._workspace}
        free |= {tier: self.space.capacity(tier) - self.space.used(tier) for tier in _SHARED_TIERS}
        flows = len(self.strands)
        return Room(
            free, {"local": self.most_threads, "scratch": len(self.queues), "sram": flows, "dram": flows}
        )

    def add_tables(self, placement: Sequence[Placed]) -> None:
        scratch = self.space.used("scratch"), self.room().free["scratch"]
        self.placement = placement = self.sbox.cache(placement, *scratch)
        self._local_used = max(map(self._lay_out_local, SIDES))
        size = sum(placed.bytes for placed in self.copied_tables())
        for queue in self.queues.values() if size else ():
            copying = queue if self.make_copies else queue[1:]
            self._homes |= {number: self.space.take("flows", "sram", size, number) for number in copying}
        for turn, placed in enumerate(placement):
            if placed.tier in _SHARED_TIERS:
                first = 0 if placed.cached else turn  # on SRAM channel 0, a page's number fits an operand
                turns, align = range(first, first + placed.copies), alignment(placed)
                copies = [self.space.take(placed.table, placed.tier, placed.bytes, t, align) for t in turns]
                for bases in self.bases.values():
                    bases[placed.table] = copies

    def tables_of(self, side: Side) -> list[Placed]:
        return [placed for placed in self.placement if placed.is_read_by(side)]

    def mes_of(self, side: Side) -> list[int]:
        """The MEs that carry flows, or their partners."""
        if side == "main":
            return sorted(self.threads)
        return sorted(partner for me, partner in self.team.partners.items() if me in self.threads)

    def copied_tables(self) -> list[Placed]:
        """The tables that a thread copies into its own slot when it starts another flow."""
        if self.make_copies:
            return [placed for placed in self.placement if placed.private]
        return [placed for placed in self.placement if placed.shared_by == "thread" and self.more_flows]

    def descriptor_words(self) -> int:
        private = sum(placed.private for placed in self.placement)
        return 3 + 2 * self.more_flows + private + len(self.strands[0].iv) // 4

    def fill(self) -> tuple[Fill, ...]:
        shared = (Fill(tier, self.space.filled[tier], self.space.capacity(tier)) for tier in _SHARED_TIERS)
        return (Fill("local", self._local_used, self._local_capacity), *shared)

    def loads(self, contents: Contents, contexts: int) -> list[Load]:
        """Everything but the registers. The inputs are referred to, not copied."""
        loads = []
        for flow, source in zip(self.flows, self.sources, strict=True):
            loads += [Load("dram", source, flow.data), Load("dram", source + len(flow.data), flow.padding)]
        for placed in self.placement:
            loads += self._common(contents, placed)
        for seat, ((me, thread), queue) in enumerate(self.queues.items()):
            context = thread * 8 // contexts
            addresses = [
                self._first_descriptor(me, context),
                *map(self._descriptors.__getitem__, queue[1:]),
                0,
            ]
            for position, number in enumerate(queue):
                descriptor = self._descriptor(number, seat, addresses[position + 1])
                loads += [Load("sram", addresses[position], descriptor), *self._own(contents, number, seat)]
                if position == 0 and me in self.team.partners:  # it follows the same list
                    loads.append(
                        Load("sram", self._first_descriptor(self.team.partners[me], context), descriptor)
                    )
        return [load for load in loads if load.data]

    def _common(self, contents: Contents, placed: Placed) -> list[Load]:
        """A table that all flows share."""
        if placed.tier == "registers" or placed.private:
            return []
        data = contents.stored(placed)
        if placed.tier != "local":
            return [Load(placed.tier, self.bases["main"][placed.table][0], data)]
        return [
            Load("local", self.bases[side][placed.table][0], data, me)
            for side in filter(placed.is_read_by, SIDES)
            for me in self.mes_of(side)
        ]

    def _first_descriptor(self, me: int, context: int) -> int:
        return self._first_descriptors[me & self.channel_mask] + DESCRIPTOR_BYTES * thread_number(me, context)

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
        threads = len(self.queues) * (2 if self.team.partners else 1)
        self.space.filled["sram"] += threads * DESCRIPTOR_BYTES - size * len(channels)  # the rest stay empty
        later = (number for queue in self.queues.values() for number in queue[1:])
        self._descriptors = {n: self.space.take("flows", "sram", DESCRIPTOR_BYTES, n) for n in later}

    def _lay_out_local(self, side: Side) -> int:
        """Powers of two go first, largest first, so that each is aligned to its size with no gap."""
        items = [(p.bytes, p.copies, p.table) for p in self.tables_of(side) if p.tier == "local"]
        used = 0
        if self._workspace:
            items.append((self._workspace // self.most_threads, self.most_threads, ""))
        for size, copies, name in sorted(items, key=lambda item: (item[0].bit_count() > 1, -item[0])):
            if name:
                self.bases[side][name] = [used + size * copy for copy in range(copies)]
            else:
                self.message_base[side] = used
            used += size * copies
        return used

    def _base(self, placed: Placed, number: int, seat: int) -> int:
        copy = {"local": self.strands[number].thread, "scratch": seat}.get(placed.tier, number)
        return self.bases["main"][placed.table][copy]

    def _descriptor(self, number: int, seat: int, following: int) -> bytes:
        """The words that microcode/lib/descriptor.uc reads."""
        strand = self.strands[number]
        words = [buffers[strand.flow] + strand.offset for buffers in (self.sources, self.targets)]
        words.append(strand.length)
        if self.more_flows:
            words += [following, self._homes.get(number, 0)]
        words += [self._base(placed, number, seat) for placed in self.placement if placed.private]
        return struct.pack(f">{len(words)}I", *words) + strand.iv

    def _own(self, contents: Contents, number: int, seat: int) -> list[Load]:
        """A strand's private tables: in place, or at its home if the thread's slot is in use at first."""
        strand, home, loads = self.strands[number], self._homes.get(number), []
        for placed in self.placement:
            if not placed.private or placed.tier == "registers":
                continue
            data = contents.stored(placed, strand.key)
            if home is not None and (placed.shared_by == "thread" or self.make_copies):
                loads.append(Load("sram", home, data))
                home += len(data)
            else:
                loads.append(Load(placed.tier, self._base(placed, number, seat), data, strand.me))
        return loads


def thread_number(me: int, context: int) -> int:
    """The low byte of ACTIVE_CTX_STS. The hardware numbers its MEs 0x00 to 0x07 and 0x10 to 0x17."""
    return (me // 8 << 4 | me % 8) << 3 | context
