"""Run-ahead, lock-step and a run that keeps pausing must agree in every counter and every bit.

tools/fuzz-lockstep is the long search.
"""

from collections import Counter

from fuzzing import check
from random_programs import KILL, alu, garbage_job, immed, random_job

from npemu.emulator import Job, Program
from npemu.machine import load_machine

SEEDS = 180


def test_random_programs():
    results = [check(random_job(seed), seed, 0 if seed % 3 else 20) for seed in range(SEEDS)]
    # The search means little unless most programs run for long, and really race.
    assert sum(result["cycles"] > 2000 for result in results) > 0.7 * SEEDS
    hazards = Counter(kind for result in results for kind in {hazard["kind"] for hazard in result["hazards"]})
    assert min(hazards[kind] for kind in ("early-read", "early-overwrite", "lost-signal")) > 0.35 * SEEDS
    assert min(hazards[kind] for kind in ("early-pointer", "lm-offset", "unaligned")) > 0.5 * SEEDS
    units = [unit for each in results for memory in each["memories"].values() for unit in memory["channels"]]
    for counter in (
        "statuses",
        "null_statuses",
        "rx_dropped",
        "tx_frames",
        "aes_busy",
        "des_busy",
        "sha_busy",
    ):
        assert sum(unit.get(counter, 0) > 0 for unit in units) >= 5, counter


def test_damaged_programs():
    reasons = {
        check(garbage_job(seed), seed, 0 if seed % 3 else 20)["stop"]["reason"] for seed in range(SEEDS // 3)
    }
    assert "fault" in reasons


def test_a_long_stretch_that_is_entered_at_every_other_word():
    """That compiles more than the emulator keeps, so it must forget stretches and compile them again."""
    length = 1100
    jump_to_a1 = 0b11101 << 35 | 0x300 << 10 | 1
    add_one, count_down = alu(1, 0, 0x301 << 10), alu(21, 1, 0x302 << 10 | 1)
    again = 0b11011 << 35 | 1 << 22 | 1
    words = (immed(1, length), jump_to_a1, *[add_one] * length, count_down, again, KILL)
    result = check(Job(load_machine("ixp2800"), (Program(0, words),)), 0, 0)
    assert result["stop"]["reason"] == "finished"
    # A turn that starts at word n runs the body's last 1102 - n words, and three others.
    assert result["mes"][0]["executing"] == 2 + sum(1105 - n for n in range(2, length + 1, 2))
