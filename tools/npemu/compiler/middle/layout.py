"""Placing a bare program's data: where a qualifier says, or else in the fastest tier that has room."""

import re
from collections.abc import Sequence
from copy import copy

from npemu.asm.image import Block
from npemu.asm.parse.memory import Layout
from npemu.asm.report import SourceError
from npemu.asm.target import Target
from npemu.compiler.front.llvm import round_up
from npemu.compiler.microcode import Datum
from npemu.compiler.middle.data import Object
from npemu.compiler.middle.homes import TAG_SHIFT, TIERS, Home, Tier
from npemu.compiler.places import refusal
from npemu.compiler.setting import Request
from npemu.words import size as shown

STACK = "the stack"
_OURS = re.compile(
    r"[ab]\d+|\w+_(?:[ab]|spill)\d+|sp|stack_limit|(?:arrived|pair|signal)\d+|written(?:_pair)?|stored\w*|\w+_done|returned"
)


class DataLayout:
    """It asks the assembler's own `Layout`, so its directives give the addresses that it assumes."""

    def __init__(self, request: Request, target: Target, taken: Sequence[Block]) -> None:
        self.request = request
        self._layout = Layout(target._replace(dram_bytes=min(target.dram_bytes, 1 << TAG_SHIFT)), taken)
        self.directives: list[str] = []
        self.homes: dict[str, Home] = {}
        self.data: list[Datum] = []
        self.blocks: dict[str, str] = {}  # the assembler's name for each object
        self.set_aside("null", "local", 4)  # so that no object has the address of a null pointer

    def copies(self, tier: Tier) -> int:
        """Of what each thread has. Outside local memory, a thread's copy goes by its number on the chip."""
        last = max(self.request.mes)
        return self.request.threads + (0 if tier == "local" else 8 * (last // 8 * 16 + last % 8))

    def set_aside(self, name: str, tier: str, size: int) -> None:
        self._reserve(name, tier, size, 4, False)

    def _reserve(self, name: str, tier: str, size: int, align: int, shared: bool) -> Block:
        block = self._layout.reserve(name, tier, size, align, shared)
        region = "LM" if tier == "local" else tier.upper()
        self.directives.append(
            f".{'global' if shared else 'local'}_mem {name} {region} {size} {align}  // at {block.address:#x}"
        )
        return block

    def _fits(self, tier: Tier, *sizes: tuple[int, int]) -> bool:
        trial = copy(self._layout)
        try:
            for size, align in sizes:
                trial.reserve("", tier, size, align, False)
        except SourceError:
            return False
        return True

    def has_room_for_stack(self, tier: Tier, size: int) -> bool:
        return self._fits(tier, (size * self.copies(tier), 8))

    def place(self, datum: Object, stack: tuple[Tier, int] = ("local", 0)) -> None:
        """Room is left for the `stack`, which comes last so that it can still grow."""
        shared_by_mes = len(self.request.mes) > 1 and not (datum.constant or datum.per_thread)
        for tier in [datum.tier] if datum.tier else TIERS[shared_by_mes:]:
            align = max(datum.align, 8 if tier == "dram" else 4)
            stride, copies = round_up(datum.size, align), self.copies(tier) if datum.per_thread else 1
            size = stride * copies if datum.per_thread else round_up(datum.size, 4)
            after = [(stack[1] * self.copies(tier), 8)] * (tier == stack[0] and stack[1] > 0)
            if self._fits(tier, (size, align), *after):
                # Programs that run together share what they declare alike.
                shared = datum.exported and tier == datum.tier != "local" and not datum.per_thread
                address = self._reserve_for(datum, tier, size, align, shared)
                self.homes[datum.key] = Home(tier, address, thread_bytes=stride * datum.per_thread)
                self.data.append(
                    Datum(
                        datum.name,
                        tier,
                        address,
                        stride if datum.per_thread else datum.size,
                        copies,
                        datum.constant,
                    )
                )
                return
        where = f"what is left of {datum.tier}" if datum.tier else "any memory"
        hint = "make it smaller" + ", or give it a slower tier" * (datum.tier not in (None, "dram"))
        raise refusal(
            "memory-full",
            f"{datum.name} takes {shown(datum.size)}, and does not fit {where}",
            datum.place,
            hint,
        )

    def _reserve_for(self, datum: Object, tier: Tier, size: int, align: int, shared: bool) -> int:
        name = re.sub(r"\W", "_", datum.key.lstrip("@"), flags=re.ASCII)
        while _OURS.fullmatch(name) or name in ("null", *self.blocks.values()):
            name += "_"
        self.blocks[datum.key] = name
        try:
            return self._reserve(name, tier, size, align, shared).address
        except SourceError as problem:
            raise refusal(
                "memory", problem.message, datum.place, "another program declares it otherwise"
            ) from None
