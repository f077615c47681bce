"""Where tables can be, how they are stored there, and the classic rule for placing them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Literal, NamedTuple

from npemu.ciphers.algorithm import ROUND_KEYS, Side
from npemu.plan.refusals import Conflict, NoRoom, Refusal, TablesDoNotFit
from npemu.plan.workload import DRAM_UNIT

TableTier = Literal["registers", "local", "scratch", "sram", "dram"]
TIERS: tuple[TableTier, ...] = ("local", "scratch", "sram", "dram")  # fastest first
Channel = int | Literal["all"] | None  # of SRAM. None leaves it to the layout, which deals them in turn.
SIDES: tuple[Side, ...] = ("main", "partner")
PAGE = 1024  # bytes that one sbox instruction can index, and that one line of its cache holds


class Demand(NamedTuple):
    """A table that needs a place. It is `private` if each work item has its own contents."""

    name: str
    entries: int
    entry_bytes: int
    private: bool
    rewritten: bool = False
    side: Side = "main"
    indexed: bool = True  # `lookup` reads it; other tables are read in runs, which padding would lengthen


@dataclass(frozen=True)
class Site:
    """What is chosen for one table."""

    tier: TableTier
    aligned: bool = False  # each entry is widened to what the tier moves
    cached: bool = False  # it is read through the S-box cache
    spread: bool = False  # each work item has a copy, though all could share one: SRAM's channels take turns
    channel: Channel = None

    def __str__(self) -> str:
        return self.tier if self.channel is None else f"{self.tier}:{self.channel}"


@dataclass(frozen=True)
class Placed:
    """A table at its site. Copies count per ME in registers and local memory, and per chip elsewhere."""

    table: str
    tier: TableTier
    bytes: int  # of one copy
    copies: int
    shared_by: Literal["chip", "ME", "thread", "flow"]  # who has a copy to itself
    packed: bool  # an entry is smaller than what the tier moves
    entries: int
    stride: int  # bytes from one entry to the next
    side: Side  # which ME of a pair reads it
    cached: bool
    channel: Channel

    @property
    def mirrored(self) -> bool:
        """Each SRAM channel has a copy at the same offset, and a thread's number picks its own."""
        return self.channel == "all" and self.copies > 1

    @property
    def private(self) -> bool:
        return self.shared_by in ("thread", "flow")

    @property
    def alignment(self) -> int:
        return PAGE if self.cached else 1

    def is_read_by(self, side: Side) -> bool:
        return self.side in (side, "both")


class Room(NamedTuple):
    """The bytes that each tier has for tables, and how many copies a private table needs there."""

    free: Mapping[TableTier, int]
    copies: Mapping[TableTier, int]
    channels: int  # of SRAM


def shape(demand: Demand, site: Site, room: Room) -> Placed:
    tier, unit = site.tier, DRAM_UNIT if site.tier == "dram" else 4
    stride = demand.entry_bytes
    if site.aligned and demand.indexed:
        stride = max(stride, 4 if site.cached else unit)  # the cache picks a word out of RDRAM's pair
    size, packed = -(-demand.entries * stride // unit) * unit, demand.indexed and stride < unit
    owner: Literal["chip", "ME", "thread", "flow"] = "ME" if tier in ("registers", "local") else "chip"
    copies, channel = room.channels if site.channel == "all" else 1, site.channel
    if (demand.private or site.spread) and tier != "registers":
        owner, copies = "thread" if tier in ("local", "scratch") else "flow", room.copies[tier]
        channel = None if channel == "all" else channel  # the flows' copies are dealt over them all anyway
    return Placed(
        demand.name,
        tier,
        size,
        copies,
        owner,
        packed,
        demand.entries,
        stride,
        demand.side,
        site.cached,
        channel,
    )


def shapes(demands: Sequence[Demand], sites: Mapping[str, Site], room: Room) -> tuple[Placed, ...]:
    return tuple(shape(demand, sites[demand.name], room) for demand in demands if demand.name in sites)


def shortage(demands: Sequence[Demand], sites: Mapping[str, Site], room: Room) -> Refusal | None:
    """Why the tables that have sites cannot all be there, if they cannot."""
    placement = [placed for placed in shapes(demands, sites, room) if placed.tier != "registers"]
    keys_local = any((placed.table, placed.tier) == (ROUND_KEYS, "local") for placed in placement)
    if keys_local and any(demand.rewritten for demand in demands):
        why = "K cannot be in local memory, as a table that is rewritten needs both of its pointers"
        return Conflict("tables", why)
    # Each ME of a pair has its own local memory, and shares the other tiers.
    for tier, side in product(TIERS, SIDES):
        there = [p for p in placement if p.tier == tier and (tier != "local" or p.is_read_by(side))]
        if (needed := sum(placed.bytes * placed.copies for placed in there)) > room.free[tier]:
            names = [p.table + (f" ({p.copies:,} copies)" if p.copies > 1 else "") for p in there]
            return NoRoom(names, needed, tier, room.free[tier])
    return None


def place(
    demands: Sequence[Demand], asked: Mapping[str, TableTier], room: Room, switches: frozenset[str]
) -> dict[str, Site]:
    """Put tables where they were asked for, and the rest in the fastest tier that has room."""
    placer = _Placer(demands, room, "align" in switches)
    for tier in TIERS:
        if cause := placer.put([demand.name for demand in demands if asked.get(demand.name) == tier], tier):
            raise TablesDoNotFit(cause, fix={"tables": _nearest_that_fits(demands, asked, room)})
    placer.put_the_rest(split="place" in switches)
    return placer.sites


class _Placer:
    def __init__(self, demands: Sequence[Demand], room: Room, align: bool) -> None:
        self.demands, self.room, self.align = demands, room, align
        self.sites: dict[str, Site] = {}

    def put(self, names: Iterable[str], tier: TableTier) -> Refusal | None:
        """Place them all, or say why not. A packed table in a fast tier beats an aligned one in a slow."""
        for aligned in dict.fromkeys((self.align, False)):
            sites = self.sites | dict.fromkeys(names, Site(tier, aligned))
            if not (refusal := shortage(self.demands, sites, self.room)):
                self.sites = sites
                break
        return refusal

    def put_the_rest(self, split: bool) -> None:
        left = [demand.name for demand in self.demands if demand.name not in self.sites]
        lookups = [name for name in left if name != ROUND_KEYS]
        for names in [[name] for name in lookups] if split else [lookups]:
            self._put_in_first(names, TIERS)
        if ROUND_KEYS in left:
            # Round keys would share scratch's arbiter with the look-ups; SRAM has its own.
            busy = any(site.tier == "scratch" for site in self.sites.values())
            self._put_in_first([ROUND_KEYS], ("local", "sram", "scratch", "dram") if busy else TIERS)

    def _put_in_first(self, names: Sequence[str], tiers: Sequence[TableTier]) -> None:
        for tier in tiers:
            refusal = self.put(names, tier)
            if refusal is None:
                return
        assert refusal is not None
        refusal.advice = "No other tier has room, so use fewer flows."
        raise refusal


def _nearest_that_fits(demands: Sequence[Demand], asked: Mapping[str, TableTier], room: Room) -> str:
    """As much of the request as fits, spelled for `--tables`. Packed, a table needs the least room."""
    placer = _Placer(demands, room, align=False)
    for demand in demands:
        if demand.name in asked:
            placer.put([demand.name], asked[demand.name])
    placer.put_the_rest(split=True)
    lookups = {site.tier for name, site in placer.sites.items() if name != ROUND_KEYS}
    if len(lookups) == 1 and ROUND_KEYS not in asked:
        return lookups.pop()
    return "+".join(f"{demand.name}={placer.sites[demand.name].tier}" for demand in demands)
