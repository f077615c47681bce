"""`--uncertainty`: the sampled machines, a run's range, and gains paired on the same machines."""

import json
from pathlib import Path

import pytest

import npemu
from npemu.cli.app import execute
from npemu.experiments.felt import felt_fields
from npemu.machine import Machine, load_machine
from npemu.machine.fields import fields, note, plausible_ranges, values_of
from npemu.machine.sampling import SAMPLES, ends, free_fields, held_fields, sample
from npemu.runner import prepare, simulate

SMALL = {"mes": 8, "bytes": 32}
# One reference to each memory, alone on the chip.
PROBE = """
.reg at $in $out $$in[2] $$out[2]
.sig done
immed[at, 0]
immed[$out, 0]
immed[$$out[0], 0]
immed[$$out[1], 0]
scratch[read, $in, at, 0, 1], ctx_swap[done]
scratch[write, $out, at, 0, 1], ctx_swap[done]
sram[read, $in, at, 0, 1], ctx_swap[done]
sram[write, $out, at, 0, 1], ctx_swap[done]
dram[read, $$in[0], at, 0, 1], sig_done[done]
ctx_arb[done]
dram[write, $$out[0], at, 0, 1], sig_done[done]
ctx_arb[done]
ctx_arb[kill]
"""


@pytest.fixture(scope="module")
def rc5():
    return npemu.run("rc5", **SMALL, uncertainty=True)


def test_just_the_guessed_fields_have_a_range_and_it_holds_their_value():
    guessed = {key for key, field in fields().items() if note(field, "source") in ("assumed", "fitted")}
    assert set(plausible_ranges()) == guessed
    for key, guess in plausible_ranges().items():
        assert guess.low <= values_of(Machine())[key] <= guess.high and guess.low < guess.high, key


@pytest.mark.parametrize("number", range(SAMPLES))
def test_a_sample_is_in_range_and_keeps_the_printed_latencies(number, tmp_path):
    change = sample(Machine(), number, free_fields())
    for key, value in change.items():
        assert plausible_ranges()[key].low <= value <= plausible_ranges()[key].high, key
    (tmp_path / "probe.uc").write_text(PROBE)
    memories = npemu.run(tmp_path / "probe.uc", set=change).memories
    # How long a reference waits for its memory's clock depends on when it comes: see docs/timing.md.
    for name, read, write, slack in (("scratch", 100, 40, 2), ("sram", 130, 53, 5), ("dram", 295, 53, 4)):
        assert memories[name].read_latency.mean == pytest.approx(read, abs=slack), name
        assert memories[name].write_latency.mean == pytest.approx(write, abs=2), name


def test_the_range_holds_the_run_and_each_field_alone(rc5):
    found = rc5.uncertainty
    assert (found.samples, found.failed, sum(found.bottlenecks.values())) == (32, 0, 1)
    assert found.low_mbps < rc5.throughput_mbps < found.high_mbps
    swings = [each.high_mbps - each.low_mbps for each in found.fields]
    assert swings == pytest.approx(sorted(swings, reverse=True), abs=0.01)
    assert all(found.low_mbps <= each.low_mbps <= each.high_mbps <= found.high_mbps for each in found.fields)
    bank = next(each for each in found.fields if each.field == "dram.bank_recovery")
    assert bank.low_mbps == npemu.run("rc5", **SMALL, set={bank.field: 48}).throughput_mbps
    assert npemu.run(**rc5.workload, machine=rc5.machine) == rc5


@pytest.mark.parametrize(
    ("target", "options"), [("rc5", SMALL), ("sha1", {"mes": 2, "parallel": "helper", "bytes": 64})]
)
def test_a_field_that_is_skipped_cannot_be_felt(target, options):
    prepared = prepare(target, options)
    run = simulate(prepared)
    skipped = set(free_fields()) - set(felt_fields(prepared.job, run.counters))
    assert "extensions.mulmod_latency" in skipped
    for end in (0, 1):
        change = {key: ends(Machine(), key)[end] for key in skipped}
        assert npemu.run(target, **options, set=change).cycles == run.cycles


def test_what_the_user_sets_is_held(tmp_path):
    (tmp_path / "mine.toml").write_text("dram.turnaround = 5\n")
    options = {"mes": 1, "threads": 1, "bytes": 8, "uncertainty": True}
    found = npemu.run(
        "rc5", **options, machine=tmp_path / "mine.toml", set={"dram.bank_recovery": 24}
    ).uncertainty
    assert found.held == ["dram.bank_recovery", "dram.turnaround"]
    assert not {each.field for each in found.fields} & set(found.held)
    assert ends(load_machine(settings={"dram.turnaround": 20}), "dram.turnaround") == (1, 20)


def test_code_that_is_scheduled_for_its_links_is_made_again_for_each_sample():
    found = npemu.run("aes", mes=2, threads=1, bytes=16, parallel="fork-join", uncertainty=True).uncertainty
    assert (found.samples, found.failed) == (32, 0)


def test_compare_pairs_the_runs_chip_by_chip(rc5):
    longer = npemu.run("rc5", **SMALL, rounds=20)
    assert npemu.compare(rc5, longer).uncertainty is None
    gain = npemu.compare(rc5, longer, uncertainty=True).uncertainty
    chips = [sample(Machine(), number, free_fields()) for number in range(SAMPLES)]
    first, second = (npemu.run("rc5", **SMALL, rounds=rounds, set=chips[0]).time_ns for rounds in (None, 20))
    assert gain.samples == 32 and gain.low <= round(first / second, 4) <= gain.high
    assert rc5.uncertainty.sample_ns[0] == first
    assert npemu.compare(rc5, rc5).uncertainty.faster == 0


def test_compare_will_not_repeat_a_run_whose_source_has_changed(tmp_path):
    source = tmp_path / "p.uc"
    source.write_text("ctx_arb[kill]")
    before = npemu.run(source)
    source.write_text("nop\nctx_arb[kill]")
    with pytest.raises(npemu.NpemuError, match="its files have changed"):
        npemu.compare(before, npemu.run(source), uncertainty=True)


def test_explain_says_whether_each_gain_holds():
    found = npemu.explain("rc5", mes=1, threads=1, bytes=64, opt="none", uncertainty=True)
    for gain in (found.finding.uncertainty, found.suggestions[0].uncertainty):
        assert gain.faster == gain.samples == 32 and 1 < gain.low <= gain.high


def test_the_reports(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert execute(["run", "rc5", "--bytes", "256"]) == 0
    assert "dram.bank_recovery sets this limit" in capsys.readouterr().out
    assert execute(["run", "md5", "--mes", "1", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["bottleneck"]["assumption"] is None
    Path("p.uc").write_text(PROBE)
    assert execute(["run", "p.uc", "--uncertainty", "--html", "page.html"]) == 0
    assert "ns on 32 plausible chips" in capsys.readouterr().out
    assert "The range, whatever" in Path("page.html").read_text()


def test_a_sweep_has_the_same_range_as_a_run(rc5, tmp_path):
    done = npemu.sweep("rc5", mes=[1, 8], bytes=32, uncertainty=True, charts=tmp_path)
    assert (done.rows[1]["low_mbps"], done.rows[1]["high_mbps"]) == (
        rc5.uncertainty.low_mbps,
        rc5.uncertainty.high_mbps,
    )
    assert done.charts


def test_a_field_that_tells_two_runs_apart_is_held_in_both(rc5):
    worse = npemu.run("rc5", **SMALL, set={"dram.bank_recovery": 30}, uncertainty=True)
    assert npemu.compare(rc5, worse).uncertainty is None  # their samples are not the same chips
    gain = npemu.compare(rc5, worse, uncertainty=True).uncertainty
    assert gain.slower == 32 and gain.high < 1


def test_a_file_that_only_names_a_preset_holds_nothing(tmp_path):
    (tmp_path / "mine.toml").write_text('base = "ixp2800-2004"\n')
    assert held_fields(load_machine(tmp_path / "mine.toml")) == []
    assert held_fields(load_machine(tmp_path / "mine.toml", {"dram.turnaround": 5})) == ["dram.turnaround"]
