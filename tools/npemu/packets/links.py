"""The link types of captures, and the Ethernet frame that carries the same packet as a frame of each."""

from collections.abc import Callable

from npemu.packets.frames import ADDRESSES, IPV4, IPV6

ETHERNET = 1
KNOWN = "Ethernet, raw IP, Linux cooked, loopback, PPP and Cisco HDLC"

_OTHER = b"\x88\xb5"  # an EtherType for local experiments, given to what has none
_IP_VERSIONS = {4: IPV4, 6: IPV6}
_PPP_PROTOCOLS = {0x21: IPV4, 0x57: IPV6}
_FAMILIES = {2: IPV4, 10: IPV6, 23: IPV6, 24: IPV6, 28: IPV6, 30: IPV6}  # each system has its own AF_INET6


def _raw(data: bytes) -> bytes:
    return ADDRESSES + _IP_VERSIONS.get(int.from_bytes(data[:1]) >> 4, _OTHER) + data


def _typed(type_at: int, header_bytes: int) -> Callable[[bytes], bytes]:
    return lambda data: ADDRESSES + data[type_at : type_at + 2] + data[header_bytes:]


def _loopback(data: bytes) -> bytes:
    """The family is a small number in either byte order."""
    return ADDRESSES + _FAMILIES.get(sum(data[:4]), _OTHER) + data[4:]


def _ppp(data: bytes) -> bytes:
    """The address and control bytes may be left out, and so may a protocol's leading zero."""
    data = data.removeprefix(b"\xff\x03").removeprefix(b"\0")
    return ADDRESSES + _PPP_PROTOCOLS.get(int.from_bytes(data[:1]), _OTHER) + data[1:]


def _unknown(data: bytes) -> bytes:
    return ADDRESSES + _OTHER + data


LINKS: dict[int, Callable[[bytes], bytes]] = {
    ETHERNET: bytes,
    **dict.fromkeys((12, 14, 101, 228, 229), _raw),
    113: _typed(14, 16),  # Linux cooked
    276: _typed(0, 20),  # and its second version
    104: _typed(2, 4),  # Cisco HDLC
    **dict.fromkeys((0, 108), _loopback),
    **dict.fromkeys((9, 50), _ppp),
}


def as_ethernet(link: int, data: bytes) -> bytes:
    return LINKS.get(link, _unknown)(data)
