"""Sharing the flows out among the threads."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from npemu.plan.memory import round_up
from npemu.plan.refusals import Conflict
from npemu.plan.request import Request
from npemu.plan.workload import MAX_FLOWS

Thread = tuple[int, int]  # an ME, and a thread's number on it


@dataclass(frozen=True)
class WorkItem:
    """What a thread does in one go: a whole flow, a run of its chunks, or a chain of ICBC."""

    flow: int
    offset: int
    length: int
    key: bytes
    iv: bytes
    me: int
    thread: int


def share_out(request: Request, block: int, chunk: int, threads: int) -> tuple[WorkItem, ...]:
    """`block` is the kernel's, which may be several of the algorithm's."""
    mode, mes = request.mode, request.team.workers
    lengths = [round_up(flow.length, block) for flow in request.flows]
    if request.spreads_flows and not mode.interleaved and any(lengths):
        return tuple(_equal_runs(request, lengths, chunk, threads))
    if (count := sum(map(mode.piece_count, lengths))) > MAX_FLOWS:
        why = f"the flows have {count:,} chains in all, and the most is {MAX_FLOWS:,}"
        raise Conflict("chains", f"{why}; lower --chains or --flows")
    pieces = [(n, piece) for n, flow in enumerate(request.flows) for piece in mode.pieces(flow, lengths[n])]
    if request.spreads_flows:
        owners = deal([piece.length for _, piece in pieces], mes, threads)
    else:
        by_flow = deal(lengths, mes, threads)
        owners = [by_flow[number] for number, _ in pieces]
    return tuple(
        WorkItem(number, *piece, *owner) for (number, piece), owner in zip(pieces, owners, strict=True)
    )


def deal(lengths: Sequence[int], mes: Sequence[int], threads: int) -> list[Thread]:
    """Give each to a thread: longest first, to the ME with least to do, and there likewise."""
    me_loads = [(0, rank) for rank in range(len(mes))]
    thread_loads = [[(0, thread) for thread in range(threads)] for _ in mes]
    owners = [(0, 0)] * len(lengths)
    for number in sorted(range(len(lengths)), key=lambda n: -lengths[n]):
        work = lengths[number] + 1  # an empty flow is some work too
        load, rank = me_loads[0]
        heapq.heapreplace(me_loads, (load + work, rank))
        load, thread = thread_loads[rank][0]
        heapq.heapreplace(thread_loads[rank], (load + work, thread))
        owners[number] = (mes[rank], thread)
    return owners


def _equal_runs(request: Request, lengths: Sequence[int], chunk: int, threads: int) -> Iterator[WorkItem]:
    """Lay the flows end to end, and give each thread an equal run of their chunks."""
    mes = request.team.workers
    each, extra = divmod(sum(-(-length // chunk) for length in lengths), len(mes) * threads)
    turn, room = -1, 0
    for number, (flow, end) in enumerate(zip(request.flows, lengths, strict=True)):
        offset = 0
        while offset < end:
            if not room:
                turn += 1
                room = each + (turn < extra)
            length = min(room * chunk, end - offset)
            thread, rank = divmod(turn, len(mes))
            yield WorkItem(
                number, offset, length, flow.key, request.mode.iv_at(flow, offset), mes[rank], thread
            )
            offset += length
            room -= -(-length // chunk)
