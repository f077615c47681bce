"""Run-ahead, lock-step and a run that keeps pausing must agree in every counter and every bit.

tools/fuzz-lockstep is the long search.
"""

from collections import Counter

from fuzzing import check
from random_programs import garbage_job, random_job

SEEDS = 180


def test_random_programs():
    results = [check(random_job(seed), seed, 0 if seed % 3 else 20) for seed in range(SEEDS)]
    # The search means little unless most programs run for long, and really race.
    assert sum(result["cycles"] > 2000 for result in results) > 0.7 * SEEDS
    hazards = Counter(kind for result in results for kind in {hazard["kind"] for hazard in result["hazards"]})
    assert min(hazards[kind] for kind in ("early-read", "early-overwrite", "lost-signal")) > 0.35 * SEEDS
    assert min(hazards[kind] for kind in ("early-pointer", "lm-offset", "unaligned")) > 0.5 * SEEDS


def test_damaged_programs():
    reasons = {
        check(garbage_job(seed), seed, 0 if seed % 3 else 20)["stop"]["reason"] for seed in range(SEEDS // 3)
    }
    assert "fault" in reasons
