"""SEAL 3.0: the three tables, which SHA-1's compression function makes from the key.

A key needs 160 compressions. They run side by side, each in a 64-bit lane of one long integer,
which is many times quicker than a loop over them. The upper half of a lane catches carries.
"""

import struct
from functools import cache

from npemu.ciphers import Algorithm, CryptoPP, Setup, Table, Vector
from npemu.ciphers.words import MASK, to_words
from npemu.native import microcode_path

# Each table is a range of the words that the compressions give, five apiece.
WORDS = {"T": range(512), "S": range(0x1000, 0x1000 + 256), "R": range(0x2000, 0x2000 + 16)}
SHA1_CONSTANTS = (0x5A827999, 0x6ED9EBA1, 0x8F1BBCDC, 0xCA62C1D6)

_COUNTERS = sorted({index // 5 for indices in WORDS.values() for index in indices})
_LANES = struct.Struct(f"<{len(_COUNTERS)}Q")
_ONES = int.from_bytes(_LANES.pack(*[1] * len(_COUNTERS)), "little")
_MASKS = MASK * _ONES


def _rotl(lanes: int, amount: int) -> int:
    return (lanes << amount | lanes >> 32 - amount) & _MASKS


@cache
def _addends() -> list[int]:
    """Each step's message word plus its constant. The block is a counter and then zeros, whatever the key."""
    words = [int.from_bytes(_LANES.pack(*_COUNTERS), "little"), *[0] * 15]
    while len(words) < 80:
        words.append(_rotl(words[-3] ^ words[-8] ^ words[-14] ^ words[-16], 1))
    return [word + SHA1_CONSTANTS[step // 20] * _ONES for step, word in enumerate(words)]


def _compress(key: bytes) -> dict[int, tuple[int, ...]]:
    """The five words for each counter, with the key as the chaining value."""
    a, b, c, d, e = start = [word * _ONES for word in to_words(key)]
    for step, addend in enumerate(_addends()):
        if step < 20:
            mixed = d ^ (b & (c ^ d))
        elif 40 <= step < 60:
            mixed = (b & c) | (d & (b | c))
        else:
            mixed = b ^ c ^ d
        a, b, c, d, e = (_rotl(a, 5) + mixed + e + addend) & _MASKS, a, _rotl(b, 30), c, d
    sums = [(before + after) & _MASKS for before, after in zip(start, (a, b, c, d, e), strict=True)]
    columns = [_LANES.unpack(lanes.to_bytes(_LANES.size, "little")) for lanes in sums]
    return dict(zip(_COUNTERS, zip(*columns, strict=True), strict=True))


def schedule(setup: Setup) -> dict[str, list[int]]:
    digests = _compress(setup.key)
    return {name: [digests[index // 5][index % 5] for index in indices] for name, indices in WORDS.items()}


ALGORITHM = Algorithm(
    name="seal",
    title="SEAL",
    kind="stream",
    source=microcode_path() / "seal.uc",
    block_bytes=16,
    key_bytes=(20,),
    iv_bytes=4,
    tables=[Table(name, len(indices), scope="key") for name, indices in WORDS.items()],
    schedule=schedule,
    reference=CryptoPP("seal"),
    vectors=[  # the start of Rogaway and Coppersmith's example, as in Crypto++'s seal.txt
        Vector(
            key="67452301efcdab8998badcfe10325476c3d2e1f0",
            iv="013577af",
            input="00" * 32,
            output="37a005959b84c49ca4be1e050673530f5fb097fdf6a13fbd6c2cdecd81fdee7c",
        ),
    ],
    switches=["unroll"],
)
