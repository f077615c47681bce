"""C's variables and calls, read from the chip by way of what the compiler recorded."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from npemu.asm.compiled import RETURN_ADDRESS, CFunction, CType, Variable
from npemu.debugger.scope import TIERS, Scope
from npemu.errors import UsageError

_STEP = re.compile(r"\s*(?:(\.|->)\s*(\w+)|\[((?:[^\[\]]|\[[^\[\]]*\])*)\])")
_TAG_SHIFT = 28  # a pointer's tier is above its address, with local memory first
_MEMBERS_SHOWN = 64
_DEEPEST = 64  # calls in a backtrace


@dataclass(frozen=True)
class CValue:
    """Some bits of what `read` gives, which takes a byte offset and a length."""

    type: CType
    read: Callable[[int, int], bytes]
    place: str
    first_bit: int = 0

    @property
    def is_number(self) -> bool:
        return self.type.kind not in ("array", "struct")

    def number(self) -> int:
        start, end, bits = self.first_bit // 8, -(-(self.first_bit + self.type.bits) // 8), self.type.bits
        value = int.from_bytes(self.read(start, end - start)) >> 8 * end - self.first_bit - bits
        value %= 1 << bits
        return value - (value >> bits - 1 << bits) if self.type.kind == "signed" else value

    def part(self, offset: int, kind: CType) -> "CValue":
        return CValue(kind, self.read, self.place, self.first_bit + offset)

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
    """A thread's innermost call, or with `pc` and `sp` one of those that wait for it."""

    def __init__(self, scope: Scope, pc: int | None = None, sp: int | None = None) -> None:
        self.scope, self.pc = scope, scope.pc if pc is None else pc
        self.compiled = scope.image.compiled
        word = scope.image.compiled_word(self.pc) if scope.timeline.is_alive(scope.thread) else None
        self.function = (word and word.function) or CFunction("", 0, {}, (), {})
        self.framed = bool(word and word.framed)
        self.sp = sp if sp is not None else self._register("sp", anywhere=True)

    def callers(self) -> Iterator[int]:
        """The word of each call that is under way, from the latest."""
        frame = self
        for _ in range(_DEEPEST):
            if (back := frame._word(RETURN_ADDRESS)) is None:
                return
            below = frame.function.frame_bytes * frame.framed
            frame = CFrame(self.scope, back, (frame.sp or 0) + below)
            if not frame.function.name:  # the start of the program
                return
            yield back - 1

    def names(self) -> list[str]:
        return [name for name in self.function.types if not name.startswith("__")]

    def knows(self, name: str) -> bool:
        statics = self.compiled.variables if self.compiled else ()
        return name in self.function.types or any(each.name == name for each in statics)

    def find(self, text: str, index: Callable[[str], int]) -> CValue | None:
        """What `x`, `*p`, `a[i].b` or `p->b` means. None if the text is not of that form."""
        start = re.match(r"\s*(\**)\s*([A-Za-z_]\w*)", text)
        if not start or not self.knows(start[2]) or _STEP.sub("", text[start.end() :]).strip():
            return None
        if (value := self.variable(start[2])) is None:
            raise UsageError(f"{start[2]} has no value here: it is not written yet, or is no longer needed")
        for arrow, member, subscript in _STEP.findall(text[start.end() :]):
            if arrow:
                value = _member(self._element(value, 0) if arrow == "->" else value, member)
            else:
                value = self._element(value, index(subscript))
        for _ in start[1]:
            value = self._element(value, 0)
        return value

    def variable(self, name: str) -> CValue | None:
        if (kind := self.function.types.get(name)) is None:
            statics = [each for each in self.compiled.variables if each.name == name] if self.compiled else []
            return self._in_memory(statics[0]) if statics else None
        words = [self._word(part) for part in ([f"{name}_high", f"{name}_low"] if kind.bits > 32 else [name])]
        if None not in words and kind.bits <= 64:
            data = b"".join((word or 0).to_bytes(4) for word in words)
            place = "stack" if name in self.function.spilled else "registers"
            return CValue(kind, lambda at, size: data[at : at + size], place, 8 * len(data) - kind.bits)
        return next((self._in_memory(each) for each in self.function.in_frame if each.name == name), None)

    def _in_memory(self, variable: Variable) -> CValue | None:
        if variable.space == "frame":
            if not self.framed or self.sp is None or not self.compiled:
                return None
            return self._at(variable.type, self.compiled.stack, self.sp + variable.address)
        if variable.space in ("local", *TIERS):
            me, context = self.scope.thread
            copy = context + (0 if variable.space == "local" else 8 * (me // 8 * 16 + me % 8))
            return self._at(variable.type, variable.space, variable.address + copy * variable.thread_bytes)
        words = [self._register(f"{variable.space}[{at}]") for at in range(-(-variable.type.bits // 32))]
        data = b"".join((word or 0).to_bytes(4) for word in words)
        return (
            None
            if None in words
            else CValue(variable.type, lambda at, size: data[at : at + size], "registers")
        )

    def _at(self, kind: CType, tier: str, address: int) -> CValue:
        return CValue(
            kind, lambda at, size: self.scope.read(tier, address + at, size), f"{tier}:{address:#x}"
        )

    def _element(self, value: CValue, index: int) -> CValue:
        if value.type.kind not in ("array", "pointer") or not value.type.members:
            raise UsageError("only an array, or a pointer to a known type, has elements")
        element = value.type.members[0][2]
        if value.type.kind == "pointer":
            tier, address = divmod(value.number() + index * element.bits // 8 & 0x3FFFFFFF, 1 << _TAG_SHIFT)
            return self._at(element, ("local", *TIERS)[tier], address)
        if (index + 1) * element.bits > value.type.bits:
            raise UsageError(f"{index} is past the end of an array of {value.type.bits // element.bits}")
        return value.part(index * element.bits, element)

    def _word(self, name: str) -> int | None:
        if (held := self._register(name)) is not None:
            return held
        if name in self.function.spilled and self.framed and self.sp is not None and self.compiled:
            return int.from_bytes(
                self.scope.read(self.compiled.stack, self.sp + self.function.spilled[name], 4)
            )
        return None

    def _register(self, name: str, anywhere: bool = False) -> int | None:
        named = [symbol for symbol in self.scope.image.registers if symbol.name == name]
        for symbol in [each for each in named if each.live_at(self.pc)] or named * anywhere:
            return int.from_bytes(
                self.scope.read(symbol.space, 4 * symbol.cell(self.scope.thread.context), 4)
            )
        return None


def _member(value: CValue, name: str) -> CValue:
    members = value.type.members if value.type.kind == "struct" else []
    for member, offset, kind in members:
        if member == name:
            return value.part(offset, kind)
    known = f"; it has {', '.join(member for member, _, _ in members)}" if members else ""
    raise UsageError(f"there is no member {name}{known}")
