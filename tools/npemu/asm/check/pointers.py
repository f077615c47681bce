"""The warning about a pointer that is used inside its load delay."""

from npemu.asm.allocate.flow import Block, Flow
from npemu.asm.isa import LM0, LM1, T_INDEX
from npemu.asm.parse.program import Program
from npemu.asm.report import SourceError

_NAMES = {LM0: "*l$index0", LM1: "*l$index1", T_INDEX: "T_INDEX"}
# The writes to a pointer that are pending (bit n: one takes effect in n + 1 cycles), and whether an earlier
# write has taken effect and not been used yet.
_State = tuple[int, bool]


def _after(state: _State, cycles: int) -> _State:
    pending, fresh = state
    return pending >> cycles, fresh or bool(pending & (1 << cycles) - 1)


def check_pointers(program: Program, flow: Flow) -> None:
    """Warn of a pointer that is used while a write to it is pending.

    Code that writes the pointer several instructions ahead of each use does this on purpose. It is told apart
    by each use seeing a value that no other has seen.
    """
    for pointer in _NAMES:
        if not program.target.csr_delay or not any(s.loads & pointer for s in program.instructions):
            continue
        pending: list[tuple[Block, _State]] = [(flow.entry, (0, False))]
        seen = set(pending)
        while pending:
            block, state = pending.pop()
            state = _through(program, flow, block, pointer, state)
            for successor, taken in block.successors:
                onward = (successor, _after(state, _cycles_lost(program, flow, block, taken)))
                if onward not in seen:
                    seen.add(onward)
                    pending.append(onward)


def _cycles_lost(program: Program, flow: Flow, block: Block, taken: bool) -> int:
    last = flow.nodes[block.end - 1]
    if not last.control or last.encode:
        return 0
    if last.control.kind is None:
        return program.target.csr_delay  # other threads run, or this one sleeps
    return max(0, program.target.penalties[last.control.kind] - last.control.defer) if taken else 0


def _through(program: Program, flow: Flow, block: Block, pointer: int, state: _State) -> _State:
    pending, fresh = state
    for node in flow.nodes[block.start : block.end]:
        if not node.encode:
            continue
        if node.pointers & pointer:
            if pending and not fresh:
                program.report.warning(node.site, _too_early(pointer, pending.bit_length(), program))
            fresh = False
        if pending:
            pending, fresh = _after((pending, fresh), 1)
        if node.loads & pointer:
            pending |= 1 << program.target.csr_delay - 1
    return pending, fresh


def _too_early(pointer: int, missing: int, program: Program) -> SourceError:
    message = f"{_NAMES[pointer]} is used before the value written to it has landed, so the old one is used"
    hint = f"a pointer write takes {program.target.csr_delay} instructions to land: "
    return SourceError("pointer-delay", message, hint + f"put {missing} more in between (nop will do)", "*")
