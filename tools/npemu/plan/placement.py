"""Which tier each table goes to."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, cast

from npemu.ciphers.algorithm import ROUND_KEYS, Side
from npemu.errors import UsageError
from npemu.plan.workload import DRAM_UNIT

TableTier = Literal["registers", "local", "scratch", "sram", "dram"]
TIERS: tuple[TableTier, ...] = ("local", "scratch", "sram", "dram")  # fastest first
SIDES: tuple[Side, ...] = ("main", "partner")
TIER_NAMES = {"local": "local memory", "scratch": "scratch", "sram": "SRAM", "dram": "RDRAM"}


@dataclass(frozen=True)
class Demand:
    """A table that needs a place. It is `private` if each flow has its own contents."""

    name: str
    entries: int
    entry_bytes: int
    private: bool
    rewritten: bool = False
    side: Side = "main"


@dataclass(frozen=True)
class Placed:
    """Where a table went. Copies are counted per ME in registers and local memory, and per chip elsewhere."""

    table: str
    tier: TableTier
    bytes: int  # of one copy
    copies: int
    shared_by: Literal["chip", "ME", "thread", "flow"]  # who has a copy to itself
    packed: bool  # an entry is smaller than what the tier moves
    entries: int
    stride: int  # bytes from one entry to the next
    side: Side = "main"  # which ME of a pair reads it
    cached: bool = False  # it is read through the S-box cache

    @property
    def private(self) -> bool:
        return self.shared_by in ("thread", "flow")

    def is_read_by(self, side: Side) -> bool:
        return self.side in (side, "both")


@dataclass(frozen=True)
class Room:
    """The bytes that each tier has for tables, and how many copies a private table needs there."""

    free: Mapping[TableTier, int]
    copies: Mapping[TableTier, int]


def parse_tables(text: str, demands: Sequence[Demand]) -> dict[str, TableTier]:
    """The tables that `--tables` gives a tier. A tier alone stands for all the look-up tables."""
    names = {demand.name.lower(): demand.name for demand in demands}
    default, named = "auto", {}
    for term in text.split("+"):
        name, equals, tier = (part.strip() for part in term.rpartition("="))
        if tier.lower() not in ("auto", *TIERS):
            raise UsageError(
                f"--tables {text}: {tier!r} is not a tier. Use auto, {', '.join(TIERS)}, "
                "alone or by table, as in T0=local+K=sram."
            )
        if not equals:
            default = tier.lower()
        elif name in names.values() or name.lower() in names:
            named[name if name in names.values() else names[name.lower()]] = tier.lower()
        else:
            known = f"its tables are {', '.join(names.values())}" if names else "it has no tables"
            raise UsageError(f"--tables {text}: this algorithm has no table {name!r}; {known}")
    chosen = {demand.name: default for demand in demands if demand.name != ROUND_KEYS} | named
    return {name: cast(TableTier, tier) for name, tier in chosen.items() if tier != "auto"}


def place(
    demands: Sequence[Demand], asked: Mapping[str, TableTier], room: Room, switches: frozenset[str]
) -> tuple[Placed, ...]:
    """Put tables where they were asked for, and the rest in the fastest tier that has room."""
    placer = _Placer(demands, room, "align" in switches)
    for tier in TIERS:
        group = [demand for demand in demands if asked.get(demand.name) == tier]
        if not placer.put(group, tier):
            advice = _advice(demands, asked, room, placer.align)
            raise UsageError(f"--tables: {placer.shortage(group, tier)}. {advice}")
    placer.put_the_rest(split="place" in switches)
    return placer.result()


def in_registers(keys: Placed) -> Placed:
    return Placed(keys.table, "registers", keys.bytes, 1, "ME", False, keys.entries, keys.stride)


class _Placer:
    def __init__(self, demands: Sequence[Demand], room: Room, align: bool) -> None:
        self.demands, self.room, self.align = demands, room, align
        self.room_used: Counter[tuple[TableTier, Side]] = Counter()
        self.placed: dict[str, Placed] = {}

    def result(self) -> tuple[Placed, ...]:
        return tuple(self.placed[demand.name] for demand in self.demands)

    def put(self, group: Sequence[Demand], tier: TableTier) -> bool:
        """Place a group whole, if it fits. A packed table in a fast tier beats an aligned one in a slow."""
        if any(self._pointer_taken(demand, tier) for demand in group):
            return False
        for aligned in dict.fromkeys((self.align, False)):
            shapes = [self._shape(demand, tier, aligned) for demand in group]
            needs = _needs(shapes)
            if all(size <= self._free(*place) for place, size in needs.items()):
                self.room_used += needs
                self.placed |= {shape.table: shape for shape in shapes}
                return True
        return False

    def put_the_rest(self, split: bool) -> None:
        left = [demand for demand in self.demands if demand.name not in self.placed]
        lookups = [demand for demand in left if demand.name != ROUND_KEYS]
        for group in [[demand] for demand in lookups] if split else [lookups]:
            self._put_in_first(group, TIERS)
        # Round keys would share scratch's arbiter with the look-ups; SRAM has its own.
        busy = any(placed.tier == "scratch" for placed in self.placed.values())
        tiers: Sequence[TableTier] = ("local", "sram", "scratch", "dram") if busy else TIERS
        self._put_in_first([demand for demand in left if demand.name == ROUND_KEYS], tiers)

    def shortage(self, group: Sequence[Demand], tier: TableTier) -> str:
        if any(self._pointer_taken(demand, tier) for demand in group):
            return "K cannot be in local memory, as a table that is rewritten needs both of its pointers"
        shapes = [self._shape(demand, tier, False) for demand in group]
        (_, side), size = max(_needs(shapes).items(), key=lambda need: need[1] - self._free(*need[0]))
        shapes = [shape for shape in shapes if (tier, side) in _needs([shape])]
        names = ", ".join(s.table + (f" ({s.copies:,} copies)" if s.copies > 1 else "") for s in shapes)
        verb = "needs" if len(shapes) == 1 else "need"
        return f"{names} {verb} {size:,} B of {TIER_NAMES[tier]}, and {self._free(tier, side):,} B are free"

    def _free(self, tier: TableTier, side: Side) -> int:
        return self.room.free[tier] - self.room_used[tier, side]

    def _put_in_first(self, group: Sequence[Demand], tiers: Sequence[TableTier]) -> None:
        if not any(self.put(group, tier) for tier in tiers):
            raise UsageError(f"no tier has room: {self.shortage(group, tiers[-1])}. Use fewer flows.")

    def _pointer_taken(self, demand: Demand, tier: TableTier) -> bool:
        return (demand.name, tier) == (ROUND_KEYS, "local") and any(d.rewritten for d in self.demands)

    def _shape(self, demand: Demand, tier: TableTier, aligned: bool) -> Placed:
        unit = DRAM_UNIT if tier == "dram" else 4
        # Round keys are read in runs, which padding between them would only lengthen.
        indexed = demand.name != ROUND_KEYS
        stride = unit if aligned and indexed else demand.entry_bytes
        size = -(-demand.entries * stride // unit) * unit
        packed = indexed and stride < unit
        if not demand.private:
            return Placed(
                demand.name,
                tier,
                size,
                1,
                "ME" if tier == "local" else "chip",
                packed,
                demand.entries,
                stride,
                demand.side,
            )
        owner: Literal["thread", "flow"] = "thread" if tier in ("local", "scratch") else "flow"
        return Placed(demand.name, tier, size, self.room.copies[tier], owner, packed, demand.entries, stride)


def _needs(shapes: Iterable[Placed]) -> Counter[tuple[TableTier, Side]]:
    """Bytes by memory. Each ME of a pair has its own local memory, and shares the other tiers."""
    needs: Counter[tuple[TableTier, Side]] = Counter()
    for shape in shapes:
        for side in filter(shape.is_read_by, SIDES) if shape.tier == "local" else SIDES[:1]:
            needs[shape.tier, side] += shape.bytes * shape.copies
    return needs


def _advice(demands: Sequence[Demand], asked: Mapping[str, TableTier], room: Room, align: bool) -> str:
    """A placement that keeps as much of the request as fits. Packed, a table needs the least room."""
    placer = _Placer(demands, room, align=False)
    for demand in demands:
        if demand.name in asked:
            placer.put([demand], asked[demand.name])
    placer.put_the_rest(split=True)
    placement = placer.result()
    lookups = Counter(placed.tier for placed in placement if placed.table != ROUND_KEYS)
    if len(lookups) == 1 and ROUND_KEYS not in asked:
        return f"This fits: --tables {next(iter(lookups))}"
    return "This fits: --tables " + "+".join(f"{placed.table}={placed.tier}" for placed in placement)
