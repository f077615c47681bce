"""Timing a key set-up on the chip, and checking its schedules against the host's.

Both need the chip as it was at the barrier: a kernel may rewrite its tables. So the start of the run is
replayed with breakpoints, which costs the microcode nothing.
"""

from collections.abc import Iterator
from dataclasses import replace

from npemu.asm import assemble_text
from npemu.emulator import Session
from npemu.emulator.job import Break
from npemu.errors import FaultError
from npemu.plan import Plan
from npemu.plan.key_setup.tasks import ChipSetup
from npemu.plan.refusals import TIER_NAMES
from npemu.result import KeySetupReport

_LAST_RELEASE = "_barrier_out_2"


def measure(planned: Plan, setup: ChipSetup, finished: Session) -> tuple[KeySetupReport, str | None]:
    """The times, and the first wrong word of a schedule.

    A barrier's time runs from the last thread's arrival until the last ME is let go.
    """
    last: dict[str, int] = {}
    mismatch = None
    with Session(replace(finished.job, trace=None, probe_values=False)) as session:
        for label, cycle in _passages(session, planned):
            if label == _LAST_RELEASE and label not in last:  # no flow has started yet
                mismatch = _check(session, planned, setup)
            last[label] = cycle
    barrier = sum(cycle if "_out_" in label else -cycle for label, cycle in last.items())
    report = KeySetupReport(
        where=planned.workload.key_setup,
        barrier=planned.workload.barrier,
        schedules=setup.schedules,
        threads=setup.builders,
        verified=mismatch is None,
        setup_cycles=last[_LAST_RELEASE] - barrier,
        barrier_cycles=barrier,
        bulk_cycles=finished.counters()["cycles"] - last[_LAST_RELEASE],
    )
    return report, mismatch


def _passages(session: Session, planned: Plan) -> Iterator[tuple[str, int]]:
    """Runs on, and stops as each thread enters a barrier and as each ME's first thread leaves one."""
    pending = [
        (label, Break(program.me, thread * 8 // program.contexts, pc))
        for program in planned.job.programs
        for label, pc in planned.images[program.me].labels.items()
        for thread in range(program.threads)
        if label.startswith("_barrier_in_") or (label.startswith("_barrier_out_") and thread == 0)
    ]
    while pending:
        hit = session.search([point for _, point in pending], ())
        if hit is None:
            raise FaultError("a thread ended inside the key set-up, and never reached the barrier")
        for index in sorted(hit["breaks"], reverse=True):
            yield pending.pop(index)[0], hit["cycle"]


def _check(session: Session, planned: Plan, setup: ChipSetup) -> str | None:
    """A write signals before memory changes. If one is still on its way, a run without flows lets it land."""
    if not any(reference["action"] == "write" for reference in session.in_flight()):
        return _first_difference(session, setup)
    kill = assemble_text("ctx_arb[kill]").words
    programs = tuple(
        replace(each, words=each.words[: planned.images[each.me].labels["_set_up"]] + kill)
        for each in planned.job.programs
    )
    with Session(replace(session.job, programs=programs)) as settled:
        settled.run()
        return _first_difference(settled, setup)


def _first_difference(session: Session, setup: ChipSetup) -> str | None:
    for table, load in setup.expected:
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
