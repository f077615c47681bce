"""The sizes of RDRAM command that suit a request."""

from npemu.ciphers import Algorithm
from npemu.plan.refusals import BadValue
from npemu.plan.request import Request, check_iblock
from npemu.plan.workload import DRAM_UNIT, MAX_BURST


def possible_bursts(request: Request, kernel: Algorithm, prefetch: int | None) -> list[int]:
    """Shortest first. A burst longer than a block is whole blocks."""
    block, form, iblock = kernel.block_bytes, request.form, request.mode.iblock
    check_iblock(kernel, iblock)
    low, high = 0, form.longest_burst
    if form.stages:  # a ring takes a chunk in one piece, and the writer cannot write part of one
        low, high = block, block if iblock == "chunk" else high
    most = 1 if form.stages or 2 * block > high else 2
    if prefetch is not None and not 0 <= prefetch <= most:
        room = ", as there is room for only one block or burst" * (most == 1)
        raise BadValue("prefetch", prefetch, f"0 to {most}{room}")
    if prefetch == 2:
        low, high = block, high // 2
    sizes = [size for size in range(DRAM_UNIT, high + 1, DRAM_UNIT) if size < block or size % block == 0]
    return [size for size in sizes if size >= low and not (isinstance(iblock, int) and iblock % size)]


def check_burst(request: Request, kernel: Algorithm, burst: int, prefetch: int | None) -> None:
    sizes, iblock = possible_bursts(request, kernel, prefetch), request.mode.iblock
    if burst not in sizes:
        causes = [f"--parallel {request.form.name}"] * (request.form.longest_burst < MAX_BURST)
        causes += ["--prefetch 2"] * (prefetch == 2) + [f"--iblock {iblock}"] * (iblock is not None)
        listed = "one of " * (len(sizes) > 1) + ", ".join(map(str, sizes))
        where = " with " * bool(causes) + " and ".join(causes)
        raise BadValue("burst", burst, f"{listed} bytes for {kernel.name}{where}")
