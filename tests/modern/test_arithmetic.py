"""GHASH and Poly1305 on the chip, with keys that no cipher could be made to give them."""

import struct
from itertools import product
from pathlib import Path
from random import Random

import pytest

from npemu.asm import assemble
from npemu.ciphers import cryptopp, ghash
from npemu.ciphers.words import to_words
from npemu.emulator import Job, Load, Session
from npemu.machine import load_machine
from npemu.plan.loading import program_of

ONES, ZEROS = b"\xff" * 16, bytes(16)


def authenticate(cases, *loads, **defines):
    machine = load_machine("ixp2800")
    image = assemble(Path(__file__).with_name("authenticate.uc"), defines=defines, machine=machine)
    assert not image.warnings
    listed = b"".join((len(message) // 16).to_bytes(4) + key + message for key, message in cases)
    job = Job(machine, (program_of(image, 0, 1),), (Load("sram", 0, listed), *loads), strict=True)
    with Session(job) as session:
        assert session.run()["reason"] == "finished"
        return [session.read("scratch", 16 * number, 16) for number in range(len(cases))]


def little(*numbers):
    return b"".join(number.to_bytes(16, "little") for number in numbers)


def test_poly1305_carries_and_reduces_at_the_extremes():
    random, top = Random(1305), 1 << 128
    # With r = 1, h is the sum of the pieces: here from 2^130 - 8 to 2^130 + 1, either side of the modulus.
    cases = [(little(1, pad), little(top - 9, 0, n)) for n in range(1, 11) for pad in (0, top - 1)]
    cases += [(little(2, 0), little(top - n)) for n in range(1, 5)]
    words = [b"\0\0\0\0", b"\xff\xff\xff\xff"]
    cases += [(b"".join(r) + ONES, ONES * count) for r in product(words, repeat=4) for count in (1, 9)]
    cases += [(ONES + ZEROS, b"".join(piece) * 3) for piece in product(words, repeat=4)]
    cases += [(random.randbytes(32), random.randbytes(80)) for _ in range(50)]
    found = authenticate(
        [(struct.pack(">8I", *to_words(key, "little")), text) for key, text in cases], POLY1305=1
    )
    assert found == [cryptopp.poly1305(key, text) for key, text in cases]


def field_product(left, right):
    """Algorithm 1 of NIST SP 800-38D, a bit at a time."""
    x, v, z = int.from_bytes(left), int.from_bytes(right), 0
    for bit in reversed(range(128)):
        z ^= v * (x >> bit & 1)
        v = v >> 1 ^ (0xE1 << 120) * (v & 1)
    return z.to_bytes(16)


@pytest.mark.parametrize("unroll", [1, 8])
def test_ghash_multiplies_every_term_and_reduces_the_highest(unroll):
    random = Random(128)
    keys = [ONES, ZEROS, (1).to_bytes(16), random.randbytes(16)]
    pieces = [ONES, ZEROS, random.randbytes(16), *((1 << bit).to_bytes(16) for bit in range(128))]
    tables = b"".join(entry.to_bytes(16) for key in keys for entry in ghash.table(key))
    cases = [((256 * number).to_bytes(4), piece) for number in range(len(keys)) for piece in pieces]
    found = authenticate(cases, Load("local", 0, tables, 0), UNROLL=unroll)
    assert found == [field_product(piece, key) for key in keys for piece in pieces]
