"""What the gateway must make of each frame, by Crypto++. It shares no code or table with the chip's plan.

A model has state, so each run takes a new one, and gives it the frames in their order of arrival.
"""

import struct

from npemu.plan.packets import ipv4
from npemu.plan.packets.esp.associations import LAST_SEQUENCE, Association, Gateway
from npemu.plan.packets.esp.suites import HEADER_BYTES, SALT_BYTES, Suite
from npemu.plan.packets.pipeline import LONGEST_FRAME, TOO_LONG

OUTBOUND_REASONS = (*ipv4.REASONS, "no-association", "sequence-exhausted")
INBOUND_REASONS = (
    *ipv4.REASONS,
    *("not-esp", "fragment", "bad-length", "unknown-spi", "bad-icv", "too-old", "replayed"),
    *("bad-padding", "dummy", "bad-next-header", "bad-inner-header", "wrong-selector"),
)
WINDOW = 64

_ESP, _IPV4, _DUMMY = 50, 4, 59  # protocol numbers
_OUTER_TTL = 64
_ETHERNET_BYTES, _OUTER_BYTES = 14, 20

Verdict = tuple[int, bytes] | str  # a port and the frame that leaves by it, or the reason for sending nothing


class Outbound:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._last = {each.spi: each.sequence for each in gateway.associations}

    def __call__(self, frame: bytes) -> Verdict:
        if isinstance(parts := _received(frame), str):
            return parts
        if isinstance(inner := ipv4.lower_ttl(parts.packet), str):
            return inner
        suite, association = self._gateway.suite, self._gateway.choose(*struct.unpack(">II", inner[12:20]))
        if association is None:
            return "no-association"
        text = padded(suite, inner)
        if _ETHERNET_BYTES + _OUTER_BYTES + _overhead(suite) + len(text) > LONGEST_FRAME:
            return TOO_LONG
        if self._last[association.spi] == LAST_SEQUENCE:
            return "sequence-exhausted"
        self._last[association.spi] = sequence = self._last[association.spi] + 1
        esp = seal(suite, association, sequence, text)
        return 0, _ethernet(frame) + _outer_header(association, sequence, inner[1], len(esp)) + esp


class Inbound:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._seen = {
            each.spi: set(range(each.sequence - WINDOW + 1, each.sequence + 1))
            for each in gateway.associations
        }

    def __call__(self, frame: bytes) -> Verdict:
        suite = self._gateway.suite
        if isinstance(esp := _esp_of(suite, frame), str):
            return esp
        spi, sequence = struct.unpack(">II", esp[:HEADER_BYTES])
        if (association := self._gateway.by_spi.get(spi)) is None:
            return "unknown-spi"
        if (text := unseal(suite, association, esp)) is None:
            return "bad-icv"
        if reason := self._replay(spi, sequence):
            return reason
        if isinstance(inner := _inner_of(text), str):
            return inner
        if not association.covers(*struct.unpack(">II", inner[12:20])):
            return "wrong-selector"
        return inner if isinstance(inner := ipv4.lower_ttl(inner), str) else (0, _ethernet(frame) + inner)

    def _replay(self, spi: int, sequence: int) -> str | None:
        seen = self._seen[spi]
        if sequence <= max(seen) - WINDOW:
            return "too-old"
        if sequence in seen:
            return "replayed"
        self._seen[spi] = {sequence, *(number for number in seen if number > sequence - WINDOW)}
        return None


def padded(suite: Suite, inner: bytes) -> bytes:
    count = -(len(inner) + 2) % suite.alignment
    return inner + bytes([*range(1, count + 1), count, _IPV4])


def seal(suite: Suite, association: Association, sequence: int, text: bytes, iv: bytes = b"") -> bytes:
    """From the ESP header to the ICV. Without an `iv`, it has the one that the gateway makes."""
    from npemu.ciphers import cryptopp

    header = struct.pack(">II", association.spi, sequence)
    if suite.mac is None:
        return header + (iv or header) + (_aead(suite, association, header, iv or header, text, False) or b"")
    iv = iv or cryptopp.block_cipher(
        suite.cipher, "ecb", association.key, header.ljust(suite.iv_bytes, b"\0")
    )
    covered = header + iv + cryptopp.block_cipher(suite.cipher, "cbc", association.key, text, iv=iv)
    return covered + cryptopp.hmac(suite.mac, association.mac_key, covered)[: suite.icv_bytes]


def unseal(suite: Suite, association: Association, esp: bytes) -> bytes | None:
    """The text, or None if the ICV is wrong."""
    from npemu.ciphers import cryptopp

    start = HEADER_BYTES + suite.iv_bytes
    header, iv = esp[:HEADER_BYTES], esp[HEADER_BYTES:start]
    if suite.mac is None:
        return _aead(suite, association, header, iv, esp[start:], True)
    covered, icv = esp[: -suite.icv_bytes], esp[-suite.icv_bytes :]
    if not cryptopp.hmac(suite.mac, association.mac_key, covered).startswith(icv):
        return None
    return cryptopp.block_cipher(suite.cipher, "cbc", association.key, covered[start:], iv=iv, decrypt=True)


def _aead(
    suite: Suite, association: Association, header: bytes, iv: bytes, data: bytes, decrypt: bool
) -> bytes | None:
    from npemu.ciphers import cryptopp

    key, nonce = association.key[:-SALT_BYTES], association.key[-SALT_BYTES:] + iv
    if suite.mode == "gcm":
        return cryptopp.gcm(suite.cipher, key, data, iv=nonce, aad=header, decrypt=decrypt)
    return cryptopp.chacha20_poly1305(key, data, iv=nonce, aad=header, decrypt=decrypt)


def _received(frame: bytes) -> ipv4.Parts | str:
    return TOO_LONG if len(frame) > LONGEST_FRAME else ipv4.check(frame)


def _overhead(suite: Suite) -> int:
    return HEADER_BYTES + suite.iv_bytes + suite.icv_bytes


def _ethernet(frame: bytes) -> bytes:
    return frame[:12] + b"\x08\x00"


def _outer_header(association: Association, sequence: int, service: int, esp_bytes: int) -> bytes:
    start = struct.pack(
        ">BBHHHBB", 0x45, service & 0xFC, _OUTER_BYTES + esp_bytes, sequence & 0xFFFF, 0, _OUTER_TTL, _ESP
    )
    addresses = association.tunnel_source.packed + association.tunnel_destination.packed
    return start + ipv4.checksum(start + addresses).to_bytes(2) + addresses


def _esp_of(suite: Suite, frame: bytes) -> bytes | str:
    if isinstance(parts := _received(frame), str):
        return parts
    outer = parts.packet
    if outer[9] != _ESP:
        return "not-esp"
    if int.from_bytes(outer[6:8]) & 0x3FFF:
        return "fragment"
    esp = outer[4 * (outer[0] & 15) :]
    text_bytes = len(esp) - _overhead(suite)
    return "bad-length" if text_bytes <= 0 or text_bytes % suite.alignment else esp


def _inner_of(text: bytes) -> bytes | str:
    count, next_header = text[-2:]
    if not text[:-2].endswith(bytes(range(1, count + 1))):
        return "bad-padding"
    if next_header != _IPV4:
        return "dummy" if next_header == _DUMMY else "bad-next-header"
    inner = ipv4.check_packet(text[: -2 - count])
    return "bad-inner-header" if isinstance(inner, str) else inner
