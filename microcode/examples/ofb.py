"""XTEA in output feedback, as an example of a stream cipher of your own. Its rounds are in ofb.uc."""

import struct
from pathlib import Path

from npemu.ciphers import Algorithm, Setup, StreamFunction, Vector

DELTA = 0x9E3779B9
MASK = 0xFFFFFFFF
ROUNDS = 32


def schedule(setup: Setup) -> dict[str, list[int]]:
    """The round keys, in the order in which the microcode uses them for each block of keystream."""
    key = struct.unpack(">4I", setup.key)
    words = []
    for number in range(ROUNDS):
        before, after = number * DELTA & MASK, (number + 1) * DELTA & MASK
        words += [before + key[before & 3] & MASK, after + key[after >> 11 & 3] & MASK]
    return {"K": words}


def keystream(key: bytes, iv: bytes, length: int) -> bytes:
    """The reference. It does not use `schedule`, so that it can catch a mistake there."""
    k = struct.unpack(">4I", key)
    left, right = struct.unpack(">2I", iv)
    stream = bytearray()
    while len(stream) < length:
        for total in range(0, ROUNDS * DELTA, DELTA):
            left = left + ((right << 4 ^ right >> 5) + right ^ total + k[total & 3]) & MASK
            total += DELTA
            right = right + ((left << 4 ^ left >> 5) + left ^ total + k[total >> 11 & 3]) & MASK
        stream += struct.pack(">2I", left, right)
    return bytes(stream)


ALGORITHM = Algorithm(
    name="ofb",
    kind="stream",
    source=Path(__file__).with_suffix(".uc"),
    block_bytes=8,
    key_bytes=(16,),
    iv_bytes=8,
    rounds=ROUNDS,
    schedule=schedule,
    reference=StreamFunction(keystream),
    vectors=[  # the first block of keystream is XTEA's encryption of the IV
        Vector("00" * 8, "497df3d072612cb5", key="000102030405060708090a0b0c0d0e0f", iv="4142434445464748")
    ],
)
