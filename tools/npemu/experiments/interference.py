"""How much each part of a mix slows each other: the same job, rerun with one part's MEs left idle."""

from dataclasses import dataclass, replace
from functools import partial

from npemu.analysis.statistics import MEMORIES, ratio
from npemu.analysis.throughput import mbps
from npemu.emulator import Session
from npemu.errors import NpemuError
from npemu.experiments.executor import Executor, Report
from npemu.result import Result
from npemu.runner import Prepared
from npemu.runner.read_back import last_cycle


@dataclass(frozen=True)
class Interference:
    """One part, in the run `without` another. `slowdown` is its real time over its time in that run."""

    part: str
    without: str
    cycles: int
    throughput_mbps: float
    slowdown: float


def interference(prepared: Prepared, run: Result, executor: Executor) -> list[Interference]:
    absentees = prepared.parts if len(prepared.parts) > 1 else []
    answers = executor.map("Parting the mix", partial(_cycles_without, prepared), absentees)
    rows, clock = [], prepared.job.machine.me.clock_mhz
    for part in run.parts:
        for absent, ends in zip(absentees, answers, strict=True):
            if isinstance(ends, NpemuError):
                raise ends
            if cycles := ends.get(part.name):
                rate, slowdown = mbps(part.bytes, cycles, clock), round(ratio(part.cycles, cycles), 4)
                rows.append(Interference(part.name, absent.name, cycles, rate, slowdown))
    return rows


def _cycles_without(prepared: Prepared, absent: Prepared, report: Report) -> dict[str, int]:
    """Each other part's. A bare program may wait for the absent part's output, and then there are none."""
    programs = tuple(each for each in prepared.job.programs if each.me not in absent.images)
    loads = tuple(
        each for each in prepared.job.loads if each.space in MEMORIES or each.me not in absent.images
    )
    with Session(replace(prepared.job, programs=programs, loads=loads, trace=None)) as session:
        if session.run(on_progress=lambda _: report(0))["reason"] != "finished":
            return {}
        counters = session.counters()
    return {part.name: last_cycle(part, counters) for part in prepared.parts}
