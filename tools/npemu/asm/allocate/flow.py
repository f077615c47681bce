"""The flow graph.

A subroutine's blocks appear once for each call, so that what is live across one call is not live across
all of them. The graph is laid out as a row of points: one at the start of each block, and one after each
statement. A set of points is an int with a bit for each.
"""

from dataclasses import dataclass, field
from itertools import pairwise

from npemu.asm.parse.model import Control, Statement, Variable
from npemu.asm.parse.program import Program
from npemu.asm.parse.symbols import LabelUse
from npemu.asm.preprocess.expression import Number, resolve
from npemu.asm.report import Site, SourceError

# If the copies of subroutines would pass this many points, none is made,
# and every rtn is taken to return to every caller.
_MOST_POINTS = 40_000

# The return addresses that registers are known to hold. None stands for the one that an rtn has just read.
_Links = frozenset[tuple[Variable | None, int]]


@dataclass(eq=False, slots=True)
class Block:
    """Statements `first` up to `last`, at the points `start` + 1 up to `end`."""

    first: int
    last: int
    callers: tuple[int, ...]
    start: int = 0
    end: int = 0
    successors: list[tuple["Block", bool]] = field(default_factory=list)
    """Each with whether the branch is taken to reach it."""
    predecessors: list["Block"] = field(default_factory=list)


def span(start: int, end: int) -> int:
    return ((1 << end - start) - 1) << start


def intervals(points: int) -> list[tuple[int, int]]:
    """The runs of a set of points, half-open and in order."""
    edges, found = points ^ points << 1, []
    while edges:
        found.append(edges.bit_length() - 1)
        edges ^= 1 << found[-1]
    return list(zip(found[::-2], found[-2::-2], strict=True))


class Flow:
    def __init__(self, program: Program) -> None:
        self.statements = program.statements
        tracer = _Tracer(program)
        self.blocks = tracer.trace(follow_calls=True) or tracer.trace(follow_calls=False)
        self.entry = self.blocks[0]
        self.blocks.sort(key=lambda block: (block.callers, block.first))
        self.nodes: list[Statement] = []  # the statement just before each point
        for block in self.blocks:
            block.start = len(self.nodes)
            self.nodes.append(Statement(self.statements[block.first].site))
            self.nodes += self.statements[block.first : block.last]
            block.end = len(self.nodes)
            for successor, _ in block.successors:
                successor.predecessors.append(block)
        self.everywhere = span(0, len(self.nodes))

    def within(self, first: int, last: int) -> int:
        """The points of a stretch of statements, and of the subroutines that it calls."""
        points = 0
        for block in self.blocks:
            if block.callers and any(first <= caller < last for caller in block.callers):
                points |= span(block.start, block.end)
            elif block.first < last and first < block.last:
                offset = block.start + 1 - block.first
                start = block.start if first <= block.first else first + offset
                points |= span(start, min(last, block.last) + offset)
        return points


class _Tracer:
    def __init__(self, program: Program) -> None:
        self.program, self.statements = program, program.statements
        self.index_of_pc = [at for at, statement in enumerate(self.statements) if statement.encode]
        self.link_registers = self._link_registers()
        self.loaded = {s: self._index(s.label, s.site) for s in program.instructions if s.label}
        self.loaded_labels = sorted({at for found in self.loaded.values() for at in found})
        self.targets = {
            statement.control: self._targets(statement.control, statement.site)
            for statement in self.statements
            if statement.control and not statement.encode
        }
        leaders = {0, len(self.statements), *self.loaded_labels}
        leaders.update(at for targets in self.targets.values() for at in targets)
        leaders.update(at + 1 for at, s in enumerate(self.statements) if s.control and not s.encode)
        self.last_of = dict(pairwise(sorted(leaders)))

    def _link_registers(self) -> set[Variable]:
        """The registers that an rtn reads, and those that are copied to them."""
        sources: dict[Variable, list[Variable]] = {}
        pending = []
        for statement in self.program.instructions:
            if statement.control and statement.control.register:
                pending.append(statement.control.register.variable)
            elif statement.copies and statement.defs:
                sources.setdefault(statement.defs[0].variable, []).append(statement.uses[0].variable)
        found = set()
        while pending:
            found.add(variable := pending.pop())
            pending += sources.pop(variable, [])
        return found

    def _index(self, target: Number, site: Site) -> list[int]:
        try:
            if isinstance(target, LabelUse):
                return [target.find().statement]
            pc = resolve(target)
            return self.index_of_pc[pc : pc + 1] if pc >= 0 else []
        except SourceError as problem:
            self.program.report.error(site, problem)
            return []

    def _targets(self, control: Control, site: Site) -> list[int]:
        found = [at for target in control.targets for at in self._index(target, site)]
        if control.table is None:
            return found
        base = self._index(control.table, site)
        if control.targets:
            return list(dict.fromkeys([*found, *self._table_entries(base[0])] if base else found))
        hint = "list them: jump[reg, table#], targets[a#, b#]"
        message = "this jump names no targets, so any label or table entry from its base on is taken as one"
        self.program.report.warning(site, SourceError("jump-targets", message, hint))
        later = [label.statement for label in self.program.symbols.labels.values()]
        later += [at + 1 for at, s in enumerate(self.statements) if s.control and not s.encode]
        return sorted({at for at in [*base, *later] if base and at >= base[0]})

    def _table_entries(self, at: int) -> list[int]:
        """The run of plain branches at a jump's base, through which it reaches its targets."""
        entries = []
        while (control := self.statements[at].control) and self.statements[at].encode:
            if control.falls or control.kind is None or control.table is not None or control.returns:
                break
            entries.append(at)
            at += 1
            while self.statements[at].control is not control:
                at += 1
            at += 1
        return entries

    def trace(self, follow_calls: bool) -> list[Block]:
        """The blocks, with the entry first; or none if following calls would need too many."""
        blocks: dict[tuple[int, _Links], Block] = {}
        pending: list[tuple[Block, _Links]] = []
        seen: set[int] = set()
        size = 0

        def block_at(first: int, links: _Links) -> Block:
            if (first, links) not in blocks:
                callers = tuple(sorted({at for _, at in links}))
                blocks[first, links] = Block(first, self.last_of[first], callers)
                pending.append((blocks[first, links], links))
                seen.add(first)
            return blocks[first, links]

        for root in self.last_of:  # code that nothing reaches still needs registers
            if root not in seen:
                block_at(root, frozenset())
            while pending:
                block, links = pending.pop()
                held = self._follow(block, links) if follow_calls and self.link_registers else {}
                exits = self._exits(block, held)
                links = frozenset(held.items())
                block.successors = [(block_at(at, links), taken) for at, taken in exits]
                size += block.last - block.first + len(exits)
                if follow_calls and self.link_registers and size > _MOST_POINTS:
                    return []
        return list(blocks.values())

    def _follow(self, block: Block, links: _Links) -> dict[Variable | None, int]:
        held = dict(links)
        for statement in self.statements[block.first : block.last]:
            register = statement.control.register if statement.control and statement.encode else None
            if register and register.variable in held:
                held[None] = held[register.variable]
            for ref in statement.defs:
                if ref.variable not in self.link_registers:
                    continue
                copied = held.get(statement.uses[0].variable) if statement.copies else None
                value = next(iter(self.loaded.get(statement, ())), copied)
                held.pop(ref.variable, None)
                if value is not None:
                    held[ref.variable] = value
        return held

    def _exits(self, block: Block, held: dict[Variable | None, int]) -> list[tuple[int, bool]]:
        final = self.statements[block.last - 1]
        onward = [(block.last, False)] if block.last < len(self.statements) else []
        if not final.control or final.encode:
            return onward
        control = final.control
        targets = self.targets[control]
        known = held.pop(None, None)
        if control.returns:
            targets = self.loaded_labels if known is None else [known]
            for variable in [v for v, at in held.items() if known in (None, at)]:
                del held[variable]
        return [(at, True) for at in targets] + (onward if control.falls or control.slot_has_label else [])
