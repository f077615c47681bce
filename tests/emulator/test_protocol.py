"""The emulator refuses a bad job with a message, and never outlives or crashes its client."""

import copy
import random
from dataclasses import replace

import pytest
from rig import job_for, preset

from npemu.emulator import Program, Session
from npemu.emulator.process import Process
from npemu.errors import NpemuError, UsageError


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"programs": (Program(16, (0,)),)}, "me must be from 0 to 15"),
        ({"programs": (Program(0, (1 << 40,)),)}, "not a 40-bit number"),
        ({"programs": (Program(0, (0,) * 4097),)}, "the control store holds 4096"),
        ({"programs": (Program(0, (0,), threads=5, contexts=4),)}, "threads must be from 1 to 4"),
        ({"programs": (Program(3, (0,)),) * 2}, "ME 3 has two programs"),
        ({"loads": (preset("scratch", 16382, 1),)}, "4 bytes at 0x3ffe lie outside scratch"),
        ({"loads": (preset("local", 2560, 1, me=2),)}, "outside local of ME 2"),
        ({"loads": (preset("sram", 64 << 20, 1),)}, "outside sram"),
    ],
)
def test_a_bad_job(change, words):
    with pytest.raises(UsageError, match=words):
        Session(replace(job_for("nop"), **change))


def test_a_bad_read_leaves_the_session_usable():
    with Session(job_for("nop")) as session:
        with pytest.raises(UsageError, match="outside dram"):
            session.read("dram", 2**31 - 1, 2)
        assert session.run()["reason"] == "finished"


def test_an_emulator_that_dies_is_reported():
    with Session(job_for("nop")) as session:
        session._process._child.kill()
        with pytest.raises(NpemuError, match="killed by signal 9"):
            session.run()


def test_the_emulator_ends_when_its_client_has_gone():
    process = Process.spawn()
    process._reader.close()
    process._socket.close()
    assert process._child.wait(timeout=60) == 0


def damage(value, rng):
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if isinstance(value[key], dict | list) and value[key] and rng.random() < 0.9:
        damage(value[key], rng)
    else:
        value[key] = rng.choice([0, 1, 3, -1, 99_999, 2**32, 2**64, 1.5, "x", None, [], {}, True])


def test_damaged_requests():
    job = job_for(
        ".reg a $$x[2]\n.sig s\nimmed[a, 120]\ndram[read, $$x[0], a, 0, 1], sig_done[s]\nctx_arb[s]"
    )
    good = {
        "machine": job.machine.model_dump(),
        "programs": [vars(job.programs[0]) | {"words": list(job.programs[0].words)}],
        "regions": [{"name": "input", "tier": "dram", "address": 0, "size": 256}],
        "meter": "input",
        "strict": False,
        "lockstep": False,
    }
    rng = random.Random(1)
    outcomes = set()
    for _ in range(60):
        request = copy.deepcopy(good)
        damage(request[rng.choice(["machine", "machine", "programs", "regions"])], rng)
        process = Process.spawn()
        try:
            process.ask("build", **request)
            outcomes.add(process.ask("run", until=10_000)["reason"])
        except UsageError:
            outcomes.add("refused")
        finally:
            process.close()
    assert {"refused", "finished"} <= outcomes
