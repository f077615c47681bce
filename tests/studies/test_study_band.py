"""`study --kernel` and `study --uncertainty`, on a small study of their own."""

import csv
import sys
from types import SimpleNamespace

import pytest

import npemu
import validation
from npemu.cli.app import execute
from npemu.studies import Claim, Findings, Point, Study, band, running

# Eight threads that wait for one RDRAM bank.
BOUND = Point("rc5", {"mes": 2, "bytes": 64, "set": {"dram.channels": 1, "dram.banks": 1}})
SAMPLES = 4


def judge(bench, kernel=None):
    result = bench[BOUND].result
    recovery = result.machine["dram"]["bank_recovery"]
    kernel = kernel or bench.kernel
    return [
        Claim(
            "X1", "always", "is right", "verified", f"{result.cycles} cycles", result.verified, value=recovery
        ),
        Claim("X1", "sometimes", "rests long", "24 or more", str(recovery), recovery >= 24),
        Claim("X2", "never", "is instant", "no cycles", str(result.cycles), result.cycles == 0),
        Claim("X3", "by kernel", "is compiled", "it is", kernel, kernel == "compiled"),
    ]


def evaluate(bench):
    return Findings(judge(bench), [], classic=judge(bench, "classic") if bench.kernel != "classic" else ())


@pytest.fixture(autouse=True)
def toy(monkeypatch, tmp_path):
    definition = Study("A toy", "a paper", [], [], evaluate, kernels=("classic", "compiled"), judge=judge)
    monkeypatch.setitem(sys.modules, "npemu.studies.catalog.toy", SimpleNamespace(STUDY=definition))
    monkeypatch.setattr(running, "_names", lambda: ["toy"])
    monkeypatch.setattr(band, "SAMPLES", SAMPLES)
    monkeypatch.chdir(tmp_path)


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_another_kernel_has_the_classic_ledger_beside_its_own(tmp_path, capsys):
    assert execute(["study", "toy", "--kernel", "Compiled"]) == 0
    assert "1 of 1 rows, classic 0" in capsys.readouterr().out
    last = rows(tmp_path / "study-toy-compiled/ledger.csv")[-1]
    assert (last["verdict"], last["classic_verdict"]) == ("holds", "differs")
    page = (tmp_path / "study-toy-compiled/index.html").read_text()
    assert page.index("<td>classic</td>") < page.index("<td>compiled</td>")


def test_each_row_holds_across_the_band_in_part_of_it_or_nowhere(tmp_path):
    assert execute(["study", "toy", "--uncertainty"]) == 0
    folder = tmp_path / "study-toy-uncertainty"
    ledger = rows(folder / "ledger.csv")
    assert [row["band_verdict"] for row in ledger] == ["across", "part", "nowhere", "across"]
    by_chip = rows(folder / "tables/band-by-chip.csv")
    drawn = [int(row["Measured"]) for row in by_chip if row["Subject"] == "sometimes"]
    assert int(ledger[1]["band_holding"]) == sum(recovery >= 24 for recovery in drawn) < len(drawn) == SAMPLES
    (spread,) = rows(folder / "tables/band-ranges.csv")
    assert (int(spread["Lowest"]), int(spread["Highest"])) == (min(drawn), max(drawn))
    cycles = [int(row["Measured"]) for row in by_chip if row["Subject"] == "never"]
    assert cycles[drawn.index(max(drawn))] > cycles[drawn.index(min(drawn))]


def test_an_experiments_own_fields_stay_and_the_rest_is_the_same_chip():
    plain, changed = (
        band.on_sample(3, point).options["set"]
        for point in (BOUND, BOUND.but(set={"dram.bank_recovery": 99, "dram.clock_mhz": 533}))
    )
    assert changed == plain | {"dram.bank_recovery": 99, "dram.clock_mhz": 533}


def test_it_resumes_unless_npemu_has_changed(tmp_path, monkeypatch):
    def chips_run(stop_at=None):
        titles = set()

        def on_step(title, *_):
            if title == stop_at:
                raise KeyboardInterrupt
            titles.add(title)

        result = npemu.study("toy", out="out", uncertainty=True, on_step=on_step)
        return sum(title.startswith("Chip") for title in titles), result.ledger

    with pytest.raises(KeyboardInterrupt):
        chips_run(stop_at="Chip 4 of 4")
    resumed, ledger = chips_run()
    assert resumed == 1
    monkeypatch.setattr(band, "source_digest", lambda: "another")
    assert chips_run() == (SAMPLES, ledger)


def test_the_manual_lists_the_rows_that_do_not_hold_across_the_band(tmp_path, monkeypatch):
    monkeypatch.setattr(validation, "DOCS", tmp_path)
    monkeypatch.setattr(validation, "BANDS", tmp_path)
    assert validation.main(["--uncertainty"]) == 0
    nowhere, part = (tmp_path / "study-toy-band.md").read_text().split("## Rows that hold")[1:]
    assert "| never |" in nowhere and "| sometimes |" in part and "| always |" not in nowhere + part
