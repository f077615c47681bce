"""Which of the machine's uncertain fields a run can feel. To vary any other would change nothing."""

from typing import Any

from npemu.analysis.traffic import used_targets
from npemu.emulator import Job
from npemu.emulator.replies import Counters
from npemu.machine.sampling import free_fields
from npemu.machine.topology import TARGETS

_CORES = ("aes", "des", "sha")


def felt_fields(job: Job, counters: Counters) -> list[str]:
    """A field is felt if its own entry says so; or, if it has none, if its table's does."""
    used = used_targets(counters)
    sent = {link for engine in counters["mes"] for link, count in engine["links"].items() if count}
    polled = any(engine["polling"] for engine in counters["mes"])
    on = job.machine.extensions
    units: Any = counters["memories"]["crypto"]["channels"] if "crypto" in used else []
    cores = {core for core in _CORES for unit in units if unit[f"{core}_busy"]}
    felt = {
        "me": True,
        "energy": False,
        "me.command_fifo_depth": bool(used),
        "me.command_delay": bool(used),
        "bus": bool(used),
        **{name: name in {TARGETS[each].served_by for each in used} for name in TARGETS},
        "scratch.cap_latency": "cap" in used,
        "scratch.hash_latency": "hash" in used,
        "scratch.ring_status_latency": "ring_words" in sent,
        "scratch.ring_full_percent": "ring_words" in sent,
        **{f"crypto.{core}_{field}": core in cores for core in _CORES for field in ("cores", "cycles")},
        "crypto.slots": False,  # a program uses the slots that it was built for, and no more
        "links": "signals" in sent,
        "links.nn_latency": "nn_words" in sent or any(program.nn_self for program in job.programs),
        "links.nn_full_level": "nn_words" in sent or polled,
        "links.barrier_latency": "cap" in used,
        "extensions.rotate_latency": on.rotate,
        "extensions.rotate_xor_latency": on.rotate_xor,
        "extensions.mulmod_latency": on.mulmod,
        "extensions.sbox_latency": on.sbox,
        "extensions.sbox_cache_latency": on.sbox_cache,
        "extensions.sbox_cache_tables": on.sbox_cache,
        "extensions.xbox_latency": on.xbox,
    }
    return [key for key in free_fields() if felt.get(key, felt.get(key.partition(".")[0], True))]
