"""Ordering each block, so that delays are filled with work and independent reads are in flight together.

The order stays as it is until an instruction would have to wait. Then the first later one that can run does.
Only when none can does the thread sleep, on all the reads that it has started.
"""

from bisect import insort
from collections import Counter, defaultdict
from dataclasses import replace

from npemu.compiler.back.code import (
    NEIGHBOURS,
    Block,
    Code,
    Fetched,
    Instr,
    Line,
    Pointed,
    Reading,
    Reg,
    collide,
)
from npemu.compiler.back.liveness import live_out, ours
from npemu.compiler.back.references import LONGEST_BURST
from npemu.compiler.setting import Setting

_WINDOW = 96  # instructions past the oldest that waits
_SPARE_REGISTERS = 3  # left for the two banks not being equally full


def schedule(code: Code, setting: Setting) -> Code:
    leaving = live_out(code)
    return code.rewritten(lambda block: _Scheduler(block, leaving[block], setting).run())


def delays_of(instr: Instr, setting: Setting) -> tuple[list[object], dict[object, int]]:
    """What it uses that lands late; and what it writes that does, with the length of the delay."""
    used: list[object] = [each.pointer for each in instr.operands if isinstance(each, Pointed)]
    used += [reg for reg in instr.reads if reg.bank == NEIGHBOURS]
    written: dict[object, int] = {
        reg: setting.neighbour_delay for reg in instr.writes if reg.bank == NEIGHBOURS
    }
    if instr.role == "point":
        written[instr.detail] = setting.pointer_delay
    return used, written


def _reading(instr: Instr) -> Reading | None:
    return next((each.reading for each in instr.operands if isinstance(each, Fetched)), None)


def _predecessors(instrs: list[Instr]) -> list[set[int]]:
    """For each instruction, those that must come before it."""
    writer: dict[object, int] = {}
    readers: dict[object, list[int]] = defaultdict(list)
    accesses: list[int] = []
    fence, found = -1, []
    for at, instr in enumerate(instrs):
        reads: list[object] = [*instr.reads]
        writes: list[object] = [*instr.writes]
        for pointed in (each for each in instr.operands if isinstance(each, Pointed)):
            (writes if pointed.suffix in ("++", "--") else reads).append(pointed.pointer)
        if instr.role == "point":
            writes.append(instr.detail)
        if reading := _reading(
            instr
        ):  # reads start in order, so a later one never takes an earlier one's room
            reads.append(reading)
            writes += [reading, ("reads", reading.burst)] * (instr.role == "read")
        before = {writer[each] for each in reads + writes if each in writer} | {fence}
        before.update(reader for each in writes for reader in readers.pop(each, ()))
        if access := instr.access:
            before.update(other for other in accesses if collide(instrs[other].access or access, access))
            accesses.append(at)
        if instr.is_fence:
            before.update(range(fence + 1, at))
            fence, accesses = at, []
        for each in reads:
            readers[each].append(at)
        writer.update(dict.fromkeys(writes, at))
        found.append(before - {-1, at})
    return found


class _Scheduler:
    def __init__(self, block: Block, leaving: set[Reg], setting: Setting) -> None:
        self.instrs, self.setting = block.instrs, setting
        self.readings = [*map(_reading, self.instrs)]
        self.delays = [delays_of(instr, setting) for instr in self.instrs]
        self.out: list[Instr] = []
        self.time = 0
        self.lands: dict[object, int] = {}
        self.in_flight: list[Reading] = []
        self.unused = Counter(
            r for r, i in zip(self.readings, self.instrs, strict=True) if r and i.role != "read"
        )
        self.holding: list[Reading] = []
        self._count_registers(leaving)

    def _count_registers(self, leaving: set[Reg]) -> None:
        """How many more general registers each instruction leaves live, in the present order."""
        live = {reg for reg in leaving if reg.bank != NEIGHBOURS}
        self.growth = [0] * len(self.instrs)
        self.crowd = [0] * len(self.instrs)
        for at, instr in reversed(list(enumerate(self.instrs))):
            self.crowd[at] = len(live)
            live.difference_update(instr.writes)
            live.update(reg for reg in ours(instr.reads) if reg.bank != NEIGHBOURS)
            self.growth[at] = self.crowd[at] - len(live)

    def run(self) -> list[Instr]:
        before = _predecessors(self.instrs)
        after = defaultdict(list)
        for at, others in enumerate(before):
            for other in others:
                after[other].append(at)
        ready = [at for at, others in enumerate(before) if not others]
        while ready:
            if (chosen := self._choose(ready)) is None:
                self._stall(ready[0])
                continue
            self._issue(chosen, ready[0])
            ready.remove(chosen)
            for later in after[chosen]:
                before[later].remove(chosen)
                if not before[later]:
                    insort(ready, later)
        return self.out

    def _choose(self, ready: list[int]) -> int | None:
        oldest = ready[0]
        near = [at for at in ready if at < oldest + _WINDOW] if self.setting.reorder else [oldest]
        # What takes time to land goes as early as it can.
        near.sort(key=lambda at: self.instrs[at].role not in ("point", "read"))
        return next((at for at in near if self._can_issue(at) and self._has_registers(at, oldest)), None)

    def _has_registers(self, at: int, oldest: int) -> bool:
        if at == oldest or self.growth[at] <= 0:
            return True
        if any(reg.seat for reg in self.instrs[at].writes):
            return False
        return max(self.crowd[oldest:at]) + self.growth[at] <= self.setting.registers - _SPARE_REGISTERS

    def _can_issue(self, at: int) -> bool:
        instr, reading = self.instrs[at], self.readings[at]
        if instr.role == "read" and reading:
            signals = sum(1 + each.paired for each in (*self.in_flight, reading))
            crowded = len(self.in_flight) >= self.setting.reads or signals > self.setting.signals
            return not (self.in_flight and crowded) and self._room_for(reading) is not None
        if reading in self.in_flight or (
            instr.role == "write" and self.in_flight
        ):  # a write could pass a read
            return False
        return all(self.lands.get(each, 0) <= self.time for each in self.delays[at][0])

    def _room_for(self, reading: Reading) -> int | None:
        taken = {r.first + word for r in self.holding if r.burst == reading.burst for word in range(r.words)}
        starts = range(0, LONGEST_BURST - reading.words + 1, 1 + reading.paired)
        return next(
            (first for first in starts if taken.isdisjoint(range(first, first + reading.words))), None
        )

    def _stall(self, oldest: int) -> None:
        if all(self.lands.get(each, 0) <= self.time for each in self.delays[oldest][0]):
            self._wait(self.readings[oldest])
        self.time += 1  # the nop is put in later, once nothing more can move

    def _wait(self, wanted: Reading | None) -> None:
        place = next((each for each in self.in_flight if each is wanted), self.in_flight[0]).place
        signals = ", ".join(reading.signal for reading in self.in_flight)
        self.out.append(Instr((Line(f"ctx_arb[{signals}]"),), place, "wait", signals))
        self.in_flight.clear()

    def _issue(self, at: int, oldest: int) -> None:
        instr, reading = self.instrs[at], self.readings[at]
        if reading and instr.role == "read":
            reading.first = self._room_for(reading) or 0
            reading.signal = f"{'pair' if reading.paired else 'arrived'}{len(self.in_flight)}"
            line = instr.lines[0]
            instr = replace(
                instr,
                lines=(line._replace(text=f"{line.text}, sig_done[{reading.signal}]"),),
                detail=reading.signal,
            )
            self.in_flight.append(reading)
            self.holding.append(reading)
        elif reading:
            self.unused[reading] -= 1
            self.holding = [each for each in self.holding if self.unused[each]]
        self.out.append(instr)
        self.time += instr.words
        self.lands.update({each: self.time + delay for each, delay in self.delays[at][1].items()})
        self.crowd[oldest:at] = [count + self.growth[at] for count in self.crowd[oldest:at]]
        if instr.role == "read" and self.setting.reads == 1:
            self._wait(reading)
