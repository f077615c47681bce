"""Several algorithms on one chip, and flows of several sizes."""

import hashlib
import shlex
from collections import Counter
from pathlib import Path

import pytest

import npemu

MIX = "run --program 0-1=aes --program 8-9=sha1 --bytes 128"
NOISE = """\
.local_mem table SCRATCH 64
.reg at left $word
.sig done
immed[at, table]
immed[left, 500]
again#:
immed[$word, 7]
scratch[write, $word, at, 0, 1], ctx_swap[done]
alu[left, left, -, 1]
bne[again#]
ctx_arb[kill]
"""


def digests(run, part=None):
    return [flow.sha256 for flow in run.outputs if part in (None, flow.part)]


def test_each_part_does_what_it_would_alone_and_is_reported_by_itself():
    run = npemu.run(programs={"0-1": "aes --mode ctr", "8-9": "sha1 --bytes 300"}, bytes=128)
    aes, sha1 = run.parts
    assert [(part.target, part.mes, part.verified) for part in run.parts] == [
        ("aes", [0, 1], True),
        ("sha1", [8, 9], True),
    ]
    assert digests(run, "aes") == digests(npemu.run("aes", mes=2, mode="ctr", bytes=128))
    assert digests(run, "sha1") == digests(npemu.run("sha1", mes=2, bytes=300))
    assert (run.verified, run.flows, run.bytes) == (True, 32, 16 * (128 + 300))
    assert sha1.throughput_mbps == pytest.approx(8 * 16 * 300 / (sha1.cycles / 1400), rel=1e-5)
    assert max(aes.cycles, sha1.cycles) <= run.cycles
    assert npemu.run(**run.workload, machine=run.machine) == run


def test_an_option_for_all_goes_to_the_parts_that_can_use_it(cli):
    aes, sha1 = cli(f"{MIX} --mode ecb --threads 2 --json").json["parts"]
    assert (aes["workload"]["mode"], sha1["workload"]["mode"], sha1["workload"]["threads"]) == (
        "ecb",
        None,
        2,
    )


def test_the_main_target_has_the_mes_that_are_left():
    run = npemu.run("rc5", mes=3, programs={"1": "rc5 --decrypt"}, bytes=64)
    assert [(part.name, part.mes) for part in run.parts] == [("rc5@0", [0, 2]), ("rc5@1", [1])]


@pytest.mark.parametrize(
    ("programs", "more", "message"),
    [
        (["0-3=aes", "3-4=md5"], "", "gives ME 3 both aes and md5"),
        (["0=aes --mes 2"], "", "--mes is for the whole chip"),
        (["0=aes --mod ctr"], "", "the nearest is --mode"),
        (["0=aes --mode"], "", "--mode needs a value"),
        (["0=aes --key '00"], "", "No closing quotation"),
        (["0=md5 --mode ctr"], "", "md5 on ME 0: --mode"),
        (["0=md5", "1=sha1"], "--decrypt", "--decrypt applies to none of md5, sha1"),
        (["0=md5"], "-D N=1", "-D applies to none"),
        (["0=aes", "1=noise.uc"], "--load scratch:0=noise.uc", "would overwrite an algorithm's"),
        (["0=aes", "1=sha1"], "--in /dev/stdin", "can be read only once"),
        (["0=aess"], "", "Did you mean aes?"),
    ],
)
def test_a_bad_mix_is_refused(cli, programs, more, message):
    Path("noise.uc").write_text(NOISE)
    ran = cli(f"run {more}", *(word for text in programs for word in ("--program", text)))
    assert ran.status == 2 and message in ran.err


def test_a_bare_program_runs_beside_an_algorithm(cli):
    Path("my noise.uc").write_text(NOISE)
    run = cli("run --bytes 64 --program 0=aes --json --program", "1-2=my noise.uc").json
    assert [(part["name"], part["verified"]) for part in run["parts"]] == [
        ("aes", True),
        ("my noise.uc", None),
    ]
    assert run["verified"] is True and run["memories"]["scratch"]["writes"] == 1000


@pytest.mark.parametrize("command", ["run --html page.html", "profile", "explain"])
def test_a_main_algorithm_beside_a_program_is_a_mix_too(cli, command):
    Path("q.uc").write_text("ctx_arb[kill]")
    ran = cli(f"{command} rc5 --mes 1 --threads 1 --bytes 8 --program 1=q.uc")
    assert ran.status == 0 and "bare program" in ran.out


def test_parts_that_end_together_are_advised_together():
    found = npemu.explain(programs={"0": "rc5", "1": "rc5"}, threads=1, bytes=64, opt="none")
    assert found.suggestions[0].advice.startswith("rc5@0 and rc5@1: ")


def test_each_parts_key_set_up_is_told_apart(cli):
    report = cli("run --bytes 16 --program 1=blowfish --program", "0=des --key-setup me").prose
    assert "des: 8 schedules built" in report and "blowfish: done by the host, and not timed" in report


def test_a_c_program_runs_beside_an_algorithm(cli):
    Path("sum.c").write_text(
        "__sram volatile int n; int main(void) { for (int i = 0; i < 10; i++) n += i; return n; }"
    )
    run = npemu.run(programs={"0": "md5", "1": "sum.c"}, bytes=64)
    assert (run.verified, [each.value for each in run.returns]) == (True, [45])


def test_a_wrong_part_is_named(cli):
    Path("vandal.uc").write_text(NOISE.replace("immed[at, table]", "immed[at, 0]"))
    ran = cli("run --program 0=aes --program 1=md5 --program 2=vandal.uc --json")
    assert (ran.status, [part["verified"] for part in ran.json["parts"]]) == (1, [False, True, None])
    assert ran.json["mismatch"].startswith("aes: flow ")


def test_outputs_go_to_one_folder_by_part(cli):
    Path("data").write_bytes(b"abc")
    report = cli("run --program 0=md5 --program 1=sha1 --in data --out sums").out
    assert {path.name: path.read_bytes() for path in Path("sums").iterdir()} == {
        "md5-data": hashlib.md5(b"abc").digest(),
        "sha1-data": hashlib.sha1(b"abc").digest(),
    }
    assert f"{hashlib.sha1(b'abc').hexdigest()}  data (sha1)" in report


def test_explain_measures_what_each_part_costs_the_other(cli):
    programs = {"0-3": "aes --tables scratch", "4-7": "blowfish --tables scratch --bytes 128"}
    found = npemu.explain(programs=programs, bytes=64)
    aes, blowfish = found.interference
    alone = npemu.run("aes", mes=4, tables="scratch", bytes=64)
    assert (aes.part, aes.without) == ("aes", "blowfish")
    assert aes.throughput_mbps == pytest.approx(alone.throughput_mbps, rel=0.02)
    assert aes.slowdown > 1.2 and blowfish.slowdown > 1.2  # they share a saturated bus
    best = found.suggestions[0]
    again = cli("run", *shlex.split(best.command)[2:], "--json").json
    assert found.run.time_ns / again["time_ns"] == pytest.approx(best.speedup, rel=1e-3)


def test_the_other_commands_take_a_mix(cli):
    options = f"{MIX.removeprefix('run')} --threads 2"
    profile = cli(f"profile {options} --json").json
    assert {"aes.uc", "sha1.uc"} <= {Path(line["file"]).name for line in profile["lines"]}
    assert "aes:T2" in {table["name"] for table in profile["tables"]}
    Path("script").write_text("x/1 aes_T2\ncontinue\n")
    assert "verified" in cli(f"debug {options} --script script").out
    assert cli(f"run {options} --html page.html --program", f"4=rc4 --key {'5a' * 16}").status == 0
    page = Path("page.html").read_text()
    assert "The parts of the mix" in page and "5a5a" not in page


def test_a_sweep_takes_a_mix_and_its_files(cli, tmp_path):
    module, _ = npemu.new_algorithm("mine")
    Path("data").write_bytes(bytes(100))
    programs = {"0": f"{tmp_path / module} --mode ctr", "1": f"md5 --in {tmp_path / 'data'}"}
    rows = npemu.sweep(programs=programs, bytes=["16x1+64x1", 32], threads=2, jobs=1).rows
    for row in rows:
        run = npemu.run(programs=programs, bytes=row["bytes"], threads=2)
        assert [row["part.mine.mbps"], row["part.md5.mbps"]] == [part.throughput_mbps for part in run.parts]


@pytest.mark.parametrize("line", [MIX, "run aes --bytes imix --flows 600 --mes 4"])
def test_the_report_is_one_screen(cli, line):
    lines = cli(line).out.splitlines()
    assert len(lines) <= 24 and max(map(len, lines)) <= 80


@pytest.mark.parametrize(
    ("mix", "sizes"),
    [("imix", {40: 14, 576: 8, 1500: 2}), ("0x40x5+1Kx1", {64: 20, 1024: 4}), ("0+7", {0: 12, 7: 12})],
)
def test_sizes_come_in_the_proportions_of_the_mix(mix, sizes):
    run = npemu.run("md5", mes=1, bytes=mix, flows=24)
    assert Counter(flow.input_bytes for flow in run.outputs) == sizes
    assert npemu.run(**run.workload, machine=run.machine) == run


@pytest.mark.parametrize("mix", ["40x0", "40x", "x7", "40x7+", "40x1e9", "imix+40"])
def test_a_bad_mix_of_sizes_is_refused(cli, mix):
    assert cli("run md5 --bytes", mix).status == 2


def test_one_threads_flows_follow_one_another():
    run = npemu.run("aes", mes=1, threads=1, bytes="16x2+160x1", flows=3)
    spans = sorted((flow.start_cycle, flow.end_cycle) for flow in run.outputs)
    assert all(end <= start for (_, end), (start, _) in zip(spans, spans[1:], strict=False))
    assert spans[0][0] > 0 and run.cycles - 500 < spans[-1][1] <= run.cycles
    short, _, long = sorted(end - start for start, end in spans)
    assert long / short == pytest.approx(11 / 2, rel=0.25)  # blocks, with the padding's
