"""The whole program: the functions and data that its entries reach, with the run-time library's."""

from collections import Counter
from collections.abc import Iterable, Iterator

from npemu.compiler.front.clang import c_name
from npemu.compiler.front.llvm import INT, POINTER, Function, Global, Instruction, Value
from npemu.compiler.front.module import Module
from npemu.compiler.graph import postorder
from npemu.compiler.places import Place, refusal

INTRINSICS = ("@__npemu_in_tier", "@__npemu_address", "@__npemu_fault", "@__npemu_multiply")
_MOST_INLINE_MOVES = 8


class Whole:
    def __init__(self, module: Module, runtime: Module, entries: Iterable[str]) -> None:
        self.module, self.runtime = module, runtime
        self.functions: dict[str, Function] = {}
        self.data: dict[str, Global] = {}
        self.address_taken: set[str] = set()
        """The functions that may be called through a pointer."""
        self.scalars: dict[str, set[str]] = {}
        """Each function's allocas that can be registers. Only `-O 0` leaves any."""
        self.include(entries)

    def include(self, names: Iterable[str]) -> list[Function]:
        """Add these and all that they reach. Gives the new functions."""
        known = len(self.functions)
        pending = [(name, Place("", 0)) for name in names]
        while pending:
            name, user = pending.pop(0)
            if name not in self.functions and name not in self.data:
                pending += self._add(name, user)
        return list(self.functions.values())[known:]

    def _add(self, name: str, user: Place) -> Iterator[tuple[str, Place]]:
        if name in self.module.globals:
            datum = self.data[name] = self.module.variable(name, user)
            yield from self._referred([datum.value] if datum.value else [], datum.place or user)
            return
        owner = self.module if name in self.module.bodies else self.runtime
        if name not in owner.bodies:
            raise refusal("undefined", f"{c_name(name)} is not defined", user)
        function = self.functions[name] = owner.function(name)
        self._rewrite(function)
        self.scalars[name] = _scalars(function)
        for instruction in function.instructions():
            place, callee = instruction.place or user, instruction.callee
            yield from self._referred(instruction.args[:-1] if callee else instruction.args, place)
            if callee and not callee.startswith("@llvm.") and callee not in INTRINSICS:
                yield callee, place

    def _referred(self, values: Iterable[Value], place: Place) -> Iterator[tuple[str, Place]]:
        for name in names_in(values):
            if name[0] == "@":
                self.address_taken.update({name} - self.module.globals.keys())
                yield name, place

    def _rewrite(self, function: Function) -> None:
        """Make the copies and the library calls that the IR only implies."""
        allocas = {each.name: each for each in function.instructions() if each.op == "alloca"}
        for label, block in function.blocks.items():
            rewritten: list[Instruction] = []
            function.blocks[label] = rewritten
            for instruction in block:
                if instruction.callee.startswith("@llvm.lifetime"):
                    continue
                if instruction.callee.startswith("@llvm.var.annotation"):
                    if (alloca := allocas.get(str(instruction.args[0].what))) and not alloca.held.pointer:
                        alloca.detail += " " + self.module.string(instruction.args[1].what)
                        alloca.place = instruction.place
                    continue
                rewritten += _copies_of_arguments(instruction, f"{label}.{len(rewritten)}")
                rewritten.append(instruction)
            for instruction in rewritten:
                _call_library_for_long_moves(instruction)

    def callees(self, name: str) -> list[str]:
        calls = [each for each in self.functions[name].instructions() if each.op == "call"]
        through_pointers = sorted(self.address_taken) if any(not call.callee for call in calls) else []
        return [call.callee for call in calls if call.callee in self.functions] + through_pointers

    def inline_microcode(self) -> list[Instruction]:
        return [
            each
            for function in self.functions.values()
            for each in function.instructions()
            if each.op == "asm"
        ]

    def recursive(self) -> set[str]:
        """The functions that may be running twice at once."""
        callees = {name: self.callees(name) for name in self.functions}
        return {name for name in callees if name in postorder(callees[name], callees.__getitem__)}


def names_in(values: Iterable[Value]) -> Iterator[str]:
    for _, what in values:
        if isinstance(what, str):
            yield what
        elif isinstance(what, tuple | Instruction):
            yield from names_in(what if isinstance(what, tuple) else what.args)


def _copies_of_arguments(call: Instruction, unique: str) -> Iterator[Instruction]:
    for at, kind in call.by_value.items():
        copy = Value(POINTER, f"{unique}.{at}")
        yield Instruction(
            "alloca", POINTER, name=str(copy.what), held=kind, align=kind.align, place=call.place
        )
        args = [copy, call.args[at], Value(INT, kind.size), Value(INT, 0), Value(POINTER, "@llvm.memcpy")]
        yield Instruction("call", args=args, align=kind.align, place=call.place)
        call.args[at] = copy


def _call_library_for_long_moves(call: Instruction) -> None:
    if call.callee.startswith("@llvm.mem"):
        size = call.args[2].what
        if not isinstance(size, int) or size > _MOST_INLINE_MOVES * min(call.align, 4):
            call.args[3:] = [Value(POINTER, "@__" + call.callee.split(".")[1])]


def _scalars(function: Function) -> set[str]:
    """Integers and pointers that are only ever read and written whole."""
    instructions = function.instructions()
    held = {each.name: each.held for each in instructions if each.op == "alloca" and not each.detail}
    uses = Counter(name for each in instructions for name in names_in(each.args))
    for each in instructions:
        if each.op in ("load", "store") and not each.volatile:
            address = each.args[-1].what
            moved = each.type if each.op == "load" else each.args[0].type
            if isinstance(address, str) and held.get(address) == moved:
                uses[address] -= 1
    return {name for name, kind in held.items() if kind.bits and not uses[name]}
