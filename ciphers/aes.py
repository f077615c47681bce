"""AES (FIPS 197): the five tables, and the key schedule."""

from functools import cache

from npemu.ciphers import Algorithm, CryptoPP, KeySetup, Setup, Table, Vector
from npemu.ciphers.words import field_product, rotl, rotr, to_words
from npemu.native import microcode_path

MIX_COLUMN = (2, 1, 1, 3)
INVERSE_MIX_COLUMN = (14, 9, 13, 11)
POLYNOMIAL = 0x11B


@cache
def _sbox() -> bytes:
    """Each byte's inverse in the field, put through the affine map."""
    powers = [1]
    while len(powers) < 255:
        powers.append(field_product(powers[-1], 3, POLYNOMIAL))
    inverses = {0: 0} | {power: powers[-exponent] for exponent, power in enumerate(powers)}
    spread = (x ^ x << 1 ^ x << 2 ^ x << 3 ^ x << 4 for x in map(inverses.__getitem__, range(256)))
    return bytes((x ^ x >> 8 ^ 0x63) & 0xFF for x in spread)


@cache
def _tables(decrypt: bool) -> dict[str, list[int]]:
    box = bytes(map(_sbox().index, range(256))) if decrypt else _sbox()
    column = INVERSE_MIX_COLUMN if decrypt else MIX_COLUMN
    first = [
        int.from_bytes(bytes(field_product(byte, factor, POLYNOMIAL) for factor in column)) for byte in box
    ]
    tables = {f"T{row}": [rotr(word, 8 * row) for word in first] for row in range(4)}
    return tables | {"T4": [0x01010101 * byte for byte in box]}


def _substitute(word: int) -> int:
    return int.from_bytes(word.to_bytes(4).translate(_sbox()))


def _expand_key(key: bytes, rounds: int) -> list[int]:
    words, length, constant = to_words(key), len(key) // 4, 1
    for index in range(length, 4 * (rounds + 1)):
        word = words[-1]
        if index % length == 0:
            word = _substitute(rotl(word, 8)) ^ constant << 24
            constant = constant << 1 ^ (constant >> 7) * POLYNOMIAL  # doubled, in the field
        elif length == 8 and index % length == 4:
            word = _substitute(word)
        words.append(words[-length] ^ word)
    return words


def _unmix(word: int) -> int:
    """InvMixColumns. The inverse tables apply the inverse S-box too, so the S-box cancels it first."""
    tables = _tables(True)
    a, b, c, d = _substitute(word).to_bytes(4)
    return tables["T0"][a] ^ tables["T1"][b] ^ tables["T2"][c] ^ tables["T3"][d]


def schedule(setup: Setup) -> dict[str, list[int]]:
    words = _expand_key(setup.key, setup.rounds)
    if setup.decrypt:  # the equivalent inverse cipher, which has the shape of encryption
        words[4:-4] = map(_unmix, words[4:-4])
        words = [word for start in reversed(range(0, len(words), 4)) for word in words[start : start + 4]]
    return _tables(setup.decrypt) | {"K": words}


def _setup_constants() -> dict[str, list[int]]:
    return {"SBOX": [0x01010101 * byte for byte in _sbox()]}


_PLAINTEXT = "00112233445566778899aabbccddeeff"

ALGORITHM = Algorithm(
    name="aes",
    title="AES",
    source=microcode_path() / "aes.uc",
    block_bytes=16,
    key_bytes=(16, 24, 32),
    rounds={16: 10, 24: 12, 32: 14},
    tables=[Table(f"T{n}", 256, side="partner" if n in (2, 3) else "main") for n in range(5)],
    schedule=schedule,
    key_setup=KeySetup(microcode_path() / "setup" / "aes.uc", _setup_constants, parts=30),
    reference=CryptoPP("aes"),
    vectors=[  # FIPS 197, appendix C
        Vector(_PLAINTEXT, "69c4e0d86a7b0430d8cdb78070b4c55a", key=bytes(range(16)).hex()),
        Vector(_PLAINTEXT, "dda97ca4864cdfe06eaf70a0ec0d7191", key=bytes(range(24)).hex()),
        Vector(_PLAINTEXT, "8ea2b7ca516745bfeafc49904b496089", key=bytes(range(32)).hex()),
    ],
    switches=["unroll"],
    pair_mode="fork-join",
)
