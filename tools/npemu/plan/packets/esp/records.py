"""The associations in SRAM, as microcode/packets/esp/associations.uc reads them."""

import struct
from collections.abc import Iterator, Mapping, Sequence
from ipaddress import IPv4Network

from npemu.emulator.job import Load
from npemu.plan.memory import AddressSpace
from npemu.plan.packets.esp.associations import LAST_SEQUENCE, Association, Gateway

_RECORD_WORDS = 16
_ALL_SEEN = 0xFFFF_FFFF
_KEYS_END = 1 << 32

Network = tuple[int, int]  # its length and its address


class Records:
    """A record for each association, and the table of ranges that finds it."""

    def __init__(self, gateway: Gateway, inbound: bool, space: AddressSpace) -> None:
        self._gateway, self._inbound = gateway, inbound
        self._address = {
            each.spi: space.take("associations", "sram", 4 * _RECORD_WORDS, turn, align=4)
            for turn, each in enumerate(gateway.associations)
        }
        self._next: dict[int, int] = {}  # by SPI
        spis = {(32, spi): address for spi, address in self._address.items()}
        ranges = _ranges(spis if inbound else self._chain())
        self._bits = (len(ranges) - 1).bit_length()
        self._ranges = ranges + ranges[-1:] * ((1 << self._bits) - len(ranges))
        self._ranges_at = space.take("associations", "sram", 8 * len(self._ranges), align=4)

    def defines(self) -> dict[str, int]:
        return {"RANGES": self._ranges_at, "RANGE_BITS": self._bits, "FIRST_RANGE": self._ranges[0][1]}

    def loads(self, keys: Sequence[Sequence[int]]) -> Iterator[Load]:
        """`keys` has, for each association, the words that say where its tables are."""
        yield Load("sram", self._ranges_at, b"".join(struct.pack(">II", *entry) for entry in self._ranges))
        for each, where in zip(self._gateway.associations, keys, strict=True):
            words = [*self._fields(each), *where]
            assert len(words) <= _RECORD_WORDS
            yield Load("sram", self._address[each.spi], struct.pack(f">{len(words)}I", *words))

    def _fields(self, each: Association) -> list[int]:
        window = [each.sequence, _ALL_SEEN, _ALL_SEEN]
        return [
            *_selector(each.source),
            *_selector(each.destination),
            self._next.get(each.spi, 0),
            *(each.spi, int(each.tunnel_source), int(each.tunnel_destination)),
            *(window if self._inbound else [LAST_SEQUENCE - each.sequence, 0, 0]),
            int.from_bytes(each.key[len(each.key) - self._gateway.suite.salt_bytes :]),
        ]

    def _chain(self) -> dict[Network, int]:
        """Links each destination's associations, and then those of the network round it. Gives the firsts."""
        firsts: dict[Network, int] = {}
        for network, group in reversed(self._gateway.by_destination.items()):
            following = _longest_match(firsts, network[1])
            for each in reversed(group):
                self._next[each.spi], following = following, self._address[each.spi]
            firsts[network] = following
        return firsts


def _selector(network: IPv4Network) -> tuple[int, int]:
    return int(network.network_address), int(network.netmask)


def _longest_match(records: Mapping[Network, int], key: int) -> int:
    networks = ((length, key >> 32 - length << 32 - length) for length in range(32, -1, -1))
    return next((records[network] for network in networks if network in records), 0)


def _ranges(records: Mapping[Network, int]) -> list[tuple[int, int]]:
    """Each key at which the answer may change, with the answer from there on."""
    bounds = {0, *(bound for length, start in records for bound in (start, start + (1 << 32 - length)))}
    return [(bound, _longest_match(records, bound)) for bound in sorted(bounds - {_KEYS_END})]
