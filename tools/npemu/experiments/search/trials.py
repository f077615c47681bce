"""One run of a search, cut down to what the search needs, so that it is cheap to send back and to keep."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from hashlib import sha256
from typing import NamedTuple

from npemu.analysis.bottleneck import Bottleneck
from npemu.analysis.resources import shared_resources
from npemu.analysis.statistics import Statistics, ratio
from npemu.errors import UsageError
from npemu.experiments.executor import Report
from npemu.experiments.reruns import prepare_again, run_checked
from npemu.experiments.sweeps.bundle import Bundle, moved, unpacked, with_paths_moved
from npemu.machine import Machine
from npemu.options import Settings
from npemu.plan.latitude import Latitude
from npemu.plan.refusals import Conflict
from npemu.result import Incident, Part, Result
from npemu.runner import Prepared

_REFERENCE = 125  # instructions that take as long to simulate as one memory reference


class Reads(NamedTuple):
    """What a table is asked for in one run."""

    commands: int
    words: int


class Busiest(NamedTuple):
    """The piece of hardware that had least time to spare."""

    title: str
    load: float


@dataclass(frozen=True)
class PartTrial:
    result: Part
    latitude: Latitude | None  # None for bare programs
    instruction_cycles: int  # of its busiest ME
    reads: Mapping[str, Reads]  # of the tables in scratch or SRAM, which move just the words that are wanted


@dataclass(frozen=True, kw_only=True)
class Trial:
    title: str
    cycles: int
    throughput_mbps: float
    verified: bool | None
    outputs: str  # a digest of them all
    warnings: Sequence[Incident]
    bottleneck: Bottleneck
    busiest: Busiest
    parts: Sequence[PartTrial]
    clusters: int  # in use
    effort: int  # of simulating it, in instructions
    packets: int  # offered

    @property
    def speed(self) -> float:
        """Higher is better. A chip that drops packets may end sooner, so there only the rate counts."""
        return self.throughput_mbps if self.packets else 1 / self.cycles

    def part(self, number: int) -> tuple[PartTrial, Latitude]:
        found = self.parts[number]
        assert found.latitude, "a bare program has nothing to search"
        return found, found.latitude


@dataclass(frozen=True)
class Task:
    target: str | None
    settings: Settings
    machine: Machine  # as the settings describe it
    bundle: Bundle | None = None  # the user's files, for a worker on another computer
    stay_tuned: frozenset[int] = frozenset()  # parts that must not fall back on the classic code


def attempt(task: Task, report: Report) -> Trial:
    with unpacked(task.bundle) if task.bundle else nullcontext("") as root:
        target = task.target and moved(task.target, root)
        settings = with_paths_moved(task.settings, root) | {"machine": task.machine, "set": None}
        prepared = prepare_again(target, settings, report)
        parts = prepared.parts or [prepared]
        if not any(part.latitude for part in parts):
            raise UsageError(
                f"{prepared.name} is a bare program, so it has no tables, kernel or switches to search"
            )
        if not all(parts[number].tuned for number in task.stay_tuned):
            raise Conflict("kernel", "the tuned code does not suit these options")
        return trial_of(prepared, run_checked(prepared, report))


def trial_of(prepared: Prepared, run: Result) -> Trial:
    issued = {me.id: me.executing + me.aborted for me in run.mes}
    shared = shared_resources(Statistics.of(run.counters, prepared.job.machine))[0]
    engine = Busiest("the busiest ME", ratio(max(issued.values()), run.cycles))
    busiest = max(engine, Busiest(shared.title, shared.load), key=lambda each: each.load)
    if run.packets and run.packets.kept_up:
        busiest = Busiest("the packets' source", 1)
    elif run.packets:  # the rate leaves out the time before the first packet, and so must the load
        busiest = Busiest(busiest.title, min(1, busiest.load * ratio(run.time_ns, run.work_ns)))
    references = sum(memory.reads + memory.writes for memory in run.memories.values())
    return Trial(
        title=run.title,
        cycles=run.cycles,
        throughput_mbps=run.throughput_mbps,
        verified=run.verified,
        outputs=sha256("".join(output.sha256 for output in run.outputs).encode()).hexdigest(),
        warnings=run.warnings,
        bottleneck=run.bottleneck,
        busiest=busiest,
        parts=[
            PartTrial(result, part.latitude, max(issued[me] for me in result.mes), _reads(part, run))
            for part, result in zip(prepared.parts or [prepared], run.parts, strict=True)
        ],
        clusters=len({arbiter.cluster for arbiter in run.arbiters if arbiter.commands}) or 1,
        effort=run.instructions + _REFERENCE * references,
        packets=run.packets.offered if run.packets else 0,
    )


def _reads(part: Prepared, run: Result) -> dict[str, Reads]:
    regions, prefix = run.counters["regions"], f"{part.name}:" * run.is_mix
    sites = part.latitude.sites if part.latitude else {}
    return {
        name: Reads(traffic["reads"], traffic["read_bytes"] // 4)
        for name, site in sites.items()
        if site.tier in ("scratch", "sram") and (traffic := regions.get(prefix + name))
    }
