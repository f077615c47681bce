"""Which objects each pointer may point into.

Each memory has instructions of its own, so an access is fast only if its tier is known when compiling.
Pointers are followed through arithmetic, variables and calls, but not through memory: one that is loaded
may point into any object whose address was ever stored or made an integer.
"""

from collections import defaultdict
from collections.abc import Iterable

from npemu.compiler.front.llvm import Function, Instruction, Value
from npemu.compiler.middle.homes import TIERS
from npemu.compiler.middle.whole import Whole, names_in
from npemu.compiler.places import refusal

VARIADIC = "%..."  # the object, in each caller's frame, that holds arguments which are not in registers
_ESCAPED = "escaped"


def object_name(function: str, alloca: str) -> str:
    return function + alloca


class Pointers:
    """An object is `@global`, `@function%alloca`, or a tier's name for anything in that tier."""

    def __init__(self, whole: Whole) -> None:
        self.whole = whole
        self._objects: dict[str, set[str]] = defaultdict(set)
        self._flows: dict[str, set[str]] = defaultdict(set)
        for datum in whole.data.values():
            self._objects[_ESCAPED].update(names_in([datum.value] if datum.value else []))
        self.add(whole.functions.values())

    def objects(self, function: str, pointer: Value) -> frozenset[str]:
        return frozenset(self._objects[self._node(function, pointer)] - self.whole.functions.keys())

    def addresses(self, tier: str) -> bool:
        """Whether the program makes pointers from addresses in this tier."""
        return any(tier in objects for objects in self._objects.values())

    def add(self, functions: Iterable[Function]) -> None:
        for function in functions:
            if function.name in self.whole.address_taken:
                for parameter in function.parameters:
                    self._flows[_ESCAPED].add(self._node(function.name, parameter))
                self._flows[function.name + " result"].add(_ESCAPED)
            if function.variadic:
                self._objects[_ESCAPED].add(VARIADIC)
            for instruction in function.instructions():
                self._follow(function.name, instruction)
        pending = list(self._objects)
        while pending:
            node = pending.pop()
            for target in self._flows[node]:
                if not self._objects[node] <= self._objects[target]:
                    self._objects[target] |= self._objects[node]
                    pending.append(target)

    def _node(self, function: str, value: Value) -> str:
        what = value.what
        if isinstance(what, Instruction):
            return self._node(function, what.args[0]) if what.op == "address" else _ESCAPED
        if not isinstance(what, str):
            return "null"
        if what[0] == "@":
            self._objects[what].add(what)
            return what
        return function + what

    def _flow(self, function: str, values: Iterable[Value], target: str) -> None:
        for value in values:
            if value.type.pointer:
                self._flows[self._node(function, value)].add(target)

    def _follow(self, function: str, instruction: Instruction) -> None:
        result, args = function + instruction.name, instruction.args
        self._follow_constants(instruction, instruction)
        variable = args[-1].what if args and args[-1].what in self.whole.scalars[function] else None
        match instruction.op:
            case "alloca":
                self._objects[result].add(object_name(function, instruction.name))
            case "address" | "phi" | "select" | "freeze" | "bitcast":
                self._flow(function, args, result)
            case "load" if variable:
                self._flows[f"{function}{variable!s} holds"].add(result)
            case "store":
                self._flow(function, args[:1], f"{function}{variable!s} holds" if variable else _ESCAPED)
            case "ret":
                self._flow(function, args, function + " result")
            case "call" if instruction.callee:
                self._follow_call(function, instruction)
            case "ptrtoint" | "ptrtoaddr" | "call" | "asm":
                self._flow(function, args, _ESCAPED)
                self._flows[_ESCAPED].add(result)
            case _ if instruction.type.pointer:
                self._flows[_ESCAPED].add(result)

    def _follow_constants(self, expression: Instruction, user: Instruction) -> None:
        for _, what in expression.args:
            if isinstance(what, Instruction):
                if (
                    what.op == "inttoptr"
                    and isinstance(what.args[0].what, int)
                    and user.op in ("load", "store")
                ):
                    assert user.place
                    hint = "say which, with sram_at(address), scratch_at, dram_at or local_at from <npemu.h>"
                    raise refusal(
                        "unsupported", "a bare number is an address in no one memory", user.place, hint
                    )
                if what.op.startswith("ptrto"):
                    self._objects[_ESCAPED].update(names_in(what.args))
                self._follow_constants(what, user)

    def _follow_call(self, function: str, call: Instruction) -> None:
        result = function + call.name
        if callee := self.whole.functions.get(call.callee):
            for argument, parameter in zip(call.args[:-1], callee.parameters, strict=False):
                self._flow(function, [argument], self._node(callee.name, parameter))
            self._flow(function, call.args[len(callee.parameters) : -1], _ESCAPED)
            self._flows[callee.name + " result"].add(result)
        elif call.callee == "@__npemu_in_tier":
            tier = call.args[1].what
            assert isinstance(tier, int)
            self._objects[result].add(TIERS[tier])
        elif call.type.pointer:  # one of LLVM's, which gives back its argument
            self._flow(function, call.args[:1], result)
