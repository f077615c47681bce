"""Numbering the webs of each family (GPRs, signals and so on), or saying why they do not fit."""

from collections import defaultdict
from random import Random

from npemu.asm.allocate.banks import Balancer, Group, pressure, two_colour
from npemu.asm.allocate.flights import Flights
from npemu.asm.allocate.flow import Flow
from npemu.asm.allocate.packing import Piece, pack
from npemu.asm.allocate.webs import FAMILY, Webs, collect_events
from npemu.asm.parse.model import ABSOLUTE, D_IN, D_OUT, GPR, NN, S_IN, S_OUT, SIGNAL, Name, Web
from npemu.asm.parse.program import Program
from npemu.asm.report import Site, SourceError

Failure = tuple[Site, SourceError]
_BANK_STRIDE = 32  # a GPR's cell is 32 * bank + number
# The searches are bounded by steps, not by time, so that a source always gives the same words.
_BALANCE_EFFORT, _PACK_EFFORT, _TRIES = 150_000, 150, 6
_WHAT = {
    GPR: "GPRs",
    S_IN: "$ read registers",
    S_OUT: "$ write registers",
    D_IN: "$$ read registers",
    D_OUT: "$$ write registers",
    NN: "next-neighbour registers",
    SIGNAL: "signals",
}
_GPR_HINT = "keep some values in local memory or @absolute registers, or double them with .num_contexts 4"
_HINT = "each is held from its command until the wait for it; wait sooner, or use fewer at once"


def allocate(program: Program, flow: Flow) -> list[Web]:
    """Number every web, or report why that cannot be done."""
    flights = Flights(flow, program.report)
    allocator = _Allocator(program, flow, flights)
    declared = {FAMILY[name.kind] for name in program.symbols.declared}
    placed = []
    for family, events in collect_events(flow, flights).items():
        if family not in declared:
            continue
        # First try briefly to keep final values too. If they do not fit, search hard without them.
        for extend_ranges in (False,) if program.modes.get(".final_values") == "off" else (True, False):
            found = Webs(program, flow, flights, family, events, extend_ranges)
            failures = allocator.place(family, found.webs, thorough=not extend_ranges)
            if not failures:
                break
        if failures and family == GPR:
            found.merge_by_name()
            failures = allocator.place(family, found.webs, thorough=True) and failures
        if not program.report.errors:  # a line that failed may have been the write
            found.warn_of_unwritten()
        for site, problem in failures:
            program.report.error(site, problem)
        placed += found.webs
    return placed


class _Allocator:
    def __init__(self, program: Program, flow: Flow, flights: Flights) -> None:
        self.program, self.flow, self.flights = program, flow, flights
        self.size = program.per_context

    def place(self, family: str, webs: list[Web], thorough: bool) -> list[Failure]:
        self.random, self.thorough = Random(0), thorough
        if family == GPR:
            return self._gprs(webs)
        for kind in dict.fromkeys(web.variable.kind for web in webs):
            unpinned = [web for web in webs if web.variable.kind == kind and web.variable.name.number is None]
            if failure := self._overflow(unpinned, 15 if kind == SIGNAL else self.size):
                return [failure]
        if family == SIGNAL:
            pieces = self._signal_pieces(webs)
        else:
            pieces = self._neighbour_pieces(webs) if family == NN else self._transfer_pieces(webs)
        for piece in pieces:
            if not piece.choices:
                return [self._impossible(piece)]
        if misfit := pack(pieces, _PACK_EFFORT * (_TRIES if thorough else 1), self.random):
            return [self._misfit(misfit, webs)]
        for piece in pieces:
            for web, offset in piece.webs:
                web.number = piece.cell + offset
        return []

    def _signal_pieces(self, webs: list[Web]) -> list[Piece]:
        """A pair takes an even number and the next. One that the source gives as a number is kept free."""
        numbered = set()
        for node in self.program.instructions:
            signals = [(wait, bool(wait.half)) for wait in node.control.waits] if node.control else []
            if node.transfer and node.transfer.signal:
                signals.append((node.transfer.signal, node.transfer.paired))
            for signal, paired in signals:
                if signal.ref:
                    signal.ref.web.paired |= paired or bool(signal.half)
                    signal.ref.web.paired |= bool(node.control and signal.ref in node.control.pairs)
                else:
                    numbered |= {signal.number, signal.number + paired}
        pieces = [Piece({0: self.flow.everywhere}, [number], [], True) for number in sorted(numbered)]
        for web in webs:
            number = web.variable.name.number
            choices = [n for n in (range(2, 15, 2) if web.paired else range(1, 16)) if number in (None, n)]
            parts = dict.fromkeys(range(1 + web.paired), web.points)
            pieces.append(Piece(parts, choices, [(web, 0)], number is not None))
        return pieces

    def _neighbour_pieces(self, webs: list[Web]) -> list[Piece]:
        numbers = [web.variable.name.number for web in webs]
        return [
            Piece(
                {0: web.points},
                range(self.size) if number is None else [number],
                [(web, 0)],
                number is not None,
            )
            for web, number in zip(webs, numbers, strict=True)
        ]

    def _transfer_pieces(self, webs: list[Web]) -> list[Piece]:
        """A command moves consecutive registers, so its webs are placed as one, in their `.xfer_order`."""
        bundles = {web: [web] for web in webs}
        kinds = {web.variable.kind for web in webs}
        transferred = [(*transfer.pulled, *transfer.pushed) for _, transfer, _ in self.flights.all]
        ties = [[ref.web for ref in refs] for refs in transferred if refs and refs[0].variable.kind in kinds]
        position: dict[Name, int] = {}
        for web in webs:
            if web.variable.name not in position:
                run = web.variable.name.xfer_order()
                position.update({name: at for at, name in enumerate(run)})
                ties.append(
                    [side.only_web for name in run if name.exposed for side in name.sides if side.only_web]
                )
        for tied in ties:
            for web in tied[1:]:
                merged, kept = sorted((bundles[web], bundles[tied[0]]), key=len)
                if kept is not merged:
                    kept += merged
                    bundles.update(dict.fromkeys(merged, kept))
        return [self._bundle(bundle, position) for bundle in {id(b): b for b in bundles.values()}.values()]

    def _bundle(self, webs: list[Web], position: dict[Name, int]) -> Piece:
        first = min(position[web.variable.name] for web in webs)
        members = [(web, position[web.variable.name] - first) for web in webs]
        parts: dict[int, int] = defaultdict(int)
        pins = set()
        for web, offset in members:
            # A number's read and write sides are two registers. Shift the write side's points past the
            # end of the program, so that the two never collide.
            outward = web.variable.kind in (S_OUT, D_OUT)
            parts[offset] |= web.points << outward * len(self.flow.nodes)
            if web.variable.name.number is not None:
                pins.add(web.variable.name.number - offset)
        choices = [cell for cell in range(self.size - max(parts)) if pins <= {cell}]
        return Piece(parts, choices, members, bool(pins))

    def _gprs(self, webs: list[Web]) -> list[Failure]:
        groups, conflicts = two_colour(self.program, webs)
        failures = [(self.program.instructions[pc].site, problem) for pc, problem in conflicts]
        pinned = [web for web in webs if web.variable.name.number is not None]
        for web in pinned:
            web.bank, web.number = web.variable.name.bank or 0, web.variable.name.number or 0
        if len(pinned) == len(webs):
            return failures
        # Every context runs the same code, so an absolute register costs all of them that relative number.
        # Such a number is a "row", and has room for one absolute register in each context.
        rows = sorted({(w.bank, w.number % self.size) for w in pinned if w.variable.kind == ABSOLUTE})
        for group in groups:
            group.sides = {w: s for w, s in group.sides.items() if not group.pinned or not _in_fixed_row(w)}
        relative = [web for web in webs if web.variable.kind == GPR]
        unpinned_absolutes = sum(len(group.sides) for group in groups) - len(relative)
        rows_needed = -(-unpinned_absolutes // self.program.contexts)
        if failure := self._overflow(relative, 2 * self.size - len(rows) - rows_needed, webs):
            failures.append(failure)
        if failures or self._search(groups, relative, rows, rows_needed):
            return failures
        return [self._unbalanced(groups, relative, webs)]

    def _search(
        self, groups: list[Group], relative: list[Web], rows: list[tuple[int, int]], rows_needed: int
    ) -> bool:
        """Choose banks and then numbers, trying again from other random choices if `thorough`."""
        room = [self.size - sum(bank == row[0] for row in rows) for bank in (0, 1)]
        totals = pressure(relative, len(self.flow.nodes))
        balancer = Balancer(groups, totals, min(room) - rows_needed - 1)
        splits = [
            split for split in self._row_splits(groups, rows_needed) if sum(room) - sum(split) >= max(totals)
        ]
        for a, b in (splits * _TRIES)[: _TRIES if self.thorough else 1]:
            cells = (a * self.program.contexts, b * self.program.contexts)
            effort = _BALANCE_EFFORT if self.thorough else _BALANCE_EFFORT // 8
            if not balancer.balance((room[0] - a, room[1] - b), cells, effort, self.random):
                continue
            if self._pack_gprs(groups, rows, by_name=False) or self._pack_gprs(groups, rows, by_name=True):
                return True
        return False

    def _row_splits(self, groups: list[Group], rows_needed: int) -> list[tuple[int, int]]:
        """How many rows banks A and B might each give to the absolute registers, the most even first."""
        possible, total = 1, 0  # bit n is set if the groups can put exactly n absolute registers in bank A
        for group in groups:
            sides = [side for web, side in group.sides.items() if web.variable.kind == ABSOLUTE]
            possible = possible << sides.count(0) | (0 if group.pinned else possible << sides.count(1))
            total += len(sides)
        width = self.program.contexts
        return [
            (a, rows - a)
            for rows in range(rows_needed, rows_needed + 1 + bool(rows_needed))
            for a in sorted(range(rows + 1), key=lambda a: abs(2 * a - rows))
            if any(possible >> n & 1 for n in range(max(0, total - (rows - a) * width), a * width + 1))
        ]

    def _pack_gprs(self, groups: list[Group], rows: list[tuple[int, int]], by_name: bool) -> bool:
        """Number the GPRs, whose banks have been chosen. Returns whether they fit.

        With `by_name`, all of a variable's webs in one bank share a register. That is the fallback for tight
        loops, where each web on its own takes whichever register is free, and the last then finds none that
        is free both at the loop's end and at its start.
        """
        named: dict[object, Piece] = {}
        cells = [range(bank * _BANK_STRIDE, bank * _BANK_STRIDE + self.size) for bank in (0, 1)]
        pieces = [Piece({0: self.flow.everywhere}, [cells[bank][n]], [], True) for bank, n in rows]
        absolutes: tuple[list[Web], list[Web]] = ([], [])
        for group in groups:
            for web in group.sides:
                bank, number = group.bank(web), web.variable.name.number
                if web.variable.kind == ABSOLUTE:
                    absolutes[bank].append(web)
                else:
                    choices = cells[bank] if number is None else [cells[bank][number]]
                    key = (web.variable, bank) if by_name else web
                    piece = named.setdefault(key, Piece({0: 0}, choices, [], number is not None))
                    piece.parts[0] |= web.points
                    piece.webs.append((web, 0))
        pieces += named.values()
        for bank, found in enumerate(absolutes):
            for at in range(0, len(found), self.program.contexts):
                row = [(web, n * self.size) for n, web in enumerate(found[at : at + self.program.contexts])]
                pieces.append(Piece({0: self.flow.everywhere}, cells[bank][::-1], row))
        if pack(pieces, _PACK_EFFORT, self.random):
            return False
        for piece in pieces:
            for web, offset in piece.webs:
                web.bank, web.number = piece.cell // _BANK_STRIDE, piece.cell % _BANK_STRIDE + offset
        return True

    def _overflow(self, webs: list[Web], room: int, family: list[Web] | None = None) -> Failure | None:
        """The error for the first point with more live webs than places, if there is one."""
        totals = pressure(webs, len(self.flow.nodes))
        if max(totals) <= room:
            return None
        point = next(point for point, total in enumerate(totals) if total > room)
        live = [web for web in webs if web.points >> point & 1]
        kind = webs[0].variable.kind if webs else GPR
        absolutes = [web for web in family or () if web.variable.kind == ABSOLUTE]
        message = f"out of {_WHAT[kind]}: {len(live)} are live here"
        message += f" (and up to {max(totals)} later)" * (max(totals) > len(live))
        message += f", and a context has {max(room, 0)}" + f" beside {len(absolutes)} absolute ones" * bool(
            absolutes
        )
        site = self.flow.nodes[point].site if point else (live or absolutes)[-1].site
        defined = [ref.variable.name.text for ref in self.flow.nodes[point].defs]
        return site, _shortage(kind, f"{message}: {_names(live or absolutes)}", defined[0] if defined else "")

    def _unbalanced(self, groups: list[Group], relative: list[Web], webs: list[Web]) -> Failure:
        """The error for GPRs that are few enough, but for which no choice of banks was found."""
        banks = {web: group.bank(web) for group in groups for web in group.sides}
        sides = [[web for web in relative if banks[web] == bank] for bank in (0, 1)]
        totals = [pressure(side, len(self.flow.nodes)) for side in sides]
        bank = max((0, 1), key=lambda bank: max(totals[bank]))
        point = totals[bank].index(max(totals[bank]))
        live = [web for web in sides[bank] if web.points >> point & 1] or webs
        message = f"out of GPRs: no way was found to share them between two banks of {self.size}"
        message += ", less the absolute ones" * (len(webs) > len(relative))
        hint = "registers that are read together need different banks; copy one that many others meet, or "
        problem = SourceError("out-of-registers", f"{message}; one bank has {_names(live)}", hint + _GPR_HINT)
        return self.flow.nodes[point].site if point else live[-1].site, problem

    def _misfit(self, piece: Piece, webs: list[Web]) -> Failure:
        """The error for a piece that the others leave no room for."""
        web = piece.webs[0][0]
        kind, own = web.variable.kind, [member for member, _ in piece.webs]
        others = [w for w in webs if w.variable.kind == kind and w.points & web.points and w not in own]
        shape = f"{len(piece.parts)} consecutive places" if len(piece.parts) > 1 else "a place"
        beside = _names(others) or "the fixed numbers"
        message = f"out of {_WHAT[kind]}: {_names(own)} cannot get {shape} beside {beside}"
        return web.site, _shortage(kind, message, web.variable.name.text)

    def _impossible(self, piece: Piece) -> Failure:
        """The error for a piece that would not fit even alone."""
        own = [web for web, _ in piece.webs]
        name = own[0].variable.name
        if name.kind == SIGNAL:
            message = f"{name.text} is a pair of signals, so it cannot be number {name.number}"
            return own[0].site, SourceError("signal-pair", message, "give it an even number", name.text)
        message = f"{_names(own)} cannot be consecutive within a context's {self.size} registers"
        hint = "shorten the order, or check that its .addr numbers agree with it"
        return name.site, SourceError("out-of-registers", message, hint, name.text)


def _in_fixed_row(web: Web) -> bool:
    return web.variable.kind == ABSOLUTE and web.variable.name.number is not None


def _names(webs: list[Web]) -> str:
    return ", ".join(sorted({web.variable.name.text for web in webs}, key=lambda text: (len(text), text)))


def _shortage(kind: str, message: str, focus: str) -> SourceError:
    code = "out-of-signals" if kind == SIGNAL else "out-of-registers"
    hint = {GPR: _GPR_HINT, NN: "use the ring, *n$index++, for more"}.get(kind, _HINT)
    return SourceError(code, message, hint, focus)
