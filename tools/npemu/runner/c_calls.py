"""The calls that a thread of compiled C is in, read from its registers and its stack."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import cast

from npemu.asm import Image
from npemu.asm.compiled import RETURN_ADDRESS, CFunction
from npemu.emulator import Session, Space

_DEEPEST = 64


@dataclass(frozen=True)
class Call:
    """A thread's innermost call, about to execute word `pc`; or with `sp`, one of those that wait for it."""

    session: Session
    image: Image
    me: int
    context: int
    pc: int
    sp: int | None = None

    def register(self, name: str, anywhere: bool = False) -> int | None:
        """Callees leave alone the registers that their callers still need, so this holds for those too."""
        named = [symbol for symbol in self.image.registers if symbol.name == name]
        for symbol in [each for each in named if each.live_at(self.pc)] or named * anywhere:
            return self._read(symbol.space, 4 * symbol.cell(self.context))
        return None

    @property
    def stack_pointer(self) -> int:
        return (self.register("sp", anywhere=True) or 0) if self.sp is None else self.sp

    def word(self, name: str) -> int | None:
        """A variable's word, from its register or from where it was spilled."""
        word = self.image.compiled_word(self.pc)
        function = word and word.function
        held = self.register(name)
        if held is not None or not (word and function and self.image.compiled):
            return held
        if name in function.spilled:
            address = self.stack_pointer + function.spilled[name]
            return self._read(self.image.compiled.stack, address) if word.framed else None
        if word.fault and name == RETURN_ADDRESS:  # nothing needs it any more, but it is where it was
            earlier = takewhile(lambda pc: self._function_at(pc) is function, range(self.pc, 0, -1))
            return next(filter(None, (replace(self, pc=pc).register(name) for pc in earlier)), None)
        return None

    def _function_at(self, pc: int) -> CFunction | None:
        return word.function if (word := self.image.compiled_word(pc)) else None

    def callers(self) -> Iterator[int]:
        """The word of each call that is under way, from the latest."""
        call = self
        for _ in range(_DEEPEST):
            word, back = self.image.compiled_word(call.pc), call.word(RETURN_ADDRESS)
            if not (word and back and self._function_at(back - 1)):
                return
            yield back - 1
            frame = word.function.frame_bytes if word.function and word.framed else 0
            call = replace(call, pc=back, sp=call.stack_pointer + frame)

    def _read(self, space: str, address: int) -> int:
        return int.from_bytes(self.session.read(cast(Space, space), address, 4, me=self.me))
