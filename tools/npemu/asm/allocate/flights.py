"""How long each command is in flight: from its issue to the wait that is known to complete it."""

from collections import defaultdict
from typing import NamedTuple

from npemu.asm.allocate.flow import Block, Flow, span
from npemu.asm.parse.model import Name, SignalRef, Transfer, Variable
from npemu.asm.report import Report, SourceError

# One of a context's signals: a variable and which half of its pair (0 or 1), or None and a bare number.
_Signal = tuple[Variable | None, int]


class Flight(NamedTuple):
    point: int
    transfer: Transfer
    points: int


def _signals(signal: SignalRef, both: bool) -> list[_Signal]:
    variable = signal.ref.variable if signal.ref else None
    first = signal.number + (signal.half or 0)
    return [(variable, first), (variable, first + 1)] if both else [(variable, first)]


class Flights:
    def __init__(self, flow: Flow, report: Report) -> None:
        self._flow = flow
        self._waits: dict[_Signal, int] = defaultdict(int)  # the points of the waits that always consume it
        self._polls: dict[tuple[Block, bool], _Signal] = {}  # the edges on which one is known to have come
        self._declared_complete: dict[Name | None, int] = defaultdict(int)  # the points of .io_completed
        self._signalled = 0  # the points of the commands that have a signal
        self._flight_at: dict[int, int] = {}
        commands = self._find_commands_and_waits()
        self.all = [
            Flight(point, transfer, self._flight(block, point)) for block, point, transfer in commands
        ]
        self._find_pairs(report)

    def _find_commands_and_waits(self) -> list[tuple[Block, int, Transfer]]:
        commands = []
        for block in self._flow.blocks:
            for point in range(block.start + 1, block.end):
                node = self._flow.nodes[point]
                if node.transfer:
                    commands.append((block, point, node.transfer))
                    self._signalled |= bool(node.transfer.signal) << point
                elif node.completes is not None:
                    for name in node.completes or (None,):
                        self._declared_complete[name] |= 1 << point
                elif node.control and not node.encode:
                    for wait in node.control.waits:
                        if node.control.consumes == "always":
                            for bit in _signals(wait, wait.half is None):
                                self._waits[bit] |= 1 << point
                        elif node.control.consumes != "never":
                            self._polls[block, node.control.consumes == "taken"] = _signals(wait, False)[0]
        return commands

    def _flight(self, block: Block, point: int) -> int:
        if point in self._flight_at:
            return self._flight_at[point]
        transfer = self._flow.nodes[point].transfer
        assert transfer
        refs = [*transfer.pulled, *transfer.pushed]
        if transfer.signal and transfer.signal.ref:
            refs.append(transfer.signal.ref)
        stops = self._declared_complete.get(None, 0)
        for ref in refs:
            stops |= self._declared_complete.get(ref.variable.name, 0)
        points = 0
        if transfer.signal:
            for bit in _signals(transfer.signal, transfer.paired):
                points |= self._walk(block, point, stops | self._waits.get(bit, 0), bit)
        elif refs:
            points = self._unsignalled_flight(block, point, transfer, stops)
        self._flight_at[point] = points
        return points

    def _unsignalled_flight(self, block: Block, point: int, transfer: Transfer, stops: int) -> int:
        """A command without a signal is taken to last as long as a later command that has one.

        The next to the same unit in this block is the best guide. Failing that, it is the next on each path.
        """
        for later in range(point + 1, min(block.end, point + 256)):
            node = self._flow.nodes[later]
            if stops >> later & 1:
                break
            if node.transfer and node.transfer.signal and node.transfer.unit == transfer.unit:
                return span(point, later) | self._flight(block, later)
        reached: list[tuple[Block, int]] = []
        points = self._walk(block, point, stops | self._signalled, None, reached)
        for where, stop in reached:
            if self._signalled >> stop & 1:
                points |= self._flight(where, stop)
        return points

    def _walk(
        self,
        block: Block,
        point: int,
        stops: int,
        bit: _Signal | None,
        reached: list[tuple[Block, int]] | None = None,
    ) -> int:
        """The points from `point` on, along every path, up to a stop or a poll that finds the bit."""
        points, pending, seen = 0, [(block, point)], set()
        while pending:
            block, point = pending.pop()
            ahead = stops >> point + 1
            stop = point + (ahead & -ahead).bit_length()
            if ahead and stop < block.end:
                points |= span(point, stop)
                if reached is not None:
                    reached.append((block, stop))
                continue
            points |= span(point, block.end)
            for successor, taken in block.successors:
                if successor not in seen and not (bit and self._polls.get((block, taken)) == bit):
                    seen.add(successor)
                    pending.append((successor, successor.start))
        return points

    def _find_pairs(self, report: Report) -> None:
        """A wait that names a signal waits for both halves, if the command in flight sends both."""
        flying: dict[tuple[Variable, bool], int] = defaultdict(int)
        for _, transfer, points in self.all:
            if transfer.signal and transfer.signal.ref:
                flying[transfer.signal.ref.variable, transfer.paired] |= points
        for point, node in enumerate(self._flow.nodes):
            if not node.control or node.encode:
                continue
            for ref, half, _ in node.control.waits:
                if not ref or half is not None or (ref.variable, True) not in flying:
                    continue
                pair, single = (
                    flying.get((ref.variable, kind), 0) >> point - 1 & 1 for kind in (True, False)
                )
                if pair or (ref.variable, False) not in flying:
                    node.control.pairs.add(ref)
                if pair and single:
                    text = ref.variable.name.text
                    message = f"{text} is a pair of signals on one path to this wait, and single on another"
                    hint = "the wait is for both halves; give the two commands signals of their own"
                    report.warning(node.site, SourceError("signal-pair", message, hint, text))
