"""SHA-256 (FIPS 180-4). It has no key and no tables."""

from npemu.ciphers import Algorithm, CryptoPP, Vector
from npemu.native import microcode_path

ALGORITHM = Algorithm(
    name="sha256",
    title="SHA-256",
    kind="hash",
    source=microcode_path() / "sha256.uc",
    block_bytes=64,
    digest_bytes=32,
    rounds=64,
    reference=CryptoPP("sha256"),
    vectors=[  # NIST's examples for FIPS 180-4, of one block and of two
        Vector(b"abc".hex(), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"),
        Vector(
            b"abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq".hex(),
            "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1",
        ),
    ],
    switches=["preload"],
    pair_mode="helper",
)
