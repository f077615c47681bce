"""Preparing a built-in algorithm or a user's: from options to the planner, and from its check to outputs."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from npemu.ciphers import Algorithm, find_algorithm
from npemu.emulator import Session
from npemu.files import read_bytes
from npemu.guard import reading_input
from npemu.machine import Machine
from npemu.options import OPTIONS, Settings
from npemu.plan import Outcome, Plan, Workload, plan
from npemu.plan.check import BadPaddingError
from npemu.plan.tuned import plan_tuned
from npemu.result import KnownAnswers, Output, Placement, TierFill
from npemu.runner.key_setup import read_back_with_setup
from npemu.runner.known_answers import wrong_answers
from npemu.runner.outputs import claim_outputs, output_names
from npemu.runner.prepared import Prepared, ReadBack

LONGEST_HEX = 256  # bytes of output that a result spells out


def prepare_algorithm(
    target: str, settings: Settings, machine: Machine, microcode: Path | None = None
) -> Prepared:
    algorithm = find_algorithm(target)
    if microcode is not None:
        algorithm = replace(algorithm, source=microcode)
    paths = settings.get("inputs")
    planned = _plan(algorithm, settings, machine)
    names = output_names(paths, len(planned.flows))
    out, reversible = settings.get("out"), algorithm.kind != "hash"
    return Prepared(
        title=_title(algorithm, planned) + _code(algorithm, planned, settings),
        workload=_record(target, planned.workload, settings),
        job=planned.job,
        images=planned.images,
        read_back=partial(read_back_with_setup, planned, partial(_read_back, planned, names)),
        out=out,
        warnings=claim_outputs(out, names, paths or (), reversible) if out else [],
        flows=len(planned.flows),
        tuned=planned.algorithm.source != algorithm.source,
        roles=planned.roles,
        work_items=planned.strands,
        input_bytes=planned.input_bytes,
        padded_bytes=planned.padded_bytes,
        blocks=sum(strand.length for strand in planned.strands) // algorithm.block_bytes,
        placement=[
            Placement(row.table, row.tier, row.bytes, row.copies, row.packed, row.side)
            for row in planned.placement
        ],
        tiers=[TierFill(row.tier, row.used, row.capacity) for row in planned.fill],
        notes=list(planned.notes),
    )


def _plan(algorithm: Algorithm, settings: Settings, machine: Machine) -> Plan:
    workload = _workload(settings, machine)
    if settings.get("kernel") == "tuned":
        return plan_tuned(algorithm, workload, machine, choose_threads="threads" not in settings)
    return plan(algorithm, workload, machine)


def _workload(settings: Settings, machine: Machine) -> Workload:
    """An option that shares its name with a field of `Workload` passes straight through."""
    given = {name: value for name, value in settings.items() if name in Workload.__dataclass_fields__}
    given |= {name: bytes.fromhex(settings[name]) for name in ("key", "iv") if name in settings}
    if "inputs" in settings:
        with reading_input():
            given["inputs"] = tuple(
                read_bytes(path, most=machine.dram.size_mb << 20) for path in settings["inputs"]
            )
    return Workload(**given, size=settings.get("bytes"), pad=not settings.get("no_pad"))


def _record(target: str, workload: Workload, settings: Settings) -> Settings:
    resolved = workload.as_json() | {
        "no_pad": not workload.pad,
        "inputs": settings.get("inputs", []),
        "kernel": settings.get("kernel", "classic"),
    }
    return {"target": target} | {name: resolved[name] for name in OPTIONS if name in resolved}


def _title(algorithm: Algorithm, planned: Plan) -> str:
    """Such as "Blowfish-CBC encryption". The key size shows where it changes the rounds: "AES-128-CBC"."""
    workload = planned.workload
    parts = [algorithm.title or algorithm.name.upper()]
    if isinstance(algorithm.rounds, Mapping):
        parts.append(str(8 * len(planned.flows[0].key)))
    if workload.mode:
        parts.append(workload.mode.upper())
    if algorithm.kind == "hash":
        return f"{parts[0]} hash"
    return f"{'-'.join(parts)} {'decryption' if workload.decrypt else 'encryption'}"


def _code(algorithm: Algorithm, planned: Plan, settings: Settings) -> str:
    """Which code a tuned run got."""
    if settings.get("kernel") != "tuned":
        return ""
    return ", classic code" if planned.algorithm.source == algorithm.source else ", tuned"


def _read_back(planned: Plan, names: list[str], session: Session) -> ReadBack:
    wrong = list(wrong_answers(planned.algorithm, planned.workload, planned.job.machine))
    tried = len(planned.algorithm.vectors)
    try:
        outcome = planned.check(session)
    except BadPaddingError:
        if not wrong:
            raise
        outcome = Outcome((), False, "")  # the fault is the cipher's, and not the input's
    if wrong:
        outcome = replace(outcome, verified=False, reference="its known answers", mismatch=wrong[0])
    outputs = [
        Output(
            flow=index,
            name=name,
            input_bytes=len(flow.data),
            bytes=len(data),
            sha256=hashlib.sha256(data).hexdigest(),
            hex=data.hex() if len(data) <= LONGEST_HEX else None,
            data=data,
        )
        for index, (name, flow, data) in enumerate(zip(names, planned.flows, outcome.outputs, strict=False))
    ]
    reference = None if outcome.verified is None else outcome.reference
    return ReadBack(
        verified=outcome.verified,
        reference=reference,
        mismatch=outcome.mismatch,
        known_answers=KnownAnswers(tried, tried - len(wrong)),
        outputs=outputs,
    )
