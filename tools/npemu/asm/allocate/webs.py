"""Live ranges. A web is a variable's definitions and the uses that they reach; each gets its own place."""

from collections import defaultdict

from npemu.asm.allocate.flights import Flights
from npemu.asm.allocate.flow import Block, Flow, span
from npemu.asm.parse.model import (
    ABSOLUTE,
    ALL_BYTES,
    D_IN,
    D_OUT,
    GPR,
    NN,
    S_IN,
    S_OUT,
    SIGNAL,
    Name,
    Ref,
    Scope,
    Variable,
    Web,
)
from npemu.asm.parse.program import Program
from npemu.asm.report import SourceError

# Variables of one family compete for places, and are analysed together.
FAMILY = {GPR: GPR, ABSOLUTE: GPR, S_IN: S_IN, S_OUT: S_IN, D_IN: D_IN, D_OUT: D_IN, NN: NN, SIGNAL: SIGNAL}
# KEEPS holds a variable live as USES does, but gives no warning if nothing has written it.
DEFINES, USES, KEEPS = range(3)
Event = tuple[int, Ref, int]
Events = dict[Block, list[Event]]


def collect_events(flow: Flow, flights: Flights) -> dict[str, Events]:
    """For each family and block, what happens to its variables, last first."""
    families: dict[str, Events] = {family: defaultdict(list) for family in FAMILY.values()}
    of_kind = {kind: families[family] for kind, family in FAMILY.items()}
    stale = _read_in_flight(flow, flights)
    for block in flow.blocks:
        unneeded: dict[Variable, int] = {}  # bytes that are written again before anything reads them
        for point in range(block.end - 1, block.start, -1):
            node = flow.nodes[point]
            for ref in node.defs:
                variable = ref.variable
                events = of_kind[variable.kind][block]
                events.append((point, ref, DEFINES))
                replaced = node.written_bytes  # none, if the result is computed from the old value
                unneeded[variable] = unneeded.get(variable, 0) | replaced if replaced else 0
                if unneeded[variable] != ALL_BYTES:
                    events.append((point, ref, USES))
                elif ref in stale:
                    events.append((point, ref, KEEPS))
            for ref in node.uses:
                of_kind[ref.variable.kind][block].append((point, ref, KEEPS if ref.may_be_unset else USES))
                unneeded[ref.variable] = 0
    return families


def _read_in_flight(flow: Flow, flights: Flights) -> set[Ref]:
    """Pushes whose register is read before it arrives. As on the chip, that read gets the old value."""
    reads: dict[Variable, int] = defaultdict(int)
    for point, node in enumerate(flow.nodes):
        for ref in node.uses if node.encode else ():
            if ref.variable.kind in (S_IN, D_IN):
                reads[ref.variable] |= 1 << point - 1
    return {
        ref for _, transfer, points in flights.all for ref in transfer.pushed if reads[ref.variable] & points
    }


class Webs:
    """The webs of one family.

    With `extend_ranges`, registers stay live until their thread ends, so that their final values can be
    shown, and a signal that others may send keeps its number everywhere.
    """

    def __init__(
        self, program: Program, flow: Flow, flights: Flights, family: str, events: Events, extend_ranges: bool
    ):
        self._program, self._flow, self._family, self._extend_ranges = program, flow, family, extend_ranges
        self._written = {ref.variable for found in events.values() for _, ref, how in found if how == DEFINES}
        self._events = (
            {**events, **self._final_uses(events)} if extend_ranges and family != SIGNAL else events
        )
        self._bits: dict[Variable, int] = {}
        self._live_in = self._liveness()
        self._of_ref: dict[Ref, Web] = {}
        self._all: list[Web] = []
        self._build()
        self._add_flights(flights)
        self._keep_in_place()
        self._settle()

    def _settle(self) -> None:
        for ref, web in self._of_ref.items():
            ref.web = web.root()
        self.webs = [web for web in self._all if not web.parent]

    def merge_by_name(self) -> None:
        """Give each variable one web. As a last resort, the bank search may succeed with fewer choices."""
        first: dict[Variable, Web] = {}
        for web in self.webs:
            first.setdefault(web.variable, web).join(web)
        self._settle()

    def _final_uses(self, events: Events) -> Events:
        """The events of the blocks that end a thread, with the variables in scope kept live to the end."""
        by_scope: dict[Scope, list[Variable]] = defaultdict(list)
        for name in self._program.symbols.declared:
            by_scope[name.scope] += [side for side in name.sides if side in self._written]
        changed = {}
        for block in self._flow.blocks:
            control = self._flow.nodes[block.end - 1].control
            if control and control.ends:
                variables = [variable for scope in control.scopes for variable in by_scope[scope][:256]]
                kept = [(block.end - 1, Ref(variable), KEEPS) for variable in variables]
                changed[block] = kept + events.get(block, [])
        return changed

    def _liveness(self) -> dict[Block, int]:
        bits, live_in = self._bits, dict.fromkeys(self._flow.blocks, 0)
        for block, events in self._events.items():
            first = {ref.variable: how for _, ref, how in events}
            for variable, how in first.items():
                if how != DEFINES and (variable in self._written or not self._stays(variable.name)):
                    live_in[block] |= bits.setdefault(variable, 1 << len(bits))
        killed = dict.fromkeys(self._flow.blocks, 0)
        for block, events in self._events.items():
            for _, ref, how in events:
                if how == DEFINES:
                    killed[block] |= bits.get(ref.variable, 0)
        pending = dict.fromkeys(block for block in self._flow.blocks if live_in[block])
        while pending:
            block = pending.popitem()[0]
            for earlier in block.predecessors:
                if added := live_in[block] & ~killed[earlier] & ~live_in[earlier]:
                    live_in[earlier] |= added
                    pending[earlier] = None
        return live_in

    def _new(self, variable: Variable, point: int) -> Web:
        self._all.append(Web(variable, self._flow.nodes[point].site))
        return self._all[-1]

    def _build(self) -> None:
        variables = list(self._bits)
        entering: dict[Block, dict[Variable, Web]] = {}
        for block, live in self._live_in.items():
            entering[block] = {}
            while live:
                variable = variables[live.bit_length() - 1]
                live ^= self._bits[variable]
                entering[block][variable] = self._new(variable, block.start)
        for block in self._flow.blocks:
            live_out: dict[Variable, Web] = {}
            for successor, _ in block.successors:
                for variable, web in entering[successor].items():
                    live_out[variable] = live_out[variable].join(web) if variable in live_out else web
            self._scan(block, live_out, entering[block])

    def _scan(self, block: Block, live: dict[Variable, Web], entering: dict[Variable, Web]) -> None:
        until: dict[Variable, int] = {}
        for point, ref, how in self._events.get(block, ()):
            variable = ref.variable
            web = live.get(variable)
            if web is None:
                web = live[variable] = self._new(variable, point)
                until[variable] = point + (how == DEFINES)
            web = self._of_ref.setdefault(ref, web).join(web)
            if how == DEFINES:
                web.points |= span(point, max(point + 1, until.pop(variable, block.end)))
                web.site = self._flow.nodes[point].site
                del live[variable]
        for variable, web in live.items():
            joined = web.join(entering[variable]) if variable in entering else web.root()
            joined.points |= span(block.start, until.get(variable, block.end))

    def _add_flights(self, flights: Flights) -> None:
        """A name that is mentioned while its command is in flight means the very same register."""
        flown = set()
        for _, transfer, points in flights.all:
            signal = transfer.signal.ref if transfer.signal else None
            for ref in (*transfer.pulled, *transfer.pushed, signal):
                if ref in self._of_ref:
                    self._of_ref[ref].root().points |= points
                    flown.add(ref.variable)
        apart: dict[Variable, list[Web]] = defaultdict(list)
        covered: dict[Variable, int] = defaultdict(int)
        for web in [web for web in self._all if not web.parent and web.variable in flown]:
            others, points = apart[web.variable], web.points
            if points & covered[web.variable]:
                for other in others:
                    if other.points & points:
                        web.join(other)
                others[:] = [other for other in others if not other.parent]
            others.append(web)
            covered[web.variable] |= points

    def _stays(self, name: Name) -> bool:
        """Whether it must have one number throughout its scope, rather than one for each web."""
        return name.volatile or name.exposed or self._shared(name)

    def _shared(self, name: Name) -> bool:
        """Whether other threads may touch it wherever this one is."""
        kind = name.kind
        if kind == SIGNAL and name.exposed and self._extend_ranges:
            return True
        return name.always_held or kind == ABSOLUTE or (kind == NN and not self._program.nn_self)

    def _keep_in_place(self) -> None:
        webs: dict[Variable, list[Web]] = defaultdict(list)
        for web in self._all:
            if not web.parent:
                webs[web.variable].append(web)
        scopes: dict[Scope, int] = {}
        for name in self._program.symbols.declared:
            if FAMILY[name.kind] != self._family or not self._stays(name):
                continue
            if name.scope not in scopes:
                scopes[name.scope] = self._flow.within(name.scope.start, name.scope.end)
            for side in name.sides:
                if side in webs or (not name.remote and (name.exposed or name.kind == NN)):
                    side.only_web = Web(side, name.site)
                    side.only_web.points = self._flow.everywhere if self._shared(name) else scopes[name.scope]
                    self._all.append(side.only_web)
                    for web in webs.get(side, ()):
                        side.only_web.join(web)

    def warn_of_unwritten(self) -> None:
        for variable in {ref.variable: None for found in self._events.values() for _, ref, _ in found}:
            name = variable.name
            if (
                name.volatile
                or name.exposed
                or name.remote
                or (name.kind == NN and not self._program.nn_self)
            ):
                continue
            if variable in self._written and (name.kind in (ABSOLUTE, SIGNAL) or variable not in self._bits):
                continue
            if variable in self._bits and not self._live_in[self._flow.entry] & self._bits[variable]:
                continue
            if point := self._first_read(variable):
                self._program.report.warning(self._flow.nodes[point].site, self._unwritten(variable))

    def _first_read(self, variable: Variable) -> int | None:
        """The point of a read that some path from the start reaches without a write."""
        queue, seen = [self._flow.entry], {self._flow.entry}
        for block in queue:
            for point, ref, how in reversed(self._events.get(block, ())):
                if ref.variable is variable and how == DEFINES:
                    break
                if ref.variable is variable and (how == USES or variable.kind == SIGNAL):
                    return point
            else:
                queue += [after for after, _ in block.successors if after not in seen]
                seen.update(after for after, _ in block.successors)
        return None

    def _unwritten(self, variable: Variable) -> SourceError:
        text = variable.name.text
        if variable.kind == SIGNAL:
            hint = f"give a command sig_done[{text}]; if it comes from elsewhere, say so with .set_sig {text}"
            return SourceError("never-signalled", f"nothing sends {text}", hint, text)
        hint = f"write it first, or give it a value with .init; if something else writes it, add .set {text}"
        if variable.kind in (S_IN, D_IN):
            hint = f"reading {text} gives what a command brought in, not what an instruction wrote to {text}"
        elif variable.kind in (S_OUT, D_OUT):
            hint = f"a command sends what an instruction wrote to {text}, not what was read into {text}"
        verb = "may be" if variable in self._written else "is"
        return SourceError("read-before-write", f"{text} {verb} read before it is written", hint, text)
