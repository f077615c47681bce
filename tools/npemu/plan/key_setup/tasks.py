"""Which thread builds and copies which schedule, as the tasks that lib/setup/prologue.uc reads."""

import struct
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import cycle
from typing import NamedTuple, cast

from npemu.asm import Image
from npemu.emulator.job import Load, Space
from npemu.plan.key_setup.areas import Areas, CopyForm, runs_of
from npemu.plan.layout import Layout, TableCopy
from npemu.plan.memory import round_up
from npemu.plan.placement import Placed
from npemu.plan.work import Thread

_TASK_REGISTERS = ("_raw_key", "_work", "_copies", "_task", "_part", "_last_context")


class _Target(NamedTuple):
    """One copy of a table, which the chip has to fill. Only its own ME can reach some."""

    placed: Placed
    key: bytes
    tier: str
    address: int
    me: int | None


class _Copy(NamedTuple):
    offset: int  # in the work area
    address: int
    trips: int
    form: CopyForm

    def part(self, first: int, trips: int) -> "_Copy":
        entries = first * self.form.entries
        return _Copy(self.offset + 4 * entries, self.address + self.form.stride * entries, trips, self.form)


@dataclass
class _Task:
    key: bytes | None
    work: int
    part: int = 0
    copies: list[_Copy] = field(default_factory=list)


@dataclass(frozen=True)
class ChipSetup:
    """The loads that make the chip build the schedules, and what the host would have loaded instead."""

    loads: tuple[Load, ...] = field(repr=False)
    expected: tuple[tuple[str, Load], ...] = field(repr=False)  # with the table's name
    schedules: int
    builders: int  # threads
    most_words: int  # that the threads of one ME build or copy


def assign_tasks(
    areas: Areas,
    layout: Layout,
    image: Image,
    keyed: Sequence[tuple[TableCopy, Load]],
    registers: Sequence[Load],
) -> ChipSetup:
    """The host would have made the loads of `keyed` and `registers`. The chip has to make them instead."""
    targets = [
        _Target(copy.placed, copy.key, copy.space, copy.address, copy.me if copy.space == "local" else None)
        for copy, _ in keyed
    ]
    expected = [(copy.placed.table, load) for copy, load in keyed]
    for keys in (placed for placed in areas.keyed if placed.tier == "registers"):
        key_of = {item.me: item.key for item in layout.buffers.items}
        targets += [_Target(keys, key, "registers", 0, me) for me, key in key_of.items()]
        expected += [(keys.table, load) for load in registers]

    # Thread 0 of every ME comes first, so that work spreads over the MEs.
    threads = sorted(layout.buffers.queues, key=lambda thread: thread[::-1])
    tasks = (_share_one if areas.one_schedule else _deal_several)(areas, threads, targets)
    built = Counter(thread for thread, queue in tasks.items() for task in queue if task.key is not None)
    busiest = max(Counter(me for (me, _), queue in tasks.items() for _ in queue).values())
    return ChipSetup(
        loads=(*areas.constants.values(), *_Writer(areas, layout, image).loads(tasks)),
        expected=tuple(expected),
        schedules=1 if areas.one_schedule else built.total(),
        builders=len(built),
        most_words=areas.work_words * busiest + max(len(targets) * areas.one_schedule, 1) * areas.work_words,
    )


def _copies(areas: Areas, targets: Iterable[_Target]) -> Iterator[_Copy]:
    for target in targets:
        offset, address = areas.offsets[target.placed.table], target.address
        for form, trips in runs_of(target.placed, target.tier):
            yield _Copy(offset, address, trips, form)
            offset += 4 * form.entries * trips
            address += form.stride * form.entries * trips


def _share_one(
    areas: Areas, threads: Sequence[Thread], targets: Sequence[_Target]
) -> dict[Thread, list[_Task]]:
    """The first threads build. Then all copy: to their own ME's tiers, and to the chip's."""
    tasks = {thread: _Task(None, areas.work[0]) for thread in threads}
    for part, thread in enumerate(threads[: areas.parts]):
        tasks[thread] = _Task(targets[0].key, areas.work[0], part)
    for me in dict.fromkeys(target.me for target in targets):
        able = threads[::-1] if me is None else [thread for thread in threads if thread[0] == me]
        copies = list(_copies(areas, (target for target in targets if target.me == me)))
        for rank, copy in _split_evenly(copies, len(able)):
            tasks[able[rank]].copies.append(copy)
    return {thread: [task] for thread, task in tasks.items()}


def _split_evenly(copies: Sequence[_Copy], ways: int) -> Iterator[tuple[int, _Copy]]:
    share, given = -(-sum(copy.trips for copy in copies) // ways), 0
    for copy in copies:
        first = 0
        while first < copy.trips:
            trips = min(copy.trips - first, share - given % share)
            yield given // share, copy.part(first, trips)
            first, given = first + trips, given + trips


def _deal_several(
    areas: Areas, threads: Sequence[Thread], targets: Sequence[_Target]
) -> dict[Thread, list[_Task]]:
    """Threads take the schedules in turn. One with a table in an ME's own tiers is built on that ME."""
    schedules: dict[tuple[bytes, int], list[_Target]] = defaultdict(list)
    seen: Counter[tuple[bytes, str]] = Counter()
    for target in targets:  # flows that happen to have the same key still get a schedule each
        schedules[target.key, seen[target.key, target.placed.table]].append(target)
        seen[target.key, target.placed.table] += 1

    work = dict(zip(threads, areas.work, strict=True))
    turns: dict[int | None, Iterator[Thread]] = {None: cycle(threads)}
    turns |= {me: cycle([thread for thread in threads if thread[0] == me]) for me, _ in threads}
    tasks: dict[Thread, list[_Task]] = {thread: [] for thread in threads}
    for (key, _), group in schedules.items():
        mes: list[int | None] = list(dict.fromkeys(t.me for t in group if t.me is not None))
        for rank, me in enumerate(mes or [None]):
            mine = [t for t in group if t.me == me or (t.me is None and rank == 0)]
            thread = next(turns[me])
            tasks[thread].append(_Task(key, work[thread], copies=list(_copies(areas, mine))))
    return {thread: queue or [_Task(None, work[thread])] for thread, queue in tasks.items()}


class _Writer:
    """Puts tasks in SRAM as linked lists, each thread's on the channel whose turn it is."""

    def __init__(self, areas: Areas, layout: Layout, image: Image) -> None:
        self._areas, self._layout, self._step = areas, layout, 8 // image.contexts
        self._registers = [symbol for symbol in image.registers_at(0) if symbol.name in _TASK_REGISTERS]
        self._loads: list[Load] = []

    def loads(self, tasks: Mapping[Thread, Sequence[_Task]]) -> list[Load]:
        for turn, ((me, thread), (first, *later)) in enumerate(tasks.items()):
            following = 0
            for task in reversed(later):
                following = self._put(_words(*self._fields(task, turn), following), turn)
            last_context = (self._layout.buffers.threads[me] - 1) * self._step
            values = (*self._fields(first, turn), following, first.part, last_context)
            for symbol in self._registers:
                word = _words(values[_TASK_REGISTERS.index(symbol.name)])
                self._loads.append(
                    Load(cast(Space, symbol.space), 4 * symbol.cell(thread * self._step), word, me)
                )
        return self._loads

    def _fields(self, task: _Task, turn: int) -> tuple[int, int, int]:
        copies = 0
        for copy in reversed(task.copies):
            form = self._areas.forms.index(copy.form)
            copies = self._put(_words(task.work + copy.offset, copy.address, copy.trips, form, copies), turn)
        return 0 if task.key is None else self._put(task.key, turn), task.work, copies

    def _put(self, data: bytes, turn: int) -> int:
        address = self._layout.space.take("setup-orders", "sram", round_up(len(data), 4), turn)
        self._loads.append(Load("sram", address, data))
        return address


def _words(*values: int) -> bytes:
    return struct.pack(f">{len(values)}I", *values)
