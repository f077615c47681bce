"""Timing a key set-up, and checking its schedules against the host's.

Both need the chip as it was at the barrier: a kernel may rewrite its tables. So the start of the run is
replayed with breakpoints, which costs the microcode nothing.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from npemu.asm import Image
from npemu.emulator import Job, Session
from npemu.emulator.job import Break
from npemu.plan.key_setup.orders import Orders
from npemu.plan.placement import TIER_NAMES


@dataclass(frozen=True)
class Measured:
    """The cycles before the last ME leaves the last barrier, and the first wrong word of a schedule."""

    setup_cycles: int
    barrier_cycles: int
    mismatch: str | None


def measure(job: Job, images: Mapping[int, Image], orders: Orders) -> Measured:
    """A barrier's time runs from the last thread's arrival until the last ME is let go."""
    labels = next(iter(images.values())).labels
    numbers = [number for number in (1, 2) if f"_barrier_in_{number}" in labels]
    step = {program.me: 8 // program.contexts for program in job.programs}
    threads = [(p.me, thread * step[p.me]) for p in job.programs for thread in range(p.threads)]
    pending = {
        (f"{side}_{number}", Break(me, context, images[me].labels[f"_barrier_{side}_{number}"]))
        for number in numbers
        for side in ("in", "out")
        for me, context in threads
        if side == "in" or context == 0
    }
    last: dict[str, int] = {}
    mismatch = None
    with Session(replace(job, trace=None, probe_values=False)) as session:
        while pending:
            points = list(pending)
            hit = session.search([point for _, point in points], ())
            assert hit is not None, "the run has finished once, so every thread passes every barrier"
            for name, point in (points[index] for index in hit["breaks"]):
                if name == "out_2" and name not in last:  # no flow has started yet
                    mismatch = _first_difference(session, orders)
                last[name] = hit["cycle"]
                pending.remove((name, point))
    barrier = sum(last[f"out_{number}"] - last[f"in_{number}"] for number in numbers)
    return Measured(last["out_2"] - barrier, barrier, mismatch)


def _first_difference(session: Session, orders: Orders) -> str | None:
    for table, load in orders.expected:
        found = session.read(load.space, load.address, len(load.data), load.me)
        if found != load.data:
            at = next(n for n in range(0, len(found), 4) if found[n : n + 4] != load.data[n : n + 4])
            where = (
                f"word {at // 4} of {table}, in {TIER_NAMES[load.space]}"
                if load.space in TIER_NAMES
                else None
            )
            return (
                f"key set-up: {where or f'a word of {table}, in a register'}, is {found[at : at + 4].hex()} "
                f"on the chip, and {load.data[at : at + 4].hex()} in the host's schedule"
            )
    return None
