"""The warning about instructions that work only as consecutive steps."""

from itertools import pairwise

from npemu.asm.isa import MULTIPLY_STEPS
from npemu.asm.parse.model import Statement
from npemu.asm.parse.program import Program
from npemu.asm.report import SourceError

_SEQUENCES = [
    ["pop_count1", "pop_count2", "pop_count3"],
    *([step for step in MULTIPLY_STEPS if step.startswith(size)] for size in ("24x8", "16x16", "32x32")),
]
_EARLIER = {second: first for steps in _SEQUENCES for first, second in pairwise(steps)}


def check_sequences(program: Program) -> None:
    """Neighbours in the text are compared, so a sequence that runs on through a branch is warned of too."""
    if program.report.errors:
        return  # a step that failed to assemble has no name
    nothing = Statement(program.statements[0].site)
    for first, second in pairwise([nothing, *program.instructions, nothing]):
        if first.step == "local_csr_rd" and second.step != "immed":
            message = "local_csr_rd is not followed by an immed, so the value is lost"
            problem = SourceError("sequence", message, "put immed[dest, 0] directly after it")
            program.report.warning(first.site, problem)
        if second.step in _EARLIER and not _alike(first.step, _EARLIER[second.step]):
            message = f"{second.step} does not directly follow {_EARLIER[second.step]}"
            problem = SourceError("sequence", message, "the steps must be consecutive, and in order")
            program.report.warning(second.site, problem)


def _alike(step: str, other: str) -> bool:
    """The three multiply starts are one word."""
    return MULTIPLY_STEPS.get(step, step) == MULTIPLY_STEPS.get(other, other)
