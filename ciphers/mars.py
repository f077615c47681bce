"""MARS: the S-box, and the revised key schedule."""

import re
from functools import cache
from pathlib import Path

from npemu.ciphers import Algorithm, CryptoPP, KeySetup, Setup, Table, Vector
from npemu.ciphers.words import MASK, rotl, to_words
from npemu.native import microcode_path

POOL_WORDS = 15
FIRST_PATTERN = 265  # four entries of the S-box serve to repair weak multipliers


@cache
def _sbox() -> list[int]:
    _heading, *lines = Path(__file__).with_name("mars_sbox.txt").read_text().splitlines()
    return to_words(bytes.fromhex("".join(lines)))


def _expand_key(key: bytes) -> list[int]:
    """Stir a pool of words four times, and draw ten round keys after each."""
    sbox, words = _sbox(), []
    pool = [*to_words(key, "little"), len(key) // 4]
    pool += [0] * (POOL_WORDS - len(pool))
    for turn in range(4):
        for i in range(POOL_WORDS):
            pool[i] ^= rotl(pool[i - 7] ^ pool[i - 2], 3) ^ (4 * i + turn)
        for i in [*range(POOL_WORDS)] * 4:
            pool[i] = rotl((pool[i] + sbox[pool[i - 1] & 511]) & MASK, 9)
        words += [pool[4 * i % POOL_WORDS] for i in range(10)]
    return words


def _multiplier(word: int, previous: int) -> int:
    """A key fit to multiply by: its low two bits set, and any run of ten equal bits broken up."""
    odd, inside_runs = word | 3, 0
    for run in re.finditer("0{10,}|1{10,}", f"{odd:032b}"[::-1]):
        inside_runs |= (1 << run.end() - 1) - (1 << run.start() + 1)
    return odd ^ (rotl(_sbox()[FIRST_PATTERN + (word & 3)], previous) & inside_runs & ~3)


def schedule(setup: Setup) -> dict[str, list[int]]:
    words = _expand_key(setup.key)
    for index in range(5, 36, 2):
        words[index] = _multiplier(words[index], words[index - 1])
    return {"S": _sbox(), "K": words[::-1] if setup.decrypt else words}


ALGORITHM = Algorithm(
    name="mars",
    title="MARS",
    source=microcode_path() / "mars.uc",
    byte_order="little",
    block_bytes=16,
    key_bytes=(16, 24, 32),
    rounds=32,
    tables=[Table("S", 512)],
    schedule=schedule,
    key_setup=KeySetup(microcode_path() / "setup" / "mars.uc"),
    reference=CryptoPP("mars"),
    vectors=[  # from the AES submission, as in Crypto++'s marsval.dat
        Vector(
            key="cb14a1776abbc1cdafe7243def2cea02",
            input="f94512a9b42d034ec4792204d708a69b",
            output="225da2cb64b73f79069f21a5e3cb8522",
        ),
    ],
    switches=["unroll"],
)
