"""Published answers: each name must reach the right algorithm, since all else is checked against it."""

import hashlib

import pytest

from npemu.ciphers.cryptopp import block_cipher, digest, stream_cipher

h = bytes.fromhex
AES_KEY = h("2b7e151628aed2a6abf7158809cf4f3c")
AES_PLAIN = h("6bc1bee22e409f96e93d7e117393172aae2d8a571e03ac9c9eb76fac45af8e51")


@pytest.mark.parametrize(
    ("name", "key", "plain", "cipher", "rounds"),
    [
        ("des", "133457799bbcdff1", "0123456789abcdef", "85e813540f0ab405", None),
        ("3des", "133457799bbcdff1" * 2, "0123456789abcdef", "85e813540f0ab405", None),
        (
            "3des",
            "0123456789abcdef23456789abcdef01456789abcdef0123",
            "5468652071756663",
            "a826fd8ce53b855f",
            None,
        ),
        ("aes", "00" * 16, "00" * 16, "66e94bd4ef8a2c3b884cfa59ca342b2e", None),
        ("idea", "00010002000300040005000600070008", "0000000100020003", "11fbed2b01986de5", None),
        ("rc5", "00" * 16, "00" * 8, "21a5dbee154b8f6d", 12),
        ("rc6", "00" * 16, "00" * 16, "8fc3a53656b1f778c129df4e9848a41e", None),
        ("blowfish", "00" * 8, "00" * 8, "4ef997456198dd78", None),
        ("twofish", "00" * 16, "00" * 16, "9f589f5cf6122c32b6bfec2f2ae8c35a", None),
        ("mars", "00" * 16, "00" * 16, "dcc07b8dfb0738d6e30a22dfcf27e886", None),
    ],
)
def test_block_ciphers(name, key, plain, cipher, rounds):
    assert block_cipher(name, "ecb", h(key), h(plain), rounds=rounds) == h(cipher)
    assert block_cipher(name, "ecb", h(key), h(cipher), rounds=rounds, decrypt=True) == h(plain)
    assert block_cipher(name, "ecb", h(key), b"") == b""


@pytest.mark.parametrize(
    ("mode", "iv", "cipher"),
    [  # NIST SP 800-38A; the CTR case is cut short, to end inside a block
        ("cbc", range(16), "7649abac8119b246cee98e9b12e9197d5086cb9b507219ee95db113a917678b2"),
        ("ctr", range(240, 256), "874d6191b620e3261bef6864990db6ce9806f6"),
    ],
)
def test_modes(mode, iv, cipher):
    plain = AES_PLAIN[: len(h(cipher))]
    assert block_cipher("aes", mode, AES_KEY, plain, iv=bytes(iv)) == h(cipher)
    assert block_cipher("aes", mode, AES_KEY, h(cipher), iv=bytes(iv), decrypt=True) == plain


def test_stream_ciphers():
    assert stream_cipher("rc4", b"Key", b"Plaintext") == h("bbf316e8d940af0ad3")
    key = h("67452301efcdab8998badcfe10325476c3d2e1f0")
    assert stream_cipher("seal", key, bytes(8), iv=h("013577af")) == h("37a005959b84c49c")


@pytest.mark.parametrize("name", ["md5", "sha1", "sha256", "sha512"])
@pytest.mark.parametrize("data", [b"", b"abc" * 50])
def test_digests(name, data):
    assert digest(name, data) == hashlib.new(name, data).digest()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: block_cipher("tea", "ecb", AES_KEY, b""), "no block cipher is named tea"),
        (lambda: block_cipher("aes", "ofb", AES_KEY, b""), "no mode is named ofb"),
        (lambda: block_cipher("aes", "ecb", bytes(15), b""), "no key of 15 bytes"),
        (lambda: block_cipher("aes", "cbc", AES_KEY, b"", iv=bytes(8)), "IV of 16 bytes, not 8"),
        (lambda: block_cipher("aes", "ecb", AES_KEY, bytes(17)), "whole number of blocks"),
        (lambda: block_cipher("aes", "ecb", AES_KEY, b"", rounds=4), "fixed number of rounds"),
        (lambda: block_cipher("rc5", "ecb", AES_KEY, b"", rounds=0), "at least one round"),
        (lambda: stream_cipher("rc4", b"", b"x"), "no key of 0 bytes"),
        (lambda: stream_cipher("seal", bytes(20), b"x"), "IV of 4 bytes"),
        (lambda: digest("sha3", b""), "no hash is named sha3"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call()
