"""C's variables, read from the chip by way of what the compiler recorded."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from npemu.asm.compiled import BY_VALUE, CFunction, CType, Variable
from npemu.debugger.scope import TIERS, Scope
from npemu.errors import UsageError
from npemu.runner.c_calls import Call

_STEP = re.compile(r"\s*(?:(\.|->)\s*(\w+)|\[((?:[^\[\]]|\[[^\[\]]*\])*)\])")
_TAG_SHIFT = 28  # a pointer's tier is above its address, with local memory first
_MEMBERS_SHOWN = 64


@dataclass(frozen=True)
class CValue:
    """Some bits of what `read` gives, which takes a byte offset and a length."""

    type: CType
    read: Callable[[int, int], bytes]
    place: str
    first_bit: int = 0
    start: tuple[str, int] | None = None
    """The tier and address of the whole, if it is in memory."""

    def address(self) -> tuple[str, int]:
        if not self.start:
            raise UsageError("that is in a register, so it has no address")
        return self.start[0], self.start[1] + self.first_bit // 8

    def pointer(self) -> "CValue":
        tier, address = self.address()
        data = (("local", *TIERS).index(tier) << _TAG_SHIFT | address).to_bytes(4)
        kind = CType("pointer", 32, [("", 0, self.type)])
        return CValue(kind, lambda at, size: data[at : at + size], f"points to {tier}:{address:#x}")

    def target(self) -> tuple[str, int]:
        """Of a pointer."""
        tier, address = divmod(self.number() & 0x3FFFFFFF, 1 << _TAG_SHIFT)
        return ("local", *TIERS)[tier], address

    @property
    def is_number(self) -> bool:
        return self.type.kind not in ("array", "struct")

    def number(self) -> int:
        start, end, bits = self.first_bit // 8, -(-(self.first_bit + self.type.bits) // 8), self.type.bits
        value = int.from_bytes(self.read(start, end - start)) >> 8 * end - self.first_bit - bits
        value %= 1 << bits
        return value - (value >> bits - 1 << bits) if self.type.kind == "signed" else value

    def part(self, offset: int, kind: CType) -> "CValue":
        part = replace(self, type=kind, first_bit=self.first_bit + offset)
        return replace(part, place="{}:{:#x}".format(*part.address())) if self.start else part

    def shown(self, number: Callable[["CValue"], str]) -> str:
        if self.is_number:
            return number(self)
        members = self.type.members
        count = len(members)
        if self.type.kind == "array":
            element = members[0][2]
            count = self.type.bits // max(element.bits, 1)
            members = [("", at * element.bits, element) for at in range(min(count, _MEMBERS_SHOWN))]
        parts = [f"{name} = " * bool(name) + self.part(at, kind).shown(number) for name, at, kind in members]
        return "{" + ", ".join(parts + ["..."] * (count > len(parts))) + "}"


class CFrame:
    """The variables that a thread can see."""

    def __init__(self, scope: Scope) -> None:
        self.scope, self.compiled = scope, scope.image.compiled
        self.call = Call(scope.timeline.session, scope.image, *scope.thread, scope.pc)
        word = scope.image.compiled_word(scope.pc) if scope.timeline.is_alive(scope.thread) else None
        self.function = (word and word.function) or CFunction("", 0, {}, (), {})
        self.framed = bool(word and word.framed)

    def callers(self) -> list[int]:
        return list(self.call.callers()) if self.function.name else []

    def names(self) -> list[str]:
        return [name for name in self.function.types if not name.startswith("__")]

    def knows(self, name: str) -> bool:
        statics = self.compiled.variables if self.compiled else ()
        return name in self.function.types or any(each.name == name for each in statics)

    def find(self, text: str, index: Callable[[str], int]) -> CValue | None:
        """What `x`, `*p`, `&x`, `a[i].b` or `p->b` means. None if the text is not of that form."""
        start = re.match(r"\s*(&?\**)\s*([A-Za-z_]\w*)", text)
        if not start or not self.knows(start[2]) or _STEP.sub("", text[start.end() :]).strip():
            return None
        if (value := self.variable(start[2])) is None:
            raise UsageError(f"{start[2]} has no value here: it is not written yet, or is no longer needed")
        for arrow, member, subscript in _STEP.findall(text[start.end() :]):
            if arrow:
                value = _member(self._element(value, 0) if arrow == "->" else value, member)
            else:
                value = self._element(value, index(subscript))
        for _ in range(start[1].count("*")):
            value = self._element(value, 0)
        return value.pointer() if "&" in start[1] else value

    def variable(self, name: str) -> CValue | None:
        if (kind := self.function.types.get(name)) is None:
            statics = [each for each in self.compiled.variables if each.name == name] if self.compiled else []
            return self._in_memory(statics[0]) if statics else None
        words = [
            self.call.word(part) for part in ([f"{name}_high", f"{name}_low"] if kind.bits > 32 else [name])
        ]
        if None not in words and kind.bits <= 64:
            data = b"".join((word or 0).to_bytes(4) for word in words)
            place = "stack" if name in self.function.spilled else "registers"
            value = CValue(kind, lambda at, size: data[at : at + size], place, 8 * len(data) - kind.bits)
            return self._element(value, 0) if kind.members and kind.members[0][0] == BY_VALUE else value
        return next((self._in_memory(each) for each in self.function.in_frame if each.name == name), None)

    def _in_memory(self, variable: Variable) -> CValue | None:
        if variable.space == "frame":
            if not self.framed or not self.compiled:
                return None
            return self._at(variable.type, self.compiled.stack, self.call.stack_pointer + variable.address)
        if variable.space in ("local", *TIERS):
            me, context = self.scope.thread
            copy = context + (0 if variable.space == "local" else 8 * (me // 8 * 16 + me % 8))
            base = self.call.register(variable.base, anywhere=True) if variable.base else 0
            address = variable.address + copy * variable.thread_bytes
            return None if base is None else self._at(variable.type, variable.space, base + address)
        words = [self.call.register(f"{variable.space}[{at}]") for at in range(-(-variable.type.bits // 32))]
        data = b"".join((word or 0).to_bytes(4) for word in words)
        return (
            None
            if None in words
            else CValue(variable.type, lambda at, size: data[at : at + size], "registers")
        )

    def _at(self, kind: CType, tier: str, address: int) -> CValue:
        def read(at: int, size: int) -> bytes:
            return self.scope.read(tier, address + at, size)

        return CValue(kind, read, f"{tier}:{address:#x}", start=(tier, address))

    def _element(self, value: CValue, index: int) -> CValue:
        if value.type.kind not in ("array", "pointer") or not value.type.members:
            raise UsageError("only an array, or a pointer to a known type, has elements")
        element = value.type.members[0][2]
        if value.type.kind == "pointer":
            tier, address = value.target()
            return self._at(element, tier, address + index * element.bits // 8 & 0xFFFFFFF)
        if (index + 1) * element.bits > value.type.bits:
            raise UsageError(f"{index} is past the end of an array of {value.type.bits // element.bits}")
        return value.part(index * element.bits, element)


def _member(value: CValue, name: str) -> CValue:
    members = value.type.members if value.type.kind == "struct" else []
    for member, offset, kind in members:
        if member == name:
            return value.part(offset, kind)
    known = f"; it has {', '.join(member for member, _, _ in members)}" if members else ""
    raise UsageError(f"there is no member {name}{known}")
