"""The settings of microcode/offload/slots.uc, by which threads share out the crypto units' slots."""

from collections import Counter
from collections.abc import Mapping

from npemu.emulator.job import ME_COUNT
from npemu.machine import Machine
from npemu.plan.memory import AddressSpace
from npemu.plan.refusals import Conflict
from npemu.plan.workload import MAX_THREADS

_BYTES_AN_ME = 16 << 10  # for a count of threads, and a queue of 1 KB for each thread at most


def require_unit(machine: Machine) -> None:
    if not machine.crypto.units:
        why = f"--kernel offload needs a crypto unit, and {machine.name} has none"
        advice = "Use --machine ixp2850, or --set crypto.units=1."
        raise Conflict("kernel", why, advice=advice, fix={"kernel": "tuned"})


def take_queues(space: AddressSpace) -> None:
    """All the plans on a chip must use the same queues, as they use the same units."""
    if space.crypto_locks is None:
        space.crypto_locks = space.take("slots", "sram", ME_COUNT * _BYTES_AN_ME, align=4)


def sharers(machine: Machine, threads: Mapping[int, int]) -> int:
    """Of these threads, by ME, the most that reach the same units."""
    groups: Counter[int] = Counter()
    for me, count in threads.items():
        groups[me // _group_mes(machine)] += count
    return max(groups.values())


def slot_count(machine: Machine) -> int:
    """In all the units that one ME reaches."""
    return machine.crypto.units * machine.crypto.slots


def slot_defines(
    machine: Machine, space: AddressSpace, threads: Mapping[int, int], alone: bool = True
) -> dict[str, int]:
    """`threads` are those that use the units, by ME. Unless they are `alone`, another program's may too."""
    take_queues(space)
    return {
        "CRYPTO_UNITS": machine.crypto.units,
        "CRYPTO_SLOTS": min(slot_count(machine), ME_COUNT * MAX_THREADS),
        "CRYPTO_GROUP_MES": _group_mes(machine),
        "CRYPTO_BYTES_AN_ME": _BYTES_AN_ME,
        "CRYPTO_QUEUES": space.crypto_locks or 0,
        "SHARE_SLOTS": int(not alone or sharers(machine, threads) > slot_count(machine)),
    }


def _group_mes(machine: Machine) -> int:
    return {"chip": ME_COUNT, "cluster": ME_COUNT // machine.bus.clusters, "me": 1}[machine.crypto.scope]
