"""One kernel with its tables in each tier."""

from dataclasses import dataclass

from npemu.analysis.statistics import ratio
from npemu.ciphers.algorithm import ROUND_KEYS
from npemu.errors import NpemuError
from npemu.experiments.executor import Executor
from npemu.experiments.reruns import run_variants, speedup
from npemu.files import StrPath
from npemu.options import Settings
from npemu.plan import Refusal
from npemu.plan.placement import TIERS
from npemu.result import Result


@dataclass(frozen=True)
class TierRun:
    """The run with the tables in one tier. One that could not be made has only its `reason`."""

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
    placement: str | None = None


def compare_tiers(
    target: StrPath | None, settings: Settings, run: Result, executor: Executor
) -> list[TierRun]:
    """The run as it was asked for, and then each tier, fastest first."""
    asked = run.workload["tables"]
    choices = {label: tables for label, tables in _choices(run).items() if label != asked}
    # A tuned kernel would choose these anew.
    held = {name: run.workload[name] for name in ("threads", "burst") if run.parts[0].tuned}
    held |= {} if "inputs" in settings or run.packets else {"flows": run.flows}
    variants = [settings | held | {"tables": tables} for tables in choices.values()]
    results = run_variants(executor, "Trying tiers", target, variants)
    return [_row(*pair, run) for pair in zip([asked, *choices], [run, *results], strict=True)]


def _choices(run: Result) -> dict[str, str]:
    """Each row's label and `--tables`. The round keys stay put, unless they are the only table."""
    if _only_round_keys(run):
        return {f"{ROUND_KEYS}={tier}": f"{ROUND_KEYS}={tier}" for tier in TIERS if run.placement}
    terms = run.workload["tables"].replace(" ", "").split("+")
    named = [term for term in terms if term.upper().startswith(f"{ROUND_KEYS}=")]
    # Registers cannot be asked for. The planner puts the keys there again if it can.
    held = [
        f"{ROUND_KEYS}={row.site}" for row in run.placement if row.table == ROUND_KEYS and row.tier in TIERS
    ]
    return {"+".join([tier, *named]): "+".join([tier, *held]) for tier in TIERS}


def _only_round_keys(run: Result) -> bool:
    return all(row.table == ROUND_KEYS for row in run.placement)


def _keys_tier(run: Result) -> str | None:
    return next((row.tier for row in run.placement if row.table == ROUND_KEYS), None)


def _also_changed(base: Result, other: Result) -> str:
    """What differs beside the tier, and so would share the credit with it."""
    changed = {
        "the kernel": other.parts[0].tuned != base.parts[0].tuned,
        "the place of the round keys": _keys_tier(other) != _keys_tier(base) and not _only_round_keys(base),
        "the number of threads": other.workload["threads"] != base.workload["threads"],
        "the burst": other.workload["burst"] != base.workload["burst"],
    }
    return next((what for what, differs in changed.items() if differs), "")


def _row(tables: str, result: Result | NpemuError, base: Result) -> TierRun:
    if isinstance(result, NpemuError):
        return TierRun(
            tables, reason=result.reason if isinstance(result, Refusal) else str(result).splitlines()[0]
        )
    if moved := _also_changed(base, result):
        return TierRun(tables, reason=f"with the tables there, {moved} would change too")
    regions = result.counters["regions"]
    traffic = [regions[row.table] for row in result.placement if row.table in regions]
    references = sum(raw["reads"] + raw["writes"] for raw in traffic)
    latency = sum(raw["read_latency"]["total"] + raw["write_latency"]["total"] for raw in traffic)
    return TierRun(
        tables=tables,
        cycles=result.cycles,
        throughput_mbps=result.throughput_mbps,
        speedup=round(speedup(base, result), 4),
        code_words=result.code_words,
        references=references,
        latency=round(ratio(latency, references), 3),
        exposed=sum(raw["exposed"] for raw in traffic),
        bottleneck=result.bottleneck.kind,
        placement="+".join(f"{row.table}={row.site}" for row in result.placement),
    )
