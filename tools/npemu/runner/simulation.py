"""From a prepared run to its result."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

from npemu.analysis.bottleneck import find_bottleneck
from npemu.analysis.energy import estimate
from npemu.analysis.mix import dynamic_mix
from npemu.analysis.roles import find_polling, flow_mbps, link_traffic, pipeline_stages, role_times
from npemu.analysis.statistics import Statistics, ratio
from npemu.analysis.throughput import mbps, reading_mbps, steady_mbps
from npemu.emulator import Session
from npemu.emulator.replies import Counters, Stop
from npemu.result import Host, KeySetupReport, Result
from npemu.runner.incidents import failure, warnings
from npemu.runner.prepared import Prepared
from npemu.runner.read_back import combined, last_cycle, part_result
from npemu.version import __version__

OnProgress = Callable[[Stop], None]


def simulate(
    prepared: Prepared,
    on_progress: OnProgress | None = None,
    checking: AbstractContextManager[object] | None = None,
) -> Result:
    """Run to the end. A fault, a deadlock or the cycle limit raises; wrong output does not.

    The output is read back and checked inside `checking`, which may be a lock.
    """
    account = None
    if prepared.traffic:
        from npemu.runner.packets.account import Account

        account = Account(prepared)
    with Session(prepared.job, on_media=account.ledger.hear if account else None) as session:
        stop = session.run(on_progress=on_progress)
        with checking or nullcontext():
            if not account or stop["reason"] != "finished":
                return conclude(prepared, session, stop)
            return account.complete(_result(prepared, session, account.close(session, stop)))


def conclude(prepared: Prepared, session: Session, stop: Stop) -> Result:
    """The result of a session that can go no further. Packets are followed from the start, in a new one."""
    if stop["reason"] != "finished":
        raise failure(prepared, session, stop)
    return simulate(prepared) if prepared.traffic else _result(prepared, session, session.counters())


def _result(prepared: Prepared, session: Session, counters: Counters) -> Result:
    machine = prepared.job.machine
    statistics = Statistics.of(counters, machine)
    parts = prepared.parts or [prepared]
    read_backs = [part.read_back(session) for part in parts]
    read_back = combined(prepared, read_backs, counters)
    ends = [last_cycle(part, counters) for part in parts] if len(parts) > 1 else [statistics.cycles]
    clock = machine.me.clock_mhz
    throughput = mbps(prepared.input_bytes, statistics.cycles, clock)
    key_setup = read_back.key_setup or KeySetupReport(bulk_cycles=statistics.cycles)
    mid_run, long_flow = _mid_run_rates(prepared, counters)
    steady = mid_run and steady_mbps(
        mid_run, mbps(prepared.input_bytes, key_setup.bulk_cycles, clock), statistics
    )
    polling = [find_polling(part.roles, part.images, _own(counters, part)) for part in parts]
    roles = [
        time
        for part, polled in zip(parts, polling, strict=True)
        for time in role_times(part.roles, statistics, polled)
    ]
    last = ends.index(max(ends))  # the part that the run waits for
    workers = {me: polled for me, polled in polling[last].items() if parts[last].roles[me] == "worker"}
    return Result(
        version=__version__,
        title=prepared.title,
        workload=prepared.workload,
        machine=machine.model_dump(),
        verified=read_back.verified,
        reference=read_back.reference,
        mismatch=read_back.mismatch,
        known_answers=read_back.known_answers,
        cycles=statistics.cycles,
        time_ns=round(1000 * statistics.cycles / clock, 3),
        bytes=prepared.input_bytes,
        flows=prepared.flows,
        throughput_mbps=throughput,
        steady_mbps=steady or throughput,
        flow_mbps=flow_mbps(prepared.input_bytes, prepared.work_items, counters, clock),
        cycles_per_byte=round(ratio(statistics.cycles, prepared.input_bytes), 4),
        key_setup=key_setup,
        parts=list(map(part_result, parts, read_backs, ends)),
        instructions=sum(engine.executing for engine in statistics.mes),
        code_words=max(len(program.words) for program in prepared.job.programs),
        mix=dynamic_mix(prepared.job.programs, counters["mes"]),
        mes=statistics.mes,
        roles=roles,
        links=[link for part in parts for link in link_traffic(part.roles, statistics)],
        stages=[] if prepared.parts else pipeline_stages(roles, counters),
        arbiters=statistics.arbiters,
        buses=statistics.buses,
        memories=statistics.memories,
        bottleneck=find_bottleneck(statistics, machine, workers),
        energy=estimate(statistics, machine, prepared.input_bytes),
        placement=prepared.placement,
        tiers=prepared.tiers,
        outputs=read_back.outputs,
        notes=prepared.notes,
        warnings=[*prepared.warnings, *warnings(prepared, counters["hazards"])],
        dumps=[extent.dump(session) for extent in prepared.dumps],
        registers=read_back.registers,
        returns=read_back.returns,
        host=Host(round(session.seconds, 6)),
        counters=counters,
        long_flow_mbps=long_flow or throughput,
        polling={me: polled for part in polling for me, polled in part.items()},
        lead_in=0,
        queues=session.trace()["queues"] if prepared.job.trace else [],
    )


def _own(counters: Counters, part: Prepared) -> Counters:
    return counters | {"mes": [engine for engine in counters["mes"] if engine["id"] in part.images]}


def _mid_run_rates(prepared: Prepared, counters: Counters) -> tuple[float, float]:
    """In Mbit/s of payload, and of whole blocks. Both are 0 if the run has no such rate."""
    job = prepared.job
    threads = sum(program.threads for program in job.programs)
    single = prepared.input_bytes and not prepared.parts  # the parts of a mix end at different times
    reading = single and reading_mbps(counters, job.meter, threads, job.machine.me.clock_mhz)
    if not reading:
        return 0, 0
    # Padding and the unused end of a burst take as long to read as payload does.
    read = counters["progress"][-1][1]
    return reading * prepared.input_bytes / read, reading * prepared.padded_bytes / read
