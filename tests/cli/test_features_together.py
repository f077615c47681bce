"""Where the commands meet the parallel modes, the tuned kernels, key set-up and the optional instructions."""

import json
from pathlib import Path

import npemu
from npemu.native import microcode_path
from npemu.render.html.diagram import chip_diagram

EXAMPLES = microcode_path() / "examples"
TINY = {"mes": 2, "threads": 1, "bytes": 32}
WORDS = "--mes 2 --threads 1 --bytes 32"


def test_a_report_with_every_row_fits_the_screen(cli):
    ran = cli("run aes --kernel tuned --key-setup me --mes 10 --threads 1 --bytes 32")
    lines = ran.out.splitlines()
    assert len(lines) <= 24 and max(map(len, lines)) <= 80
    assert "classic code: 10 flows" in ran.prose and "Arbiters SRAM" in ran.prose


def test_misses_of_the_sbox_cache_are_latency():
    run = npemu.run("twofish", machine="ixp2800-crypto", **TINY)
    assert run.mes[0].stalled_by["sbox-miss"] > 2 * run.mes[0].executing
    assert run.bottleneck.kind == "latency" and "S-box cache" in run.bottleneck.evidence


def test_explain_says_how_latency_bears_out_sync(cli):
    ran = cli("explain rc5 --parallel pipeline --wait poll --mes 3 --threads 2 --bytes 64")
    assert "Bottleneck latency" in ran.prose and "partners that wait for memory" in ran.prose


def test_modes_are_compared_on_the_flows_and_roles_that_they_share(cli):
    for mode in ("flow", "helper"):
        Path(mode).write_text(cli(f"run md5 {WORDS} --parallel {mode} --json").out)
    assert "the same bytes, in the flows that both have" in cli("compare flow helper").prose
    changes = {row["key"]: row["b"] for row in cli("compare flow helper --json").json["changes"]}
    paired = json.loads(Path("helper").read_text())
    for role in paired["roles"]:
        assert changes[f"roles.{role['role']}.utilization"] == role["utilization"]
    assert "roles" not in changes and "links" not in changes


def test_a_sweep_takes_the_example_where_it_lies_and_records_what_the_options_change(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    options = TINY | {"kernel": "tuned"}
    (row,) = npemu.sweep([EXAMPLES / "xtea.py"], jobs=1, **options).rows
    run = npemu.run(EXAMPLES / "xtea.py", **options)
    assert (row["status"], row["flow_mbps"], row["setup_cycles"]) == ("ok", run.flow_mbps, 0)
    assert row["title"].endswith("classic code")


def test_the_debugger_draws_what_a_plain_run_does(cli):
    Path("script").write_text("cycle 100\nreverse-step\ncontinue\n")
    assert "Wrote" in cli("debug --script script --html a.html --vcd a.vcd", EXAMPLES / "sum.uc").out
    cli("run --vcd b.vcd", EXAMPLES / "sum.uc")
    assert Path("a.html").exists() and Path("a.vcd").read_text() == Path("b.vcd").read_text()
    stopped = cli("debug --script script --max-cycles 150 --vcd c.vcd", EXAMPLES / "sum.uc")
    assert "note: wrote c.vcd" in stopped.prose


def test_the_debugger_tells_a_kernel_from_its_key_setup(cli):
    Path("script").write_text("break rc6_stir\ncontinue\nbreak rc6.uc:1\n")
    ran = cli(f"debug rc6 --key-setup me {WORDS} --script script")
    assert "at setup/rc6.uc:" in ran.out
    assert "rc6.uc could be setup/rc6.uc or microcode/rc6.uc" in ran.err


def test_the_page_has_the_reports_roles_links_and_key_setup(tmp_path):
    page = tmp_path / "page.html"
    run = npemu.run("rc5", parallel="pipeline", mes=3, threads=2, bytes=64, html=page)
    for words in ("worker: ME 2", "Links: ring words to reader", "Stages: read", "Mbit/s a flow"):
        assert words in page.read_text()
    ringed = {part.label for part in chip_diagram(run, [run.bottleneck.kind, *run.bottleneck.tied]).limits}
    assert ringed == {"ME 2"}  # and not the writer, which polls
    run = npemu.run("rc6", key_setup="me", html=page, **TINY)
    assert f"set-up {run.key_setup.setup_cycles:,}" in page.read_text()
