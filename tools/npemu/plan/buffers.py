"""The work items, and the memory that they need before any table has a place."""

from collections import Counter
from typing import NamedTuple

from npemu.emulator.job import Region, Tier
from npemu.plan.memory import DESCRIPTOR_BYTES, round_up
from npemu.plan.placement import Room, TableTier
from npemu.plan.refusals import NoRoom
from npemu.plan.request import Request
from npemu.plan.rings import lay_out_rings
from npemu.plan.work import Thread, share_out
from npemu.plan.workload import DRAM_UNIT

SHARED_TIERS: tuple[Tier, ...] = ("scratch", "sram", "dram")


class FlowBuffers(NamedTuple):
    """One flow's RDRAM. An empty buffer is not among the job's regions."""

    input: Region
    output: Region
    trailer: int  # the address of a digest, a tag or a verdict


def buffers_for(request: Request, block: int, threads: int, burst: int) -> "Buffers":
    chunk = max(block, burst)
    return request.once((block, threads, chunk), lambda: Buffers(request, block, threads, chunk))


class Buffers:
    """Input, output, descriptors and rings. Many choices share one of these, so nothing changes it."""

    def __init__(self, request: Request, block: int, threads: int, chunk: int) -> None:
        self.chunk = chunk  # what a thread's transfer registers hold at once: a block, or a longer burst
        self.items = share_out(request, block, chunk, threads)
        self.queues: dict[Thread, list[int]] = {}  # the numbers of each thread's items, in order
        for number, item in enumerate(self.items):
            self.queues.setdefault((item.me, item.thread), []).append(number)
        self.threads = Counter(me for me, _ in self.queues)
        self.most_threads = max(self.threads.values())
        # With `make_copies`, a thread's first item starts as a later one does.
        self.more_flows = len(self.items) > len(self.queues) or request.workload.make_copies
        self.space = request.space.copy()
        self._lay_out_data(request)
        self._lay_out_descriptors(request)
        stages = request.team.stages
        self.rings = lay_out_rings(self.space, stages, self.threads, chunk) if stages else {}
        self.room = self._room(request)

    def _lay_out_data(self, request: Request) -> None:
        mode, dram = request.mode, request.machine.dram
        texts = [round_up(flow.length, self.chunk) for flow in request.flows]
        self.padded_bytes = sum(texts)
        inputs = [
            self.space.take_buffer("input", len(flow.head) + text + round_up(len(flow.tail), DRAM_UNIT), turn)
            for turn, (flow, text) in enumerate(zip(request.flows, texts, strict=True))
        ]
        apart = dram.channels * dram.banks // 2 + 1  # another channel and bank than the flow's input
        trailer = round_up(mode.trailer_bytes, DRAM_UNIT)
        self.flows = []
        for turn, (source, text) in enumerate(zip(inputs, texts, strict=True)):
            written = text if mode.kind.is_cipher else 0
            target = self.space.take_buffer("output", written + trailer, turn + apart)
            self.flows.append(FlowBuffers(source, target, target.address + written))

    def _lay_out_descriptors(self, request: Request) -> None:
        """Only a thread's later items need room: the first has the thread's own slot."""
        self.space.filled["sram"] += len(self.queues) * len(request.form.group) * DESCRIPTOR_BYTES
        later = (number for queue in self.queues.values() for number in queue[1:])
        self.descriptors = {n: self.space.take("flows", "sram", DESCRIPTOR_BYTES, n) for n in later}

    def _room(self, request: Request) -> Room:
        local_bytes = 4 * request.machine.me.local_memory_words
        if (needed := request.mode.workspace * self.most_threads) > local_bytes:
            raise NoRoom(
                ["a block for each thread"], needed, "local", local_bytes, advice="Use fewer --threads."
            )
        free: dict[TableTier, int] = {"local": local_bytes - needed}
        free |= {tier: self.space.free(tier) for tier in SHARED_TIERS}
        items = len(self.items)
        return Room(
            free,
            {"local": self.most_threads, "scratch": len(self.queues), "sram": items, "dram": items},
            request.machine.sram.channels,
        )
