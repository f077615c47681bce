"""What a crypto unit can do, and what the host gives it in place of a key schedule."""

import struct
from collections.abc import Mapping
from dataclasses import replace

from npemu.ciphers.algorithm import ROUND_KEYS, Algorithm, Hints, Schedule, Setup
from npemu.native import microcode_path

OFFLOADED = ("aes", "3des", "sha1")


def is_offloaded(algorithm: Algorithm) -> bool:
    """A user's algorithm is not, even if it has the name of one that is."""
    return algorithm.name in OFFLOADED and algorithm.source == microcode_path() / f"{algorithm.name}.uc"


def offloaded_kernel(algorithm: Algorithm, defines: Mapping[str, int]) -> Algorithm:
    """It has no tables, and its K is the raw key."""
    is_des = algorithm.name == "3des"
    return replace(
        algorithm,
        source=microcode_path() / "offload" / "flow.uc",
        tables=(),
        schedule=_three_keys if is_des else _raw_key,
        hints=Hints(whole_program=(*defines.items(), ("_KEY_KIND", int(is_des)))),
    )


def _raw_key(setup: Setup) -> Schedule:
    return {ROUND_KEYS: struct.unpack(f">{len(setup.key) // 4}I", setup.key)}


def _three_keys(setup: Setup) -> Schedule:
    """Of two, the third is the first."""
    return _raw_key(replace(setup, key=(2 * setup.key)[:24]))
