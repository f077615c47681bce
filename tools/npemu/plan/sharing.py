"""Several plans on one chip.

    first = plan(aes, workload, machine, range(0, 8), AddressSpace(machine).for_part("aes"))
    second = plan(sha1, workload, machine, range(8, 16), first.space.for_part("sha1"))
    job = merged([first.job, second.job])       and each plan checks its own output afterwards

Rings and signals are numbered by ME, so plans that have other MEs and other memory cannot meet.
"""

from collections.abc import Sequence
from dataclasses import replace

from npemu.emulator import Job


def merged(jobs: Sequence[Job]) -> Job:
    programs = sorted((program for job in jobs for program in job.programs), key=lambda program: program.me)
    assert len({program.me for program in programs}) == len(programs), "two jobs use one ME"
    return replace(
        jobs[0],
        programs=tuple(programs),
        loads=tuple(load for job in jobs for load in job.loads),
        regions=tuple(dict.fromkeys(region for job in jobs for region in job.regions)),
        max_cycles=sum(job.max_cycles for job in jobs),
    )
