"""What the programs of this lab must compute."""

import struct

MASK = 0xFFFFFFFF


def majority(words: bytes) -> bytes:
    three = struct.unpack(">3I", words)
    bits = (1 << bit for bit in range(32) if sum(word >> bit & 1 for word in three) >= 2)
    return sum(bits).to_bytes(4)


def xorshift(words: bytes) -> bytes:
    x = int.from_bytes(words[:4])
    for _ in range(100):
        x ^= x << 13 & MASK
        x ^= x >> 17
        x ^= x << 5 & MASK
    return x.to_bytes(4)
