"""Options that are repeated, or spelt as the manual allows."""

import hashlib
from pathlib import Path

import pytest

RUN = "run rc5 --threads 1 --bytes 8"


@pytest.mark.parametrize(
    ("options", "warning"),
    [
        ("--mes 1 --mes=2", "--mes is given twice, and only the last counts: 2"),
        ("--opt none --opt all --opt generic", "--opt is given 3 times, and only the last counts: generic"),
        ("--machine ixp2800-2004 --machine ixp2800", "--machine is given twice"),
        ("--set sram.latency=3 --set SRAM.latency=4", "--set sram.latency is given twice"),
    ],
)
def test_a_dropped_value_is_warned_of(cli, options, warning):
    ran = cli(f"{RUN} {options} --strict")
    assert ran.status == 0 and warning in ran.err
    (listed,) = cli(f"{RUN} {options} --json").json["warnings"]
    assert warning in listed["message"]


def test_every_command_warns_in_its_own_json(cli):
    Path("p.uc").write_text("ctx_arb[kill]")
    assert cli("asm p.uc -o a --out b --json").json["warnings"][0]["code"] == "repeated-option"
    assert cli("profile p.uc --top 1 --top 2 --json").json["run"]["warnings"][0]["kind"] == "repeated-option"
    assert "given twice" in cli("machine --set me.clock_mhz=1 --set me.clock_mhz=2").err


def test_options_that_lose_nothing_may_be_repeated(cli):
    assert cli(f"{RUN} --strict --strict --set sram.latency=3 --set dram.latency=4").err == ""


def test_a_size_may_have_an_exponent(cli):
    assert cli("run md5 --flows 1 --bytes 1e3 --json").json["bytes"] == 1000


def test_a_folder_gives_a_flow_for_each_file(cli):
    Path("in/inner").mkdir(parents=True)
    assert "holds no file" in cli("run md5 --in in").err
    for name in ("b", ".DS_Store", "inner/c"):
        Path("in", name).write_text(name)
    assert cli("run md5 --in in --out sums").status == 0
    assert Path("sums/b").read_bytes() == hashlib.md5(b"b").digest()
    Path("in/a").write_text("a")
    run = cli("run md5 --in in --json").json
    assert run["workload"]["inputs"] == ["in/a", "in/b"]
    assert [flow["hex"] for flow in run["outputs"]] == [hashlib.md5(x).hexdigest() for x in (b"a", b"b")]


@pytest.mark.parametrize("line", ["--help", "run --help", "lab --help", "lab grade -h"])
def test_help_gives_no_type_to_a_switch(cli, line):
    assert "--help" in (text := cli(line).out) and "bool" not in text


def test_the_report_says_what_was_not_timed_and_gives_the_tables_own_bytes(cli):
    report = cli("run aes --mes 1 --bytes 16").prose
    assert "Key set-up done by the host, and not timed" in report
    assert "K x 8; 1,408 B" in report  # eight schedules of 11 round keys
    assert "Key set-up" not in cli("run md5 --mes 1 --bytes 16").out


def test_a_dump_names_its_byte_order(cli):
    Path("p.uc").write_text(".local_mem t SCRATCH 4\n.init t 0x1234\nctx_arb[kill]")
    report = cli("run p.uc --dump scratch:0:4").out
    assert "big-endian words" in report and "00001234" in report
