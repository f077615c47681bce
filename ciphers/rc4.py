"""RC4: the key's shuffle of the table."""

from npemu.ciphers import Algorithm, CryptoPP, KeySetup, Setup, Table, Vector
from npemu.native import microcode_path


def schedule(setup: Setup) -> dict[str, list[int]]:
    state, j = list(range(256)), 0
    for i in range(256):
        j = (j + state[i] + setup.key[i % len(setup.key)]) % 256
        state[i], state[j] = state[j], state[i]
    return {"S": state}


ALGORITHM = Algorithm(
    name="rc4",
    title="RC4",
    kind="stream",
    source=microcode_path() / "rc4.uc",
    block_bytes=8,
    key_bytes=range(1, 257),
    tables=[Table("S", 256, entry_bytes=1, scope="flow")],
    schedule=schedule,
    key_setup=KeySetup(microcode_path() / "setup" / "rc4.uc"),
    reference=CryptoPP("rc4"),
    vectors=[  # RFC 6229: the first 16 bytes of keystream
        Vector("00" * 16, "b2396305f03dc027ccc3524a0a1118a8", key="0102030405"),
        Vector("00" * 16, "9ac7cc9a609d1ef7b2932899cde41b97", key="0102030405060708090a0b0c0d0e0f10"),
    ],
    switches=["unroll"],
)
