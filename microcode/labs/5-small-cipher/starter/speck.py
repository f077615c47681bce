"""Speck64/96: the key schedule, and a reference to check speck.uc against. You need not change this file."""

import struct
from pathlib import Path

from npemu.ciphers import Algorithm, BlockFunctions, Setup, Vector
from npemu.ciphers.words import MASK, rotl, rotr

ROUNDS = 26


def forward(x: int, y: int, k: int) -> tuple[int, int]:
    x = ((rotr(x, 8) + y) & MASK) ^ k
    return x, rotl(y, 3) ^ x


def round_keys(key: bytes, rounds: int) -> list[int]:
    """The schedule is the cipher's own round, with the round's number as its key."""
    *queue, k = struct.unpack(">3I", key)
    keys = []
    for number in range(rounds):
        keys.append(k)
        word, k = forward(queue.pop(), k, number)
        queue.insert(0, word)
    return keys


def schedule(setup: Setup) -> dict[str, list[int]]:
    """K, in the order in which the microcode uses it: backwards for decryption."""
    keys = round_keys(setup.key, setup.rounds)
    return {"K": keys[::-1] if setup.decrypt else keys}


def encrypt(key: bytes, block: bytes, rounds: int) -> bytes:
    x, y = struct.unpack(">2I", block)
    for k in round_keys(key, rounds):
        x, y = forward(x, y, k)
    return struct.pack(">2I", x, y)


def decrypt(key: bytes, block: bytes, rounds: int) -> bytes:
    x, y = struct.unpack(">2I", block)
    for k in reversed(round_keys(key, rounds)):
        y = rotr(y ^ x, 3)
        x = rotl(((x ^ k) - y) & MASK, 8)
    return struct.pack(">2I", x, y)


ALGORITHM = Algorithm(
    name="speck",
    source=Path(__file__).with_suffix(".uc"),
    block_bytes=8,
    key_bytes=(12,),
    rounds=ROUNDS,
    round_choices=range(2, ROUNDS + 1, 2),
    schedule=schedule,
    reference=BlockFunctions(encrypt, decrypt),
    vectors=[Vector(key="131211100b0a090803020100", input="74614620736e6165", output="9f7952ec4175946c")],
    switches=(),
)
