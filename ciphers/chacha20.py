"""ChaCha20 (RFC 8439), with OpenSSL's IV: a little-endian block counter of 4 bytes, and then the nonce."""

from npemu.ciphers import Algorithm, CryptoPP, Setup, Vector
from npemu.ciphers.words import to_words
from npemu.native import microcode_path

SUNSCREEN = (
    b"Ladies and Gentlemen of the class of '99: If I could offer you only one tip for the future, "
    b"sunscreen would be it."
)


def schedule(setup: Setup) -> dict[str, list[int]]:
    """A block needs the key before its rounds, and again after them."""
    return {"K": to_words(setup.key, "little") * 2}


ALGORITHM = Algorithm(
    name="chacha20",
    title="ChaCha20",
    kind="stream",
    source=microcode_path() / "chacha20.uc",
    byte_order="little",
    block_bytes=64,
    key_bytes=(32,),
    iv_bytes=16,
    rounds=20,
    schedule=schedule,
    reference=CryptoPP("chacha20"),
    vectors=[  # RFC 8439, section 2.4.2
        Vector(
            key=bytes(range(32)).hex(),
            iv="01000000 000000000000004a00000000",
            input=SUNSCREEN.hex(),
            output="6e2e359a2568f98041ba0728dd0d6981e97e7aec1d4360c20a27afccfd9fae0b"
            "f91b65c5524733ab8f593dabcd62b3571639d624e65152ab8f530c359f0861d8"
            "07ca0dbf500d6a6156a38e088a22b65e52bc514d16ccf806818ce91ab7793736"
            "5af90bbf74a35be6b40b8eedf2785e42874d",
        ),
    ],
    switches=["preload", "unroll"],
)
