"""Modes, padding and the check itself."""

import hashlib
from dataclasses import replace

import pytest
from chip import STOCK, execute, planned, run

from npemu.ciphers.modes import plain
from npemu.errors import UsageError
from npemu.machine import load_machine
from npemu.plan import check

ONE = {"mes": 1, "threads": 1, "opt": "all-unroll"}

# NIST SP 800-38A, appendix F: the first two blocks of each example.
KEY = bytes.fromhex("2b7e151628aed2a6abf7158809cf4f3c")
PLAIN = bytes.fromhex("6bc1bee22e409f96e93d7e117393172aae2d8a571e03ac9c9eb76fac45af8e51")
MODES = [
    ("ecb", None, "3ad77bb40d7a3660a89ecaf32466ef97f5d3d58503b9699de785895a96fdbaaf"),
    ("cbc", bytes(range(16)), "7649abac8119b246cee98e9b12e9197d5086cb9b507219ee95db113a917678b2"),
    ("ctr", bytes(range(240, 256)), "874d6191b620e3261bef6864990db6ce9806f66b7970fdff8617187bb9fffdff"),
]


@pytest.mark.parametrize(("mode", "iv", "cipher"), MODES)
def test_modes_give_the_nist_examples(mode, iv, cipher):
    options = {**ONE, "mode": mode, "key": KEY, "iv": iv, "pad": False}
    assert run("aes", inputs=(PLAIN,), **options).outcome.outputs[0].hex() == cipher
    assert run("aes", inputs=(bytes.fromhex(cipher),), decrypt=True, **options).outcome.outputs == (PLAIN,)


def test_the_counter_carries_through_every_word_and_wraps():
    keystream = run("aes", mode="ctr", key=KEY, iv=b"\xff" * 16, inputs=(bytes(32),), **ONE)
    counters = run("aes", mode="ecb", key=KEY, pad=False, inputs=(b"\xff" * 16 + bytes(16),), **ONE)
    assert keystream.outcome.outputs == counters.outcome.outputs


def test_padding_goes_on_and_comes_off():
    messages = tuple(bytes(range(length)) for length in (0, 1, 15, 16, 17))
    options = {**ONE, "key": KEY, "iv": bytes(16)}
    sealed = run("aes", inputs=messages, **options).outcome.outputs
    assert [len(data) for data in sealed] == [16, 16, 16, 32, 32]
    assert run("aes", inputs=sealed, decrypt=True, **options).outcome.outputs == messages


@pytest.mark.parametrize("name", ["md5", "sha1"])
def test_digests_at_every_length_around_the_padding(name):
    messages = tuple(bytes(range(length)) for length in range(130))
    outputs = run(name, inputs=messages, mes=2).outcome.outputs
    assert outputs == tuple(hashlib.new(name, message).digest() for message in messages)


@pytest.mark.parametrize("last", [bytes(16), bytes(15) + b"\x11", bytes(14) + b"\x01\x02"])
def test_bad_padding_is_an_error(last):
    options = {**ONE, "key": KEY, "iv": bytes(16)}
    sealed = run("aes", inputs=(last,), pad=False, **options).outcome.outputs
    with pytest.raises(UsageError, match="bad padding after decrypting the input"):
        run("aes", inputs=sealed, decrypt=True, **options)


@pytest.mark.parametrize("decrypt", [False, True])
def test_one_corrupted_instruction_fails_the_check(decrypt):
    """Wrong plaintext has bad padding too, which must not be blamed on the user."""
    made = planned("aes", size=32, decrypt=decrypt, **ONE)
    image, program = made.images[0], made.job.programs[0]
    pc = next(
        pc for pc in range(len(image.words)) if any(c.macro == "key_alu" for c in image.source(pc).chain)
    )
    words = list(program.words)
    assert words[pc] >> 31 & 31 == 24
    words[pc] ^= (24 ^ 20) << 31  # XOR becomes OR
    job = replace(made.job, programs=(replace(program, words=tuple(words)),))
    outcome = execute(replace(made, job=job)).outcome
    assert outcome.verified is False
    assert outcome.mismatch.startswith("flow 0: from byte ")


@pytest.mark.parametrize(("mode", "decrypt"), [("cbc", False), ("cbc", True), ("ctr", False)])
def test_the_check_chains_from_piece_to_piece(monkeypatch, mode, decrypt):
    monkeypatch.setattr(plain, "PART", 32)
    monkeypatch.setattr(check, "_PART", 24)
    for size in (96, 100):
        run("aes", mode=mode, decrypt=decrypt, size=size, **ONE)


@pytest.mark.parametrize("delay", [0, 6])
def test_kernels_follow_the_machines_pointer_delay(delay):
    machine = load_machine(STOCK, {"me.csr_delay": delay})
    for name in ("aes", "rc4", "md5"):
        run(name, machine, mes=1, threads=3, flows=4, size=40, opt="all-unroll")


def test_md5_is_within_a_tenth_of_the_published_588_cycles_a_block():
    short, long = (run("md5", mes=1, threads=1, size=64 * blocks).cycles for blocks in (4, 24))
    assert (long - short) / 20 == pytest.approx(588, rel=0.1)
