"""MD5 (RFC 1321). It has no key and no tables."""

from npemu.ciphers import Algorithm, CryptoPP, Vector
from npemu.native import microcode_path

ALGORITHM = Algorithm(
    name="md5",
    title="MD5",
    kind="hash",
    source=microcode_path() / "md5.uc",
    byte_order="little",
    block_bytes=64,
    digest_bytes=16,
    rounds=64,
    reference=CryptoPP("md5"),
    vectors=[  # RFC 1321, appendix A.5
        Vector("", "d41d8cd98f00b204e9800998ecf8427e"),
        Vector(b"abc".hex(), "900150983cd24fb0d6963f7d28e17f72"),
        Vector(b"1234567890".hex() * 8, "57edf4a22be3c955ac49da2e2107b67a"),
    ],
    switches=["preload"],
    pair_mode="helper",
)
