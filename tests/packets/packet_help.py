"""Captures written by hand, byte for byte, and packets made by scapy."""

import struct
from pathlib import Path

from scapy.layers.inet import IP, UDP

from npemu.native import microcode_path

ECHO = microcode_path() / "examples" / "echo.uc"
ETHERNET = bytes.fromhex("020000000002 020000000001")


def ip(number=1, size=46, **fields):
    fields = {"src": "10.0.0.1", "dst": "10.1.0.1", "id": number} | fields
    return bytes(IP(**fields) / UDP(sport=7, dport=9) / (bytes([number % 256]) * (size - 28)))


def frame(number=1, size=46, **fields):
    return ETHERNET + b"\x08\x00" + ip(number, size, **fields)


def pcap(frames, link=1, order="<", nano=False, times=None, lengths=None):
    """`times` are in the file's own unit."""
    data = struct.pack(f"{order}IHH8xII", 0xA1B23C4D if nano else 0xA1B2C3D4, 2, 4, 262144, link)
    for index, each in enumerate(frames):
        time = divmod(times[index] if times else 0, 10**9 if nano else 10**6)
        data += struct.pack(f"{order}4I", *time, len(each), lengths[index] if lengths else len(each)) + each
    return data


def block(kind, body, order="<"):
    body += bytes(-len(body) % 4)
    length = struct.pack(f"{order}I", len(body) + 12)
    return struct.pack(f"{order}I", kind) + length + body + length


def section(order="<"):
    return block(0x0A0D0D0A, struct.pack(f"{order}IHHq", 0x1A2B3C4D, 1, 0, -1), order)


def interface(link, digits=None, order="<"):
    options = b"" if digits is None else struct.pack(f"{order}HHB3x4x", 9, 1, digits)
    return block(1, struct.pack(f"{order}HHI", link, 0, 0) + options, order)


def packet(number, ticks, data, order="<"):
    return block(
        6, struct.pack(f"{order}5I", number, *divmod(ticks, 1 << 32), len(data), len(data)) + data, order
    )


def saved(folder, data, name="in.pcap"):
    path = Path(folder, name)
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return str(path)
