"""Users' own programs with traffic. They never end, and say nothing of what they drop."""

import tracemalloc
from dataclasses import replace

import pytest
from packet_help import ECHO, frame, saved
from scapy.utils import rdpcap

import npemu
from npemu.emulator import Frame, Job, Media, MediaEvents, Received, Sent
from npemu.experiments.rate import at_highest_rate
from npemu.machine import Machine
from npemu.runner import prepare, simulate
from npemu.runner.packets import ledger


def changed(tmp_path, old, new):
    assert old in (text := ECHO.read_text())
    return saved(tmp_path, text.replace(old, new), "changed.uc")


def test_a_program_that_never_ends_is_accounted_for(tmp_path):
    result = npemu.run(ECHO, packets=24, rate=200, tx=tmp_path / "out.pcap")
    assert (result.packets.sent, result.packets.dropped, result.verified) == (14, {"not-sent": 10}, None)
    assert [each["IP"].len for each in rdpcap(str(tmp_path / "out.pcap"))] == [40] * 14
    assert result.packets.latency_ns.max < 2000


def test_polling_is_not_work_and_the_wait_at_the_end_is_not_timed(tmp_path):
    polls = changed(tmp_path, "ctx_arb[arrived]", "again#: br_signal[arrived, got#]\nnop\nbr[again#]\ngot#:")
    sleeping, polling = (npemu.run(each, packets=24, rate=500) for each in (ECHO, polls))
    assert polling.mes[0].idle < 0.5 * polling.cycles
    assert polling.cycles == pytest.approx(sleeping.cycles, rel=0.01)
    assert polling.packets.stages[0].utilization == pytest.approx(
        sleeping.packets.stages[0].utilization, abs=0.005
    )


@pytest.mark.parametrize(
    ("old", "new", "dropped"),
    [
        ("msf[fast_wr, --, element, RBUF_ELEMENT_DONE]", "", {"never-received": 22}),
        ("immed[next, 0]", "immed[next, 1]", None),
        ("(WHOLE_FRAME << 8)", "(7 << 8)", {"aborted": 150}),
    ],
)
def test_a_broken_driver_ends_with_a_reason_for_every_frame(tmp_path, old, new, dropped):
    count = 150 if dropped else 20
    packets = npemu.run(changed(tmp_path, old, new), packets=count, bytes=46, rate=500).packets
    assert packets.dropped == (dropped or {"left-in-tbuf": 20})
    assert packets.sent + sum(packets.dropped.values()) == count
    assert (packets.limit.resource == "stopped") == ("aborted" not in packets.dropped)


def test_a_driver_that_halts_is_named_and_has_no_highest_rate(tmp_path):
    result = npemu.run(changed(tmp_path, "ctx_arb[arrived]", "ctx_arb[arrived]\nhalt"), packets=5, rate="max")
    assert result.bottleneck.evidence.endswith("ME 0 halted.")
    assert any("no highest rate" in note for note in result.notes)


def test_max_tells_a_programs_own_drops_from_losses():
    packets = npemu.run(ECHO, packets=240, bytes="46x5+100x1", rate="max").packets
    assert packets.dropped == {"not-sent": 40} and 1000 < packets.offered_mbps < 4000


def test_max_takes_frames_aborted_only_under_load_for_losses():
    prepared = prepare(ECHO, {"packets": 120, "bytes": 46})

    def run(trial):
        result = simulate(trial)
        dropped = {"aborted": 1} if result.packets.offered_mbps > 1000 else {}
        return replace(result, packets=replace(result.packets, dropped=dropped))

    assert 990 <= at_highest_rate(prepared, run).workload["rate"] <= 1000


def test_a_lead_in_gives_a_program_time_to_set_up(tmp_path):
    slow = changed(
        tmp_path, "wait#:", "immed[where, 20000]\nspin#: alu[where, where, -, 1]\nbne[spin#]\nwait#:"
    )
    early, late = (npemu.run(slow, packets=5, bytes=46, rate=500, lead_in=n).packets for n in (None, 100_000))
    assert early.latency_ns.p50 > 20_000 > 1000 > late.latency_ns.max


def following(frames, heard):
    job = Job(Machine(), (), media=Media(Frame(1000 * n, each) for n, each in enumerate(frames)))
    return ledger.Ledger(job, None, heard)


def freed(number):
    return Received(number, "freed", number, number, number, number + 1, 0, 0, 0, 0)


def test_frames_are_paired_by_content_and_failing_that_in_order():
    journeys = []
    books = following([frame(n) for n in range(4)], journeys.append)
    left = [frame(1, ttl=3), frame(1, ttl=3), frame(0), bytes(64)]
    sent = [Sent(data, 0, "sent", 100, 101 + n, 110, 0, 0) for n, data in enumerate(left)]
    books.close(MediaEvents([freed(n) for n in range(4)], sent))
    assert [each.sent and each.sent.started for each in journeys] == [103, 101, 104, None]
    assert (books.reordered, books.unrecognised, journeys[3].fate) == (1, 1, "not-sent")


def test_only_frames_that_reach_the_wire_can_be_out_of_order():
    books = following([frame(n) for n in range(3)], lambda _: None)
    left = [(2, "aborted"), (1, "sent"), (0, "broken")]
    sent = [Sent(frame(n), 0, fate, 100, 101, 110, 0, 0) for n, fate in left]
    books.close(MediaEvents([freed(n) for n in range(3)], sent))
    assert books.reordered == 0


def test_frames_that_are_never_sent_are_not_kept(monkeypatch):
    monkeypatch.setattr(ledger, "LONGEST_QUEUE", 100)
    books = following((n.to_bytes(60) for n in range(10_000)), lambda _: None)
    sizes = []
    tracemalloc.start()
    for first in range(0, 10_000, 1000):
        books.hear(MediaEvents([freed(n) for n in range(first, first + 1000)], []))
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert sizes[-1] < 1.5 * sizes[1]
