"""The flows of a workload: their data, keys and IVs."""

from functools import partial
from random import Random

from npemu.ciphers.modes import Flow, Mode
from npemu.plan.memory import AddressSpace
from npemu.plan.refusals import BadLength, NoRoom
from npemu.plan.team import engines as engines
from npemu.plan.workload import Workload

_PART = 1 << 20


def make_flows(mode: Mode, workload: Workload, key_bytes: int, space: AddressSpace) -> tuple[Flow, ...]:
    """Flow n has the same key, IV and data however many flows, MEs and threads there are."""
    keys, ivs = _keys(workload, key_bytes), _ivs(mode, workload)
    inputs = workload.inputs
    if inputs is None:
        _check_room(mode, workload, space)
        noise = partial(_random_bytes, Random(f"data {workload.seed}"))
        inputs = tuple(
            mode.generate(workload.size or 0, noise, *pair) for pair in zip(keys, ivs, strict=True)
        )
    for number, data in enumerate(inputs):
        if rule := mode.length_rule(len(data)):
            raise BadLength(flow_name(number, len(inputs)), len(data), rule)
    return tuple(map(mode.flow, inputs, keys, ivs))


def flow_name(number: int, flows: int) -> str:
    return "the input" if flows == 1 else f"input {number + 1} of {flows}"


def _keys(workload: Workload, size: int) -> list[bytes]:
    count, random = workload.flows or 0, Random(f"key {workload.seed}")
    if workload.key is None and workload.keys == "per-flow":
        return [random.randbytes(size) for _ in range(count)]
    return [random.randbytes(size) if workload.key is None else workload.key] * count


def _ivs(mode: Mode, workload: Workload) -> list[bytes]:
    count, random = workload.flows or 0, Random(f"iv {workload.seed}")
    if not mode.uses_iv:
        return [b""] * count
    return [workload.iv or random.randbytes(mode.algorithm.iv_bytes) for _ in range(count)]


def _check_room(mode: Mode, workload: Workload, space: AddressSpace) -> None:
    """Refuse before generating, which could otherwise exhaust the host's memory."""
    buffers = ["the flows' input", "their output"][: 1 + mode.kind.is_cipher]
    needed = (workload.flows or 0) * (workload.size or 0) * len(buffers)
    if needed > space.free("dram"):
        raise NoRoom(buffers, needed, "dram", space.free("dram"), advice="Lower --bytes or --flows.")


def _random_bytes(random: Random, size: int) -> bytes:
    return b"".join(random.randbytes(min(_PART, size - start)) for start in range(0, size, _PART))
