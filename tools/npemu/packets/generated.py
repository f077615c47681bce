"""Generated traffic: UDP packets of given IP lengths, with random payloads. A seed fixes every byte."""

import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from random import Random

from npemu.packets.frames import ADDRESSES, HEADER_BYTES, IPV4, LONGEST, wire_bytes

SHORTEST_PACKET, LONGEST_PACKET = 20, LONGEST - HEADER_BYTES

_IP, _UDP = struct.Struct(">HHHHBBHII"), struct.Struct(">HHHH")
_UDP_PROTOCOL, _EXPERIMENTAL_PROTOCOL = 17, 253
_SOURCE_PORT, _DISCARD_PORT, _TTL = 49152, 9, 64
_MOST_WRAPPING = 128  # bytes that a wrapper may add


def benchmark_addresses(random: Random) -> tuple[int, int]:
    """From 198.18.0.0/16 to 198.19.0.0/16, which are set aside for testing routers."""
    return 0xC612_0000 | random.getrandbits(16), 0xC613_0000 | random.getrandbits(16)


@dataclass(frozen=True)
class Generated:
    """The frames are made afresh for each pass over them, so that none is kept."""

    count: int
    mix: tuple[tuple[int, int], ...]  # each IP length, and how often it comes
    seed: int
    addresses: Callable[[Random], tuple[int, int]] = benchmark_addresses
    new_wrapper: Callable[[], Callable[[bytes], bytes]] | None = None

    def __iter__(self) -> Iterator[bytes]:
        frames = islice(self._frames(), self.count)
        return map(self.new_wrapper(), frames) if self.new_wrapper else frames

    @property
    def most_wire_bytes(self) -> int:
        """A bound that takes no pass over the frames."""
        added = HEADER_BYTES + (_MOST_WRAPPING if self.new_wrapper else 0)
        rounds = -(-self.count // sum(times for _, times in self.mix))
        return sum(min(self.count, rounds * times) * wire_bytes(size + added) for size, times in self.mix)

    def _frames(self) -> Iterator[bytes]:
        """Each round of the mix is shuffled apart, so that even a short run has the mix's proportions."""
        random, number = Random(self.seed), 0
        sizes = [size for size, times in self.mix for _ in range(times)]
        while True:
            random.shuffle(sizes)
            for size in sizes:
                number += 1
                yield ADDRESSES + IPV4 + _packet(number, size, *self.addresses(random), random)


def _packet(number: int, size: int, source: int, destination: int, random: Random) -> bytes:
    """Its identification is its number. One that is too short for UDP has no second header."""
    room, identification = size - _IP.size, number & 0xFFFF
    udp = _UDP.pack(_SOURCE_PORT, _DISCARD_PORT, room, 0) if room >= _UDP.size else b""
    protocol = _UDP_PROTOCOL if udp else _EXPERIMENTAL_PROTOCOL
    # The ones'-complement sum of 16-bit words is their sum modulo 0xffff, however the words are grouped.
    checksum = -(0x4500 + size + identification + (_TTL << 8 | protocol) + source + destination) % 0xFFFF
    header = _IP.pack(0x4500, size, identification, 0, _TTL, protocol, checksum, source, destination)
    return header + udp + random.randbytes(room - len(udp))
