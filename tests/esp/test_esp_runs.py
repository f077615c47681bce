"""`npemu run esp`, from its options to its result."""

import json

import pytest

import npemu
from npemu.errors import UsageError

KEYS = ["01" * 20, "fe" * 20, "5a" * 20]


@pytest.mark.parametrize("many", [False, True])
def test_tuned_aes_with_sha1_carries_two_gigabits_of_imix(tmp_path, many):
    """A plain rate of 2,000 Mbit/s is 2,244 on the wire, and 2,614 with ESP's headers."""
    (sa := tmp_path / "sa.txt").write_text(
        "".join(f"{n} {n:032x} {n:040x} 10.{n}.0.0/16\n" for n in range(1, 51))
    )
    options = {"sa": sa, "decrypt": True, "rate": 2680} if many else {"rate": 2300}
    result = npemu.run("esp", kernel="tuned", bytes="imix", packets=1500, strict=True, **options)
    assert result.verified and result.packets.kept_up
    assert (result.packets.sent, result.packets.reordered) == (1500, 0)
    assert result.throughput_mbps > 2000


def test_a_capture_comes_back_through_the_far_gateway(tmp_path):
    from scapy.layers.inet import IP
    from scapy.utils import rdpcap

    (sa := tmp_path / "sa.txt").write_text(
        "".join(f"{n + 1} {key} 10.{n}.0.0/16\n" for n, key in enumerate(KEYS))
    )
    tunnel, back, direct = (tmp_path / name for name in ("tunnel.pcap", "back.pcap", "direct.pcap"))
    gateway = {"suite": "aes-gcm", "sa": sa, "kernel": "tuned", "mes": 5, "rate": 50, "strict": True}
    traffic = {"bytes": "40x2+333x1", "packets": 30}
    runs = [
        npemu.run("esp", **gateway, **traffic, tx=tunnel),
        npemu.run("esp", **gateway, decrypt=True, rx=tunnel, tx=back),
        npemu.run("esp", **gateway, **traffic, decrypt=True, tx=direct),  # the host is the first gateway
    ]
    assert [(each.verified, each.packets.sent, each.bytes) for each in runs] == [(True, 30, 4130)] * 3
    packets = [bytes(each) for each in rdpcap(str(back))]
    assert packets == [bytes(each) for each in rdpcap(str(direct))]
    assert {IP(each[14:]).dst[:5] for each in packets} == {"10.0.", "10.1.", "10.2."}
    assert not any(key in json.dumps(runs[0].workload) for key in KEYS)
    assert npemu.run(**runs[2].workload).packets.sha256 == runs[2].packets.sha256

    sa.write_text(sa.read_text().replace(KEYS[1], KEYS[0]))
    dropped = npemu.run("esp", **gateway, decrypt=True, rx=tunnel).packets.dropped
    assert dropped == {"bad-icv": sum(IP(each[14:]).dst.startswith("10.1.") for each in packets)}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"suite": "3des-gcm"}, "--suite must be one of aes-cbc"),
        ({"suite": "aes-gcm", "key": "00" * 16}, "takes 20, 28 or 36, of which the last 4 are the salt"),
        ({"suite": "aes-256-cbc+hmac-md5", "key": "00" * 16}, "--key has 16 bytes, but .* takes 32"),
        ({"suite": "aes-gcm", "mac_key": "00"}, "--mac-key does not apply to aes-gcm"),
        ({"sa": "sa.txt", "spi": 7}, "--spi is for a gateway with one association"),
        ({"kernel": "offload"}, "needs a crypto unit"),
        ({"kernel": "offload", "machine": "ixp2850", "suite": "aes-gcm"}, "but not aes-gcm"),
        ({"mes": 3}, "--mes must be 4 to 16"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(UsageError, match=message):
        npemu.run("esp", **options)
