"""Security associations: what one direction of one tunnel needs. A gateway has a suite, and one or more."""

from dataclasses import dataclass, field
from functools import cached_property
from ipaddress import IPv4Address, IPv4Network
from random import Random

from npemu.plan.packets.esp.suites import NAMES, Suite, suite_named
from npemu.plan.refusals import BadLength, BadValue, Conflict

MOST_ASSOCIATIONS = 4096
LAST_SEQUENCE = LAST_SPI = 0xFFFF_FFFF
ANY = IPv4Network("0.0.0.0/0")
DEFAULT_SPI = 0x1000


@dataclass(frozen=True, kw_only=True)
class Association:
    spi: int
    key: bytes = field(repr=False)  # an AEAD's ends in its salt
    mac_key: bytes = field(default=b"", repr=False)
    source: IPv4Network = ANY  # the selectors: which inner packets it is for
    destination: IPv4Network = ANY
    tunnel_source: IPv4Address = IPv4Address("192.0.2.1")
    tunnel_destination: IPv4Address = IPv4Address("198.51.100.1")
    sequence: int = 0  # the last number that has been used

    def covers(self, source: int, destination: int) -> bool:
        return _holds(self.source, source) and _holds(self.destination, destination)


def _holds(network: IPv4Network, address: int) -> bool:
    return address & int(network.netmask) == int(network.network_address)


@dataclass(frozen=True)
class Gateway:
    """One image serves all the associations, so they have one suite and one length of key."""

    suite: Suite
    associations: tuple[Association, ...] = field(repr=False)

    @property
    def title(self) -> str:
        return self.suite.title(len(self.associations[0].key))

    @cached_property
    def by_spi(self) -> dict[int, Association]:
        return {each.spi: each for each in self.associations}

    @cached_property
    def by_destination(self) -> dict[tuple[int, int], list[Association]]:
        """By a network's length and address, longest first. In each list the longest source is first."""
        groups: dict[tuple[int, int], list[Association]] = {}
        for each in sorted(self.associations, key=lambda a: (-a.destination.prefixlen, -a.source.prefixlen)):
            network = each.destination
            groups.setdefault((network.prefixlen, int(network.network_address)), []).append(each)
        return groups

    @cached_property
    def _lengths(self) -> list[int]:
        return list(dict.fromkeys(length for length, _ in self.by_destination))

    def choose(self, source: int, destination: int) -> Association | None:
        """The one for an outbound packet: by longest destination, then longest source, then first given."""
        for length in self._lengths:
            for each in self.by_destination.get((length, destination >> 32 - length << 32 - length), ()):
                if each.covers(source, destination):
                    return each
        return None

    def addresses(self, random: Random) -> tuple[int, int]:
        """A source and a destination for a generated packet. Each association is as likely as any other."""
        each = random.choice(self.associations)
        return _host_in(each.source, random), _host_in(each.destination, random)


def _host_in(network: IPv4Network, random: Random) -> int:
    network = IPv4Network("10.0.0.0/8") if network == ANY else network
    return int(network.network_address) + random.randrange(network.num_addresses)


def asked_suite(name: str | None) -> Suite:
    if suite := suite_named(NAMES[0] if name is None else name):
        return suite
    advice = "Either cipher in CBC goes with any of the three hashes, and aes-256-gcm sets a key's size."
    raise BadValue("suite", name, f"one of {', '.join(NAMES)}", advice=advice)


def one_association(
    suite: Suite,
    spi: int | None = None,
    key: bytes | None = None,
    mac_key: bytes | None = None,
    seed: int = 0,
) -> Gateway:
    """A gateway that takes every packet. The seed chooses the keys that are not given."""
    if spi is not None and not 1 <= spi <= LAST_SPI:
        raise BadValue("spi", spi, f"1 to {LAST_SPI:#x}")
    if key is not None and len(key) not in suite.key_sizes:
        raise BadLength("--key", len(key), suite.key_rule)
    if mac_key is not None and not suite.mac:
        raise Conflict(
            "mac_key", f"--mac-key does not apply to {suite.name}, whose one key also authenticates"
        )
    if key is None:
        key = Random(f"key {seed}").randbytes(suite.key_sizes[0])
    if mac_key is None:
        mac_key = Random(f"mac key {seed}").randbytes(suite.mac_key_bytes)
    return Gateway(suite, (Association(spi=spi or DEFAULT_SPI, key=key, mac_key=mac_key),))
