"""MD4 (RFC 1320), as an example of a hash of your own. Its steps are in md4.uc."""

import struct
from pathlib import Path

from npemu.ciphers import Algorithm, HashFunction, Vector
from npemu.ciphers.words import MASK, rotl


def choose(x: int, y: int, z: int) -> int:
    return x & y | ~x & z


def majority(x: int, y: int, z: int) -> int:
    return x & y | x & z | y & z


def parity(x: int, y: int, z: int) -> int:
    return x ^ y ^ z


# Each round's function, constant, order of the message's words, and rotations.
ROUNDS = [
    (choose, 0, list(range(16)), (3, 7, 11, 19)),
    (majority, 0x5A827999, [0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15], (3, 5, 9, 13)),
    (parity, 0x6ED9EBA1, [0, 8, 4, 12, 2, 10, 6, 14, 1, 9, 5, 13, 3, 11, 7, 15], (3, 9, 11, 15)),
]


def digest(message: bytes) -> bytes:
    """The reference. For the chip, npemu adds the same padding."""
    padded = message + b"\x80" + bytes(-(len(message) + 9) % 64) + struct.pack("<Q", 8 * len(message))
    state = [0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476]
    for words in struct.iter_unpack("<16I", padded):
        a, b, c, d = state
        for function, constant, order, rotations in ROUNDS:
            for step, index in enumerate(order):
                total = a + function(b, c, d) + words[index] + constant
                a, b, c, d = d, rotl(total & MASK, rotations[step % 4]), b, c
        state = [before + after & MASK for before, after in zip(state, (a, b, c, d), strict=True)]
    return struct.pack("<4I", *state)


ALGORITHM = Algorithm(
    name="md4",
    kind="hash",
    source=Path(__file__).with_suffix(".uc"),
    byte_order="little",
    block_bytes=64,
    digest_bytes=16,
    reference=HashFunction(digest),
    vectors=[  # RFC 1320, appendix A.5
        Vector("", "31d6cfe0d16ae931b73c59d7e0c089c0"),
        Vector(b"abc".hex(), "a448017aaf21d8525fc10ae87aa6729d"),
    ],
)
