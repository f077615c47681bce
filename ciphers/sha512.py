"""SHA-512 (FIPS 180-4). It has no key, and is written only in C."""

from npemu.ciphers import Algorithm, CryptoPP, Vector
from npemu.native import microcode_path

ALGORITHM = Algorithm(
    name="sha512",
    title="SHA-512",
    kind="hash",
    source=microcode_path() / "c" / "kernels" / "sha512.c",
    block_bytes=128,
    digest_bytes=64,
    rounds=80,
    reference=CryptoPP("sha512"),
    vectors=[  # NIST's examples for FIPS 180-4, of one block and of two
        Vector(
            b"abc".hex(),
            "ddaf35a193617abacc417349ae20413112e6fa4e89a97ea20a9eeee64b55d39a"
            "2192992a274fc1a836ba3c23a3feebbd454d4423643ce80e2a9ac94fa54ca49f",
        ),
        Vector(
            b"abcdefghbcdefghicdefghijdefghijkefghijklfghijklmghijklmn".hex()
            + b"hijklmnoijklmnopjklmnopqklmnopqrlmnopqrsmnopqrstnopqrstu".hex(),
            "8e959b75dae313da8cf4f72814fc143f8f7779c6eb9f7fa17299aeadb6889018"
            "501d289e4900f7e4331b99dec4b5433ac7d329eeb6dd26545e96e55b874be909",
        ),
    ],
)
