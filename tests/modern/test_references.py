"""Crypto++ checks every run, so it is itself held against published vectors, OpenSSL and hashlib."""

import hashlib
import hmac
from functools import partial
from random import Random

import pytest
from witnesses import AES_GCM, CHACHA20_POLY1305, openssl

from npemu.ciphers import cryptopp

h = bytes.fromhex


@pytest.mark.parametrize("name", ["md5", "sha1", "sha256", "sha512"])
@pytest.mark.parametrize("key_bytes", [0, 20, 64, 200])
def test_hmac(name, key_bytes):
    key = Random(key_bytes).randbytes(key_bytes)
    assert cryptopp.hmac(name, key, b"abc" * 50) == hmac.digest(key, b"abc" * 50, name)


@pytest.mark.parametrize("name", ["md5", "sha1", "sha256", "sha512"])
def test_the_state_after_a_padded_block_is_its_digest(name):
    expected = hashlib.new(name, b"abc")
    block = b"abc\x80".ljust(expected.block_size - 8, b"\0") + (24).to_bytes(
        8, "little" if name == "md5" else "big"
    )
    assert cryptopp.first_state(name, block) == expected.digest()


@pytest.mark.parametrize("counter", ["01000000 00000000", "faffffff 07000000", "feffffff ffffffff"])
def test_chacha20_carries_its_counter_as_openssl_does(counter):
    key, iv, data = bytes(range(32)), h(counter) + b"the rest", Random(0).randbytes(1100)
    expected = openssl("enc", "-chacha20", "-K", key.hex(), "-iv", iv.hex(), data=data)
    assert cryptopp.stream_cipher("chacha20", key, data, iv=iv) == expected


def test_poly1305():  # RFC 8439, section 2.5.2
    key = h("85d6be7857556d337f4452fe42d506a80103808afb0db2fd4abff6af4149f51b")
    tag = cryptopp.poly1305(key, b"Cryptographic Forum Research Group")
    assert tag == h("a8061dc1305136c6c22b8baf0c0127a9")


def by_function(key, data, **options):
    return cryptopp.gcm(partial(cryptopp.block_cipher, "aes", "ecb", key), key, data, **options)


@pytest.mark.parametrize(
    ("cipher", "vector"),
    [
        *((partial(cryptopp.gcm, "aes"), vector) for vector in AES_GCM.values()),
        (by_function, AES_GCM[4]),
        (cryptopp.chacha20_poly1305, CHACHA20_POLY1305),
    ],
)
def test_authenticated_ciphers(cipher, vector):
    key, iv, aad, plaintext, ciphertext = vector
    assert cipher(key, plaintext, iv=iv, aad=aad) == ciphertext
    assert cipher(key, ciphertext, iv=iv, aad=aad, decrypt=True) == plaintext
    assert cipher(key, ciphertext, iv=iv, aad=aad + b"!", decrypt=True) is None
    assert cipher(key, ciphertext[:15], iv=iv, aad=aad, decrypt=True) is None


def test_gcm_passes_on_the_rounds():
    key, iv, data = bytes(16), bytes(range(12)), Random(0).randbytes(5000)
    counted = cryptopp.block_cipher("rc6", "ctr", key, data, iv=iv + h("00000002"), rounds=7)
    assert cryptopp.gcm("rc6", key, data, iv=iv, rounds=7)[:-16] == counted


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cryptopp.stream_cipher("chacha20", bytes(16), b"", iv=bytes(16)), "no key of 16 bytes"),
        (lambda: cryptopp.stream_cipher("chacha20", bytes(32), b"", iv=bytes(12)), "IV of 16 bytes"),
        (lambda: cryptopp.first_state("sha512", bytes(64)), "no block of 64 bytes"),
        (lambda: cryptopp.poly1305(bytes(16), b""), "no key of 16 bytes"),
        (lambda: cryptopp.gcm("des", bytes(8), b"", iv=bytes(12)), "a block of 16 bytes"),
        (lambda: cryptopp.gcm(lambda block: block[:8], bytes(8), b"", iv=bytes(12)), "a block of 16 bytes"),
        (lambda: cryptopp.gcm("aes", bytes(16), b"", iv=bytes(16)), "IV of 12 bytes, not 16"),
        (lambda: cryptopp.chacha20_poly1305(bytes(32), b"", iv=bytes(8)), "IV of 12 bytes, not 8"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call()
