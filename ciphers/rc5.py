"""RC5 with 32-bit words: the key schedule, which RC6 shares."""

from npemu.ciphers import Algorithm, CryptoPP, Setup, Vector
from npemu.ciphers.words import MASK, rotl, to_words
from npemu.native import microcode_path

P = 0xB7E15163  # from the digits of e
Q = 0x9E3779B9  # from the golden ratio


def expand_key(key: bytes, count: int) -> list[int]:
    """Stir the key into an arithmetic progression of so many words, in three passes."""
    key_words = to_words(key, "little")
    words = [(P + index * Q) & MASK for index in range(count)]
    a = b = 0
    for step in range(3 * max(count, len(key_words))):
        i, j = step % count, step % len(key_words)
        a = words[i] = rotl((words[i] + a + b) & MASK, 3)
        b = key_words[j] = rotl((key_words[j] + a + b) & MASK, a + b)
    return words


def schedule(setup: Setup) -> dict[str, list[int]]:
    words = expand_key(setup.key, 2 * setup.rounds + 2)
    return {"K": words[::-1] if setup.decrypt else words}


ALGORITHM = Algorithm(
    name="rc5",
    title="RC5",
    source=microcode_path() / "rc5.uc",
    byte_order="little",
    block_bytes=8,
    key_bytes=range(1, 256),
    rounds=16,
    round_choices=range(1, 256),
    schedule=schedule,
    reference=CryptoPP("rc5"),
    vectors=[  # Rivest's second example, as in Crypto++'s rc5val.dat
        Vector("21a5dbee154b8f6d", "f7c013ac5b2b8952", key="915f4619be41b2516355a50110a9ce91", rounds=12),
    ],
    switches=["unroll"],
)
