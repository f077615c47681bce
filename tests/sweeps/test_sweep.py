import csv
import json
import os
from pathlib import Path

import pandas
import pytest

import npemu
from npemu.cli.app import execute
from npemu.errors import UsageError
from npemu.experiments.pool import run_all
from npemu.experiments.sweeps.axes import choices
from npemu.experiments.sweeps.points import plan_points
from npemu.experiments.sweeps.tasks import perform
from npemu.render.tables import as_csv

TINY = {"bytes": 64, "threads": 1}


def places(paired=False, **options):
    return [tuple(each.at.values()) for each in plan_points(choices(["md5"], options, paired))]


def key(target, **options):
    return plan_points(choices([target], options, False))[0].key


def test_lists_combine_or_pair():
    lists = {"bytes": "1K, 64", "set": ["SRAM.clock_mhz=200,233", "dram.latency=50"]}
    assert places(**lists) == [(1024, 200), (1024, 233), (64, 200), (64, 233)]
    assert places(True, **lists) == [(1024, 200), (64, 233)]
    assert places(mes=pandas.Series([1, 2]).to_numpy()) == [(1,), (2,)]


def test_a_comma_in_a_path_is_no_list(home):
    Path("a,b").write_text("x")
    assert places(inputs=["a,b"]) == [()]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"mes": "1,2", "threads": "1,2,3", "zip": True}, "mes has 2, threads has 3"),
        ({"mes": "1,,2"}, "empty value"),
        ({"mes": []}, "is empty"),
        ({"mes": "1,2", "threads": 9}, "--threads: 9"),
        ({"set": ["sram.clok_mhz=1,2"]}, "clock_mhz"),
        ({"machine": "ixp2800,gone.toml"}, "gone.toml"),
        ({"inputs": ["gone.bin"]}, "cannot read gone.bin"),
        ({"out": "x"}, "one run's files"),
        ({"jobs": 0}, "--jobs"),
        ({"results": "r.txt"}, ".csv or .jsonl"),
        ({"seed": range(1000), "flows": range(1000)}, "1,000,000 points"),
    ],
)
def test_mistakes_are_refused_at_the_start(home, options, message):
    with pytest.raises(UsageError, match=message):
        npemu.sweep("md5", **options)


@pytest.mark.parametrize("name", ["marks.csv", "log.jsonl"])
def test_other_files_are_not_replaced(home, name):
    Path(name).write_text('{"mine": 1}\n')
    with pytest.raises(UsageError, match="does not hold a sweep's results"):
        npemu.sweep("md5", results=name)
    assert Path(name).read_text() == '{"mine": 1}\n'


def test_rows_match_single_runs_and_are_reused(home, capsys):
    Path("r-charts").mkdir()
    Path("r-charts/time.png").write_text("Software\0Matplotlib: the user's own")
    command = "sweep md5 --mes 1,2,17 --threads 1 --bytes 64 --jobs 1 --results r.csv"
    assert execute(command.split()) == 0
    assert "17  impossible [1]" in capsys.readouterr().out
    frame = pandas.read_csv("r.csv")
    assert list(frame.status) == ["ok", "ok", "usage"]
    assert "17 is out of range" in frame.reason[2]
    single = npemu.run("md5", mes=2, **TINY)
    assert (frame.cycles[1], frame.throughput_mbps[1]) == (single.cycles, single.throughput_mbps)
    assert frame["sram.clock_mhz"][1] == single.machine["sram"]["clock_mhz"]
    assert sorted(os.listdir("r-charts")) == ["cycles.png", "throughput.png", "time.png", "utilization.png"]

    again = npemu.sweep("md5", mes=[2, 1], results="r.csv", charts=False, **TINY)
    assert [point.reused for point in again.points] == [True, True]
    assert list(pandas.DataFrame(again.rows).cycles) == [frame.cycles[1], frame.cycles[0]]


def test_a_sweep_with_no_result_fails(home, capsys):
    assert execute(["sweep", "count.uc", "-D", "N=x,y", "--jobs", "1", "--json"]) == 3
    document = json.loads(capsys.readouterr().out)
    assert [row["status"] for row in document["rows"]] == ["assembly", "assembly"]
    assert document["rows"][0]["reason"].startswith("count.uc:3")


def test_whatever_decides_a_result_changes_its_key(home, monkeypatch):
    npemu.new_algorithm("mine")
    with open("mine.py", "a") as module:
        module.write("import sweep_neighbour\nPath(__file__).with_suffix('.tbl').read_text()\n")
    for name in ("sweep_neighbour.py", "mine.tbl", "data"):
        Path(name).touch()
    Path("chip.toml").write_text("dram.latency = 90\n")

    def keys():
        return key("mine.py", inputs=["data"], machine="chip.toml"), key("count.uc", load=["sram:0=data"])

    edits = dict.fromkeys(["mine.py", "mine.uc", "sweep_neighbour.py", "mine.tbl"], (True, False))
    edits |= {"chip.toml": (True, False), "parts/step.uc": (False, True), "data": (True, True)}
    for name, changes in (edits | {"unrelated.csv": (False, False)}).items():
        before = keys()
        with open(name, "a") as file:
            file.write("sram.latency = 20\n" if name == "chip.toml" else "\n")
        assert tuple(old != new for old, new in zip(before, keys(), strict=True)) == changes, name
    before = key("md5")
    monkeypatch.setattr("npemu.experiments.sweeps.tasks.__version__", "99")
    assert key("md5") != before


def test_a_worker_with_other_microcode_is_refused(home, monkeypatch):
    (planned,) = plan_points(choices(["count.uc"], {"defines": {"N": 1}}, False))
    monkeypatch.setattr("npemu.experiments.sweeps.tasks.microcode_path", lambda: home)
    with pytest.raises(UsageError, match="not the one that began"):
        perform(planned.task)


def test_csv_text_stays_text():
    cells = {"=a": "=1+1", "b": " @x", "c": -1, "d": 'x,"y"\r\n\x1b[0m'}
    heading, row = csv.reader(as_csv([cells]).decode().splitlines())
    assert (heading[0], *row[:3]) == ("'=a", "'=1+1", "' @x", "-1")
    assert row[3].startswith('x,"y" ') and row[3].isprintable()


def test_a_crash_costs_one_item():
    first, crash, error, last = run_all(
        eval, ["1", "__import__('os')._exit(9)", "1/0", "print(2) or 2"], jobs=1
    )
    assert (first, last) == (1, 2)
    assert "status 9" in str(crash)
    assert "ZeroDivisionError" in str(error)
