"""The stages on the chip, with frames given straight to the media interface. scapy says what must leave."""

from dataclasses import replace
from random import Random

import pytest
from scapy.layers.inet import IP, UDP, IPOption_NOP, IPOption_Router_Alert
from scapy.layers.inet6 import IPv6
from scapy.layers.l2 import ARP, Dot1AD, Dot1Q, Ether

from npemu.emulator import Frame, Media, Session
from npemu.errors import UsageError
from npemu.machine import load_machine
from npemu.plan.packets.forward import forwarded, plan_forward
from npemu.plan.packets.pipeline import LONGEST_FRAME, Pipeline, Stage
from npemu.plan.packets.routes import Routes

ROUTES = Routes({8: {10: 1}, 24: {0x0A0102: 2, 0x0A0103: None}, 32: {0x0A010203: 255}})
ETHER = Ether(src="02:00:00:00:00:01", dst="02:00:00:00:00:02")
LINKS = [ETHER, ETHER / Dot1Q(), ETHER / Dot1AD() / Dot1Q(), ETHER / Dot1AD() / Dot1Q() / Dot1Q()]
OPTIONS = [[], [IPOption_Router_Alert()], [IPOption_Router_Alert(alert=0xFFFE)] * 9 + [IPOption_NOP()] * 4]


def frame(link=ETHER, payload=b"", **fields):
    return bytes(
        link / IP(**{"src": "192.0.2.1", "dst": "10.0.0.1"} | fields) / UDP(sport=1, dport=2) / payload
    )


def carry(plan, frames, mbps=10_000):
    """What was sent, the microcode's drops, and the numbers of the frames that the MAC took in."""
    time, offered, received, sent = 1000 * plan.lead_in_cycles, [], [], []
    for each in frames:
        each = each if isinstance(each, Frame) else Frame(0, each)
        time += (max(len(each.data), 60) + 24) * 8_000_000 // mbps
        offered.append(each._replace(time_ps=time))

    def hear(events):
        received.extend(events.received)
        sent.extend(events.sent)

    job = replace(plan.job, media=Media(tuple(offered), (0,)), strict=True, max_cycles=10**8)
    with Session(job, on_media=hear) as session:
        assert session.run()["reason"] == "finished"
        drops = plan.drops(session.read)
    assert {each.fate for each in sent} == {"sent"}
    taken = sorted(each.number for each in received if each.fate != "dropped")
    return [(each.port, each.data) for each in sent], drops, taken


def router(fields=None, mes=None, threads=8):
    return plan_forward(load_machine("ixp2800", fields or {}), ROUTES, mes, threads)


@pytest.fixture(scope="module")
def good():
    """Frames, each with its port and what must leave."""
    cases = [({"link": link, "options": each}, 1) for link in LINKS for each in OPTIONS]
    cases += [({"dst": f"10.1.{dst}"}, port) for dst, port in (("2.2", 2), ("2.3", 255), ("1.255", 1))]
    sizes = [*range(80, 90), *range(208, 216), 1458, 8958, LONGEST_FRAME - 42]
    cases += [({"payload": Random(size).randbytes(size)}, 1) for size in sizes]
    # The checksum's carry, and its two zeros.
    plain = IP(frame(id=0)[14:]).chksum
    cases += [({"id": (plain - wanted) % 0xFFFF}, 1) for wanted in (0, 0xFEFE, 0xFEFF, 0xFF00, 0xFFFE)]
    pairs = [(frame(**fields), (port, frame(**fields, ttl=63))) for fields, port in cases]
    pairs += [(frame(ttl=ttl), (1, frame(ttl=ttl - 1))) for ttl in (2, 128, 255)]
    pairs += [(frame(id=plain, chksum=0xFFFF), (1, frame(id=plain, ttl=63)))]
    return [*pairs, (frame() + b"a trailer" * 20, (1, frame(ttl=63)))]


@pytest.fixture(scope="module")
def bad():
    broken_option = bytearray(frame(LINKS[1], options=OPTIONS[2]))
    broken_option[18 + 59] ^= 1
    return [
        (frame(payload=bytes(LONGEST_FRAME - 41)), "too-long"),
        (frame(payload=bytes(20_000)), "too-long"),
        (bytes(ETHER / ARP(hwsrc=ETHER.src, psrc="192.0.2.1")), "not-ipv4"),
        (bytes(LINKS[2] / IPv6(src="::1", dst="::1")), "not-ipv4"),
        (b"\x01", "not-ipv4"),
        (bytes(12) + b"\x81\x00\x00\x01" * 12, "truncated"),
        (bytes(12) + b"\x81\x00\x00\x01" * 8 + frame()[12:28], "truncated"),
        (frame(payload=bytes(100))[:-1], "truncated"),
        (frame(version=6), "bad-header"),
        (frame(ihl=4), "bad-header"),
        (frame(len=19), "bad-header"),
        (frame(options=OPTIONS[1], len=23), "bad-header"),
        (frame(chksum=1), "bad-checksum"),
        (bytes(broken_option), "bad-checksum"),
        (frame(ttl=1), "ttl-expired"),
        (frame(ttl=0, dst="11.0.0.0"), "ttl-expired"),
        (frame(dst="11.0.0.0"), "no-route"),
        (frame(dst="10.1.3.1"), "no-route"),
    ]


def test_the_model_agrees_with_scapy(good, bad):
    for given, expected in good + bad:
        assert forwarded(ROUTES, given) == expected


@pytest.mark.parametrize(
    "plan",
    [
        {},
        {"fields": {"msf.mode": "pos-phy"}, "mes": 3, "threads": 1},
        {"fields": {"me.csr_delay": 6, "bus.clock_divider": 8, "dram.channels": 1, "sram.channels": 1}},
    ],
)
def test_the_chip_agrees_with_scapy(good, bad, plan):
    mixed = [*good, *bad, (Frame(0, frame(), error=True), "receive-error")]
    Random(0).shuffle(mixed)
    sent, drops, taken = carry(router(**plan), [given for given, _ in mixed], mbps=2_000)
    assert len(taken) == len(mixed)
    assert sent == [each for _, each in mixed if not isinstance(each, str)]
    reasons = [each for _, each in mixed if isinstance(each, str)]
    assert drops == {reason: reasons.count(reason) for reason in reasons}


def test_overload_loses_whole_frames_at_the_mac_and_keeps_the_rest_in_order():
    kinds = [frame(payload=bytes([n]) * n, ttl=n % 7) for n in range(0, 200, 5)]
    frames = Random(1).choices(kinds, k=2500)
    sent, drops, taken = carry(router(mes=3, threads=2), frames)
    expected = [forwarded(ROUTES, frames[number]) for number in taken]
    assert 512 < len(taken) < len(frames)
    assert sent == [each for each in expected if each != "ttl-expired"]
    assert drops == {"ttl-expired": expected.count("ttl-expired")}


# Each packet waits for a time that depends on its length. Workers cut 0 to 15 bytes off its front.
SLOW_WORK = """
#include <packets/stage.uc>
.reg buffer start length cut waits
next#:  take_packet(buffer, start, length)
        alu[cut, length, AND, 15]
        alu_shf[waits, --, B, cut, <<5]
        .while (waits > 0)
            alu[waits, waits, -, 1]
            ctx_arb[voluntary]
        .endw
        .if (cut == 9)
            drop_packet(DROP_NINE)
        .else
            add(start, start, cut)
            alu[waits, --, B, cut]
            sub(length, length, waits)
            send_packet(start, length, 0)
        .endif
        br[next#]
"""
NUMBERING = """
#include <packets/stage.uc>
.reg buffer start length port
.reg volatile @count
.init @count 0
next#:  take_packet(buffer, start, length)
        await_turn()
        alu[port, @count, AND, 255]
        alu[@count, @count, +, 1]
        pass_turn()
        send_packet(start, length, port)
        br[next#]
"""


def test_a_stage_in_order_after_uneven_work_and_frames_that_start_at_any_byte(tmp_path):
    pipeline = Pipeline(load_machine("ixp2800"), [Stage("work"), Stage("number", True)], ["nine"], mes=6)
    programs = {}
    for name, text in (("work", SLOW_WORK), ("number", NUMBERING)):
        (path := tmp_path / f"{name}.uc").write_text(text)
        programs[name] = pipeline.assemble(name, str(path)), 8
    frames = [Random(size).randbytes(size) for size in range(60, 660)]
    sent, drops, _ = carry(pipeline.plan(programs), frames)
    kept = [each[len(each) % 16 :] for each in frames if len(each) % 16 != 9]
    assert sent == [(number % 256, each) for number, each in enumerate(kept)]
    assert drops == {"nine": len(frames) - len(kept)}


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        ({"mes": 2}, "--mes must be 3 to 16"),
        ({"threads": 9}, "--threads must be 1 to 8"),
        ({"fields": {"dram.size_mb": 4}}, "of RDRAM"),
        ({"fields": {"scratch.size_kb": 2}}, "of scratch"),
        ({"fields": {"me.control_store_words": 64}}, "does not suit this machine"),
    ],
)
def test_a_machine_that_cannot_forward_is_refused(plan, message):
    with pytest.raises(UsageError, match=message):
        router(**plan)
