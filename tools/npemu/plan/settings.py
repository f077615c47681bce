"""The source that is assembled: a run's settings as #defines, and then the library and the algorithm."""

from dataclasses import dataclass

from npemu.ciphers import Algorithm
from npemu.ciphers.algorithm import ROUND_KEYS
from npemu.machine import Machine
from npemu.plan.layout import Layout
from npemu.plan.memory import round_up
from npemu.plan.placement import TIERS, Placed
from npemu.plan.workload import DRAM_UNIT, Workload, key_bytes, round_count

UNLIMITED = 65536
MOST_READS = 8  # half of the S transfer registers; round keys have the other half
_SIGNALS = 15


@dataclass(frozen=True)
class Budget:
    """How much of the ME the optimisations may spend. The planner cuts it until the code fits."""

    unroll: int = UNLIMITED  # copies of a round
    preloads: int = 128  # absolute registers for constants
    hold_bases: bool = True  # keep the tables' addresses in registers
    lookups: int = MOST_READS  # in flight or queued
    contexts: int = 8


def source_text(
    algorithm: Algorithm, workload: Workload, machine: Machine, layout: Layout, budget: Budget
) -> str:
    defines = _kernel_defines(algorithm, workload, budget) | _flow_defines(algorithm, workload, layout)
    defines |= _queue_defines(algorithm, workload, machine, layout, budget)
    hold_bases = budget.hold_bases and "preload" in workload.switches
    for placed in layout.placement:
        defines |= _table_defines(placed, layout, hold_bases)
    lines = [
        f".num_contexts {budget.contexts}",
        *(f"#define {name} {int(value)}" for name, value in defines.items()),
        "#macro _each_table(action)",
        *(f"    action({placed.table})" for placed in layout.placement),
        "#endm",
        "#include <lib/library.uc>",
        f"#include <{algorithm.source.name}>",
        "#include <lib/flow.uc>",
    ]
    return "\n".join(lines) + "\n"


def base_needs_loading(placed: Placed, layout: Layout) -> bool:
    """Whether each look-up takes an instruction for the table's address, unless a register holds it."""
    if placed.table == ROUND_KEYS or placed.private:
        return False
    return layout.bases[placed.table][0] > (255 if placed.tier == "local" else 127)


def _kernel_defines(algorithm: Algorithm, workload: Workload, budget: Budget) -> dict[str, int]:
    switches = workload.switches
    return {
        "DECRYPT": workload.inverse,
        "ROUNDS": round_count(algorithm, workload),
        "KEY_BYTES": key_bytes(algorithm, workload),
        "UNROLL": budget.unroll if "unroll" in switches else 1,
        "OPT_REDUCE": "reduce" in switches,
        "OPT_ASYNC": "async" in switches,
        "_OPT_BURST": "burst" in switches,
        "_PRELOADS": budget.preloads if "preload" in switches else 0,
        "_CONTEXTS": budget.contexts,
    }


def _flow_defines(algorithm: Algorithm, workload: Workload, layout: Layout) -> dict[str, int]:
    mode = workload.mode or algorithm.kind
    output = round_up(algorithm.digest_bytes, DRAM_UNIT) if mode == "hash" else layout.chunk
    return {
        **{f"_MODE_{name.upper()}": name == mode for name in ("cbc", "ctr", "stream", "hash")},
        "_LITTLE_ENDIAN": algorithm.byte_order == "little",
        "_BLOCK": algorithm.block_bytes,
        "_BURST": workload.burst or 0,
        "_CHUNK": layout.chunk,
        "_OUTPUT_WORDS": output // 4,
        "_DIGEST_WORDS": algorithm.digest_bytes // 4,
        "_IV_WORDS": len(layout.flows[0].iv) // 4,
        "_DESCRIPTOR_WORDS": layout.descriptor_words(),
        "_CHANNEL_MASK": layout.channel_mask,
        "_MORE_FLOWS": layout.more_flows,
        "_COPIED_TABLES": len(layout.copied_tables()),
        "_MESSAGE_BASE": layout.message_base,
    }


def _queue_defines(
    algorithm: Algorithm, workload: Workload, machine: Machine, layout: Layout, budget: Budget
) -> dict[str, int]:
    """How many references may be in flight. A context has 15 signals, and RDRAM takes them in pairs."""
    overlap = "async" in workload.switches
    pieces = -(-layout.chunk // (workload.burst or layout.chunk))
    inputs = min(pieces, 4 if algorithm.kind == "hash" else 2) if overlap else 1
    lookups = [placed for placed in layout.placement if placed.table != ROUND_KEYS]
    slot_words = 2 if any(placed.tier == "dram" for placed in lookups) else 1
    signals = _SIGNALS - 2 * inputs - 2 - 2  # less the output's pair, and a pair for round keys
    return {
        "_CSR_DELAY": machine.me.csr_delay,
        "_INPUT_DEPTH": inputs,
        "_SLOT_WORDS": slot_words,
        "_READ_DEPTH": min(budget.lookups, min(signals, MOST_READS) // slot_words) if overlap else 1,
        "_LOCAL_DEPTH": min(budget.lookups, machine.me.csr_delay + 1) if overlap else 1,
    }


def _table_defines(placed: Placed, layout: Layout, hold_bases: bool) -> dict[str, int]:
    values = {
        "TIER": ("registers", *TIERS).index(placed.tier),
        "BITS": (placed.entries - 1).bit_length(),
        "SCALE": placed.stride.bit_length() - 1,
        "PACKED": placed.packed,
        "WORDS": placed.bytes // 4,
        "OWN": placed.private,
        "BASE": 0 if placed.private or placed.tier == "registers" else layout.bases[placed.table][0],
        "HELD": placed.private or (hold_bases and base_needs_loading(placed, layout)),
        "ROUND": placed.bytes.bit_count() == 1,
    }
    return {f"_{field}_{placed.table}": value for field, value in values.items()}
