"""What the emulator's incidents mean in a program's own terms: its names, and how to mend it."""

from collections.abc import Mapping

from npemu.asm import Image
from npemu.asm.image import Block
from npemu.emulator import replies

FRAME_REGISTERS = 16  # each context's share of a register file
_REGIONS = {"local": "LM", "scratch": "SCRATCH", "sram": "SRAM", "dram": "DRAM"}


def named_operands(raw: replies.Incident, images: Mapping[int, Image]) -> dict[str, int | str]:
    """The emulator knows registers, signals and memory by number. The source has better names."""
    operands, image, pc = dict(raw["operands"]), images.get(raw["me"]), raw["pc"]
    if image is None:
        return operands
    if "register" in operands:
        number = int(operands["number"]) - FRAME_REGISTERS * raw["context"]
        operands["register"] = image.register_name(str(operands["space"]), number, pc) or operands["register"]
    if "signal" in operands and (owner := images.get(int(operands["me"]))):
        # The place is the sender's, which says nothing of where another program is.
        operands["signal"] = signal_title(
            owner, int(operands["signal"]), pc if owner is image else len(owner.words)
        )
    if block := _block_at(raw, image):
        operands["block"] = block.name
    return operands


def signal_title(image: Image, number: int, pc: int) -> str:
    name = image.signal_name(number, pc)
    return f"{name} ({number})" if name else str(number)


def hint(raw: replies.Incident, image: Image) -> str | None:
    if raw["kind"] == "lm-offset":
        return _offset_hint(raw, _block_at(raw, image))
    if raw["kind"] == "unaligned":
        return _alignment_hint(raw, _block_at(raw, image))
    return None


def _offset_hint(raw: replies.Incident, block: Block | None) -> str:
    """An offset adds only to a pointer that is a multiple of a power of two above it."""
    reach = 4 << int(raw["operands"]["offset"]).bit_length()
    advice = f"keep the pointer at a multiple of {reach} bytes, or step it with ++"
    if block is None:
        return advice
    if block.address % reach == 0:
        return (
            f"it points {int(raw['operands']['address']) - block.address} bytes into {block.name}; {advice}"
        )
    # Enough for every word of the block that an offset, at most 15, can reach.
    return _realign(block, max(reach, min(64, 1 << (block.size - 1).bit_length())))


def _alignment_hint(raw: replies.Incident, block: Block | None) -> str:
    alignment = int(raw["operands"]["alignment"])
    if raw["operands"]["space"] == "ring":
        return "a ring's address is its number times 4, and its head and tail count bytes"
    if block is not None and block.address % alignment:
        return _realign(block, alignment)
    within = f"it lies in {block.name}; " if block else ""
    return f"{within}addresses count bytes, and this one must be a multiple of {alignment}"


def _realign(block: Block, alignment: int) -> str:
    return (
        f"{block.name} starts at {block.address:#x}; align it to {alignment} bytes with a last operand, "
        f"as in `.local_mem {block.name} {_REGIONS[block.space]} {block.size} {alignment}`"
    )


def _block_at(raw: replies.Incident, image: Image) -> Block | None:
    space, address = raw["operands"].get("space"), int(raw["operands"].get("address", -1))
    held = (
        block for block in image.blocks if block.space == space and 0 <= address - block.address < block.size
    )
    return next(held, None)
