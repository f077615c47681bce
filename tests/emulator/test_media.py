"""The media interface: frames in, frames out, and what it makes of misuse."""

import pickle
import random
import zlib
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from rig import job_for, message_of, pack, preset, run, unpack

from npemu.asm import assemble
from npemu.emulator import Checkpoints, Frame, Job, Load, Media, Session
from npemu.machine import load_machine
from npemu.plan.loading import program_of

DRIVER = Path(__file__).with_name("driver")
MICROSECOND = 1_000_000  # picoseconds; 1,400 cycles

HELPERS = """
.reg a t $x[8] $status[2]
.sig s got
.addr $status[0] 14
#macro fast(csr, value)
    constant(t, (((value) << 16) | (csr)))
    msf[fast_wr, --, t, 0]
#endm
#macro status()
    .set $status[0] $status[1]
    .set_sig got
    fast(0x30, ((&got << 12) | 14))
    ctx_arb[got]
    out($status[0])
    out($status[1])
#endm
#macro copy(operation, address, indirect)
    immed[a, address]
    constant(t, indirect)
    alu[--, --, B, t]
    dram[operation, --, a, 0, 8], indirect_ref, sig_done[s]
    ctx_arb[s]
#endm
#macro send(element, control)
    to_xfer($x[0], control)
    immed[$x[1], 0]
    immed[t, (0x1800 + 8 * (element))]
    msf[write, $x[0], t, 0, 2], ctx_swap[s]
#endm
"""
SOP, EOP, ABORT, SKIP = 1 << 9, 1 << 8, 1 << 10, 1 << 11
PATTERN = bytes(range(256)) * 32


def frames_of(sizes, gap_ps, start_ps=MICROSECOND):
    rng = random.Random(1)
    return tuple(Frame(start_ps + n * gap_ps, rng.randbytes(size), n % 3) for n, size in enumerate(sizes))


def driver_job(frames, mode="spi4", settings=None, **media):
    machine = load_machine("ixp2800", {"msf.mode": mode} | (settings or {}))
    defines = {"POS_PHY": "1"} if mode == "pos-phy" else {}
    images = [assemble(DRIVER / "receive.uc", defines=defines), assemble(DRIVER / "transmit.uc")]
    assert [image.warnings for image in images] == [(), ()]
    return Job(machine, tuple(map(program_of, images, (0, 9))), media=Media(frames, **media))


class Carried:
    def __init__(self, job, pauses=()):
        self.received, self.sent = [], []
        with Session(job, on_media=self.hear) as session:
            for cycle in pauses:
                session.run(cycle)
            self.stop = session.run()
            self.counters, self.held = session.counters(), session.held()
            logged = max(context["lm_pointers"][1] for context in session.state(0)["contexts"])
            self.log = unpack(session.read("local", 0, logged))
            self.rbuf = session.read("rbuf", 0, 8192)
        self.hazards = [hazard["kind"] for hazard in self.counters["hazards"]]
        self.msf = self.counters["memories"]["msf"]["channels"][0]

    def hear(self, events):
        self.received += events.received
        self.sent += events.sent


def carry(source, frames=(), settings=None, **media):
    job = job_for(HELPERS + source, loads=[Load("tbuf", 0, PATTERN)], settings=settings)
    return Carried(replace(job, media=Media(frames, **media)))


@pytest.mark.parametrize("mode", ["spi4", "pos-phy"])
def test_a_driver_for_the_real_chip_carries_frames_unchanged(mode):
    frames = frames_of([14, 60, 61, 124, 125, 1514, 9000, *range(62, 200)], 3 * MICROSECOND)
    carried = Carried(pickle.loads(pickle.dumps(driver_job(frames, mode))))
    assert [(each.data, each.port) for each in carried.sent] == [
        (frame.data.ljust(60, b"\0"), frame.port) for frame in frames
    ]
    assert (carried.stop["reason"], carried.stop["media"]["ending"]) == ("finished", "drained")
    assert (carried.hazards, carried.held) == ([], ([], []))
    for got, sent in zip(carried.received, carried.sent, strict=True):
        assert (got.fate, got.me, sent.fate, sent.me) == ("freed", 0, "sent", 9)
        assert (
            got.arrived < got.buffered < got.pushed < got.freed < sent.validated < sent.started < sent.ended
        )


def test_the_manuals_example_sends_frames_back():
    source = (DRIVER.parents[2] / "docs" / "media.md").read_text().split("```")[1]
    frames = frames_of([60] * 130, MICROSECOND // 2)
    carried = Carried(replace(job_for(source), media=Media(frames)))
    assert ([each.data for each in carried.sent], carried.hazards) == ([each.data for each in frames], [])


def test_an_overloaded_mac_drops_whole_frames_and_accounts_for_all():
    frames = frames_of([200] * 300, MICROSECOND // 5)
    job = driver_job(frames, settings={"msf.rx_fifo_bytes": 1000})
    carried = Carried(job)
    kept = [each.number for each in carried.received if each.fate == "freed"]
    assert sorted(each.number for each in carried.received) == list(range(300))
    assert [each.data for each in carried.sent] == [frames[number].data for number in kept]
    assert 36 < len(kept) == 300 - carried.msf["rx_dropped"] < 200
    assert (carried.msf["rbuf_peak"], max(each.backlog for each in carried.received)) == (128, 36)
    assert 1000 - 204 < carried.msf["fifo_peak_bytes"] <= 1000
    for other in Carried(job, range(1, 200_000, 7919)), Carried(replace(job, lockstep=True)):
        assert vars(other) == vars(carried)


def test_a_checkpoint_takes_up_the_frames_where_it_left_them():
    job = driver_job(frames_of([100] * 60, 2 * MICROSECOND))
    with closing(Checkpoints(job)) as checkpoints:
        with Session(job, checkpoints) as first:
            first.run(60_000)
            stop, counters = first.run(), first.counters()
        with Session(job, checkpoints, 70_000) as second:
            assert 0 < second.stop["media"]["offered"] < 60
            assert (second.run(), second.counters()) == (stop, counters)


@pytest.mark.parametrize(
    ("mode", "first", "second"), [("spi4", 0x0080_8105, 0x0225_6505), ("pos-phy", 0x0080_8005, 0x0125_6405)]
)
def test_the_status_words_of_128_byte_elements(mode, first, second):
    data = bytes(range(1, 162))
    carried = carry("fast(0, 4)\nstatus()\nstatus()", [Frame(MICROSECOND, data, 5, True)], {"msf.mode": mode})
    whole = data + zlib.crc32(data).to_bytes(4, "little")
    sums = [int.from_bytes(whole[:128]) % 0xFFFF, (int.from_bytes(whole[128:-1]) + whole[-1]) % 0xFFFF]
    assert carried.log == [first, sums[0], second, sums[1]]
    assert carried.rbuf[:165] == whole
    assert [each.fate for each in carried.held.received] == ["unfreed"]


@pytest.mark.parametrize(("mode", "field"), [("spi4", 0x11), ("pos-phy", 0b101)])
def test_one_thread_enrols_another(mode, field):
    job = job_for(
        {0: f"{HELPERS}fast(0x30, ({field} << 7 | 3 << 4 | 2))", 9: "nop"}, settings={"msf.mode": mode}
    )
    with Session(replace(job, media=Media([Frame(0, b"x")]))) as session:
        session.run()
        assert session.read("s_in", 4 * (16 * 3 + 2), 2, me=9) == bytes([0, 64])
        assert [(each.me, each.context) for each in session.held().received] == [(9, 3)]


def test_a_time_out_sends_null_statuses_and_the_run_ends_quietly():
    carried = carry(
        "fast(0x50, 500)\nclock(a)\nout(a)\nstatus()\nclock(a)\nout(a)\nx#:\nbr[x#]", settle_cycles=20_000
    )
    before, status, _, after = carried.log
    assert (status, carried.msf["null_statuses"]) == (1 << 9, 1)
    assert 1000 < after - before < 1050
    assert 20_000 <= carried.stop["cycle"] < 40_000


def test_frames_that_nobody_takes_are_held_when_the_run_ends():
    frames = frames_of([1020] * 10, MICROSECOND)
    for source, ending in ("x#:\nbr[x#]", "quiet"), (".set_sig s\nctx_arb[s]", "idle"), ("nop", "idle"):
        carried = carry(source, frames, {"msf.rx_fifo_bytes": 1024}, quiet_cycles=5000)
        assert (carried.stop["reason"], carried.stop["media"]["ending"]) == ("finished", ending)
        assert [each.fate for each in carried.held.received] == ["rbuf"] * 8 + ["fifo"]
        assert [each[:2] for each in carried.received] == [(9, "dropped")]


def test_a_prepend_and_a_payload_are_sent_from_their_offsets():
    (sent,) = carry(f"send(0, {33 << 24 | 6 << 21 | 16 << 16 | 7 << 13 | SOP | EOP | 4})").sent
    assert (sent.data, sent.port) == (PATTERN[0x06:0x16] + PATTERN[0x1F:0x40], 4)


def test_elements_leave_in_circular_order_and_ports_interleave():
    controls = [64 << 24 | SOP, 9 << 24 | SOP | ABORT | 1, SKIP, 5 << 24 | EOP, None, 1 << 24 | SOP | EOP]
    sends = [f"send({n}, {control})" for n, control in enumerate(controls) if control]
    source = "\n".join([*reversed(sends), "nops(200)", "immed[a, 0x60]"])
    carried = carry(f"{source}\nmsf[read, $x[0], a, 0, 1], ctx_swap[s]\nout($x[0])")
    assert [each[:3] for each in carried.sent] == [
        (PATTERN[64:73], 1, "aborted"),
        (PATTERN[:64] + PATTERN[192:197], 0, "sent"),
    ]
    assert (carried.log, [each.fate for each in carried.held.sent]) == ([4], ["tbuf"])


def test_the_wire_takes_a_shortest_frame_every_84_byte_times():
    sends = "\n".join(f"send({n}, {40 << 24 | SOP | EOP})" for n in reversed(range(101)))
    sent = carry(sends).sent
    assert sent[100].started - sent[0].started == 9408  # 100 x 672 bits, at 10 Gbit/s and 1.4 GHz
    assert sent[0].ended - sent[0].started in (80, 81)


def test_unloaded_references_take_their_recalled_times():
    ran = run(
        f"""{HELPERS}
        immed[a, 0x2000]
        immed[$x[0], 0]
        msf[write, $x[0], a, 0, 1], ctx_swap[s]
        immed[a, 0x60]
        nop
        msf[read, $x[0], a, 0, 1], ctx_swap[s]
        out($x[0])"""
    )
    msf = ran.counters["memories"]["msf"]
    assert (msf["write_latency"]["max"], msf["read_latency"]["max"], ran.log) == (48, 120, [1 << 31])
    assert ran.me["idle_by"]["msf"] > 150


def test_rdram_fills_tbuf_across_two_channels():
    source = f"{HELPERS}copy(tbuf_wr, 72, {1 << 25 | 15 << 21 | 0x2008 << 5 | 1 << 4})"
    ran = run(source, [("tbuf", 0, 36)], loads=[preset("dram", 72, *range(1, 41))])
    assert pack(*ran.dumps[0]) == pack(0, 0, *range(1, 33), 0, 0)
    push = next(bus for bus in ran.counters["buses"] if bus["name"] == "d-push")
    assert (push["words"], push["busy"]) == (32, 16)


def test_a_run_without_packets_has_no_media_interface():
    counters = run("nop").counters
    assert "'msf'" not in repr(counters)


COPY = "copy(rbuf_rd, 0, {})"
WRITE = "immed[a, {}]\nimmed[$x[0], 0]\nmsf[write, $x[0], a, 0, 1], ctx_swap[s]"


@pytest.mark.parametrize(
    ("source", "kind", "words"),
    [
        ("fast(0x44, 3)", "unowned-element", "element 3 is freed, but no thread holds it"),
        (COPY.format(0x2040 << 5 | 16), "unowned-element", "element 1 is read"),
        (
            f"send(1, {1 << 24 | EOP})\n{WRITE.format(0x2040)}",
            "unsent-element",
            "element 1 is written before",
        ),
        (f"send(1, {1 << 24 | EOP})\nsend(1, {1 << 24 | EOP})", "unsent-element", "element 1"),
        (f"send(0, {1 << 24 | EOP})", "broken-frame", "lacks SOP"),
        (f"send(0, {16 << 24 | SOP})\nsend(1, {1 << 24 | SOP | EOP})", "broken-frame", "has had no EOP"),
        (f"send(0, {20 << 24 | SOP})", "bad-control", "a multiple of 16"),
        (WRITE.format(0x1800), "bad-control", "both of its control words"),
        (f"send(1, {1 << 24 | EOP})\nfast(4, 4)", "bad-control", "TBUF is in use"),
        ("#repeat (129)\nfast(0x30, 0)\n#endloop", "freelist-overflow", "128 entries"),
    ],
)
def test_misuse_is_a_hazard(source, kind, words):
    (hazard,) = run(HELPERS + source).counters["hazards"]
    assert (hazard["kind"], hazard["pc"] > 0) == (kind, True)
    assert words in message_of(hazard)


@pytest.mark.parametrize(
    ("source", "kind", "words"),
    [
        (
            f"send(0, {60 << 24 | 5 << 13 | EOP})",
            "bad-control",
            "60 bytes from offset 5, and a TBUF element has 64",
        ),
        ("fast(0, 12)", "bad-control", "element size"),
        ("fast(0x44, 128)", "bad-address", "no element 128"),
        ("fast(0x30, (8 << 7))", "bad-address", "names no ME"),
        ("fast(0x30, (1 << 7))", "bad-address", "not one of this run's receivers"),
        ("fast(0x2000, 0)", "bad-address", "a fast write goes to a CSR"),
        ("fast(0x34, 0)", "not-modelled", "one partition"),
        (WRITE.format(0x4000), "bad-address", "4 bytes at 0x4000 lie outside the MSF"),
        (COPY.format(0x3FC8 << 5 | 16), "bad-address", "64 bytes at 0x3fc8 lie outside RBUF"),
        (COPY.format(0x2000 << 5), "bad-address", "bit 4 set"),
    ],
)
def test_what_cannot_be_done_is_a_fault_that_replays(source, kind, words):
    carried = carry(
        f"nops(300)\n{source}", frames_of([60] * 9, 30_000, 0), {"msf.rx_fifo_bytes": 64}, receivers=(0,)
    )
    fault = carried.stop["fault"]
    assert (fault["kind"], carried.counters["cycles"]) == (kind, fault["cycle"])
    assert words in message_of(fault)
    assert carried.msf["rx_frames"] == len(carried.received) + len(carried.held.received) >= 8
