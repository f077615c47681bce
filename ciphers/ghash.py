"""GHASH's key set-up: the table with which the chip multiplies by the hash key."""

_WRAP = 0xE1 << 120  # x^128 is 1 + x + x^2 + x^7, and GCM puts the constant term in the top bit


def table(hash_key: bytes) -> list[int]:
    """The key times each digit of four bits, as numbers of 128 bits. The key is the encryption of zeros."""
    powers = [int.from_bytes(hash_key)]
    while len(powers) < 4:
        powers.append(powers[-1] >> 1 ^ (_WRAP if powers[-1] & 1 else 0))
    entries = [0]
    for power in reversed(powers):  # a digit's lowest bit stands for x^3
        entries += [entry ^ power for entry in entries]
    return entries
