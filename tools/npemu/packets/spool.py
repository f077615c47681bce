"""`--tx`: the frames sent, as a capture. It waits in a temporary file until the run has passed its check."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from typing import IO

from npemu.errors import UsageError
from npemu.packets.links import ETHERNET

_SNAP_LENGTH = 262_144
_CHUNK_BYTES = 1 << 20

Write = Callable[[int, int, bytes], None]  # takes a time in nanoseconds, a port and a frame


class Spool:
    def __init__(self, path: str) -> None:
        self.path = path

    def begin(self) -> None:
        """Start a new capture, in place of any earlier one."""
        with self._explained():
            self._file = tempfile.TemporaryFile()  # noqa: SIM115 - `contents` closes it
            self._write = (_pcapng if self.path.lower().endswith(".pcapng") else _pcap)(self._file)

    def write(self, time_ns: int, port: int, frame: bytes) -> None:
        with self._explained():
            self._write(time_ns, port, frame)

    def contents(self) -> Iterator[bytes]:
        with self._file as file:
            file.seek(0)
            while chunk := file.read(_CHUNK_BYTES):
                yield chunk

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            where = "in the folder for temporary files, which TMPDIR names"
            raise UsageError(f"cannot keep the frames for {self.path} {where}: {error.strerror}") from None


def _pcap(file: IO[bytes]) -> Write:
    from dpkt import pcap

    writer = pcap.Writer(file, _SNAP_LENGTH, ETHERNET, nano=True)
    return lambda time_ns, _, frame: writer.writepkt_time(frame[:_SNAP_LENGTH], Decimal(time_ns).scaleb(-9))


def _pcapng(file: IO[bytes]) -> Write:
    """Interface n is port n."""
    from pcapng import FileWriter, blocks

    section = blocks.SectionHeader(options={"shb_userappl": "npemu"})
    writer = FileWriter(file, section)

    def describe_up_to(port: int) -> None:
        for number in range(len(section.interfaces), port + 1):
            options = {"if_name": f"port {number}", "if_tsresol": bytes([9])}
            writer.write_block(
                section.new_member(blocks.InterfaceDescription, link_type=ETHERNET, options=options)
            )

    def write(time_ns: int, port: int, frame: bytes) -> None:
        describe_up_to(port)
        fields = dict(zip(("timestamp_high", "timestamp_low"), divmod(time_ns, 1 << 32), strict=True))
        fields |= {"interface_id": port, "packet_len": len(frame)}
        writer.write_block(
            section.new_member(blocks.EnhancedPacket, packet_data=frame[:_SNAP_LENGTH], **fields)
        )

    describe_up_to(0)
    return write
