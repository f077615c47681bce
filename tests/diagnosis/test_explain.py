"""`explain`: its machines, its agreement with `run`, and its advice."""

import contextlib
import io
import json
import os
import re
import shlex
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pytest
from bound_programs import DRAM_READ, FOUR_WORDS, SCRATCH_BURST, SRAM_READ, WAIT, loop, taking_turns, written

import npemu
from npemu.analysis.bottleneck import Bottleneck
from npemu.cli.app import execute
from npemu.experiments.advice import _UPGRADES
from npemu.experiments.finding import conclude
from npemu.experiments.limits import LIMITS, idealise, idealise_all_but
from npemu.machine import Machine

PREFETCH = "sram[read, $data[0], zero, 0, 1], sig_done[done]\n{}ctx_arb[done]"
FILLED = "".join(f".set $data[{n}]\n" for n in range(8))
WIDE = {"scratch.words_per_cycle": 8}
CLUSTER = {"mes": 8, "threads": 8}

# The kind, the limit that must come first, the programs, and their options.
BOUND = {
    "arithmetic": ("compute", "me-speed", [loop("alu[zero, zero, +, 3]")], {}),
    "hidden latency": ("compute", "me-speed", [loop("nop\n" * 30 + SRAM_READ)], {"threads": 8}),
    "one reader of SRAM": ("latency", "sram-latency", [loop("nop\n" * 30 + SRAM_READ)], {}),
    "work in a prefetch's shadow": ("latency", "sram-latency", [loop(PREFETCH.format("nop\n" * 70))], {}),
    "more work than the shadow holds": ("compute", "me-speed", [loop(PREFETCH.format("nop\n" * 300))], {}),
    "work after overlapped reads": ("compute", "me-speed", [loop(FOUR_WORDS + "\nnop" * 250)], {}),
    "one reader of RDRAM": ("latency", "dram-latency", [loop(DRAM_READ)], {}),
    "one writer": (
        "latency",
        "bus-latency",
        [loop(f"immed[$data[0], 1]\nscratch[write, $data[0], zero, 0, 1], {WAIT}")],
        {},
    ),
    "one arbiter": (
        "command-bus",
        "command-bus",
        [loop("scratch[incr, --, zero, 0]\n" * 8)],
        {"mes": 8, "set": WIDE},
    ),
    "long bursts": ("data-bus", "data-buses", [loop(SCRATCH_BURST)], CLUSTER | {"set": WIDE}),
    "both clusters": ("scratch", "scratch-bandwidth", [loop(SCRATCH_BURST, 20)], {"mes": 16, "threads": 8}),
    "one SRAM channel": ("sram", "sram-bandwidth", [loop(SRAM_READ)], CLUSTER),
    "one RDRAM bank": ("dram", "dram-bandwidth", [loop(DRAM_READ)], {"mes": 4, "threads": 8}),
    "one crypto slot": (
        "crypto",
        "crypto-bandwidth",
        [loop(f"{FILLED}crypto[hash, $data[0], zero, 0, 4], {WAIT}")],
        {"threads": 4, "machine": "ixp2850", "set": {"crypto.sha_cores": 1}},
    ),
    "taking turns": ("sync", "links", taking_turns(), {}),
    "polling for a turn": ("sync", "links", taking_turns("spin#:\nbr_!signal[turn, spin#]"), {}),
}


def by_limit(explanation):
    return {row.limit: row for row in explanation.limits}


@pytest.mark.parametrize("case", BOUND)
def test_the_verdict_and_the_reruns_agree(tmp_path, case):
    kind, limit, sources, options = BOUND[case]
    found = npemu.explain(**written(tmp_path, *sources), **options)
    assert (found.run.bottleneck.kind, found.finding.kinds, found.finding.agrees) == (kind, [kind], True)
    assert found.limits[0].limit == limit
    assert found.limits[0].speedup > 1.5
    assert max(found.limits, key=lambda row: row.alone_ns).limit == limit


def test_tied_limits_gain_only_as_a_group(tmp_path):
    found = npemu.explain(**written(tmp_path, loop(FOUR_WORDS, 20)), **CLUSTER)
    tied = {"scratch", "command-bus", "data-bus"}
    assert {found.run.bottleneck.kind, *found.run.bottleneck.tied} == set(found.finding.kinds) == tied
    assert max(row.speedup for row in found.limits) < 1.05
    assert found.finding.speedup > 3
    assert {row.kind for row in found.limits if row.alone_share > 0.9} == tied
    assert "--set bus.commands_per_cycle=2" in found.suggestions[-1].command


def test_a_wrong_verdict_is_overruled(tmp_path):
    found = npemu.explain(**written(tmp_path, loop(SRAM_READ)))
    misjudged = replace(found.run, bottleneck=Bottleneck("compute", [], ""))
    assert conclude(misjudged, found.limits, found.groups) == replace(found.finding, agrees=False)


def test_a_prefetch_that_is_waited_for_only_at_the_start_casts_no_shadow():
    found = npemu.run("md5", mes=1, threads=1, bytes=256)
    assert found.bottleneck.kind == "compute"


def test_rdram_ties_with_the_mes_though_it_is_less_busy():
    verdict = npemu.run("rc4").bottleneck
    assert (verdict.kind, verdict.tied) == ("compute", ["dram"])


def test_a_faster_me_is_measured_in_time(tmp_path):
    limits = by_limit(npemu.explain(**written(tmp_path, loop("nop"))))
    assert limits["me-speed"].speedup == pytest.approx(16, rel=1e-3)
    assert limits["me-speed"].alone_share == 1
    assert [name for name, row in limits.items() if row.used] == ["me-speed"]


def test_lifting_a_latency_saves_just_that_latency(tmp_path):
    found = npemu.explain(**written(tmp_path, loop(f"scratch[read, $data[0], zero, 0, 1], {WAIT}")))
    limits = by_limit(found)
    # 40 reads, each spared 35 cycles of a 700 MHz bus.
    assert found.run.time_ns - limits["scratch-latency"].time_ns == pytest.approx(40 * 35 / 0.7, abs=0.01)
    assert limits["scratch-bandwidth"].speedup == limits["queues"].speedup == 1


@pytest.mark.parametrize("name", LIMITS)
def test_a_limit_that_is_put_back_is_as_long_in_time_as_it_was(name):
    def nanoseconds(machine):
        cycle = 1000 / machine.me.clock_mhz
        bus = cycle * machine.bus.clock_divider
        return {
            "me-speed": cycle,
            "command-bus": bus / machine.bus.commands_per_cycle,
            "data-buses": bus / machine.bus.s_words_per_cycle,
            "bus-latency": bus * machine.bus.push_latency + cycle * machine.me.command_delay,
            "scratch-latency": bus * machine.scratch.latency,
            "scratch-bandwidth": bus / machine.scratch.words_per_cycle,
            "sram-latency": machine.sram.latency / machine.sram.clock_mhz + bus * machine.sram.pull_delay,
            "sram-bandwidth": 1 / machine.sram.clock_mhz / machine.sram.words_per_clock,
            "dram-latency": machine.dram.latency / machine.dram.clock_mhz,
            "dram-bandwidth": machine.dram.bank_recovery + 1 / machine.dram.bytes_per_clock,
            "msf-latency": bus * machine.msf.latency,
            "msf-bandwidth": 1 / machine.msf.line_mbps,
            "crypto-latency": bus * machine.crypto.latency,
            "crypto-bandwidth": 1 / machine.crypto.clock_mhz / machine.crypto.aes_cores,
            "queues": 1 / machine.me.command_fifo_depth,
            "links": cycle * (machine.links.nn_latency + machine.links.barrier_latency),
            "extensions": machine.extensions.mulmod_latency,  # part of the ME, so in its cycles
        }

    real = nanoseconds(Machine())
    without, alone = (
        nanoseconds(idealise(Machine(), [name])),
        nanoseconds(idealise_all_but(Machine(), [name])),
    )
    assert {key for key in real if without[key] != pytest.approx(real[key])} == {name}
    assert {key for key in real if alone[key] == pytest.approx(real[key])} == {name}


def test_a_machine_at_the_ends_of_its_ranges_can_still_be_idealised():
    extreme = npemu.load_machine(settings={"me.clock_mhz": 40_000, "scratch.latency": 100_000})
    assert idealise_all_but(extreme, ["scratch-latency"]).me.clock_mhz == 80_000


def test_a_program_that_counts_on_the_timing_fails_only_some_reruns(tmp_path):
    early = "sram[read, $data[0], zero, 0, 1]\n" + "nop\n" * 200 + ".io_completed $data[0]\n"
    found = npemu.explain(**written(tmp_path, loop(early + "alu[zero, zero, AND, $data[0]]", 3)))
    limits = by_limit(found)
    assert (limits["me-speed"].speedup, limits["me-speed"].failure) == (None, "early-read on ME 0")
    assert limits["sram-latency"].speedup == 1


def test_a_failed_rerun_of_the_verdicts_limit_is_not_overruled_by_a_slight_gain(tmp_path):
    early = "sram[read, $data[0], zero, 0, 1]\n" + "nop\n" * 200 + ".io_completed $data[0]\n"
    write = f"scratch[write, $data[0], zero, 0, 1], {WAIT}"
    found = npemu.explain(**written(tmp_path, loop(f"{early}alu[$data[0], zero, AND, $data[0]]\n{write}", 3)))
    assert (found.run.bottleneck.kind, found.finding.kinds) == ("compute", [])


def test_next_neighbour_registers_that_an_me_keeps_for_itself_speed_up_with_it():
    found = npemu.explain("chacha20-poly1305", mes=1, threads=4, bytes=128)
    assert not any(row.failure for row in found.limits) and found.finding.kinds == ["compute"]


def test_the_advice_runs_and_gains_what_it_says(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("my input").write_bytes(bytes(256))
    line = ["explain", "rc4", "--in", "my input", "--tables", "dram", "--opt", "none", "--out", "out"]
    assert execute([*line, "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert Path("out").stat().st_size == 256
    assert found["suggestions"][0]["speedup"] > 2
    for suggestion in found["suggestions"]:
        _, *arguments = shlex.split(suggestion["command"])
        assert "--out" not in arguments
        assert execute([*arguments, "--json"]) == 0
        gain = json.loads(capsys.readouterr().out)["throughput_mbps"] / found["run"]["throughput_mbps"]
        assert gain == pytest.approx(suggestion["speedup"], rel=1e-3)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("blowfish", {"mes": 2, "threads": 2, "key_setup": "me"}),
        ("rc5", {"mes": 1, "threads": 1, "tables": "K=sram"}),
        ("rc5", {"mes": 2}),
    ],
)
def test_advice_keeps_the_work_and_offers_no_kernel_that_there_is_not(name, options):
    found = npemu.explain(name, bytes=64, **options)
    for suggestion in (each for each in found.suggestions if each.speedup):
        with contextlib.redirect_stdout(io.StringIO()) as out:
            assert execute([*shlex.split(suggestion.command)[1:], "--json"]) == 0
        again = json.loads(out.getvalue())
        assert [flow["sha256"] for flow in again["outputs"]] == [flow.sha256 for flow in found.run.outputs]
        assert found.run.time_ns / again["time_ns"] == pytest.approx(suggestion.speedup, rel=1e-3)
        assert name != "rc5" or "tuned" not in suggestion.command
    # Sixteen flows on two MEs do gain from fourteen more.
    assert options != {"mes": 2} or "--mes 16 --flows 16" in " ".join(s.command for s in found.suggestions)


def test_every_limit_outside_the_me_has_a_chip_that_eases_it():
    assert set(LIMITS) - set(_UPGRADES) == {"me-speed", "extensions", "queues"}


def test_advice_knows_of_crypto_units():
    def commands(**options):
        found = npemu.explain("aes", machine="ixp2850", mes=1, bytes=32, jobs=1, **options)
        return [each.command for each in found.suggestions]

    assert "--kernel offload" in commands(tables="sram")[0]
    assert "crypto.clock_mhz=100" in commands(kernel="offload", set={"crypto.clock_mhz": 50})[-1]
    assert "crypto.slots=2" in commands(kernel="offload", threads=8, set={"crypto.slots": 1})[-1]


def test_the_proof_leads_where_it_widens_the_verdict(tmp_path, capsys):
    page = tmp_path / "why.html"
    assert execute(["explain", "rc4", "--bytes", "64", "--html", str(page)]) == 0
    report = capsys.readouterr().out
    assert "Bottleneck  compute and dram. With ME speed and RDRAM bandwidth" in report
    assert "1.00x" not in report and report.count("No gain") == 1
    html = page.read_text()
    assert "own instructions, tied with RDRAM</h2>" in html
    ringed = re.findall(r'class="part[^"]* limit".*?<text[^>]*>(\w+)', html, re.DOTALL)
    assert set(ringed) == {"ME", "channel"}


def test_the_report_ends_with_a_command(tmp_path, capsys):
    target = written(tmp_path, loop(SRAM_READ))["target"]
    assert execute(["explain", str(target), "--jobs", "1"]) == 0
    report = capsys.readouterr().out
    assert f"npemu profile {target}" in report and "Divide the work" in report and "--threads" not in report
    assert "bears out the verdict" in " ".join(report.split())
    assert execute(shlex.split(report.splitlines()[-1])[1:]) == 0


def test_a_machine_without_a_file_is_spelled_out(tmp_path):
    machine = npemu.load_machine(settings={"sram.latency": 20})
    found = npemu.explain(**written(tmp_path, loop("nop")), machine=machine)
    assert found.suggestions[0].command.endswith("me0.uc --set sram.latency=20")


def test_no_jobs_is_refused():
    with pytest.raises(npemu.NpemuError, match="--jobs"):
        npemu.explain("md5", jobs=0)


def test_ctrl_c_stops_every_rerun(tmp_path):
    # Polling a slow memory makes the reruns with a faster ME long.
    poll = "sram[read, $data[0], zero, 0, 1], sig_done[done]\nspin#:\nbr_!signal[done, spin#]"
    target = written(tmp_path, loop(poll, 300))["target"]
    line = [sys.executable, "-m", "npemu", "explain", target, "--jobs", "2", "--set", "sram.latency=2000"]
    environment = os.environ | {"PYTHONPATH": str(Path(npemu.__file__).parents[1])}
    with subprocess.Popen(line, env=environment, stderr=subprocess.PIPE, text=True) as command:
        emulators = []
        while len(emulators) < 2:
            assert command.poll() is None
            time.sleep(0.01)
            lists = Path(f"/proc/{command.pid}/task").glob("*/children")
            emulators = [pid for path in lists for pid in path.read_text().split()]
        command.send_signal(signal.SIGINT)
        assert (command.stderr.read(), command.wait()) == ("error: interrupted\n", 130)
    assert not any(Path(f"/proc/{pid}").exists() for pid in emulators)
