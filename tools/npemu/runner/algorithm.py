"""Preparing a built-in algorithm or a user's: from options to the planner, and from its check to outputs."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from npemu.ciphers import Algorithm, find_algorithm
from npemu.emulator import Session
from npemu.files import read_bytes
from npemu.guard import reading_input
from npemu.machine import Machine
from npemu.options import OPTIONS, Settings
from npemu.plan import AddressSpace, Outcome, Plan, Workload, plan
from npemu.plan.check import BadCiphertext
from npemu.plan.team import ALL_MES
from npemu.result import Output, Placement, TierFill
from npemu.runner.key_setup import measure
from npemu.runner.known_answers import try_known_answers
from npemu.runner.outputs import claim_outputs, output_names
from npemu.runner.prepared import Prepared, ReadBack

LONGEST_HEX = 256  # bytes of output that a result spells out


def prepare_algorithm(
    target: str, settings: Settings, machine: Machine, microcode: Path | None = None
) -> Prepared:
    algorithm = find_algorithm(target)
    if microcode is not None:
        algorithm = replace(algorithm, source=microcode)
    return prepare_plan(target, plan_algorithm(algorithm, settings, machine), settings)


def plan_algorithm(
    algorithm: Algorithm,
    settings: Settings,
    machine: Machine,
    mes: Sequence[int] = ALL_MES,
    space: AddressSpace | None = None,
) -> Plan:
    return plan(algorithm, _workload(settings, machine), machine, mes, space)


def prepare_plan(target: str, planned: Plan, settings: Settings) -> Prepared:
    algorithm, paths = planned.request.algorithm, settings.get("inputs")
    flows, out = planned.request.flows, settings.get("out")
    names = output_names(paths, len(flows))
    return Prepared(
        title=_title(planned),
        target=target,
        name=algorithm.name,
        workload=_record(target, planned.workload, settings),
        job=planned.job,
        images=planned.images,
        read_back=partial(_read_back, planned, names),
        out=out,
        warnings=claim_outputs(out, names, paths or (), algorithm.traits.is_cipher) if out else [],
        output_names=names,
        buffers=[(each.input, each.output) for each in planned.buffers],
        roles=planned.roles,
        work_items=planned.items,
        input_bytes=sum(len(flow.data) for flow in flows),
        padded_bytes=planned.padded_bytes,
        blocks=sum(item.length for item in planned.items) // planned.request.mode.algorithm.block_bytes,
        **kernel_fields(planned),
    )


def kernel_fields(planned: Plan) -> dict[str, Any]:
    """What a prepared run tells of its cipher's code and tables."""
    return {
        "tuned": planned.tuned,
        "latitude": planned.latitude,
        "placement": [
            Placement(row.table, row.tier, row.bytes, row.copies, row.packed, row.side, row.channel)
            for row in planned.placement
        ],
        "tiers": [TierFill(row.tier, row.used, row.capacity) for row in planned.fill],
        "notes": list(planned.notes),
    }


def _workload(settings: Settings, machine: Machine) -> Workload:
    """An option that shares its name with a field of `Workload` passes straight through."""
    given = {name: value for name, value in settings.items() if name in Workload.__dataclass_fields__}
    given |= {name: bytes.fromhex(given[name]) for name in ("key", "iv", "aad", "mac_key") if name in given}
    if "inputs" in settings:
        with reading_input():
            given["inputs"] = tuple(
                read_bytes(path, most=machine.dram.size_mb << 20) for path in settings["inputs"]
            )
    return Workload(**given, size=settings.get("bytes"), pad=not settings.get("no_pad"))


def _record(target: str, workload: Workload, settings: Settings) -> Settings:
    resolved = workload.as_json() | {"inputs": settings.get("inputs", [])}
    return {"target": target} | {name: resolved[name] for name in OPTIONS if name in resolved}


def _title(planned: Plan) -> str:
    title = planned.request.mode.title(planned.request.key_bytes)
    if planned.request.algorithm.is_c:
        return f"{title}, compiled"
    if planned.workload.kernel == "offload":
        return f"{title}, offloaded"
    if planned.workload.kernel != "tuned":
        return title
    return f"{title}, {'tuned' if planned.tuned else 'classic code'}"


def _read_back(planned: Plan, names: list[str], session: Session) -> ReadBack:
    """The first of these to fail is the one reported, as each spoils the next: vectors, schedules, output."""
    answers, wrong = try_known_answers(planned.request)
    report, bad_schedule = measure(planned, planned.key_setup, session) if planned.key_setup else (None, None)
    try:
        outcome = planned.check(session)
    except BadCiphertext:
        if not (wrong or bad_schedule):
            raise
        outcome = Outcome((), False, "")
    if wrong:
        outcome = replace(outcome, verified=False, reference="its known answers", mismatch=wrong)
    elif bad_schedule:
        outcome = replace(outcome, verified=False, reference="the host's key schedule", mismatch=bad_schedule)
    flows = planned.request.flows
    return ReadBack(
        verified=outcome.verified,
        reference=None if outcome.verified is None else outcome.reference,
        mismatch=outcome.mismatch,
        known_answers=answers,
        key_setup=report,
        outputs=[_output(n, names[n], len(flows[n].data), data) for n, data in enumerate(outcome.outputs)],
    )


def _output(flow: int, name: str, input_bytes: int, data: bytes) -> Output:
    digits = data.hex() if len(data) <= LONGEST_HEX else None
    return Output(flow, name, input_bytes, len(data), hashlib.sha256(data).hexdigest(), digits, data)
