"""Twofish: the round keys, and the four tables that hold the whole of its function g."""

from collections.abc import Sequence
from functools import cache, reduce
from operator import xor

from npemu.ciphers import Algorithm, CryptoPP, KeySetup, Setup, Table, Vector
from npemu.ciphers.words import MASK, field_product, rotl
from npemu.native import microcode_path

# The four 4-bit S-boxes from which each of the permutations q0 and q1 is built.
Q_NIBBLES = (
    ("817d6f320b59eca4", "ecb81235f4a6709d", "ba5e6d90c8f32471", "d7f4126e9b3085ca"),
    ("28bdf76e31940ac5", "1e2b4c376da5f908", "4c75169a0ed82b3f", "b951c3de647f208a"),
)
# For each byte of a word: which q comes before the XOR with key word 0, 1, 2 and 3, and which comes last.
Q_BEFORE_KEY = ((0, 0, 1, 1), (0, 1, 1, 0), (1, 0, 0, 0), (1, 1, 0, 1))
Q_LAST = (1, 0, 1, 0)

MDS_ROWS = ("01ef5b5b", "5befef01", "ef5b01ef", "ef01ef5b")
MDS_POLYNOMIAL = 0x169
RS_ROWS = ("01a455875a58db9e", "a45682f31ec668e5", "02a1fcc147ae3d19", "a455875a58db9e03")
RS_POLYNOMIAL = 0x14D


@cache
def _q(number: int) -> bytes:
    boxes = [[int(digit, 16) for digit in box] for box in Q_NIBBLES[number]]

    def permute(byte: int) -> int:
        a, b = divmod(byte, 16)
        for first, second in (boxes[:2], boxes[2:]):
            a, b = first[a ^ b], second[(a ^ a << 3 ^ b >> 1 ^ b << 3) & 15]
        return b << 4 | a

    return bytes(map(permute, range(256)))


def _times_column(byte: int, rows: Sequence[str], column: int, polynomial: int) -> int:
    """One byte's share of a matrix product, as a little-endian word."""
    products = bytes(field_product(byte, bytes.fromhex(row)[column], polynomial) for row in rows)
    return int.from_bytes(products, "little")


@cache
def _last_step(column: int) -> list[int]:
    """The last q and the MDS matrix, which no key changes."""
    products = [0]
    for bit in range(8):  # the product is linear, so each bit doubles the table
        share = _times_column(1 << bit, MDS_ROWS, column, MDS_POLYNOMIAL)
        products += [word ^ share for word in products]
    return [products[byte] for byte in _q(Q_LAST[column])]


def _h_column(column: int, inputs: range, key_words: Sequence[bytes]) -> list[int]:
    """What each input, as byte `column` of a word, gives to the function h."""
    values = list(inputs)
    for number, word in reversed(list(enumerate(key_words))):
        q, key_byte = _q(Q_BEFORE_KEY[column][number]), word[column]
        values = [q[value] ^ key_byte for value in values]
    last = _last_step(column)
    return [last[value] for value in values]


def _h(inputs: range, key_words: Sequence[bytes]) -> list[int]:
    """h of the words that have each input in all four bytes."""
    columns = [_h_column(column, inputs, key_words) for column in range(4)]
    return [reduce(xor, shares) for shares in zip(*columns, strict=True)]


def _reed_solomon(piece: bytes) -> bytes:
    shares = (_times_column(byte, RS_ROWS, column, RS_POLYNOMIAL) for column, byte in enumerate(piece))
    return reduce(xor, shares).to_bytes(4, "little")


def _key_pairs(pieces: Sequence[bytes]) -> list[tuple[int, int]]:
    """Two pairs for input whitening, two for output whitening, and one for each round."""
    evens = _h(range(0, 40, 2), [piece[:4] for piece in pieces])
    odds = [rotl(word, 8) for word in _h(range(1, 40, 2), [piece[4:] for piece in pieces])]
    return [((a + b) & MASK, rotl((a + 2 * b) & MASK, 9)) for a, b in zip(evens, odds, strict=True)]


def schedule(setup: Setup) -> dict[str, list[int]]:
    pieces = [setup.key[start : start + 8] for start in range(0, len(setup.key), 8)]
    box_key = [_reed_solomon(piece) for piece in reversed(pieces)]
    tables = {f"S{column}": _h_column(column, range(256), box_key) for column in range(4)}
    pairs = _key_pairs(pieces)
    before, after, rounds = pairs[:2], pairs[2:4], pairs[4:]
    ordered = after + rounds[::-1] + before if setup.decrypt else before + rounds + after
    return tables | {"K": [word for pair in ordered for word in pair]}


def _setup_constants() -> dict[str, list[int]]:
    permutations = {f"Q{number}": list(_q(number)) for number in range(2)}
    return permutations | {f"LAST{column}": _last_step(column) for column in range(4)}


ALGORITHM = Algorithm(
    name="twofish",
    title="Twofish",
    source=microcode_path() / "twofish.uc",
    byte_order="little",
    block_bytes=16,
    key_bytes=(16, 24, 32),
    rounds=16,
    tables=[Table(f"S{number}", 256, scope="key") for number in range(4)],
    schedule=schedule,
    key_setup=KeySetup(microcode_path() / "setup" / "twofish.uc", _setup_constants, parts=128),
    reference=CryptoPP("twofish"),
    vectors=[  # from the AES submission, as in Crypto++'s twofishv.dat
        Vector(
            key="9f589f5cf6122c32b6bfec2f2ae8c35a",
            input="d491db16e7b1c39e86cb086b789f5419",
            output="019f9809de1711858faac3a3ba20fbc3",
        ),
    ],
    switches=["unroll"],
)
