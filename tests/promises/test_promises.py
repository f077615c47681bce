"""Programs written against a release keep working, and files stored with it still open."""

import csv
import json
import shutil
from pathlib import Path

import observe
import pytest

import npemu
from npemu.asm import assemble, disassemble_file, load_image
from npemu.machine import format_machine

FIRST, SECOND = RELEASES = ("0.1.0", "0.2.0")


def pinned(name, release=FIRST):
    return json.loads((Path(__file__).with_name(release) / f"{name}.json").read_text())


@pytest.fixture
def release():
    return FIRST


@pytest.fixture(autouse=True)
def stored(release, tmp_path, monkeypatch):
    """A copy of the files that were stored with the release, as the working folder."""
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name(release) / "stored", tmp_path / "stored"))


@pytest.mark.parametrize("release", RELEASES)
def test_every_flag_is_still_taken(release):
    now = observe.flags()
    lost = {
        command: set(flags) - set(now.get(command, ())) for command, flags in pinned("flags", release).items()
    }
    assert not any(lost.values()), lost


@pytest.mark.parametrize("release", RELEASES)
def test_public_names_keep_their_parameters_and_fields(release):
    now = observe.imports()
    for name, members in pinned("imports", release).items():
        assert [member for member in now[name] if member in members] == members, name


@pytest.mark.parametrize(
    ("release", "line"), [(each, line) for each in RELEASES for line in pinned("answers", each)]
)
def test_a_command_keeps_its_status_and_json_keys(release, line):
    then = pinned("answers", release)[line]
    status, document = observe.answer(line)
    keys = observe.keys(document)
    # A list may have filled or emptied since.
    wanted = (key.removesuffix("[]") for key in then["keys"])
    lost = [key for key in wanted if not any(f"{now}.".startswith((f"{key}.", f"{key}[")) for now in keys)]
    assert (status, lost) == (then["status"], [])


@pytest.mark.parametrize("run", pinned("runs"), ids=lambda run: f"{run['target']} {run['options']}")
def test_a_run_keeps_its_cycles_code_and_statistics(run):
    figures, _ = observe.run(run["target"], run["options"], set(pinned("statistics")))
    assert figures == run["figures"]


def test_a_machine_file_gives_every_value_that_it_holds():
    def assignments(text):
        return {line.partition("#")[0].strip() for line in text.splitlines()}

    machine = npemu.load_machine("machine.toml")
    assert assignments(Path("machine.toml").read_text()) <= assignments(format_machine(machine))
    assert (machine.sram.clock_mhz, machine.bus.command_cycles, machine.dram.channels) == (233, 3, 1)
    assert npemu.load_machine("faster.toml").dram.channels == 2


@pytest.mark.parametrize("name", ["result.json", "profile.json", "explain.json"])
def test_a_result_repeats_and_compares(name):
    document = json.loads(Path(name).read_text())
    then = document.get("run", document)
    again = npemu.run(**then["workload"], machine=then["machine"])
    assert (again.cycles, again.to_dict()["outputs"] and again.outputs[0].sha256) == (
        then["cycles"],
        then["outputs"] and then["outputs"][0]["sha256"],
    )
    assert npemu.compare(name, again).speedup == 1


def test_an_image_keeps_its_words_names_and_lines():
    image, fresh = load_image("sum.img"), assemble("sum.uc")
    assert (image.words, image.registers, image.source(3).line) == (fresh.words, fresh.registers, 15)
    Path("again.uc").write_text(disassemble_file("sum.raw", raw=True))
    assert assemble("again.uc").words == fresh.words


@pytest.mark.parametrize(("name", "targets"), [("sweep.csv", ["rc5", "md5"]), ("sweep.jsonl", ["rc5"])])
def test_a_sweep_is_taken_up_again_with_its_columns(name, targets):
    def rows():
        lines = Path(name).read_text().splitlines()
        return list(csv.DictReader(lines)) if name.endswith(".csv") else [*map(json.loads, lines)]

    then = rows()
    npemu.sweep(targets, mes=[1, 2], bytes=64, results=name, charts=False)
    for old, new in zip(then, rows(), strict=True):
        assert old.keys() <= new.keys()
        assert all(old[key] == new[key] for key in ("target", "mes", "cycles", "throughput_mbps"))


def test_a_lab_is_handed_out_and_gives_the_same_marks():
    assert {"answers.txt", "chip.toml", "double.uc"} <= {
        path.name for path in npemu.start_lab("lab", "begun")
    }
    right, untouched = (npemu.grade_lab("lab", [folder], jobs=1)[0] for folder in ("submission", "begun"))
    assert (right.points, untouched.points, right.out_of) == (6, 0, 6)


@pytest.mark.parametrize("release", [SECOND])
def test_the_second_releases_files_open_whole(release):
    machine = npemu.load_machine("machine.toml")
    assert (machine.crypto.units, machine.bus.policy, machine.energy.rest_mw) == (2, "oldest-first", 5000)
    then = json.loads(Path("result.json").read_text())
    again = npemu.run(**then["workload"], machine=then["machine"])
    assert (again.packets.sent, again.packets.dropped) == (
        then["packets"]["sent"],
        then["packets"]["dropped"],
    )
    assert {each.key for each in npemu.compare("result.json", again).setup} <= {"version"}
    (grade,) = npemu.grade_lab("lab", ["submission"], jobs=1)
    assert grade.points == grade.out_of > 0
