"""Timing a key set-up, and checking its schedules against the host's.

Both need the chip as it was at the barrier: a kernel may rewrite its tables. So the start of the run is
replayed with breakpoints, which costs the microcode nothing.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from npemu.asm import Image, assemble_text
from npemu.emulator import Job, Session
from npemu.emulator.job import Break
from npemu.errors import FaultError
from npemu.plan.key_setup.orders import Orders
from npemu.plan.placement import TIER_NAMES

_LAST_RELEASE = "_barrier_out_2"


@dataclass(frozen=True)
class Measured:
    """The cycles before the last ME leaves the last barrier, and the first wrong word of a schedule."""

    setup_cycles: int
    barrier_cycles: int
    mismatch: str | None


def measure(job: Job, images: Mapping[int, Image], orders: Orders) -> Measured:
    """A barrier's time runs from the last thread's arrival until the last ME is let go."""
    job, labels = replace(job, trace=None, probe_values=False), next(iter(images.values())).labels
    last: dict[str, int] = {}
    mismatch = None
    with Session(job) as session:
        for label, cycle in _passages(session, labels):
            if label == _LAST_RELEASE and label not in last:  # no flow has started yet
                mismatch = _check(session, labels, orders)
            last[label] = cycle
    barrier = sum(cycle if "_out_" in label else -cycle for label, cycle in last.items())
    return Measured(last[_LAST_RELEASE] - barrier, barrier, mismatch)


def _passages(session: Session, labels: Mapping[str, int]) -> Iterator[tuple[str, int]]:
    """Runs on, and stops as each thread enters a barrier and as each ME's first thread leaves one."""
    pending = [
        (label, Break(program.me, thread * 8 // program.contexts, pc))
        for label, pc in labels.items()
        for program in session.job.programs
        for thread in range(program.threads)
        if label.startswith("_barrier_in_") or (label.startswith("_barrier_out_") and thread == 0)
    ]
    while pending:
        hit = session.search([point for _, point in pending], ())
        if hit is None:
            raise FaultError("a thread ended inside the key set-up, and never reached the barrier")
        for index in sorted(hit["breaks"], reverse=True):
            yield pending.pop(index)[0], hit["cycle"]


def _check(session: Session, labels: Mapping[str, int], orders: Orders) -> str | None:
    """A write signals before memory changes. If one is still on its way, a run without flows lets it land."""
    if not any(reference["action"] == "write" for reference in session.in_flight()):
        return _first_difference(session, orders)
    end, kill = labels["_set_up"], assemble_text("ctx_arb[kill]").words
    programs = tuple(replace(each, words=each.words[:end] + kill) for each in session.job.programs)
    with Session(replace(session.job, programs=programs)) as settled:
        settled.run()
        return _first_difference(settled, orders)


def _first_difference(session: Session, orders: Orders) -> str | None:
    for table, load in orders.expected:
        found = session.read(load.space, load.address, len(load.data), load.me)
        if found != load.data:
            at = next(n for n in range(0, len(found), 4) if found[n : n + 4] != load.data[n : n + 4])
            word = f"a word of {table}, in a register,"
            if load.space in TIER_NAMES:
                word = f"word {at // 4} of {table}, in {TIER_NAMES[load.space]},"
            return (
                f"after key set-up, {word} is {found[at : at + 4].hex()} on the chip, "
                f"and {load.data[at : at + 4].hex()} in the host's schedule"
            )
    return None
