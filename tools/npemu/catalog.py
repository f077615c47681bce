"""The built-in algorithms, described; and a skeleton for a new one."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from npemu.ciphers import Algorithm, builtin_names, find_algorithm
from npemu.ciphers.tuned import tuning_of
from npemu.errors import UsageError
from npemu.files import StrPath, read_text, write_folder
from npemu.native import microcode_path

SKELETON = "xtea"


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


def new_algorithm(name: StrPath) -> list[Path]:
    """Write NAME.py and NAME.uc, a working cipher to edit, unless either exists. NAME may be a path."""
    folder, stem = os.path.split(os.fspath(name))
    stem = re.sub(r"\.(py|uc)$", "", stem)
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]*", stem):
        raise UsageError(
            f"{stem!r} will not do as a name: start with a letter, then use letters, digits, _ or -"
        )
    paths = [Path(folder, stem + suffix) for suffix in (".py", ".uc")]
    for path in paths:
        if os.path.lexists(path):
            raise UsageError(f"{path} exists already; choose another name, or remove it")
    write_folder(folder or ".", {path.name: _skeleton(path.suffix, stem).encode() for path in paths})
    return paths


def _skeleton(suffix: str, name: str) -> str:
    text = read_text(microcode_path() / "examples" / (SKELETON + suffix))
    # Comments that say XTEA stay true until the rounds are edited; only the names that matter change.
    return re.sub(rf'\b{SKELETON}(?="|\.py\b|\.uc\b)', name, text)
