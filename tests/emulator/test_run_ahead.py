"""Run-ahead, lock-step and a run that keeps pausing must agree in every counter and every bit.

Set NPEMU_FUZZ_SEEDS for a longer search.
"""

import os
import random
from collections import Counter
from dataclasses import replace

from random_programs import garbage_job, random_job

from npemu.emulator import Session

SEEDS = int(os.environ.get("NPEMU_FUZZ_SEEDS", "120"))
ENGINE_SPACES = ("gpr_a", "gpr_b", "s_in", "s_out", "d_in", "d_out", "nn", "local")


def everything(job, pauses=()):
    with Session(job) as session:
        for cycle in pauses:
            session.run(until=cycle)
        seen = {"stop": session.run(), **session.counters()}
        for tier, address in (("scratch", 0), ("sram", 0), ("sram", 1 << 30), ("dram", 0)):
            seen[tier, address] = session.read(tier, address, 1024)
        for program in job.programs:
            seen[program.me] = session.state(program.me)
            for space in ENGINE_SPACES:
                seen[program.me, space] = session.read(space, 0, 512, program.me)
    return seen


def check(job, seed):
    expected = everything(replace(job, lockstep=True))
    pauses = sorted(random.Random(seed).sample(range(1, 3000), 20))
    for name, seen in (("run-ahead", everything(job)), ("paused", everything(job, pauses))):
        different = [key for key in expected if seen[key] != expected[key]]
        assert not different, f"seed {seed}: {name} differs from lock-step in {different}"
    for me in expected["mes"]:
        assert me["executing"] + me["aborted"] + me["stalled"] + me["idle"] == expected["cycles"]
    assert all(arbiter["idle_empty"] >= 0 for arbiter in expected["arbiters"])
    return expected


def test_random_programs():
    results = [check(random_job(seed), seed) for seed in range(SEEDS)]
    # The search means little unless most programs run for long, and really race.
    assert sum(result["cycles"] > 2000 for result in results) > 0.7 * SEEDS
    hazards = Counter(kind for result in results for kind in {hazard["kind"] for hazard in result["hazards"]})
    assert min(hazards[kind] for kind in ("early-read", "early-overwrite", "lost-signal")) > 0.5 * SEEDS


def test_damaged_programs():
    reasons = {check(garbage_job(seed), seed)["stop"]["reason"] for seed in range(SEEDS // 2)}
    assert "fault" in reasons
