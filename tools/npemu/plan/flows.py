"""The flows of a workload: their data, keys and IVs."""

from functools import partial
from random import Random

from npemu.ciphers.modes import Flow, Mode
from npemu.plan.memory import AddressSpace
from npemu.plan.refusals import BadLength, NoRoom
from npemu.plan.workload import Workload
from npemu.values import size_mix

_PART = 1 << 20


def make_flows(mode: Mode, workload: Workload, key_bytes: int, space: AddressSpace) -> tuple[Flow, ...]:
    """Flow n has the same key, IV and data however many flows, MEs and threads there are."""
    keys, ivs = _keys(workload, key_bytes), _ivs(mode, workload)
    inputs = workload.inputs
    if inputs is None:
        sizes, noise = _sizes(workload), partial(_random_bytes, Random(f"data {workload.seed}"))
        _check_room(mode, sum(sizes), space)
        inputs = tuple(
            mode.generate(size, noise, key, iv) for size, key, iv in zip(sizes, keys, ivs, strict=True)
        )
    for number, data in enumerate(inputs):
        if rule := mode.length_rule(len(data)):
            raise BadLength(flow_name(number, len(inputs)), len(data), rule)
    return tuple(map(mode.flow, inputs, keys, ivs))


def flow_name(number: int, flows: int) -> str:
    return "the input" if flows == 1 else f"input {number + 1} of {flows}"


def _sizes(workload: Workload) -> list[int]:
    """A mix's sizes are spread evenly over a cycle of flows.

    Each cycle starts at another place. Flows take turns at channels and banks too, and a cycle that only
    repeated could put all the long ones on one channel.
    """
    flows = workload.flows or 0
    if not isinstance(workload.size, str):
        return [workload.size or 0] * flows
    places = [
        ((turn + 0.5) / weight, size) for size, weight in size_mix(workload.size) for turn in range(weight)
    ]
    cycle, random = [size for _, size in sorted(places)], Random("sizes")
    sizes = list(cycle)
    while len(sizes) < flows:
        start = random.randrange(len(cycle))
        sizes += cycle[start:] + cycle[:start]
    return sizes[:flows]


def _keys(workload: Workload, size: int) -> list[bytes]:
    flows, random = workload.flows or 0, Random(f"key {workload.seed}")
    if workload.key is None and workload.keys == "per-flow":
        return [random.randbytes(size) for _ in range(flows)]
    return [random.randbytes(size) if workload.key is None else workload.key] * flows


def _ivs(mode: Mode, workload: Workload) -> list[bytes]:
    flows, random = workload.flows or 0, Random(f"iv {workload.seed}")
    if not mode.uses_iv:
        return [b""] * flows
    return [workload.iv or random.randbytes(mode.iv_bytes) for _ in range(flows)]


def _check_room(mode: Mode, total: int, space: AddressSpace) -> None:
    """Refuse before generating, which could otherwise exhaust the host's memory."""
    buffers = ["the flows' input", "their output"][: 1 + mode.kind.is_cipher]
    needed = total * len(buffers)
    if needed > space.free("dram"):
        raise NoRoom(buffers, needed, "dram", space.free("dram"), advice="Lower --bytes or --flows.")


def _random_bytes(random: Random, size: int) -> bytes:
    return b"".join(random.randbytes(min(_PART, size - start)) for start in range(0, size, _PART))
