"""The assembler and disassembler for microengine code."""

from npemu.asm.assembler import assemble, assemble_text, assemble_together, confined
from npemu.asm.commands import assemble_file, disassemble_file
from npemu.asm.container import is_image, load_image, save_image
from npemu.asm.diagnostics import AssemblyFailedError, Diagnostic, Expansion, Source
from npemu.asm.disasm.views import disassemble, disassemble_word, listing
from npemu.asm.image import Image, Symbol
from npemu.asm.isa import MIX_CLASSES, mix_class

__all__ = [
    "MIX_CLASSES",
    "AssemblyFailedError",
    "Diagnostic",
    "Expansion",
    "Image",
    "Source",
    "Symbol",
    "assemble",
    "assemble_file",
    "assemble_text",
    "assemble_together",
    "confined",
    "disassemble",
    "disassemble_file",
    "disassemble_word",
    "is_image",
    "listing",
    "load_image",
    "mix_class",
    "save_image",
]
