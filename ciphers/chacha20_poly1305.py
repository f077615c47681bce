"""ChaCha20-Poly1305 (RFC 8439). The one-time key of Poly1305 depends on the nonce, so the chip makes it."""

from dataclasses import replace

from npemu.ciphers import CryptoPP, Vector, chacha20
from npemu.native import microcode_path

ALGORITHM = replace(
    chacha20.ALGORITHM,
    name="chacha20-poly1305",
    title="ChaCha20-Poly1305",
    kind="aead",
    source=microcode_path() / "chacha20-poly1305.uc",
    iv_bytes=12,
    reference=CryptoPP("chacha20-poly1305"),
    vectors=[  # RFC 8439, section 2.8.2
        Vector(
            key=bytes(range(0x80, 0xA0)).hex(),
            iv="070000004041424344454647",
            aad="50515253c0c1c2c3c4c5c6c7",
            input=chacha20.SUNSCREEN.hex(),
            output="d31a8d34648e60db7b86afbc53ef7ec2a4aded51296e08fea9e2b5a736ee62d6"
            "3dbea45e8ca9671282fafb69da92728b1a71de0a9e060b2905d6a5b67ecd3b36"
            "92ddbd7f2d778b8c9803aee328091b58fab324e4fad675945585808b4831d7bc"
            "3ff4def08e4b7a9de576d26586cec64b6116"
            "1ae10b594f09e26a7e902ecbd0600691",
        ),
    ],
)
