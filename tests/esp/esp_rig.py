"""Frames through the gateway on the emulated chip, with hazards as errors, and scapy as its peer."""

import struct
from collections import Counter
from dataclasses import replace
from random import Random

from npemu.emulator import Frame, Media, Session
from npemu.machine import Machine
from npemu.plan import Workload
from npemu.plan.packets.esp import Inbound, Outbound, plan_gateway

ADDRESSES = bytes.fromhex("020000000002 020000000001")
LINK = ADDRESSES + b"\x08\x00"
STOCK = Machine()

_SCAPY_MACS = {"sha1": "HMAC-SHA1-96", "md5": "HMAC-MD5-96", "sha256": "SHA2-256-128", None: None}
_SCAPY_CIPHERS = {
    ("aes", "cbc"): "AES-CBC",
    ("3des", "cbc"): "3DES",
    ("aes", "gcm"): "AES-GCM",
    ("chacha20-poly1305", None): "CHACHA20-POLY1305",
}


def with_checksum(packet):
    length = 4 * (packet[0] & 15)
    header = packet[:10] + bytes(2) + packet[12:length]
    total = sum(struct.unpack(f">{length // 2}H", header))
    return header[:10] + (-total % 0xFFFF).to_bytes(2) + packet[12:]


def address(text):
    return bytes(map(int, text.split(".")))


def ip(payload, source="10.0.0.1", destination="10.1.0.1", protocol=17, ttl=64, tos=0, flags=0, options=b""):
    """An IPv4 packet round these bytes, or one of this length in all."""
    if isinstance(payload, int):
        payload = Random(payload).randbytes(payload - 20 - len(options))
    length = 20 + len(options)
    start = struct.pack(
        ">BBHHHBBH", 0x40 | length // 4, tos, length + len(payload), 7, flags, ttl, protocol, 0
    )
    return with_checksum(start + address(source) + address(destination) + options + payload)


def framed(packet, tags=0):
    return ADDRESSES + b"\x81\x00\x00\x05" * tags + b"\x08\x00" + packet


def hop(packet):
    return with_checksum(packet[:8] + bytes([packet[8] - 1]) + packet[9:])


def peer(gateway, association):
    """scapy's end of the tunnel."""
    from scapy.layers.inet import IP
    from scapy.layers.ipsec import ESP, SecurityAssociation

    suite = gateway.suite
    return SecurityAssociation(
        ESP,
        spi=association.spi,
        crypt_algo=_SCAPY_CIPHERS[suite.cipher, suite.mode],
        crypt_key=association.key,
        auth_algo=_SCAPY_MACS[suite.mac],
        auth_key=association.mac_key or None,
        tunnel_header=IP(src=str(association.tunnel_source), dst=str(association.tunnel_destination)),
    )


def carry(gateway, frames, machine=STOCK, gap_ns=200, **options):
    """The frames sent, and the drops by reason. They must be what the model says."""
    made = plan_gateway(gateway, Workload(**{"mes": 5, "kernel": "tuned"} | options), machine)
    assert [str(warning) for image in made.images.values() for warning in image.warnings] == []
    timed = tuple(Frame(1_000_000 + 1000 * gap_ns * n, frame) for n, frame in enumerate(frames))
    media = Media(timed, receivers=(0,), quiet_cycles=20_000_000)
    sent = []
    job = replace(made.job, media=media, strict=True, max_cycles=100_000_000)
    with Session(job, on_media=lambda events: sent.extend(each.data for each in events.sent)) as session:
        stop = session.run()
        assert stop["reason"] == "finished", stop
        drops = made.packets.drops(session.read)
    verdicts = list(map((Inbound if options.get("decrypt") else Outbound)(gateway), frames))
    assert drops == Counter(each for each in verdicts if isinstance(each, str))
    assert sent == [each[1] for each in verdicts if not isinstance(each, str)]
    return sent, drops
