"""The classic rule: tables in the fastest tiers that hold them, and as much optimisation as fits."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from npemu.ciphers import Algorithm
from npemu.ciphers.algorithm import ROUND_KEYS
from npemu.ciphers.forms import FLOW
from npemu.plan.buffers import buffers_for
from npemu.plan.builder import fewest_contexts, keys_can_be_absolute
from npemu.plan.bursts import check_burst, possible_bursts
from npemu.plan.choices import Budget, Choices
from npemu.plan.contents import contents_for
from npemu.plan.extensions import with_cache
from npemu.plan.placement import Site, TableTier, place
from npemu.plan.refusals import Unassembled
from npemu.plan.request import Request
from npemu.plan.source import side_of
from npemu.plan.spelling import parse_tables
from npemu.plan.workload import DRAM_UNIT, MAX_THREADS

_SPARE_REGISTERS = {4: 64, 8: 32}  # by contexts: the most words of round keys that are worth a try


def classic_choices(request: Request, burst: int | None = None) -> Iterator[Choices]:
    kernel = request.algorithm
    burst, tiers = burst or usual_burst(request, kernel), asked_tiers(request, kernel)
    for threads in thread_counts(request, MAX_THREADS):
        yield from propose(request, kernel, threads, burst, tiers)


def thread_counts(request: Request, usual: int) -> list[int]:
    """A cipher and a tag together may need the registers of four contexts."""
    mac = request.mode.mac
    if request.workload.threads or not request.mode.authenticated or usual <= 4:
        return [request.workload.threads or usual]
    # Eight words of state and a working copy are half of a thread's 32 registers, which no cipher can spare.
    return [4] if mac and mac.digest_bytes >= 32 else [usual, 4]


def asked_sites(request: Request, kernel: Algorithm) -> dict[str, Site]:
    demands = contents_for(request, kernel).demands
    return parse_tables(request.workload.tables, demands, request.machine.sram.channels)


def asked_tiers(request: Request, kernel: Algorithm) -> dict[str, TableTier]:
    return {name: site.tier for name, site in asked_sites(request, kernel).items()}


def usual_burst(request: Request, kernel: Algorithm) -> int:
    asked, prefetch = request.workload.burst, request.workload.prefetch
    if asked is not None:
        check_burst(request, kernel, asked, prefetch)
        return asked
    sizes = possible_bursts(request, kernel, prefetch)
    if prefetch is not None and isinstance(request.mode.iblock, int):
        return sizes[-1]  # a whole Iblock, if the registers hold it
    return DRAM_UNIT if "burst" not in request.switches and DRAM_UNIT in sizes else kernel.block_bytes


def propose(
    request: Request,
    kernel: Algorithm,
    threads: int,
    burst: int,
    tiers: Mapping[str, TableTier],
    spread: Collection[str] = (),
    thread_keys: bool = False,
) -> Iterator[Choices]:
    """The rest of the choices, best first. Only the assembler can tell if registers are spare for keys."""
    buffers, contents = (
        buffers_for(request, kernel.block_bytes, threads, burst),
        contents_for(request, kernel),
    )
    sites = place(contents.demands, tiers, buffers.room, request.switches)
    sites |= {name: replace(sites[name], spread=True) for name in spread}
    for name, asked in asked_sites(request, kernel).items():
        if asked.channel is not None:
            sites[name] = replace(sites[name], channel=asked.channel, spread=False)
    prefetch = request.workload.prefetch
    if prefetch is None:
        # The smallest chunk can take less time than a read, and a lone thread has none to fill the gap.
        deep = buffers.most_threads == 1 and request.form is FLOW and buffers.chunk == DRAM_UNIT
        prefetch = ("async" in request.switches) * (2 if deep else 1)
    choices = Choices(
        kernel=kernel, threads=threads, burst=burst, prefetch=prefetch, switches=request.switches, sites=sites
    )
    contexts, keys = fewest_contexts(buffers, choices), contents.round_keys
    free_to_move = "place" in request.switches and ROUND_KEYS not in tiers
    if thread_keys:
        choices = replace(choices, thread_keys=True, contexts=contexts)
    elif keys and keys.entries <= _SPARE_REGISTERS[contexts] and free_to_move:
        absolute = replace(choices, sites=sites | {ROUND_KEYS: Site("registers")}, contexts=contexts)
        if keys_can_be_absolute(request, buffers, absolute):
            yield with_cache(request, buffers, contents.demands, absolute)
    yield with_cache(request, buffers, contents.demands, choices)


def spend_less(request: Request, choices: Choices, refusal: Unassembled) -> Choices | None:
    """The cheapest saving that may let the code fit, if any is left."""
    side = side_of(refusal.role)
    keys_absolute = any(site.tier == "registers" for site in choices.sites.values())
    if not refusal.only_too_large or (keys_absolute and side == "main"):
        return None
    budget, rounds = choices.budgets[side], request.mode.rounds or 64
    # A loop of at least two trips holds at most half the rounds, so each step halves the limit.
    if refusal.too_long and "unroll" in choices.switches and (unroll := min(budget.unroll, rounds) // 2):
        return replace(choices, budgets={**choices.budgets, side: replace(budget, unroll=unroll)})
    if not refusal.short_of_registers:
        return None
    buffers = buffers_for(request, choices.kernel.block_bytes, choices.threads, choices.burst)
    halved = replace(choices, contexts=4) if fewest_contexts(buffers, choices) < choices.contexts else None
    if side == "main" and halved:
        return halved
    if fewer := _fewer_registers(budget, choices):
        return replace(choices, budgets={**choices.budgets, side: fewer})
    # The two MEs of a pair number their contexts alike, so the partner's need changes both.
    return halved and replace(halved, budgets=dict.fromkeys(choices.budgets, Budget()))


def _fewer_registers(budget: Budget, choices: Choices) -> Budget | None:
    lookups = choices.sites.keys() - {ROUND_KEYS}
    if "preload" in choices.switches and lookups and budget.hold_bases:
        return replace(budget, hold_bases=False)
    if "preload" in choices.switches and budget.preloads:
        return replace(budget, preloads=next(count for count in (32, 8, 0) if count < budget.preloads))
    if "async" in choices.switches and lookups and budget.lookups > 1:
        return replace(budget, lookups=budget.lookups // 2)
    return None
