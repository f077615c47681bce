"""Checking a workload against its algorithm, and filling in the defaults."""

from dataclasses import replace
from typing import get_args

from npemu.ciphers import Algorithm
from npemu.ciphers.algorithm import LARGEST_RING_CHUNK, Chaining
from npemu.emulator.job import ME_COUNT
from npemu.errors import UsageError
from npemu.plan.key_setup.options import resolve_barrier
from npemu.plan.parallel import carrying_threads, resolve_parallel
from npemu.plan.scope import inapplicable
from npemu.plan.workload import DRAM_UNIT, MAX_BURST, MAX_FLOWS, MAX_THREADS, Keys, Workload, key_bytes

DEFAULT_SIZE = 1024
DEFAULT_CHAINS = 128
DEFAULT_IBLOCK = 32
_REPLY_BYTES = 16  # of the transfer registers, which fork-join keeps for the partner's reply


def resolve(algorithm: Algorithm, asked: Workload) -> Workload:
    """The result is valid as input again."""
    _check_range("--mes", asked.mes, 1, ME_COUNT)
    _check_range("--threads", asked.threads, 1, MAX_THREADS)
    for refusal in inapplicable(algorithm, vars(asked) | {"no_pad": not asked.pad}).values():
        raise UsageError(refusal)
    asked = _with_chains(
        algorithm, replace(asked, mode=_mode(algorithm, asked), stream=algorithm.kind == "stream")
    )
    asked = resolve_parallel(algorithm, asked)
    _check_key_and_iv(algorithm, asked)
    flows, size = _flows_and_size(asked)
    asked = replace(asked, flows=flows, size=size)
    return replace(
        asked,
        keys=_keys(algorithm, asked),
        rounds=_rounds(algorithm, asked),
        burst=_burst(algorithm, asked),
        barrier=resolve_barrier(algorithm, asked.key_setup, asked.barrier, asked.parallel),
    )


def _check_range(option: str, value: int, low: int, high: int) -> None:
    if not low <= value <= high:
        raise UsageError(f"{option} must be {low} to {high:,}, not {value}")


def _mode(algorithm: Algorithm, asked: Workload) -> Chaining | None:
    if asked.mode is None:
        return next(iter(algorithm.modes), None)
    if asked.mode not in (*algorithm.modes, "icbc"):
        raise UsageError(f"--mode must be one of {', '.join(algorithm.modes)}, not {asked.mode!r}")
    return asked.mode


def _bytes(value: bytes) -> str:
    return "1 byte" if len(value) == 1 else f"{len(value)} bytes"


def _check_key_and_iv(algorithm: Algorithm, asked: Workload) -> None:
    if asked.key is not None and len(asked.key) not in algorithm.key_bytes:
        raise UsageError(
            f"--key has {_bytes(asked.key)}, but {algorithm.name} takes {algorithm.key_sizes} "
            "(a byte is two hex digits)"
        )
    all_ivs = algorithm.iv_bytes * (asked.chains or 1)
    if asked.iv is not None and len(asked.iv) not in (algorithm.iv_bytes, all_ivs):
        chains = f", or {all_ivs:,} for all {asked.chains:,} chains" if all_ivs > algorithm.iv_bytes else ""
        raise UsageError(
            f"--iv has {_bytes(asked.iv)}, but {algorithm.name} takes {algorithm.iv_bytes}{chains} "
            "(a byte is two hex digits)"
        )


def _flows_and_size(asked: Workload) -> tuple[int, int | None]:
    if asked.inputs is None:
        enough = 1 if asked.spreads_flows else carrying_threads(asked)
        flows = enough if asked.flows is None else asked.flows
        _check_range("--flows", flows, 1, MAX_FLOWS)
        size = DEFAULT_SIZE if asked.size is None else asked.size
        if size < 0:
            raise UsageError(f"--bytes must be 0 or more, not {size}")
        return flows, size
    if asked.size is not None or asked.flows not in (None, len(asked.inputs)):
        raise UsageError("--bytes and --flows describe generated input; with --in, each file is one flow")
    _check_range("the number of --in files", len(asked.inputs), 1, MAX_FLOWS)
    return len(asked.inputs), None


def _keys(algorithm: Algorithm, asked: Workload) -> Keys | None:
    if asked.keys is not None and asked.keys not in get_args(Keys):
        raise UsageError(f"--keys must be per-flow or shared, not {asked.keys!r}")
    if asked.keys is not None or algorithm.kind == "hash":
        return asked.keys
    if asked.key_setup == "me-parallel":
        return "shared"  # it is one key's work that threads share
    # No fast tier holds a set of key-dependent tables for each of many flows.
    large = any(table.scope == "key" for table in algorithm.tables)
    one_key = asked.key is not None or (asked.flows == 1 and (asked.spreads_flows or asked.mode == "icbc"))
    return "shared" if large or one_key else "per-flow"


def _rounds(algorithm: Algorithm, asked: Workload) -> int | None:
    usual = algorithm.usual_rounds(key_bytes(algorithm, asked))
    if asked.rounds is None or asked.rounds == usual:
        return usual or None
    if not algorithm.round_choices:
        fixed = f": it has {usual}" if usual else ""
        raise UsageError(f"--rounds cannot change the rounds of {algorithm.name}{fixed}")
    if asked.rounds not in algorithm.round_choices:
        raise UsageError(
            f"--rounds must be {algorithm.round_counts} for {algorithm.name}, not {asked.rounds}"
        )
    return asked.rounds


def _with_chains(algorithm: Algorithm, asked: Workload) -> Workload:
    if asked.mode != "icbc":
        return asked
    chains = DEFAULT_CHAINS if asked.chains is None else asked.chains
    _check_range("--chains", chains, 1, MAX_FLOWS)
    iblock, block = DEFAULT_IBLOCK if asked.iblock is None else asked.iblock, algorithm.block_bytes
    if iblock != "chunk" and not (isinstance(iblock, int) and iblock > 0 and iblock % block == 0):
        raise UsageError(
            f"--iblock must be chunk, or one or more whole {block}-byte blocks of {algorithm.name}, "
            f"not {iblock}"
        )
    return replace(asked, chains=chains, iblock=iblock)


def _burst(algorithm: Algorithm, asked: Workload) -> int:
    block = algorithm.block_bytes
    sizes = [size for size in range(DRAM_UNIT, MAX_BURST + 1, DRAM_UNIT) if size < block or size % block == 0]
    sizes, where = _bursts_that_suit(sizes, block, asked)
    if asked.burst is None:
        if asked.prefetch is not None and isinstance(asked.iblock, int):
            return sizes[-1]  # a whole Iblock, if the registers hold it
        usual = block if "burst" in asked.switches else DRAM_UNIT
        return usual if usual in sizes else block
    if asked.burst not in sizes:
        listed = "one of " * (len(sizes) > 1) + ", ".join(map(str, sizes))
        raise UsageError(f"--burst must be {listed} bytes for {algorithm.name}{where}, not {asked.burst}")
    return asked.burst


def _bursts_that_suit(sizes: list[int], block: int, asked: Workload) -> tuple[list[int], str]:
    """The sizes that the other options leave, and those options in words."""
    low, high, causes = 0, MAX_BURST, []
    if asked.parallel == "pipeline":
        low, high = block, block if asked.iblock == "chunk" else LARGEST_RING_CHUNK
        causes.append("--parallel pipeline")
    elif asked.parallel == "fork-join":
        high -= _REPLY_BYTES
        causes.append("--parallel fork-join")
    if asked.prefetch is not None:
        most = 1 if asked.parallel == "pipeline" or 2 * block > high else 2
        if not 0 <= asked.prefetch <= most:
            room = ", as there is room for only one block or burst" * (most == 1)
            raise UsageError(f"--prefetch must be 0 to {most}{room}, not {asked.prefetch}")
    if asked.prefetch == 2:
        low, high = block, high // 2
        causes.append("--prefetch 2")
    if asked.iblock is not None:
        causes.append(f"--iblock {asked.iblock}")
    if isinstance(asked.iblock, int):
        sizes = [size for size in sizes if asked.iblock % size == 0]
    return [size for size in sizes if low <= size <= high], " with " * bool(causes) + " and ".join(causes)
