"""The gateway on the chip, against scapy and the RFCs' packets. `carry` also holds each run to the model."""

import hmac
from dataclasses import replace
from ipaddress import IPv4Address, IPv4Network
from random import Random

import pytest
from esp_rig import LINK, carry, framed, hop, ip, peer, with_checksum

from npemu.machine import load_machine
from npemu.plan.packets.esp import Gateway, asked_suite, one_association
from npemu.plan.packets.esp.model import padded, seal

SHA1 = one_association(asked_suite("aes-cbc+hmac-sha1"))
GCM = one_association(asked_suite("aes-gcm"))


def several(suite, *changes):
    """A gateway with an association for each dict of changes, under keys of its own."""
    suite = asked_suite(suite)
    own = [one_association(suite, 0x100 + 7 * n, seed=n).associations[0] for n in range(len(changes))]
    return Gateway(suite, tuple(replace(each, **change) for each, change in zip(own, changes, strict=True)))


def between(source, destination):
    return {"source": IPv4Network(source), "destination": IPv4Network(destination)}


def tunnelled(gateway, sequence, text, association=0, **outer):
    return framed(
        ip(seal(gateway.suite, gateway.associations[association], sequence, text), protocol=50, **outer)
    )


def good(gateway, sequence, size=28):
    """Its inner packet ends in its sequence number."""
    return tunnelled(gateway, sequence, padded(gateway.suite, ip(sequence.to_bytes(size - 20))))


def flipped(frame, at):
    changed = bytearray(frame)
    changed[at] ^= 1
    return bytes(changed)


@pytest.mark.parametrize(
    ("suite", "options"),
    [
        ("aes-cbc+hmac-sha1", {"kernel": "classic", "tables": "K=scratch+PADS=dram"}),
        ("aes-192-cbc+hmac-sha256", {}),
        ("3des-cbc+hmac-sha1", {"kernel": "offload", "machine": load_machine("ixp2850")}),
        ("aes-256-cbc+hmac-sha1", {"kernel": "offload", "machine": load_machine("ixp2850")}),
        ("3des-cbc+hmac-md5", {"kernel": "classic", "opt": "none", "threads": 3}),
        ("aes-256-gcm", {}),
        ("chacha20-poly1305", {}),
    ],
)
def test_scapy_is_a_peer_in_both_directions(suite, options):
    from scapy.layers.inet import IP

    gateway = several(suite, *(between("0.0.0.0/0", f"10.{n}.0.0/16") for n in range(2)))
    peers = [peer(gateway, each) for each in gateway.associations]
    sizes = [*range(20, 36), 46, 94, 199]  # every length of padding, and of the hash's
    packets = [ip(size, destination=f"10.{n % 2}.0.1") for n, size in enumerate(sizes)]

    sent, drops = carry(gateway, [framed(each, tags=n % 3) for n, each in enumerate(packets)], **options)
    assert (len(sent), drops) == (len(packets), {})
    for n, (packet, frame) in enumerate(zip(packets, sent, strict=True)):
        assert bytes(peers[n % 2].decrypt(IP(frame[14:]))) == hop(packet)
        iv = frame[42 : 42 + gateway.suite.iv_bytes]
        assert bytes(peers[n % 2].encrypt(IP(hop(packet)), seq_num=n // 2 + 1, iv=iv))[20:] == frame[34:]

    random = Random(1)
    ivs = (random.randbytes(gateway.suite.iv_bytes) for _ in packets)
    sealed = [bytes(peers[n % 2].encrypt(IP(each), iv=next(ivs))) for n, each in enumerate(packets)]
    forged = [flipped(sealed[-1], at) for at in (27, 28, 60, -gateway.suite.icv_bytes, -5, -1)]
    frames = [framed(each, tags=n % 3) for n, each in enumerate(forged + sealed + sealed[:1])]
    sent, drops = carry(gateway, frames, decrypt=True, **options)
    assert sent == [framed(hop(each)) for each in packets]
    assert drops == {"bad-icv": len(forged), "replayed": 1}


def test_the_packets_of_rfc_3602():
    """Cases 7 and 8 have no ICV, so each gets one from Python's own HMAC."""
    inners = [
        bytes.fromhex("45000054 09040000 4001f988 c0a87b03 c0a87bc8 08009f76 a90a0100 b49c083d 02a20400")
        + bytes(range(0x08, 0x38)),
        bytes.fromhex("45000044 090c0000 4001f990 c0a87b03 c0a87bc8 0800d63c aa0a0200 c69c083d a3de0300")
        + b"\xff" * 32,
    ]
    covered = [
        bytes.fromhex(
            "00008765 00000002 f4e76524 4f6407ad f13dc138 0f673f37 773b5241 a4c44922 5e4f3ce5 ed611b0c "
            "237ca96c f74a9301 3c1b0ea1 a0cf70f8 e4ecaec7 8ac53aad 7a0f022b 859243c6 47752e94 a859352b "
            "8a4d4d2d ecd136e5 c177f132 ad3fbfb2 201ac990 4c74ee0a 109e0ca1 e4dfe9d5 a100b842 f1c22f0d"
        ),
        bytes.fromhex(
            "00008765 00000005 85d47224 b5f3dd5d 2101d4ea 8dffab22 15b92683 819596a8 047232cc 00f7048f "
            "e45318e1 1f8a0f62 ede3c3fc 61203bb5 0f980a08 c9843fd3 a1b06d5c 07ff9639 b7eb7dfb 3512e5de "
            "435e7207 ed971ef3 d2726d9b 5ef6affc 6d17a0de cbb13892"
        ),
    ]
    gateway = one_association(SHA1.suite, 0x8765, bytes.fromhex("0123456789abcdef" * 2), b"\x0b" * 20)
    packets = [each + hmac.digest(b"\x0b" * 20, each, "sha1")[:12] for each in covered]
    for inner, esp in zip(inners, packets, strict=True):
        assert (
            seal(gateway.suite, gateway.associations[0], esp[7], padded(gateway.suite, inner), esp[8:24])
            == esp
        )
    sent, _ = carry(gateway, [framed(ip(each, protocol=50)) for each in packets], decrypt=True)
    assert sent == [framed(hop(each)) for each in inners]


def test_the_packet_of_rfc_7634():
    inner = bytes.fromhex("45000054 a6f20000 4001e778 c6336405 c0000205 08005b7a 3a080000 553bec10 00073627")
    inner += bytes(range(0x08, 0x38))
    gateway = one_association(asked_suite("chacha20-poly1305"), 0x01020304, bytes(range(0x80, 0xA4)))
    esp = seal(
        gateway.suite, gateway.associations[0], 5, padded(gateway.suite, inner), bytes(range(0x10, 0x18))
    )
    assert esp[16:32].hex() == "24039428b97f417e3c13753a4f05087b"
    assert esp[-16:].hex() == "76aaa8266b7fb0f7b11b369907e1ad43"
    assert carry(gateway, [framed(ip(esp, protocol=50))], decrypt=True)[0] == [framed(hop(inner))]


def test_outbound_headers_choice_of_association_and_drops():
    gateway = several(
        "aes-gcm",
        between("0.0.0.0/0", "10.0.0.0/8"),
        between("172.16.0.0/12", "10.1.0.0/16"),
        between("172.16.5.0/24", "10.1.0.0/16") | {"tunnel_destination": IPv4Address("203.0.113.9")},
        between("0.0.0.0/0", "255.255.255.255/32") | {"sequence": 0xFFFF_FFFD},
    )
    frames = [
        framed(ip(40, "172.16.5.1", "10.1.2.3", tos=0xBB, options=b"\x01\x01\x01\x00")),
        framed(ip(40, "172.17.0.1", "10.1.2.3")),
        framed(ip(40, "192.168.0.1", "10.1.2.3")),  # no source matches, so the wider destination has it
        framed(ip(40, destination="11.0.0.0")),
        framed(ip(40, ttl=1)),
        flipped(framed(ip(40)), 24),
        framed(ip(400))[:200],
        LINK[:12] + b"\x86\xdd" + bytes(60),
        framed(ip(15_700)),
        framed(ip(40, destination="10.255.255.255")) + b"trailing bytes",
        *[framed(ip(40, destination="255.255.255.255"))] * 4,
    ]
    sent, drops = carry(gateway, frames)
    numbers = [(int.from_bytes(each[34:38]), int.from_bytes(each[38:42])) for each in sent]
    assert numbers == [
        (0x10E, 1),
        (0x107, 1),
        (0x100, 1),
        (0x100, 2),
        (0x115, 0xFFFF_FFFE),
        (0x115, 0xFFFF_FFFF),
    ]
    assert sent[0][:34] == LINK + with_checksum(bytes.fromhex("45b80060 00010000 40320000 c0000201 cb007109"))
    assert len({each[42:50] for each in sent}) == len(sent)
    once = ("no-association", "ttl-expired", "bad-checksum", "truncated", "not-ipv4", "too-long")
    assert drops == dict.fromkeys(once, 1) | {"sequence-exhausted": 2}


def test_a_cbc_iv_depends_on_the_key_and_never_repeats():
    other = one_association(SHA1.suite, seed=1)
    ivs = [frame[42:58] for gateway in (SHA1, other) for frame in carry(gateway, [framed(ip(40))] * 3)[0]]
    assert len({iv[at : at + 4] for iv in ivs for at in range(0, 16, 4)}) == 24


def delivered(sent):
    return [int.from_bytes(frame[-4:]) for frame in sent]


def test_the_window():
    forged = flipped(good(GCM, 1000), -1)
    taken = [3, 1, 34, 2, 66, 4, 35, 67, 130, 68, 99, 98, 0xFFFF_FFFF, 0xFFFF_FFC0]
    frames = [
        good(GCM, 0),  # replayed
        *(good(GCM, n) for n in (3, 1, 34, 2, 66)),
        forged,  # if it moved the window, the rest would be too old
        *(good(GCM, n) for n in (3, 34, 66)),  # replayed: at the window's edge, at its middle, and on top
        good(GCM, 2),  # too old, by one
        *(good(GCM, n) for n in taken[5:]),
        *(good(GCM, n) for n in (0, 1, 0xFFFF_FFBF)),  # too old: the numbers do not wrap
    ]
    sent, drops = carry(GCM, frames, decrypt=True)
    assert delivered(sent) == taken
    assert drops == {"replayed": 4, "too-old": 4, "bad-icv": 1}


def test_threads_that_overtake_lose_nothing_and_deliver_nothing_twice():
    """Over a window of short packets finish while one thread works on a long one. Each comes twice."""
    frames = [good(GCM, 1, 9000), *(good(GCM, n) for n in range(2, 90) for _ in range(2))]
    sent, drops = carry(GCM, frames, decrypt=True, mes=16, gap_ns=80)
    assert (delivered(sent), drops) == (list(range(1, 90)), {"replayed": 88})


def test_each_malformed_packet_has_its_reason():
    gateway = several("aes-gcm", between("10.0.0.0/24", "10.1.0.0/16"), {}, {"sequence": 500})
    inner, whole = ip(30), good(gateway, 99)
    longest = bytes([*range(1, 256), 255, 4])
    with_options = ip(30, options=b"\x01\x01\x01\x00")
    texts = [
        (None, ip(31) + longest),
        (None, inner + bytes(8) + b"\x00\x04"),  # filler after the inner packet, to hide its length
        (None, with_options + b"\x00\x04"),
        *(("bad-padding", flipped(ip(31) + longest, at)) for at in (31, 100, -3)),
        ("bad-padding", ip(29) + b"\x02\x01\x04"),
        ("bad-padding", b"\x02\x03\x03\x04"),  # longer than the text
        ("dummy", inner + b"\x00\x3b"),
        ("bad-next-header", inner + b"\x00\x29"),
        ("bad-inner-header", b"\x01\x02\x02\x04"),
        ("bad-inner-header", flipped(with_options, 21) + b"\x00\x04"),
        ("bad-inner-header", ip(34)[:30] + b"\x01\x02\x03\x04\x04\x04"),  # its length takes in the padding
        ("wrong-selector", ip(30, source="10.0.1.0") + b"\x00\x04"),
        ("wrong-selector", ip(30, destination="10.0.255.255") + b"\x00\x04"),
        ("ttl-expired", ip(30, ttl=1) + b"\x00\x04"),
    ]
    cases = [(reason, tunnelled(gateway, n + 1, text)) for n, (reason, text) in enumerate(texts)]
    cases += [
        ("replayed", good(gateway, 9)),  # the dummy's ICV was right, so it has used its number
        ("replayed", tunnelled(gateway, 480, inner + b"\x00\x04", association=2)),
        (None, tunnelled(gateway, 50, inner + b"\x00\x04", options=bytes(4), ttl=1, flags=0x4000)),
        ("not-esp", framed(ip(100))),
        *(("fragment", framed(ip(whole[34:], protocol=50, flags=flags))) for flags in (0x2000, 1)),
        *(("bad-length", framed(ip(whole[34:end], protocol=50))) for end in (34, 66, -1)),
        ("bad-icv", framed(ip(whole[34:-4], protocol=50))),
        ("truncated", whole[:-4]),
        ("bad-checksum", flipped(whole, 25)),
        *(("unknown-spi", whole[:34] + spi.to_bytes(4) + whole[38:]) for spi in (0, 0xFF, 0x101, 2**32 - 1)),
        ("bad-icv", whole[:34] + (0x107).to_bytes(4) + whole[38:]),
    ]
    sent, drops = carry(gateway, [frame for _, frame in cases], decrypt=True)
    assert sent == [framed(hop(each)) for each in (ip(31), inner, with_options, inner)]
    reasons = [reason for reason, _ in cases if reason]
    assert drops == {reason: reasons.count(reason) for reason in reasons}


def test_the_longest_frame_that_goes_out_comes_back():
    packet = ip(15_744 - 14 - 20 - 32 - 2 - 2)
    sent, drops = carry(GCM, [framed(packet), framed(ip(len(packet) + 1))], gap_ns=20_000)
    assert drops == {"too-long": 1}
    assert carry(GCM, sent, decrypt=True)[0] == [framed(hop(hop(packet)))]
