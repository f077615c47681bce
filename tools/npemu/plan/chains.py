"""Interleaved CBC on the host: which bytes each chain gets, its key and IV, and the reference's answer."""

import hashlib
from dataclasses import dataclass
from typing import Self

from npemu.ciphers import Algorithm
from npemu.ciphers.foreign import foreign_code
from npemu.ciphers.reference import Mode, Request, advance_counter
from npemu.errors import UsageError
from npemu.plan.workload import Workload, round_count


@dataclass(frozen=True)
class Interleaving:
    """A padded message, dealt to its chains an Iblock at a time."""

    length: int
    chains: int
    iblock: int

    @classmethod
    def of(cls, algorithm: Algorithm, workload: Workload, length: int) -> Self:
        chains, block = workload.chains or 1, algorithm.block_bytes
        if isinstance(workload.iblock, int):
            return cls(length, chains, workload.iblock)
        return cls(length, chains, max(1, -(-length // (block * chains))) * block)

    @property
    def used(self) -> int:
        """The chains that get any bytes."""
        return min(self.chains, -(-self.length // self.iblock))

    def starts(self, chain: int) -> range:
        return range(chain * self.iblock, self.length, self.chains * self.iblock)

    def bytes_of(self, chain: int) -> int:
        starts = self.starts(chain)
        return (len(starts) - 1) * self.iblock + min(self.iblock, self.length - starts[-1])


def chain_ivs(algorithm: Algorithm, workload: Workload, key: bytes, iv: bytes, count: int) -> list[bytes]:
    """The first `count` IVs. Given only one, chain 0 uses it, and chain j the encryption of IV + j."""
    block = algorithm.block_bytes
    if len(iv) < count * block:
        counters = b"".join(advance_counter(iv, chain) for chain in range(1, count))
        iv += _reference(algorithm, workload, "ecb", key, b"", counters, decrypt=False)
    return [iv[chain * block : (chain + 1) * block] for chain in range(count)]


def chain_starts(
    algorithm: Algorithm, workload: Workload, key: bytes, iv: bytes, count: int
) -> list[tuple[bytes, bytes]]:
    """Each chain's key and IV. Generators have no IV, so all but the first need a key of their own."""
    if not workload.stream:
        return [(key, own) for own in chain_ivs(algorithm, workload, key, iv, count)]
    derived = (hashlib.shake_256(key + chain.to_bytes(4)).digest(len(key)) for chain in range(1, count))
    return [(own, iv) for own in (key, *derived)][:count]


def interleaved_cbc(
    algorithm: Algorithm, workload: Workload, key: bytes, iv: bytes, message: bytes, *, decrypt: bool
) -> bytes:
    """Plain CBC or a plain stream, by the reference, over each chain's pieces of a whole-block message."""
    dealt, output = Interleaving.of(algorithm, workload, len(message)), bytearray(len(message))
    size = dealt.iblock
    for chain, start_with in enumerate(chain_starts(algorithm, workload, key, iv, dealt.used)):
        pieces = b"".join(message[start : start + size] for start in dealt.starts(chain))
        result = _reference(algorithm, workload, workload.plain_mode, *start_with, pieces, decrypt=decrypt)
        for turn, start in enumerate(dealt.starts(chain)):
            output[start : start + size] = result[turn * size : (turn + 1) * size]
    return bytes(output)


def _reference(
    algorithm: Algorithm,
    workload: Workload,
    mode: Mode | None,
    key: bytes,
    iv: bytes,
    data: bytes,
    *,
    decrypt: bool,
) -> bytes:
    if algorithm.reference is None:
        raise UsageError(
            f"{algorithm.name} has no reference to derive the chains' IVs with; give --iv all "
            f"{workload.chains} of them, end to end"
        )
    request = Request(key, iv, mode, decrypt, round_count(algorithm, workload), algorithm.block_bytes)
    with foreign_code(f"the reference of {algorithm.name}"):
        return bytes(algorithm.reference(request, data))
