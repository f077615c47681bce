"""Blowfish: the digits of pi, and the tables that a key makes of them."""

from functools import cache
from math import isqrt

from npemu.ciphers import Algorithm, CryptoPP, KeySetup, Setup, Table, Vector
from npemu.ciphers.words import MASK, to_words
from npemu.native import microcode_path

KEY_WORDS = 18
TABLES = ("S0", "S1", "S2", "S3")
_GUARD_BITS = 64  # absorb the rounding of each term


@cache
def _pi_words() -> list[int]:
    """Enough of pi's fraction for the round keys and the tables, by the Chudnovsky series."""
    size = 4 * (KEY_WORDS + 256 * len(TABLES))
    one = 1 << 8 * size + _GUARD_BITS
    total, term, k = 0, one, 0
    while term:
        total += term * ((-1) ** k * (13591409 + 545140134 * k))
        k += 1
        term = term * ((6 * k - 5) * (2 * k - 1) * (6 * k - 1)) // (k**3 * 640320**3 // 24)
    pi = 426880 * isqrt(10005 * one * one) * one // total
    return to_words((pi % one >> _GUARD_BITS).to_bytes(size))


def schedule(setup: Setup) -> dict[str, list[int]]:
    """XOR the key into the round keys. Then encrypt a block over and over, replacing every word in turn."""
    pi = _pi_words()
    repeated = to_words((setup.key * KEY_WORDS)[: 4 * KEY_WORDS])
    keys = [digits ^ word for digits, word in zip(pi, repeated, strict=False)]
    s0, s1, s2, s3 = tables = [pi[start : start + 256] for start in range(KEY_WORDS, len(pi), 256)]
    left = right = 0
    for words in (keys, *tables):
        for index in range(0, len(words), 2):
            for key in keys[:16]:
                left ^= key
                a, b, c, d = left.to_bytes(4)
                left, right = right ^ (((s0[a] + s1[b]) ^ s2[c]) + s3[d]) & MASK, left
            left, right = right ^ keys[17], left ^ keys[16]
            words[index : index + 2] = left, right
    return dict(zip(TABLES, tables, strict=True)) | {"K": keys[::-1] if setup.decrypt else keys}


def _setup_constants() -> dict[str, list[int]]:
    keys, tables = _pi_words()[:KEY_WORDS], _pi_words()[KEY_WORDS:]
    return {"PIK": keys} | {f"PI{box}": tables[256 * box : 256 * box + 256] for box in range(len(TABLES))}


ALGORITHM = Algorithm(
    name="blowfish",
    title="Blowfish",
    source=microcode_path() / "blowfish.uc",
    block_bytes=8,
    key_bytes=range(4, 57),
    rounds=16,
    tables=[Table(name, 256, scope="key") for name in TABLES],
    schedule=schedule,
    key_setup=KeySetup(microcode_path() / "setup" / "blowfish.uc", _setup_constants, work={"P": KEY_WORDS}),
    reference=CryptoPP("blowfish"),
    vectors=[  # from Eric Young's set
        Vector("1111111111111111", "61f9c3802281b096", key="0123456789abcdef"),
    ],
    switches=["unroll"],
)
