import csv
import json
import os
from pathlib import Path

import pandas
import pytest

import npemu
from npemu.cli.app import execute
from npemu.errors import UsageError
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
    assert sorted(os.listdir("r-charts")) == [
        "cycles.png",
        "energy.png",
        "throughput.png",
        "time.png",
        "utilization.png",
    ]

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
    monkeypatch.setattr("npemu.experiments.executor.fingerprint.PACKAGE", home)
    assert key("md5") != before


def test_a_change_to_npemu_itself_stops_the_sweep(home, monkeypatch):
    (planned,) = plan_points(choices(["count.uc"], {"defines": {"N": 1}}, False))
    monkeypatch.setattr("npemu.experiments.executor.fingerprint.PACKAGE", home)
    with pytest.raises(UsageError, match="changed during the sweep"):
        perform(planned.task, print)


def test_csv_text_stays_text():
    cells = {"=a": "=1+1", "b": " @x", "c": -1, "d": 'x,"y"\r\n\x1b[0m'}
    heading, row = csv.reader(as_csv([cells]).decode().splitlines())
    assert (heading[0], *row[:3]) == ("'=a", "'=1+1", "' @x", "-1")
    assert row[3].startswith('x,"y" ') and row[3].isprintable()


def used(sweep, *columns):
    assert {row["status"] for row in sweep.rows} == {"ok"}
    return [tuple(row[column] for column in columns) for row in sweep.rows]


def test_an_option_goes_only_to_the_points_that_it_fits(home):
    sweep = npemu.sweep(["rc5", "md5"], mode="cbc,icbc", chains="2,4", iblock=16, mes=1, **TINY)
    assert used(sweep, "target", "mode", "chains", "iblock") == [
        ("rc5", "cbc", None, None),
        ("rc5", "icbc", 2, 16),
        ("rc5", "icbc", 4, 16),
        ("md5", None, None, None),
    ]
    assert sweep.rows[2]["cycles"] == npemu.run("rc5", mode="icbc", chains=4, iblock=16, mes=1, **TINY).cycles
    mixed = npemu.sweep(["md5", "count.uc"], defines={"N": 3}, mes=1, **TINY)
    assert used(mixed, "bytes", "defines.N") == [(64, None), (None, "3")]


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ({"parallel": "flow,pipeline", "wait": "poll"}, "wait"),
        ({"key_setup": "host,me", "barrier": "hardware"}, "barrier"),
    ],
)
def test_an_option_of_one_value_of_an_axis(options, name):
    planned = plan_points(choices(["blowfish"], options, False))
    assert [each.task.settings.get(name) for each in planned] == [None, options[name]]


def test_a_value_that_fits_no_point_stays_unless_it_only_pads_a_paired_list():
    def given(target, name, paired, **options):
        return [
            each.task.settings.get(name) for each in plan_points(choices([target], options, paired), paired)
        ]

    assert given("md5", "key_setup", False, key_setup="host,me") == ["host", "me"]
    assert given("rc5", "chains", True, mode="cbc,icbc", chains="1,4") == [None, 4]


def test_a_define_that_no_source_uses_is_warned_of_once(home, capsys):
    assert execute(["sweep", "count.uc", "-D", "N=3", "-D", "CONT=1,2", "--jobs", "1"]) == 0
    assert capsys.readouterr().err.count("CONT, but no source uses it") == 1


def test_a_hash_runs_once_beside_a_cipher_run_both_ways():
    planned = plan_points(
        choices(["md5", "rc5"], {"decrypt": [False, True], "key": "00" * 16, "rounds": 12}, False)
    )
    assert [sorted(each.task.settings) for each in planned] == [
        [],
        ["key", "rounds"],
        ["decrypt", "key", "rounds"],
    ]


@pytest.mark.parametrize(
    ("options", "complaint"),
    [("--mode cbc,ecb --chains 4", "add --mode icbc"), ("--html a", "npemu run"), ("--out a", "--results")],
)
def test_an_option_that_fits_no_point_is_refused(home, capsys, options, complaint):
    assert execute(["sweep", "rc5", "--jobs", "1", *options.split()]) == 2
    assert complaint in capsys.readouterr().err


def test_warnings_are_shown_once_even_for_reused_points(home, capsys):
    early = ".reg a $x\n.sig s\nimmed[a, N]\nsram[read, $x, a, 0, 1], sig_done[s]\nalu[a, --, B, $x]\n"
    Path("early.uc").write_text(early + "ctx_arb[s]\nctx_arb[kill]\n")
    command = f"sweep {home}/early.uc -D N=4,8 --jobs 1 --results r.csv --no-charts".split()
    said = []
    for _ in range(2):
        assert execute(command) == 0
        said.append(capsys.readouterr())
    assert "2 reused" in said[1].out and said[0].err == said[1].err
    assert said[0].err.count("[early-read]") == 1
    assert f"warning: {home}/early.uc:5" in said[0].err


def test_the_table_has_a_steady_rate_only_where_there_is_one(home, capsys):
    def table(sizes):
        execute(f"sweep rc5 --mes 1 --bytes {sizes} --jobs 1".split())
        return [line.split() for line in capsys.readouterr().out.splitlines()]

    assert "steady" not in table("8,9")[0]
    heading, short, long, *_ = table("8,4K")
    assert (heading[2], short[2]) == ("steady", "-") and float(long[2]) > float(long[1])
