"""The last order: nops where a delay is still open, the branches, and work moved into their defer slots."""

from collections.abc import Mapping
from dataclasses import replace

from npemu.compiler.back.coalesce import ends_of
from npemu.compiler.back.code import NEIGHBOURS, Block, Code, Fetched, Instr, Line, Pointed, Reg, Seat
from npemu.compiler.back.convention import label_of
from npemu.compiler.back.schedule import delays_of
from npemu.compiler.back.select import BRANCHES
from npemu.compiler.middle.builder import OPPOSITE
from npemu.compiler.setting import Setting

_SEARCH = 12  # instructions before a branch that are tried for its slots


def block_label(code: Code, block: Block | None) -> str:
    """None is the end of the function."""
    return f"{label_of(code.name)[:-1]}__{code.blocks.index(block) if block else 'end'}#"


def finish(code: Code, seats: Mapping[Reg, Seat], setting: Setting) -> Code:
    def needed(instr: Instr) -> bool:
        return not (ends := ends_of(instr)) or seats.get(ends[0], ends[0]) != seats.get(ends[1], ends[1])

    code = _without_empty_blocks(code.rewritten(lambda block: [*filter(needed, block.instrs)]))
    following = dict(zip(code.blocks, [*code.blocks[1:], None], strict=True))

    def rewrite(block: Block) -> list[Instr]:
        *body, last = _padded(_without_needless_test(block), seats, setting)
        out: list[Instr] = []
        for instr in body:
            if instr.role != "wait":
                out.append(instr)
            elif (
                out[-1].role == "read" and out[-1].detail == instr.detail and "pair" not in str(instr.detail)
            ):
                line = (command := out.pop()).lines[0]
                swap = replace(
                    command,
                    lines=(line._replace(text=line.text.replace("sig_done", "ctx_swap")),),
                    role="wait",
                )
                out = _deferring(out, swap, 2 * setting.reorder, seats)
            else:
                out = _deferring(out, instr, 2 * setting.reorder, seats)
        for branch, slots in _branches(code, block, last, following[block]):
            out = _deferring(out, branch, slots * setting.reorder, seats)
        return out

    return code.rewritten(rewrite)


def _without_empty_blocks(code: Code) -> Code:
    def beyond(block: Block) -> Block:
        passed = set()
        while len(block.instrs) == len(block.targets) == 1 and block not in passed:
            passed.add(block)
            block = block.targets[0]
        return block

    for block in code.blocks:
        block.targets = tuple(map(beyond, block.targets))
    reached = {code.blocks[0], *(target for block in code.blocks for target in block.targets)}
    return replace(code, blocks=[block for block in code.blocks if block in reached])


def _without_needless_test(block: Block) -> Block:
    """An ALU instruction has already said whether its result is 0."""
    if block.condition not in ("eq", "ne") or len(block.instrs) < 2:
        return block
    *body, maker, test = block.instrs
    made, tested = maker.lines[-1], [each for each in test.operands if each != 0]
    sets_flags = maker.role == "plain" and made.text.startswith(("alu[", "alu_shf[", "mul_step["))
    if not sets_flags or tested != [made.dest] or any(reg.bank == NEIGHBOURS for reg in maker.writes):
        return block
    return replace(block, instrs=[*body, replace(maker, role="exit")])


def _branches(code: Code, block: Block, last: Instr, following: Block | None) -> list[tuple[Instr, int]]:
    """What ends a block, each with its defer slots."""
    if last.lines and not block.targets:
        return [(last, 0 if last.detail == "fault" else 3)]
    found = []
    onward = block.targets[-1] if block.targets else None
    if len(block.targets) == 2:
        taken, condition = block.targets[0], block.condition
        if taken is following:
            taken, onward, condition = block.targets[1], taken, OPPOSITE[condition]
        branch = Line(f"{BRANCHES[condition]}[{block_label(code, taken)}]")
        found.append((replace(last, lines=(*last.lines, branch)), 3))
    if onward is not following:
        found.append(
            (Instr((Line(f"br[{block_label(code, onward)}]"),), last.place, "exit"), 0 if found else 2)
        )
    return found


def _padded(block: Block, seats: Mapping[Reg, Seat], setting: Setting) -> list[Instr]:
    def real(thing: object) -> object:
        return seats[thing] if isinstance(thing, Reg) else thing

    out: list[Instr] = []
    time, lands = 0, dict[object, int]()
    for instr in block.instrs:
        used, written = delays_of(instr, setting)
        wait = max((lands.get(real(each), 0) - time for each in used), default=0)
        if instr.role in ("call", "exit"):  # what comes next cannot know of writes on their way
            wanted = None if instr.role == "call" else _read_soon(block, seats, setting)
            waits = [
                at - time
                for each, at in lands.items()
                if isinstance(each, Seat) and (wanted is None or each in wanted)
            ]
            wait = max([wait, *waits])
        out += [Instr((Line("nop"),), instr.place, "barrier") for _ in range(wait)] + [instr]
        time += max(wait, 0) + instr.words - (instr.role == "choice")  # one line of a choice may be skipped
        lands.update({real(each): time + delay for each, delay in written.items()})
    return out


def _read_soon(block: Block, seats: Mapping[Reg, Seat], setting: Setting) -> set[Seat] | None:
    """The registers that are read just after the block. None if that is not plain to see."""
    found = set()
    for target in block.targets:
        first = [instr for instr in target.instrs if instr.words][: 2 * setting.neighbour_delay]
        if len(first) < 2 * setting.neighbour_delay or any(instr.is_fence for instr in first):
            return None
        found |= {seats[reg] for instr in first for reg in instr.reads if reg.bank == NEIGHBOURS}
    return found if block.targets else None


def _deferring(before: list[Instr], branch: Instr, slots: int, seats: Mapping[Reg, Seat]) -> list[Instr]:
    """The instructions and then the branch or swap, with those that may follow it moved into its slots."""

    def real(regs: tuple[Reg, ...]) -> set[object]:
        return {seats.get(reg, reg) for reg in regs}

    read = real(tuple(each for each in branch.operands if isinstance(each, Reg)))
    written = real(branch.writes)
    moved: list[Instr] = []
    past_command = any(isinstance(each, Fetched) for each in branch.operands)
    for instr in [] if _is_timed(branch) else reversed(before[-_SEARCH:]):
        if instr.role not in ("plain", "copy", "constant", "read") or any(
            r.bank == NEIGHBOURS for r in instr.writes
        ):
            break
        fetches = any(isinstance(each, Fetched) for each in instr.operands)
        free = not (real(instr.writes) & (read | written) or real(instr.reads) & written)
        if instr.role != "read" and free and instr.words <= slots and not (fetches and past_command):
            moved.insert(0, instr)
            slots -= instr.words
        elif _is_timed(instr):
            break
        else:
            read |= real(instr.reads)
            written |= real(instr.writes)
            past_command |= fetches
    if words := sum(instr.words for instr in moved):
        line = branch.lines[-1]
        branch = replace(
            branch, lines=(*branch.lines[:-1], line._replace(text=f"{line.text}, defer[{words}]"))
        )
        # Nothing may be taken out of these slots again.
        return [
            *(each for each in before if each not in moved),
            branch,
            *(replace(each, role="barrier") for each in moved),
        ]
    return [*before, branch]


def _is_timed(instr: Instr) -> bool:
    """Whether it counts on the instructions before it to cover a delay."""
    return any(isinstance(each, Pointed) for each in instr.operands) or any(
        r.bank == NEIGHBOURS for r in instr.reads
    )
