"""Crypto++, the independent reference that the chip's output is checked against.

Names are those of `npemu list`. A bad name, key, IV, round count or length is a `ValueError`.
"""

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
    """XOR data with the keystream of `rc4` (no IV) or `seal` (SEAL 3.0, big-endian, a 4-byte IV)."""
    return _cryptopp.stream_cipher(name, bytes(key), bytes(iv), bytes(data))


def digest(name: str, data: bytes) -> bytes:
    """The `md5` or `sha1` digest."""
    return _cryptopp.digest(name, bytes(data))
