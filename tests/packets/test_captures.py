"""Reading captures as people make them, generating traffic, and the times of frames on the wire."""

import gzip
import struct
from collections import Counter

import pytest
from packet_help import ETHERNET, block, frame, interface, ip, packet, pcap, saved, section
from scapy.layers.inet import IP

from npemu.errors import UsageError
from npemu.packets.capture import read_capture
from npemu.packets.generated import Generated
from npemu.packets.offered import Offered
from npemu.values import mbps, size_mix

HEADERS = {
    1: ETHERNET + b"\x08\x00",
    101: b"",
    228: b"",
    113: bytes(14) + b"\x08\x00",
    276: b"\x08\x00" + bytes(18),
    0: b"\x02\0\0\0",
    108: b"\0\0\0\x02",
    9: b"\x21",
    50: b"\xff\x03\x00\x21",
    104: b"\x0f\x00\x08\x00",
}
TWO = [frame(1), frame(2)]
PCAPNG = section() + interface(1) + packet(0, 1, TWO[0]) + packet(0, 2, TWO[1])


@pytest.mark.parametrize("link", HEADERS)
def test_every_link_gives_the_same_ethernet_frame(tmp_path, link):
    assert list(read_capture(saved(tmp_path, pcap([HEADERS[link] + ip()], link)))) == [frame()]


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("nano", [False, True])
def test_either_byte_order_and_unit_of_time(tmp_path, order, nano):
    start = 1_700_000_000 * (10**9 if nano else 10**6) - 1
    capture = read_capture(saved(tmp_path, pcap(TWO, 1, order, nano, [start, start + 7]), "named.pcapng"))
    assert (list(capture), list(capture.times_ns)) == (TWO, [0, 7 if nano else 7000])


def test_each_pcapng_interface_has_its_own_link_and_unit_of_time(tmp_path):
    second = 1_700_000_000
    data = section() + interface(1) + interface(101, digits=9) + interface(189)
    data += (
        packet(0, second * 10**6, frame(1)) + block(0xBAD, b"custom") + packet(1, second * 10**9 + 3, ip(2))
    )
    data += block(3, struct.pack("<I", 60) + frame(3)) + packet(2, second * 10**6 + 1, b"usb")
    data += section(">") + interface(113, digits=3, order=">")
    data += packet(0, second * 1000 + 2, HEADERS[113] + ip(4), ">")
    capture = read_capture(saved(tmp_path, data))
    assert list(capture) == [frame(1), frame(2), frame(3), ETHERNET + b"\x88\xb5usb", frame(4)]
    assert list(capture.times_ns) == [0, 3, 3, 1000, 2_000_000]


def test_names_and_comments_need_not_be_utf8(tmp_path):
    text = struct.pack("<HH4s4x", 1, 4, "réseau".encode("latin-1"))
    data = section() + block(1, struct.pack("<HHI", 1, 0, 0) + text)
    data += block(6, struct.pack("<5I", 0, 0, 0, 60, 60) + frame() + text)
    assert list(read_capture(saved(tmp_path, data))) == [frame()]


def test_time_never_goes_back(tmp_path):
    hour = 3600 * 10**6
    times = [0, 2 * hour, 2 * hour + 10, 2 * hour + 4, 2 * hour + 12, 0, hour, hour + 5]
    capture = read_capture(saved(tmp_path, pcap([frame()] * 8, times=times)))
    assert [each // 1000 for each in capture.times_ns] == [0, 0, 10, 10, 12, 12, 12, 17]


def test_cut_empty_and_huge_frames_and_a_declared_fcs(tmp_path):
    capture = read_capture(saved(tmp_path, pcap([frame()[:40], b"", bytes(70_000)], lengths=[60, 0, 70_000])))
    assert ([len(each) for each in capture], sum(capture.cut)) == ([40, 14, 65_535], 1)
    assert list(read_capture(saved(tmp_path, pcap([frame() + b"FCS!"], link=0x2400_0001)))) == [frame()]


@pytest.mark.parametrize("whole", [pcap(TWO), PCAPNG], ids=["pcap", "pcapng"])
def test_a_file_cut_anywhere_in_its_second_frame_names_that_frame(tmp_path, whole):
    for lost in range(1, 76 if whole != PCAPNG else 92):
        path = saved(tmp_path, whole[:-lost])
        with pytest.raises(UsageError, match="damaged at frame 2"):
            read_capture(path)
    assert list(read_capture(path, most=1)) == TWO[:1]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "it is empty"),
        (b"10.0.0.0/8 1\n", "neither pcap nor pcapng"),
        (gzip.compress(pcap(TWO), mtime=0), "gunzip it"),
        (pcap(TWO)[:10], "inside its own header"),
        (pcap(TWO, link=105), "link type 105"),
        (pcap(TWO) + b"\xff" * 16, "frame 3: its length reads as"),
        (PCAPNG + packet(5, 3, frame()), "frame 3: it is from interface 5"),
        (PCAPNG[:-4] + b"\1\0\0\0", "frame 2: the block at byte 140 is malformed"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_fault(tmp_path, data, message):
    with pytest.raises(UsageError, match=message):
        read_capture(saved(tmp_path, data))


def test_generated_packets_are_sound_and_in_the_mixs_proportions():
    source = Generated(26, size_mix("40x7+576x4+1500x1+20x1"), seed=1)
    packets = [IP(each[14:]) for each in source]
    assert Counter(each.len for each in packets) == {40: 14, 576: 8, 1500: 2, 20: 2}
    for each in packets:
        summed = each.copy()
        del summed.chksum
        assert (bytes(summed), len(each)) == (bytes(each), each.len)
    assert list(source) == list(source) != list(Generated(26, source.mix, seed=2))


def test_frames_are_spaced_by_their_time_on_the_wire(tmp_path):
    """A shortest frame takes 84 bytes of the line: 67.2 ns at 10 Gbit/s."""
    times = [each.time_ps for each in Offered(Generated(3, ((40, 1),), 0), 10_000, start_ps=5)]
    assert times == [67_205, 134_405, 201_605]
    capture = read_capture(saved(tmp_path, pcap([frame()] * 4, nano=True, times=[100, 101, 1100, 1100])))
    times = [each.time_ps for each in Offered(capture, 10_000, 0, captured=True)]
    assert times == [67_200, 134_400, 1_067_200, 1_134_400]


@pytest.mark.parametrize("text", ["2500", "2.5G", "2.5 Gbit/s", "2_500", "2.5e3", "2500Mbps", 2500.0])
def test_a_rate_may_have_a_unit(text):
    assert repr(mbps(text)) == "2500"
