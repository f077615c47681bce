"""Putting a bare program together: its data, its stacks, its start and its functions."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from npemu.asm import AssemblyFailedError
from npemu.asm.compiled import RETURN_ADDRESS, RETURNED
from npemu.asm.image import Block
from npemu.asm.target import Target
from npemu.compiler.back.code import NEIGHBOURS, constant, number
from npemu.compiler.back.convention import label_of
from npemu.compiler.back.emit import comment, pooled_name
from npemu.compiler.back.inline import beside
from npemu.compiler.front import clang
from npemu.compiler.front.llvm import round_up
from npemu.compiler.front.module import Module
from npemu.compiler.front.screen import screen
from npemu.compiler.graph import postorder
from npemu.compiler.microcode import FAULT, Microcode, Row, Watcher
from npemu.compiler.middle.data import Object, initial_words, objects_of, variables_of
from npemu.compiler.middle.homes import TIERS, Tier, tag
from npemu.compiler.middle.layout import STACK, DataLayout
from npemu.compiler.middle.lower import World
from npemu.compiler.middle.pointers import Pointers, object_name
from npemu.compiler.middle.runtime import runtime
from npemu.compiler.middle.whole import INTRINSICS, Whole
from npemu.compiler.passes import BackEnd
from npemu.compiler.places import Place, refusal
from npemu.compiler.setting import Request, Setting, for_debugging
from npemu.errors import UsageError
from npemu.values import size as parse_size
from npemu.words import counted, listed
from npemu.words import size as shown

MAIN = "@main"
RECURSIVE_STACK_BYTES = 64 << 10
_WORDS_IN_A_ROW = 8
_LAST_ROW = 15  # of each context's registers. It holds the absolute ones, and the row before it the stack's.


def build(
    unit: clang.Unit,
    request: Request,
    setting: Setting,
    target: Target,
    taken: Sequence[Block],
    watch: Watcher,
) -> Microcode:
    module = Module(unit.text)
    if MAIN not in module.bodies:
        hint = "a program starts at `int main(void)`; to run an algorithm's C, name its .py file"
        raise refusal("undefined", "there is no function main", Place(request.paths[0], 1), hint)
    screen(module, [MAIN], [*runtime().bodies, *INTRINSICS])
    # A function's static variable x is `function.x` in the IR.
    asked = [
        name for name in module.globals if {clang.c_name(name), name.partition(".")[2]} & {*request.kept}
    ]
    exported = [
        name
        for name, text in module.globals.items()
        if text.startswith("dso_local") and " constant " not in text
    ]

    def at_level(level: int) -> Microcode:
        appetite = clang.FAST if level == 2 else clang.SMALL
        text = clang.optimise(unit.text, appetite, (MAIN, *asked, *exported)) if level else unit.text
        watch("optimise", text)
        whole = Whole(Module(text) if level else module, runtime(), [MAIN, *asked])
        return _Program(
            whole, request, setting if level else for_debugging(setting), target, taken, watch
        ).build()

    try:
        return at_level(request.level)
    except AssemblyFailedError as failure:
        if request.level < 2 or failure.diagnostics[0].code != "control-store-full":
            raise
    note = "The code did not fit the control store at -O 2, so it was compiled as at -O 1."
    return replace(smaller := at_level(1), notes=(note, *smaller.notes))


class _Program:
    def __init__(
        self,
        whole: Whole,
        request: Request,
        setting: Setting,
        target: Target,
        taken: Sequence[Block],
        watch: Watcher,
    ) -> None:
        self.whole, self.request, self.target, self.taken, self.watch = whole, request, target, taken, watch
        self.setting = replace(beside(setting, whole.inline_microcode()), shares_local=request.threads > 1)
        if whole.recursive():  # the stack's limit takes a register
            self.setting = replace(self.setting, registers=self.setting.registers - 1)
        self.pointers = Pointers(whole)
        self.objects = [self._as_asked(datum) for datum in objects_of(whole)]
        self.recursive = bool(whole.recursive())
        self.main = whole.functions[MAIN]

    def _as_asked(self, datum: Object) -> Object:
        short = datum.name.partition(".")[2]
        return replace(datum, name=short) if short in self.request.kept else datum

    def build(self) -> Microcode:
        """How much the spills add to the stack is known only at the end, and may send it to another tier."""
        stack_bytes = self._stack_for_recursion() if self.recursive else self._stack_for_variables()
        while True:
            layout, tier = self._place(stack_bytes)
            world = World(self.whole, self.pointers, layout.homes, tier, self.setting)
            back_end = BackEnd(world, self.request.level, checks_stack=self.recursive, watch=self.watch)
            back_end.compile([MAIN])
            stack_bytes = stack_bytes if self.recursive else back_end.functions[MAIN].stack_bytes
            if not stack_bytes or layout.has_room_for_stack(tier, stack_bytes):
                break
        if stack_bytes:
            layout.place(Object(STACK, STACK, stack_bytes, 8, self.main.place, tier, per_thread=True))
        start = [
            Row(text)
            if text.endswith(":") or text.startswith(".use")
            else Row("    " + text, self.main.place, ((RETURN_ADDRESS, "a4"),) * (FAULT in text))
            for text in self._start(layout)
        ]
        start.append(
            Row("    ctx_arb[kill]", self.main.place, ((RETURNED, "a0"),) * bool(self.main.result.bits))
        )
        functions = list(back_end.functions.values())[::-1]
        words = sum(function.words for function in functions) + sum(bool(row.place) for row in start)
        back_end.require_room(words, self.target.control_store_words)
        code = [row for function in functions for row in function.rows]
        head = [
            *self._heading(),
            "",
            *self._registers(back_end, code),
            "",
            *layout.directives,
            *self._values(layout),
            "",
        ]
        return Microcode(
            (*map(Row, head), *start, *code),
            variables_of(self.objects, layout.homes),
            tier,
            tuple(layout.data),
        )

    def _stack_for_recursion(self) -> int:
        asked = self.request.defines.get("NPEMU_STACK_BYTES", RECURSIVE_STACK_BYTES)
        try:
            return round_up(max(8, parse_size(asked)), 8)
        except ValueError as error:
            raise UsageError(f"-D NPEMU_STACK_BYTES: {error}") from None

    def _stack_for_variables(self) -> int:
        elsewhere = {datum.key for datum in self.objects}
        depth: dict[str, int] = {}
        for name in postorder([MAIN], self.whole.callees):
            frame = sum(
                round_up(each.held.size, 4)
                for each in self.whole.functions[name].instructions()
                if each.op == "alloca"
                and each.name not in self.whole.scalars[name]
                and object_name(name, each.name) not in elsewhere
            )
            depth[name] = round_up(frame, 8) + max(
                (depth[callee] for callee in self.whole.callees(name)), default=0
            )
        return depth[MAIN]

    def _place(self, stack_bytes: int) -> tuple[DataLayout, Tier]:
        """Qualified data comes first, then the stack, and then the rest from the smallest up."""
        layout = DataLayout(self.request, self.target, self.taken)
        for tier in TIERS:  # a program that makes pointers from addresses must find there what the run loads
            end = max(
                (end for space, end in self.request.addressed if space == tier and end < 1 << 28), default=0
            )
            if end and self.pointers.addresses(tier):
                layout.set_aside(f"addressed_{tier}", tier, end)
        for datum in self.objects:
            if datum.tier:
                layout.place(datum)
        # How deep recursion goes is not known, so it gets the tier with room to spare.
        tiers = TIERS[2:3] if self.recursive else TIERS[:3]
        stack = next((tier for tier in tiers if layout.has_room_for_stack(tier, stack_bytes)), None)
        if not stack:
            message = f"a stack of {shown(stack_bytes)} for each thread does not fit SRAM"
            raise refusal("memory-full", message, self.main.place, "make its large arrays static")
        for datum in sorted(self.objects, key=lambda datum: datum.size):
            if not datum.tier:
                layout.place(datum, (stack, stack_bytes))
        return layout, stack

    def _heading(self) -> list[str]:
        files = listed([Path(path).name for path in self.request.paths])
        return [
            comment(f"{files}, compiled by npemu cc -O {self.request.level}."),
            comment(
                "A register is named for its bank and number, after the C variable that it holds, if any."
            ),
        ]

    def _registers(self, back_end: BackEnd, code: list[Row]) -> Iterator[str]:
        emitter = back_end.emitter
        names = [f"{bank}{at}" for bank in "ab" for at in range(_LAST_ROW)]
        names[_LAST_ROW - 1 :: _LAST_ROW] = ["stack_limit" if self.recursive else "a14", "sp"]
        yield f".reg {' '.join(names)}"
        yield from (f".{'ab'[at // _LAST_ROW]}reg {name} {at % _LAST_ROW}" for at, name in enumerate(names))
        if spills := sorted(str(seat) for seat in emitter.seats if seat.bank == NEIGHBOURS):
            yield from (".init_nn_mode self", f".reg volatile {' '.join(spills)}", f".set {' '.join(spills)}")
        yield f".set {' '.join(names)}"
        for bank in (0, 1):
            for context, value in enumerate(value for value, its in emitter.pooled if its == bank):
                name = pooled_name(value, bank)
                yield from (
                    f".reg volatile {name}",
                    f".{'ab'[bank]}reg {name} {16 * context + _LAST_ROW}",
                    f".init {name} {value:#x}",
                )
        yield from emitter.transfer_declarations(code)

    def _values(self, layout: DataLayout) -> Iterator[str]:
        def pointer_to(name: str) -> int | str:
            return (
                layout.homes[name].address + tag(layout.homes[name].tier)
                if name in layout.homes
                else label_of(name)
            )

        for datum in self.objects:
            home, words = layout.homes[datum.key], initial_words(datum, pointer_to)
            for copy in range(layout.copies(home.tier) if datum.per_thread and words else 1):
                for _, offsets in groupby(sorted(words), lambda offset: offset // (4 * _WORDS_IN_A_ROW)):
                    first, *_, last = [*offsets] * 2
                    row = (words.get(offset, 0) for offset in range(first, last + 4, 4))
                    values = ", ".join(each if isinstance(each, str) else f"{each:#010x}" for each in row)
                    yield f".init {layout.blocks[datum.key]}+{copy * home.thread_bytes + first} {values}"

    def _start(self, layout: DataLayout) -> Iterator[str]:
        """Every thread runs this: it finds its stack, calls main, and ends with the result in a0."""

        def load(register: str, value: int) -> list[str]:
            return constant(register, value, None).lines[0].text.format(d=register).split("\n")

        # Word 0 is where a null pointer to a function leads, and only a call leaves a return address.
        yield from (
            "alu[--, --, B, a4]",
            "beq[start__0#]",
            f"{FAULT}a call through a null pointer",
            ".use a4",
            "start__0#:",
        )
        own_tiers = {home.tier for home in layout.homes.values() if home.thread_bytes}
        if own_tiers:
            yield from ("local_csr_rd[ACTIVE_CTX_STS]", "immed[b0, 0]")
        limits = {7: layout.copies("local"), 0xFF: layout.copies("sram")}  # of its context, and of its number
        for mask, limit in list(limits.items())[: bool(own_tiers) + bool(own_tiers - {"local"})]:
            made_for = f"{counted(self.request.threads, 'thread')} on {counted(len(self.request.mes), 'ME')}"
            yield from (
                f"alu[a1, b0, AND, {number(mask)}]",
                f"alu[--, a1, -, {limit}]",
                f"blo[start__{mask}#]",
            )
            yield from (
                f"{FAULT}this thread has no stack, as the C was compiled for {made_for}",
                f"start__{mask}#:",
            )
        if stack := layout.homes.get(STACK):
            yield from (
                f"alu[a1, b0, AND, {7 if stack.tier == 'local' else '0xff'}]",
                *load("b1", stack.thread_bytes),
            )
            yield from (
                f"mul_step[a1, b1], 32x32_{step}" for step in ("start", "step1", "step2", "step3", "step4")
            )
            yield from ("mul_step[a1, --], 32x32_last", *load("b0", stack.address))
            bottom = "stack_limit" if self.recursive else "a1"
            yield from (f"alu[{bottom}, a1, +, b0]", f"alu[sp, {bottom}, +, b1]")
        if self.main.parameters:
            yield "immed[b0, 0]"
        yield from ("br[main#], defer[1]", "load_addr[a4, start__end#]", "start__end#:")
