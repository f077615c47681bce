"""An Ethernet frame's sizes and headers. A frame here has no FCS, and may lack its padding."""

from ipaddress import ip_address

HEADER_BYTES, FCS_BYTES, SHORTEST, LONGEST = 14, 4, 60, 65_535
IPV4, IPV6 = b"\x08\x00", b"\x86\xdd"
ADDRESSES = bytes.fromhex("020000000002 020000000001")  # locally administered: a destination and a source

_PREAMBLE_AND_GAP = 20
_VLAN_TAGS = (b"\x81\x00", b"\x88\xa8")
_PROTOCOLS = {1: "ICMP", 6: "TCP", 17: "UDP", 50: "ESP", 58: "ICMPv6"}


def padded(frame: bytes) -> bytes:
    return frame.ljust(SHORTEST, b"\0")


def wire_bytes(length: int) -> int:
    """How long a frame of this length holds the line."""
    return max(length, SHORTEST) + FCS_BYTES + _PREAMBLE_AND_GAP


def contents(frame: bytes) -> tuple[bytes, int]:
    """The EtherType that follows any VLAN tags, and where what it names begins."""
    start = HEADER_BYTES
    while frame[start - 2 : start] in _VLAN_TAGS:
        start += 4
    return frame[start - 2 : start], start


def ip_bytes(frame: bytes) -> int:
    """The length of the IP packet; or, of what is not IP, all that follows the Ethernet header."""
    kind, start = contents(frame)
    rest = max(0, len(frame) - start)
    if kind == IPV4:
        return min(rest, int.from_bytes(frame[start + 2 : start + 4]))
    return min(rest, 40 + int.from_bytes(frame[start + 4 : start + 6])) if kind == IPV6 else rest


def padding_completes(frame: bytes) -> bool:
    """Whether its IPv4 packet lacks some bytes, but would seem whole once the MAC had padded the frame."""
    kind, start = contents(frame)
    end = start + int.from_bytes(padded(frame)[start + 2 : start + 4])
    return kind == IPV4 and len(frame) < end <= SHORTEST


def fingerprint(frame: bytes) -> bytes:
    """Bytes that tell frames apart, and that neither a switch nor a router changes."""
    frame = padded(frame)
    kind, start = contents(frame)
    packet = frame[start : start + ip_bytes(frame)]
    if kind == IPV4:
        return packet[2:8] + packet[20:64]  # the length, the identification, and the start of the payload
    return packet[4:6] + packet[40:84] if kind == IPV6 else kind + packet[: SHORTEST - start]


def describe(frame: bytes) -> str:
    """Such as "10.0.0.1 > 10.2.3.4, UDP, 576 bytes"."""
    kind, start = contents(frame)
    packet = frame[start:]
    if kind == IPV4 and len(packet) >= 20:
        source, destination, protocol = packet[12:16], packet[16:20], packet[9]
    elif kind == IPV6 and len(packet) >= 40:
        source, destination, protocol = packet[8:24], packet[24:40], packet[6]
    else:
        return f"a frame of type 0x{kind.hex() or '0'}, {len(frame):,} bytes"
    name = _PROTOCOLS.get(protocol, f"protocol {protocol}")
    return f"{ip_address(source)} > {ip_address(destination)}, {name}, {ip_bytes(frame):,} bytes"
