"""The flows of a workload: their data, keys and padding."""

from dataclasses import dataclass, field
from random import Random

from npemu.ciphers import Algorithm
from npemu.ciphers.foreign import foreign_code
from npemu.ciphers.padding import block_padding, hash_padding
from npemu.ciphers.reference import Request
from npemu.emulator.job import ME_COUNT
from npemu.errors import UsageError
from npemu.machine import Machine
from npemu.plan.chains import interleaved_cbc
from npemu.plan.workload import Workload, key_bytes, round_count

_PIECE = 1 << 20


@dataclass(frozen=True)
class Flow:
    """One message. The chip reads `data` and then `padding`, which together are whole blocks."""

    data: bytes = field(repr=False)
    padding: bytes = field(repr=False)
    key: bytes
    iv: bytes

    @property
    def length(self) -> int:
        return len(self.data) + len(self.padding)


def make_flows(algorithm: Algorithm, workload: Workload, machine: Machine) -> tuple[Flow, ...]:
    """Flow n has the same key, IV and data however many flows, MEs and threads there are."""
    keys, ivs = _keys(algorithm, workload), _ivs(algorithm, workload)
    if workload.inputs is None:
        _check_room(algorithm, workload, machine)
        random = Random(f"data {workload.seed}")
        inputs = [_generate(algorithm, workload, random, key, iv) for key, iv in zip(keys, ivs, strict=True)]
    else:
        inputs = list(workload.inputs)
    paddings = [_padding(algorithm, workload, number, len(data)) for number, data in enumerate(inputs)]
    return tuple(map(Flow, inputs, paddings, keys, ivs))


def engines(workload: Workload, machine: Machine) -> list[int]:
    """The MEs on offer, in the order in which they are given work."""
    if not workload.spread:
        return list(range(workload.mes))
    clusters = machine.bus.clusters
    return [n % clusters * (ME_COUNT // clusters) + n // clusters for n in range(workload.mes)]


def is_padded(workload: Workload) -> bool:
    return workload.pad and workload.plain_mode in ("ecb", "cbc")


def flow_name(workload: Workload, number: int) -> str:
    return "the input" if workload.flows == 1 else f"input {number + 1} of {workload.flows}"


def _keys(algorithm: Algorithm, workload: Workload) -> list[bytes]:
    count, size, random = workload.flows or 0, key_bytes(algorithm, workload), Random(f"key {workload.seed}")
    if workload.key is None and workload.keys == "per-flow":
        return [random.randbytes(size) for _ in range(count)]
    return [workload.key or random.randbytes(size)] * count


def _ivs(algorithm: Algorithm, workload: Workload) -> list[bytes]:
    count, random = workload.flows or 0, Random(f"iv {workload.seed}")
    if workload.mode == "ecb":
        return [b""] * count
    return [workload.iv or random.randbytes(algorithm.iv_bytes) for _ in range(count)]


def _check_room(algorithm: Algorithm, workload: Workload, machine: Machine) -> None:
    """Refuse before generating, which could otherwise exhaust the host's memory."""
    needed = (workload.flows or 0) * (workload.size or 0) * (1 if algorithm.kind == "hash" else 2)
    if needed > machine.dram.size_mb << 20:
        raise UsageError(
            f"the flows' input and output need {needed:,} B of RDRAM, which holds "
            f"{machine.dram.size_mb << 20:,} B; lower --bytes or --flows"
        )


def _generate(algorithm: Algorithm, workload: Workload, random: Random, key: bytes, iv: bytes) -> bytes:
    size = workload.size or 0
    if not (workload.decrypt and is_padded(workload)):
        return _random_bytes(random, size)
    if algorithm.reference is None:
        raise UsageError(f"{algorithm.name} has no reference to make padded ciphertext with; add --no-pad")
    # A message one byte short, so that its ciphertext is `size` bytes if that is whole blocks.
    length = max(size - 1, 0)
    message = _random_bytes(random, length) + block_padding(length, algorithm.block_bytes)
    if workload.mode == "icbc":
        return interleaved_cbc(algorithm, workload, key, iv, message, decrypt=False)
    request = Request(key, iv, workload.mode, False, round_count(algorithm, workload), algorithm.block_bytes)
    with foreign_code(f"the reference of {algorithm.name}"):
        return bytes(algorithm.reference(request, message))


def _random_bytes(random: Random, size: int) -> bytes:
    return b"".join(random.randbytes(min(_PIECE, size - start)) for start in range(0, size, _PIECE))


def _padding(algorithm: Algorithm, workload: Workload, number: int, length: int) -> bytes:
    block = algorithm.block_bytes
    if algorithm.kind == "hash":
        return hash_padding(length, block, algorithm.byte_order)
    if workload.plain_mode not in ("ecb", "cbc"):
        return bytes(-length % block)  # keystream beyond the message is dropped
    if workload.pad and not workload.decrypt:
        return block_padding(length, block)
    if length % block or (workload.pad and not length):
        needs = "ciphertext is" if workload.decrypt else "--no-pad needs"
        count = "one or more" if workload.pad else "a whole number of"
        raise UsageError(
            f"{flow_name(workload, number)} has {length:,} bytes, but {needs} {count} {block}-byte blocks"
        )
    return b""
