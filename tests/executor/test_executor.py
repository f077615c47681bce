"""What the executor guarantees, in threads and in processes. tests/sweeps tries it on a cluster."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

import npemu
from npemu.asm import AssemblyFailedError, assemble_text
from npemu.experiments.executor import Executor
from npemu.experiments.reruns import time_on_machines
from npemu.runner import prepare, simulate


def evaluate(text, report):
    return eval(text)


def test_a_crash_costs_one_item():
    with Executor(1, isolated=True) as executor:
        first, crash, error, last = executor.map("", evaluate, ["1", "os._exit(9)", "1/0", "print(2) or 2"])
    assert (first, last) == (1, 2)
    assert "status 9" in str(crash)
    assert "ZeroDivisionError" in str(error)


def assemble(text, report):
    return len(assemble_text(text).words)


@pytest.mark.parametrize("isolated", [False, True])
def test_an_error_comes_back_whole(isolated):
    with Executor(1, isolated=isolated) as executor:
        words, error = executor.map("", assemble, ["ctx_arb[kill]", "nop\nnope"])
    assert (words, type(error), error.diagnostics[0].source.line) == (1, AssemblyFailedError, 2)


def test_progress_within_an_item_is_told_and_an_interrupt_stops_it():
    def endless(item, report):
        while True:
            report(0.25)
            time.sleep(0.01)

    def interrupt(title, done, total):
        if (title, done, total) == ("Waiting", 0.5, 9):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), Executor(2, interrupt) as executor:
        executor.map("Waiting", endless, range(9))


def test_one_job_is_timed_alike_in_threads_and_in_processes():
    options = {"mes": 1, "threads": 1, "bytes": 64}
    prepared = prepare("md5", options)
    run, slower = simulate(prepared), npemu.run("md5", set={"dram.latency": 200}, **options)
    machines = [prepared.job.machine, npemu.load_machine(settings={"dram.latency": 200})]
    for isolated in (False, True):
        with Executor(1, isolated=isolated) as executor:
            assert time_on_machines(executor, "", prepared.job, run, machines) == [
                run.time_ns,
                slower.time_ns,
            ]


def test_a_script_needs_no_main_guard(tmp_path):
    (tmp_path / "script.py").write_text("import npemu\nprint(npemu.sweep('md5', mes=1).points[0].status)")
    environment = os.environ | {"PYTHONPATH": str(Path(npemu.__file__).parents[1])}
    assert subprocess.check_output([sys.executable, tmp_path / "script.py"], env=environment) == b"ok\n"
