"""A routing table: what it says about an address, and a made-up one of realistic size."""

from collections.abc import Mapping
from functools import cache, cached_property
from random import Random

ADDRESS_BITS = 32
PORTS = 256  # a TBUF control word has 8 bits for one

# About as many prefixes of each length as a backbone router had in the chip's day: over half are /24.
_LENGTHS = {
    8: 20,
    9: 4,
    10: 8,
    11: 16,
    12: 60,
    13: 100,
    14: 260,
    15: 500,
    16: 7_500,
    17: 1_700,
    18: 3_000,
    19: 8_700,
    20: 8_800,
    21: 6_300,
    22: 8_600,
    23: 10_800,
    24: 70_000,
    25: 400,
    26: 500,
    27: 300,
    28: 200,
    29: 150,
    30: 250,
    32: 150,
}
_BLOCKS = 14_000  # the /16s in which the longer prefixes cluster
_GENERATED_PORTS = 16


class Routes:
    """`ports[length][prefix]` is a route's port, or None if it discards. A prefix is its leading bits."""

    def __init__(self, ports: Mapping[int, Mapping[int, int | None]]) -> None:
        self.ports = {length: ports[length] for length in sorted(ports, reverse=True)}

    def __len__(self) -> int:
        return sum(map(len, self.ports.values()))

    def port_for(self, address: int) -> int | None:
        """By trying each length, longest first. The chip's trie has no part in this."""
        for length, ports in self.ports.items():
            if (prefix := address >> ADDRESS_BITS - length) in ports:
                return ports[prefix]
        return None

    def destination(self, random: Random) -> int:
        """An address in one of the routes that have a port. Each route is as likely as any other."""
        length, prefixes = random.choices(self._usable, [len(each) for _, each in self._usable])[0]
        host_bits = ADDRESS_BITS - length
        return random.choice(prefixes) << host_bits | random.getrandbits(host_bits)

    @cached_property
    def _usable(self) -> list[tuple[int, list[int]]]:
        return [
            (length, [prefix for prefix, port in ports.items() if port is not None])
            for length, ports in self.ports.items()
        ]


@cache
def generated_routes() -> Routes:
    """Always the same table. It has a default route, so that a capture's packets have one too."""
    import numpy as np

    random = Random(0)

    def draw(count: int, below: int) -> "np.typing.NDArray[np.int64]":
        return np.frombuffer(random.randbytes(4 * count), "<u4").astype(np.int64) % below

    # Unicast addresses run from 1.0.0.0 to 223.255.255.255, but for the loopback network.
    unicast = np.r_[1 << 8 : 127 << 8, 128 << 8 : 224 << 8]
    blocks = unicast[draw(_BLOCKS, len(unicast))]
    ports: dict[int, Mapping[int, int | None]] = {0: {0: 0}}
    for length, count in _LENGTHS.items():
        among = blocks if length > 16 else unicast
        addresses = among[draw(count, len(among))] << 16 | draw(count, 1 << 16)
        prefixes = addresses >> ADDRESS_BITS - length
        ports[length] = dict(zip(prefixes.tolist(), draw(count, _GENERATED_PORTS).tolist(), strict=True))
    return Routes(ports)
