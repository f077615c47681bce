"""A run taken up from a checkpoint is the same run, and its copies are few and short-lived."""

import subprocess
import sys
from contextlib import closing
from itertools import pairwise
from pathlib import Path

from rig import job_for

from npemu.emulator import Checkpoints, Session, checkpoints

COUNTING = """
.reg at count $x
.sig s
    immed[at, 0]
    immed[count, 0]
again#:
    alu[count, count, +, 1]
    alu[$x, --, B, count]
    scratch[write, $x, at, 0, 1], ctx_swap[s]
    br_bclr[count, 12, again#]
    rtn[count]
"""


def everything(session):
    return (
        session.stop,
        session.counters(),
        session.state(0),
        session.in_flight(),
        session.read("scratch", 0, 4),
    )


def run_in_steps(job, kept, cycles):
    with Session(job, kept) as session:
        for cycle in cycles:
            session.run(cycle)


def test_a_restored_run_is_the_same_run_up_to_its_fault():
    job = job_for({0: COUNTING, 9: COUNTING}, threads=2, max_cycles=10**6)
    with closing(Checkpoints(job)) as kept:
        run_in_steps(job, kept, [30_000, 31_000, 60_000])
        assert kept.cycles == [0, 30_000, 60_000]
        for cycle, start in [(59_999, 30_000), (60_000, 60_000), (5, 0), (10**6, 60_000), (30_001, 30_000)]:
            with Session(job, kept, cycle) as restored, Session(job) as fresh:
                assert restored.stop["cycle"] == start
                assert restored.run(cycle)["reason"] == ("fault" if cycle == 10**6 else "paused")
                fresh.run(cycle)
                assert everything(restored) == everything(fresh)


def test_checkpoints_are_few_and_closest_near_the_present(monkeypatch):
    job = job_for("spin#: br[spin#]", max_cycles=10**6)
    with closing(Checkpoints(job)) as kept:
        run_in_steps(job, kept, range(0, 900_001, 10_000))
        gaps = [after - before for before, after in pairwise(kept.cycles)]
        assert (len(kept.cycles), gaps[-1]) == (checkpoints.MOST, 10_000) and gaps[0] > 50_000
    monkeypatch.setattr(checkpoints, "MOST_BYTES", 1 << 20)
    with closing(Checkpoints(job)) as kept:
        run_in_steps(job, kept, range(0, 100_001, 10_000))
        assert len(kept.cycles) == 3


CLIENT = """
import os, signal
from rig import job_for
from npemu.emulator import Checkpoints, Session
job = job_for("spin#: br[spin#]")
kept = Checkpoints(job)
session = Session(job, kept)
session.run()
print(len(kept.cycles), flush=True)
os.kill(os.getpid(), signal.SIGKILL)
"""


def test_every_copy_ends_with_a_client_that_is_killed():
    # Each emulator holds the client's stderr, so the pipe ends only when the last of them has.
    client = subprocess.run(
        [sys.executable, "-c", CLIENT],
        cwd=Path(__file__).parent,
        capture_output=True,
        timeout=60,
        check=False,
    )
    assert (client.returncode, client.stderr) == (-9, b"") and int(client.stdout) > 1
