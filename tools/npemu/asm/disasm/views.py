"""An image as text for people: a listing, or source that assembles to the same words."""

from npemu.asm.diagnostics import printable
from npemu.asm.image import Image, Symbol

_SPACES = {"gpr_a": "A", "gpr_b": "B", "s_in": "S in ", "s_out": "S out ", "d_in": "D in ", "d_out": "D out "}
_RANGES_SHOWN = 8


def disassemble(image: Image) -> str:
    """Source that assembles to the image's words."""
    from npemu.asm.disasm.disassembler import program_text

    return program_text(image)


def disassemble_word(word: int, contexts: int = 8) -> str:
    """One word, with registers named after their places and with addresses as numbers."""
    from npemu.asm.disasm.disassembler import word_text

    return word_text(word, contexts)


def listing(image: Image) -> str:
    """Each word with its address, its meaning and its source line; then where every name was put."""
    mode = f"{image.contexts} contexts" + ", next-neighbour registers in self mode" * image.nn_self
    lines = [f"{image.name}: {len(image.words)} word{'s' * (len(image.words) != 1)}, {mode}", ""]
    lines += [f"  pc  word        {'instruction':46}  source", *_code(image)]
    for title, symbols in (("Registers", image.registers), ("Signals", image.signals)):
        if symbols:
            lines += ["", f"{title:26}{'place':14}held before words"]
            lines += map(_symbol, sorted(symbols, key=lambda symbol: symbol.name))
    if image.blocks:
        lines += ["", f"{'Memory':26}{'place':22}bytes"]
        lines += [
            f"  {name:23} {space:8}{address:#010x}    {size}" for name, space, address, size in image.blocks
        ]
    for warning in image.warnings:
        lines += ["", *str(warning).split("\n")]
    return "".join(printable(line).rstrip() + "\n" for line in lines)


def _code(image: Image) -> list[str]:
    labels: dict[int, list[str]] = {}
    for name, pc in image.labels.items():
        labels.setdefault(pc, []).append(f"{name}#:")
    lines: list[str] = []
    shown: list[int] = []  # the calls that the previous word was in, outermost first
    for pc, word in enumerate(image.words):
        lines += labels.get(pc, [])
        source, calls = image.source(pc), _calls(image, pc)
        for depth, (call, expansion) in enumerate(zip(calls, reversed(source.chain), strict=True)):
            if shown[depth : depth + 1] != [call]:
                lines.append(f"{'':66}{_where(expansion.file, expansion.line, expansion.text, depth)}")
        shown = calls
        origin = _where(source.file, source.line, source.text, len(calls)) if source.line else ""
        lines.append(f"{pc:4}  {word:010x}  {disassemble_word(word, image.contexts):46}  {origin}")
    return lines + labels.get(len(image.words), [])


def _calls(image: Image, pc: int) -> list[int]:
    found, call = [], image.source_map.words[pc][1] if image.source_map.words else -1
    while call >= 0:
        found.append(call)
        call = image.source_map.calls[call][2]
    return found[::-1]


def _where(file: str, line: int, text: str, depth: int) -> str:
    place = f"{file.rpartition('/')[2]}:{line}"
    return f"{place:20} {'| ' * depth}{' '.join(text[:200].split())}"


def _symbol(symbol: Symbol) -> str:
    place = "@" * symbol.absolute + _SPACES.get(symbol.space, "NN " if symbol.space == "nn" else "")
    ranges = [f"{start}-{end - 1}" if end > start + 1 else str(start) for start, end in symbol.ranges]
    if len(ranges) > _RANGES_SHOWN:
        ranges[_RANGES_SHOWN - 1 :] = [f"and {len(ranges) - _RANGES_SHOWN + 1} more"]
    return f"  {symbol.name:23} {place + str(symbol.number):14}{', '.join(ranges)}"
