"""`npemu run` on algorithms: bytes, files, the report and the JSON."""

import hashlib
import re
from dataclasses import replace
from pathlib import Path

import pytest

import npemu
from npemu.cli import run as run_command
from npemu.errors import CheckError
from npemu.experiments import settling

# NIST SP 800-38A, F.2.1
AES = "run aes --key 2b7e151628aed2a6abf7158809cf4f3c --iv 000102030405060708090a0b0c0d0e0f"
PLAIN = bytes.fromhex("6bc1bee22e409f96e93d7e117393172a")
CIPHER = bytes.fromhex("7649abac8119b246cee98e9b12e9197d")
SMALL = "--mes 2 --threads 2 --bytes 64"
DOCS = Path(__file__).parents[2] / "docs"


def test_the_default_report_fits_one_screen(cli):
    ran = cli("run aes")
    lines = ran.out.splitlines()
    assert (ran.status, ran.err) == (0, "")
    assert len(lines) <= 23 and max(map(len, lines)) <= 80
    for word in (
        "Verified yes",
        "Mbit/s",
        "cycles/byte",
        "Bottleneck",
        "aborted",
        "latency",
        "queue full",
        "T0",
    ):
        assert word in ran.prose


def test_a_file_is_encrypted_in_place_and_comes_back(cli):
    file = Path("data")
    file.write_bytes(PLAIN)
    assert cli(f"{AES} --in data --out data").status == 0
    assert (file.read_bytes()[:16], file.stat().st_size) == (CIPHER, 32)
    assert cli(f"{AES} --decrypt --in data --out data").status == 0
    assert file.read_bytes() == PLAIN


@pytest.mark.parametrize("length", [0, 1, 56, 1000])
def test_md5_prints_what_md5sum_does(cli, length):
    data = bytes(range(250)) * 4
    Path("data").write_bytes(data[:length])
    ran = cli("run md5 --in data --out digest")
    assert ran.out.splitlines()[-1] == f"{hashlib.md5(data[:length]).hexdigest()}  data"
    assert Path("digest").read_bytes() == hashlib.md5(data[:length]).digest()
    assert "unused" in ran.out


def test_inputs_of_one_name_get_an_output_each(cli):
    for folder in "ab":
        Path(folder).mkdir()
        Path(folder, "x").write_text(folder)
    assert cli("run md5 --in a/x --in b/x --out sums").status == 0
    assert {file.name: file.read_bytes() for file in Path("sums").iterdir()} == {
        "0-x": hashlib.md5(b"a").digest(),
        "1-x": hashlib.md5(b"b").digest(),
    }


def test_a_file_name_stays_text(cli):
    name = "[bold]\x1b[2J"
    Path(name).write_bytes(b"")
    assert cli("run md5 --in", name).out.endswith("  [bold]\\x1b[2J\n")


@pytest.mark.parametrize(
    ("options", "status"),
    [("--max-cycles 50", 5), ("--decrypt", 2), ("--no-pad --in ragged", 2), ("--tables local", 2)],
)
def test_a_failed_run_leaves_the_output_alone(cli, options, status):
    files = {"data": PLAIN, "ragged": b"abc", "out": b"precious"}
    for name, data in files.items():
        Path(name).write_bytes(data)
    assert cli(f"{AES} --out out {'' if '--in' in options else '--in data'} {options}").status == status
    assert {file.name: file.read_bytes() for file in Path().iterdir()} == files


def test_a_bad_destination_is_refused_before_simulating(cli, monkeypatch):
    monkeypatch.setattr(run_command, "simulate", lambda *_: pytest.fail("it ran"))
    Path("file").touch()
    assert "no folder" in cli("run aes --flows 1 --out nowhere/out").err
    assert "a folder is needed" in cli("run aes --flows 2 --out file").err


def test_wrong_output_is_reported_and_not_written(cli, monkeypatch):
    prepare = settling.prepare

    def with_damaged_tables(*arguments):
        prepared = prepare(*arguments)
        loads = [
            replace(x, data=bytes(len(x.data))) if x.space == "scratch" else x for x in prepared.job.loads
        ]
        return replace(prepared, job=replace(prepared.job, loads=tuple(loads)))

    monkeypatch.setattr(settling, "prepare", with_damaged_tables)
    line = "run aes --flows 1 --bytes 16 --tables scratch --out out"
    ran = cli(line)
    assert ran.status == 1 and "Verified NO" in ran.prose and "out was not written" in ran.err
    document = cli(line, "--json").json
    assert (document["verified"], document["error"]["kind"]) == (False, "check")
    with pytest.raises(CheckError) as caught:
        npemu.run("aes", flows=1, bytes=16, tables="scratch", out="out")
    assert caught.value.result.verified is False
    assert not Path("out").exists()


def test_the_json_adds_up(cli):
    run = cli(f"run aes {SMALL} --json").json
    assert (run["verified"], run["bytes"], run["flows"]) == (True, 256, 4)
    assert run["time_ns"] == pytest.approx(run["cycles"] / 1.4)
    assert run["throughput_mbps"] == pytest.approx(8 * 256 / run["time_ns"] * 1000, rel=1e-4)
    assert run["instructions"] == sum(run["mix"].values()) == sum(me["executing"] for me in run["mes"])
    for me in run["mes"]:
        assert me["executing"] + me["aborted"] + me["stalled"] + me["idle"] == run["cycles"]


@pytest.mark.parametrize(
    "line",
    [
        f"run aes {SMALL} --spread --mode ctr --seed 7 --opt all-burst --set sram.clock_mhz=233 --strict",
        f"{AES} --in data --no-pad --decrypt --tables T0=local+K=sram --burst 32",
        "run md5 --in data --in data --mes 1 --threads 1 --max-cycles 1e6",
    ],
)
def test_workload_and_machine_repeat_the_run(cli, line):
    Path("data").write_bytes(PLAIN * 4)
    first = cli(line, "--json").json
    again = npemu.run(**first["workload"], machine=first["machine"]).to_dict()
    assert again | {"host": None} == first | {"host": None}


def keys_of(value):
    if isinstance(value, dict):
        documented = (item for key, item in value.items() if key not in ("workload", "machine", "mix"))
        return set(value).union(*map(keys_of, documented))
    return set().union(*map(keys_of, value)) if isinstance(value, list) else set()


def test_every_key_is_documented(cli):
    Path("p.uc").write_text(".reg x y\nalu[x, y, +, 1]\nctx_arb[kill]")
    runs = [cli(f"run aes {SMALL} --json").json, cli("run p.uc --dump sram:0:4 --json").json]
    keys = keys_of(runs)
    manual = "".join(page.read_text() for page in DOCS.glob("*.md") if not page.name.startswith("study-"))
    assert keys - set(re.findall(r"[`.]([\w-]+)`", manual)) == set()


def test_list_names_every_algorithm_with_its_sizes(cli):
    rows = {row["name"]: row for row in cli("list --json").json["algorithms"]}
    assert rows["aes"]["key_bytes"] == [16, 24, 32]
    assert rows["aes"]["modes"] == ["cbc", "ecb", "ctr", "icbc", "gcm"]
    assert rows["aes"]["tables"]["K"] == 176
    lines = cli("list").out.splitlines()
    assert [line.split()[0] for line in lines[1 : 1 + len(rows)]] == list(rows)
    assert max(map(len, lines)) <= 80


def test_a_new_cipher_runs_and_is_never_overwritten(cli):
    assert cli("new work/mine").status == 0
    with open("work/mine.py", "a") as module:
        module.write("\nprint('chatter')\n")
    ran = cli(f"run work/mine.py {SMALL} --strict --json")
    assert ran.out.startswith("{") and '"verified": true' in ran.out and '"MINE' in ran.out
    assert "exists already" in cli("new work/mine").err
    assert "chatter" in Path("work/mine.py").read_text()
