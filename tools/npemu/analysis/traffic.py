"""References by table and by tier: where their latency was spent, and how much of it the MEs felt."""

from dataclasses import dataclass

from npemu.analysis.statistics import ratio
from npemu.emulator import Job, replies
from npemu.machine.topology import MEMORIES, TARGETS


@dataclass(frozen=True)
class Traffic:
    """The references to one table, buffer or tier. The five stages are means, and sum to `latency`."""

    name: str
    tier: str
    references: int = 0
    reads: int = 0
    writes: int = 0
    bytes: int = 0
    latency: float = 0.0
    fifo: float = 0.0
    arbiter: float = 0.0
    queue: float = 0.0
    service: float = 0.0
    returning: float = 0.0
    exposed: int = 0
    hidden: int = 0


def table_traffic(job: Job, counters: replies.Counters) -> list[Traffic]:
    """One row for each named region of the job, by tier and then by name."""
    tiers: dict[str, dict[str, None]] = {}
    for region in sorted(job.regions, key=lambda region: (MEMORIES.index(region.tier), region.name)):
        tiers.setdefault(region.name, {})[region.tier] = None
    return [_traffic(name, "+".join(held), counters["regions"][name]) for name, held in tiers.items()]


def tier_traffic(counters: replies.Counters) -> list[Traffic]:
    """One row for each bus target that the run has."""
    by_target = {**counters["memories"], **counters["units"]}
    return [_traffic(name, name, by_target[name]) for name in TARGETS if name in by_target]


def used_targets(counters: replies.Counters) -> set[str]:
    """Those that the run sent a reference to, and the optional ones that it has at all."""
    by_target = {**counters["memories"], **counters["units"]}
    return {name for name, raw in by_target.items() if raw["reads"] + raw["writes"] or TARGETS[name].optional}


def _traffic(name: str, tier: str, raw: replies.Traffic) -> Traffic:
    references, stages = raw["reads"] + raw["writes"], raw["stages"]
    total = raw["read_latency"]["total"] + raw["write_latency"]["total"]

    def mean(cycles: int) -> float:
        return round(ratio(cycles, references), 3)

    return Traffic(
        name=name,
        tier=tier,
        references=references,
        reads=raw["reads"],
        writes=raw["writes"],
        bytes=raw["read_bytes"] + raw["write_bytes"],
        latency=mean(total),
        fifo=mean(stages["fifo"]),
        arbiter=mean(stages["arbiter"]),
        queue=mean(stages["queue"]),
        service=mean(stages["service"]),
        returning=mean(stages["transfer"]),
        exposed=raw["exposed"],
        hidden=max(0, total - raw["exposed"]),
    )
