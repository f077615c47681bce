"""The verdict: what held a run back, from its counters alone. docs/limits.md gives the rules."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from npemu.analysis.pace import Pace, find_pace
from npemu.analysis.resources import MEMORY_TITLES, NOTICEABLE, Kind, Resource, shared_resources
from npemu.analysis.roles import Polling
from npemu.analysis.statistics import Statistics, ratio
from npemu.machine import Machine
from npemu.machine.sampling import held_fields
from npemu.machine.topology import MEMORIES, TARGETS

SATURATED = 0.85  # a run's start and drain keep even a saturated part short of 100%
CROWDED = 0.6  # a part this busy is worth naming, even when it is not the limit
TIE = 0.05  # limits this close cannot be told apart


@dataclass(frozen=True)
class Bottleneck:
    """The limit, any others as tight, and one sentence of evidence."""

    kind: Kind
    tied: list[Kind]
    evidence: str
    assumption: str | None = None  # the assumed field that it rests on, if it mainly does


@dataclass(frozen=True)
class _Limit:
    kind: Kind
    score: float
    claim: str
    support: str = ""  # said only of the tightest limit


def find_bottleneck(statistics: Statistics, machine: Machine, workers: Mapping[int, Polling]) -> Bottleneck:
    """A saturated part is the limit. With none, it is what takes most of the pace-setting ME's time."""
    pace = find_pace(statistics, machine, workers)
    resources = shared_resources(statistics)
    limits = [_crowded(resource, statistics) for resource in resources]
    limits.append(_compute(pace, pace.computing, resources[0], statistics))
    if max(limit.score for limit in limits) < SATURATED:
        limits = [
            _compute(pace, pace.weight_of_computing, resources[0], statistics),
            *_waits(pace, resources, statistics),
            _drain(resources, statistics),
        ]
    verdict = _verdict(limits)
    field = _assumption(verdict.kind, statistics)
    return replace(verdict, assumption=field) if field and field not in held_fields(machine) else verdict


def _assumption(kind: Kind, statistics: Statistics) -> str | None:
    """The assumed field without which this would not be the limit."""
    if kind == "command-bus":
        return "bus.command_cycles"
    if kind in statistics.memories:
        channel = statistics.memories[kind].busiest
        if channel.utilization < CROWDED <= channel.occupancy:
            return f"{kind}.{'bank_recovery' if channel.bank_wait >= channel.turnaround else 'turnaround'}"
    return None


def _verdict(limits: list[_Limit]) -> Bottleneck:
    ranked = sorted(limits, key=lambda limit: -round(limit.score, 2))
    close: dict[Kind, _Limit] = {}
    for limit in ranked:
        # Commands block one another at RDRAM's inlets, so it is full well short of 100%.
        if ranked[0].score - limit.score <= TIE or (limit.kind == "dram" and limit.score >= SATURATED):
            close.setdefault(limit.kind, limit)
    first, *others = close.values()
    if others:
        sentence = ", ".join(limit.claim for limit in (first, *others[:-1])) + f", and {others[-1].claim}"
    else:
        sentence = first.claim + first.support
    return Bottleneck(first.kind, [limit.kind for limit in others], f"{sentence[0].upper()}{sentence[1:]}.")


def _compute(pace: Pace, score: float, busiest: Resource, statistics: Statistics) -> _Limit:
    mean = _mean_share(statistics, "executing", "aborted")
    if len(statistics.mes) > 1 and abs(pace.computing - mean) < NOTICEABLE:
        claim = f"the MEs run instructions for {mean:.0%} of the time"
    else:
        claim = f"ME {pace.engine.id} runs instructions for {pace.computing:.0%} of the time"
    aborted = ratio(pace.engine.aborted, statistics.cycles)
    if aborted >= 2 * NOTICEABLE:
        claim += f" ({aborted:.0%} is lost to branches and swaps)"
    return _Limit("compute", score, claim, _headroom(busiest))


def _crowded(resource: Resource, statistics: Statistics) -> _Limit:
    lost = _mean_share(statistics, "stalled") + sum(
        ratio(engine.idle_by[name], statistics.cycles * len(statistics.mes))
        for engine in statistics.mes
        for name in statistics.memories
    )
    subject = "the MEs stall or wait" if len(statistics.mes) > 1 else "the ME stalls or waits"
    support = f", and {subject} on memory for {lost:.0%} of the time"
    return _Limit(resource.kind, resource.load, str(resource), support)


def _waits(pace: Pace, resources: list[Resource], statistics: Statistics) -> list[_Limit]:
    """The time not spent computing: in queues, in a reference's unloaded latency, or on other threads."""
    queued: dict[Resource, float] = {}
    unloaded: dict[str, float] = {}
    # S-box misses are not counted by memory, but where they matter they are most of the reads.
    most_read = max(MEMORIES, key=lambda name: statistics.memories[name].reads)
    for name, waited in pace.waiting.items():
        waiting = waited + (pace.weight_of_missing if name == most_read else 0)
        on_path = next(resource for resource in resources if name in resource.serves)
        in_queues = waiting * statistics.memories[name].queueing
        queued[on_path] = queued.get(on_path, 0) + in_queues + pace.stalled[name]
        unloaded[name] = waiting - in_queues
    # A wait for a grant is a wait behind other MEs' commands, so it is charged to the busiest part.
    queued[resources[0]] = queued.get(resources[0], 0) + pace.stalled["command-bus"]

    # With no partner, a thread can only be polling for its own references.
    own_polling = 0 if statistics.linked else pace.polling
    latency = sum(unloaded.values()) + pace.timer + own_polling + pace.shadowed
    headroom = _headroom(resources[0])
    return [
        _Limit("latency", latency, _latency_claim(pace, own_polling, statistics), headroom),
        _Limit("sync", pace.asleep + pace.polling - own_polling, _sync_claim(pace), headroom),
        *(_queue(resource, share, pace) for resource, share in queued.items()),
    ]


def _drain(resources: list[Resource], statistics: Statistics) -> _Limit:
    """Every thread has ended, and the run lasts until what they sent has landed."""
    share = ratio(statistics.drain, statistics.cycles)
    claim = f"every thread has ended for the last {share:.0%} of the run, with"
    name = max(statistics.memories, key=lambda name: statistics.memories[name].total_latency)
    memory = statistics.memories[name]
    if not memory.total_latency:
        return _Limit("sync", share, f"{claim} signals or words for other threads still under way")
    claim += " references that nobody waits for still under way"
    if memory.queueing > 1 / 2:
        on_path = next(resource for resource in resources if name in resource.serves)
        return _Limit(on_path.kind, share, f"{on_path}, and {claim}")
    return _Limit("latency", share, claim, _headroom(resources[0]))


def _queue(resource: Resource, share: float, pace: Pace) -> _Limit:
    claim = f"{resource}, and queueing for it takes {share:.0%} of ME {pace.engine.id}'s time"
    return _Limit(resource.kind, share, claim)


def _latency_claim(pace: Pace, own_polling: float, statistics: Statistics) -> str:
    subject = f"ME {pace.engine.id}"
    waiting = sum(pace.waiting.values())
    if pace.weight_of_missing > max(waiting, own_polling, pace.timer):
        return f"{subject} stalls on misses of the S-box cache for {pace.missing:.0%} of the time"
    if pace.timer > max(waiting, own_polling):
        return f"{subject} waits on timers for {pace.timer:.0%} of the time"
    if own_polling > waiting:
        return f"{subject} polls for its own references for {own_polling:.0%} of the time"
    name = max(pace.waiting, key=lambda name: pace.waiting[name])
    memory = statistics.memories[name]
    claim = f"{subject} is idle for {waiting:.0%} of the time"
    if not memory.reads + memory.writes:
        others = [each.title for each in TARGETS.values() if each.queue == name and not each.links_threads]
        return f"{claim}, waiting on the {' or the '.join(others)}" if others else claim
    kinds = {"read": (memory.reads, memory.read_latency), "write": (memory.writes, memory.write_latency)}
    kind = max(kinds, key=lambda kind: kinds[kind][0] * kinds[kind][1].mean)
    mostly = "mostly " if waiting - pace.waiting[name] >= NOTICEABLE else ""
    claim += f", {mostly}waiting on {MEMORY_TITLES[name]} ({kinds[kind][1].mean:,.0f} cycles a {kind})"
    if pace.shadowed >= NOTICEABLE:
        claim += f", and computes in the shadow of those reads for another {pace.shadowed:.0%}"
    return claim


def _sync_claim(pace: Pace) -> str:
    polling = f" ({pace.polling:.0%} polling)" if pace.polling >= NOTICEABLE else ""
    share = pace.asleep + pace.polling
    return f"ME {pace.engine.id} waits on other threads for {share:.0%} of the time{polling}"


def _headroom(busiest: Resource) -> str:
    if not busiest.load:
        return ""
    if busiest.load >= CROWDED:
        return f", while {busiest}"
    return f", while no bus or memory is over {max(busiest.load, 0.01):.0%} busy"


def _mean_share(statistics: Statistics, *states: str) -> float:
    cycles = sum(getattr(engine, state) for engine in statistics.mes for state in states)
    return ratio(cycles, statistics.cycles * len(statistics.mes))
