"""What the optional instructions mean for a plan: which tables go through the S-box cache, and #defines."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from npemu.ciphers.algorithm import ROUND_KEYS, Side
from npemu.plan.buffers import Buffers
from npemu.plan.choices import Choices
from npemu.plan.layout import Layout
from npemu.plan.memory import round_up
from npemu.plan.placement import PAGE, SIDES, Demand, Placed, Site, shapes
from npemu.plan.request import Request

_SWITCHES = ("stock_rotates", "rotate", "rotate_xor", "mulmod", "xbox")


def with_cache(request: Request, buffers: Buffers, demands: Sequence[Demand], choices: Choices) -> Choices:
    """The rule for the S-box cache.

    A miss stalls the whole ME, where an ordinary read only puts one thread to sleep. So the cache takes
    only tables that will stay in it: as many as its lines hold, in the algorithm's order.
    """
    extensions, sites = request.machine.extensions, choices.sites
    if not (extensions.sbox and extensions.sbox_cache):
        return choices
    left_out: dict[str, list[str]] = {}  # by reason
    for demand in demands:
        if demand.indexed and sites[demand.name].tier != "local":
            trial: Mapping[str, Site] = {**sites, demand.name: replace(sites[demand.name], cached=True)}
            placement = shapes(demands, trial, buffers.room)
            if reason := _objection(demand, placement, buffers, extensions.sbox_cache_tables):
                left_out.setdefault(reason, []).append(demand.name)
            else:
                sites = trial
    cached = [demand.name for demand in demands if sites[demand.name].cached]
    notes = [f"The S-box cache holds {', '.join(cached)}."] * bool(cached)
    notes += [f"The S-box cache does not hold {', '.join(names)}: {why}." for why, names in left_out.items()]
    return replace(choices, sites=sites, notes=(*choices.notes, *notes))


def _objection(demand: Demand, placement: Sequence[Placed], buffers: Buffers, lines: int) -> str | None:
    placed, threads = next(p for p in placement if p.table == demand.name), buffers.most_threads
    if demand.rewritten:
        return "every look-up in a table that is rewritten would miss"
    if placed.stride < 4:
        return "sbox cannot read packed bytes"
    if placed.mirrored:
        return "its threads read different copies"
    if placed.private and buffers.more_flows:
        return "each new flow would have to fill it again"
    if max(_lines(placement, side, threads) for side in SIDES) > lines:
        each = ", as each thread has its own copy" if placed.private and threads > 1 else ""
        return f"it has too few lines (extensions.sbox_cache_tables){each}"
    top = (capacity := buffers.space.capacity("scratch")) - buffers.room.free["scratch"]
    for other in placement:
        for _ in range(other.copies if other.tier == "scratch" else 0):
            top = round_up(top, other.alignment) + other.bytes
    return "scratch has no room to align it to 1 KB" if top > capacity else None


def _lines(placement: Sequence[Placed], side: Side, threads: int) -> int:
    cached = (placed for placed in placement if placed.cached and placed.is_read_by(side))
    return sum(round_up(placed.bytes, PAGE) // PAGE * (threads if placed.private else 1) for placed in cached)


def read_by_sbox(placed: Placed, layout: Layout, side: Side) -> bool:
    if placed.tier != "local" or placed.table == ROUND_KEYS:
        return placed.cached
    aligned = all(base % PAGE == 0 for base in layout.bases[side][placed.table])
    return layout.request.machine.extensions.sbox and placed.stride == 4 and aligned


def extension_defines(choices: Choices, layout: Layout, side: Side) -> dict[str, int]:
    """What microcode/lib needs to know of the machine's instructions."""
    defines = {f"HAS_{name.upper()}": getattr(layout.request.machine.extensions, name) for name in _SWITCHES}
    defines["_CACHE_USED"] = any(placed.cached for placed in layout.tables_of(side))
    rewritten = {table.name for table in choices.kernel.tables if table.scope == "flow"}
    for placed in layout.tables_of(side):
        defines[f"SBOX_{placed.table}"] = read_by_sbox(placed, layout, side)
        if read_by_sbox(placed, layout, side):
            first, *others = layout.bases[side][placed.table]
            defines[f"_PAGE_{placed.table}"] = -1 if others else first // PAGE
            defines[f"_STORED_{placed.table}"] = placed.table in rewritten
    return defines
