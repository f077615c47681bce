"""The parts that all studies share, on a small study of their own."""

import csv
import json
import re
import sys
from dataclasses import replace
from types import SimpleNamespace

import pytest

import npemu
import validation
from npemu.cli.app import execute
from npemu.errors import CheckError, CycleLimitError, UsageError
from npemu.native import microcode_path
from npemu.studies import (
    Bench,
    Cause,
    Chart,
    Claim,
    Findings,
    Point,
    Section,
    Study,
    Table,
    criteria,
    running,
)
from npemu.studies.ledger import enter

ONE = Point("md5", {"mes": 1, "threads": 1, "bytes": 2048})
TWO = ONE.but(mes=2)
HOSTILE = "=<b>x|y"


def twice_the_mes(bench):
    bench.run("Scaling", [ONE, TWO])
    gain = bench[TWO].mbps / bench[ONE].mbps

    def cause():
        faster = bench[ONE.but(set={"me.clock_mhz": 2800})].mbps / bench[ONE].mbps
        return Cause("The ME is the limit.", f"Twice its clock gives {faster:.1f} times.", faster > 1.5)

    claims = [
        Claim("X1", "MD5", "doubles", "1.8 times", f"{gain:.1f}", criteria.almost_linear(gain), cause, True),
        Claim("X2", HOSTILE, "gains little", "under 25%", f"{gain:.1f}", criteria.little(gain - 1), cause),
    ]
    chart = Chart("rate", "line", "Rate", [1, 2], {"": {"MD5": [1, gain]}}, main=True, findings=["X2"])
    table = Table("gain", "Gain", [{"Name": HOSTILE, "Gain": gain - 1}], {"Gain": "+.0%"}, main=True)
    return Findings(claims, [Section("Scaling", ["Two MEs."], [chart], [table])])


@pytest.fixture
def toy(monkeypatch, tmp_path):
    definition = Study("A toy", "a paper", ["How."], ["Nothing."], twice_the_mes, "nothing")
    monkeypatch.setitem(sys.modules, "npemu.studies.catalog.toy", SimpleNamespace(STUDY=definition))
    monkeypatch.setattr(running, "_names", lambda: ["toy"])
    monkeypatch.chdir(tmp_path)


def test_verdicts_follow_the_runs_and_only_a_difference_gets_a_cause(toy, tmp_path):
    result = npemu.study("toy")
    holding, differing = result.ledger
    assert (holding.verdict, holding.basis, holding.cause) == ("holds", "fitted", None)
    assert (differing.verdict, differing.basis, differing.cause.shown) == ("differs", "predicted", True)
    assert result.summary[0].startswith("1 of 2 findings hold in full (0 predicted, 1 fitted)")
    assert [row["experiment"] for row in result.runs] == ["Scaling", "Scaling", "Further runs"]
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("cause", [None, lambda: Cause("A guess.", "It failed its test.", False)])
def test_a_row_without_a_cause_that_is_borne_out_is_unexplained(cause):
    entry = enter(Claim("X1", "MD5", "doubles", "1.8 times", "1.0", False, cause), explain=True)
    assert (entry.cause, entry.remarks) == (Cause("Unexplained.", "", False), ["unexplained"])


def test_an_algorithm_looks_the_same_whatever_shares_its_chart():
    def style(*names):
        svg = Chart("c", "line", "", [1, 2], {"": {name: [1, 2] for name in names}}).draw("svg").decode()
        marker, colour = re.findall(r'<use xlink:href="#(m\w+)"[^>]*fill: (#\w+)', svg)[
            -1
        ]  # the legend's last
        return marker, colour

    assert style("DES", "RC4") == style("MD5", "AES", "RC4") != style("RC4", "MD5")


def test_one_command_regenerates_the_manuals_page(toy, tmp_path, monkeypatch):
    monkeypatch.setattr(validation, "DOCS", tmp_path)
    assert validation.main(["nothing"]) == 2
    assert validation.main([]) == 0
    page = (tmp_path / "study-toy.md").read_text()
    assert "| =<b>x\\|y | +" in page and "The ME is the limit." in page
    assert "(images/toy-rate.png)" in page and (tmp_path / "images/toy-rate.png").stat().st_size < 30_000


def test_the_command_writes_a_folder_in_which_text_stays_text(toy, tmp_path, capsys):
    assert execute(["study", "TOY", "--quick", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert [entry["cause"] for entry in printed["ledger"]] == [None, None]
    folder = tmp_path / printed["folder"]
    names = {path.relative_to(folder).as_posix() for path in folder.rglob("*.*")}
    assert names == {
        "index.html",
        "ledger.csv",
        "runs.csv",
        "tables/gain.csv",
        "charts/rate.csv",
        "charts/rate.png",
    }
    page = (folder / "index.html").read_text()
    assert HOSTILE not in page and "leaves out nothing." in page
    rows_of_x2, figure = page.partition('<tbody id="X2">')[2].split('<figure id="chart-rate">')
    assert 'href="#chart-rate"' in rows_of_x2 and page.count('href="#chart-rate"') == 1
    assert 'href="#X2"' in figure and 'href="#X1"' not in figure
    rows = list(csv.DictReader((folder / "ledger.csv").read_text().splitlines()))
    assert [(row["subject"], row["verdict"]) for row in rows] == [
        ("MD5", "holds"),
        (f"'{HOSTILE}", "differs"),
    ]


def test_a_bare_command_lists_the_studies(toy, capsys):
    assert execute(["study"]) == 0
    assert capsys.readouterr().out.startswith("toy         A toy\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["tooy"], "did you mean 'toy'"),
        (["--quick"], "name the study"),
        (["--uncertainty"], "name the study"),
        (["toy", "--kernel", "compiled"], "takes classic, not 'compiled'"),
        (["toy", "--uncertainty"], "has no error band"),
        (["toy", "--jobs", "0"], "--jobs"),
        (["toy", "--out", "file"], "cannot write file"),
    ],
)
def test_bad_usage_is_refused_before_any_run(toy, tmp_path, capsys, arguments, message):
    (tmp_path / "file").write_text("kept")
    assert execute(["study", *arguments]) == 2
    assert message in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["kept"]


def test_a_study_writes_no_file_twice_and_over_none_that_it_reads(toy, tmp_path):
    link = tmp_path / "out" / "tables" / "gain.csv"
    link.parent.mkdir(parents=True)
    for target, reason in (("../runs.csv", "--out writes it"), (microcode_path() / "md5.uc", "reads it")):
        link.symlink_to(target)
        with pytest.raises(UsageError, match=reason):
            npemu.study("toy", out="out", on_step=lambda *_: pytest.fail("it ran"))
        link.unlink()


def test_a_point_runs_once_however_its_machine_is_spelled():
    bench = Bench(jobs=1)
    assert bench[ONE] is bench[ONE.but(machine="ixp2800", set={"sram.clock_mhz": 200})]
    assert bench[ONE] is not bench[ONE.but(set={"sram.clock_mhz": 233})]


def test_workers_give_what_one_process_gives():
    points = [ONE.but(bytes=64 * n) for n in range(1, 7)]
    benches = [Bench(jobs=1), Bench(jobs=2)]
    for bench in benches:
        bench.run("Sizes", points)
    assert benches[0].rows() == benches[1].rows()


def test_an_impossible_point_has_a_reason():
    bench, point = Bench(jobs=1), Point("aes", {"tables": "local"})
    assert bench.get(point) is None
    assert "local" in bench.refusal(point)
    with pytest.raises(UsageError, match=r"aes \(tables=local"):
        bench[point]


def without_its_data(prepared):
    return replace(
        prepared, job=replace(prepared.job, loads=[x for x in prepared.job.loads if x.space != "dram"])
    )


def test_the_command_names_the_run_that_failed(toy, monkeypatch, capsys):
    monkeypatch.setitem(ONE.options, "max_cycles", 10)
    assert execute(["study", "toy"]) == 5
    assert "its run of md5 (mes=1" in capsys.readouterr().err


def test_a_run_that_fails_stops_the_study():
    with pytest.raises(CycleLimitError, match="md5"):
        Bench(jobs=1).get(ONE.but(max_cycles=10))
    with pytest.raises(CheckError, match="the output is wrong"):
        Bench(jobs=1).get(replace(ONE, alter=without_its_data))
