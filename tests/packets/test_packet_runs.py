"""A run with packets: its accounts, its figures, its check, its files, and the commands that take it."""

import json
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from packet_help import ETHERNET, frame, pcap, saved
from scapy.utils import rdpcap

import npemu
from npemu.analysis.packets import Backlog, Histogram
from npemu.api.run import deliver
from npemu.cli.app import execute
from npemu.errors import CheckError, UsageError
from npemu.experiments.rate import highest_passing
from npemu.runner import prepare, simulate

SLOW = {"mes": 3, "threads": 1, "bytes": 46}  # one thread looks up about a million routes a second


@pytest.fixture
def forward(tmp_path):
    routes = saved(tmp_path, "10.1.0.0/16 3\n10.2.0.0/16 1\n", "routes.txt")
    return lambda **options: npemu.run("forward", routes=routes, **options)


def test_the_figures_of_a_full_line_are_the_wires(forward):
    result = forward(bytes=46, packets=400)
    packets = result.packets
    assert (packets.offered, packets.sent, packets.dropped, packets.reordered) == (400, 400, {}, 0)
    assert packets.mpps == pytest.approx(10_000 / 8 / 84, rel=1e-4) == packets.line_mpps
    assert result.throughput_mbps == pytest.approx(10_000 * 46 / 84, rel=1e-4)
    assert packets.wire_mbps <= 10_000
    assert (result.verified, result.bytes, result.bottleneck.kind) == (True, 400 * 46, "line")
    assert 0 < packets.latency_ns.p50 <= packets.latency_ns.p99 <= packets.latency_ns.max
    assert npemu.run(**result.workload | {"lockstep": True}, machine=result.machine).packets == packets


def test_an_overload_is_counted_and_blamed_on_its_stage(forward):
    packets = forward(packets=700, set={"msf.rx_fifo_bytes": 1024}, **SLOW).packets
    assert packets.dropped == {"overflow": 700 - packets.sent} != {"overflow": 0}
    assert (packets.kept_up, packets.limit.stage, packets.limit.resource) == (False, "forward", "latency")
    # Receive polls for a free slot through most of this run.
    assert packets.stages[0].utilization < 0.1


def test_max_is_below_a_rate_that_only_the_buffers_absorb(forward):
    best = forward(packets=300, rate="max", **SLOW)
    above = forward(packets=300, rate=1.05 * best.packets.offered_mbps, **SLOW).packets
    assert best.packets.kept_up and best.workload["rate"] == best.packets.offered_mbps
    assert (above.dropped, above.kept_up) == ({}, False)
    assert best.packets.mpps == pytest.approx(above.mpps, rel=0.03)
    assert len(best.packets.trials) <= 8 and best.packets.limit.stage == "forward"


def test_a_few_packets_that_fit_in_the_chip_do_not_show_that_it_keeps_up(forward):
    result = forward(packets=3, **SLOW)
    assert not result.packets.kept_up and result.packets.wire_mbps < 1000 and "So few" in result.notes[0]


@pytest.mark.parametrize("guess", [40, 900, 1000, 9000])
def test_the_search_finds_a_threshold_from_any_guess(guess):
    assert 990 <= highest_passing(lambda rate: rate <= 1000, guess, 10_000) <= 1000
    assert highest_passing(lambda _: False, guess, 10_000) is None


@pytest.mark.parametrize("name", ["out.pcap", "out.PCAPNG"])
def test_a_capture_goes_through_with_a_reason_for_each_drop(forward, tmp_path, name):
    frames = [
        frame(1),
        ETHERNET + b"\x08\x06" + bytes(28),
        frame(3, 9000, dst="10.2.0.9"),
        frame(4, 200)[:96],
    ]
    frames += [frame(5, ttl=1), frame(6, 40_000), frame(7, 28)]
    lengths = [len(each) for each in frames[:3]] + [214] + [len(each) for each in frames[4:]]
    rx = saved(tmp_path, pcap(frames, times=[5 + 1000 * n for n in range(7)], lengths=lengths))
    result = forward(rx=rx, tx=tmp_path / name, rate="captured")
    assert result.packets.dropped == {"not-ipv4": 1, "truncated": 1, "ttl-expired": 1, "too-long": 1}
    assert "cut 1 frame short" in result.notes[0] and result.packets.kept_up
    sent = rdpcap(str(tmp_path / name))
    assert list(map(bytes, sent)) == [
        frame(1, ttl=63),
        frame(3, 9000, dst="10.2.0.9", ttl=63),
        frame(7, 28, ttl=63),
    ]
    assert [round(1000 * float(each.time)) for each in sent] == [0, 2, 6]
    assert (tmp_path / name).read_bytes().startswith(b"\x0a\x0d\x0d\x0a") == (name != "out.pcap")
    if shutil.which("tshark") and name != "out.pcap":
        command = ["tshark", "-nr", tmp_path / name, "-Tfields", "-eframe.interface_id"]
        assert subprocess.run(command, capture_output=True, check=True).stdout.split() == [b"3", b"1", b"3"]


@pytest.mark.parametrize("target", ["forward", "esp"])
def test_padding_never_stands_in_for_what_a_capture_cut(forward, tmp_path, target):
    frames = [frame(1, 46)[:54], frame(2, 40), frame(3, 100)[:54]]  # the second lost only its padding
    rx = saved(tmp_path, pcap(frames, lengths=[60, 60, 114]))
    result = forward(rx=rx) if target == "forward" else npemu.run(target, rx=rx, mes=4)
    assert result.verified and result.packets.dropped == {"receive-error": 1, "truncated": 1}


def test_a_few_packets_name_no_pace(forward):
    result = forward(packets=1, mes=3)
    assert "too short to fill" in result.bottleneck.evidence and "pace" not in result.bottleneck.evidence


def test_a_capture_of_many_days_has_its_pauses_shortened(forward, tmp_path):
    result = forward(rx=saved(tmp_path, pcap([frame()] * 2, times=[1, 10**12])), rate="captured")
    assert (result.packets.sent, round(result.time_ns / 1e9)) == (2, 1) and "no pause" in result.notes[0]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda port, data: (port, data[:-1] + bytes([data[-1] ^ 1])), "packet 3 .* at byte 59"),
        (lambda port, data: (9, data), "packet 3 .* and not 9"),
        (lambda port, data: "no-route", "packet 4 "),
    ],
)
def test_a_packet_that_differs_from_the_model_fails_the_run(tmp_path, spoil, message):
    options = {
        "routes": saved(tmp_path, "0.0.0.0/0 1", "r"),
        "packets": 5,
        "bytes": 46,
        "tx": tmp_path / "out",
    }
    prepared = prepare("forward", options)
    right = prepared.traffic.new_model()

    def model(data):
        return spoil(*right(data)) if data[18:20] == b"\0\3" else right(data)

    prepared = replace(prepared, traffic=replace(prepared.traffic, new_model=lambda: model))
    with pytest.raises(CheckError, match=f"{message}.*was not written"):
        deliver(prepared, simulate(prepared))
    assert not (tmp_path / "out").exists()


def test_the_chips_own_count_of_drops_is_checked(tmp_path):
    options = {"routes": saved(tmp_path, "0.0.0.0/0 1", "r"), "rx": saved(tmp_path, pcap([frame(ttl=1)]))}
    prepared = prepare("forward", options)
    result = simulate(
        replace(prepared, traffic=replace(prepared.traffic, new_model=lambda: lambda _: "no-route"))
    )
    assert result.mismatch == "the chip dropped 1 packet as ttl-expired, and should drop 0"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rate": 10_001}, "more than the line's"),
        ({"rate": "captured"}, "name one with --rx"),
        ({"rate": 1e-5}, "can be simulated"),
        ({"bytes": 19}, "cannot have 19 bytes"),
        ({"packets": 10**9}, "out of range"),
        ({"suite": "aes-gcm"}, "does not apply to forward"),
        ({"lead_in": 1}, "too short"),
        ({"rx": "in.pcap", "bytes": 64}, "their own sizes"),
        ({"rx": "in.pcap", "tx": "in.pcap"}, "this command reads it"),
    ],
)
def test_what_cannot_be_done_is_refused(forward, tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    saved(tmp_path, pcap([frame()]))
    with pytest.raises(UsageError, match=message):
        forward(**options)


def test_percentiles_are_close_in_a_bounded_histogram():
    histogram = Histogram()
    for cycles in range(1, 100_001):
        histogram.add(cycles)
    found = histogram.percentiles(clock_mhz=1000)
    assert (found.p50, found.p99, found.max) == pytest.approx((50_000, 99_000, 100_000), rel=0.002)


@pytest.mark.parametrize(("service", "growing"), [(100, False), (102, True)])
def test_a_queue_grows_only_if_service_is_slower_than_arrival(service, growing):
    backlog = Backlog(2000)
    for n in range(2000):
        backlog.add(n, 84, 100 * n, 5000 + service * n)
    assert backlog.is_growing == growing


def test_explain_proves_a_stages_limit_or_the_traffics(tmp_path):
    options = {"routes": saved(tmp_path, "0.0.0.0/0 1", "r"), "packets": 120, "jobs": 1} | SLOW
    light = npemu.explain("forward", rate=100, **options)
    assert (light.finding.kinds, light.finding.agrees, light.groups[0].speedup) == (["offered-rate"], True, 1)
    heavy = npemu.explain("forward", rate="max", **options | {"packets": 40})
    assert (heavy.finding.kinds, heavy.finding.agrees) == (["latency"], True)
    assert any("--threads 8" in each.command and each.speedup > 3 for each in heavy.suggestions)


def test_compare_profile_debug_and_a_range_take_packets(forward, tmp_path, capsys):
    fast, slow = forward(packets=120, bytes=46), forward(packets=120, **SLOW)
    compared = npemu.compare(slow, fast)
    assert compared.same_output and compared.speedup == pytest.approx(
        fast.packets.mpps / slow.packets.mpps, 1e-4
    )
    found = forward(packets=10, uncertainty=True, **SLOW)
    assert found.uncertainty.low_mbps < found.throughput_mbps < found.uncertainty.high_mbps
    assert found.uncertainty.packets.low_p99_ns < found.packets.latency_ns.p99
    assert "routes" in [row.name for row in npemu.profile(**fast.workload).tables]
    script = saved(tmp_path, "stepi\n", "script")
    words = ["debug", "forward", "--routes", fast.workload["routes"], "--packets", "120", "--bytes", "46"]
    assert execute([*words, "--script", script, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["packets"] == fast.to_dict()["packets"]


def test_a_sweep_draws_the_usual_curves(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    saved(tmp_path, "0.0.0.0/0 1", "r")
    command = "sweep forward --routes r --packets 120 --bytes 46,500 --jobs 1 --results s.jsonl"
    assert execute(command.split()) == 0
    rows = [json.loads(line) for line in Path("s.jsonl").read_text().splitlines()]
    assert [row["packets.line_mpps"] for row in rows] == pytest.approx([1250 / 84, 1250 / 538])
    assert {"packets.png", "loss.png", "latency.png"} < {path.name for path in Path("s-charts").iterdir()}
    assert "Mpacket/s" in capsys.readouterr().out
