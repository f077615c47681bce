"""The chip's limits, and machines without them.

A limit is lifted through machine fields alone, so the same assembled job runs on every such machine:

    job = on_machine(prepared.job, idealise(prepared.job.machine, ["command-bus", "data-buses"]))

Lifting `me-speed` changes the ME clock. Compare such runs by their time, and never by their cycles.
"""

from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from npemu.analysis.resources import Kind
from npemu.analysis.traffic import used_targets
from npemu.emulator import Job
from npemu.emulator.replies import Counters
from npemu.errors import UsageError
from npemu.machine import Machine, load_machine
from npemu.machine.fields import bounds, fields, note
from npemu.machine.topology import QUEUES, TARGETS, TITLES

ME_SPEED = "me-speed"
IDEAL_ME_FACTOR = 16  # more would gain little, and a polling thread costs that many times the host time


@dataclass(frozen=True)
class Limit:
    """One thing that can hold a run back. Lifting it sets some fields to their `most` or `least`."""

    name: str
    kind: Kind | None  # the verdict that it stands for
    title: str
    most: tuple[str, ...] = ()
    least: tuple[str, ...] = ()


def _limits_of_targets() -> Iterator[Limit]:
    """A latency and a bandwidth for each target with a queue.

    A place in the queue is held from the grant, so by Little's law the queue's depth caps the target's
    rate as its port does. Its bandwidth therefore includes its queues.
    """
    for name, queue in QUEUES.items():
        yield Limit(f"{name}-latency", "latency", f"{TITLES[name]} latency", least=queue.latencies)
        yield Limit(
            f"{name}-bandwidth",
            name,
            f"{TITLES[name]} bandwidth",
            queue.widths + queue.depths,
            queue.overheads,
        )


_QUEUE_DEPTHS = (
    *(key for queue in QUEUES.values() for key in queue.depths),
    "me.command_fifo_depth",
    "bus.s_push_queue_words",
    "bus.d_push_queue_words",
)

# The buses' delays are a limit of their own, or a thread that only waits for its writes would seem to be
# short of bus width.
LIMITS: dict[str, Limit] = {
    limit.name: limit
    for limit in (
        Limit(ME_SPEED, "compute", "ME speed"),
        Limit(
            "command-bus",
            "command-bus",
            "command bus",
            most=("bus.commands_per_cycle",),
            least=("bus.command_cycles",),
        ),
        Limit(
            "data-buses", "data-bus", "data buses", most=("bus.s_words_per_cycle", "bus.d_words_per_cycle")
        ),
        Limit(
            "bus-latency",
            "latency",
            "bus latency",
            least=("me.command_delay", "bus.command_latency", "bus.push_latency", "bus.pull_latency"),
        ),
        *_limits_of_targets(),
        Limit("queues", None, "queue depths", most=_QUEUE_DEPTHS),
        Limit(
            "links",
            "sync",
            "inter-ME links",
            least=(
                "links.nn_latency",
                "links.same_me_signal_latency",
                "links.neighbor_signal_latency",
                "links.barrier_latency",
                "scratch.ring_status_latency",
                "scratch.cap_latency",
            ),
        ),
        Limit(
            "extensions",
            "compute",
            "optional instructions",
            most=("extensions.sbox_cache_tables",),
            least=tuple(
                key for key in fields() if key.startswith("extensions.") and key.endswith("_latency")
            ),
        ),
    )
}

# These are counted in ME cycles, but lie outside the ME. A faster ME needs more of its cycles for each.
_BESIDE_THE_ME = (
    "bus.clock_divider",
    "links.nn_latency",
    "links.same_me_signal_latency",
    "links.neighbor_signal_latency",
    "links.barrier_latency",
    "me.command_delay",
)
_PACED_BY_THE_BUS = {"command-bus", "data-buses", "scratch-bandwidth"}


def idealise(machine: Machine, names: Iterable[str]) -> Machine:
    """The machine with these limits lifted."""
    return _lift(machine, _limits(names), kept=[])


def idealise_all_but(machine: Machine, names: Iterable[str]) -> Machine:
    """The machine with only these limits left. A field that two limits share stays if either does."""
    kept = _limits(names)
    return _lift(machine, [limit for limit in LIMITS.values() if limit not in kept], kept)


def faster_me(machine: Machine, factor: int) -> dict[str, int]:
    """Settings that make the MEs alone `factor` times as fast, or as near as the fields' ranges allow."""
    now = {key: field_value(machine, key) for key in ("me.clock_mhz", *_BESIDE_THE_ME)}
    factor = min(factor, *(field_bound(key, "le") // value for key, value in now.items() if value))
    return {key: value * factor for key, value in now.items()}


def on_machine(job: Job, machine: Machine) -> Job:
    """The same job on another machine, with its limits as long in time."""

    def scaled(cycles: int) -> int:
        return cycles * machine.me.clock_mhz // job.machine.me.clock_mhz

    media = job.media and replace(
        job.media, settle_cycles=scaled(job.media.settle_cycles), quiet_cycles=scaled(job.media.quiet_cycles)
    )
    return replace(job, machine=machine, max_cycles=max(1, scaled(job.max_cycles)), media=media)


def limits_of(counters: Counters) -> list[str]:
    """The limits that a run's chip has: all but those of the optional targets that it lacks."""
    absent = [name for name in QUEUES if name not in counters["memories"]]
    return [name for name in LIMITS if name.rpartition("-")[0] not in absent]


def limits_met(counters: Counters) -> list[str]:
    """The limits that could have acted on a run. Lifting any other changes nothing."""
    used = used_targets(counters)
    linked = any(TARGETS[name].links_threads for name in used) or any(
        any(engine["links"].values()) for engine in counters["mes"]
    )
    queues = {TARGETS[name].served_by for name in used}
    met = dict.fromkeys(LIMITS, bool(used)) | {ME_SPEED: True, "links": linked}
    stalls = [engine["stalled_by"] for engine in counters["mes"]]
    met["extensions"] = any(causes["extension"] or causes["sbox-miss"] for causes in stalls)
    for name in QUEUES:
        met[f"{name}-latency"] = met[f"{name}-bandwidth"] = name in queues
    return [name for name in LIMITS if met[name]]


def field_value(machine: Machine, key: str) -> int:
    table, name = key.split(".")
    return int(getattr(getattr(machine, table), name))


def field_bound(key: str, side: str) -> int:
    """A field's lowest ("ge") or highest ("le") value."""
    low, high = bounds(fields()[key])
    return low if side == "ge" else high


def _limits(names: Iterable[str]) -> list[Limit]:
    try:
        return [LIMITS[name] for name in names]
    except KeyError as error:
        raise UsageError(f"there is no limit {error}; the limits are {', '.join(LIMITS)}") from None


def _lift(machine: Machine, lifted: list[Limit], kept: list[Limit]) -> Machine:
    settings = faster_me(machine, IDEAL_ME_FACTOR) if LIMITS[ME_SPEED] in lifted else {}
    staying = _ideal_values(kept)
    settings |= {key: value for key, value in _ideal_values(lifted).items() if key not in staying}
    ideal = load_machine(machine, settings)
    if {limit.name for limit in lifted} >= _PACED_BY_THE_BUS:
        return load_machine(ideal, _bus_at_the_me_clock(ideal, settings.keys()))
    return ideal


def _bus_at_the_me_clock(machine: Machine, ideal: Container[str]) -> dict[str, int]:
    """An ME is granted one command a bus cycle, however wide the bus. Only a shorter cycle lifts that."""
    delays = [key for key, field in fields().items() if note(field, "unit") == "bus cycles"]
    kept = {key: field_value(machine, key) * machine.bus.clock_divider for key in delays if key not in ideal}
    if any(value > field_bound(key, "le") for key, value in kept.items()):
        return {}
    return kept | {"bus.clock_divider": 1}


def _ideal_values(limits: list[Limit]) -> Mapping[str, int]:
    most = {key: field_bound(key, "le") for limit in limits for key in limit.most}
    return most | {key: field_bound(key, "ge") for limit in limits for key in limit.least}
