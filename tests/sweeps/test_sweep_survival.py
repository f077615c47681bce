"""Sweeps that are stopped, and taken up again."""

import signal
import subprocess
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest
from sweep_help import has_ended, start, wait_for

import npemu


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_sweep_resumes_and_leaves_no_process(home, number):
    Path("parts/step.uc").write_text("")
    # With a step of 0 the second point never ends.
    command = "npemu sweep count.uc -D N=9 -D STEP=1,0 --max-cycles 1e12 --jobs 1 --results r.jsonl"
    Path("r.jsonl").write_text("mine")
    with ExitStack() as stack:
        process = start(stack, *command.split(), stderr=subprocess.PIPE)
        wait_for(lambda: "npemu_sweep" in Path("r.jsonl").read_text())
        family = wait_for(lambda: (found := psutil.Process(process.pid).children(True))[1:] and found)
        Path("link.jsonl").symlink_to("r.jsonl")
        for name in ("r.jsonl", "link.jsonl"):
            with pytest.raises(npemu.NpemuError, match="another sweep"):
                npemu.sweep("md5", results=name)
        process.send_signal(number)
        said = process.communicate()[1]
    assert b"Traceback" not in said
    assert number == signal.SIGKILL or b"moved aside to r.1.jsonl" in said
    wait_for(lambda: all(map(has_ended, family)))
    with open(".r.jsonl.journal", "a") as journal:
        journal.write('\n[1, "cut sho')
    options = {"max_cycles": 10**12, "results": "r.jsonl", "charts": False}
    resumed = npemu.sweep("count.uc", defines={"N": 9, "STEP": [1, 3]}, **options)
    assert [(point.status, point.reused) for point in resumed.points] == [("ok", True), ("ok", False)]
