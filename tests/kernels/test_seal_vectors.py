"""SEAL's keystream beyond its first run, where the counter and the table R come in."""

import struct
from functools import reduce
from operator import xor

from chip import run

# Rogaway and Coppersmith's example, as in the TestVectors folder of Crypto++.
KEY = bytes.fromhex("67452301efcdab8998badcfe10325476c3d2e1f0")
IV = bytes.fromhex("013577af")
KEYSTREAM = {
    0: "37a005959b84c49ca4be1e050673530f",
    1008: "ab5805ee9877e495881035fbb7342c24",
    1024: "e24f3b85c88671184152ab0d395a9a81",
    2048: "b80c331cdc7860093503cedfd44b3403",
    3072: "7f214d6583304f6dda309a01230198b1",
    4080: "4d1a6134fed9fede636504aa691e08e4",
}
XOR_OF_ALL_WORDS = 0x3E0FE99F


def test_all_four_runs_of_the_published_keystream():
    (stream,) = run("seal", mes=1, threads=1, key=KEY, iv=IV, inputs=(bytes(4096),)).outcome.outputs
    assert {start: stream[start : start + 16].hex() for start in KEYSTREAM} == KEYSTREAM
    assert reduce(xor, struct.unpack(">1024I", stream)) == XOR_OF_ALL_WORDS


def test_the_counter_wraps():
    def keystream(iv, size):
        return run("seal", mes=1, threads=1, key=KEY, iv=iv, inputs=(bytes(size),)).outcome.outputs[0]

    assert keystream(b"\xff" * 4, 4096 + 1100)[4096:] == keystream(bytes(4), 1100)


def test_a_flow_that_ends_in_mid_run_does_not_disturb_the_next():
    run("seal", mes=1, threads=1, keys="per-flow", burst=64, inputs=(bytes(1041), bytes(1025), bytes(17)))
