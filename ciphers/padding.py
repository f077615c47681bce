"""Padding. Each function gives only the bytes to append, so that a large message is never copied."""

from typing import Literal


def block_padding(length: int, block_bytes: int) -> bytes:
    """PKCS #7, as `openssl enc` adds it: n bytes of value n, and a whole block if the message ends on one."""
    count = block_bytes - length % block_bytes
    return bytes([count]) * count


def block_padding_length(last_block: bytes) -> int | None:
    """How many bytes at the end of a decrypted message are padding, or None if they are not valid."""
    count = last_block[-1]
    return count if 1 <= count <= len(last_block) and last_block.endswith(bytes([count]) * count) else None


def hash_padding(length: int, block_bytes: int, byte_order: Literal["big", "little"]) -> bytes:
    """A one bit, zeros, and the message's length in bits, ending on a block."""
    count = (8 * length).to_bytes(block_bytes // 8, byte_order)
    return b"\x80" + bytes(-(length + 1 + len(count)) % block_bytes) + count
