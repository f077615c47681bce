"""Words back to source. A line that does not assemble to the same bits becomes a `.word`."""

import re
from functools import cache, lru_cache
from typing import NamedTuple, TypeGuard

from npemu.asm.diagnostics import printable
from npemu.asm.disasm.decode import Word, reading, readings
from npemu.asm.encode.shapes import build
from npemu.asm.image import Image
from npemu.asm.isa import STOCK_ROTATES, Form
from npemu.asm.parse.model import Statement, Web
from npemu.asm.parse.symbols import Symbols
from npemu.asm.preprocess.lexer import Line, SourceFile, tokenize
from npemu.asm.report import Site

_ARRAYS = ("$s", "$$d", "n$n")
_GPR = re.compile(r"(?<![\w$@])@?[ab]\d+\b(?!#)")
_NOWHERE = Site(Line(SourceFile("", "")))


class _Decoded(NamedTuple):
    text: str = ""
    form: Form | None = None
    """None if `text`, when there is any, is only near what the word does."""
    slots: int | None = None
    """The defer count of a branch or swap."""


@cache
def _physical_registers(contexts: int) -> Symbols:
    symbols, count = Symbols([0], set()), 128 // contexts
    for array in _ARRAYS:
        symbols.declare(array, count, False, set(), _NOWHERE)
    for at, name in enumerate(symbols.declared):
        name.number = at % count
    for prefix, size in (("a", count), ("b", count), ("@a", 128), ("@b", 128)):
        for number in range(size):
            symbols.declare(f"{prefix}{number}", None, False, set(), _NOWHERE)
            symbols.declared[-1].number, symbols.declared[-1].bank = number, "ab".index(prefix[-1])
    return symbols


@lru_cache(maxsize=16384)
def _decode(value: int, contexts: int) -> _Decoded:
    nearest = ""
    for form, text in readings(value, contexts):
        statement = Statement(_NOWHERE)
        build(form, tokenize(text), statement, _physical_registers(contexts), contexts)
        for ref in (*statement.uses, *statement.defs):
            ref.web = Web(ref.variable, _NOWHERE)
            ref.web.number, ref.web.bank = ref.variable.name.number or 0, ref.variable.name.bank or 0
        if statement.encode and statement.encode() == value:
            return _Decoded(text, form, statement.control.defer if statement.control else None)
        nearest = nearest or text
    return _Decoded(nearest)


def _raw(value: int, decoded: _Decoded) -> str:
    meaning = f"like {decoded.text}" if decoded.text else "not an instruction"
    return f".word {value:#012x}  /* {meaning} */"


def word_text(value: int, contexts: int) -> str:
    decoded = _decode(value, contexts)
    return decoded.text if decoded.form else _raw(value, decoded)


def _context_mode(image: Image) -> int:
    """Bare words do not say; they are taken as 4-context code if only that explains them all."""
    if image.source_map.words or image.contexts == 4 or all(_decode(word, 8).form for word in image.words):
        return image.contexts
    return 4 if all(_decode(word, 4).form for word in image.words) else 8


def _is_stock(form: Form | None) -> TypeGuard[Form]:
    """An optional instruction stays a `.word`, so that the source assembles for any machine."""
    return form is not None and form.requires in ("", STOCK_ROTATES)


def program_text(image: Image) -> str:
    contexts = _context_mode(image)
    decoded = [_decode(word, contexts) for word in image.words]
    labels = {
        pc: name for name, pc in image.labels.items() if re.fullmatch(r"[A-Za-z_]\w{0,200}", name, re.ASCII)
    }

    def label(pc: int) -> str:
        if pc > len(decoded):
            return str(pc)
        name = f"L{pc}"
        while name in image.labels:
            name += "_"
        return labels.setdefault(pc, name) + "#"

    texts = []
    for pc, (word, entry) in enumerate(zip(image.words, decoded, strict=True)):
        slots = decoded[pc + 1 : pc + 1 + (entry.slots or 0)]
        if (
            _is_stock(entry.form)
            and len(slots) == (entry.slots or 0)
            and all(slot.slots is None for slot in slots)
        ):
            texts.append(reading(Word(word, entry.form, contexts, label)))
        else:
            texts.append(_raw(word, entry))
    lines = _declarations(image, contexts, "\n".join(text for text in texts if text[0] != "."))
    for pc, text in enumerate(texts):
        lines += [f"{labels[pc]}#:"] if pc in labels else []
        lines.append(f"    {text:56} ; {pc:4}  {image.words[pc]:010x}")
    lines += [f"{labels[len(texts)]}#:"] if len(texts) in labels else []
    return "\n".join(lines) + "\n"


def _declarations(image: Image, contexts: int, code: str) -> list[str]:
    lines = [f"; {printable(image.name)}, disassembled. Registers are named after their places."]
    if image.data:
        lines.append("; The image also has .init data, which is not shown here.")
    lines += [".num_contexts 4"] * (contexts == 4) + [".init_nn_mode self"] * image.nn_self
    gprs = sorted(set(_GPR.findall(code)), key=lambda name: (name.rstrip("0123456789"), len(name), name))
    lines += [f".reg volatile {' '.join(gprs[at : at + 16])}" for at in range(0, len(gprs), 16)]
    lines += [f".reg_addr {name} {name.lstrip('@ab')} {name.lstrip('@')[0].upper()}" for name in gprs]
    for array in _ARRAYS:
        if array + "[" in code:
            lines += [f".reg volatile {array}[{128 // contexts}]", f".addr {array} 0"]
    return [*lines, ""]
