"""Preparing a run with packets: an application, or bare programs, and the traffic that it is offered."""

import math
from dataclasses import replace
from pathlib import Path

from npemu.emulator import Media
from npemu.errors import UsageError
from npemu.guard import will_write
from npemu.machine import Machine
from npemu.options import MOST_CYCLES, OPTIONS, Settings
from npemu.packets.capture import Capture, read_capture
from npemu.packets.generated import LONGEST_PACKET, SHORTEST_PACKET, Generated
from npemu.packets.offered import Offered
from npemu.packets.spool import Spool
from npemu.plan.latitude import Latitude
from npemu.plan.limit import slowdown
from npemu.plan.packets.pipeline import LONGEST_FRAME
from npemu.runner.algorithm import kernel_fields
from npemu.runner.packets import module_of, options_taken
from npemu.runner.packets.application import Application
from npemu.runner.packets.traffic import Traffic
from npemu.runner.prepared import Prepared
from npemu.values import size_mix
from npemu.words import counted, duration

PROGRAM_PACKETS = 1000
PROGRAM_LEAD_IN = 20_000  # cycles in which to set up rings and buffers
SETTLE_CYCLES = 20_000  # a program may yet send a second copy of its last frame
QUIET_CYCLES = 4_000_000  # longer than a slow cipher takes over a packet of 1,500 bytes


def prepare_application(name: str, settings: Settings, machine: Machine) -> Prepared:
    taken = options_taken(name)
    if other := next((option for option in settings if option not in taken), None):
        instead = {"inputs": "; packets come from --rx", "out": "; packets go to --tx"}.get(other, "")
        raise UsageError(f"{OPTIONS[other].flag} does not apply to {name}{instead}")
    application: Application = module_of(name).application(settings, machine)
    plan, only_threads = application.plan, Latitude(chosen={"threads": application.workload["threads"]})
    prepared = Prepared(
        title=application.title,
        target=name,
        name=name,
        workload={"target": name, "mes": len(plan.roles)} | application.workload,
        job=plan.job,
        images=plan.images,
        roles=plan.roles,
        **(kernel_fields(application.bulk) if application.bulk else {"latitude": only_threads}),
    )
    source = _source(settings, application.packets)
    if isinstance(source, Generated):
        source = replace(source, addresses=application.addresses, new_wrapper=application.new_wrapper)
    per_byte = math.ceil(application.cycles_per_byte * slowdown(machine))
    quiet = QUIET_CYCLES + per_byte * LONGEST_FRAME
    traffic = Traffic(
        offered=_offered(source, settings, machine, plan.lead_in_cycles, least_lead_in=plan.lead_in_cycles),
        work_cycles=2 * quiet + per_byte * source.most_wire_bytes,
        new_model=application.new_model,
        reference=application.reference,
        drop_counters=plan.drop_counters,
    )
    media = Media(
        (),
        receivers=tuple(me for me, stage in plan.roles.items() if stage == "receive"),
        settle_cycles=quiet,  # its threads all fall asleep, and that ends the run at once
        quiet_cycles=quiet,
    )
    return _with_traffic(
        replace(prepared, notes=[*prepared.notes, *application.notes]), traffic, media, settings
    )


def with_packets(program: Prepared, files: dict[int, str], settings: Settings) -> Prepared:
    """Each of the `files` is a stage. With only `--tx`, the programs are offered nothing."""
    source = _source(settings, PROGRAM_PACKETS if settings.keys() & {"rate", "bytes"} else 0)
    offered = _offered(source, settings, program.job.machine, PROGRAM_LEAD_IN if source.count else 0)
    traffic = Traffic(offered=offered, work_cycles=program.job.max_cycles + 1000 * source.most_wire_bytes)
    media = Media(
        (), settle_cycles=SETTLE_CYCLES if source.count else QUIET_CYCLES, quiet_cycles=QUIET_CYCLES
    )
    roles = {me: Path(path).name for me, path in sorted(files.items())}
    return _with_traffic(replace(program, roles=roles), traffic, media, settings)


def at_rate(prepared: Prepared, mbps: float) -> Prepared:
    """The same frames at another rate, with no new assembly."""
    assert prepared.traffic is not None
    traffic = replace(prepared.traffic, offered=replace(prepared.traffic.offered, mbps=mbps))
    return _offering(replace(prepared, workload=prepared.workload | {"rate": mbps}), traffic)


def _source(settings: Settings, packets: int) -> Generated | Capture:
    if "rx" in settings:
        if "bytes" in settings:
            raise UsageError("--bytes sizes generated packets, and those of --rx have their own sizes")
        return read_capture(settings["rx"], settings.get("packets"))
    if settings.get("rate") == "captured":
        raise UsageError("--rate captured takes its times from a capture; name one with --rx")
    mix = size_mix(settings.get("bytes", "imix"))
    for size, _ in mix:
        if not SHORTEST_PACKET <= size <= LONGEST_PACKET:
            lengths = f"{SHORTEST_PACKET} to {LONGEST_PACKET:,}"
            raise UsageError(f"--bytes: an IP packet cannot have {counted(size, 'byte')}; give {lengths}")
    return Generated(settings.get("packets", packets), mix, settings.get("seed", 0))


def _offered(
    source: Generated | Capture, settings: Settings, machine: Machine, lead_in: int, least_lead_in: int = 0
) -> Offered:
    """The search for `max` starts at the line's rate."""
    line, rate = machine.msf.line_mbps, settings.get("rate")
    mbps = rate if isinstance(rate, int | float) else line
    if mbps > line:
        raise UsageError(
            f"--rate {mbps:,} is more than the line's {line:,} Mbit/s; --set msf.line_mbps changes that"
        )
    if (lead_in := settings.get("lead_in", lead_in)) < least_lead_in:
        raise UsageError(
            f"--lead-in {lead_in:,} is too short, as the receive stage needs {least_lead_in:,} cycles"
        )
    return Offered(source, mbps, lead_in * 1_000_000 // machine.me.clock_mhz, rate == "captured")


def _with_traffic(prepared: Prepared, traffic: Traffic, media: Media, settings: Settings) -> Prepared:
    source, notes = traffic.offered.source, prepared.notes
    workload = {name: settings.get(name) for name in ("rx", "packets", "bytes", "seed", "lead_in")}
    workload["rate"] = "captured" if traffic.offered.captured else traffic.offered.mbps
    if isinstance(source, Capture):
        traffic, remarks = _fitted(traffic, source, prepared.job.machine)
        notes = [*notes, *remarks]
    elif source.count:
        workload |= {"packets": source.count, "bytes": settings.get("bytes", "imix"), "seed": source.seed}
    else:
        workload["rate"] = None
    if "tx" in settings:
        will_write(settings["tx"], "--tx")
        traffic = replace(traffic, tx=Spool(settings["tx"]))
    workload = prepared.workload | workload
    return _offering(
        replace(prepared, job=replace(prepared.job, media=media), workload=workload, notes=notes), traffic
    )


def _fitted(traffic: Traffic, capture: Capture, machine: Machine) -> tuple[Traffic, list[str]]:
    """A capture may span days, in nearly all of which nothing comes."""
    offered, most_ns, notes = traffic.offered, _longest_ns(machine), []
    if cut := sum(capture.cut):
        notes.append(f"The capture cut {counted(cut, 'frame')} short. Only what it kept is offered.")
    if offered.captured and offered.latest_ps > 1000 * most_ns:
        pause = min(10**9, 10 ** int(math.log10(most_ns / 2 / max(1, capture.count))))
        notes.append(
            f"The capture is too long to simulate whole, so no pause in it is over {duration(pause)}."
        )
        offered = replace(offered, source=capture.with_pauses_of_at_most(pause))
    return replace(traffic, offered=offered), notes


def _longest_ns(machine: Machine) -> int:
    return MOST_CYCLES // 2 * 1000 // machine.me.clock_mhz


def _offering(prepared: Prepared, traffic: Traffic) -> Prepared:
    job, offered = prepared.job, traffic.offered
    assert job.media is not None
    if offered.latest_ps > 1000 * _longest_ns(job.machine):
        lasts, most = duration(offered.latest_ps / 1000), duration(_longest_ns(job.machine))
        raise UsageError(
            f"the traffic would last {lasts}, and at most {most} can be simulated; give a higher --rate"
        )
    last = offered.latest_ps * job.machine.me.clock_mhz // 1_000_000
    limit = prepared.workload.get("max_cycles") or min(last + traffic.work_cycles, MOST_CYCLES)
    job = replace(job, media=replace(job.media, frames=offered), max_cycles=limit)
    return replace(prepared, job=job, traffic=traffic)
