"""SHA-1 (FIPS 180-4). It has no key and no tables."""

from npemu.ciphers import Algorithm, CryptoPP, Vector
from npemu.native import microcode_path

ALGORITHM = Algorithm(
    name="sha1",
    title="SHA-1",
    kind="hash",
    source=microcode_path() / "sha1.uc",
    block_bytes=64,
    digest_bytes=20,
    rounds=80,
    reference=CryptoPP("sha1"),
    vectors=[  # RFC 3174, section 7.3
        Vector(b"abc".hex(), "a9993e364706816aba3e25717850c26c9cd0d89d"),
        Vector(
            b"abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq".hex(),
            "84983e441c3bd26ebaae4aa1f95129e5e54670f1",
        ),
    ],
    switches=["preload"],
    pair_mode="helper",
)
