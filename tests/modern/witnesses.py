"""Those whose answers must agree: the published vectors, OpenSSL, and the chip."""

import shutil
import subprocess
from typing import NamedTuple

import pytest

import npemu


class Sealed(NamedTuple):
    key: bytes
    iv: bytes
    aad: bytes
    plaintext: bytes
    ciphertext: bytes  # with its tag


def _sealed(*fields):
    return Sealed(*map(bytes.fromhex, fields))


_KEY = "feffe9928665731c6d6a8f9467308308"
_IV = "cafebabefacedbaddecaf888"
_AAD = "feedfacedeadbeeffeedfacedeadbeefabaddad2"
_TEXT = (
    "d9313225f88406e5a55909c5aff5269a86a7a9531534f7da2e4c303d8a318a72"
    "1c3c0c95956809532fcf0e2449a6b525b16aedf5aa0de657ba637b391aafd255"
)
_ENCRYPTED = (
    "42831ec2217774244b7221b784d0d49ce3aa212f2c02a4e035c17e2329aca12e"
    "21d514b25466931c7d8f6a5aac84aa051ba30b396a0aac973d58e091473f5985"
)

# McGrew and Viega, "The Galois/Counter Mode of Operation", appendix B, by the number of the test case.
AES_GCM = {
    1: _sealed("00" * 16, "00" * 12, "", "", "58e2fccefa7e3061367f1d57a4e7455a"),
    2: _sealed(
        "00" * 16,
        "00" * 12,
        "",
        "00" * 16,
        "0388dace60b6a392f328c2b971b2fe78ab6e47d42cec13bdf53a67b21257bddf",
    ),
    3: _sealed(_KEY, _IV, "", _TEXT, _ENCRYPTED + "4d5c2af327cd64a62cf35abd2ba6fab4"),
    4: _sealed(_KEY, _IV, _AAD, _TEXT[:120], _ENCRYPTED[:120] + "5bc94fbc3221a5db94fae95ae7121a47"),
    16: _sealed(
        _KEY * 2,
        _IV,
        _AAD,
        _TEXT[:120],
        "522dc1f099567d07f47f37a32a84427d643a8cdcbfe5c0c97598a2bd2555d1aa"
        "8cb08e48590dbb3da7b08b1056828838c5f61e6393ba7a0abcc9f662"
        "76fc6ece0f4e1768cddf8853bb2d551b",
    ),
}

# RFC 8439, section 2.8.2
CHACHA20_POLY1305 = _sealed(
    bytes(range(0x80, 0xA0)).hex(),
    "070000004041424344454647",
    "50515253c0c1c2c3c4c5c6c7",
    b"Ladies and Gentlemen of the class of '99: If I could offer you only one tip for the future, "
    b"sunscreen would be it.".hex(),
    "d31a8d34648e60db7b86afbc53ef7ec2a4aded51296e08fea9e2b5a736ee62d6"
    "3dbea45e8ca9671282fafb69da92728b1a71de0a9e060b2905d6a5b67ecd3b36"
    "92ddbd7f2d778b8c9803aee328091b58fab324e4fad675945585808b4831d7bc"
    "3ff4def08e4b7a9de576d26586cec64b6116"
    "1ae10b594f09e26a7e902ecbd0600691",
)


def openssl(*arguments, data):
    if not shutil.which("openssl"):
        pytest.skip("needs openssl")
    return subprocess.run(["openssl", *arguments], input=data, capture_output=True, check=True).stdout


def on_chip(target, messages, folder, **options):
    """The output for each message, from one ME, with hazards as errors."""
    files = [folder / f"message{number}" for number in range(len(messages))]
    for file, message in zip(files, messages, strict=True):
        file.write_bytes(message)
    result = npemu.run(target, inputs=files, mes=1, strict=True, **options)
    assert (result.verified, result.warnings) == (True, []), result.mismatch
    assert result.title.endswith(", tuned") == (options.get("kernel") == "tuned"), result.notes
    return [output.data for output in result.outputs]
