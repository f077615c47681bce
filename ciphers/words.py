"""The 32-bit arithmetic that key schedules share."""

from typing import Literal

MASK = 0xFFFFFFFF


def to_words(data: bytes, byte_order: Literal["big", "little"] = "big") -> list[int]:
    return [int.from_bytes(data[start : start + 4], byte_order) for start in range(0, len(data), 4)]


def rotl(word: int, amount: int) -> int:
    amount %= 32
    return (word << amount | word >> 32 - amount) & MASK


def rotr(word: int, amount: int) -> int:
    return rotl(word, -amount)


def field_product(byte: int, factor: int, polynomial: int) -> int:
    """A product in GF(2^8)."""
    product = 0
    while factor:
        if factor & 1:
            product ^= byte
        byte = byte << 1 ^ (polynomial if byte & 0x80 else 0)
        factor >>= 1
    return product
