"""Addresses for `.local_mem` and `.global_mem`."""

from collections.abc import Iterable

from npemu.asm.image import Block
from npemu.asm.report import SourceError, suggest
from npemu.asm.target import Target

_ALIASES = {"sram": "sram0", "lm": "local", "lmem": "local", "local_mem": "local", "sdram": "dram"}


class Layout:
    """Hands out each memory from its lowest address up. Programs assembled together share one."""

    def __init__(self, target: Target, taken: Iterable[Block] = ()) -> None:
        """`taken` belongs to programs assembled earlier. A `.global_mem` of the same name shares it."""
        self._regions = {
            "local": ("local", 0, target.local_bytes),
            "scratch": ("scratch", 0, target.scratch_bytes),
            "dram": ("dram", 0, target.dram_bytes),
            **{
                f"sram{n}": ("sram", n << target.sram_channel_shift, target.sram_channel_bytes)
                for n in range(target.sram_channels)
            },
        }
        self._used = dict.fromkeys(self._regions, 0)
        self._globals: dict[str, tuple[str, Block]] = {}
        for block in taken:
            region = (
                f"sram{block.address >> target.sram_channel_shift}" if block.space == "sram" else block.space
            )
            if region in self._regions and region != "local":
                end = block.address + block.size - self._regions[region][1]
                self._used[region] = max(self._used[region], end)
                self._globals[block.name] = region, block

    def __copy__(self) -> "Layout":
        """One on which to try whether blocks that are not shared would fit."""
        trial = Layout.__new__(Layout)
        trial._regions, trial._used, trial._globals = self._regions, dict(self._used), {}
        return trial

    def next_program(self) -> None:
        self._used["local"] = 0  # every ME has its own

    def reserve(self, name: str, written: str, size: int, alignment: int, shared: bool) -> Block:
        region = _ALIASES.get(written.lower(), written.lower())
        if region not in self._regions:
            hint = suggest(
                written, [*self._regions, "sram", "lm"], "use SRAM, SRAM0 to SRAM3, DRAM, SCRATCH or LM"
            )
            raise SourceError("memory", f"this machine has no memory called {written}", hint, written)
        if shared and name in self._globals:
            earlier, block = self._globals[name]
            if (earlier, block.size) != (region, size):
                message = f"{name} is already {block.size} bytes of {earlier}"
                raise SourceError("memory", message, "declare it alike everywhere, in an included file", name)
            return block
        space, base, capacity = self._regions[region]
        alignment = max(alignment, 8 if space == "dram" else 4)
        start = -(-self._used[region] // alignment) * alignment
        if start + size > capacity:
            message = (
                f"{name} does not fit: {written} has {max(0, capacity - start)} bytes left of {capacity}"
            )
            raise SourceError("memory-full", message, "make it smaller, or move it to a larger memory", name)
        self._used[region] = start + size
        block = Block(name, space, base + start, size)
        if shared and space != "local":
            self._globals[name] = region, block
        return block
