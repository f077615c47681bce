"""Sweeps that lose a process: their own, or a Dask worker."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest

import npemu
from npemu.api import sweep as sweeping

ENVIRONMENT = {"PYTHONPATH": str(Path(npemu.__file__).parents[1])}


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value


def start(stack, *arguments, **keywords):
    process = subprocess.Popen([sys.executable, "-m", *arguments], env=os.environ | ENVIRONMENT, **keywords)
    stack.enter_context(process)
    stack.callback(process.kill)
    return process


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_sweep_resumes_and_leaves_no_process(home, number):
    Path("parts/step.uc").write_text("")
    # With a step of 0 the second point never ends.
    command = "npemu sweep count.uc -D N=9 -D STEP=1,0 --max-cycles 1e12 --jobs 1 --results r.jsonl"
    with ExitStack() as stack:
        process = start(stack, *command.split(), stderr=subprocess.PIPE)
        wait_for(lambda: os.path.exists("r.jsonl") and os.path.getsize("r.jsonl"))
        family = wait_for(lambda: (found := psutil.Process(process.pid).children(True))[1:] and found)
        with pytest.raises(npemu.NpemuError, match="another sweep"):
            npemu.sweep("md5", results="r.jsonl")
        process.send_signal(number)
        assert b"Traceback" not in process.communicate()[1]
    wait_for(lambda: all(map(has_ended, family)))
    with open(".r.jsonl.journal", "a") as journal:
        journal.write('\n[1, "cut sho')
    options = {"max_cycles": 10**12, "results": "r.jsonl", "charts": False}
    resumed = npemu.sweep("count.uc", defines={"N": 9, "STEP": [1, 3]}, **options)
    assert [(point.status, point.reused) for point in resumed.points] == [("ok", True), ("ok", False)]


def test_a_cluster_needs_no_shared_files_and_survives_a_worker(home, tmp_path, monkeypatch):
    npemu.new_algorithm("mine")
    Path("data").write_bytes(bytes(range(40)))
    Path("chip.toml").write_text("dram.latency = 90\n")
    options = {"inputs": [home / "data"], "machine": "chip.toml", "mes": 1, "threads": 1}
    cycles = npemu.run("mine.py", **options).cycles  # XTEA takes as long with any key
    plan_points = sweeping.plan_points

    def plan_and_remove_the_files(choices):
        planned = plan_points(choices)
        for path in home.iterdir():
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        return planned

    monkeypatch.setattr(sweeping, "plan_points", plan_and_remove_the_files)
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with ExitStack() as stack:
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        contact = tmp_path / "scheduler.json"
        start(
            stack,
            "distributed.cli.dask_scheduler",
            *local,
            "--port=0",
            f"--scheduler-file={contact}",
            cwd=tmp_path,
        )
        text = wait_for(
            lambda: contact.exists() and contact.read_text().rstrip().endswith("}") and contact.read_text()
        )
        address = json.loads(text)["address"]

        def worker():
            return start(
                stack,
                "distributed.cli.dask_worker",
                address,
                *local,
                "--nthreads=1",
                "--no-nanny",
                cwd=tmp_path,
            )

        workers, orphans = [worker()], []

        def replace_the_worker(title, done, total):
            if done and len(workers) == 1:
                orphans.extend(psutil.Process(workers[0].pid).children(True))
                workers[0].kill()
                workers.append(worker())

        sweep = npemu.sweep(
            "mine.py", seed=range(6), scheduler=address, on_step=replace_the_worker, **options
        )
    assert [(row["verified"], row["cycles"]) for row in sweep.rows] == [(True, cycles)] * 6
    assert orphans
    wait_for(lambda: all(map(has_ended, orphans)))
