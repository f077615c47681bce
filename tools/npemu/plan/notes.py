"""What to tell the user about a plan: idle threads, options that did nothing, limits that were met."""

from collections.abc import Iterator

from npemu.ciphers.algorithm import ROUND_KEYS
from npemu.plan.choices import Budget, Choices
from npemu.plan.layout import Layout
from npemu.plan.placement import TIERS
from npemu.plan.refusals import TIER_NAMES
from npemu.plan.workload import MAX_THREADS


def notes(choices: Choices, layout: Layout) -> tuple[str, ...]:
    limits = _limits(choices.budgets["main"])
    return (*_threads(choices, layout), *_options(layout), *_tables(choices, layout), *choices.notes, *limits)


def _threads(choices: Choices, layout: Layout) -> Iterator[str]:
    request, buffers = layout.request, layout.buffers
    offered, used, count = (
        len(request.team.workers) * choices.threads,
        len(buffers.queues),
        len(request.flows),
    )
    if (
        request.workload.threads is None
        and request.workload.kernel == "classic"
        and choices.threads < MAX_THREADS
    ):
        yield f"Registers ran short, so an ME runs {choices.threads} threads."
    if used == offered:
        return
    unit = "flow"
    if request.spreads_flows:
        unit, count = "chain" if request.mode.interleaved else "burst", len(buffers.items)
    cause = f"there is only 1 {unit}" if count == 1 else f"there are only {count} {unit}s"
    if unit == "chain" and count < len(request.flows) * request.mode.chains:
        cause = f"the input fills only {count}"
    if count >= offered:
        cause = f"long {unit}s have MEs to themselves"
    worker = "thread pair" if request.form.paired else "worker thread" if request.form.stages else "thread"
    yield f"{offered - used} of {offered} {worker}s went unused: a {unit} runs on one {worker}, and {cause}."


def _options(layout: Layout) -> Iterator[str]:
    workload, mode, flow = layout.request.workload, layout.request.mode, layout.request.flows[0]
    if workload.inputs is not None:
        missing = ["--key"] * (workload.key is None and workload.keys is not None)
        missing += ["--iv"] * (workload.iv is None and bool(flow.iv))
        if missing:
            them = "them" if len(missing) > 1 else "it"
            yield f"No {' or '.join(missing)} was given, so --seed {workload.seed} chose {them}."
        if mode.mac and workload.mac_key is None:
            yield "No --mac-key was given, so it was made from the key."
    if workload.iv is not None and not mode.uses_iv:
        yield f"{str(mode.name).upper()} has no IV, so --iv was ignored."


def _tables(choices: Choices, layout: Layout) -> Iterator[str]:
    terms = layout.request.workload.tables.split("+")
    if not choices.sites.keys() - {ROUND_KEYS} and any(
        term.partition(":")[0].strip().lower() in TIERS for term in terms
    ):
        advice = "; its round keys move with --tables K=TIER" if layout.placement else ""
        yield f"{choices.kernel.name} has no look-up tables for --tables to move{advice}."
    packed = [placed for placed in layout.placement if placed.packed and not placed.cached]
    if packed and "align" in choices.switches:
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
