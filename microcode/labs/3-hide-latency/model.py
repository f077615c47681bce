"""What the programs of this lab must compute."""

import struct

MASK = 0xFFFFFFFF


def stirred(message: bytes, table: bytes) -> bytes:
    entries = struct.unpack(">4096I", table)
    return b"".join(_stir(entries[word >> 20]).to_bytes(4) for (word,) in struct.iter_unpack(">I", message))


def _stir(x: int) -> int:
    for _ in range(12):
        x = (x + (x << 7 | x >> 25)) & MASK
        x ^= x >> 11
    return x
