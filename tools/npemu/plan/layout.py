"""Where each copy of each table is before the first cycle, and the descriptors that point to them."""

import struct
from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

from npemu.ciphers.algorithm import Side
from npemu.emulator.job import Load, Space, Tier
from npemu.plan.buffers import SHARED_TIERS, Buffers
from npemu.plan.memory import AddressSpace, round_up
from npemu.plan.placement import SIDES, Placed, TableTier
from npemu.plan.request import Request


class Fill(NamedTuple):
    """The bytes of a tier that hold something. Local memory is counted for one ME: the fuller, of a pair."""

    tier: TableTier
    used: int
    capacity: int


class TableCopy(NamedTuple):
    """One copy of a table, as one key makes it. `me` matters in local memory only."""

    placed: Placed
    key: bytes
    space: Space
    address: int
    me: int = 0


def take_copies(space: AddressSpace, placed: Placed, turn: int) -> list[int]:
    """Room in a shared tier for each copy of a table. SRAM's channels take turns, unless one is named."""
    name, size, align = placed.table, placed.bytes, placed.alignment
    if placed.channel == "all":
        return space.take_on(range(placed.copies), name, size, align)
    if placed.channel is not None:
        return [space.take_on([placed.channel], name, size, align)[0] for _ in range(placed.copies)]
    first = 0 if placed.cached else turn  # on SRAM channel 0, a page's number fits an operand
    tier = cast(Tier, placed.tier)
    return [space.take(name, tier, size, each, align) for each in range(first, first + placed.copies)]


class Layout:
    """The buffers, with the tables added."""

    def __init__(self, request: Request, buffers: Buffers, placement: Sequence[Placed]) -> None:
        self.request, self.buffers, self.placement = request, buffers, placement
        self.space = buffers.space.copy()
        self.make_copies = request.workload.make_copies
        self.message_base: dict[Side, int] = dict.fromkeys(SIDES, 0)
        # The address of each copy of each table, as each ME of a pair sees it.
        self.bases: dict[Side, dict[str, list[int]]] = {side: {} for side in SIDES}
        self._local_used = max(map(self._lay_out_local, SIDES))
        self._waiting: dict[int, int] = {}  # by work item: where its tables wait until a thread copies them
        size = sum(placed.bytes for placed in self.copied_tables())
        for queue in buffers.queues.values() if size else ():
            copying = queue if self.make_copies else queue[1:]
            self._waiting |= {number: self.space.take("flows", "sram", size, number) for number in copying}
        for turn, placed in enumerate(placement):
            if placed.tier in SHARED_TIERS:
                copies = take_copies(self.space, placed, turn)
                for bases in self.bases.values():
                    bases[placed.table] = copies

    def tables_of(self, side: Side) -> list[Placed]:
        return [placed for placed in self.placement if placed.is_read_by(side)]

    def copied_tables(self) -> list[Placed]:
        """The tables that a thread copies into its own slot when it starts another work item."""
        if self.make_copies:
            return [placed for placed in self.placement if placed.private]
        return [
            placed for placed in self.placement if placed.shared_by == "thread" and self.buffers.more_flows
        ]

    def descriptor_words(self) -> int:
        return len(self._descriptor(0, 0, 0)) // 4

    def fill(self) -> tuple[Fill, ...]:
        shared = (Fill(tier, self.space.filled[tier], self.space.capacity(tier)) for tier in SHARED_TIERS)
        return (Fill("local", self._local_used, 4 * self.request.machine.me.local_memory_words), *shared)

    def data_loads(self) -> Iterator[Load]:
        """The inputs are referred to, not copied."""
        for flow, place in zip(self.request.flows, self.buffers.flows, strict=True):
            text = place.input.address + len(flow.head)
            yield Load("dram", place.input.address, flow.head)
            yield Load("dram", text, flow.data)
            yield Load("dram", text + len(flow.data), flow.padding)
            yield Load("dram", text + round_up(flow.length, self.buffers.chunk), flow.tail)

    def descriptor_loads(self, contexts: int) -> Iterator[Load]:
        """A linked list for each thread. The same thread of its partner follows the same list."""
        partners = self.request.team.partners
        for rank, ((me, thread), (first, *later)) in enumerate(self.buffers.queues.items()):
            following = 0
            for number in reversed(later):
                yield Load(
                    "sram", self.buffers.descriptors[number], self._descriptor(number, rank, following)
                )
                following = self.buffers.descriptors[number]
            for reader in (me, partners[me]) if me in partners else (me,):
                slot = self.space.first_descriptor(reader, thread * 8 // contexts)
                yield Load("sram", slot, self._descriptor(first, rank, following))

    def table_copies(self) -> Iterator[TableCopy]:
        """All but those in registers: first the tables that flows share, and then each work item's own."""
        key = self.request.flows[0].key
        for placed in (placed for placed in self.placement if not placed.private):
            if placed.tier == "local":
                for side in filter(placed.is_read_by, SIDES):
                    base = self.bases[side][placed.table][0]
                    yield from (TableCopy(placed, key, "local", base, me) for me in self._mes_of(side))
            elif placed.tier != "registers":
                for base in self.bases["main"][placed.table]:
                    yield TableCopy(placed, key, placed.tier, base)
        for rank, queue in enumerate(self.buffers.queues.values()):
            for number in queue:
                yield from self._own_copies(number, rank)

    def _own_copies(self, number: int, rank: int) -> Iterator[TableCopy]:
        """In place, or waiting in SRAM if the thread's slot is in use at first."""
        item, waiting = self.buffers.items[number], self._waiting.get(number)
        for placed in self.placement:
            if not placed.private or placed.tier == "registers":
                continue
            if waiting is not None and (placed.shared_by == "thread" or self.make_copies):
                yield TableCopy(placed, item.key, "sram", waiting)
                waiting += placed.bytes
            else:
                yield TableCopy(placed, item.key, placed.tier, self._base(placed, number, rank), item.me)

    def _mes_of(self, side: Side) -> list[int]:
        """The MEs that have work items, or their partners."""
        mes, partners = sorted(self.buffers.threads), self.request.team.partners
        return mes if side == "main" else [partners[me] for me in mes if me in partners]

    def _lay_out_local(self, side: Side) -> int:
        """Powers of two go first, largest first, so that each is aligned to its size with no gap."""
        items = [(p.bytes, p.copies, p.table) for p in self.tables_of(side) if p.tier == "local"]
        used = 0
        if self.request.mode.workspace:
            items.append((self.request.mode.workspace, self.buffers.most_threads, ""))
        for size, copies, name in sorted(items, key=lambda item: (item[0].bit_count() > 1, -item[0])):
            if name:
                self.bases[side][name] = [used + size * copy for copy in range(copies)]
            else:
                self.message_base[side] = used
            used += size * copies
        return used

    def _base(self, placed: Placed, number: int, rank: int) -> int:
        """A private table's address, for a work item of the thread that has this rank among all threads."""
        copy = {"local": self.buffers.items[number].thread, "scratch": rank}.get(placed.tier, number)
        return self.bases["main"][placed.table][copy]

    def _descriptor(self, number: int, rank: int, following: int) -> bytes:
        """The words that microcode/lib/descriptor.uc reads."""
        buffers, item = self.buffers, self.buffers.items[number]
        place, flow = buffers.flows[item.flow], self.request.flows[item.flow]
        words = [place.input.address + item.offset, place.output.address + item.offset]
        words.append(self.request.mode.descriptor_length(flow, item.length))
        if buffers.more_flows:
            words += [following, self._waiting.get(number, 0)]
        words += [self._base(placed, number, rank) for placed in self.placement if placed.private]
        return struct.pack(f">{len(words)}I", *words) + item.iv
