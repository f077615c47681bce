"""The back end's passes, in order, for all the functions of a program."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from npemu.asm.compiled import RETURN_ADDRESS, CFunction, Variable
from npemu.compiler.back import banks, constants, delays, references
from npemu.compiler.back.coalesce import coalesce
from npemu.compiler.back.code import Code, Reg, Seat
from npemu.compiler.back.emit import Emitter
from npemu.compiler.back.operands import fold
from npemu.compiler.back.schedule import schedule
from npemu.compiler.back.seats import NoRoomError, all_seats, seat
from npemu.compiler.back.select import Outsiders, select
from npemu.compiler.back.spill import frame_bytes, spill, with_frame
from npemu.compiler.front.clang import c_name
from npemu.compiler.graph import postorder
from npemu.compiler.microcode import PASSES, Row, Watcher, unwatched
from npemu.compiler.middle.ir import Routine
from npemu.compiler.middle.lower import World, lower
from npemu.compiler.middle.prune import prune
from npemu.compiler.places import Place, refusal
from npemu.compiler.setting import FEWEST_REGISTERS
from npemu.words import listed

_PATIENCE = 6  # rounds of spilling, after which the scheduler must keep to the order that it is given
_FUNCTIONS_NAMED = 4


@dataclass
class Function:
    name: str
    place: Place
    rows: list[Row]
    words: int
    stack_bytes: int
    """With all that it calls, if none of that is recursive."""


@dataclass
class BackEnd:
    world: World
    level: int
    macros: Sequence[str] = ()
    """The entries that others' microcode runs in place, and does not call. The last runs for every block."""
    checks_stack: bool = False
    watch: Watcher = unwatched
    emitter: Emitter = field(default_factory=Emitter)
    functions: dict[str, Function] = field(default_factory=dict)
    calls: dict[str, list[str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._routines: dict[str, Routine] = {}
        self._overwritten: dict[str, set[Seat]] = {}
        self._pooled: set[int] = set()
        self._outsiders = Outsiders()

    def compile(self, entries: Collection[str]) -> None:
        """Callees come first, so that their callers know which registers they leave alone."""
        for name in postorder([*entries, *sorted(self.world.whole.address_taken)], self._callees):
            code, seats = self._allocate(self._select(self._routines[name]))
            self.watch("delays", code := delays.finish(code, seats, self.world.setting))
            everything = set(all_seats(self.world.setting))
            called = {str(instr.detail) for instr in code.instrs() if instr.role == "call"}
            self._overwritten[name] = set(seats.values()).union(
                *(self._overwritten.get(each, everything) for each in called)
            )
            below = [self.functions[each].stack_bytes for each in self.calls[name] if each in self.functions]
            words = sum(instr.words for instr in code.instrs())
            rows = self.emitter.function(code, seats, self._describe(code), every_block=bool(self.level))
            self.functions[name] = Function(
                name, code.place, rows, words, frame_bytes(code) + max(below, default=0)
            )

    def _describe(self, code: Code) -> CFunction:
        """Once optimised, a variable is many values, and a place in the frame may hold an old one."""
        types, in_frame = self.world.whole.functions[code.name].types, self._routines[code.name].in_frame
        variables = tuple(Variable(name, types[name], "frame", offset) for name, offset in in_frame.items())
        spilled = {name: offset for name, offset in code.spilled if not self.level or name == RETURN_ADDRESS}
        return CFunction(c_name(code.name), frame_bytes(code), types, variables, spilled)

    def _callees(self, name: str) -> list[str]:
        routine = self._routines[name] = lower(self.world.whole.functions[name], self.world)
        self.watch("lower", routine)
        prune(routine)
        self.watch("prune", routine)
        named = [op.name for block in routine.blocks for op in block.ops if op.kind == "call"]
        self.calls[name] = [*filter(None, named), *sorted(self.world.whole.address_taken) * ("" in named)]
        return self.calls[name]

    def _select(self, routine: Routine) -> Code:
        setting = self.world.setting
        self.watch("select", code := select(routine, setting, self._outsiders, routine.name in self.macros))
        if setting.share_constants:
            code = constants.pool(
                code, self._pooled, setting.pooled, runs_often=routine.name in self.macros[-1:]
            )
            code = constants.share(code)
        self.watch("constants", code)
        self.watch("fold", code := fold(code))
        self.watch("coalesce", code := coalesce(code, keep_variables=not self.level))
        return code

    def _allocate(self, code: Code) -> tuple[Code, dict[Reg, Seat]]:
        """Spilling adds references to memory, so the passes from there on run again until all fits."""
        setting, rounds = self.world.setting, 0
        if self.macros:  # a bare program has a row set aside for its absolute registers
            rows = -(-len(self._pooled) // setting.contexts)
            setting = replace(setting, registers=max(setting.registers - rows, FEWEST_REGISTERS))
        while True:
            referring = references.refer(with_frame(code, self.checks_stack), setting)
            scheduled = schedule(referring, setting)
            banked, sides = banks.separate(scheduled)
            try:
                seating = seat(banked, sides, setting, self._overwritten)
            except NoRoomError:
                if not setting.reorder:
                    raise refusal(
                        "out-of-registers", "too few registers are left for C", code.place
                    ) from None
                setting = replace(setting, reorder=False)
                continue
            if not seating.spilled:
                break
            code = spill(code, seating.spilled, self.world.stack, bool(setting.neighbours))
            rounds += 1
            setting = replace(setting, reorder=False) if rounds == _PATIENCE else setting
        for name, shown in zip(PASSES[8:], (code, referring, scheduled, banked), strict=False):
            self.watch(name, shown)
        return banked, seating.seats

    def require_room(self, words: int, room: int) -> None:
        if words > room:
            largest = sorted(self.functions.values(), key=lambda function: -function.words)[:_FUNCTIONS_NAMED]
            sizes = listed([f"{c_name(function.name)} ({function.words:,} words)" for function in largest])
            message = f"the code takes {words:,} words, and the control store holds {room:,}"
            message += f"; the largest functions are {sizes}"
            hint = "write repeated steps as a loop, or mark a function __attribute__((noinline))"
            raise refusal("control-store-full", message, largest[0].place, hint)
