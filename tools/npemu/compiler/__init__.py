"""The C compiler. clang and LLVM read and optimise the C; what is here knows the microengine.

front       runs clang, and reads its IR
middle      places the data, and turns the IR into operations on words
back        chooses, orders and allocates instructions; `passes` has their order
program     a bare program: `main`, with its data and stacks
kernel      an algorithm's macros
"""

from npemu.compiler.microcode import PASSES, Microcode
from npemu.compiler.program import compile_program
from npemu.compiler.setting import Request

__all__ = ["PASSES", "Microcode", "Request", "compile_program"]
