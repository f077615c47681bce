import json
import os
from dataclasses import replace
from pathlib import Path

import pytest

import npemu
from npemu.api.run import CheckFailed, deliver
from npemu.cli.app import execute
from npemu.emulator import Session
from npemu.runner import prepare, simulate

REFUSED = {
    "--html nowhere/p.html": "there is no folder",
    "--vcd .": "it is a folder",
    "--trace pair.uc": "--trace cannot write pair.uc, as this command reads it",
    "--load sram:0=old --html ./old": "as this command reads it",
    "--html old --vcd old": "--vcd cannot write old, as --html writes it",
    "--trace-window 0:10": "--trace-window needs --html, --trace or --vcd",
    "--trace-mes 0": "--trace-mes needs",
    "--vcd old --trace-window 500": "expected the first cycle and the end",
    "--vcd old --trace-window :": "expected the first cycle and the end",
    "--vcd old --trace-window 9:9": "must come after the start",
    "--vcd old --trace-window=-5:9": "out of range",
    "--vcd old --trace-window a:b": "expected a whole number",
    "--vcd old --trace-mes 16": "out of range",
    "--vcd old --trace-mes 3-1": "rising ranges",
    "--vcd old --trace-mes 0,,1": "rising ranges",
    "--vcd old --mes 2 --trace-mes 1-3": "nothing runs on MEs 2-3; this run uses MEs 0-1",
}


@pytest.mark.parametrize(("line", "cause"), REFUSED.items())
def test_bad_options_are_refused_before_the_run(pair, capsys, monkeypatch, line, cause):
    Path("old").write_text("kept")
    monkeypatch.setattr(Session, "run", lambda *_, **__: pytest.fail("it ran"))
    assert execute(["run", pair, *line.split()]) == 2
    assert cause in capsys.readouterr().err
    assert sorted(os.listdir()) == ["old", pair] and Path("old").read_text() == "kept"


def test_a_picture_may_not_replace_the_output(pair):
    with pytest.raises(npemu.NpemuError, match="as --out writes it"):
        npemu.run("md5", mes=1, threads=1, out="same", html="same")


def test_a_window_after_the_end_gives_the_length_and_writes_nothing(pair):
    cycles = npemu.run(pair).cycles
    with pytest.raises(npemu.NpemuError, match=f"the run ended at cycle {cycles:,}"):
        npemu.run(pair, vcd="t.vcd", html="p.html", trace_window=f"{cycles}:")
    assert os.listdir() == [pair]


def test_the_report_says_what_was_written_and_the_json_is_unchanged(pair, capsys):
    assert execute(f"run {pair} --mes 4 --vcd t.vcd --trace-window 100:200 --trace-mes 3,0-1".split()) == 0
    assert "t.vcd: cycles 100 to 200 of MEs 0-1, 3" in capsys.readouterr().out
    assert execute(f"run {pair} --html p.html --json".split()) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed | {"host": 0} == npemu.run(pair).to_dict() | {"host": 0}


def test_a_trace_can_be_piped(pair, capfd):
    assert execute(["run", pair, "--trace", "/dev/stdout"]) == 0
    out, err = capfd.readouterr()
    assert json.loads(out)["traceEvents"] and "Bottleneck" in err


def test_profile_and_explain_draw_the_run_itself(pair):
    npemu.run(pair, vcd="run.vcd")
    npemu.profile(pair, vcd="profile.vcd")
    explanation = npemu.explain(pair, vcd="explain.vcd", html="p.html", jobs=1)
    assert Path("run.vcd").read_text() == Path("profile.vcd").read_text() == Path("explain.vcd").read_text()
    assert f"{explanation.limits[0].speedup:.2f}x" in Path("p.html").read_text()
    assert not any("--html" in item.command for item in explanation.suggestions)


def test_a_run_with_wrong_output_gets_its_page_but_no_output(pair):
    prepared = prepare("md5", {"mes": 1, "threads": 1, "bytes": 8, "html": "p.html", "out": "digest"})
    wrong = replace(simulate(prepared), verified=False, mismatch="flow 0 differs")
    with pytest.raises(CheckFailed):
        deliver(prepared, wrong)
    assert "The output is wrong: flow 0 differs" in Path("p.html").read_text()
    assert not Path("digest").exists()
