"""Where calls put things. A function may overwrite any register, and its callers know which it does."""

import re

from npemu.asm.compiled import RETURN_ADDRESS
from npemu.compiler.back.code import BANK_A, BANK_B, Reg, Seat
from npemu.compiler.front.clang import c_name
from npemu.compiler.middle.lower import ARGUMENT_WORDS, STACK_POINTER

ARGUMENTS = [Reg(seat=Seat(at % 2, at // 2), bank=at % 2) for at in range(ARGUMENT_WORDS)]  # and results
LINK = Reg(RETURN_ADDRESS, seat=Seat(BANK_A, ARGUMENT_WORDS // 2), bank=BANK_A)
STACK = Reg(outside=STACK_POINTER, bank=BANK_B)
STACK_LIMIT = Reg(outside="stack_limit", bank=BANK_A)


def label_of(function: str) -> str:
    """The assembler's labels have no dots, and ours in a function have two underscores."""
    return re.sub(r"\W", lambda match: f"_{ord(match[0]):x}", c_name(function), flags=re.ASCII) + "#"
