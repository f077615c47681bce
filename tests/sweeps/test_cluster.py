"""Sweeps on a Dask cluster, which these tests start on this computer."""

import json
import shutil
import signal
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil
import pytest
from distributed import Client
from sweep_help import PACKAGE, has_ended, start, wait_for

import npemu
from npemu.api import sweep as sweeping
from npemu.errors import UsageError

LOCAL = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@contextmanager
def scheduler(folder, **environment):
    contact = folder / "contact.json"
    with ExitStack() as stack:
        options = [*LOCAL, "--port=0", f"--scheduler-file={contact}"]
        start(stack, "distributed.cli.dask_scheduler", *options, cwd=folder, environment=environment)
        wait_for(lambda: contact.exists() and contact.read_text().rstrip().endswith("}"))
        yield json.loads(contact.read_text())["address"]


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    with scheduler(tmp_path_factory.mktemp("scheduler")) as address:
        yield address


@pytest.fixture
def worker(address, tmp_path):
    """Starts a worker with these environment variables. All have left the cluster when the test ends."""
    with Client(address, set_as_default=False) as client:
        with ExitStack() as stack:
            command = ["distributed.cli.dask_worker", address, *LOCAL, "--nthreads=1", "--no-nanny"]
            yield lambda **names: start(
                stack, *command, cwd=tmp_path, environment={"TMPDIR": str(tmp_path), **names}
            )
        wait_for(lambda: not client.nthreads())


def count_down(address, **options):
    return npemu.sweep("count.uc", defines={"N": 3}, scheduler=address, **options)


def test_a_cluster_needs_no_shared_files_and_survives_a_worker(home, address, worker, monkeypatch):
    npemu.new_algorithm("mine")
    Path("data").write_bytes(bytes(range(40)))
    Path("chip.toml").write_text("dram.latency = 90\n")
    options = {"inputs": [home / "data"], "machine": "chip.toml", "mes": 1, "threads": 1}
    cycles = npemu.run("mine.py", **options).cycles  # XTEA takes as long with any key
    plan_points = sweeping.plan_points

    def plan_and_remove_the_files(*arguments):
        planned = plan_points(*arguments)
        for path in home.iterdir():
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        return planned

    monkeypatch.setattr(sweeping, "plan_points", plan_and_remove_the_files)
    workers, orphans = [worker()], []

    def replace_the_worker(title, done, total):
        if done and len(workers) == 1:
            orphans.extend(psutil.Process(workers[0].pid).children(True))
            workers[0].kill()
            workers.append(worker())

    sweep = npemu.sweep("mine.py", seed=range(6), scheduler=address, on_step=replace_the_worker, **options)
    assert [(row["verified"], row["cycles"]) for row in sweep.rows] == [(True, cycles)] * 6
    assert orphans
    wait_for(lambda: all(map(has_ended, orphans)))


def test_a_stopped_sweep_frees_its_workers(home, address, worker):
    dask = psutil.Process(worker().pid)
    Path("endless.uc").write_text("again#: br[again#]")
    command = f"npemu sweep endless.uc --max-cycles 1e12 --scheduler {address}"

    def emulators():
        """The worker's grandchildren. A child that is asked for its own may have ended meanwhile."""
        below = dask.children(recursive=True)
        return [each for each in below if each not in dask.children() and not has_ended(each)]

    for number in (signal.SIGINT, signal.SIGKILL):
        with ExitStack() as stack:
            process = start(stack, *command.split(), stderr=subprocess.PIPE)
            running = wait_for(emulators)
            process.send_signal(number)
            assert b"Traceback" not in process.communicate()[1]
        wait_for(lambda running=running: all(map(has_ended, running)))
    assert count_down(address).points[0].status == "ok"


def test_a_worker_must_have_the_same_npemu_and_run_it(home, address, worker, tmp_path):
    # As in an installed package, this copy has no links, and its emulator is not the same file.
    copy = shutil.copytree(PACKAGE, tmp_path / "installed" / "npemu")
    emulator, kernel = copy / "bin" / "npemu-emulator", copy / "microcode" / "md5.uc"
    built, written = emulator.read_bytes() + b"\0", kernel.read_bytes()
    emulator.write_bytes(built)
    first = worker(PYTHONPATH=str(copy.parent))
    assert count_down(address).points[0].status == "ok"

    def refused(reason):
        with pytest.raises(UsageError, match=rf"the worker tcp://127.0.0.1:\d+ .*{reason}"):
            count_down(address, results="r.csv")
        assert not Path(".r.csv.journal").read_text()

    sources = subprocess.run([emulator, "--sources"], capture_output=True, check=True).stdout.strip()
    emulator.write_bytes(built.replace(sources, sources[::-1]))
    refused("its emulator was built from other sources")
    emulator.write_bytes(built)
    kernel.write_bytes(written + b"\n")
    first.kill()
    first.wait()
    worker(PYTHONPATH=str(copy.parent))
    refused("other Python or microcode")
    kernel.write_bytes(written)
    refused("restart it")


def test_a_worker_or_scheduler_without_npemu_is_named(home, address, worker, tmp_path):
    (tmp_path / "hiding").mkdir()
    (tmp_path / "hiding" / "npemu.py").write_text("raise ModuleNotFoundError('No module named npemu')")
    process = worker(PYTHONPATH=str(tmp_path / "hiding"))
    with pytest.raises(UsageError, match=r"the worker tcp://127.0.0.1:\d+ does not have this npemu"):
        count_down(address)
    assert process.poll() is None
    with (
        scheduler(tmp_path, PYTHONPATH=str(tmp_path / "hiding")) as bare,
        pytest.raises(UsageError, match="the scheduler does not have this npemu"),
    ):
        count_down(bare)


def test_a_search_finds_the_same_on_a_cluster(home, address, worker):
    npemu.new_algorithm("mine")
    worker()
    options = {"mes": 1, "bytes": 16, "budget": 3}
    assert npemu.tune("mine.py", scheduler=address, **options) == npemu.tune("mine.py", jobs=1, **options)
