"""Adding a key set-up's times and verdict to what a run gave."""

from collections.abc import Callable
from dataclasses import replace

from npemu.emulator import Session
from npemu.plan import Plan
from npemu.plan.key_setup.measure import measure
from npemu.result import KeySetupReport
from npemu.runner.prepared import ReadBack


def read_back_with_setup(
    planned: Plan, read_back: Callable[[Session], ReadBack], session: Session
) -> ReadBack:
    if planned.key_setup is None:
        return read_back(session)
    measured = measure(session.job, planned.images, planned.key_setup)
    report = KeySetupReport(
        where=planned.workload.key_setup,
        barrier=planned.workload.barrier,
        schedules=planned.key_setup.schedules,
        threads=planned.key_setup.builders,
        verified=measured.mismatch is None,
        setup_cycles=measured.setup_cycles,
        barrier_cycles=measured.barrier_cycles,
        bulk_cycles=session.counters()["cycles"] - measured.setup_cycles - measured.barrier_cycles,
    )
    if measured.mismatch:  # the outputs would only show its consequences, such as bad padding
        return ReadBack(
            verified=False, reference="the host's key schedule", mismatch=measured.mismatch, key_setup=report
        )
    return replace(read_back(session), key_setup=report)
