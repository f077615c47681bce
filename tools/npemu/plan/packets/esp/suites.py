"""The suites of ESP: which algorithms each uses, and the sizes of what they add to a packet."""

import re
from dataclasses import dataclass

from npemu.ciphers.algorithm import either

HEADER_BYTES = 8  # the SPI and the sequence number
SALT_BYTES = 4

_KEY_BYTES = {"aes": (16, 24, 32), "3des": (24,), "chacha20-poly1305": (32,)}
_DIGEST_BYTES = {"sha1": 20, "sha256": 32, "md5": 16}
_TITLES = {"aes": "AES", "3des": "3DES", "sha1": "SHA-1-96", "sha256": "SHA-256-128", "md5": "MD5-96"}
# The lengths that RFCs and other tools put in the names may be left out.
_NAME = re.compile(
    r"(?P<cipher>aes|3des)(-?(?P<bits>128|192|256))?"
    r"(-gcm(-?16)?|(-cbc)?[+-](hmac-)?((?P<short>sha-?1|md5)(-96)?|(?P<long>sha(-|2-)?256)(-128)?))"
    r"|chacha20-?poly1305"
)
NAMES = (
    "aes-cbc+hmac-sha1",
    "aes-cbc+hmac-sha256",
    "3des-cbc+hmac-sha1",
    "3des-cbc+hmac-md5",
    "aes-gcm",
    "chacha20-poly1305",
)


@dataclass(frozen=True)
class Suite:
    """A cipher in CBC with a `mac`, or else an AEAD: one algorithm that both encrypts and authenticates."""

    cipher: str
    mac: str | None
    key_sizes: tuple[int, ...]  # in bytes, with an AEAD's salt; a generated key has the first

    @property
    def name(self) -> str:
        if self.mac:
            return f"{self.cipher}-cbc+hmac-{self.mac}"
        return "aes-gcm" if self.cipher == "aes" else self.cipher

    @property
    def mode(self) -> str | None:
        """As `--mode` names it."""
        return "cbc" if self.mac else "gcm" if self.cipher == "aes" else None

    @property
    def salt_bytes(self) -> int:
        return 0 if self.mac else SALT_BYTES

    @property
    def iv_bytes(self) -> int:
        return 16 if self.mac and self.cipher == "aes" else 8

    @property
    def alignment(self) -> int:
        """The text is padded to a multiple of this."""
        return self.iv_bytes if self.mac else 4

    @property
    def icv_bytes(self) -> int:
        return 12 if self.mac in ("sha1", "md5") else 16

    @property
    def mac_key_bytes(self) -> int:
        """Of a generated one. HMAC takes any length."""
        return _DIGEST_BYTES[self.mac] if self.mac else 0

    def title(self, key_bytes: int) -> str:
        if self.mode is None:
            return "ChaCha20-Poly1305"
        bits = f"-{8 * (key_bytes - self.salt_bytes)}" * (self.cipher == "aes")
        mac = f" with HMAC-{_TITLES[self.mac]}" if self.mac else ""
        return f"{_TITLES[self.cipher]}{bits}-{self.mode.upper()}{mac}"

    @property
    def key_rule(self) -> str:
        salt = f", of which the last {SALT_BYTES} are the salt" * (self.mac is None)
        return f"{self.name} takes {either(self.key_sizes)}{salt} (a byte is two hex digits)"


def suite_named(name: str) -> Suite | None:
    found = _NAME.fullmatch(re.sub(r"\s", "", name).lower().replace("_", "-"))
    if not found or (found["bits"] and found["cipher"] != "aes"):
        return None
    cipher = found["cipher"] or "chacha20-poly1305"
    mac = "sha256" if found["long"] else found["short"] and found["short"].replace("-", "")
    if cipher == "3des" and not mac:
        return None
    sizes = (int(found["bits"]) // 8,) if found["bits"] else _KEY_BYTES[cipher]
    return Suite(cipher, mac, tuple(size + SALT_BYTES * (mac is None) for size in sizes))
