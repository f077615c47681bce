"""The assembler and disassembler for microengine code."""

from npemu.asm.assembler import assemble, assemble_text, assemble_together
from npemu.asm.diagnostics import AssemblyFailedError, Diagnostic, Expansion, Source
from npemu.asm.image import Image, Symbol
from npemu.asm.isa import MIX_CLASSES, mix_class

__all__ = ["AssemblyFailedError", "Diagnostic", "Expansion", "Image", "Source", "Symbol", "assemble", "assemble_text", "assemble_together", "MIX_CLASSES", "mix_class"]
