"""Turning the host's loads of a schedule into orders for the threads, which lib/setup/prologue.uc reads."""

import struct
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import cycle
from typing import cast

from npemu.asm import Image
from npemu.emulator.job import Load, Space
from npemu.plan.contents import Contents
from npemu.plan.key_setup.areas import Areas, Form, is_keyed, runs_of
from npemu.plan.layout import Layout
from npemu.plan.memory import round_up
from npemu.plan.placement import Placed

Seat = tuple[int, int]  # ME and thread
_ORDER_REGISTERS = ("_raw_key", "_work", "_copies", "_order", "_part", "_last_context")


class _Keyed(bytes):
    """A table's bytes, which remember the key that made them."""

    placed: Placed
    key: bytes


class MarkedContents(Contents):
    """Marks what depends on the key, so that it can be found again among a job's loads."""

    def stored(self, placed: Placed, key: bytes | None = None) -> bytes:
        data = super().stored(placed, key)
        if not is_keyed(self._algorithm, placed.table):
            return data
        marked = _Keyed(data)
        marked.placed, marked.key = placed, key or self._first_key
        return marked


@dataclass(frozen=True)
class _Target:
    """One copy of a table, which the chip has to fill. Only its own ME can reach some."""

    placed: Placed
    key: bytes
    tier: str
    address: int
    me: int | None


@dataclass(frozen=True)
class _Copy:
    offset: int  # in the work area
    address: int
    trips: int
    form: Form

    def part(self, first: int, trips: int) -> "_Copy":
        entries = first * self.form.entries
        return _Copy(self.offset + 4 * entries, self.address + self.form.stride * entries, trips, self.form)


@dataclass
class _Order:
    key: bytes | None
    work: int
    part: int = 0
    copies: list[_Copy] = field(default_factory=list)


@dataclass(frozen=True)
class Orders:
    """The loads of a job whose schedules the chip builds, and what the host would have loaded instead."""

    loads: tuple[Load, ...] = field(repr=False)
    expected: tuple[tuple[str, Load], ...] = field(repr=False)  # with the table's name
    schedules: int
    builders: int  # threads
    most_words: int  # that the threads of one ME build or copy


def give_orders(
    areas: Areas, layout: Layout, image: Image, loads: Sequence[Load], registers: Sequence[Load]
) -> Orders:
    """`loads` and `registers` are what the host would load, made with `MarkedContents`."""
    keyed = [(load.data, load) for load in loads if isinstance(load.data, _Keyed)]
    targets = [
        _Target(data.placed, data.key, load.space, load.address, load.me if load.space == "local" else None)
        for data, load in keyed
    ]
    expected = [(data.placed.table, load) for data, load in keyed]
    for keys in (placed for placed in areas.keyed if placed.tier == "registers"):
        key_of = {strand.me: strand.key for strand in layout.strands}
        targets += [_Target(keys, key, "registers", 0, me) for me, key in key_of.items()]
        expected += [(keys.table, load) for load in registers]

    # Thread 0 of every ME comes first, so that work spreads over the MEs.
    seats = sorted(((me, t) for me, count in layout.threads.items() for t in range(count)), key=_by_thread)
    orders = (_share_one if areas.one_schedule else _deal_several)(areas, seats, targets)
    built = Counter(seat for seat, queue in orders.items() for order in queue if order.key is not None)
    kept = [load for load in loads if not isinstance(load.data, _Keyed)]
    busiest = max(Counter(me for (me, _), queue in orders.items() for _ in queue).values())
    return Orders(
        loads=(*kept, *areas.constants.values(), *_Writer(areas, layout, image).loads(orders)),
        expected=tuple(expected),
        schedules=1 if areas.one_schedule else built.total(),
        builders=len(built),
        most_words=areas.work_words * busiest + max(len(targets) * areas.one_schedule, 1) * areas.work_words,
    )


def _by_thread(seat: Seat) -> Seat:
    return seat[1], seat[0]


def _copies(areas: Areas, targets: Iterable[_Target]) -> Iterator[_Copy]:
    for target in targets:
        offset, address = areas.offsets[target.placed.table], target.address
        for form, trips in runs_of(target.placed, target.tier):
            yield _Copy(offset, address, trips, form)
            offset += 4 * form.entries * trips
            address += form.stride * form.entries * trips


def _share_one(areas: Areas, seats: Sequence[Seat], targets: Sequence[_Target]) -> dict[Seat, list[_Order]]:
    """The first threads build. Then all copy: to their own ME's tiers, and to the chip's."""
    orders = {seat: _Order(None, areas.work[0]) for seat in seats}
    for part, seat in enumerate(seats[: areas.parts]):
        orders[seat] = _Order(targets[0].key, areas.work[0], part)
    for me in dict.fromkeys(target.me for target in targets):
        able = seats[::-1] if me is None else [seat for seat in seats if seat[0] == me]
        copies = list(_copies(areas, (target for target in targets if target.me == me)))
        for rank, copy in _split_evenly(copies, len(able)):
            orders[able[rank]].copies.append(copy)
    return {seat: [order] for seat, order in orders.items()}


def _split_evenly(copies: Sequence[_Copy], ways: int) -> Iterator[tuple[int, _Copy]]:
    share, given = -(-sum(copy.trips for copy in copies) // ways), 0
    for copy in copies:
        first = 0
        while first < copy.trips:
            trips = min(copy.trips - first, share - given % share)
            yield given // share, copy.part(first, trips)
            first, given = first + trips, given + trips


def _deal_several(
    areas: Areas, seats: Sequence[Seat], targets: Sequence[_Target]
) -> dict[Seat, list[_Order]]:
    """Threads take the schedules in turn. One with a table in an ME's own tiers is built on that ME."""
    schedules: dict[tuple[bytes, int], list[_Target]] = defaultdict(list)
    seen: Counter[tuple[bytes, str]] = Counter()
    for target in targets:  # flows that happen to have the same key still get a schedule each
        schedules[target.key, seen[target.key, target.placed.table]].append(target)
        seen[target.key, target.placed.table] += 1

    work = dict(zip(seats, areas.work, strict=True))
    turns: dict[int | None, Iterator[Seat]] = {None: cycle(seats)}
    turns |= {me: cycle([seat for seat in seats if seat[0] == me]) for me, _ in seats}
    orders: dict[Seat, list[_Order]] = {seat: [] for seat in seats}
    for (key, _), group in schedules.items():
        mes: list[int | None] = list(dict.fromkeys(t.me for t in group if t.me is not None))
        for rank, me in enumerate(mes or [None]):
            mine = [t for t in group if t.me == me or (t.me is None and rank == 0)]
            seat = next(turns[me])
            orders[seat].append(_Order(key, work[seat], copies=list(_copies(areas, mine))))
    return {seat: queue or [_Order(None, work[seat])] for seat, queue in orders.items()}


class _Writer:
    """Puts orders in SRAM as linked lists, each thread's on the channel whose turn it is."""

    def __init__(self, areas: Areas, layout: Layout, image: Image) -> None:
        self._areas, self._layout, self._step = areas, layout, 8 // image.contexts
        self._registers = [symbol for symbol in image.registers_at(0) if symbol.name in _ORDER_REGISTERS]
        self._loads: list[Load] = []

    def loads(self, orders: Mapping[Seat, Sequence[_Order]]) -> list[Load]:
        for turn, ((me, thread), (first, *later)) in enumerate(orders.items()):
            following = 0
            for order in reversed(later):
                following = self._put(_words(*self._fields(order, turn), following), turn)
            last_context = (self._layout.threads[me] - 1) * self._step
            values = (*self._fields(first, turn), following, first.part, last_context)
            for symbol in self._registers:
                word = _words(values[_ORDER_REGISTERS.index(symbol.name)])
                self._loads.append(
                    Load(cast(Space, symbol.space), 4 * symbol.cell(thread * self._step), word, me)
                )
        return self._loads

    def _fields(self, order: _Order, turn: int) -> tuple[int, int, int]:
        copies = 0
        for copy in reversed(order.copies):
            form = self._areas.forms.index(copy.form)
            copies = self._put(_words(order.work + copy.offset, copy.address, copy.trips, form, copies), turn)
        return 0 if order.key is None else self._put(order.key, turn), order.work, copies

    def _put(self, data: bytes, turn: int) -> int:
        address = self._layout.space.take("setup-orders", "sram", round_up(len(data), 4), turn)
        self._loads.append(Load("sram", address, data))
        return address


def _words(*values: int) -> bytes:
    return struct.pack(f">{len(values)}I", *values)
