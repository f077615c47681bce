"""The tuned kernels: their sources, the shapes that they want their tables in, and their best settings."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from npemu.ciphers.algorithm import ROUND_KEYS, Algorithm, Hints, Schedule, Setup, Table
from npemu.ciphers.words import rotl, rotr
from npemu.native import microcode_path

# DES's permutation P: the input bits in output order, numbered from 1 at the most significant end.
# fmt: off
_P = (16, 7, 20, 21, 29, 12, 28, 17, 1, 15, 23, 26, 5, 18, 31, 10,
      2, 8, 24, 14, 32, 27, 3, 9, 19, 13, 30, 6, 22, 11, 4, 25)
# fmt: on


@dataclass(frozen=True)
class Tuning:
    """How to run one algorithm fastest. Without a `kernel`, the classic code is as good."""

    kernel: Algorithm | None = None
    threads: int = 8
    local: str = ""  # the table that the kernel needs in local memory
    in_scratch: Sequence[str] = ()
    overflow: str = ""  # one of those, which goes to SRAM when there are more MEs than scratch can serve
    shortest: int = 0  # bytes of a flow, below which the classic code wins once flows must wait for a thread


def tuning_of(classic: Algorithm) -> Tuning:
    """A user's algorithm has no tuned kernel, even if it has the name of a built-in one."""
    built_in = classic.source == microcode_path() / f"{classic.name}.uc"
    tune = _TUNERS.get(classic.name) if built_in else None
    return tune(classic) if tune else Tuning()


def _kernel(
    classic: Algorithm, source: str, reshape: Callable[[Schedule], Schedule] = dict, **changes: Any
) -> Algorithm:
    """The classic algorithm with other microcode, and its schedule's results rearranged to suit."""

    def schedule(setup: Setup) -> Schedule:
        return reshape(classic.schedule(setup))

    fields: dict[str, Any] = {"schedule": schedule, "switches": (), "pair_mode": None, "key_setup": None}
    return replace(classic, source=microcode_path() / "tuned" / source, **fields | changes)


def _interleaved(*tables: Sequence[int]) -> list[int]:
    return [entry for entries in zip(*tables, strict=True) for entry in entries]


def _aes(classic: Algorithm) -> Tuning:
    def schedule(setup: Setup) -> Schedule:
        given = classic.schedule(setup)
        keys = list(given[ROUND_KEYS])
        keys[4:-4] = [rotl(word, 16) for word in keys[4:-4]]
        return {"T": _interleaved(given["T0"], given["T4" if setup.decrypt else "T1"]), ROUND_KEYS: keys}

    kernel = _kernel(classic, "aes.uc", schedule=schedule, tables=[Table("T", 512)], hints=_OWN_KEYS)
    return Tuning(kernel, threads=4, local="T")


@cache
def _permuted_boxes(packed: tuple[int, ...]) -> list[int]:
    def permuted(word: int) -> int:
        return sum((word >> 32 - bit & 1) << 31 - place for place, bit in enumerate(_P))

    return [rotl(permuted(word & 0xF0000000 >> 4 * box), 1) for word in packed for box in range(8)]


def _des(classic: Algorithm) -> Tuning:
    def reshape(given: Schedule) -> Schedule:
        # Each group of six bits moves from the top of its byte to where its box reads the half.
        keys = [rotr(word, 2) if n % 2 else rotl(word, 2) for n, word in enumerate(given[ROUND_KEYS])]
        return {"SP": _permuted_boxes(tuple(given["S"])), ROUND_KEYS: keys}

    tables = [Table("SP", 512)]
    kernel = _kernel(classic, "des.uc", reshape, tables=tables, switches=["preload"], hints=_OWN_KEYS)
    return Tuning(kernel, threads=4, local="SP")


def _four_tables(classic: Algorithm) -> Tuning:
    """Blowfish and Twofish."""

    def reshape(given: Schedule) -> Schedule:
        rest = {name: given[name] for name in ("S2", "S3", ROUND_KEYS)}
        return {"S01": _interleaved(given["S0"], given["S1"])} | rest

    tables = [Table("S01", 512, scope="key"), *classic.tables[2:]]
    kernel = _kernel(classic, f"{classic.name}.uc", reshape, tables=tables)
    return Tuning(kernel, local="S01", in_scratch=("S2", "S3"), overflow="S3")


def _idea(classic: Algorithm) -> Tuning:
    return Tuning(_kernel(classic, "idea.uc", hints=_OWN_KEYS), threads=4)


def _mars(classic: Algorithm) -> Tuning:
    return Tuning(_kernel(classic, "mars.uc", hints=_OWN_KEYS), threads=4, local="S")


def _rc4(classic: Algorithm) -> Tuning:
    def reshape(given: Schedule) -> Schedule:
        return {"S": [value << 24 for value in given["S"]]}

    kernel = _kernel(classic, "rc4.uc", reshape, block_bytes=16, tables=[Table("S", 256, scope="flow")])
    return Tuning(kernel, threads=2, local="S", shortest=256)


def _seal(classic: Algorithm) -> Tuning:
    return Tuning(_kernel(classic, "seal.uc", switches=classic.switches), local="T", in_scratch=("S",))


def _chacha20(classic: Algorithm) -> Tuning:
    def reshape(given: Schedule) -> Schedule:
        return {ROUND_KEYS: given[ROUND_KEYS][:8]}

    return Tuning(_kernel(classic, "chacha20.uc", reshape, switches=["preload"]), threads=4)


def _hash(classic: Algorithm) -> Tuning:
    return Tuning(_kernel(classic, f"{classic.name}.uc", switches=["preload"]))


def _sha256(classic: Algorithm) -> Tuning:
    """Four threads leave room for all 64 constants in registers."""
    return replace(_hash(classic), threads=4)


_OWN_KEYS = Hints(thread_keys=True)
_TUNERS: dict[str, Callable[[Algorithm], Tuning]] = {
    "aes": _aes,
    "des": _des,
    "3des": _des,
    "blowfish": _four_tables,
    "twofish": _four_tables,
    "idea": _idea,
    "mars": _mars,
    "rc4": _rc4,
    "seal": _seal,
    "chacha20": _chacha20,
    "chacha20-poly1305": _chacha20,
    "md5": _hash,
    "sha1": _hash,
    "sha256": _sha256,
}
