"""XTEA, as an example of an algorithm of your own. Its rounds are in xtea.uc."""

import struct
from pathlib import Path

from npemu.ciphers import Algorithm, BlockFunctions, Setup, Vector

DELTA = 0x9E3779B9
MASK = 0xFFFFFFFF


def schedule(setup: Setup) -> dict[str, list[int]]:
    """The round keys, in the order in which the microcode uses them."""
    key = struct.unpack(">4I", setup.key)
    words = []
    for number in range(setup.rounds):
        before, after = number * DELTA & MASK, (number + 1) * DELTA & MASK
        words += [before + key[before & 3] & MASK, after + key[after >> 11 & 3] & MASK]
    return {"K": words[::-1] if setup.decrypt else words}


# The reference. It does not use `schedule`, so that it can catch a mistake there.


def mix(word: int, total: int, key_word: int) -> int:
    return ((word << 4 ^ word >> 5) + word) ^ (total + key_word)


def encrypt(key: bytes, block: bytes, rounds: int) -> bytes:
    k = struct.unpack(">4I", key)
    left, right = struct.unpack(">2I", block)
    total = 0
    for _ in range(rounds):
        left = (left + mix(right, total, k[total & 3])) & MASK
        total += DELTA
        right = (right + mix(left, total, k[total >> 11 & 3])) & MASK
    return struct.pack(">2I", left, right)


def decrypt(key: bytes, block: bytes, rounds: int) -> bytes:
    k = struct.unpack(">4I", key)
    left, right = struct.unpack(">2I", block)
    total = rounds * DELTA
    for _ in range(rounds):
        right = (right - mix(left, total, k[total >> 11 & 3])) & MASK
        total -= DELTA
        left = (left - mix(right, total, k[total & 3])) & MASK
    return struct.pack(">2I", left, right)


ALGORITHM = Algorithm(
    name="xtea",
    source=Path(__file__).with_suffix(".uc"),
    block_bytes=8,
    key_bytes=(16,),
    rounds=32,
    round_choices=range(1, 65),
    schedule=schedule,
    reference=BlockFunctions(encrypt, decrypt),
    vectors=[
        Vector(key="000102030405060708090a0b0c0d0e0f", input="4142434445464748", output="497df3d072612cb5")
    ],
)
