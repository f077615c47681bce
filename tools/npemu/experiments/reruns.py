"""The runs that experiments give to an executor: one job on many machines, and many sets of options."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from threading import Lock

from npemu.analysis.statistics import ratio
from npemu.emulator import Job, Session
from npemu.emulator.replies import Counters
from npemu.errors import CheckError, CycleLimitError, FaultError, NpemuError, UsageError
from npemu.experiments.executor import Answer, Executor, Report
from npemu.experiments.limits import on_machine
from npemu.files import StrPath
from npemu.machine import Machine
from npemu.options import Settings, parse_options
from npemu.result import Result
from npemu.runner import OnProgress, Prepared, prepare, simulate
from npemu.runner.incidents import Stopped
from npemu.runner.packets.preparing import at_rate
from npemu.runner.pictures import NAMES as PICTURES

_NOT_REPEATED = ("out", "tx", *PICTURES, "uncertainty")
_USERS_CODE = Lock()  # a user's key schedule and reference need not be safe in threads


def run_once(executor: Executor, prepared: Prepared) -> Result:
    """One run, which fails as `npemu.run` would."""
    (answer,) = executor.map("Running", _simulate, [prepared])
    if isinstance(answer, NpemuError):
        raise answer
    return answer


def run_variants(
    executor: Executor, title: str, target: StrPath | None, variants: Sequence[Settings]
) -> list[Result | NpemuError]:
    """For each set of options the result, or why there is none to trust."""
    return unless_crashed(executor.map(title, partial(variant, target), variants))


def time_on_machines(
    executor: Executor, title: str, job: Job, run: Result, machines: Sequence[Machine]
) -> list[float | NpemuError]:
    """The nanoseconds that a run's job takes on each machine, with no new assembly.

    A program that counts on its own machine's timing may go wrong on another, and then gives an error.
    """
    return unless_crashed(executor.map(title, partial(_time, job, run), machines))


def time_with_packets(
    executor: Executor, title: str, prepared: Prepared, run: Result, machines: Sequence[Machine]
) -> list[float | NpemuError]:
    """The same for a run with packets, whose own bytes may be more or fewer on each machine."""
    answers = unless_crashed(executor.map(title, partial(packets_on, prepared, run), machines))
    return [each if isinstance(each, NpemuError) else each[0] for each in answers]


def packets_on(prepared: Prepared, run: Result, machine: Machine, report: Report) -> tuple[float, Result]:
    """The time that a run's bytes would take at another machine's throughput, and that machine's own run.

    The highest rate that a machine carries goes with its throughput when overloaded, which takes no search.
    """
    assert prepared.traffic is not None
    search = prepared.traffic.search
    base = search.at_line_rate if search else run
    again = at_rate(prepared, base.workload["rate"]) if search else prepared
    assert again.traffic is not None
    job = replace(on_machine(again.job, machine), trace=None)
    try:
        other = run_checked(
            replace(again, job=job, traffic=replace(again.traffic, tx=None, search=None)), report
        )
    except Stopped as stop:
        raise FaultError(stop.cause.partition("\n")[0]) from None
    if new := {each.kind for each in other.warnings} - {each.kind for each in base.warnings}:
        raise FaultError(min(new))
    if not (gain := speedup(base, other)):
        raise FaultError("nothing is sent")
    return round(run.work_ns / gain, 3), other


def speedup(run: Result, other: Result) -> float:
    """Of two runs with the same work. A program that sends nothing is judged by what it takes in."""
    if not (run.packets and other.packets):
        return ratio(run.time_ns, other.time_ns)
    if run.bytes:
        return other.throughput_mbps / (run.throughput_mbps or 1)
    return ratio(other.packets.carried_mbps, run.packets.carried_mbps) if run.packets.carried_mbps else 1


def unless_crashed(answers: list[Answer | NpemuError]) -> list[Answer | NpemuError]:
    """The emulator's own trouble says nothing of what was tried."""
    for answer in answers:
        if isinstance(answer, NpemuError) and answer.kind == NpemuError.kind:
            raise answer
    return answers


def variant(target: StrPath | None, settings: Settings, report: Report) -> Result:
    return run_checked(prepare_again(target, settings, report), report)


def prepare_again(target: StrPath | None, settings: Settings, report: Report) -> Prepared:
    if stream := _first_stream(target, settings):
        raise UsageError(f"{stream} is not a file, and cannot be read again")
    with _USERS_CODE:
        report(0)
        return prepare(target, settings)


def run_checked(prepared: Prepared, report: Report) -> Result:
    result = _simulate(prepared, report)
    if result.verified is False:
        raise CheckError(f"the output is wrong: {result.mismatch}")
    return result


def _simulate(prepared: Prepared, report: Report) -> Result:
    return simulate(prepared, _as_share(prepared.amount, report), _USERS_CODE)


def _time(job: Job, run: Result, machine: Machine, report: Report) -> float:
    return round(1000 * counters_on(job, run, machine, report)["cycles"] / machine.me.clock_mhz, 3)


def counters_on(job: Job, run: Result, machine: Machine, report: Report) -> Counters:
    """A run's job on another machine. It fails if it meets a kind of hazard that the run did not."""
    known = {hazard["kind"] for hazard in run.counters["hazards"]}
    with Session(on_machine(job, machine)) as session:
        stop = session.run(on_progress=_as_share(run.bytes, report))
        if stop["fault"] is not None:
            raise FaultError(f"{stop['fault']['kind']} on ME {stop['fault']['me']}")
        if stop["reason"] != "finished":
            raise FaultError("deadlock") if stop["reason"] == "deadlock" else CycleLimitError("does not end")
        counters = session.counters()
    for hazard in counters["hazards"]:
        if hazard["kind"] not in known:
            raise FaultError(f"{hazard['kind']} on ME {hazard['me']}")
    return counters


def _as_share(amount: int, report: Report) -> OnProgress:
    """A session's progress as a share of its input."""
    return lambda stop: report(Prepared.progress(stop) / amount if amount else 0)


def _first_stream(target: StrPath | None, settings: Settings) -> str | None:
    """A pipe that the first run has drained would now be empty, or would block."""
    paths = [
        target,
        *map(settings.get, ("machine", "rx", "routes", "sa")),
        *settings.get("inputs", ()),
        *settings.get("programs", {}).values(),
    ]
    paths += [text.partition("=")[2] for text in settings.get("load", ())]
    named = (Path(path) for path in paths if isinstance(path, str | os.PathLike))
    return next(
        (str(path) for path in named if path.is_fifo() or path.is_char_device() or path.is_socket()), None
    )


def repeatable(options: Mapping[str, object]) -> Settings:
    """The checked options, less those that write files: a variant must not replace the run's."""
    return {name: value for name, value in parse_options(options).items() if name not in _NOT_REPEATED}
