"""The tuned rule: the fastest code and settings that the other options and the machine allow."""

from collections.abc import Iterator

from npemu.ciphers import Algorithm
from npemu.ciphers.algorithm import ROUND_KEYS
from npemu.ciphers.tuned import Tuning
from npemu.plan.buffers import buffers_for
from npemu.plan.builder import Plan
from npemu.plan.bursts import possible_bursts
from npemu.plan.choices import Choices
from npemu.plan.classic import asked_tiers, propose, thread_counts, usual_burst
from npemu.plan.contents import contents_for
from npemu.plan.placement import TableTier, place
from npemu.plan.refusals import TIER_NAMES, Conflict
from npemu.plan.request import Request
from npemu.plan.workload import MAX_BURST

_MES_THAT_SCRATCH_SERVES = 4  # with two tables of Blowfish or Twofish each
_SPARE_WORDS = 48  # with eight contexts: the S, D and next-neighbour registers, for keys and the input


def tuned_choices(request: Request, tuning: Tuning, kernel: Algorithm) -> Iterator[Choices]:
    """First with each thread's round keys in its registers, and then with them placed as any table is."""
    _check_suits(request, kernel)
    tiers = _tiers(request, tuning, kernel)
    spread = [name for name in tuning.in_scratch if tuning.overflow and tiers[name] == "sram"]
    for threads in thread_counts(request, _threads(request, tuning, kernel, tiers)):
        if kernel.hints.thread_keys and ROUND_KEYS not in tiers and "place" in request.switches:
            longest = _longest_burst_beside_keys(request, kernel, threads)
            if longest >= max(kernel.block_bytes, request.workload.burst or 0):
                burst = longest_burst(request, kernel, longest)
                in_sram: dict[str, TableTier] = {**tiers, ROUND_KEYS: "sram"}
                yield from propose(request, kernel, threads, burst, in_sram, spread, thread_keys=True)
        yield from propose(request, kernel, threads, longest_burst(request, kernel), tiers, spread)


def longest_burst(request: Request, kernel: Algorithm, most: int = MAX_BURST) -> int:
    """The longest that the other options allow, unless they choose the burst. Pairs gain nothing by it."""
    usual, workload = usual_burst(request, kernel), request.workload
    chosen = workload.burst is not None or workload.prefetch is not None
    if chosen or "burst" not in request.switches or request.form.paired:
        return usual
    return max([usual, *(size for size in possible_bursts(request, kernel, None) if size <= most)])


def too_short(made: Plan, tuning: Tuning) -> bool:
    """With fewer threads than the classic code has, flows wait their turn, and each must bring its table."""
    lengths = [item.length for item in made.items]
    waiting = made.request.workload.threads is None and len(lengths) > made.threads_used
    return waiting and sum(lengths) < tuning.shortest * len(lengths)


def _check_suits(request: Request, kernel: Algorithm) -> None:
    if not request.form.suits(kernel):
        raise Conflict("parallel", f"it has no code for --parallel {request.form.name}")
    if request.workload.key_setup != "host":
        raise Conflict("key_setup", "it needs --key-setup host")
    if request.mode.derives_keys and request.mode.iblock == "chunk":
        raise Conflict("iblock", "its longer blocks would cut the chunks in other places")
    if not request.machine.extensions.stock_rotates:
        raise Conflict("machine", "it is scheduled for the stock rotates")


def _threads(request: Request, tuning: Tuning, kernel: Algorithm, tiers: dict[str, TableTier]) -> int:
    """Two threads are worth having, if a table that the mode reads for every block then fits local memory."""
    table = request.mode.table
    if table and table.read_for_each_block and table.name not in tiers and not request.workload.threads:
        demands, burst = contents_for(request, kernel).demands, longest_burst(request, kernel)
        for threads in (tuning.threads, 2):
            room = buffers_for(request, kernel.block_bytes, threads, burst).room
            if place(demands, tiers, room, request.switches)[table.name].tier == "local":
                return threads
    return tuning.threads


def _tiers(request: Request, tuning: Tuning, kernel: Algorithm) -> dict[str, TableTier]:
    """Where the kernel wants its tables, overridden by --tables."""
    given = asked_tiers(request, kernel)
    tiers: dict[str, TableTier] = dict.fromkeys(tuning.in_scratch, "scratch")
    if tuning.overflow and (request.workload.mes or 0) > _MES_THAT_SCRATCH_SERVES:
        tiers[tuning.overflow] = "sram"
    if tuning.local:
        tiers[tuning.local] = "local"
        if (tier := given.get(tuning.local, "local")) != "local":
            raise Conflict("tables", f"it needs {tuning.local} in local memory, not {TIER_NAMES[tier]}")
    return tiers | given


def _longest_burst_beside_keys(request: Request, kernel: Algorithm, threads: int) -> int:
    """Less than a block if a thread's registers cannot hold its round keys."""
    keys = contents_for(request, kernel).round_keys
    if request.form.stages or keys is None:  # a pipeline's rings need the same registers
        return 0
    few_flows = not request.spreads_flows and len(request.flows) <= 4 * len(request.team.workers)
    if threads <= 4 or few_flows:  # four contexts have room for the longest schedule
        return MAX_BURST
    return 4 * (_SPARE_WORDS - keys.entries)
