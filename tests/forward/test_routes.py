"""Routing tables: their files, the generated one, and the trie."""

import ipaddress
from random import Random

import pytest

from npemu.errors import UsageError
from npemu.plan.packets.routes import generated_routes
from npemu.plan.packets.routes_file import read_routes
from npemu.plan.packets.trie import trie_of

TABLE = {24: {0x0A0102: 2}, 8: {10: 1}, 0: {0: 0}}
PLAIN = "0.0.0.0/0 0\n10.0.0.0/8 1\n10.1.2.0/24 2\n"


@pytest.fixture
def read(tmp_path):
    def read(text):
        (path := tmp_path / "routes.txt").write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_routes(path)

    return read


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        PLAIN.replace("\n", "\r\n").encode("utf-16"),
        "\ufeff# mine\n\n10.1.2.0/24\t2  # the lab\n  10.0.0.0/8 -> 1\nDEFAULT",
        'Our routes\nPrefix,Port\n"0.0.0.0/0","0"\n10.0.0.0/8,1.0\n,\n10.1.2.0/24;2',
        "port,prefix\n0,0.0.0.0/0\n10.0.0.0/8: 1\n10.1.2.0/24 port=2",
        "network length port\n0.0.0.0 0 0\n10.0.0.0 8 1\n10.1.2.0 24 2",
        "0.0.0.0/0 192.0.2.1\n10.0.0.0/8 192.0.2.9\n10.1.2.0/24 lab\n10.0.0.0/8 192.0.2.9",
        "0.0.0.0/0 192.0.2.7 0\n10.1.2.0/24 192.0.2.7 2\n10.0.0.0/255.0.0.0 port 1",
        "! Cisco\nip route 0.0.0.0 0.0.0.0 192.0.2.1\nip route 10.0.0.0 255.0.0.0 Gi0/1\n"
        "ip route 10.1.2.0 255.255.255.0 Gi0/2",
        "default via 192.0.2.1 dev eth0 proto dhcp metric 100\ndefault via 192.0.2.2 dev wlan0 metric 600\n"
        "10.0.0.0/8 via 192.0.2.3 dev eth0\n10.1.2.0/24 dev eth1 proto kernel scope link src 10.1.2.7",
    ],
)
def test_a_table_as_people_write_it(read, text):
    assert read(text).ports == TABLE


def test_a_host_needs_no_length_and_a_route_may_discard(read):
    routes = read("10.0.0.0/8 1\n10.0.0.7 2\nblackhole 10.1.0.0/16\n10.2.0.0/16 drop")
    assert [
        routes.port_for(each) for each in (0x0A000007, 0x0A000008, 0x0A010000, 0x0A02FFFF, 0x0B000000)
    ] == [*(2, 1, None, None, None)]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("10.0.0.256/32 1", "not an IPv4 address"),
        ("10.0.0/24 1", "not an IPv4 address"),
        ("2001:db8::/32 1", "only IPv4"),
        ("10.0.0.0/33 1", "must be 0 to 32"),
        ("10.0.0.0/ 1", "must be 0 to 32"),
        ("10.0.0.0 1", "has no length"),
        ("10.0.0.0 255.0.255.0 1", "not a netmask"),
        ("10.1.2.3/8 1", "its network is 10.0.0.0/8"),
        ("10.0.0.0/8 256", "must be 0 to 255"),
        ("10.0.0.0/8 -1", "must be 0 to 255"),
        ("10.0.0.0/8 11.0.0.0/8", "a line of its own"),
    ],
)
@pytest.mark.parametrize("before", ["# the first route", "1.0.0.0/8 1"])
def test_an_error_names_its_line(read, before, line, message):
    with pytest.raises(UsageError, match=f"routes.txt:2: .*{message}"):
        read(f"{before}\n{line}\n2.0.0.0/8 1\n")


def test_errors_of_the_whole_table(read):
    with pytest.raises(UsageError, match=r":4: line 2 sends 10.0.0.0/8 somewhere else"):
        read(f"{PLAIN}10.0.0.0/8 7")
    with pytest.raises(UsageError, match="has no routes"):
        read("# nothing yet\n")
    with pytest.raises(UsageError, match=":257: no port is left"):
        read("\n".join(f"10.0.{n // 256}.{n % 256}/32 hop{n}" for n in range(300)))


def walk(trie, address):
    entry = int.from_bytes(trie[4 * (address >> 16) :][:4])
    for shift in (12, 8, 4, 0):
        if 0 < entry < 1 << 31:
            entry = int.from_bytes(trie[entry + 4 * (address >> shift & 15) :][:4])
    return entry & 0xFF if entry else None


def test_the_model_and_the_trie_agree_with_ipaddress_at_every_edge(read):
    random = Random(1)
    nested = (random.getrandbits(32) & 0x8101_1353 for _ in range(150))
    networks = {ipaddress.ip_network((each, random.randint(1, 32)), strict=False) for each in nested}
    ports = {each: random.choice([None, *range(0, 256, 15)]) for each in sorted(networks)}
    routes = read("\n".join(f"{each} {'drop' if port is None else port}" for each, port in ports.items()))
    trie = memoryview(trie_of(routes))
    edges = {int(each[end]) + step for each in networks for end in (0, -1) for step in (-1, 0, 1)}
    for address in edges - {-1, 1 << 32}:
        matches = [each for each in networks if ipaddress.ip_address(address) in each]
        expected = ports[max(matches, key=lambda each: each.prefixlen)] if matches else None
        assert (routes.port_for(address), walk(trie, address)) == (expected, expected)


def test_the_generated_table_is_a_backbones():
    routes = generated_routes()
    assert len(routes) > 120_000
    assert 0.5 < len(routes.ports[24]) / len(routes) < 0.6
    random, trie = Random(2), memoryview(trie_of(routes))
    ports = [(routes.port_for(each), walk(trie, each)) for each in map(routes.destination, [random] * 500)]
    assert set(ports) == {(port, port) for port in range(16)}
