"""`--kernel tuned`: the fastest code and settings that the other options and the machine allow."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from npemu.asm import AssemblyFailedError
from npemu.ciphers import Algorithm, Setup
from npemu.ciphers.algorithm import PAIR_MODES, ROUND_KEYS
from npemu.ciphers.tuned import Tuning, tuning_of
from npemu.errors import UsageError
from npemu.machine import Machine
from npemu.plan.contents import Contents
from npemu.plan.defaults import resolve
from npemu.plan.placement import TIER_NAMES, TableTier, in_registers, parse_tables
from npemu.plan.planner import Plan, plan
from npemu.plan.workload import DRAM_UNIT, MAX_BURST, Workload, key_bytes, round_count

_MES_THAT_SCRATCH_SERVES = 4  # with two tables of Blowfish or Twofish each
_SPARE_WORDS = 48  # with eight contexts: the S, D and next-neighbour registers, for keys and the input


class _UnsuitedError(Exception):
    """Why the tuned code cannot serve this run."""


def plan_tuned(algorithm: Algorithm, asked: Workload, machine: Machine, *, choose_threads: bool) -> Plan:
    """Plan the tuned code, or else the classic code with a note. Either has a classic run's flows."""
    usual, tuning = resolve(algorithm, replace(asked, burst=None)), tuning_of(algorithm)
    asked = replace(asked, flows=usual.flows)
    if tuning.kernel is None:
        reason = f"{algorithm.name} has no tuned kernel"
    else:
        threads = tuning.threads if choose_threads else asked.threads
        try:
            made = _tuned_code(tuning, tuning.kernel, replace(asked, threads=threads), machine)
            if not (choose_threads and _too_short(made, tuning)):
                return made
            raise _UnsuitedError("the flows are too short to repay copying in a table for each")
        except _UnsuitedError as unsuited:
            reason = f"The tuned {algorithm.name} does not suit this run: {unsuited}"
    try:
        made = plan(algorithm, _with_burst(algorithm, asked), machine)
    except UsageError as refusal:
        if not (tuning.local and f"no table {tuning.local!r}" in str(refusal)):
            raise
        raise UsageError(f"{reason}. For the classic code, {refusal}") from None
    note = f"{reason}. This is the classic code, with {_settings(made.workload)}."
    return replace(made, notes=(note, *made.notes))


def _tuned_code(tuning: Tuning, kernel: Algorithm, asked: Workload, machine: Machine) -> Plan:
    if asked.parallel in PAIR_MODES:
        raise _UnsuitedError(f"it has no code for --parallel {asked.parallel}")
    if asked.key_setup != "host":
        raise _UnsuitedError("it needs --key-setup host")
    if kernel.kind == "stream" and asked.iblock == "chunk":
        raise _UnsuitedError("its longer blocks would cut the chunks in other places")
    if not machine.extensions.stock_rotates:
        raise _UnsuitedError("it is scheduled for the stock rotates")
    reason = ""
    try:
        for variant, workload in _attempts(tuning, kernel, asked):
            try:
                return _as_asked(plan(variant, workload, machine), asked)
            except AssemblyFailedError as failure:
                reason = _reason(failure)
    except UsageError as refusal:
        if not str(refusal).startswith(("--tables", "--burst", "--iblock")):
            raise
        reason = str(refusal).removeprefix("--tables: ").partition(". ")[0]
    raise _UnsuitedError(reason)


def _too_short(made: Plan, tuning: Tuning) -> bool:
    lengths = [strand.length for strand in made.strands]
    return len(lengths) > made.threads_used and sum(lengths) < tuning.shortest * len(lengths)


def _attempts(tuning: Tuning, kernel: Algorithm, asked: Workload) -> Iterator[tuple[Algorithm, Workload]]:
    """First with each thread's round keys in its registers, and then with them placed as any table is."""
    tiers = _tiers(tuning, kernel, asked)
    spread = [name for name in tuning.in_scratch if tuning.overflow and tiers[name] == "sram"]
    kernel = replace(kernel, hints=replace(kernel.hints, spread_tables=spread))
    if kernel.hints.thread_keys and ROUND_KEYS not in tiers and "place" in asked.switches:
        longest = _longest_burst_beside_keys(kernel, resolve(kernel, asked))
        if longest >= max(kernel.block_bytes, asked.burst or 0):
            workload = replace(asked, tables=_spelled(tiers | {ROUND_KEYS: "sram"}))
            yield kernel, _with_burst(kernel, workload, min(longest, MAX_BURST))
    kernel = replace(kernel, hints=replace(kernel.hints, thread_keys=False))
    yield kernel, _with_burst(kernel, replace(asked, tables=_spelled(tiers)))


def _tiers(tuning: Tuning, kernel: Algorithm, asked: Workload) -> dict[str, TableTier]:
    """Where the kernel wants its tables, overridden by --tables."""
    workload = resolve(kernel, asked)
    contents = Contents(kernel, workload, bytes(key_bytes(kernel, workload)))
    given = parse_tables(asked.tables, contents.demands())
    tiers: dict[str, TableTier] = dict.fromkeys(tuning.in_scratch, "scratch")
    if tuning.overflow and asked.mes > _MES_THAT_SCRATCH_SERVES:
        tiers[tuning.overflow] = "sram"
    if tuning.local:
        tiers[tuning.local] = "local"
        if (tier := given.get(tuning.local, "local")) != "local":
            raise _UnsuitedError(f"it needs {tuning.local} in local memory, not {TIER_NAMES[tier]}")
    return tiers | given


def _spelled(tiers: dict[str, TableTier]) -> str:
    return "+".join(f"{name}={tier}" for name, tier in tiers.items()) or "auto"


def _longest_burst_beside_keys(kernel: Algorithm, workload: Workload) -> int:
    """Less than a block if a thread's registers cannot hold its round keys."""
    if workload.parallel == "pipeline":  # its rings need the same registers
        return 0
    few_flows = not workload.spreads_flows and (workload.flows or 0) <= 4 * workload.mes
    if workload.threads <= 4 or few_flows:  # four contexts have room for the longest schedule
        return MAX_BURST
    setup = Setup(bytes(key_bytes(kernel, workload)), workload.inverse, round_count(kernel, workload))
    return 4 * (_SPARE_WORDS - len(kernel.expand(setup)[ROUND_KEYS]))


def _with_burst(algorithm: Algorithm, workload: Workload, longest: int = MAX_BURST) -> Workload:
    """The longest burst that the other options allow, unless they choose it. Pairs gain nothing by it."""
    chosen = workload.burst is not None or workload.prefetch is not None
    if not chosen and "burst" in workload.switches and workload.parallel not in PAIR_MODES:
        for burst in range(longest - longest % DRAM_UNIT, algorithm.block_bytes, -DRAM_UNIT):
            with suppress(UsageError):
                return resolve(algorithm, replace(workload, burst=burst))
    return workload


def _reason(failure: AssemblyFailedError) -> str:
    first = next(item for item in failure.diagnostics if item.severity == "error")
    known = {
        "user-error": first.message,
        "control-store-full": "it does not fit in the control store",
        "out-of-registers": "registers run short",
    }
    if first.code not in known:
        raise failure
    return known[first.code]


def _as_asked(made: Plan, asked: Workload) -> Plan:
    """Record the options as they were given, and show round keys where the rounds find them."""
    placement, idle = made.placement, made.idle_switches
    if made.algorithm.hints.thread_keys:
        threads = max(program.threads for program in made.job.programs)
        keys = replace(in_registers(placement[-1]), copies=threads, shared_by="thread")
        placement, idle = (*placement[:-1], keys), tuple(name for name in idle if name != "place")
    note = f"This is the tuned code, with {_settings(made.workload)}."
    workload = replace(made.workload, tables=asked.tables)
    # Most switches are built into the tuned rounds, so to call them idle would mislead.
    notes = (note, *(other for other in made.notes if not other.startswith("Nothing to act on")))
    return replace(made, workload=workload, placement=placement, idle_switches=idle, notes=notes)


def _settings(workload: Workload) -> str:
    threads = "1 thread" if workload.threads == 1 else f"{workload.threads} threads"
    return f"{threads} an ME and bursts of {workload.burst} bytes"
