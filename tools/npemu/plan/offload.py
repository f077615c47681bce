"""The rule for `--kernel offload`, in which a crypto unit does the arithmetic."""

from dataclasses import replace

from npemu.ciphers.modes import Flow
from npemu.ciphers.modes.hmac import Hmac
from npemu.ciphers.modes.plain import Hash
from npemu.ciphers.offload import OFFLOADED, is_offloaded, offloaded_kernel
from npemu.plan.buffers import buffers_for
from npemu.plan.choices import Choices
from npemu.plan.contents import contents_for
from npemu.plan.offload_slots import require_unit, sharers, slot_count, slot_defines, take_queues
from npemu.plan.placement import Site
from npemu.plan.refusals import Conflict
from npemu.plan.request import Request
from npemu.plan.tuned import longest_burst
from npemu.plan.workload import MAX_THREADS
from npemu.words import counted

_MOST_SLOTS = 0.75


class _UnitPads(Hash):
    """The unit pads a message itself, so it is told the exact length."""

    def descriptor_length(self, flow: Flow, whole_blocks: int) -> int:
        return len(flow.data)


class _UnitPadsHmac(_UnitPads, Hmac):
    pass


def offload_choices(request: Request, alone: bool) -> tuple[Request, Choices]:
    """Unless this plan is `alone` on the chip, another may want the same slots."""
    _check_suits(request)
    space = request.space.copy()
    take_queues(space)
    request = _without_padding(replace(request, space=space))
    machine, algorithm, workload = request.machine, request.algorithm, request.workload
    threads, burst = workload.threads or _threads(request, alone), longest_burst(request, algorithm)
    used = buffers_for(request, algorithm.block_bytes, threads, burst).threads
    kernel = offloaded_kernel(algorithm, slot_defines(machine, space, used, alone))
    waiting, slots = sharers(machine, used), slot_count(machine)
    note = f"{waiting} threads share {counted(slots, 'slot')}, and each keeps one for a whole flow."
    return request, Choices(
        kernel=kernel,
        threads=threads,
        burst=burst,
        prefetch=int("async" in request.switches) if workload.prefetch is None else workload.prefetch,
        switches=request.switches,
        sites={demand.name: Site("sram") for demand in contents_for(request, kernel).demands},
        notes=(note,) * (waiting > slots),
    )


def _threads(request: Request, alone: bool) -> int:
    """Threads with slots of their own need not queue, which is faster unless it leaves many slots unused."""
    slots, mes = slot_count(request.machine), sharers(request.machine, dict.fromkeys(request.team.workers, 1))
    fitting = min(slots // mes, MAX_THREADS)
    return fitting if alone and fitting * mes >= _MOST_SLOTS * slots else MAX_THREADS


def _check_suits(request: Request) -> None:
    require_unit(request.machine)
    mode, workload, software = request.mode, request.workload, {"kernel": "tuned"}
    for each in filter(None, (request.algorithm, mode.mac)):
        if not is_offloaded(each):
            why = f"--kernel offload: a crypto unit has {', '.join(OFFLOADED)}, but not {each.name}"
            raise Conflict("kernel", why, advice="Use --kernel tuned.", fix=software)
    if mode.name == "gcm":
        why = "--kernel offload: a crypto unit cannot make GCM's tag"
        raise Conflict("mode", why, advice="Use --mac sha1 for a tag, or --kernel tuned.", fix=software)
    limits = {
        "parallel": (request.form.one_program, "flow or block, as a unit takes whole blocks from one thread"),
        "key_setup": (workload.key_setup == "host", "host, as a unit expands the key itself"),
        "tables": (workload.tables.strip().lower() == "auto", "auto, as the tables are inside the unit"),
        "prefetch": (workload.prefetch != 2, "0 or 1"),
    }
    for option, (suits, allowed) in limits.items():
        if not suits:
            raise Conflict(option, f"with --kernel offload, --{option.replace('_', '-')} must be {allowed}")


def _without_padding(request: Request) -> Request:
    if not isinstance(request.mode, Hash):
        return request
    mode = (_UnitPadsHmac if isinstance(request.mode, Hmac) else _UnitPads)(**vars(request.mode))
    flows = tuple(replace(flow, padding=b"", tail=b"") for flow in request.flows)
    return replace(request, mode=mode, flows=flows)
