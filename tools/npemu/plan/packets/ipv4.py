"""What a router makes of an Ethernet frame's IPv4 header. The applications' models share it."""

import struct
from typing import NamedTuple

from npemu.packets.frames import IPV4, contents, padded

REASONS = ("not-ipv4", "truncated", "bad-header", "bad-checksum", "ttl-expired")

_HEADER_BYTES = 20


class Parts(NamedTuple):
    link: bytes  # the Ethernet header, with its VLAN tags
    packet: bytes  # without the frame's padding


def checksum(header: bytes) -> int:
    """The Internet checksum. It is 0 for a header that holds the right one."""
    total: int = sum(struct.unpack(f">{len(header) // 2}H", header))
    while total >> 16:
        total = (total & 0xFFFF) + (total >> 16)
    return total ^ 0xFFFF


def check(frame: bytes) -> Parts | str:
    """The parts of a frame without its FCS, or the reason for dropping it."""
    frame = padded(frame)
    kind, offset = contents(frame)
    if offset <= len(frame) and kind != IPV4:
        return "not-ipv4"
    packet = check_packet(frame[offset:])
    return packet if isinstance(packet, str) else Parts(frame[:offset], packet)


def check_packet(packet: bytes) -> bytes | str:
    """The packet without what follows it, or the reason for dropping it."""
    if len(packet) < _HEADER_BYTES:
        return "truncated"
    version, header_bytes, total = packet[0] >> 4, 4 * (packet[0] & 15), int.from_bytes(packet[2:4])
    if version != 4 or not _HEADER_BYTES <= header_bytes <= total:
        return "bad-header"
    if total > len(packet):
        return "truncated"
    if checksum(packet[:header_bytes]):
        return "bad-checksum"
    return packet[:total]


def lower_ttl(packet: bytes) -> bytes | str:
    """The packet one hop on, with its checksum summed afresh, or the reason for dropping it."""
    if packet[8] <= 1:
        return "ttl-expired"
    header = bytearray(packet[: 4 * (packet[0] & 15)])
    header[8] -= 1
    header[10:12] = bytes(2)
    header[10:12] = checksum(bytes(header)).to_bytes(2)
    return bytes(header) + packet[len(header) :]
