"""Triple DES (NIST SP 800-67): encrypt, decrypt, encrypt. With two keys, the third is the first."""

from npemu.ciphers import Algorithm, CryptoPP, KeySetup, Setup, Vector, des
from npemu.native import microcode_path


def _schedule(setup: Setup) -> dict[str, list[int]]:
    passes = [(setup.key[:8], False), (setup.key[8:16], True), (setup.key[16:] or setup.key[:8], False)]
    if setup.decrypt:
        passes = [(key, not decrypt) for key, decrypt in reversed(passes)]
    keys = [word for key, decrypt in passes for word in des.round_keys(key, decrypt)]
    return {"S": des.packed_boxes(), "K": keys}


ALGORITHM = Algorithm(
    name="3des",
    title="3DES",
    source=microcode_path() / "3des.uc",
    block_bytes=8,
    key_bytes=(16, 24),
    default_key_bytes=24,
    rounds=48,
    tables=des.ALGORITHM.tables,
    schedule=_schedule,
    key_setup=KeySetup(microcode_path() / "setup" / "des.uc"),
    reference=CryptoPP("3des"),
    vectors=(  # NIST SP 800-67, then Crypto++'s validation data
        Vector(
            key="0123456789abcdef23456789abcdef01456789abcdef0123",
            input="54686520717566636b2062726f776e20666f78206a756d70",
            output="a826fd8ce53b855fcce21c8112256fe668d5c05dd9b6b900",
        ),
        Vector(key="0123456789abcdeffedcba9876543210", input="0123456789abcde7", output="7f1d0a77826b8aff"),
    ),
    switches=des.ALGORITHM.switches,
    pair_mode="fork-join",
)
