"""A point in a form that runs the same on any computer with this npemu, and its row's figures."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

from npemu.analysis.packets import Packets
from npemu.analysis.statistics import ratio
from npemu.errors import CheckError, NpemuError, UsageError
from npemu.experiments.executor import Executor, Report
from npemu.experiments.executor.fingerprint import source_digest
from npemu.experiments.settling import prepare_settled
from npemu.experiments.sweeps.bundle import Bundle, moved, unpacked, with_paths_moved
from npemu.experiments.uncertainty import with_uncertainty
from npemu.machine import Machine
from npemu.machine.topology import QUEUES
from npemu.options import OPTIONS, Settings
from npemu.result import Result, plain
from npemu.rows import Cell, Row
from npemu.runner import simulate
from npemu.runner.incidents import Stopped

CAUSES = ("executing", "aborted", "stalled", "idle")
PARTS = ("command_bus", "data_bus", *QUEUES)
_COPIED = (
    "verified", "throughput_mbps", "steady_mbps", "flow_mbps", "cycles", "time_ns", "cycles_per_byte",
    "instructions", "code_words",
)  # fmt: skip
_BAND = ("low_mbps", "high_mbps", "low_ns", "high_ns")
_ENERGY_BAND = ("low_nj", "high_nj", "low_nj_per_byte", "high_nj_per_byte")
FIGURES = (
    *_COPIED, "total_bytes", "bottleneck", "tied", *CAUSES, *(f"{part}_utilization" for part in PARTS),
    "setup_cycles", "barrier_cycles", "placement", "warnings", "title", "energy_nj", "nj_per_byte", "watts",
)  # fmt: skip


@dataclass(frozen=True)
class Task:
    target: str | None
    settings: Settings  # without the machine
    machine: Machine
    bundle: Bundle
    held: Settings  # what --set gave, if the point is to have a range
    sources: str  # `source_digest()` where the sweep began

    def key(self, emulator: str) -> str:
        """Differs whenever the result could. `emulator` is a digest of its executable."""
        parts = [
            self.target,
            self.settings,
            self.machine.model_dump(),
            self.held,
            self.bundle.digest,
            self.sources,
        ]
        return sha256(json.dumps([*parts, emulator], sort_keys=True).encode()).hexdigest()[:24]


@dataclass(frozen=True)
class Found:
    """What running a point adds to its row, and what it warned of."""

    row: Row
    warnings: Sequence[Mapping[str, Any]] = ()  # each `Incident` as JSON, which the journal can hold


def perform(task: Task, _: Report) -> Found:
    """For a worker process only."""
    row: Row = {}
    with unpacked(task.bundle) as root:
        try:
            options = with_paths_moved(task.settings, root) | {"machine": task.machine, "set": task.held}
            target = task.target and moved(task.target, root)
            settled, prepared = prepare_settled(target, options, jobs=1)
            row |= cells(prepared.workload)
            if "tables" in options and settled.get("tables") != options["tables"]:
                row["tables"] = str(options["tables"])  # what `best` came to is in `placement`
            with Executor(1) as executor:  # the other cores have points of their own
                result = with_uncertainty(target, settled, prepared, simulate(prepared), executor)
            row, warnings = row | figures(result), result.warnings
        except NpemuError as error:
            row, warnings = row | failure(error), error.warnings if isinstance(error, Stopped) else []
    if source_digest() != task.sources:
        raise UsageError("npemu's code or built-in microcode was changed during the sweep; run it again")
    # Paths are to read as the user gave them, and not as those of the copies.
    return Found(*json.loads(json.dumps([row, plain(warnings)]).replace(json.dumps(root)[1:-1], "")))


def failure(error: NpemuError) -> Row:
    return {"status": error.kind, "reason": str(error)}


def cells(values: Mapping[str, Any], prefix: str = "") -> Row:
    """Settings as columns: a table's entries get dotted names, and a list becomes JSON."""
    row: Row = {}
    for name, value in values.items():
        if isinstance(value, Mapping):
            row |= cells(value, f"{prefix}{name}.")
        else:
            row[prefix + name] = _cell(prefix + name, value)
    return row


def _cell(name: str, value: Any) -> Cell:
    if isinstance(value, list | tuple):
        return json.dumps(value, ensure_ascii=False) if value else None
    if name in OPTIONS and OPTIONS[name].metavar == "HEX" and value:
        return f"0x{value}"  # or readers of CSV would take some for numbers
    return value if isinstance(value, Cell) else str(value)


def figures(result: Result) -> Row:
    row: Row = {"status": "ok"} | {name: getattr(result, name) for name in _COPIED}
    if result.verified is False:
        row |= failure(CheckError(f"the output is wrong: {result.mismatch}"))
    cycles = {cause: sum(getattr(engine, cause) for engine in result.mes) for cause in CAUSES}
    row |= {cause: round(count / max(1, sum(cycles.values())), 6) for cause, count in cycles.items()}
    row |= {f"{name}_utilization": memory.utilization for name, memory in result.memories.items()}
    row |= {
        f"part.{part.name}.mbps": part.throughput_mbps
        for part in result.parts
        if result.is_mix and part.flows
    }
    row |= {name: getattr(result.uncertainty, name) for name in _BAND if result.uncertainty}
    row |= {name: getattr(result.uncertainty.energy, name) for name in _ENERGY_BAND if result.uncertainty}
    row |= _packet_figures(result.packets) if result.packets else {}
    row |= {f"dump.{dump.tier}:{dump.address:#x}": f"0x{dump.hex}" for dump in result.dumps}
    return row | {
        "total_bytes": result.bytes,
        "bottleneck": result.bottleneck.kind,
        "tied": "+".join(result.bottleneck.tied) or None,
        "command_bus_utilization": max((arbiter.utilization for arbiter in result.arbiters), default=0.0),
        "data_bus_utilization": max((bus.utilization for bus in result.buses), default=0.0),
        "setup_cycles": result.key_setup.setup_cycles,
        "barrier_cycles": result.key_setup.barrier_cycles,
        "title": result.title,
        "placement": "+".join(f"{each.table}={each.site}" for each in result.placement) or None,
        "warnings": len(result.warnings),
        "energy_nj": result.energy.nj,
        "nj_per_byte": result.energy.nj_per_byte,
        "watts": result.energy.watts,
    }


def _packet_figures(packets: Packets) -> Row:
    """The keys of `packets` in a result's JSON, with dots."""
    figures = {name: value for name, value in plain(packets).items() if name not in ("limit", "trials")}
    figures["stages"] = {row.stage: row.utilization for row in packets.stages}
    figures |= {
        "loss": round(ratio(packets.offered - packets.sent, packets.offered), 6),
        "stage": packets.limit.stage,
    }
    return cells(figures, "packets.")
