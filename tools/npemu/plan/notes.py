"""What to tell the user about a plan: idle threads, switches that did nothing, limits that were met."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from npemu.ciphers.algorithm import ROUND_KEYS
from npemu.errors import AssemblyError
from npemu.plan.code import Kernel
from npemu.plan.parallel import carrying_threads
from npemu.plan.placement import SIDES, TIER_NAMES, TIERS
from npemu.plan.settings import Budget, base_needs_loading
from npemu.plan.workload import DRAM_UNIT, SWITCHES


def idle_switches(kernel: Kernel, budget: Budget, placing: frozenset[str]) -> tuple[str, ...]:
    """The switches that `--opt` names and that leave the code as it is. Those in `placing` moved tables."""
    placement, workload = kernel.layout.placement, kernel.workload
    named = [name for name in SWITCHES if name in workload.switches and name in workload.opt.lower()]
    if not named:
        return ()
    acting = {"async", *placing, *_switches_of_rounds(kernel, budget)}
    keys_in_memory = any(p.table == ROUND_KEYS and p.tier in TIERS[1:] for p in placement)
    if keys_in_memory or (workload.burst or 0) > DRAM_UNIT:
        acting.add("burst")
    tables = ((placed, side) for side in SIDES for placed in kernel.layout.tables_of(side))
    if budget.hold_bases and any(base_needs_loading(placed, kernel.layout, side) for placed, side in tables):
        acting.add("preload")
    return tuple(switch for switch in named if switch not in acting)


def notes(kernel: Kernel, budget: Budget, idle: Sequence[str]) -> tuple[str, ...]:
    cache = kernel.layout.sbox.notes(kernel.layout.placement)
    return (*_threads(kernel), *_options(kernel), *_switches(kernel, idle), *cache, *_limits(budget))


def _switches_of_rounds(kernel: Kernel, budget: Budget) -> Sequence[str]:
    """An algorithm that does not list them is assembled without each, to see."""
    if kernel.algorithm.switches is not None:
        return kernel.algorithm.switches
    words = kernel.assemble(budget).words

    def acts(switch: str) -> bool:
        without = replace(kernel.workload, opt=f"{kernel.workload.opt}-{switch}")
        try:
            return replace(kernel, workload=without).assemble(budget).words != words
        except AssemblyError:
            return True

    return [
        name for name in ("reduce", "preload", "unroll") if name in kernel.workload.switches and acts(name)
    ]


def _threads(kernel: Kernel) -> Iterator[str]:
    workload, layout = kernel.workload, kernel.layout
    offered, used, count = carrying_threads(workload), len(layout.queues), len(layout.flows)
    if used == offered:
        return
    unit = "flow"
    if workload.spreads_flows:
        unit, count = "chain" if workload.mode == "icbc" else "burst", len(layout.strands)
    cause = f"there is only 1 {unit}" if count == 1 else f"there are only {count} {unit}s"
    if unit == "chain" and count < len(layout.flows) * (workload.chains or 0):
        cause = f"the input fills only {count}"
    if count >= offered:
        cause = f"long {unit}s have MEs to themselves"
    carrier = "thread pair" if layout.team.partners else "worker thread" if layout.rings else "thread"
    unused = f"{offered - used} of {offered} {carrier}s went unused"
    yield f"{unused}: a {unit} runs on one {carrier}, and {cause}."


def _options(kernel: Kernel) -> Iterator[str]:
    algorithm, workload = kernel.algorithm, kernel.workload
    if workload.inputs is not None:
        missing = ["--key"] * (workload.key is None and algorithm.kind != "hash")
        missing += ["--iv"] * (workload.iv is None and bool(kernel.layout.flows[0].iv))
        if missing:
            them = "them" if len(missing) > 1 else "it"
            yield f"No {' or '.join(missing)} was given, so --seed {workload.seed} chose {them}."
    if workload.mode == "ecb" and workload.iv is not None:
        yield "ECB has no IV, so --iv was ignored."
    if not algorithm.tables and any(term.strip().lower() in TIERS for term in workload.tables.split("+")):
        advice = "; its round keys move with --tables K=TIER" if kernel.layout.placement else ""
        yield f"{algorithm.name} has no look-up tables for --tables to move{advice}."


def _switches(kernel: Kernel, idle: Sequence[str]) -> Iterator[str]:
    if idle:
        yield f"Nothing to act on in this run of {kernel.algorithm.name}: {', '.join(idle)}."
    packed = [placed for placed in kernel.layout.placement if placed.packed and not placed.cached]
    if packed and "align" in kernel.workload.switches:
        names = ", ".join(placed.table for placed in packed)
        yield f"{names} stayed packed: aligned, it does not fit in {TIER_NAMES[packed[0].tier]}."


def _limits(budget: Budget) -> Iterator[str]:
    whole = Budget()
    if budget.unroll < whole.unroll:
        copies = f"{budget.unroll} copies" if budget.unroll > 1 else "one copy"
        yield f"Unrolling stopped at {copies} of a round: more overflow the control store."
    if budget.preloads < whole.preloads or not budget.hold_bases:
        yield "Registers ran short, so not every constant is preloaded."
    if budget.lookups < whole.lookups:
        yield f"Registers ran short, so look-ups overlap at most {budget.lookups} at a time."
