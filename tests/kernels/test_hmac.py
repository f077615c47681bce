"""HMAC, of a message and of a ciphertext, against published vectors and Python's own `hmac`."""

import hashlib
import hmac
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest
from chip import STOCK, algorithm, planned, run, tiers

import npemu
from npemu.ciphers import HashFunction
from npemu.errors import CheckError, UsageError
from npemu.machine import load_machine
from npemu.plan import Refusal
from npemu.plan.check import BadCiphertext

SMALL = {"mes": 1, "threads": 2, "opt": "all-unroll"}
# Round each place where the padding changes shape, and with each count of bytes in the last word.
MESSAGES = tuple(Random(size).randbytes(size) for size in (0, 1, 2, 3, 55, 56, 60, 63, 64, 65, 119, 127, 128))
LONG_KEY_TEXT = b"Test Using Larger Than Block-Size Key - Hash Key First"


@pytest.mark.parametrize(
    ("name", "key", "message", "tag"),
    [  # RFC 2202 and RFC 4231
        ("md5", b"Jefe", b"what do ya want for nothing?", "750c783e6ab0b503eaa86e310a5db738"),
        ("sha1", b"\xaa" * 80, LONG_KEY_TEXT, "aa4ae5e15272d00e95705637ce8a3b55ed402112"),
        (
            "sha256",
            b"\x0b" * 20,
            b"Hi There",
            "b0344c61d8db38535ca8afceaf0bf12b881dc200c9833da726e9376c2e32cff7",
        ),
    ],
)
@pytest.mark.parametrize("kernel", ["classic", "tuned"])
def test_published_vectors_and_awkward_lengths(name, key, message, tag, kernel):
    result = run(name, mode="hmac", key=key, inputs=(message, *MESSAGES), kernel=kernel, mes=1)
    assert result.plan.tuned == (kernel == "tuned")
    assert result.outcome.outputs == (
        bytes.fromhex(tag),
        *(hmac.digest(key, each, name) for each in MESSAGES),
    )


@pytest.mark.parametrize("tier", ["local", "scratch", "dram"])
def test_each_flows_pad_states_in_any_tier(tier):
    result = run("sha1", mode="hmac", flows=5, size=10, tables=tier, **SMALL)
    flows = result.plan.request.flows
    assert tiers(result.plan) == {"PADS": tier}
    assert len({flow.key for flow in flows}) == 5
    assert list(result.outcome.outputs) == [hmac.digest(flow.key, flow.data, "sha1") for flow in flows]


@pytest.mark.parametrize("key", [b"", b"k" * 64, b"k" * 65])
def test_a_hash_whose_state_the_host_cannot_see_hashes_the_keyed_blocks_itself(key):
    own = replace(algorithm("md5"), reference=HashFunction(lambda data: hashlib.md5(data).digest()))
    result = run(own, mode="hmac", key=key, inputs=MESSAGES[:6], **SMALL)
    assert result.plan.placement[0].bytes == 128
    assert list(result.outcome.outputs) == [hmac.digest(key, each, "md5") for each in MESSAGES[:6]]


@pytest.mark.parametrize(
    ("name", "mac", "options"),
    [
        ("rc5", "sha1", {}),
        ("aes", "sha1", {"mode": "ctr", "kernel": "tuned", "threads": None, "opt": "all"}),
        ("rc5", "md5", {"mode": "ctr", "burst": 24}),  # both little-endian, and a tag longer than a block
        ("xtea", "md5", {"mode": "ecb", "prefetch": 2}),
        ("rc4", "sha1", {"kernel": "tuned"}),  # it keeps a pointer from block to block
        ("chacha20", "md5", {}),
    ],
)
def test_the_tag_follows_the_ciphertext_and_decryption_takes_it_off(name, mac, options):
    key = bytes(range(algorithm(name).usual_key_bytes))
    options = SMALL | {"key": key} | options
    plain = run(name, inputs=MESSAGES, **options | {"kernel": "classic"}).outcome.outputs
    options |= {"mac": mac, "mac_key": b"secret"}
    sealed = run(name, inputs=MESSAGES, **options)
    assert sealed.plan.tuned == ("kernel" in options)
    assert list(sealed.outcome.outputs) == [text + hmac.digest(b"secret", text, mac) for text in plain]
    assert run(name, inputs=sealed.outcome.outputs, decrypt=True, **options).outcome.outputs == MESSAGES


def test_a_long_digest_gets_four_threads_unless_told_otherwise():
    made = run("rc5", mac="sha256", mes=1, size=8, opt="none").plan
    assert (made.choices.threads, len(made.request.flows)) == (4, 8)


def test_the_data_is_read_once():
    counters = run("aes", mac="sha1", mode="ctr", size=160, **SMALL).counters
    assert counters["regions"]["input"]["read_bytes"] == 2 * 160
    assert counters["regions"]["output"]["read_bytes"] == 0


def test_it_follows_the_machines_pointer_delay():
    run("rc6", load_machine(STOCK, {"me.csr_delay": 6}), mac="md5", mode="ctr", size=70, **SMALL)


@pytest.mark.parametrize("options", [{"mac": "sha1", "mac_key": b"k"}, {"mode": "gcm", "aad": b"head"}])
def test_a_change_anywhere_is_a_bad_tag(options):
    options = options | SMALL | {"key": bytes(16)}
    (sealed,) = run("aes", inputs=(b"attack at dawn",), **options).outcome.outputs
    for at in (0, *range(len(sealed) - 20, len(sealed), 4), len(sealed) - 1):
        forged = sealed[:at] + bytes([sealed[at] ^ 1]) + sealed[at + 1 :]
        with pytest.raises(BadCiphertext, match="^bad tag on the input: the data was changed"):
            run("aes", inputs=(forged,), decrypt=True, **options)


def test_a_bad_tag_writes_no_plaintext_for_any_flow(tmp_path):
    options = {"mac": "md5", "key": "11" * 16, "iv": "22" * 16, "mode": "ctr"} | SMALL
    sealed = npemu.run("aes", flows=1, bytes=30, **options).outputs[0].data
    (tmp_path / "good").write_bytes(sealed)
    (tmp_path / "bad").write_bytes(sealed[1:])
    with pytest.raises(UsageError, match="bad tag on input 2 of 2"):
        npemu.run(
            "aes", inputs=[tmp_path / "good", tmp_path / "bad"], decrypt=True, out=tmp_path / "out", **options
        )
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        (
            "aes",
            {"mac": "sha1", "decrypt": True, "inputs": (bytes(19),)},
            "19 bytes, but the tag .* takes 20",
        ),
        ("aes", {"mac": "sha1", "decrypt": True, "inputs": (bytes(20),)}, "blocks, and then a tag of 20"),
        ("aes", {"mode": "gcm", "decrypt": True, "inputs": (b"",)}, "0 bytes, but the tag .* takes 16"),
        ("aes", {"mode": "gcm", "iv": bytes(16)}, "--iv has 16 bytes, but --mode gcm takes 12"),
        ("aes", {"mode": "gcm", "mac": "sha1"}, "--mac does not apply to aes in GCM"),
        ("aes", {"mode": "gcm", "parallel": "block"}, "one thread must see all of it.* can be flow"),
        ("aes", {"aad": b"1"}, "--aad does not apply to aes in CBC; add --mode gcm"),
        ("aes", {"mac": "des"}, "--mac must be a hash"),
        ("aes", {"mac_key": b"1"}, "add --mac sha1"),
        ("aes", {"mac": "sha1", "key_setup": "me"}, "--key-setup does not apply to aes with --mac"),
        ("aes", {"mode": "hmac"}, "--mode must be one of cbc, ecb, ctr, icbc, gcm for aes"),
        ("des", {"mode": "gcm"}, "needs a block cipher with 16-byte blocks"),
        ("md5", {"key": b"1"}, "add --mode hmac"),
        ("md5", {"mode": "hmac", "parallel": "helper"}, "one thread must see all of it"),
    ],
)
def test_refusals(name, options, message):
    with pytest.raises(Refusal, match=message):
        planned(name, **options)


# The same table, register, constant, #define and macro, which mean something else in each file.
CLASH = """
.reg kept
#define TURN {turn}
#macro clash(word)
.begin
    .reg spare
    constant_register(mask, {mask})
    lookup(spare, B, S, word, 0)
    lookups_done()
    alu[spare, spare, AND, mask]
    alu[spare, spare, XOR, (({mask} >> 16) & 0xff)]
    rotl(spare, spare, TURN)
    alu[spare, spare, XOR, kept]
    alu[word, word, XOR, spare]         // zero, if all the names are this file's
.end
#endm
"""


def with_clashing_names(folder, kind, start, block, turn, mask):
    module, source = npemu.new_algorithm(Path(folder, kind, "mine"), kind)
    text = CLASH.format(turn=turn, mask=hex(mask))
    code = source.read_text().replace(f"{start}\n", f"{start}\nimmed[kept, {(mask >> 16 & 0xFF) << turn}]\n")
    source.write_text(
        text + code.replace(f"{block}\n", f"{block}\nclash({'state' if kind == 'hash' else 'feedback'}[0])\n")
    )
    module.write_text(
        module.read_text()
        + f"""
from dataclasses import replace
from npemu.ciphers import Table
ALGORITHM = replace(
    ALGORITHM,
    tables=[Table("S", 8)],
    schedule=lambda setup, rest=ALGORITHM.schedule: {{"S": [{~mask & 0xFFFFFFFF}] * 8}} | rest(setup),
)
"""
    )
    return module


def test_two_algorithms_of_a_users_own_keep_their_names_apart(tmp_path):
    cipher = with_clashing_names(tmp_path, "stream", "stream_start(iv)", "stream_block(block)", 3, 0x00F10F00)
    digest = with_clashing_names(tmp_path, "hash", "hash_start(state)", "hash_block(state)", 5, 0x0F0E00F0)
    result = npemu.run(cipher, mac=digest, bytes=70, flows=3, strict=True, **SMALL)
    assert (result.verified, result.warnings, result.known_answers.passed) == (True, [], 3)
    assert [row.table for row in result.placement] == ["S", "macS", "PADS", "K"]


def test_the_known_answers_of_the_hash_count_too(tmp_path):
    module, _ = npemu.new_algorithm(tmp_path / "mine", "hash")
    module.write_text(module.read_text().replace("a448017a", "a448017b"))
    with pytest.raises(CheckError, match="known answer 2 of mine"):
        npemu.run("rc5", mac=module, bytes=8, **SMALL)
