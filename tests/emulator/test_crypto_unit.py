"""The shared crypto unit, against OpenSSL and hashlib. It computes with Crypto++, so that is no witness."""

import hashlib
import hmac
import random
from pathlib import Path

import pytest
from cryptography.hazmat.decrepit.ciphers.algorithms import TripleDES
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from rig import job_for, message_of, pack, run

from npemu.asm import AssemblyFailedError, assemble_text, disassemble_word
from npemu.emulator import Job, Load, Program, Session
from npemu.machine import load_machine

UNITS = {"crypto.units": 2}
SHA1_START = pack(0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476, 0xC3D2E1F0, 0)
DECRYPT, ECB, HASH_INPUT, HASH_OUTPUT, FINISH = 1, 2, 4, 8, 1
DECLARED = ".reg a slot $x[16]\n.sig s t\n"
random_bytes = random.Random(0).randbytes


def perform(*steps, slot=1 << 16 | 5 << 8, expect="finished"):
    """Each step is (operation, flags, the bytes to send or how many to get). Returns all that came back."""
    lines = [f"{DECLARED}constant(slot, {slot})"]
    for operation, flags, given in steps:
        size = given if isinstance(given, int) else len(given)
        words = range(-(-size // 8) * 2)
        if not isinstance(given, int):
            lines += [f"to_xfer($x[{n}], {int.from_bytes(given[4 * n :][:4].ljust(4))})" for n in words]
        lines += [f"crypto[{operation}, $x[0], slot, {flags}, {len(words) // 2}], sig_done[s]", "ctx_arb[s]"]
        lines += [f"out($x[{n}])" for n in words if operation in ("cipher", "hmac", "read_iv", "read_hash")]
    ran = run("\n".join(lines), settings=UNITS, expect=expect)
    assert not ran.hazards
    return pack(*ran.log) if expect == "finished" else ran.stop["fault"]


def hashing(message):
    pieces = (message[at : at + 61] for at in range(0, len(message), 61))
    return [("hash", -len(piece) % 8, piece) for piece in pieces]


@pytest.mark.parametrize(("des", "key_bytes"), [(0, 16), (0, 24), (0, 32), (1, 24)])
@pytest.mark.parametrize("flags", [0, DECRYPT, ECB, ECB | DECRYPT])
def test_a_cipher_chains_from_command_to_command(des, key_bytes, flags):
    key, iv, text = random_bytes(key_bytes), random_bytes(8 if des else 16), random_bytes(80)
    cipher = Cipher(
        TripleDES(key) if des else algorithms.AES(key), modes.ECB() if flags & ECB else modes.CBC(iv)
    )
    expected = (cipher.decryptor() if flags & DECRYPT else cipher.encryptor()).update(text)
    last_iv = iv if flags & ECB else (text if flags & DECRYPT else expected)[-len(iv) :]
    steps = [
        ("write_key", des, key),
        ("write_iv", 0, iv),
        ("cipher", flags, text[:64]),
        ("cipher", flags, text[64:]),
    ]
    assert perform(*steps, ("read_iv", 0, len(iv))) == expected + last_iv


@pytest.mark.parametrize("size", [0, 3, 55, 56, 63, 64, 200])
def test_sha1_of_any_length(size):
    message = random_bytes(size)
    got = perform(("write_hash", 0, SHA1_START), *hashing(message), ("read_hash", FINISH, 24))
    assert got[:20] == hashlib.sha1(message).digest()


@pytest.mark.parametrize("flags", [HASH_OUTPUT, DECRYPT | HASH_INPUT])
def test_one_pass_ciphers_and_authenticates(flags):
    key, mac_key, header, text = map(random_bytes, (16, 20, 24, 48))
    inner, outer = (
        perform(
            ("write_hash", 0, SHA1_START),
            *hashing(bytes(b ^ pad for b in mac_key.ljust(64, b"\0"))),
            ("read_hash", 0, 24),
        )
        for pad in (0x36, 0x5C)
    )
    got = perform(
        ("write_key", 0, key),
        ("write_hash", 0, inner),
        *hashing(header),
        ("cipher", flags, text),
        ("hmac", 0, outer),
    )
    assert got[48:68] == hmac.digest(mac_key, header + (text if flags & DECRYPT else got[:48]), "sha1")


def test_the_manuals_example_encrypts_in_place():
    source = (Path(__file__).parents[2] / "docs" / "crypto-unit.md").read_text().split("```")[1]
    key, iv, text = map(random_bytes, (16, 16, 32))
    ran = run(source, [("scratch", 32, 8)], loads=[Load("scratch", 0, key + iv + text)], settings=UNITS)
    assert pack(*ran.dumps[0]) == Cipher(algorithms.AES(key), modes.CBC(iv)).encryptor().update(text)
    assert not ran.hazards


def busy_units(settings, mes, des=0, flags=0):
    """Each of four threads sends its own slot 40 commands of 64 bytes."""
    source = f"""{DECLARED}
        .set {" ".join(f"$x[{n}]" for n in range(16))}
        local_csr_rd[ACTIVE_CTX_STS]
        immed[slot, 0]
        alu[slot, slot, AND, 0x3f]
        alu_shf[slot, --, B, slot, <<8]
        crypto[write_key, $x[0], slot, {des}, 3], ctx_swap[t]
        immed[a, 40]
    again#:
        crypto[cipher, $x[0], slot, {flags}, 8], sig_done[s]
        ctx_arb[s]
        alu[a, a, -, 1]
        bne[again#]"""
    ran = run(
        dict.fromkeys(mes, source), threads=4, settings={"crypto.units": 1, "crypto.slots": 64} | settings
    )
    return ran.stop["cycle"], ran.counters["memories"]["crypto"]["channels"]


@pytest.mark.parametrize(
    ("des", "flags", "core", "clocks", "cores"),
    [(0, 0, "aes", 4 * 14, 1), (1, 0, "des", 8 * 16, 2), (0, HASH_OUTPUT, "sha", 200, 2)],
)
def test_a_saturated_unit_runs_at_the_pace_of_its_cores(des, flags, core, clocks, cores):
    cycles, (unit,) = busy_units({"crypto.sha_cycles": 200}, [0, 1], des, flags)
    assert unit[f"{core}_busy"] == 320 * clocks
    assert 1 < cycles / (2 * 320 * clocks / cores) < 1.03


@pytest.mark.parametrize(
    ("scope", "used"), [("chip", {0: 3}), ("cluster", {0: 2, 1: 1}), ("me", {0: 1, 1: 1, 10: 1})]
)
def test_an_me_reaches_the_units_of_its_scope(scope, used):
    _, units = busy_units({"crypto.scope": scope}, [0, 1, 10])
    assert {n: unit["accesses"] / 164 for n, unit in enumerate(units) if unit["accesses"]} == used


@pytest.mark.parametrize(
    ("steps", "slot", "words"),
    [
        ([("read_iv", 0, 8)], 6 << 8, "no slot 6 of crypto unit 0"),
        ([("read_iv", 0, 8)], 2 << 16, "an ME reaches 2 units"),
        ([("cipher", 0, bytes(16))], 0, "slot 0 has no key"),
        ([("write_key", 1, bytes(16))], 0, "a 3DES key has 24 bytes, and this command has 16"),
        ([("write_key", 0, bytes(8))], 0, "an AES key has"),
        ([("write_key", 0, bytes(16)), ("cipher", 0, bytes(24))], 0, "whole blocks"),
        ([("write_iv", 0, bytes(24))], 0, "an IV has"),
        ([("write_hash", 0, bytes(23) + b"\5")], 0, "whole blocks of 64; it is 5"),
        ([("read_hash", 0, 16)], 0, "a hash state has 24 bytes"),
    ],
)
def test_a_wrong_command_is_a_fault(steps, slot, words):
    assert words in message_of(perform(*steps, slot=slot, expect="fault"))


def test_a_chip_without_a_unit_refuses_the_instruction():
    source = f"{DECLARED}immed[a, 0]\ncrypto[read_iv, $x[0], a, 0, 2], ctx_swap[s]"
    with pytest.raises(AssemblyFailedError, match="crypto needs a machine with crypto.units"):
        assemble_text(source)
    words = job_for(source, settings=UNITS).programs[0].words
    assert disassemble_word(words[1]).startswith("crypto[read_iv, ")
    with Session(Job(load_machine(), (Program(0, words),))) as session:
        assert session.run()["fault"]["kind"] == "illegal-instruction"
