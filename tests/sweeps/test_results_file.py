"""Whatever is in the way of a sweep's results is kept."""

import csv
import io
import json
import os
import shutil
from pathlib import Path

import pytest

import npemu
from npemu.cli.app import execute
from npemu.errors import UsageError

RESULTS = Path("r.csv")


def sweep(counts, **options):
    options = {"results": RESULTS, "charts": False, "jobs": 1} | options
    return npemu.sweep("count.uc", defines={"N": counts}, **options)


def saved(rows, encoding="utf-8", **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return text.getvalue().encode(encoding)


def test_an_edited_file_is_moved_aside_and_the_sweep_resumes(home):
    sweep([1, 2])
    ours = RESULTS.read_bytes()
    rows = list(csv.reader(ours.decode().splitlines()))
    edits = [
        saved([[*row, note] for row, note in zip(rows, ["note", "good", ""], strict=True)]),
        saved(rows, delimiter=";"),
        saved(rows, "utf-8-sig"),
        saved(rows, "utf-16"),
        saved(rows, lineterminator="\r\n"),
        saved(rows, quoting=csv.QUOTE_ALL),
        saved([row[::-1] for row in rows]),
        saved(rows[:2]),
        ours.replace(b"0.0,", b"0,"),
        b"name,mark\nada,7\n",
    ]
    for number, edited in enumerate(edits, 1):
        RESULTS.write_bytes(edited)
        again = sweep([1, 2])
        assert [point.reused for point in again.points] == [True, True]
        assert again.moved_aside == [f"r.{number}.csv"]
        assert (Path(f"r.{number}.csv").read_bytes(), RESULTS.read_bytes()) == (edited, ours)


@pytest.mark.parametrize("name", ["r.csv", "r.jsonl"])
def test_a_file_is_moved_aside_only_if_it_would_lose_rows(home, capsys, name):
    assert sweep("0x1", results=name).moved_aside == []
    assert sweep("x,2,0x1", results=name).moved_aside == []
    before = Path(name).read_bytes()
    assert execute(f"sweep count.uc -D N=2,0x1 --results {name} --no-charts".split()) == 0
    aside = name.replace(".", ".1.")
    assert f"Moved aside the earlier file is now {aside}" in capsys.readouterr().out
    assert Path(aside).read_bytes() == before


def test_an_edit_during_the_sweep_is_kept_too(home):
    def edit(title, done, total):
        if done == 1 and not Path("r.1.csv").exists():
            RESULTS.write_text("mine")

    assert sweep([1, 2], on_step=edit).moved_aside == ["r.1.csv"]
    assert Path("r.1.csv").read_text() == "mine"


def test_a_link_shares_its_files_journal_and_stays_a_link(home):
    sweep(1)
    Path("link.csv").symlink_to(RESULTS)
    assert sweep(1, results="link.csv").points[0].reused
    assert sweep(2, results="link.csv").moved_aside == [str(home / "r.1.csv")]
    assert Path("link.csv").is_symlink()


def test_nothing_is_replaced_when_no_point_ran(home, capsys):
    def files():
        return {path: path.read_bytes() for path in [*home.glob("r*.csv"), *home.glob("r-charts/*")]}

    Path("r-charts").mkdir()
    Path("r-charts/time.png").write_text("the user's own")
    assert sweep([1, 2], charts=True).moved_aside == ["r-charts/time.1.png"]
    before = files()
    typo = ["sweep", "rc5", "--mes", "1,17", "--tables", "Q=sram", "--jobs", "1", "--results", "r.csv"]
    assert execute(typo) == 2
    assert "r.csv was left as it was" in capsys.readouterr().out
    assert execute(["sweep", "count.uc", "-D", "N=x", "--results", "r.csv", "--json"]) == 3
    assert json.loads(capsys.readouterr().out)["results"] is None
    assert files() == before


@pytest.mark.parametrize("read", ["count.uc", "parts/step.uc", "data", "base.toml", "chip.toml"])
@pytest.mark.parametrize("written", ["r.csv", ".r.csv.journal", "r-charts/cycles.png"])
def test_a_sweep_writes_over_nothing_that_it_reads(home, read, written):
    Path("data").write_text("kept")
    Path("base.toml").write_text("dram.latency = 90\n")
    Path("chip.toml").write_text('base = "base.toml"\n')
    Path("r-charts").mkdir()
    Path(written).symlink_to(home / read)
    with pytest.raises(UsageError, match="this command reads it"):
        sweep(1, charts=True, load=["sram:0=data"], machine="chip.toml")


def test_a_sweep_writes_no_path_twice(home):
    with pytest.raises(UsageError, match="--results writes it"):
        sweep(1, charts=RESULTS)
    assert sorted(os.listdir()) == ["count.uc", "parts"]


def test_the_first_releases_rows_are_kept(home):
    stored = Path(__file__).parents[1] / "promises" / "0.1.0" / "stored"
    for name in ("sweep.csv", ".sweep.csv.journal"):
        shutil.copy(stored / name, name)
    assert sweep(1, results="sweep.csv").moved_aside == ["sweep.1.csv"]
    assert Path("sweep.1.csv").read_bytes() == (stored / "sweep.csv").read_bytes()
