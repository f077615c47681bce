"""Reading pcap and pcapng. A capture is kept as its file's bytes, with an index of its frames."""

import struct
from array import array
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from io import BytesIO
from itertools import accumulate, islice, pairwise
from typing import NamedTuple

from npemu.errors import UsageError
from npemu.files import read_bytes
from npemu.packets.frames import HEADER_BYTES, LONGEST, padding_completes, wire_bytes
from npemu.packets.links import KNOWN, LINKS, as_ethernet
from npemu.words import counted

LARGEST_FILE = 1 << 31
_LONGEST_RECORD = 1 << 24  # far past any tool's limit: a longer one is a damaged length
_PCAPNG, _GZIP = b"\x0a\x0d\x0d\x0a", b"\x1f\x8b"
_INTERFACE = 1  # the type of its block in pcapng
_PACKET_FIELDS = {6: "5I", 3: "I", 2: "H2x4I"}  # of the enhanced, the simple and the obsolete packet block
_TIME_UNIT, _FCS_LENGTH, _TIME_OFFSET = 9, 13, 14  # an interface's options
_NS = 10**9
_CLOCK_STEP = _NS  # times that go back by less are only out of order, as when interfaces are merged


class _Record(NamedTuple):
    start: int  # in the file
    length: int
    original: int  # its length before the capture cut it
    link: int
    fcs_bytes: int
    time_ns: int  # 0 if it has none


class _Damaged(Exception):
    """The next record cannot be read, for this reason."""


@dataclass(eq=False)
class Capture:
    """Iterating it gives Ethernet frames, whatever its links were."""

    data: bytes = field(repr=False)
    most_wire_bytes: int = 0
    starts: "array[int]" = field(default_factory=lambda: array("I"), repr=False)
    lengths: "array[int]" = field(default_factory=lambda: array("I"), repr=False)
    links: "array[int]" = field(default_factory=lambda: array("H"), repr=False)
    cut: bytearray = field(default_factory=bytearray, repr=False)  # 1 for each frame that lacks its end
    times_ns: "array[int]" = field(default_factory=lambda: array("Q"), repr=False)
    """From the first frame's, and never going back."""

    @property
    def count(self) -> int:
        return len(self.starts)

    def __iter__(self) -> Iterator[bytes]:
        for start, length, link in zip(self.starts, self.lengths, self.links, strict=True):
            yield as_ethernet(link, self.data[start : start + length]).ljust(HEADER_BYTES, b"\0")[:LONGEST]

    def is_damaged(self, index: int, frame: bytes) -> bool:
        """A program sees for itself that other frames were cut, but would take padding for this one's end."""
        return bool(self.cut[index]) and padding_completes(frame)

    def with_pauses_of_at_most(self, longest_ns: int) -> "Capture":
        pauses = (min(later - earlier, longest_ns) for earlier, later in pairwise(self.times_ns))
        return replace(self, times_ns=array("Q", accumulate(pauses, initial=0)))


def read_capture(path: str, most: int | None = None) -> Capture:
    """The first `most` frames, or all. The file's first bytes give its format, and its name does not."""
    capture = Capture(read_bytes(path, most=LARGEST_FILE))
    records = _pcapng(capture.data) if capture.data.startswith(_PCAPNG) else _pcap(capture.data, path)
    try:
        _index(capture, islice(records, most))
    except _Damaged as damage:
        hint = f"\n  hint: --packets {capture.count} takes the frames before it" if capture.count else ""
        raise UsageError(f"{path} is damaged at frame {capture.count + 1}: {damage}{hint}") from None
    if capture.count and LINKS.keys().isdisjoint(capture.links):
        raise UsageError(f"{path} has link type {capture.links[0]}, and npemu reads only {KNOWN}")
    return capture


def _index(capture: Capture, records: Iterator[_Record]) -> None:
    elapsed = latest = 0
    for record in records:
        length = max(0, min(record.length, max(record.length, record.original) - record.fcs_bytes))
        if record.time_ns:
            elapsed += max(0, record.time_ns - latest) if latest else 0
            latest = latest if 0 < latest - record.time_ns < _CLOCK_STEP else record.time_ns
        capture.starts.append(record.start)
        capture.lengths.append(length)
        capture.links.append(record.link)
        capture.times_ns.append(min(elapsed, 2**64 - 1))
        capture.cut.append(length < record.original - record.fcs_bytes)
        capture.most_wire_bytes += wire_bytes(length + HEADER_BYTES)


def _pcap(data: bytes, path: str) -> Iterator[_Record]:
    """dpkt's own reader hides a record's original length, and takes half a record for a whole one."""
    from dpkt import pcap

    magic, at = int.from_bytes(data[:4]), pcap.FileHdr.__hdr_len__
    if magic not in pcap.MAGIC_TO_PKT_HDR:
        why = (
            "it is compressed, so gunzip it first"
            if data.startswith(_GZIP)
            else "it is neither pcap nor pcapng"
        )
        raise UsageError(f"{path} is not a capture: {why if data else 'it is empty'}")
    if len(data) < at:
        raise _Damaged("the file ends inside its own header")
    layout = pcap.MAGIC_TO_PKT_HDR[magic]
    link = (pcap.LEFileHdr if layout.__hdr_fmt__.startswith("<") else pcap.FileHdr)(data[:at]).linktype
    fcs_bytes = 2 * (link >> 28) if link >> 26 & 1 else 0
    unit = 1 if magic in (pcap.TCPDUMP_MAGIC_NANO, pcap.PMUDPCT_MAGIC_NANO) else 1000
    while at < len(data):
        start = at + layout.__hdr_len__
        if start > len(data):
            raise _Damaged("the file ends inside its header")
        header = layout(data[at:start])
        at = start + header.caplen
        if header.caplen > _LONGEST_RECORD:
            raise _Damaged(f"its length reads as {header.caplen:,} bytes")
        if at > len(data):
            raise _Damaged(
                f"the file ends after {len(data) - start:,} of its {counted(header.caplen, 'byte')}"
            )
        time_ns = header.tv_sec * _NS + header.tv_usec * unit
        yield _Record(start, header.caplen, header.len, link & 0xFFFF, fcs_bytes, time_ns)


class _Interface(NamedTuple):
    link: int
    snap_length: int
    fcs_bytes: int
    ticks_a_second: int
    offset_seconds: int

    @classmethod
    def of(cls, body: bytes, order: str) -> "_Interface":
        from pcapng.structs import read_options
        from pcapng.utils import unpack_timestamp_resolution

        link, snap_length = struct.unpack_from(f"{order}H2xI", body)
        options = dict(read_options(BytesIO(body[8:]), order))
        tick = unpack_timestamp_resolution(options.get(_TIME_UNIT, bytes([6])))
        (fcs,) = struct.unpack("B", options.get(_FCS_LENGTH, bytes(1)))
        (offset,) = struct.unpack(f"{order}q", options.get(_TIME_OFFSET, bytes(8)))
        return cls(link, snap_length, fcs if fcs < 8 else fcs // 8, round(1 / tick), offset)  # bytes, or bits


def _pcapng(data: bytes) -> Iterator[_Record]:
    """python-pcapng's own scanner refuses a whole file for a name or a comment that is not UTF-8."""
    from pcapng.exceptions import PcapngLoadError, StreamEmpty, TruncatedFile
    from pcapng.structs import read_block_data, read_int, read_section_header

    stream, order = BytesIO(data), "<"
    interfaces: list[_Interface] = []
    while (at := stream.tell()) < len(data):
        try:
            kind = read_int(stream, 32, endianness=order)
            if kind == int.from_bytes(_PCAPNG):
                order, interfaces = read_section_header(stream)["endianness"], []
                continue
            body = read_block_data(stream, order)
            if kind == _INTERFACE:
                interfaces.append(_Interface.of(body, order))
            elif kind in _PACKET_FIELDS:
                yield _packet(at + 8, body, order + _PACKET_FIELDS[kind], interfaces)
        except (StreamEmpty, TruncatedFile):
            raise _Damaged(f"the block at byte {at:,} is cut short, or has a wrong length") from None
        except (PcapngLoadError, ValueError, struct.error) as error:
            raise _Damaged(f"the block at byte {at:,} is malformed ({error})") from None


def _packet(start: int, body: bytes, layout: str, interfaces: list[_Interface]) -> _Record:
    """A simple packet block gives only the original length."""
    *fields, original = struct.unpack_from(layout, body)
    number, high, low, length = fields or (0, 0, 0, None)
    if number >= len(interfaces):
        raise _Damaged(f"it is from interface {number}, which the file does not describe")
    link, snap_length, fcs_bytes, ticks_a_second, offset = interfaces[number]
    length = min(original, snap_length or original) if length is None else length
    if length > len(body) - (header := struct.calcsize(layout)):
        raise _Damaged(f"its length reads as {length:,} bytes, which is more than its block holds")
    ticks = high << 32 | low
    time_ns = ticks and ticks * _NS // ticks_a_second + offset * _NS
    return _Record(start + header, length, original, link, fcs_bytes, time_ns)
