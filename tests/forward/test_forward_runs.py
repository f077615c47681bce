"""`npemu run forward`, as a user sees it."""

import json

from scapy.layers.inet import IP
from scapy.layers.l2 import Ether
from scapy.utils import rdpcap, wrpcap

import npemu
from npemu.cli.app import execute


def test_ten_gigabits_of_the_shortest_frames_without_loss():
    """The chip and the MAC hold under 1,000 of them, and the queue must not grow either."""
    result = npemu.run("forward", bytes=46, rate=10_000, packets=4_000, strict=True)
    packets = result.packets
    assert result.verified and packets.kept_up and (packets.sent, packets.reordered) == (4_000, 0)
    assert round(packets.mpps, 2) == 14.88
    assert packets.latency_ns.max < 3_000


def test_a_capture_follows_a_file_of_routes(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    link = Ether(src="02:00:00:00:00:01", dst="02:00:00:00:00:02")
    wrpcap("in.pcap", [link / IP(src="192.0.2.1", dst=f"10.{n}.0.1", ttl=9) for n in (0, 1, 2)])
    (routes := tmp_path / "routes.txt").write_text("10.0.0.0/8 1\n10.1.0.0/16 drop\n")
    command = ["run", "forward", "--rx", "in.pcap", "--routes", "routes.txt"]
    assert execute([*command, "--tx", "out.pcap", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["packets"]["dropped"] == {"no-route": 1}
    assert [(each[IP].dst, each[IP].ttl) for each in rdpcap("out.pcap")] == [("10.0.0.1", 8), ("10.2.0.1", 8)]
    assert execute([*command, "--tx", "routes.txt"]) == 2
    assert routes.read_text().startswith("10.0.0.0/8")
