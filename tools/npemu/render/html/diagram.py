"""The chip's diagram: where each part is drawn, and how busy it was."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from npemu.analysis.bottleneck import TIE
from npemu.analysis.resources import MEMORY_TITLES
from npemu.analysis.roles import Polling, working
from npemu.analysis.statistics import Engine, ratio
from npemu.emulator.job import ME_COUNT
from npemu.machine.topology import MEMORIES
from npemu.result import Result

GAP = 8
PART_WIDTH, PART_HEIGHT = 80, 54
_PITCH = PART_WIDTH + GAP
_CLUSTER_WIDTH = 4 * _PITCH + GAP
_HEADING = 26
_RAIL_PITCH = 14
_NARROWEST = 2 * (_CLUSTER_WIDTH + GAP) + 2 * _PITCH
_MOST_ROWS = 4  # of one memory's channels
_COMMAND_BUSES = {"scratch-dram": "scr/D cmd", "sram": "SRAM cmd"}  # from left to right


@dataclass(frozen=True)
class Part:
    """A shaded box. An ME with no program has no load."""

    x: float
    y: float
    label: str
    load: float | None
    kind: str  # the verdict that would name it
    detail: str


@dataclass(frozen=True)
class Group:
    x: float
    y: float
    width: float
    height: float
    label: str


@dataclass(frozen=True)
class Rail:
    """The way to one memory, and the x of each bus that takes it."""

    memory: str
    y: float
    drop: float
    taps: list[float]


@dataclass
class Diagram:
    width: float
    height: float = 0
    groups: list[Group] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)
    stubs: list[tuple[float, float, float]] = field(default_factory=list)  # x, top, bottom
    rails: list[Rail] = field(default_factory=list)
    limits: list[Part] = field(default_factory=list)


def chip_diagram(result: Result, limiting: Sequence[str]) -> Diagram:
    """MEs above, memories below, and the buses between. The D buses are shared, so they stand mid-chip."""
    clusters = result.machine["bus"]["clusters"]
    lefts = [n * (_CLUSTER_WIDTH + GAP) for n in range(clusters + 1)]
    middle = lefts[(clusters + 1) // 2]
    lefts = [left + (2 * _PITCH if left >= middle else 0) for left in lefts]
    room = max(lefts.pop(), _NARROWEST)
    columns = _columns(result, room)
    diagram = Diagram(max(room, _width(columns)) - GAP)
    bottom = _add_engines(diagram, result, lefts)
    # The D buses join every cluster: a bar between the middle two stands for that.
    reach = 2 * _PITCH if clusters > 1 else _PITCH + PART_WIDTH / 2
    diagram.rails.append(Rail("", bottom - 24, middle - GAP, [middle + reach]))
    first_rail = bottom + 2 * GAP + PART_HEIGHT + _RAIL_PITCH
    rail_ys = {name: first_rail + n * _RAIL_PITCH for n, name in enumerate(result.memories)}
    taps = _add_buses(diagram, result, lefts, middle, bottom, rail_ys)
    _add_memories(diagram, result, columns, taps, rail_ys)
    for kind in limiting:
        loads = {part: part.load for part in diagram.parts if part.kind == kind and part.load}
        diagram.limits += [part for part, load in loads.items() if max(loads.values()) - load <= TIE]
    return diagram


def _add_engines(diagram: Diagram, result: Result, lefts: list[int]) -> float:
    engines = {engine.id: engine for engine in result.mes}
    # A pipeline's verdict is about its workers, which set the pace.
    servers = {me for time in result.roles if result.stages and time.role != "worker" for me in time.mes}
    if result.packets:  # and a packet run's is about one stage
        servers = {
            me for row in result.packets.stages if row.stage != result.packets.limit.stage for me in row.mes
        }
    each = ME_COUNT // len(lefts)
    height = _HEADING + each // 4 * (PART_HEIGHT + GAP)
    for cluster, left in enumerate(lefts):
        diagram.groups.append(Group(left, 0, _CLUSTER_WIDTH, height, f"Cluster {cluster}"))
        for n in range(each):
            x, y = left + GAP + n % 4 * _PITCH, _HEADING + n // 4 * (PART_HEIGHT + GAP)
            me = cluster * each + n
            part = _engine(
                x, y, me, engines.get(me), result.polling.get(me, Polling()), result.cycles - result.lead_in
            )
            diagram.parts.append(replace(part, kind="") if me in servers else part)
    return height


def _engine(x: float, y: float, me: int, engine: Engine | None, polled: Polling, cycles: int) -> Part:
    if engine is None:
        return Part(x, y, f"ME {me}", None, "compute", "not in use")
    load = min(1.0, ratio(working(engine, polled), cycles))
    detail = f"{engine.executing:,} cycles executing, {engine.aborted:,} aborted"
    detail += f"; {polled.busy:,} of these were polling" if polled.busy else ""
    return Part(x, y, f"ME {me}", load, "compute", detail)


def _add_buses(
    diagram: Diagram, result: Result, lefts: list[int], middle: int, top: float, rail_ys: dict[str, float]
) -> dict[str, list[float]]:
    """Gives the x of the buses that lead to each memory."""
    y = top + 2 * GAP
    taps: dict[str, list[float]] = {name: [] for name in result.memories}

    def add(part: Part, serves: list[str], start: float = top) -> None:
        centre = part.x + PART_WIDTH / 2
        diagram.parts.append(part)
        diagram.stubs.append((centre, start, max(rail_ys[name] for name in serves)))
        for name in serves:
            taps[name].append(centre)

    for arbiter in result.arbiters:
        slot, label = list(_COMMAND_BUSES).index(arbiter.bus), _COMMAND_BUSES[arbiter.bus]
        detail = f"{arbiter.name} arbiter: {arbiter.commands:,} commands"
        x = lefts[arbiter.cluster] + GAP + slot * _PITCH
        add(Part(x, y, label, arbiter.utilization, "command-bus", detail), arbiter.serves)
    for bus in result.buses:
        x = middle if bus.cluster is None else lefts[bus.cluster] + GAP + len(_COMMAND_BUSES) * _PITCH
        x += _PITCH if bus.direction == "pull" else 0
        part = Part(x, y, bus.role, bus.utilization, "data-bus", f"{bus.name}: {bus.words:,} words")
        add(part, bus.serves, diagram.rails[0].y if bus.cluster is None else top)
    return taps


def _columns(result: Result, room: int) -> dict[str, int]:
    """For each memory. Channels go in as few rows as fit, since a wider diagram has smaller type."""
    for rows in range(1, _MOST_ROWS + 1):
        columns = {name: math.ceil(len(memory.channels) / rows) for name, memory in result.memories.items()}
        columns = {name: count for name, count in columns.items() if count}
        if _width(columns) <= room:
            break
    return columns


def _width(columns: Mapping[str, int]) -> int:
    return sum(count * _PITCH + 2 * GAP for count in columns.values())


def _add_memories(
    diagram: Diagram,
    result: Result,
    columns: dict[str, int],
    taps: dict[str, list[float]],
    rail_ys: dict[str, float],
) -> None:
    top, left = max(rail_ys.values()) + _RAIL_PITCH, 0.0
    spacing = GAP + (diagram.width + GAP - _width(columns)) / (len(columns) - 1)
    for name, across in columns.items():
        channels = result.memories[name].channels
        width, height = (
            across * _PITCH + GAP,
            _HEADING + math.ceil(len(channels) / across) * (PART_HEIGHT + GAP),
        )
        diagram.groups.append(Group(left, top, width, height, MEMORY_TITLES[name]))
        diagram.rails.append(Rail(name, rail_ys[name], left + 2 * GAP + 4, taps[name]))
        for n, channel in enumerate(channels):
            label = (
                f"{'channel' if name in MEMORIES else 'unit'} {n}"
                if len(channels) > 1
                else MEMORY_TITLES[name]
            )
            detail = f"{channel.accesses:,} accesses; at work for {channel.utilization:.0%} of the time"
            x, y = left + GAP + n % across * _PITCH, top + _HEADING + n // across * (PART_HEIGHT + GAP)
            diagram.parts.append(Part(x, y, label, channel.occupancy, name, detail))
        left += width + spacing
        diagram.height = max(diagram.height, top + height)
