"""The built-in algorithms, described."""

from dataclasses import dataclass

from npemu.ciphers.algorithm import Algorithm
from npemu.ciphers.kinds import KINDS
from npemu.ciphers.modes import modes_of
from npemu.ciphers.offload import is_offloaded
from npemu.ciphers.registry import builtin_names, find_algorithm
from npemu.ciphers.tuned import tuning_of
from npemu.native import microcode_path


@dataclass(frozen=True)
class AlgorithmInfo:
    """One row of `npemu list`. Sizes are in bytes; `tables` has round keys for the usual key as K."""

    name: str
    title: str
    kind: str
    block_bytes: int
    key_bytes: list[int]
    iv_bytes: int
    modes: list[str]
    parallel: list[str]
    kernels: list[str]
    tables: dict[str, int]


def algorithms() -> list[AlgorithmInfo]:
    """By kind: block ciphers first, and hashes last."""
    rows = [_info(find_algorithm(name)) for name in builtin_names()]
    return sorted(rows, key=lambda row: list(KINDS).index(row.kind))


def _info(algorithm: Algorithm) -> AlgorithmInfo:
    in_c = microcode_path() / "c" / "kernels" / f"{algorithm.name}.c"
    kernels = {"classic": True, "tuned": tuning_of(algorithm).kernel, "compiled": in_c.is_file()}
    kernels["offload"] = is_offloaded(algorithm)
    return AlgorithmInfo(
        name=algorithm.name,
        title=algorithm.title,
        kind=algorithm.kind,
        block_bytes=algorithm.block_bytes,
        key_bytes=list(algorithm.key_bytes),
        iv_bytes=algorithm.iv_bytes,
        modes=[mode.name for mode in modes_of(algorithm) if mode.name],
        parallel=list(algorithm.parallel_modes),
        kernels=[kernel for kernel, offered in kernels.items() if offered],
        tables=algorithm.table_bytes(),
    )
