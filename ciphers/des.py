"""DES (FIPS 46-3): the key schedule, and the eight S-boxes packed into one table."""

from collections.abc import Sequence
from functools import cache

from npemu.ciphers import Algorithm, CryptoPP, KeySetup, Setup, Table, Vector
from npemu.native import microcode_path

# The standard numbers bits from 1, at the most significant end.
# fmt: off
_CHOICE_1 = (
    57, 49, 41, 33, 25, 17,  9,  1, 58, 50, 42, 34, 26, 18,
    10,  2, 59, 51, 43, 35, 27, 19, 11,  3, 60, 52, 44, 36,
    63, 55, 47, 39, 31, 23, 15,  7, 62, 54, 46, 38, 30, 22,
    14,  6, 61, 53, 45, 37, 29, 21, 13,  5, 28, 20, 12,  4,
)
_CHOICE_2 = (
    14, 17, 11, 24,  1,  5,  3, 28, 15,  6, 21, 10,
    23, 19, 12,  4, 26,  8, 16,  7, 27, 20, 13,  2,
    41, 52, 31, 37, 47, 55, 30, 40, 51, 45, 33, 48,
    44, 49, 39, 56, 34, 53, 46, 42, 50, 36, 29, 32,
)
# fmt: on
_ROTATIONS = (1, 1, 2, 2, 2, 2, 2, 2, 1, 2, 2, 2, 2, 2, 2, 1)

# Each box is four rows of sixteen hex digits.
_BOXES = (
    ("e4d12fb83a6c5907", "0f74e2d1a6cb9538", "41e8d62bfc973a50", "fc8249175b3ea06d"),
    ("f18e6b34972dc05a", "3d47f28ec01a69b5", "0e7ba4d158c6932f", "d8a13f42b67c05e9"),
    ("a09e63f51dc7b428", "d709346a285ecbf1", "d6498f30b12c5ae7", "1ad069874fe3b52c"),
    ("7de3069a1285bc4f", "d8b56f03472c1ae9", "a690cb7df13e5284", "3f06a1d8945bc72e"),
    ("2c417ab6853fd0e9", "eb2c47d150fa3986", "421bad78f9c5630e", "b8c71e2d6f09a453"),
    ("c1af92680d34e75b", "af427c9561de0b38", "9ef528c3704a1db6", "432c95fabe17608d"),
    ("4b2ef08d3c975a61", "d0b7491ae35c2f86", "14bdc37eaf680592", "6bd814a7950fe23c"),
    ("d2846fb1a93e50c7", "1fd8a374c56b0e92", "7b419ce206adf358", "21e74a8dfc90356b"),
)


@cache
def packed_boxes() -> list[int]:
    """Word x holds every box's output for the input x, S1 at the top. The outer bits of x pick the row."""
    return [int("".join(box[x >> 4 & 2 | x & 1][x >> 1 & 15] for box in _BOXES), 16) for x in range(64)]


def round_keys(key: bytes, decrypt: bool) -> list[int]:
    """Two words a round: the bits for S1, S3, S5 and S7, then for S2, S4, S6 and S8, six atop each byte."""
    halves = _choose(f"{int.from_bytes(key):064b}", _CHOICE_1)
    c, d = halves[:28], halves[28:]
    rounds = []
    for step in _ROTATIONS:
        c, d = c[step:] + c[:step], d[step:] + d[:step]
        bits = _choose(c + d, _CHOICE_2)
        groups = [bits[start : start + 6] + "00" for start in range(0, 48, 6)]
        rounds.append([int("".join(groups[first::2]), 2) for first in (0, 1)])
    return [word for pair in (reversed(rounds) if decrypt else rounds) for word in pair]


def _choose(bits: str, positions: Sequence[int]) -> str:
    return "".join([bits[position - 1] for position in positions])


def _schedule(setup: Setup) -> dict[str, list[int]]:
    return {"S": packed_boxes(), "K": round_keys(setup.key, setup.decrypt)}


ALGORITHM = Algorithm(
    name="des",
    title="DES",
    source=microcode_path() / "des.uc",
    block_bytes=8,
    key_bytes=(8,),
    rounds=16,
    tables=(Table("S", 64, side="both"),),
    schedule=_schedule,
    key_setup=KeySetup(microcode_path() / "setup" / "des.uc"),
    reference=CryptoPP("des"),
    vectors=(  # NBS Special Publication 500-20, then FIPS 81
        Vector(key="0101010101010101", input="95f8a5e5dd31d900", output="8000000000000000"),
        Vector(key="7ca110454a1a6e57", input="01a1d6d039776742", output="690f5b0d9a26939b"),
        Vector(key="0123456789abcdef", input="4e6f772069732074", output="3fa40e8a984d4815"),
    ),
    switches=("unroll",),
    pair_mode="fork-join",
)
