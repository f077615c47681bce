"""Holds run-ahead against lock-step on random programs: they must agree in every counter and every bit."""

import argparse
import json
import random
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from dataclasses import replace
from unittest.mock import patch

from random_programs import garbage_job, random_job

from npemu.emulator.feeder import Feeder
from npemu.emulator.process import Process, start
from npemu.emulator.replies import unstarted
from npemu.emulator.session import LAST_CYCLE
from npemu.errors import NpemuError

REGISTER_FILES = ("gpr_a", "gpr_b", "s_in", "s_out", "d_in", "d_out", "nn")
MEMORIES = (("scratch", 0), ("sram", 0), ("sram", 1 << 30), ("dram", 0))


class Script(Process):
    """Requests that are sent all at once. Waiting for each reply would take longer than the run does."""

    def __init__(self):
        self.parts, self.replies = [], []

    def send(self, data):
        self.parts.append(data)

    def ask(self, request, name=None, **fields):
        self._request(request, **fields)
        self.replies.append((name, fields.get("size", 0)))

    def ask_everything(self, job):
        self.ask("counters", "counters")
        for space, address in MEMORIES:
            self.ask("read", (space, address), space=space, me=0, address=address, size=1024)
        if job.media:
            self.ask("held", "held")
            for space in ("rbuf", "tbuf"):
                self.ask("read", space, space=space, me=0, address=0, size=1024)
        for me in (program.me for program in job.programs):
            self.ask("state", (me, "state"), me=me)
            for space, size in (("local", 2560), *((space, 512) for space in REGISTER_FILES)):
                self.ask("read", (me, space), space=space, me=me, address=0, size=size)

    def play(self):
        """The named replies, as bytes."""
        with closing(Process.spawn()) as process:
            process.send(b"".join(self.parts))
            seen = {}
            for name, size in self.replies:
                reply = process.receive(int.from_bytes(process.receive(4)))
                assert not reply.startswith(b'{"error"'), reply
                seen[name] = reply + process.receive(size)
        del seen[None]
        return seen


def everything(job, pauses, look_at):
    """The whole state at a cycle, or where the run stopped before it, and how the run ends."""
    script = Script()
    with patch.object(Process, "spawn", lambda: script):
        start(job)
    feeder = job.media and Feeder(job.media, job.machine.me.clock_mhz, script, unstarted())
    stops = [*(cycle for cycle in pauses if cycle < look_at), look_at]
    for cycle in stops:
        if feeder:
            feeder.feed(cycle if cycle < look_at else LAST_CYCLE)
        script.ask("run", cycle, until=cycle)
    script.ask_everything(job)
    script.ask("run", "stop", until=job.max_cycles)
    seen = script.play()
    # This feeds the progress bar. After a fault, it says only how far the run had got when that was found.
    seen["stop"] = json.loads(seen["stop"]) | {"metered_bytes": None, "frames": None}
    if seen["stop"]["reason"] == "fault":
        seen["stop"]["media"] = None
    batches = [json.loads(seen.pop(cycle)).get("frames", {}) for cycle in stops]
    seen["frames"] = [
        [row for batch in batches for row in batch.get(way, ())] for way in ("received", "sent")
    ]
    return seen


def check(job, seed, pause_count):
    """Returns the stop and the counters, on which both kinds of run agree."""
    pauses = sorted(random.Random(seed).sample(range(1, 3000), pause_count))
    seen = everything(job, pauses, job.max_cycles)
    stop = seen["stop"]
    look_at = job.max_cycles
    if stop["reason"] == "fault":
        # MEs may have run past it, so look just before it, as a session does.
        look_at = stop["cycle"]
        seen = everything(job, pauses, look_at) | {"stop": stop}
    expected = everything(replace(job, lockstep=True), (), look_at)
    different = [name for name in expected if seen[name] != expected[name]]
    assert not different, f"seed {seed}: with {pause_count} pauses, run-ahead differs in {different}"
    counters = json.loads(expected["counters"])
    for me in counters["mes"]:
        assert me["executing"] + me["aborted"] + me["stalled"] + me["idle"] == counters["cycles"]
    assert all(arbiter["idle_empty"] >= 0 for arbiter in counters["arbiters"])
    return counters | {"stop": stop}


def try_seed(seed):
    """Of every 15 programs, three are damaged, and five run with pauses."""
    job = garbage_job(seed) if seed % 5 == 0 else random_job(seed)
    try:
        result = check(job, seed, 0 if seed % 3 else 20)
    except (AssertionError, NpemuError) as error:
        print(f"FAILED at seed {seed}: {error}", flush=True)
        return Counter(programs=1, failures=1)
    instructions = sum(me["executing"] for me in result["mes"])
    return Counter(programs=1, instructions=instructions, faulted=result["stop"]["reason"] == "fault")


def main():
    parser = argparse.ArgumentParser(prog="tools/fuzz-lockstep", description=__doc__)
    parser.add_argument("count", type=int, nargs="?", default=1000, help="how many programs (default: 1000)")
    parser.add_argument("--first", type=int, default=0, help="the first seed (default: 0)")
    parser.add_argument("--jobs", type=int, help="processes (default: one for each core)")
    options = parser.parse_args()
    if options.count < 1 or (options.jobs is not None and options.jobs < 1):
        parser.error("the count and --jobs must be at least 1")
    totals = Counter(programs=0, failures=0)
    with ProcessPoolExecutor(options.jobs) as pool:
        for counts in pool.map(try_seed, range(options.first, options.first + options.count), chunksize=20):
            totals.update(counts)
            if totals["programs"] % 1000 == 0 or totals["programs"] == options.count:
                print(", ".join(f"{name}: {count:,}" for name, count in totals.items()), flush=True)
    return 1 if totals["failures"] else 0


if __name__ == "__main__":
    sys.exit(main())
