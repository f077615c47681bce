"""The built-in algorithms, described."""

from dataclasses import dataclass

from npemu.ciphers.algorithm import Algorithm
from npemu.ciphers.registry import builtin_names, find_algorithm
from npemu.ciphers.tuned import tuning_of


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
    """Block ciphers, then stream ciphers, then hashes."""
    rows = [_info(find_algorithm(name)) for name in builtin_names()]
    return sorted(rows, key=lambda row: ("block", "stream", "hash").index(row.kind))


def _info(algorithm: Algorithm) -> AlgorithmInfo:
    return AlgorithmInfo(
        name=algorithm.name,
        title=algorithm.title,
        kind=algorithm.kind,
        block_bytes=algorithm.block_bytes,
        key_bytes=list(algorithm.key_bytes),
        iv_bytes=algorithm.iv_bytes,
        modes=list(algorithm.modes) or ["icbc"] * algorithm.interleaves,
        parallel=list(algorithm.parallel_modes),
        kernels=["classic", "tuned"] if tuning_of(algorithm).kernel else ["classic"],
        tables=algorithm.table_bytes(),
    )
