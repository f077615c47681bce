"""From a gateway and a run's options to a job.

The workers run the bulk kernels' rounds, so the bulk planner makes their choices. It is asked for a run in
which every thread has several flows, with one key or one for each, and each proposal is built here.
"""

from copy import copy
from dataclasses import dataclass, field, replace
from functools import partial

from npemu.asm import AssemblyFailedError, Image, assemble_text
from npemu.ciphers import find_algorithm
from npemu.ciphers.algorithm import either
from npemu.ciphers.tuned import tuning_of
from npemu.machine import Machine
from npemu.native import microcode_path
from npemu.plan.builder import Plan, as_the_rounds_see_it, key_registers, lay_out
from npemu.plan.choices import Choices
from npemu.plan.contents import contents_for
from npemu.plan.latitude import latitude_of
from npemu.plan.notes import notes
from npemu.plan.packets.esp.associations import Gateway
from npemu.plan.packets.esp.keys import KeyLayout, cipher_key
from npemu.plan.packets.esp.model import INBOUND_REASONS, OUTBOUND_REASONS
from npemu.plan.packets.esp.records import Records
from npemu.plan.packets.esp.suites import HEADER_BYTES, Suite
from npemu.plan.packets.pipeline import THREADS, PacketPlan, Pipeline, Stage
from npemu.plan.planner import plan
from npemu.plan.refusals import BadValue, Conflict, Refusal, Unassembled
from npemu.plan.request import Request
from npemu.plan.source import define_lines, mac_lines, settings_lines
from npemu.plan.workload import MAX_THREADS, Workload

KERNELS = ("classic", "tuned", "offload")

_WORKERS = "esp"


@dataclass(frozen=True)
class GatewayPlan(Plan):
    """The choices, placement and notes are the workers'. It has no flows to check."""

    packets: PacketPlan = field(repr=False)


def plan_gateway(gateway: Gateway, asked: Workload, machine: Machine) -> GatewayPlan:
    """Of `asked`, only decrypt, mes, threads, kernel, opt, tables, burst and prefetch count."""
    if asked.kernel not in KERNELS:
        raise BadValue("kernel", asked.kernel, f"{either(KERNELS)} for esp")
    if asked.kernel == "offload":
        _check_offload(gateway.suite, asked)
    pipeline = _pipeline(machine, asked.decrypt, asked.mes)
    workers, suite, first = pipeline.mes[_WORKERS], gateway.suite, gateway.associations[0]
    alone = len(gateway.associations) == 1
    workload = replace(
        asked,
        mes=len(workers),
        mode=suite.mode,
        mac=suite.mac,
        key=cipher_key(gateway, first),
        mac_key=first.mac_key if suite.mac and alone else None,
        keys="shared" if alone else "per-flow",
        aad=None if suite.mac else bytes(HEADER_BYTES),
        pad=not suite.mac,
        flows=2 * MAX_THREADS * len(workers),
        size=0,
    )
    build = partial(_build, gateway, pipeline)
    made = plan(find_algorithm(suite.cipher), workload, machine, workers, pipeline.space, build)
    assert isinstance(made, GatewayPlan)
    return made


def _check_offload(suite: Suite, asked: Workload) -> None:
    if suite.mac != "sha1":
        why = f"--kernel offload: a crypto unit has AES and 3DES in CBC with HMAC-SHA-1, but not {suite.name}"
        raise Conflict("kernel", why, advice="Use --kernel tuned.", fix={"kernel": "tuned"})
    for option in ("burst", "prefetch"):
        if getattr(asked, option) is not None:
            raise Conflict(option, f"--{option} does not apply to esp with --kernel offload")


def _pipeline(machine: Machine, inbound: bool, mes: int | None) -> Pipeline:
    if inbound:
        return Pipeline(machine, [Stage(_WORKERS), Stage("deliver", in_order=True)], INBOUND_REASONS, mes)
    return Pipeline(machine, [Stage("classify", in_order=True), Stage(_WORKERS)], OUTBOUND_REASONS, mes)


def _build(gateway: Gateway, pipeline: Pipeline, request: Request, choices: Choices) -> GatewayPlan | Refusal:
    pipeline = copy(pipeline)
    pipeline.space = request.space.copy()  # this proposal may not be the last
    try:
        return _assembled(gateway, pipeline, request, choices)
    except Refusal as refusal:
        return refusal


def _assembled(gateway: Gateway, pipeline: Pipeline, request: Request, choices: Choices) -> GatewayPlan:
    suite, inbound, contents = gateway.suite, request.mode.decrypt, contents_for(request, choices.kernel)
    layout = KeyLayout(lay_out(request, choices), gateway, pipeline.space)
    records = Records(gateway, inbound, pipeline.space)
    defines = records.defines() | {
        "INBOUND": int(inbound),
        "OFFLOAD": int(bool(choices.kernel.hints.whole_program)),
        "AEAD": int(suite.mac is None),
        "IV_BYTES": suite.iv_bytes,
        "ICV_BYTES": suite.icv_bytes,
        "ALIGNMENT": suite.alignment,
    }
    worker = _worker_image(choices, layout, pipeline.defines(_WORKERS) | defines)
    ordered = "deliver" if inbound else "classify"
    programs = {
        _WORKERS: (worker, choices.threads),
        ordered: (pipeline.assemble(ordered, f"packets/esp/{ordered}.uc", defines), THREADS),
    }
    loads = [
        *records.loads(layout.record_words()),
        *layout.table_loads(contents),
        *key_registers(layout, worker, contents),
    ]
    packets = pipeline.plan(programs, (load for load in loads if load.data))
    return GatewayPlan(
        request=replace(request),
        choices=choices,
        job=packets.job,
        images=packets.images,
        roles={},
        items=(),
        buffers=(),
        padded_bytes=0,
        placement=tuple(as_the_rounds_see_it(placed, layout, choices) for placed in layout.placement),
        fill=layout.fill(),
        space=layout.space,
        notes=notes(choices, layout),
        key_setup=None,
        latitude=latitude_of(request, choices, layout.buffers.room),
        packets=packets,
    )


def _worker_image(choices: Choices, layout: KeyLayout, defines: dict[str, int]) -> Image:
    request = layout.request
    threads = {"THREADS": choices.threads, "FIRST_WORKER": request.team.workers[0]}
    lines = [
        *settings_lines(choices, layout, request.team.role),
        *define_lines(defines | threads | layout.slot_defines() | dict(choices.kernel.hints.whole_program)),
        f"#include <packets/esp/{'open' if request.mode.decrypt else 'seal'}.uc>",
        *(["#include <packets/esp/offload.uc>"] if defines["OFFLOAD"] else _software(choices, layout)),
    ]
    text, folders = "\n".join([*lines, ""]), [microcode_path()]
    try:
        return request.once(
            text,
            lambda: assemble_text(text, name="<esp settings>", include_dirs=folders, machine=request.machine),
        )
    except AssemblyFailedError as failure:
        raise Unassembled(request.team.role, failure) from None


def _software(choices: Choices, layout: KeyLayout) -> list[str]:
    """The cipher's pass, and then the hash's. Neither sees the other's names. They are tuned together."""
    cipher = [f"#include <{choices.kernel.source}>", "#include <packets/esp/cipher.uc>"]
    lines = ["#pragma push", ".begin", *cipher, ".end", "#pragma pop"]
    if mac := layout.request.mode.mac:
        tuned = tuning_of(mac).kernel if choices.kernel.source != layout.request.algorithm.source else None
        lines += mac_lines(choices, layout, tuned or mac, "packets/esp/hmac.uc")
    return lines
