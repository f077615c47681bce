"""IDEA: 52 subkeys of 16 bits, one to a word. Decryption is the same cipher with inverted subkeys."""

from npemu.ciphers import Algorithm, CryptoPP, KeySetup, Setup, Vector
from npemu.native import microcode_path

_ROUNDS = 8
_SUBKEYS = 6 * _ROUNDS + 4


def _subkeys(key: bytes) -> list[int]:
    """The key's eight parts, again and again, with the key rotated left by 25 bits each time."""
    bits = f"{int.from_bytes(key):0128b}" * 2
    starts = [(25 * (index // 8) + 16 * index) % 128 for index in range(_SUBKEYS)]
    return [int(bits[start : start + 16], 2) for start in starts]


def _reciprocal(subkey: int) -> int:
    return pow(subkey or 0x10000, -1, 0x10001) & 0xFFFF  # 0 stands for 65536


def _inverted(subkeys: list[int]) -> list[int]:
    inverse: list[int] = []
    for step in range(_ROUNDS, -1, -1):
        first, second, third, fourth = subkeys[6 * step : 6 * step + 4]
        if 0 < step < _ROUNDS:  # between rounds, the middle parts of the block change places
            second, third = third, second
        inverse += [_reciprocal(first), -second & 0xFFFF, -third & 0xFFFF, _reciprocal(fourth)]
        if step:
            inverse += subkeys[6 * step - 2 : 6 * step]
    return inverse


def _schedule(setup: Setup) -> dict[str, list[int]]:
    subkeys = _subkeys(setup.key)
    return {"K": _inverted(subkeys) if setup.decrypt else subkeys}


_SAMPLE_KEY = "00010002000300040005000600070008"

ALGORITHM = Algorithm(
    name="idea",
    title="IDEA",
    source=microcode_path() / "idea.uc",
    block_bytes=8,
    key_bytes=(16,),
    rounds=_ROUNDS,
    schedule=_schedule,
    key_setup=KeySetup(microcode_path() / "setup" / "idea.uc", parts=_ROUNDS + 1),
    reference=CryptoPP("idea"),
    vectors=(  # from Crypto++'s validation data
        Vector(key=_SAMPLE_KEY, input="0000000100020003", output="11fbed2b01986de5"),
        Vector(key=_SAMPLE_KEY, input="0102030405060708", output="540e5fea18c2f8b1"),
    ),
    switches=("reduce", "unroll"),
)
