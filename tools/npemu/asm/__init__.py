"""The assembler and disassembler for microengine code."""

from npemu.asm.diagnostics import AssemblyFailedError, Diagnostic, Expansion, Source
from npemu.asm.image import Image, Symbol

__all__ = ["AssemblyFailedError", "Diagnostic", "Expansion", "Image", "Source", "Symbol"]
