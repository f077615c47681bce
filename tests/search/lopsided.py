"""A toy Feistel cipher on which the rule goes wrong: its first table is large and cold, its second hot."""

import struct
from pathlib import Path

from npemu.ciphers import Algorithm, BlockFunctions, Table

MASK = 0xFFFFFFFF
COLD = [(n + 1) * 0x9E3779B9 & MASK for n in range(512)]
HOT = [(n + 1) ** 3 * 0x85EBCA6B & MASK for n in range(256)]


def round_keys(key, rounds):
    return list(struct.unpack(">4I", key)) * (rounds // 4)


def schedule(setup):
    keys = round_keys(setup.key, setup.rounds)
    return {"COLD": COLD, "HOT": HOT, "K": keys[::-1] if setup.decrypt else keys}


def feistel(keys, block):
    left, right = struct.unpack(">2I", block)
    for key in keys:
        word = left ^ key
        mixed = (COLD[word >> 23] + HOT[word >> 16 & 255] ^ HOT[word >> 8 & 255]) + HOT[word & 255]
        left, right = right ^ mixed & MASK, left
    return struct.pack(">2I", right, left)


ALGORITHM = Algorithm(
    name="lopsided",
    source=Path(__file__).with_suffix(".uc"),
    block_bytes=8,
    key_bytes=(16,),
    rounds=4,
    round_choices=(4, 8, 16),
    tables=[Table("COLD", 512), Table("HOT", 256)],
    schedule=schedule,
    reference=BlockFunctions(
        lambda key, block, rounds: feistel(round_keys(key, rounds), block),
        lambda key, block, rounds: feistel(round_keys(key, rounds)[::-1], block),
    ),
)
