"""What each part of a finished run gave, and what they gave together."""

from dataclasses import replace

from npemu.analysis.throughput import mbps
from npemu.emulator.replies import Counters
from npemu.result import KeySetupReport, KnownAnswers, Output, Part
from npemu.runner.prepared import Prepared, ReadBack


def last_cycle(part: Prepared, counters: Counters) -> int:
    """When the last of a part's threads ended."""
    ends = (end for me in counters["mes"] if me["id"] in part.images for end in me["finished"])
    return max(filter(None, ends), default=0)


def part_result(part: Prepared, read_back: ReadBack, cycles: int) -> Part:
    setup = read_back.key_setup or KeySetupReport(bulk_cycles=0)
    return Part(
        name=part.name,
        target=part.target,
        title=part.title,
        mes=list(part.images),
        workload=part.workload,
        verified=read_back.verified,
        flows=part.flows,
        bytes=part.input_bytes,
        cycles=cycles,
        throughput_mbps=mbps(part.input_bytes, cycles, part.job.machine.me.clock_mhz),
        key_setup=replace(setup, bulk_cycles=cycles - setup.setup_cycles - setup.barrier_cycles),
        program=part.program,
        tuned=part.tuned,
        placement=part.placement,
    )


def combined(prepared: Prepared, read_backs: list[ReadBack], counters: Counters) -> ReadBack:
    """The run is verified if every algorithm in it is. Its key set-up is the one that took longest."""
    named = list(zip(prepared.parts or [prepared], read_backs, strict=True))
    checked = [(part, each) for part, each in named if part.flows]
    failed = [(part, each) for part, each in checked if each.verified is False]
    references = (each.reference for _, each in failed[:1] or checked if each.reference)
    blames = (f"{part.name}: {each.mismatch}" if prepared.parts else each.mismatch for part, each in failed)
    known = [each.known_answers for each in read_backs]
    setups = [each.key_setup for each in read_backs if each.key_setup]
    return ReadBack(
        verified=False if failed else (checked and all(each.verified for _, each in checked)) or None,
        reference=" and ".join(dict.fromkeys(references)) or None,
        mismatch=next(blames, None),
        known_answers=KnownAnswers(sum(each.run for each in known), sum(each.passed for each in known)),
        key_setup=min(setups, key=lambda setup: setup.bulk_cycles, default=None),
        outputs=_outputs(prepared, named, counters),
        registers=[register for each in read_backs for register in each.registers],
        returns=[returned for each in read_backs for returned in each.returns],
    )


def _outputs(prepared: Prepared, named: list[tuple[Prepared, ReadBack]], counters: Counters) -> list[Output]:
    """A flow starts as its input is first asked for, and ends as the last of its output is written."""
    spans = dict(zip(prepared.job.regions, counters["region_spans"], strict=True))
    outputs, first = [], 0
    for part, read_back in named:
        for output in read_back.outputs:
            flow = first + output.flow
            used = [span for buffer in prepared.buffers[flow] if (span := spans.get(buffer))] or [(0, 0)]
            start, end = min(span[0] for span in used), max(span[1] for span in used)
            name = prepared.output_names[flow]
            outputs.append(
                replace(output, flow=flow, name=name, part=part.name, start_cycle=start, end_cycle=end)
            )
        first += part.flows
    return outputs
