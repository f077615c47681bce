"""Giving each value a real register, or naming those that must go without."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from npemu.compiler.back.banks import Sides
from npemu.compiler.back.coalesce import ends_of
from npemu.compiler.back.code import BANK_A, BANK_B, NEIGHBOURS, Code, Reg, Seat
from npemu.compiler.back.constants import constants_of
from npemu.compiler.back.liveness import Ranges
from npemu.compiler.setting import Setting

_NEVER = float(1 << 60)


class NoRoomError(Exception):
    """Values that cannot be spilled fill a bank."""


@dataclass
class Seating:
    seats: dict[Reg, Seat]
    spilled: list[Reg]
    ranges: Ranges


def all_seats(setting: Setting) -> list[Seat]:
    general = [Seat(at % 2, at // 2) for at in range(setting.registers)]
    return general + [Seat(NEIGHBOURS, at) for at in range(setting.neighbours)]


def seat(code: Code, sides: Sides, setting: Setting, overwritten: Mapping[str, set[Seat]]) -> Seating:
    """In order of need, the lowest register that is free. `overwritten` has what each callee changes."""
    ranges = Ranges(code)
    room = _Room(code, ranges, setting)
    for call in (instr for instr in code.instrs() if instr.role == "call"):
        for each in overwritten.get(str(call.detail), room.all):
            room.barred[each] |= ranges.last_write(call)
    for reg in ranges.of:
        if reg.seat:
            room.barred[reg.seat] |= ranges.of[reg]
            room.seats[reg] = reg.seat
    banks = sides.banks(ranges.of)
    for reg in sorted(
        ranges.of.keys() - room.seats.keys(),
        key=lambda r: ((ranges.of[r] & -ranges.of[r]).bit_length(), r.number),
    ):
        room.place(reg, banks.get(reg, reg.bank))
    return Seating(room.seats, room.spilled, ranges)


class _Room:
    def __init__(self, code: Code, ranges: Ranges, setting: Setting) -> None:
        self.ranges, self.all = ranges.of, all_seats(setting)
        self.choices = {
            bank: [s for s in self.all if s.bank == bank] for bank in (BANK_A, BANK_B, NEIGHBOURS)
        }
        self.barred: dict[Seat, int] = defaultdict(int)
        self.busy: dict[Seat, int] = defaultdict(int)
        self.sitting: dict[Seat, list[Reg]] = defaultdict(list)
        self.seats: dict[Reg, Seat] = {}
        self.spilled: list[Reg] = []
        self.uses: Counter[Reg] = Counter()
        self.copied: dict[Reg, list[Reg]] = defaultdict(list)
        self.constants = constants_of(code)
        for block in code.blocks:
            for instr in block.instrs:
                for reg in instr.reads + instr.writes:
                    self.uses[reg] += block.weight
                if ends := ends_of(instr):
                    self.copied[ends[0]].append(ends[1])
                    self.copied[ends[1]].append(ends[0])

    def place(self, reg: Reg, bank: int | None) -> None:
        points = self.ranges[reg]
        choices = (
            self.all[: len(self.all) - len(self.choices[NEIGHBOURS])] if bank is None else self.choices[bank]
        )
        liked = [self.seats[other] for other in self.copied[reg] if self.seats.get(other) in choices]
        allowed = [each for each in liked + choices if not self.barred[each] & points]
        chosen = next((each for each in allowed if not self.busy[each] & points), None) or self._evict(
            reg, allowed
        )
        if chosen:
            self.seats[reg] = chosen
            self.busy[chosen] |= points
            self.sitting[chosen].append(reg)

    def _worth(self, reg: Reg) -> float:
        """What spilling it costs, for each point at which that frees a register."""
        if reg.brief:
            return _NEVER
        return self.uses[reg] / self.ranges[reg].bit_count() / (4 if reg in self.constants else 1)

    def _evict(self, reg: Reg, allowed: list[Seat]) -> Seat | None:
        rivals = {
            each: [r for r in self.sitting[each] if self.ranges[r] & self.ranges[reg]] for each in allowed
        }
        costs = {each: sum(map(self._worth, rivals[each])) for each in allowed}
        cheapest = min(costs, key=costs.__getitem__, default=None)
        if cheapest is None or costs[cheapest] >= self._worth(reg):
            if reg.brief:
                raise NoRoomError
            self.spilled.append(reg)
            return None
        for rival in rivals[cheapest]:
            self.sitting[cheapest].remove(rival)
            self.busy[cheapest] ^= self.ranges[rival]
            del self.seats[rival]
            self.spilled.append(rival)
        return cheapest
