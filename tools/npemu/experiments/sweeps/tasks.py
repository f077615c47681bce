"""A point in a form that runs the same on any computer with this npemu, and its row's figures."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

from npemu.errors import CheckError, NpemuError, UsageError
from npemu.experiments.sweeps.luggage import Luggage, moved, unpacked, with_paths_moved
from npemu.machine import Machine
from npemu.native import emulator_path, microcode_path
from npemu.options import Settings
from npemu.result import Result
from npemu.rows import Cell, Row
from npemu.runner import prepare, simulate
from npemu.version import __version__

CAUSES = ("executing", "aborted", "stalled", "idle")
PARTS = ("command_bus", "data_bus", "scratch", "sram", "dram")
_COPIED = (
    "verified", "throughput_mbps", "steady_mbps", "flow_mbps", "cycles", "time_ns", "cycles_per_byte",
    "instructions", "code_words",
)  # fmt: skip
FIGURES = (
    *_COPIED, "total_bytes", "bottleneck", "tied", *CAUSES, *(f"{part}_utilization" for part in PARTS),
    "setup_cycles", "barrier_cycles", "placement", "warnings", "title",
)  # fmt: skip


@dataclass(frozen=True)
class Task:
    target: str | None
    settings: Settings  # without the machine
    machine: Machine
    luggage: Luggage
    sources: str  # `source_digest()` where the sweep began

    def key(self, emulator: str) -> str:
        """Differs whenever the result could."""
        parts = [self.target, self.settings, self.machine.model_dump(), self.luggage.digest, self.sources]
        return sha256(json.dumps([*parts, emulator], sort_keys=True).encode()).hexdigest()[:24]


def source_digest() -> str:
    """Of npemu's version, Python and built-in microcode. It is the same on every computer."""
    package = Path(__file__).parents[2]
    files = {*package.rglob("*.py"), *(package / "ciphers").rglob("*.py"), *microcode_path().rglob("*.uc")}
    digests = sorted(sha256(path.read_bytes()).hexdigest() for path in files if path.is_file())
    return sha256(" ".join([__version__, *digests]).encode()).hexdigest()


def emulator_digest() -> str:
    return sha256(emulator_path().read_bytes()).hexdigest()


def perform(task: Task) -> Row:
    """What running the point adds to its row. For a worker process only."""
    row: Row = {}
    with unpacked(task.luggage) as root:
        try:
            options = with_paths_moved(task.settings, root) | {"machine": task.machine}
            prepared = prepare(task.target and moved(task.target, root), options)
            row |= cells(prepared.workload)
            row |= figures(simulate(prepared))
        except NpemuError as error:
            row |= failure(error)
    if source_digest() != task.sources:
        raise UsageError(
            f"a worker's npemu ({__version__}) is not the one that began this sweep: "
            "its code or built-in microcode differs, or was edited meanwhile"
        )
    return {name: cell.replace(root, "") if isinstance(cell, str) else cell for name, cell in row.items()}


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
    if name in ("key", "iv") and value:
        return f"0x{value}"  # or readers of CSV would take some for numbers
    return value if isinstance(value, Cell) else str(value)


def figures(result: Result) -> Row:
    row: Row = {"status": "ok"} | {name: getattr(result, name) for name in _COPIED}
    if result.verified is False:
        row |= failure(CheckError(f"the output is wrong: {result.mismatch}"))
    cycles = {cause: sum(getattr(engine, cause) for engine in result.mes) for cause in CAUSES}
    row |= {cause: round(count / max(1, sum(cycles.values())), 6) for cause, count in cycles.items()}
    row |= {f"{name}_utilization": memory.utilization for name, memory in result.memories.items()}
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
        "placement": "+".join(f"{each.table}={each.tier}" for each in result.placement) or None,
        "warnings": len(result.warnings),
    }
