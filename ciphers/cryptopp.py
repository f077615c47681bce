"""Crypto++, the independent reference that the chip's output is checked against.

Names are those of `npemu list`. A bad name, key, IV, round count or length is a `ValueError`.
"""

from collections.abc import Callable
from typing import Literal

from npemu.ciphers import _cryptopp

Mode = Literal["ecb", "cbc", "ctr"]


def block_cipher(
    name: str,
    mode: Mode,
    key: bytes,
    data: bytes,
    *,
    iv: bytes = b"",
    decrypt: bool = False,
    rounds: int | None = None,
) -> bytes:
    """Run a block cipher with no padding. ECB ignores the IV; CTR counts up the whole IV, big-endian.

    Only RC5 and RC6 take `rounds`. ECB and CBC take whole blocks, and CTR any length.
    """
    return _cryptopp.block_cipher(name, mode, bytes(key), bytes(iv), bytes(data), decrypt, rounds)


def stream_cipher(name: str, key: bytes, data: bytes, *, iv: bytes = b"") -> bytes:
    """XOR data with the keystream of `rc4` (no IV), `seal` (SEAL 3.0, big-endian, 4 bytes) or `chacha20`.

    ChaCha20's IV is OpenSSL's: a little-endian counter of 4 bytes, which carries into the nonce that follows.
    """
    return _cryptopp.stream_cipher(name, bytes(key), bytes(iv), bytes(data))


def digest(name: str, data: bytes) -> bytes:
    """The `md5`, `sha1`, `sha256` or `sha512` digest."""
    return _cryptopp.digest(name, bytes(data))


def hmac(name: str, key: bytes, data: bytes) -> bytes:
    """HMAC with one of those hashes, and a key of any length."""
    return _cryptopp.hmac(name, bytes(key), bytes(data))


def first_state(name: str, block: bytes) -> bytes:
    """A hash's state after one whole block, written out as a digest is."""
    return _cryptopp.first_state(name, bytes(block))


def poly1305(key: bytes, data: bytes) -> bytes:
    """The tag under a one-time key of 32 bytes."""
    return _cryptopp.poly1305(bytes(key), bytes(data))


def gcm(
    cipher: str | Callable[[bytes], bytes],
    key: bytes,
    data: bytes,
    *,
    iv: bytes,
    aad: bytes = b"",
    decrypt: bool = False,
    rounds: int | None = None,
) -> bytes | None:
    """GCM with a 12-byte IV, round a named cipher or a function that encrypts one block under `key`.

    The 16-byte tag follows the ciphertext. Decryption gives None if it is wrong or missing.
    """
    return _cryptopp.gcm(cipher, bytes(key), bytes(iv), bytes(aad), bytes(data), decrypt, rounds)


def chacha20_poly1305(
    key: bytes, data: bytes, *, iv: bytes, aad: bytes = b"", decrypt: bool = False
) -> bytes | None:
    """RFC 8439's authenticated cipher. Its IV and tag are as in `gcm`."""
    return _cryptopp.chacha20_poly1305(bytes(key), bytes(iv), bytes(aad), bytes(data), decrypt)
