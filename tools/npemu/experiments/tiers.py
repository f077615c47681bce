"""One kernel with its tables in each tier."""

from dataclasses import dataclass

from npemu.analysis.statistics import ratio
from npemu.ciphers.algorithm import ROUND_KEYS
from npemu.experiments.reruns import Reruns
from npemu.files import StrPath
from npemu.options import Settings
from npemu.plan.placement import TIERS
from npemu.result import Result


@dataclass(frozen=True)
class TierRun:
    """The run with one value of `--tables`. One that could not be made has only its `reason`."""

    tables: str
    reason: str | None = None
    cycles: int | None = None
    throughput_mbps: float | None = None
    speedup: float | None = None
    code_words: int | None = None
    references: int | None = None
    latency: float | None = None
    exposed: int | None = None
    bottleneck: str | None = None


def compare_tiers(target: StrPath | None, settings: Settings, run: Result, reruns: Reruns) -> list[TierRun]:
    """The run as it was asked for, and then each tier, fastest first."""
    asked = run.workload["tables"]
    choices = [choice for choice in _choices(run) if choice != asked]
    results = reruns.variants("Trying tiers", target, [settings | {"tables": choice} for choice in choices])
    return [_row(*pair, run) for pair in zip([asked, *choices], [run, *results], strict=True)]


def _choices(run: Result) -> list[str]:
    """The look-up tables move, and the round keys stay as asked. With no look-up table, the keys move."""
    if all(row.table == ROUND_KEYS for row in run.placement):
        return [f"{ROUND_KEYS}={tier}" for tier in TIERS if run.placement]
    terms = run.workload["tables"].replace(" ", "").split("+")
    keys = [term for term in terms if term.upper().startswith(f"{ROUND_KEYS}=")]
    return ["+".join([tier, *keys]) for tier in TIERS]


def _row(tables: str, result: Result | str, base: Result) -> TierRun:
    if isinstance(result, str):
        return TierRun(tables, reason=result.removeprefix("--tables: "))
    if result.title != base.title:
        return TierRun(tables, reason="--kernel tuned would run other code with the tables there")
    regions = result.counters["regions"]
    traffic = [regions[row.table] for row in result.placement if row.table in regions]
    references = sum(raw["reads"] + raw["writes"] for raw in traffic)
    latency = sum(raw["read_latency"]["total"] + raw["write_latency"]["total"] for raw in traffic)
    return TierRun(
        tables=tables,
        cycles=result.cycles,
        throughput_mbps=result.throughput_mbps,
        speedup=round(ratio(base.cycles, result.cycles), 4),
        code_words=result.code_words,
        references=references,
        latency=round(ratio(latency, references), 3),
        exposed=sum(raw["exposed"] for raw in traffic),
        bottleneck=result.bottleneck.kind,
    )
