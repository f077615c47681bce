"""Which of the machine's uncertain fields a run can feel. To vary any other would change nothing."""

from npemu.emulator import Job
from npemu.emulator.replies import Counters
from npemu.machine.sampling import free_fields
from npemu.machine.topology import TARGETS


def felt_fields(job: Job, counters: Counters) -> list[str]:
    """A field is felt if its own entry says so; or, if it has none, if its table's does."""
    traffic = {**counters["memories"], **counters["units"]}
    used = {name for name, raw in traffic.items() if raw["reads"] + raw["writes"]}
    sent = {link for engine in counters["mes"] for link, count in engine["links"].items() if count}
    polled = any(engine["polling"] for engine in counters["mes"])
    on = job.machine.extensions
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
