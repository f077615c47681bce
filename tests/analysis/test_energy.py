"""The estimate of energy, against sums done by hand."""

import pytest

import npemu
from npemu.cli.app import execute
from npemu.machine.sampling import energy_fields

PROGRAM = """
.reg at $in[2] $$in[2]
.xfer_order $in[0] $in[1]
.sig done
immed[at, 0]
scratch[read, $in[0], at, 0, 1], ctx_swap[done]
sram[read, $in[0], at, 0, 2], ctx_swap[done]
dram[read, $$in[0], at, 0, 1], sig_done[done]
ctx_arb[done]
ctx_arb[kill]
"""
FREE = dict.fromkeys(energy_fields(), 0)
SMALL = {"mes": 1, "threads": 1, "bytes": 32}


@pytest.fixture
def program(tmp_path):
    (tmp_path / "reads.uc").write_text(PROGRAM)
    return tmp_path / "reads.uc"


@pytest.mark.parametrize(
    ("field", "part", "count"),
    [
        ("command_pj", "buses", 3),
        ("bus_word_pj", "buses", 1 + 2 + 2),
        ("buffer_word_pj", "scratch", 1),
        ("sram_word_pj", "sram", 2),
        ("dram_byte_pj", "dram", 16),  # 8 were asked for
    ],
)
def test_each_thing_is_paid_for_once(program, field, part, count):
    energy = npemu.run(program, set=FREE | {f"energy.{field}": 1000}).energy
    assert energy.nj == energy.parts[part] == count
    assert energy.nj_per_byte == 0


@pytest.mark.parametrize(
    ("settings", "watts"),
    [
        ({"energy.rest_mw": 1000}, 1),
        ({"energy.sram_channel_mw": 1000}, 4),
        ({"energy.dram_channel_mw": 1000}, 3),
        ({"energy.me_busy_pj": 1000, "energy.me_waiting_pj": 1000}, 16 * 1.4),
    ],
)
def test_what_is_always_on_gives_its_own_power(program, settings, watts):
    assert npemu.run(program, set=FREE | settings).energy.watts == pytest.approx(watts, abs=0.001)


def test_a_busy_cycle_is_one_that_executes_or_aborts(tmp_path):
    (tmp_path / "p.uc").write_text("nop\nbr[on#]\nnop\non#: nop\nctx_arb[kill]")
    run = npemu.run(tmp_path / "p.uc", set=FREE | {"energy.me_busy_pj": 1000})
    assert run.energy.nj == 4 + run.mes[0].aborted > 4


def test_the_range_draws_the_coefficients_unless_they_are_held():
    drawn = npemu.run("rc5", **SMALL, uncertainty=True)
    band = drawn.uncertainty.energy
    assert band.low_nj < 0.8 * drawn.energy.nj < 1.2 * drawn.energy.nj < band.high_nj
    assert not any(each.field.startswith("energy") for each in drawn.uncertainty.fields)
    held = npemu.run("rc5", **SMALL, uncertainty=True, set=FREE | {"energy.rest_mw": 1000}).uncertainty
    assert held.energy.sample_nj == pytest.approx(held.sample_ns, abs=0.002)  # a watt is a nJ every ns


def test_compare_gives_the_ratio_by_the_byte_and_pairs_the_chips():
    short, long = (npemu.run("rc5", **SMALL, rounds=rounds) for rounds in (8, 32))
    found = npemu.compare(long, short, uncertainty=True)
    assert found.energy_ratio == pytest.approx(short.energy.nj / long.energy.nj, abs=1e-4)
    assert found.energy_uncertainty.faster == 32


def test_a_stored_run_without_an_estimate_is_still_compared():
    new = npemu.run("rc5", **SMALL).to_dict()
    old = {key: value for key, value in new.items() if key != "energy"}
    old["machine"] = {key: value for key, value in new["machine"].items() if key != "energy"}
    found = npemu.compare(old, new)
    assert (found.speedup, found.energy_ratio, found.setup) == (1, None, [])


def test_it_stays_out_of_the_short_report(capsys):
    assert execute(["run", "rc5", "--mes", "1", "--bytes", "32"]) == 0
    assert "nJ" not in capsys.readouterr().out
