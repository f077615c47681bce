"""`--kernel offload`. The unit and a run's own check both use Crypto++, so these ask OpenSSL instead."""

import hashlib
import hmac
from random import Random

import pytest
from cryptography.hazmat.decrepit.ciphers.algorithms import TripleDES
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

import npemu
from npemu.cli.app import execute
from npemu.errors import UsageError

UNITS = {"machine": "ixp2850", "kernel": "offload"}
ONE_SLOT = {"crypto.units": 1, "crypto.slots": 1}
MAC_KEY = bytes(range(100))
SIZES = (0, 1, 15, 16, 55, 56, 63, 64, 65, 119, 128, 333)
TEXTS = [Random(size).randbytes(size) for size in SIZES]


def openssl(name, mode, key, iv, text):
    """`cryptography` is a binding of OpenSSL, which has no CTR for 3DES."""
    cipher, block = (algorithms.AES(key), 16) if name == "aes" else (TripleDES((2 * key)[:24]), 8)
    if mode == "ctr":
        counts = ((int.from_bytes(iv) + n) % 256**block for n in range(len(text) // block + 1))
        stream = Cipher(cipher, modes.ECB()).encryptor().update(b"".join(n.to_bytes(block) for n in counts))
        return bytes(a ^ b for a, b in zip(text, stream, strict=False))
    padding = block - len(text) % block
    encryptor = Cipher(cipher, modes.CBC(iv) if mode == "cbc" else modes.ECB()).encryptor()
    return encryptor.update(text + bytes([padding] * padding))


@pytest.fixture
def outputs(tmp_path):
    def outputs(name, texts, **options):
        paths = [tmp_path / f"{number}.bin" for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_bytes(text)
        result = npemu.run(name, inputs=paths, strict=True, **UNITS | {"mes": 2} | options)
        assert result.verified and not result.warnings
        return [each.data for each in result.outputs]

    return outputs


@pytest.mark.parametrize(
    ("name", "mode", "key_bytes", "tagged", "options"),
    [
        ("aes", "cbc", 16, True, {}),
        ("aes", "cbc", 32, False, {"threads": 1, "opt": "none"}),
        ("aes", "ecb", 24, True, {"set": ONE_SLOT, "burst": 32}),
        ("aes", "ctr", 16, True, {"set": ONE_SLOT | {"crypto.scope": "me"}}),
        ("3des", "cbc", 24, True, {"set": ONE_SLOT | {"crypto.scope": "cluster"}, "spread": True}),
        ("3des", "ctr", 16, False, {"parallel": "block"}),
    ],
)
def test_a_cipher_both_ways(outputs, name, mode, key_bytes, tagged, options):
    key, iv = Random(0).randbytes(key_bytes), b"\xff" * (15 if name == "aes" else 7) + b"\xfd"
    sealed = [openssl(name, mode, key, iv, text) for text in TEXTS]
    options = options | {"mode": mode, "key": key.hex(), "iv": iv.hex()}
    if tagged:
        sealed = [text + hmac.digest(MAC_KEY, text, "sha1") for text in sealed]
        options |= {"mac": "sha1", "mac_key": MAC_KEY.hex()}
    assert outputs(name, TEXTS, **options) == sealed
    assert outputs(name, sealed, decrypt=True, **options) == TEXTS


def test_sha1_and_its_hmac(outputs):
    assert outputs("sha1", TEXTS) == [hashlib.sha1(text).digest() for text in TEXTS]
    keyed = outputs("sha1", TEXTS, mode="hmac", key=MAC_KEY.hex(), threads=3, set=ONE_SLOT)
    assert keyed == [hmac.digest(MAC_KEY, text, "sha1") for text in TEXTS]


@pytest.mark.parametrize("iblock", [32, "chunk"])
def test_interleaved_chains_give_the_softwares_bytes(outputs, iblock):
    options = {"mode": "icbc", "chains": 5, "iblock": iblock}
    assert outputs("aes", TEXTS[-2:], **options) == outputs("aes", TEXTS[-2:], **options, kernel="classic")


@pytest.mark.parametrize("place", [0, -1])
def test_a_forgery_is_refused(outputs, place):
    (sealed,) = map(bytearray, outputs("aes", TEXTS[-1:], mac="sha1"))
    sealed[place] ^= 1
    with pytest.raises(UsageError, match="bad tag"):
        outputs("aes", [sealed], mac="sha1", decrypt=True)


def test_the_parts_of_a_mix_share_the_slots():
    parts = {"0": "aes --threads 2", "8": "3des --threads 2", "9": "sha1 --threads 2"}
    result = npemu.run(programs=parts, bytes=256, flows=40, set=ONE_SLOT | {"crypto.slots": 2}, **UNITS)
    assert [part.verified for part in result.parts] == [True] * 3


def test_two_aes_cores_set_the_rate():
    """Each takes 12 clocks of 700 MHz for 128 bits."""
    result = npemu.run("aes", bytes="4K", flows=24, mes=3, no_pad=True, **UNITS)
    most = 2 * 128 * 700 / 12
    assert 0.85 * most < result.throughput_mbps < most
    assert result.bottleneck.kind == "crypto"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("aes --machine ixp2800", "needs a crypto unit"),
        ("des", "but not des"),
        ("sha256", "but not sha256"),
        ("aes --mac md5", "but not md5"),
        ("aes --mode gcm", "GCM's tag"),
        ("aes --parallel pipeline", "--parallel must be flow or block"),
        ("aes --key-setup me", "--key-setup must be host"),
        ("aes --tables scratch", "--tables must be auto"),
        ("aes --prefetch 2", "--prefetch must be 0 or 1"),
    ],
)
def test_what_a_unit_cannot_do_is_refused(capsys, words, message):
    assert (
        execute(["run", "--machine", "ixp2850", "--kernel", "offload", "--bytes", "16", *words.split()]) == 2
    )
    assert message in " ".join(capsys.readouterr().err.split())
