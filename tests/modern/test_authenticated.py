"""GCM and ChaCha20-Poly1305 on the chip. Every run is also checked against Crypto++."""

import os
from functools import partial
from random import Random

import pytest
from witnesses import AES_GCM, CHACHA20_POLY1305, on_chip, openssl

import npemu
from npemu.ciphers import cryptopp
from npemu.errors import UsageError

SAMPLES = int(os.environ.get("NPEMU_SAMPLES", "0"))  # more than none makes this a soak test
MODES = {"aes": {"mode": "gcm"}, "chacha20-poly1305": {}}
VECTORS = {"aes": AES_GCM[4], "chacha20-poly1305": CHACHA20_POLY1305}
REFERENCES = {"aes": partial(cryptopp.gcm, "aes"), "chacha20-poly1305": cryptopp.chacha20_poly1305}


def under(vector, name, messages, folder, **options):
    """Runs with a vector's key, IV and associated data."""
    given = {"key": vector.key.hex(), "iv": vector.iv.hex(), "aad": vector.aad.hex() or None}
    return on_chip(name, messages, folder, **MODES[name] | given | options)


@pytest.mark.parametrize("kernel", ["classic", "tuned"])
@pytest.mark.parametrize("name", MODES)
def test_a_published_message_and_each_of_its_beginnings_both_ways(name, kernel, tmp_path):
    key, iv, aad, plaintext, ciphertext = vector = VECTORS[name]
    messages = [plaintext[:size] for size in range(len(plaintext) + 1)]
    sealed = under(vector, name, messages, tmp_path, kernel=kernel)
    assert sealed[-1] == ciphertext
    assert sealed == [REFERENCES[name](key, message, iv=iv, aad=aad) for message in messages]
    assert under(vector, name, sealed, tmp_path, kernel=kernel, decrypt=True) == messages


@pytest.mark.parametrize("case", [1, 2, 3, 16])
def test_the_other_cases_of_the_gcm_specification(case, tmp_path):
    vector = AES_GCM[case]
    assert under(vector, "aes", [vector.plaintext], tmp_path, kernel="tuned") == [vector.ciphertext]


def test_long_associated_data_alone_gives_openssls_gmac(tmp_path):
    vector = AES_GCM[3]._replace(aad=Random(0).randbytes(1001))
    options = ["-macopt", f"hexkey:{vector.key.hex()}", "-macopt", f"hexiv:{vector.iv.hex()}"]
    tag = openssl("mac", "-binary", "-cipher", "AES-128-GCM", *options, "GMAC", data=vector.aad)
    assert under(vector, "aes", [b""], tmp_path) == [tag]


@pytest.mark.parametrize(
    ("name", "byte"), [*(("aes", at) for at in (-1, -5, -9, -16)), ("chacha20-poly1305", -17)]
)
def test_one_wrong_bit_in_any_word_of_the_tag_or_in_the_text_is_caught(name, byte, tmp_path):
    forged = bytearray(VECTORS[name].ciphertext)
    forged[byte] ^= 0x80
    with pytest.raises(UsageError, match="tag"):
        under(VECTORS[name], name, [forged], tmp_path, decrypt=True)


def run(name, **options):
    result = npemu.run(name, strict=True, **{"mes": 1} | MODES.get(name, {"mode": "gcm"}) | options)
    assert (result.verified, result.warnings) == (True, []), (result.mismatch, options)
    return result


@pytest.mark.parametrize(
    ("name", "tier", "options"),
    [
        ("rc6", "local", {"opt": "none", "set": {"me.csr_delay": 6, "links.nn_latency": 500}}),
        ("twofish", "scratch", {"opt": "all-async", "set": {"extensions.stock_rotates": False}}),
        ("mars", "dram", {"burst": 32, "prefetch": 2, "decrypt": True, "machine": "ixp2800-crypto"}),
        ("aes", "sram", {"kernel": "tuned", "threads": 4}),
    ],
)
def test_ghash_in_each_tier_round_each_cipher(name, tier, options):
    result = run(name, tables=f"GHASH={tier}", flows=9, bytes=83, aad="ab" * 17, keys="per-flow", **options)
    assert {row.table: row.tier for row in result.placement}["GHASH"] == tier


OWN_MODULE = """
from pathlib import Path
from npemu.ciphers import Algorithm, BlockFunctions, Table

def schedule(setup):
    return {"H": [int.from_bytes(setup.key[at : at + 4], "little") for at in (0, 4, 8, 12)] * 2}

def encrypt(key, block, rounds):
    words, table = [int.from_bytes(block[at : at + 4], "little") for at in (0, 4, 8, 12)], key * 2
    for i in range(4):
        at = 4 * (words[i - 1] & 7)
        words[i] ^= int.from_bytes(table[at : at + 4], "little")
    return b"".join(word.to_bytes(4, "little") for word in words)

ALGORITHM = Algorithm(
    name="toy", source=Path(__file__).with_suffix(".uc"),
    byte_order="little", block_bytes=16, key_bytes=(16,),
    tables=[Table("H", 8, scope="key")], schedule=schedule, reference=BlockFunctions(encrypt, encrypt),
)
"""
OWN_MICROCODE = """
#macro encrypt_block(block)
    #for I [0, 1, 2, 3]
        lookup(block[I], XOR, H, block[((I + 3) & 3)], 0)
        lookups_done()
    #endloop
#endm
"""


def test_gcm_round_a_users_cipher_that_has_no_inverse(tmp_path):
    (tmp_path / "toy.py").write_text(OWN_MODULE)
    (tmp_path / "toy.uc").write_text(OWN_MICROCODE)
    run(tmp_path / "toy.py", flows=9, bytes=50, aad="0102", keys="per-flow", decrypt=True)


def test_tuned_aes_passes_its_target_of_1250_cycles_with_a_key_for_each_flow():
    result = run("aes", kernel="tuned", bytes="8K")
    assert (result.workload["keys"], result.workload["threads"]) == ("per-flow", 2)
    assert result.cycles * 16 / result.bytes <= 905


def sample(name, random):
    tiers = ["auto", "auto", "local", "scratch", "sram", "dram"]
    tables = ["K"] if name == "chacha20-poly1305" else ["K", "GHASH"]
    switches = ["place", "reduce", "preload", "unroll", "align", "burst", "async"]
    return {
        "kernel": random.choice(["classic", "tuned"]),
        "threads": random.choice([None, None, 1, 3, 5]),
        "flows": random.choice([1, 3, 17]),
        "bytes": random.choice([0, 1, 16, 33, 64, 130, 1100]),
        "aad": random.randbytes(random.choice([0, 1, 16, 50])).hex() or None,
        "decrypt": random.random() < 0.5,
        "keys": random.choice(["per-flow", "shared"]),
        "burst": random.choice([None, None, 8, 16, 48, 64]),
        "opt": "-".join(["all", *(switch for switch in switches if random.random() < 0.3)]),
        "tables": "+".join(f"{table}={random.choice(tiers)}" for table in tables),
        "machine": random.choice(["ixp2800", "ixp2800-2004", "ixp2800-crypto"]),
        "set": {"extensions.stock_rotates": random.random() < 0.8},
    }


@pytest.mark.parametrize("number", range(SAMPLES or 1))
@pytest.mark.parametrize("name", [*MODES, "mars", "rc6", "twofish"] if SAMPLES else ["aes"])
def test_a_seeded_sample_matches_the_reference(name, number):
    options = sample(name, Random(f"{name} {number}"))
    try:
        run(name, **options)
    except UsageError as refusal:  # then the placement that it suggests must work
        run(name, **options | {"tables": str(refusal).split("This fits: --tables ")[1]})
