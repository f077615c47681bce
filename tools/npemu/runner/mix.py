"""Preparing several algorithms, and perhaps bare programs, to share the chip."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import accumulate, product
from typing import NamedTuple

from npemu.asm.image import Block
from npemu.ciphers import find_algorithm
from npemu.emulator import Job, Tier
from npemu.errors import UsageError
from npemu.machine import Machine
from npemu.options import OPTIONS, Settings
from npemu.plan import AddressSpace, merged
from npemu.result import TierFill
from npemu.runner.algorithm import plan_algorithm, prepare_plan
from npemu.runner.outputs import claim_outputs
from npemu.runner.parts import Assignment, describe_part, options_of, part_names, unused_options
from npemu.runner.pictures import NAMES as PICTURES
from npemu.runner.prepared import Prepared
from npemu.runner.program import prepare_program

_UNRECORDED = ("machine", "set", "out", *PICTURES)  # a result's `workload` has every other option


class _Work(NamedTuple):
    me: int
    thread: int
    flow: int
    length: int


def prepare_mix(
    given: list[Assignment], mes: list[list[int]], settings: Settings, machine: Machine
) -> Prepared:
    """The algorithms take their memory in the order given, so an earlier one has first call on scratch."""
    if unused := unused_options(given, settings):
        targets = ", ".join(dict.fromkeys(each.target for each in given))
        raise UsageError(f"{OPTIONS[unused[0]].flag} applies to none of {targets}")
    _require_files(settings.get("inputs", ()))
    names = part_names((each.target for each in given), [own or [0] for own in mes])
    parts, space = [], AddressSpace(machine)
    paths: dict[int, str] = {}
    for each, own, name in zip(given, mes, names, strict=True):
        if not each.is_algorithm:
            paths |= dict.fromkeys(own, each.target)
            continue
        with _blamed_on(describe_part(each.target, own)):
            options = options_of(each, settings)
            planned = plan_algorithm(find_algorithm(each.target), options, machine, own, space.for_part(name))
        space = planned.space
        parts.append(replace(prepare_plan(each.target, planned, options), name=name, program=each.key))
    if paths:
        parts.append(_programs_beside(merged([part.job for part in parts]), paths, settings))
    target = next((each.target for each in given if each.key is None), None)
    return _together(parts, {"target": target} | settings)


def _require_files(inputs: Sequence[str]) -> None:
    for path in inputs:
        if os.path.exists(path) and not os.path.isfile(path):
            raise UsageError(f"--in {path} can be read only once, so give it to one --program, in its quotes")


@contextmanager
def _blamed_on(part: str) -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        raise UsageError(f"{part}: {error}") from error


def _programs_beside(algorithms: Job, paths: dict[int, str], settings: Settings) -> Prepared:
    """The programs' own blocks are laid out after the algorithms' memory. A fixed address must keep clear."""
    tops: dict[tuple[Tier, int], int] = {}
    for region in algorithms.regions:
        channel = (
            region.address & -(1 << algorithms.machine.sram.channel_shift) if region.tier == "sram" else 0
        )
        tops[region.tier, channel] = max(tops.get((region.tier, channel), 0), region.address + region.size)
    taken = [Block("the memory", tier, start, top - start) for (tier, start), top in tops.items()]
    part = prepare_program(None, paths, settings, algorithms.machine, taken)
    for load, (_, tier, start, size) in product(part.job.loads, taken):
        if load.space == tier and start <= load.address < start + size:
            raise UsageError(
                f"the data for {tier}:{load.address:#x} would overwrite an algorithm's; "
                f"addresses from {start + size:#x} on are free"
            )
    return part


def _together(parts: list[Prepared], settings: Settings) -> Prepared:
    out = settings.get("out") and os.path.join(settings["out"], "")
    outputs = [f"{part.name}-{name}" for part in parts for name in part.output_names]
    first_flows = accumulate((part.flows for part in parts), initial=0)
    return Prepared(
        title=" + ".join(part.name for part in parts),
        target=" + ".join(part.target for part in parts),
        name="mix",
        workload={name: value for name, value in settings.items() if name not in _UNRECORDED},
        job=merged([part.job for part in parts]),
        images=dict(sorted(pair for part in parts for pair in part.images.items())),
        parts=parts,
        out=out,
        output_names=outputs,
        warnings=claim_outputs(out, outputs, (), reversible=False) if out else [],
        buffers=[pair for part in parts for pair in part.buffers],
        work_items=[
            _Work(item.me, item.thread, item.flow + first, item.length)
            for part, first in zip(parts, first_flows, strict=False)
            for item in part.work_items
        ],
        input_bytes=sum(part.input_bytes for part in parts),
        padded_bytes=sum(part.padded_bytes for part in parts),
        placement=[
            replace(row, table=f"{part.name}:{row.table}") for part in parts for row in part.placement
        ],
        tiers=_fill(parts),
        dumps=parts[-1].dumps,
        notes=[f"{part.name}: {note}" for part in parts for note in part.notes],
    )


def _fill(parts: list[Prepared]) -> list[TierFill]:
    """Each ME has a local memory of its own, and the other tiers are shared."""
    by_tier: dict[str, list[TierFill]] = {}
    for row in (row for part in parts for row in part.tiers):
        by_tier.setdefault(row.tier, []).append(row)
    return [
        replace(rows[0], used=(max if tier == "local" else sum)([row.used for row in rows]))
        for tier, rows in by_tier.items()
    ]
