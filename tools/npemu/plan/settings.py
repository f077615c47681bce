"""The source that is assembled: a run's settings as #defines, and then the library and the algorithm."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from npemu.ciphers import Algorithm
from npemu.ciphers.algorithm import ROUND_KEYS, Side
from npemu.machine import Machine
from npemu.plan.layout import Layout, thread_number
from npemu.plan.memory import round_up
from npemu.plan.parallel import nn_lag
from npemu.plan.placement import TIERS, Placed
from npemu.plan.workload import DRAM_UNIT, Role, Workload, key_bytes, round_count

UNLIMITED = 65536
MOST_READS = 8  # half of the S transfer registers; round keys have the other half
_SIGNALS = 15
_LINK_SIGNALS = {"fork-join": 1, "helper": 2, "pipeline": 1}


@dataclass(frozen=True)
class Budget:
    """How much of the ME the optimisations may spend. The planner cuts it until the code fits."""

    unroll: int = UNLIMITED  # copies of a round
    preloads: int = 128  # absolute registers for constants
    hold_bases: bool = True  # keep the tables' addresses in registers
    lookups: int = MOST_READS  # in flight or queued
    contexts: int = 8


def side_of(role: Role) -> Side:
    return "partner" if role in ("partner", "helper") else "main"


def source_text(
    algorithm: Algorithm,
    workload: Workload,
    machine: Machine,
    layout: Layout,
    budget: Budget,
    role: Role,
    prologue: Sequence[str] = (),
) -> str:
    side = side_of(role)
    defines = _kernel_defines(algorithm, workload, budget) | _flow_defines(algorithm, workload, layout, role)
    defines |= _queue_defines(algorithm, workload, machine, layout, budget)
    defines |= _chain_defines(workload, layout) | _link_defines(workload, machine, layout, role)
    defines |= layout.sbox.defines(layout.tables_of(side), layout.bases[side])
    hold_bases = budget.hold_bases and "preload" in workload.switches
    for placed in layout.tables_of(side):
        defines |= _table_defines(placed, layout, side, hold_bases)
    lines = [
        f".num_contexts {budget.contexts}",
        *_define_lines(defines),
        *_each_macro("table", [placed.table for placed in layout.tables_of(side)]),
        "#include <lib/library.uc>",
        f"#include <{algorithm.source.name}>",
        *prologue,
        "#include <lib/flow.uc>",
    ]
    return "\n".join(lines) + "\n"


def stage_text(workload: Workload, machine: Machine, layout: Layout, role: Role) -> str:
    """The pipeline's reader or writer, which know nothing of the algorithm."""
    chunks = sum(-(-strand.length // layout.chunk) for strand in layout.strands)
    defines = {"_CHUNK": layout.chunk, "_CHUNKS": chunks, "_THREADS": workload.threads}
    threads = [*sorted(layout.queues), (layout.team.stages["writer"], 0)]
    lines = [
        *_define_lines(defines | _link_defines(workload, machine, layout, role)),
        *_each_macro("ring", [f"{me}, {ring.base:#x}" for me, ring in layout.rings.items()]),
        *_each_macro("sleeper", [thread_number(*seat) for seat in threads]),
        f"#include <lib/{role}.uc>",
    ]
    return "\n".join(lines) + "\n"


def base_needs_loading(placed: Placed, layout: Layout, side: Side) -> bool:
    """Whether each look-up takes an instruction for the table's address, unless a register holds it."""
    if placed.table == ROUND_KEYS or placed.private or layout.sbox.reads(placed, layout.bases[side]):
        return False
    return layout.bases[side][placed.table][0] > (255 if placed.tier == "local" else 127)


def _define_lines(defines: dict[str, int]) -> list[str]:
    return [f"#define {name} {int(value)}" for name, value in defines.items()]


def _each_macro(name: str, arguments: Iterable[object]) -> list[str]:
    return [f"#macro _each_{name}(action)", *(f"    action({each})" for each in arguments), "#endm"]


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
        "_THREAD_KEYS": algorithm.hints.thread_keys,
    }


def _prefetch(workload: Workload, layout: Layout) -> int:
    """Chunks to read ahead. The smallest can take less than a read, with no other thread to fill the gap."""
    if workload.prefetch is not None:
        return workload.prefetch
    alone = layout.most_threads == 1 and workload.parallel == "flow"
    return ("async" in workload.switches) * (2 if alone and layout.chunk == DRAM_UNIT else 1)


def _flow_defines(algorithm: Algorithm, workload: Workload, layout: Layout, role: Role) -> dict[str, int]:
    mode = "partner" if role == "partner" else workload.plain_mode or algorithm.kind
    reads = role != "partner" and (role, workload.parallel) != ("main", "helper")
    chunk = layout.chunk if reads else algorithm.block_bytes
    output = round_up(algorithm.digest_bytes, DRAM_UNIT) if mode == "hash" else chunk
    own = side_of(role) == "main"  # a partner has no use for the IV or the flow's own tables
    return {
        **{f"_MODE_{name.upper()}": name == mode for name in ("cbc", "ctr", "stream", "hash", "partner")},
        "_READS": reads,
        "_WRITES": mode not in ("hash", "partner"),
        "_PREFETCH": _prefetch(workload, layout) * reads,
        "_LITTLE_ENDIAN": algorithm.byte_order == "little",
        "_BLOCK": algorithm.block_bytes,
        "_BURST": workload.burst or 0,
        "_CHUNK": chunk,
        "_OUTPUT_WORDS": output // 4,
        "_DIGEST_WORDS": algorithm.digest_bytes // 4,
        "_IV_WORDS": own * len(layout.strands[0].iv) // 4,
        "_DESCRIPTOR_WORDS": layout.descriptor_words() if own else 3 + 2 * layout.more_flows,
        "_CHANNEL_MASK": layout.channel_mask,
        "_MORE_FLOWS": layout.more_flows,
        "_MAKE_COPIES": layout.make_copies,
        "_COPIED_TABLES": own * len(layout.copied_tables()),
        "_MESSAGE_BASE": layout.message_base[side_of(role)],
    }


def _chain_defines(workload: Workload, layout: Layout) -> dict[str, int]:
    """A chain steps over the Iblocks of the others, unless each has only one."""
    iblock = workload.iblock if isinstance(workload.iblock, int) else 0
    steps = 0 < iblock < max(strand.length for strand in layout.strands)
    return {
        "_SKIP": steps * iblock * ((workload.chains or 1) - 1),
        "_IBLOCK_CHUNKS": steps * iblock // layout.chunk,
        "_EXACT_TAIL": workload.iblock == "chunk",
    }


def _link_defines(workload: Workload, machine: Machine, layout: Layout, role: Role) -> dict[str, int]:
    return {
        "FORK_JOIN": workload.parallel == "fork-join",
        "HELPER": workload.parallel == "helper",
        "_PIPELINE": workload.parallel == "pipeline",
        "_POLL": workload.wait == "poll",
        "_PARTNER": side_of(role) == "partner",
        "_NN_LAG": nn_lag(machine),
        **{f"_{stage.upper()}": me for stage, me in layout.team.stages.items()},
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
    signals = (
        _SIGNALS - 2 * max(inputs, _prefetch(workload, layout)) - 2 - 2
    )  # the output's pair, and the keys'
    signals -= _LINK_SIGNALS.get(workload.parallel or "", 0)
    return {
        "_CSR_DELAY": machine.me.csr_delay,
        "_INPUT_DEPTH": inputs,
        "_SLOT_WORDS": slot_words,
        "_READ_DEPTH": min(budget.lookups, min(signals, MOST_READS) // slot_words) if overlap else 1,
        "_LOCAL_DEPTH": min(budget.lookups, machine.me.csr_delay + 1) if overlap else 1,
    }


def _table_defines(placed: Placed, layout: Layout, side: Side, hold_bases: bool) -> dict[str, int]:
    values = {
        "TIER": ("registers", *TIERS).index(placed.tier),
        "BITS": (placed.entries - 1).bit_length(),
        "SCALE": placed.stride.bit_length() - 1,
        "PACKED": placed.packed,
        "WORDS": placed.bytes // 4,
        "OWN": placed.private,
        "BASE": 0 if placed.private or placed.tier == "registers" else layout.bases[side][placed.table][0],
        "HELD": placed.private or (hold_bases and base_needs_loading(placed, layout, side)),
        "ROUND": placed.bytes.bit_count() == 1,
    }
    return {f"_{field}_{placed.table}": value for field, value in values.items()}
