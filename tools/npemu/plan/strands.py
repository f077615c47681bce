"""Sharing the flows out. A strand is what a thread does in one go: a flow, a piece of one, or a chain."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from npemu.ciphers import Algorithm
from npemu.ciphers.reference import advance_counter
from npemu.errors import UsageError
from npemu.plan.chains import Interleaving, chain_starts
from npemu.plan.flows import Flow
from npemu.plan.workload import MAX_FLOWS, Workload, chunk_bytes

Seat = tuple[int, int]  # an ME and a thread


@dataclass(frozen=True)
class Strand:
    """`length` bytes of a flow, from `offset` on. A chain's bytes are not adjacent."""

    flow: int
    offset: int
    length: int
    key: bytes
    iv: bytes
    me: int = 0
    thread: int = 0


def make_strands(
    algorithm: Algorithm, workload: Workload, flows: Sequence[Flow], mes: Sequence[int]
) -> tuple[Strand, ...]:
    whole = [Strand(number, 0, flow.length, flow.key, flow.iv) for number, flow in enumerate(flows)]
    if workload.mode == "icbc":
        strands = _chains(algorithm, workload, whole)
    elif workload.spreads_flows and any(flow.length for flow in flows):
        return tuple(_pieces(algorithm, workload, flows, mes))
    else:
        strands = whole
    if workload.spreads_flows:
        seats = deal([strand.length for strand in strands], mes, workload.threads)
    else:
        by_flow = deal([flow.length for flow in flows], mes, workload.threads)
        seats = [by_flow[strand.flow] for strand in strands]
    return tuple(replace(s, me=me, thread=thread) for s, (me, thread) in zip(strands, seats, strict=True))


def deal(lengths: Sequence[int], mes: Sequence[int], threads: int) -> list[Seat]:
    """Give each an (ME, thread): longest first, to the ME with least to do, and there likewise."""
    me_loads = [(0, rank) for rank in range(len(mes))]
    thread_loads = [[(0, thread) for thread in range(threads)] for _ in mes]
    seats = [(0, 0)] * len(lengths)
    for number in sorted(range(len(lengths)), key=lambda n: -lengths[n]):
        work = lengths[number] + 1  # an empty flow is some work too
        load, rank = me_loads[0]
        heapq.heapreplace(me_loads, (load + work, rank))
        load, thread = thread_loads[rank][0]
        heapq.heapreplace(thread_loads[rank], (load + work, thread))
        seats[number] = (mes[rank], thread)
    return seats


def by_thread(strands: Sequence[Strand]) -> dict[Seat, list[int]]:
    """The numbers of the strands of each thread, in the order in which it takes them."""
    queues: dict[Seat, list[int]] = {}
    for number, strand in enumerate(strands):
        queues.setdefault((strand.me, strand.thread), []).append(number)
    return queues


def _chains(algorithm: Algorithm, workload: Workload, whole: Sequence[Strand]) -> list[Strand]:
    """An empty flow keeps one empty chain."""
    interleavings = [Interleaving.of(algorithm, workload, flow.length) for flow in whole]
    if (count := sum(dealt.used for dealt in interleavings)) > MAX_FLOWS:
        raise UsageError(
            f"the flows have {count:,} chains in all, and the most is {MAX_FLOWS:,}; "
            "lower --chains or --flows"
        )
    strands = []
    for flow, dealt in zip(whole, interleavings, strict=True):
        starts = chain_starts(algorithm, workload, flow.key, flow.iv, max(1, dealt.used))
        for chain, (key, iv) in enumerate(starts):
            length = dealt.bytes_of(chain) if flow.length else 0
            strands.append(replace(flow, offset=chain * dealt.iblock, length=length, key=key, iv=iv))
    return strands


def _pieces(
    algorithm: Algorithm, workload: Workload, flows: Sequence[Flow], mes: Sequence[int]
) -> Iterator[Strand]:
    """Lay the flows end to end, and give each thread an equal run of their chunks."""
    chunk = chunk_bytes(algorithm, workload)
    each, extra = divmod(sum(-(-flow.length // chunk) for flow in flows), len(mes) * workload.threads)
    seat, room = -1, 0
    for number, flow in enumerate(flows):
        offset = 0
        while offset < flow.length:
            if not room:
                seat += 1
                room = each + (seat < extra)
            length = min(room * chunk, flow.length - offset)
            thread, rank = divmod(seat, len(mes))
            iv = _iv_at(flow, offset, workload, algorithm.block_bytes)
            yield Strand(number, offset, length, flow.key, iv, mes[rank], thread)
            offset += length
            room -= -(-length // chunk)


def _iv_at(flow: Flow, offset: int, workload: Workload, block: int) -> bytes:
    """What a piece starts from: CTR's counter by then, or for CBC the ciphertext just before it."""
    if workload.mode == "ctr":
        return advance_counter(flow.iv, offset // block)
    return flow.data[offset - block : offset] if offset and workload.mode == "cbc" else flow.iv
