"""Breakpoints and watchpoints, and finding the cycles at which they fire."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from npemu.debugger.code import Sites
from npemu.debugger.expressions import Expression
from npemu.debugger.scope import Scope, side
from npemu.debugger.timeline import Thread, Timeline
from npemu.emulator import Break, Watch
from npemu.errors import UsageError

LARGEST_WATCH = 4096

Values = dict[str, str]


@dataclass(kw_only=True)
class Point:
    what: str
    number: int = 0
    temporary: bool = False
    enabled: bool = True
    hits: int = 0

    @property
    def title(self) -> str:
        kind = "Watchpoint" if isinstance(self, Watchpoint) else "Breakpoint"
        return f"{f'Temporary {kind.lower()}' if self.temporary else kind} {self.number}"


@dataclass(kw_only=True)
class Breakpoint(Point):
    sites: dict[int, Sites]  # by ME
    context: int | None = None
    condition: Expression | None = None


@dataclass(kw_only=True)
class CycleBreakpoint(Point):
    """It selects `thread`, if it has one."""

    cycle: int
    thread: Thread | None = None


@dataclass(kw_only=True)
class Watchpoint(Point):
    """`values` is asked again whenever one of `watches` or `breaks` fires."""

    values: Callable[[], Values]
    watches: list[Watch]
    breaks: list[Break] = field(default_factory=list)
    thread: Thread | None = None


class Firing(NamedTuple):
    """A point that has stopped the run, with the thread and frame to select and any lines to show."""

    point: Point
    thread: Thread | None = None
    depth: int | None = None
    details: tuple[str, ...] = ()


class Event(NamedTuple):
    """A cycle at which points fire, or at which the thread being followed is about to execute `pc`."""

    cycle: int
    firings: list[Firing]
    pc: int | None = None


def watch_register(name: str, scope: Scope) -> Watchpoint:
    symbols, (me, context) = scope.symbols(name), scope.thread
    if not symbols:
        raise scope.unknown(name)
    cells = {(symbol.space, symbol.cell(context)) for symbol in symbols}
    # A name that moves to another register may change its value while neither register does.
    places = Counter((symbol.name, side(symbol)) for symbol in symbols)
    moves = {start for s in symbols if places[s.name, side(s)] > 1 for start, _ in s.ranges}

    def values() -> Values:
        readings = (each for each in scope.readings(symbols) if each.live or len(cells) == len(places))
        return {each.name: f"0x{each.value:08x} ({each.value})" for each in readings}

    shared = all(symbol.absolute for symbol in symbols)
    return Watchpoint(
        what=f"{name} of {f'ME {me}' if shared else scope.thread}",
        values=values,
        watches=[Watch(scope.space(space)[0], 4 * cell, 4, me) for space, cell in sorted(cells)],
        breaks=[Break(me, context, pc) for pc in sorted(moves)],
        thread=scope.thread,
    )


def watch_memory(space: str, address: int, size: int, scope: Scope) -> Watchpoint:
    if not 1 <= size <= LARGEST_WATCH:
        raise UsageError(f"a watchpoint covers 1 to {LARGEST_WATCH:,} bytes")

    def values() -> Values:
        data = scope.read(space, address, size)
        return {f"{space}:{address + at:#x}": f"0x{data[at : at + 4].hex()}" for at in range(0, size, 4)}

    values()  # refuses a bad address now
    name, me = scope.space(space)
    what = f"{size:,} bytes at {space}:{address:#x}, big-endian"
    return Watchpoint(what=what, values=values, watches=[Watch(name, address, size, me)])


class Scan:
    """A run forwards from the present cycle, which finds the cycles at which points fire.

    With `follow`, it also stops at each of that thread's words, and other threads' breakpoints are ignored.
    """

    def __init__(
        self,
        timeline: Timeline,
        points: Sequence[Point],
        scope_of: Callable[[Thread, tuple[int, int]], Scope],
        follow: Thread | None,
    ) -> None:
        self._timeline, self._scope_of, self._follow = timeline, scope_of, follow
        enabled = [point for point in points if point.enabled]
        self._breakpoints = [point for point in enabled if isinstance(point, Breakpoint)]
        self._on_cycles = [point for point in enabled if isinstance(point, CycleBreakpoint)]
        self._watched = [(point, point.values()) for point in enabled if isinstance(point, Watchpoint)]
        self._watches = [watch for point, _ in self._watched for watch in point.watches]
        self._breaks = [each for point, _ in self._watched for each in point.breaks]
        if follow is not None:
            self._breaks.append(Break(follow.me, follow.context))
            return
        for point in self._breakpoints:
            self._breaks += [Break(me, point.context, pc) for me, pcs in point.sites.items() for pc in pcs]

    def here(self) -> list[Event]:
        """This cycle's event, if it has one."""
        mes = [program.me for program in self._timeline.job.programs]
        return self._event(mes if self._follow is None else [self._follow.me])

    def events(self, until: int | None = None) -> Iterator[Event]:
        """Those after this cycle, up to and including `until`. The run stands at each as it is given."""
        timeline = self._timeline
        while not timeline.ended and (until is None or timeline.cycle < until):
            goals = [point.cycle for point in self._on_cycles if point.cycle > timeline.cycle]
            goal = min(goals if until is None else [*goals, until], default=None)
            hit = timeline.search(self._breaks, self._watches, goal)
            if hit is not None or not timeline.ended:
                yield from self._event(sorted({self._breaks[n].me for n in hit["breaks"]}) if hit else [])

    def _event(self, mes: Sequence[int]) -> list[Event]:
        cycle = self._timeline.cycle
        sites = [site for site in map(self._timeline.upcoming, mes) if site]
        sites = [site for site in sites if self._follow in (None, site[0])]
        firings = [firing for thread, pc in sites for firing in self._arrivals(thread, pc)]
        firings += [Firing(point, point.thread) for point in self._on_cycles if point.cycle == cycle]
        firings += self._changes()
        pc = sites[0][1] if sites and self._follow is not None else None
        return [Event(cycle, firings, pc)] if firings or pc is not None else []

    def _arrivals(self, thread: Thread, pc: int) -> Iterator[Firing]:
        for point in self._breakpoints:
            depth = point.sites.get(thread.me, {}).get(pc)
            if depth is None or point.context not in (None, thread.context):
                continue
            try:
                if point.condition is None or point.condition.value(self._scope_of(thread, (pc, depth))):
                    yield Firing(point, thread, depth)
            except UsageError as error:
                yield Firing(point, thread, depth, (f"its condition cannot be tested: {error}",))

    def _changes(self) -> Iterator[Firing]:
        for point, known in self._watched:
            now = point.values()
            changes = tuple(
                f"{name}: {known.get(name, 'no value')} -> {value}"
                for name, value in now.items()
                if known.get(name) != value
            )
            known.update(now)
            if changes:
                yield Firing(point, point.thread, None, changes)
